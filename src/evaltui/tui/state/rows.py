"""Draws the rows of the list, and the notes under the overview's table."""

from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from evaltui.comparison.causes import Cause
from evaltui.comparison.grades import DisputeGroup
from evaltui.comparison.measure import F1
from evaltui.comparison.results import RANK, CaseResult, Status
from evaltui.comparison.run_summary import RunScore
from evaltui.engine.workspace import Workspace
from evaltui.model.display import count, visible
from evaltui.model.records import DEFAULT_CHECK
from evaltui.reports.styled import line
from evaltui.review.session import Review
from evaltui.tui.fitting import spread, wrap
from evaltui.tui.keymap import Keymap
from evaltui.tui.state.captions import totals
from evaltui.tui.state.entries import Entry, EntryKind, EntryPart
from evaltui.tui.state.listing import Listing
from evaltui.tui.state.live import LiveReview
from evaltui.tui.state.summary import Summary
from evaltui.views.cases import case_summary, fields_summary
from evaltui.views.causes import dispute_heading, field_values, in_review_order
from evaltui.views.conclusion import main_score
from evaltui.views.diff.layout import breaks
from evaltui.views.overview import OverviewRow
from evaltui.views.phrases import COLOURS, cases_column, number
from evaltui.views.table import Column, Holds, Tone
from evaltui.views.teaching import evidence_words, passage_heading
from evaltui.views.wording import wording_of

_CASE_COLUMN = 16  # at most
_NAME_COLUMN = 13  # of the overview; at least, where there is room
_VISIBLE_CHANGE = 0.005
_MOST_CAUSES = 30  # under the overview
_MARK_COLOURS = {"real": "red", "noise": "green", "waived": "yellow"}
_WIDTHS = {Holds.SCORE: 5, Holds.COUNT: 6}
_TRENDS = {Tone.BAD: "▼", Tone.GOOD: "▲"}

_Parts = list[tuple[str, str]]  # texts with their styles


class ListRows:
    """Draws an entry only when it is asked for, so a long list costs no more than a short one."""

    def __init__(self, live: LiveReview, listing: Listing) -> None:
        self._live, self._listing = live, listing
        longest = max(len(key.case) for key in live.review.workspace.keys)
        self._name_width = min(_CASE_COLUMN, longest)

    def draw(self, index: int, width: int) -> Text:
        """Return the line of an entry."""
        review, listing = self._live.review, self._listing
        entry, summary = listing.entries[index], listing.summary
        if entry.kind is EntryKind.CHECK:
            return _check_heading(self._live.summary, entry, width)
        note = None
        if entry.key:
            case = review.comparison.cases[entry.key]
            parts, note = self._case(case, entry), _review_note(review, case, entry.cause)
        elif entry.cause and entry.suspect:
            evidence = "; ".join(evidence_words(entry.suspect.evidence))
            parts = _suspect(entry.cause, evidence, entry.part)
        elif entry.cause:
            parts = _cause(summary, entry.cause, entry.part)
            if entry.part is not EntryPart.SECOND:
                note = _mark_note(review.marks.of_cause(entry.cause))
        elif entry.dispute:
            parts = [(f" {_dispute(summary, entry.dispute, entry.part, width - 2)}", "yellow")]
        elif entry.kind is EntryKind.CHANCE:
            parts = [(f" {'-' if listing.shows_chance else '+'} {summary.chance_line}", "")]
        elif entry.kind is EntryKind.FOLD:
            parts = [(f" {'-' if listing.is_open(index) else '+'} {summary.overview.folded}", "")]
        else:
            parts = _metric(summary, entry.row, width - 1)
        text = line((">" if index == listing.cursor else " ", "bold"), *parts)
        return spread(text, note, width) if note else text

    def _case(self, case: CaseResult, entry: Entry) -> _Parts:
        focus = self._listing.fields_in_focus(entry)
        summary = fields_summary(focus) if focus else case_summary(case)
        status = case.status
        if entry.suspect:
            summary = passage_heading(entry.passage) if entry.passage else case.key.check
        elif entry.cause and focus:
            summary = field_values(focus[0], wording_of(case)) or summary
            # The case may have regressed elsewhere, and the row shows this field's values.
            status = min((field.change for field in focus), key=RANK.__getitem__)
        indent = "   " if entry.depth else " "
        return [
            (f"{indent}{wording_of(case).statuses[status]:<10}", COLOURS[status]),
            (case.key.case.ljust(self._name_width), ""),
            ("*" if self._live.review.corrections.is_pending(case.key) else " ", "bold yellow"),
            (f" {summary}", "dim" if status in (Status.NOISE, Status.SAME) else ""),
        ]


class OverviewNotes(NamedTuple):
    """What stands under the overview's table while the cursor is on `row`."""

    summary: Summary
    row: OverviewRow | None
    keys: Keymap
    workspace: Workspace
    marks: dict[Cause, str]

    def draw(self, width: int, height: int) -> list[Text]:
        """Return the legend, the totals, and as many of the row's causes as fit."""
        summary = self.summary
        legends = [summary.overview.legend] if summary.behind else []
        legends += summary.conclusion.how_to_read[:1]
        faint = [line((legend, "dim")) for legend in legends]
        wrapped = wrap([*faint, *totals(summary, self.workspace)], width - 1)
        lines = [Text(" ") + text for text in wrapped]
        causes = self._causes()[:_MOST_CAUSES]
        if causes and len(lines) + 1 < height:
            title = line(("─", "dim"), (f" {self._causes_title()} ", "bold"))
            lines.append(spread(title, Text(), width, "─"))
        for cause in causes[: max(0, height - len(lines))]:
            whole = line(*_cause(summary, cause, EntryPart.WHOLE))
            if note := _mark_note(self.marks.get(cause)):
                lines.append(spread(whole, note, width))
            elif whole.cell_len <= width or not summary.view_of(cause).values:
                lines.append(whole)
            else:
                halves = (EntryPart.FIRST, EntryPart.SECOND)
                lines += [line(*_cause(summary, cause, half)) for half in halves]
        return lines

    def _causes(self) -> list[Cause]:
        summary = self.summary
        own = (cause for cause in summary.causes_behind(self.row) if cause not in summary.by_chance)
        return in_review_order(own, self.marks.get)

    def _causes_title(self) -> str:
        summary, row = self.summary, self.row
        causes = count(len(self._causes()), "cause")
        if row is None:
            which = "apart from chance" if summary.by_chance else "in all"
            return f"{causes} {which}, the worst first"
        metric = row.metric
        title = f"{causes} behind {row.name}"
        if metric.path is not None and summary.label_fields(metric.check, metric.path):
            title += f" ({self.keys.name('matrix')} confusion matrix)"
        return title


def _check_heading(summary: Summary, entry: Entry, width: int) -> Text:
    counts, score = _check_score(summary, entry.check)
    check = summary.checks.get(entry.check)
    title = check.title if check else "" if entry.check == DEFAULT_CHECK else entry.check
    name, counted = line((f" {title}", "bold")), line((f" {counts} ", "dim"))
    if entry.part is EntryPart.SECOND:
        return counted
    is_roomy = (name + counted + score).cell_len < width and entry.part is EntryPart.WHOLE
    return spread(name, counted + score if is_roomy else score, width)


def _check_score(summary: Summary, name: str) -> tuple[str, Text]:
    """Return a check's counts in words, and its one score: the grade that decides, or else F1."""
    check, measure = summary.checks.get(name), summary.measures.get(name)
    if check is None:
        return "", Text()  # its score waits for all cases
    if isinstance(measure, RunScore):
        passes = f"{measure.passes:,} of {measure.cases:,} pass" if measure.cases else "not scored"
        return passes, Text() if measure.mean is None else _score(*main_score(measure), 0)
    if measure and measure.scale.name != F1:
        scale, gain = measure.scale, measure.b - measure.a
        a, b = (f"{x:.2f}" if scale.is_share else number(x) for x in (measure.a, measure.b))
        score = _score(scale.name, f"{a} → {b}", -gain if scale.lower_is_better else gain)
        return f"{count(measure.broke, 'case')} broke, {measure.fixed:,} fixed", score
    if not check.scores:
        return "not scored", Text()
    in_a, in_b = check.check.means
    return check.values_moved, _score("F1", check.f1, in_b.f1 - in_a.f1)


def _score(name: str, text: str, gain: float) -> Text:
    colour = "red" if gain < -_VISIBLE_CHANGE else "green" if gain > _VISIBLE_CHANGE else ""
    return line((f" {name} ", "dim"), (text, colour), " ")


def _metric(summary: Summary, row: OverviewRow | None, width: int) -> _Parts:
    """Return a row of the overview's table or, for None, the heading of its columns."""
    overview = summary.overview
    room = max(8, min(max(summary.longest_name, _NAME_COLUMN), width * 3 // 8))
    first, *columns = overview.columns
    if row is None:
        title = set_cell_size(first.name if overview.rows else "", room)
        return [(f" {title}" + "".join(_cell(column, column.name) for column in columns), "dim")]
    name = visible(row.name)
    if cell_len(name) > room:  # the end of a path tells most
        name = "…" + name[1 - room :]
    style = f"bold {row.trend}" if any(cell.tone for cell in row.cells) else ""
    parts = [(_TRENDS.get(row.trend, " ") + set_cell_size(name, room), style)]
    for column, cell in zip(columns, row.cells[1:], strict=True):
        parts.append((_cell(column, cell.text), cell.tone if column.is_number else "cyan"))
    return parts


def _cell(column: Column, text: str) -> str:
    return f" {text:>{_WIDTHS[column.holds]}}" if column.is_number else f"  {text}"


def _cause(summary: Summary, cause: Cause, part: EntryPart) -> _Parts:
    view = summary.view_of(cause)
    first = [
        (f" {view.word:<9}", COLOURS[view.status]),
        (cases_column(view.cases), "bold"),
        (view.title, ""),
    ]
    if part is EntryPart.FIRST:
        return first
    extent = []  # how many values, and in which checks, where the rest does not tell
    if cause.fields > view.cases or (part is EntryPart.SECOND and not view.values):
        extent.append(count(cause.fields, "value"))
    if len(summary.checks) > 1:
        extent.append(f"in {view.checks}")
    second = [(f"  {view.values}" if view.values else "", "cyan"), (f"  {' '.join(extent)}", "dim")]
    return first + second if part is EntryPart.WHOLE else [("  ", ""), *second]


def _suspect(cause: Cause, evidence: str, part: EntryPart) -> _Parts:
    if part is EntryPart.SECOND:
        return [(f"{'':12}{evidence}", "cyan")]
    first = [(cases_column(len(cause.members)), "bold"), (cause.reason, "")]
    return first if part is EntryPart.FIRST else [*first, (f"  {evidence}", "cyan")]


def _dispute(summary: Summary, shown: DisputeGroup, part: EntryPart, width: int) -> str:
    # A filter leaves cases out of the list, but not out of what is said of the grader.
    whole = next(
        group
        for group in summary.disputes
        if (group.grade, group.kind, group.run) == (shown.grade, shown.kind, shown.run)
    )
    heading = dispute_heading(whole, summary.words)
    if len(shown.cases) < len(whole.cases):
        heading += f" (the filter leaves {len(shown.cases):,})"
    if part is EntryPart.WHOLE:
        return heading
    _, end = breaks(heading, max(2, width), max(2, width))[0]
    return heading[:end].rstrip() if part is EntryPart.FIRST else f"  {heading[end:]}"


def _review_note(review: Review, case: CaseResult, cause: Cause | None) -> Text | None:
    """Return a case's mark, or what keeps it from being settled."""
    if review.corrections.conflicts(case.key):
        return line(("conflict ", "yellow"))
    decisions = review.marks.of(case)
    mark = review.marks.of_cause(cause, case.key) if cause else decisions.mark
    if decisions.disagreements:
        return line((f"{mark or 'open'}, reviewers disagree ", "yellow"))
    if decisions.reopened and not mark:
        return line(("reopened ", "yellow"))
    return _mark_note(mark)


def _mark_note(mark: str | None) -> Text | None:
    return line((f"✓ {mark} ", _MARK_COLOURS[mark])) if mark else None

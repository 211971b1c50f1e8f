"""Draws the document as a pull-request comment: a short lead, and the rest folded."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from evaltui.model.display import count, shorten
from evaltui.reports.markdown_text import (
    code,
    escaped,
    fenced,
    head_of,
    prose,
    table_head,
    table_row,
)
from evaltui.views import truncation
from evaltui.views.causes import CauseView
from evaltui.views.diff.excerpts import FIELDS_PER_CASE
from evaltui.views.document import CaseEntry, DisputeView, Document
from evaltui.views.labels import MatrixView, matrices_left_out
from evaltui.views.overview import Overview, OverviewRow
from evaltui.views.phrases import bar, case_names, few, interval
from evaltui.views.statistics import Block, CheckView
from evaltui.views.table import Column, Tone

# GitHub refuses a comment of over 65,536 characters. Bytes are counted, to be safe, and the
# line that says what was cut comes on top.
MAX_BYTES = 56_000
_CASE_BYTES = 2_500
_BLOCKS = 8
_GATE_CASES = 15
# The lead has at most 40 lines, whatever the runs hold.
_LEAD_GATE_LINES, _LEAD_NOTES, _LEAD_CAUSES, _LEAD_DECISIONS = 3, 4, 5, 6

Item = TypeVar("Item")


class _Page:
    """A comment in the making, which notes what it had to cut."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.cuts: list[str] = []
        self._size = 0

    def add(self, text: str) -> None:
        self.parts.append(text)
        self._size += len(text.encode())

    def section(
        self,
        head: str,
        items: Sequence[Item],
        draw: Callable[[Item], str],
        size: int,
        order: Sequence[int] | None = None,
    ) -> list[Item]:
        """Add items in the given order until `size` bytes are used, and return the rest."""
        left = min(size, MAX_BYTES - self._size) - len(head.encode())
        drawn = {}
        for index in range(len(items)) if order is None else order:
            text = draw(items[index])
            if (left := left - len(text.encode())) < 0:
                break
            drawn[index] = text
        if drawn:
            self.add(head + "".join(drawn[index] for index in sorted(drawn)) + "\n")
        return [item for index, item in enumerate(items) if index not in drawn]

    def listing(
        self, head: str, items: Sequence[Item], draw: Callable[[Item], str], size: int, noun: str
    ) -> None:
        if others := self.section(head, items, draw, size):
            self.cuts.append(f"{len(others):,} of {count(len(items), noun)}")


def render(document: Document) -> Iterator[bytes]:
    """Yield the comment."""
    if document.only:
        yield _whole_case(document.only).encode()
        return
    page, conclusion = _Page(), document.conclusion
    _add_lead(page, document)
    page.add("<details><summary>All causes, cases and statistics</summary>\n\n")
    page.add(f"{prose(' '.join([conclusion.advice, *conclusion.how_to_read]))}\n\n")
    page.listing("", conclusion.caveats[_LEAD_NOTES:], _bullet, 2_000, "caveat")
    _add_overview(page, document.overview)
    if document.is_gate:
        _add_gate(page, document)
    _add_reasons(page, document)
    _add_statistics(page, document)
    _add_runs(page, document)
    _add_cases(page, document)
    if page.cuts:
        cuts = prose("; ".join(page.cuts))
        page.add(f"Cut to fit a comment: {cuts}. `--format json` has everything.\n\n")
    page.add("</details>\n")
    yield "".join(page.parts).encode()


def _add_lead(page: _Page, document: Document) -> None:
    """Add what a reader sees at once: the gate, the answer, the top causes and the decisions."""
    conclusion, header = document.conclusion, document.header
    names = " -> ".join(code(run.info.name, 100) for run in (header.a, header.b) if run)
    page.add(f"## {conclusion.headline}: {names}\n\n")
    if header.a:
        gate = document.gate
        page.add(f"**{gate.verdict.capitalize()}**\n")
        lines = [gate.like_a_rerun, gate.chance, *(one.text for one in gate.objections)]
        page.add("".join(map(_code_bullet, [x for x in lines if x][:_LEAD_GATE_LINES])) + "\n")
    sentences = (conclusion.sentence, conclusion.reviewed)
    page.add("".join(f"{prose(sentence)}\n\n" for sentence in sentences if sentence))
    notes = [document.overview.net, *conclusion.caveats[:_LEAD_NOTES]]
    page.add("".join(_bullet(note) for note in notes if note) + "\n")
    to_review = [
        cause for cause in document.causes if cause.needs_decision and not document.mark_of(cause)
    ]
    if to_review:
        page.add(_cause_head(document, "to review"))
        page.add("".join(_cause_row(document, cause) for cause in to_review[:_LEAD_CAUSES]) + "\n")
    page.add("".join(map(_code_bullet, _decisions(document)[:_LEAD_DECISIONS])) + "\n")


def _decisions(document: Document) -> list[str]:
    """Return the state of the review, and then a line for the causes under each mark."""
    by_mark: dict[str, list[str]] = {"real": [], "noise": [], "waived": []}
    for cause in document.causes:
        if mark := document.mark_of(cause):
            by_mark[mark].append(f"{cause.title} ({count(cause.cases, 'case')})")
    marked = [f"{mark}: {few(titles)}" for mark, titles in by_mark.items() if titles]
    return document.review_lines[:1] + marked + document.review_lines[1:]


def _add_cases(page: _Page, document: Document) -> None:
    cases = [case for case in document.worst_first if not document.is_folded(case)]
    if document.is_gate and document.gate.like_a_rerun:
        return
    if document.is_gate and not document.includes_all:
        blocking = {blocker.case.key for blocker in document.gate.result.blockers}
        cases = [case for case in cases if case.key in blocking]
    draw = partial(_case, document)
    if others := page.section("### Cases\n\n", cases, draw, MAX_BYTES, truncation.in_turns(cases)):
        sizes = f"{len(others):,} of {count(len(cases), 'case')}"
        page.cuts.insert(0, f"{sizes} ({truncation.kinds(others)})")


def _whole_case(case: CaseEntry) -> str:
    lines = case.remarks
    for excerpt in case.excerpts().whole():
        lines += [excerpt.heading, *(f"  {name}: {text}" for name, text in excerpt.values)]
    parts = [f"## {code(case.key.shown)}: {case.word}\n\n", fenced(lines)]
    for title, runs, text, _ in case.whole():
        parts += [f"### {title} {prose(runs)}".rstrip(), "\n\n", fenced(text.split("\n"))]
    return "".join(parts)


def _add_overview(page: _Page, overview: Overview) -> None:
    rows, draw = overview.rows, partial(_overview_row, overview.columns)
    # Losses and gains get room in turn.
    losses = sum(row.trend is Tone.BAD for row in rows)
    order = sorted(range(len(rows)), key=lambda n: n if n < losses else n - losses)
    if others := page.section(head_of(overview.columns), rows, draw, 3_000, order):
        worse = sum(row.trend is Tone.BAD for row in others)
        which = f" ({worse:,} worse in B)" if others[0].trend else ""
        page.cuts.append(f"{count(len(others), 'row')} of the overview{which}")
    if rows:
        page.add(f"{overview.legend}\n\n")
    notes = [
        overview.folded,
        overview.chance,
        *overview.notes,
        overview.counts_line,
    ]
    page.add("".join(_bullet(note) for note in notes if note) + "\n")


def _overview_row(columns: list[Column], row: OverviewRow) -> str:
    cells = [
        f"**{cell.text}**" if row.trend and cell.tone else escaped(column, cell)
        for column, cell in zip(columns[1:], row.cells[1:], strict=True)
    ]
    return table_row(code(row.name, 100), *cells)


def _add_gate(page: _Page, document: Document) -> None:
    gate = document.gate
    page.add("### The gate\n\n")
    page.listing("", gate.reasons(_GATE_CASES), _code_bullet, 6_000, "gate line")
    page.listing("", gate.next_lines, _code_bullet, 2_000, "next step")


def _add_reasons(page: _Page, document: Document) -> None:
    causes, draw = document.causes, partial(_cause_row, document)
    head = "### Causes\n\n" + _cause_head(document, "status")
    if others := page.section(head, causes, draw, 4_500, truncation.in_turns(causes)):
        sizes = f"{len(others):,} of {count(len(causes), 'cause')}"
        page.cuts.append(f"{sizes} ({truncation.by_status(others)})")
    if folded_causes := document.chance_causes:
        page.add(f"<details><summary>{document.chance_line}</summary>\n\n")
        head = _cause_head(document, "status")
        page.listing(head, folded_causes, draw, 2_500, "chance cause")
        page.add("</details>\n\n")
    head = "### Disputes\n\n" + table_head("where the grader and evaltui disagree", "cases")
    page.listing(head, document.disputes, _dispute_row, 2_500, "dispute")
    shown, folded = document.matrices
    if shown:
        folded = (
            page.section(f"### Labels\n\n{shown[0].legend}\n\n", shown, _matrix, 5_000) + folded
        )
    if folded:
        page.cuts.append(matrices_left_out(folded))


def _add_statistics(page: _Page, document: Document) -> None:
    head = "### Checks\n\n" + table_head("check", "F1", "values")
    scored = [check for check in document.checks if check.scores]
    page.listing(head, scored, _check_row, 2_500, "check")
    blocks, left_out = document.statistics.leading(_BLOCKS)
    head = f"### Statistics\n\n{document.statistics.method}\n\n"
    left_out += len(page.section(head, blocks, _block, 4_500))
    if left_out:
        page.cuts.append(count(left_out, "statistics table"))


def _add_runs(page: _Page, document: Document) -> None:
    header = document.header
    facts = [f"{name}: {value}" for name, value in header.facts] + document.review_lines
    page.listing("### Runs\n\n", facts, _code_bullet, 2_000, "run detail")
    page.listing("", header.warnings, lambda line: f"- warning: {code(line)}\n", 2_000, "warning")
    diff = header.prompt_diff
    parts = [diff[start : start + 20] for start in range(0, len(diff), 20)]
    if others := page.section("### Prompt diff\n\n", parts, _fenced_diff, 4_000):
        page.cuts.append(f"{sum(map(len, others)):,} of {count(len(diff), 'prompt diff line')}")


def _cause_head(document: Document, first: str) -> str:
    check = ["check"] if len(document.checks) > 1 else []
    return table_head(first, "cases", *check, "cause", "values")


def _cause_row(document: Document, cause: CauseView) -> str:
    title = code(cause.title, 150)
    word = f"{cause.word}, marked {mark}" if (mark := document.mark_of(cause)) else cause.word
    check = [prose(cause.checks)] if len(document.checks) > 1 else []
    return table_row(word, f"{cause.cases:,}", *check, title, prose(cause.values))


def _dispute_row(dispute: DisputeView) -> str:
    return table_row(code(dispute.heading), code(case_names(dispute.cases)))


def _check_row(check: CheckView) -> str:
    return table_row(code(check.title), check.f1, check.values_moved)


def _matrix(matrix: MatrixView) -> str:
    columns, rows = matrix.table
    body = "".join(table_row(*map(escaped, columns, cells)) for cells in rows)
    return f"{code(matrix.title)}\n\n{head_of(columns)}{body}\n"


def _block(block: Block) -> str:
    rows = (
        table_row(
            figure.name,
            *(f"`{bar(x, 8)}` {interval(x)}" if x else "undefined" for x in (figure.a, figure.b)),
            figure.change,
        )
        for figure in block.figures
    )
    head = table_head("", "A", "B", "B - A") if block.figures else ""
    return f"{code(block.title)}: {block.words}\n\n{head}{''.join(rows)}\n"


def _case(document: Document, case: CaseEntry) -> str:
    """Give the values of fewer fields where they are long, to leave room for other cases."""
    summary = code(case.summary or document.words.no_change, 200)
    title = f"**{case.word}** {code(case.key.shown, 200)} {summary}\n\n"
    remarks = [f"# {remark}" for remark in case.remarks]
    if case.is_excused or not case.has_news:
        return title + _fenced_diff(remarks)
    excerpts = case.excerpts()
    for most in (FIELDS_PER_CASE, 4, 1):
        lines = list(remarks)
        for excerpt in excerpts.first(most):
            lines += textwrap.wrap(
                excerpt.heading, 600, initial_indent="# ", subsequent_indent="# ", max_lines=4
            )
            signed = (("- ", excerpt.expected), ("  A: ", excerpt.in_a), ("+ ", excerpt.actual))
            lines += [sign + text for sign, text in signed if text]
        body = _fenced_diff(lines)
        if len(body.encode()) <= _CASE_BYTES:
            break
    return title + body


def _fenced_diff(lines: Sequence[str]) -> str:
    return fenced((shorten(line, 700) for line in lines), "diff")


def _bullet(text: str) -> str:
    return f"- {prose(text)}\n"


def _code_bullet(text: str) -> str:
    return f"- {code(text)}\n"

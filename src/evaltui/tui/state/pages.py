"""Makes the pages to read: the conclusion, runs, scores, statistics, evidence and others."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from evaltui.comparison.labels import LabelField
from evaltui.model.display import visible
from evaltui.model.errors import InputError
from evaltui.reports import text
from evaltui.reports.audit import call_lines
from evaltui.reports.styled import heading, line, table_lines
from evaltui.review.session import Review
from evaltui.storage.audit import read_calls
from evaltui.tui.state import captions
from evaltui.tui.state.listing import Listing
from evaltui.tui.state.live import LiveReview
from evaltui.tui.state.replies import Job, Offer, Page
from evaltui.tui.state.shown_case import ShownCase, choice_line, question_on_screen
from evaltui.tui.state.summary import Summary
from evaltui.views.conclusion import ConclusionView
from evaltui.views.diff.case_view import CaseView
from evaltui.views.evidence import sections
from evaltui.views.header import header_of
from evaltui.views.labels import MatrixView, matrix_view
from evaltui.views.phrases import SCORES_EXPLAINED, bar, interval
from evaltui.views.standing import standing
from evaltui.views.statistics import StatisticsView, check_view, statistics_view
from evaltui.views.table import Table

_TABLE_MARGIN = 2
_NO_INPUT = "The runs hold no input for this case. If your rows have one, --map input=KEY names it."


def failure(problem: str) -> Page:
    """Return a page with a problem that is too long for the footer."""
    return Page("That did not work", [line((part, "red")) for part in problem.split("\n")])


def runs(review: Review) -> Page:
    """Return a page with the runs' facts, their warnings and the diff of their prompts."""
    header = header_of(review)
    lines = [*text.fact_lines(header), line(("review  ", "dim"), str(header.review_file))]
    if header.warnings:
        lines += [*heading("Warnings"), *(line((one, "yellow")) for one in header.warnings)]
    if header.a is None:
        return Page("The run", lines)
    changed = header.changed_settings or ["nothing"]
    lines += [*heading("What differs in run.json"), *map(line, changed)]
    return Page("Runs and prompts", lines + text.prompt_lines(header))


def field_scores(review: Review, check_name: str) -> Page:
    """Return a page with one check's scores by field."""
    check = check_view(review.comparison.by_check[check_name], len(review.comparison.checks))
    lines = [
        text.check_line(check),
        line((SCORES_EXPLAINED, "dim")),
        Text(),
        *table_lines(check.field_table()),
    ]
    return Page("Scores by field" + (", A -> B" if check.shows_moves else ""), lines)


def conclusion(title: str, view: ConclusionView, totals: Sequence[Text] = ()) -> Page:
    """Return a page with a conclusion and all its caveats."""
    return Page("The answer", [*text.conclusion_lines(title, view), Text(), *totals])


def whole_conclusion(live: LiveReview) -> Job:
    """Return the job that opens the conclusion, the totals and how the review stands."""
    review, summary = live.review, live.summary

    def page() -> Page:
        view = summary.conclusion
        lines = [*map(line, filter(None, [view.on_shipping, *standing(review)])), Text()]
        lines += captions.totals(summary, review.workspace)
        lines += (line((sentence, "dim")) for sentence in view.how_to_read)
        return conclusion(review.workspace.title, view, lines)

    return Job("Asking the gate…", page)


def statistics(live: LiveReview, width: int) -> Job:
    """Return the job that resamples, and then opens the page of statistics."""
    review, summary = live.review, live.summary
    labels = summary.label_fields(None, None)

    def page() -> Page:
        lines = list(_statistics_lines(statistics_view(review.statistics)))
        offer = Offer("matrix", "confusion matrices", lambda: _matrices(summary, labels, width))
        return Page("Statistics", lines, [offer] if labels else [])

    return Job("Resampling…", page)


def matrices(summary: Summary, listing: Listing, shown: ShownCase) -> Page:
    """Return the confusion matrix of the field under the cursor, or else of all label fields."""
    entry, labels = listing.current, []
    if row := (entry and entry.row) or listing.behind:
        labels = summary.label_fields(row.metric.check, row.metric.path)
    elif shown.drawing and (node := shown.row.node):
        labels = summary.label_fields(listing.case.key.check, node.schema.pattern)
    if not (labels := labels or summary.label_fields(None, None)):
        raise InputError("no field holds one of a few labels, so there is no confusion matrix")
    return _matrices(summary, labels, listing.width)


def _statistics_lines(view: StatisticsView) -> Iterator[Text]:
    yield line((view.method, "dim"))
    for block in view.blocks:
        yield from heading(block.title)
        yield line(f"  {block.words}")
        for figure in block.figures:
            name, a, b = figure.short_name or figure.name, figure.a, figure.b
            change = (f"B-A {figure.change}" if figure.change else "", "dim")
            yield line(f"  {name:<11} A ", (bar(a, 10), "blue"), f" {interval(a)}")
            yield line(f"{'':13} B ", (bar(b, 10), "cyan"), f" {interval(b)}  ", change)


def _matrices(summary: Summary, labels: list[LabelField], width: int) -> Page:
    views = (matrix_view(field, summary.comparison) for field in labels)
    parts = [part for view in views for part in _within(view, width - _TABLE_MARGIN)]
    return Page("Confusion matrices", list(text.matrix_lines(parts)))


def _within(matrix: MatrixView, width: int) -> Iterator[MatrixView]:
    """Continue a matrix that is too wide below, each time with its labels and their recall."""
    if matrix.is_list:
        yield matrix
        return
    columns, rows = matrix.table
    texts = [[column.name for column in columns], *([cell.text for cell in row] for row in rows)]
    sizes = [2 + max(cell_len(visible(cell)) for cell in one) for one in zip(*texts, strict=True)]
    start = 2
    while start < len(sizes):
        end = start + 1
        while end < len(sizes) and sum(sizes[:2] + sizes[start : end + 1]) <= width:
            end += 1
        part = Table(columns[:2] + columns[start:end], [row[:2] + row[start:end] for row in rows])
        title = matrix.title if start == 2 else f"{matrix.title}, continued"
        yield matrix._replace(title=title, table=part)
        start = end


def evidence(view: CaseView) -> Page:
    """Return a page with the whole input, and all that each run made of it."""
    lines: list[Text] = []
    for title, runs, body, is_input_of_b in sections(view.detail, view.attempt):
        lines += [line((title, "bold"), (f"  {runs}", "cyan"))]
        parts = body.replace("\r\n", "\n").expandtabs(4).split("\n")
        lines += [*(line(part) for part in parts), Text()]
        if is_input_of_b:
            lines += _options(view)
    if not any(attempt.record.input is not None for attempt in view.detail.a + view.detail.b):
        lines[:0] = [line((_NO_INPUT, "dim")), Text(), *_options(view)]
    return Page(f"Evidence: {view.detail.result.key.shown}", lines)


def _options(view: CaseView) -> list[Text]:
    question = question_on_screen(view)
    if not (question and question.choices):
        return []
    title = line(("Options", "bold"), (f"  {question.note}", "yellow"))
    return [title, *map(choice_line, question.choices), Text()]


def audit_log(review: Review) -> Page:
    """Return a page with the judge's calls, newest first."""
    calls, warnings = read_calls(review.audit_path)
    lines = [*map(line, warnings), *call_lines(calls[::-1])]
    return Page(f"{review.audit_path}, newest first", lines)

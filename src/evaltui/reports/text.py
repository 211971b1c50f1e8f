"""Draws the document as text: the conclusion, then why, then cases. `--all` lifts its limits.

The screen's pages use its public parts.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

from rich.text import Text

from evaltui.model.display import count
from evaltui.reports.styled import aligned, heading, line, table_lines
from evaltui.views import truncation
from evaltui.views.conclusion import ConclusionView
from evaltui.views.diff.excerpts import Excerpt
from evaltui.views.document import CaseEntry, Document
from evaltui.views.header import Header
from evaltui.views.labels import MatrixView, matrices_left_out
from evaltui.views.overview import Overview
from evaltui.views.phrases import (
    COLOURS,
    SCORES_EXPLAINED,
    case_names,
    cases_column,
    interval,
)
from evaltui.views.statistics import CheckView
from evaltui.views.table import Cell, Column, Holds, Table

_DETAILED_CASES = 200
_CAUSES = 30
_DISPUTED_CASES = 10
_BLOCKS = 12
_GATE_CASES = 20
_SHORT_LINES = 48  # two small screens
_SHORT_ROWS, _SHORT_CAUSES, _SHORT_DISPUTES = 8, 8, 3
_FEWEST_CASES = 3
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def render(document: Document) -> Iterator[Text]:
    """Yield the report, a line at a time."""
    if document.only:
        yield from _whole_case(document.only)
    elif document.is_gate:
        yield from _lead(document, _SHORT_ROWS)
        yield from _disputes(document, _SHORT_DISPUTES)
    elif document.includes_all:
        yield from _everything(document)
    else:
        yield from _short(document)
    if document.is_gate:
        yield from _verdict(document)


def _everything(document: Document) -> Iterator[Text]:
    yield from _lead(document, len(document.overview.rows))
    yield from _causes(document, _CAUSES)
    yield from _disputes(document, len(document.disputes))
    yield from _labels(document)
    yield from _checks(document)
    yield from prompt_lines(document.header)
    yield from _statistics(document)


def _short(document: Document) -> list[Text]:
    """Return the lead and the top causes, and then the worst cases while there is room."""
    lines = [*_lead(document, _SHORT_ROWS), *_causes(document, _SHORT_CAUSES)]
    lines += _disputes(document, _SHORT_DISPUTES)
    cases = [case for case in document.worst_first if not document.is_folded(case)]
    names = [c.key.shown if len(document.comparison.by_check) > 1 else c.key.case for c in cases]
    title = heading("Cases, the worst first") if cases else []
    room = max(_FEWEST_CASES, _SHORT_LINES - len(lines) - len(title) - 1)
    with_values = (
        text
        for case, name in zip(cases, names, strict=True)
        for text in _case(case, name, case.excerpts().first() if case.has_news else [])
    )
    more = ""
    if len(listed := list(islice(with_values, room + 1))) > room:
        listed = list(map(_case_line, cases[:room], names))
        more = f"{count(len(cases) - room, 'more case')}, " if cases[room:] else ""
        more += "values, "
    rest = f"--all adds {more}statistics and the prompt diff. --case ID gives one case."
    return [*lines, *title, *listed, line((rest, "dim"))]


def _lead(document: Document, most_rows: int) -> Iterator[Text]:
    yield from conclusion_lines(document.header.title, document.conclusion)
    yield from _overview(document.overview, most_rows)
    yield from fact_lines(document.header)
    yield from map(line, document.review_lines)


def _whole_case(case: CaseEntry) -> Iterator[Text]:
    yield from _case(case, case.key.shown, case.excerpts().whole())
    for title, runs, text, _ in case.whole():
        yield from heading(f"{title}  {runs}".rstrip())
        yield from (line(f"  {part}") for part in text.split("\n"))


def conclusion_lines(title: str, view: ConclusionView) -> Iterator[Text]:
    """Yield the conclusion after the names of the runs, and then its caveats."""
    yield line((title, "bold"), "   ", (view.headline, view.colour), f": {view.details}")
    if view.reviewed:
        yield line((view.reviewed, "bold"))
    yield from (line((f"  - {caveat}", "dim")) for caveat in view.caveats)


def fact_lines(header: Header) -> list[Text]:
    """Return a line for each run, the truth, the config and the pairing."""
    return [line((f"{name:<7} ", "dim"), value) for name, value in header.facts]


def prompt_lines(header: Header) -> list[Text]:
    """Return the diff of the runs' prompts under its heading, if they differ."""
    lines = [line((text, _DIFF_COLOURS.get(text[:1], ""))) for text in header.prompt_diff]
    return heading("Prompt diff") + lines if lines else []


def matrix_lines(matrices: list[MatrixView]) -> Iterator[Text]:
    """Yield the legend, and then each matrix under its title."""
    yield line((matrices[0].legend, "dim"))
    for matrix in matrices:
        yield from heading(matrix.title)
        yield from table_lines(matrix.table)


def check_line(check: CheckView) -> Text:
    """Return a check's name with its mean scores."""
    if not check.scores:
        return line((check.title, "bold"))
    return line((check.title, "bold"), f"   {check.all_scores}   ", (check.values_moved, "dim"))


def _left_out(what: str, form: str) -> Text:
    return line((f"  Left out: {what}. --format {form} has all.", "dim"))


def _overview(overview: Overview, most_rows: int) -> Iterator[Text]:
    # Of neighbours with one unit, only the first says it.
    columns = overview.columns[:1] + [
        column if column.unit == before.unit else column._replace(name=column.title)
        for before, column in pairwise(overview.columns)
    ]
    yield Text()
    if overview.net:
        yield line(overview.net)
    yield from table_lines(Table(columns, [list(row.cells) for row in overview.rows[:most_rows]]))
    if others := overview.rows[most_rows:]:
        yield line((f"  and {len(others):,} more, which --all lists", "dim"))
    for note in filter(None, (overview.folded, overview.chance, "; ".join(overview.notes))):
        yield line((f"  {note}", "dim"))
    yield Text()
    yield line(overview.counts_line)


def _verdict(document: Document) -> Iterator[Text]:
    gate = document.gate
    yield Text()
    yield line((gate.verdict, "bold green" if gate.result.passed else "bold red"))
    reasons = gate.reasons(_GATE_CASES, all_errors=document.includes_all)
    yield from (line("  ", text) for text in reasons + gate.next_lines)


def _causes(document: Document, most: int) -> Iterator[Text]:
    shown, others = document.causes[:most], document.causes[most:]
    if document.includes_all:
        shown, others = truncation.split(document.causes, most)
    if shown or document.chance_line:
        yield from heading("Causes, the worst first")
    for cause in shown:
        check = f"{cause.checks} " if len(document.comparison.by_check) > 1 else ""
        yield line(
            (f"  {cause.word:<9}", COLOURS[cause.status]),
            f"{cases_column(cause.cases)}{check}{cause.title}",
            (f"   {cause.values}", "cyan"),
            (f"   marked {mark}" if (mark := document.mark_of(cause)) else "", "bold"),
        )
    if others:
        size = count(len(others), "more cause")
        yield _left_out(f"{size} ({truncation.by_status(others)})", "json")
    if document.chance_line:
        yield line((f"  {document.chance_line}. --all lists their cases.", "dim"))


def _disputes(document: Document, most: int) -> Iterator[Text]:
    if document.disputes:
        yield from heading("Where the grader and evaltui disagree")
    for dispute in document.disputes[:most]:
        yield line("  ", (dispute.heading, "yellow"))
        yield line((f"    {case_names(dispute.cases, _DISPUTED_CASES)}", "dim"))
    if others := document.disputes[most:]:
        yield _left_out(count(len(others), "more dispute"), "json")


def _labels(document: Document) -> Iterator[Text]:
    shown, others = document.matrices
    if shown:
        yield from heading("Labels")
        yield from matrix_lines(shown)
    if others:
        yield Text()
        yield _left_out(matrices_left_out(others), "html")


def _checks(document: Document) -> Iterator[Text]:
    with_news = [
        case for case in document.worst_first if case.has_news and not document.is_folded(case)
    ]
    shown, others = truncation.split(with_news, _DETAILED_CASES)
    detailed = {case.key for case in shown}
    if any(check.scores for check in document.checks):
        yield from (Text(), line((SCORES_EXPLAINED, "dim")))
    for check in document.checks:
        fields = list(table_lines(check.field_table(moved_only=True)))
        yield Text()
        yield check_line(check)
        yield from () if check.shows_moves else fields
        for case in document.cases_of(check):
            if not document.is_folded(case):
                excerpts = case.excerpts().first() if case.key in detailed else []
                yield from _case(case, case.key.case, excerpts)
        yield from fields if check.shows_moves else ()
    if others:
        size = count(len(others), "case")
        yield Text()
        yield _left_out(f"the values of {size} ({truncation.kinds(others)})", "csv")


def _case_line(case: CaseEntry, name: str) -> Text:
    return line((f"  {case.word:<10}", COLOURS[case.status]), f" {name}  {case.summary}".rstrip())


def _case(case: CaseEntry, name: str, excerpts: list[Excerpt]) -> Iterator[Text]:
    yield _case_line(case, name)
    yield from (line((f"      {remark}", "cyan")) for remark in case.remarks)
    for excerpt in excerpts:
        yield line(f"      {excerpt.heading}")
        yield from (line((f"        {name:<9}", "dim"), value) for name, value in excerpt.values)


def _statistics(document: Document) -> Iterator[Text]:
    shown, others = document.statistics.leading(_BLOCKS)
    yield from heading("Statistics")
    yield line((document.statistics.method, "dim"))
    for block in shown:
        yield line((block.title, "bold"), f": {block.words}")
        rows = [
            [
                Cell(figure.name),
                Cell(f"A {interval(figure.a)}"),
                Cell(f"B {interval(figure.b)}"),
                Cell(f"B-A {figure.change}" if figure.change else ""),
            ]
            for figure in block.figures
        ]
        yield from aligned([Column("", Holds.WORDS)] * 4, rows)
    if others:
        yield _left_out(count(others, "more table"), "html")

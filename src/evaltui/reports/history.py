"""Draws many runs as text, Markdown, CSV, HTML or JSON."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from evaltui.comparison.checks import mean_scores
from evaltui.comparison.grid import GridRow, Kind
from evaltui.comparison.results import CaseResult
from evaltui.engine.history import Point
from evaltui.model import own_json
from evaltui.model.display import count, shorten, visible
from evaltui.model.reasons import GRAVITY, WRONG, Verdict
from evaltui.model.values import Json
from evaltui.reports.csv_report import as_text, csv_lines
from evaltui.reports.json_report import SCHEMA, answer_object
from evaltui.reports.markdown_text import prose, table_text
from evaltui.reports.styled import heading, line, table_lines
from evaltui.views.overview import counts_line
from evaltui.views.ranking import GRID_LEGEND, RankingDocument
from evaltui.views.table import Cell, Column, Holds, Table

_HARDEST = 10
_HARDEST_ON_A_PAGE = 200
_TEXT_WIDTH = 160
_SHORTEST_NAME = 12


class Request(NamedTuple):
    """What of the document to give."""

    sort: str | None = None
    kind: Kind | None = None  # of cases
    includes_all: bool = False
    case: GridRow | None = None


class Section(NamedTuple):
    """A table under its title."""

    title: str
    table: Table
    note: str = ""


def sections(document: RankingDocument, request: Request, most: int = _HARDEST) -> list[Section]:
    """Return the ranking, the hardest cases and each step, or else the one case."""
    if request.case:
        return [Section(document.case_title(request.case), document.case_table(request.case))]
    cases = document.cases(request.kind)
    if not (request.kind or request.includes_all):
        cases = [row for row in cases if Kind.ALWAYS_RIGHT not in row.kinds]
    shown = cases if request.includes_all or request.kind else cases[:most]
    more = f"--all adds {count(len(cases) - len(shown), 'case')}. " if cases[len(shown) :] else ""
    title = f"Cases: {request.kind}" if request.kind else "Cases, the hardest first"
    steps = [
        [Cell(step[0]), Cell(f"{step[1].sentence} {counts_line(point.comparison)}")]
        for run, point in enumerate(document.history.points)
        if (step := document.step(run))
    ]
    columns = [Column("A -> B", Holds.NAME), Column("", Holds.SENTENCE)]
    found = [
        Section("Runs", document.table(request.sort)),
        Section(title, document.grid(shown if document.notes else []), more + GRID_LEGEND),
        Section("Each run against the one before", Table(columns, steps)),
    ]
    return [one for one in found if one.table.rows]


def fitted(table: Table, width: int) -> Table:
    """Return the first columns that fit a width. Long names are cut first, in their middle."""
    room = max(_SHORTEST_NAME, width // 4)

    def cut(column: Column, cell: Cell) -> Cell:
        most = room if column.name == "run" else room * 3 // 4
        if column.holds is not Holds.NAME or len(cell.text) <= most:
            return cell
        return cell._replace(text=shorten(cell.text, most // 3) + cell.text[-(most - most // 3) :])

    rows = [list(map(cut, table.columns, row)) for row in table.rows]
    columns = [
        one._replace(name=_end_of(one.name)) if one.is_named_by_user else one
        for one in table.columns
    ]
    kept, used = 0, 0
    for at, column in enumerate(columns):
        texts = [column.name, *(row[at].text for row in rows)]
        used += column.gap + max(cell_len(visible(text)) for text in texts)
        kept += used <= width or at < 2
    return Table(columns[:kept], [row[:kept] for row in rows])


def _end_of(name: str) -> str:
    """Return as many of a name's last words as fit: /dc.contributor.author/* gives …author."""
    if len(name := name.removesuffix("/*")) <= _SHORTEST_NAME:
        return name
    end = name[-_SHORTEST_NAME:]
    return "…" + (re.sub(r"^[^./_ ]*[./_ ]", "", end) if re.search(r"[./_ ].", end) else end[1:])


def as_lines(document: RankingDocument, request: Request) -> Iterator[Text]:
    """Yield the report as text."""
    if not request.case:
        yield line((document.headline, "bold"))
        yield from map(line, document.notes)
        yield line(("truth  ", "dim"), document.history.truth)
    for title, table, note in sections(document, request):
        yield from heading(title)[1:] if request.case else heading(title)
        is_cut = title == "Runs" and not request.includes_all
        shown = fitted(table, _TEXT_WIDTH) if is_cut else table
        yield from table_lines(shown)
        if left_out := len(table.columns) - len(shown.columns):
            note = f"--all adds {count(left_out, 'column')}."
        yield from [line((f"  {note}", "dim"))] if note else ()


def as_markdown(document: RankingDocument, request: Request) -> Iterator[bytes]:
    """Yield the report as Markdown."""
    parts = [] if request.case else [f"## {prose(document.headline)}", *map(prose, document.notes)]
    for title, table, note in sections(document, request):
        parts += [f"### {prose(title)}", table_text(table).rstrip(), prose(note)]
    yield ("\n\n".join(filter(None, parts)) + "\n").encode()


def as_csv(document: RankingDocument, request: Request) -> Iterator[bytes]:
    """Yield the ranking with its figures unrounded or, if cases are asked for, their scores."""
    ranking, points = document.history.ranking, document.history.points
    rows: list[list[Json]]
    if request.case:
        table = document.case_table(request.case)
        rows = [[one.name for one in table.columns], *([c.text for c in r] for r in table.rows)]
    elif request.includes_all or request.kind:
        rows = [["check", "case", *(point.name for point in points)]]
        for key in (row.key for row in document.cases(request.kind)):
            rows.append([*key, *(ranking.values(run).get(key) for run in range(len(points)))])
    else:
        names = ["low" if one.name == "95%" else one.name for one in document.columns]
        rows = [[*names, "high", "tied_with_best"]]
        for standing, figures in document.rows(request.sort):
            high = standing.score.high if standing.score else None
            rows.append([*(one.value for one in figures), high, standing.is_tied])
    return csv_lines(map(_cell, row) for row in rows)


def as_html(document: RankingDocument, request: Request) -> Iterator[bytes]:
    """Yield the report as one page, with a plot."""
    from evaltui.reports.html.ranking import render

    found = sections(document, request, _HARDEST_ON_A_PAGE)
    return render(document, found, has_plot=request.case is None)


def as_json(document: RankingDocument, request: Request) -> Iterator[bytes]:
    """Yield the report as JSON, whose runs are oldest first."""
    history = document.history
    runs = [_run_object(document, run) for run in range(len(history.points))]
    report: dict[str, Json] = {
        "schema": SCHEMA,
        "answer": runs[-1]["answer"],
        "truth": history.truth,
        "warnings": history.warnings,
        "measure": history.ranking.scale.name,
        "ranked_cases": len(history.ranking.keys),
        "always_right": len(document.cases(Kind.ALWAYS_RIGHT)),
        "never_right": len(document.cases(Kind.NEVER_RIGHT)),
        "runs": runs,
    }
    if request.includes_all or request.kind:
        values = [history.ranking.values(run) for run in range(len(runs))]
        report["cases"] = [
            row.key._asdict()
            | {"scores": [own.get(row.key) for own in values], "outcomes": row.outcomes}
            | {"all_agree_on": [field.path for field in row.agreed]}
            for row in document.cases(request.kind)
        ]
    if request.case:
        key, broke = request.case.key, history.first_broke(request.case.key)
        report["case"] = {
            "name": str(key),
            "first_broke": broke.name if broke else None,
            "runs": [{"name": p.name, **_case_object(p, p.cases.get(key))} for p in history.points],
        }
    yield own_json.dumps(report, indent=True) + b"\n"


def _cell(value: Json) -> str:
    return "" if value is None else as_text(visible(value)) if type(value) is str else str(value)


def _run_object(document: RankingDocument, run: int) -> dict[str, Json]:
    point, ranking, step = (
        document.history.points[run],
        document.history.ranking,
        document.step(run),
    )
    standing = next(one for one in ranking.standings if run in one.runs)
    score, usage = ranking.score([run]), ranking.usage(run)
    means = {
        name: mean_scores([case.b for case in check.scored if case.b])
        for name, check in point.comparison.by_check.items()
    }
    details = ("created", "model", "prompt_version")
    return {
        "name": point.name,
        "path": point.info.path,
        **{key: own_json.strict(point.info.meta.get(key)) for key in details},
        "score": score._asdict() if score else None,
        "rank": standing.rank,
        "tied_with_best": standing.is_tied if score else None,
        "failed": point.comparison.failures()[-1],
        "usage": usage._asdict() if usage else None,
        "answer": answer_object(step[1]) if step else None,
        "checks": [{"check": name, **mean._asdict()} for name, mean in means.items() if mean],
        "counts": {status.value: number for status, number in point.counts.items()},
        "regressions": [key._asdict() for key in point.regressions],
    }


def _case_object(point: Point, case: CaseResult | None) -> dict[str, Json]:
    if case is None or case.b is None:
        return {"verdict": None}
    status = None if point.is_first else case.status
    if case.b.failure:
        return {"verdict": "error", "status": status, "fields": [case.b.failure]}
    verdicts = (field.b.verdict for field in case.fields if field.b.verdict)
    gravest = max(verdicts, key=GRAVITY.__getitem__, default=Verdict.EXACT)
    wrong = [f"{f.path}: {', '.join(f.b.reasons)}" for f in case.fields if f.b.verdict is WRONG]
    verdict, failed = gravest.value if case.is_scored else "unscored", []
    if case.is_graded and case.can_pass:
        verdict = "passed" if case.b.passed else "failed"
        failed = [f"{g.name}: failed" for g in case.b.grades if g.decides and g.pass_share == 0]
    return {"verdict": verdict, "status": status, "fields": failed + wrong}


FORMATS = {"markdown": as_markdown, "csv": as_csv, "html": as_html, "json": as_json}

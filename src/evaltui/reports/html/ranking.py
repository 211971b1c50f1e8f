"""Draws many runs as one self-contained page, with a plot of score against cost or time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evaltui.model.display import shorten
from evaltui.reports.html.page import asset, page_environment
from evaltui.views.phrases import money, number
from evaltui.views.ranking import TIME, RankingDocument

_LEFT, _RIGHT, _TOP, _BOTTOM = 90, 660, 20, 290  # of the plot, in its own units
_MOST_LABELS = 15
_TICKS = 5


class _Dot(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    label: str
    title: str
    is_tied: bool


class _Plot(NamedTuple):
    x_title: str
    dots: list[_Dot]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def render(
    document: RankingDocument, sections: Sequence[object], *, has_plot: bool
) -> Iterator[bytes]:
    """Yield the page in pieces. Each section has a title, a table and a note."""
    template = page_environment().get_template("ranking.html.jinja")
    plot = _plot(document) if has_plot else None
    pieces = template.generate(
        document=document, sections=sections, plot=plot, style=asset("page.css")
    )
    return (piece.encode() for piece in pieces)


def _plot(document: RankingDocument) -> _Plot | None:
    scored = [(row, score) for row in document.rows(TIME) if (score := row.standing.score)]
    if len(scored) < 2:
        return None
    names = [column.name for column in document.columns]
    costs = [
        row.figures[names.index("cost")].value if "cost" in names else None for row, _ in scored
    ]
    has_costs = None not in costs and len(set(costs)) > 1
    xs = (
        [float(x or 0) for x in costs]
        if has_costs
        else [row.standing.runs[-1] + 1 for row, _ in scored]
    )
    x_span = (0.0 if has_costs else min(xs), max(xs))
    y_span = (min(score.low for _, score in scored), max(score.high for _, score in scored))

    def across(x: float) -> float:
        return _between(x, x_span, _LEFT, _RIGHT)

    def down(y: float) -> float:
        return _between(y, y_span, _BOTTOM, _TOP)

    dots = []
    for x, (row, score) in zip(xs, scored, strict=True):
        name = document.name(row.standing)
        label = shorten(name, 28) if len(scored) <= _MOST_LABELS // 2 else row.figures[0].text
        title = f"{name}: {document.measure} {number(score.value)}"
        y, low, high = map(down, score)
        dots.append(_Dot(across(x), y, low, high, label, title, row.standing.is_tied))
    x_ticks = [(x, money(x)) for x in _steps(x_span)] if has_costs else [(x, f"#{x}") for x in xs]
    return _Plot(
        "cost" if has_costs else "time, oldest first",
        dots,
        [(across(x), text) for x, text in x_ticks[:: 1 + len(x_ticks) // _MOST_LABELS]],
        [(down(y), number(y)) for y in _steps(y_span)],
    )


def _between(value: float, span: tuple[float, float], start: int, end: int) -> float:
    share = (value - span[0]) / (span[1] - span[0]) if span[1] > span[0] else 0.5
    return round(start + share * (end - start), 1)


def _steps(span: tuple[float, float]) -> list[float]:
    return [span[0] + (span[1] - span[0]) * step / (_TICKS - 1) for step in range(_TICKS)]

"""The table of what clearly moved, or of where one run is weakest, with the notes under it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evaltui.comparison.causes import Cause
from evaltui.comparison.conclusion import Conclusion
from evaltui.comparison.figures import UsageFigures, usage_figures
from evaltui.comparison.metric_changes import MetricChange, moved_values
from evaltui.comparison.results import Status
from evaltui.comparison.run_summary import RunSummary
from evaltui.comparison.runs import Comparison
from evaltui.model.display import count
from evaltui.model.paths import label
from evaltui.views.causes import change_words
from evaltui.views.chance import put_down_to_chance
from evaltui.views.phrases import few, money, number, score_text
from evaltui.views.table import Cell, Column, Holds, Tone
from evaltui.views.wording import wording_of

_MOVE_COLUMNS = [
    Column("clearly moved", Holds.NAME),
    Column("A", Holds.SCORE),
    Column("B", Holds.SCORE),
    Column("broke", Holds.COUNT, unit="cases"),
    Column("fixed", Holds.COUNT, unit="cases"),
    Column("most often", Holds.SENTENCE),
]
_WEAK_SPOT_COLUMNS = [
    Column("weakest", Holds.NAME),
    Column("right", Holds.SCORE),
    Column("wrong", Holds.COUNT, unit="cases"),
    Column("most often", Holds.SENTENCE),
]


class OverviewRow(NamedTuple):
    """One field, grade or check. It has a cell for each column, and its name comes first."""

    metric: MetricChange
    cells: tuple[Cell, ...]

    @property
    def name(self) -> str:
        return self.cells[0].text

    @property
    def trend(self) -> Tone:
        """Return whether it clearly got worse or better, or else PLAIN."""
        return self.cells[0].tone


class StatusCount(NamedTuple):
    """How many cases have one status."""

    status: Status
    word: str
    cases: int
    meaning: str


@dataclass(frozen=True)
class Overview:
    """What follows the conclusion in every report, and what the screen opens on."""

    title: str
    columns: list[Column]
    rows: list[OverviewRow]  # losses first
    folded_rows: list[OverviewRow]  # those that are not clear
    folded: str  # the line that stands for them
    when_empty: str
    legend: str
    notes: list[str]
    counts: list[StatusCount]
    counts_line: str
    how_cases_count: str
    net: str  # the counts that mirror when the runs swap
    net_cases: str = ""  # the shortest form of that
    chance: str = ""  # what is put down to it


def counts_line(comparison: Comparison) -> str:
    """Return `40 cases: 4 regressed, 36 same`."""
    words = wording_of(comparison).statuses
    statuses = ", ".join(f"{n:,} {words[status]}" for status, n in comparison.counts.items())
    return f"{count(len(comparison.cases), 'case')}: {statuses}"


def overview_of(conclusion: Conclusion | RunSummary, comparison: Comparison) -> Overview:
    """Return the overview of a comparison, or of one run."""
    clear = sorted((m for m in conclusion.metrics if m.is_clear), key=lambda m: not m.is_loss)
    others = [metric for metric in conclusion.metrics if not metric.is_clear]
    kinds = Counter(map(_kind, others))
    sizes = few([count(n, f"other {kind}" if clear else kind) for kind, n in kinds.items()])
    notes = list(_usage_notes(comparison))
    if noise := comparison.counts.get(Status.NOISE):
        verb = "differs" if noise == 1 else "differ"
        notes.append(f"{count(noise, 'case')} {verb} only in formatting")
    words = wording_of(comparison)
    counts = [
        StatusCount(status, words.statuses[status], cases, words.meanings[status])
        for status, cases in comparison.counts.items()
    ]
    if isinstance(conclusion, RunSummary):
        return Overview(
            title="Where it is weakest",
            columns=_WEAK_SPOT_COLUMNS,
            rows=[_weak_spot_row(metric, comparison) for metric in clear],
            folded_rows=[_weak_spot_row(metric, comparison) for metric in others],
            folded=f"{sizes}: also wrong in some cases" if others else "",
            when_empty="Nothing was found wrong.",
            legend="Right is the share of cases that have it right. Wrong counts cases.",
            notes=notes,
            counts=counts,
            counts_line=counts_line(comparison),
            how_cases_count="",
            net="",
        )
    if conclusion.shared < (total := len(comparison.cases)):
        notes.append(f"both runs have {conclusion.shared:,} of the {count(total, 'case')}")
    folded, measure = f"{sizes}: no clear change" if others else "", conclusion.measure
    has_broken_values = Status.REGRESSED in comparison.counts and any(
        metric.path for metric in conclusion.metrics
    )
    how = "One broken value makes a case regressed, even if its score rose."
    return Overview(
        title="What clearly moved",
        columns=_MOVE_COLUMNS,
        rows=[_move_row(metric, comparison) for metric in clear],
        folded_rows=[_move_row(metric, comparison) for metric in others],
        folded=folded,
        when_empty=f"Nothing did. {folded}{'.' if folded else ''}",
        legend="A and B: the share of cases that have it right. Broke and fixed count cases.",
        notes=notes,
        counts=counts,
        counts_line=counts_line(comparison),
        how_cases_count=how if has_broken_values else "",
        net=(net := _net_words(conclusion, comparison)),
        net_cases=f"{measure.fixed:,} better, {measure.broke:,} worse" if net and measure else "",
        chance=put_down_to_chance(conclusion.chance),
    )


def _move_row(metric: MetricChange, comparison: Comparison) -> OverviewRow:
    trend = Tone.PLAIN if not metric.is_clear else Tone.BAD if metric.is_loss else Tone.GOOD
    cells = (
        Cell(_name(metric, comparison), trend),
        *_means(metric),
        Cell(f"{metric.broke:,}", trend if metric.is_loss else Tone.PLAIN),
        Cell(f"{metric.fixed:,}", Tone.PLAIN if metric.is_loss else trend),
        Cell(_most_often(metric, comparison)),
    )
    return OverviewRow(metric, cells)


def _weak_spot_row(metric: MetricChange, run: Comparison) -> OverviewRow:
    most_often = _most_often(metric, run)
    if metric.path is None and metric.grade is None and metric.check is not None:
        scores = run.by_check[metric.check].b
        most_often = f"(F1 {score_text(scores.f1)})" if scores else ""
    wrong = Cell(f"{metric.broke:,}", Tone.BAD)
    return OverviewRow(metric, (Cell(_name(metric, run)), *_means(metric), wrong, Cell(most_often)))


def _kind(metric: MetricChange) -> str:
    return "grade" if metric.grade else "check" if metric.path is None else "field"


def _name(metric: MetricChange, comparison: Comparison) -> str:
    if metric.path is None:
        return f"{_kind(metric)} {metric.grade or metric.check}"
    if metric.check and len(comparison.by_check) > 1:
        return f"{metric.check} {label(metric.path)}"
    return label(metric.path)


def _means(metric: MetricChange) -> list[Cell]:
    return [Cell(f"{mean:.2f}" if 0 <= mean <= 1 else number(mean)) for mean in metric.means]


def _most_often(metric: MetricChange, comparison: Comparison) -> str:
    values = moved_values(comparison, metric)
    return change_words(values, wording_of(comparison), of_a=not metric.is_loss)


def _net_words(conclusion: Conclusion, comparison: Comparison) -> str:
    """Return `28 cases scored better and 18 worse; 118 values fixed, 112 broken`."""
    if (measure := conclusion.measure) is None or conclusion.a_is_reference:
        return ""
    text = f"{count(measure.fixed, 'case')} scored better and {measure.broke:,} worse"
    checks = comparison.by_check.values()
    broke, fixed = sum(check.broke for check in checks), sum(check.fixed for check in checks)
    if (fixed, broke) in ((measure.fixed, measure.broke), (0, 0)):
        return text
    return f"{text}; {count(fixed, 'value')} fixed, {broke:,} broken"


def _usage_notes(comparison: Comparison) -> Iterator[str]:
    unknown = UsageFigures(None, None, None, None)
    runs = [run or unknown for run in usage_figures(list(comparison.cases.values()))]
    for name, show, values in (
        ("cost", money, [run.cost for run in runs]),
        ("tokens", lambda tokens: f"{tokens:,.0f}", [run.tokens for run in runs]),
        (
            "median time",
            lambda seconds: f"{number(seconds)} s",
            [run.median_seconds for run in runs],
        ),
    ):
        if any(values):
            yield f"{name} " + " -> ".join("?" if one is None else show(one) for one in values)


def causes_behind(metric: MetricChange, comparison: Comparison) -> list[Cause]:
    """Return the causes of what a row shows. Those that run the way it moved come first."""
    found = [cause for cause in comparison.causes if _is_behind(cause, metric, comparison)]
    return sorted(found, key=lambda cause: metric.is_loss or cause.status is not Status.IMPROVED)


def _is_behind(cause: Cause, metric: MetricChange, comparison: Comparison) -> bool:
    if metric.check is not None and metric.check not in cause.checks:
        return False
    if metric.path is not None:
        return any(field.pattern == metric.path for own in cause.members.values() for field in own)
    if metric.grade is None:
        return True
    return any(comparison.cases[key].differs_in(metric.grade) for key in cause.members)

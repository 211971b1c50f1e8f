"""Paired statistics for a set of cases: a check, a tag, or everything."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import NamedTuple

from evaltui.comparison.checks import mean_scores
from evaltui.comparison.figures.bootstrap import Unit, percentile_interval, ratio, resample
from evaltui.comparison.figures.classifiers import Classifier, classify, units_by_pattern
from evaltui.comparison.figures.intervals import (
    ALPHA,
    FLIPS_NEEDED,
    Interval,
    mcnemar,
    p_words,
    wilson,
)
from evaltui.comparison.harness_figures import (
    GradeFigures,
    UsageFigures,
    grade_figures,
    usage_figures,
)
from evaltui.comparison.results import CaseResult
from evaltui.comparison.runs import Comparison
from evaltui.model.display import count
from evaltui.scoring.run_results import RunResult
from evaltui.scoring.verdicts import ZERO, Scores

MAX_TAGS = 50
Prevalence = Callable[[str, str], float | None]


class RunFigures(NamedTuple):
    scores: Scores | None
    passes: int
    unsure: int
    failed: int
    missing: int
    pass_rate: Interval | None
    f1: Interval | None
    usage: UsageFigures | None


@dataclass(frozen=True)
class Paired:
    cases: int
    groups: int
    a: RunFigures
    b: RunFigures
    only_a: int
    only_b: int
    differences: dict[str, Interval | None]  # B minus A: exact, f1, fuzzy, pass_rate
    grades: list[GradeFigures]
    classifiers: list[Classifier] = field(default_factory=list)
    by_tag: dict[str, "Paired"] = field(default_factory=dict)
    is_alone: bool = False  # then only the figures of `b` mean anything

    @property
    def p_value(self) -> float:
        return mcnemar(self.only_a, self.only_b)

    @property
    def significantly_worse(self) -> bool:
        return self.only_a > self.only_b and self.p_value < ALPHA

    @property
    def words(self) -> str:
        if not self.cases:
            return "no case was scored"
        cases, p = count(self.cases, "case"), self.p_value
        if not (self.a.passes or self.b.passes):
            reading = "no case passes whole, so passes say nothing"
        elif p < ALPHA:
            reading = f"significantly {'fewer' if self.significantly_worse else 'more'} pass in B"
            reading += f" ({p_words(p)})"
        elif self.cases < FLIPS_NEEDED:
            reading = f"{cases} can never show a significant change in passes"
        elif self.only_a + self.only_b < FLIPS_NEEDED:
            reading = f"{cases} cannot show a significant change unless {FLIPS_NEEDED} flip one way"
        else:
            reading = f"chance alone could give that split ({p_words(p)})"
        parts = [reading]
        if self.a.passes or self.b.passes:
            parts.insert(0, f"{self.only_a} pass only in A, {self.only_b} only in B")
        for name, run in (("A", self.a), ("B", self.b)):
            if run.failed or run.missing:
                parts.append(f"{run.failed} failed and {run.missing} missing in {name} count as 0")
        if self.groups < self.cases:
            parts.append(
                f"the bootstrap resamples {count(self.groups, 'shared document')},"
                " but Wilson and McNemar assume independent cases"
            )
        return "; ".join(parts)


@dataclass(frozen=True)
class Statistics:
    overall: Paired
    checks: dict[str, Paired]


def measure(comparison: Comparison, prevalence: Prevalence) -> Statistics:
    checks = {c.name: _with_tags(c.cases, partial(prevalence, c.name)) for c in comparison.checks}
    if len(checks) == 1:
        return Statistics(_without_classifiers(*checks.values()), checks)
    every = [case for check in comparison.by_check.values() for case in check.cases]
    return Statistics(_with_tags(every, None), checks)


def _without_classifiers(figures: Paired) -> Paired:
    by_tag = {tag: _without_classifiers(own) for tag, own in figures.by_tag.items()}
    return replace(figures, classifiers=[], by_tag=by_tag)


def _with_tags(
    cases: Sequence[CaseResult], prevalence: Callable[[str], float | None] | None
) -> Paired:
    tagged: dict[str, list[CaseResult]] = defaultdict(list)
    for case in cases:
        for tag in case.tags if case.is_judged else ():
            tagged[tag].append(case)
    commonest = sorted(tagged, key=lambda tag: (-len(tagged[tag]), tag))[:MAX_TAGS]
    figures = paired(cases, prevalence)
    figures.by_tag.update({tag: paired(tagged[tag], prevalence) for tag in sorted(commonest)})
    return figures


_MISSING = RunResult(ZERO, passes=0)


def paired(every: Sequence[CaseResult], prevalence: Callable[[str], float | None] | None) -> Paired:
    """Classifiers are measured only if `prevalence` is given: they belong to one check."""
    cases = [case for case in every if case.is_scored or case.can_pass]
    flips = [case.flip for case in cases]
    units = _units(cases, list(map(_unit, cases)))
    means: list[Interval | None] = [None] * 6
    if cases:
        sums = resample(units)
        means = [percentile_interval(ratio(sums[:, n], sums[:, 1])) for n in range(2, 7)]
        means.append(percentile_interval(sums[:, 7] / sums[:, 0]))
    classifiers = []
    if prevalence:
        by_pattern = sorted(units_by_pattern(cases).items())
        classifiers = [classify(p, found, prevalence(p)) for p, found in by_pattern]
    is_scored = [case.is_scored for case in cases]
    usage_a, usage_b = usage_figures(every)
    return Paired(
        cases=len(cases),
        groups=len(units),
        a=_run_figures([case.a or _MISSING for case in cases], is_scored, means[0], usage_a),
        b=_run_figures([case.b or _MISSING for case in cases], is_scored, means[1], usage_b),
        only_a=flips.count(-1),
        only_b=flips.count(1),
        differences=dict(zip((*Scores._fields, "pass_rate"), means[2:], strict=True)),
        grades=grade_figures(every),
        classifiers=classifiers,
        is_alone=bool(every) and every[0].is_alone,
    )


def _unit(case: CaseResult) -> Unit:
    """A count of 1, whether it has scores, F1 in each run, and B's gain in each score and pass."""
    in_a, in_b = case.a or _MISSING, case.b or _MISSING
    a, b = in_a.scores, in_b.scores
    if not case.is_scored:
        return (1, 0, 0, 0, 0, 0, 0, in_b.passed - in_a.passed)
    if in_a is in_b:
        return (1, 1, a.f1, a.f1, 0, 0, 0, 0)
    gains = (b.exact - a.exact, b.f1 - a.f1, b.fuzzy - a.fuzzy, in_b.passed - in_a.passed)
    return (1, 1, a.f1, b.f1, *gains)


def _units(cases: Sequence[CaseResult], values: list[Unit]) -> list[tuple[Hashable, Unit]]:
    """One unit for each document, in the stratum of the checks that it was put through."""
    documents: dict[str, list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        documents[case.group or case.key.case].append(index)
    return [
        (cases[own[0]].key.check, values[own[0]])
        if len(own) == 1
        else (
            _stratum({cases[index].key.check for index in own}),
            tuple(map(sum, zip(*[values[index] for index in own], strict=True))),
        )
        for own in documents.values()
    ]


def _stratum(checks: set[str]) -> Hashable:
    return checks.pop() if len(checks) == 1 else frozenset(checks)


def _run_figures(
    sides: list[RunResult], is_scored: list[bool], f1: Interval | None, usage: UsageFigures | None
) -> RunFigures:
    passes = sum([side.passes == side.attempts for side in sides])
    return RunFigures(
        scores=mean_scores(list(compress(sides, is_scored))),
        passes=passes,
        unsure=sum([side.is_unsure for side in sides]),
        failed=sum([side.failures > 0 for side in sides]),
        missing=sum([side is _MISSING for side in sides]),
        pass_rate=wilson(passes, len(sides)),
        f1=f1,
        usage=usage,
    )

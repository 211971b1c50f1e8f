"""Ranks many runs on the cases that all of them have, and finds those that tie with the best."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, fsum
from statistics import fmean
from typing import NamedTuple

from evaltui.comparison.checks import CheckResult
from evaltui.comparison.figures import UsageFigures, usage_figures
from evaltui.comparison.intervals import (
    FLIPS_NEEDED,
    Interval,
    StratifiedTest,
    holm,
    mcnemar,
    mean_interval,
    wilson,
)
from evaltui.comparison.measure import (
    F1,
    Reading,
    Scale,
    blend,
    measuring_grade,
    run_value,
    scale_of,
    varying_grades,
)
from evaltui.comparison.results import CaseResult
from evaltui.model.records import CaseKey
from evaltui.scoring.grades import GradeResult

Cases = Mapping[CaseKey, CaseResult]  # one run's, each of which has that run as its B
Values = dict[CaseKey, float]


class Standing(NamedTuple):
    """The place of one run, or of one run and its reruns, which are averaged case by case."""

    runs: list[int]  # by their places in time
    score: Interval | None = None
    rank: int | None = None
    is_tied: bool = False  # nothing tells it from the best, which it may be


@dataclass(frozen=True)
class Ranking:
    """Several runs, oldest first. `setups` groups reruns; a run that is in none has no score."""

    runs: Sequence[Cases]
    setups: Sequence[list[int]]

    @cached_property
    def ranked(self) -> list[int]:
        """Return the runs that are in some setup."""
        return [run for setup in self.setups for run in setup]

    @cached_property
    def shared(self) -> list[CaseKey]:
        """Return the cases that every ranked run has."""
        ranked = [self.runs[run] for run in self.ranked]
        return [key for key in next(iter(ranked), ()) if all(key in run for run in ranked)]

    @cached_property
    def _by_check(self) -> dict[str, list[CaseKey]]:
        keys = defaultdict(list)
        for key in self.shared:
            keys[key.check].append(key)
        return keys

    @cached_property
    def _measured(self) -> tuple[Scale, dict[int, Values]]:
        """Put every run on one scale, over the cases in which all have a value."""
        ranked = self.ranked
        varying = varying_grades(case for run in ranked for case in self.runs[run].values())
        checks: dict[int, list[tuple[Scale, list[Reading]]]] = defaultdict(list)
        for keys in self._by_check.values():
            cases = [[self.runs[run][key] for key in keys] for run in ranked]
            grade = measuring_grade([case for own in cases for case in own], varying)
            values = [[_value(case, grade) for case in own] for own in cases]
            if grade and any(set(own) == {None} for own in values):  # some run lacks it
                grade, values = None, [[_value(case, None) for case in own] for own in cases]
            is_whole = [None not in column for column in zip(*values, strict=True)]
            for run, own, own_values in zip(ranked, cases, values, strict=True):
                known = zip(own, own_values, is_whole, strict=True)
                readings = [Reading(case, x or 0, x or 0) for case, x, keep in known if keep]
                checks[run].append((scale_of(grade) if grade else Scale(F1), readings))
        blended = {run: blend(own) for run, own in checks.items()}
        scale = next((scale for scale, _ in blended.values()), Scale(F1))
        return scale, {run: {r.case.key: r.b for r in own} for run, (_, own) in blended.items()}

    @property
    def scale(self) -> Scale:
        return self._measured[0]

    def values(self, run: int) -> Values:
        """Return a run's value of the measure in each ranked case."""
        return self._measured[1].get(run, {})

    @property
    def keys(self) -> list[CaseKey]:
        """Return the cases that the runs are ranked on."""
        return list(self.values(self.setups[0][0])) if self.setups else []

    def score(self, runs: Sequence[int]) -> Interval | None:
        """Return the mean of these runs with its 95% interval, in which a document counts once."""
        if not (values := self._mean_values(runs)):
            return None
        if set(values.values()) <= {0, 1} and len(self._documents) == len(values):
            return wilson(round(sum(values.values())), len(values))
        groups = [[values[key] for key in keys] for keys in self._documents]
        mean, low, high = mean_interval(groups, 1.0 if self.scale.is_share else None)
        return Interval(mean, max(low, 0.0) if self.scale.is_share else low, high)

    @cached_property
    def standings(self) -> list[Standing]:
        """Return the best first, and the runs that have no score last."""
        sign = 1 if self.scale.lower_is_better else -1
        scored = [(setup, score) for setup in self.setups if (score := self.score(setup))]
        scored.sort(key=lambda one: (sign * one[1].value, -one[0][-1]))
        p_values = [self._p_value(scored[0][0], setup) for setup, _ in scored[1:]]
        # Any run could have come out best, so the correction is for all pairs of them.
        is_apart = [False, *holm(p_values + [1.0] * comb(max(len(scored) - 1, 0), 2))]
        means = [score.value for _, score in scored]
        ranked = [
            Standing(setup, score, means.index(score.value) + 1, not apart)
            for (setup, score), apart in zip(scored, is_apart, strict=False)
        ]
        placed = {run for one in ranked for run in one.runs}
        return ranked + [Standing([run]) for run in range(len(self.runs)) if run not in placed]

    def parts(self, runs: Sequence[int]) -> dict[str, float]:
        """Return the runs' mean in each check or, with only one check, their F1 in each field."""
        if not (values := self._mean_values(runs)):
            return {}
        if len(self._by_check) > 1:
            own = (
                (c, [values[k] for k in keys if k in values]) for c, keys in self._by_check.items()
            )
            return {check: fmean(found) for check, found in own if found}
        cases = [self.runs[run][key] for run in runs for key in values]
        means = CheckResult("", cases).field_means("b")
        known = {pattern for shape in {case.shape for case in cases} for pattern in shape}
        return {pattern: one.f1 for pattern, one in means.items() if pattern and pattern in known}

    def usage(self, run: int) -> UsageFigures | None:
        """Return what a run took on the shared cases, or on its own if it is not ranked."""
        cases = self.runs[run]
        own = [cases[key] for key in self.values(run)] or list(cases.values())
        return usage_figures([case._replace(is_alone=True) for case in own])[-1] if own else None

    @cached_property
    def _documents(self) -> list[list[CaseKey]]:
        cases, documents = self.runs[self.setups[0][0]], defaultdict(list)
        for key in self.keys:
            documents[cases[key].group or key.case].append(key)
        groups = list(documents.values())
        return groups if len(groups) >= FLIPS_NEEDED else [[key] for key in self.keys]

    def _mean_values(self, runs: Sequence[int]) -> Values:
        first, *others = map(self.values, runs)
        if not others:
            return first
        return {key: fmean([x, *(one[key] for one in others)]) for key, x in first.items()}

    def _p_value(self, best: list[int], other: list[int]) -> float:
        """Test whether two runs differ. If not, each document's gain could as well be a loss."""
        a, b = self._mean_values(best), self._mean_values(other)
        gains = [round(fsum([b[key] - a[key] for key in keys]), 9) for keys in self._documents]
        gains = list(filter(None, gains))
        if len(set(map(abs, gains))) == 1 or len(gains) < FLIPS_NEEDED:
            rose = sum(gain > 0 for gain in gains)
            return mcnemar(rose, len(gains) - rose)
        test = StratifiedTest()
        for gain in gains:
            test.add([0.0], [gain])
        return min(1.0, 2 * test.p_value(1), 2 * test.p_value(-1))


def _value(case: CaseResult, grade: GradeResult | None) -> float | None:
    assert case.b is not None
    return run_value(case.b, grade) if grade or case.is_scored else None

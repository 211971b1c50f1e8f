"""Picks the one score by which runs are called better or worse: the main grade, else F1."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from math import fsum
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from evaltui.comparison.grades import shared_grades
from evaltui.comparison.intervals import FLIPS_NEEDED, Interval, mean_interval
from evaltui.comparison.results import AttemptResult, CaseResult
from evaltui.model.records import CaseKey
from evaltui.scoring.cases import RunResult
from evaltui.scoring.grades import GradeResult

F1 = "f1"
BLEND = "score"  # where the checks have different measures
_TINY = 1e-9


class Scale(NamedTuple):
    """A score by its name, with its direction, and whether it runs from 0 to 1."""

    name: str
    lower_is_better: bool = False
    is_share: bool = True


_Result = TypeVar("_Result")


@dataclass(frozen=True)
class CorrectionBias(Generic[_Result]):
    """Labels that were corrected to B's values favour B. This is the result without them."""

    cases: int
    without: _Result


class Reading(NamedTuple):
    """One case's value in each run."""

    case: CaseResult
    a: float
    b: float

    @property
    def gain(self) -> float:
        return self.b - self.a if abs(self.b - self.a) > _TINY else 0.0


class Net(StrEnum):
    """How one case moved by the measure. Swapping the runs swaps the first two."""

    WORSE = "worse"
    BETTER = "better"
    EVEN = "even"


class Measure(NamedTuple):
    """One score in A and in B, over the cases that both runs have."""

    scale: Scale
    cases: int
    broke: int  # cases that score worse in B
    fixed: int
    a: float
    b: float
    difference: Interval  # B minus A

    @property
    def direction(self) -> int:
        """Return 1 if B is clearly better, -1 if it is clearly worse, and else 0."""
        if self.broke + self.fixed < FLIPS_NEEDED:
            return 0
        rose, fell = self.difference.low > 0, self.difference.high < 0
        return fell - rose if self.scale.lower_is_better else rose - fell


def read_check(cases: Sequence[CaseResult], varying: Set[str]) -> tuple[Scale, list[Reading]]:
    """Return a check's measure, and its value in the cases that both runs have."""
    if grade := measuring_grade(cases, varying):
        return scale_of(grade), read_grade(cases, grade)
    return Scale(F1), read_f1(cases)


def read_f1(cases: Iterable[CaseResult]) -> list[Reading]:
    """Return each run's F1 in the scored cases that both runs have."""
    readings = []
    for case in cases:
        if case.is_scored and _has_rerun_files(case):
            readings += _mean_of_attempts(case, None)
        elif case.is_scored and case.a and case.b:
            a, b = case.a.scores.f1, case.b.scores.f1
            # Where a grader passes both answers, their wording is no gain or loss.
            if case.a.passed and case.b.passed and case.a.is_vouched_for and case.b.is_vouched_for:
                a = b = max(a, b)
            readings.append(_reading(case, a, b))
    return readings


def measuring_grade(cases: Sequence[CaseResult], varying: Set[str]) -> GradeResult | None:
    """Return the grade that is a check's measure, or None if that is F1.

    A grade that never varies tells nothing, so it is the measure only where nothing else is.
    """
    grade = _main_grade(cases, varying)
    if grade and (grade.name in varying or not any(case.is_scored for case in cases)):
        return grade
    return None


def attempt_values(
    attempts: Iterable[AttemptResult], grade: GradeResult | None, *, evens_noise: bool = True
) -> list[float]:
    """Return each attempt's value of a grade or, for None, its F1. Noise costs it nothing."""
    values = (run_value(one.result, grade, evens_noise=evens_noise) for one in attempts)
    return [value for value in values if value is not None]


def run_value(
    run: RunResult, grade: GradeResult | None, *, evens_noise: bool = True
) -> float | None:
    """Return one run's value of a grade, if it has that, or for None its F1."""
    if grade is None:
        return 1.0 if run.is_right or (run.passed and run.is_vouched_for) else run.scores.f1
    if evens_noise and run.passed and run.is_right and grade.compares_answer and grade.is_share:
        return float(not grade.lower_is_better)
    return grade_value(run, grade)


def _has_rerun_files(case: CaseResult) -> bool:
    """Whether it has more attempts than its two results sum up."""
    return case.reruns is not None and bool(case.reruns.a[-1].rerun or case.reruns.b[-1].rerun)


def _mean_of_attempts(
    case: CaseResult, grade: GradeResult | None, *, evens_noise: bool = True
) -> list[Reading]:
    """Return the case's one reading, or none if a side lacks the grade."""
    assert case.reruns is not None
    a, b = (
        attempt_values(side, grade, evens_noise=evens_noise)
        for side in (case.reruns.a, case.reruns.b)
    )
    return [Reading(case, fmean(a), fmean(b))] if a and b else []


def varying_grades(cases: Iterable[CaseResult]) -> set[str]:
    """Return the names of the grades that have more than one value, over all cases and runs."""
    firsts: dict[str, float] = {}
    sides = (side for case in cases for side in (case.a, case.b) if side)
    grades = (grade for side in sides for grade in side.grades)
    return {g.name for g in grades if firsts.setdefault(g.name, g.value) != g.value}


def harness_measures(checks: Sequence[Sequence[CaseResult]], varying: Set[str]) -> list[Measure]:
    """Return each check's main grade as the harness gave it, over all checks that have it."""
    graded = [[case for case in cases if case.is_graded] for cases in checks]
    main = {grade.name: grade for cases in graded if (grade := _main_grade(cases, varying))}
    found = []
    for grade in main.values():
        own = (cases for cases in checks if any(_has_grade(case, grade) for case in cases))
        readings = read_grade(chain.from_iterable(own), grade, evens_noise=False)
        found.append(measure(scale_of(grade), readings))
    return [one for one in found if one]


def _has_grade(case: CaseResult, like: GradeResult) -> bool:
    return any(g.name == like.name for side in (case.a, case.b) if side for g in side.grades)


def scale_of(grade: GradeResult) -> Scale:
    return Scale(grade.name, grade.lower_is_better, grade.is_share)


def _main_grade(cases: Sequence[CaseResult], varying: Set[str]) -> GradeResult | None:
    """Return the first deciding grade of most cases, unless the rules can judge more of them."""
    firsts: Counter[str] = Counter()
    examples: dict[str, GradeResult] = {}
    by_rules_alone = 0
    for case in cases:
        if case.a and case.b and case.a.answered and case.b.answered:
            if case.is_graded:
                pairs = list(shared_grades(case.a, case.b))
                pairs = [pair for pair in pairs if pair[0].name in varying] or pairs
                # Runs may list their grades in different orders, and neither run is to decide.
                names = {grade.name: grade for _, grade in pairs}
                first_in_a = next(g.name for g in case.a.grades if g.name in names)
                first = min(first_in_a, pairs[0][1].name)
                firsts[first] += 1
                examples[first] = names[first]
            else:
                by_rules_alone += case.is_scored
    if not firsts:
        ungraded = (case for case in cases if case.is_graded and not case.is_scored)
        sides = (side for case in ungraded for side in (case.a, case.b) if side)
        return next((grade for side in sides for grade in side.grades if grade.decides), None)
    name = min(firsts, key=lambda name: (name not in varying, -firsts[name], name))
    return examples[name] if firsts.total() >= by_rules_alone else None


def read_grade(
    cases: Iterable[CaseResult], grade: GradeResult, *, evens_noise: bool = True
) -> list[Reading]:
    """Return the values of a grade in the cases in which both runs have it, or failed."""
    readings = []
    for case in cases:
        a, b = grade_value(case.a, grade), grade_value(case.b, grade)
        if a is not None and b is not None and _has_rerun_files(case):
            readings += _mean_of_attempts(case, grade, evens_noise=evens_noise)
        elif a is not None and b is not None:
            evened = _reading(case, a, b, grade.lower_is_better)
            readings.append(evened if evens_noise else Reading(case, a, b))
    return readings


def grade_value(run: RunResult | None, like: GradeResult) -> float | None:
    """Return the run's value for the grade of that name. A failed call counts as the worst."""
    if run is None:
        return None
    for grade in run.grades:
        if grade.name == like.name:
            return grade.value
    return None if run.answered else like.worst_value


def _reading(case: CaseResult, a: float, b: float, lower_is_better: bool = False) -> Reading:
    if case.is_even:
        a = b = min(a, b) if lower_is_better else max(a, b)
    return Reading(case, a, b)


def blend(checks: Sequence[tuple[Scale, list[Reading]]]) -> tuple[Scale, list[Reading]]:
    """Put all the checks on one scale. Those that fit on none with the rest are left out."""
    by_scale: dict[Scale, list[Reading]] = defaultdict(list)
    for scale, readings in checks:
        if readings:
            by_scale[scale] += readings
    shares = [scale for scale in by_scale if scale.is_share]
    if len(shares) < 2:
        candidates = shares or sorted(by_scale)
        scale = max(candidates, key=lambda one: len(by_scale[one]), default=Scale(F1))
        return scale, by_scale[scale]
    return Scale(BLEND), [
        Reading(case, 1 - a, 1 - b) if scale.lower_is_better else Reading(case, a, b)
        for scale in shares
        for case, a, b in by_scale[scale]
    ]


def measure(scale: Scale, readings: Sequence[Reading]) -> Measure | None:
    """Return the means of the readings and the interval of their difference, if there are any."""
    if not readings:
        return None
    documents: dict[str, list[float]] = defaultdict(list)
    rose = fell = 0
    for reading in readings:
        case, gain = reading.case, reading.gain
        documents[case.group or case.key.case].append(gain)
        rose += gain > 0
        fell += gain < 0
    groups = list(documents.values())
    if len(groups) < FLIPS_NEEDED:  # too few to tell how documents vary, so cases stand alone
        groups = [[gain] for gains in groups for gain in gains]
    return Measure(
        scale=scale,
        cases=len(readings),
        broke=rose if scale.lower_is_better else fell,
        fixed=fell if scale.lower_is_better else rose,
        a=fsum([reading.a for reading in readings]) / len(readings),
        b=fsum([reading.b for reading in readings]) / len(readings),
        difference=mean_interval(groups, bound=1.0 if scale.is_share else None),
    )


def net_by_case(scale: Scale, readings: Iterable[Reading]) -> dict[CaseKey, Net]:
    """Return how each case moved."""
    rose, fell = (Net.WORSE, Net.BETTER) if scale.lower_is_better else (Net.BETTER, Net.WORSE)
    even = Net.EVEN
    return {r.case.key: even if not r.gain else rose if r.gain > 0 else fell for r in readings}

"""Tells which moves are beyond chance, by how much the baseline's own runs differ.

A regression is put down to chance only on that evidence. docs/statistics.md has the rules.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import compress, permutations
from math import sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

from evaltui.comparison.causes import Cause
from evaltui.comparison.intervals import FLIPS_NEEDED, StratifiedTest, holm
from evaltui.comparison.measure import attempt_values, measuring_grade, varying_grades
from evaltui.comparison.reruns import is_worse, variation
from evaltui.comparison.results import (
    NEEDS_DECISION,
    AttemptResult,
    CaseResult,
    FieldChange,
    OffValue,
    Status,
)
from evaltui.comparison.runs import Comparison
from evaltui.model.records import CaseKey
from evaltui.scoring.cases import FLAWLESS
from evaltui.scoring.grades import GradeResult

# One chance in twenty of a false alarm is shared between the measure and all the other tests.
_ALPHA_OF_MEASURE, _ALPHA_OF_OTHERS = 0.03, 0.02
_ALPHA_OF_RERUNS = 0.005  # that true reruns are taken for different runs
_POWER = 0.8  # a fall is said to be caught if it is at least this likely to be
_FEWEST_CASES = 20  # so few can be read one by one, and show too little of what varies
_STEADY_BREAKS = 3
_FEWEST_TESTED = 3  # cases that differ: with fewer, a test could never be significant
_LOSSES = (Status.REGRESSED, Status.ERROR, Status.UNSURE)
_Attempts = Sequence[AttemptResult]
_Sides = Sequence[tuple[CaseResult, _Attempts, _Attempts]]  # each case with A's attempts and B's
_Measures = Mapping[str, GradeResult | None]  # by check; None stands for F1


class Kind(Enum):
    """What a test is about."""

    MEASURE = auto()
    FIELD = auto()
    CAUSE = auto()
    GRADE = auto()
    FAILED_CALLS = auto()


class Tested(NamedTuple):
    """One thing that may have got worse."""

    kind: Kind
    name: str = ""  # the path pattern, or the grade
    reasons: frozenset[str] = frozenset()
    check: str | None = None  # None for all of them


_MEASURE, _FAILED_CALLS = Tested(Kind.MEASURE), Tested(Kind.FAILED_CALLS)


class Finding(NamedTuple):
    """Something that got worse beyond chance."""

    tested: Tested
    p_value: float | None  # None for what never varied in the baseline, and broke in several cases
    cases: list[CaseKey]  # in which B broke it


class Spread(NamedTuple):
    """How much the measure varies between runs, in the checks that vary."""

    cases: int = 0
    variance: float = 0.0  # of one case between runs, on average
    unit: float = 1.0  # of a fall: the baseline's mean for a grade with no bounds

    def smallest_fall(self, runs_a: int, runs_b: int, cases: int | None = None) -> float:
        """Return the smallest fall of the measure that so many runs and cases would catch."""
        cases = cases or self.cases
        chance = self.variance / self.unit**2 * (1 / runs_a + 1 / runs_b) / cases
        to_detect, to_be_sure = (NormalDist().inv_cdf(p) for p in (1 - _ALPHA_OF_MEASURE, _POWER))
        fall = 0.0
        for _ in range(20):  # the cases that fall add to the variance that the test allows for
            tested = chance + fall / cases / (runs_a + runs_b - 1)
            fall = to_detect * sqrt(tested) + to_be_sure * sqrt(chance)
        return fall


@dataclass(frozen=True)
class Chance:
    """What the repeats and reruns of a comparison show."""

    runs_a: int
    runs_b: int
    varying_checks: frozenset[str]  # in which the baseline's runs differ often
    expected_regressions: float  # cases in which one run of the baseline breaks what another had
    spread: Spread
    not_reruns: list[str]  # the names of those that clearly differ from their run
    findings: Sequence[Finding] = ()
    losses: frozenset[Tested] = frozenset()  # a measure is among them only if it fell all over
    gains: frozenset[Tested] = frozenset()
    cases: frozenset[CaseKey] = frozenset()  # in which chance explains all that matters
    spared: int = 0  # those of them that would else need a decision
    broke: int = 0  # cases with a loss that chance explains
    fixed: int = 0

    @property
    def varies(self) -> bool:
        return bool(self.varying_checks)

    @property
    def would_catch(self) -> float | None:
        """Return the smallest fall that would be caught, or None if every regression is."""
        return self.spread.smallest_fall(self.runs_a, self.runs_b) if self.spread.cases else None

    def explains(self, case: CaseResult, field: FieldChange | None) -> bool:
        """Whether chance explains how a field moved or, for None, the case as a whole."""
        reruns, change = case.reruns, field.change if field else case.status
        if self.not_reruns or reruns is None or len(reruns.a) < 2:
            return False
        if change in _LOSSES:
            if _is_critical(case, field) or not self.losses.isdisjoint(_tests_of(case, field)):
                return False
        elif change not in (Status.IMPROVED, Status.CHANGED) or (
            change is Status.IMPROVED and not self.gains.isdisjoint(_tests_of(case, field))
        ):
            return False
        return case.key.check in self.varying_checks or _has_varied(case, field)

    @cached_property
    def folded(self) -> frozenset[CaseKey]:
        """Return the explained cases that are too many to list: those of the checks that vary."""
        return frozenset(key for key in self.cases if key.check in self.varying_checks)

    def leading_fields(self, case: CaseResult) -> list[FieldChange]:
        """Return a case's regressions beyond chance, if it has others that would hide them."""
        broke = [field for field in case.fields if field.change is Status.REGRESSED]
        beyond = [field for field in broke if not self.explains(case, field)]
        return beyond if len(beyond) < len(broke) else []

    def is_beyond(self, cause: Cause, comparison: Comparison) -> bool:
        """Whether the cause holds a move that chance does not explain. Noise holds none."""
        if cause.status is Status.NOISE:
            return False
        for key, fields in cause.members.items():
            moves: list[FieldChange | None] = [*fields] if fields else [None]
            if not all(self.explains(comparison.cases[key], one) for one in moves):
                return True
        return False

    def decides_on(self, check: str | None) -> bool:
        """Whether its tests say what clearly moved in a check or, for None, in several."""
        return self.varies and not self.not_reruns and check in (None, *self.varying_checks)


def find_chance(comparison: Comparison, *, a_is_reference: bool) -> Chance | None:
    """Return what the repeats and reruns show, or None if there are none."""
    if not (
        cases := [case for case in comparison.cases.values() if case.reruns and case.is_judged]
    ):
        return None
    varying = varying_grades(cases)
    by_check = {name: check.cases for name, check in comparison.by_check.items()}
    measures = {name: measuring_grade(own, varying) for name, own in by_check.items()}
    # As the reference, A's own output is right by definition, and so no sample of chance.
    sides = [(case, case.reruns.a[a_is_reference:], case.reruns.b) for case in cases if case.reruns]
    varying_checks, varied = _what_varies(cases)
    chance = Chance(
        runs_a=_usual(len(case.reruns.a) for case in cases if case.reruns),
        runs_b=_usual(len(b) for _, _, b in sides),
        varying_checks=varying_checks,
        expected_regressions=sum(_share_worse(case.reruns.a) for case in cases if case.reruns),
        spread=_spread([case for case in cases if case.key.check in varying_checks], measures),
        not_reruns=_not_reruns(cases, measures, a_is_reference),
    )
    if chance.not_reruns:
        return chance
    tests = _run_tests(sides, measures)
    losses: dict[Tested, float | None] = {**_significant(tests, 1)}
    broken = _broken_cases(cases)
    for tested, keys in broken.items():
        is_steady = tested.kind is not Kind.MEASURE and tested not in varied
        is_new = tested.check in varying_checks and tested._replace(check=None) not in losses
        if is_steady and is_new and len(keys) >= _STEADY_BREAKS:
            losses[tested] = None
    parts = {tested for tested in losses if tested.kind is not Kind.MEASURE}
    all_over = {tested for tested in losses.keys() - parts if _fell_all_over(tested, parts, sides)}
    chance = replace(
        chance,
        findings=[Finding(tested, p, broken.get(tested, [])) for tested, p in losses.items()],
        losses=frozenset(parts | all_over),
        gains=frozenset(_significant(tests, -1)),
    )
    return _with_explained_cases(chance, cases)


def _usual(numbers: Iterable[int]) -> int:
    return Counter(numbers).most_common(1)[0][0]


def _what_varies(cases: Sequence[CaseResult]) -> tuple[frozenset[str], set[Tested]]:
    """Return the checks whose baseline runs differ often, and all that ever differs in each.

    A small check cannot show that by itself, so the small ones that differ at all count together.
    """
    flaky: Counter[str] = Counter()
    varied: dict[str, set[Tested]] = defaultdict(set)
    for case in cases:
        assert case.reruns is not None
        check, found = case.key.check, variation(case.reruns.a)
        flaky[check] += found.is_flaky
        varied[check] |= {Tested(Kind.FIELD, pattern) for pattern in found.values.values()}
        varied[check] |= {Tested(Kind.GRADE, name) for name in found.grades}
        if found.failures:
            varied[check].add(_FAILED_CALLS)
    sizes = Counter(case.key.check for case in cases)
    small = [check for check in +flaky if sizes[check] < _FEWEST_CASES]
    groups = [small, *([check] for check in +flaky if check not in small)]
    often = [group for group in groups if sum(flaky[check] for check in group) >= FLIPS_NEEDED]
    if len(cases) < _FEWEST_CASES:
        often = []
    return frozenset(check for group in often for check in group), {
        tested._replace(check=check)
        for group in often
        for tested in set().union(*(varied[check] for check in group))
        for check in group
    }


def _has_varied(case: CaseResult, field: FieldChange | None) -> bool:
    """Whether this very value, grade or call differs among the baseline's attempts."""
    assert case.reruns is not None
    varied = variation(case.reruns.a)
    if field:
        return field.key in varied.values
    if case.grade_moves and case.status is not Status.ERROR:
        return all(move.name in varied.grades for move in case.grade_moves)
    return varied.failures


def _is_critical(case: CaseResult, field: FieldChange | None) -> bool:
    """Whether a critical field broke. A failed call breaks every field."""
    critical = case.reruns.critical if case.reruns else frozenset()
    if field is None:
        return bool(critical) if case.status is Status.ERROR else "" in critical
    # A value that is missing or reordered as a whole takes its parts with it.
    return any(f"{pattern}/".startswith(f"{field.pattern}/") for pattern in critical)


def _share_worse(attempts: _Attempts) -> float:
    if not variation(attempts).is_flaky:
        return 0.0
    return fmean([is_worse(*pair) for pair in permutations(attempts, 2)])


def _spread(cases: Sequence[CaseResult], measures: _Measures) -> Spread:
    variances, means, is_share = [], [], True
    for case in cases:
        assert case.reruns is not None
        grade = measures[case.key.check]
        if len(values := attempt_values(case.reruns.a, grade)) > 1 and _is_pooled(grade, measures):
            means.append(mean := fmean(values))
            variances.append(sum([(x - mean) ** 2 for x in values]) / (len(values) - 1))
            is_share = grade is None or grade.is_share
    if not variances:
        return Spread()
    return Spread(len(variances), fmean(variances), 1.0 if is_share else abs(fmean(means)) or 1.0)


def _is_pooled(grade: GradeResult | None, measures: _Measures) -> bool:
    """Whether a check's measure is on one scale with those of the other checks."""
    if grade is None or grade.is_share:
        return True
    return all(other and other.name == grade.name for other in measures.values())


def _run_tests(sides: _Sides, measures: _Measures) -> dict[Tested, StratifiedTest]:
    """Return a test for all that could have got worse. In each, a higher value is a worse one."""
    tests: dict[Tested, StratifiedTest] = defaultdict(StratifiedTest)
    pooled = {check for check, grade in measures.items() if _is_pooled(grade, measures)}
    for case, a, b in sides:
        if all(one.result is FLAWLESS for one in (*a, *b)):
            continue
        check, grade = case.key.check, measures[case.key.check]
        if grade or case.is_scored:
            badness = _badness(a, grade), _badness(b, grade)
            if check in pooled:
                tests[_MEASURE].add(*badness)
            if len(measures) > 1:
                tests[_MEASURE._replace(check=check)].add(*badness)
        tests[_FAILED_CALLS].add(*([one.has_failed for one in side] for side in (a, b)))
        for other in {g.name: g for one in (*a, *b) for g in one.result.grades}.values():
            if other.decides:
                tests[Tested(Kind.GRADE, other.name)].add(_badness(a, other), _badness(b, other))
        in_a, in_b = ([_counts(one.off) for one in side if not one.has_failed] for side in (a, b))
        for tested in dict.fromkeys(tested for counts in in_a + in_b for tested in counts):
            tests[tested].add([one[tested] for one in in_a], [one[tested] for one in in_b])
    return tests


def _badness(attempts: _Attempts, grade: GradeResult | None) -> list[float]:
    sign = 1 if grade and grade.lower_is_better else -1
    return [sign * value for value in attempt_values(attempts, grade)]


def _counts(values: Sequence[OffValue]) -> Counter[Tested]:
    return Counter(tested for value in values for tested in _field_and_cause(value))


def _field_and_cause(value: OffValue | FieldChange) -> tuple[Tested, Tested]:
    cause = Tested(Kind.CAUSE, value.cause_pattern, frozenset(value.reasons))
    return Tested(Kind.FIELD, value.pattern), cause


def _significant(
    tests: Mapping[Tested, StratifiedTest], direction: int, share_of_alpha: float = 1.0
) -> dict[Tested, float]:
    """Return what got worse or, given -1, better, with its p-value, the measure first."""
    p_values = {
        tested: test.p_value(direction)
        for tested, test in tests.items()
        if test.cases >= _FEWEST_TESTED
    }
    overall = p_values.pop(_MEASURE, 1.0)
    found = {_MEASURE: overall} if overall < share_of_alpha * _ALPHA_OF_MEASURE else {}
    others = sorted(p_values.items(), key=lambda item: item[1])
    clear = holm([p for _, p in others], share_of_alpha * _ALPHA_OF_OTHERS)
    return found | dict(compress(others, clear))


def _not_reruns(
    cases: Sequence[CaseResult], measures: _Measures, a_is_reference: bool
) -> list[str]:
    """Return the names of the reruns that are clearly better or worse than their own run."""
    by_name: dict[str, list[tuple[CaseResult, _Attempts, _Attempts]]] = defaultdict(list)
    for case in cases:
        assert case.reruns is not None
        for side in (case.reruns.b,) if a_is_reference else (case.reruns.a, case.reruns.b):
            own = [one for one in side if not one.rerun]
            for name in dict.fromkeys(one.rerun for one in side if one.rerun):
                by_name[name].append((case, own, [one for one in side if one.rerun == name]))
    found = []
    for name, sides in by_name.items():
        tests = _run_tests(sides, measures)
        share = _ALPHA_OF_RERUNS / (_ALPHA_OF_MEASURE + _ALPHA_OF_OTHERS) / (2 * len(by_name))
        if _significant(tests, 1, share) or _significant(tests, -1, share):
            found.append(name)
    return found


def _moves(case: CaseResult) -> Iterator[tuple[FieldChange | None, Status]]:
    """Yield the case itself, if it moved as a whole, and its moved fields, each with its status."""
    if case.fingerprint:
        yield None, case.status
    yield from ((field, field.change) for field in case.fields if field.fingerprint)


def _tests_of(case: CaseResult, field: FieldChange | None) -> list[Tested]:
    """Return all that a move counts towards, in its own check and in all of them."""
    found = [_MEASURE, *(Tested(Kind.GRADE, move.name) for move in case.grade_moves)]
    causes = []
    if field:
        own, cause = _field_and_cause(field)
        found, causes = [*found, own], [cause]
    elif any(run and (run.failures or run.mishaps) for run in case.runs):
        found.append(_FAILED_CALLS)
    return [*found, *causes, *(tested._replace(check=case.key.check) for tested in found)]


def _broken_cases(cases: Sequence[CaseResult]) -> dict[Tested, list[CaseKey]]:
    """Return the cases in which B broke each thing."""
    broken = defaultdict(list)
    for case in cases:
        losses = [
            field
            for field, change in _moves(case)
            if change in (Status.REGRESSED, Status.ERROR) or (field and field.is_in_doubt)
        ]
        for tested in dict.fromkeys(
            tested for field in losses for tested in _tests_of(case, field)
        ):
            broken[tested].append(case.key)
    return broken


def _fell_all_over(measure: Tested, parts: set[Tested], sides: _Sides) -> bool:
    """Whether the measure's fall is more than the `parts` that are beyond chance account for."""
    own = [side for side in sides if measure.check in (None, side[0].key.check)]
    rest = StratifiedTest()
    is_accounted_for = False
    for case, a, b in own:
        here = {t._replace(check=None) for t in parts if t.check in (None, case.key.check)}
        is_accounted_for |= any(not here.isdisjoint(_tests_of(case, f)) for f, _ in _moves(case))
        in_a, in_b = (
            [
                sum(here.isdisjoint(_field_and_cause(value)) for value in one.off)
                for one in side
                if not one.has_failed
            ]
            for side in (a, b)
        )
        rest.add(in_a, in_b)
    return not is_accounted_for or rest.p_value() < _ALPHA_OF_MEASURE


def _with_explained_cases(chance: Chance, cases: Sequence[CaseResult]) -> Chance:
    explained, spared, broke, fixed = [], 0, 0, 0
    for case in cases:
        moves = [(change, chance.explains(case, field)) for field, change in _moves(case)]
        matters = NEEDS_DECISION if case.status in NEEDS_DECISION else {case.status}
        if (own := [is_chance for change, is_chance in moves if change in matters]) and all(own):
            explained.append(case.key)
            spared += case.status in NEEDS_DECISION
        broke += (Status.REGRESSED, True) in moves or (Status.ERROR, True) in moves
        fixed += (Status.IMPROVED, True) in moves
    return replace(chance, cases=frozenset(explained), spared=spared, broke=broke, fixed=fixed)

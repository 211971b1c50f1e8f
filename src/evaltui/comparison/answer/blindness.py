"""Finds the checks in which a regression could not have been seen."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from evaltui.comparison.checks import CheckResult
from evaltui.comparison.results import CaseResult, Status
from evaltui.scoring.run_results import RunResult

_NEARLY_ALL = 0.75  # a set of cases that has only grown stays below this


class Blindness(StrEnum):
    UNSCORED = "unscored"
    FAILED_IN_A = "failed_in_a"
    NOT_IN_A = "not_in_a"
    NOTHING_RIGHT = "nothing_right"
    ALL_IGNORED = "all_ignored"


class BlindSpot(NamedTuple):
    check: str
    kind: Blindness
    cases: int
    of: int


def blind_spot(
    check: str, shared: Sequence[CaseResult], open_cases: Sequence[CaseResult]
) -> BlindSpot | None:
    """`shared` are the cases that both runs have, and `open_cases` those that nobody excused."""
    unscored = sum(not case.is_judged for case in open_cases)
    failed = sum(case.is_judged and _has_no_baseline(case) for case in open_cases)
    if 2 * (unscored + failed) > len(shared):
        kind = Blindness.UNSCORED if unscored > failed else Blindness.FAILED_IN_A
        return BlindSpot(check, kind, unscored + failed, len(shared))
    judged = [case for case in shared if case.is_judged]
    if judged and not any(case.shape or case.is_graded for case in judged):
        return BlindSpot(check, Blindness.ALL_IGNORED, len(judged), len(shared))
    if any(_earns_something(case.a) or _earns_something(case.b) for case in judged):
        return None
    changed = sum(map(_has_changed, open_cases))
    return BlindSpot(check, Blindness.NOTHING_RIGHT, changed, len(shared)) if changed else None


def cut_short(
    checks: Sequence[CheckResult], is_open: Callable[[CaseResult], bool]
) -> Iterator[BlindSpot]:
    """Where A is so short that B's failures have no baseline. A new check is no sign of that."""
    spots = []
    for check in checks:
        added = (case for case in check.moved if case.a is None and case.can_pass)
        failing = sum(not case.passes_in_b and is_open(case) for case in added)
        spots.append(BlindSpot(check.name, Blindness.NOT_IN_A, failing, len(check.cases)))
    is_all_short = sum(spot.cases for spot in spots) > _NEARLY_ALL * sum(spot.of for spot in spots)
    for check, spot in zip(checks, spots, strict=True):
        is_new = check.counts[Status.ADDED] == len(check.cases)
        if spot.cases > _NEARLY_ALL * spot.of and (is_all_short or not is_new):
            yield spot


def _has_changed(case: CaseResult) -> bool:
    """Under a wrong mapping, all that changes may lie in keys that are not scored."""
    if case.status is Status.NOISE:
        return any(f.is_extra and f.b.scores is None for f in case.moved_fields)
    return case.status is not Status.SAME


def _has_no_baseline(case: CaseResult) -> bool:
    """A reply that the rules cannot parse is still a baseline if the harness passed it."""
    assert case.a and case.b
    return not (case.a.answered or case.a.has_right or case.b.passed)


def _earns_something(run: RunResult | None) -> bool:
    assert run
    return run.has_right or any(
        grade.decides and grade.value != grade.worst_value for grade in run.grades
    )

"""Gives one case its status: against the baseline's, or against the ground truth alone."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from evaltui.comparison.alternatives import leaves_with_choices
from evaltui.comparison.calls import last_changes
from evaltui.comparison.decision_keys import whole_case_key
from evaltui.comparison.fields import compare_fields, unmoved_fields
from evaltui.comparison.grades import Ruling, apply_grades, grades_with_pass_mark, is_graded_in_both
from evaltui.comparison.results import (
    BooleanField,
    CaseResult,
    FieldChange,
    FieldValues,
    Fingerprint,
    Status,
)
from evaltui.model.alternatives import answers
from evaltui.model.reasons import NOISE
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, CONTAINERS, Json, equal, fingerprint
from evaltui.scoring.cases import FLAWLESS, Attempt, RunResult, ScoredCase, ScoringContext, worst
from evaltui.scoring.schema import Leaves, collect_leaves
from evaltui.scoring.scorer import score
from evaltui.scoring.tree import Node, Tree

_BY_FIELD = (Status.REGRESSED, Status.UNSURE, Status.IMPROVED, Status.CHANGED, Status.NOISE)
_SPELLED = {"true": True, "false": False}
# Each wrong field's pattern, expected value and given value. None if the run gave no output.
_WrongBooleans = tuple[tuple[str, bool, bool | None], ...] | None


class CaseDetail(NamedTuple):
    """A case with its values and trees, for showing or correcting it."""

    result: CaseResult
    context: ScoringContext
    a: list[Attempt]
    b: list[Attempt]
    values: list[FieldValues]  # of each of the result's fields, whole
    reruns: Sequence[tuple[str, Attempt]] = ()  # each after its rerun's name

    @property
    def expected(self) -> Json:
        return self.context.expected

    def against_a(self, attempt: Attempt) -> Node | None:
        """Return one of B's outputs aligned with A's, if both runs gave one."""
        in_a = worst(self.a).value if self.a else ABSENT
        if in_a is ABSENT or attempt.value is ABSENT:
            return None
        return score(in_a, attempt.value, self.context.check_schema, self.context.judge).root


def compare_cases(key: CaseKey, a: ScoredCase, b: ScoredCase) -> CaseDetail:
    """Set B's scored case against the baseline's, which was held to the same expected value."""
    if a.result is FLAWLESS and b.result is FLAWLESS:
        return _detail(key, a, b, Ruling(Status.SAME, ()), [], is_graded=False)
    trees = _trees(b.attempts)
    fields, values = compare_fields(_trees(a.attempts), trees)
    is_graded = is_graded_in_both(a.result, b.result)
    ruling = _ruling(a, b, _with_paths_in_b(fields, trees), is_graded)
    mishap = _new_mishap(a.result, b.result) if a.result and b.result else None
    return _detail(key, a, b, ruling, values, is_graded, mishap)


def unchanged_case(key: CaseKey, both: ScoredCase) -> CaseDetail:
    """Return the case for which both runs hold the same line, which was scored once."""
    if both.result is FLAWLESS:
        return compare_cases(key, both, both)
    fields, values = unmoved_fields(_trees(both.attempts))
    is_graded = is_graded_in_both(both.result, both.result)
    ruling = Ruling(Status.SAME, fields)
    if both.context.expected is ABSENT and not is_graded:
        ruling = Ruling(Status.UNSCORED, fields, is_whole=True)
    return _detail(key, both, both, ruling, values, is_graded)


def judge_case(key: CaseKey, run: ScoredCase, *, has_pass_marks: bool) -> CaseDetail:
    """Hold one run's scored case to the ground truth, with no baseline.

    Its fields and decision keys are those of any later comparison, so a mark made here holds there.
    `has_pass_marks` says that grades pass or fail other cases, so a failed call counts as a fail.
    """
    result = run.result
    assert result is not None
    fields, values = compare_fields(None, _trees(run.attempts))
    is_graded = bool(grades_with_pass_mark(result)) or (has_pass_marks and not result.answered)
    if result.failures:
        ruling = Ruling(Status.ERROR, fields, is_whole=True)
    elif run.context.expected is ABSENT and not is_graded:
        ruling = Ruling(Status.UNSCORED, fields, is_whole=True)
    else:
        ruling = _by_fields(fields)
        if is_graded:
            ruling = apply_grades(ruling, None, result, is_plain=_is_plain(run))
    mishap = None if result.passed else _new_mishap(None, result)
    return _detail(key, None, run, ruling, values, is_graded, mishap)


def _detail(
    key: CaseKey,
    a: ScoredCase | None,
    b: ScoredCase,
    ruling: Ruling,
    values: list[FieldValues],
    is_graded: bool,
    mishap: str | None = None,
) -> CaseDetail:
    expected, check_schema, _ = b.context
    in_a = a.attempts if a else []
    attempts = b.attempts + in_a
    if ruling.status is Status.ERROR:
        mishap = None  # a failed call says more
    elif mishap:
        ruling = ruling._replace(status=Status.ERROR, is_whole=True, is_even=False)
    is_flawless = a is not None and a.result is FLAWLESS and b.result is FLAWLESS
    leaves = Leaves([], [], [], [])
    if expected is not ABSENT:
        collect_leaves(expected, check_schema.root, leaves)
    if leaves.choices or (not is_flawless and any(tree.choices for tree in _trees(attempts))):
        leaves = leaves_with_choices(expected, check_schema.root, attempts)
    booleans: tuple[BooleanField, ...] = ()
    if leaves.booleans:
        wrong = _wrong_booleans(in_a), _wrong_booleans(b.attempts)
        booleans = _boolean_fields(tuple(leaves.booleans), *wrong)
    result = CaseResult(
        key=key,
        status=ruling.status,
        a=a.result if a else None,
        b=b.result,
        fields=ruling.fields,
        is_scored=expected is not ABSENT,
        shape=_shared(tuple(leaves.patterns)),
        booleans=booleans,
        labels=_shared(tuple(leaves.labels)),
        tags=tuple(dict.fromkeys([tag for one in attempts for tag in one.record.tags])),
        group=attempts[0].record.group or attempts[-1].record.group,
        is_graded=is_graded,
        grade_moves=ruling.moves,
        is_even=ruling.is_even,
        has_other_expected=a is not None and _has_other_expected(a, b),
        mishap=mishap,
        is_alone=a is None,
    )
    if ruling.is_whole:
        result = _decided_whole(result, expected, b.attempts)
        if ruling.moves and in_a and b.attempts and result.status is not Status.ERROR:
            result = result._replace(last_call=last_changes(worst(in_a), worst(b.attempts)))
    return CaseDetail(result, b.context, in_a, b.attempts, values)


@lru_cache(maxsize=4096)
def _shared(items: tuple[Json, ...]) -> tuple[Json, ...]:
    """Return one object for all equal tuples, which recur by the thousand."""
    return items


def _new_mishap(a: RunResult | None, b: RunResult) -> str | None:
    """Return what kept B from being judged, unless A suffered it too.

    A grade that is merely missing counts only if A has it or, with no baseline, another repeat.
    """
    if not b.mishaps or b.failure:
        return None
    known = {mishap.grader for mishap in a.mishaps} if a else set()
    grades = [grade for grade in a.grades if grade.decides] if a else grades_with_pass_mark(b)
    usual = {name for grade in grades for name in (grade.name, grade.name.partition(".")[0])}
    new = (m for m in b.mishaps if m.grader not in known and (m.message or m.grader in usual))
    return next(map(str, new), None)


def _has_other_expected(a: ScoredCase, b: ScoredCase) -> bool:
    in_a, in_b = (run.attempts[0].record.expected if run.attempts else ABSENT for run in (a, b))
    if in_a is ABSENT or in_a is None or in_b is ABSENT:
        return False
    return in_a is not in_b and not equal(in_a, in_b) and equal(in_b, b.context.expected)


def _trees(attempts: list[Attempt]) -> list[Tree]:
    return [one.tree for one in attempts if one.tree]


def _with_paths_in_b(fields: tuple[FieldChange, ...], b: list[Tree]) -> tuple[FieldChange, ...]:
    """Look up the path of each field that is exact in B, as scoring never visited it."""
    if not b:
        return fields
    trail = b[0].root.trail
    return tuple(
        f if f.b.reasons or f.is_extra else f._replace(actual_path=trail(f.key)[-1].actual_path)
        for f in fields
    )


def _ruling(
    a: ScoredCase, b: ScoredCase, fields: tuple[FieldChange, ...], has_grades: bool
) -> Ruling:
    expected, in_a, in_b = b.context.expected, a.result, b.result
    is_judged = has_grades or expected is not ABSENT
    failed_a, failed_b = (side.failures / side.attempts if side else 0.0 for side in (in_a, in_b))
    if failed_b > failed_a:
        return Ruling(Status.ERROR, fields, is_whole=True)
    if in_b is None or in_a is None:
        return Ruling(Status.REMOVED if in_b is None else Status.ADDED, fields, is_whole=True)
    if not is_judged:
        return Ruling(Status.UNSCORED, fields, is_whole=True)
    fields = _with_doubts_settled(fields, in_a, in_b)
    changes = {field.change for field in fields}
    if failed_a > failed_b and not changes & {Status.REGRESSED, Status.UNSURE}:
        status = Status.IMPROVED if in_b.has_right else Status.CHANGED
        ruling = Ruling(status, fields, is_whole=True)
    elif expected is ABSENT and _outputs(a) != _outputs(b):
        ruling = Ruling(Status.CHANGED, fields, is_whole=True)
    else:
        ruling = _by_fields(fields)
    return apply_grades(ruling, in_a, in_b, is_plain=_is_plain(b)) if has_grades else ruling


def _by_fields(fields: tuple[FieldChange, ...]) -> Ruling:
    changes = {field.change for field in fields}
    status = next((status for status in _BY_FIELD if status in changes), Status.SAME)
    return Ruling(status, fields, is_even=status is Status.NOISE)


def _is_plain(case: ScoredCase) -> bool:
    tree = worst(case.attempts).tree
    held_to = tree.root.expected if tree else answers(case.context.expected)[0]
    return type(held_to) not in CONTAINERS


def _with_doubts_settled(
    fields: tuple[FieldChange, ...], a: RunResult, b: RunResult
) -> tuple[FieldChange, ...]:
    """Drop the doubts that a grade settles, or about a list of which A had nothing right."""

    def is_settled(field: FieldChange) -> bool:
        return b.is_vouched_for or (field.values.is_container and not a.has_right)

    return tuple(
        field._replace(is_in_doubt=False) if field.is_in_doubt and is_settled(field) else field
        for field in fields
    )


def _outputs(case: ScoredCase) -> set[str]:
    return {fingerprint(one.value) for one in case.attempts}


def _decided_whole(result: CaseResult, expected: Json, b: list[Attempt]) -> CaseResult:
    shown = [worst(b).record.error, worst(b).record.output] if b else ABSENT
    stamp = Fingerprint(fingerprint(expected), fingerprint(shown))
    # The repeats of an `error` that gave an output are decided field by field.
    has_failed = result.status is Status.ERROR and not result.mishap
    meant = [one.record for one in b if one.failure or not has_failed]
    decision_key = whole_case_key(expected, stamp, [(r.error, r.output) for r in meant], len(b))
    if result.grade_moves and result.b:  # a mark on one grade's fall does not cover another's
        moved = {move.name for move in result.grade_moves}
        grades = [[grade.name, grade.value] for grade in result.b.grades if grade.name in moved]
        decision_key = decision_key._replace(
            actual=fingerprint([decision_key.actual, sorted(grades)])
        )
    return result._replace(fingerprint=stamp, decision_key=decision_key)


def _wrong_booleans(attempts: list[Attempt]) -> _WrongBooleans:
    if not attempts or (tree := worst(attempts).tree) is None:
        return None
    return tuple(
        [
            (node.schema.pattern, node.expected, _SPELLED.get(str(node.actual).strip().lower()))
            for node in tree.differences
            if type(node.expected) is bool and node.judgement.verdict is not NOISE
        ]
    )


@lru_cache(maxsize=4096)  # equal results recur by the thousand, so they share one object
def _boolean_fields(
    expected: tuple[tuple[str, bool], ...], a: _WrongBooleans, b: _WrongBooleans
) -> tuple[BooleanField, ...]:
    given = zip(expected, _given(expected, a), _given(expected, b), strict=True)
    return tuple(BooleanField(*field, in_a, in_b) for field, in_a, in_b in given)


def _given(expected: tuple[tuple[str, bool], ...], wrong: _WrongBooleans) -> list[bool | None]:
    if wrong is None:
        return [None] * len(expected)
    waiting: dict[tuple[str, bool], list[bool | None]] = {}
    for pattern, value, actual in wrong:
        waiting.setdefault((pattern, value), []).append(actual)
    return [waiting[field].pop() if waiting.get(field) else field[1] for field in expected]

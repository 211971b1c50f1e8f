"""How the harness's grades move a case's status, and where they disagree with the rules.

docs/scoring.md has the rules.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evaltui.comparison.results import CaseResult, FieldChange, GradeMove, Status
from evaltui.model.reasons import WRONG
from evaltui.model.records import CaseKey
from evaltui.scoring.cases import RunResult
from evaltui.scoring.grades import Disagreement, GradeResult

# Shares of a grade's range. Any grade has moved when it differs by more than the first. In a case
# in which no grade has a pass mark, the second is enough.
_LARGE_MOVE = 1 / 3
_CLEAR_MOVE = 0.1
_TINY = 1e-9


class Ruling(NamedTuple):
    """A case's status, and what it rests on."""

    status: Status
    fields: tuple[FieldChange, ...]
    is_whole: bool = False  # it is about the case as a whole, and no field accounts for it
    moves: tuple[GradeMove, ...] = ()
    is_even: bool = False


def shared_grades(a: RunResult, b: RunResult) -> Iterator[tuple[GradeResult, GradeResult]]:
    """Yield the deciding grades that both runs have, in B's order."""
    in_a = {grade.name: grade for grade in a.grades if grade.decides}
    return ((in_a[grade.name], grade) for grade in b.grades if grade.decides and grade.name in in_a)


def is_graded_in_both(a: RunResult | None, b: RunResult | None) -> bool:
    """Whether the runs that gave an output have a deciding grade in common."""
    if not ((a and a.grades) or (b and b.grades)):
        return False
    sides = [side for side in (a, b) if side and (side.grades or side.answered)]
    return any(shared_grades(sides[0], sides[-1]))


def grades_with_pass_mark(run: RunResult) -> list[GradeResult]:
    """Return the grades that can pass or fail the case."""
    return [grade for grade in run.grades if grade.decides and grade.pass_share is not None]


def apply_grades(rules: Ruling, a: RunResult | None, b: RunResult, *, is_plain: bool) -> Ruling:
    """Return the ruling once the grades have had their say. `a` is None with no baseline.

    `is_plain` says that one value is expected, and no list or object.
    """
    if a is None:
        marked = grades_with_pass_mark(b)
        failing = (grade for grade in marked if grade.pass_share != 1)
        moves = tuple(GradeMove(grade.name, True, grade.compares_answer) for grade in failing)
    else:
        marked, moves = _with_pass_mark_in_both(a, b), grade_moves(a, b)
    fell = [move for move in moves if move.fell]
    passes_in_b = bool(marked) and all(grade.pass_share == 1 for grade in marked)
    # A grade that counts a fault, such as toxicity, does not vouch for the answer.
    if is_plain and any(not grade.lower_is_better for grade in marked):
        rules = _deferring_to_grader(rules, a, b, passes_in_b)
    is_noise = rules.status is Status.NOISE
    if not moves:
        return rules._replace(is_even=is_noise)
    is_noise = is_noise and b.is_right and (a is None or a.is_right)
    is_outdated = _graded_old_truth(b if fell or a is None else a)
    all_compare = all(move.compares_answer for move in moves)
    rules = rules._replace(moves=moves, is_even=all_compare and (is_noise or is_outdated))
    if fell:
        fell_comparing = all(move.compares_answer for move in fell)
        if fell_comparing and (is_noise or is_outdated):
            return rules
        # A wrong field accounts for a grade that compares the answer, and for no other.
        is_explained = fell_comparing and rules.status is Status.REGRESSED
        return rules._replace(status=Status.REGRESSED, is_whole=not is_explained)
    if rules.status in (Status.REGRESSED, Status.IMPROVED) or (all_compare and is_outdated):
        return rules
    if any(field.is_in_doubt for field in rules.fields):  # another grade's rise does not settle it
        return rules
    return rules._replace(status=Status.IMPROVED, is_whole=True)


def grade_moves(a: RunResult, b: RunResult) -> tuple[GradeMove, ...]:
    """Return the deciding grades that crossed their pass mark, or moved far."""
    decides_alone = not _with_pass_mark_in_both(a, b)
    moves = (_move(x, y, decides_alone=decides_alone) for x, y in shared_grades(a, b))
    return tuple(filter(None, moves))


def _with_pass_mark_in_both(a: RunResult, b: RunResult) -> list[GradeResult]:
    return [y for x, y in shared_grades(a, b) if None not in (x.pass_share, y.pass_share)]


def _move(a: GradeResult, b: GradeResult, *, decides_alone: bool) -> GradeMove | None:
    """Return how a grade moved, if it did. `decides_alone` says that none has a pass mark."""
    gain = a.value - b.value if b.lower_is_better else b.value - a.value
    is_clear = decides_alone and abs(gain) > _CLEAR_MOVE * max(abs(a.value), abs(b.value))
    gains = [gain] if is_clear or has_moved_far(a, b) else []
    if a.pass_share is not None and b.pass_share is not None and a.pass_share != b.pass_share:
        gains.append(b.pass_share - a.pass_share)
    if not gains:
        return None
    fell = min(gains) < 0
    return GradeMove(b.name, fell, (b if fell else a).compares_answer)


def has_moved_far(a: GradeResult, b: GradeResult) -> bool:
    """Whether a grade moved by much of its range, or to or from its worst value.

    A grade with no known bounds is taken to run from 0 to the larger of its two values.
    """
    distance = abs(b.value - a.value)
    span = 1.0 if b.is_share else max(abs(a.value), abs(b.value))
    touches_worst = b.worst_value in (a.value, b.value)
    return distance > _TINY and (touches_worst or distance > _LARGE_MOVE * span + _TINY)


def _graded_old_truth(run: RunResult) -> bool:
    return run.dispute is not None and run.dispute.kind is Disagreement.FAILED_OLD_TRUTH


def _deferring_to_grader(
    rules: Ruling, a: RunResult | None, b: RunResult, passes_in_b: bool
) -> Ruling:
    """Let the grader overrule the rules on a plain answer, as it may see a paraphrase."""
    fields = []
    for field in rules.fields:
        if field.change is Status.REGRESSED and (passes_in_b or not field.shift):
            # A grade that only tests the form, or a side of the reply, cannot vouch for the answer.
            is_in_doubt = bool(a and field.shift) and not b.is_vouched_for
            was_right = a is None or (a.is_right and a.passed and field.a.verdict is not WRONG)
            change = Status.UNSURE if was_right or is_in_doubt else Status.CHANGED
            field = field._replace(change=change, is_in_doubt=is_in_doubt)
        # The grade counts the move. With no baseline, the field still counts its wrong values.
        is_counted = a is None and field.change is Status.REGRESSED
        fields.append(field if is_counted else field._replace(shift=0))
    status = rules.status
    if status is Status.REGRESSED:
        changes = {field.change for field in fields}
        status = next(s for s in (Status.REGRESSED, Status.UNSURE, Status.CHANGED) if s in changes)
    return rules._replace(status=status, fields=tuple(fields))


@dataclass(frozen=True, eq=False)
class DisputeGroup:
    """The cases on which one grade and the rules disagree in one way."""

    grade: str
    kind: Disagreement
    run: str  # "a" or "b": whose grade is disputed
    cases: list[CaseKey]  # worst first
    reasons: list[str]  # the rules', commonest first
    moved: int  # how many of the cases this grade fell on or, for A, rose on
    moved_in_all: int  # the same, over all cases


def find_disputes(cases: Iterable[CaseResult]) -> list[DisputeGroup]:
    """Return the groups of disputed cases. What a grader let through comes first."""
    groups: dict[tuple[str, Disagreement, str], list[CaseResult]] = defaultdict(list)
    moves: Counter[tuple[str, bool]] = Counter()
    for case in cases:
        for move in case.grade_moves if case.a else ():
            moves[move.name, move.fell] += 1
        if dispute := case.dispute:
            run = "b" if case.b and case.b.dispute else "a"
            groups[dispute.grade, dispute.kind, run].append(case)
    found = [_group(*key, own, moves) for key, own in groups.items()]
    kinds = list(Disagreement)
    return sorted(found, key=lambda g: (kinds.index(g.kind), -len(g.cases), g.grade, g.run))


def _group(
    grade: str,
    kind: Disagreement,
    run: str,
    cases: list[CaseResult],
    moves: Counter[tuple[str, bool]],
) -> DisputeGroup:
    reasons = Counter(r for case in cases if case.dispute for r in case.dispute.reasons)
    wanted = (grade, run == "b")
    return DisputeGroup(
        grade=grade,
        kind=kind,
        run=run,
        cases=[case.key for case in sorted(cases, key=lambda case: case.severity)],
        reasons=[reason for reason, _ in reasons.most_common()],
        moved=sum((m.name, m.fell) == wanted for case in cases for m in case.grade_moves),
        moved_in_all=moves[wanted],
    )

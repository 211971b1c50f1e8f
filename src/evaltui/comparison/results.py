"""What is kept of each compared case.

It is small, so that 100,000 fit in memory. Whole values are read again when they are shown.
"""

from enum import StrEnum
from typing import NamedTuple

from evaltui.comparison.calls import CallChange
from evaltui.model.reasons import Reason, Verdict
from evaltui.model.records import CaseKey, natural_order
from evaltui.model.values import Json, excerpt
from evaltui.scoring.cases import RunResult
from evaltui.scoring.grades import Dispute
from evaltui.scoring.verdicts import Scores


class Status(StrEnum):
    """How a case or a field moved from A to B, the worst first."""

    REGRESSED = "regressed"
    ERROR = "error"
    REMOVED = "removed"
    UNSURE = "unsure"
    CHANGED = "changed"
    UNSCORED = "unscored"
    ADDED = "added"
    IMPROVED = "improved"
    NOISE = "noise"
    SAME = "same"


RANK = {status: rank for rank, status in enumerate(Status)}
NEEDS_DECISION = frozenset({Status.REGRESSED, Status.ERROR, Status.REMOVED, Status.UNSURE})
# The key of the one "field" that a failed, missing or unscored case has. No pointer looks like it.
WHOLE_CASE = "case"


class FieldResult(NamedTuple):
    """How one run did on one field."""

    verdict: Verdict | None  # None where the run gave no output, or there is no such run
    reasons: tuple[Reason, ...]
    scores: Scores | None  # None where the field does not count: no such extra, a list's order


class Fingerprint(NamedTuple):
    """Digests of the two values on show. The audit log and version 1 reviews store them."""

    expected: str
    actual: str


class DecisionKey(NamedTuple):
    """Names all that a reviewer saw of a field or a case, and so what a decision covers."""

    path: str
    place: str  # the path, with list items named by their values
    expected: str  # a fingerprint
    actual: str  # a fingerprint; where repeats differ, of all their wrong values and shares
    expected_value: Json  # an excerpt
    actual_value: Json
    repeats: tuple[tuple[Json, str], ...] = ()  # where they differ: each excerpt, and how often

    @property
    def target(self) -> tuple[str, str, str]:
        return self.place, self.expected, self.actual

    def __hash__(self) -> int:
        return hash(self.target)  # an excerpt may be [] or {}


class FieldValues(NamedTuple):
    """What a field holds in the truth and in each run. Any may be ABSENT."""

    expected: Json
    a: Json
    b: Json
    is_container: bool = False  # the finding is about its order, or what stood around it
    is_cut: bool = False  # a long text is cut, and a list or an object is its cut JSON
    are_answers: bool = False  # a reply or a worked solution stands here as its answer alone

    def excerpts(self) -> "FieldValues":
        """Return these values with the long ones cut short."""
        expected, a, b = excerpt(self.expected), excerpt(self.a), excerpt(self.b)
        if expected is self.expected and a is self.a and b is self.b:
            return self
        return FieldValues(expected, a, b, self.is_container, True, self.are_answers)

    def __hash__(self) -> int:
        return 0  # a value may be [] or {}, and the rest of a field tells it from others


class FieldChange(NamedTuple):
    """A field that is not exact in both runs."""

    key: str
    path: str
    actual_path: str | None
    path_in_a: str | None  # of an extra only
    pattern: str
    cause_pattern: str
    a: FieldResult
    b: FieldResult
    change: Status
    reasons: tuple[Reason, ...]
    threshold: float
    is_extra: bool
    values: FieldValues  # excerpts
    fingerprint: Fingerprint | None  # only a field that moved has one
    decision_key: DecisionKey | None = None  # the same holds for this
    shift: int = 0  # -1 if it is wrong more often in B than in A, and 1 if less often
    is_in_doubt: bool = False  # A had it right, and now neither the rules nor a grade can tell

    def result(self, *, of_a: bool) -> FieldResult:
        """Return how B did on it, or A."""
        return self.a if of_a else self.b

    def given(self, *, of_a: bool) -> Json:
        """Return an excerpt of B's value, or of A's."""
        return self.values.a if of_a else self.values.b

    @property
    def is_suspect(self) -> bool:
        """Whether both runs agree with each other and not with the ground truth."""
        agree = self.change in (Status.SAME, Status.NOISE)
        return agree and self.a.verdict is self.b.verdict is Verdict.WRONG

    @property
    def passes_threshold(self) -> bool:
        """Whether B's fuzzy score alone would pass, whatever the rules say."""
        if self.b.scores is None:
            return self.b.verdict not in (Verdict.WRONG, None)
        return self.b.scores.fuzzy >= self.threshold


class BooleanField(NamedTuple):
    """A true-or-false field. A run that gave neither has None."""

    pattern: str
    expected: bool
    a: bool | None
    b: bool | None


class GradeMove(NamedTuple):
    """A deciding grade that went from pass to fail or back, or that moved far."""

    name: str
    fell: bool
    compares_answer: bool


class OffValue(NamedTuple):
    """A value that is wrong or unsure in one attempt."""

    key: str
    pattern: str
    cause_pattern: str
    reasons: tuple[Reason, ...]
    actual: Json  # an excerpt


class AttemptResult(NamedTuple):
    """How one attempt at a case did: a run's own, one of its repeats, or a rerun's."""

    rerun: str  # the rerun's name; empty for the run's own attempts
    result: RunResult
    off: tuple[OffValue, ...]

    @property
    def has_failed(self) -> bool:
        return bool(self.result.failures or self.result.mishaps)


class Reruns(NamedTuple):
    """Every attempt at a case on each side, the run's own first."""

    a: tuple[AttemptResult, ...]
    b: tuple[AttemptResult, ...]
    critical: frozenset[str] = frozenset()  # the patterns whose breaks are never chance


class CaseResult(NamedTuple):
    """One case in run B, set against the baseline A if there is one."""

    key: CaseKey
    status: Status
    a: RunResult | None  # None where the run lacks the case, or there is no baseline
    b: RunResult | None
    fields: tuple[FieldChange, ...] = ()
    is_scored: bool = True  # it has an expected value
    shape: tuple[str, ...] = ()  # the pattern of each expected leaf
    booleans: tuple[BooleanField, ...] = ()
    labels: tuple[tuple[str, str], ...] = ()  # the pattern and value of leaves that may be labels
    tags: tuple[str, ...] = ()
    group: str | None = None
    fingerprint: Fingerprint | None = None  # only a case that is decided whole has one
    decision_key: DecisionKey | None = None  # the same holds for this
    is_graded: bool = False  # the harness's grades can decide it
    grade_moves: tuple[GradeMove, ...] = ()
    is_even: bool = False  # what its scores differ by is noise, so it counts as unchanged
    has_other_expected: bool = False  # A's own expected value is not B's, which both are held to
    mishap: str | None = None  # why it is an `error`, though B gave an output
    is_alone: bool = False  # there is no baseline, so `regressed` is wrong and `same` is right
    reruns: Reruns | None = None  # only where a side has repeats or reruns
    last_call: tuple[CallChange, ...] = ()  # how it differs, where only a grade explains the move

    @property
    def runs(self) -> tuple[RunResult | None, ...]:
        """Return A's result and B's or, with no baseline, only B's."""
        return (self.b,) if self.is_alone else (self.a, self.b)

    @property
    def error(self) -> str | None:
        """Return what went wrong in B, if anything did."""
        return self.mishap or (self.b.failure if self.b else None)

    @property
    def is_in_doubt(self) -> bool:
        return any(field.is_in_doubt for field in self.fields)

    @property
    def has_cut_values(self) -> bool:
        return any(field.values.is_cut or field.values.are_answers for field in self.fields)

    @property
    def is_judged(self) -> bool:
        return self.is_scored or self.is_graded

    @property
    def passes_in_b(self) -> bool:
        return self.b is not None and self.b.passed

    @property
    def can_pass(self) -> bool:
        """Whether it can pass or fail. A grade with no pass mark is not enough for that."""
        if self.is_scored or not self.is_graded or self.is_alone:
            return self.is_judged
        grades = (grade for side in (self.a, self.b) if side for grade in side.grades)
        return any(grade.decides and grade.pass_share is not None for grade in grades)

    def differs_in(self, grade: str) -> bool:
        """Whether the grade has another value in B than in A or, in one run alone, fails."""
        if self.is_alone:
            return any(move.name == grade for move in self.grade_moves)
        grades = (one for run in (self.a, self.b) if run for one in run.grades)
        return len({one.value for one in grades if one.name == grade}) > 1

    @property
    def dispute(self) -> Dispute | None:
        """Return the dispute about B's grade or, if B only seems to have gained, about A's."""
        if self.b and self.b.dispute:
            return self.b.dispute
        return self.a.dispute if self.a and self.is_even and self.grade_moves else None

    @property
    def moved_fields(self) -> list[FieldChange]:
        """Return the fields that moved, the worst first."""
        moved = [field for field in self.fields if field.fingerprint]
        return sorted(moved, key=lambda field: RANK[field.change])

    @property
    def flip(self) -> int:
        """Return -1 if only A passes the case, and 1 if only B does. A new case gives 0."""
        return self.passes_in_b - self.a.passed if self.a else 0

    def net_of(self, field: FieldChange) -> int:
        """Return -1 if a field broke and 1 if it was fixed, so that swapping the runs swaps it."""
        if field.shift or field.change not in (Status.REGRESSED, Status.IMPROVED):
            return field.shift
        # A plain answer that a grader judges has no shift of its own.
        has_flipped = (field.a.verdict is Verdict.WRONG) != (field.b.verdict is Verdict.WRONG)
        return self.flip if has_flipped else 0

    @property
    def unstable(self) -> bool:
        return any(side is not None and side.unstable for side in (self.a, self.b))

    @property
    def severity(self) -> tuple[int, int, float, tuple[str, str, CaseKey]]:
        """Return a sort key that puts the worst case first."""
        broke = sum(field.change is Status.REGRESSED for field in self.fields)
        gain = 0.0
        if self.b and (self.a or self.is_alone):
            gain = self.b.scores.f1 - (self.a.scores.f1 if self.a else 1.0)
        return RANK[self.status], -broke, gain, natural_order(self.key)

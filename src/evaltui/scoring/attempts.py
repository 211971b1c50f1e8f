"""One record with its tree: whether it passes, and whether its grades disagree."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from evaltui.model.grades import OVERALL, Grade
from evaltui.model.records import Record
from evaltui.model.values import ABSENT, CONTAINERS, Json, is_empty, leaves
from evaltui.scoring.grades import (
    Disagreement,
    Dispute,
    with_pass_mark,
)
from evaltui.scoring.tree import Node, Tree
from evaltui.scoring.verdicts import NOISE, WRONG, ZERO, Scores, Verdict


@dataclass(slots=True)
class Attempt:
    record: Record
    value: Json = ABSENT
    tree: Tree | None = None  # None if the attempt failed or the case has no ground truth
    failure: str | None = None
    breaks_at: int | None = None  # where an unparsable reply stops being JSON
    is_overruled: bool = False  # the log expected something else than the ground truth does
    verdicts: set[Verdict] = field(init=False)  # of the fields that are not exact

    def __post_init__(self) -> None:
        differences = self.tree.differences if self.tree else ()
        self.verdicts = {node.judgement.verdict for node in differences}

    @property
    def scores(self) -> Scores:
        return self.tree.scores if self.tree else ZERO

    @property
    def passed(self) -> bool:
        """Where there are grades they decide, unless the rules know better."""
        marked = with_pass_mark(self.record.grades) if self.record.grades else None
        if self.failure or not marked:
            return self.tree is not None and WRONG not in self.verdicts
        if failing := [grade for grade in marked if not grade.passes]:
            is_misjudged = self.is_right and (self.is_overruled or NOISE in self.verdicts)
            return is_misjudged and all(grade.compares_answer for grade in failing)
        is_structured = self.tree is not None and type(self.tree.root.expected) in CONTAINERS
        vouches = not (is_structured or all(grade.lower_is_better for grade in marked))
        return vouches or WRONG not in self.verdicts

    @property
    def is_right(self) -> bool:
        return self.tree is not None and self.verdicts <= {NOISE}

    @property
    def has_right(self) -> bool:
        grades = self.record.grades
        if grades and any(grade.passes for grade in with_pass_mark(grades)):
            return True
        return self.tree is not None and (
            WRONG not in self.verdicts or _holds_right(self.tree.root)
        )

    @property
    def dispute(self) -> Dispute | None:
        if not (self.record.grades and (marked := with_pass_mark(self.record.grades))):
            return None
        failing = [grade for grade in marked if not grade.passes]
        if not failing and self.breaks_at is not None:
            return Dispute(Disagreement.PASSED_WRONG, _name(marked), ("unparsable",))
        if not failing and WRONG in self.verdicts:
            return Dispute(Disagreement.PASSED_WRONG, _name(marked), self._reasons(WRONG))
        if not (failing and self.is_right):
            return None
        comparing = [grade for grade in failing if grade.compares_answer]
        if comparing and self.is_overruled:
            return Dispute(Disagreement.FAILED_OLD_TRUTH, _name(comparing))
        if comparing and self.verdicts:
            return Dispute(Disagreement.FAILED_NOISE, _name(comparing), self._reasons(NOISE))
        return Dispute(Disagreement.FAILED_RIGHT, _name(failing))

    def _reasons(self, verdict: Verdict) -> tuple[str, ...]:
        judgements = [node.judgement for node in self.tree.differences] if self.tree else []
        reasons = (r for one in judgements if one.verdict is verdict for r in one.reasons)
        return tuple(dict.fromkeys(reasons))


def _name(grades: list[Grade]) -> str:
    """Of the first that says more than whether the case passed."""
    return next((grade.name for grade in grades if grade.name != OVERALL), OVERALL)


def _holds_right(node: Node) -> bool:
    if node.children is not None:
        if node.lacks_equal_parts and _has_equal_leaf(node):
            return True
        return any(map(_holds_right, node.parts()))
    if node.judgement.verdict is WRONG or node.schema.settings.ignore:
        return False
    return not all(map(is_empty, leaves(node.expected)))


def _has_equal_leaf(node: Node) -> bool:
    """Spares building the nodes of an object's equal members."""
    for key, value in node.expected.items():
        is_text = value and type(value) is str
        if is_text and node.actual.get(key) == value and not node.schema.key(key).settings.ignore:
            return True
    return False


def worst(attempts: Sequence[Attempt]) -> Attempt:
    if len(attempts) == 1:
        return attempts[0]
    return min(attempts, key=lambda one: (one.failure is None, one.passed, one.scores))

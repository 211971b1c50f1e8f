"""Which decisions apply to a case now. Each is tied to the values that it judged."""

from functools import cached_property
from typing import NamedTuple

from evaltui.comparison.causes import whole_case_reason
from evaltui.comparison.results import (
    NEEDS_DECISION,
    WHOLE_CASE,
    CaseResult,
    FieldChange,
    Fingerprint,
)
from evaltui.review.journal import MARKS, Event, Journal


class Target(NamedTuple):
    """What can be decided: a moved field, or a failed or missing case."""

    path: str
    fingerprint: Fingerprint
    reason: str
    is_required: bool


def field_target(field: FieldChange) -> Target:
    assert field.fingerprint is not None
    reason = ", ".join(field.reasons)
    return Target(field.key, field.fingerprint, reason, field.change in NEEDS_DECISION)


def whole_target(case: CaseResult) -> Target:
    assert case.fingerprint is not None
    required = case.status in NEEDS_DECISION
    return Target(WHOLE_CASE, case.fingerprint, whole_case_reason(case), required)


def targets(case: CaseResult) -> list[Target]:
    whole = [whole_target(case)] if case.fingerprint else []
    return whole + [field_target(field) for field in case.moved_fields]


class CaseDecisions:
    def __init__(self, journal: Journal, case: CaseResult) -> None:
        self.case = case
        events = journal.standing(case.key, "decision")
        self._exact = {(e["path"], e["expected"], e["actual"]): e for e in events}
        self._by_path = {event["path"]: event for event in events}
        self._comments = journal.standing(case.key, "comment")

    def of(self, target: Target) -> Event | None:
        return self._exact.get((target.path, *target.fingerprint))

    def mark_of(self, field: FieldChange | None) -> str | None:
        """The mark on a moved field or, for None, on the whole case."""
        if not self._exact or (field or self.case).fingerprint is None:
            return None
        event = self.of(field_target(field) if field else whole_target(self.case))
        return event["as"] if event else None

    @cached_property
    def mark(self) -> str | None:
        """The gravest mark, once everything that needs one has one."""
        if not self._exact:
            return None
        every = targets(self.case)
        events = [self.of(t) for t in [t for t in every if t.is_required] or every]
        marks: list[str] = [event["as"] for event in events if event]
        return max(marks, key=MARKS.index) if marks and len(marks) == len(events) else None

    @cached_property
    def reopened(self) -> str | None:
        """Why an earlier decision no longer holds."""
        for target in targets(self.case) if self._exact and not self.mark else ():
            if not self.of(target) and (old := self._by_path.get(target.path)):
                side = "expected" if old["expected"] != target.fingerprint.expected else "actual"
                what = "the case" if target.path == WHOLE_CASE else target.path or "the output"
                return f"{old['by']} marked {what} {old['as']}, but its {side} value has changed"
        return None

    @cached_property
    def notes(self) -> list[str]:
        current = (self.of(target) for target in targets(self.case)) if self._exact else ()
        events = [*filter(None, current), *self._comments]
        return list(dict.fromkeys(f"{e['by']}: {e['note']}" for e in events if e.get("note")))

"""Which decisions apply to a case now. Each is tied to the values that it judged."""

from collections.abc import Iterable, Set
from functools import cached_property

from evaltui.comparison.causes import whole_case_reason
from evaltui.comparison.results import NEEDS_DECISION, WHOLE_CASE, CaseResult, FieldChange
from evaltui.review.events import MARKS, Event, Target, Targets
from evaltui.review.journal import Journal


def targets_of(case: CaseResult, fields: Iterable[FieldChange], whole: bool) -> Targets:
    """What can be decided, with its reason: moved fields, and a case that failed or is missing."""
    found = Targets()
    if whole and case.fingerprint:
        found[WHOLE_CASE, case.fingerprint] = whole_case_reason(case)
    found.update({(f.key, f.fingerprint): ", ".join(f.reasons) for f in fields if f.fingerprint})
    return found


def gravest(marks: Iterable[str]) -> str | None:
    return max(marks, key=MARKS.index, default=None)


class CaseDecisions:
    """Brought up to date by `refresh`."""

    def __init__(self, journal: Journal, case: CaseResult) -> None:
        self.case = case
        self._journal = journal
        self._state: tuple[int, int] | None = None
        self._events: list[Event] = []  # newest first
        self.mark: str | None = None  # the gravest, once everything that needs one has one

    def refresh(self) -> None:
        journal = self._journal
        state = (len(journal.by_case.get(self.case.key, ())), journal.revision)
        if state != self._state:
            self._state, self._events = state, journal.standing(self.case.key, "decision")[::-1]
            self.mark = self.mark_of_all(self._required) if self._events else None
            for name in ("reopened", "notes"):
                self.__dict__.pop(name, None)

    @cached_property
    def targets(self) -> Targets:
        return targets_of(self.case, self.case.fields, whole=True)

    @cached_property
    def _required(self) -> Set[Target]:
        case = self.case
        fields = [field for field in case.fields if field.change in NEEDS_DECISION]
        whole = case.status in NEEDS_DECISION
        if len(fields) + bool(whole and case.fingerprint) in (0, len(self.targets)):
            return frozenset(self.targets)
        return frozenset(targets_of(case, fields, whole))

    def prepare(self) -> None:
        """Work out what a decision will need. Any thread may call this."""
        _ = self._required, self.targets.encoded

    def _latest(self, targets: Set[Target]) -> tuple[list[Event], Set[Target]]:
        """The events that have the last word on any of these, and the ones left undecided."""
        events = []
        for event in self._events:
            if not event["targets"].isdisjoint(targets):
                events.append(event)
                targets = frozenset(targets) - event["targets"]
        return events, targets

    def undecided(self) -> Targets:
        if not self._events:
            return self.targets
        _, left = self._latest(self.targets.keys())
        return Targets({target: why for target, why in self.targets.items() if target in left})

    def mark_of_all(self, targets: Set[Target]) -> str | None:
        events, left = self._latest(targets)
        return None if left else gravest(event["as"] for event in events)

    def mark_of(self, field: FieldChange | None) -> str | None:
        """The mark on a moved field or, for None, on the whole case."""
        if not self._events or (fingerprint := (field or self.case).fingerprint) is None:
            return None
        return self.mark_of_all({(field.key if field else WHOLE_CASE, fingerprint)})

    @cached_property
    def reopened(self) -> str | None:
        """Why an earlier decision no longer holds."""
        if self.mark or not self._events:
            return None
        earlier = {path: (e, old) for e in self._events[::-1] for path, (old, _) in e["targets"]}
        _, left = self._latest(self.targets.keys())
        for target in targets_of(self.case, self.case.moved_fields, whole=True):
            path, (expected, _) = target
            if target in left and path in earlier:
                event, old = earlier[path]
                side = "expected" if old != expected else "actual"
                what = "the case" if path == WHOLE_CASE else path or "the output"
                return (
                    f"{event['by']} marked {what} {event['as']}, but its {side} value has changed"
                )
        return None

    @cached_property
    def notes(self) -> list[str]:
        has_notes = any(event.get("note") for event in self._events)
        current = self._latest(self.targets.keys())[0][::-1] if has_notes else []
        events = current + self._journal.standing(self.case.key, "comment")
        return list(dict.fromkeys(f"{e['by']}: {e['note']}" for e in events if e.get("note")))

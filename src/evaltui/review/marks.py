"""Marks on cases and causes. Each is tied to the values that it judged, and lapses with them."""

from collections import Counter
from collections.abc import Callable, Iterable, Set
from dataclasses import replace
from functools import cached_property

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.causes import Cause, whole_case_reason
from evaltui.comparison.chance import Chance
from evaltui.comparison.gate import Blocker
from evaltui.comparison.results import (
    NEEDS_DECISION,
    WHOLE_CASE,
    CaseResult,
    DecisionKey,
    FieldChange,
)
from evaltui.comparison.runs import Comparison
from evaltui.model.errors import InputError
from evaltui.model.paths import follow
from evaltui.model.records import CaseKey, natural_order
from evaltui.review import migrations
from evaltui.review.events import EXCUSES, MARKS, CommentEvent, DecisionEvent, Target, Targets
from evaltui.review.journal import Journal
from evaltui.review.replay import Moves, unseen_by


class Decidable:
    """What a case offers to decide. It stays as it is while decisions come and go."""

    def __init__(self, case: CaseResult, chance: Chance | None = None) -> None:
        self.case, self._chance = case, chance

    @cached_property
    def targets(self) -> Targets:
        """All that a mark on the case would cover."""
        return _targets_of(self.case, self.case.fields, whole=True)

    @cached_property
    def required(self) -> Set[Target]:
        """The targets that need a decision or, with none such, all."""
        case = self.case
        fields = [field for field in case.fields if field.change in NEEDS_DECISION]
        whole = case.status in NEEDS_DECISION
        if (chance := self._chance) and case.key not in chance.cases:
            fields = [field for field in fields if not chance.explains(case, field)]
            whole = whole and not chance.explains(case, None)
        needed = len(fields) + (1 if whole and case.decision_key else 0)
        if needed in (0, len(self.targets)):
            return frozenset(self.targets)
        return frozenset(_targets_of(case, fields, whole))

    def prepare(self) -> None:
        """Work out what a decision will need. Any thread may call this."""
        _ = self.required, self.targets.encoded, self.targets.paths


class CaseDecisions:
    """A case's decisions and comments at one moment, oldest first."""

    def __init__(
        self, decidable: Decidable, decisions: list[DecisionEvent], comments: list[CommentEvent]
    ) -> None:
        self.decidable, self.case = decidable, decidable.case
        self._decisions, self._comments = decisions, comments

    @property
    def targets(self) -> Targets:
        return self.decidable.targets

    @cached_property
    def mark(self) -> str | None:
        """The case's gravest mark, or None until everything that needs one has one."""
        return self.mark_of_all(self.decidable.required) if self._decisions else None

    def actions_on(self, targets: Set[Target]) -> list[str]:
        """Return the decisions that a new one on these targets replaces."""
        return [e.action for e in self._decisions if not e.targets.keys().isdisjoint(targets)]

    def undecided(self) -> Targets:
        """Return the targets that have no mark."""
        if not self._decisions:
            return self.targets
        left = self._unmarked(self.targets.keys())
        return Targets({target: what for target, what in self.targets.items() if target in left})

    def mark_of_all(self, targets: Set[Target]) -> str | None:
        """Return the gravest mark in force on the targets, or None if any has no mark."""
        return None if self._unmarked(targets) else _gravest(e.mark for e in self._on(targets))

    def mark_of(self, field: FieldChange | None) -> str | None:
        """Return the mark on a moved field or, for None, on the whole case."""
        if not self._decisions or (decision_key := (field or self.case).decision_key) is None:
            return None
        return self.mark_of_all({decision_key.target})

    @cached_property
    def disagreements(self) -> list[str]:
        """A sentence for each two marks in force that differ on a target."""
        lines = []
        for number, (one, own) in enumerate(self._in_force):
            for other, others in self._in_force[number + 1 :]:
                if one.mark == other.mark:
                    continue
                shared = [
                    decision_key
                    for target, (decision_key, _) in self.targets.items()
                    if target in own and target in others
                ]
                if shared:
                    lines.append(_disagreement(one, other, shared))
        return lines

    @cached_property
    def reopened(self) -> str | None:
        """Why an earlier decision no longer holds, or None if the case was not reopened."""
        if self.mark or not self._decisions:
            return None
        by_path, by_place = {}, {}
        for event in self._decisions:
            for target, path in event.targets.items():
                by_path[path] = by_place[target[0]] = event, target
        left = self._unmarked(self.targets.keys())
        moved = _targets_of(self.case, self.case.moved_fields, whole=True)
        for target, (decision_key, _) in moved.items():
            found = by_place.get(target[0]) or by_path.get(decision_key.path)
            if found and target in left:
                event, old = found
                why = _what_changed(event, old, decision_key)
                return f"{event.by} marked {_name(decision_key)} {event.mark}, but {why}"
        return None

    @cached_property
    def notes(self) -> list[str]:
        """The notes of the decisions in force, and then the comments, as "author: text"."""
        has_notes = any(decision.note for decision in self._decisions)
        marks = self._on(self.targets.keys()) if has_notes else []
        events: list[DecisionEvent | CommentEvent] = [*marks, *self._comments]
        return list(dict.fromkeys(f"{e.by}: {e.note}" for e in events if e.note))

    @cached_property
    def _in_force(self) -> list[tuple[DecisionEvent, frozenset[Target]]]:
        """Each decision with those of its targets on which no other has replaced it."""
        in_force = []
        for event in self._decisions:
            left = frozenset(event.targets)
            for other in reversed(self._decisions):
                # Clocks differ, so a mark replaces only those that its author knew of.
                if left and event.action in (other.saw or ()):
                    left = left.difference(other.targets)
            if left:
                in_force.append((event, left))
        return in_force

    def _on(self, targets: Set[Target]) -> list[DecisionEvent]:
        """Return the decisions in force on any of these targets."""
        return [event for event, own in self._in_force if not own.isdisjoint(targets)]

    def _unmarked(self, targets: Set[Target]) -> Set[Target]:
        """Return those of the targets on which no decision is in force."""
        return frozenset(targets).difference(*(own for _, own in self._in_force))


class Marks:
    """Reads and logs the marks on a comparison's cases, and counts the decided ones."""

    def __init__(
        self,
        journal: Journal,
        comparison: Comparison,
        run: str,
        detail: Callable[[CaseKey], CaseDetail],
        moves: Callable[[CaseKey], Moves],
    ) -> None:
        """`run` is B's name, and `moves` gives the corrections that a case was scored with."""
        self._journal, self._comparison, self._run = journal, comparison, run
        self._detail, self._moves = detail, moves
        self._cases: dict[CaseKey, tuple[CaseDecisions, tuple[int, int]]] = {}
        self._causes: dict[Cause, str | None] = {}
        self._decided: set[CaseKey] = set()
        self._chance: Chance | None = None
        self._revision = -1  # of the journal, when those two were last brought up to date

    def of(self, case: CaseResult, *, keep: bool = False) -> CaseDecisions:
        """Return a case's decisions. With `keep`, remember them even if it has no event yet."""
        journal, key = self._journal, case.key
        state = (len(journal.by_case.get(key, ())), journal.revision)
        known, known_state = self._cases.get(key, (None, None))
        if known and known.case is case:
            if known_state == state:
                return known
            decidable = known.decidable
        else:
            decidable = Decidable(case, self._chance)
        decisions = CaseDecisions(
            decidable, self._decisions(case), journal.events(key, CommentEvent)
        )
        if keep or known or key in journal.by_case:
            self._cases[key] = decisions, state
        return decisions

    @property
    def progress(self) -> tuple[int, int]:
        """How many of the cases that need a decision have one, and how many need one."""
        self._catch_up()
        counts = self._comparison.counts
        needed = sum(counts.get(status, 0) for status in NEEDS_DECISION)
        return len(self._decided), needed - (self._chance.spared if self._chance else 0)

    @property
    def excused(self) -> Set[CaseKey]:
        """The cases that needed a decision, and are marked noise or waived."""
        self._catch_up()
        return {key for key in self._decided if self.excuses_all(self._comparison.cases[key])}

    def leave_to(self, chance: Chance | None) -> None:
        """Ask for no decision on what chance explains."""
        if chance is not self._chance:
            self._chance, self._revision = chance, -1
            self._cases.clear()

    def is_asked_for(self, case: CaseResult) -> bool:
        """Return whether the case needs a decision."""
        is_chance = self._chance is not None and case.key in self._chance.cases
        return case.status in NEEDS_DECISION and not is_chance

    @property
    def counts(self) -> Counter[str]:
        """How many cases have each mark."""
        cases = map(self._comparison.cases.get, self.logged)
        return Counter(filter(None, (self.of(case).mark for case in cases if case)))

    @property
    def real(self) -> list[CaseKey]:
        """The cases in which anything is marked real."""
        cases = filter(None, map(self._comparison.cases.get, self.logged))
        return sorted(
            (c.key for c in cases if any(self.confirms(c, f) for f in (None, *c.fields))),
            key=natural_order,
        )

    @property
    def disagreements(self) -> list[CaseKey]:
        """The cases on which reviewers gave different marks without seeing each other's."""
        cases = map(self._comparison.cases.get, self.logged)
        return sorted(case.key for case in cases if case and self.of(case).disagreements)

    @property
    def is_empty(self) -> bool:
        """Whether nothing at all was logged on any case."""
        return not self._journal.by_case

    @property
    def has_noise(self) -> bool:
        """Whether anything was ever marked noise."""
        firsts = (events[0] for events in self._journal.actions.values())
        return any(isinstance(event, DecisionEvent) and event.mark == "noise" for event in firsts)

    @property
    def logged(self) -> list[CaseKey]:
        """The cases on which anything was logged."""
        return list(self._journal.by_case)

    def excuses(self, case: CaseResult, field: FieldChange | None) -> bool:
        """Return whether a field or, for None, the whole case is marked noise or waived."""
        return self._mark_of(case, field) in EXCUSES

    def excuses_all(self, case: CaseResult) -> bool:
        """Return whether all that needs a decision in the case is marked noise or waived."""
        return case.key in self._journal.by_case and self.of(case).mark in EXCUSES

    def confirms(self, case: CaseResult, field: FieldChange | None) -> bool:
        """Return whether a field or, for None, the whole case is marked real."""
        return self._mark_of(case, field) == "real"

    def decide(
        self, case: CaseResult, mark: str, note: str = "", *, rest_only: bool = False
    ) -> None:
        """Mark all that moved in a case. With `rest_only`, a partly decided one keeps its marks."""
        decisions = self.of(case, keep=True)
        if not decisions.targets:
            why = "did not move" if case.a else "is right"
            raise InputError(f"{case.key.shown} {why}, so there is nothing to decide")
        is_partial = rest_only and not decisions.mark
        targets = decisions.undecided() if is_partial else decisions.targets
        self.log({case.key: targets}, mark, note)

    def cause_targets(self, cause: Cause, only: CaseKey | None = None) -> dict[CaseKey, Targets]:
        """Return what deciding the cause would mark, in all its cases or only in one."""
        found = {}
        for key in cause.members if only is None else [only]:
            case, fields = self._comparison.cases[key], cause.members[key]
            # A correction may have rescored the case since the cause was listed.
            current = self.of(case, keep=True).targets
            listed = _targets_of(case, fields, whole=not fields)
            if own := {target: current[target] for target in listed if target in current}:
                found[key] = Targets(own)
        return found

    def of_cause(self, cause: Cause, only: CaseKey | None = None) -> str | None:
        """Return the gravest mark on a cause, or None until each of its fields has one."""
        if only is not None:
            return self._of_members(cause, [only])
        if self.is_empty:
            return None
        self._catch_up()
        if cause not in self._causes:
            self._causes[cause] = self._of_members(cause, cause.members)
        return self._causes[cause]

    def decide_causes(
        self, causes: Iterable[Cause], mark: str, note: str = "", only: CaseKey | None = None
    ) -> dict[CaseKey, Targets]:
        """Mark the causes' fields as one step, in all their cases or only in one. Return them."""
        found: dict[CaseKey, Targets] = {}
        for cause in causes:
            for key, targets in self.cause_targets(cause, only).items():
                found[key] = Targets({**found.get(key, {}), **targets})
        if not found:
            raise InputError("these fields no longer move, so there is nothing to decide")
        self.log(found, mark, note)
        return found

    def left_over(self, blockers: Iterable[Blocker]) -> dict[CaseKey, Targets]:
        """Return what has no mark yet, and needs a decision or fails the gate."""
        wanted = {
            case.key: set(self.of(case).decidable.required)
            for case in self._comparison.moved()
            if self.is_asked_for(case)
        }
        for case, fields, _ in blockers:
            wanted.setdefault(case.key, set()).update(_targets_of(case, fields, whole=True))
        found = {}
        for key, targets in wanted.items():
            undecided = self.of(self._comparison.cases[key]).undecided()
            if own := {target: what for target, what in undecided.items() if target in targets}:
                found[key] = Targets(own)
        return found

    def recount(self, keys: Iterable[CaseKey]) -> None:
        """Bring the counts up to date for cases that were decided or rescored."""
        keys = set(keys)
        self._causes = {c: m for c, m in self._causes.items() if c.members.keys().isdisjoint(keys)}
        for key in keys:
            case = self._comparison.cases.get(key)
            if case and self.is_asked_for(case) and self.of(case).mark:
                self._decided.add(key)
            else:
                self._decided.discard(key)

    def _decisions(self, case: CaseResult) -> list[DecisionEvent]:
        """Return the case's decisions, with their targets as they are named now."""
        if not (events := self._journal.events(case.key, DecisionEvent)):
            return []
        moves = self._moves(case.key)
        events = migrations.upgrade_decisions(events, case, self._run, list(moves), self._detail)
        return [_following(event, moves) for event in events]

    def _mark_of(self, case: CaseResult, field: FieldChange | None) -> str | None:
        return self.of(case).mark_of(field) if case.key in self._journal.by_case else None

    def _of_members(self, cause: Cause, keys: Iterable[CaseKey]) -> str | None:
        marks = []
        for key in keys:
            if targets := self.cause_targets(cause, key).get(key):
                mark = self.of(self._comparison.cases[key]).mark_of_all(targets.keys())
                if mark is None:
                    return None
                marks.append(mark)
        return _gravest(marks)

    def log(self, found: dict[CaseKey, Targets], mark: str, note: str) -> None:
        """Mark these targets, as one step to undo."""
        # Before the file is read again: what others have added meanwhile, nobody here has seen.
        cases = {key: (own, self._known_actions(key, own)) for key, own in found.items()}
        with self._journal.editing():
            self._journal.append_decisions(cases, mark, self._run, note)
        self.recount(found)

    def _known_actions(self, key: CaseKey, targets: Targets) -> list[str]:
        """Return the decisions that a new one replaces, and the corrections in effect."""
        decisions = self.of(self._comparison.cases[key])
        return [*decisions.actions_on(targets.keys()), *self._moves(key)]

    def _catch_up(self) -> None:
        """Count all again after an undo, or after lines from another process."""
        if self._revision != self._journal.revision:
            self._revision = self._journal.revision
            self._causes.clear()
            self.recount({*self._decided, *self._journal.by_case})


def _targets_of(case: CaseResult, fields: Iterable[FieldChange], whole: bool) -> Targets:
    """Return what can be marked in these fields and, with `whole`, in a case that failed."""
    found = Targets()
    if whole and case.decision_key:
        found[case.decision_key.target] = case.decision_key, whole_case_reason(case)
    for field in fields:
        if decision_key := field.decision_key:
            found[decision_key.target] = decision_key, ", ".join(field.reasons)
    return found


def _gravest(marks: Iterable[str]) -> str | None:
    """Return the gravest of the marks, or None if there is none."""
    return max(marks, key=MARKS.index, default=None)


def _name(decision_key: DecisionKey) -> str:
    if decision_key.path == WHOLE_CASE:
        return "the case"
    return decision_key.path or "the output"


def _disagreement(one: DecisionEvent, other: DecisionEvent, shared: list[DecisionKey]) -> str:
    what = _name(shared[0])
    if len(shared) > 1:
        what += f" and {len(shared) - 1} more"
    graver = _gravest([one.mark, other.mark])
    return (
        f"{one.by} marked {what} {one.mark} and {other.by} {other.mark};"
        f" {graver} holds until it is marked again"
    )


def _what_changed(event: DecisionEvent, old: Target, now: DecisionKey) -> str:
    _, expected, actual = old
    if expected != now.expected:
        return "its expected value has changed"
    if actual != now.actual:
        if now.repeats or event.repeats:
            return "its actual value or its share of repeats has changed"
        return "its actual value has changed"
    return (
        migrations.why_not_carried_over(event)
        or "that was another list item, or the item has changed"
    )


def _following(event: DecisionEvent, moves: Moves) -> DecisionEvent:
    """A decision stays with its list item when a correction changes another part of that."""
    for move in unseen_by(event, moves):
        targets = {
            (follow(place, move), expected, actual): path
            for (place, expected, actual), path in event.targets.items()
        }
        event = replace(event, targets=targets)
    return event

"""A comparison under review. The screen and the commands both act through this."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.causes import Cause
from evaltui.comparison.gate import GateResult, Policy, run_gate
from evaltui.comparison.outcome import Outcome
from evaltui.comparison.results import NEEDS_DECISION, CaseResult, FieldChange
from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.model.options import Options
from evaltui.model.records import CaseKey
from evaltui.review.corrections import Corrections, Pending
from evaltui.review.decisions import CaseDecisions, Target, field_target, targets, whole_target
from evaltui.review.edits import Edit
from evaltui.review.journal import FILE_NAME, MARKS, Event, Journal, case_of
from evaltui.review.undoing import redo_latest, undo_latest
from evaltui.sources import audit
from evaltui.sources.locate import open_project
from evaltui.sources.project import Progress, Project

if TYPE_CHECKING:
    from evaltui.comparison.statistics import Statistics


def open_review(
    a: str,
    b: str | None,
    options: Options,
    *,
    with_pending: bool = False,
    progress: Progress | None = None,
    may_fork: bool = False,
    only: str | None = None,
) -> "Review":
    """`only` names one case, to spare scoring the rest."""
    project = open_project(a, b, options)
    journal = Journal(options.review or project.truth.root.parent / FILE_NAME)
    if only is None:
        outcome = project.compare(progress, may_fork=may_fork)
    else:
        outcome = Outcome([project.detail(project.find(only)).result])
    return Review(project, outcome, journal, with_pending)


class Review:
    """With `with_pending`, cases are scored as if their pending corrections were written."""

    def __init__(
        self, project: Project, outcome: Outcome, journal: Journal, with_pending: bool
    ) -> None:
        self.project, self.outcome, self.journal = project, outcome, journal
        self.corrections = Corrections(journal, project.truth)
        self._with_pending = with_pending
        self._decisions: dict[CaseKey, tuple[tuple[int, int], CaseDecisions]] = {}
        self._decided: set[CaseKey] = set()
        self._rescore(one.key for one in self.corrections.pending() if with_pending)
        self._recount(journal.by_case)

    @property
    def warnings(self) -> list[str]:
        return self.project.warnings + self.journal.warnings

    @property
    def audit_path(self) -> Path:
        return self.journal.path.with_name(audit.FILE_NAME)

    def detail(self, key: CaseKey) -> CaseDetail:
        if self._with_pending and self.corrections.is_pending(key):
            return self.project.detail(key, self.corrections.of(key).corrected())
        return self.project.detail(key)

    def warm_up(self) -> None:
        """Do now, while loading, what would otherwise slow the first key presses."""
        import_module("filelock")
        for check in self.outcome.checks:
            _ = check.moved, check.field_changes
        _ = self.outcome.causes, self.journal.reviewer

    @cached_property
    def statistics(self) -> "Statistics":
        from evaltui.comparison.statistics import measure  # numpy

        return measure(self.outcome, self.project.prevalence, self.project.spread)

    def decisions(self, case: CaseResult) -> CaseDecisions:
        if case.key not in self.journal.by_case:
            return CaseDecisions(self.journal, case)
        # A case's decisions change only with its own events, or with an undo or a redo.
        stamp = (len(self.journal.by_case[case.key]), self.journal.revision)
        known = self._decisions.get(case.key)
        if known is None or known[0] != stamp or known[1].case is not case:
            known = self._decisions[case.key] = (stamp, CaseDecisions(self.journal, case))
        return known[1]

    @property
    def progress(self) -> tuple[int, int]:
        """How many of the cases that need a decision have one."""
        needed = sum(n for status, n in self.outcome.counts.items() if status in NEEDS_DECISION)
        return len(self._decided), needed

    @property
    def marks(self) -> Counter[str]:
        cases = (self.outcome.cases.get(key) for key in self.journal.by_case)
        return Counter(filter(None, (self.decisions(case).mark for case in cases if case)))

    def gate(self, policy: Policy) -> GateResult:
        def is_excused(case: CaseResult, field: FieldChange | None) -> bool:
            return self.decisions(case).mark_of(field) in ("noise", "waived")

        return run_gate(self.outcome, policy, is_excused)

    def decide(
        self, case: CaseResult, mark: str, note: str = "", *, rest_only: bool = False
    ) -> None:
        """With `rest_only`, a partly decided case keeps the decisions that it has."""
        if not (found := targets(case)):
            raise InputError(f"{case.key} did not move, so there is nothing to decide")
        if rest_only and not (decisions := self.decisions(case)).mark:
            found = [target for target in found if not decisions.of(target)]
        self._decide([(case.key, target) for target in found], mark, note)

    def cause_targets(
        self, cause: Cause, only: CaseKey | None = None
    ) -> list[tuple[CaseKey, Target]]:
        members = cause.members if only is None else {only: cause.members[only]}
        found = []
        for key, fields in members.items():
            case = self.outcome.cases[key]
            # A correction may have rescored the case since the cause was listed.
            current = set(case.fields)
            found += [(key, field_target(field)) for field in fields if field in current]
            found += [(key, whole_target(case))] if case.fingerprint and not fields else []
        return found

    def cause_mark(self, cause: Cause, only: CaseKey | None = None) -> str | None:
        """The gravest mark, once every field of the cause has one."""
        marks = []
        for key in cause.members if only is None else [only]:
            decisions = self.decisions(self.outcome.cases[key])
            for _, target in self.cause_targets(cause, key):
                if (event := decisions.of(target)) is None:
                    return None
                marks.append(event["as"])
        return max(marks, key=MARKS.index, default=None)

    def decide_cause(self, cause: Cause, mark: str, only: CaseKey | None = None) -> None:
        if not (found := self.cause_targets(cause, only)):
            raise InputError("these fields no longer move, so there is nothing to decide")
        self._decide(found, mark, "")

    def _decide(self, found: list[tuple[CaseKey, Target]], mark: str, note: str) -> None:
        extra = {"run": self.project.b.info.name} | ({"note": note} if note else {})
        self._log(
            [
                {"type": "decision", **key._asdict(), "path": target.path, "as": mark}
                | {"reason": target.reason, **extra, **target.fingerprint._asdict()}
                for key, target in found
            ]
        )

    def comment(self, key: CaseKey, note: str) -> None:
        self._log([{"type": "comment", **key._asdict(), "note": note}])

    def _log(self, events: list[Event]) -> None:
        with self.journal.editing():
            self.journal.append(events)
        self._recount(map(case_of, events))

    def correct(self, detail: CaseDetail, edit: Edit) -> None:
        with self.journal.editing():
            self.corrections.add(detail.result.key, edit, detail.expected)
        self._rescore([detail.result.key])

    def write(self, shown: list[Pending] | None = None) -> list[Pending]:
        """Write the corrections that were shown, or all that are pending."""
        return self._settle(self.corrections.write, shown)

    def discard(self, shown: list[Pending] | None = None) -> list[Pending]:
        """Drop the stale corrections or, if none is stale, all of them."""
        pending = self.corrections.pending() if shown is None else shown
        return self._settle(
            self.corrections.discard, [one for one in pending if one.is_stale] or pending
        )

    def _settle(
        self, action: Callable[[list[Pending]], None], shown: list[Pending] | None
    ) -> list[Pending]:
        with self.journal.editing():
            pending = (
                self.corrections.pending()
                if shown is None
                else [self.corrections.of(one.key) for one in shown]
            )
            if not pending:
                raise InputError("no correction is pending")
            if shown is not None and [one.events for one in pending] != [
                one.events for one in shown
            ]:
                raise InputError("the pending corrections changed meanwhile", "Look at them again.")
            action(pending)
        self._rescore(one.key for one in pending)
        return pending

    def undo(self) -> tuple[str, CaseKey]:
        """Take back this reviewer's latest action, even one from before a restart."""
        with self.journal.editing():
            return self._describe(undo_latest(self.journal, self.corrections))

    def redo(self) -> tuple[str, CaseKey]:
        with self.journal.editing():
            return self._describe(redo_latest(self.journal, self.corrections))

    def _describe(self, events: list[Event]) -> tuple[str, CaseKey]:
        """Catch up with an undo or a redo, and say what it was."""
        first, keys = events[0], list(dict.fromkeys(map(case_of, events)))
        (self._recount if first["type"] in ("decision", "comment") else self._rescore)(keys)
        what = f"'{first['as']}'" if first["type"] == "decision" else f"the {first['type']}"
        what += f" on {keys[0] if len(keys) == 1 else count(len(keys), 'case')}"
        is_pending = first["type"] == "write" and self.corrections.is_pending(keys[0])
        return what + "; its corrections are pending again" * is_pending, keys[0]

    def _rescore(self, keys: Iterable[CaseKey]) -> None:
        for key in keys:
            if key in self.outcome.cases:
                self.project.truth.refresh(key)
                self.outcome.replace(self.detail(key).result)
                self.__dict__.pop("statistics", None)
                self._recount([key])

    def _recount(self, keys: Iterable[CaseKey]) -> None:
        for key in set(keys):
            case = self.outcome.cases.get(key)
            if case and case.status in NEEDS_DECISION and self.decisions(case).mark:
                self._decided.add(key)
            else:
                self._decided.discard(key)

"""A comparison under review. The screen and the commands both act through this."""

from collections import Counter
from collections.abc import Iterable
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

        return measure(self.outcome, self.project.prevalence)

    def decisions(self, case: CaseResult) -> CaseDecisions:
        return CaseDecisions(self.journal, case)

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
        latest: dict[CaseKey, CaseDecisions] = {}

        def is_excused(case: CaseResult, field: FieldChange | None) -> bool:
            if case.key not in latest:
                latest.clear()
                latest[case.key] = self.decisions(case)
            return latest[case.key].mark_of(field) in ("noise", "waived")

        return run_gate(self.outcome, policy, is_excused)

    def decide(self, case: CaseResult, mark: str, note: str = "") -> None:
        if not (found := targets(case)):
            raise InputError(f"{case.key} did not move, so there is nothing to decide")
        self._decide([(case.key, target) for target in found], mark, note)

    def cause_targets(
        self, cause: Cause, only: CaseKey | None = None
    ) -> list[tuple[CaseKey, Target]]:
        members = cause.members if only is None else {only: cause.members[only]}
        found = []
        for key, fields in members.items():
            case = self.outcome.cases[key]
            # A correction may have rescored the case since the cause was listed.
            found += [(key, field_target(field)) for field in fields if field in case.fields]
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

    def write(self, keys: Iterable[CaseKey] | None = None) -> list[Pending]:
        """Write the pending corrections, of these cases or of all."""
        with self.journal.editing():
            pending = self._pending(keys)
            self.corrections.write(pending)
        self._rescore(one.key for one in pending)
        return pending

    def discard(self, keys: Iterable[CaseKey] | None = None) -> list[Pending]:
        with self.journal.editing():
            pending = self._pending(keys)
            self.corrections.discard(pending)
        self._rescore(one.key for one in pending)
        return pending

    def _pending(self, keys: Iterable[CaseKey] | None) -> list[Pending]:
        wanted = None if keys is None else set(keys)
        pending = [one for one in self.corrections.pending() if wanted is None or one.key in wanted]
        if not pending:
            raise InputError("no correction is pending")
        return pending

    def undo(self) -> tuple[str, CaseKey]:
        """Take back this reviewer's latest action, even one from before a restart."""
        with self.journal.editing():
            mine = [e for e in self._my_actions() if not self.journal.is_undone(e[0]["action"])]
            if not mine:
                raise InputError("nothing to undo")
            return self._toggle("undo", max(mine, key=lambda events: events[0]["at"]))

    def redo(self) -> tuple[str, CaseKey]:
        with self.journal.editing():
            mine, toggles = self._my_actions(), self.journal.toggles
            newest = max((events[0]["at"] for events in mine), default="")
            undone = [
                (toggles[events[0]["action"]]["at"], index)
                for index, events in enumerate(mine)
                if self.journal.is_undone(events[0]["action"])
            ]
            if not undone or max(undone)[0] < newest:
                raise InputError("nothing to redo")
            return self._toggle("redo", mine[max(undone)[1]])

    def _my_actions(self) -> list[list[Event]]:
        actions = (
            [
                e
                for e in events
                if e["type"] != "written"
                and (e["type"] != "write" or self.corrections.took_effect(e))
            ]
            for events in self.journal.actions.values()
            if events[0]["by"] == self.journal.reviewer
        )
        return [events for events in actions if events]

    def _toggle(self, kind: str, events: list[Event]) -> tuple[str, CaseKey]:
        first = events[0]
        keys = list(dict.fromkeys(map(case_of, events)))
        if first["type"] == "write":
            self.corrections.replay(events, backwards=kind == "undo")
        self.journal.append([{"type": kind, "of": first["action"]}])
        if first["type"] in ("decision", "comment"):
            self._recount(keys)
        else:
            self._rescore(keys)
        what = f"'{first['as']}'" if first["type"] == "decision" else f"the {first['type']}"
        return f"{what} on {keys[0] if len(keys) == 1 else count(len(keys), 'case')}", keys[0]

    def _rescore(self, keys: Iterable[CaseKey]) -> None:
        for key in keys:
            if key in self.outcome.cases:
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

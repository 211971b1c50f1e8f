"""A truth file as its pending corrections would leave it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.model.paths import label
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, digest
from evaltui.review.edits import Edit
from evaltui.review.events import NO_FILE, CorrectionEvent
from evaltui.review.replay import Conflict, Moves, Replay, replay
from evaltui.review.writing.entries import DoesNotFitError, as_a_sheet_holds_it
from evaltui.review.writing.rewriter import outside_strings
from evaltui.review.writing.truth_files import NewBytes, OwnFile, SharedEntry


class Plan(NamedTuple):
    """Where a case's corrections will be written."""

    location: OwnFile | SharedEntry
    new_entry: bytes | None = None
    why_beside: str | None = None  # why the shared file cannot take them


@dataclass(frozen=True)
class Pending:
    """A case's truth as it is on disk, and the corrections that are not yet settled."""

    key: CaseKey
    file: OwnFile
    entry: SharedEntry | None  # where the truth is one file, unless the case's own overrules that
    unsettled: list[CorrectionEvent]
    written: Moves  # what the settled ones did

    @property
    def entry_to_rewrite(self) -> SharedEntry | None:
        """The entry that a correction goes to if it fits there, or None."""
        entry = self.entry
        return entry if entry and entry.is_rewritable and entry.data is not None else None

    @property
    def state(self) -> str:
        """The digest of the case's truth on disk. An entry with no label counts as no file."""
        return state_of(None if self.on_disk() is ABSENT else (self.entry or self.file).data)

    @cached_property
    def replayed(self) -> Replay:
        """What the unsettled corrections do to the truth as it is now."""
        try:
            on_disk = self.on_disk()
        except InputError as error:
            why = f"the file cannot be read: {error.cause}"
            return Replay(ABSENT, conflicts=[Conflict(event, why) for event in self.unsettled])
        return replay(on_disk, self.state, self.unsettled, self.written)

    @cached_property
    def events(self) -> list[CorrectionEvent]:
        """The corrections that wait, conflicts included."""
        return [event for event in self.unsettled if event not in self.replayed.in_file]

    @property
    def conflicts(self) -> list[Conflict]:
        """The corrections that no longer fit the truth."""
        return self.replayed.conflicts

    def on_disk(self) -> Json:
        """Return the expected value without the pending corrections, or ABSENT."""
        return (self.entry or self.file).value()

    def corrected(self) -> Json:
        """Return the expected value with every correction that is no conflict."""
        return self.replayed.value if self.replayed.edits else self.on_disk()

    def as_written(self, shown: Json, edit: Edit) -> Edit:
        """Return the edit to log for a requested one: the same, as the file can hold it."""
        edit, entry = outside_strings(shown, edit), self.entry_to_rewrite
        return as_a_sheet_holds_it(entry.form, shown, edit) if entry else edit

    @cached_property
    def plan(self) -> Plan:
        """Where the corrections will go: into the case's entry if they fit, else its own file."""
        if self.entry is None:
            return Plan(self.file)
        if not self.replayed.edits:
            return Plan(self.entry, self.entry.data)
        try:
            return Plan(self.entry, self.entry.rewritten(self.replayed.edits))
        except DoesNotFitError as error:
            return Plan(self.file, why_beside=f"{self.entry.path.name} {error}")

    @property
    def path(self) -> Path:
        """The file that a write would change."""
        return self.plan.location.path

    def new_bytes(self) -> NewBytes:
        """Return the case's file or entry with the corrections made."""
        data = self.plan.new_entry or self.file.rewritten(self.replayed.edits, self.corrected())
        return NewBytes(self.key, self.plan.location, data)


def state_of(data: bytes | None) -> str:
    """Return the digest that events hold for a file's or an entry's bytes, or for no file."""
    return NO_FILE if data is None else digest(data)


def without_conflicts(pending: list[Pending]) -> list[Pending]:
    """Return the cases that can be written. Raises InputError if a conflict holds back each."""
    if not (ready := [one for one in pending if not one.conflicts]):
        raise conflict_error(pending)
    return ready


def conflict_error(pending: list[Pending]) -> InputError:
    """Return the error that tells of these cases, which all have conflicts."""
    first = pending[0].conflicts[0]
    more = f"; {count(len(pending), 'case')} in all have conflicts" if len(pending) > 1 else ""
    whose = f"{pending[0].key.shown} was " if pending[0].entry else ""
    return InputError(
        f"{whose}not written, as it changed on disk or by another correction:"
        f" {label(first.event.path)}: {first.why}{more}",
        "Discard the conflicts, and correct again what is still wrong.",
        str(pending[0].path),
    )

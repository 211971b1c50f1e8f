"""Corrections to the ground truth: pending in the journal, until they are written."""

from typing import NamedTuple

from evaltui.model import limits
from evaltui.model.alternatives import malformed_any
from evaltui.model.errors import InputError
from evaltui.model.paths import Move
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, equal, fingerprint, json_text
from evaltui.review.edits import Edit, apply, change_of
from evaltui.review.events import (
    NO_FILE,
    AppliedEvent,
    CaseEvent,
    CorrectionEvent,
    DiscardEvent,
    InFileEvent,
    SettlingEvent,
    WriteEvent,
    WrittenEvent,
)
from evaltui.review.journal import Journal
from evaltui.review.pending import Pending, state_of, without_conflicts
from evaltui.review.replay import Conflict, Moves
from evaltui.review.writing.truth_files import (
    NewBytes,
    OwnFile,
    Replacement,
    SharedEntry,
    own_file,
    ready_to_replace,
    replacing,
    shared_entry,
    writable_target,
)
from evaltui.sources.truth_file.truth_file import TruthFile, truth_file_of
from evaltui.sources.truth_folder import Truth


class FileChangedError(InputError):
    """A write or a rule cannot be undone, or redone, until its file is as the journal left it."""


class Correction(NamedTuple):
    """An edit that is ready to be logged."""

    key: CaseKey
    edit: Edit
    shown: Json  # the expected value that it was made for
    from_runs: list[str]  # the names of the runs that have the new value


class Corrections:
    """The corrections to one ground truth. Call what logs an event while `Journal.editing`."""

    def __init__(self, journal: Journal, truth: Truth) -> None:
        self._journal = journal
        self._truth = truth
        # Truth files in one folder share a review file, and may have the same ids.
        self._truth_name = truth.root.name if isinstance(truth, TruthFile) else None
        self._replayed: dict[CaseKey, Pending] = {}  # kept, as a replay reads every list item

    def of(self, key: CaseKey) -> Pending:
        """Return the case's truth as it is now, with the corrections that no event has settled."""
        journal, file = self._journal, own_file(self._truth, key)
        entry = shared_entry(self._truth, key) if file.data is None else None
        writes = filter(self.took_effect, journal.events(key, WriteEvent))
        in_file: list[InFileEvent] = [*writes, *journal.events(key, AppliedEvent)]
        in_file.sort(key=lambda event: event.at)
        settling = [*in_file, *journal.events(key, DiscardEvent)]
        settled = {action for event in settling for action in event.corrections}
        unsettled = [
            event
            for event in journal.events(key, CorrectionEvent)
            if event.truth == self._truth_name and event.action not in settled
        ]
        written = {action: Move(*move) for event in in_file for action, move in event.moves.items()}
        pending = Pending(key=key, file=file, entry=entry, unsettled=unsettled, written=written)
        if not unsettled:
            self._replayed.pop(key, None)
            return pending
        known = self._replayed.get(key)  # once, as another thread may drop it
        if known is not None and known == pending:
            return known
        self._replayed[key] = pending
        return pending

    def pending(self) -> list[Pending]:
        """Return each case that has a pending correction, in the order of their keys."""
        return [one for one in self._corrected_cases() if one.events]

    def is_corrected(self, key: CaseKey) -> bool:
        """Return whether a correction to the case was ever logged. It reads no file."""
        return any(isinstance(e, CorrectionEvent) for e in self._journal.by_case.get(key, ()))

    def is_pending(self, key: CaseKey) -> bool:
        """Return whether the case has a correction that is yet to be written."""
        return self.is_corrected(key) and bool(self.of(key).events)

    def conflicts(self, key: CaseKey) -> list[Conflict]:
        """Return the case's pending corrections that no longer fit its truth."""
        return self.of(key).conflicts if self.is_pending(key) else []

    def moves(self, key: CaseKey, *, with_pending: bool) -> Moves:
        """Return how corrections have renamed the case's list items, or will have."""
        if not self.is_corrected(key):
            return {}
        pending = self.of(key)
        if not pending.unsettled:
            return pending.written
        counted = pending.unsettled if with_pending else pending.replayed.in_file
        return pending.written | _moves_of(counted, pending)

    def took_effect(self, write: WriteEvent) -> bool:
        """Return whether a write reached this truth.

        It is logged before the file is replaced. If a kill came between, the file tells.
        """
        if write.truth != self._truth_name:
            return False
        events = self._journal.by_case[write.key]
        is_confirmed = any(isinstance(e, WrittenEvent) and e.action == write.action for e in events)
        return is_confirmed or state_of(self._location_of(write).data) == write.result

    def applied(self) -> list[AppliedEvent]:
        """Return the events to log for corrections that reached their file another way."""
        return [
            AppliedEvent(*one.key, corrections=_actions(found), moves=_stored_moves(found, one))
            for one in self._corrected_cases()
            if one.unsettled and (found := one.replayed.in_file)
        ]

    def renamed_truth_warnings(self) -> list[str]:
        """Return a warning for each truth file that has pending corrections, but is gone."""
        journal = self._journal
        events = [event for own in journal.actions.values() for event in own]
        settled = {one for e in events if isinstance(e, SettlingEvent) for one in e.corrections}
        waiting = (e for e in events if isinstance(e, CorrectionEvent) and e.action not in settled)
        names = {e.truth for e in waiting if e.truth and not journal.is_undone(e.action)}
        return [
            f"{journal.path} holds unwritten corrections to {name}, which is not beside this"
            " ground truth; if it was renamed, name it so again to write them"
            for name in sorted(names)
            if not truth_file_of(self._truth.root.parent / name).exists()
        ]

    def as_shown(self, key: CaseKey, shown: Json) -> Pending:
        """Return the case like `of`. Raises unless it is writable, and as the reviewer saw it."""
        self._truth.refresh(key)
        pending = self.of(key)
        current = pending.corrected()
        if current is not ABSENT and not equal(current, shown):
            raise InputError(
                "changed on disk since it was shown", "Reload and try again.", str(pending.path)
            )
        writable_target(self._truth, (pending.entry_to_rewrite or pending.file).path)
        return pending

    def add(self, correction: Correction, batch: str | None = None) -> None:
        """Log a correction as pending. Raises InputError if it cannot be made."""
        key, edit, shown, from_runs = correction
        pending = self.as_shown(key, shown)
        current = pending.corrected()
        edit = pending.as_written(shown, edit)
        changed = apply(shown, edit)
        if error := malformed_any(changed, "after this correction"):
            raise error
        if excess := limits.excess(changed):
            raise InputError(f"the expected value would be past a limit: {excess}")
        if shown is not ABSENT and current is not ABSENT and equal(changed, shown):
            raise InputError("the ground truth already says that")
        if current is ABSENT:  # a new file starts from the whole value
            edit = Edit("set", "", json_text(changed))
        change = change_of(shown if current is ABSENT else current, edit)
        events: list[CaseEvent] = [
            CorrectionEvent(
                *key,
                op=edit.op,
                path=edit.path,
                before=None if change.before is ABSENT else json_text(change.before),
                after=edit.text,
                place=change.move.before,
                becomes=change.move.after,
                length=change.length,
                saw=list(self.moves(key, with_pending=True)),
                base=pending.state,
                value=fingerprint(changed),
                truth=self._truth_name,
                from_runs=from_runs or None,
                batch=batch,
            )
        ]
        # Correcting the value that a conflict is about settles that conflict.
        if settled := [one.event for one in pending.conflicts if one.path == edit.path]:
            events.append(DiscardEvent(*key, corrections=_actions(settled)))
        self._journal.append(events)

    def discard(self, shown: list[Pending] | None) -> list[Pending]:
        """Drop the conflicts or, if there is none, all corrections. Return those cases."""
        pending = self._still_pending(shown)
        pending = [one for one in pending if one.conflicts] or pending
        dropped = {one.key: [c.event for c in one.conflicts] or one.events for one in pending}
        self._journal.append(
            [DiscardEvent(*key, corrections=_actions(own)) for key, own in dropped.items()]
        )
        return pending

    def write(self, shown: list[Pending] | None) -> list[Pending]:
        """Write the cases that were shown, or all, but for those with a conflict. Return them."""
        pending = without_conflicts(self._still_pending(shown))
        by_key, action = {one.key: one for one in pending}, None
        for file in ready_to_replace(self._truth, [one.new_bytes() for one in pending]):
            with replacing(self._truth, file):
                writes = [self._write_event(by_key[part.key], part) for part in file.parts]
                action = self._journal.append(writes, action)
            self._journal.append([WrittenEvent(*part.key) for part in file.parts], action)
        return pending

    def restored_files(self, writes: list[WriteEvent], *, backwards: bool) -> list[Replacement]:
        """Return the files as they would be with logged writes redone or, backwards, undone.

        Raises FileChangedError if a case has changed since.
        """
        parts = []
        for write in writes:
            start, end = (write.result, write.base) if backwards else (write.base, write.result)
            location = self._location_of(write)
            data = location.data
            if state_of(data) == end:
                continue
            restored = None if end == NO_FILE else _spliced(data or b"", write, backwards)
            fits = state_of(data) == start and state_of(restored) == end
            if not fits or self._would_hide_an_edit(write, backwards=backwards):
                whose = f"{write.key.shown} " if self._truth_name else ""
                raise FileChangedError(
                    f"{whose}changed on disk since that write",
                    "It was left as it is. Restore it and try again, or undo once more to go"
                    " further back.",
                    str(location.path),
                )
            parts.append(NewBytes(write.key, location, restored))
        return ready_to_replace(self._truth, parts)

    def replace_files(self, files: list[Replacement]) -> None:
        """Put the result of `restored_files` on disk."""
        for file in files:
            with replacing(self._truth, file):
                pass  # the caller logs the undo or the redo

    def _corrected_cases(self) -> list[Pending]:
        return [self.of(key) for key in sorted(self._journal.by_case) if self.is_corrected(key)]

    def _still_pending(self, shown: list[Pending] | None) -> list[Pending]:
        """Return the cases that were shown, or all. Raises if their corrections have changed."""
        pending = self.pending() if shown is None else [self.of(one.key) for one in shown]
        for now, then in zip(pending, shown or (), strict=False):
            if (now.events, now.conflicts) != (then.events, then.conflicts):
                raise InputError("the pending corrections changed meanwhile", "Look at them again.")
        if not pending:
            raise InputError("no correction is pending")
        return pending

    def _location_of(self, write: WriteEvent) -> OwnFile | SharedEntry:
        entry = shared_entry(self._truth, write.key) if write.in_entry else None
        return entry or own_file(self._truth, write.key)

    def _write_event(self, pending: Pending, part: NewBytes) -> WriteEvent:
        old, new = part.location.data, part.data
        offset, before, after = _changed_lines(old or b"", new or b"")
        in_entry = part.location is pending.entry
        return WriteEvent(
            *pending.key,
            corrections=_actions(pending.events),
            moves=_stored_moves(pending.events, pending),
            before=before,
            after=after,
            offset=offset,
            base=state_of(old),
            result=state_of(new),
            truth=self._truth_name,
            in_entry=in_entry,
            overrules=state_of(pending.entry.data) if pending.entry and not in_entry else None,
        )

    def _would_hide_an_edit(self, write: WriteEvent, *, backwards: bool) -> bool:
        """An entry and the file that overrules it are one case's truth, so both must be as then."""
        if write.in_entry:
            return own_file(self._truth, write.key).data is not None
        if backwards or write.overrules is None:
            return False
        entry = shared_entry(self._truth, write.key)
        return entry is not None and state_of(entry.data) != write.overrules


def _actions(corrections: list[CorrectionEvent]) -> list[str]:
    return [event.action for event in corrections]


def _moves_of(corrections: list[CorrectionEvent], pending: Pending) -> Moves:
    actions = set(_actions(corrections))
    return {action: move for action, move in pending.replayed.moves.items() if action in actions}


def _stored_moves(corrections: list[CorrectionEvent], pending: Pending) -> dict[str, list[str]]:
    return {action: list(move) for action, move in _moves_of(corrections, pending).items()}


def _changed_lines(old_data: bytes, new_data: bytes) -> tuple[int, str, str]:
    """Return where the lines that differ start, and their text before and after."""
    old, new = old_data.decode().splitlines(True), new_data.decode().splitlines(True)
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    before, after = ("".join(lines[head : len(lines) - tail]) for lines in (old, new))
    return sum(map(len, old[:head])), before, after


def _shared_start(one: list[str], other: list[str]) -> int:
    """Return how many lines are equal before the first that differs."""
    for index, (line, other_line) in enumerate(zip(one, other, strict=False)):
        if line != other_line:
            return index
    return min(len(one), len(other))


def _spliced(data: bytes, write: WriteEvent, backwards: bool) -> bytes:
    """Return the bytes with a write's lines put in or, backwards, taken out."""
    old, new = (write.after, write.before) if backwards else (write.before, write.after)
    text, at = data.decode(errors="replace"), write.offset
    return (text[:at] + new + text[at + len(old) :]).encode()

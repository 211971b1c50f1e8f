"""Corrections to the ground truth: pending in the journal, until they are written."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from operator import eq
from pathlib import Path

from evaltui.model import limits
from evaltui.model.errors import InputError
from evaltui.model.paths import lookup
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, equal, fingerprint, json_text
from evaltui.review.edits import Edit, apply
from evaltui.review.events import Event, case_of
from evaltui.review.journal import Journal
from evaltui.review.pending import NO_FILE, Pending, state_of
from evaltui.sources.durable import replace_file
from evaltui.sources.truth import Truth, parse_truth


class Corrections:
    def __init__(self, journal: Journal, truth: Truth) -> None:
        self._journal = journal
        self._truth = truth

    def _read(self, key: CaseKey) -> bytes | None:
        try:
            return self._truth.path(key).read_bytes()
        except FileNotFoundError:
            return None

    def took_effect(self, write: Event) -> bool:
        """A write is logged before the file is replaced. If a kill came between, the file tells."""
        key = case_of(write)
        confirmations = (e for e in self._journal.by_case[key] if e["type"] == "written")
        confirmed = any(event["action"] == write["action"] for event in confirmations)
        return confirmed or state_of(self._read(key)) == write["result"]

    def _unsettled(self, key: CaseKey) -> list[Event]:
        if not (events := self._journal.standing(key, "correction")):
            return []
        settled = self._journal.standing(key, "discard") + [
            write for write in self._journal.standing(key, "write") if self.took_effect(write)
        ]
        done = [action for event in settled for action in event["corrections"]]
        return [event for event in events if event["action"] not in done]

    def _waiting(self, key: CaseKey) -> list[Event]:
        """Corrections that reached the file another way, as by `git apply`, wait no longer."""
        events = self._unsettled(key)
        if events and (data := self._read(key)) and events[-1]["base"] != state_of(data):
            with suppress(InputError):  # a broken file is simply a changed one
                if events[-1].get("value") == fingerprint(parse_truth(data, "")):
                    return []
        return events

    def of(self, key: CaseKey) -> Pending:
        data = self._read(key) if self._truth.has(key) or key in self._journal.by_case else None
        return Pending(key, self._truth.path(key), data, self._waiting(key))

    def is_waiting(self, correction: Event) -> bool:
        return correction in self._waiting(case_of(correction))

    def is_pending(self, key: CaseKey) -> bool:
        return bool(self._waiting(key))

    def pending(self) -> list[Pending]:
        return [self.of(key) for key in sorted(self._journal.by_case) if self._waiting(key)]

    def add(self, key: CaseKey, edit: Edit, shown: Json) -> None:
        """`shown` is the expected value that the reviewer was looking at."""
        self._truth.refresh(key)
        pending = self.of(key)
        current = pending.corrected()
        if current is not ABSENT and not equal(current, shown):
            raise InputError(
                "changed on disk since it was shown", "Reload and try again.", str(pending.path)
            )
        if pending.is_stale:
            pending.new_bytes()
        self._writable(pending.path)
        changed = apply(shown, edit)
        if excess := limits.excess(changed):
            raise InputError(f"the expected value would be past a limit: {excess}")
        if shown is not ABSENT and current is not ABSENT and equal(changed, shown):
            raise InputError("the ground truth already says that")
        if current is ABSENT:  # a new file starts from the whole value
            edit = Edit("set", "", json_text(changed))
        before = ABSENT if edit.op == "insert" else lookup(shown, edit.path)
        event = {"type": "correction", **key._asdict(), "op": edit.op, "path": edit.path}
        values = {"before": None if before is ABSENT else json_text(before), "after": edit.text}
        states = {"base": state_of(pending.data), "value": fingerprint(changed)}
        applied = [] if pending.events else self._unsettled(key)
        tidying = [_settling("discard", replace(pending, events=applied))] * bool(applied)
        self._journal.append([event | values | states, *tidying])

    def discard(self, pending: list[Pending]) -> None:
        self._journal.append([_settling("discard", one) for one in pending])

    def write(self, pending: list[Pending]) -> None:
        """Every file is checked before any is touched."""
        plans = [(one, self._writable(one.path), one.new_bytes()) for one in pending]
        action = None
        for one, target, data in plans:
            if self._read(one.key) != one.data:
                raise InputError("changed on disk just now", "It was not written.", str(one.path))
            states = {"base": state_of(one.data), "result": state_of(data)}
            event = _settling("write", one) | _splice(one.data or b"", data) | states
            action = self._journal.append([event], action)
            target.parent.mkdir(parents=True, exist_ok=True)
            replace_file(target, data)
            self._truth.refresh(one.key)
            self._journal.append([{"type": "written", **one.key._asdict()}], action)

    def replay(self, writes: list[Event], *, backwards: bool) -> None:
        """Undo or redo logged writes, if the files are still as the log left them."""
        start, end = ("result", "base") if backwards else ("base", "result")
        plans = []
        for write in writes:
            key = case_of(write)
            data, path = self._read(key), self._truth.path(key)
            if state_of(data) == write[end]:
                continue
            old, new = (
                (write["after"], write["before"])
                if backwards
                else (write["before"], write["after"])
            )
            text, at = (data or b"").decode(errors="replace"), write["offset"]
            restored = (
                None
                if write[end] == NO_FILE
                else (text[:at] + new + text[at + len(old) :]).encode()
            )
            if state_of(data) != write[start] or state_of(restored) != write[end]:
                raise InputError(
                    "changed on disk since that write",
                    "It was left as it is. Undo again to go further back.",
                    str(path),
                )
            plans.append((key, self._writable(path), restored))
        for key, target, restored in plans:
            if restored is None:
                target.unlink()
            else:
                replace_file(target, restored)
            self._truth.refresh(key)

    def _writable(self, path: Path) -> Path:
        target = path.resolve()
        if not target.is_relative_to(self._truth.root.resolve()):
            raise InputError(
                "a link leads outside the ground-truth folder", "Edit it by hand.", str(path)
            )
        if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise InputError("the file is read-only", "Make it writable first.", str(path))
        return target


def _settling(kind: str, pending: Pending) -> Event:
    actions = [event["action"] for event in pending.events]
    return {"type": kind, **pending.key._asdict(), "corrections": actions}


def _splice(old_data: bytes, new_data: bytes) -> Event:
    """The lines that differ, before and after: enough to read the change and to reverse it."""
    old, new = old_data.decode().splitlines(True), new_data.decode().splitlines(True)
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    before, after = ("".join(lines[head : len(lines) - tail]) for lines in (old, new))
    return {"before": before, "after": after, "offset": sum(map(len, old[:head]))}


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))

"""The lines of evaltui-review.jsonl: what each type of event holds, and how it is written."""

import json
import re
from functools import cached_property
from typing import Any

from evaltui.model import own_json
from evaltui.model.errors import InputError
from evaltui.model.records import CaseKey

VERSION = 1
MARKS = ("noise", "waived", "real")  # gravest last
EVENT_START = re.compile(rb'\{"type":"(?:decision|comment|correction)"')  # of a file's first line
Event = dict[str, Any]
# What a decision is on: a field's path, and the fingerprints of its expected and actual values.
Target = tuple[str, tuple[str, str]]

_CASE: dict[str, type] = {"check": str, "case": str}
_REQUIRED: dict[str, dict[str, type]] = {
    "decision": {**_CASE, "path": str, "as": str, "expected": str, "actual": str},
    "comment": {**_CASE, "note": str},
    "correction": {**_CASE, "op": str, "path": str, "after": str, "base": str},
    "discard": {**_CASE, "corrections": list},
    "write": {**_CASE, "corrections": list, "offset": int, "before": str, "after": str,
              "base": str, "result": str},
    "written": _CASE,
    "undo": {"of": str},
    "redo": {"of": str},
    "keep": {"of": str},  # a write that could not be undone, and that undo now steps over
}  # fmt: skip


class Targets(dict[Target, str]):
    """Each with its reason. Never changed once it is made."""

    @cached_property
    def encoded(self) -> bytes:
        """A JSON list of what differs from one of their lines to the next."""
        return own_json.dumps_exactly(
            [
                {"path": path, "reason": reason, "expected": expected, "actual": actual}
                for (path, (expected, actual)), reason in self.items()
            ]
        )


def case_of(event: Event) -> CaseKey:
    return CaseKey(event["check"], event["case"])


def decision_lines(key: CaseKey, targets: Targets, shared: Event) -> bytes:
    """One line for each target. What they share is spliced in, since there may be thousands."""
    head = own_json.dumps_exactly({"type": "decision", **key._asdict()})[:-1] + b","
    tail = b"," + own_json.dumps_exactly(shared)[1:] + b"\n"
    # No string can hold this, since a quote inside one is escaped.
    body = targets.encoded[2:-2].replace(b'},{"path":', tail + head + b'"path":')
    return b"".join((head, body, tail))


def read_event(line: bytes, where: str) -> Event | None:
    """None if the line is torn or damaged."""
    if b"\x00" in line.strip(b"\x00"):
        raise InputError("not UTF-8 text", "Save the review file as UTF-8.", where)
    try:
        event = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    version = event.get("version") if isinstance(event, dict) else None
    if type(version) is int and version > VERSION:
        raise InputError("written by a newer evaltui", "Upgrade evaltui.", where)
    if not (version and (required := _REQUIRED.get(str(event.get("type"))))):
        return None
    wanted = {"at": str, "by": str, "action": str, **required}
    is_whole = all(type(event.get(key)) is kind for key, kind in wanted.items())
    return event if is_whole and event.get("as", "real") in MARKS else None

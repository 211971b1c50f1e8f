"""The lines of evaltui-review.jsonl: a class for each type of event, its reader and its writer.

A line holds its event's fields in the order in which they are declared here, and may lack those
that have a default.
"""

import json
import re
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Literal, get_args, get_origin

from evaltui.comparison.results import DecisionKey
from evaltui.model import own_json
from evaltui.model.errors import InputError
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json

VERSION = 2
EXCUSES = ("noise", "waived")  # the marks that let a case through the gate
MARKS = (*EXCUSES, "real")  # gravest last
NO_FILE = "none"  # in place of the digest of a truth file
FIRST_LINE = re.compile(rb'\{"type":"(?:decision|comment|correction|label|rule)"')

# What a decision is on: a field's place, and the fingerprints of its expected and actual values.
Target = tuple[str, str, str]
Operation = Literal["set", "insert", "delete"]
_OPERATIONS = get_args(Operation)


@dataclass(frozen=True, kw_only=True)
class Event:
    """Who did something, and when. The journal fills these in, and they end each line."""

    by: str = ""
    at: str = ""
    action: str = ""  # an id that the events of one key press share, and that undo refers to
    version: int = VERSION


@dataclass(frozen=True)
class CaseEvent(Event):
    """Something that was done to a case, and that can be undone."""

    check: str
    case: str

    @property
    def key(self) -> CaseKey:
        return CaseKey(self.check, self.case)


@dataclass(frozen=True, kw_only=True)
class DecisionEvent(CaseEvent):
    """A mark on fields of one case. The file has a line for each of its targets."""

    targets: dict[Target, str]  # each with the path that was on show
    mark: str
    run: str | None = None  # B's name
    note: str | None = None
    # The actions that the reviewer knew of: decisions that this replaces, and corrections.
    saw: list[str] | None = None
    repeats: Json = None  # from its first line, if it was read from the file


@dataclass(frozen=True, kw_only=True)
class CommentEvent(CaseEvent):
    """A note on a case."""

    note: str


@dataclass(frozen=True, kw_only=True)
class CorrectionEvent(CaseEvent):
    """An edit to an expected value. It is pending until a `SettlingEvent` names it."""

    op: Operation
    path: str
    before: str | None  # as JSON, or None if there was no value
    after: str
    place: str | None = None  # the path, with list items named by their values
    becomes: str | None = None  # the place afterwards
    length: int = 0  # of its list beforehand, for a list item
    saw: list[str] | None = None  # the corrections that were in effect
    base: str  # the digest of the case's truth on disk
    value: str | None = None  # the fingerprint of the whole expected value afterwards
    truth: str | None = None  # the file's name, where the truth is one file
    from_runs: list[str] | None = None  # the runs that had the new value
    batch: str | None = None  # the corrections of one batch are one step to undo


@dataclass(frozen=True, kw_only=True)
class LabelEvent(CaseEvent):
    """Fields were settled in a case that has no truth yet. The latest word on a field holds."""

    values: dict[str, str | None]  # by path, as JSON, or None for a field that is dropped
    from_runs: list[str] | None = None  # the runs that these were taken from


@dataclass(frozen=True, kw_only=True)
class SettlingEvent(CaseEvent):
    """The end of some corrections' wait."""

    corrections: list[str]  # their actions


class DiscardEvent(SettlingEvent):
    """Corrections were dropped."""


@dataclass(frozen=True, kw_only=True)
class InFileEvent(SettlingEvent):
    """Corrections reached the truth file."""

    moves: dict[str, list[str]] = field(default_factory=dict)  # each one's place before and after


class AppliedEvent(InFileEvent):
    """Corrections were found in the truth file, as after `git apply`."""


@dataclass(frozen=True, kw_only=True)
class WriteEvent(InFileEvent):
    """Corrections are about to be written. It holds enough to reverse that."""

    before: str  # the lines that change
    after: str
    offset: int  # where they start, in characters
    base: str  # the digest of the case's truth before
    result: str  # and after
    truth: str | None = None  # the file's name, where the truth is one file
    in_entry: bool = False  # the digests and the offset are those of the case's entry in that file
    overrules: str | None = None  # the digest of an entry that this write's new file overrules


class WrittenEvent(CaseEvent):
    """The `WriteEvent` of the same action has replaced its file."""


@dataclass(frozen=True, kw_only=True)
class RuleEvent(CaseEvent):
    """A [[rule]] table was added to the config. Its check and case are empty."""

    table: str
    made_file: bool = False  # there was no config before it


@dataclass(frozen=True, kw_only=True)
class ToggleEvent(Event):
    """Says whether an earlier action counts. The latest one for that action holds."""

    of: str
    made_file: bool = False  # there was no config before this rule was redone


class UndoEvent(ToggleEvent):
    """The action was taken back."""


class RedoEvent(ToggleEvent):
    """The action counts again."""


class KeepEvent(ToggleEvent):
    """Undo steps over the action, for as long as it cannot be taken back."""


_CLASSES: dict[str, type[CaseEvent | ToggleEvent]] = {
    "decision": DecisionEvent,
    "comment": CommentEvent,
    "correction": CorrectionEvent,
    "label": LabelEvent,
    "discard": DiscardEvent,
    "applied": AppliedEvent,
    "write": WriteEvent,
    "written": WrittenEvent,
    "rule": RuleEvent,
    "undo": UndoEvent,
    "redo": RedoEvent,
    "keep": KeepEvent,
}
TYPE_NAMES: dict[type[Event], str] = {kind: name for name, kind in _CLASSES.items()}
_KEYS = {"mark": "as", "from_runs": "from"}  # stored under a name that Python reserves


class Targets(dict[Target, tuple[DecisionKey, str]]):
    """What a mark is about to be put on, each with its reason. It is never changed once made."""

    @cached_property
    def encoded(self) -> list[bytes]:
        """What differs from one of their lines to the next: a JSON object without its braces."""
        return [own_json.dumps_exactly(_target_keys(*what))[1:-1] for what in self.values()]

    @cached_property
    def paths(self) -> dict[Target, str]:
        """Each target with its path, as a `DecisionEvent` holds them."""
        return {target: decision_key.path for target, (decision_key, _) in self.items()}


def read_event(data: bytes, where: str) -> CaseEvent | ToggleEvent | None:
    """Return a line's event, or None if the line is torn or damaged.

    Raises InputError if it is not UTF-8, or of a newer version.
    """
    if b"\x00" in data.strip(b"\x00"):
        raise InputError("not UTF-8 text", "Save the review file as UTF-8.", where)
    try:
        line = json.loads(data.decode())
    except (ValueError, RecursionError):
        return None
    version = line.get("version") if isinstance(line, dict) else None
    if type(version) is int and version > VERSION:
        raise InputError("written by a newer evaltui", "Upgrade evaltui.", where)
    if not (version and (type_name := str(line.get("type"))) in _CLASSES):
        return None
    if type_name == "decision":
        line["targets"] = _read_target(line)
    values = {}
    for name, key, types, is_required in _fields_of(type_name):
        if is_required or key in line:
            values[name] = value = line.get(key)
            if type(value) not in types:
                return None
    event = _CLASSES[type_name](**values)
    return event if _is_well_formed(event) else None


def event_line(event: Event) -> bytes:
    """Return the line that stores an event other than a decision."""
    return own_json.dumps_exactly(_as_line(event)) + b"\n"


def decision_lines(event: DecisionEvent, targets: Targets) -> bytes:
    """Return a line for each target. What they share is encoded once, as there may be thousands."""
    shared = _as_line(event)
    del shared["targets"]
    start = {key: shared.pop(key) for key in ("type", "check", "case")}
    head = own_json.dumps_exactly(start)[:-1] + b","
    tail = b"," + own_json.dumps_exactly(shared)[1:] + b"\n"
    parts = list(targets.encoded)
    parts[0] = head + parts[0]
    parts[-1] += tail
    return (tail + head).join(parts)  # the only copy of what may be megabytes


@cache
def _fields_of(type_name: str) -> list[tuple[str, str, tuple[type, ...], bool]]:
    """Return each field's name, its key in the line, its types, and whether it is required.

    They come in the order of the line, as plain tuples, which unpack faster than named ones.
    """
    stamp = fields(Event)
    found = []
    for one in (*fields(_CLASSES[type_name])[len(stamp) :], *stamp):
        is_required = one in stamp or one.default is one.default_factory is MISSING
        key = _KEYS.get(one.name, one.name)
        found.append((one.name, key, _json_types(one.type), is_required))
    return found


def _json_types(hint: Json) -> tuple[type, ...]:
    """`list[str] | None` gives `(list, NoneType)`."""
    if hint is Json:
        return (str, int, float, bool, NoneType, list, dict)
    if hint is Operation:
        return (str,)
    options = get_args(hint) if isinstance(hint, UnionType) else [hint]
    return tuple(get_origin(option) or option for option in options)


def _is_well_formed(event: Event) -> bool:
    """Check what the types of its fields do not say."""
    if isinstance(event, DecisionEvent):
        return event.mark in MARKS
    if isinstance(event, CorrectionEvent):
        return event.op in _OPERATIONS
    if isinstance(event, LabelEvent):
        return all(type(value) in (str, NoneType) for value in event.values.values())
    if isinstance(event, InFileEvent):
        moves = event.moves.values()
        return all(type(move) is list and list(map(type, move)) == [str, str] for move in moves)
    return True


def _as_line(event: Event) -> dict[str, Json]:
    line: dict[str, Json] = {"type": TYPE_NAMES[type(event)]}
    for name, key, _, is_required in _fields_of(line["type"]):
        value = getattr(event, name)
        if is_required or not (value is None or value is False or value is ABSENT):
            line[key] = value
    return line


def _read_target(line: dict[str, Json]) -> dict[Target, str] | None:
    """Return the one target of a decision's line with its path, or None if it is damaged."""
    path, expected, actual = line.get("path"), line.get("expected"), line.get("actual")
    place = line.get("place", path)
    if type(path) is str and type(place) is str and type(expected) is str and type(actual) is str:
        return {(place, expected, actual): path}
    return None


def _target_keys(decision_key: DecisionKey, reason: str) -> dict[str, Json]:
    """The values are for people to read. Only the place and the fingerprints are matched."""
    keys: dict[str, Json] = {"path": decision_key.path, "reason": reason}
    keys |= _unless_absent("expected_value", decision_key.expected_value)
    keys |= _unless_absent("actual_value", decision_key.actual_value)
    if decision_key.repeats:
        keys["repeats"] = [
            {"times": times} | _unless_absent("value", value)
            for value, times in decision_key.repeats
        ]
    if decision_key.place != decision_key.path:
        keys["place"] = decision_key.place
    return keys | {"expected": decision_key.expected, "actual": decision_key.actual}


def _unless_absent(key: str, value: Json) -> dict[str, Json]:
    return {} if value is ABSENT else {key: own_json.strict(value)}

"""First labels: a case's truth is built from the outputs, one settled field at a time.

What is settled lies in the journal. The truth is written once no field is open.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from evaltui.engine.workspace import Workspace
from evaltui.model.decode import parse
from evaltui.model.errors import InputError
from evaltui.model.paths import child, list_index, parent, steps
from evaltui.model.records import CaseKey, natural_order
from evaltui.model.values import ABSENT, Json, equal, is_branch, json_text
from evaltui.review.corrections import Correction
from evaltui.review.edits import Edit
from evaltui.review.events import CorrectionEvent, LabelEvent, WriteEvent, WrittenEvent
from evaltui.review.session import Review
from evaltui.scoring.leaves import LeafJudge
from evaltui.scoring.replies import as_structure
from evaltui.scoring.schema import CheckSchema
from evaltui.scoring.scorer import score
from evaltui.scoring.tree import Node


class Field(NamedTuple):
    """One value to settle. A list's items are numbered as they will stand in the truth."""

    path: str
    given: tuple[Json, ...]  # by each run that has an output; ABSENT where that lacks the field

    @property
    def is_disputed(self) -> bool:
        return not all(equal(self.given[0], other) for other in self.given[1:])


@dataclass
class Draft:
    """One case's outputs as fields, with what has been settled."""

    key: CaseKey
    runs: list[str]  # the names of those that have an output
    holders: dict[str, type] = field(default_factory=dict)  # list or dict, by path
    fields: list[Field] = field(default_factory=list)
    settled: dict[str, Json] = field(default_factory=dict)  # by path; ABSENT is a dropped field
    from_runs: list[str] = field(default_factory=list)

    @property
    def open_fields(self) -> list[Field]:
        return [one for one in self.fields if one.path not in self.settled]

    def value(self, path: str = "") -> Json:
        """Return the truth that the settled fields make, or ABSENT while any is open."""
        if path == "" and self.open_fields:
            return ABSENT
        if path not in self.holders:
            return self.settled[path]
        values = {steps(part)[-1]: self.value(part) for part in self._parts[path]}
        kept = {step: value for step, value in values.items() if value is not ABSENT}
        if self.holders[path] is list:
            return list(kept.values())
        is_item = bool(path) and self.holders[parent(path)] is list
        return ABSENT if is_item and not kept else kept

    @cached_property
    def _parts(self) -> dict[str, dict[str, None]]:
        parts: dict[str, dict[str, None]] = {path: {} for path in self.holders}
        for one in self.fields:
            path = one.path
            while path:
                parts[parent(path)][path] = None
                path = parent(path)
        return parts

    def new_path(self, near: str, key: str | None) -> str:
        """Return the path of a new key in the nearest object or, for None, item in a list."""
        holder = near
        while holder and self.holders.get(holder) is not (list if key is None else dict):
            holder = parent(holder)
        if self.holders.get(holder) is not (list if key is None else dict):
            raise InputError('write "key": value' if key is None else "no object is here to add to")
        path = child(holder, len(self._parts[holder]) if key is None else key)
        if path in self._parts[holder]:
            raise InputError(f"{path} is there already")
        return path


def unlabelled(workspace: Workspace) -> list[CaseKey]:
    """Return the cases that have no expected value."""

    def lacks_label(key: CaseKey) -> bool:
        read = workspace.truth.value if workspace.a_is_reference else workspace.expected
        return read(key) is ABSENT

    return sorted(filter(lacks_label, workspace.keys), key=natural_order)


def is_half_done(review: Review) -> bool:
    """Return whether labelling was begun here, and some of the run's cases still lack truth."""
    events = (event for own in review.journal.actions.values() for event in own)
    is_begun = any(isinstance(e, LabelEvent) and review.workspace.has(e.key) for e in events)
    return is_begun and any(not case.is_judged for case in review.comparison.cases.values())


def draft_of(review: Review, key: CaseKey) -> Draft:
    """Read a case's outputs, align them, and lay what the journal has settled over them."""
    outputs = {}
    for run in review.workspace.runs:
        for record in [one for one in run.records(key) if one.error is None][:1]:
            outputs[run.info.name] = as_structure(record.output, in_prose=True)
    draft, values = Draft(key, list(outputs)), list(outputs.values()) or [ABSENT]
    if any(map(is_branch, values)):
        # The user's rules are left out, as one that ignores a field would hide it.
        schema = CheckSchema(key.check, lambda: values, ())
        root = score(values[0], values[-1], schema, LeafJudge(), ()).root
        draft.fields = list(_fields(root, "", (values[0], values[-1]), draft))
    else:
        draft.fields = [Field("", tuple(values))]
    for event in review.journal.events(key, LabelEvent):
        draft.settled |= {at: ABSENT if v is None else parse(v) for at, v in event.values.items()}
        draft.from_runs += [run for run in event.from_runs or () if run not in draft.from_runs]
    known = {one.path for one in draft.fields} | draft.holders.keys()
    added = (path for path in draft.settled if path not in known and parent(path) in draft.holders)
    draft.fields += [Field(path, (ABSENT,) * len(values)) for path in added]
    return draft


def _fields(node: Node, path: str, sides: tuple[Json, Json], draft: Draft) -> Iterator[Field]:
    """Go by the tree's pairing of list items, and by the outputs themselves for all else."""
    a, b = sides
    if not (type(a) is type(b) and is_branch(a) and a and b):  # what one lacks is picked whole
        yield Field(path, sides[-len(draft.runs) :])
        return
    draft.holders[path], parts = type(a), node.parts()
    if type(a) is dict:
        by_name = {part.name: part for part in parts}
        for name in b | a:
            own = (a.get(name, ABSENT), b.get(name, ABSENT))
            yield from _fields(by_name.get(name, node), child(path, name), own, draft)
        return
    paired = (part for part in parts if node.expected is a and _is_pair(part, sides))
    partners = {_last_index(part.actual_path): part for part in paired}
    taken = {_last_index(part.path) for part in partners.values()}
    pairs = []
    for at, item in enumerate(b):
        part = partners.get(at)
        pairs.append((part or node, a[_last_index(part.path)] if part else ABSENT, item))
    pairs += [(node, item, ABSENT) for at, item in enumerate(a) if at not in taken]
    for number, (part, in_a, in_b) in enumerate(pairs):
        yield from _fields(part, child(path, number), (in_a, in_b), draft)


def _last_index(path: str | None) -> int:
    index = list_index((path or "").rpartition("/")[2])
    return -1 if index is None else index


def _is_pair(part: Node, lists: Sequence[list[Json]]) -> bool:
    """Return whether a node sets an item of A's list against one of B's."""
    places = zip((part.path, part.actual_path), lists, strict=True)
    return part.actual is not ABSENT and all(0 <= _last_index(at) < len(own) for at, own in places)


def settle(review: Review, draft: Draft, values: dict[str, Json], runs: Sequence[str]) -> Draft:
    """Log these fields as settled, and write the truth if no field is open then.

    `runs` are those that the values come from. Returns the new draft.
    """
    if values.get("") is ABSENT:
        raise InputError("the whole value cannot be dropped", "Edit it, or leave it unlabelled.")
    texts = {path: None if value is ABSENT else json_text(value) for path, value in values.items()}
    with review.journal.editing():
        # This raises if the truth on disk is not what this draft wrote.
        review.corrections.as_shown(draft.key, draft.value())
        review.journal.append([LabelEvent(*draft.key, values=texts, from_runs=list(runs) or None)])
    after = draft_of(review, draft.key)
    if (value := after.value()) is not ABSENT:
        current = review.corrections.of(draft.key).corrected()
        if current is ABSENT or not equal(current, value):
            edit = Edit("set", "", json_text(value))
            review.correct_all([Correction(draft.key, edit, current, after.from_runs)])
        if (pending := review.corrections.of(draft.key)).events:
            review.write([pending])
    return after


def undo_label(review: Review) -> LabelEvent:
    """Take back this reviewer's last label, with the write that it led to, and return it."""
    journal = review.journal
    journal.refresh()
    events = (own[0] for action, own in journal.actions.items() if not journal.is_undone(action))
    own = sorted((e for e in events if e.by == journal.reviewer), key=lambda event: event.at)
    later = []
    while own and isinstance(own[-1], CorrectionEvent | WriteEvent | WrittenEvent):
        later.append(own.pop())
    last = own[-1] if own else None
    if not isinstance(last, LabelEvent) or any(event.key != last.key for event in later):
        raise InputError("the last step was no label, so there is nothing to undo here")
    while not journal.is_undone(last.action):
        review.undo()
    return last

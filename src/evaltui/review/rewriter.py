"""Makes an edit in JSON text and leaves every other byte as it was."""

import json
import re
from typing import NamedTuple

from evaltui.model.parsing import parse_at
from evaltui.model.paths import steps
from evaltui.model.values import Json, identity, is_number
from evaltui.review.edits import Edit

_SPACE = re.compile("[ \t\r\n\ufeff]*")


class _Member(NamedTuple):
    key: str  # for a list item, its index
    start: int
    key_end: int
    value_start: int
    end: int


def rewrite(text: str, edit: Edit) -> str:
    """The edit must fit the value; `edits.apply` checks that."""
    writer = _Writer(text)
    at, route = _skip(text, 0), steps(edit.path)
    for step in route[:-1]:
        at = _find(_members(text, at), step, text[at]).value_start
    if not route:
        return writer.set(at, edit.value, edit.text)
    members, last = _members(text, at), route[-1]
    if edit.op == "delete":
        return writer.delete(at, members.index(_find(members, last, text[at])))
    if text[at] == "[" and edit.op == "insert":
        return writer.insert(at, int(last), None, edit.value, edit.text)
    if text[at] == "{" and all(member.key != last for member in members):
        return writer.insert(at, len(members), last, edit.value, edit.text)
    return writer.set(_find(members, last, text[at]).value_start, edit.value, edit.text)


def _skip(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _find(members: list[_Member], step: str, opening: str) -> _Member:
    return members[int(step)] if opening == "[" else next(m for m in members if m.key == step)


def _members(text: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        key, key_end, value_start = str(len(members)), at, at
        if text[opening] == "{":
            key, key_end = parse_at(text, at)
            value_start = _skip(text, _skip(text, key_end) + 1)
        end = parse_at(text, value_start)[1]
        members.append(_Member(key, at, key_end, value_start, end))
        at = _skip(text, end)
        at = _skip(text, at + 1) if text[at] == "," else at
    return members


class _Writer:
    """Edits run from the back of a container to its front, so earlier offsets stay true."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indent = re.search(r"\n([ \t]+)\S", text)
        self._indent = indent[1] if indent else None
        self._escapes = text.lstrip("\ufeff").isascii() and bool(re.search(r"\\u(?!00[0-7])", text))
        self._comma, self._colon = (
            (",", ":") if re.search(r'":\S|\S,["\d]', text) and '": ' not in text else (", ", ": ")
        )

    def _splice(self, start: int, end: int, new: str) -> str:
        self.text = self.text[:start] + new + self.text[end:]
        return self.text

    def _margin(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: Json, margin: str | None, typed: str | None = None) -> str:
        """On one line if `margin` is None."""
        if typed is not None and is_number(value):
            return typed.strip()
        indent = None if margin is None else self._indent
        separators = ("," if indent else self._comma, self._colon)
        text = json.dumps(value, ensure_ascii=self._escapes, indent=indent, separators=separators)
        text = text.encode(errors="backslashreplace").decode()
        return text.replace("\n", self._newline + (margin or ""))

    def set(self, at: int, new: Json, typed: str | None = None) -> str:
        old, end = parse_at(self.text, at)
        if identity(old) == identity(new):
            return self.text
        if type(old) is type(new) is dict and old.keys() & new.keys():
            self._set_members(at, old, new)
        elif type(old) is type(new) is list and old and new:
            self._set_items(at, old, new)
        else:
            self._splice(at, end, self._render(new, self._margin(at), typed))
        return self.text

    def _set_members(self, at: int, old: dict[str, Json], new: dict[str, Json]) -> None:
        for member in reversed(_members(self.text, at)):
            if member.key in new:
                self.set(member.value_start, new[member.key])
        for index, key in reversed(list(enumerate(old))):
            if key not in new:
                self.delete(at, index)
        for count, key in enumerate(
            (key for key in new if key not in old), len(old.keys() & new.keys())
        ):
            self.insert(at, count, key, new[key])

    def _set_items(self, at: int, old: list[Json], new: list[Json]) -> None:
        shorter, tail = min(len(old), len(new)), 0
        while tail < shorter and identity(old[-1 - tail]) == identity(new[-1 - tail]):
            tail += 1
        paired = shorter - tail
        for member, item in reversed(
            list(zip(_members(self.text, at), new[:paired], strict=False))
        ):
            self.set(member.value_start, item)
        for _ in range(len(old) - shorter):
            self.delete(at, paired)
        for index in range(paired, len(new) - tail):
            self.insert(at, index, None, new[index])

    def delete(self, at: int, index: int) -> str:
        members = _members(self.text, at)
        if len(members) == 1:
            return self._splice(at + 1, _skip(self.text, members[0].end), "")
        if index == len(members) - 1:
            return self._splice(members[index - 1].end, members[index].end, "")
        return self._splice(members[index].start, members[index + 1].start, "")

    def insert(
        self, at: int, index: int, key: str | None, value: Json, typed: str | None = None
    ) -> str:
        members = _members(self.text, at)
        if not members:
            whole = [value] if key is None else {key: value}
            return self._splice(
                at, _skip(self.text, at + 1) + 1, self._render(whole, self._margin(at))
            )
        model = members[min(index, len(members) - 1)]
        lead = self.text[at + 1 : members[0].start]
        gap = self.text[members[0].end : members[1].start] if members[1:] else None
        gap = gap or ("," + lead if "\n" in lead else self._comma)
        # Records written one to a line stay that way.
        is_one_line = (
            self.text[model.value_start] in "[{" and "\n" not in self.text[model.start : model.end]
        )
        margin = (
            self._margin(model.start) if "\n" in gap and not (is_one_line and key is None) else None
        )
        new = self._render(value, margin, typed)
        if key is not None:
            new = self._render(key, None) + self.text[model.key_end : model.value_start] + new
        if index < len(members):
            return self._splice(model.start, model.start, new + gap)
        return self._splice(model.end, model.end, gap + new)

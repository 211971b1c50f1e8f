"""Wraps rows to a width in terminal cells."""

import re
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from evaltui.model.marked import Look, Marked, cut, join, marked
from evaltui.reports.rows import Row

_WORD = re.compile(r"[^ \n]+ *| +|\n")
_BLANK = marked("")


class Line(NamedTuple):
    row: int
    is_first: bool
    left: Marked
    right: Marked

    @property
    def is_loud(self) -> bool:
        return any(
            look in side.looks
            for side in (self.left, self.right)
            for look in (Look.REAL, Look.DOUBT)
        )


def breaks(text: str, first_width: int, width: int) -> list[tuple[int, int]]:
    """The span of each line. Lines break between words, and inside one only if it is too long."""
    if "\n" not in text and cell_len(text) <= first_width:
        return [(0, len(text))]
    spans: list[tuple[int, int]] = []
    start, room = 0, first_width
    for match in _WORD.finditer(text):
        word = match[0]
        if word == "\n":
            spans.append((start, match.start()))
            start, room = match.end(), width
            continue
        size = len(word) if word.isascii() else cell_len(word)
        needed = size - (len(word) - len(word.rstrip(" ")))
        if needed > width:
            for at, character in enumerate(word.rstrip(" "), match.start()):
                cells = 1 if character < "\u0300" else cell_len(character)
                if cells > room and at > start:
                    spans.append((start, at))
                    start, room = at, width
                room -= cells
            room -= size - needed
            continue
        if needed > room and match.start() > start:
            spans.append((start, match.start()))
            start, room = match.start(), width
        room -= size
    return [*spans, (start, len(text))]


def _wrapped(cell: Marked, indent: int, width: int, is_continued: bool) -> list[Marked]:
    hanging = indent + 2 * (indent > 0 and width > 12)
    first = hanging if is_continued else indent
    return [
        join(marked(" " * (hanging if n else first)), cut(cell, start, end))
        for n, (start, end) in enumerate(breaks(cell.text, width - first, width - hanging))
    ]


def lay_out(rows: list[Row], width: int) -> list[Line]:
    """`width` is that of one side."""
    width = max(width, 4)
    lines: list[Line] = []
    for index, row in enumerate(rows):
        indent, start = min(2 * row.depth, width // 3), len(lines)
        for number, block in enumerate(row.blocks):
            sides = (_wrapped(cell, indent, width, number > 0) for cell in block)
            for left, right in zip_longest(*sides, fillvalue=_BLANK):
                lines.append(Line(index, len(lines) == start, left, right))
    return lines

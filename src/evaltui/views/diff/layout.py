"""Wraps rows to a width in terminal cells."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, zip_longest
from typing import Generic, NamedTuple, TypeVar

from rich.cells import cell_len

from evaltui.model.display import Highlighted, Look, cut, highlighted, join
from evaltui.views.diff.rows import DiffRow

Wrapped = TypeVar("Wrapped")
_WORD = re.compile(r"[^ \n]+ *| +|\n")
_BLANK = highlighted("")
GUTTER, DIVIDER = 3, "│ "


class Line(NamedTuple):
    """One line of the screen, with a part for each column."""

    left: Highlighted
    right: Highlighted
    middle: Highlighted = _BLANK  # A's, where it has a column
    is_wide: bool = False  # `left` runs across the columns

    @property
    def is_loud(self) -> bool:
        return any(
            look in side.looks
            for side in (self.left, self.right)
            for look in (Look.REAL, Look.DOUBT)
        )


def breaks(text: str, first_width: int, width: int) -> list[tuple[int, int]]:
    """Return the span of each line. A word is broken only if it is too long for one."""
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


def _wrapped(cell: Highlighted, indent: int, width: int, is_continued: bool) -> list[Highlighted]:
    hanging = indent + 2 if indent and width > 12 else indent
    first = hanging if is_continued else indent
    return [
        join(highlighted(" " * (hanging if n else first)), cut(cell, start, end))
        for n, (start, end) in enumerate(breaks(cell.text, width - first, width - hanging))
    ]


def column_width(width: int, columns: int) -> int:
    """Return the width of each column, in a diff with its gutter and its dividers."""
    return max(4, (width - GUTTER - len(DIVIDER) * (columns - 1)) // columns)


def wrap_row(row: DiffRow, width: int) -> list[Line]:
    """Return the lines of a row. `width` is that of one column."""
    width = max(width, 4)
    if row.is_wide:
        return [
            Line(line, _BLANK, is_wide=True)
            for block in row.blocks
            for line in _wrapped(block.left, 0, 2 * width + len(DIVIDER), is_continued=False)
        ]
    indent = min(2 * row.depth, width // 3)
    sides = [
        Line(left, right)
        for number, block in enumerate(row.blocks)
        for left, right in zip_longest(
            *(_wrapped(cell, indent, width, number > 0) for cell in block.sides), fillvalue=_BLANK
        )
    ]
    if row.in_a is None and row.fixed_in_a is None:
        return sides
    middle = [
        line
        for number, cell in enumerate(row.cells_in_a)
        for line in _wrapped(cell, indent, width, number > 0)
    ]
    return [
        (line or Line(_BLANK, _BLANK))._replace(middle=cell or _BLANK)
        for line, cell in zip_longest(sides, middle)
    ]


class Layout(Generic[Wrapped]):
    """Rows as lines. A row counts as one line until it comes near the screen and is wrapped."""

    def __init__(self, rows: int, wrap: Callable[[int], Sequence[Wrapped]]) -> None:
        self.rows = rows
        self._wrap = wrap
        self._wrapped: dict[int, Sequence[Wrapped]] = {}
        self._heights = [1] * rows
        self._known_starts: list[int] | None = None

    @property
    def _starts(self) -> list[int]:
        if self._known_starts is None:
            self._known_starts = list(accumulate(self._heights, initial=0))
        return self._known_starts

    @property
    def height(self) -> int:
        return self._starts[-1]

    def span(self, row: int) -> range:
        """Return the lines that a row takes."""
        return range(self._starts[row], self._starts[row + 1])

    def place(self, line: int) -> tuple[int, int]:
        """Return the row that a line is in, and how far down in it."""
        row = max(0, min(bisect_right(self._starts, line), self.rows) - 1)
        return row, line - self._starts[row]

    def lines_of(self, row: int) -> Sequence[Wrapped]:
        """Return a row's lines, and wrap it if that has not been done."""
        if row not in self._wrapped:
            self._wrapped[row] = lines = self._wrap(row)
            if len(lines) > 1:
                self._heights[row] = len(lines)
                self._known_starts = None
        return self._wrapped[row]

    def cover(self, row: int, lines: int) -> None:
        """Wrap a row, and so many lines above and below it."""
        self.lines_of(row)
        for nearby in (range(row - 1, -1, -1), range(row + 1, self.rows)):
            left = lines
            for other in nearby:
                if (left := left - len(self.lines_of(other))) <= 0:
                    break

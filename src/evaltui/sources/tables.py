"""Files that hold rows: JSONL and JSON arrays, gzipped or not."""

import io
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from math import inf
from pathlib import Path
from sys import intern
from threading import Lock
from typing import Protocol

from evaltui.model.errors import InputError
from evaltui.model.limits import MEGABYTE
from evaltui.model.values import Json
from evaltui.sources import files

Row = dict[str, Json]
Column = list[str | None]
LINE_SUFFIXES = (".jsonl", ".ndjson")
SHEET_SUFFIXES = (".csv", ".tsv")
TABLE_SUFFIXES = (*LINE_SUFFIXES, *SHEET_SUFFIXES, ".json")
# Keys that no file writes. They stand for a file's name and folder, a row's number, and the
# index that pandas saves without a name.
FILE_KEY, FOLDER_KEY, ROW_KEY, INDEX_KEY = "(file)", "(folder)", "(row)", "(index)"
TORN = "the last line is cut off, as by an interrupted run, and was left out"

# How evaltui's own lines begin. Their ids are read from here, without parsing the line.
_OWN_START = re.compile(
    rb"""
    \{"check": [ ]? "([^"\\]+)",     # {"check": "ethics",
    [ ]? "case": [ ]? "([^"\\]+)"    # "case": "ms-001"
    (, [ ]? "(?:output|error)")?     # , "output"
    """,
    re.VERBOSE,
)


class Table(Protocol):
    """The rows of one file, by index."""

    path: Path
    warnings: list[str]
    is_text: bool  # every cell is a string, as in a spreadsheet
    longest: int  # the bytes of the longest line, where rows stay on disk
    # By key, the ids that were met on the way, so that no row is parsed again just for them.
    known_ids: dict[str, Column]

    def __len__(self) -> int: ...

    def row(self, index: int) -> Row:
        """Return the row at an index."""

    def where(self, index: int) -> str:
        """Return a row's file and line, for a message."""

    def close(self) -> None:
        """Close any file that it holds. That opens again when a row is wanted."""


class MemoryTable:
    """A table whose rows are all in memory, each after its place."""

    longest = 0

    def __init__(self, path: Path, rows: list[tuple[str, Row]], *, is_text: bool = False) -> None:
        self.path = path
        self.warnings: list[str] = []
        self.is_text = is_text
        self.known_ids: dict[str, Column] = {}
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def row(self, index: int) -> Row:
        """Return the row at an index."""
        return self._rows[index][1]

    def where(self, index: int) -> str:
        """Return the place that was given with a row."""
        return self._rows[index][0]

    def close(self) -> None:
        """Do nothing, since it holds no file."""


class TableView:
    """Some rows of a table, or all of them changed. `more` gives further keys by a row's index."""

    def __init__(
        self,
        table: Table,
        numbers: Sequence[int] = (),
        change: Callable[[Row], Row] = dict,
        more: Callable[[int], Row] | None = None,
    ) -> None:
        self.path, self.warnings = table.path, table.warnings
        self.is_text, self.longest = table.is_text, table.longest
        self.known_ids: dict[str, Column] = {}
        self._table, self._numbers, self._change = table, numbers or range(len(table)), change
        self._more = more

    def __len__(self) -> int:
        return len(self._numbers)

    def row(self, index: int) -> Row:
        """Return one of the chosen rows, changed."""
        row = self._change(self._table.row(self._numbers[index]))
        return self._more(index) | row if self._more else row

    def where(self, index: int) -> str:
        """Return a row's place in the whole table."""
        return self._table.where(self._numbers[index])

    def close(self) -> None:
        """Close the whole table's file."""
        self._table.close()


class LineTable:
    """A JSONL file. Only each line's place is kept, and the line is read again when wanted."""

    is_text = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: io.FileIO | None = None
        self._lock = Lock()
        self.warnings: list[str] = []
        checks: Column = []
        cases: Column = []
        self.known_ids = {"check": checks, "case": cases}
        self._first_foreign = inf  # the index of the first line that is not in evaltui's layout
        self._name = str(path)
        self._numbers, self._offsets, self._sizes, self._hashes = (array("q") for _ in range(4))
        self._held: list[bytes] = []  # the lines of a pipe or a packed file
        rereadable = path.is_file() and not files.is_packed(path)
        line = b"\n"
        for number, offset, line in files.lines(path):
            self._numbers.append(number)
            self._offsets.append(offset)
            self._sizes.append(len(line))
            self._hashes.append(hash(line))
            start = _OWN_START.match(line)
            if not (start and start[3]):
                self._first_foreign = min(self._first_foreign, len(cases))
            check, case = (start[1], start[2]) if start and start[0].isascii() else (b"", b"")
            checks.append(intern(check.decode().strip()))
            cases.append(intern(case.decode().strip()))
            if not rereadable:
                self._held.append(line)
        self.longest = max(self._sizes, default=0)
        if not line.endswith(b"\n") and len(self) > 1:
            self._drop_if_torn()

    def _drop_if_torn(self) -> None:
        try:
            self.row(len(self) - 1)
        except InputError:
            self.row(0)  # if that fails too, the file is not torn but something else
            self.warnings.append(f"{self.where(len(self) - 1)}: {TORN}")
            self._numbers.pop()
            for column in self.known_ids.values():
                column.pop()

    @property
    def has_own_layout(self) -> bool:
        """Whether every line starts with check, case, and output or error."""
        return self._first_foreign >= len(self)

    def close(self) -> None:
        """Close the file, which opens again when a line is wanted."""
        with self._lock:
            if self._file:
                self._file.close()
            self._file = None

    def __del__(self) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._numbers)

    def where(self, index: int) -> str:
        """Return a row's file and line."""
        return f"{self._name}:{self._numbers[index]}"

    def raw(self, index: int) -> bytes:
        """Return a line's bytes. Raises if the file has changed there."""
        if self._held:
            return self._held[index]
        with self._lock:
            self._file = self._file or io.FileIO(self.path)
            self._file.seek(self._offsets[index])
            data = self._file.read(self._sizes[index])
        if hash(data) != self._hashes[index]:
            raise InputError("the run changed on disk", "Reload it.", self.where(index))
        return data

    def mentions(self, word: bytes) -> bool:
        """Return whether any line has this word, in any letter case. No line is parsed."""
        if self._held:
            return any(word in line.lower() for line in self._held)
        with self.path.open("rb") as file:
            blocks = iter(lambda: file.read(MEGABYTE) + file.readline(), b"")
            return any(word in block.lower() for block in blocks)

    def may_have_key(self, index: int, key: bytes) -> bool:
        """Return whether a line has this lower-case key, or an escape that could spell it."""
        line = self.raw(index)
        return key in line.lower() or b"\\u00" in line

    def signature(self, index: int) -> tuple[int, int]:
        """Return a line's size and hash, which has 64 bits and a new key in each process."""
        return self._sizes[index], self._hashes[index]

    def row(self, index: int) -> Row:
        """Read and parse a line. Raises if it is no JSON object."""
        number = self._numbers[index]
        text = files.decode(self.raw(index), self._name, number)
        return _as_row(files.parse_json(text, self._name, number), self, index)


def rows(table: Table) -> Iterator[Row]:
    """Yield a table's rows in order."""
    return map(table.row, range(len(table)))


def array_table(path: Path, items: list[Json]) -> MemoryTable:
    """Return the items of a JSON array as a table. Raises if one is no object."""
    table = MemoryTable(path, [(f"{path}: item {n}", item) for n, item in enumerate(items, 1)])
    for index, item in enumerate(items):
        _as_row(item, table, index)
    return table


def _as_row(value: Json, table: Table, index: int) -> Row:
    if not isinstance(value, dict):
        raise InputError(
            "this row is not a JSON object",
            'Write each as {"check": ..., "case": ..., "output": ...}.',
            table.where(index),
        )
    return value

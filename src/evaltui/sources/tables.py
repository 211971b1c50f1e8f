"""Files that hold rows: JSONL, a JSON array, CSV and TSV, gzipped or not."""

import csv
import io
import re
import weakref
from array import array
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

from evaltui.model.errors import InputError
from evaltui.model.limits import MAX_LINE_BYTES
from evaltui.model.values import Json
from evaltui.sources import files

Row = dict[str, Json]
LINE_SUFFIXES = (".jsonl", ".ndjson")
SHEET_SUFFIXES = (".csv", ".tsv")
TABLE_SUFFIXES = (*LINE_SUFFIXES, *SHEET_SUFFIXES, ".json")
_TORN = "the last line is cut off, as by an interrupted run, and was left out"


class Table(Protocol):
    path: Path
    warnings: list[str]
    is_text: bool  # every cell is a string, as in a spreadsheet

    def __len__(self) -> int: ...
    def row(self, index: int) -> Row: ...
    def where(self, index: int) -> str: ...


class MemoryTable:
    def __init__(self, path: Path, rows: list[tuple[str, Row]], *, is_text: bool = False) -> None:
        self.path = path
        self.warnings: list[str] = []
        self.is_text = is_text
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def row(self, index: int) -> Row:
        return self._rows[index][1]

    def where(self, index: int) -> str:
        return self._rows[index][0]


# How evaltui's own lines begin. Their ids are read from here, without parsing the line.
_OWN_START = re.compile(rb'\{"check": ?"[^"\\]+", ?"case": ?"[^"\\]+"(?=, ?"(?:output|error)")')


class LineTable:
    """JSONL. Only each line's place is kept; the line is read again when it is wanted."""

    is_text = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []
        self.own_starts: list[bytes | None] = []
        self._name = str(path)
        self._numbers, self._offsets, self._sizes, self._hashes = (array("q") for _ in range(4))
        self._held: list[bytes] = []
        rereadable = path.is_file() and not files.is_packed(path)
        line = b"\n"
        for number, offset, line in files.lines(path):
            self._numbers.append(number)
            self._offsets.append(offset)
            self._sizes.append(len(line))
            self._hashes.append(hash(line))
            start = _OWN_START.match(line)
            self.own_starts.append(start[0] if start else None)
            if not rereadable:
                self._held.append(line)
        self._lock = Lock()
        if not line.endswith(b"\n") and len(self) > 1:
            self._drop_if_torn()

    def _drop_if_torn(self) -> None:
        try:
            self.row(len(self) - 1)
        except InputError:
            self.row(0)  # if that fails too, the file is not torn but something else
            self.warnings.append(f"{self.where(len(self) - 1)}: {_TORN}")
            self._numbers.pop()
            self.own_starts.pop()

    @cached_property
    def _file(self) -> io.FileIO:
        file = io.FileIO(self.path)
        weakref.finalize(self, file.close)
        return file

    def reopen(self) -> None:
        """A forked worker must not share its parent's position in the file."""
        self.__dict__.pop("_file", None)

    def __len__(self) -> int:
        return len(self._numbers)

    def where(self, index: int) -> str:
        return f"{self._name}:{self._numbers[index]}"

    def raw(self, index: int) -> bytes:
        if self._held:
            return self._held[index]
        with self._lock:
            self._file.seek(self._offsets[index])
            data = self._file.read(self._sizes[index])
        if hash(data) != self._hashes[index]:
            raise InputError("the run changed on disk", "Reload it.", self.where(index))
        return data

    def signature(self, index: int) -> tuple[int, int]:
        """Equal for equal lines. The hash has 64 bits and a key that is new in each process."""
        return self._sizes[index], self._hashes[index]

    def row(self, index: int) -> Row:
        number = self._numbers[index]
        text = files.decode(self.raw(index), self._name, number)
        return _as_row(files.parse_json(text, self._name, number), self, index)


def _as_row(value: Json, table: Table, index: int) -> Row:
    if not isinstance(value, dict):
        raise InputError(
            "this row is not a JSON object",
            'Write each as {"check": ..., "case": ..., "output": ...}.',
            table.where(index),
        )
    return value


def rows(table: Table) -> Iterator[Row]:
    return map(table.row, range(len(table)))


def array_table(path: Path, items: list[Json]) -> MemoryTable:
    table = MemoryTable(path, [(f"{path}: item {n}", item) for n, item in enumerate(items, 1)])
    for index, item in enumerate(items):
        _as_row(item, table, index)
    return table


def sheet_table(path: Path) -> MemoryTable:
    text = files.read_text(path)
    csv.field_size_limit(MAX_LINE_BYTES)
    delimiter = max(",;\t|", key=lambda mark: _fit(text[:65_536], mark))
    # Tab-separated files are often written with no quoting at all.
    is_unquoted = delimiter == "\t" and re.search(r'(?m)(?:^|\t)"[^"\t\n]*"[^"\t\r\n]', text)
    quoting: Any = csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=True, quoting=quoting
    )
    numbered, line, warnings = [], 1, []
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                numbered.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if text.endswith("\n") or line != reader.line_num or "end of data" not in str(error):
            raise InputError(
                f"broken CSV: {error}", "Check its quotes.", f"{path}:{line}"
            ) from None
        warnings.append(f"{path}:{line}: {_TORN}")
    start = _header_row([cells for _, cells in numbered[:20]])
    header = [cell.strip() for cell in numbered[start][1]] if numbered else []
    for name in filter(None, header):
        if header.count(name) > 1:
            where = f"{path}:{numbered[start][0]}"
            raise InputError(f"two columns are named {name!r}", "Rename one.", where)
    found = []
    for line, cells in numbered[start + 1 :]:
        if any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"this row has {len(cells)} cells, but the header has {len(header)}",
                f"Put quotes around cells that hold {delimiter!r}.",
                f"{path}:{line}",
            )
        found.append((f"{path}:{line}", {k: v for k, v in zip(header, cells, strict=False) if k}))
    table = MemoryTable(path, found, is_text=True)
    table.warnings = warnings
    if start:
        table.warnings.append(
            f"{path}: line {numbered[start][0]} is the header; above it is a title"
        )
    return table


def _header_row(top: list[list[str]]) -> int:
    """A title fills fewer cells than the header below it."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    enough = max(2, (max(filled, default=0) + 1) // 2 + (max(filled, default=0) > 3))
    is_header = (
        n >= enough and not cells[0].strip().endswith(("sep=", ":"))
        for n, cells in zip(filled, top, strict=True)
    )
    return next((index for index, found in enumerate(is_header) if found), 0)


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows are as wide as the header, and how wide that is."""
    top: list[list[str]] = []
    try:
        for cells in csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, strict=True):
            if len(top) < 20 and any(map(str.strip, cells)):
                top.append(cells)
    except csv.Error:
        pass  # the sample may end inside a cell, or the delimiter is wrong
    header = top[_header_row(top)] if top else []
    if len(header) < 2 or any(re.search(r'["{}]', cell) for cell in header):
        return 0, 0
    return sum(len(cells) == len(header) for cells in top), len(header)

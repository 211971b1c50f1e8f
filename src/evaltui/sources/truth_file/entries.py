"""Finds where each entry lies in a truth file. Only the bytes and those offsets are kept."""

import re
from array import array
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from json import JSONDecodeError
from pathlib import Path
from sys import intern
from typing import NamedTuple

from evaltui.model import limits
from evaltui.model.decode import parse, parse_at
from evaltui.model.errors import InputError
from evaltui.model.values import Json, json_text
from evaltui.sources import files, tables
from evaltui.sources.formats import LogFile
from evaltui.sources.sheets import BINARY_SUFFIXES, named_table, read_sheet

_SPACE = re.compile(r"[ \t\r\n]*")
_LINE = re.compile(rb"\S[^\n]*")
_LINE_END = re.compile(rb"\r\n?|\n")
_TWO_LINES = re.compile(rb"\s*\{[^\n]*\}[ \t\r]*\n\s*\{")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_AFTER_MEMBER = re.compile(
    r"""
    [ \t\r\n]*
    (?: , [ \t\r\n]* (?![\]} \t\r\n])  # a comma, with another member after it
      | (?=[\]}])                      # or the closing bracket
    )
    """,
    re.VERBOSE,
)

_FORMATS = (
    "Ground truth is a folder, or a JSONL, JSON, CSV or TSV file with an entry for each case."
)

_MOST_CHECKS = 200


class Shape(Enum):
    """How a truth file holds its entries."""

    SHEET = auto()
    LINES = auto()
    MEMBERS = auto()  # the items of an array, or an object by case
    BY_CHECK = auto()  # an object of objects by case
    ROW_LISTS = auto()  # an object of arrays of rows
    OTHER_TABLE = auto()  # such as Parquet: its rows are held as lines of JSON


class _Member(NamedTuple):
    key: str | None
    start: int
    end: int


@dataclass(frozen=True)
class Dialect:
    """How one CSV file spells its rows, so that a cell can be changed and the rest kept."""

    header: tuple[str, ...]
    delimiter: str
    has_quoting: bool

    @cached_property
    def _cell_pattern(self) -> str:
        bare = f"[^{re.escape(self.delimiter)}\r\n]*+"
        return f'(?:"(?:[^"]++|"")*+"|{bare})' if self.has_quoting else bare

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        return re.compile(f"({self._cell_pattern}){re.escape(self.delimiter)}")

    @cached_property
    def row_pattern(self) -> re.Pattern[bytes]:
        """The pattern of one whole row, in which a quoted cell may hold line ends."""
        cell = self._cell_pattern
        return re.compile(f"{cell}(?:{re.escape(self.delimiter)}{cell})*+".encode())

    def split(self, row: str) -> list[str]:
        """Return the cells as they are spelled, so that joining them gives the row back."""
        return self._cell.findall(row + self.delimiter) if '"' in row else row.split(self.delimiter)

    def is_quoted(self, spelled: str) -> bool:
        """Return whether a cell, as it is spelled, is in quotes."""
        return self.has_quoting and spelled.startswith('"')

    def text_of(self, spelled: str) -> str:
        """Return a cell's text, without its quoting."""
        return spelled[1:-1].replace('""', '"') if self.is_quoted(spelled) else spelled

    def cells(self, row: str) -> dict[str, str]:
        """Return a row's texts by column. A short row's last cells are empty."""
        texts = self.split(row)
        if '"' in row:
            texts = list(map(self.text_of, texts))
        texts += [""] * (len(self.header) - len(texts))
        return {name: text for name, text in zip(self.header, texts, strict=False) if name}


class Entries:
    """A truth file's bytes at one moment, and where each entry lies if it has this shape."""

    def __init__(self, path: Path, data: bytes, shape: Shape, sheet: str | None = None) -> None:
        self.path, self.data, self.shape = path, data, shape
        self.starts, self.ends = array("q"), array("q")
        self.keys: list[str] = []  # of each entry, if they are an object's
        self.outer_keys: list[str] = []  # of the object or array that each lies in
        self.dialect: Dialect | None = None
        self.is_text = False
        self.warnings: list[str] = []
        if shape is Shape.SHEET:
            self._find_sheet_rows()
        elif shape is Shape.OTHER_TABLE:
            self._convert_table(sheet)
        elif shape is Shape.LINES:
            self._find_lines()
        else:
            self._find_members()
        for warning in self.warnings:
            if warning.endswith(tables.TORN):  # in a run, the case would show as removed
                where = warning.removesuffix(f": {tables.TORN}")
                raise InputError("the last line is cut off", "Complete it, or remove it.", where)

    def __len__(self) -> int:
        return len(self.starts)

    def raw(self, index: int) -> bytes:
        """Return an entry's bytes."""
        return self.data[self.starts[index] : self.ends[index]]

    def entry(self, index: int) -> Json:
        """Return an entry's value. A sheet's is its cells by column."""
        text = self.raw(index).decode()
        try:
            return self.dialect.cells(text) if self.dialect else parse(text, unique_keys=True)
        except JSONDecodeError:
            return files.parse_json(text, str(self.path), self._line(index), unique_keys=True)

    def _line(self, index: int) -> int:
        return self.data.count(b"\n", 0, self.starts[index]) + 1

    def where(self, index: int) -> str:
        """Return an entry's file and line, for a message."""
        is_converted = self.shape is Shape.OTHER_TABLE
        return f"{self.path}{': row ' if is_converted else ':'}{self._line(index)}"

    def _add(self, start: int, end: int) -> None:
        self.starts.append(start)
        self.ends.append(end)
        if end - start > limits.MAX_LINE_BYTES:
            raise files.too_large("this case", limits.MAX_LINE_BYTES, self.where(len(self) - 1))

    def _find_lines(self) -> None:
        files.decode(self.data, str(self.path))
        for line in _LINE.finditer(self.data, _after_bom(self.data)):
            self._add(line.start(), line.start() + len(line[0].rstrip()))

    def _find_sheet_rows(self) -> None:
        sheet = read_sheet(files.decode(self.data, str(self.path)), self.path)
        self.dialect = Dialect(tuple(sheet.unique_names()), sheet.delimiter, sheet.has_quoting)
        self.is_text, self.warnings = True, sheet.warnings
        line_starts = array("q", [_after_bom(self.data)])
        line_starts.extend(end.end() for end in _LINE_END.finditer(self.data))
        for line in sheet.body:
            row = self.dialect.row_pattern.match(self.data, line_starts[line.number - 1])
            assert row is not None  # the pattern fits even an empty line
            self._add(*row.span())

    def _convert_table(self, sheet: str | None) -> None:
        is_binary = files.suffix(self.path) in BINARY_SUFFIXES
        table = named_table(self.path, sheet) if is_binary else LogFile(self.path).table
        if table is None:
            raise InputError("no rows were found in this file", _FORMATS, str(self.path))
        self.data = "\n".join(map(json_text, tables.rows(table))).encode()
        self.is_text, self.warnings = table.is_text, table.warnings
        self._find_lines()

    def _find_members(self) -> None:
        # As Latin-1, each byte is one character, so the parser's offsets are the file's.
        text = self.data.decode("latin-1")
        files.decode(self.data, str(self.path))
        try:
            top = _SPACE.match(text, _after_bom(self.data)).end()  # type: ignore[union-attr]
            for outer, member in self._entries_under(text, top):
                self._add(member.start, member.end)
                if member.key is not None:
                    self.keys.append(member.key)
                if outer is not None:
                    self.outer_keys.append(outer)
        except JSONDecodeError as error:
            files.parse_json(files.decode(self.data, str(self.path)), str(self.path))  # says why
            raise InputError(error.msg, _FORMATS, f"{self.path}:{error.lineno}") from None

    def _entries_under(self, text: str, top: int) -> Iterator[tuple[str | None, "_Member"]]:
        opening = {Shape.BY_CHECK: "{", Shape.ROW_LISTS: "["}.get(self.shape)
        end = top + 1
        for member in _members(text, top):
            end = member.end
            if opening is None:
                yield None, member
            elif text[member.start] == opening:
                for inner in _members(text, member.start):
                    if opening == "{" or text[inner.start] == "{":
                        yield member.key, inner
        if text[end:].strip(" \t\r\n") != {"{": "}", "[": "]"}[text[top]]:
            raise JSONDecodeError("Extra data", text, end)


def readings(path: Path, data: bytes, sheet: str | None = None) -> list[Entries]:
    """Return each way in which the file may hold its cases. Only an object can have several."""
    suffix, start = files.suffix(path), _after_bom(data)
    if suffix in tables.SHEET_SUFFIXES:
        return [Entries(path, data, Shape.SHEET)]
    if suffix not in tables.TABLE_SUFFIXES:
        return [Entries(path, data, Shape.OTHER_TABLE, sheet)]
    # Going by content too: JSONL gets saved as .json, and an array as .jsonl.
    is_array = data[start : start + 1000].lstrip().startswith(b"[")
    if not is_array and (suffix != ".json" or _TWO_LINES.match(data, start)):
        return [Entries(path, data, Shape.LINES)]
    members = Entries(path, data, Shape.MEMBERS)
    if is_array or len(members) > _MOST_CHECKS:
        return [members]
    nested = (Entries(path, data, shape) for shape in (Shape.BY_CHECK, Shape.ROW_LISTS))
    return [members, *filter(len, nested)]


def _members(text: str, opening: int) -> Iterator[_Member]:
    """Yield the members of the array or object whose bracket is at `opening`."""
    if not text.startswith(("{", "["), opening):
        raise JSONDecodeError("this is neither an array nor an object", text, opening)
    at = _SPACE.match(text, opening + 1).end()  # type: ignore[union-attr]
    while not text.startswith(("}", "]"), at):
        key = None
        if text[opening] == "{":
            key, end = parse_at(text, at)
            if type(key) is not str or not (colon := _COLON.match(text, end)):
                raise JSONDecodeError("a key is broken", text, at)
            if not key.isascii():
                key = parse(text[at:end].encode("latin-1").decode())
            key, at = intern(key), colon.end()
        end = parse_at(text, at)[1]
        yield _Member(key, at, end)
        if not (gap := _AFTER_MEMBER.match(text, end)):
            raise JSONDecodeError("a comma or a bracket is missing", text, end)
        at = gap.end()


def _after_bom(data: bytes) -> int:
    return len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0

"""A workbook's cells as a person sees them: merged, in error, or far apart."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from io import BytesIO
from itertools import pairwise, product
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple
from zipfile import ZipFile, is_zipfile

from evaltui.model import limits
from evaltui.model.errors import InputError
from evaltui.sources import files

_BYTES_PER_CELL = 32  # calamine sets this aside for each cell from a sheet's first to its last
_SMALL_AREA = 1_000_000  # cells
_FILLED_CELL = re.compile(
    rb"""
    (< (?:\w+:)? c \s [^<>]*? \b r=") ([A-Z]{1,3}) (\d+)  # <c r="B7
    (?= " [^<>]* (?<!/) > )                               # but not <c r="B7"/>
    """,
    re.VERBOSE,
)
_CELL_WITHOUT_PLACE = re.compile(rb"<(?:\w+:)?c(?=[\s>])(?![^<>]*\br=\")")
_FORMULA_CELL = re.compile(
    rb"""
    < (?P<tag> (?:\w+:)? c ) (?P<attributes> (?:\s [^<>]*)? ) > \s*
    < (?:\w+:)? f \b [^<>]*? (?: /> | > (?P<formula> [^<]* ) </ [^<>]+ > ) \s*
    (?: < (?:\w+:)? v \s* (?: /> | > (?P<zero> 0 )? </ [^<>]+ > ) \s* )?  # no value, or 0
    </ (?P=tag) >
    """,
    re.VERBOSE,
)


class SheetLine(NamedTuple):
    """A row that is not blank. In CSV, a quoted cell may carry it on over further lines."""

    number: int
    cells: list[str]


class _Merge(NamedTuple):
    """A merged cell, by the indexes of its lines and of their cells."""

    rows: range
    columns: range
    text: str


@dataclass
class Grid:
    """The rows and columns of one sheet that are not blank."""

    lines: list[SheetLine]
    merges: list[_Merge]
    errors: list[tuple[int, str]]  # the row and the text of each error, or formula with no value

    def with_header_joined(self, header: int) -> list[SheetLine]:
        """Return the lines, with "old" merged over "output" as the one name "old.output"."""
        for index, (upper, lower) in enumerate(pairwise(self.lines[: header + 2])):
            groups = [m for m in self.merges if m.rows[0] == index and len(m.columns) > 1]
            is_tall = any(m.rows[0] == index and len(m.rows) > 1 for m in self.merges)
            grouped = {column for merge in groups for column in merge.columns}
            is_title = sum(map(bool, upper.cells)) < 2 or (0 in grouped and not is_tall)
            if is_title or not (groups or is_tall) or _shared(upper, lower) - grouped:
                continue
            tiers = self.lines[index : index + 3]
            # pandas gives the name of its index a third row.
            if len(tiers) == 3 and _shared(upper, tiers[2]) | _shared(lower, tiers[2]):
                tiers.pop()
            names = [[*line.cells] for line in tiers]
            for merge in groups:
                for column in merge.columns:
                    names[0][column] = merge.text
            joined = [".".join(filter(None, parts)) for parts in zip(*names, strict=True)]
            rest = self.lines[index + len(tiers) :]
            return [*self.lines[:index], SheetLine(upper.number, joined), *rest]
        return self.lines

    def fill_merged(self) -> None:
        """Give each cell of a merge its value, but for a banner that is alone in its row."""
        for rows, columns, text in self.merges:
            if len(rows) > 1 or sum(map(bool, self.lines[rows[0]].cells)) > 1:
                for row, column in product(rows, columns):
                    self.lines[row].cells[column] = text


def _shared(one: SheetLine, other: SheetLine) -> set[int]:
    """Return the columns that both lines fill."""
    return {at for at, both in enumerate(zip(one.cells, other.cells, strict=True)) if all(both)}


class Workbook:
    """A workbook that calamine reads."""

    def __init__(self, path: Path, calamine: Any) -> None:
        self._calamine = calamine
        # Where each row and column that calamine sees really is, counted from 0.
        self._rows: Sequence[int] = range(2**32)
        self._columns: Sequence[int] = range(2**32)
        self._has_merges = path.suffix.lower() != ".ods"  # calamine cannot read those
        stream = BytesIO(path.read_bytes())
        if is_zipfile(stream):
            stream = self._rewritten(stream, path)
        stream.seek(0)
        self._book = calamine.CalamineWorkbook.from_filelike(stream)

    def titles(self) -> dict[str, bool]:
        """Return whether each sheet of cells is visible, by its title."""
        return {
            about.name: about.visible == self._calamine.SheetVisibleEnum.Visible
            for about in self._book.sheets_metadata
            if about.typ == self._calamine.SheetTypeEnum.WorkSheet
        }

    def grid(self, title: str) -> Grid:
        """Return a sheet's cells, as the text that CSV would hold."""
        sheet = self._book.get_sheet_by_name(title, load_merged_cells=self._has_merges)
        texts: dict[int, dict[int, str]] = {}
        errors = []
        for row, column, value in self._cells(sheet):
            if isinstance(value, self._calamine.CellError):
                errors.append((row + 1, value := value.value))
            texts.setdefault(row, {})[column] = _as_text(value)
        rows = [row for row, cells in texts.items() if any(map(str.strip, cells.values()))]
        columns = sorted({column for row in rows for column in texts[row]})
        merges = [
            _Merge(_between(rows, top, bottom), _between(columns, left, right), text)
            for (top, left), (bottom, right) in (
                sheet.merged_cell_ranges if self._has_merges else ()
            )
            if (text := texts.get(top, {}).get(left, "")).strip()
        ]
        lines = [SheetLine(row + 1, [texts[row].get(at, "") for at in columns]) for row in rows]
        return Grid(lines, merges, errors)

    def _cells(self, sheet: Any) -> Iterator[tuple[int, int, Any]]:
        for row, values in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else ()):
            if values.count("") < len(values):
                for column, value in enumerate(values, sheet.start[1]):
                    if value != "":
                        yield self._rows[row], self._columns[column], value

    def _rewritten(self, stream: BytesIO, path: Path) -> BytesIO:
        """Return an .xlsx in which calamine sees every formula, and no large gap."""
        with ZipFile(stream) as archive:
            refuse_over_limit(sum(part.file_size for part in archive.infolist()), path)
            parts = {name: archive.read(name) for name in archive.namelist()}
        # XlsxWriter saves 0 for every formula, and asks Excel to work them out.
        is_uncalculated = b'fullCalcOnLoad="1"' in parts.get("xl/workbook.xml", b"")
        sheets = {
            name: _FORMULA_CELL.sub(lambda cell: _as_error(cell, is_uncalculated), xml)
            for name, xml in parts.items()
            if re.fullmatch(r"(?i)xl/worksheets/[^/]+\.xml", name)
        }
        rewritten = BytesIO()
        with ZipFile(rewritten, "w") as archive:
            for name, data in (parts | self._without_gaps(sheets, path)).items():
                archive.writestr(name, data)
        return rewritten

    def _without_gaps(self, sheets: dict[str, bytes], path: Path) -> dict[str, bytes]:
        """Close up the rows and columns that no sheet uses, if a sheet is large with them."""
        letters = [bytes(p) for n in (1, 2, 3) for p in product(ascii_uppercase.encode(), repeat=n)]
        column_of = {name: column for column, name in enumerate(letters)}
        rows: set[int] = set()
        columns: set[int] = set()
        corners = []
        for xml in sheets.values():
            bottom = right = 0
            for cell in _FILLED_CELL.finditer(xml):
                rows.add(row := int(cell[3]) - 1)
                columns.add(column := column_of[cell[2]])
                bottom, right = max(bottom, row), max(right, column)
            corners.append((bottom, right))

        def area() -> int:
            return max(
                (
                    (bisect_left(self._rows, r) + 1) * (bisect_left(self._columns, c) + 1)
                    for r, c in corners
                ),
                default=0,
            )

        def moved(cell: re.Match[bytes]) -> bytes:
            column = letters[bisect_left(self._columns, column_of[cell[2]])]
            return b"%s%s%d" % (cell[1], column, bisect_left(self._rows, int(cell[3]) - 1) + 1)

        has_gaps = area() > max(_SMALL_AREA, 2 * len(rows) * len(columns))
        if has_gaps and not any(map(_CELL_WITHOUT_PLACE.search, sheets.values())):
            self._rows, self._columns = sorted(rows), sorted(columns)
            sheets = {name: _FILLED_CELL.sub(moved, xml) for name, xml in sheets.items()}
        if area() * _BYTES_PER_CELL > limits.MAX_FILE_BYTES:
            remedy = "Delete the cells outside the table, or save it as CSV."
            raise InputError("a sheet's cells are spread too widely to read", remedy, str(path))
        return sheets


def refuse_over_limit(unpacked_size: int, path: Path) -> None:
    """Raise if a packed file would be too large in memory."""
    if unpacked_size > limits.MAX_FILE_BYTES:
        raise files.too_large("the unpacked file", limits.MAX_FILE_BYTES, str(path))


def _as_error(cell: re.Match[bytes], is_uncalculated: bool) -> bytes:
    """Turn a formula with no saved value into an error cell that holds the formula."""
    is_saved = not is_uncalculated if cell["zero"] else b't="str"' in cell["attributes"]
    if is_saved:
        return cell[0]
    attributes = re.sub(rb'\st="\w+"', b"", cell["attributes"])
    tag, formula = cell["tag"], cell["formula"] or b""
    return b'<%s%s t="e"><v>=%s</v></%s>' % (tag, attributes, formula, tag)


def _between(places: list[int], first: int, last: int) -> range:
    return range(bisect_left(places, first), bisect_left(places, last + 1))


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date | time) else str(value)

"""Reads CSV, TSV, workbooks and Parquet. The last two need the extra `sheets`."""

import io
import re
import zipfile
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any, NamedTuple

from evaltui.model import limits
from evaltui.model.errors import InputError
from evaltui.model.limits import MAX_LINE_BYTES
from evaltui.model.values import Json
from evaltui.sources import files
from evaltui.sources.tables import INDEX_KEY, TORN, MemoryTable, Row

_SAMPLE_LENGTH = 65_536  # characters, from which the delimiter is chosen
_TOP_ROWS = 20  # the header is among these
# A tab-separated cell that no quoting writer makes, such as: "Hello" she said
_TEXT_AFTER_QUOTES = re.compile(r'(?m)(?:^|\t)"[^"\t\n]*"[^"\t\r\n]')
_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|mean|average|avg|median|overall):?")

PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
BINARY_SUFFIXES = (*PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES)
_PANDAS_INDEX = "__index_level_0__"


class SheetLine(NamedTuple):
    """A row that is not blank. A quoted cell may carry it on over further lines."""

    number: int
    cells: list[str]


@dataclass
class Sheet:
    """Cells under a header. Unlike a table's keys, its names may repeat."""

    path: Path
    place: str  # the file, or the file and the sheet in it
    header: SheetLine
    body: list[SheetLine]
    warnings: list[str]
    delimiter: str = ","
    has_quoting: bool = True

    @property
    def names(self) -> list[str]:
        """The names in the header."""
        return [cell.strip() for cell in self.header.cells]

    def where(self, line: SheetLine) -> str:
        """Return a row's file and line, for a message."""
        return f"{self.place}:{line.number}"

    def unique_names(self) -> list[str]:
        """Return the names in the header. Raises if one repeats."""
        names = self.names
        for name in names:
            if name and names.count(name) > 1:
                where = self.where(self.header)
                raise InputError(f"two columns are named {name!r}", "Rename one.", where)
        return names

    def table(self) -> MemoryTable:
        """Return the rows as a table, with each cell under its column's name."""
        names = self.unique_names()
        if names[:1] == [""] and all(line.cells[0] for line in self.body):
            names[0] = INDEX_KEY
        rows = [
            (self.where(line), {n: cell for n, cell in zip(names, line.cells, strict=False) if n})
            for line in self.body
        ]
        table = MemoryTable(self.path, rows, is_text=True)
        table.warnings = self.warnings
        return table


def read_sheet(text: str, path: Path) -> Sheet:
    """Read CSV or TSV, whatever its delimiter. Raises on broken quotes, or too wide a row."""
    delimiter = max(",;\t|", key=lambda one: _fit(text[:_SAMPLE_LENGTH], one))
    # Tab-separated files are often written with no quoting at all.
    has_quoting = not (delimiter == "\t" and _TEXT_AFTER_QUOTES.search(text))
    lines, warnings = _read_lines(text, delimiter, has_quoting, path)
    if len(lines) > 2 and lines[-1].cells == ["```"]:  # pasted from a chat; its opening is a title
        lines.pop()
    sheet = sheet_of(path, lines, str(path))
    sheet.delimiter, sheet.has_quoting = delimiter, has_quoting
    body, width = sheet.body, len(sheet.header.cells)
    if delimiter == "\t":
        _refuse_swallowed_rows(body, width, path)
    if body and len(lines[-1].cells) < width and not text.endswith("\n"):
        warnings.append(f"{sheet.where(lines[-1])}: the last row is short, and may be cut off")
    for line in body:
        if _has_content(line.cells[width:]):
            raise InputError(
                f"this row has {len(line.cells)} cells, but the header has {width}",
                f"Put quotes around cells that hold {delimiter!r}.",
                sheet.where(line),
            )
    sheet.warnings[:0] = warnings
    return sheet


def named_table(path: Path, title: str | None) -> MemoryTable | None:
    """Return a Parquet file's rows, or those of a workbook's named or first sheet."""
    if files.suffix(path) in PARQUET_SUFFIXES:
        return parquet_table(path)
    if not (sheets := workbook_sheets(path)):
        return None
    choices = ", ".join(f"'{path}#{one}'" for one in sheets)
    if title is None:
        title = next(iter(sheets))
        if len(sheets) > 1:
            note = f"{path}: of its sheets, only {title!r} was read; name one of {choices}"
            sheets[title].warnings.append(note)
    if title not in sheets:
        raise InputError(f"it has no sheet {title!r} with rows", f"Name one: {choices}", str(path))
    return sheets[title].table()


def parquet_table(path: Path) -> MemoryTable:
    """Return a Parquet file's rows, as JSON values."""
    arrow, parquet = (
        _import_reader(name, "Parquet", path) for name in ("pyarrow", "pyarrow.parquet")
    )
    with path.open("rb") as stream:
        try:
            file = parquet.ParquetFile(stream, pre_buffer=False)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            _refuse_over_limit(sum(group.total_byte_size for group in groups), path)
            items = file.read(use_threads=False).to_pylist(maps_as_pydicts="strict")
        except (arrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
            raise _unreadable("Parquet", error, path) from None
    rows: list[tuple[str, Row]] = []
    for number, item in enumerate(items, 1):
        where = f"{path}: row {number}"
        if excess := limits.excess(item):
            raise InputError(excess, "Split the case.", where)
        if _PANDAS_INDEX in item:
            item[INDEX_KEY] = item.pop(_PANDAS_INDEX)
        rows.append((where, _as_json(item)))
    return MemoryTable(path, rows)


def workbook_sheets(path: Path) -> dict[str, Sheet]:
    """Return the sheets that have rows, by name. Cells become the text that CSV would hold."""
    calamine = _import_reader("python_calamine", "a workbook", path)
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _refuse_over_limit(sum(part.file_size for part in archive.infolist()), path)
        with path.open("rb") as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        grids = {
            about.name: book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
            for about in book.sheets_metadata
            if about.typ == calamine.SheetTypeEnum.WorkSheet
        }
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise _unreadable("a workbook", error, path) from None
    sheets = {
        name: sheet_of(path, _grid_lines(grid), f"{path}#{name}" if len(grids) > 1 else str(path))
        for name, grid in grids.items()
    }
    return {name: sheet for name, sheet in sheets.items() if sheet.body}


def sheet_of(path: Path, lines: list[SheetLine], place: str) -> Sheet:
    """Return a sheet without the title above its header, and the totals below its rows."""
    start = _header_row([line.cells for line in lines[:_TOP_ROWS]])
    sheet = Sheet(path, place, lines[start] if lines else SheetLine(1, []), lines[start + 1 :], [])
    if start:
        sheet.warnings.append(
            f"{place}: line {sheet.header.number} is the header; above it is a title"
        )
    while len(sheet.body) > 1 and _is_summary(sheet.body[-1], sheet.body[0]):
        sheet.warnings.append(f"{sheet.where(sheet.body.pop())}: a summary row, left out")
    return sheet


def _private_csv() -> Any:
    """Return another instance of the standard parser, with its own limit on a cell's size.

    `csv.field_size_limit` would change that limit for every thread of the program that calls us.
    """
    spec: Any = find_spec("_csv")
    parser = module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(MAX_LINE_BYTES)
    return parser


_csv = _private_csv()


def _read_lines(
    text: str, delimiter: str, has_quoting: bool, path: Path
) -> tuple[list[SheetLine], list[str]]:
    """Return the rows, and a warning if the last one is cut off."""
    quoting = _csv.QUOTE_MINIMAL if has_quoting else _csv.QUOTE_NONE
    reader = _csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=True, quoting=quoting
    )
    lines, number = [], 1
    try:
        for cells in reader:
            if _has_content(cells):
                lines.append(SheetLine(number, cells))
            number = reader.line_num + 1
    except _csv.Error as error:
        ends_in_quotes = "end of data" in str(error)
        if ends_in_quotes and number == reader.line_num and not text.endswith("\n"):
            return lines, [f"{path}:{number}: {TORN}"]
        raise InputError(f"broken CSV: {error}", "Check its quotes.", f"{path}:{number}") from None
    return lines, []


def _has_content(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _is_summary(line: SheetLine, first: SheetLine) -> bool:
    """Return whether a row is a word like Total, then numbers, with a gap under some text."""
    label, *rest = [cell.strip() for cell in line.cells if cell.strip()]
    pairs = zip(first.cells, line.cells, strict=False)
    lacks_text = any(_has_letters(above) and not own.strip() for above, own in pairs)
    is_numbers = bool(rest) and not any(map(_has_letters, rest))
    return bool(_SUMMARY.fullmatch(label)) and is_numbers and lacks_text


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _refuse_swallowed_rows(rows: list[SheetLine], width: int, path: Path) -> None:
    """Raise if a file was written without quoting, so that a stray quote joins several rows."""
    for line, cells in rows:
        lines = "\t".join(cells).split("\n")
        look_like_rows = (part.count("\t") == width - 1 and part[:1] != "\t" for part in lines)
        if len(lines) > 1 and all(look_like_rows):
            raise InputError(
                "a quote opens here, which makes one cell of what looks like rows down to line"
                f" {line + len(lines) - 1}",
                "Put quotes around that value and double those in it, or save the file as CSV.",
                f"{path}:{line}",
            )


def _header_row(top: list[list[str]]) -> int:
    """Return the index of the header. A title above it fills fewer cells."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    widest = max(filled, default=0)
    half = (widest + 1) // 2
    enough = half + 1 if widest > 3 else 2
    for index, cells in enumerate(top):
        is_preamble = cells[0].strip().endswith(("sep=", ":"))  # "sep=;" or "Exported:,today"
        is_over_index = len(cells) == widest == 2 and not cells[0].strip()  # pandas' ",output"
        if (filled[index] >= enough and not is_preamble) or is_over_index:
            return index
    return 0


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """Return how many of the first rows are as wide as the header, and how wide that is."""
    top: list[list[str]] = []
    try:
        for cells in _csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, strict=True):
            if len(top) < _TOP_ROWS and _has_content(cells):
                top.append(cells)
    except _csv.Error:
        pass  # the sample may end inside a cell, or the delimiter is wrong
    header = top[_header_row(top)] if top else []
    names = (re.sub(r"(?s)^\[.+?\] .*", "", cell) for cell in header)  # promptfoo's hold prompts
    if len(header) < 2 or any(re.search(r'["{}]', name) for name in names):
        return 0, 0
    return sum(len(cells) == len(header) for cells in top), len(header)


def _import_reader(module: str, what: str, path: Path) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"reading {what} needs the extra `sheets`",
            "Install it with: pip install 'evaltui[sheets]'\nOr save the file as CSV or JSONL.",
            str(path),
        ) from None


def _unreadable(what: str, error: Exception, path: Path) -> InputError:
    return InputError(
        f"cannot be read as {what}: {error}", "Save it again, or as CSV or JSONL.", str(path)
    )


def _refuse_over_limit(unpacked_size: int, path: Path) -> None:
    if unpacked_size > limits.MAX_FILE_BYTES:
        raise files.too_large("the unpacked file", limits.MAX_FILE_BYTES, str(path))


def _as_json(value: Any) -> Json:
    """Return a value as JSON. Other types become text, but a decimal that a float holds."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, Decimal) and Decimal(repr(float(value))) == value:
        return float(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _grid_lines(grid: list[list[Any]]) -> list[SheetLine]:
    lines = [SheetLine(number, [*map(_as_text, row)]) for number, row in enumerate(grid, 1)]
    return [line for line in lines if any(map(str.strip, line.cells))]


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(_as_json(value))

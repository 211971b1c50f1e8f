"""Reads CSV, TSV, workbooks and Parquet. The last two need the extra `sheets`."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from evaltui.model import limits
from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.model.limits import MAX_LINE_BYTES
from evaltui.model.values import Json
from evaltui.sources import files
from evaltui.sources.tables import INDEX_KEY, TORN, MemoryTable, Row
from evaltui.sources.workbook_cells import Grid, SheetLine, Workbook, refuse_over_limit

_SAMPLE_LENGTH = 65_536  # characters, from which the delimiter is chosen
_TOP_ROWS = 20  # the header is among these
# A tab-separated cell that no quoting writer makes, such as: "Hello" she said
_TEXT_AFTER_QUOTES = re.compile(r'(?m)(?:^|\t)"[^"\t\n]*"[^"\t\r\n]')
_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|mean|average|avg|median|overall):?")
_COMMON_NAME = re.compile(r"(?i)(\w+[ _])?id|case|input|question|output|prediction|expected|label")

PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
BINARY_SUFFIXES = (*PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES)
_PANDAS_INDEX = "__index_level_0__"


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
    if not (sheets := workbook_sheets(path, title)):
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
            refuse_over_limit(sum(group.total_byte_size for group in groups), path)
            items = _python_rows(arrow, _with_range_index(file.read(use_threads=False)))
        except (
            arrow.ArrowException,
            OSError,
            ValueError,
            KeyError,
            TypeError,
            OverflowError,
        ) as error:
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


def workbook_sheets(path: Path, named: str | None = None) -> dict[str, Sheet]:
    """Return the sheets that have rows, by title. Of the hidden ones, only `named` is read."""
    calamine = _import_reader("python_calamine", "a workbook", path)
    try:
        book = Workbook(path, calamine)
        titles = book.titles()
        hidden = [title for title, is_shown in titles.items() if not is_shown and title != named]
        grids = {title: book.grid(title) for title in titles if title not in hidden}
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        EOFError,
    ) as error:
        raise _unreadable("a workbook", error, path) from None
    sheets = {
        title: _sheet_of_grid(path, grid, f"{path}#{title}" if len(titles) > 1 else str(path))
        for title, grid in grids.items()
    }
    if hidden and named not in sheets:
        for sheet in sheets.values():
            sheet.warnings.append(f"{path}: hidden, and not read: {', '.join(map(repr, hidden))}")
    return {title: sheet for title, sheet in sheets.items() if sheet.body}


def _sheet_of_grid(path: Path, grid: Grid, place: str) -> Sheet:
    sheet = sheet_of(path, grid.with_header_joined(_header_row(grid.lines[:_TOP_ROWS])), place)
    grid.fill_merged()
    if errors := [(row, text) for row, text in grid.errors if row >= sheet.header.number]:
        row, text = errors[0]
        sheet.warnings.append(
            f"{place}:{row}: an error or a formula with no saved value is read as its text, such as"
            f" {text!r}, in {count(len(errors), 'cell')}; mend and save it in a spreadsheet program"
        )
    return sheet


def sheet_of(path: Path, lines: list[SheetLine], place: str) -> Sheet:
    """Return a sheet without the title above its header, and the totals below its rows."""
    start = _header_row(lines[:_TOP_ROWS])
    sheet = Sheet(path, place, lines[start] if lines else SheetLine(1, []), lines[start + 1 :], [])
    if start:
        sheet.warnings.append(
            f"{place}: line {sheet.header.number} is the header; above it is a title"
        )
    # A first column with no name is pandas' index.
    unnamed = {at for at, name in enumerate(sheet.names) if at and not name}
    if unnamed and (outside := [line for line in sheet.body if _filled(line) & unnamed]):
        sheet.warnings.append(
            f"{sheet.where(outside[0])}: cells with no name above them are not read,"
            f" in {count(len(outside), 'row')}"
        )
        sheet.body = [line for line in sheet.body if _filled(line) - unnamed]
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


def _filled(line: SheetLine) -> set[int]:
    return {at for at, cell in enumerate(line.cells) if cell.strip()}


def _header_row(top: list[SheetLine]) -> int:
    """Return the index of the header. A title above it fills fewer cells; a note may not."""
    filled = [len(_filled(line)) for line in top]
    widest = max(filled, default=0)
    half = (widest + 1) // 2
    enough = half + 1 if widest > 3 else 2
    for index, (_, cells) in enumerate(top):
        is_preamble = cells[0].strip().endswith(("sep=", ":"))  # "sep=;" or "Exported:,today"
        is_over_index = len(cells) == widest == 2 and not cells[0].strip()  # pandas' ",output"
        if (filled[index] >= enough and not is_preamble) or is_over_index:
            later = range(index + 1, len(top) - 1)
            return next((at for at in later if _is_under_note(top[index:at], top[at:])), index)
    return 0


def _is_under_note(note: list[SheetLine], table: list[SheetLine]) -> bool:
    """Return whether two signs say that `table` starts with the header, and `note` does not.

    One is too few: a header may lack a name, or have a blank line under it.
    """
    header, *body = table
    names = {at: header.cells[at].strip() for at in _filled(header)}
    first = [cell.strip() for cell in note[0].cells if cell.strip()]
    if len(names) < len(first) or len(set(names.values())) < len(names):
        return False
    is_wider = all(len(_filled(line) - {0}) < len(names.keys() - {0}) for line in note)
    common_in_note, common_in_header = (
        sum(bool(_COMMON_NAME.fullmatch(cell)) for cell in row) for row in (first, names.values())
    )
    has_common_names = common_in_header > common_in_note
    if not all(map(_has_letters, names.values())) or (common_in_note and not has_common_names):
        return False
    if len(note) > 1 and not (is_wider or has_common_names):
        return False
    is_set_apart = _is_apart(note[-1], header) and not _is_apart(header, body[0])
    is_over_numbers = len(body) > 1 and any(
        not _has_digits(name) and all(_has_digits("".join(n.cells[at : at + 1])) for n in body)
        for at, name in names.items()
    )
    note_has_value = not all(map(_has_letters, first))  # a date or a count
    return sum([is_wider, has_common_names, is_set_apart, is_over_numbers, note_has_value]) >= 2


def _is_apart(upper: SheetLine, lower: SheetLine) -> bool:
    """Return whether a blank line lies between two rows."""
    return lower.number - upper.number > 1 + sum(cell.count("\n") for cell in upper.cells)


def _has_digits(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _fit(sample: str, delimiter: str) -> tuple[int, int]:
    """Return how many of the first rows are as wide as the header, and how wide that is."""
    top: list[SheetLine] = []
    reader = _csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, strict=True)
    try:
        for cells in reader:
            if len(top) < _TOP_ROWS and _has_content(cells):
                top.append(SheetLine(reader.line_num, cells))
    except _csv.Error:
        pass  # the sample may end inside a cell, or the delimiter is wrong
    header = top[_header_row(top)].cells if top else []
    names = (re.sub(r"(?s)^\[.+?\] .*", "", cell) for cell in header)  # promptfoo's hold prompts
    if len(header) < 2 or any(re.search(r'["{}]', name) for name in names):
        return 0, 0
    return sum(len(line.cells) == len(header) for line in top), len(header)


def _import_reader(module: str, what: str, path: Path) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"reading {what} needs the extra `sheets`",
            "In a checkout of evaltui, run: pip install '.[sheets]'\n"
            "Or save the file as CSV or JSONL.",
            str(path),
        ) from None


def _unreadable(what: str, error: Exception, path: Path) -> InputError:
    return InputError(
        f"cannot be read as {what}: {error}", "Save it again, or as CSV or JSONL.", str(path)
    )


def _python_rows(arrow: Any, table: Any) -> list[Row]:
    """Return a table's rows. A float32 goes through its text, so that 0.1 stays 0.1."""

    def retyped(kind: Any, short_float: Any) -> Any:
        if arrow.types.is_struct(kind):
            return arrow.struct([one.with_type(retyped(one.type, short_float)) for one in kind])
        if arrow.types.is_map(kind):
            return arrow.map_(*(retyped(k, short_float) for k in (kind.key_type, kind.item_type)))
        if isinstance(kind, arrow.ListType | arrow.LargeListType | arrow.FixedSizeListType):
            return arrow.large_list(retyped(kind.value_type, short_float))
        if getattr(kind, "unit", None) != "ns":
            return short_float if arrow.types.is_float32(kind) else kind
        if arrow.types.is_timestamp(kind):  # Python's times end at microseconds
            return arrow.timestamp("us", kind.tz)
        return arrow.duration("us") if arrow.types.is_duration(kind) else arrow.time64("us")

    for index, field in enumerate(table.schema):
        if re.search(r"float|\[ns", str(field.type)):
            as_text, wide = (retyped(field.type, one) for one in (arrow.string(), arrow.float64()))
            table = table.set_column(
                index, field.name, table[index].cast(as_text, safe=False).cast(wide)
            )
    rows: list[Row] = table.to_pylist(maps_as_pydicts="strict")
    return rows


def _with_range_index(table: Any) -> Any:
    """Add the index that pandas keeps as start, stop and step, unless it only counts the rows."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index.get("kind") == "range":
            ids = range(index["start"], index["stop"], index["step"])
            name = INDEX_KEY if index["name"] is None else str(index["name"])
            is_plain = name == INDEX_KEY and ids == range(len(table))
            if len(ids) == len(table) and not is_plain and name not in table.column_names:
                table = table.add_column(0, name, [ids])
    return table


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

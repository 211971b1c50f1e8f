"""The CSV report: a row for each field that moved, and for each case that moved as a whole."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from evaltui.model.display import visible_lines
from evaltui.model.values import ABSENT, Json, is_number, to_plain
from evaltui.scoring.cases import Attempt, worst
from evaltui.views.cases import case_summary, grade_lines
from evaltui.views.causes import dispute_line
from evaltui.views.document import CaseEntry, Document
from evaltui.views.wording import Wording

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_VALUES = ("expected", "a_value", "b_value")
COLUMNS = (
    "check", "case", "status", "path", "change", "reasons", *_VALUES,
    "a", "b", "decision", "grades", "dispute", "notes",
)  # fmt: skip
# The columns for one run alone, each with the one that it is filled from.
_COLUMNS_OF_ONE_RUN = {
    "check": "check", "case": "case", "status": "status", "path": "path", "verdict": "change",
    "reasons": "reasons", "expected": "expected", "actual": "b_value", "decision": "decision",
    "grades": "grades", "dispute": "dispute", "notes": "notes",
}  # fmt: skip
# Read as numbers, these would lose digits: 007, 1.10, 12e3, and what has over 15 of them.
_LOSES_DIGITS = re.compile(r"-?(?:0\d[\d.]*|\d+\.\d*0|[\d.]+[eE][-+]?\d+|[\d.]{16,})")


def render(document: Document) -> Iterator[bytes]:
    """Yield the sheet, the worst case first."""
    rows = (row for case in document.worst_first for row in _rows(case, document.words))
    columns = {name: name for name in COLUMNS} if document.header.a else _COLUMNS_OF_ONE_RUN
    names = columns.values()
    cells = ([_cell(row.get(name, ""), name in _VALUES) for name in names] for row in rows)
    return csv_lines(chain([list(columns)], cells))


def _rows(entry: CaseEntry, words: Wording) -> Iterator[dict[str, Json]]:
    case, decisions = entry.result, entry.decisions
    shared = {
        "check": case.key.check,
        "case": case.key.case,
        "status": entry.word,
        "grades": "; ".join(grade_lines(case)),
        "dispute": dispute_line(case),
        "notes": "; ".join(decisions.notes),
    }
    moved = case.moved_fields
    if case.fingerprint or not moved:
        detail = entry.detail()
        yield shared | {
            "change": entry.word,
            "reasons": case_summary(case, ", ".join),
            "expected": detail.expected,
            "a_value": _output(detail.a),
            "b_value": _output(detail.b),
            "decision": decisions.mark or "",
        }
    if not moved:
        return
    whole = dict(zip(map(id, case.fields), entry.values(), strict=True))
    for field in moved:
        values = whole[id(field)]
        yield shared | {
            "path": field.path or "(whole output)",
            "change": words.statuses[field.change],
            "reasons": ", ".join(field.reasons),
            "expected": values.expected,
            "a_value": values.a,
            "b_value": values.b,
            "a": field.a.verdict or "",
            "b": field.b.verdict or "",
            "decision": decisions.mark_of(field) or "",
        }


def _output(attempts: list[Attempt]) -> Json:
    if not attempts:
        return ABSENT
    shown = worst(attempts)
    if shown.record.error is not None:
        return shown.failure
    return shown.record.output if shown.failure else shown.value


def _cell(value: Json, is_value: bool) -> str:
    text = visible_lines(to_plain(value))
    if is_value and _LOSES_DIGITS.fullmatch(text) and (type(value) is not float or text[15:]):
        return "'" + text
    return text if is_number(value) and text != "-Infinity" else as_text(text)


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    return "'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def csv_lines(rows: Iterable[Iterable[str]]) -> Iterator[bytes]:
    """Yield rows as CSV, after the byte-order mark without which Excel does not read UTF-8."""
    yield codecs.BOM_UTF8
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(row)
        yield line.getvalue().encode()

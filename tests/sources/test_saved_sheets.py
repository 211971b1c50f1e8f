"""Workbooks, CSV and Parquet as people save them."""

import datetime
import json
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from support import jsonl

from evaltui import InputError
from evaltui.model.records import CaseKey
from evaltui.review.edits import Edit
from evaltui.sources import tables
from evaltui.sources.sheets import parquet_table, read_sheet, workbook_sheets

ROWS = [("id", "city", "n"), ("p1", "Oslo", 5), ("p2", "Lund", 5)]
READ = [{"id": "p1", "city": "Oslo", "n": "5"}, {"id": "p2", "city": "Lund", "n": "5"}]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.xlsx"


def add_sheet(book, rows, title=None, top=0, left=0):
    page = book.add_worksheet(title)
    for number, row in enumerate(rows, top):
        page.write_row(number, left, row)
    return page


@contextmanager
def one_sheet(path, rows=ROWS, **corner):
    with xlsxwriter.Workbook(path) as book:
        yield add_sheet(book, rows, **corner)


def read(path):
    (sheet,) = workbook_sheets(path).values()
    return list(tables.rows(sheet.table())), " ".join(sheet.warnings)


def replace_xml(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert any(old in xml for xml in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml.replace(old, new))


def test_a_merged_cell_counts_in_each_row_and_column(path):
    rows = [(), ("id", "expected", "old", "new"), (1, "", "a", "b"), (2,)]
    with one_sheet(path, rows, left=2) as page:
        page.merge_range("C1:F1", "Results")
        page.merge_range("D3:D4", "a")
        page.merge_range("E4:F4", "c")
    assert [[*row.values()] for row in read(path)[0]] == [[*"1aab"], [*"2acc"]]


@pytest.mark.parametrize("index_rows", ["merged", "upper", "lower", "third"])
def test_a_header_of_two_rows_gives_dotted_names(path, index_rows):
    top = 3 if index_rows == "third" else 2
    with one_sheet(path, [("p1", "a", 1, "b", 0), ("p2", "c", 1, "c", 1)], top=top) as page:
        page.merge_range("B1:C1", "old")
        page.merge_range("D1:E1", "new")
        page.write_row("B2", ["output", "score"] * 2)
        if index_rows == "merged":
            page.merge_range("A1:A2", "id")
        else:
            page.write(["upper", "lower", "third"].index(index_rows), 0, "id")
    rows = read(path)[0]
    assert [*rows[0]] == ["id", "old.output", "old.score", "new.output", "new.score"]
    assert [row["id"] for row in rows] == ["p1", "p2"]


def test_a_name_merged_over_two_columns_of_data_is_refused(path):
    with one_sheet(path, [("id",), *ROWS[1:]]) as page:
        page.merge_range("B1:C1", "place")
    with pytest.raises(InputError, match="two columns are named 'place'"):
        read(path)


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        ('t="e"><f>2+3</f><v>#N/A</v>', "#N/A"),
        ("><f>2+3</f>", "=2+3"),
        ("><f>2+3</f><v />", "=2+3"),
        ("><f>2+3</f><v></v>", "=2+3"),
        ("><f>2+3</f><v>0</v>", "=2+3"),
        ('><f t="shared" si="0"/>', "="),
    ],
)
def test_an_error_or_an_unsaved_formula_is_its_text_with_a_warning(path, saved, text):
    with one_sheet(path) as page:
        page.write_formula("C3", "=2+3")
    replace_xml(path, "><f>2+3</f><v>0</v>", f" {saved}")
    rows, warning = read(path)
    assert rows[1]["n"] == text
    assert "t.xlsx:3: an error or a formula" in warning


@pytest.mark.parametrize(("saved", "text"), [("><v>0</v>", "0"), (' t="str"><v></v>', "")])
def test_a_formula_that_was_worked_out_is_its_value(path, saved, text):
    with one_sheet(path) as page:
        page.write_formula("C3", "=X1")
    replace_xml(path, ' fullCalcOnLoad="1"', "")
    replace_xml(path, "><f>X1</f><v>0</v>", saved.replace("<v>", "<f>X1</f><v>"))
    assert read(path) == ([READ[0], READ[1] | {"n": text}], "")


@pytest.mark.parametrize(("stray", "warning"), [(" ", ""), ("x", "t.xlsx:1048576: cells with no")])
def test_a_stray_cell_in_the_last_corner_costs_nothing(path, stray, warning):
    with one_sheet(path, top=4, left=3) as page:
        page.merge_range("F6:F7", 5)
        page.write("XFD1048576", stray)
    rows, warnings = read(path)
    assert rows == READ
    assert warning in warnings if warning else not warnings


def test_cells_that_are_spread_everywhere_are_refused(path):
    with one_sheet(path) as page:
        for place in range(5000):
            page.write(place, place, 1)
    with pytest.raises(InputError, match="spread too widely"):
        read(path)


def test_a_carriage_return_is_unescaped(path):
    with one_sheet(path) as page:
        page.write("B2", "a\r\nb")
    assert read(path)[0][0]["city"] == "a\r\nb"


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize(
    "text",
    [
        "Gold labels\n\nExported,2026-01-01\n\nid,city,n\np1,Oslo,5\np2,Lund,5\n",
        "Made by,Ann,\nid,city,n\np1,Oslo,5\np2,Lund,5\n",
        "Made by,Ann,Lee\nChecked by,Bo,Ek\n\nid,city\t,n\np1,Oslo,5\np2,Lund,5\n",
        "Exported,2026-01-01\npaper,city\np1,Oslo\np2,Lund\n",
        "paper,city\n\np1,Oslo\np2,Lund\n",
        "paper,city,\np1,Oslo,checked\np2,Lund,checked\n",
        "paper,city,2024\np1,Oslo,many\np2,Lund,few\n",
        "id,city,code\n\np1,Oslo,id\np2,Lund,7\n",
    ],
)
def test_a_note_is_no_header_and_a_header_no_note(text, delimiter):
    sheet = read_sheet(text.replace(",", delimiter), Path("t.csv"))
    assert [row["city"] for row in tables.rows(sheet.table())] == ["Oslo", "Lund"]


@pytest.fixture
def labelled(folder):
    """Two right runs, and a workbook in which only the sheet `gold #2` agrees with them."""
    folder.a, folder.b = "a.jsonl", "b.jsonl"
    for run in folder.a, folder.b:
        folder.write(run, jsonl({"id": i, "output": {"city": c, "n": n}} for i, c, n in ROWS[1:]))
    with xlsxwriter.Workbook(folder.root / "t.xlsx") as book:
        old = add_sheet(book, [ROWS[0], ("p1", "Oslo", 9), ("p2", "Lund", 9)], "old")
        add_sheet(book, ROWS, "gold #2").activate()
        old.hide()
    return folder


def passes(folder, truth):
    done = folder.command("compare", "--truth", truth, "--format", "json")
    return json.loads(done.stdout)["overall"]["b"]["passes"]


def test_a_hidden_sheet_is_read_only_by_name(labelled):
    found = [passes(labelled, f"t.xlsx{sheet}") for sheet in ("", "#gold #2", "#old")]
    assert found == [2, 2, 0]
    assert "'t.xlsx#gold #2'" in labelled.command("compare", "--truth=t.xlsx#x", status=2).stderr


def test_the_truth_is_the_first_sheet_with_the_runs_ids(labelled):
    with xlsxwriter.Workbook(labelled.root / "t.xlsx") as book:
        add_sheet(book, [("sheet", "holds"), ("gold", "the labels")])
        add_sheet(book, ROWS, "gold")
        add_sheet(book, [ROWS[0], ("p1", "Oslo", 9), ("p2", "Lund", 9)])
    assert passes(labelled, "t.xlsx") == 2
    assert "only 'gold' was read" in str(labelled.compare(truth=labelled.root / "t.xlsx"))


def test_each_sheet_has_its_own_corrections(labelled):
    labelled.write("evaltui.toml", 'truth = "t.xlsx#old"')
    review = labelled.review()
    review.correct(review.detail(CaseKey("default", "p1")), Edit("set", "/n", "7"))
    labelled.write("evaltui.toml", 'truth = "t.xlsx#gold #2"')
    assert not labelled.review().corrections.pending()
    review.write()
    written = labelled.root / "t.xlsx#old.corrections/p1.json"
    assert json.loads(written.read_text()) == {"city": "Oslo", "n": 7}
    assert passes(labelled, "t.xlsx#gold #2") == 2
    assert review.detail(CaseKey("default", "p1")).expected["n"] == 7


def read_parquet(tmp_path, table):
    parquet.write_table(table, tmp_path / "t.parquet")
    return list(tables.rows(parquet_table(tmp_path / "t.parquet")))


@pytest.mark.parametrize(
    ("kind", "saved", "value"),
    [
        (pa.float32(), 0.1, 0.1),
        (pa.float32(), float("-inf"), float("-inf")),
        (pa.float64(), 0.10000000149011612, 0.10000000149011612),
        (pa.timestamp("ns"), 1_000_002_003, "1970-01-01T00:00:01.000002"),
        (pa.timestamp("ns", "UTC"), 1_000_002_003, "1970-01-01T00:00:01.000002+00:00"),
        (pa.duration("ns"), 1_000_002_003, "0:00:01.000002"),
        (pa.time64("ns"), 1_000_002_003, "00:00:01.000002"),
        (pa.date32(), datetime.date(2021, 3, 4), "2021-03-04"),
    ],
)
def test_parquets_types_at_any_depth(tmp_path, kind, saved, value):
    nested = pa.struct(
        {"list": pa.list_(kind), "pair": pa.list_(kind, 2), "map": pa.map_(pa.string(), kind)}
    )

    def row(one):
        return {"bare": one, "in": {"list": [one, None], "pair": [one, one], "map": {"k": one}}}

    table = pa.Table.from_pylist([row(saved), row(None)], pa.schema({"bare": kind, "in": nested}))
    assert read_parquet(tmp_path, table) == [row(value), row(None)]


@pytest.mark.parametrize(
    ("name", "start", "stop", "first"),
    [("id", 0, 2, {"id": 0}), (None, 4, 6, {"(index)": 4}), (None, 0, 2, {}), ("id", 0, 9, {})],
)
def test_pandas_range_index(tmp_path, name, start, stop, first):
    index = {"kind": "range", "name": name, "start": start, "stop": stop, "step": 1}
    about = {"pandas": json.dumps({"index_columns": [index]})}
    table = pa.table({"output": ["a", "b"]}, metadata=about)
    assert read_parquet(tmp_path, table)[0] == first | {"output": "a"}


def test_pandas_index_is_no_field_of_the_truth(labelled):
    columns = {name: values for name, *values in zip(*ROWS, strict=True)}
    read_parquet(labelled.root, pa.table(columns | {"__index_level_0__": [3, 8]}))
    assert passes(labelled, "t.parquet") == 2

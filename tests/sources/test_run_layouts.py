"""Runs as their owners keep them. In each, case 1 stays right and case 2 breaks."""

import csv
import datetime
import decimal
import io
import json
import sys

import pytest
from support import jsonl

from evaltui import InputError

RIGHT = {"default/1": "same", "default/2": "regressed"}
ANSWERS = [(1, "cat", "cat", "cat"), (2, "dog", "dog", "fox")]  # id, expected, old, new


def sheet(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def of_one_file(folder, name, content, a="old", b="new"):
    if content is not None:
        folder.write(name, content)
    folder.a, folder.b = f"{name}#{a}", f"{name}#{b}"
    return folder


def wrapped_files(folder, wrap, name="{n}"):
    for n, expected, *outputs in ANSWERS:
        for run, output in zip("ab", outputs, strict=True):
            content = wrap({"pet": expected}, {"pet": output})
            folder.write(f"{run}/{name.format(run=run, n=n)}.json", json.dumps(content))
    return folder


def with_truth(folder):
    return folder.truth({str(n): {"pet": expected} for n, expected, *_ in ANSWERS})


def test_a_prefix_in_the_names_and_a_key_around_the_output(folder):
    wrapped_files(with_truth(folder), lambda _, o: {"model": "m", "data": o}, "request_{run}_{n}")
    folder.write("b/costs.json", "{}")
    folder.write("evaltui.toml", "[mapping]\ncase_pattern = 'request_[^_]+_(.+)'\noutput = 'data'")
    assert folder.statuses() == RIGHT
    (warning,) = folder.compare()["warnings"]
    assert "left out 1 that case_pattern misses: costs.json" in warning


def test_wrapped_files_carry_truth_grades_and_inputs(folder):
    wrapped_files(
        folder, lambda e, o: {"question": "Which?", "gold": e, "response": o, "is_correct": e == o}
    )
    assert folder.statuses() == RIGHT
    assert "output=response, expected=gold, input=question, grade=is_correct" in (
        folder.command("compare").stdout
    )


@pytest.mark.parametrize("broken", ['{"parsed": {"pe', '{"model": "m"}', '{"error": "timeout"}'])
def test_a_wrapped_file_with_no_output_is_a_failed_call(folder, broken):
    wrapped_files(with_truth(folder), lambda _, o: {"model": "m", "parsed": o})
    folder.truth({"3": {"pet": "x"}})
    for run in "ab":
        folder.write(f"{run}/3.json", '{"model": "m", "parsed": {"pet": "x"}}')
    folder.write("b/1.json", broken)
    assert folder.statuses() == RIGHT | {"default/1": "error", "default/3": "same"}


def test_a_field_named_like_an_output_is_no_wrapper(folder):
    folder.truth({"1": {"answer": "a", "page": 1}})
    folder.write("a/1.json", '{"answer": "a", "page": 1}')
    folder.write("b/1.json", '{"answer": "a", "page": 2}')
    assert folder.statuses() == {"default/1": "regressed"}
    (folder.root / "ground_truth/1.json").unlink()
    assert folder.statuses() == {"default/1": "regressed"}


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("(", ":2: case_pattern is no reg"), ("a.+", ":2: .* 0 groups"), ("z(.+)", "matches no file")],
)
def test_a_bad_pattern_is_named(folder, pattern, message):
    wrapped_files(folder, lambda _, o: o)
    folder.write("evaltui.toml", f"[mapping]\ncase_pattern = '{pattern}'")
    with pytest.raises(InputError, match=message):
        folder.compare()


ROWS = {
    "columns": lambda e, o, n: {"expected": e, "old": o, "new": n, "mid": "owl"},
    "a shared grade": lambda e, o, n: {"expected": e, "old": o, "new": n, "is_correct": True},
    "beside an output": lambda e, o, n: {"expected": e, "output": e, "Old": o, "New": n},
    "objects": lambda e, o, n: {
        "ground_truth": e,
        "mid": {"solution": "owl", "is_correct": False},
        "old": {"solution": o, "is_correct": o == e},
        "new": {"solution": n, "is_correct": n == e},
    },
    "objects that are outputs": lambda e, o, n: {
        "gold": {"answer": "x", "pet": e},
        "old": {"answer": "x", "pet": o},
        "new": {"answer": "x", "pet": n},
    },
    "prefixes": lambda e, o, n: {
        "expected_output": e,
        "old_output": o,
        "old_correct": o == e,
        "new_output": n,
        "new_correct": n == e,
        "new_mini_output": e,
        "new_mini_correct": False,
    },
    "suffixes": lambda e, o, n: {"label": e, "pred_old": o, "pred_new": n},
    "fields": lambda e, o, n: {
        "gold": {"pet": e, "n": 1},
        "old_pet": o,
        "old_n": 1,
        "new_pet": n,
        "new_n": 1,
    },
    "members": lambda e, o, n: {"expected": e, "outputs": {"old": o, "new": n}},
}


@pytest.mark.parametrize("layout", ROWS)
def test_runs_that_share_their_rows(folder, layout):
    of_one_file(folder, "r.jsonl", jsonl({"id": n, **ROWS[layout](*v)} for n, *v in ANSWERS))
    assert folder.statuses() == RIGHT
    report = folder.compare()
    assert (*(run["name"] for run in report["runs"].values()), report["warnings"]) == (
        "old",
        "new",
        [],
    )
    assert "reference" not in report["truth"]


def test_runs_in_a_sheet_in_rows_and_under_keys(folder):
    wide = sheet([("id", "expected", "old", "new"), *ANSWERS])
    assert of_one_file(folder, "r.csv", wide).statuses() == RIGHT
    assert of_one_file(folder, "r.csv", f"```csv\n{wide}```").statuses() == RIGHT
    runs = {
        run: [{"id": n, "expected": e, "output": outputs[at]} for n, e, *outputs in ANSWERS]
        for at, run in enumerate(("old", "new"))
    }
    assert of_one_file(folder, "r.json", json.dumps(runs)).statuses() == RIGHT
    long = jsonl(row | {"model": run} for run, rows in runs.items() for row in rows)
    assert of_one_file(folder, "r.jsonl", long).statuses() == RIGHT
    by_id = {n: {"expected": e, "old": old, "new": new} for n, e, old, new in ANSWERS}
    assert of_one_file(folder, "r.json", json.dumps(by_id)).statuses() == RIGHT
    with pytest.raises(InputError, match=r"(?s)no column, key or run is named 'neew'.*'new'"):
        of_one_file(folder, "r.csv", wide, b="neew").compare()


def test_a_mapped_output_never_makes_two_columns_one(folder):
    rows = [("id", "expected", "old", "new", "response"), *((*row, "x") for row in ANSWERS)]
    of_one_file(folder, "r.csv", sheet(rows))
    assert folder.statuses(mapping={"output": "response"}) == RIGHT
    (warning,) = folder.compare(mapping={"output": "response"})["warnings"]
    assert warning.startswith("--map output=response has no effect")


def test_a_row_that_lacks_a_run_is_a_failed_call(folder):
    rows = [{"id": 1, "expected": "a", "old": "a", "new": "a"}, {"id": 2, "expected": 1, "old": 1}]
    assert of_one_file(folder, "r.jsonl", jsonl(rows)).statuses()["default/2"] == "error"


def promptfoo_sheet(form):
    details = ["Status", "Score", "Named Scores", "Grader Reason", "Comment"] * (form == "columns")
    runs = [cell for run in ("old", "new") for cell in (f'[{run}] Name "{{{{q}}}}"', *details)]
    rows = [["Description", "q", "expected", *runs]]
    for n, expected, *outputs in ANSWERS:
        rows.append([n, f"question {n}", expected])
        for output in outputs:
            status, score = ("PASS", "1.00") if output == expected else ("FAIL", "0.00")
            if details:
                rows[-1] += [output, status, score, '{"tone": 0.5}', "Because", ""]
            else:
                reason = f"{status.title()} Reason: Because"
                rows[-1].append(f"[{status}] ({score}, tone: 0.50)\n\n{output}\n\n{reason}")
    return rows


@pytest.mark.parametrize("form", ["columns", "in the cell"])
@pytest.mark.parametrize("delimiter", ",;")
def test_promptfoos_csv(folder, form, delimiter):
    of_one_file(folder, "results.csv", sheet(promptfoo_sheet(form), delimiter=delimiter))
    assert folder.statuses() == RIGHT
    broken = next(case for case in folder.compare()["cases"] if case["case"] == "2")
    assert broken["fields"][0]["b_value"] == "fox"
    assert all(word in json.dumps(broken["b"]) for word in ("tone", "Because"))
    assert folder.cli("compare", "results.csv").stdout.startswith("old -> new")


def test_an_error_in_promptfoos_csv_is_a_failed_call(folder):
    rows = promptfoo_sheet("columns")
    rows[1][9:11] = ["API error: 429", "ERROR"]
    assert of_one_file(folder, "r.csv", sheet(rows)).statuses()["default/1"] == "error"
    rows[1][10] = "maybe"
    with pytest.raises(InputError, match=r"r\.csv:2: the status is 'MAYBE'"):
        of_one_file(folder, "r.csv", sheet(rows), a="OLD").compare()


def test_jsonl_under_the_name_json(folder):
    for at, run in enumerate("ab"):
        rows = [{"id": n, "expected": e, "result": outputs[at]} for n, e, *outputs in ANSWERS]
        folder.write(f"{run}/many.json", jsonl(rows))
        folder.write(f"{run}/one.json", jsonl(rows[:1]))
    assert folder.statuses() == {"many/1": "same", "many/2": "regressed", "one/1": "same"}


def test_one_reply_with_two_values_is_not_jsonl(folder):
    wrapped_files(with_truth(folder), lambda _, o: o)
    folder.write("b/1.json", '{"output": 1}\n{"output": 2}\n')
    assert folder.statuses() == RIGHT | {"default/1": "error"}


def test_a_batch_saved_as_an_array(folder):
    folder.truth({"1": "cat", "2": "dog"})
    for at, run in enumerate("ab"):
        messages = [(n, {"content": [{"type": "text", "text": o[at]}]}) for n, _, *o in ANSWERS]
        rows = [
            {"custom_id": f"{run}-{n}", "result": {"type": "succeeded", "message": message}}
            for n, message in messages
        ]
        folder.write(f"{run}/batch.json", json.dumps(rows, indent=1))
    assert folder.statuses(mapping={"case_pattern": r"\w-(.+)"}) == RIGHT


def workbook(path, sheets):
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            page = book.add_worksheet(name)
            for number, row in enumerate(rows):
                page.write_row(number, 0, row)


def test_a_workbook_reads_as_its_csv_would(folder):
    day = datetime.date(2021, 3, 4)
    more = [(3, day, "2021-03-04", day), (4, "0.3", 0.1 + 0.2, 0.3), (5, "true", True, True)]
    rows = [("Results",), (), ("id", "expected", "old", "new"), *ANSWERS, *more]
    workbook(folder.root / "r.xlsx", {"Notes": [("a", "b"), (1, 2)], "Data": rows})
    of_one_file(folder, "r.xlsx", None)
    assert folder.statuses() == RIGHT | {f"default/{n}": "same" for n in (3, 4, 5)}
    assert "only 'Data' was read" in folder.compare()["warnings"][-1]


def test_a_sheet_for_each_run(folder):
    sheets = {
        run: [("id", "expected", "output"), *((n, e, o[at]) for n, e, *o in ANSWERS)]
        for at, run in enumerate(("old", "new"))
    }
    workbook(folder.root / "r.xlsx", sheets)
    assert of_one_file(folder, "r.xlsx", None).statuses() == RIGHT
    assert "'r.xlsx#new'" in folder.cli("compare", "r.xlsx", "r.xlsx", status=2).stderr


def test_wrapped_files_with_their_truth_in_a_workbook(folder):
    wrapped_files(folder, lambda _, o: {"model": "m", "parsed": o}, "request_{run}_{n}")
    workbook(folder.root / "labels.xlsx", {"Labels": [("id", "pet"), (1, "cat"), (2, "dog")]})
    folder.write("evaltui.toml", "truth = 'labels.xlsx'\n[mapping]\ncase_pattern = '.+_(.+)'")
    assert (folder.statuses(), folder.compare()["overall"]["a"]["f1"]) == (RIGHT, 1)


def test_parquet_keeps_nested_values(folder):
    import pyarrow
    from pyarrow import parquet

    truth = {"day": "2021-03-04", "price": 1.1, "tags": ["a"]}
    typed = {"day": datetime.date(2021, 3, 4), "price": decimal.Decimal("1.10"), "tags": ["a"]}
    for at, run in enumerate("ab"):
        rows = [
            {
                "__index_level_0__": n,
                "expected": truth | {"pet": e},
                "output": typed | {"pet": o[at]},
            }
            for n, e, *o in ANSWERS
        ]
        (folder.root / run).mkdir()
        parquet.write_table(pyarrow.Table.from_pylist(rows), folder.root / run / "r.parquet")
    assert folder.statuses() == RIGHT
    assert folder.compare()["overall"]["a"]["exact"] == 1


@pytest.mark.parametrize("name", ["r.xlsx", "r.parquet"])
def test_a_damaged_file_or_a_missing_extra_is_named(folder, monkeypatch, name):
    folder.a = folder.b = folder.write(name, b"PK\x03\x04 cut").name
    with pytest.raises(InputError, match=rf"{name}: cannot be read as"):
        folder.compare()
    for module in ("pyarrow", "python_calamine"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"pip install '\.\[sheets\]'"):
        folder.compare()

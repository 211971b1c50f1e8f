"""Ground truth as one JSONL, JSON or CSV file. All of it is invented."""

import csv
import gzip
import io
import json
import random
from pathlib import Path

import pytest
from support import AWKWARD_TEXTS, Folder, jsonl

from evaltui import InputError
from evaltui.model.values import ABSENT
from evaltui.sources.truth_file.entries import Entries, Shape

LABELS = {"p1": {"title": "Tides", "year": 2020}, "pä2": {"title": "Optics", "year": 2021}}
ROWS = [{"paper": case} | value for case, value in LABELS.items()]
SHEET = "paper,title,year\np1,Tides,2020\npä2,Optics,2021\n"
LAYOUTS = [
    ("t.csv", SHEET),
    ("t.csv", "\ufeffLabels;;\r\n\r\n" + SHEET.replace(",", ";").replace("\n", "\r\n")),
    ("t.tsv", SHEET.replace(",", "\t").replace("title\tyear", "Title\tYEAR")),
    ("t.csv", ",year,doc,title,notes\n0,2021.0,PÄ2,Optics,checked\n1,2020.0,P1,Tides,\n"),
    ("t.csv", 'id,gold\np1,"{""title"": ""Tides"", ""year"": 2020}"\n'
              "pä2,\"{'title': 'Optics', 'year': 2021}\"\n"),
    ("t.csv.gz", gzip.compress(SHEET.encode(), mtime=0)),
    ("t.jsonl", jsonl(ROWS)),
    ("t.jsonl", jsonl({"id": n} | row for n, row in enumerate(ROWS)).replace('"id"', '"index"')),
    ("t.jsonl", jsonl({"doc": case, "by": "x", "expected": v} for case, v in LABELS.items())),
    ("t.jsonl", jsonl({"doc": case, "fields": json.dumps(v)} for case, v in LABELS.items())),
    ("t.json", jsonl(ROWS)),
    ("t.json", json.dumps(ROWS, indent=1, ensure_ascii=False)),
    ("t.json", json.dumps({"version": 2, "data": ROWS})),
    ("t.json", "\ufeff" + json.dumps(LABELS, ensure_ascii=False)),
    ("t.json", json.dumps({"version": 2, "labels": LABELS})),
    ("t.json", json.dumps({case: {"expected": value} for case, value in LABELS.items()})),
]  # fmt: skip


@pytest.fixture
def runs(tmp_path):
    folder = Folder(tmp_path, "a.jsonl", "b.jsonl")
    for name, year in (("a", 2021), ("b", 2012)):
        outputs = LABELS | {"pä2": {"title": "Optics", "year": year}}
        rows = ({"request": f"{name}{c}", "paper": c, "output": v} for c, v in outputs.items())
        folder.write(f"{name}.jsonl", jsonl(rows))
    return folder


def expected(folder, name, content, config=""):
    folder.write(name, content)
    folder.write("evaltui.toml", f'truth = "{name}"\n{config}')
    workspace = folder.review().workspace
    return {str(key): workspace.expected(key) for key in workspace.keys}


@pytest.mark.parametrize(("name", "content"), LAYOUTS)
def test_each_layout_gives_the_same_result(runs, name, content):
    report = runs.compare(truth=runs.write(name, content))
    assert report["counts"] == {"regressed": 1, "same": 1}
    assert [c["a"]["exact"] for c in report["cases"]] == [1, 1]
    assert [f["path"] for c in report["cases"] for f in c["fields"]] == ["/year"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", '{"ethics": {"x": true, "y": false}, "size": {"x": 3}}'),
        ("t.csv", "task,doc,label\nethics,x,TRUE\nsize,x,3\nethics,y,false\n"),
        ("t.json", '{"ethics": [{"id": "x", "gold": true}, {"id": "y", "gold": false}],'
                   ' "size": [{"id": "x", "gold": 3}]}'),
    ],
)  # fmt: skip
def test_several_checks(folder, name, content):
    values = {"ethics/x": True, "ethics/y": False, "size/x": 3}
    assert expected(folder.run("a", values).run("b", values), name, content) == values


def test_the_truth_of_one_check_is_not_lent_to_another(folder):
    folder.run("a", {"size/x": 3}).run("b", {"size/x": 3})
    assert expected(folder, "t.csv", "check,case,label\nethics,x,3\n") == {"size/x": ABSENT}
    folder.run("b", {"size/x": 3, "ethics/x": 3})
    with pytest.raises(InputError, match="name no check"):
        expected(folder, "t.csv", "case,label\nx,3\n")


@pytest.mark.parametrize(
    ("cell", "output", "value", "verdict"),
    [
        ("3", 3, 3, "exact"), ("3", "3", "3", "exact"), ("2.50", 2.5, 2.5, "exact"),
        ("1.10", "1.10", "1.10", "exact"), ("007", 7, "007", "wrong"), ("3", 4, 3, "wrong"),
        ("TRUE", True, True, "exact"), ("TRUE", False, True, "wrong"),
        ("TRUE", "TRUE", "TRUE", "exact"), ("", None, None, "exact"), ("", "", None, "noise"),
        ("", 0, None, "wrong"), ('"[1, 2]"', [1, 2], [1, 2], "exact"),
        ("[1]", "[1]", "[1]", "exact"), ('"{""$any"": [""a""]}"', "a", {"$any": ["a"]}, "exact"),
        ('"1,200"', 1200, "1,200", "noise"), ("9007199254740993", 2**53, 2**53 + 1, "wrong"),
    ],
)  # fmt: skip
def test_a_cell_is_read_as_what_the_outputs_hold(folder, cell, output, value, verdict):
    outputs = {"c/x": {"k": "k", "v": output}}
    found = expected(folder.run("a", outputs).run("b", outputs), "t.csv", f"id,k,v\nx,k,{cell}\n")
    assert json.dumps(found["c/x"]["v"]) == json.dumps(value)
    (case,) = folder.compare()["cases"]
    assert (case["b"]["exact"] == 1, case["b"]["passed"]) == (
        verdict == "exact",
        verdict != "wrong",
    )


def test_dotted_columns_nest_and_an_unknown_one_is_still_a_field(folder):
    outputs = {"c/x": {"arm": {"size": 4, "events": 1}, "dc.title": "T"}}
    folder.run("a", outputs).run("b", outputs)
    found = expected(folder, "t.csv", "id,arm.size,Arm.Events,dc.title,dose,Notes\nx,4,1,T,5,hm\n")
    assert found["c/x"] == outputs["c/x"] | {"dose": 5}
    report = folder.compare()
    assert report["truth"].endswith("t.csv (case=id, not read: Notes)")
    assert "the outputs lack dose" in report["warnings"][0]


@pytest.mark.parametrize(
    ("cell", "output", "words"),
    [("a; b", ["a"], "no lists"), ("44268", "2021-03-13", "day numbers")],
)
def test_a_column_that_no_output_could_match_is_named(folder, cell, output, words):
    outputs = {"c/x": {"v": output}}
    expected(folder.run("a", outputs).run("b", outputs), "t.csv", f"id,v\nx,{cell}\n")
    assert words in folder.compare()["warnings"][0]


def test_a_run_that_lost_its_structure_does_not_change_the_layout(folder):
    folder.run("a", {"c/x": {"n": 1}}).run("b", {"c/x": "Sorry."})
    assert expected(folder, "t.csv", "id,n,label\nx,1,q\n") == {"c/x": {"n": 1, "label": "q"}}


def test_a_new_run_takes_its_checks_from_the_file(folder):
    folder.write("t.csv", "check,doc,label\nethics,p1,x\nsize,p1,3\nsize,p2,4\n")
    for name in ("p1", "p2"):
        folder.write(f"docs/{name}.txt", "")
    folder.cli("run", "--inputs", "docs", "--out", "r", "--truth", "t.csv", "--", "echo", "3")
    rows = map(json.loads, (folder.root / "r/outputs.jsonl").read_text().splitlines())
    assert sorted(f"{r['check']}/{r['case']}" for r in rows) == ["ethics/p1", "size/p1", "size/p2"]


def test_one_column_holds_the_answer_and_an_empty_one_is_no_label(folder):
    outputs = {"c/1": "Oslo", "c/2": "42", "c/3": "?"}
    sheet = "id,question,answer\n1.0,Where?,Oslo\n2.0,What?,42\n3.0,Why?,\n"
    found = expected(folder.run("a", outputs).run("b", outputs), "t.csv", sheet)
    assert found == outputs | {"c/3": ABSENT}


def test_it_asks_where_it_cannot_tell(folder):
    folder.run("a", {"c/x": "Oslo"}).run("b", {"c/x": "Oslo"})
    with pytest.raises(InputError, match=r"could be first or second\nPass --truth-path /first"):
        expected(folder, "t.csv", "id,first,second\nx,Rome,Oslo\n")
    assert folder.compare(truth_path="/second")["cases"][0]["b"]["passed"]
    with pytest.raises(InputError, match="truth_case"):
        expected(folder, "t.csv", "ref,city\nq,Oslo\n")
    assert expected(folder, "t.csv", "ref,city\nq,Oslo\n", 'truth_case = "ref"') == {"c/x": ABSENT}
    assert "no row in" in folder.compare()["warnings"][0]


def test_row_numbers_do_not_pair_rows_in_another_order(tmp_path):
    folder = Folder(tmp_path, "a.csv", "b.csv")
    for name in folder.paths:
        folder.write(name, "id,paper,output\n1,p1,one\n2,p2,two\n")
    found = expected(folder, "t.csv", "id,paper,gold\n1,p2,two\n2,p1,one\n")
    assert found == {"default/p1": "one", "default/p2": "two"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", SHEET + "p1,Again,1\n", r"t.csv:4: the case 'p1' is here and also at .*t.csv:2"),
        ("t.csv", SHEET + ",Nameless,1\n", r"t.csv:4: this row has no id under 'paper'"),
        ("t.csv", SHEET.encode("cp1252"), r"t.csv:3: not UTF-8"),
        ("t.csv", 'paper,title\np1,"{""$any"": 1}"\n', r"t.csv:2: the .any at /title"),
        ("t.csv", "", "holds no cases"),
        ("t.jsonl", jsonl(ROWS) + '{"paper": "p', r"t.jsonl:3: cannot be read as JSON"),
        ("t.jsonl", '{"paper": "p1", "n": 1, "n": 2}', r"t.jsonl:1: .*duplicate key"),
        ("t.json", '{"p1": 1,\n"p1": 2}', r"t.json:2: the case 'p1' is here and also"),
        ("t.json", '{"p1": 1,\n"p2" 2}', r"t.json:2: cannot be read as JSON"),
        ("t.json", '[{"paper": "p1", "n": 1},\n]', r"t.json:\d: cannot be read as JSON"),
        ("t.json", '[{"paper": "p1", "n": 1}}', r"t.json:1: cannot be read as JSON"),
        ("t.json", "7", "neither an array nor an object"),
    ],
)
def test_a_bad_file_is_named_with_its_line(runs, name, content, message):
    with pytest.raises(InputError, match=message):
        runs.compare(truth=runs.write(name, content))


def test_each_rows_bytes_are_found_in_any_sheet():
    texts = [*AWKWARD_TEXTS, "", " ", 'a "b"', '"', ",", ";", "\n", "x\r", "plain"]
    texts = [text for text in texts if "\ud83d" not in text]
    for seed in range(200):
        rng, file = random.Random(seed), io.StringIO()
        rows = [{"id": f"r{n}", "a": rng.choice(texts), "b": rng.choice(texts)} for n in range(4)]
        writer = csv.DictWriter(
            file, ["id", "a", "b"], delimiter=rng.choice(",;|"), quoting=rng.choice([0, 1])
        )
        writer.writeheader()
        writer.writerows(rows)
        entries = Entries(Path("t.csv"), file.getvalue().encode(), Shape.SHEET)
        assert [entries.entry(n) for n in range(len(entries))] == rows, seed

import csv
import gzip
import io
import json
import unicodedata

import pytest
from support import jsonl

from evaltui import InputError, compare
from evaltui.scoring.schema import SAMPLE_CASES
from evaltui.sources.tables import LineTable

TRUTH = {"ethics/ms-1": {"n": 1, "t": "a; b, c"}, "ethics/ms-2": {"n": 2, "t": "é"}}
OUTPUTS = {"a": list(TRUTH.values()), "b": [{"n": 9, "t": "a; b, c"}, {"n": 2, "t": "é"}]}
RIGHT = {"ethics/ms-1": "regressed", "ethics/ms-2": "same"}


def own(run):
    return [
        {"check": "ethics", "case": f"ms-{n}", "output": o} for n, o in enumerate(OUTPUTS[run], 1)
    ]


def foreign(run):
    return [
        {
            "id": f"{run}-{n}-uuid",
            "paper": f"in/MS-{n}.pdf",
            "llm": {"name": run, "raw": json.dumps(o)},
        }
        for n, o in enumerate(OUTPUTS[run], 1)
    ]


def sheet(run, delimiter=",", title=""):
    text = io.StringIO(title)
    text.seek(len(title))
    rows = [["Case ID", "Model Output"], *([r["case"], json.dumps(r["output"])] for r in own(run))]
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


LAYOUTS = {
    "clean": lambda r: {f"{r}/outputs.jsonl": jsonl(own(r))},
    "bom crlf blank": lambda r: {
        f"{r}/outputs.jsonl": "\ufeff" + jsonl(own(r)).replace("\n", "\r\n\r\n")
    },
    "no final newline": lambda r: {f"{r}/outputs.jsonl": jsonl(own(r)).strip()},
    "upper-case keys": lambda r: {
        f"{r}/outputs.jsonl": jsonl({k.upper(): v for k, v in row.items()} for row in own(r))
    },
    "gzip": lambda r: {f"{r}/outputs.jsonl.gz": gzip.compress(jsonl(own(r)).encode())},
    "foreign keys": lambda r: {f"{r}/outputs.jsonl": jsonl(foreign(r))},
    "array": lambda r: {f"{r}/ethics.json": json.dumps(own(r), indent=1)},
    "csv": lambda r: {f"{r}/ethics.csv": sheet(r)},
    "semicolons and a title": lambda r: {
        f"{r}/ethics.csv": "\ufeff" + sheet(r, ";", "Results, March\n\n")
    },
    "tsv under any name": lambda r: {f"{r}/results.tsv": sheet(r, "\t")},
    "file per case": lambda r: {
        f"{r}/ethics/{x['case']}.json": json.dumps(x["output"]) for x in own(r)
    },
    "wrapped file per case": lambda r: (
        {f"{r}/{x['case']}.json": json.dumps({"model": r, "output": x["output"]}) for x in own(r)}
        | {f"{r}/summary.json": "{}", f"{r}/timing.csv": "a,b\n1,2\n"}
    ),
    "folder per check": lambda r: {
        f"{r}/ethics/results.jsonl": jsonl({"id": x["case"], "output": x["output"]} for x in own(r))
    },
    "object per check": lambda r: {
        f"{r}/ethics.json": json.dumps({x["case"]: x["output"] for x in own(r)})
    },
    "array saved as jsonl": lambda r: {f"{r}/outputs.jsonl": json.dumps(own(r), indent=1)},
    "text per case": lambda r: {f"{r}/{x['case']}.txt": json.dumps(x["output"]) for x in own(r)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_result(folder, layout):
    folder.truth(TRUTH)
    for run in "ab":
        for name, content in LAYOUTS[layout](run).items():
            folder.write(name, content)
    for stray in ("b/.DS_Store", "ground_truth/.DS_Store", "ground_truth/ethics/._ms-1.json"):
        folder.write(stray, b"\x00\xff")
    assert folder.statuses() == RIGHT


def test_the_mapping_is_shown_and_init_writes_it(folder):
    folder.truth(TRUTH)
    for run in "ab":
        folder.write(f"{run}/outputs.jsonl", jsonl(foreign(run)))
    shown = folder.command("compare").stdout
    assert "case=paper, output=llm.raw" in shown
    assert "2 of 2 in both runs" in shown
    folder.command("init")
    config = (folder.root / "evaltui.toml").read_text()
    assert 'case = "paper"' in config
    folder.write(
        "evaltui.toml",
        config.replace("\n# [[", "\n[[")
        .replace("\n# check", "\ncheck")
        .replace("\n# path", "\npath")
        .replace("\n# kind", "\nkind"),
    )
    assert (folder.statuses(), folder.compare()["warnings"]) == (RIGHT, [])
    assert "exists" in folder.command("init", status=2).stderr


def test_an_ambiguous_key_is_never_guessed(folder):
    for run in "ab":
        folder.write(f"{run}/outputs.jsonl", jsonl([{"id": 1, "prediction": run, "response": run}]))
    with pytest.raises(
        InputError, match=r"(?s)prediction or response.*--map output=prediction.*\[mapping\]"
    ):
        folder.compare()
    assert folder.statuses(mapping={"output": "response"}) == {"default/1": "regressed"}


@pytest.mark.parametrize("is_left_empty", [True, False])
@pytest.mark.parametrize("name", ["{}.jsonl", "{}/results.jsonl"])
@pytest.mark.parametrize(("order", "status"), [("ab", "removed"), ("ba", "added")])
def test_a_run_that_lost_all_its_checks_files_but_one(folder, name, is_left_empty, order, status):
    lines = jsonl([{"case": "1", "output": "x", "expected": "x"}])
    for path in (f"a/{name.format('names')}", f"a/{name.format('dates')}"):
        folder.write(path, lines)
    folder.write(f"b/{name.format('names')}", lines)
    if is_left_empty:
        folder.write(f"b/{name.format('dates')}", "")
    report = compare(*(folder.root / run for run in order)).to_dict()
    assert report["counts"] == {status: 1, "same": 1}
    assert [case["check"] for case in report["cases"]] == ["dates"]


def test_odd_values_survive(folder):
    line = '{"check": "c", "case": "x", "output": [NaN, 123456789012345678901234567890,'
    line += ' "cut \\ud83d", "a\u2028b\x85c"]}'
    folder.write("ground_truth/c/x.json", line[line.index("[") : -1])
    folder.write("a/outputs.jsonl", line)
    folder.write("b/outputs.jsonl", line.replace("890,", "891,"))
    (found,) = folder.compare()["cases"]
    assert [field["path"] for field in found["fields"]] == ["/1"]
    assert "123456789012345678901234567891" in folder.command("compare").stdout


def test_names_in_another_unicode_form_pair(folder):
    folder.truth({unicodedata.normalize("NFD", "café/zoë"): 1}).run("a", {"café/zoë": 1})
    assert folder.run("b", {unicodedata.normalize("NFD", "café/zoë"): 2}).statuses() == {
        "café/zoë": "regressed"
    }


def test_a_torn_last_line_is_reported_and_the_rest_loads(folder):
    folder.truth(TRUTH).write("a/outputs.jsonl", jsonl(own("a")))
    folder.write("b/outputs.jsonl", jsonl(own("b"))[:-12])
    assert folder.statuses() == RIGHT | {"ethics/ms-2": "removed"}
    assert "outputs.jsonl:2: the last line is cut off" in folder.compare()["warnings"][0]


def test_where_the_expected_value_comes_from(folder):
    for run, expected in (("a", 1), ("b", 2)):
        folder.write(
            f"{run}/outputs.jsonl",
            jsonl([{"check": "c", "case": "x", "output": expected, "expected": expected}]),
        )
    assert folder.statuses() == {"c/x": "improved"}
    assert "scored against B's" in folder.compare()["warnings"][0]
    assert folder.truth({"c/x": 1}).statuses() == {"c/x": "regressed"}


def test_with_no_truth_anywhere_a_is_the_reference(folder):
    folder.run("a", {"c/x": 1, "c/y": 1}).run("b", {"c/x": 2, "c/y": 1})
    assert folder.statuses() == {"c/x": "regressed", "c/y": "same"}
    assert "A is the reference" in folder.compare()["truth"]
    assert folder.truth({"c/y": 1}).statuses() == {"c/x": "unscored", "c/y": "same"}


def test_a_key_that_only_a_late_truth_file_has_is_scored(folder):
    truth = {f"c/{n:03}": {"n": 1} for n in range(120)} | {"c/999": {"n": 1, "rare": 2}}
    folder.truth(truth).run("a", truth).run("b", truth | {"c/000": {"n": 1, "rare": 5}})
    assert folder.statuses()["c/000"] == "regressed"


def test_repeats_are_counted_once(folder):
    rows = [{"check": "c", "case": "x", "output": n, "repeat": r} for r, n in enumerate([1, 2, 1])]
    folder.one_case(1, 1, 1).write("a/outputs.jsonl", jsonl(rows))
    assert folder.compare()["counts"] == {"improved": 1}
    assert (
        "repeats that pass: 2 of 3 in A, 1 of 1 in B, unstable" in folder.command("compare").stdout
    )


def both_runs(folder, row, name="outputs.jsonl"):
    """Two cases; `row` makes each line from its id, its right answer and the run's answer."""
    for run, answers in (("a", "pq"), ("b", "pz")):
        rows = [
            row(f"d{n}", right, given)
            for n, (right, given) in enumerate(zip("pq", answers, strict=True))
        ]
        folder.write(f"{run}/{name}", jsonl(rows))
    return folder


@pytest.mark.parametrize(
    "row",
    [
        lambda i, r, g: {"id": i, "expected": r, "output": g, "error": float("nan")},
        lambda i, r, g: {"id": i, "expected": r, "output": g, "error": "None"},
        lambda i, r, g: {"id": i, "expected": r, "output": g, "error": {"code": None}},
        lambda i, r, g: {"id": i, "expected": r, "output": g, "input": {"error": "TypeError"}},
        lambda i, r, g: {"id": i, "output": g, "input": {"reference": "a paper"}},
        lambda i, r, g: {"id": i, "text": "a review", "label": r, "predicted_label": g},
        lambda i, r, g: {"id": i, "answer": r, "model_prediction": g},
        lambda i, r, g: {"id": i, "expected": None, "output": g, "attempt": 1},
    ],
)
def test_other_keys_never_hide_a_regression(folder, row):
    assert both_runs(folder, row).statuses() == {"default/d0": "same", "default/d1": "regressed"}


def test_an_output_key_that_holds_the_label_is_the_truth_unless_there_is_another(folder):
    report = both_runs(folder, lambda i, r, g: {"id": i, "output": r, "prediction": g}).compare()
    assert (report["counts"], report["truth"]) == ({"regressed": 1, "same": 1}, "inside the runs")
    with pytest.raises(InputError, match="prediction or output"):
        both_runs(
            folder, lambda i, r, g: {"id": i, "gold": r, "output": r, "prediction": g}
        ).compare()
    with pytest.raises(InputError, match="Did you mean 'gold'"):
        both_runs(folder, lambda i, r, g: {"id": i, "gold": r, "output": g}).compare(
            mapping={"expected": "glod"}
        )


def test_row_numbers_are_not_ids(folder):
    for run, order in (("a", "pq"), ("b", "qp")):
        folder.write(
            f"{run}/r.jsonl",
            jsonl({"id": n, "doc": d, "output": d * 2} for n, d in enumerate(order)),
        )
    assert folder.statuses() == {"default/p": "same", "default/q": "same"}


def test_null_is_an_expected_value_beside_others(folder):
    both_runs(
        folder,
        lambda i, r, g: {
            "id": i,
            "expected": None if r == "q" else r,
            "output": None if g == "q" else g,
        },
    )
    assert folder.statuses()["default/d1"] == "regressed"


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [
        ('<think>so</think>{"n": 1}', '<think>thus</think>{"n": 1}', "same"),
        ('Here:\n```json\n{"n": 1}\n```', '{"n": 1}', "noise"),
        ('{"n": ', '{"n": 1}', "improved"),
    ],
)
def test_the_reference_is_read_as_a_reply(folder, a, b, status):
    assert folder.run("a", {"c/x": a}).run("b", {"c/x": b}).statuses() == {"c/x": status}


def test_ids_that_share_a_truth_file(folder):
    folder.truth({"c/doc1": 1})
    for run, output in (("a", 1), ("b", 2)):
        folder.run(run, {"c/doc1": output, "c/doc1.v2": 5})
    assert folder.statuses() == {"c/doc1": "regressed", "c/doc1.v2": "unscored"}
    spelled = enumerate(["doc1", "doc1.pdf"])
    rows = [{"check": "c", "case": case, "output": 2, "repeat": n} for n, case in spelled]
    folder.write("b/outputs.jsonl", jsonl(rows))
    assert folder.compare()["cases"][0]["b"]["attempts"] == 2
    folder.run("b", {"c/fi/doc1.pdf": 1, "c/en/doc1.pdf": 1})
    with pytest.raises(InputError, match=r"'fi/doc1.pdf' and 'en/doc1.pdf' match the same truth"):
        folder.compare()


def test_run_folders_may_have_dots_in_their_names(folder):
    folder.truth({"c/x": 1}).run("runs/v1.1", {"c/x": 1}).run("runs/v1.2", {"c/x": 2})
    assert folder.cli("compare", "runs").stdout.startswith("v1.1 -> v1.2   ")


def test_what_is_left_out_or_cut_off_is_reported(folder):
    folder.a, folder.b = "a.csv", "b.csv"
    folder.truth({"c/x": "1"}).write("ground_truth/c/y.txt", "2")
    folder.write("a.csv", "case,output,tags\nx,1,t\ny,22,t\n")
    folder.write("b.csv", "case,output,tags\nx,1,t\ny,2")
    cut, unread = folder.compare()["warnings"]
    assert "b.csv:3: the last row is short" in cut
    assert unread == "truth must be .json, so 1 file went unread: c/y.txt"


@pytest.mark.parametrize("has_truth", [True, False])
def test_a_line_in_the_own_layout_is_parsed_once(folder, monkeypatch, has_truth):
    monkeypatch.chdir(folder.root)  # or this checkout's own project would be tried first
    outputs = {f"c/{n}": {"n": n} for n in range(500)}
    folder.truth(outputs if has_truth else {}).run("a", outputs).run("b", outputs | {"c/7": {}})
    parsed, row = [], LineTable.row
    monkeypatch.setattr(LineTable, "row", lambda *place: parsed.append(place) or row(*place))
    assert folder.compare()["counts"] == {"regressed": 1, "same": 499}
    sampled = 0 if has_truth else SAMPLE_CASES  # with A as the reference, kinds come from its lines
    assert len(parsed) <= 501 + sampled + 6  # the first row tells the layout


def test_a_stray_quote_that_swallows_rows_is_refused(folder):
    folder.a = folder.write("r.tsv", 'case\toutput\n1\t"if x:\n\treturn 1"\n').name
    folder.b = folder.write("clean.tsv", "case\toutput\n1\tHi\n").name
    assert folder.compare()["warnings"] == []
    folder.write("r.tsv", 'case\toutput\n1\t"Hi\n2\tb\n3\t5"\n')
    assert "r.tsv:2: a quote opens here" in folder.command("compare", status=2).stderr

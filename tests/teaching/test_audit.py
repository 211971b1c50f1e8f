"""The audit of labels that both runs contradict."""

import json

from support import Folder, jsonl


def suspects(folder):
    return json.loads(folder.command("suspects", "--format", "json").stdout)["suspects"]


def project(tmp_path, truth, **runs):
    folder = Folder(tmp_path, "runs/a", "runs/b").truth(truth)
    for name, changes in runs.items():
        folder.run(f"runs/{name}", truth | changes)
    return folder


def test_groups_rank_by_what_the_other_runs_say(tmp_path):
    truth = {f"c/{n}": {"city": city} for n, city in enumerate(["Oslo", "Oslo", "Bern"])}
    both = {"c/0": {"city": "Rome"}, "c/1": {"city": "Rome"}, "c/2": {"city": "Riga"}}
    others = {"c/2": {"city": "RIGA"}}
    folder = project(tmp_path, truth, a=both, b=both, c=others, d=others)
    folder.write("runs/broken/outputs.jsonl", "{\n{\n")
    found = suspects(folder)
    assert [
        (s["actual"], s["count"], s["runs"], s["agreeing"], s["with_truth"]) for s in found
    ] == [
        ("Riga", 1, 4, 4, 0),
        ("Rome", 2, 4, 2, 2),
    ]


def test_a_rare_spelling_of_a_common_label_ranks_first(tmp_path):
    kinds = ["Doctoral thesis"] * 3 + ["Doctor thesis", "Report", "CC BY 3.0"] + ["CC BY 4.0"] * 3
    truth = {f"c/{n}": {"kind": kind} for n, kind in enumerate(kinds)}
    both = {"c/3": {"kind": "Doctoral thesis"}, "c/4": {"kind": "Book"}, "c/5": truth["c/6"]}
    found = suspects(project(tmp_path, truth, a=both, b=both))
    assert [s["rare_spelling"] for s in found] == [True, False, False]


def test_runs_that_give_only_a_part_of_the_label_speak_least_against_it(tmp_path):
    truth = {"c/0": {"day": "2020-12-04"}, "c/1": {"day": "2020-12-04"}, "c/2": {"day": "2012"}}
    both = {"c/0": {"day": "2020"}, "c/1": {"day": "2020"}, "c/2": {"day": "2021"}}
    found = suspects(project(tmp_path, truth, a=both, b=both))
    assert [s["actual"] for s in found] == ["2021", "2020"]


def test_the_source_says_which_value_it_holds(tmp_path):
    truth = {f"c/{n}": {"by": "Lund University"} for n in range(3)}
    both = {"c/0": {"by": "Lund"}, "c/1": {"by": "Uppsala Press"}, "c/2": {"by": "Nobody"}}
    folder = project(tmp_path, truth, a=both, b=both)
    folder.write("evaltui.toml", 'sources = "documents"')
    folder.write("documents/0.txt", "Printed at Lund\nUniversity.")
    folder.write("documents/1.txt", "Printed by UPPSALA\n  Press in May.")
    found = [(s["actual"], s["cases"][0]["source"]) for s in suspects(folder)]
    assert found == [
        ("Uppsala Press", {"holds": "runs", "passage": "Printed by UPPSALA Press in May."}),
        ("Nobody", None),
        ("Lund", {"holds": "truth", "passage": "Printed at Lund University."}),
    ]
    assert "the source has only the runs' value" in folder.command("suspects").stdout


def test_with_no_document_the_input_is_the_source(folder):
    row = {"check": "c", "case": "x", "input": "Born 1912.", "expected": 1921, "output": 1912}
    for run in "ab":
        folder.write(f"{run}/outputs.jsonl", jsonl([row]))
    assert suspects(folder)[0]["cases"][0]["source"]["holds"] == "runs"

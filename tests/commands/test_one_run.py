"""`evaltui review RUN`, and the other commands given one run."""

import csv
import html
import json
import re
from xml.etree import ElementTree

import pytest
from one_run import TWO_RUN_WORDS, write_graded_run, write_one_run
from support import jsonl

import evaltui


@pytest.fixture
def project(folder):
    return write_one_run(folder)


def report(folder, run="b", **options):
    return evaltui.review_run(folder.root / run, include_same=True, **options).to_dict()


def statuses(found):
    return {case["case"]: case["status"] for case in found["cases"]}


def test_json_has_the_reports_shape_and_no_baseline(project):
    found = json.loads(project.cli("review", "b", "--format", "json").stdout)
    assert found["counts"] == {"regressed": 3, "error": 1, "unscored": 1, "noise": 1, "same": 7}
    assert found["runs"]["a"] is found["overall"]["a"] is found["overall"]["paired"] is None
    assert (found["overall"]["b"]["passes"], found["overall"]["cases"]) == (8, 12)
    assert found["answer"]["b"] == pytest.approx(found["overall"]["b"]["f1"])
    assert found["answer"]["sentence"].startswith(
        "8 of 12 cases pass: 67% (95% range 39% to 86%), F1"
    )
    assert found["answer"]["weakest"][0]["path"] == "/language"
    assert found["missing"] == [{"check": "books", "case": "lost"}]
    assert found["causes"][0]["values"] == [{"expected": "swe", "actual": "Nordic", "count": 3}]
    assert len(found["cases"]) == 6
    assert all(case["a"] is None for case in found["cases"])
    assert {field["a"] for case in found["cases"] for field in case["fields"]} == {None}
    assert found["labels"][0]["a"] is None


def test_the_runs_figures_are_those_of_a_comparison(project):
    compared, alone = project.compare()["overall"]["b"], report(project)["overall"]["b"]
    assert alone == compared


@pytest.mark.parametrize("write", [write_one_run, write_graded_run])
@pytest.mark.parametrize("form", ["text", "markdown", "html", "junit", "csv"])
def test_no_report_speaks_of_two_runs(folder, write, form):
    done = write(folder).cli("review", "b", "--all", "--format", form)
    text = done.stdout + done.stderr
    if form == "html":
        text = html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", " ", text))
    assert "wrong" in text
    assert not TWO_RUN_WORDS.findall(text)


def test_junit_fails_what_is_wrong_and_csv_gives_its_values(project):
    root = ElementTree.fromstring(project.cli("review", "b", "--format", "junit").stdout)
    assert (root.get("failures"), root.get("errors")) == ("3", "1")
    row = next(csv.DictReader(project.cli("review", "b", "--format", "csv").stdout.splitlines()))
    assert (row["status"], row["expected"], row["actual"]) == ("wrong", "swe", "Nordic")


def test_grades_alone_decide_and_a_failed_call_counts(folder):
    found = report(write_graded_run(folder))
    assert statuses(found) == {"0": "same", "1": "same", "2": "regressed", "3": "error"}
    assert found["answer"]["sentence"].startswith("2 of 4 cases pass")
    assert (found["answer"]["measure"], found["answer"]["b"]) == ("is_correct", 0.5)
    assert "failed is_correct" in [cause["reason"] for cause in found["causes"]]


def test_the_rules_check_a_grader(folder):
    given = [("cat", 1), ("dog", 0), ("dog", 1), (" cat", 0), ("cat", 0)]
    rows = [
        {"id": n, "expected": "cat", "output": output, "exact_match": grade}
        for n, (output, grade) in enumerate(given)
    ]
    found = report(folder, folder.write("run.jsonl", jsonl(rows)))
    by_id = [status for _, status in sorted(statuses(found).items())]
    assert by_id == ["same", "regressed", "unsure", "noise", "regressed"]
    assert found["overall"]["b"]["passes"] == 3
    assert [one["wrong"] for one in found["answer"]["weakest"] if one["path"] == ""] == [1]
    assert not TWO_RUN_WORDS.findall(" ".join(group["words"] for group in found["disputes"]))


def test_a_grade_with_no_pass_mark_calls_nothing_right(folder):
    rows = [
        {"check": "c", "case": str(n), "output": "x", "grades": {"stars": n + 2}} for n in (1, 2)
    ]
    folder.write("b/outputs.jsonl", jsonl([*rows, {"check": "c", "case": "3", "error": "timeout"}]))
    found = report(folder)
    assert found["counts"] == {"error": 1, "unscored": 2}
    assert found["answer"]["sentence"] == "No case can pass or fail: stars 3.5."


def test_keys_that_the_truth_is_silent_on_are_not_held_against_the_run(folder):
    folder.truth({"c/x": {"n": 1, "id": 1, "tag": {"$any": ["p", "q"]}}})
    folder.run("b", {"c/x": {"n": 1, "id": 2, "tag": "q", "thoughts": "hm"}})
    folder.write("evaltui.toml", '[[rule]]\npath = "/id"\nignore = true\n')
    assert report(folder)["counts"] == {"same": 1}


def test_one_wrong_repeat_fails_the_case(folder):
    rows = [{"check": "c", "case": "x", "repeat": n, "output": {"n": n}} for n in (1, 2)]
    folder.truth({"c/x": {"n": 1}}).write("b/outputs.jsonl", jsonl(rows))
    assert (
        "wrong      x  n: different number; repeats that pass: 1 of 2, unstable"
        in folder.cli("review", "b").stdout
    )


def test_a_column_of_a_file_against_a_truth_file(folder):
    folder.write("all.csv", "id,old,new\nx,cat,dog\ny,cow,cow\n")
    folder.write("labels.csv", "id,label\nx,cat\ny,cow\nz,hen\n")
    found = report(folder, "all.csv#new", truth=folder.root / "labels.csv")
    assert statuses(found) == {"x": "regressed", "y": "same"}
    assert [one["case"] for one in found["missing"]] == ["z"]


def test_with_nothing_to_judge_by_it_says_what_to_give(folder):
    error = folder.run("b", {"c/x": 1}).cli("review", "b", status=2).stderr
    assert "--truth" in error and "--map grade=KEY" in error


def test_compare_points_to_it(project):
    assert "`evaltui review b`" in project.cli("compare", "b", "./b").stderr
    assert "`evaltui review b`" in project.cli("compare", "b", status=2).stderr
    assert "evaltui review" not in project.cli("compare", "a", "b").stderr


def test_a_mark_holds_in_a_later_comparison(project):
    for case in ("books/0", "books/11"):
        project.cli("mark", "b", case, "--as", "waived")
    for found in (report(project), project.compare()):
        assert {case["case"] for case in found["cases"] if case["decision"]} == {"0", "11"}
    assert "is right" in project.cli("mark", "b", "books/5", "--as", "real", status=2).stderr


@pytest.mark.parametrize(
    ("expected", "repeats"),
    [
        ({"tags": ["a", "b"]}, [{"output": {"tags": ["b", "x", "x"]}}]),
        ({"n": 1}, [{"output": {"n": n}} for n in (1, 2, 3)]),
        ({"n": 1}, [{"output": {"n": 1}}, {"error": "timeout"}]),
        ({"n": {"$any": [1, 2]}}, [{"output": {"n": 3}}]),
        ("Oslo", [{"output": "Oslo", "grades": {"is_correct": 0}}]),
        ("Oslo", [{"output": "Rome", "grades": {"is_correct": 0}}]),
        ("Oslo", [{"output": "Osló"}]),
    ],
)
def test_a_mark_in_one_run_clears_the_gate_against_any_baseline(folder, expected, repeats):
    key = {"check": "c", "case": "x"}
    right = {"n": 1} if "$any" in str(expected) else expected
    graded = {"grades": {"is_correct": 1}} if "grades" in repeats[0] else {}
    folder.truth({"c/x": expected}).write("a/o.jsonl", jsonl([key | {"output": right} | graded]))
    folder.write("b/o.jsonl", jsonl(key | row | {"repeat": n} for n, row in enumerate(repeats)))
    folder.command("gate", status=1)
    folder.cli("mark", "b", "c/x", "--as", "waived")
    assert "1 marked noise or waived" in folder.command("gate").stdout


def test_corrections_rules_and_undo_take_one_run(project):
    def wrong():
        return report(project)["counts"].get("regressed", 0)

    said = project.cli("rules", "add", "b", "--path", "/language", "--same=swe", "--same=Nordic")
    assert not TWO_RUN_WORDS.findall(said.stdout + said.stderr)
    assert wrong() == 0
    project.cli("undo", "b")
    project.cli("correct", "b", "books/0", "--path", "/language", "--take", "b")
    project.cli("corrections", "b", "--write")
    assert wrong() == 2
    project.cli("correct-all", "b", "--path", "/language", "--take", "b", "--write")
    assert wrong() == 0
    assert "without them, 8 of 12" in " ".join(report(project)["answer"]["caveats"])
    project.cli("undo", "b")
    assert wrong() == 2
    assert "second run" in project.cli("suspects", "b", status=2).stderr
    project.cli("correct-all", "b", "--path", "/language", "--take", "a", status=2)

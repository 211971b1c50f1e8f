"""The ranking of many runs, and their grid of cases."""

import csv
import io
import json
import random

import pytest
from support import AWKWARD_TEXTS, SHARED, Failed, jsonl

from evaltui.comparison.ranking import Ranking
from evaltui.comparison.results import CaseResult, Status
from evaltui.model.records import CaseKey
from evaltui.scoring.cases import RunResult
from evaltui.scoring.verdicts import Scores


def ranked(runs):
    def case(number, value):
        result = RunResult(Scores(value, value, value), is_right=value == 1)
        return CaseResult(CaseKey("c", str(number)), Status.SAME, result, result)

    cases = [{one.key: one for one in map(case, range(len(run)), run)} for run in runs]
    return Ranking(cases, [[run] for run in range(len(runs))]).standings


@pytest.mark.parametrize("is_binary", [True, False])
def test_twelve_equal_runs_are_seldom_told_apart_and_a_weak_one_is(is_binary):
    rng, false_alarms, caught = random.Random(5), 0, 0

    def run(skill):
        draws = (rng.random() for _ in range(80))
        return [float(x < skill) if is_binary else min(1.0, x + skill - 0.6) ** 2 for x in draws]

    for _ in range(40):
        standings = ranked([*(run(0.85) for _ in range(11)), run(0.45)])
        apart = {one.runs[0] for one in standings if not one.is_tied}
        false_alarms += bool(apart - {11})
        caught += 11 in apart
    assert false_alarms <= 3 and caught >= 36


def test_equal_scores_share_a_rank_and_five_flips_prove_nothing():
    standings = ranked([[1] * 9, [0] * 5 + [1] * 4, [1] * 9])
    assert [(one.rank, one.is_tied) for one in standings] == [(1, True), (1, True), (3, True)]


@pytest.fixture
def runs(folder):
    """Case 0 has a wrong label, 1 flips, 2 breaks for good, and v3 lacks the last."""
    folder.truth({f"c/{n}": {"pet": "cat", "n": n} for n in range(20)})
    for run, wrong in (("v1", {1}), ("v2", set()), ("v3", {1, *range(2, 16)})):
        pets = {n: "dog" if n == 0 else f"fox {run}" if n in wrong else "cat" for n in range(20)}
        lines = [
            {"check": "c", "case": str(n), "output": {"pet": pet, "n": n}}
            | {"usage": {"cost": 0.1 / int(run[1]), "seconds": 2}}
            for n, pet in pets.items()
        ]
        folder.write(f"runs/{run}/outputs.jsonl", jsonl(lines[: 19 if run == "v3" else 20]))
    return folder


def as_json(folder, *arguments):
    return json.loads(folder.cli(*arguments, "--format", "json").stdout)


def test_runs_are_ranked_on_the_cases_that_all_have(runs):
    report = as_json(runs, "history", "runs", "--all")
    assert [(run["rank"], run["tied_with_best"]) for run in report["runs"]] == [
        (2, True),
        (1, True),
        (3, False),
    ]
    assert report["runs"][1]["score"]["value"] == pytest.approx(18.5 / 19)
    assert (report["ranked_cases"], report["always_right"], report["never_right"]) == (19, 4, 1)
    assert report["cases"][0] | {"outcomes": []} == {
        "check": "c", "case": "0", "scores": [0.5] * 3, "outcomes": [], "all_agree_on": ["/pet"],
    }  # fmt: skip
    text = runs.cli("history", "runs").stdout
    assert text.startswith("No clear winner: v2 leads with F1 0.97, but is within chance of v1.")
    assert "leaving out 1 that some run lacks" in text and 'all say "dog" for /pet' in text


def test_compare_ranks_three_runs_in_the_order_given(runs):
    report = as_json(runs, "compare", "runs/v3", "runs/v1", "runs/v2")
    assert [run["rank"] for run in report["runs"]] == [3, 2, 1]
    assert "two runs" in runs.cli("compare", *"abc", "--format", "junit", status=2).stderr


@pytest.mark.parametrize(("sort", "order"), [("cost", "321"), ("time", "123"), ("/pet", "213")])
def test_any_column_sorts(runs, sort, order):
    text = runs.cli("history", "runs", "--sort", sort, "--format", "csv").stdout
    assert "".join(row["run"][1] for row in csv.DictReader(io.StringIO(text))) == order


def test_filters_and_one_case(runs):
    def cases(kind):
        return [one["case"] for one in as_json(runs, "history", "runs", "--only", kind)["cases"]]

    assert (cases("all-agree"), cases("flaky")[0], len(cases("broke"))) == (["0"], "1", 15)
    text = runs.cli("history", "runs", "--case", "2").stdout
    assert text.startswith("2: right in 2 of 3 runs; first broke in v3")
    assert [line.split() for line in text.splitlines()[-2:]] == [
        ["v1", "and", "v2", "right", '"cat"'],
        ["v3", "wrong", '"fox', 'v3"'],
    ]
    assert "Did you mean 'cost'" in runs.cli("history", "runs", "--sort", "cots", status=2).stderr


def test_reruns_share_a_row_and_keep_their_entries(runs):
    for run, version in (("v1", "p1"), ("v2", "p1"), ("v3", "p2")):
        details = {"model": "m", "prompt_version": version, "created": f"2031-01-0{run[1]}"}
        runs.write(f"runs/{run}/run.json", json.dumps(details))
    assert "v2 +1 rerun is clearly best" in runs.cli("history", "runs").stdout
    assert [run["rank"] for run in as_json(runs, "history", "runs")["runs"]] == [1, 1, 2]


def test_grades_rank_runs_and_the_first_is_read_as_the_others_are(folder):
    for number, passes in enumerate((9, 0, 5)):
        rows = [
            {"id": n, "asked": f"q{n}", "said": f"{number} {n}", "correct": n < passes}
            for n in range(10)
        ]
        folder.write(f"runs/v{number}.jsonl", jsonl(rows))
    report = as_json(folder, "history", "runs")
    assert [run["score"]["value"] for run in report["runs"]] == [0.9, 0, 0.5]
    assert '"0 1"' in folder.cli("history", "runs", "--case", "1").stdout


def test_with_nothing_to_judge_by_there_is_no_ranking(folder):
    folder.run("runs/v1", {"c/x": 1}).run("runs/v2", {"c/x": 2})
    assert folder.cli("history", "runs").stdout.startswith("No ranking")
    assert [run["score"] for run in as_json(folder, "history", "runs")["runs"]] == [None, None]


@pytest.mark.parametrize("form", ["text", "markdown", "html", "csv"])
def test_users_text_stays_text(folder, form):
    texts = [*AWKWARD_TEXTS, "=SUM(A1)"]
    folder.truth({f"c/{n}": "right" for n in range(len(texts))})
    for run in ("v1", "v2"):
        folder.run(f"runs/{run}", {f"c/{n}": one for n, one in enumerate([*texts, Failed("x")])})
        folder.write(f"runs/{run}/run.json", json.dumps({"model": f"=<script>{run}\x1b[2J"}))
    for more in (["--all"], ["--case", "12"], []):
        text = folder.cli("history", "runs", "--format", form, *more).stdout
        assert "\x1b" not in text and ",=" not in text
        assert form in ("text", "csv") or "<script>" not in text
    assert form != "html" or "<circle" in text


@pytest.mark.skipif(not SHARED.exists(), reason="the real reruns are not here")
def test_five_real_reruns_tie(folder):
    report = as_json(folder, "history", SHARED / "data/reruns/navigate")
    assert [round(250 * run["score"]["value"]) for run in report["runs"]] == [
        186,
        187,
        184,
        183,
        191,
    ]
    assert all(run["tied_with_best"] for run in report["runs"])
    assert (report["always_right"], report["never_right"]) == (132, 18)

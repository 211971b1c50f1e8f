"""A check's replies are read by the part that fits its truth. All replies are invented."""

import json
import os
import subprocess
import sys

import pytest

from evaltui.engine import memory, parallel, spawning
from evaltui.model.options import Options
from evaltui.model.records import CaseKey
from evaltui.review import opening

TRUTH = {f"c/{n}": letter for n, letter in enumerate("ABCDABCD")}
RUNS_ON = "@\nWhich tool drives a nail?\nA. saw\nB. hammer\nAnswer:\nB\nWhich tool cuts a"


def replies(form=RUNS_ON, **answers):
    given = TRUTH | {f"c/{name[1:]}": answer for name, answer in answers.items()}
    return {name: form.replace("@", answer) for name, answer in given.items()}


def moved(folder):
    return {name: s for name, s in folder.statuses().items() if s not in ("same", "noise")}


@pytest.mark.parametrize(
    ("form", "reading"),
    [
        (RUNS_ON, "first line"),
        ("We weigh each.\nAnswer: @\n\nQuestion: Why?\nAnswer: E", "text before the next question"),
    ],
)
def test_the_reading_that_fits_decides_and_is_told(folder, form, reading):
    folder.truth(TRUTH).run("a", replies(form, n0="C")).run("b", replies(form, n1="D"))
    assert moved(folder) == {"c/0": "improved", "c/1": "regressed"}
    (warning,) = folder.compare()["warnings"]
    assert f"read by their {reading}: of 16 sampled, 14 are right that way and 0" in warning
    assert f"read by their {reading}" in folder.cli("review", "b", "--format", "json").stdout


def test_the_last_line_may_be_the_answer(folder):
    truth = {f"c/{n}": str(n + 20) for n in range(5)}
    run = {name: f"We add the two shelves together.\n{value}" for name, value in truth.items()}
    worse = {"c/0": "The sum is 20 less the broken one.\n19", "c/1": "22\n21"}
    folder.truth(truth).run("a", run).run("b", run | worse)
    assert moved(folder) == {"c/0": "regressed", "c/1": "unsure"}


@pytest.mark.parametrize("reply", ["A\nNo, make that C.", "A\nC", "A\nAnswer: C", "A\nFalsch."])
def test_what_a_reading_leaves_out_may_not_object(folder, reply):
    folder.truth(TRUTH).run("a", replies()).run("b", replies() | {"c/0": reply})
    assert moved(folder) in ({"c/0": "unsure"}, {"c/0": "regressed"})


def test_a_right_last_answer_does_not_hide_a_wrong_first_line(folder):
    folder.truth(TRUTH).run("a", replies()).run("b", replies() | {"c/0": "C\nand on\nAnswer: A"})
    assert moved(folder) == {"c/0": "unsure"}


def test_a_run_that_no_reading_fits_still_fails(folder):
    folder.truth(TRUTH).run("a", replies()).run("b", dict.fromkeys(TRUTH, "E" + RUNS_ON[1:]))
    assert set(folder.statuses().values()) == {"regressed"}
    assert not any("read by" in warning for warning in folder.compare()["warnings"])


def test_a_run_that_starts_to_run_on_is_in_doubt(folder):
    folder.truth(TRUTH).run("a", TRUTH).run("b", replies())
    assert set(folder.statuses().values()) == {"unsure"}


def test_one_case_is_rescored_as_the_whole_run_was(folder):
    folder.truth(TRUTH).run("a", replies(n0="C")).run("b", replies())
    review, key = folder.review(), CaseKey("c", "0")
    assert review.workspace.with_settings([]).detail(key).result == review.comparison.cases[key]
    assert review.comparison.cases[key].status == "improved"


def test_spawned_workers_read_alike(folder, monkeypatch):
    folder.truth(TRUTH).run("a", replies(n5="C")).run("b", replies(n6="D"))
    monkeypatch.setattr(memory, "_WORTH_SHARING", 0)
    plain = folder.review()
    monkeypatch.setattr(spawning, "_WORTH_SPAWNING", 0)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(os, "fork", None)
    spawned = opening.Loading(*folder.paths, Options()).whole_review(lambda _: None)
    assert spawned.comparison.cases == plain.comparison.cases
    assert spawned.warnings == plain.warnings != []


def test_each_step_of_a_history_is_read_as_its_comparison_is_also_by_forked_workers(folder):
    folder.truth(TRUTH).run("runs/v1", TRUTH)
    folder.run("runs/v2", replies(n5="C")).run("runs/v3", replies(n6="D"))
    arguments = ["history", "runs", "--format", "json"]
    alone = folder.cli(*arguments).stdout
    program = (
        "from evaltui.engine import parallel as p\np._WORTH_FORKING, p.cores = 0, lambda: 2\n"
        "from evaltui.cli.main import main\nmain()"
    )
    forked = subprocess.check_output([sys.executable, "-c", program, *arguments], cwd=folder.root)
    assert json.loads(forked) == json.loads(alone)
    folder.a, folder.b = "runs/v2", "runs/v3"
    assert json.loads(alone)["runs"][-1]["counts"] == folder.compare()["counts"]

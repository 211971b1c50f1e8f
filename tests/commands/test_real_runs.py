"""Real runs and real tools' logs, when they lie beside the checkout."""

import json
import shutil
import subprocess
import sys

import pytest
from driving import drive
from support import Folder

from evaltui.judge.experiment import draw, read_pool

STABLE = "runs/stablelm-1.6b-"
RIGHT = {"regressed": 3, "error": 1, "improved": 1, "noise": 4, "same": 3}


def test_outputs_that_became_empty_are_regressions(shared):
    folder = Folder(shared / "data/fingreylit", STABLE + "v2-no-packing", STABLE + "v1-first")
    lines = map(json.loads, (folder.root / folder.b / "outputs.jsonl").read_text().splitlines())
    statuses = folder.statuses()
    emptied = [statuses[f"metadata/{line['case']}"] for line in lines if line["output"] == {}]
    assert (len(statuses), len(emptied), emptied.count("regressed")) == (167, 23, 22)


def test_two_causes_are_cleared_in_seven_keys(shared, tmp_path):
    shutil.copytree(shared / "data/fingreylit", tmp_path, dirs_exist_ok=True)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)
    folder = Folder(tmp_path, STABLE + "v2-no-packing", STABLE + "v3-chatml")

    @drive(folder)
    async def _(screen):
        await screen.press(*"]]ry{iy")

    review = folder.review()
    decided = [
        (c.reason, c.status, review.marks.of_cause(c))
        for c in review.comparison.causes
        if review.marks.of_cause(c)
    ]
    assert decided == [
        ("date lost precision", "regressed", "real"),
        ("ISBN hyphens", "noise", "noise"),
    ]
    assert [len(c.members) for c in review.comparison.causes if c.reason == "ISBN hyphens"] == [45]


def test_mole(shared):
    report = Folder(
        shared / "data/mole", "runs/gpt-4o-latex", "runs/claude-3.5-sonnet-latex"
    ).compare()
    assert (len(report["checks"]), report["counts"]["error"]) == (6, 4)


@pytest.mark.parametrize(
    "tool", ["inspect", "promptfoo", "pydantic-evals", "deepeval", "lm-eval", "own-harness"]
)
def test_every_tool_gives_the_same_statuses(shared, tool):
    root = shared / "logs" / tool
    assert (
        Folder(root).compare(truth=root / "expected" if tool == "own-harness" else None)["counts"]
        == RIGHT
    )


@pytest.mark.parametrize(
    ("a", "b", "case", "status", "shown"),
    [
        ("inspect/a_json", "inspect/b_aborted", "metadata/ms-006", "removed", "ended as 'error'"),
        ("inspect/a", "inspect/b_timeout_swallowed", "metadata/ms-004", "error", "timeout"),
        (
            "inspect/a_epochs2",
            "inspect/b_epochs2",
            "ethics/ms-003",
            "regressed",
            "1 of 2 in B, unstable",
        ),
        ("inspect/a", "inspect/b_edited", "ethics/ms-005", "improved", "scored against B's"),
        ("promptfoo/a", "promptfoo/b_human_reviewed", "ethics/ms-005", "regressed", "human - -> 1"),
        (
            "promptfoo/matrix#1",
            "promptfoo/matrix#4",
            "ethics/ms-003",
            "regressed",
            "+Quote your evidence",
        ),
        (
            "promptfoo/two_providers",
            "promptfoo/two_providers",
            "metadata/ms-005",
            "improved",
            "run-a -> run-b",
        ),
        (
            "pydantic-evals/a",
            "pydantic-evals/b_repeat2",
            "metadata/ms-002",
            "regressed",
            "1 of 1 in A, 0 of 2 in B",
        ),
    ],
)
def test_odd_logs_show_the_truth(shared, a, b, case, status, shown):
    folder = Folder(shared / "logs", a, b)
    done = folder.command("compare", "--all")
    assert (folder.statuses()[case], shown in done.stdout + done.stderr) == (status, True)


def test_the_shared_workload(shared, tmp_path):
    subprocess.run(
        [
            sys.executable,
            shared / "tools/make_workload.py",
            tmp_path,
            "--cases",
            "1500",
            "--changed",
            "0.5",
        ],
        check=True,
    )
    planted = json.loads((tmp_path / "planted.json").read_text())
    moved = {
        key: status
        for key, status in Folder(tmp_path, "runs/a", "runs/b").statuses().items()
        if status != "same"
    }
    assert moved == {key: status for status, keys in planted.items() for key in keys}


def test_the_real_pool_fills_the_largest_sample(shared):
    pairs, _ = read_pool(shared / "data/abt_buy/pool.jsonl")
    for seed in range(25):
        assert (
            len({record for pair in draw(pairs, 120, seed, 0.5) for record in pair.records}) == 240
        )


def test_the_published_gsm8k_solutions_fail_the_gate(shared):
    folder = Folder(
        shared / "data/published/gsm8k", "175b_verification.jsonl", "6b_finetuning.jsonl"
    )
    report = json.loads(folder.command("gate", "--format", "json", status=1).stdout)
    assert (report["counts"]["regressed"], report["counts"]["improved"]) == (108, 9)
    assert report["gate"]["problems"][0].startswith("worse: is_correct fell from 0.5")

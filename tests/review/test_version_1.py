"""A review file of the first release keeps its meaning.

The project in version_1/ is invented. Commit 5fb67c4 wrote its review file, through the commands
and, for the comment, the call that the screen makes. Never make it anew with later code.
"""

import json
import shutil
from pathlib import Path

import pytest
from support import Folder

FIXTURE = Path(__file__).with_name("version_1")
LOG = "evaltui-review.jsonl"
WRITTEN = b'{\n  "price": 1.10,\n  "year": 2022\n}\n'
CORRECTED = b"""{
  "authors": [
    {
      "name": "Bo Lund",
      "corresponding": true
    },
    {
      "name": "Cy Marsh",
      "corresponding": true
    }
  ]
}
"""
DECISIONS = {
    "plain": "noise",
    "item": "waived",
    "repeats": "noise",
    "failed": "waived",
    "replaced": "real",
}


@pytest.fixture
def workspace(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    yield Folder(tmp_path)
    assert (tmp_path / LOG).read_bytes().startswith((FIXTURE / LOG).read_bytes())


def truth(root):
    return {path.stem: path.read_bytes() for path in root.glob("ground_truth/papers/*.json")}


def report(workspace):
    return json.loads(workspace.command("compare", "--format", "json").stdout)


def by_case(found, key):
    return {case["case"]: case[key] for case in found["cases"] if case[key]}


def pending_cases(workspace):
    lines = workspace.command("corrections").stdout.splitlines()
    return [Path(line).stem for line in lines if line.startswith("ground_truth")]


def test_decisions_and_notes(workspace):
    found = report(workspace)
    assert by_case(found, "decision") == DECISIONS
    assert by_case(found, "notes") == {
        "item": ["reviewer-1: the next prompt fixes this"],
        "replaced": ["reviewer-3: the digits are swapped"],
    }
    assert (by_case(found, "reopened"), found["warnings"]) == ({}, [])
    assert (workspace.root / LOG).read_bytes() == (FIXTURE / LOG).read_bytes()


def test_the_gate(workspace):
    verdict = workspace.command("gate", status=1).stdout.split("gate failed on ")[1]
    assert verdict.startswith("4 cases (not counting 4 marked noise or waived)")
    for name in ("pending", "discarded", "replaced", "undone"):
        assert f"regressed papers/{name}:" in verdict


def test_pending_corrections_are_listed_and_written(workspace):
    assert workspace.command("corrections").stdout.splitlines() == [
        "ground_truth/papers/pending.json",
        '  /authors/0: {"name": "Ada Quill", "corresponding": true} -> (nothing)',
        "  /authors/1/corresponding: false -> true",
    ]
    workspace.command("corrections", "--write")
    assert truth(workspace.root) == truth(FIXTURE) | {"pending": CORRECTED}
    assert report(workspace)["pending_corrections"] == []


def test_an_old_write_is_undone_and_redone(workspace, monkeypatch):
    monkeypatch.setenv("EVALTUI_USER", "reviewer-2")
    workspace.command("undo")
    assert truth(workspace.root) == truth(FIXTURE) | {"written": WRITTEN.replace(b"2022", b"2020")}
    assert pending_cases(workspace) == ["pending", "written"]
    workspace.command("undo", "--redo")
    assert truth(workspace.root) == truth(FIXTURE) | {"written": WRITTEN}
    assert pending_cases(workspace) == ["pending"]


def test_an_old_undo_is_redone(workspace, monkeypatch):
    monkeypatch.setenv("EVALTUI_USER", "reviewer-1")
    workspace.command("undo", "--redo")
    assert by_case(report(workspace), "decision") == DECISIONS | {"undone": "waived"}


def test_old_corrections_and_an_old_discard_are_undone(workspace, monkeypatch):
    monkeypatch.setenv("EVALTUI_USER", "reviewer-1")
    for _ in range(3):
        workspace.command("undo")
    assert pending_cases(workspace) == ["discarded"]


def test_a_new_mark_replaces_an_old_one(workspace):
    workspace.command("mark", "papers/replaced", "--as", "noise")
    workspace.command("mark", "papers/item", "--as", "real")
    changed = {"replaced": "noise", "item": "real"}
    assert by_case(report(workspace), "decision") == DECISIONS | changed

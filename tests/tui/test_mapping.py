"""The mapping screen: its state with no terminal, its keys, and the command around it."""

import json
import os
import select
import subprocess
import sys
import time

import pytest
from driving import run_app
from support import AWKWARD_TEXTS, EVALTUI, jsonl

from evaltui import InputError
from evaltui.engine.drafting import Draft
from evaltui.model.options import Options
from evaltui.tui.mapping_app import MappingApp
from evaltui.tui.state.mapping import KeyRow, MappingState

RIGHT = {"default/x": "regressed", "default/y": "same"}


class AtOnce:
    def in_background(self, work, done, failed, patience=0):
        done(work())

    def hold_keys(self, until):
        pass


def started(folder, **options):
    state = MappingState(
        Draft(*folder.paths, Options(**options)), AtOnce(), lambda: None, lambda _: None
    )
    state.try_choices()
    return state


def go_to(state, key):
    state.cursor = next(
        n for n, row in enumerate(state.rows) if isinstance(row, KeyRow) and row.sample.key == key
    )
    return state.rows[state.cursor]


@pytest.fixture
def unnamed(folder, monkeypatch):
    """No key has a telling name, and two differ between the runs."""
    monkeypatch.chdir(folder.root)
    for run, pets in (("a", ["cat", "dog"]), ("b", ["fox", "dog"])):
        rows = zip("xy", ["cat", "dog"], pets, strict=True)
        made = ({"slug": s, "link": f"/{s}/", "want": w, "got": g} for s, w, g in rows)
        made = (row | {"mood": f"{run} {row['got']}"} for row in made)
        folder.write(f"{run}/r.jsonl", jsonl(made))
    return folder


def test_roles_are_chosen_by_keys_and_saved(unnamed):
    async def steps(screen):
        await screen.sees("cannot tell which key holds the output")
        await screen.press("w")
        await screen.sees("the runs do not open yet")
        await screen.press("enter")
        await screen.sees("it could be link or slug")
        await screen.press("j", "j", "j", "c")
        await screen.sees("2 of 2 in both runs   truth: none")
        await screen.press("j", "j", "enter", *"expec", "enter")
        await screen.sees("A passes 2, B 1")
        assert screen.cursor_row.split()[1:] == ["want", "expected", "cat", "cat"]
        assert any('"cat"' in line and '"fox"' in line for line in screen.lines)
        await screen.press("n")
        await screen.sees("B: y")
        await screen.press("v")
        await screen.sees('expected = "want"')
        await screen.press("escape", "w")

    app = MappingApp(Draft("a", "b", Options()))
    run_app(app, steps)
    assert app.goes_on
    saved = (unnamed.root / "evaltui.toml").read_text()
    assert saved == '[mapping]\noutput = "got"\ncase = "slug"\nexpected = "want"\n'
    assert unnamed.statuses() == RIGHT


@pytest.mark.parametrize("size", [(80, 24), (20, 6)])
def test_every_key_is_safe_on_awkward_text_and_quitting_saves_nothing(folder, monkeypatch, size):
    monkeypatch.chdir(folder.root)
    for run in "ab":
        row = {"id": 1, "output": [run, *AWKWARD_TEXTS]} | {text: text for text in AWKWARD_TEXTS}
        folder.write(f"{run}/r.jsonl", jsonl([row]))

    async def steps(screen):
        await screen.until(lambda: app.state.rows)
        for key in [*"coeirunNJKG", "enter", *"?vptTx"]:
            await screen.press("j", key, "escape")
            await screen.until(lambda: not app.state.is_busy)
            assert "\x1b" not in screen.text
        await screen.press("q")

    app = MappingApp(Draft("a", "b", Options()))
    run_app(app, steps, size)
    assert not (app.goes_on or (folder.root / "evaltui.toml").exists())


def test_a_config_keeps_its_comments_and_line_ends_and_gains_the_flags(unnamed):
    old = (
        '# Ours.\r\n[mapping]\r\ncase = "link"   # for now\r\n\r\n[gate]\r\nfail_on = ["error"]\r\n'
    )
    path = unnamed.write("evaltui.toml", old)
    state = started(unnamed, mapping={"output": "got"})
    go_to(state, "slug")
    state.give_role("case")
    assert (go_to(state, "slug").roles, go_to(state, "link").roles) == (["case"], [])
    state.save()
    new = old.replace('"link"   # for now\r\n', '"slug"   # for now\r\noutput = "got"\r\n')
    assert path.read_bytes().decode() == new


def test_a_choice_that_fails_is_shown_and_undone(unnamed):
    state = started(unnamed, mapping={"output": "got", "case": "slug"})
    state.ask_truth().accept("nowhere")
    assert "no such ground-truth" in state.trial.problem.cause
    with pytest.raises(InputError, match="0 groups"):
        state.ask_pattern().accept("x")
    state.undo()
    assert state.trial.workspace.pairing == "2 of 2 in both runs"


def test_proposals_lead_from_files_as_they_lie_to_a_comparison(folder, monkeypatch):
    monkeypatch.chdir(folder.root)
    for n, pets in enumerate([("cat", "fox"), ("dog", "dog")]):
        folder.write(f"labels/{n}.json", json.dumps({"by": "m", "text": {"pet": pets[0]}}))
        for run, pet in zip("ab", pets, strict=True):
            folder.write(f"{run}/call_{run}_{n}.json", json.dumps({"s": 2, "data": {"pet": pet}}))
    state = started(folder)
    state.ask_truth().accept("labels")
    while state.trial.proposals:
        state.open()
    state.save()
    assert (folder.root / "evaltui.toml").read_text().split("\n") == [
        'truth = "labels"',
        'truth_path = "/text"',
        "",
        "[mapping]",
        "case_pattern = 'call_[^_]+_(.+)'",
        'output = "data"',
        "",
    ]
    assert folder.statuses() == {"default/0": "regressed", "default/1": "same"}


def on_a_terminal(folder, arguments, dialogue):
    """Types each answer once its cue is on the screen. Gives the exit status."""
    import pty

    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([*EVALTUI, *arguments], cwd=folder.root, env=environment, **streams)
    try:
        deadline = time.monotonic() + 120
        for cue, keys in [*dialogue, (None, "")]:
            seen = b""
            while cue.encode() not in seen if cue else process.poll() is None:
                assert time.monotonic() < deadline, seen[-2000:]
                if select.select([ours], [], [], 0.1)[0]:
                    seen += os.read(ours, 65_536)
            os.write(ours, keys.encode())
        return process.wait()
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_compare_asks_and_then_opens(unnamed):
    assert on_a_terminal(unnamed, ["compare", "a", "b"], [("proposed", "q")]) == 2
    dialogue = [("proposed", "\r\rw"), (" review", "q")]
    assert on_a_terminal(unnamed, ["compare", "a", "b"], dialogue) == 0
    assert unnamed.compare()["counts"] == {"regressed": 1, "same": 1}
    dialogue = [("2 of 2 in both runs", "s"), (" review", "q")]
    assert on_a_terminal(unnamed, ["init", "a", "b"], dialogue) == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_blind_comparison_asks_first(folder):
    folder.one_case({"label": {"pet": "cat"}}, {"pet": "cat"}, {"pet": "fox"})
    dialogue = [("proposed", "\rw"), (" review", "q")]
    assert on_a_terminal(folder, ["compare", "a", "b"], dialogue) == 0
    assert folder.statuses() == {"c/x": "regressed"}
    assert "needs a terminal" in folder.command("compare", "--ask", status=2).stderr

"""The screen of many runs."""

import json

import pytest
from driving import run_app
from support import AWKWARD_TEXTS

from evaltui.engine.history import read_history
from evaltui.model.options import Options
from evaltui.tui.actions import make_keymap
from evaltui.tui.history_app import HistoryApp
from evaltui.tui.state.many_runs import ManyRuns


def drive(runs, steps, size=(80, 24)):
    state = ManyRuns(read_history(runs, Options()), make_keymap())
    run_app(HistoryApp(state), steps, size)
    return state


def test_the_ranking_is_sorted_and_two_runs_are_picked(samples):
    async def steps(screen):
        await screen.sees("[runs]")
        await screen.press("s", *"time", "enter", "G")
        assert "v13" in screen.cursor_row and "4 regressed" in screen.text
        await screen.press("=")
        assert "v12 -> v13   No clear change" in screen.lines[1]
        await screen.press("escape", "c", "enter")
        await screen.sees("first broke in v13")
        await screen.press("escape", "g", "enter")
        await screen.sees("no run is older")
        await screen.press("space", "G")
        await screen.type("space")

    state = drive(samples.root / "sample_runs", steps)
    assert [path[-3:] for path in state.chosen] == ["v11", "v13"]


def test_a_label_on_which_all_runs_agree_is_corrected_and_that_is_undone(folder):
    folder.truth({"c/x": {"year": 2012, "pet": "cat"}, "c/y": {"year": 1, "pet": "cat"}})
    for run, pet in (("v1", "cat"), ("v2", "cat"), ("v3", "fox")):
        cases = {"c/x": {"year": 2021, "pet": pet}, "c/y": {"year": 1, "pet": "cat"}}
        folder.run(f"runs/{run}", cases)
    path = folder.root / "ground_truth/c/x.json"
    before = path.read_bytes()

    async def steps(screen):
        await screen.press("]")
        assert "all say 2021 for /year" in screen.cursor_row
        await screen.press("enter")
        await screen.sees("all runs agree against the truth")
        assert '"cat"   v1 and v2' in screen.text
        await screen.press("j", "a")
        await screen.sees("a field on which all runs agree")
        await screen.press("k", "a")
        await screen.sees("Correct the truth?")
        assert path.read_bytes() == before
        await screen.press("enter")
        await screen.sees("right in 2 of 3 runs")
        assert json.loads(path.read_text()) == {"year": 2021, "pet": "cat"}
        await screen.press("u")
        await screen.sees("right in 0 of 3 runs")

    drive(folder.root / "runs", steps)
    assert path.read_bytes() == before
    assert "No correction" in folder.cli("corrections", "runs/v2", "runs/v3").stderr


@pytest.mark.parametrize("size", [(80, 24), (20, 6)])
def test_every_key_is_safe_on_awkward_text_and_many_runs(folder, size):
    folder.truth({f"c/{n}": "right" for n in range(len(AWKWARD_TEXTS))})
    for run in range(25):
        folder.run(f"runs/v{run}", {f"c/{n}": text for n, text in enumerate(AWKWARD_TEXTS)})

    async def steps(screen):
        await screen.press(*"G]GJKu", "enter", "pagedown", "space", "escape", *"][[=", "escape")
        assert "\x1b" not in screen.text and "No clear" in screen.text

    drive(folder.root / "runs", steps, size)

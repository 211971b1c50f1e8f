"""The screen with reruns, on the invented support tickets."""

import shutil

import pytest
from driving import run_app
from support import ROOT

from evaltui.cli.screen import review_app
from evaltui.model.options import Options


@pytest.fixture
def app(tmp_path):
    runs = shutil.copytree(ROOT / "sample_runs/reruns", tmp_path / "reruns")
    options = Options(reruns_a=(str(runs / "main-again.jsonl"),))
    return review_app(str(runs / "main.jsonl"), str(runs / "shortened.jsonl"), options)


def test_the_counter_asks_for_what_is_beyond_chance_and_the_rest_is_folded(app):
    async def steps(screen):
        await screen.loaded()
        assert "14 cases to review" in screen.text and "by chance" in screen.text
        await screen.press("]", "]")
        assert "/urgent" in screen.cursor_row and "/team" not in screen.text.split("as in a")[0]
        await screen.press("r", "y")
        assert "14 cases reviewed" in screen.text
        await screen.press("G")
        assert "+ by chance, as in a rerun: 3 cases broke and 12 were fixed" in screen.cursor_row
        await screen.press("r")
        assert "only a cause or a case is decided" in screen.text
        await screen.press("enter")
        assert "- by chance" in screen.cursor_row
        await screen.press("j")
        assert "regressed" in screen.cursor_row

    run_app(app, steps, (160, 45))


def test_a_case_shows_its_reruns_and_flaky_is_a_filter(app):
    async def steps(screen):
        await screen.loaded()
        await screen.press("]")
        assert "t36  urgent" in screen.cursor_row  # and not its team, which broke by chance
        await screen.press("m")
        assert 'rerun of A, main-again: /team "billing"' in screen.text
        await screen.press("escape", "I")
        assert "Rerun  main-again" in screen.text
        await screen.press("escape", "/", *"flaky", "enter")
        listed = [entry.key.case for entry in app.state.listing.entries if entry.key]
        assert "t36" in listed and "t00" not in listed

    run_app(app, steps, (160, 45))

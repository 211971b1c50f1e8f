"""The screen while cases arrive. The test says when the comparison may go on."""

import random
from threading import Event

import pytest
from driving import run_app
from support import jsonl
from tui.headless import Headless

from evaltui import InputError
from evaltui.cli.screen import review_app
from evaltui.engine import spawning, streaming
from evaltui.model.options import Options
from evaltui.tui.actions import ACTIONS
from evaltui.tui.state import loading

NAMES = [f"c/{n:02}" for n in range(40)]
TRUTH = {"name": "Ada", "n": 1}


@pytest.fixture
def rest(monkeypatch):
    """The screen opens at once, and the comparison stops at case 20 until this is set."""
    goes_on, compare = Event(), streaming.compare_batch

    def held_back(workspace, offer, keys):
        if workspace.keys.index(keys[-1]) >= 20:
            assert goes_on.wait(120)
        return compare(workspace, offer, keys)

    monkeypatch.setattr(streaming, "compare_batch", held_back)
    monkeypatch.setattr(spawning, "spawned_workers", lambda *_: None)
    monkeypatch.setattr(loading, "_LONGEST_WAIT", 0)
    monkeypatch.setattr(loading, "_BETWEEN_ARRIVALS", 0)
    yield goes_on
    goes_on.set()


@pytest.fixture
def forty(folder):
    """Every case regresses, and the last is the worst."""
    truth = dict.fromkeys(NAMES, TRUTH)
    b = dict.fromkeys(NAMES, TRUTH | {"n": 2}) | {NAMES[-1]: {"name": "Bo", "n": 2}}
    return folder.truth(truth).run("a", truth).run("b", b)


def while_loading(folder, size=(100, 30)):
    def run(steps):
        async def when_held(screen):
            await screen.until(lambda: "scoring" in screen.text and " review" in screen.text)
            await screen.until(lambda: screen.app.state.live.progress[0] >= 4)
            await steps(screen)

        app = review_app(*folder.paths, Options())
        run_app(app, when_held, size)
        return app

    return run


async def finish(screen, rest):
    rest.set()
    await screen.until(lambda: not screen.app.state.review.is_loading)
    await screen.until(lambda: not screen.app.state.live.rescoring)
    await screen.press()


def listed(screen):
    return [str(entry.key) for entry in screen.app.state.listing.entries if entry.key]


def test_a_case_is_decided_before_the_rest_is_in_and_no_row_moves(forty, rest):
    @while_loading(forty)
    async def _(screen):
        assert "No answer yet" in screen.lines[0]
        assert "The answer and the overview wait" in screen.text
        await screen.press("r", "l", "k")
        row, field = screen.cursor_row, screen.app.state.case.cursor
        line = screen.lines.index(row)
        await finish(screen, rest)
        assert (screen.lines[line][:50], screen.app.state.case.cursor) == (row[:50], field)
        assert sorted(listed(screen)) == NAMES and listed(screen)[0] == NAMES[0]
        assert "B is worse" in screen.lines[0] and "39 left to review" in screen.lines[0]
        await screen.press("]", "[")
        assert listed(screen)[0] == NAMES[-1]


def test_with_no_key_pressed_it_ends_on_the_usual_view(forty, rest):
    @while_loading(forty)
    async def _(screen):
        assert "[cases: moved]" in screen.tabs
        await finish(screen, rest)
        assert "[overview]" in screen.tabs and "/n" in screen.cursor_row


def test_the_notice_of_how_b_was_read_does_not_stay_on_the_overview(folder, rest):
    for run, output in (("a", 1), ("b", 2)):
        rows = ({"id": name, "output": output, "expected": 1} for name in NAMES)
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))

    @while_loading(folder)
    async def _(screen):
        assert "case=id" in screen.lines[-1]
        await finish(screen, rest)
        assert "[overview]" in screen.tabs and "? help" in screen.lines[-1]


def test_what_needs_all_cases_waits_and_says_so(forty, rest):
    @while_loading(forty)
    async def _(screen):
        for key in "OS=MfpR":
            await screen.press(key)
            assert "this needs all cases" in screen.lines[-1]
        await screen.press("]", "r")
        assert "This tab waits for all cases" in screen.text
        await finish(screen, rest)
        assert "40 cases" in screen.cursor_row

    assert forty.review().marks.progress == (0, 40)


def test_a_filter_finds_the_cases_that_come_later(forty, rest):
    @while_loading(forty)
    async def _(screen):
        await screen.press(*"/case:3", "enter")
        await finish(screen, rest)
        await screen.until(lambda: len(listed(screen)) >= 13)
        assert sorted(listed(screen)) == [name for name in NAMES if "3" in name]


def test_corrections_writes_and_undo_hold_when_the_rest_arrives(forty, rest):
    @while_loading(forty)
    async def _(screen):
        await screen.press("a", "w", "enter", "j", "a", "j", "a", "u", "j", "a", "w")
        await finish(screen, rest)
        await screen.press("enter")  # the preview was open all the while
        assert "Wrote" in screen.lines[-1]
        cases = screen.app.state.review.comparison.cases
        assert [case.status for case in cases.values()][:5] == [
            *("improved", "improved", "regressed", "improved", "regressed")
        ]
        assert cases == forty.review().comparison.cases


def test_an_earlier_correction_of_a_later_case_is_undone_before_it_arrives(forty, rest):
    rest.set()
    Headless(forty).do("bottom", "real", "bottom", "up", "take", "up", "take")
    rest.clear()

    @while_loading(forty)
    async def _(screen):
        await screen.press("u")
        assert "Undid the correction on c/36" in screen.lines[-1]
        await finish(screen, rest)
        assert screen.app.state.review.comparison.counts == {"regressed": 39, "improved": 1}
        assert "38 left to review" in screen.lines[0]


def test_bad_input_found_late_is_named_and_the_work_is_kept(forty, rest):
    run = forty.root / "b/outputs.jsonl"
    good = run.read_text()
    run.write_text(good + jsonl([{"check": "c", "case": "39", "output": 1}]))

    @while_loading(forty, size=(200, 30))
    async def _(screen):
        await screen.press("r", *"chalf")
        rest.set()
        await screen.until(lambda: screen.app.state.live.failure)
        await screen.press(*" typed", "enter")
        assert "Stopped after" in screen.lines[1] and "c/39 is here and also at" in screen.text
        run.write_text(good)
        await screen.press("R")
        await screen.sees("39 left to review")

    assert "half typed" in (forty.root / "evaltui-review.jsonl").read_text()


def test_bad_input_ends_an_untouched_screen(forty, rest):
    rows = [{"check": "c", "case": name[2:], "output": TRUTH} for name in [*NAMES, NAMES[-1]]]
    forty.write("b/outputs.jsonl", jsonl(rows))
    rest.set()
    app = review_app(*forty.paths, Options())
    app.run(headless=True)
    assert isinstance(app.failure, InputError) and "c/39 is here and also at" in str(app.failure)


@pytest.mark.parametrize("seed", range(3))
def test_random_keys_before_and_after_the_rest_arrives(samples, rest, monkeypatch, seed):
    monkeypatch.setenv("EDITOR", "true")
    rng = random.Random(seed)
    bound = {key for action in ACTIONS.values() for key in action.keys.split()}
    keys = sorted([*(bound - {"q", "A"}), *"jjraaa&&uuy]", "escape", "escape", "enter"])
    on_a_cause = [["O", "enter", "enter", "enter"], ["a", "space", "j", "space", "enter"], ["u"]]

    @while_loading(samples)
    async def _(screen):
        state = screen.app.state
        await screen.type(*rng.choices(keys, k=40))
        rest.set()
        await screen.type(*rng.choices(keys, k=15))
        await screen.until(lambda: not state.review.is_loading)
        for _ in range(4):
            await screen.type("escape", "escape")
            state.run(lambda: state.set_view("causes"))
            await screen.type(*"j" * rng.randrange(4))
            for key in rng.choice(on_a_cause):
                await screen.type(key)
                await screen.until(lambda: not screen.app._awaited)
        await screen.until(lambda: not state.live.rescoring)
        fresh = samples.review()
        assert state.review.comparison.counts == fresh.comparison.counts
        assert state.review.marks.progress == fresh.marks.progress

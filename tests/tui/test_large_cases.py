import json
import random
import threading

import pytest
from driving import drive

from evaltui.engine import streaming, workspace

WIDE = {f"k{n}": f"entry {n} " + "of many words " * (n % 7) for n in range(600)}
WRONG = {key: text.replace("entry ", "entry 9") for key, text in WIDE.items()}


@pytest.fixture
def wide(folder):
    truth = {"c/x": WIDE, "c/y": WIDE, "c/z": 1}
    return folder.truth(truth).run("a", truth).run("b", {"c/x": WRONG, "c/y": WRONG, "c/z": 2})


@pytest.fixture
def scored(monkeypatch):
    """The cases in the order in which they were scored. Clearing `go` holds up a large one."""

    class Log(list):
        go = threading.Event()

    def score_and_compare(pairs, compare):
        for pair in pairs:
            assert type(pair.context.expected) is int or log.go.wait(60)
            log.append(pair.key.case)
        return original(pairs, compare)

    log, original = Log(), workspace.score_and_compare
    log.go.set()
    monkeypatch.setattr(workspace, "score_and_compare", score_and_compare)
    monkeypatch.setattr(streaming, "open_cache", lambda _: None)  # or a reload would score nothing
    return log


def test_a_large_case_is_scored_once_and_decided_whole(wide, scored):
    @drive(wide, (160, 45))
    async def _(screen):
        await screen.press("r", "k", "j")
        assert "expected: c/y" in screen.text
        assert ("2 left to review" in screen.text, sorted(scored)) == (True, ["x", "y", "z"])

    lines = (wide.root / "evaltui-review.jsonl").read_text().splitlines()
    assert sorted(json.loads(line)["path"] for line in lines) == sorted(f"/{key}" for key in WIDE)
    assert [case["decision"] for case in wide.compare()["cases"]] == ["real", None, None]


def test_keys_answer_while_a_correction_rescores_that_case_alone(wide, scored):
    @drive(wide, (160, 45))
    async def _(screen):
        scored.clear()
        scored.go.clear()
        await screen.type("a", "r")
        assert "Your keys wait" in screen.text
        await screen.press("escape", "G")
        assert "expected: c/z" in screen.text
        scored.go.set()
        await screen.sees("(+598 f")
        await screen.press("g")
        assert screen.text.count('"entry 90 "') == 2
        # The answer may have scored it once more by now, without the value that came from B.
        assert [name for name in scored if name != "z"] in (["x"], ["x", "x"])
        await screen.press("w")
        await screen.sees('/k0: "entry 0 " -> "entry 90 "')
        await screen.press("w", "u", "u")
        await screen.until(lambda: screen.text.count("(+599 f") == 2)

    assert json.loads((wide.root / "ground_truth/c/x.json").read_text()) == WIDE


def logged(folder):
    lines = (folder.root / "evaltui-review.jsonl").read_text().splitlines()
    return [(event["type"], event.get("after")) for event in map(json.loads, lines)]


def test_keys_typed_ahead_wait_for_the_case_and_the_page_that_they_are_meant_for(wide, scored):
    @drive(wide, (160, 45))
    async def _(screen):
        scored.go.clear()
        await screen.type("a", "e", "ctrl+u", *"and", "enter", "w", "d")
        assert len(logged(wide)) == 1
        scored.go.set()
        await screen.sees("Dropped the corrections")

    assert logged(wide) == [
        ("correction", '"entry 90 "'),
        ("correction", '"and"'),
        ("discard", None),
    ]


def test_what_is_done_during_a_reload_shows_after_it(wide, scored):
    @drive(wide, (160, 45))
    async def _(screen):
        scored.go.clear()
        await screen.press("R", "r", "G", "a")
        scored.go.set()
        await screen.sees("Reloaded")
        assert ("1 left to review" in screen.text, "w writes 1" in screen.text) == (True, True)


def test_rows_that_are_wrapped_late_never_shift_the_view(wide):
    def diff(screen):
        return [line.partition("│")[2][:-1] for line in screen.lines if "│" in line]

    @drive(wide)
    async def _(screen):
        await screen.press("enter", "G")
        assert diff(screen)[-1].strip() == "}"
        step = len(diff(screen)) // 3
        for _ in range(12):
            before = diff(screen)
            await screen.press("K")
            assert diff(screen)[step:] == before[:-step]
        await screen.pilot.click("#diff", offset=(79, 0))
        await screen.sees('"k0"')
        await screen.pilot.click("#diff", offset=(79, len(diff(screen)) - 1))
        await screen.sees('"k599"')


@pytest.mark.parametrize("seed", range(2))
def test_after_any_burst_of_keys_the_list_agrees_with_a_fresh_load(wide, seed):
    rng = random.Random(seed)
    keys = [*"aaadrixuunjjkgGbz]w", "ctrl+r", "escape", "enter"]

    @drive(wide)
    async def _(screen):
        state = screen.app.state
        for _ in range(8):
            await screen.type(*rng.choices(keys, k=6))
            await screen.pilot.resize_terminal(*rng.choice([(20, 5), (80, 24), (130, 40)]))
        await screen.type("escape", "escape")
        await screen.until(lambda: not state.live.rescoring)
        fresh = wide.review()
        assert state.review.comparison.cases == fresh.comparison.cases
        assert state.review.marks.progress == fresh.marks.progress

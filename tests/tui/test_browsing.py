import json
import random

import pytest
from driving import drive
from rich.cells import cell_len
from support import AWKWARD_TEXTS, Folder, jsonl

from evaltui.tui.actions import ACTIONS


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
@pytest.mark.parametrize("no_color", [False, True])
def test_it_opens_on_the_worst_case(samples, monkeypatch, size, no_color):
    if no_color:
        monkeypatch.setenv("NO_COLOR", "1")

    @drive(samples, size)
    async def _(screen):
        assert "1 better, 6 worse" in screen.lines[0]
        assert ("No clear change" in screen.lines[0], "95%" in screen.lines[1]) == (True, True)
        assert " ethics " in screen.text
        assert "regressed ms-002" in screen.cursor_row
        (row,) = (line for line in screen.lines if "Northgate" in line and "Southgate" in line)
        assert ">!" in row
        for fact in (
            "wrong: word replaced",
            "fuzzy 0.95 (a fuzzy",
            "A had it right",
            "F1 1.00 → 0.98",
        ):
            assert fact in screen.text


def test_moving_and_showing(samples):
    @drive(samples)
    async def _(screen):
        await screen.press("n")
        assert "/evidence  noise: quotes, dashes" in screen.text
        await screen.press("t")
        assert "’" not in screen.text.partition('"evidence"')[2]
        await screen.press("b")
        assert "actual A: v12" in screen.text
        assert "Southgate" not in screen.text
        await screen.press("b", "b", "j")
        assert "ms-003" in screen.cursor_row
        await screen.press("y")
        assert screen.app.clipboard.startswith("This chart–review audit was reviewed")
        await screen.press("enter")
        assert "ms-004" not in screen.text
        await screen.press("escape", "G")
        assert "code fence" in screen.cursor_row
        await screen.press("/", *"path:trial", "enter")
        assert "trial_id: different number" in screen.cursor_row
        assert "ethics" not in screen.text
        await screen.press("escape", "]", "]")
        assert '"NCT09884491", runs say "NCT09884419"' in screen.cursor_row
        assert "the source has only the runs' value" in screen.text

    assert not (samples.root / "evaltui-review.jsonl").exists()


@pytest.mark.parametrize(
    ("key", "fact"),
    [
        ("p", '/prompt_version: "v12" -> "v13"'),
        ("p", "Prompt diff"),
        ("S", "pass rate"),
        ("f", "/committee"),
        ("?", "waive: the output is wrong, and you ship anyway"),
        ("=", "evaltui cannot tell whether 1 case got worse"),
        ("I", "Raw reply  B"),
        ("L", "No judge"),
    ],
)
def test_pages(samples, key, fact):
    @drive(samples)
    async def _(screen):
        await screen.press(key)
        await screen.sees(fact)
        await screen.press("r", "escape")
        assert "6 cases to review" in screen.lines[0]


def test_the_mouse(samples):
    @drive(samples)
    async def _(screen):
        await screen.pilot.click("#cases", offset=(5, 2))
        await screen.sees("expected: ethics/ms-003")
        await screen.pilot.click("#diff", offset=(5, 1))
        await screen.sees("/has_approval  right")
        await screen.pilot.click("#tabs", offset=(28, 0))
        await screen.sees("[causes]")


def test_awkward_text_keeps_the_divider_in_its_column(folder):
    for run in "ab":
        rows = [
            {
                "check": "c",
                "case": t,
                "expected": {t: "x"},
                "output": {t: "x" if run == "a" else t * 4},
            }
            for t in AWKWARD_TEXTS
        ]
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))

    @drive(folder)
    async def _(screen):
        seen = screen.text
        await screen.press("]")
        for _ in AWKWARD_TEXTS:
            assert (
                len({cell_len(line.partition("│")[0]) for line in screen.lines if "│" in line}) == 1
            )
            seen += screen.text
            await screen.press("j")
        assert "\x1b" not in seen
        assert all(text in seen for text in ("[/foo]", "[a=1, b=[2]]", "cut \\ud83d", "\\u001b[2J"))
        await screen.press("/", *"[/foo]", "enter")
        assert "/[/foo]" in screen.tabs


def test_repeats_and_unparsable_replies(folder):
    outputs = [{"n": 1}, '{"n": 1, oops', {"n": 1}]
    folder.one_case({"n": 1}, {"n": 1}, 0)
    folder.write(
        "b/outputs.jsonl",
        jsonl({"check": "c", "case": "x", "output": o, "repeat": n} for n, o in enumerate(outputs)),
    )

    @drive(folder, (160, 45))
    async def _(screen):
        assert "◀ breaks here oops" in screen.text
        assert "2 of 3 in B, unstable" in screen.text
        await screen.press("v")
        assert "repeat 3/3" in screen.text


def test_a_run_that_changes_on_disk(tmp_path):
    folder = Folder(tmp_path / ("a long path " * 15).strip())
    truth = {"c/x": 1, "c/y": 1}
    folder.truth(truth).run("a", truth).run("b", {"c/x": 2, "c/y": 3})

    @drive(folder)
    async def _(screen):
        folder.run("b", {"c/x": 1, "c/y": 444})
        await screen.press("j")
        await screen.sees("the run changed on disk")
        await screen.press("R")
        await screen.sees("444")
        assert "1 worse" in screen.lines[0]


@pytest.mark.parametrize("seed", range(3))
def test_random_keys_and_resizes(samples, monkeypatch, seed):
    monkeypatch.setenv("EDITOR", "true")
    rng = random.Random(seed)
    bound = {key for action in ACTIONS.values() for key in action.keys.split()}
    keys = [*(bound - {"q", "A"}), *"jjjjkgGy1", "escape", "escape", "enter", "pagedown"]
    keys.sort()

    @drive(samples)
    async def _(screen):
        for _ in range(30):
            await screen.type(*rng.choices(keys, k=5))
            if rng.random() < 0.3:
                await screen.pilot.resize_terminal(
                    *rng.choice([(20, 5), (45, 9), (80, 24), (130, 40)])
                )

    assert samples.compare()["warnings"] == []
    assert (
        len([json.loads(path.read_text()) for path in samples.root.glob("ground_truth/*/*.json")])
        == 40
    )


def test_a_diff_that_was_hidden_comes_back_scrolled_as_it_first_was(folder):
    truth = {f"k{n}": n for n in range(40)}
    a = {key: n if n == 20 else -1 for key, n in truth.items()}

    @drive(folder.one_case(truth, a, dict.fromkeys(truth, -1)))
    async def _(screen):
        first = screen.text
        assert '"k20"' in first and '"k0"' not in first
        await screen.press("[", "]")
        assert screen.text == first


def test_empty_tabs_are_hidden_and_one_list_has_a_filter(folder):
    truth = {"c/x": 1, "c/y": 1, "c/z": 1}
    folder.truth(truth).run("a", truth | {"c/z": 5}).run("b", truth | {"c/x": 2, "c/z": 6})

    @drive(folder)
    async def _(screen):
        assert screen.tabs.startswith("─ overview [cases: moved] causes ─")
        await screen.press("F", "F", "G")
        assert "[cases: all]" in screen.tabs and " y" in screen.cursor_row
        await screen.press("]", "F")
        assert "[cases: all]" in screen.tabs

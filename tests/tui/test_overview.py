"""The answer, the overview, and the way from there to causes and cases."""

import random

import pytest
from driving import drive
from support import Folder, jsonl
from tui.headless import Headless
from tui.invented import write_catalogue, write_graded

from evaltui.tui.actions import ACTIONS


@pytest.fixture
def catalogue(folder):
    return write_catalogue(folder)


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
def test_from_the_answer_to_a_case_and_back(catalogue, size):
    @drive(catalogue, size)
    async def _(screen):
        assert "B is worse" in screen.lines[0]
        assert "speak against shipping B" in screen.lines[1] and "95% range" in screen.text
        row = '>▼/language 1.00 0.30 21 0 expected "swe", B gave "Nordic" (14'
        assert words(screen.cursor_row).startswith(row)
        for fact in ("▲/year", "1 other field: no clear change", "$0.60 -> $0.30"):
            assert fact in screen.text
        await screen.press("r")
        assert "only a cause or a case is decided" in screen.text
        await screen.press("j", "enter")
        assert "[overview > /year]" in screen.tabs
        assert "8 cases" in screen.cursor_row
        await screen.press("enter", "j", "j")
        assert ("b23" in screen.cursor_row, "2013, A gave nothing" in screen.cursor_row) == (
            True,
            True,
        )
        await screen.press("escape")
        assert "8 cases" in screen.cursor_row
        await screen.press("escape")
        assert screen.cursor_row.startswith(">▲/year")
        await screen.press("j", "enter", "j", "enter", "r", "y", "escape")
        assert screen.cursor_row.startswith("> /town")
        assert "21 cases to review" in screen.lines[0]  # its case has a broken language too


def test_a_confusion_matrix_from_its_row_and_from_the_statistics(catalogue):
    @drive(catalogue)
    async def _(screen):
        assert "M confusion matrix" in screen.text
        await screen.press("M")
        assert "swe 1.00→0.30 · 20→6 0→14" in words(screen.text)
        await screen.press("escape", "S")
        await screen.sees("M confusion matrices")
        await screen.press("M")
        await screen.sees("1.00→0.30")


def test_a_wide_matrix_goes_on_below(folder):
    labels = [f"category {letter * 3}" for letter in "abcdefgh"]
    truth = {f"c/{n}": labels[n % 8] for n in range(32)}
    screen = Headless(folder.truth(truth).run("a", truth).run("b", dict.fromkeys(truth, labels[0])))
    screen.do("matrix")
    lines = [line.plain for line in screen.dialogs.pop().lines]
    heads = " ".join(line for line in lines if "recall" in line)
    assert all(label in heads for label in labels)
    assert max(len(line) for line in lines[1:]) <= 78


def test_the_answer_follows_corrections_and_no_key_waits_for_it(folder):
    truth = {f"c/{n}": {"n": n} for n in range(6)}
    screen = Headless(
        folder.truth(truth).run("a", truth).run("b", {key: {"n": 9} for key in truth})
    )
    live = screen.state.live
    assert live.summary.conclusion.headline == "B is worse"
    screen.finish_work()
    screen.do(*["take", "down"] * 6, "previous_view")
    assert (live.summary.conclusion.headline, len(screen.work)) == ("B is worse", 1)
    screen.finish_work()
    assert live.summary.conclusion.headline == "B is better"
    assert screen.state.listing.current.row.metric.fixed == 6


def test_caveats_with_no_room_have_a_key(samples):
    @drive(samples)
    async def _(screen):
        assert screen.lines[2].endswith("press = for more ")

    @drive(samples, size=(120, 27))
    async def _(screen):
        assert "Still, something broke in 4 cases" in screen.lines[1]
        assert screen.lines[2].endswith("press = for more ")
        assert "[cases: moved]" in screen.lines[4]


def test_a_case_under_a_cause_has_the_status_of_that_field(folder):
    folder.truth({"c/doc": {"town": "Oslo", "year": 2020}})
    folder.run("a", {"c/doc": {"town": "Oslo", "year": 1999}})
    folder.run("b", {"c/doc": {"town": "Rome", "year": 2020}})

    @drive(folder, size=(160, 45))
    async def _(screen):
        await screen.press("]", "j", "enter", "j")
        assert words(screen.cursor_row) == "> improved doc expected 2020, A gave 1999"


def test_disputes_stand_under_their_headings(folder):
    outputs = [("Oslo", "OSLO")] * 3 + [("Oslo", "Rome")] * 2

    @drive(write_graded(folder, outputs))
    async def _(screen):
        await screen.press("]", "]")
        assert "exact_match fell on 5 cases; 3 of them differ only in capitals" in screen.cursor_row
        await screen.press("enter", "j", "r")
        assert (
            screen.text.count("> noise") + screen.text.count("   noise "),
            "✓ real" in screen.text,
        ) == (3, True)


def test_a_check_with_only_grades_shows_its_main_grade(folder):
    for run, grades in (("a", [1, 1]), ("b", [1, 0])):
        rows = (
            {"check": "c", "case": str(n), "output": run, "grades": {"helpful": grade}}
            for n, grade in enumerate(grades)
        )
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))

    @drive(folder, (160, 45))
    async def _(screen):
        assert "helpful 1.00 → 0.50" in screen.text
        assert "1 case broke, 0 fixed" in screen.text
        assert "F1" not in screen.text


@pytest.mark.parametrize("seed", range(4))
def test_random_keys_from_the_overview(folder, monkeypatch, seed):
    monkeypatch.setenv("EDITOR", "true")
    if seed % 2:
        outputs = [("Oslo", "OSLO"), ("Oslo", "Rome"), ("Oslo", "Bern"), ("Rome", "Oslo")] * 6
        write_graded(folder, outputs, input="Where? " * 90, options=["Rome", "Oslo", "Bern " * 40])
    else:
        write_catalogue(folder)
    rng = random.Random(seed)
    bound = {key for action in ACTIONS.values() for key in action.keys.split()}
    keys = sorted([*(bound - {"q", "A", "/"}), *"jjjjIM=]][aa", *["escape", "enter"] * 8])
    filters = ["swe", "-status:reg", "mark:none", '"', "grade:exact"]

    @drive(folder)
    async def _(screen):
        for _ in range(20):
            await screen.type(*rng.choices(keys, k=5))
            if rng.random() < 0.2:
                await screen.type("escape", "/", "ctrl+u", *rng.choice(filters), "enter")
            if rng.random() < 0.3:
                size = rng.choice([(20, 5), (45, 9), (80, 24), (160, 45)])
                await screen.pilot.resize_terminal(*size)
        live = screen.app.state.live
        await screen.until(lambda: not live.is_summary_old)
        assert live.summary.conclusion.conclusion == folder.review().conclusion


@pytest.mark.parametrize(
    ("data", "a", "b", "facts"),
    [
        (
            "mole/runs",
            "gpt-4o-latex",
            "claude-3.5-sonnet-latex",
            ["No clear change overall", "/Paper Link is better", "no usable output"],
        ),
        (
            "published/gsm8k",
            "175b_verification.jsonl",
            "6b_finetuning.jsonl",
            ["B is worse", "from 0.57 to 0.24"],
        ),
    ],
)
def test_the_first_screen_of_real_runs(shared, data, a, b, facts):
    @drive(Folder(shared / "data" / data, a, b))
    async def _(screen):
        assert "[overview]" in screen.tabs
        assert [fact for fact in facts if fact not in words(screen.text)] == []

import json
import shlex
import sys

import pytest
from driving import drive
from textual.events import Paste

T = {"name": "Ada", "n": 1, "tags": ["x"]}


def truth_of(folder):
    return json.loads((folder.root / "ground_truth/c/x.json").read_text())


def test_deciding_moves_on_and_survives_a_restart(samples):
    @drive(samples, (160, 45))
    async def _(screen):
        await screen.press("r")
        assert ("5 left to review" in screen.lines[0], "ms-003" in screen.cursor_row) == (
            True,
            True,
        )
        assert "ms-002" in screen.lines[screen.lines.index(screen.tabs) + 3]
        await screen.press("c", *"see [/x]", "enter", "x")
        assert "regressed ms-008" in screen.cursor_row
        await screen.press("s")
        assert "error" in screen.cursor_row
        await screen.press("u")
        assert ("5 left to review" in screen.lines[0], "ms-003" in screen.cursor_row) == (
            True,
            True,
        )
        await screen.press("ctrl+r")

    @drive(samples)
    async def _(screen):
        await screen.press("j")
        for fact in ("4 left to review", "✓ real", "✓ waived", "reviewer: see [/x]"):
            assert fact in screen.text


def test_one_key_and_a_confirmation_decide_a_cause(folder):
    truth = {f"c/{n}": {"day": "2021-03-04", "n": 1} for n in range(3)}
    folder.truth(truth).run("a", truth).run(
        "b", {key: {"day": "2021", "n": 1 + (key == "c/0")} for key in truth}
    )

    @drive(folder)
    async def _(screen):
        await screen.press("]", "enter")
        assert "3 cases  /day: date lost precision" in screen.cursor_row
        assert screen.text.count('expected "2021-03-04", B') >= 4
        await screen.press("x")
        assert "Mark 3 values in 3 cases as waived (ship anyway)?" in screen.text
        await screen.press("n")
        assert "3 cases to review" in screen.lines[0]
        await screen.press("x", "y")
        assert "1 left to review" in screen.lines[0]
        assert "/n: different number" in screen.cursor_row


def test_correcting_rescores_then_writes(folder):
    folder.one_case(T, T, T | {"n": 2})

    @drive(folder)
    async def _(screen):
        await screen.press("a")
        assert ("improved" in screen.cursor_row, truth_of(folder)) == (True, T)
        await screen.press("l", "k", "e", *" Q", "enter")
        await screen.press("j", "j", "+", *"oops", "enter")
        assert "not JSON" in screen.text
        await screen.press("ctrl+u", *'"y"', "enter", "j", "d", "w")
        assert "/n: 1 -> 2" in screen.text
        await screen.press("w")
        assert truth_of(folder) == {"name": "Ada Q", "n": 2, "tags": ["y"]}
        await screen.press("u")
        assert truth_of(folder) == T


def test_the_editor_keeps_a_broken_draft(folder, monkeypatch):
    script = folder.write(
        "editor.py",
        "import pathlib, sys\np = pathlib.Path(sys.argv[1])\nt = p.read_text()\n"
        "p.write_text(t.replace('oops', '') if 'oops' in t else t.replace('1,', '7oops,'))\n",
    )
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, str(script)]))
    folder.one_case(T, T, T | {"n": 2})

    @drive(folder, (160, 45))
    async def _(screen):
        await screen.press("E")
        assert ".json:3: cannot be read as JSON" in screen.text
        await screen.press("escape", "E", "w", "w")

    assert truth_of(folder) == T | {"n": 7}


@pytest.mark.parametrize("truth", [{"c/other": 1}, {}])
def test_correcting_a_case_with_no_truth_starts_its_labelling_and_adopts_nothing(folder, truth):
    folder.truth(truth).run("a", {"c/x": T}).run("b", {"c/x": T | {"n": 2}})
    states = []

    @drive(folder)
    async def _(screen):
        states.append(screen.app.state)
        await screen.type("a")

    assert str(states[0].to_label) == "c/x"
    assert not states[0].review.corrections.pending()


def test_pasted_lines_are_all_kept(folder):
    @drive(folder.one_case(1, 1, 2))
    async def _(screen):
        await screen.press("c")
        screen.app.post_message(Paste("first\nsecond"))
        await screen.sees("first second")


def test_the_smallest_screen_shows_the_field_and_the_answers(samples):
    @drive(samples, (20, 5))
    async def _(screen):
        assert any(line.startswith(">!") for line in screen.lines)
        await screen.press("]", "r")
        assert "y yes" in screen.text


def test_a_key_decides_only_what_the_reviewer_is_looking_at(folder):
    folder.one_case(T, T | {"name": "Ida"}, {"name": "Ida", "n": 2, "tags": []})

    @drive(folder, (160, 45))
    async def _(screen):
        await screen.press("]", "]", "i")
        assert "a suspect is corrected, not decided" in screen.text
        await screen.press("[", "r", "y", "[", "i")
        assert "a field marked earlier keeps it real" in screen.text
        await screen.press("/", *"nothing", "enter", "k", "g", "r")
        assert "no case is selected" in screen.text


def test_the_preview_says_which_corrections_a_sheet_cannot_hold(folder):
    folder.run("a", {"c/x": {"n": 1}, "c/y": {"n": 1}})
    folder.run("b", {"c/x": {"n": 2}, "c/y": {"n": "=1+1"}})
    sheet = folder.write("t.csv", "id,n\r\nx,1\r\ny,1\r\n")
    folder.write("evaltui.toml", 'truth = "t.csv"')

    @drive(folder)
    async def _(screen):
        await screen.press("a", "G", "a", "w")
        assert "takes for a formula, so this goes to a truth" in " ".join(screen.text.split())
        await screen.press("w")
        assert "Wrote 2 truth files. 1 case went to" in screen.text
        assert sheet.read_bytes() == b"id,n\r\nx,2\r\ny,1\r\n"
        await screen.press("u")
        assert sheet.read_bytes() == b"id,n\r\nx,1\r\ny,1\r\n"

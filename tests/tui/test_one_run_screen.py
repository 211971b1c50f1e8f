"""One run on the screen."""

import pytest
from driving import run_app
from one_run import TWO_RUN_WORDS, write_graded_run, write_one_run
from support import jsonl

from evaltui.cli.screen import review_app
from evaltui.engine.drafting import Draft
from evaltui.model.options import Options
from evaltui.tui.mapping_app import MappingApp


def drive_alone(folder, size=(80, 24)):
    def run(steps):
        async def when_loaded(screen):
            await screen.sees("[overview]")
            await steps(screen)

        run_app(review_app(None, folder.paths[1], Options()), when_loaded, size)

    return run


@pytest.mark.parametrize(
    ("write", "size"), [(write_one_run, (160, 60)), (write_graded_run, (80, 24))]
)
def test_no_view_or_page_speaks_of_two_runs(folder, write, size):
    @drive_alone(write(folder), size)
    async def _(screen):
        pages = [key for page in "fIp=?m" for key in (page, "escape")]
        for key in ["enter", "]", *pages, "b", "G", "k", "]", "enter", "F", "F", "F", "G", "S"]:
            await screen.press(key)
            assert not TWO_RUN_WORDS.findall(screen.text), screen.text
        await screen.sees("Wilson")
        assert not TWO_RUN_WORDS.findall(screen.text)


def test_from_the_weakest_field_to_a_mark_a_correction_and_back(folder):
    @drive_alone(write_one_run(folder))
    async def _(screen):
        assert "8 of 12 cases pass" in screen.lines[0]
        assert "books/lost" in screen.text
        assert " ".join(screen.cursor_row.split()) == (
            '> /language 0.73 3 expected "swe", got "Nordic" (3 times)'
        )
        await screen.press("M")
        assert "Nordic" in screen.text and "→" not in screen.text
        await screen.press("escape", "]", "x")
        assert "3 left to review" in screen.lines[0]
        await screen.press("a")
        await screen.sees("9 of 12 cases pass")
        await screen.press("u")
        await screen.sees("8 of 12 cases pass")
        await screen.press("/", *"status:wrong", "enter")
        assert "Nordic" in screen.text and "timeout" not in screen.text


def test_the_mapping_screen_shows_one_run(folder):
    rows = [{"id": n, "left": f"cat {n}", "right": f"cat {n * 2}"} for n in range(4)]
    path = str(folder.write("run.jsonl", jsonl(rows)))

    async def steps(screen):
        await screen.sees("cannot tell")
        await screen.press("j", "j", "j", "o")
        await screen.sees("no ground truth")
        await screen.press("j", "e")
        await screen.sees("of 4 tried, 1 pass")
        assert not TWO_RUN_WORDS.findall(screen.text)

    run_app(MappingApp(Draft(None, path, Options(), folder.root / "evaltui.toml")), steps)

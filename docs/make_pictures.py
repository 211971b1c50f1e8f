"""Makes the manual's pictures, by pressing keys on the real screen. Run `make pictures`.

Each picture starts from a fresh copy of the invented samples. With names as arguments, it makes
only those pictures.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from html import escape
from pathlib import Path
from typing import NamedTuple

from driving import Driver, run_app
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from evaltui.cli.screen import review_app
from evaltui.engine.history import read_history
from evaltui.model.options import Options
from evaltui.review.opening import open_review
from evaltui.tui.actions import make_keymap
from evaltui.tui.app import ReviewApp
from evaltui.tui.base import BaseApp
from evaltui.tui.history_app import HistoryApp
from evaltui.tui.label_app import LabelApp
from evaltui.tui.state.labelling import Labelling
from evaltui.tui.state.many_runs import ManyRuns

ROOT = Path(__file__).resolve().parents[1]
CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 9, 20, 15, 10
FONTS = "Menlo,Consolas,'DejaVu Sans Mono',monospace"


def comparing(a: str = "v12", b: str = "v13", *reruns: str) -> BaseApp:
    return review_app(a, b, Options(reruns_a=reruns))


def labelling() -> BaseApp:
    options = Options(may_lack_truth=True)
    review = open_review(None, "receipts/first.jsonl", options, with_pending=True, only=[])
    return LabelApp(Labelling(review, make_keymap()))


def ranking() -> BaseApp:
    return HistoryApp(ManyRuns(read_history(["v11", "v12", "v13"], Options()), make_keymap()))


class Picture(NamedTuple):
    app: Callable[[], BaseApp]
    keys: str
    shows: str  # a value from the samples, so that keys which lead elsewhere make no picture
    size: tuple[int, int]


PICTURES = {
    "compare": Picture(comparing, "j", "chart-review", (120, 24)),
    "source": Picture(comparing, "j j j j j j j o", "25 references", (120, 18)),
    "causes": Picture(comparing, "] j j", "/trial_id", (120, 24)),
    "agent": Picture(
        lambda: comparing("agent/before.jsonl", "agent/after.jsonl"), "", "check_policy", (100, 28)
    ),
    "history": Picture(ranking, "", "v11", (120, 14)),
    "labelling": Picture(labelling, "enter enter enter enter", "Oat biscuits", (100, 14)),
    "suspects": Picture(comparing, "] ]", "NCT09884419", (120, 24)),
    "reruns": Picture(
        lambda: comparing("reruns/main.jsonl", "reruns/shortened.jsonl", "reruns/main-again.jsonl"),
        "",
        "/urgent",
        (100, 22),
    ),
}


def colours(style: Style) -> tuple[str, str]:
    """Return the colours of a text and of its background."""
    text = style.color.get_truecolor().hex if style.color else "#e0e0e0"
    back = style.bgcolor.get_truecolor().hex if style.bgcolor else "#121212"
    return (back, text) if style.reverse else (text, back)


def draw(segment: Segment, column: int, row: int, page_colour: str) -> Iterator[str]:
    style = segment.style or Style()
    colour, back = colours(style)
    x, y = column * CELL_WIDTH, row * CELL_HEIGHT
    if back != page_colour:
        width = segment.cell_length * CELL_WIDTH
        yield f'<rect x="{x}" y="{y}" width="{width}" height="{CELL_HEIGHT}" fill="{back}"/>'
    if words := segment.text.strip(" "):
        x += segment.text.index(words) * CELL_WIDTH
        looks = [name for name in ("bold", "dim", "italic", "underline") if getattr(style, name)]
        classes = f' class="{" ".join(looks)}"' if looks else ""
        # The length keeps the columns in line, whichever font the reader has.
        length = Segment(words).cell_length * CELL_WIDTH
        place = f'x="{x}" y="{y + BASELINE}" textLength="{length}"'
        yield f'<text {place} fill="{colour}"{classes}>{escape(words, quote=False)}</text>'


def as_svg(lines: list[Strip], page_colour: str) -> str:
    """Draw the screen. Textual's own export fetches a font, and is several times as large."""
    width = lines[0].cell_length * CELL_WIDTH + 2 * MARGIN
    height = len(lines) * CELL_HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
        f' width="{width}" height="{height}" xml:space="preserve">',
        f"<style>text{{font-family:{FONTS};font-size:15px;white-space:pre}}"
        ".bold{font-weight:bold}.dim{opacity:.6}.italic{font-style:italic}"
        ".underline{text-decoration:underline}</style>",
        f'<rect width="{width}" height="{height}" rx="6" fill="{page_colour}"/>',
        f'<g transform="translate({MARGIN} {MARGIN})">',
    ]
    for row, line in enumerate(lines):
        column, shapes = 0, []
        for segment in line.simplify():
            shapes += draw(segment, column, row, page_colour)
            column += segment.cell_length
        parts.append("".join(shapes))
    return "\n".join([*parts, "</g></svg>\n"])


def make(name: str, picture: Picture, scratch: Path) -> None:
    async def steps(screen: Driver) -> None:
        if isinstance(screen.app, ReviewApp):
            await screen.until(lambda: screen.app.state and not screen.app.state.review.is_loading)
        await screen.until(lambda: not screen.app.workers)
        await screen.press(*picture.keys.split())
        await screen.until(lambda: picture.shows in screen.text and not screen.app.workers)
        if scratch.name in screen.text:
            raise SystemExit(f"{name} shows the scratch folder:\n{screen.text}")
        lines = screen.app.screen._compositor.render_strips()
        svg = as_svg(lines, screen.app.screen.styles.background.hex.lower())
        (ROOT / f"docs/pictures/{name}.svg").write_text(svg, encoding="utf-8")

    for folder in ("sample_runs", "ground_truth"):
        shutil.copytree(ROOT / folder, scratch / folder)
    shutil.copy(ROOT / "evaltui.toml", scratch)
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    with chdir(scratch / "sample_runs"):
        run_app(picture.app(), steps, picture.size)


if __name__ == "__main__":
    for setting in ("NO_COLOR", "COLORFGBG"):
        os.environ.pop(setting, None)
    for chosen in sys.argv[1:] or PICTURES:
        with tempfile.TemporaryDirectory() as temporary:
            make(chosen, PICTURES[chosen], Path(temporary))

"""Widgets of a line or a few: the header, the conclusion, the tabs and the footer."""

import re
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from rapidfuzz.distance import Prefix
from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from evaltui.model.display import shorten
from evaltui.reports.styled import line
from evaltui.tui.fitting import spread, wrap
from evaltui.tui.state.captions import Headline
from evaltui.tui.state.replies import Notice
from evaltui.tui.state.rows import OverviewNotes
from evaltui.tui.widgets.lines import Canvas
from evaltui.views.standing import progress_words

Value = TypeVar("Value")
Hints = list[tuple[str, str]]
_READABLE = 16  # columns; a fact that would be cut shorter is left out
_BESIDE_TABS = 22  # columns, for the first fact


class Bar(Canvas, Generic[Value]):
    """Shows one value, made for the width at hand. A new value causes no new layout."""

    def __init__(self, value: Value, id: str | None = None) -> None:
        super().__init__(id)
        self.value = value

    def show(self, value: Value) -> None:
        """Take a value, and paint again if it is new."""
        if value != self.value:
            self.value = value
            self.refresh()

    def draw(self, width: int) -> list[Text]:
        """Return the value's lines for this width."""
        raise NotImplementedError

    def paint(self, lines: list[int], width: int) -> list[Strip]:
        texts, brush = self.draw(width), self.brushes.plain
        return [brush.strip(texts[y] if y < len(texts) else Text(), width) for y in lines]


class TextBar(Bar[Text]):
    """Shows one line of text."""

    def draw(self, width: int) -> list[Text]:
        return [self.value]


class DrawnBar(Bar[Callable[[int], list[Text]]]):
    """Shows the lines that its value, a function, makes for the width."""

    def draw(self, width: int) -> list[Text]:
        return self.value(width)


class FittedBar(Bar[list[Text]]):
    """A bar as tall as its lines. The screen is laid out anew only when their number changes."""

    def __init__(self, id: str) -> None:
        super().__init__([], id)

    def show_lines(self, lines: list[Text]) -> None:
        """Show these lines, and take their height."""
        if len(lines) != len(self.value):
            self.styles.height = len(lines)
        self.show(lines)

    def draw(self, width: int) -> list[Text]:
        return [Text(" ") + text for text in self.value]


class ConclusionValue(NamedTuple):
    """A conclusion, with the room that there is for it."""

    sentence: Text
    caveats: list[Text]
    key: str  # that shows it whole
    width: int
    room: int  # lines


class ConclusionBar(FittedBar):
    """Shows the conclusion's sentence and caveats, or the key to what there is no room for."""

    def __init__(self) -> None:
        super().__init__("conclusion")
        self._fitted: ConclusionValue | None = None

    def fit(self, value: ConclusionValue, *, fills_room: bool = False) -> None:
        """Show as much as there is room for. With `fills_room`, blank lines take the rest."""
        if value == self._fitted:
            return
        self._fitted = value
        width, room = value.width - 2, value.room
        sentence = wrap([value.sentence.copy()], width)
        lines = sentence + wrap([caveat.copy() for caveat in value.caveats], width)
        if len(lines) > room > 0:
            lines = sentence[:room]
            more = line(("press ", "yellow"), (value.key, "bold"), (" for more", "yellow"))
            fits_beside = lines[-1].cell_len + 2 + more.cell_len <= width
            if len(lines) < room and not fits_beside:
                lines.append(Text())
            elif len(sentence) > room:
                lines[-1] += Text("…")
            lines[-1] = spread(lines[-1], more, width)
        if fills_room:
            lines += [Text()] * room
        self.show_lines(lines[:room])


class HeadlineBar(Bar[Headline]):
    """Shows the names and the outcome. Counts take what room is left, the gravest first."""

    def draw(self, width: int) -> list[Text]:
        decided, needed = self.value.decided, self.value.needed
        style = "green" if decided == needed else ""
        right = line((f"{progress_words(decided, needed)} ", style))
        outcome = line("   ", self.value.outcome)
        room = max(3, (width - right.cell_len - outcome.cell_len - 6) // 2)
        a, b = self.value.a, self.value.b
        names = shorten(b, 2 * room) if a is None else " → ".join(_short_names(a, b, room))
        left = line((f" {names}", "bold")) + outcome
        spare = width - left.cell_len - right.cell_len - 2
        return [spread(left, _counts(self.value.moved, spare) + right, width)]


def _counts(moved: Sequence[tuple[str, str]], room: int) -> Text:
    parts = [(f"{',' if n else ''} {text}", style) for n, (text, style) in enumerate(moved)]
    for shown in range(len(parts), 0, -1):
        rest = "" if shown == len(parts) else " …"
        text = line(("cases:", "dim"), *parts[:shown], (f"{rest}  ", "dim"))
        if text.cell_len <= room:
            return text
    return Text()


def _short_names(a: str, b: str, width: int) -> list[str]:
    """Return two names cut to a width. The words that both begin with go first."""
    if max(len(a), len(b)) > width:
        shared = re.sub(r"[^\W_]*$", "", a[: Prefix.similarity(a, b)])
        a, b = a.removeprefix(shared) or a, b.removeprefix(shared) or b
    return [shorten(name, width) for name in (a, b)]


class NotesBar(Bar[OverviewNotes | None]):
    """Fills the room under the overview's table."""

    def draw(self, width: int) -> list[Text]:
        return self.value.draw(width, self.size.height) if self.value else []


class TabsValue(NamedTuple):
    """What the line of tabs shows."""

    views: Sequence[str]
    current: str
    filter: str = ""
    facts: Sequence[tuple[str, str]] = ()
    inside: str = ""  # what was opened in the current view


class Tabs(Bar[TabsValue]):
    """Shows the views, the filter, and as many facts as fit."""

    class Chosen(Message):
        """Says that a tab was clicked."""

        def __init__(self, view: str) -> None:
            super().__init__()
            self.view = view

    def _views(self, width: int) -> Sequence[str]:
        """Return the tabs to show. They give way to the filter, and to what was opened."""
        value = self.value
        if not (asked := value.filter + value.inside):
            return value.views
        needed = sum(len(view) + 2 for view in value.views) + cell_len(asked) + _BESIDE_TABS
        return value.views if needed <= width else [value.current]

    def draw(self, width: int) -> list[Text]:
        _, current, filter_text, facts, inside = self.value
        tab = f"[{current} > {inside}]" if inside else f"[{current}]"
        parts = [
            (tab, "bold") if view == current else (f" {view} ", "dim")
            for view in self._views(width)
        ]
        if filter_text:
            parts.append((f" /{filter_text} ", "yellow"))
        left = line(("─", "dim"), *parts)
        right, room = Text(), max(0, width - left.cell_len - 1)
        for text, style in facts:
            if room - right.cell_len >= min(cell_len(text) + 2, _READABLE):
                right += line((f" {text} ", style))
        right.truncate(room, overflow="ellipsis")
        return [spread(left, right, width, "─")]

    def on_click(self, event: events.Click) -> None:
        start = 1
        for view in self._views(self.size.width):
            end = start + len(view) + 2
            if view == self.value.current and self.value.inside:
                end += cell_len(f" > {self.value.inside}")
            if start <= event.x < end:
                self.post_message(self.Chosen(view))
            start = end


class Footer(Bar[Notice | Hints]):
    """Shows a notice, or as many hints as fit. The last hint always shows."""

    def draw(self, width: int) -> list[Text]:
        if isinstance(self.value, Notice):
            return [line((f" {self.value.text}", self.value.style))]
        hints = [line((f" {key}", "bold"), f" {label} ") for key, label in self.value]
        while len(hints) > 1 and sum(hint.cell_len for hint in hints) > width:
            del hints[-2]
        return [Text.assemble(*hints)]

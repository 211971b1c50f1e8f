"""Widgets that draw only the lines on screen, so that size does not slow them."""

from collections.abc import Callable, Sequence

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from evaltui.reports.layout import breaks


def to_strip(text: Text, base: Style, width: int, console: Console) -> Strip:
    if text.cell_len > width:
        text = text.copy()
        text.truncate(width, overflow="ellipsis")
    # Every segment gets a style: one without crashes under NO_COLOR.
    segments = Segment.apply_style(text.render(console), base)
    return Strip(segments).adjust_cell_length(width, base)


def wrap(lines: Sequence[Text], width: int) -> list[Text]:
    wrapped: list[Text] = []
    for text in lines:
        spans = breaks(text.plain, max(width, 2), max(width, 2))
        wrapped += text.divide([start for start, _ in spans[1:]]) if spans[1:] else [text]
    for text in wrapped:
        text.rstrip()
    return wrapped


class Bar(Widget):
    """A line or a few, made for the width at hand. Updating it causes no new layout."""

    def __init__(self, draw: Callable[[int], list[Text]], id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw

    def render_line(self, y: int) -> Strip:
        lines = self._draw(self.size.width)
        return to_strip(
            lines[y] if y < len(lines) else Text(),
            self.rich_style,
            self.size.width,
            self.app.console,
        )


class Lines(ScrollView, can_focus=False):
    """Any number of lines, each made when it is drawn."""

    class Clicked(Message):
        def __init__(self, source: "Lines", index: int) -> None:
            super().__init__()
            self.source, self.index = source, index

    class Resized(Message):
        pass

    def __init__(self, draw: Callable[[int, int], Text], id: str) -> None:
        super().__init__(id=id)
        self._draw = draw
        self.count = 0
        self.selected = range(0)
        self.is_active = True

    @property
    def width(self) -> int:
        return max(1, self.scrollable_content_region.width)

    def show(self, count: int) -> None:
        self.count = count
        self.virtual_size = Size(0, count)
        self.refresh()

    def select(self, lines: range, context: int = 1) -> None:
        """Mark these lines and bring them into view, their start first."""
        self.selected = lines
        height = self.size.height
        context = min(context, max(0, (height - 1) // 2))
        top = max(round(self.scroll_y), min(lines.stop + context, self.count) - height)
        self.go_to(min(top, lines.start - (context if len(lines) + context <= height else 0)))
        self.refresh()

    def go_to(self, top: float) -> None:
        self.scroll_target_y = self.scroll_y = max(0, min(top, self.count - self.size.height))

    def render_line(self, y: int) -> Strip:
        index, base = y + round(self.scroll_y), self.rich_style
        if index in self.selected and not self.app.no_color:
            theme = self.app.current_theme
            shades = ("#1f3a57", "#262b31") if theme.dark else ("#b9d5f2", "#d0d4d8")
            base += Style(bgcolor=shades[not self.is_active])
        text = self._draw(index, self.width) if index < self.count else Text()
        return to_strip(text, base, self.width, self.app.console)

    def on_click(self, event: events.Click) -> None:
        if (index := event.y + round(self.scroll_y)) < self.count:
            self.post_message(self.Clicked(self, index))

    def on_resize(self) -> None:
        self.post_message(self.Resized())

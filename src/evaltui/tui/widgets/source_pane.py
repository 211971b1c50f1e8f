"""The source of a case on screen, scrolled to a value."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from evaltui.reports.styled import line
from evaltui.tui.fitting import spread, wrap
from evaltui.tui.state.source import Passage
from evaltui.tui.widgets.bars import DrawnBar
from evaltui.tui.widgets.lines import Lines, Rows
from evaltui.views.diff.layout import Layout


class SourcePane(Vertical):
    """Shows a passage under its title."""

    BLANK = True

    def __init__(self) -> None:
        super().__init__(id="source")
        self._passage = Passage()
        self._title = DrawnBar(lambda _: [])
        self._text = Rows[Text](lambda _row, _number, text, _width: Text(" ") + text, "passage")

    def compose(self) -> ComposeResult:
        yield from (self._title, self._text)

    def show(self, passage: Passage) -> None:
        """Take a passage, and scroll to its value if it is new."""
        if passage is not self._passage:
            self._passage = passage
            start = line(("─", "dim")) + passage.title
            self._title.show(lambda width: [spread(start.copy(), Text(), width, "─")])
            self._lay_out()

    def scroll_by_third(self, direction: int) -> None:
        """Scroll down for 1, and up for -1."""
        self._text.go_to(self._text.scroll_y + direction * max(1, self._text.size.height // 3))

    def on_lines_resized(self, event: Lines.Resized) -> None:
        event.stop()
        self._lay_out()

    def on_lines_clicked(self, event: Lines.Clicked) -> None:
        event.stop()

    def _lay_out(self) -> None:
        _, lines, at = self._passage
        width, height = self._text.width - 1, self._text.size.height
        layout = Layout(len(lines), lambda row: wrap([lines[row].copy()], width))
        self._text.use(layout)
        if lines:
            inside = next((n for n, text in enumerate(layout.lines_of(at)) if text.spans), 0)
            self._text.go_to_row(at, above=height // 3 - inside)

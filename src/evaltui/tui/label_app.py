"""The labelling screen: a case's fields beside the source that they came from."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from evaltui.reports.styled import line
from evaltui.tui.actions import LABEL_FOOTER, PICK_FOOTER, label_help, step_of
from evaltui.tui.base import BaseApp
from evaltui.tui.fitting import wrap
from evaltui.tui.keymap import Scope
from evaltui.tui.state.labelling import Labelling
from evaltui.tui.state.replies import Handler
from evaltui.tui.state.source import ShownSource
from evaltui.tui.state_screen import StateScreen
from evaltui.tui.widgets.bars import FittedBar, Footer, TextBar
from evaltui.tui.widgets.lines import Lines, Rows
from evaltui.tui.widgets.source_pane import SourcePane
from evaltui.views.diff.layout import Layout

_NOTICE_LINES = 2


class _LabelScreen(StateScreen):
    def __init__(self, app: BaseApp, state: Labelling) -> None:
        super().__init__(app, state.keys, Scope.LABEL)
        self._state, self._shown = state, ShownSource(app, self.redraw)
        self._header, self._said = TextBar(Text(), "header"), FittedBar("about")
        self._fields, self._source = Rows[Text](self._line, "fields"), SourcePane()
        self._footer = Footer([], "hints")
        self._layout_of_fields: Layout[Text] | None = None
        self._handlers: dict[str, Handler] = {
            "confirm": state.confirm,
            "confirm_case": partial(state.confirm_case, self._shown),
            "pick_a": partial(state.pick, 0),
            "pick_b": partial(state.pick, 1),
            "edit": state.edit,
            "add": state.add,
            "delete": state.delete,
            "undo": state.undo,
            "source": partial(state.open_source, self._shown),
            "next_view": partial(state.step_case, 1),
            "previous_view": partial(state.step_case, -1),
            "scroll_down": partial(self._source.scroll_by_third, 1),
            "scroll_up": partial(self._source.scroll_by_third, -1),
            "help": partial(label_help, state.keys),
        }

    def compose(self) -> ComposeResult:
        yield self._header
        yield Horizontal(self._fields, self._source, id="labelling")
        yield from (self._said, self._footer)

    def _line(self, row: int, number: int, text: Text, _: int) -> Text:
        return line((">" if (row, number) == (self._state.cursor, 0) else " ", "bold")) + text

    def on_lines_resized(self) -> None:
        self.redraw()

    def on_lines_clicked(self, event: Lines.Clicked) -> None:
        if self._layout_of_fields:
            row, _ = self._layout_of_fields.place(event.index)
            self.run(partial(self._state.move, row - self._state.cursor))

    def redraw(self) -> None:
        state, width, top = self._state, self._fields.width, self._fields.scroll_y
        state.follow(self._shown)
        self._header.show(state.title)
        layout = Layout(len(state.fields), lambda row: state.lines_of(row, self._shown, width))
        self._layout_of_fields = layout
        self._fields.use(layout)
        self._fields.go_to(top)
        self._fields.select_row(state.cursor, context=2)
        self._source.show(self._shown.passage)
        said = [line((self.notice.text, self.notice.style))] if self.notice else []
        lines = wrap(said, self.app.size.width - 2) + [Text()] * _NOTICE_LINES
        self._said.show_lines(lines[:_NOTICE_LINES])
        self._footer.show(
            state.keys.hints(PICK_FOOTER if state.field.is_disputed else LABEL_FOOTER)
        )

    def action_perform(self, action: str) -> None:
        self.notice = None
        if step := step_of(action, self._fields.size.height // 2):
            self.run(partial(self._state.move, step))
        elif action in ("quit", "back"):
            self._state.wants_review = action == "back"
            self._app.exit()
        elif action in self._handlers:
            self.run(self._handlers[action])


class LabelApp(BaseApp):
    """Lets a reviewer give first labels to the cases that have none."""

    def __init__(self, state: Labelling) -> None:
        super().__init__()
        self._state = state

    def get_default_screen(self) -> _LabelScreen:
        return _LabelScreen(self, self._state)

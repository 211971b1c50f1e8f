"""The screen of many runs: a ranking, a grid of cases, and the choice of two runs to compare."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.text import Text
from textual.app import ComposeResult

from evaltui.reports.styled import line
from evaltui.tui.actions import HISTORY_FOOTERS, step_of
from evaltui.tui.base import BaseApp
from evaltui.tui.fitting import wrap
from evaltui.tui.keymap import Scope
from evaltui.tui.state.many_runs import CASES, RUNS, ManyRuns
from evaltui.tui.state_screen import StateScreen
from evaltui.tui.widgets.bars import FittedBar, Footer, Tabs, TabsValue, TextBar
from evaltui.tui.widgets.lines import Lines

_SCROLL_STEPS = {"scroll_down": 4, "scroll_up": -4}
_HANDLERS: dict[str, Callable[[ManyRuns], Any]] = {
    "compare": ManyRuns.open,
    "pick": ManyRuns.pick,
    "one_case": ManyRuns.ask_case,
    "sort": ManyRuns.ask_sort,
    "answer": ManyRuns.conclusion,
    "take": ManyRuns.take,
    "undo": ManyRuns.undo,
    "next_view": lambda state: state.step_tab(1),
    "previous_view": lambda state: state.step_tab(-1),
}


class _HistoryScreen(StateScreen):
    def __init__(self, app: BaseApp, state: ManyRuns) -> None:
        super().__init__(app, state.keys, Scope.HISTORY)
        self._state = state
        self._headline, self._details = FittedBar("conclusion"), FittedBar("about")
        self._tabs, self._heading = Tabs(TabsValue([], ""), "tabs"), TextBar(Text())
        self._list = Lines(lambda index, _: state.line_at(index), "page")
        self._footer = Footer([], "hints")

    def compose(self) -> ComposeResult:
        yield from (self._headline, self._tabs, self._heading, self._list)
        yield from (self._details, self._footer)

    def on_lines_resized(self) -> None:
        if self._list.width != self._state.width:
            self._state.lay_out(self._list.width)
        self.redraw()

    def on_lines_clicked(self, event: Lines.Clicked) -> None:
        self.run(partial(self._state.click, event.index))

    def on_tabs_chosen(self, event: Tabs.Chosen) -> None:
        self.run(partial(self._state.show, event.view))

    def redraw(self) -> None:
        if self._state.chosen:
            self._app.exit()
        state, (width, height) = self._state, self.app.size
        document, room = state.document, min(4, height // 5)
        top = [line((document.headline, "bold")), line(" ".join(document.notes))]
        self._headline.show_lines(wrap(top, width - 2)[:room])
        details = wrap(state.details(), width - 2)
        self._details.show_lines((details + [Text()] * room)[:room] if details else [])
        self._tabs.show(TabsValue(state.tabs, state.tab))
        self._heading.show(state.heading)
        self._list.set_count(state.length)
        self._list.select(state.selected)
        labels = HISTORY_FOOTERS["case" if state.case else RUNS if state.tab == RUNS else CASES]
        self._footer.show(self.notice or state.keys.hints(labels))

    def action_perform(self, action: str) -> None:
        self.notice = None
        if step := step_of(action, self._list.size.height) or _SCROLL_STEPS.get(action):
            self.run(partial(self._state.move, step))
        elif action == "quit" or (action == "back" and not self._state.back()):
            self._app.exit()
        else:
            self.run(partial(_HANDLERS.get(action, lambda _: None), self._state))


class HistoryApp(BaseApp):
    """Shows many runs. Once it has ended, the state's `chosen` has two runs to compare, if any."""

    def __init__(self, state: ManyRuns) -> None:
        super().__init__()
        self._state = state

    def get_default_screen(self) -> _HistoryScreen:
        return _HistoryScreen(self, self._state)

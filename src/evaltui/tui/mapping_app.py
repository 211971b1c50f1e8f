"""The mapping app: the keys with values from both runs, how the runs pair, and a first case."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult

from evaltui.engine.drafting import Draft
from evaltui.model.display import Highlighted, Look, cut, segments
from evaltui.model.errors import InputError, describe
from evaltui.reports.styled import line, styled
from evaltui.tui.actions import bindings, make_keymap, step_of
from evaltui.tui.base import BaseApp
from evaltui.tui.dialogs import screen_for
from evaltui.tui.fitting import spread, wrap
from evaltui.tui.keyboard import KeyScreen
from evaltui.tui.keymap import Scope
from evaltui.tui.state import mapping
from evaltui.tui.state.mapping import MappingState
from evaltui.tui.state.replies import Dialog, Handler, Notice, Page, Reply
from evaltui.tui.widgets.bars import DrawnBar, Footer
from evaltui.tui.widgets.lines import Lines, Rows
from evaltui.views.diff.case_view import Baseline, CaseView
from evaltui.views.diff.layout import GUTTER, Layout, Line, column_width, wrap_row

_LOOKS = {
    Look.NOISE: "underline",
    Look.DOUBT: "bold underline yellow",
    Look.REAL: "bold red",
    Look.KEY: "blue",
    Look.FAINT: "dim",
}
_SCROLL_STEPS = {"scroll_down": 3, "scroll_up": -3}


class _Action(NamedTuple):
    key: str
    label: str
    description: str
    run: Callable[[MappingState], Reply]


def _help(_: MappingState) -> Page:
    lines = [line((f"{action.key:<8}", "cyan"), action.description) for action in _ACTIONS]
    legend = line(("A role like this", "italic cyan"), " is inferred; ", ("this", "bold green"))
    return Page("Keys", [*lines, Text(), legend + line(" was chosen. J and K scroll the diff.")])


# In the footer's order. Where room is short, they go from the last but one backwards.
# fmt: off
_ACTIONS = (
    _Action("enter", "choose", "take a proposal, or choose any role for a key", MappingState.open),
    _Action("c", "case", "this key is the case's id", lambda s: s.give_role("case")),
    _Action("o", "output", "this key is the output", lambda s: s.give_role("output")),
    _Action("e", "expected", "this key is the expected value", lambda s: s.give_role("expected")),
    _Action("w", "save, open", "save the config, and open the review", MappingState.save),
    _Action("q", "quit", "quit, and save nothing", MappingState.quit),
    _Action("s", "skip", "open the review, and save nothing", MappingState.skip),
    _Action("u", "undo", "take back the last choice", MappingState.undo),
    _Action("n", "next case", "show the next case", lambda s: s.step_case(1)),
    _Action("v", "view config", "show the config as it would be saved", MappingState.show_config),
    _Action("i", "input", "this key is the input", lambda s: s.give_role("input")),
    _Action("r", "grade", "this key is a grade, or is none", lambda s: s.give_role("grade")),
    _Action("p", "id pattern", "type a case_pattern", MappingState.ask_pattern),
    _Action("T", "truth", "type where the ground truth is", MappingState.ask_truth),
    _Action("t", "truth path", "type a truth_path", MappingState.ask_truth_path),
    _Action("x", "extract", "type a pattern that extracts the value", MappingState.ask_extract),
    _Action("N", "previous case", "show the previous case", lambda s: s.step_case(-1)),
    _Action("?", "help", "help", _help),
)
# fmt: on
_HINTS = [(action.key, action.label) for action in _ACTIONS]


class _MappingScreen(KeyScreen):
    def __init__(self, app: BaseApp, draft: Draft, close: Callable[[bool], None]) -> None:
        super().__init__()
        self._app, self._keys = app, make_keymap(draft.config.keys)
        self.state = MappingState(draft, app, self._redraw, close)
        self._view: CaseView | None = None
        self._list = Lines(partial(mapping.row_line, self.state), "mapped-keys")
        self._diff = Rows[Line](self._diff_line, "first-diff")
        self._footer = Footer(_HINTS, "hints")
        own = [(one.key, f"act({n})") for n, one in enumerate(_ACTIONS)]
        self.use_bindings([*own, *bindings(self._keys, Scope.HISTORY)])

    def compose(self) -> ComposeResult:
        state = self.state
        yield DrawnBar(lambda width: [spread(*mapping.title(state), width)], "header")
        yield DrawnBar(lambda width: [mapping.column_titles(state, width - 1)])
        yield self._list
        yield DrawnBar(self._status, "mapping-status")
        yield DrawnBar(self._diff_titles)
        yield self._diff
        yield self._footer

    def on_mount(self) -> None:
        self.state.try_choices()

    def on_lines_resized(self) -> None:
        self._view = None
        self._redraw()

    def on_lines_clicked(self, event: Lines.Clicked) -> None:
        if event.source is self._list:
            self.state.cursor = event.index
            self._redraw()

    def action_act(self, index: int) -> None:
        self._run(partial(_ACTIONS[index].run, self.state))

    def action_perform(self, action: str) -> None:
        """Move or scroll, by the same keys as on the other screens."""
        if step := step_of(action, self._list.size.height):
            self._run(partial(self.state.move, step))
        elif action in _SCROLL_STEPS:
            self._diff.go_to(self._diff.scroll_y + _SCROLL_STEPS[action])

    def _run(self, handler: Handler) -> None:
        try:
            reply = handler()
        except (InputError, OSError) as error:
            reply = Notice(describe(error).replace("\n", " "), "red")
        self._footer.show(reply if isinstance(reply, Notice) else _HINTS)
        if isinstance(reply, Dialog):
            self._app.open(screen_for(reply, self._keys, self._run))
        self._redraw()

    def _redraw(self) -> None:
        rows, cursor = len(self.state.rows), self.state.cursor
        self._list.styles.height = max(1, rows)
        self._list.set_count(rows)
        self._list.select(range(cursor, min(cursor + 1, rows)))
        detail = self.state.detail
        if detail is None:
            self._view = None
            self._diff.use(None)
        elif self._view is None or self._view.detail is not detail:
            view = self._view = CaseView(detail)
            side = column_width(self._diff.width, 2)
            self._diff.use(Layout(len(view.rows), lambda row: wrap_row(view.rows[row], side)))
        for bar in self.query(DrawnBar):
            bar.refresh()

    def _status(self, width: int) -> list[Text]:
        return [Text(" ") + text for text in wrap(mapping.status(self.state), width - 2)]

    def _diff_titles(self, width: int) -> list[Text]:
        if self._view is None:
            return [line(("─" * width, "dim"))]
        left, right = ("A" if self._view.baseline is Baseline.A_B else "expected"), "B"
        workspace = self.state.trial.workspace
        left = "A" if workspace and workspace.a_is_reference else left
        if len(self.state.draft.names) == 1:
            left, right = "expected", "actual"
        divider = GUTTER + column_width(width - 1, 2)
        before = spread(line(("─", "dim"), (f" {left} ", "bold")), Text(), divider, "─")
        name = line(("┬", "dim"), (f" {right}: {self._view.detail.result.key.shown} ", "bold"))
        return [before + spread(name, Text(), width - divider, "─")]

    def _diff_line(self, row: int, number: int, shown: Line, width: int) -> Text:
        sign = self._view.rows[row].sign if self._view and number == 0 else " "
        if shown.is_wide:
            return styled([(f" {sign} ", "bold"), *_parts(shown.left, 0)])
        left = _parts(shown.left, column_width(width, 2))
        return styled([(f" {sign} ", "bold"), *left, ("│ ", "dim"), *_parts(shown.right, 0)])


def _parts(cell: Highlighted, width: int) -> list[tuple[str, str]]:
    cell = cut(cell, 0, len(cell.text.rstrip(" ")))  # a line break may have swallowed spaces
    parts = [(text, _LOOKS.get(look, "")) for text, look in segments(cell)]
    return [*parts, (" " * (width - cell_len(cell.text)), "")]


class MappingApp(BaseApp):
    """Asks which key holds what. Once it has ended, `goes_on` says whether to open the review."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.goes_on = False
        self._mapping = _MappingScreen(self, draft, self._finish)
        self.state = self._mapping.state

    def get_default_screen(self) -> _MappingScreen:
        return self._mapping

    def _finish(self, goes_on: bool) -> None:
        self.goes_on = goes_on
        self.exit()

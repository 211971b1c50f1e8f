"""The review screen: the list beside or above the case. It draws the state and feeds it input."""

from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container

from evaltui.reports.styled import line
from evaltui.tui import actions
from evaltui.tui.base import BaseApp
from evaltui.tui.dialogs import screen_for
from evaltui.tui.editor import run_editor
from evaltui.tui.keyboard import KeyScreen
from evaltui.tui.keymap import Keymap, Scope
from evaltui.tui.state import captions
from evaltui.tui.state.entries import EntryKind, EntryPart
from evaltui.tui.state.listing import WIDE
from evaltui.tui.state.live import Loaded
from evaltui.tui.state.loading import Load
from evaltui.tui.state.replies import Dialog, Handler, Menu
from evaltui.tui.state.review_state import Consult, ReviewState
from evaltui.tui.state.rows import OverviewNotes
from evaltui.tui.widgets.bars import (
    ConclusionBar,
    ConclusionValue,
    FittedBar,
    Footer,
    HeadlineBar,
    Hints,
    NotesBar,
    Tabs,
    TabsValue,
)
from evaltui.tui.widgets.case_pane import Caption, CasePane, Diff, DiffValue
from evaltui.tui.widgets.lines import CaseList, Lines, ListValue
from evaltui.tui.widgets.source_pane import SourcePane
from evaltui.views.conclusion import reviewed_words

_TALL, _SHORT = 36, 14  # lines


class _Body(Container):
    BLANK = True


class ReviewScreen(KeyScreen):
    """The state's `Display`: it hands keys and clicks to the state, and its values to widgets."""

    BLANK = True  # its widgets cover it, so no background needs painting

    def __init__(
        self, app: BaseApp, loaded: Loaded, view: str, *, load: Load, consult: Consult
    ) -> None:
        super().__init__()
        self._app = app
        self.state = ReviewState(
            loaded, view, display=self, scheduler=app, load=load, consult=consult
        )
        self._header = HeadlineBar(captions.headline(self.state.live, with_counts=False), "header")
        self._conclusion = ConclusionBar()
        self._gate = FittedBar("gate")
        self._notes = NotesBar(None, "notes")
        self._table_height: int | None = None
        self._tabs = Tabs(TabsValue([], ""), "tabs")
        self._list = CaseList(self.state.rows.draw, "cases")
        self._pane = CasePane("case")
        self._source = SourcePane()
        self._footer = Footer([], "hints")
        self._use_keys(loaded.keys)

    def _use_keys(self, keys: Keymap) -> None:
        self._keys = keys
        self._overview_hints = keys.hints(actions.footer(actions.OVERVIEW_FOOTER, self.state))
        self._case_hints = keys.hints(actions.footer(actions.CASE_FOOTER, self.state))
        self._suspect_hints = keys.hints(actions.SUSPECT_FOOTER)
        self._group_hints = {
            EntryKind.CAUSE: keys.hints(actions.footer(actions.CAUSE_FOOTER, self.state)),
            EntryKind.CHANCE: keys.hints(actions.DISPUTE_FOOTER),
            EntryKind.DISPUTE: keys.hints(actions.DISPUTE_FOOTER),
        }
        self.use_bindings(actions.bindings(keys, Scope.REVIEW))

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._conclusion
        yield self._gate
        yield self._tabs
        yield _Body(self._list, self._pane, self._source, self._notes, id="body")
        yield self._footer

    def on_mount(self) -> None:
        self.state.start()
        self.on_resize()

    def on_resize(self) -> None:
        width, height = self.app.size
        self.set_class(height >= _TALL, "tall")
        self.set_class(height < _SHORT, "short")
        self.state.resize(width)

    def on_diff_width_changed(self, event: Diff.WidthChanged) -> None:
        self.state.case.set_width(event.width)
        self.redraw()

    def on_lines_clicked(self, event: Lines.Clicked) -> None:
        select = (
            self.state.select_entry if event.source is self._list else self.state.select_diff_line
        )
        self._app.drop_keys()  # they were meant for what was selected
        self.state.run(lambda: select(event.index))

    def on_tabs_chosen(self, event: Tabs.Chosen) -> None:
        self._app.drop_keys()
        listing = self.state.listing
        view = listing.tabs.get(event.view, listing.view)
        is_again = view == listing.view and not listing.lists_groups
        self.state.run(lambda: self.state.set_view(listing.next_case_view() if is_again else view))

    async def press(self, key: str) -> bool:
        if not await super().press(key):
            self.state.run(lambda: None)  # any key takes the notice away
        return True

    def action_perform(self, action: str) -> None:
        actions.perform(self.state, action)

    def keys_dropped(self) -> None:
        self.state.stop_waiting()

    def redraw(self) -> None:
        """Hand each widget its value. It paints again only what that changes."""
        state, listing, case = self.state, self.state.listing, self.state.case
        if state.keys is not self._keys:
            self._use_keys(state.keys)
        entry = listing.current
        self._arrange()
        self._header.show(captions.headline(state.live, with_counts=not listing.is_overview))
        self._show_conclusion()
        inside = listing.behind.name if listing.behind else ""
        tabs = listing.tabs
        current = next(name for name, view in tabs.items() if view == listing.view)
        self._tabs.show(TabsValue(list(tabs), current, listing.filter, state.facts, inside))
        if listing.is_overview and not state.review.is_loading:
            row, workspace = entry.row if entry else None, state.review.workspace
            marks = listing.marks_of(listing.summary.causes_behind(row))
            self._notes.show(OverviewNotes(listing.summary, row, state.keys, workspace, marks))
        self._list.show(
            ListValue(
                length=len(listing.entries),
                version=listing.version,
                cursor=listing.cursor,
                logged=len(state.review.journal.actions),
                is_active=not state.in_diff,
                lines=2 if entry and entry.part is EntryPart.FIRST else 1,
            )
        )
        self._pane.show_question(case.drawing, state.keys.name("evidence"))
        self._pane.titles.show(case.titles())
        self._pane.diff.show(
            DiffValue(case.drawing, case.cursor, case.selections, is_active=state.in_diff)
        )
        self._pane.why.show(Caption(case.caption(), state.keys.name("more")))
        if state.source:
            self._source.show(state.source.passage)
        self._footer.show(state.notice or self._hints())

    def _arrange(self) -> None:
        """Choose the layout. Groups need the whole width, so only cases go in a sidebar."""
        listing = self.state.listing
        self.set_class(self.state.is_zoomed, "zoomed")
        self.set_class(listing.is_overview, "overview")
        self.set_class(self.state.source is not None and not listing.is_overview, "sourced")
        self.set_class(listing.lists_groups and not listing.is_overview, "groups")
        self.set_class(self.app.size.width >= WIDE and not listing.lists_groups, "wide")
        height = len(listing.entries) if listing.is_overview else None
        if height != self._table_height:
            self._list.styles.height = self._table_height = height

    def _show_conclusion(self) -> None:
        state, (width, height) = self.state, self.app.size
        if height < _SHORT or state.is_zoomed:
            room = 0
        elif state.listing.is_overview:
            room = height // 3
        else:
            room = 3 if height >= _TALL else 2
        conclusion = state.live.summary.conclusion
        sentence, caveats = line(conclusion.details), captions.caveats(conclusion)
        if state.listing.is_overview and conclusion.on_shipping:
            sentence = line((conclusion.on_shipping, "bold"), f" {conclusion.details}")
        if reviewed := reviewed_words(state.live.as_reviewed):
            sentence = line((reviewed, "bold"), f" Unreviewed: {conclusion.details}")
        if state.review.is_loading:
            sentence, caveats = captions.loading_line(state.live), []
        value = ConclusionValue(sentence, caveats, state.keys.name("answer"), width, room)
        # Or the rows would move down when the conclusion comes.
        keeps_height = state.live.has_opened_early and not state.listing.is_overview
        self._conclusion.fit(value, fills_room=keeps_height)
        gate = state.gate.text(state.listing) if room else None
        self._gate.show_lines([] if gate is None else [gate])

    def _hints(self) -> Hints:
        listing = self.state.listing
        if listing.is_overview:
            return self._overview_hints
        if listing.current is None or self.state.in_diff:
            return self._case_hints
        if listing.current.suspect and not listing.current.key:
            return self._suspect_hints
        return self._group_hints.get(listing.current.kind, self._case_hints)

    def open_dialog(self, dialog: Dialog) -> None:
        run = self._run_like_a_key if isinstance(dialog, Menu) else self.state.run
        self._app.open(screen_for(dialog, self._keys, run))

    def _run_like_a_key(self, handler: Handler) -> None:
        self._app.do_next(lambda: self.state.run(handler))

    def page_height(self) -> int:
        return (self._pane.diff if self.state.in_diff else self._list).size.height

    def scroll_diff(self, direction: int) -> None:
        (self._source if self.state.source else self._pane.diff).scroll_by_third(direction)

    def scroll_within_row(self, direction: int) -> bool:
        return self._pane.diff.scroll_within_row(direction)

    def edit_file(self, path: Path) -> None:
        run_editor(self._app, path)

    def copy_text(self, text: str) -> None:
        self._app.copy_to_clipboard(text)

    def toggle_theme(self) -> None:
        self._app.theme = "textual-light" if self._app.current_theme.dark else "textual-dark"

    def quit(self) -> None:
        self._app.exit()

"""Every action, once. Bindings, footers, the help and the command palette are made from this."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from rich.text import Text

from evaltui.reports.styled import heading, line
from evaltui.sources.config import KeySetting
from evaltui.tui.keymap import Keymap, Keys, Scope
from evaltui.tui.state import pages
from evaltui.tui.state.glossary import glossary
from evaltui.tui.state.modes import mode_of
from evaltui.tui.state.replies import Menu, Option, Page, Reply
from evaltui.tui.state.review_state import ReviewState

_ENDLESS = 10**9  # a step that goes as far as there is


class Action(NamedTuple):
    """Something that a key does. `name` is its name under `[keys]`; `run` is for the review."""

    name: str
    keys: str  # the defaults, with spaces between
    description: str
    run: Callable[[ReviewState], Reply] | None = None
    scope: Scope = Scope.REVIEW


def _offered(actions: Iterable[Action], state: ReviewState) -> list[Action]:
    mode = mode_of(state.review.workspace)
    return [
        action._replace(description=mode.descriptions.get(action.name, action.description))
        for action in actions
        if action.name not in mode.lacks_actions
    ]


def footer(labels: dict[str, str], state: ReviewState) -> dict[str, str]:
    """Return those of a footer's actions that the screen offers, with their labels."""
    mode = mode_of(state.review.workspace)
    return {
        name: mode.footer_labels.get(name, text)
        for name, text in labels.items()
        if name not in mode.lacks_actions
    }


def _of_whole(run: Callable[[ReviewState], Reply]) -> Callable[[ReviewState], Reply]:
    def when_whole(state: ReviewState) -> Reply:
        state.live.require_whole()
        return run(state)

    return when_whole


def _or_label(run: Callable[[ReviewState], Reply]) -> Callable[[ReviewState], Reply]:
    """A case with no truth has nothing to correct, so such a key starts its labelling."""
    return lambda state: state.start_labelling() if state.lacks_label else run(state)


def label_help(keys: Keymap) -> Page:
    """Return the page of the labelling screen's keys."""
    words = {action.name: action.description for action in _GROUPS["In labelling"]} | {
        "edit": "type the right value",
        "delete": "leave this field out of the truth",
        "add": "add a field that the output lacks",
        "undo": "undo, also the file that was written",
        "previous_view next_view": "the case before, and the next",
        "scroll_down scroll_up": "scroll the source",
        "source": "open a source that is no text in your viewer",
        "back": "go to the review",
        "quit": "quit; what is settled is kept",
    }
    lines = [line((f"  {key:<8} ", "cyan"), text) for key, text in keys.hints(words)]
    note = "A case's truth is written when its last field is settled."
    return Page("Labelling", [*lines, Text(), line(note)])


def _help(state: ReviewState) -> Page:
    """Start with the keys that matter where the cursor is, and end with all of them."""
    keys, listing = state.keys, state.listing
    first = _OVERVIEW_KEYS if listing.is_overview else _CASE_KEYS
    if listing.current and listing.current.cause and not (listing.current.key or state.in_diff):
        first = _CAUSE_KEYS
    lines = [line(("The keys that matter here", "bold"))]
    lines += [
        line((f"  {key:<7} ", "cyan"), text) for key, text in keys.hints(footer(first, state))
    ]
    for title, meanings in glossary(state.review.workspace).items():
        lines += heading(title)
        lines += [line((f"  {word:<10} ", "cyan"), text) for word, text in meanings.items()]
    lines += heading("All keys, each with its name for [keys] in evaltui.toml")
    for title, group in _GROUPS.items():
        actions = _offered(group, state)
        lines += heading(title) if actions else ()
        for action in actions:
            own = (f"  {' '.join(keys.keys(action.name)):<13} ", "cyan")
            lines.append(line(own, f"{action.description:<45} ", (action.name, "dim")))
    return Page("Help", lines)


def _palette(state: ReviewState) -> Menu:
    options = [
        Option(action.name, action.description, state.keys.keys(action.name), partial(run, state))
        for action in _offered(ACTIONS.values(), state)
        if (run := action.run) and run is not _palette
    ]
    return Menu("Run an action", options)


_ALL, _PAGES_TOO = Scope.ALL, Scope.REVIEW | Scope.PAGE
_HISTORY_TOO, _LABEL_TOO = Scope.REVIEW | Scope.HISTORY, Scope.REVIEW | Scope.LABEL
_SCREENS = _HISTORY_TOO | _LABEL_TOO
# fmt: off
_GROUPS = {
    "Decide (on a cause: all its fields)": (
        Action("real", "r", "real: wrong, and not to ship", lambda s: s.triage.decide("real")),
        Action("noise", "i", "noise: right, in other words", lambda s: s.triage.decide("noise")),
        Action("waive", "x", "waive: wrong, but ship anyway", lambda s: s.triage.decide("waived")),
        Action("accept", "X", "accept B: waive all that is left to review",
               _of_whole(lambda s: s.triage.accept()), _PAGES_TOO),
        Action("skip", "s", "skip to the next undecided case", lambda s: s.triage.skip()),
        Action("comment", "c", "comment on the case", lambda s: s.triage.comment()),
        Action("rule", "O", "make a rule of your own from this",
               _of_whole(lambda s: s.teacher.offer(in_diff=s.in_diff)), _PAGES_TOO),
        Action("undo", "u", "undo", lambda s: s.triage.undo(), _SCREENS),
        Action("redo", "ctrl+r", "redo", lambda s: s.triage.redo()),
    ),
    "Correct the ground truth": (
        Action("take", "a", "take the value on the right (a cause: in all)",
               _or_label(lambda s: s.take()), _HISTORY_TOO),
        Action("also", "&", "accept the value on the right as also right",
               _or_label(lambda s: s.corrector.accept_also())),
        Action("edit", "e", "edit this field",
               _or_label(lambda s: s.corrector.edit_field()), _LABEL_TOO),
        Action("edit_whole", "E", "edit the whole value in $EDITOR",
               lambda s: s.corrector.edit_whole(s.display.edit_file)),
        Action("add", "+", "add a list item or key",
               _or_label(lambda s: s.corrector.add()), _LABEL_TOO),
        Action("delete", "d", "delete a list item or key",
               _or_label(lambda s: s.corrector.delete()), _LABEL_TOO),
        Action("write", "w", "preview the corrections, then write them",
               lambda s: s.preview.open(), _PAGES_TOO),
        Action("save_patch", "p", "in the preview: save them as a patch", scope=Scope.PAGE),
        Action("discard", "d", "in the preview: discard them", scope=Scope.PAGE),
    ),
    "Move (the mouse works too)": (
        Action("down", "j down", "down", lambda s: s.move(1), _ALL),
        Action("up", "k up", "up", lambda s: s.move(-1), _ALL),
        Action("top", "g home", "to the top", lambda s: s.move(-_ENDLESS), _ALL),
        Action("bottom", "G end", "to the bottom", lambda s: s.move(_ENDLESS), _ALL),
        Action("page_down", "pagedown", "a page down", lambda s: s.turn_page(1), _ALL),
        Action("page_up", "pageup", "a page up", lambda s: s.turn_page(-1), _ALL),
        Action("to_list", "h left", "to the list", lambda s: s.focus_list()),
        Action("to_diff", "l right", "to the diff", lambda s: s.focus_diff()),
        Action("switch_pane", "tab shift+tab", "to the other pane", lambda s: s.switch_pane()),
        Action("next_field", "n", "next differing field", lambda s: s.case.next_difference(1)),
        Action("previous_field", "N", "previous differing field",
               lambda s: s.case.next_difference(-1)),
        Action("scroll_down", "J", "scroll the diff down",
               lambda s: s.display.scroll_diff(1), _ALL),
        Action("scroll_up", "K", "scroll the diff up", lambda s: s.display.scroll_diff(-1), _ALL),
        Action("next_group", "}", "next check or kind of cause", lambda s: s.listing.jump_group(1)),
        Action("previous_group", "{", "previous check or kind of cause",
               lambda s: s.listing.jump_group(-1)),
        Action("next_view", "]", "next tab", lambda s: s.step_view(1), _SCREENS),
        Action("previous_view", "[", "previous tab", lambda s: s.step_view(-1), _SCREENS),
        Action("list_filter", "F", "list only the failing cases, or all",
               lambda s: s.set_view(s.listing.next_case_view())),
        Action("filter", "/", "search the list", lambda s: s.ask_filter()),
        Action("open", "enter", "open a field, cause or dispute; zoom a case", lambda s: s.open()),
        Action("back", "escape", "back, close, or clear the filter", lambda s: s.back(), _ALL),
    ),
    "Show": (
        Action("answer", "=", "the whole answer, and where the review stands",
               _of_whole(lambda s: pages.whole_conclusion(s.live)), _HISTORY_TOO),
        Action("evidence", "I", "the input, replies, tool calls and grades",
               lambda s: pages.evidence(s.case.view)),
        Action("matrix", "M", "a label field's confusion matrix",
               _of_whole(lambda s: pages.matrices(s.live.summary, s.listing, s.case)), _PAGES_TOO),
        Action("baseline", "b", "expected and B, expected and A, A and B",
               lambda s: s.case.next_baseline()),
        Action("normalized", "t", "normalized text", lambda s: s.case.toggle_normalized()),
        Action("fold", "z", "fold what is equal", lambda s: s.case.toggle_fold()),
        Action("repeat", "v", "the next repeat", lambda s: s.case.next_repeat()),
        Action("source", "o", "show or hide the source, at this field's value",
               lambda s: s.toggle_source(), _LABEL_TOO),
        Action("more", "m", "this field's whole explanation and notes",
               lambda s: Page(s.listing.case.key.shown, s.case.explanation())),
        Action("field_scores", "f", "this check's scores by field",
               _of_whole(lambda s: pages.field_scores(s.review, s.listing.case.key.check))),
        Action("statistics", "S", "statistics",
               _of_whole(lambda s: pages.statistics(s.live, s.listing.width))),
        Action("runs", "p", "models, prompts, their diff, and warnings",
               _of_whole(lambda s: pages.runs(s.review))),
        Action("ask_judge", "A", "ask the LLM judge about unsure fields", lambda s: s.ask_judge()),
        Action("audit_log", "L", "the judge's audit log", lambda s: pages.audit_log(s.review)),
        Action("theme", "T", "dark or light", lambda s: s.display.toggle_theme()),
    ),
    "Other": (
        Action("copy", "y", "copy the value", lambda s: s.copy()),
        Action("reload", "R", "reload the runs and the config", lambda s: s.loader.reload()),
        Action("palette", ": ctrl+p", "find an action by name, and run it", _palette),
        Action("help", "?", "help", _help, _PAGES_TOO | Scope.LABEL),
        Action("quit", "q", "quit", lambda s: s.display.quit(), _ALL),
    ),
    "In labelling": (
        Action("confirm", "enter", "confirm this field", scope=Scope.LABEL),
        Action("confirm_case", "C", "confirm all that is left of this case", scope=Scope.LABEL),
        Action("pick_a", "1", "take A's value, where the runs disagree", scope=Scope.LABEL),
        Action("pick_b", "2", "take B's value", scope=Scope.LABEL),
    ),
    "In evaltui history": (
        Action("compare", "enter", "compare with the run before; open a case", scope=Scope.HISTORY),
        Action("pick", "space", "pick two runs to compare, A first", scope=Scope.HISTORY),
        Action("sort", "s", "sort the runs by a column, or by time", scope=Scope.HISTORY),
        Action("one_case", "c /", "follow one case across the runs", scope=Scope.HISTORY),
    ),
}

_OVERVIEW_KEYS = {
    "down up": "move", "open": "see why this row moved, and in which cases",
    "next_view previous_view": "the next tab, and the one before",
    "answer": "the whole answer, and what keeps the gate from passing",
    "filter": "search the cases", "runs": "the model, the prompt, and any warnings",
    "statistics": "intervals and tests", "accept": "ship B as it is: waive all that is left",
    "undo": "undo", "quit": "quit; every decision is saved already",
}
_CASE_KEYS = {
    "down up": "the next case, and the one before", "next_field": "the next field that differs",
    "real": "real: the output is wrong, and must not ship",
    "noise": "noise: the output is right, only written another way",
    "waive": "waive: the output is wrong, and you ship anyway",
    "take": "the label is wrong: take the output's value as the truth",
    "write": "write your corrections to the truth", "source": "show the source document",
    "list_filter": "list only the failing cases, or all", "undo": "undo",
}
_CAUSE_KEYS = {
    "down up": "the next cause, and the one before", "open": "list its cases",
    "real": "real: these outputs are wrong, and must not ship",
    "noise": "noise: they are right, only written another way",
    "waive": "waive: they are wrong, and you ship anyway",
    "take": "the labels are wrong: take the outputs' values as the truth",
    "rule": "teach evaltui to accept this kind of difference",
    "accept": "ship B as it is: waive all that is left", "back": "back", "undo": "undo",
}

# Footers: actions with their labels. Where room is short, they go from the last but one backwards.
_DECIDING = {"real": "real", "noise": "noise", "waive": "waive"}
CASE_FOOTER = _DECIDING | {
    "take": "fix label", "source": "source", "next_view": "tab", "list_filter": "more cases",
    "edit": "edit label", "accept": "waive the rest", "undo": "undo", "next_field": "next field",
    "evidence": "input, reply", "filter": "search", "quit": "quit", "help": "help",
}
CAUSE_FOOTER = _DECIDING | {
    "open": "its cases", "accept": "waive the rest", "take": "fix labels", "back": "back",
    "next_view": "tab", "rule": "make a rule", "undo": "undo", "filter": "search", "help": "help",
}
SUSPECT_FOOTER = {
    "take": "fix labels", "open": "its cases", "source": "source", "next_view": "tab",
    "rule": "make a rule", "undo": "undo", "filter": "search", "help": "help",
}
DISPUTE_FOOTER = {
    "open": "its cases", "evidence": "input, reply", "next_view": "tab", "filter": "search",
    "help": "help",
}
OVERVIEW_FOOTER = {
    "open": "why", "next_view": "cases", "accept": "accept B", "filter": "search",
    "statistics": "statistics",
    "quit": "quit", "answer": "answer", "runs": "runs, prompts", "help": "help",
}
PAGE_FOOTER = {"down up": "scroll", "back": "back"}
_LABELLING = {
    "edit": "edit", "delete": "drop", "add": "add", "confirm_case": "whole case", "undo": "undo",
    "previous_view next_view": "case", "quit": "quit", "help": "help",
}
LABEL_FOOTER = {"confirm": "confirm"} | _LABELLING
PICK_FOOTER = {"pick_a pick_b": "pick"} | _LABELLING
HISTORY_FOOTERS = {
    "runs": {
        "compare": "compare", "pick": "pick two", "next_view": "cases", "sort": "sort",
        "one_case": "find a case", "answer": "details", "quit": "quit",
    },
    "cases": {
        "compare": "open", "previous_view next_view": "filter", "one_case": "find a case",
        "back": "runs", "quit": "quit",
    },
    "case": {"down up": "field", "take": "fix label", "undo": "undo", "back": "back"},
}
# fmt: on

ACTIONS = {action.name: action for group in _GROUPS.values() for action in group}


def make_keymap(settings: Iterable[KeySetting] = ()) -> Keymap:
    """Return the default keys with the config's changes. Raises InputError on a clash."""
    defaults = {name: Keys(action.keys.split(), action.scope) for name, action in ACTIONS.items()}
    return Keymap(defaults, settings)


def perform(state: ReviewState, name: str) -> None:
    """Run the named action of the review screen."""
    run = ACTIONS[name].run
    assert run is not None, f"{name} is not an action of the review screen"
    state.run(partial(run, state))


def bindings(keys: Keymap, scope: Scope) -> list[tuple[str, str]]:
    """Return each key of a scope, with a call of the screen's `action_perform`."""
    return [
        (key, f"perform({name!r})")
        for name, action in ACTIONS.items()
        if action.scope & scope
        for key in keys.keys(name)
    ]


def step_of(action: str, page: int) -> int | None:
    """Return how many lines an action moves, or None if it is no move."""
    steps = {
        "down": 1,
        "up": -1,
        "top": -_ENDLESS,
        "bottom": _ENDLESS,
        "page_down": page,
        "page_up": -page,
    }
    return steps.get(action)

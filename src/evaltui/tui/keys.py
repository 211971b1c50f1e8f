"""Every key of the review screen. The help page is made from this table."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.text import Text

from evaltui.reports.text import line
from evaltui.tui import browsing, correcting, pages, triage
from evaltui.tui.desk import Desk
from evaltui.tui.dialogs import Page

Handler = Callable[[Desk], None]


class Keys(NamedTuple):
    """One line of the help: its keys, with a handler each unless the screen moves by itself."""

    names: str
    description: str
    handlers: tuple[Handler, ...] = ()


def _keys(names: str, description: str, *handlers: Handler) -> Keys:
    return Keys(names, description, handlers)


def _both_ways(names: str, description: str, act: Callable[[Desk, int], None]) -> Keys:
    return _keys(names, description, lambda desk: act(desk, 1), lambda desk: act(desk, -1))


def _help(desk: Desk) -> None:
    lines: list[Text] = []
    for title, group in GROUPS.items():
        lines += [
            line((title, "bold")),
            *(line((f"  {k.names:<14}", "cyan"), k.description) for k in group),
            Text(),
        ]
    marks = "  ! wrong   ? unsure   . noise   - missing   + extra   ~ not scored   ✓ fixed"
    faint = "  A faint mark is the same in both runs. * after a case: a correction is pending."
    desk.host.open(Page("Keys", [*lines, line(("Marks", "bold")), line(marks), line(faint)]))


GROUPS = {
    "Decide": (
        _keys(
            "r i x",
            "real regression, noise, waived; on a cause, all its fields",
            *(partial(triage.decide, mark=mark) for mark in ("real", "noise", "waived")),
        ),
        _keys("s", "skip to the next undecided case", triage.skip),
        _keys("c", "comment", triage.comment),
        _keys("u ctrl+r", "undo, redo", triage.undo, partial(triage.undo, again=True)),
    ),
    "Correct the ground truth": (
        _keys("a", "take the value on the right", correcting.take),
        _keys(
            "e E",
            "edit this field; edit the whole value in $EDITOR",
            correcting.edit_inline,
            correcting.edit_whole,
        ),
        _keys("+ d", "add, delete a list item or key", correcting.add, correcting.delete),
        _keys("w", "preview and write the corrections", correcting.preview),
    ),
    "Move": (
        _keys("j k g G", "down, up, top, bottom; arrows, page keys and the mouse work too"),
        _keys(
            "h l tab",
            "to the list, to the diff, to the other",
            lambda d: d.focus_diff(False),
            lambda d: d.focus_diff(True),
            lambda d: d.focus_diff(not d.in_diff),
        ),
        _both_ways(
            "n N", "next, previous differing field", lambda d, step: d.pane.next_difference(step)
        ),
        _both_ways("J K", "scroll the diff", browsing.scroll_diff),
        _both_ways("} {", "next, previous check or kind of cause", browsing.jump_group),
        _both_ways("] [", "next, previous view", browsing.step_view),
        _keys("/", "filter", browsing.ask_filter),
        _keys(
            "enter escape",
            "zoom, or open a cause onto its cases; back",
            browsing.enter,
            browsing.back,
        ),
    ),
    "Show": (
        _keys("b", "expected and B, expected and A, A and B", browsing.cycle_baseline),
        _keys(
            "t",
            "normalized text",
            lambda d: d.pane.restyle(normalized=not d.pane.wish.style.normalized),
        ),
        _keys("z", "fold what is equal", lambda d: d.pane.restyle(fold=not d.pane.wish.style.fold)),
        _keys("v", "the next repeat", browsing.cycle_repeat),
        _keys("o", "the source document", pages.source),
        _keys("m", "more: this field's whole explanation and notes", pages.explanation),
        _keys("f", "this check's scores by field", pages.field_scores),
        _keys("S", "statistics", pages.statistics),
        _keys("p", "models, prompt versions, the prompt diff and warnings", pages.runs),
        _keys(
            "A L",
            "ask the LLM judge about unsure fields; its audit log",
            pages.ask_judge,
            pages.audit_log,
        ),
        _keys("T", "dark or light", browsing.toggle_theme),
    ),
    "Other": (
        _keys("y", "copy the value", browsing.copy),
        _keys("R", "reload", browsing.reload),
        _keys("? q", "help, quit", _help, lambda desk: desk.host.exit()),
    ),
}

HANDLERS: dict[str, Handler] = {
    name: handler
    for group in GROUPS.values()
    for keys in group
    for name, handler in zip(keys.names.split(), keys.handlers, strict=False)
}
HANDLERS |= {"left": HANDLERS["h"], "right": HANDLERS["l"], "shift+tab": HANDLERS["tab"]}

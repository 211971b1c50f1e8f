"""One case on screen: its titles, the diff, and the lines that say why."""

from functools import cache, partial
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from evaltui.comparison.results import Status
from evaltui.model.display import Highlighted, Look, count, segments
from evaltui.reports.styled import line, styled
from evaltui.tui.fitting import spread, wrap
from evaltui.tui.state.shown_case import SIGN_COLOURS, Drawing, choice_line
from evaltui.tui.widgets.bars import Bar, FittedBar
from evaltui.tui.widgets.lines import Rows
from evaltui.views.diff.layout import DIVIDER, GUTTER, Line, column_width
from evaltui.views.evidence import ShownOption, ShownQuestion

_MOST_LINES = 6  # of the question's own text
_GAP = "   "
# Each look differs in more than colour, for NO_COLOR.
_LOOKS = {
    Look.PLAIN: "",
    Look.NOISE: "underline",
    Look.NEIGHBOUR: "italic cyan",
    Look.DOUBT: "bold underline yellow",
    Look.REAL: "bold reverse red",
    Look.KEY: "blue",
    Look.FAINT: "dim",
}
_REAL_ON_DARK = "bold #ffffff on #96231f"
_REAL_ON_LIGHT = "bold #5c0008 on #ffaba8"


class _QuestionBar(FittedBar):
    def __init__(self) -> None:
        super().__init__("question")

    def fit(self, question: ShownQuestion | None, width: int, room: int, evidence_key: str) -> None:
        if question and room > 0 and width > 10:
            self.show_lines(_lines(question, width - 2, room, evidence_key))
        else:
            self.show_lines([])


def _lines(question: ShownQuestion, width: int, room: int, evidence_key: str) -> list[Text]:
    """Return the question in `room` lines. Its options outrank all but its first lines."""
    notes = [line((question.note, "yellow"))] if question.note and room > 2 else []
    asked = _asked(question.text, width, _MOST_LINES, evidence_key)
    room -= len(notes)
    kept_for_text = min(len(asked), max(1, room // 3), room - 1)
    options = _options(question.choices, width, room - kept_for_text)
    if len(asked) > room - len(options):
        asked = _asked(question.text, width, room - len(options), evidence_key)
    return asked + options + notes


def _asked(text: str, width: int, room: int, evidence_key: str) -> list[Text]:
    """Return the question's text. A long one loses its middle: what is asked is at an end."""
    if not (text and room):
        return []
    most = width * (room + 1)
    ends = [text] if len(text) <= 2 * most else [text[:most], text[-most:]]
    lines = wrap([line(("Q ", "bold cyan"), " ".join(" ".join(ends).split()))], width)
    if len(lines) <= room and len(ends) == 1:
        return lines
    head = lines[: (room + 1) // 2]
    head[-1] = spread(head[-1], line((f"… {evidence_key}", "bold"), " more"), width)
    return head + lines[len(lines) - room // 2 :]


def _options(choices: list[ShownOption], width: int, room: int) -> list[Text]:
    """Return the options whole if they fit, else run on, else only those that someone chose."""
    if not choices:
        return []
    for lines in (wrap(_each(choices), width), _run_on(_each(choices), width)):
        if len(lines) <= room:
            return lines
    chosen = [choice for choice in choices if choice.chosen_by] or choices[:1]
    texts = _each(chosen)
    if others := len(choices) - len(chosen):
        texts.append(line((f"and {count(others, 'other option')}", "dim")))
    if len(lines := _run_on(texts, width)) <= room:
        return lines
    side_by_side = -(-len(chosen) // room)
    return _run_on(_each(chosen), width, (width + len(_GAP)) // side_by_side - len(_GAP))[:room]


def _each(choices: list[ShownOption]) -> list[Text]:
    return [choice_line(choice) for choice in choices]


def _run_on(texts: list[Text], width: int, most: int | None = None) -> list[Text]:
    lines: list[Text] = []
    for text in texts:
        text.truncate(max(1, most or width), overflow="ellipsis")
        if lines and lines[-1].cell_len + len(_GAP) + text.cell_len <= width:
            lines[-1] += Text(_GAP) + text
        else:
            lines.append(text)
    return lines


class DiffValue(NamedTuple):
    """A drawing, and the cursor in it."""

    drawing: Drawing | None = None
    cursor: int = 0
    selections: int = 0  # when this changes, the cursor's row is brought into view
    is_active: bool = False


class Diff(Rows[Line]):
    """Shows the expected and the actual value side by side."""

    class WidthChanged(Message):
        """Says that the diff must be wrapped to a new width."""

        def __init__(self, width: int) -> None:
            super().__init__()
            self.width = width

    def __init__(self, id: str) -> None:
        super().__init__(self._line, id)
        self._value = DiffValue()
        self.is_active = self._was_hidden = False

    def show(self, value: DiffValue) -> None:
        """Take a value, and scroll to the cursor if the drawing or the selection is new."""
        old, self._value = self._value, value
        if value.is_active != old.is_active:
            self.is_active = value.is_active
            self.refresh()
        is_new = value.drawing is not old.drawing
        if is_new:
            self.use(value.drawing.layout if value.drawing else None)
        if is_new or value.selections != old.selections:
            self._select_cursor()

    def on_resize(self) -> None:
        if self._was_hidden:  # with no height, it scrolled too far
            self.go_to(0)
        self._select_cursor()
        self.post_message(self.WidthChanged(self.width))

    def scroll_by_third(self, direction: int) -> None:
        """Scroll by a third of the pane: down for 1, and up for -1."""
        self.go_to(self.scroll_y + direction * max(1, self.size.height // 3))

    def scroll_within_row(self, direction: int) -> bool:
        """Scroll by a line if the selected row goes on beyond the pane, and say if so."""
        top, bottom = self.scroll_y, self.scroll_y + self.size.height
        goes_on = self.selected.stop > bottom if direction > 0 else self.selected.start < top
        if goes_on:
            self.go_to(top + direction)
        return goes_on

    def _select_cursor(self) -> None:
        """Bring the cursor into view. In a field taller than the pane, start at what differs."""
        drawing, cursor = self._value.drawing, self._value.cursor
        if drawing is None:
            return
        self.select_row(cursor, context=2)
        height, start = self.size.height, drawing.layout.span(cursor).start
        self._was_hidden = not height
        lines = enumerate(drawing.layout.lines_of(cursor), start)
        first_loud = next((number for number, shown in lines if shown.is_loud), start)
        if height and first_loud >= self.scroll_y + height - 1 > start:
            self.go_to(first_loud - 1)

    def _line(self, index: int, number: int, shown: Line, width: int) -> Text:
        assert self._value.drawing is not None
        view = self._value.drawing.view
        row, case = view.rows[index], view.detail.result
        field = view.field_at(row)
        change = field.change if field else None
        has_news = case.status is not Status.SAME and not case.fingerprint
        is_old = has_news and change is Status.SAME
        if number > 0:
            gutter = [(" " * GUTTER, "")]
        else:
            pointer = ">" if index == self._value.cursor else " "
            gutter = [(pointer, "bold"), _sign(row.sign, change, is_old), (" ", "")]
        looks = partial(_looks, is_dark=self.brushes.is_dark, no_color=self.app.no_color)
        columns = [(shown.left, looks(is_old=is_old)), (shown.right, looks(is_old=is_old))]
        if shown.is_wide:
            del columns[1]
        elif view.shows_a:
            columns.insert(1, (shown.middle, looks(is_old=True)))
        parts, each = gutter, column_width(width, len(columns))
        for cell, own_looks in columns:
            parts += [*_cell(cell, each, own_looks), (DIVIDER, "dim")]
        return styled(parts[:-1])


def _sign(sign: str, change: Status | None, is_old: bool) -> tuple[str, str]:
    if change is Status.IMPROVED and sign in " .":
        return "✓", "green"
    if is_old or sign not in SIGN_COLOURS:
        return sign, "dim"
    return sign, f"bold {SIGN_COLOURS[sign]}"


@cache
def _looks(*, is_dark: bool, no_color: bool, is_old: bool) -> dict[Look, str]:
    """Return each look's style. An error that the other run has too is quieter than a new one."""
    if is_old:
        return _LOOKS | {Look.REAL: "underline" if no_color else "red"}
    if no_color:
        return _LOOKS
    return _LOOKS | {Look.REAL: _REAL_ON_DARK if is_dark else _REAL_ON_LIGHT}


def _cell(cell: Highlighted, width: int, looks: dict[Look, str]) -> list[tuple[str, str]]:
    parts, room = [], width
    for text, look in segments(cell):
        if (size := cell_len(text)) > room:  # only spaces that a line break swallowed
            text, size = set_cell_size(text, room), room
        parts.append((text, looks[look]))
        room -= size
    return [*parts, (" " * room, "")]


class _Titles(Bar[tuple[str, ...]]):
    """The line above the diff, with its dividers in the diff's columns."""

    def draw(self, width: int) -> list[Text]:
        text, each = Text(), column_width(width - 1, len(self.value))
        for number, title in enumerate(self.value):
            room = each + (len(DIVIDER) if number else GUTTER)
            if number == len(self.value) - 1:
                room = width - text.cell_len
            start = line(("┬" if number else "─", "dim"), (f" {title} ", "bold"))
            text += spread(start, Text(), room, "─")
        return [text]


class Caption(NamedTuple):
    """The lines under the diff."""

    lines: list[Text]
    more_key: str  # named where the lines are cut


class _Why(Bar[Caption]):
    def draw(self, width: int) -> list[Text]:
        paragraphs = [text.copy() for text in self.value.lines if text]
        lines, height = wrap(paragraphs, width - 2), self.size.height
        if len(lines) > height > 0 and self.value.more_key:
            more = line((f"… {self.value.more_key}", "bold"), " more")
            lines[height - 1].truncate(max(0, width - 2 - more.cell_len))
            lines[height - 1] += more
        return [Text(" ") + text for text in lines]


class CasePane(Vertical):
    """Holds the question, the titles, the diff and the caption."""

    BLANK = True

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.question = _QuestionBar()
        self.titles = _Titles(("", ""))
        self.diff = Diff("diff")
        self.why = _Why(Caption([], ""), "why")
        self._drawing: Drawing | None = None
        self._evidence_key = ""

    def compose(self) -> ComposeResult:
        yield from (self.question, self.titles, self.diff, self.why)

    def show_question(self, drawing: Drawing | None, evidence_key: str) -> None:
        """Show the drawing's question, if it has one."""
        if drawing is not self._drawing or evidence_key != self._evidence_key:
            self._drawing, self._evidence_key = drawing, evidence_key
            self._fit_question()

    def on_resize(self) -> None:
        self._fit_question()

    def _fit_question(self) -> None:
        """Give the question what the diff does not need, and at least a third of their room."""
        question, room = None, self.size.height - self.why.size.height - 1
        if (drawing := self._drawing) and (question := drawing.question):
            drawing.layout.cover(0, room)
            room -= min(drawing.layout.height, room - room // 3)
        self.question.fit(question, self.size.width, room, self._evidence_key)

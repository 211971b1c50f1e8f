"""The case on show: its drawing, the cursor in it, and the words above and below its diff."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from rich.text import Text

from evaltui.comparison.results import CaseResult, FieldChange
from evaltui.engine.workspace import Workspace
from evaltui.model.conversation import Turn
from evaltui.model.errors import InputError
from evaltui.model.paths import label
from evaltui.model.reasons import in_words
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, to_json
from evaltui.reports.styled import line
from evaltui.review.session import Review
from evaltui.scoring.cases import worst
from evaltui.storage.audit import field_key, read_calls
from evaltui.teaching.suspects import Passage
from evaltui.tui.keymap import Keymap
from evaltui.tui.state import captions
from evaltui.tui.state.background import Scheduler, TooEarly
from evaltui.tui.state.live import LiveReview
from evaltui.tui.state.replies import Notice
from evaltui.views import cases
from evaltui.views.diff.case_view import Baseline, CaseView, is_conversation, scores_of, why
from evaltui.views.diff.layout import Layout, Line, column_width, wrap_row
from evaltui.views.diff.rows import DiffRow, Style
from evaltui.views.diff.transcript import StepRow, transcript_text
from evaltui.views.evidence import ShownOption, ShownQuestion, question_of
from evaltui.views.phrases import COLOURS
from evaltui.views.teaching import passage_heading
from evaltui.views.wording import wording_of

SIGN_COLOURS = {"!": "red", "-": "red", "+": "red", "?": "yellow"}
# A large case that is ready within this many seconds appears with no placeholder before it.
_PATIENCE = 0.015
_WORK_AHEAD_AFTER = 0.05
_KEPT = 8  # drawings
_ROOM_FOR_A = 105  # columns of the diff


class _DiffRequest(NamedTuple):
    """Everything that the diff's lines depend on."""

    key: CaseKey | None = None
    baseline: Baseline = Baseline.EXPECTED_B
    style: Style = Style()
    repeat: int | None = None
    width: int = 0  # of the whole diff; 0 until it is known
    is_about_fields: bool = False  # a cause has led here, so its fields must be on show


class Drawing(NamedTuple):
    """A case that is ready to be painted."""

    view: CaseView
    layout: Layout[Line]
    question: ShownQuestion | None

    def row_at(self, path: str) -> int | None:
        """Return the index of the field's row, if it has one."""
        for index, row in enumerate(self.view.rows):
            if row.node and row.node.path == path:
                return index
        return None


class _Drawings:
    """Makes drawings on any thread, and keeps the latest few. Replace it when the truth changes."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._detail = lru_cache(maxsize=_KEPT)(review.detail)
        self._view = lru_cache(maxsize=_KEPT)(self._make_view)
        self._drawn: dict[_DiffRequest, Drawing] = {}
        self.one_at_a_time = Lock()

    def is_ready(self, request: _DiffRequest) -> bool:
        return request in self._drawn

    def of(self, request: _DiffRequest) -> Drawing:
        drawing = self._drawn.get(request) or self._draw(request)
        others = [item for item in list(self._drawn.items()) if item[0] != request]
        self._drawn = dict([*others[1 - _KEPT :], (request, drawing)])
        return drawing

    def _make_view(self, request: _DiffRequest) -> CaseView:
        assert request.key is not None
        detail, baseline = self._detail(request.key), request.baseline
        is_against_a = baseline is Baseline.EXPECTED_B and self._review.workspace.a_is_reference
        may_be_transcript = is_against_a and detail.b and not request.is_about_fields
        if may_be_transcript and is_conversation(detail, worst(detail.b)):
            baseline = Baseline.A_B
        return CaseView(detail, baseline, request.style, request.repeat)

    def _draw(self, request: _DiffRequest) -> Drawing:
        # As the reference, A is on the left already.
        with_a = request.width >= _ROOM_FOR_A and not self._review.workspace.a_is_reference
        style = replace(request.style, with_a=with_a)
        view = self._view(request._replace(width=0, style=style))  # a new width only wraps again
        width = column_width(request.width, 3 if view.shows_a else 2)
        layout = Layout(len(view.rows), lambda row: wrap_row(view.rows[row], width))
        for index, row in enumerate(view.rows):
            if row.is_long:
                layout.lines_of(index)
        view.first_stop([])  # fills the view's indexes here, off the screen's thread
        return Drawing(view, layout, question_on_screen(view))


class ShownCase:
    """The case beside the list. A large one is drawn in the background; `on_drawn` follows."""

    def __init__(
        self, live: LiveReview, scheduler: Scheduler, on_drawn: Callable[[], None]
    ) -> None:
        self._live, self._scheduler, self._on_drawn = live, scheduler, on_drawn
        self.request = _DiffRequest()
        self.drawing: Drawing | None = None
        self.cursor = 0
        self.selections = 0  # selecting a row scrolls to it, even if it was selected already
        self.is_unreadable = False
        self._placeholder = ""
        self._cursor_path: str | None = None  # where the cursor returns to in a new drawing
        self._cursor_step: int | None = None  # the same in a transcript, whose rows have no paths
        self._focus: list[FieldChange] = []
        self._passage: Passage | None = None
        self._upcoming: CaseKey | None = None
        self._drawings = _Drawings(live.review)
        self._advice: dict[str, str] = {}

    @property
    def is_drawing(self) -> bool:
        return self.request.key is not None and self.drawing is None and not self.is_unreadable

    @property
    def view(self) -> CaseView:
        """The case's rows. Raises TooEarly while it is being drawn, and InputError with no case."""
        if self.is_drawing:
            raise TooEarly(lambda: not self.is_drawing)
        if self.drawing is None:
            raise InputError(self._placeholder or "no case is shown")
        return self.drawing.view

    @property
    def row(self) -> DiffRow:
        return self.view.rows[self.cursor]

    def explanation(self) -> list[Text]:
        """Return why the field under the cursor has its verdict, with any notes on it."""
        if self.is_unreadable:
            return self.caption()
        live, node = self._live, self.row.node
        lines = _explanation(live.review, self.view, self.row, self._advice, live.keys)
        if self._passage and node and any(field.key == node.path for field in self._focus):
            lines.insert(0, _passage_line(self._passage))
        return lines

    def caption(self) -> list[Text]:
        """Return what stands under the diff: the explanation, or why there is no diff."""
        return self.explanation() if self.drawing else [line((self._placeholder, "yellow"))]

    def titles(self) -> tuple[str, ...]:
        """Return the titles of the diff's columns."""
        return _titles(self._live.review.workspace, self.request, self.drawing)

    def value_as_text(self) -> str:
        """Return the value under the cursor, for the clipboard."""
        view, node = self.view, self.row.node
        if isinstance(self.row, StepRow) and (step := self.row.pair.b or self.row.pair.a):
            value = step.text if isinstance(step, Turn) else transcript_text([step])
        elif node is not None:
            value = node.expected if node.actual is ABSENT else node.actual
        elif self.row.in_a:
            value = self.row.in_a.actual
        elif view.attempt:
            value = view.attempt.record.error or view.attempt.record.output
        else:
            value = view.detail.expected
        return value if isinstance(value, str) else to_json(value, indent=2)

    def forget_drawings(self) -> None:
        """Drop the kept drawings, which a correction or a rule has outdated."""
        self._drawings = _Drawings(self._live.review)

    def read_advice(self) -> None:
        """Read the judge's advice from the audit log."""
        calls, _ = read_calls(self._live.review.audit_path)
        self._advice = {call.subject: call.advice for call in calls}

    def show(
        self,
        key: CaseKey | None,
        focus: list[FieldChange],
        upcoming: CaseKey | None,
        passage: Passage | None = None,
    ) -> None:
        """Show a case, with the cursor on the first of `focus` or else on the worst field.

        `passage` is what the source document says of that field.
        """
        self._passage = passage
        self._focus, self._upcoming, self._cursor_path = focus, upcoming, None
        self._cursor_step = None
        self._draw(self.request._replace(key=key, repeat=None, is_about_fields=bool(focus)))

    def show_nothing(self, why: str) -> None:
        """Show no case, and say why."""
        self._placeholder = why
        self.show(None, [], None)

    def draw_again(self) -> None:
        """Draw the case anew, with the cursor on the same field."""
        self._change(self.request._replace())

    def set_width(self, width: int) -> None:
        """Wrap the diff to this width."""
        if width != self.request.width:
            self._change(self.request._replace(width=width))

    def next_baseline(self) -> Notice:
        """Show the next pair out of expected, A and B. Raises InputError for one run alone."""
        if self._live.review.workspace.a is None:
            raise InputError("there is no other run to show: `evaltui compare` takes two")
        order = list(Baseline)
        baseline = order[(order.index(self.request.baseline) + 1) % len(order)]
        self._change(self.request._replace(baseline=baseline, repeat=None))
        return Notice(f"Showing {baseline.value}", "")

    def next_repeat(self) -> None:
        """Show the next repeat. Raises InputError if there is only one."""
        if len(self.view.attempts) < 2:
            raise InputError("this run has one attempt at this case")
        self._change(self.request._replace(repeat=self.view.repeat + 1))

    def toggle_fold(self) -> None:
        """Fold the equal fields, or unfold them."""
        style = self.request.style
        self._change(self.request._replace(style=replace(style, fold=not style.fold)))

    def toggle_normalized(self) -> None:
        """Switch between the normalized text and the text as it was given."""
        style = self.request.style
        self._change(self.request._replace(style=replace(style, normalized=not style.normalized)))

    def select(self, row: int) -> None:
        """Put the cursor on a row, or on the nearest that there is."""
        if self.drawing:
            self.cursor = max(0, min(row, len(self.drawing.view.rows) - 1))
            self.selections += 1

    def select_line(self, index: int) -> None:
        """Put the cursor on the row that has this line."""
        if self.drawing:
            row, _ = self.drawing.layout.place(index)
            self.select(row)

    def next_difference(self, step: int) -> None:
        """Move to the next field that differs, or for -1 to the previous one."""
        if not (stops := self.view.stops):
            raise InputError("no field differs here")
        at = bisect_right(stops, self.cursor) if step > 0 else bisect_left(stops, self.cursor) - 1
        self.select(stops[at % len(stops)])

    def _change(self, request: _DiffRequest) -> None:
        """Draw the same case anew, with the cursor on the same field."""
        if self.drawing and (node := self.row.node):
            self._cursor_path = node.path
        if self.drawing:
            old = self.request
            has_same_rows = (request.baseline, request.repeat) == (old.baseline, old.repeat)
            self._cursor_step = self.cursor if self.view.is_transcript and has_same_rows else None
        self._draw(request)

    def _draw(self, request: _DiffRequest) -> None:
        """Draw a request. It must be a new object, as outdated work is told by identity."""
        self.request, self.drawing, self.is_unreadable = request, None, False
        if request.key is None:
            return
        if request.key in self._live.review.large and not self._drawings.is_ready(request):
            self._placeholder = "scoring this case…"
            if request.width:  # else it is asked for again, once the width is known
                self._draw_in_background(request)
            return
        try:
            self._take(self._drawings.of(request))
        except (InputError, OSError) as error:
            self._fail(error)

    def _draw_in_background(self, request: _DiffRequest) -> None:
        drawings = self._drawings

        def work() -> Drawing | None:
            with drawings.one_at_a_time:
                return drawings.of(request) if self.request is request else None

        def done(drawing: Drawing | None) -> None:
            if drawing and self.request is request:
                self._take(drawing)
                self._on_drawn()

        def failed(error: InputError | OSError) -> None:
            if self.request is request:
                self._fail(error)
                self._on_drawn()

        self._scheduler.in_background(work, done, failed, _PATIENCE)

    def _fail(self, error: InputError | OSError) -> None:
        self.drawing, self.is_unreadable = None, True
        self._placeholder = captions.why_unreadable(error, self._live.keys)

    def _take(self, drawing: Drawing) -> None:
        self.drawing = drawing
        row = drawing.row_at(self._cursor_path) if self._cursor_path else self._cursor_step
        self.select(drawing.view.first_stop(self._focus) if row is None else row)
        self._work_ahead()

    def _work_ahead(self) -> None:
        """Draw the next large case beforehand, and prepare what deciding a large case needs."""
        review, drawings, request = self._live.review, self._drawings, self.request
        keys = [key for key in (request.key, self._upcoming) if key and key in review.large]
        decisions = [review.marks.of(review.comparison.cases[key], keep=True) for key in keys]

        def work() -> None:
            with drawings.one_at_a_time:
                for key, own in zip(keys, decisions, strict=True):
                    if self.request is not request:
                        return
                    own.decidable.prepare()
                    if key != request.key:
                        drawings.of(request._replace(key=key, repeat=None))

        if keys:
            scheduler = self._scheduler
            scheduler.after(
                _WORK_AHEAD_AFTER, lambda: scheduler.in_background(work, _ignore, _ignore)
            )


def question_on_screen(view: CaseView) -> ShownQuestion | None:
    """Return the case's question. It says "run A" for A, as options have letters too."""
    question = question_of(view.detail, view.attempt)
    if question is None or len(wording_of(view.detail.result).run_names) == 1:
        return question
    choices = [
        choice._replace(given_by=[f"run {name}" for name in choice.given_by])
        for choice in question.choices
    ]
    return question._replace(choices=choices)


def choice_line(choice: ShownOption) -> Text:
    """Return an option's line. Who chose it comes before its text, which may be cut."""
    label_part = (f"{choice.label}) " if choice.label else "· ", "bold")
    if not choice.chosen_by:
        return line(label_part, choice.text)
    colour = "green" if choice.is_expected else "red"
    return line(label_part, (f"[{', '.join(choice.chosen_by)}] ", f"bold {colour}"), choice.text)


def _titles(
    workspace: Workspace, request: _DiffRequest, drawing: Drawing | None
) -> tuple[str, ...]:
    view = drawing.view if drawing else None
    baseline = view.baseline if view else request.baseline
    a, b = "expected", f"({workspace.b.info.name})"
    if workspace.a:
        a, b = f"A: {workspace.a.info.name}", f"B: {workspace.b.info.name}"
    truth = "A as reference" if workspace.a_is_reference else "expected"
    left = a if baseline is Baseline.A_B else truth
    if request.key:
        left += f": {request.key.shown}"
    right = "actual " + (a if baseline is Baseline.EXPECTED_A else b)
    if view and len(view.attempts) > 1:
        right = f"repeat {view.repeat + 1}/{len(view.attempts)}, {right}"
    if request.style.normalized:
        right = f"normalized, {right}"
    if view and view.is_transcript and not view.detail.a:
        return (f"{view.detail.result.key.shown}: {right}",)
    return (left, a, right) if view and view.shows_a else (left, right)


def _passage_line(passage: Passage) -> Text:
    (start, end), text = passage.span, passage.text
    if not text:
        return line((passage_heading(passage), "cyan"))
    parts = f"…{text[:start]}", (text[start:end], "bold reverse"), f"{text[end:]}…"
    return line((f"{passage_heading(passage)}: ", "cyan"), *parts)


def _explanation(
    review: Review, view: CaseView, row: DiffRow, advice: Mapping[str, str], keys: Keymap
) -> list[Text]:
    case, node = review.comparison.cases[view.detail.result.key], row.node
    change = view.field_of(node) if node else None
    said = [(text, "bold yellow") for text in _to_settle(review, case, keys)]
    said += [(text, "cyan") for text in _remarks(review, case, change, advice) if text]
    remarks = Text("; ").join(map(line, said))
    if row.in_a and row.node is None:
        only = (label(row.in_a.shown_path), "bold")
        return [line(only, f"  only A had this, and it was {why(row.in_a)}"), remarks]
    if isinstance(row, StepRow) and row.summary:
        return [line((row.summary, "bold")), remarks]
    if node is None or (case.fingerprint and not node.judgement.reasons):
        case_status = (f"{wording_of(case).statuses[case.status]}  ", COLOURS[case.status])
        return [line(case_status, cases.case_summary(case)), remarks]
    path = (label(node.shown_path), "bold")
    if view.detail.expected is ABSENT:  # A is no standard, so B is not wrong for differing
        reasons = in_words(node.judgement.reasons)
        return [line(path, f"  differs from A: {reasons}" if reasons else "  as in A"), remarks]
    verdict = (f"{why(node)}.", SIGN_COLOURS.get(row.sign, ""))
    more = " ".join(filter(None, (view.other_run(node), scores_of(node))))
    return [line(path, "  ", verdict, " ", (more, "dim")), remarks]


def _to_settle(review: Review, case: CaseResult, keys: Keymap) -> list[str]:
    """Return each open conflict in short and with its key, as the full remarks may be cut."""
    matters = []
    if review.corrections.conflicts(case.key):
        matters.append(f"a correction is in conflict: {keys.name('write')} shows it")
    if review.marks.of(case).disagreements:
        real, noise, waive = map(keys.name, ("real", "noise", "waive"))
        matters.append(f"reviewers disagree: {real}, {noise} or {waive} settles it")
    return matters


def _remarks(
    review: Review, case: CaseResult, change: FieldChange | None, advice: Mapping[str, str]
) -> list[str]:
    remarks = [cases.repeats(case), *cases.remarks(review, case)]
    if change is None:
        return remarks
    decisions = review.marks.of(case)
    mark = decisions.mark_of(change)
    return [
        advice.get(field_key(str(case.key), change.key, change.fingerprint), ""),
        "both runs give this, so the label may be wrong" if change.is_suspect else "",
        f"this field is marked {mark}" if mark and mark != decisions.mark else "",
        *remarks,
    ]


def _ignore(_: object) -> None:
    """Do nothing. A fault in a case that is not shown yet is reported when it is."""

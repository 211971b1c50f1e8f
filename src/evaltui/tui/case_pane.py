"""One case on screen: the diff, its cursor, and the line that says why."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from threading import Event, Lock
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from evaltui.comparison.results import CaseResult, FieldChange, Status
from evaltui.model.errors import InputError, describe
from evaltui.model.paths import label
from evaltui.model.records import CaseKey
from evaltui.reports import phrases
from evaltui.reports.case_view import Baseline, CaseView, why
from evaltui.reports.layout import Line, lay_out
from evaltui.reports.rows import Row, Style
from evaltui.reports.text import line
from evaltui.review.session import Review
from evaltui.sources.audit import field_subject, read_calls
from evaltui.tui import painting
from evaltui.tui.base import BaseApp
from evaltui.tui.lines import Bar, Lines, wrap

# A case that is ready within this many seconds appears with no placeholder in between.
_PATIENCE = 0.05

_WORTH_WORKING_AHEAD = 500  # lines


def _ignore(_: object) -> None:
    """A fault in a case that is not shown yet is reported when it is."""


class Wish(NamedTuple):
    """Everything that the diff's lines depend on."""

    key: CaseKey | None = None
    baseline: Baseline = Baseline.EXPECTED_B
    style: Style = Style()
    repeat: int | None = None
    width: int = 40


@dataclass
class _Drawn:
    view: CaseView
    lines: list[Line]
    starts: list[int] = field(default_factory=list)  # each row's first line


class CasePane(Vertical):
    def __init__(self, app: BaseApp, review: Review) -> None:
        super().__init__(id="case")
        self._app = app
        self.wish = Wish()
        self.cursor = 0
        self.diff = Lines(self._diff_line, "diff")
        self._title = Bar(self._title_lines)
        self._why = Bar(self._why_lines, "why")
        self._drawn: _Drawn | None = None
        self._notice = ""
        self.problem = False  # the case could not be read
        self._upcoming: CaseKey | None = None
        self._focus: list[FieldChange] = []
        self._busy = Lock()
        self.use(review)

    def compose(self) -> ComposeResult:
        yield from (self._title, self.diff, self._why)

    def use(self, review: Review) -> None:
        """Start afresh, as after a reload or a correction."""
        self._review = review
        self._detail = lru_cache(maxsize=8)(review.detail)
        self._draw = lru_cache(maxsize=8)(self._lay_out)
        self._advice = {call.subject: call.advice for call in read_calls(review.audit_path)[0]}

    @property
    def view(self) -> CaseView:
        if self._drawn is None:
            raise InputError(self._notice or "no case is shown")
        return self._drawn.view

    @property
    def row(self) -> Row:
        return self.view.rows[self.cursor]

    def show(
        self,
        key: CaseKey | None,
        focus: list[FieldChange],
        notice: str = "",
        upcoming: CaseKey | None = None,
    ) -> None:
        self._focus, self._notice, self._upcoming = focus, notice, upcoming
        self._request(self.wish._replace(key=key, repeat=None), keep_place=False)

    def change(self, wish: Wish) -> None:
        self._request(wish, keep_place=True)

    def restyle(self, **changes: bool) -> None:
        self.change(self.wish._replace(style=replace(self.wish.style, **changes)))  # type: ignore[arg-type]

    def on_lines_resized(self) -> None:
        self.change(self.wish)

    def _request(self, wish: Wish, *, keep_place: bool) -> None:
        node = self.row.node if keep_place and self._drawn else None
        self.wish = wish = wish._replace(width=painting.side_width(self.diff.width))
        self.problem = False
        self._take(None)
        if wish.key is None:
            return
        self._notice, ready, draw = "scoring this case…", Event(), self._draw
        results: list[_Drawn] = []

        def work() -> None:
            try:
                with self._busy:  # one at a time; a wish that was overtaken is dropped
                    results.extend([draw(wish)] if self.wish is wish else [])
            finally:
                ready.set()

        def work_ahead() -> None:
            """A slow case is likely followed by another, which can be ready before it is wanted."""
            if self.wish is wish and self._upcoming:
                with self._busy:
                    draw(wish._replace(key=self._upcoming, repeat=None))

        def arrive(_: None = None) -> None:
            if self.wish is wish and results and self._drawn is None:
                self._take(results[0], node.path if node else None)
                if len(results[0].lines) > _WORTH_WORKING_AHEAD:
                    later = partial(self._app.in_background, work_ahead, _ignore, _ignore)
                    self.set_timer(0.2, later)

        self._app.in_background(work, arrive, self._on_failure(wish))
        ready.wait(_PATIENCE)
        arrive()

    def _on_failure(self, wish: Wish) -> Callable[[InputError | OSError], None]:
        def failed(error: InputError | OSError) -> None:
            if self.wish is wish:
                self.problem = True
                self._notice = describe(error).replace("\n", ". ") + " R reloads."
                self._take(None)

        return failed

    def _lay_out(self, wish: Wish) -> _Drawn:
        assert wish.key is not None
        view = CaseView(self._detail(wish.key), wish.baseline, wish.style, wish.repeat)
        lines = lay_out(view.rows, wish.width)
        view.first_stop([])  # fills its caches here, off the screen's thread
        return _Drawn(
            view, lines, [n for n, one in enumerate(lines) if one.is_first] + [len(lines)]
        )

    def _take(self, drawn: _Drawn | None, path: str | None = None) -> None:
        self._drawn = drawn
        self.diff.show(len(drawn.lines) if drawn else 0)
        self.diff.go_to(0)
        self._title.refresh()
        self._why.refresh()
        if drawn:
            same = (
                n for n, row in enumerate(drawn.view.rows) if row.node and row.node.path == path
            )
            found = next(same, None) if path else None
            self.select(drawn.view.first_stop(self._focus) if found is None else found)

    def select(self, row: int) -> None:
        if drawn := self._drawn:
            self.cursor = max(0, min(row, len(drawn.view.rows) - 1))
            lines = range(drawn.starts[self.cursor], drawn.starts[self.cursor + 1])
            self.diff.select(lines, context=2)
            self._reveal_difference(drawn, lines)
            self._why.refresh()

    def _reveal_difference(self, drawn: _Drawn, lines: range) -> None:
        """In a field taller than the pane, start at what differs."""
        height = self.diff.size.height
        first = next((n for n in lines if drawn.lines[n].is_loud), lines.start)
        if height and first >= self.diff.scroll_y + height - 1 > lines.start:
            self.diff.go_to(first - 1)

    def select_line(self, index: int) -> None:
        if self._drawn:
            self.select(self._drawn.lines[index].row)

    def move(self, step: int) -> None:
        """By rows, but line by line while the row goes on beyond the pane."""
        lines, top = self.diff.selected, self.diff.scroll_y
        if (step == 1 and lines.stop > top + self.diff.size.height) or (
            step == -1 and lines.start < top
        ):
            self.diff.go_to(top + step)
        else:
            self.select(self.cursor + step)

    def next_difference(self, step: int) -> None:
        if not (stops := self.view.stops):
            raise InputError("no field differs here")
        at = bisect_right(stops, self.cursor) if step > 0 else bisect_left(stops, self.cursor) - 1
        self.select(stops[at % len(stops)])

    def redraw(self) -> None:
        self.diff.refresh()
        self._why.refresh()

    def _diff_line(self, index: int, width: int) -> Text:
        if self._drawn is None:
            return Text()
        shown, view = self._drawn.lines[index], self._drawn.view
        row = view.rows[shown.row]
        change = view.field_of(row.node) if row.node else None
        mark, colour = row.mark, painting.MARK_COLOURS.get(row.mark, "dim")
        if change and change.change is Status.IMPROVED and mark in " .":
            mark, colour = "✓", "green"
        result = view.detail.result
        has_news = result.status is not Status.SAME and not result.fingerprint
        if is_old := has_news and change is not None and change.change is Status.SAME:
            colour = "dim"
        pointer = ">" if shown.row == self.cursor else " "
        gutter = line((pointer, "bold"), (mark, colour), " ") if shown.is_first else Text("   ")
        looks = painting.looks_for(
            dark=self.app.current_theme.dark, no_color=self.app.no_color, is_old=is_old
        )
        return painting.diff_line(shown, gutter, width, looks)

    def _title_lines(self, width: int) -> list[Text]:
        project, view = self._review.project, self._drawn.view if self._drawn else None
        baseline = view.baseline if view else self.wish.baseline
        a, b = f"A: {project.a.info.name}", f"B: {project.b.info.name}"
        left = (
            a
            if baseline is Baseline.A_B
            else "A as reference"
            if project.a_is_reference
            else "expected"
        )
        right = "actual " + (a if baseline is Baseline.EXPECTED_A else b)
        if view and view.attempt and len(view.attempts) > 1:
            number = next(n for n, one in enumerate(view.attempts, 1) if one is view.attempt)
            right = f"repeat {number}/{len(view.attempts)}, {right}"
        left += f": {self.wish.key}" if self.wish.key else ""
        return [painting.rule(left, "normalized, " * self.wish.style.normalized + right, width)]

    def _why_lines(self, width: int) -> list[Text]:
        lines = self.explanation() if self._drawn else [line((self._notice, "yellow"))]
        return [Text(" ") + text for text in wrap(lines, width - 2)]

    def explanation(self) -> list[Text]:
        view, node = self.view, self.row.node
        case = view.detail.result
        change = view.field_of(node) if node else None
        remarks = Text("; ").join(line((remark, "cyan")) for remark in self._remarks(case, change))
        if node is None or (case.fingerprint and not node.judgement.reasons):
            status = (f"{case.status}  ", phrases.COLOURS[case.status])
            return [line(status, phrases.case_summary(case)), remarks]
        verdict = (why(node), painting.MARK_COLOURS.get(self.row.mark, "").removeprefix("bold "))
        return [
            line(
                (label(node.shown_path), "bold"), "  ", verdict, "  ", (view.other_run(node), "dim")
            ),
            remarks,
        ]

    def _remarks(self, case: CaseResult, change: FieldChange | None) -> list[str]:
        remarks = [phrases.repeats(case), *phrases.remarks(self._review, case)]
        if change:
            mark = self._review.decisions(case).mark_of(change)
            advice = self._advice.get(field_subject(str(case.key), change.key, change.fingerprint))
            suspect = "both runs agree against the truth" if change.is_suspect else ""
            own = f"this field is marked {mark}" if mark and f"marked {mark}" not in remarks else ""
            remarks = [advice or "", suspect, own, *remarks]
        return [remark for remark in remarks if remark]

"""The screen of many runs with no terminal: its tabs, its lines, and what each key does."""

from collections.abc import Callable
from functools import partial

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from evaltui.comparison.grid import GridRow, Kind
from evaltui.engine.history import History
from evaltui.model.display import visible
from evaltui.model.errors import InputError
from evaltui.model.paths import label
from evaltui.model.reasons import WRONG
from evaltui.model.records import CaseKey
from evaltui.reports.history import fitted
from evaltui.reports.styled import line, table_lines
from evaltui.reports.text import conclusion_lines
from evaltui.review import edits
from evaltui.review.opening import open_review
from evaltui.review.pending import Pending
from evaltui.review.session import Review
from evaltui.scoring.cases import worst
from evaltui.tui.fitting import wrap
from evaltui.tui.keymap import Keymap
from evaltui.tui.state import pages
from evaltui.tui.state.replies import Job, Menu, Notice, Offer, Option, Page, Prompt, Reply
from evaltui.views.changes import correction_preview, dropped, wrote
from evaltui.views.overview import counts_line
from evaltui.views.ranking import GRID_LEGEND, TIME, FieldAnswers, RankingDocument

RUNS, CASES = "runs", "cases"
_COLOURS = {"right": "green", "wrong": "red", "failed": "magenta", "unsure": "yellow"}
_LONGEST_NAME = 24
_MOST_LINES = 4  # of one value


def prepared(history: History) -> RankingDocument:
    """Return the document with its slow parts worked out, so that no key waits for them."""
    document = RankingDocument(history)
    _ = document.columns, document.notes
    return document


class ManyRuns:
    """Shows the ranking, a list of cases by runs, or one case in all runs."""

    def __init__(self, history: History, keys: Keymap) -> None:
        self.keys, self.tab, self.width = keys, RUNS, 80
        self.chosen: tuple[str, str] | None = None  # the runs to compare, once it has ended
        self.case: GridRow | None = None
        self.cursor = 0
        self._sort: str | None = None
        self._picked: int | None = None
        self._fields: list[FieldAnswers] = []
        self._left_at = 0  # the list's cursor, while a case is open
        self._review: Review | None = None  # of the last correction
        self.use(prepared(history))

    def use(self, document: RankingDocument) -> None:
        """Show these results, in the same place."""
        self.document = document
        kinds = {str(kind): document.cases(kind) for kind in Kind}
        self._lists = {CASES: document.cases()} | {k: rows for k, rows in kinds.items() if rows}
        self.tabs = [RUNS, *self._lists] if document.notes else [RUNS]
        self.tab = self.tab if self.tab in self.tabs else RUNS
        if self.case:
            self.case = document.history.find(str(self.case.key))
            self._fields = document.answers(self.case)
        self.lay_out(self.width)

    def lay_out(self, width: int) -> None:
        """Make the heading and the lines for a width. The grid's are made as they are shown."""
        self.width = width
        self._lines: list[Text] = []
        self._spans: list[range] = []
        if self.case:
            self.heading = line((f" {self.document.case_title(self.case)}", "bold"))
            for field in self._fields:
                start = len(self._lines)
                self._lines += self._field_lines(field)
                self._spans.append(range(start, len(self._lines)))
        elif self.tab == RUNS:
            head, *self._lines = table_lines(fitted(self.document.table(self._sort), width - 3))
            self.heading = Text("  ") + head
        else:
            self._lay_out_grid()
        self.move(0)

    def _lay_out_grid(self) -> None:
        names = (self.document.case_name(row.key) for row in self._lists[self.tab])
        runs = len(self.document.history.points)
        longest = max(4, *(cell_len(visible(name)) for name in names))
        self._name_width = min(longest, max(_LONGEST_NAME, self.width // 4))
        self._cell_width = 4 if self._name_width + 4 * runs + 3 < self.width else 1
        numbers = (str(run + 1)[-self._cell_width :].rjust(self._cell_width) for run in range(runs))
        self.heading = line((f"  {'case':<{self._name_width}} {''.join(numbers)}", "dim"))

    def _field_lines(self, field: FieldAnswers) -> list[Text]:
        note = "   all runs agree against the truth: is the label wrong?" if field.is_agreed else ""
        lines = [line((label(field.path), "bold"), (note, "yellow"))]
        rows = [("expected", "", field.expected)]
        rows += [(v, self.document.run_names(runs), value) for runs, value, v in field.answers]
        for word, runs, value in rows:
            parts = wrap([line(value, (f"   {runs}", "dim"))], self.width - 15)
            for number, part in enumerate(parts[: _MOST_LINES - 1] + parts[_MOST_LINES - 1 :][-1:]):
                start = f"  {'' if number else word:<9} "
                lines.append(line((start, _COLOURS.get(word, "dim"))) + part)
        return lines

    @property
    def length(self) -> int:
        """The number of lines."""
        return len(self._lines) if self.case or self.tab == RUNS else len(self._lists[self.tab])

    @property
    def selected(self) -> range:
        """The lines under the cursor."""
        return self._spans[self.cursor] if self.case else range(self.cursor, self.cursor + 1)

    def line_at(self, index: int) -> Text:
        """Return a line, after the signs of the cursor and of the run that is picked as A."""
        sign = ">" if index == self.selected.start else " "
        if self.case:
            return line((f"{sign} ", "bold")) + self._lines[index]
        if self.tab == RUNS:
            is_picked = self._run_at(index) == self._picked
            return line((sign + ("A" if is_picked else " "), "bold")) + self._lines[index]
        row, width = self._lists[self.tab][index], self._cell_width
        name = set_cell_size(visible(self.document.case_name(row.key)), self._name_width)
        signs = self.document.signs(row)
        # With one column for a run, a score is its first digit.
        cells = [
            ((c.text if width > 1 else c.text[1:2] or c.text).rjust(width), c.tone) for c in signs
        ]
        return line((f"{sign} ", "bold"), f"{name} ", *cells, f"   {self.document.remark(row)}")

    def details(self) -> list[Text]:
        """Return what stands under the list: a run against the one before, or a legend."""
        points = self.document.history.points
        if self.case:
            return []
        if self.tab != RUNS:
            names = "   ".join(f"{run} {point.name}" for run, point in enumerate(points, 1))
            return [line((GRID_LEGEND, "dim")), line(names)]
        run = self._run_at(self.cursor)
        told = [points[run].info.meta.get(key) for key in ("model", "prompt_version", "created")]
        place = f"   #{run + 1} of {len(points)} in time"
        lines = [line((points[run].name, "bold"), place, *(f"   {one}" for one in told if one))]
        if step := self.document.step(run):
            lines += [line(counts_line(points[run].comparison), " against the run before")]
            lines += [next(conclusion_lines(*step))]
        return lines

    def _run_at(self, index: int) -> int:
        return self.document.rows(self._sort)[index].standing.runs[-1]

    def move(self, step: int) -> None:
        """Move the cursor, as far as there are rows."""
        rows = len(self._spans) if self.case else self.length
        self.cursor = max(0, min(self.cursor + step, rows - 1))

    def click(self, index: int) -> None:
        """Put the cursor on a line."""
        self.cursor = next((n for n, span in enumerate(self._spans) if index in span), index)

    def show(self, tab: str) -> None:
        """Go to the top of a tab."""
        self.tab, self.case, self.cursor = tab, None, 0
        self.lay_out(self.width)

    def step_tab(self, step: int) -> None:
        """Go to the next tab, or for -1 to the one before."""
        self.show(self.tabs[(self.tabs.index(self.tab) + step) % len(self.tabs)])

    def back(self) -> bool:
        """Close the case, or drop the pick, or go to the ranking. Return false if none applies."""
        if self.case:
            self.case, self.cursor = None, self._left_at
            self.lay_out(self.width)
        elif self.tab != RUNS:
            self.show(RUNS)
        elif self._picked is None:
            return False
        self._picked = None
        return True

    def open(self) -> Reply:
        """Open the case, or compare the run with the picked one, or else with the one before."""
        if self.case:
            return None
        if self.tab != RUNS:
            return self._open_case(self._lists[self.tab][self.cursor])
        run = self._run_at(self.cursor)
        first = run - 1 if self._picked in (None, run) else self._picked
        if first is None or first < 0:
            raise InputError(f"no run is older; {self.keys.name('pick')} picks two to compare")
        points = self.document.history.points
        self.chosen, self._picked = (points[first].info.path, points[run].info.path), None
        return None

    def pick(self) -> Reply:
        """Pick the run as A or, if another is picked, as B."""
        if self.case or self.tab != RUNS:
            raise InputError("runs are picked in the first tab")
        run = self._run_at(self.cursor)
        if self._picked not in (None, run):
            return self.open()
        self._picked = None if self._picked == run else run
        return Notice("Now pick the run to compare with it", "") if self._picked == run else None

    def ask_case(self) -> Prompt:
        """Ask which case to open."""
        history = self.document.history
        is_on_run = self.tab == RUNS and not self.case
        likely = history.points[self._run_at(self.cursor)].regressions if is_on_run else []
        text = self.document.case_name(likely[0]) if likely else ""
        return Prompt("Which case?", lambda name: self._open_case(history.find(name.strip())), text)

    def _open_case(self, row: GridRow) -> Job:
        def show(fields: list[FieldAnswers]) -> None:
            self._left_at = self._left_at if self.case else self.cursor
            self.case, self._fields, self.cursor = row, fields, 0
            self.lay_out(self.width)

        return Job("Reading the case in every run…", partial(self.document.answers, row), show)

    def ask_sort(self) -> Menu:
        """Offer the columns to sort the runs by."""

        def sort(name: str) -> None:
            self._sort = name
            self.show(RUNS)

        names = {TIME: "oldest first, for a trend"} | {
            c.name: "" for c in self.document.columns[1:]
        }
        options = [Option(name, text, (), partial(sort, name)) for name, text in names.items()]
        return Menu("Sort the runs by", options)

    def conclusion(self) -> Page:
        """Return a page with all that is said of the ranking, and of the selected run."""
        document = self.document
        lines = [line((document.headline, "bold")), *map(line, document.notes)]
        lines += [line(f"Truth: {document.history.truth}"), Text()]
        lines += [line((warning, "yellow")) for warning in document.history.warnings]
        is_on_run = self.tab == RUNS and not self.case
        step = document.step(self._run_at(self.cursor)) if is_on_run else None
        return pages.conclusion(*step, lines) if step else Page("The answer", lines)

    def take(self) -> Job:
        """Correct the truth to the value that all runs give, and offer to write that."""
        if not (self.case and self._fields[self.cursor].is_agreed):
            raise InputError(
                "this corrects a field on which all runs agree; open such a case first"
            )
        return Job("Correcting…", partial(self._corrected, self.case, self._fields[self.cursor]))

    def _corrected(self, row: GridRow, field: FieldAnswers) -> Page:
        history = self.document.history
        a, b = (history.points[run].info.path for run in field.answers[0].runs[-2:])
        review = open_review(a, b, history.options, with_pending=True, only=[str(row.key)])
        detail = review.detail(row.key)
        tree = worst(detail.b).tree
        nodes = [n for n in tree.differences if n.judgement.verdict is WRONG] if tree else []
        node = next((node for node in nodes if node.shown_path == field.path), None)
        if tree and node:  # else it is pending already
            review.correct(detail, edits.take(tree.root.trail_to(node)))
        if not (pending := [one for one in review.corrections.pending() if one.key == row.key]):
            raise InputError("the ground truth has changed; open the runs again")
        heading, *changes = correction_preview(pending[0])
        offers = [
            Offer("write", "write", partial(self._write, review, pending), is_main=True),
            Offer("discard", "discard", lambda: Notice(dropped(review.discard(pending)))),
        ]
        return Page("Correct the truth?", [line((heading, "bold")), *map(line, changes)], offers)

    def _write(self, review: Review, pending: list[Pending]) -> Job:
        self._review = review
        undo = self.keys.name("undo")
        return self._after(
            lambda: (f"{wrote(review.write(pending))}. {undo} undoes it.", pending[0].key)
        )

    def undo(self) -> Job:
        """Take back the correction that was last written here."""
        if not (review := self._review):
            raise InputError("nothing was written here to undo")
        self._review = None

        def undone() -> tuple[str, CaseKey]:
            _, key = review.undo()
            review.discard([one for one in review.corrections.pending() if one.key == key])
            return "The truth is as it was.", key

        return self._after(undone)

    def _after(self, change: Callable[[], tuple[str, CaseKey]]) -> Job:
        """Make a change to one case's truth, and rank the runs again."""
        words, key = change()

        def show(document: RankingDocument) -> Notice:
            self.use(document)
            return Notice(words)

        return Job("Scoring again…", lambda: prepared(self.document.history.rescored(key)), show)

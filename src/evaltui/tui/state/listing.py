"""The list on show: its view, its entries, and the cursor on them."""

from collections.abc import Callable
from functools import partial
from itertools import chain, dropwhile

from evaltui.comparison.causes import Cause
from evaltui.comparison.results import CaseResult, FieldChange, Status
from evaltui.comparison.runs import Comparison
from evaltui.model.errors import InputError, describe
from evaltui.model.records import CaseKey
from evaltui.tui.state.background import Scheduler, TooEarly
from evaltui.tui.state.entries import Entry, EntryKind, EntryPart, EntryRequest, entries_under
from evaltui.tui.state.live import LiveReview
from evaltui.tui.state.modes import mode_of
from evaltui.tui.state.search import QueryTerm, Search, parse_query
from evaltui.views.overview import OverviewRow
from evaltui.views.wording import wording_of

WIDE = 120  # columns, from which a list of cases is a sidebar
_NARROW = 70  # and below which a check's heading needs two lines, as in the sidebar
_PATIENCE = 0.05  # a search that ends within so many seconds shows no empty list first


class _EntryCursor:
    """Entries, and the moves among them that need to know nothing else."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.cursor = 0

    @property
    def current(self) -> Entry | None:
        return self.entries[self.cursor] if self.entries else None

    @property
    def upcoming(self) -> CaseKey | None:
        """The case that is likely to be shown next."""
        ahead = self.entries[self.cursor + 1 : self.cursor + 4]
        return next((entry.case_key for entry in ahead if entry.is_selectable), None)

    def move(self, step: int) -> None:
        """Move by so many lines, and step over headings."""
        if not self.entries:
            return
        target = max(0, min(self.cursor + step, len(self.entries) - 1))
        onward, back = range(target, len(self.entries)), range(target, -1, -1)
        for index in chain(onward, back) if step >= 0 else chain(back, onward):
            if self.entries[index].is_selectable:
                self.cursor = index
                return

    def select(self, index: int) -> None:
        """Move to a line. A group's second line stands for the group."""
        entry = self.entries[index]
        is_continued = entry.part is EntryPart.SECOND and entry.kind is not EntryKind.CHECK
        self.move((index - 1 if is_continued else index) - self.cursor)

    def go_to(self, key: CaseKey) -> None:
        """Move to a case, if it is listed."""
        self.cursor = next((n for n, e in enumerate(self.entries) if e.key == key), self.cursor)

    def _go_to_like(self, entry: Entry) -> None:
        wanted = entry.identity
        alike = (
            index
            for index, other in enumerate(self.entries)
            if other.key == entry.key and other.identity == wanted
        )
        self.cursor = next(alike, self.cursor)

    def advance(self, wanted: Callable[[Entry], bool], *, wrap: bool = True) -> bool:
        """Move to the next entry that is wanted, and return whether there is one."""
        ahead = range(self.cursor + 1, len(self.entries))
        for index in chain(ahead, range(self.cursor) if wrap else ()):
            if self.entries[index].is_selectable and wanted(self.entries[index]):
                self.cursor = index
                return True
        return False

    def jump_group(self, step: int) -> None:
        """Move to the top of the next or the previous check, or kind of cause."""
        starts: dict[object, int] = {}
        for index, entry in enumerate(self.entries):
            if entry.is_selectable:
                starts.setdefault(entry.group, index)
        if tops := list(starts.values()):
            here = sum(top <= self.cursor for top in tops) - 1
            self.cursor = tops[(here + step) % len(tops)]

    def _group_start(self) -> int:
        above = range(self.cursor, -1, -1)
        return next(n for n in above if self.entries[n].is_selectable and not self.entries[n].depth)

    def _after_group_line(self, index: int) -> int:
        return index + (2 if self.entries[index].part is EntryPart.FIRST else 1)

    def is_open(self, index: int) -> bool:
        """Return whether the group at this index has its entries listed under it."""
        start = self._after_group_line(index)
        return start < len(self.entries) and self.entries[start].depth > 0


class Listing(_EntryCursor):
    """The list. Its entries change only with the view or the filter, so they never jump.

    A long or filtered list, or that of the suspects, is empty until it is made. `on_found` is
    called then, and as a search gets on.
    """

    def __init__(
        self, live: LiveReview, view: str, scheduler: Scheduler, on_found: Callable[[], None]
    ) -> None:
        super().__init__()
        self._live, self._scheduler, self._on_found = live, scheduler, on_found
        self.view, self.views = view, mode_of(live.review.workspace).views
        self._case_views = [name for name, one in self.views.items() if one.cases]
        self._case_view = view if view in self._case_views else self._case_views[0]
        self._has_suspects: tuple[object, bool] = (None, False)  # after the summary that it is of
        self.behind: OverviewRow | None = None  # the row of the overview whose causes are listed
        self.filter = ""
        self.shows_chance = False  # the line for what moved as in a rerun is open
        self.version = 0  # goes up when any row may read differently
        self.width = 80  # of the screen
        self.is_searching = False
        self.search_failure = ""
        self._terms: list[QueryTerm] = []
        self.summary = live.summary
        self._search: Search | None = None
        self._request: EntryRequest | None = None
        self._trail: list[Entry] | None = None
        self._listed = 0  # how many cases the comparison had when entries were last asked for
        self._is_adding = self._awaits_summary = False

    @property
    def searched(self) -> int:
        """How many cases the search has looked at."""
        return self._search.progress if self._search else 0

    @property
    def is_overview(self) -> bool:
        """Whether it is the overview's own table, beside which no case is shown."""
        return self.view == "overview" and self.behind is None

    @property
    def lists_groups(self) -> bool:
        return self.views[self.view].cases is None

    @property
    def case(self) -> CaseResult:
        """The case under the cursor. Raises InputError if there is none."""
        if self.current is None or self.current.case_key is None:
            raise InputError("no case is selected")
        return self._live.review.comparison.cases[self.current.case_key]

    def invalidate(self) -> None:
        """Have every row drawn again."""
        self.version += 1

    def set_width(self, width: int) -> None:
        """Take the screen's width, which decides whether a group has one line or two."""
        was_narrow, self.width = self._is_narrow, width
        if was_narrow != self._is_narrow:
            self.rebuild_in_place()

    @property
    def _is_narrow(self) -> bool:
        return self.width < WIDE if self.lists_groups else not _NARROW <= self.width < WIDE

    @property
    def tabs(self) -> dict[str, str]:
        """The views that have a tab, by its name. One with nothing in it has none."""
        summary, comparison = self._live.summary, self._live.review.comparison
        if self._has_suspects[0] is not summary:
            fields = (field for case in comparison.cases.values() for field in case.fields)
            self._has_suspects = summary, any(field.is_suspect for field in fields)
        has_entries = {
            "causes": any(status is not Status.SAME for status in comparison.counts),
            "disputes": bool(summary.disputes),
            "suspects": self._has_suspects[1],
        }
        found = {}
        for name, view in self.views.items():
            if view.cases:
                found[f"cases: {self._case_view}"] = self._case_view
            elif has_entries.get(name, True) or name == self.view:
                found[view.tab or name] = name
        return found

    def next_case_view(self) -> str:
        """Return the next filter of the cases or, from another tab, the one that is set."""
        views = self._case_views
        return views[(views.index(self._case_view) + (self.view in views)) % len(views)]

    def set_view(self, view: str, behind: OverviewRow | None = None) -> None:
        """List a view or, with `behind`, the causes of one row of the overview."""
        self.view, self.behind = view, behind
        self._case_view = view if view in self._case_views else self._case_view
        self.rebuild()

    def set_filter(self, text: str) -> None:
        """Set the filter for the next rebuild. Raises InputError if it does not parse."""
        self._terms = parse_query(text, wording_of(self._live.review.workspace))
        self.filter = text.strip() if self._terms else ""

    def rebuild_in_place(self) -> None:
        """Make the entries again, with the cursor on the same thing if that is still listed."""
        if entry := self.current:
            self.rebuild([self.entries[self._group_start()], entry])
        else:
            self.rebuild(self._trail if self.is_searching else None)

    def rebuild(self, trail: list[Entry] | None = None) -> None:
        """Make the entries again. The cursor follows `trail`: to a group, and then into it."""
        live = self._live
        self.summary, self._trail = live.summary, trail
        self._awaits_summary = live.is_summary_old or bool(live.rescoring or live.rules_under_way)
        if self.behind:
            rows = (*self.summary.overview.rows, *self.summary.overview.folded_rows)
            self.behind = next((row for row in rows if row.name == self.behind.name), self.behind)
        request = self._ask_for(live.review.comparison.snapshot())
        self.is_searching, self.search_failure, self._is_adding = False, "", False
        if live.review.is_loading and self.lists_groups:
            self._take([], None)
        elif request.is_slow:
            self.is_searching = True
            self._take([], None)
            end = partial(self._end_search, request, trail)
            self._scheduler.in_background(request.entries, end, end, _PATIENCE)
        else:
            self._take(request.entries(), trail)

    def _ask_for(self, cases: Comparison) -> EntryRequest:
        """Return a request for the entries of these cases. It overtakes any earlier one."""
        review, earlier = self._live.review, self._search
        if earlier:
            earlier.is_stopped = True
        search = None
        if self._terms and not self.is_overview:
            on_progress = partial(self._scheduler.hand_over, self._on_found)
            search = self._search = Search(review, self._terms, earlier, on_progress)
        self._listed = len(review.comparison.cases)
        causes = self.summary.causes_behind(self.behind) if self.lists_groups else []
        self._request = EntryRequest(
            view=self.view,
            summary=self.summary,
            comparison=cases,
            views=self.views,
            behind=self.behind,
            is_narrow=self._is_narrow,
            shows_chance=self.shows_chance,
            marks=self.marks_of(causes),
            search=search,
            suspects=self._live.suspects,
        )
        return self._request

    def marks_of(self, causes: list[Cause]) -> dict[Cause, str]:
        """Return those of the causes that are decided, each with its mark."""
        marks = self._live.review.marks
        return {cause: mark for cause in causes if (mark := marks.of_cause(cause))}

    def list_arrivals(self) -> None:
        """Add the cases that were compared since the list was made, at its end."""
        review = self._live.review
        if self.lists_groups or self.is_searching or self._is_adding or self._request is None:
            return
        cases = review.comparison.cases
        if not (keys := review.workspace.keys[self._listed : len(cases)]):
            return
        request = self._ask_for(Comparison(cases[key] for key in keys))

        def end(found: list[Entry] | InputError | OSError) -> None:
            if request is self._request:
                self._is_adding = False
                self._add(found)
                self._on_found()

        if request.is_slow:
            self._is_adding = True
            self._scheduler.in_background(request.entries, end, end)
        else:
            self._add(request.entries())

    def _add(self, found: list[Entry] | InputError | OSError) -> None:
        if not isinstance(found, list):  # a list with a gap would pass for the whole
            self.rebuild_in_place()
        elif self.entries:
            last = self.entries[-1].check
            self.entries += dropwhile(
                lambda e: e.kind is EntryKind.CHECK and e.check == last, found
            )
            self.invalidate()
        elif not self.search_failure:
            self._take(found, None)

    def require_entries(self) -> None:
        """Raise TooEarly while a long list is made, but not during a search, which may be slow."""
        if self.is_searching and self._request and not self._request.is_search:
            raise TooEarly(lambda: not self.is_searching)

    def _end_search(
        self,
        request: EntryRequest,
        trail: list[Entry] | None,
        found: list[Entry] | InputError | OSError,
    ) -> None:
        if request is self._request:
            self.is_searching = False
            if isinstance(found, list):
                self._take(found, trail)
            else:
                self.search_failure = " ".join(describe(found).split())
            self._on_found()

    def _take(self, entries: list[Entry], trail: list[Entry] | None) -> None:
        self.entries, self.cursor = entries, 0
        self.move(0)
        self.invalidate()
        for entry in trail or ():
            if entry.depth and self.current and not self.is_open(self.cursor):
                self.toggle_group()
            self._go_to_like(entry)

    def follow_summary(self) -> None:
        """Rebuild the overview and the suspects on a new summary, and groups listed too early."""
        follows = self.is_overview or self.view == "suspects"
        follows |= self.lists_groups and self._awaits_summary
        # A list that was made while loading knew nothing of chance.
        follows |= self.summary.chance is None and self._live.summary.chance is not None
        if follows and self.summary is not self._live.summary:
            self.rebuild_in_place()

    def fields_in_focus(self, entry: Entry) -> list[FieldChange]:
        """Return the fields of the entry's case that belong to its cause, or are beyond chance."""
        if (key := entry.case_key) is None:
            return []
        if entry.cause:
            return entry.cause.members[key]
        chance = self.summary.chance
        return chance.leading_fields(self._live.review.comparison.cases[key]) if chance else []

    def toggle_group(self) -> None:
        """Open the cause, dispute or fold under the cursor, or close it."""
        if self.entries[self.cursor].kind is EntryKind.CHANCE:
            self.shows_chance = not self.shows_chance
            self.rebuild_in_place()
            return
        start = self._after_group_line(self.cursor)
        under = entries_under(self.entries[self.cursor], self.summary)
        if self.is_open(self.cursor):
            del self.entries[start : start + len(under)]
        else:
            self.entries[start:start] = under
        self.invalidate()

    def go_up(self) -> bool:
        """Close the cursor's group, or go back to the overview. Return False at the top."""
        if self.current and (self.current.depth or self.is_open(self.cursor)):
            self.cursor = self._group_start()
            self.toggle_group()
            return True
        if (row := self.behind) is None:
            return False
        self.behind = None
        if row.metric.is_clear:
            self.rebuild([Entry(EntryKind.METRIC, row=row)])
        else:
            self.rebuild([Entry(EntryKind.FOLD), Entry(EntryKind.METRIC, row=row, depth=1)])
        return True

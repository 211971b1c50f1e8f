"""All that the review screen knows. Actions change it, and the screen draws it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from evaltui.comparison.results import CaseResult
from evaltui.model.errors import InputError, describe
from evaltui.model.own_json import encodable
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT
from evaltui.review.session import Review
from evaltui.teaching.documents import TEXT_SUFFIXES, find_document
from evaltui.tui.keymap import Keymap
from evaltui.tui.state import captions, pages, search
from evaltui.tui.state.background import Scheduler, TooEarly
from evaltui.tui.state.captions import Facts
from evaltui.tui.state.correcting import BulkCorrector, Corrector, Drafts, Preview
from evaltui.tui.state.entries import EntryKind
from evaltui.tui.state.gate_line import GateLine
from evaltui.tui.state.listing import Listing
from evaltui.tui.state.live import LiveReview, Loaded
from evaltui.tui.state.loading import Load, Loader
from evaltui.tui.state.replies import (
    Confirm,
    Consultation,
    Display,
    Handler,
    Job,
    Notice,
    Prompt,
    Reply,
)
from evaltui.tui.state.rows import ListRows
from evaltui.tui.state.shown_case import ShownCase
from evaltui.tui.state.source import ShownSource, Source, open_in_viewer
from evaltui.tui.state.teaching import Teacher
from evaltui.tui.state.triage import Triage

Consult = Callable[[Review, CaseResult], Consultation]


class ReviewState:
    """Joins the list, the case and the parts that act on them.

    The parts know nothing of it. Each changes itself and replies, and `_settle` does the rest.
    """

    def __init__(
        self,
        loaded: Loaded,
        view: str,
        *,
        display: Display,
        scheduler: Scheduler,
        load: Load,
        consult: Consult,
    ) -> None:
        self.display, self._scheduler = display, scheduler
        self._consult = consult
        self.live = LiveReview(loaded, scheduler, self._on_rescored)
        self.listing = Listing(self.live, view, scheduler, self._on_found)
        self.rows = ListRows(self.live, self.listing)
        self.case = ShownCase(self.live, scheduler, self._on_drawn)
        self.drafts = Drafts()
        self.triage = Triage(self.live, self.listing, self.case)
        self.corrector = Corrector(self.live, self.case, self.drafts)
        self.teacher = Teacher(self.live, self.listing, self.case)
        self._bulk = BulkCorrector(self.live, scheduler, self._attempt)
        self.preview = Preview(self.live)
        self.loader = Loader(self.live, self.listing, scheduler, load, self._attempt)
        self._facts = Facts(self.live, scheduler, display.redraw)
        self.gate = GateLine(self.live, scheduler, display.redraw)
        self.is_touched = False  # by a key or a click
        self.in_diff = False
        self.is_zoomed = False
        self.notice: Notice | None = None
        self.source: ShownSource | None = None  # while its pane is open
        self.to_label: CaseKey | None = None  # the case for which the screen closed
        self._awaited: Job | None = None
        self._settled_version: int | None = None
        self._settled_selection: object = None

    @property
    def review(self) -> Review:
        return self.live.review

    @property
    def keys(self) -> Keymap:
        return self.live.keys

    @property
    def facts(self) -> list[tuple[str, str]]:
        return self._facts.shown

    def start(self) -> None:
        """Make the first list, and greet."""
        self.listing.rebuild()
        self.greet()

    def greet(self) -> None:
        """Show the first notice, in place of any earlier one."""
        self.notice, on_overview = None, self.listing.is_overview
        self._attempt(lambda: captions.greeting(self.review, self.keys, on_overview=on_overview))

    def run(self, handler: Handler) -> None:
        """Do what the reviewer asked for, or say why it cannot be done."""
        self.notice, self.is_touched = None, True
        try:
            self._attempt(handler)
        except TooEarly:
            self.notice = Notice("Your keys wait for this case. Escape drops them.", "yellow")
            self.display.redraw()
            raise

    def stop_waiting(self) -> None:
        """Give up on the job that keys wait for."""
        self._awaited = self.notice = None
        self.display.redraw()

    def _attempt(self, handler: Handler) -> None:
        for part in (handler, self._settle):
            try:
                self._respond(part())
            except (InputError, OSError) as error:
                self._respond(self._complaint(error))
        self.display.redraw()

    def _respond(self, reply: Reply) -> None:
        if isinstance(reply, Notice):
            self.notice = reply
        elif isinstance(reply, Job):
            self._start_job(reply)
        elif reply is not None:
            self.display.open_dialog(reply)

    def _complaint(self, error: InputError | OSError) -> Reply:
        """Return an error as a notice or, if it does not fit the footer, as a page."""
        self.listing.invalidate()
        text = describe(error)
        if isinstance(error, InputError) and "\n" not in text and len(text) < self.listing.width:
            return Notice(text, "bold yellow")
        return pages.failure(text)

    def _start_job(self, job: Job) -> None:
        def end(then: Callable[..., Reply], outcome: object) -> None:
            if job.then is None:
                if self._awaited is not job:  # the reviewer gave up
                    return
                self._awaited = self.notice = None
            self._attempt(partial(then, outcome))

        self.notice = Notice(job.doing, "")
        if job.then is None:
            self.notice = Notice(f"{job.doing} Escape gives up.", "")
            self._awaited = job
            self._scheduler.hold_keys(lambda: self._awaited is not job)
        done = partial(end, job.then or (lambda dialog: dialog))
        self._scheduler.in_background(job.work, done, partial(end, self._complaint))

    def _settle(self) -> None:
        """Bring the case on show and the facts into line with the list and the ground truth."""
        self.live.renew_summary()
        self.live.renew_reviewed()
        self.listing.follow_summary()
        self.listing.list_arrivals()
        listing, entry = self.listing, self.listing.current
        why_empty = "" if entry and entry.case_key else captions.why_empty(listing, self.live)
        selection = (self.live.loads, listing.view, listing.filter, entry, why_empty)
        has_moved = selection != self._settled_selection
        is_outdated = self.live.version != self._settled_version
        self._settled_selection, self._settled_version = selection, self.live.version
        if is_outdated:
            self.case.forget_drawings()
        if has_moved and entry and entry.case_key:
            self.case.show(
                entry.case_key, listing.fields_in_focus(entry), listing.upcoming, entry.passage
            )
        elif has_moved:
            self.case.show_nothing(why_empty)
        elif is_outdated:
            self.case.draw_again()
        if is_outdated:
            self._refresh_facts()
            self.case.read_advice()
        self._follow_source()
        self.gate.renew()

    def _on_drawn(self) -> None:
        self._follow_source()
        self.display.redraw()

    def _follow_source(self) -> None:
        if self.source and self.case.drawing:
            workspace, detail, node = (
                self.review.workspace,
                self.case.view.detail,
                self.case.row.node,
            )
            values = (node.actual, node.expected) if node else ()
            read = partial(Source, workspace, detail)
            self.source.follow(detail.result.key, read, values, self.keys.name("source"))
        elif self.source:
            self.source.clear()

    def toggle_source(self) -> Notice | None:
        """Open or close the source's pane. A source that is no text goes to the user's viewer."""
        detail = self.case.view.detail
        records = [attempt.record for attempt in detail.b + detail.a]
        with suppress(InputError):  # the pane says so
            path = find_document(self.review.workspace, detail.result.key, records)
            if path.suffix.lower() not in TEXT_SUFFIXES:
                return open_in_viewer(path)
        self.source = None if self.source else ShownSource(self._scheduler, self.display.redraw)
        return None

    @property
    def lacks_label(self) -> bool:
        """Whether the case on show has no expected value, other than A's output as a stand-in."""
        if self.listing.is_overview:
            return False
        detail, review = self.case.view.detail, self.review
        key = detail.result.key
        has_own = review.workspace.truth.has(key) or review.corrections.is_pending(key)
        return detail.expected is ABSENT or (review.workspace.a_is_reference and not has_own)

    def start_labelling(self) -> None:
        """Close the screen, so that the labelling opens on this case."""
        self.to_label = self.case.view.detail.result.key
        self.display.quit()

    def _refresh_facts(self) -> None:
        self.listing.invalidate()
        self._facts.renew()

    def _on_rescored(self) -> None:
        self._attempt(self._refresh_facts)

    def _on_found(self) -> None:
        self._attempt(lambda: None)

    def resize(self, width: int) -> None:
        """Fit the list to the screen's width."""
        self._attempt(lambda: self.listing.set_width(width))

    def move(self, step: int) -> None:
        """Move the cursor of the pane that has the focus."""
        if not self.in_diff:
            self.listing.require_entries()
            self.listing.move(step)
        elif abs(step) > 1 or not self.display.scroll_within_row(step):
            self.case.select(self.case.cursor + step)

    def turn_page(self, direction: int) -> None:
        """Move a page down, or for -1 a page up."""
        self.move(direction * max(1, self.display.page_height() - 1))

    def focus_list(self) -> None:
        """Give the list the focus, and end any zoom."""
        self.in_diff = self.is_zoomed = False

    def focus_diff(self) -> None:
        """Give the diff the focus. Raises InputError on the overview."""
        if self.listing.is_overview:
            raise InputError(f"the overview shows no case: {self.keys.name('open')} opens a row")
        self.in_diff = True

    def switch_pane(self) -> None:
        """Give the other pane the focus."""
        if self.in_diff:
            self.focus_list()
        else:
            self.focus_diff()

    def select_entry(self, index: int) -> None:
        """Move to the entry that was clicked."""
        self.focus_list()
        if index < len(self.listing.entries):  # a search may have emptied it since the click
            self.listing.select(index)

    def select_diff_line(self, index: int) -> None:
        """Move to the line of the diff that was clicked."""
        self.focus_diff()
        self.case.select_line(index)

    def set_view(self, view: str) -> None:
        """Open a tab."""
        self.listing.set_view(view)
        self.focus_list()

    def step_view(self, step: int) -> None:
        """Open the next tab, or for -1 the previous one."""
        names = list(self.listing.tabs.values())
        self.set_view(names[(names.index(self.listing.view) + step) % len(names)])

    def ask_filter(self) -> Prompt:
        """Ask for the list's filter."""
        listing = self.listing

        def accept(text: str) -> None:
            listing.set_filter(text)
            self.focus_list()
            if listing.is_overview and listing.filter:  # it sums up all cases, whatever is asked
                listing.set_view("all")
            else:
                listing.rebuild()

        return Prompt(search.HELP, accept, listing.filter)

    def open(self) -> None:
        """Open or close the row or group under the cursor, or zoom its case."""
        self.listing.require_entries()
        entry = self.listing.current
        if entry and entry.row:
            self.listing.set_view("overview", behind=entry.row)
        elif entry and entry.kind is not EntryKind.CASE and not self.in_diff:
            self.listing.toggle_group()
        elif self.is_zoomed:
            self.focus_list()
        elif not self.listing.is_overview:
            self.in_diff = self.is_zoomed = True

    def back(self) -> None:
        """Close the source, or leave the diff, or close the group, or else clear the filter."""
        listing = self.listing
        if self.source:
            self.source = None
        elif self.in_diff:
            self.focus_list()
        elif (listing.filter and not listing.entries) or (not listing.go_up() and listing.filter):
            listing.set_filter("")
            listing.rebuild_in_place()

    def take(self) -> Reply:
        """Take the run's value as the truth: in the field, or on a cause in all its cases."""
        entry = self.listing.current
        if entry and entry.cause and not (entry.key or self.in_diff):
            return self._bulk.open(entry.cause)
        return self.corrector.take()

    def copy(self) -> Notice:
        """Copy the value under the cursor."""
        self.display.copy_text(encodable(self.case.value_as_text()))
        return Notice("Copied the value")

    def ask_judge(self) -> Confirm:
        """Say what would be sent to the judge, and send it once the reviewer agrees."""
        consultation = self._consult(self.review, self.listing.case)

        def advised(warnings: list[str]) -> Notice:
            self.live.outdate()
            if warnings:
                return Notice(warnings[0], "yellow")
            return Notice("The advice is under each unsure field")

        question = f"Send {consultation.announcement}?\nThe answer is advice and changes no score."
        return Confirm(question, lambda: Job("Asking…", consultation.send, advised))

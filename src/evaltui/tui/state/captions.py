"""What the review screen says around the list and the case: headline, totals, facts, notices."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from evaltui.comparison.results import Status
from evaltui.engine.workspace import Workspace
from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.reports.styled import line
from evaltui.review.session import Review
from evaltui.tui.keymap import Keymap
from evaltui.tui.state.background import Scheduler
from evaltui.tui.state.entries import EntryKind
from evaltui.tui.state.listing import Listing
from evaltui.tui.state.live import LiveReview
from evaltui.tui.state.replies import Notice, progress_text
from evaltui.tui.state.summary import Summary
from evaltui.views.conclusion import HEADLINES, OUTCOME_COLOURS, ConclusionView
from evaltui.views.phrases import COLOURS
from evaltui.views.wording import wording_of

_APART = (Status.ERROR, Status.REMOVED, Status.UNSURE)  # which better and worse do not tell
_FEW_CASES = 100  # with events. Counting the corrections reads the truth of each corrected one.


class Headline(NamedTuple):
    """What the top line shows."""

    a: str | None  # None for one run alone
    b: str
    outcome: tuple[str, str]  # with its style
    moved: Sequence[tuple[str, str]]  # how many cases have each status, with its style
    decided: int
    needed: int


def headline(live: LiveReview, *, with_counts: bool) -> Headline:
    """Return the runs' names, the outcome, and how far the review is."""
    review, conclusion = live.review, live.summary.conclusion
    counts = review.comparison.counts if with_counts else {}
    decided, needed = review.marks.progress
    words = wording_of(review.workspace).statuses
    moved = [(f"{n:,} {words[s]}", COLOURS[s]) for s, n in counts.items() if s is not Status.SAME]
    if with_counts and (net := live.summary.overview.net_cases):
        apart = [(f"{n:,} {words[s]}", COLOURS[s]) for s, n in counts.items() if s in _APART]
        moved = [(net, ""), *apart]
    outcome = (conclusion.headline, "dim" if live.is_summary_old else conclusion.colour)
    if (reviewed := live.as_reviewed) and reviewed.outcome is not conclusion.outcome:
        outcome = (f"As reviewed: {HEADLINES[reviewed.outcome]}", OUTCOME_COLOURS[reviewed.outcome])
    if review.is_loading:
        outcome = ("No answer" if live.failure else "No answer yet", "dim")
    return Headline(
        a=review.workspace.a.info.name if review.workspace.a else None,
        b=review.workspace.b.info.name,
        outcome=outcome,
        moved=moved,
        decided=decided,
        needed=needed,
    )


def caveats(conclusion: ConclusionView) -> list[Text]:
    """Return a line for each of the conclusion's caveats."""
    return [line((f"- {caveat}", "yellow")) for caveat in conclusion.caveats]


def totals(summary: Summary, workspace: Workspace) -> list[Text]:
    """Return the usage, the pairing, how B was read, and how many cases have each status."""
    overview = summary.overview
    statuses = Text(", ").join(
        line((f"{one.cases:,} {one.word}", f"{COLOURS[one.status]} not bold"))
        for one in overview.counts
    )
    known, layout = "; ".join(overview.notes), _unusual_layout(workspace)
    notes = line(known, (f"; {layout}" if known and layout else layout, "dim"))
    lines = [
        line(overview.net),
        line(overview.chance),
        notes,
        line("By case: ") + statuses,
        line((overview.how_cases_count, "dim")),
    ]
    return [text for text in lines if text]


def greeting(review: Review, keys: Keymap, *, on_overview: bool) -> Notice | None:
    """Return the first notice: a warning, or else how B was read if that is unusual."""
    if warnings := review.warnings:
        how_many = count(len(warnings), "warning")
        return Notice(f"{how_many} ({keys.name('runs')} shows all): {warnings[0]}", "yellow")
    if (layout := _unusual_layout(review.workspace)) and not on_overview:  # its totals tell it
        return Notice(f"Read as {layout}; {review.workspace.pairing}", "")
    return None


def _unusual_layout(workspace: Workspace) -> str:
    """Return how B was read, or nothing if it has evaltui's own format and keys."""
    return "" if workspace.b.layout == "JSONL" else workspace.b.layout


def loading_line(live: LiveReview) -> Text:
    """Return how far the loading is, or why it stopped. It stands in place of the conclusion."""
    if live.failure:
        problem = why_unreadable(live.failure, live.keys)
        return line((f"Stopped after {live.how_far}: {problem}", "bold red"))
    waiting = "  The answer and the overview wait for all cases."
    return line(progress_text(*live.progress), (waiting, "dim"))


def why_empty(listing: Listing, live: LiveReview) -> str:
    """Return why no case is shown, and which key helps."""
    keys = live.keys
    back = keys.name("back")
    if entry := listing.current:
        is_chance = entry.kind is EntryKind.CHANCE
        return (
            f"{listing.summary.overview.chance} {keys.name('open')} lists them."
            if is_chance
            else ""
        )
    if live.review.is_loading and listing.lists_groups:
        return f"This tab waits for all cases. {keys.name('next_view')} shows the other tabs."
    if listing.is_searching and listing.filter:
        so_far = f" {listing.searched:,} looked at." if listing.searched else ""
        return f"Searching…{so_far} {back} stops it."
    if listing.is_searching:
        return "Searching…" if listing.view == "suspects" else "Listing…"
    if listing.search_failure:
        return f"The search failed: {listing.search_failure} {keys.name('reload')} reloads."
    if live.review.is_loading:
        return "Nothing so far. More cases are on their way."
    if listing.filter:
        return f"Nothing matches the filter; {back} clears it."
    when_empty = listing.views[listing.view].when_empty
    return f"{when_empty} {keys.name('next_view')} shows the other tabs."


def why_unreadable(error: InputError | OSError, keys: Keymap) -> str:
    """Return an error in one line. The file comes last, as a long path would hide the cause."""
    if isinstance(error, InputError):
        cause, remedy, where = error.cause, error.remedy, error.where
    else:
        cause, remedy, where = error.strerror or str(error), "", error.filename
    parts = [f"{cause}.", remedy, f"{keys.name('reload')} reloads."]
    if where:
        parts.append(f"({where})")
    return " ".join(filter(None, parts))


class Facts:
    """What stands beside the tabs: pending corrections, errors, and where the truth is."""

    def __init__(self, live: LiveReview, scheduler: Scheduler, on_new: Callable[[], None]) -> None:
        self._live, self._scheduler, self._on_new = live, scheduler, on_new
        self.shown: list[tuple[str, str]] = []
        self._is_counting = self._is_old = False

    def renew(self) -> None:
        """Count again. While a thread counts, the old facts stand and no other count starts."""
        self._is_old = self._is_counting
        if self._is_counting or self._live.is_correcting:
            return
        if len(self._live.review.journal.by_case) <= _FEW_CASES:
            self.shown = _facts(self._live)
        else:
            self._is_counting = True
            self._scheduler.in_background(partial(_facts, self._live), self._take, self._take)

    def _take(self, found: list[tuple[str, str]] | InputError | OSError) -> None:
        self._is_counting = False
        self.shown = found if isinstance(found, list) else [("corrections unreadable", "yellow")]
        if self._is_old:
            self.renew()
        self._on_new()


def _facts(live: LiveReview) -> list[tuple[str, str]]:
    """Return each fact with its style. The last are the first to be cut."""
    review, keys = live.review, live.keys
    workspace, found = review.workspace, []
    pending = review.corrections.pending()
    held = sum(bool(one.conflicts) for one in pending)
    if ready := len(pending) - held:
        found.append(
            (f"{keys.name('write')} writes {count(ready, 'corrected case')}", "bold yellow")
        )
    if held:
        found.append((f"{held} in conflict ({keys.name('write')})", "bold yellow"))
    if workspace.a_is_reference:
        found.append(("A is the reference", "yellow"))
    if any(failures := live.summary.failures):
        named = zip(failures, wording_of(workspace).run_names, strict=True)
        errors = ", ".join(f"{n:,}{name and ' in '}{name}" for n, name in named)
        found.append((f"errors: {errors}", "magenta"))
    if not workspace.a_is_reference:
        found.append((f"truth: {workspace.truth_origin}", "dim"))
    if workspace.config.path:
        found.append((f"config: {workspace.config.path}", "dim"))
    return found

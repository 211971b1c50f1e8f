"""Deciding the case or cause under the cursor, and moving on to the next."""

from evaltui.comparison.causes import Cause
from evaltui.comparison.results import NEEDS_DECISION, Status
from evaltui.model.errors import InputError, describe
from evaltui.model.records import CaseKey
from evaltui.reports.styled import line
from evaltui.review.events import Targets
from evaltui.tui.state.background import TooEarly
from evaltui.tui.state.entries import Entry, EntryKind
from evaltui.tui.state.listing import Listing
from evaltui.tui.state.live import LiveReview
from evaltui.tui.state.replies import Confirm, Job, Notice, Offer, Page, Prompt, Reply
from evaltui.tui.state.shown_case import ShownCase
from evaltui.views.standing import left_over_lines, size_of, standing

_MEANINGS = {"real": "wrong, and to be fixed", "noise": "in fact right", "waived": "ship anyway"}


class Triage:
    """Marks, comments and undoes, at the list's cursor."""

    def __init__(self, live: LiveReview, listing: Listing, shown: ShownCase) -> None:
        self._live, self._listing, self._shown = live, listing, shown

    def decide(self, mark: str) -> Reply:
        """Mark the case under the cursor and move on. A whole cause is confirmed first."""
        self._listing.require_entries()
        entry = self._listing.current
        if entry and entry.kind not in (EntryKind.CAUSE, EntryKind.CASE):
            opener = self._live.keys.name("open")
            raise InputError(f"only a cause or a case is decided: {opener} opens this")
        case = self._listing.case
        assert entry is not None
        self._require_decidable(case.key)
        if entry.cause and entry.key:
            return self._decide_cause(entry.cause, mark, only=entry.key)
        if entry.cause:
            return self._confirm_cause(entry.cause, mark)
        marks = self._live.review.marks
        marks.decide(case, mark, rest_only=True)
        done = f"Marked {case.key.shown} {mark}"
        if (result := marks.of(case).mark) != mark:
            done += f"; a field marked earlier keeps it {result}"
        return self._move_on(done)

    def skip(self) -> Reply:
        """Move on to the next undecided case."""
        return self._move_on(f"Skipped {self._listing.case.key.shown}")

    def accept(self) -> Job:
        """Show what is left to review, and offer to waive it as one step."""
        review, version = self._live.review, self._live.review.comparison.version

        def waive(found: dict[CaseKey, Targets]) -> Reply:
            if review is not self._live.review or review.comparison.version != version:
                raise InputError("cases were scored again since this was shown, so look again")
            review.marks.log(found, "waived", "")
            self._listing.invalidate()
            return Notice(f"Waived {size_of(found)}. {self._live.keys.name('undo')} takes it back.")

        def page() -> Page:
            if not (found := review.marks.left_over(review.gate().blockers)):
                return Page("Nothing is left to waive", list(map(line, standing(review))))
            lines = [line(("Waived cases still count as wrong, but the gate lets them by.", "dim"))]
            lines += map(line, left_over_lines(found, review.comparison))
            offer = Offer("accept", "or enter waives them", lambda: waive(found), is_main=True)
            return Page(f"Accept B, and waive {size_of(found)}?", lines, [offer])

        return Job("Finding what is left…", page)

    def comment(self) -> Prompt:
        """Ask for a comment on the case."""
        key = self._listing.case.key

        def accept(note: str) -> None:
            try:
                if note.strip():
                    self._live.review.comment(key, note.strip())
            except (InputError, OSError) as error:
                raise InputError(f"Not saved: {describe(error)}") from None

        return Prompt(f"Comment on {key.shown}", accept)

    def undo(self) -> Notice:
        """Take back the latest action, and return to its case."""
        what, key = self._live.review.undo()
        self._return_to(key)
        return Notice(f"Undid {what}")

    def redo(self) -> Notice:
        """Bring back what was last undone, and return to its case."""
        what, key = self._live.review.redo()
        self._return_to(key)
        return Notice(f"Redid {what}")

    def _return_to(self, key: CaseKey) -> None:
        if key in self._live.review.comparison.cases:
            self._listing.go_to(key)
        elif not self._live.review.is_loading:  # it was a rule
            self._listing.rebuild_in_place()
        self._live.outdate()

    def _require_decidable(self, key: CaseKey) -> None:
        if self._listing.view == "suspects":
            take = self._live.keys.name("take")
            raise InputError(f"a suspect is corrected, not decided: {take} takes the runs' value")
        if self._shown.is_unreadable:
            reload = self._live.keys.name("reload")
            raise InputError(
                f"this case could not be read, so it cannot be decided; {reload} reloads"
            )
        if self._live.is_rescoring(key):
            raise TooEarly(lambda: not self._live.is_rescoring(key))

    def _confirm_cause(self, cause: Cause, mark: str) -> Confirm:
        found = self._live.review.marks.cause_targets(cause)
        view = self._live.summary.view_of(cause)
        check = f"{view.checks} " if len(self._live.summary.checks) > 1 else ""
        question = f"Mark {size_of(found)} as {mark} ({_MEANINGS[mark]})?\n{check}{view.title}"
        return Confirm(question, lambda: self._decide_cause(cause, mark, only=None))

    def _decide_cause(self, cause: Cause, mark: str, only: CaseKey | None) -> Reply:
        self._live.review.marks.decide_causes([cause], mark, only=only)
        self._listing.invalidate()  # other rows of the cause and its cases show the mark too
        return self._move_on(f"Marked {mark}: {self._live.summary.view_of(cause).title}")

    def _move_on(self, done: str) -> Reply:
        """Move to what still needs a decision or, with none left, on down the list."""
        listing, entry = self._listing, self._listing.current
        status = entry.cause.status if entry and entry.cause else listing.case.status
        has_moved = status in NEEDS_DECISION and listing.advance(self._needs_decision)
        if not has_moved:
            listing.advance(self._is_undecided, wrap=False)
        if self._live.review.is_loading:
            return Notice(done)
        decided, needed = self._live.review.marks.progress
        return Notice(f"Everything is reviewed. {done}." if 0 < needed == decided else done)

    def _needs_decision(self, entry: Entry) -> bool:
        review = self._live.review
        if cause := entry.cause:
            is_asked = (
                cause.status in NEEDS_DECISION and cause not in self._listing.summary.by_chance
            )
        else:
            case = review.comparison.cases[entry.key] if entry.key else None
            is_asked = case is not None and review.marks.is_asked_for(case)
        return is_asked and self._is_undecided(entry)

    def _is_undecided(self, entry: Entry) -> bool:
        review, cause = self._live.review, entry.cause
        if cause:
            return cause.status is not Status.SAME and not review.marks.of_cause(cause, entry.key)
        if entry.key is None:
            return False
        case = review.comparison.cases[entry.key]
        return case.status is not Status.SAME and not review.marks.of(case).mark

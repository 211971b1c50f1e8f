"""The line that says whether the gate would pass, and which key to press if it would not."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.text import Text

from evaltui.comparison.gate import run_gate
from evaltui.comparison.results import NEEDS_DECISION
from evaltui.model.display import count
from evaltui.reports.styled import line
from evaltui.review.session import MANY_CASES, Review
from evaltui.tui.state.background import Scheduler
from evaltui.tui.state.listing import Listing
from evaltui.tui.state.live import LiveReview
from evaltui.tui.state.summary import Summary

_PATIENCE = 0.02  # seconds: a small comparison has its answer before the next key


class _Answer(NamedTuple):
    passed: bool
    cases: int  # that fail it
    real: int  # of those, the ones that are marked real
    to_review: int  # of those, the ones that wait for a decision
    is_unwritten: bool  # it passes with corrections that `evaltui gate` would not see


class GateLine:
    """Asks the gate on a thread, as that walks all cases. `on_new` follows each answer."""

    def __init__(self, live: LiveReview, scheduler: Scheduler, on_new: Callable[[], None]) -> None:
        self._live, self._scheduler, self._on_new = live, scheduler, on_new
        self._answer: _Answer | None = None
        self._answered_at: object = None
        self._is_asking = False

    @property
    def _state(self) -> object:
        live, journal = self._live, self._live.review.journal
        return live.loads, live.version, live.summary, journal.revision, len(journal.actions)

    def renew(self) -> None:
        """Ask again if a mark, a case or a truth file has changed. One is asked at a time."""
        live, state = self._live, self._state
        review = live.review
        is_early = review.is_loading or live.is_correcting or live.is_summary_old
        if review.workspace.a is None or is_early or self._is_asking or state == self._answered_at:
            return

        def take(found: object) -> None:
            self._is_asking, self._answered_at = False, state
            self._answer = found if isinstance(found, _Answer) else None
            self.renew()
            self._on_new()

        self._is_asking = True
        patience = _PATIENCE if len(review.comparison.cases) <= MANY_CASES else 0
        self._scheduler.in_background(partial(_ask, review, live.summary), take, take, patience)

    def text(self, listing: Listing) -> Text | None:
        """Return the line, or None for one run alone. An outdated answer is faint."""
        live, answer = self._live, self._answer
        if live.review.workspace.a is None:
            return None
        if live.review.is_loading:
            return Text()
        is_old = self._answered_at != self._state or live.is_summary_old
        if answer is None:
            unknown = f"The gate could not be asked. {live.keys.name('answer')} says why."
            return line(("Asking the gate…" if is_old else unknown, "dim"))
        verdict, style, next_step = self._words(answer, listing)
        return line((verdict, "dim" if is_old else f"bold {style}"), f" {next_step}")

    def _words(self, answer: _Answer, listing: Listing) -> tuple[str, str, str]:
        key = self._live.keys.name
        if answer.is_unwritten:
            return (
                "The gate would pass with your corrections.",
                "yellow",
                f"Press {key('write')} to write them.",
            )
        if answer.passed:
            return "The gate would pass.", "green", ""
        why = f"Press {key('answer')} to see why."
        if not answer.cases:
            return "The gate would fail.", "red", why
        cases = count(answer.cases, "case")
        if answer.real == answer.cases:
            return (
                f"The gate would fail on {cases} marked real.",
                "red",
                f"Fix B, or {key('waive')} ships one anyway.",
            )
        if listing.is_overview:
            decided, needed = self._live.review.marks.progress
            if answer.cases == answer.to_review < needed - decided:
                cases = f"{answer.cases:,} of the {needed - decided:,} cases to review"
            next_step = f"Press {key('next_view')} to see them."
        elif listing.view == "suspects":
            next_step = f"Press {key('take')} if this label is wrong."
        else:
            next_step = f"Press {key('noise')} if B is right, {key('waive')} to ship it anyway."
        return f"The gate would fail on {cases}.", "red", next_step


def _ask(review: Review, summary: Summary) -> _Answer:
    """Judge the summary's snapshot, which no key can change meanwhile."""
    policy, marks = review.workspace.config.policy, review.marks
    gate = run_gate(summary.comparison, summary.conclusion.conclusion, policy, marks)
    undecided = [one.case for one in gate.blockers if not one.is_marked_real]
    return _Answer(
        passed=gate.passed,
        cases=len(gate.blockers),
        real=len(gate.blockers) - len(undecided),
        to_review=sum(case.status in NEEDS_DECISION for case in undecided),
        is_unwritten=gate.passed and any(map(review.corrections.is_pending, marks.logged)),
    )

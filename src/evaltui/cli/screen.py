"""Starts the screens, and wires in what the tui layer may not import."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from evaltui.cli.output import say, warn, write_plain
from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.model.options import Options
from evaltui.model.proposals import UnclearMappingError
from evaltui.tui.app import ReviewApp
from evaltui.tui.state.replies import Consultation

if TYPE_CHECKING:
    from evaltui.comparison.results import CaseResult
    from evaltui.engine.history import History
    from evaltui.model.records import CaseKey
    from evaltui.review.opening import Loading
    from evaltui.review.session import Review


class _UnlabelledError(InputError):
    """Ends the review app, so that the labelling opens in its place."""


def review_app(
    a: str | None,
    b: str | None,
    options: Options,
    include_same: bool = False,
    *,
    stops_if_blind: bool = False,
) -> ReviewApp:
    """Return the review app. With `stops_if_blind`, it ends if a proposed setting would help.

    Under `options.may_lack_truth`, it ends for a run that is yet to be labelled.
    """

    def open_runs() -> "Loading":
        from evaltui.review.opening import Loading

        return Loading(a, b, options)

    def vet(review: "Review") -> None:
        from evaltui.review.labels import is_half_done

        if options.may_lack_truth and (review.workspace.a_is_reference or is_half_done(review)):
            raise _UnlabelledError("this run is yet to be labelled")
        proposals = review.workspace.proposals
        if stops_if_blind and proposals and review.conclusion.is_blind:
            what = "the run did" if a is None else "the runs compare"
            raise UnclearMappingError(f"cannot tell how {what}", f"It seems that {proposals[0]}")

    return ReviewApp(open_runs, vet, _consult, "all" if include_same else None)


def _consult(review: "Review", case: "CaseResult") -> Consultation:
    from evaltui.judge.batch import JudgeBatch, unsure_questions
    from evaltui.judge.providers import DEFAULT_MODEL, SCREEN_KEY_SETTING, Provider

    if not (questions := unsure_questions(review, [case])):
        raise InputError("this case has no unsure field to ask about")
    provider = Provider(
        os.environ.get("EVALTUI_JUDGE_MODEL") or DEFAULT_MODEL,
        api_key_env=os.environ.get(SCREEN_KEY_SETTING) or None,
    )
    batch = JudgeBatch(questions, provider, review.audit_path)

    def send() -> list[str]:
        batch.run(workers=4)
        return batch.warnings

    return Consultation(batch.announcement, send)


def show_review(
    a: str | None,
    b: str | None,
    options: Options,
    include_same: bool,
    *,
    stops_if_blind: bool = False,
) -> ReviewApp:
    """Run the review app, and the labelling where a case needs it. Return the last app."""
    opening = replace(options, may_lack_truth=a is None)
    while True:
        app = review_app(a, b, opening, include_same, stops_if_blind=stops_if_blind)
        try:
            _run_review(app)
        except _UnlabelledError:
            start = None
        else:
            if not (start := app.state.to_label if app.state else None):
                return app
        if not show_labelling(a, b, options, start):
            return app
        opening, stops_if_blind = options, False


def show_labelling(
    a: str | None, b: str | None, options: Options, start: "CaseKey | None" = None
) -> bool:
    """Run the labelling app, print how far it came, and return whether the review is to open."""
    from evaltui.review.opening import open_review
    from evaltui.tui.actions import make_keymap
    from evaltui.tui.label_app import LabelApp
    from evaltui.tui.state.labelling import Labelling

    review = open_review(a, b, replace(options, may_lack_truth=True), with_pending=True, only=[])
    state = Labelling(review, make_keymap(review.workspace.config.keys), start)
    LabelApp(state).run_to_end()
    truth = review.workspace.truth
    if state.wants_review and (a or truth.size):
        return True
    done = f"{len(state.labelled):,} of {count(len(state.cases), 'case')} labelled"
    write_plain(
        [f"{done}. They are in {truth.origin}, and half-done ones in {review.journal.path}."]
    )
    return False


def _run_review(app: ReviewApp) -> None:
    """Run the review app, and print how the review stands."""
    try:
        app.run_to_end()
    finally:
        for draft in app.state.drafts.clear() if app.state else ():
            if sys.stderr.isatty():  # a terminal that has closed is none
                say(f"an unfinished edit is kept in {draft}")
    if app.state and not app.state.to_label:
        from evaltui.views.overview import counts_line
        from evaltui.views.standing import standing

        review = app.state.review
        names = review.workspace.title
        if review.is_loading:
            lines = [f"{names}: stopped after {app.state.live.how_far}"]
        else:
            lines = [f"{names}: {counts_line(review.comparison)}", *standing(review)]
        if review.journal.actions:
            lines.append(f"saved in {review.journal.path}")
        warn(review.warnings)
        write_plain(lines)
        if app.state.live.failure:
            raise app.state.live.failure


def show_history(history: "History", reread: Callable[[], "History"]) -> None:
    """Run the screen of many runs, and the review of each pair that is chosen in it."""
    from evaltui.tui.actions import make_keymap
    from evaltui.tui.history_app import HistoryApp
    from evaltui.tui.state.many_runs import ManyRuns, prepared

    state = ManyRuns(history, make_keymap(history.points[-1].workspace.config.keys))
    while True:
        HistoryApp(state).run_to_end()
        if not state.chosen:
            return
        (a, b), state.chosen = state.chosen, None
        if show_review(a, b, history.options, include_same=False).is_interrupted:
            return
        state.use(prepared(reread()))  # the truth or the rules may have changed


def show_comparison(
    a: str | None, b: str | None, options: Options, include_same: bool, ask: bool | None
) -> None:
    """Show the review, after the mapping screen if `ask` is true.

    With None, it asks only when the runs do not open, or open blind for a known reason.
    """
    unclear = None
    if not ask:
        try:
            show_review(a, b, options, include_same, stops_if_blind=ask is None)
        except UnclearMappingError as error:
            if ask is False:
                raise
            unclear = error
        else:
            return
    if chosen := ask_mapping(a, b, options):
        show_review(a, b, chosen, include_same)
    elif unclear:
        raise unclear


def ask_mapping(
    a: str | None, b: str | None, options: Options, out: Path | None = None
) -> Options | None:
    """Run the mapping app. Return the options to open the runs with, or None on quitting."""
    from evaltui.engine.drafting import Draft
    from evaltui.tui.mapping_app import MappingApp

    app = MappingApp(Draft(a, b, options, out))
    app.run_to_end()
    if app.state.is_saved:
        say(f"Saved {app.state.draft.path}")
        return app.state.draft.options
    return options if app.goes_on else None

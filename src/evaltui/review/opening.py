"""Opens a review: whole, or for a screen that shows cases while the rest are compared."""

from collections.abc import Callable, Sequence
from pathlib import Path

from evaltui.comparison.results import CaseResult
from evaltui.comparison.runs import Comparison
from evaltui.engine import parallel, spawning
from evaltui.engine.locate import open_workspace
from evaltui.engine.memory import Keep, LongValues, Printed
from evaltui.engine.streaming import Batch, Offer, Progress, Series, compare_series
from evaltui.engine.workspace import Workspace
from evaltui.model.options import Options
from evaltui.review.journal import FILE_NAME, Journal
from evaltui.review.large_cases import LargeCases
from evaltui.review.session import Review
from evaltui.sources import files


def open_review(
    a: str | None,
    b: str | None,
    options: Options,
    *,
    with_pending: bool = False,
    progress: Progress | None = None,
    may_start_workers: bool = False,
    only: Sequence[str] | None = None,
    printed: Printed = Printed.NONE,
    shows_diffs: bool = False,
) -> Review:
    """Open the runs, compare them, and return their review. Raises InputError for bad input.

    `only` names the cases that are needed, to spare scoring the rest. `printed` and
    `shows_diffs` say what a report needs of its cases, so that it does not score them again.
    """
    workspace = open_workspace(a, b, options)
    journal = _journal(workspace, options)
    large, long_values = LargeCases(), LongValues(printed)
    if only is None:
        comparison = _compare_all(
            Series([workspace], cache=options.cache),
            large if with_pending else None,
            long_values,
            offer=large.keep_for_report if shows_diffs else None,
            progress=progress,
            may_fork=may_start_workers and parallel.CAN_FORK,
            may_spawn=may_start_workers and not parallel.CAN_FORK,
        )
    else:
        details = [workspace.detail(workspace.find(name)) for name in only]
        comparison = Comparison(detail.result for detail in details)
        for detail in details:
            large.offer(detail)
    return Review(workspace, comparison, journal, large, long_values, options, with_pending)


class Loading:
    """Holds open runs whose cases are yet to be compared."""

    def __init__(self, a: str | None, b: str | None, options: Options) -> None:
        self.workspace = open_workspace(a, b, options)
        self._options, self._large = options, LargeCases()

    def empty_review(self) -> Review:
        """Return a review to extend as results arrive. The whole one catches up with it."""
        review = self._review(Comparison([]), _journal(self.workspace, self._options))
        review.is_loading = True
        return review

    def whole_review(self, on_results: Callable[[list[CaseResult]], None]) -> Review:
        """Compare all the cases. `on_results` gets them in key order, and may raise to stop."""
        journal = _journal(self.workspace, self._options)
        series = Series([self.workspace], cache=self._options.cache)
        comparison = _compare_all(
            series, self._large, LongValues(), may_spawn=True, on_results=on_results
        )
        review = self._review(comparison, journal)
        review.catch_up()
        return review

    def _review(self, comparison: Comparison, journal: Journal) -> Review:
        parts = self.workspace, comparison, journal, self._large, LongValues(), self._options
        return Review(*parts, with_pending=True)


def _compare_all(
    series: Series,
    large: LargeCases | None,
    long_values: LongValues,
    *,
    offer: Offer | None = None,
    progress: Progress | None = None,
    may_fork: bool = False,
    may_spawn: bool = False,
    on_results: Callable[[list[CaseResult]], None] | None = None,
) -> Comparison:
    """Compare every case, and fill `large` and `long_values` on the way."""

    def take(batch: Batch) -> None:
        if large:
            large.note(batch.large)
        for key, values in batch.long_values.items():
            long_values.add(key, values)
        if on_results:
            on_results(batch.results)

    (comparison,) = compare_series(
        series,
        progress,
        may_fork=may_fork,
        workers=spawning.spawned_workers(series) if may_spawn else None,
        offer=large.offer if large else offer,
        keep=Keep.of(len(series.keys), long_values.printed),
        on_batch=take,
    )
    return comparison


def _journal(workspace: Workspace, options: Options) -> Journal:
    beside = workspace.home / FILE_NAME
    return Journal(options.review or Path(files.shown(beside)), is_named=bool(options.review))

"""What the screen offers for a comparison, and for one run alone."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from evaltui.comparison.checks import CheckResult
from evaltui.comparison.results import CaseResult
from evaltui.engine.workspace import Workspace
from evaltui.tui.state.live import Loaded

_FEW_CASES = 10


class ListView(NamedTuple):
    """One list. Those of cases share a tab, and differ as its filter does."""

    cases: Callable[[CheckResult], list[CaseResult]] | None  # None: it lists groups
    when_empty: str
    tab: str = ""  # its name on the screen, if that is not the view's own


class Mode(NamedTuple):
    """The tabs in their order, and what differs from the table of actions."""

    views: Mapping[str, ListView]
    lacks_actions: tuple[str, ...]
    descriptions: Mapping[str, str]
    footer_labels: Mapping[str, str]


def _failing(check: CheckResult) -> list[CaseResult]:
    return [case for case in check.moved_then_same if case.can_pass and not case.passes_in_b]


_TWO_RUNS = Mode(
    views={
        "overview": ListView(None, "No cause is behind this."),
        "moved": ListView(lambda check: check.moved, "Nothing moved."),
        "causes": ListView(None, "Nothing moved."),
        "disputes": ListView(
            None, "The grader and evaltui disagree on no case.", "grader disagrees"
        ),
        "suspects": ListView(
            None, "Nowhere do both runs agree against the truth.", "suspect labels"
        ),
        "failing": ListView(_failing, "No case fails in B."),
        "all": ListView(lambda check: check.moved_then_same, "There is no case."),
    },
    lacks_actions=(),
    descriptions={},
    footer_labels={},
)
_ONE_RUN = Mode(
    # There are no suspects, which take two runs that agree.
    views={
        "overview": _TWO_RUNS.views["overview"],
        "flagged": ListView(lambda check: check.moved, "Every case is right."),
        "causes": ListView(None, "Every case is right."),
        "disputes": _TWO_RUNS.views["disputes"],
        "failing": ListView(_failing, "No case fails."),
        "all": _TWO_RUNS.views["all"],
    },
    lacks_actions=("accept", "baseline", "compare", "pick", "sort", "one_case", "pick_a", "pick_b"),
    descriptions={"runs": "the run, its truth, and warnings"},
    footer_labels={"runs": "run"},
)


def mode_of(workspace: Workspace) -> Mode:
    """Return what the screen offers for these runs."""
    return _TWO_RUNS if workspace.a else _ONE_RUN


def early_view(early: Loaded) -> str:
    """Return the view to show while cases arrive: the first that lists them."""
    views = mode_of(early.review.workspace).views
    return next(name for name, view in views.items() if view.cases)


def opening_view(loaded: Loaded) -> str:
    """Return the view to open on. A few moved cases are quicker to look at than their summary."""
    if loaded.review.workspace.a is None:
        return "overview"
    _, to_review = loaded.review.marks.progress
    if to_review == 0:
        return "overview" if loaded.summary.overview.rows else "moved"
    return "moved" if to_review <= _FEW_CASES else "overview"

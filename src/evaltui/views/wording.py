"""The words that differ between a comparison and one run alone, where nothing has moved."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from evaltui.comparison.results import Status


@dataclass(frozen=True)
class Wording:
    """One set of those words. Braces are filled by `str.format`."""

    statuses: Mapping[Status, str]  # those that can occur
    meanings: Mapping[Status, str]
    run_names: tuple[str, ...]  # where a text says whose it is
    run_titles: tuple[str, ...]  # over each run's output
    run_b: str
    these_runs: str
    gave_option: str
    values_moved: str
    gave: str
    disputed_case: str
    disputed_cases: str
    no_change: str
    change: str
    moved: str
    compared: str
    whole_values: str
    unmoved_fields: str
    gate_advice: str | None  # for every case, whatever its status


_MEANINGS = {
    Status.REGRESSED: "something got worse, even if other things were fixed",
    Status.ERROR: "B gave no usable output, or its grader failed",
    Status.REMOVED: "only A has the case",
    Status.UNSURE: "it takes a person to say whether the change matters",
    Status.CHANGED: "different, and neither better nor worse",
    Status.UNSCORED: "there is nothing to judge it by",
    Status.ADDED: "only B has the case",
    Status.IMPROVED: "something was fixed, and nothing broke",
    Status.NOISE: "only the formatting differs",
    Status.SAME: "nothing moved",
}
TWO_RUNS = Wording(
    statuses={status: status.value for status in Status},
    meanings=_MEANINGS,
    run_names=("A", "B"),
    run_titles=("A", "B"),
    run_b="B",
    these_runs="these runs",
    gave_option="B",
    values_moved="{broke} broke, {fixed:,} fixed",
    gave="B gave",
    disputed_case="{run}",
    disputed_cases="{cases} of {run}",
    no_change="no change",
    change="change",
    moved="moved",
    compared="compared",
    whole_values="Expected, A and B in full",
    unmoved_fields="{fields} that did not change, and {are} not as expected",
    gate_advice=None,
)
ONE_RUN = Wording(
    statuses={
        Status.REGRESSED: "wrong",
        Status.ERROR: "error",
        Status.UNSURE: "unsure",
        Status.UNSCORED: "unscored",
        Status.NOISE: "noise",
        Status.SAME: "right",
    },
    meanings=_MEANINGS
    | {
        Status.REGRESSED: "a value is wrong, or a grade fails",
        Status.ERROR: "the run gave no usable output",
        Status.UNSURE: "it takes a person to say whether it is right",
        Status.SAME: "nothing is wrong",
    },
    run_names=("",),
    run_titles=("Actual",),
    run_b="the run",
    these_runs="this run",
    gave_option="given",
    values_moved="{broke} wrong",
    gave="got",
    disputed_case="it",
    disputed_cases="{cases}",
    no_change="nothing differs",
    change="difference",
    moved="differs",
    compared="reviewed",
    whole_values="Expected and actual in full",
    unmoved_fields="{fields} that {are} not scored",
    gate_advice="Open the run with `evaltui review`. Fix it, correct the ground truth if that is"
    " wrong, or mark the case with `evaltui mark RUN CASE --as noise` (it is right)"
    " or `--as waived` (it is wrong, and you accept that).",
)


class _Judged(Protocol):
    @property
    def is_alone(self) -> bool: ...


def wording_of(judged: _Judged) -> Wording:
    """Return the wording for a case, a comparison or a workspace."""
    return ONE_RUN if judged.is_alone else TWO_RUNS

"""What the screen's signs, statuses and decisions mean, for the help page."""

from evaltui.comparison.results import Status
from evaltui.engine.workspace import Workspace
from evaltui.views.wording import wording_of

_SIGNS = {
    "!": "wrong",
    "?": "unsure: evaltui cannot tell whether it means the same",
    ".": "noise: it means the same, and is written another way",
    "- +": "missing from the output, and extra in it",
    "~": "not scored",
    "*": "after a case: it has a correction that is not written yet",
}
_SIGNS_OF_TWO_RUNS = {"✓": "wrong in A, and right in B", "faint": "the same in both runs"}
_MOVES = {
    Status.REGRESSED: "something was right in A, and is wrong in B",
    Status.ERROR: "B's call failed, or its reply cannot be read",
    Status.REMOVED: "B lacks the case",
    Status.UNSURE: "evaltui cannot tell whether B is right; please look",
    Status.CHANGED: "B differs from A, and is no better or worse",
    Status.UNSCORED: "the case has no expected value and no grade",
    Status.ADDED: "only B has the case",
    Status.IMPROVED: "something was wrong in A, and is right in B",
    Status.NOISE: "only the formatting differs",
}
_RESULTS = {
    Status.REGRESSED: "some field is wrong, or a grade fails",
    Status.ERROR: "the call failed, or its reply cannot be read",
    Status.UNSURE: "evaltui cannot tell whether it is right; please look",
    Status.UNSCORED: _MOVES[Status.UNSCORED],
    Status.NOISE: "it is right but for its formatting",
}
_DECISIONS = {
    "real": "the output is wrong. The gate fails for as long as it is.",
    "noise": "the output is right after all. It counts as right, and the gate lets it through.",
    "waived": "the output is wrong, and you accept that. It still counts as wrong, but the gate"
    " lets it through.",
}
_WORDS = {
    "F1": "how much of the expected value an output has, from 0 to 1. What is nearly right earns"
    " a part, and missing or extra fields cost. The run's F1 is the mean of its cases.",
    "label": "an expected value, in the ground truth",
    "cause": "one kind of difference in one field, over all cases",
    "gate": "`evaltui gate`, which fails CI while a blocking case is undecided or real",
}


def glossary(workspace: Workspace) -> dict[str, dict[str, str]]:
    """Return words with their meanings, under headings."""
    names = wording_of(workspace).statuses
    statuses = _RESULTS if workspace.is_alone else _MOVES
    return {
        "Signs beside a field": _SIGNS | ({} if workspace.is_alone else _SIGNS_OF_TWO_RUNS),
        "A case's status": {names[status]: text for status, text in statuses.items()},
        "Your decisions": _DECISIONS,
        "Words": _WORDS,
    }

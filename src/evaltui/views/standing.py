"""Says where a review stands: what is decided, what is left, and whether the gate would pass."""

from collections.abc import Mapping

from evaltui.comparison.gate import GateResult
from evaltui.comparison.results import WHOLE_CASE
from evaltui.comparison.runs import Comparison
from evaltui.model.display import count
from evaltui.model.paths import label
from evaltui.model.reasons import in_words
from evaltui.model.records import CaseKey
from evaltui.review.events import Targets
from evaltui.review.session import Review
from evaltui.views.conclusion import reviewed_words
from evaltui.views.gate import objection_of
from evaltui.views.phrases import cases_column, few

_NAMED_CASES = 5


def progress_words(decided: int, needed: int) -> str:
    """Say how many cases still need a decision."""
    if decided == needed:
        return f"{count(needed, 'case')} reviewed" if needed else "nothing to review"
    if decided:
        return f"{needed - decided:,} left to review"
    return f"{count(needed, 'case')} to review"


def review_state(review: Review) -> list[str]:
    """Say how many cases are decided, and what is real, disputed or not yet written."""
    marks = ", ".join(f"{n} {mark}" for mark, n in sorted(review.marks.counts.items()))
    lines = [progress_words(*review.marks.progress) + (f" ({marks})" if marks else "")]
    if real := review.marks.real:
        lines.append(f"marked real in {count(len(real), 'case')}: {_few(real)}")
    if disputed := review.marks.disagreements:
        lines.append(f"reviewers disagree on {count(len(disputed), 'case')}: {_few(disputed)}")
    if pending := review.corrections.pending():
        corrections = count(sum(len(one.events) for one in pending), "correction")
        cases = _few([one.key for one in pending])
        lines.append(f"{corrections} pending, not yet written to the ground truth: {cases}")
    if held := [one.key for one in pending if one.conflicts]:
        lines.append(f"corrections conflict in {count(len(held), 'case')}: {_few(held)}")
    return lines


def standing(review: Review) -> list[str]:
    """Give the reviewed answer, what the gate would say, and the state of the review."""
    if review.workspace.a is None:
        return review_state(review)
    gate = review.gate()
    lines = [reviewed_words(review.reviewed(review.comparison)), _would(gate, review)]
    lines += [f"  {objection_of(problem).text}" for problem in gate.problems]
    return [*filter(None, lines), *review_state(review)]


def size_of(found: Mapping[CaseKey, Targets]) -> str:
    """Return `31 values in 12 cases`, or only the cases where each is decided whole."""
    values = sum(target[0] != WHOLE_CASE for targets in found.values() for target in targets)
    cases = count(len(found), "case")
    return f"{count(values, 'value')} in {cases}" if values else cases


def left_over_lines(found: Mapping[CaseKey, Targets], comparison: Comparison) -> list[str]:
    """Return a line for each cause of what is left to decide, the largest first."""
    cases: dict[str, list[CaseKey]] = {}
    for key, targets in found.items():
        fields = comparison.cases[key].fields
        paths = {f.decision_key.target: label(f.cause_pattern) for f in fields if f.decision_key}
        causes = (
            f"{paths[target]}: {in_words(reason.split(', '))}" if target in paths else reason
            for target, (_, reason) in targets.items()
        )
        for cause in dict.fromkeys(causes):
            cases.setdefault(cause, []).append(key)
    return [
        f"{cases_column(len(keys))}{cause}   {few([key.case for key in keys], 3)}"
        for cause, keys in sorted(cases.items(), key=lambda item: -len(item[1]))
    ]


def _would(gate: GateResult, review: Review) -> str:
    if gate.passed:
        is_unwritten = review.with_pending and review.corrections.pending()
        return "the gate would pass" + (", with the corrections written" if is_unwritten else "")
    blocking = f" on {count(len(gate.blockers), 'case')}" if gate.blockers else ""
    return f"the gate would fail{blocking}"


def _few(keys: list[CaseKey]) -> str:
    names = [key.shown for key in keys[:_NAMED_CASES]]
    return ", ".join([*names, "..."] if keys[_NAMED_CASES:] else names)

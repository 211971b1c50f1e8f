"""Puts the user's own rules, suspect labels and bulk corrections into words."""

from collections import Counter
from collections.abc import Iterator

from evaltui.comparison.runs import Comparison
from evaltui.model.display import count, shorten
from evaltui.model.paths import label
from evaltui.model.reasons import in_words
from evaltui.model.values import Json
from evaltui.teaching.bulk import CasePlan
from evaltui.teaching.preview import RulePreview, VerdictChange
from evaltui.teaching.rule_proposals import RuleProposal
from evaltui.teaching.suspects import Evidence, Holds, Passage, SuspectGroup
from evaltui.views.causes import brief
from evaltui.views.conclusion import in_short
from evaltui.views.phrases import case_names, value_text
from evaltui.views.wording import Wording, wording_of

_HOLDS = {
    Holds.RUNS: "only the runs' value",
    Holds.TRUTH: "only the label",
    Holds.BOTH: "both values",
    Holds.NEITHER: "neither value",
}


def proposal_words(proposal: RuleProposal) -> str:
    """Say what a proposed rule means, as in `"N/A" means empty`."""
    key, value, pattern = proposal
    match key:
        case "allow":
            return f'"{in_words(value)}" is noise'
        case "same":
            return f"{' and '.join(map(brief, value[0]))} are the same"
        case "empty":
            return f"{brief(value[0])} means empty"
        case "ordered":
            return f"the order of {label(pattern)} {'counts' if value else 'never matters'}"
        case "tolerance":
            return f"numbers in {label(pattern)} may differ a little"
    return f"{label(pattern)} is not scored"


def preview_summary(preview: RulePreview, comparison: Comparison) -> Iterator[str]:
    """Say what a rule would do to the comparison, which does not have it yet."""
    words = wording_of(comparison)
    if not preview.changes:
        yield f"No verdict would change in {words.these_runs}."
        return
    runs = Counter(change.run for change in preview.changes)
    cases = count(len({change.key for change in preview.changes}), "case")
    verdicts = count(runs.total(), "verdict")
    if "A" in words.run_names:
        verdicts = f"{count(runs['A'], 'verdict')} of A and {runs['B']:,} of B"
    yield f"{verdicts} would change, in {cases}."
    before = comparison.counts
    moves = [
        f"{word} {before.get(status, 0):,} -> {preview.counts.get(status, 0):,}"
        for status, word in words.statuses.items()
        if before.get(status) != preview.counts.get(status)
    ]
    if moves:
        yield f"Cases: {', '.join(moves)}."
    yield f"Afterwards: {in_short(preview.conclusion)}."


def real_warning(preview: RulePreview) -> str:
    """Name the cases marked real that a rule would change, if there are any."""
    if not (keys := preview.marked_real):
        return ""
    names = case_names(keys)
    return f"it changes what a reviewer marked real in {count(len(keys), 'case')}: {names}"


def change_line(change: VerdictChange, words: Wording) -> str:
    """Return a line for one verdict that a rule would change."""
    values = f"{_value(change.expected)} | {_value(change.actual)}"
    real = "  MARKED REAL" if change.is_marked_real else ""
    where = f"{change.key.shown} {label(change.path)}"
    run = f"{change.run}: " if change.run in words.run_names else ""
    return f"{run}{change.before} -> {change.after}{real}  {where}  {values}"


def _value(value: Json, length: int = 60) -> str:
    return shorten(value_text(value), length)


def suspect_line(group: SuspectGroup) -> str:
    """Say what the label is, and what both runs give instead."""
    return (
        f"{label(group.pattern)}: expected {brief(group.expected)}, runs say {brief(group.actual)}"
    )


def evidence_words(evidence: Evidence) -> list[str]:
    """Say what speaks against a label, the weightiest first."""
    words = []
    sources = Counter(passage.holds for passage in evidence.passages.values())
    for holds in (Holds.RUNS, Holds.TRUTH, Holds.BOTH, Holds.NEITHER):
        if times := sources[holds]:
            share = f" in {times} of {sources.total()}" if len(sources) > 1 else ""
            words.append(f"the source has {_HOLDS[holds]}{share}")
    if evidence.is_rare_spelling:
        rare = f"the label occurs {count(evidence.label_times, 'time')}"
        words.append(f"{rare}, the runs' spelling {evidence.actual_times:,} times")
    elif evidence.is_shortened:
        words.append("the runs give only a part of the label, which may well be right")
    runs, agreeing, with_truth = (f"{votes / evidence.fields:.2g}" for votes in evidence.votes)
    against = f", {with_truth} with the label" if evidence.votes.with_truth else ""
    return [*words, f"{agreeing} of {runs} runs agree{against}"]


def passage_heading(passage: Passage) -> str:
    """Say which of the two values the source document has."""
    return f"the source has {_HOLDS[passage.holds]}"


def plan_line(plan: CasePlan) -> str:
    """Say what a bulk correction would change in one case, or why it leaves the case out."""
    if plan.refusal:
        return f"{plan.key.shown}  left out: {plan.refusal}"
    changes = (f"{label(path)}: {_value(old)} -> {_value(new)}" for path, old, new in plan.changes)
    return f"{plan.key.shown}  {'MARKED REAL  ' if plan.is_marked_real else ''}{'; '.join(changes)}"

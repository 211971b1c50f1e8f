"""Says whether B is better or worse, or how one run did, in words that need no manual."""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass

from evaltui.comparison.blind_spots import Blindness, BlindSpot, UnjudgedGrade
from evaltui.comparison.causes import Cause
from evaltui.comparison.conclusion import Conclusion, Outcome
from evaltui.comparison.intervals import FLIPS_NEEDED, wilson
from evaltui.comparison.measure import BLEND, F1, Measure
from evaltui.comparison.metric_changes import MetricChange, doubted_values, moved_values
from evaltui.comparison.results import Status
from evaltui.comparison.run_summary import RunScore, RunSummary
from evaltui.comparison.runs import Comparison
from evaltui.model.display import count
from evaltui.model.paths import label
from evaltui.model.records import DEFAULT_CHECK, OVERALL, CaseKey
from evaltui.scoring.grades import Disagreement
from evaltui.views.causes import EMPTY, VARIOUS, commonest
from evaltui.views.chance import not_reruns_words
from evaltui.views.phrases import case_names, few, number, score_text

HEADLINES = {
    Outcome.BETTER: "B is better",
    Outcome.WORSE: "B is worse",
    Outcome.MIXED: "No clear change overall",
    Outcome.NO_CLEAR_CHANGE: "No clear change",
    Outcome.CANNOT_TELL: "Cannot tell",
}
OUTCOME_COLOURS = {
    Outcome.BETTER: "bold green",
    Outcome.WORSE: "bold red",
    Outcome.MIXED: "bold yellow",
    Outcome.NO_CLEAR_CHANGE: "bold",
    Outcome.CANNOT_TELL: "bold magenta",
}
_MEASURES = {F1: "F1", BLEND: "the mean score", OVERALL: "the pass rate"}
_LEANINGS = HEADLINES | {
    Outcome.MIXED: "there is no clear change overall",
    Outcome.NO_CLEAR_CHANGE: "there is no clear change",
}
_MEASURES_EXPLAINED = {
    F1: "F1 is how far the words in each field match the truth, from 0 to 1.",
    BLEND: "The mean score is the average of each check's own measure, from 0 to 1.",
    OVERALL: "The pass rate is the share of cases that the eval's own grader passed.",
}
_FEW_ENOUGH_TO_READ = 20
_BLIND_IN_ONE_RUN = {
    Blindness.UNSCORED: "no case has ground truth or a grade with a pass mark",
    Blindness.ALL_IGNORED: "every field is ignored, so a pass says nothing",
    Blindness.NOTHING_RIGHT: "nothing is right: the output or the truth may be mapped wrongly",
}


@dataclass(frozen=True)
class ConclusionView:
    """The sentences that open every report and the screen."""

    conclusion: Conclusion | RunSummary
    outcome: Outcome | None  # None with no baseline
    headline: str
    figures: str  # the measure with its interval, or why there is none
    why: str
    caveats: list[str]
    on_shipping: str  # empty with no baseline
    next_step: str
    how_to_read: list[str]  # what the figures are
    as_reviewed: Conclusion | None = None  # with all that is marked noise counted as right

    @property
    def reviewed(self) -> str:
        """Return the answer as reviewed, or nothing while no value is marked noise."""
        return reviewed_words(self.as_reviewed)

    @property
    def advice(self) -> str:
        return f"{self.on_shipping} {self.next_step}".strip()

    @property
    def colour(self) -> str:
        return OUTCOME_COLOURS[self.outcome] if self.outcome else "bold cyan"

    @property
    def details(self) -> str:
        """Return what follows the headline."""
        return f"{self.figures}. {self.why}".rstrip()

    @property
    def sentence(self) -> str:
        return f"{self.headline}: {self.details}"


def conclusion_view(
    conclusion: Conclusion | RunSummary,
    comparison: Comparison,
    as_reviewed: Conclusion | None = None,
    excused: Set[CaseKey] = frozenset(),
) -> ConclusionView:
    """Put the conclusion on a comparison, or the summary of one run, into words."""
    if isinstance(conclusion, RunSummary):
        return _one_run_view(conclusion, comparison)
    if conclusion.outcome is Outcome.CANNOT_TELL:
        figures, why = _why_it_cannot_tell(conclusion), _what_was_seen(conclusion, comparison)
    else:
        figures, why = _figures(conclusion, comparison), " ".join(_reasons(conclusion, comparison))
    return ConclusionView(
        conclusion=conclusion,
        outcome=conclusion.outcome,
        headline=HEADLINES[conclusion.outcome],
        figures=figures,
        why=why,
        caveats=list(_caveats(conclusion, comparison)),
        on_shipping=_on_shipping(as_reviewed or conclusion),
        next_step=_what_to_look_at(as_reviewed or conclusion, comparison, excused),
        how_to_read=list(_how_to_read(conclusion)),
        as_reviewed=as_reviewed,
    )


def reviewed_words(as_reviewed: Conclusion | None) -> str:
    """Return `As reviewed: B is better: F1 ...`, or nothing for None."""
    if as_reviewed is None:
        return ""
    return f"As reviewed: {in_short(as_reviewed)}, with what is marked noise counted as right."


def in_short(conclusion: Conclusion | RunSummary) -> str:
    """Return the headline with the main figure, and no reasons."""
    if isinstance(conclusion, RunSummary):
        return f"{_passes(conclusion.score)}: {_run_figures(conclusion.score)}"
    figures = f": {measure_words(conclusion.measure)}" if conclusion.measure else ""
    return HEADLINES[conclusion.outcome] + figures


def _measure_name(measure: Measure) -> str:
    return _MEASURES.get(measure.scale.name, measure.scale.name)


def measure_words(measure: Measure) -> str:
    """Return `F1 fell from 0.92 to 0.88 (-0.04, 95% range -0.05 to -0.03)`."""
    return f"{_measure_name(measure)} {_move_with_range(measure)}"


def _move(measure: Measure, a: str, b: str) -> str:
    if not (measure.broke or measure.fixed):
        return f"is {a} in both runs"
    verb = "went" if a == b else "rose" if measure.b > measure.a else "fell"
    return f"{verb} from {a} to {b}"


def _move_with_range(measure: Measure) -> str:
    if measure.scale.is_share:
        # Enough digits that nothing which is not 0 reads as 0.
        smallest = min((abs(x) for x in measure.difference if x), default=1)
        digits = next((n for n in (2, 3) if round(smallest, n)), 4)
        a, b = f"{measure.a:.{digits}f}", f"{measure.b:.{digits}f}"
        change, low, high = (f"{x:+.{digits}f}" for x in measure.difference)
    else:
        a, b = number(measure.a), number(measure.b)
        change, low, high = (f"{x:+.3g}" for x in measure.difference)
    direction = "; lower is better" if measure.scale.lower_is_better else ""
    if not (measure.broke or measure.fixed):
        return _move(measure, a, b)
    if measure.cases < FLIPS_NEEDED:  # so few that happen to be alike would look certain
        return f"{_move(measure, a, b)} ({change}{direction})"
    return f"{_move(measure, a, b)} ({change}, 95% range {low} to {high}{direction})"


def _figures(conclusion: Conclusion, comparison: Comparison) -> str:
    """Give the measure, and the harness's own figure wherever that is another."""
    measure = conclusion.measure
    assert measure is not None
    own = next((one for one in conclusion.harness if one.scale == measure.scale), None)
    if own is None or _from_to(own) == _from_to(measure):
        others = [_from_to(one) for one in conclusion.harness if one is not own]
        name = "F1 against the truth" if measure.scale.name == F1 else _measure_name(measure)
        return "; ".join([f"{name} {_move_with_range(measure)}", *filter(None, [few(others)])])
    is_corrected = any(group.kind is Disagreement.FAILED_OLD_TRUTH for group in comparison.disputes)
    harmless = "formatting or corrected labels" if is_corrected else "formatting"
    if not (measure.broke or measure.fixed):
        return f"{_from_to(own)}, all of it {harmless}"
    return f"{_from_to(own)}; without {harmless}, {measure_words(measure)}"


def _from_to(measure: Measure) -> str:
    """Return `exact_match fell from 1.00 to 0.25`."""
    a, b = (f"{x:.2f}" if measure.scale.is_share else number(x) for x in (measure.a, measure.b))
    return f"{_measure_name(measure)} {_move(measure, a, b)}"


def metric_name(metric: MetricChange) -> str:
    """Return the name of a field, grade or check, as a sentence needs it."""
    if metric.grade:
        return _MEASURES[OVERALL] if metric.grade == OVERALL else metric.grade
    return f"check {metric.check}" if metric.path is None else metric.path or "the output"


def _reasons(conclusion: Conclusion, comparison: Comparison) -> Iterator[str]:
    measure, outcome = conclusion.measure, conclusion.outcome
    assert measure is not None
    # The measure's own grade has just been given.
    lost, won = (
        [one for one in metrics if one.grade != measure.scale.name or outcome is Outcome.MIXED]
        for metrics in (conclusion.lost, conclusion.won)
    )
    if outcome in (Outcome.BETTER, Outcome.WORSE):
        along, against = (won, lost) if outcome is Outcome.BETTER else (lost, won)
        if along and along[0].path:
            lead = "Mostly" if _is_most(along[0], conclusion) else "Most of all in"
            yield f"{lead} {metric_name(along[0])}, which {_moves(along[0], comparison)}."
        else:
            fell, rose = measure.broke, measure.fixed
            if measure.scale.lower_is_better:
                fell, rose = rose, fell
            yield f"It fell in {count(fell, 'case')} and rose in {rose:,}."
            if outcome is Outcome.WORSE and (cause := _largest_cause(comparison)):
                yield f"The main cause is {_cause_words(cause)}."
        if against:
            yield f"But {_moved(against, comparison)}"
    elif outcome is Outcome.MIXED:
        sentences = [_moved(metrics, comparison) for metrics in (lost, won) if metrics]
        yield ("But " if lost else "On its own, ") + sentences[0]
        yield from (f"And {sentence}" for sentence in sentences[1:])
        if not lost and Status.REGRESSED in comparison.counts:
            yield _single_cases(comparison, conclusion)
    else:
        yield _single_cases(comparison, conclusion)
        if conclusion.shared < FLIPS_NEEDED:
            yield f"With under {FLIPS_NEEDED} cases, any change could be chance."
        elif 0 < (moved := measure.broke + measure.fixed) < FLIPS_NEEDED:
            yield f"The score changed in only {count(moved, 'case')}, which could be chance."


def _is_most(field: MetricChange, conclusion: Conclusion) -> bool:
    """Whether the field holds over half of all breaks or, if it was won, of all fixes."""
    fields = [one for one in conclusion.metrics if one.path is not None]
    if field.is_loss:
        return 2 * field.broke > sum(one.broke for one in fields)
    return 2 * field.fixed > sum(one.fixed for one in fields)


def _largest_cause(comparison: Comparison) -> Cause | None:
    losses = [c for c in comparison.causes if c.status in (Status.REGRESSED, Status.ERROR)]
    return max(losses, key=lambda one: len(one.members), default=None)


def _cause_words(cause: Cause) -> str:
    where = f" in {cause.pattern}" if cause.pattern else ""
    return f'"{cause.plain_reason}"{where} ({count(len(cause.members), "case")})'


def _moved(metrics: list[MetricChange], comparison: Comparison) -> str:
    first, *others = metrics
    text = f"{metric_name(first)} is {'worse' if first.is_loss else 'better'}"
    text += f": it {_moves(first, comparison)}."
    if others:
        text += (
            f" So {'is' if len(others) == 1 else 'are'} {few(list(map(metric_name, others)), 3)}."
        )
    return text


def _moves(metric: MetricChange, comparison: Comparison) -> str:
    if not metric.is_loss:
        return f"was fixed in {count(metric.fixed, 'case')} and broke in {metric.broke:,}"
    text = f"broke in {count(metric.broke, 'case')} and was fixed in {metric.fixed:,}"
    found = commonest(moved_values(comparison, metric))
    if not found or 3 * found[2] < metric.broke:
        return text
    _, actual, times = found
    named: dict[str, str] = {EMPTY: "was left empty", VARIOUS: "should have been empty"}
    return f"{text}; {times:,} times it {named.get(actual, f'became {actual}')}"


def _single_cases(comparison: Comparison, conclusion: Conclusion) -> str:
    counts, chance = comparison.counts, conclusion.chance
    if chance and (chance.broke or chance.varies):
        beyond = [case for case in comparison.moved() if case.key not in chance.cases]
        regressed = sum(case.status is Status.REGRESSED for case in beyond)
        return f"{count(regressed, 'case') if regressed else 'No case'} regressed beyond chance."
    if not (regressed := counts.get(Status.REGRESSED, 0)):
        return "No case regressed."
    text = f"Still, something broke in {count(regressed, 'case')}."
    if (cause := _largest_cause(comparison)) and cause.regressions > 1:
        text += f" The main cause is {_cause_words(cause)}"
        is_lost = any(metric.path == cause.pattern for metric in conclusion.lost)
        text += "." if is_lost or not cause.pattern else ", yet that field is not clearly worse."
    return text


def blind_words(spot: BlindSpot) -> str:
    """Say why a check cannot be judged."""
    share = f"{spot.cases:,} of {count(spot.of, 'case')}"
    where = "" if spot.check == DEFAULT_CHECK else f"in {spot.check}, "
    match spot.kind:
        case Blindness.UNSCORED:
            return f"{where}nothing can judge {share}"
        case Blindness.FAILED_IN_A:
            return f"{where}{share} failed in A and did not pass in B"
        case Blindness.NOT_IN_A:
            return f"{where}{share} are not in A and did not pass in B"
        case Blindness.NOTHING_RIGHT:
            return f"{where}outputs changed and nothing in either run is right"
        case Blindness.ALL_IGNORED:
            return f"{where}every field is ignored"
        case Blindness.OTHER_EXPECTED:
            return f"{where}the runs expect different values in {share}"
        case Blindness.FEW_PAIRED:
            return f"the runs have only {share} in common"


def unjudged_words(grade: UnjudgedGrade) -> str:
    """Say why a grade's fall could not have been seen."""
    cases = count(grade.cases, "case")
    if grade.is_gone:
        return f"B lacks the grade {grade.name}, which A has in {cases}"
    return f"{grade.name} moved far in {cases}, and nothing says whether more of it is better"


def _why_it_cannot_tell(conclusion: Conclusion) -> str:
    if conclusion.a_is_reference:
        return "with no ground truth and no grades, B can only be set against A"
    if not conclusion.blind_spots:
        return "no case that both runs have could be judged"
    first, *others = sorted(conclusion.blind_spots, key=lambda spot: bool(spot.check))
    more = f", and {count(len(others), 'more check')} cannot be judged" if others else ""
    return blind_words(first) + more


def _what_was_seen(conclusion: Conclusion, comparison: Comparison) -> str:
    if conclusion.a_is_reference:
        differing = sum(comparison.counts.get(s, 0) for s in (Status.REGRESSED, Status.UNSURE))
        return (
            f"It differs by more than noise in {differing:,} of {count(conclusion.shared, 'case')}."
        )
    if conclusion.measure and comparison.by_check.keys() - {
        spot.check for spot in conclusion.blind_spots
    }:
        leaning = _LEANINGS[conclusion.leaning]
        return f"In what can be judged, {leaning}: {_figures(conclusion, comparison)}."
    figures = few(list(map(_from_to, conclusion.harness)))
    return f"By the harness, {figures}." if figures else ""


def _bias(conclusion: Conclusion) -> Iterator[str]:
    bias, measure = conclusion.bias, conclusion.measure
    if not (bias and measure):
        return
    if bias.without.measure is None:
        yield "every label was taken from B's values, which favours B"
        return
    without = bias.without.measure.difference.value
    if gain := round(measure.difference.value - without, 3):
        yield (
            f"{gain:+.3f} of the difference comes from labels taken from B's values, in"
            f" {count(bias.cases, 'case')}; without them it is"
            f" {without:+.3f} ({bias.without.outcome.replace('_', ' ')})"
        )


def _doubted_moves(conclusion: Conclusion, comparison: Comparison) -> Iterator[str]:
    for metric in conclusion.lost + conclusion.won:
        doubted, moved = doubted_values(comparison, metric)
        if 2 * doubted > moved:
            run, moves = ("A", "breaks") if metric.is_loss else ("B", "fixes")
            yield (
                f"evaltui is unsure of {run}'s value in {doubted:,} of the {moved:,} {moves}"
                f" of {metric_name(metric)}"
            )


def _caveats(conclusion: Conclusion, comparison: Comparison) -> Iterator[str]:
    if (chance := conclusion.chance) and chance.not_reruns:
        yield f"nothing counts as chance: {not_reruns_words(chance.not_reruns)}"
    yield from _bias(conclusion)
    yield from _doubted_moves(conclusion, comparison)
    for field in comparison.labels:
        if found := field.collapse:
            yield (
                f'B nearly always gives one label: {label(field.pattern)} is "{found.label}"'
                f" in {found.times[1]:,} of {found.total:,} (A: {found.times[0]:,})"
            )
    measured = conclusion.measure.cases if conclusion.measure else 0
    left_out = {
        "only A has": conclusion.only_in_a,
        "only B has": conclusion.only_in_b,
        "have no score": conclusion.shared - measured if measured else 0,
    }
    if parts := [f"{cases:,} that {why}" for why, cases in left_out.items() if cases]:
        yield f"the score rests on {count(measured, 'case')}, and leaves out {few(parts)}"
    shared = [(case.a, case.b) for case in comparison.cases.values() if case.a and case.b]
    failed_a, failed_b = (
        sum(pair[run].failures > 0 and not pair[run].passed for pair in shared) for run in (0, 1)
    )
    if failed_a or failed_b:
        failed = f"{count(failed_b, 'case')} in B and {failed_a:,} in A"
        yield f"{failed} gave no usable output, and count as wrong"
    explained = chance.cases if chance else frozenset()
    unsure = [c for c in comparison.moved() if c.status is Status.UNSURE and c.key not in explained]
    if doubted := sum(case.is_in_doubt for case in unsure):
        yield f"evaltui cannot tell whether {count(doubted, 'case')} got worse"
    if others := len(unsure) - doubted:
        yield f"evaltui cannot tell whether B is right in {count(others, 'case')}"
    yield from map(unjudged_words, conclusion.unjudged_grades)
    if disputed := comparison.disputed_cases:
        yield f"the grader and evaltui disagree on {count(disputed, 'case')}"


def _on_shipping(conclusion: Conclusion) -> str:
    """Say what the conclusion means for putting B in A's place."""
    lost, won = (few(list(map(metric_name, side)), 3) for side in (conclusion.lost, conclusion.won))
    match conclusion.outcome:
        case Outcome.CANNOT_TELL:
            return "This comparison cannot say whether B is safe to ship."
        case Outcome.WORSE:
            return "These results speak against shipping B."
        case Outcome.BETTER if lost:
            return f"These results speak for shipping B, if you can accept the loss in {lost}."
        case Outcome.BETTER:
            return "These results speak for shipping B."
        case Outcome.MIXED if lost and won:
            return f"B is a trade: ship it only if the gain in {won} is worth the loss in {lost}."
        case Outcome.MIXED if lost:
            return f"B shows no clear gain, and shipping it means accepting the loss in {lost}."
        case Outcome.MIXED:
            return f"The only clear reason to ship B is the gain in {won}."
        case Outcome.NO_CLEAR_CHANGE:
            return "The scores give no clear reason to prefer either run."


def _what_to_look_at(conclusion: Conclusion, comparison: Comparison, excused: Set[CaseKey]) -> str:
    """Name what to read. On real runs nearly every case has a broken value, which is too many."""
    if conclusion.outcome in (Outcome.CANNOT_TELL, Outcome.WORSE) or conclusion.lost:
        return ""
    settled = {*excused, *(conclusion.chance.cases if conclusion.chance else ())}
    counts = Counter(case.status for case in comparison.moved() if case.key not in settled)
    regressed, failed, lacking = (
        counts.get(status, 0) for status in (Status.REGRESSED, Status.ERROR, Status.REMOVED)
    )
    parts = []
    if regressed > _FEW_ENOUGH_TO_READ:
        parts.append("the main causes")
    elif regressed:
        parts.append(f"the {count(regressed, 'case')} in which something broke")
    if failed:
        parts.append(f"the {count(failed, 'case')} that B failed on")
    if lacking:
        parts.append(f"the {count(lacking, 'case')} that B lacks")
    return f"Before shipping B, look at {few(parts)}." if parts else ""


def _explained(measure: str) -> str:
    own_grade = f"{measure} is the eval's own grade, averaged over the cases."
    return _MEASURES_EXPLAINED.get(measure, own_grade)


def _how_to_read(conclusion: Conclusion) -> Iterator[str]:
    if (measure := conclusion.measure) is None or conclusion.a_is_reference:
        return
    yield _explained(measure.scale.name)
    if measure.broke or measure.fixed:
        text = "The 95% range is where the true change is likely to lie"
        _, low, high = measure.difference
        if measure.direction:
            yield f"{text}; it leaves out 0, so chance is an unlikely explanation."
        elif low <= 0 <= high:
            yield f"{text}; it takes in 0, so the change may be chance."
        else:
            yield f"{text}, but too few cases moved to rely on it."


def _one_run_view(summary: RunSummary, run: Comparison) -> ConclusionView:
    """No sentence of it may speak of a baseline."""
    score, how_to_read = summary.score, []
    if score.mean is not None and score.scale.name != OVERALL:
        how_to_read.append(_explained(score.scale.name))
    if score.cases:
        how_to_read.append(
            "The 95% range is where the pass rate on more such cases is likely to lie."
        )
    return ConclusionView(
        conclusion=summary,
        outcome=None,
        headline=_passes(score),
        figures=_run_figures(score),
        why=_weakest(summary, run),
        caveats=list(_one_run_caveats(summary, run)),
        on_shipping="",
        next_step="A case passes only as a whole: one wrong field is enough to fail it.",
        how_to_read=how_to_read,
    )


def _passes(score: RunScore) -> str:
    if not score.cases:
        return "No case can pass or fail"
    verb = "passes" if 1 in (score.passes, score.cases) else "pass"
    return f"{score.passes:,} of {count(score.cases, 'case')} {verb}"


def _run_figures(score: RunScore) -> str:
    """Return `57% (95% range 51% to 62%), F1 0.91`."""
    parts = []
    if rate := wilson(score.passes, score.cases):
        value, low, high = map(_percent, rate)
        parts.append(f"{value} (95% range {low} to {high})")
    if score.mean is not None and score.scale.name != OVERALL:
        direction = " (a low value is good)" if score.scale.lower_is_better else ""
        parts.append(" ".join(main_score(score)) + direction)
    return ", ".join(parts) or "give --truth PATH, --map expected=KEY or --map grade=KEY"


def main_score(score: RunScore) -> tuple[str, str]:
    """Return the name and the value of a run's main score."""
    scale, mean = score.scale, score.mean
    value = score_text(mean) if scale.is_share and mean is not None else number(mean)
    return "F1" if scale.name == F1 else scale.name, value


def _percent(share: float) -> str:
    """Round so that only all is 100%, and only none is 0%."""
    share = round(share, 9)
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else abs(share):.0%}"


def _weakest(summary: RunSummary, comparison: Comparison) -> str:
    if (field := next((one for one in summary.metrics if one.path), None)) is None:
        return ""
    text = f"Weakest is {field.path}, wrong in {count(field.broke, 'case')}"
    found = commonest(moved_values(comparison, field))
    if found and found[2] > 1 and 3 * found[2] >= field.broke:
        named: dict[str, str] = {EMPTY: "is empty", VARIOUS: "should be empty"}
        text += f"; {found[2]:,} times it {named.get(found[1], f'is {found[1]}')}"
    return f"{text}."


def _one_run_caveats(summary: RunSummary, comparison: Comparison) -> Iterator[str]:
    for kind, words in _BLIND_IN_ONE_RUN.items():
        if checks := [spot.check for spot in summary.blind_spots if spot.kind is kind]:
            yield words if checks == [DEFAULT_CHECK] else f"in {few(checks)}, {words}"
    counts = comparison.counts
    if failed := counts.get(Status.ERROR):
        yield f"no usable output in {count(failed, 'case')}"
    if missing := summary.missing:
        cases, names = count(len(missing), "truth case"), case_names(missing)
        yield f"the figures leave out {cases} that the run lacks: {names}"
    if unscored := counts.get(Status.UNSCORED):
        yield f"the figures leave out {count(unscored, 'case')} that nothing can pass or fail"
    if unsure := counts.get(Status.UNSURE):
        yield f"the passes include {count(unsure, 'case')} that evaltui is unsure of"
    if disputed := comparison.disputed_cases:
        yield f"the grader and evaltui disagree on {count(disputed, 'case')}"
    if bias := summary.bias:
        cases = count(bias.cases, "case")
        rest = f"; without them, {in_short(bias.without)}" if bias.without.score.cases else ""
        yield f"labels were taken from this run's values in {cases}{rest}"
    for field in comparison.labels:
        if found := field.collapse:
            yield (
                f"the run nearly always gives one label: {label(field.pattern)} is"
                f' "{found.label}" in {found.times[0]:,} of {found.total:,}'
            )

"""Puts the gate's verdict into words: what fails it, what to do next, what a pass rests on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evaltui.comparison.blind_spots import Blindness, BlindSpot, UnjudgedGrade
from evaltui.comparison.chance import Finding
from evaltui.comparison.conclusion import Conclusion
from evaltui.comparison.gate import (
    Blocker,
    GateResult,
    NothingScored,
    NotReruns,
    Problem,
    Shortfall,
    Significant,
    TooNoisy,
    UnknownCheck,
    Worse,
)
from evaltui.comparison.intervals import FLIPS_NEEDED, mcnemar
from evaltui.comparison.metric_changes import MetricChange
from evaltui.comparison.results import CaseResult, Status
from evaltui.comparison.run_summary import RunSummary
from evaltui.comparison.runs import Comparison
from evaltui.model.display import count
from evaltui.model.errors import suggest
from evaltui.model.paths import label
from evaltui.model.reasons import in_words
from evaltui.review.marks import CaseDecisions
from evaltui.views.cases import case_summary
from evaltui.views.chance import (
    HOW_TO_RERUN,
    finding_name,
    finding_words,
    looks_like_a_rerun,
    not_reruns_words,
    put_down_to_chance,
    too_noisy_words,
)
from evaltui.views.conclusion import blind_words, measure_words, metric_name, unjudged_words
from evaltui.views.diff.excerpts import FIELDS_PER_CASE
from evaltui.views.phrases import few
from evaltui.views.truncation import kinds, split
from evaltui.views.wording import wording_of

_LOOK = "Open the same runs with `evaltui compare`"
_EXCUSE = (
    "mark the case with `evaltui mark A B CASE --as noise` (B is right) or `--as waived` (B is"
    " wrong, and ships anyway)"
)
_FOR_STATUS = {
    Status.REGRESSED: f"{_LOOK}. Fix B, correct the ground truth if that is wrong, or {_EXCUSE}."
    " `evaltui accept A B` waives all that is left.",
    Status.UNSURE: f"{_LOOK}, and see whether B is still right. If it is,"
    " mark the case with `evaltui mark A B CASE --as noise`.",
    Status.ERROR: "Run B's failed cases again, or mend its replies. Waive a failure that is known.",
    Status.REMOVED: "Run B on the cases that it lacks, or waive those dropped on purpose.",
}
_FOR_REAL = "A mark of real stands until B's value changes. Fix B, or mark the case waived."
_FOR_BLINDNESS = {
    Blindness.UNSCORED: "Give them ground truth (is its folder named as the check is?), pass"
    " --truth DIR, or name your harness's score with --map grade=KEY.",
    Blindness.FAILED_IN_A: "Run the baseline again, or compare with a run that succeeded.",
    Blindness.NOT_IN_A: "Run the baseline on these cases too, or waive them.",
    Blindness.NOTHING_RIGHT: "Look at one case with `evaltui compare`: the output or the truth may"
    " be wrapped or mapped wrongly (--map output=KEY), or need your harness's score (--map"
    " grade=KEY).",
    Blindness.OTHER_EXPECTED: "The ids may name other cases in each run: match them with --map"
    " case=KEY. If the labels were changed on purpose, give them with --truth, or run A again.",
    Blindness.FEW_PAIRED: "Run both on the same cases, or name the key that has their ids with"
    " --map case=KEY. Waive the cases that were dropped or added on purpose.",
    Blindness.ALL_IGNORED: "Narrow the rule that sets ignore = true.",
}


class Objection(NamedTuple):
    """Something other than a single case that fails the gate."""

    kind: str
    text: str
    advice: str
    about: str = ""  # the check or grade, where several objections may be of one kind

    @property
    def name(self) -> str:
        """Return a name that is the same in every run, and that no other objection has."""
        return f"{self.kind}: {self.about}" if self.about else self.kind


class BlockingCase(NamedTuple):
    """A case that fails the gate, with a line that says why."""

    status: Status
    word: str
    error: str | None
    line: str


@dataclass(frozen=True)
class GateView:
    """The gate's verdict in words."""

    result: GateResult
    verdict: str
    cases: list[BlockingCase]
    objections: list[Objection]
    advice: list[str]  # about the cases
    rests_on: str
    warnings: list[str]
    chance: str  # what is put down to it
    like_a_rerun: str  # why a rerun would tell, where there is none

    @property
    def next_steps(self) -> list[str]:
        if self.like_a_rerun:
            return [HOW_TO_RERUN]
        return list(dict.fromkeys([one.advice for one in self.objections] + self.advice))

    @property
    def next_lines(self) -> list[str]:
        return [f"next: {step}" for step in self.next_steps]

    def reasons(self, most_cases: int, *, all_errors: bool = True) -> list[str]:
        """Return what fails the gate or, after a pass, what that rests on."""
        if self.result.passed:
            return list(filter(None, [self.chance, f"it rests on {self.rests_on}"]))
        if self.like_a_rerun:
            return [self.like_a_rerun]
        shown, others = split(self.cases, most_cases, errors_on_top=all_errors)
        lines = [*(one.text for one in self.objections), *(case.line for case in shown)]
        if others:
            lines.append(f"and {count(len(others), 'more case')} ({kinds(others)})")
        return lines + ([f"apart from these, {self.chance}"] if self.chance else [])


def gate_view(
    gate: GateResult,
    comparison: Comparison,
    conclusion: Conclusion | RunSummary,
    decides: str,
    decisions_of: Callable[[CaseResult], CaseDecisions],
) -> GateView:
    """Put the gate's result into words. `decides` says what gave the cases their status."""
    chance = conclusion.chance
    measure = conclusion.measure if isinstance(conclusion, Conclusion) else None
    verdict = f"gate {'passed' if gate.passed else 'failed'}"
    if gate.blockers:
        verdict += f" on {count(len(gate.blockers), 'case')}"
    if gate.excused:
        verdict += f" (not counting {gate.excused:,} marked noise or waived)"
    # Only where regressions alone fail it could a rerun turn the gate green.
    may_be_chance = not (gate.passed or gate.problems or (chance and chance.runs_a > 1)) and all(
        _may_be_chance(blocker) for blocker in gate.blockers
    )
    return GateView(
        result=gate,
        verdict=verdict,
        cases=[_blocking_case(one, decisions_of(one.case)) for one in gate.blockers],
        objections=list(map(objection_of, gate.problems)),
        advice=list(dict.fromkeys(map(advice_on, gate.blockers))),
        rests_on=_rests_on(gate, comparison, decides),
        warnings=list(_warnings(gate)),
        chance=put_down_to_chance(chance),
        like_a_rerun=looks_like_a_rerun(measure, comparison.causes) if may_be_chance else "",
    )


def _may_be_chance(blocker: Blocker) -> bool:
    return not blocker.is_marked_real and blocker.case.status is not Status.REMOVED


def _blocking_case(blocker: Blocker, decisions: CaseDecisions) -> BlockingCase:
    case, fields, is_real = blocker
    parts = ["marked real"] if is_real else []
    if case.fingerprint:
        parts.append(case_summary(case))
    alike: dict[tuple[str, str], list[str]] = {}
    for field in fields:
        alike.setdefault((field.pattern, in_words(field.reasons)), []).append(field.path)
    named = [
        f"{pattern}: {why} ({len(paths):,} times)" if paths[1:] else f"{label(paths[0])}: {why}"
        for (pattern, why), paths in alike.items()
    ]
    parts += named[:FIELDS_PER_CASE]
    if others := named[FIELDS_PER_CASE:]:
        parts.append(f"and {len(others)} more")
    line = f"{case.status} {case.key.shown}: {'; '.join(parts + decisions.disagreements)}"
    return BlockingCase(case.status, case.status.value, case.error, line)


def advice_on(blocker: Blocker) -> str:
    """Say what to do about a case that fails the gate."""
    if advice := wording_of(blocker.case).gate_advice:
        return advice
    if blocker.is_marked_real:
        return _FOR_REAL
    return _FOR_STATUS.get(blocker.case.status, f"{_LOOK}. If a case is harmless, {_EXCUSE}.")


def _rests_on(gate: GateResult, comparison: Comparison, decides: str) -> str:
    cases = comparison.cases.values()
    judged = sum(bool(case.is_judged and case.a and case.b and case.b.answered) for case in cases)
    text = f"{judged:,} of {count(len(cases), 'case')}, judged in both runs by {decides}"
    counts = comparison.counts
    statuses = (Status.REGRESSED, Status.ERROR, Status.REMOVED, Status.UNSURE, Status.UNSCORED)
    left = [f"{counts[status]:,} {status}" for status in statuses if status in counts]
    if disputed := comparison.disputed_cases:
        left.append(f"{disputed:,} disputed")
    return f"{text}; it lets through {few(left, 6)}" if left and gate.passed else text


def _warnings(gate: GateResult) -> Iterator[str]:
    if not gate.can_fail:
        yield (
            "no wrong answer can fail this gate: add regressed to fail_on, or set a minimum"
            f" (worse and significant need {FLIPS_NEEDED} cases)"
        )
    for problem in gate.overlooked:
        name = "blind" if isinstance(problem, BlindSpot | UnjudgedGrade | TooNoisy) else "worse"
        yield f"{objection_of(problem).text} (add {name} to fail_on to fail on this)"


def objection_of(problem: Problem) -> Objection:
    """Put into words what fails the gate, and what to do about it."""
    match problem:
        case NothingScored():
            text = "nothing was scored: no case has an output in B, and ground truth or a grade"
            advice = f"If B's calls failed, run it again. {_FOR_BLINDNESS[Blindness.UNSCORED]}"
            return Objection("nothing scored", text, advice)
        case BlindSpot(check, kind):
            text = f"blind: {blind_words(problem)}, so a regression there would not show"
            return Objection("blind", text, _FOR_BLINDNESS[kind], check)
        case UnjudgedGrade(name, _, is_gone):
            table = f'under [grade."{name}"] in evaltui.toml'
            advice = f"Set lower_is_better {table}, or decides = false if it is no grade."
            if is_gone:
                advice = f"Grade B too. To drop it on purpose, set decides = false {table}."
            return Objection("blind", f"blind: {unjudged_words(problem)}", advice, f"grade {name}")
        case Worse(measure, lost):
            parts = [measure_words(measure)] if measure else []
            parts += [
                _metric_words(m) for m in lost if not measure or m.grade != measure.scale.name
            ]
            advice = "Fix B. Cases marked noise or waived do not count towards `worse`."
            return Objection("worse", f"worse: {'; '.join(parts)}", advice)
        case Significant(check, broke, fixed, measure):
            scope = "all checks" if check is None else check
            text = f"{broke} broke and {fixed} fixed is significant (p={mcnemar(broke, fixed):.4f})"
            if measure:
                text = f"{measure_words(measure)}, which is significant"
            advice = "Fix B: no mark excuses this test."
            return Objection("significant", f"{scope}: {text}", advice, check or "")
        case Finding():
            advice = (
                "Fix B, or review the cases in which it broke and mark those that are harmless."
            )
            return Objection(
                "beyond chance",
                f"beyond chance: {finding_words(problem)}",
                advice,
                finding_name(problem, ", ".join),
            )
        case NotReruns(names):
            advice = "Give only runs of the same model and prompt as reruns."
            return Objection("no rerun", f"no rerun: {not_reruns_words(names)}", advice)
        case TooNoisy(chance, must_catch):
            text, advice = too_noisy_words(chance, must_catch)
            return Objection("cannot tell", f"cannot tell: {text}", advice)
        case Shortfall():
            return _shortfall(problem)
        case UnknownCheck(check):
            text = f"{check}: has a minimum score, but neither run holds that check"
            return Objection("minimum", text, "Mend its name under [gate.minimum].", check)


def _shortfall(problem: Shortfall) -> Objection:
    check, score, minimum, value, lower_is_better, known = problem
    about = f"{check}: {score}"
    if value is None:
        names = [one for one in known if not one.startswith("grade.")]
        advice = (
            f"Mend [gate.minimum]. {suggest(score, names)}" if names else "Give it ground truth."
        )
        text = f"{check}: nothing was scored for {score}, which has a minimum"
        return Objection("minimum", text, advice, about)
    text = f"{check}: {score} is {value:.3f}, {'over' if lower_is_better else 'under'} {minimum:g}"
    return Objection("minimum", text, "Fix B, or change the figure under [gate.minimum].", about)


def _metric_words(metric: MetricChange) -> str:
    broke = count(metric.broke, "case")
    return f"{metric_name(metric)} broke in {broke} and was fixed in {metric.fixed:,}"

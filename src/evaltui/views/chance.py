"""Says what reruns show: what is chance, what is beyond it, and what each of them gave."""

from collections.abc import Callable, Iterator
from math import ceil

from evaltui.comparison.causes import Cause
from evaltui.comparison.chance import Chance, Finding, Kind
from evaltui.comparison.intervals import ALPHA, FLIPS_NEEDED, holm, mcnemar
from evaltui.comparison.measure import Measure
from evaltui.comparison.results import AttemptResult, CaseResult, Status
from evaltui.comparison.runs import Comparison
from evaltui.model.display import count, shorten
from evaltui.model.paths import label
from evaltui.model.reasons import in_words
from evaltui.views.causes import brief
from evaltui.views.phrases import few, number, p_words

_MOST_RUNS = 10  # on each side, that are worth proposing
_VALUES_PER_RERUN = 3
HOW_TO_RERUN = "Run A again, and pass that run as --rerun-a PATH to tell chance from a regression."


def put_down_to_chance(chance: Chance | None) -> str:
    """Say what chance explains, and what fall would have been caught. It may be nothing."""
    if chance is None or chance.not_reruns or not (chance.broke or chance.varies):
        return ""
    moves = _moves(chance)
    if (fall := chance.would_catch) is None:
        return f"{moves} in values that vary between runs of A. Any other regression counts."
    return (
        f"{moves} by chance; about {chance.expected_regressions:,.0f} break between reruns of A."
        f" A fall of {_fall(chance, fall)} would be caught."
    )


def split_causes(
    comparison: Comparison, causes: list[Cause], chance: Chance | None
) -> tuple[list[Cause], list[Cause]]:
    """Return the causes that chance does not explain, noise among them, and then those it does."""
    if chance is None or not chance.varies:
        return causes, []
    own: list[Cause] = []
    by_chance: list[Cause] = []
    for cause in causes:
        is_own = cause.status is Status.NOISE or chance.is_beyond(cause, comparison)
        (own if is_own else by_chance).append(cause)
    return own, by_chance


def fold_line(chance: Chance) -> str:
    """Return the line that stands for all that chance explains."""
    return f"by chance, as in a rerun: {_moves(chance)}"


def finding_name(finding: Finding, say: Callable[[list[str]], str] = in_words) -> str:
    """Name what got worse. `say` words the reasons."""
    kind, name, reasons, check = finding.tested
    names = {
        Kind.MEASURE: "the measure",
        Kind.FIELD: label(name),
        Kind.CAUSE: f"{label(name)}: {say(sorted(reasons))}",
        Kind.GRADE: f"grade {name}",
        Kind.FAILED_CALLS: "failed calls",
    }
    return names[kind] if check is None else f"{names[kind]} in {check}"


def finding_words(finding: Finding) -> str:
    """Say what got worse, and why that is no chance."""
    name, cases = finding_name(finding), count(len(finding.cases), "case")
    if finding.p_value is None:
        return f"{name} broke in {cases}, and never varies between runs of A"
    how = f"broke in {cases}" if finding.cases else "is worse over all the runs"
    return f"{name} {how}, more than reruns would ({p_words(finding.p_value)})"


def not_reruns_words(names: list[str]) -> str:
    """Say which reruns are none."""
    verb = "differs" if len(names) == 1 else "differ"
    return f"{few(names)} {verb} from the run it should repeat by more than chance"


def too_noisy_words(chance: Chance, must_catch: float) -> tuple[str, str]:
    """Say that a fall would be missed, and how many more cases or reruns would do."""
    spread, fall = chance.spread, chance.would_catch or 0
    text = (
        f"the runs of A differ so much that a fall of {_fall(chance, must_catch)} would probably"
        f" be missed; the smallest that is caught is {_fall(chance, fall)}"
    )
    cases = spread.cases
    while spread.smallest_fall(chance.runs_a, chance.runs_b, cases) > must_catch:
        cases = ceil(1.05 * cases)
    ways = [f"{count(cases - spread.cases, 'more case')}"]
    for runs in range(2, _MOST_RUNS + 1):
        runs_a, runs_b = max(runs, chance.runs_a), max(runs, chance.runs_b)
        if spread.smallest_fall(runs_a, runs_b) <= must_catch:
            ways.append(f"{runs_a} runs of A and {runs_b} of B")
            break
    return text, f"It takes {', or '.join(ways)}. Or raise must_catch under [gate]."


def looks_like_a_rerun(measure: Measure | None, causes: list[Cause]) -> str:
    """Say so if many cases got worse, about as many got better, and no cause is one-sided."""
    if measure is None or measure.direction or min(measure.broke, measure.fixed) < FLIPS_NEEDED:
        return ""
    one_sided = holm([mcnemar(c.regressions, c.undone) for c in causes if c.regressions > c.undone])
    if mcnemar(measure.broke, measure.fixed) < ALPHA or any(one_sided):
        return ""
    return (
        f"{count(measure.broke, 'case')} got worse and {measure.fixed:,} got better,"
        " which is what two runs of one model and prompt look like"
    )


def rerun_lines(case: CaseResult) -> Iterator[str]:
    """Yield what each rerun gave, with the fields that moved first."""
    if case.reruns is None:
        return
    moved = {field.key for field in case.fields if field.fingerprint}
    for side, attempts in (("A", case.reruns.a), ("B", case.reruns.b)):
        for attempt in attempts:
            if attempt.rerun:
                yield f"rerun of {side}, {attempt.rerun}: {_gave(attempt, moved)}"


def _gave(attempt: AttemptResult, moved: set[str]) -> str:
    result = attempt.result
    if attempt.has_failed:
        return shorten(result.failure or str(result.mishaps[0]), 100)
    off = sorted(attempt.off, key=lambda value: value.key not in moved)
    parts = [f"{label(value.key)} {brief(value.actual)}" for value in off[:_VALUES_PER_RERUN]]
    if others := off[_VALUES_PER_RERUN:]:
        parts.append(f"{len(others):,} more wrong")
    parts += [f"{grade.name} {number(grade.value)}" for grade in result.grades if grade.decides]
    return ", ".join(parts if off or not result.is_right else ["right", *parts]) or "no truth"


def _fall(chance: Chance, share: float) -> str:
    """Round up, so that no more is promised than holds."""
    if chance.spread.unit != 1:
        return f"{ceil(share * 100 - 1e-9)}%"
    digits = 2 if share >= 0.01 else 3
    return f"{ceil(share * 10**digits - 1e-9) / 10**digits:.{digits}f}"


def _moves(chance: Chance) -> str:
    were = "was" if chance.fixed == 1 else "were"
    return f"{count(chance.broke, 'case')} broke and {chance.fixed:,} {were} fixed"

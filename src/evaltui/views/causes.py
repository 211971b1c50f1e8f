"""Puts causes and disputes into words, with the values that their fields mostly hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from evaltui.comparison.causes import Cause, ValueCount, tally
from evaltui.comparison.grades import DisputeGroup
from evaltui.comparison.results import NEEDS_DECISION, CaseResult, FieldChange, Status
from evaltui.model.display import count, shorten
from evaltui.model.paths import label
from evaltui.model.reasons import in_words
from evaltui.model.records import OVERALL
from evaltui.model.values import Json, is_empty, to_json
from evaltui.scoring.grades import Disagreement
from evaltui.views.phrases import few
from evaltui.views.wording import Wording, wording_of

_LENGTH = 26  # so that two values fit a line of a small screen


# These stand where there is no one value to show. A text cannot be taken for them: it has quotes.
VARIOUS, EMPTY = "various", "nothing"


@dataclass(frozen=True, eq=False)
class CauseView:
    """A cause in words."""

    cause: Cause
    words: Wording

    @property
    def status(self) -> Status:
        return self.cause.status

    @property
    def word(self) -> str:
        return self.words.statuses[self.status]

    @property
    def needs_decision(self) -> bool:
        return self.status in NEEDS_DECISION

    @property
    def cases(self) -> int:
        return len(self.cause.members)

    @property
    def title(self) -> str:
        """Return its path and reason, as in `/trial_id: different number`."""
        cause, reason = self.cause, self.cause.plain_reason
        if cause.status is Status.IMPROVED and cause.fields:
            reason = fixed_words(reason)
        elif cause.status is Status.UNSURE and cause.fixes:  # the overview counts these as fixed
            reason += f" (A was wrong in {count(cause.fixes, 'case')})"
        elif cause.undone:
            reason += f" (fixed in {count(cause.undone, 'other case')})"
        return f"{label(cause.pattern)}: {reason}" if cause.fields else reason

    @property
    def checks(self) -> str:
        """Return its check's name, or how many checks it has."""
        checks = self.cause.checks
        return checks[0] if len(checks) == 1 else count(len(checks), "check")

    @cached_property
    def values(self) -> str:
        """Return its commonest change of value. A list's order, or a fence around it, has none."""
        if any(own[0].values.is_container for own in self.cause.members.values() if own):
            return ""
        values = self.cause.values
        if len(values) > 1 and all(is_empty(one.actual) for one in values):
            return ""  # the reason says as much
        return change_words(values, self.words, of_a=self.status is Status.IMPROVED)


def fixed_words(reason: str) -> str:
    """Say that A had this error, and B has not."""
    return f"fixed (was: {reason})"


def in_review_order(causes: Iterable[Cause], mark_of: Callable[[Cause], str | None]) -> list[Cause]:
    """Sink what is marked real to just above the noise, and what was excused to the end."""

    def place(cause: Cause) -> int:
        if mark := mark_of(cause):
            return 1 if mark == "real" else 3
        return 2 if cause.status is Status.NOISE else 0

    return sorted(causes, key=place)


def brief(value: Json, length: int = _LENGTH) -> str:
    """Return a value as short JSON."""
    if is_empty(value):
        return EMPTY
    return (
        to_json(shorten(value, length)) if type(value) is str else shorten(to_json(value), length)
    )


def commonest(values: Sequence[ValueCount]) -> tuple[str, str, int] | None:
    """Return the commonest expected and actual value, and how often they occur.

    One side is VARIOUS where the other alone recurs far more often than any pair.
    """
    if not values:
        return None
    pairs: Counter[tuple[str, str]] = Counter()
    actuals: Counter[str] = Counter()
    unwanted = sum(times for expected, _, times in values if is_empty(expected))
    for expected, actual, times in values:
        pairs[_name(expected), _name(actual)] += times
        actuals[_name(actual)] += times
    shown = {_name(value): value for pair in values for value in pair[:2]}
    ((expected, actual), times), (everywhere, in_all) = (
        pairs.most_common(1)[0],
        actuals.most_common(1)[0],
    )
    # Where nothing at all is expected, an example says more.
    if 3 * in_all <= unwanted < pairs.total():
        return EMPTY, VARIOUS, unwanted
    if in_all >= 2 * times or (everywhere == EMPTY and in_all > times):
        return VARIOUS, brief(shown[everywhere]), in_all
    return (*_apart(shown[expected], shown[actual]), times)


def _name(value: Json) -> str:
    return EMPTY if is_empty(value) else to_json(value)


def _apart(one: Json, other: Json) -> tuple[str, str]:
    """Show long texts that start alike from near where they part."""
    if type(one) is type(other) is str and max(len(one), len(other)) > _LENGTH:
        start = next((n for n, (x, y) in enumerate(zip(one, other, strict=False)) if x != y), None)
        start = min(len(one), len(other)) if start is None else start
        if start > _LENGTH // 2:
            one, other = ("…" + text[start - _LENGTH // 3 :] for text in (one, other))
    return brief(one), brief(other)


def change_words(values: Sequence[ValueCount], words: Wording, *, of_a: bool) -> str:
    """Give the commonest pair of values: `expected "swe", B gave "sv" (22 times)`."""
    if not (found := commonest(values)):
        return ""
    expected, actual, times = found
    if expected == actual:
        return ""
    gave = "A gave" if of_a else words.gave
    if expected == VARIOUS:
        text = f"{gave} {actual}"
    else:
        text = f"expected {expected}, {gave} {'a value' if actual == VARIOUS else actual}"
    if times > 1:
        return f"{text} ({times:,} times)"
    return f"e.g. {text}" if len(values) > 1 else text


def field_values(field: FieldChange, words: Wording) -> str:
    """Say what became of one field's value."""
    if field.values.is_container:
        return ""
    of_a = field.change is Status.IMPROVED
    return change_words(tally([field], of_a=of_a), words, of_a=of_a)


def dispute_line(case: CaseResult) -> str:
    """Say how the grader and evaltui disagree on a case, or return nothing if they agree."""
    if (dispute := case.dispute) is None:
        return ""
    what = wording_of(case).disputed_case.format(run="B" if case.b and case.b.dispute else "A")
    return _disputed(dispute.kind, dispute.grade, what, list(dispute.reasons))


def dispute_heading(group: DisputeGroup, words: Wording) -> str:
    """Say how the grader and evaltui disagree on a group of cases."""
    size = len(group.cases)
    if group.kind is Disagreement.FAILED_NOISE and group.moved == size and group.moved_in_all > 1:
        verb = "fell" if group.run == "b" else "rose"
        return (
            f"{group.grade} {verb} on {count(group.moved_in_all, 'case')};"
            f" {size:,} of them differ{'s' * (size == 1)} only in {_few_reasons(group.reasons)}"
        )
    what = words.disputed_cases.format(cases=count(size, "case"), run=group.run.upper())
    return _disputed(group.kind, group.grade, what, group.reasons)


def _few_reasons(reasons: list[str]) -> str:
    return few([in_words([reason]) for reason in reasons], 3)


def _disputed(kind: Disagreement, grade: str, what: str, reasons: list[str]) -> str:
    grader = "the harness" if grade == OVERALL else grade
    match kind:
        case Disagreement.PASSED_WRONG:
            return f"{grader} passed {what}, but evaltui finds an error: {_few_reasons(reasons)}"
        case Disagreement.FAILED_RIGHT:
            return f"{grader} failed {what}, but evaltui finds nothing wrong"
        case Disagreement.FAILED_NOISE:
            return f"{grader} failed {what} for {_few_reasons(reasons)} alone"
        case Disagreement.FAILED_OLD_TRUTH:
            return f"{grader} failed {what} against an expected value since corrected"

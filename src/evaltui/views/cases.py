"""Says why a case has its status, and what else is known of it."""

from collections.abc import Callable, Iterable, Iterator

from evaltui.comparison.calls import describe
from evaltui.comparison.causes import grades_moved, whole_case_reason
from evaltui.comparison.results import CaseResult, FieldChange, Status
from evaltui.model.display import count, shorten
from evaltui.model.paths import label
from evaltui.model.reasons import EXACT, WRONG, in_words
from evaltui.review.session import Review
from evaltui.views.causes import dispute_line, fixed_words
from evaltui.views.chance import rerun_lines
from evaltui.views.changes import conflict_line
from evaltui.views.phrases import number
from evaltui.views.wording import wording_of

_Say = Callable[[Iterable[str]], str]
FUZZY_MISSES = "a fuzzy match would miss this error"


def case_summary(case: CaseResult, say: _Say = in_words) -> str:
    """Say in one line why the case has its status. `say` words the reasons."""
    status = case.status
    moved = [field for field in case.fields if field.change is status and field.fingerprint]
    if case.status is Status.ERROR:
        text = shorten(case.error or "", 300)
    elif case.fingerprint and case.grade_moves:
        parts = (
            grades_moved(case),
            fields_summary(moved, say) if moved else "",
            describe(case.last_call),
        )
        text = "; ".join(filter(None, parts))
    elif case.fingerprint and status is Status.CHANGED and case.a and not case.a.failures:
        text = whole_case_reason(case)
    elif case.fingerprint:
        text = {
            Status.REMOVED: "B lacks this case",
            Status.ADDED: "A lacks this case",
            Status.UNSCORED: "no ground truth",
        }.get(case.status) or f"A failed ({shorten(case.a.failure or '', 300) if case.a else ''})"
    elif case.status is Status.NOISE:
        text = say(dict.fromkeys(reason for field in moved for reason in field.reasons))
    elif moved:
        text = fields_summary(moved, say)
    else:
        still = [field for field in case.fields if field.b.verdict is WRONG]
        text = (
            fields_summary(still, say)
            if still
            else "failed in both"
            if case.b and case.b.failure
            else ""
        )
    return "; ".join(filter(None, (text, repeats(case))))


def fields_summary(fields: list[FieldChange], say: _Say = in_words) -> str:
    """Name the first of these fields with its reasons, and count the others."""
    first = fields[0]
    reasons = say(first.reasons)
    what = fixed_words(reasons) if first.change is Status.IMPROVED else reasons
    more = f" (+{count(len(fields) - 1, 'field')})" if fields[1:] else ""
    return f"{label(first.path.removeprefix('/'))}: {what}{more}"


def repeats(case: CaseResult) -> str:
    """Say how many repeats pass in each run, if there are repeats."""
    runs = [run for run in case.runs if run]
    if all(run.attempts == 1 for run in runs):
        return ""
    named = zip(wording_of(case).run_names, case.runs, strict=True)
    shares = (
        f"{run.passes} of {run.attempts}{name and ' in '}{name}" for name, run in named if run
    )
    text = f"repeats that pass: {', '.join(shares)}"
    return f"{text}, unstable" if case.unstable else text


def field_line(field: FieldChange) -> str:
    """Return a field's verdict in each run, with its reasons."""
    a, b = ("right" if side.verdict is EXACT else side.verdict for side in (field.a, field.b))
    reasons = in_words(field.reasons)
    if a is None:
        text = f"{b}: {reasons}"
    elif field.reasons == field.b.reasons:
        text = f"{a} in A, {b} in B: {reasons}"
    else:
        text = f"{a} in A ({reasons}), {b} in B"
    if field.b.verdict is WRONG and field.b.scores and field.passes_threshold:
        text += f" ({FUZZY_MISSES})"
    return text


def remarks(review: Review, case: CaseResult) -> list[str]:
    """Return what reviewers and graders said of a case, a line each."""
    decisions = review.marks.of(case)
    lines = [
        f"marked {decisions.mark}" if decisions.mark else "",
        f"reopened: {decisions.reopened}" if decisions.reopened else "",
        *(f"disagreement: {line}" for line in decisions.disagreements),
        *decisions.notes,
        *map(conflict_line, review.corrections.conflicts(case.key)),
        "a correction is pending" if review.corrections.is_pending(case.key) else "",
        f"disputed: {dispute_line(case)}" if case.dispute else "",
        *grade_lines(case),
        *rerun_lines(case),
        _tool_scores(case),
        _tool_calls(case),
    ]
    return [line for line in lines if line]


def grade_lines(case: CaseResult) -> Iterator[str]:
    """Yield a line for each grade that gives a reason, and then one for all the rest."""
    by_name = [{grade.name: grade for grade in run.grades} if run else {} for run in case.runs]
    moved = {move.name for move in case.grade_moves}
    others = []
    for name in by_name[-1] | by_name[0]:
        a, b = by_name[0].get(name), by_name[-1].get(name)
        values = [number(grade.value if grade else None) for grade in (a, b)]
        text = f"{name} {values[1] if a == b else ' -> '.join(values)}"
        reason = (b and b.reason) or (name in moved and a and a.reason and f"in A, {a.reason}")
        # Of a grade that compares the answer, the diff says more than its reason.
        if reason and not (case.is_scored and b and b.compares_answer):
            yield f"{text}: {' '.join(reason.split())}"
        else:
            others.append(text)
    if others:
        yield f"grades: {shorten(', '.join(others), 300)}"


def _tool_scores(case: CaseResult) -> str:
    """Give the scores of a log format from another package that has no grades."""
    scores = [run.tool_score if run and not run.grades else None for run in case.runs]
    return "the tool's own score: " + " -> ".join(x or "-" for x in scores) if any(scores) else ""


def _tool_calls(case: CaseResult) -> str:
    calls = [shorten(", ".join(run.tools), 300) if run else "" for run in case.runs]
    return "tool calls: " + " -> ".join(x or "-" for x in calls) if len(set(calls)) > 1 else ""

"""Plans one correction for many cases. Each is then made as a single one would be."""

from collections.abc import Iterable
from typing import NamedTuple

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.causes import Members
from evaltui.comparison.results import CaseResult, FieldChange
from evaltui.model.errors import InputError
from evaltui.model.paths import label
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, equal, excerpt, is_empty
from evaltui.review.corrections import Correction
from evaltui.review.editing.changes import change_of
from evaltui.review.editing.edits import Edit, apply, put, take, taken_part
from evaltui.review.session import Review
from evaltui.scoring.attempts import worst
from evaltui.scoring.tree import Node
from evaltui.scoring.verdicts import EXACT, UNSURE, WRONG


class ValueChange(NamedTuple):
    path: str
    old: Json
    new: Json


class CasePlan(NamedTuple):
    key: CaseKey
    corrections: list[Correction]
    changes: list[ValueChange]
    refusal: str | None = None  # why the case cannot be corrected with the rest
    is_marked_real: bool = False


def select(
    cases: Iterable[CaseResult],
    pattern: str,
    *,
    run: str = "b",
    expected: Json = ABSENT,
    actual: Json = ABSENT,
    reason: str | None = None,
    only_suspects: bool = False,
) -> Members:
    """The fields of a pattern that are wrong or unsure in a run. ABSENT stands for any value."""

    def is_wanted(field: FieldChange) -> bool:
        result, value = (field.a, field.values.a) if run == "a" else (field.b, field.values.b)
        return (
            pattern in (field.pattern, field.cause_pattern)
            and result.verdict in (WRONG, UNSURE)
            and _is_value(expected, field.values.expected)
            and _is_value(actual, value)
            and (reason is None or reason in (*result.reasons, ", ".join(result.reasons)))
            and (field.is_suspect or not only_suspects)
        )

    found = ((case.key, list(filter(is_wanted, case.fields))) for case in cases)
    return {key: fields for key, fields in found if fields}


def _is_value(wanted: Json, kept: Json) -> bool:
    return wanted is ABSENT or equal(excerpt(wanted), kept) or (is_empty(wanted) and is_empty(kept))


def plan(
    review: Review, members: Members, run: str = "b", text: str | None = None
) -> list[CasePlan]:
    """Take that run's values, or give each field the JSON `text`. It changes nothing."""
    plans = []
    for key, fields in members.items():
        case = review.comparison.cases[key]
        is_real = any(review.marks.confirms(case, field) for field in fields)
        try:
            plans.append(
                _plan_case(review, key, fields, run, text)._replace(is_marked_real=is_real)
            )
        except InputError as error:
            plans.append(CasePlan(key, [], [], error.cause))
    return plans


def _plan_case(
    review: Review, key: CaseKey, fields: list[FieldChange], run: str, text: str | None
) -> CasePlan:
    if review.corrections.conflicts(key):
        raise InputError("it has a conflict to settle first")
    detail, found = review.detail(key), CasePlan(key, [], [])
    for listed in fields:
        # An earlier edit may have moved the field, or mended it together with its item.
        if field := next((f for f in detail.result.fields if _is_like(f, listed)), None):
            edit = _edit(detail, field, run, text)
            written = review.corrections.of(key).as_written(detail.expected, edit)
            corrected = apply(detail.expected, written)
            if not equal(corrected, detail.expected):
                change = change_of(detail.expected, written)
                found.changes.append(ValueChange(written.path, change.before, change.after))
                found.corrections.append(review.correction(detail, edit))
                detail = review.workspace.detail(key, corrected, detail.standard.judge)
    if not found.corrections:
        raise InputError("the ground truth says that already, or the field has changed")
    return found


def _is_like(field: FieldChange, listed: FieldChange) -> bool:
    return field.pattern == listed.pattern and all(map(equal, field.values, listed.values))


def _edit(detail: CaseDetail, field: FieldChange, run: str, text: str | None) -> Edit:
    attempts = detail.a if run == "a" else detail.b
    if (field.a if run == "a" else field.b).verdict is EXACT and text is None:
        raise InputError(f"{run.upper()} already agrees with the ground truth")
    edits = {
        _edit_in(attempt.tree.root, field, run, text) if attempt.tree else None
        for attempt in attempts
    }
    if len(edits) > 1:
        raise InputError("its repeats differ")
    if not attempts or worst(attempts).tree is None or (edit := edits.pop()) is None:
        raise InputError(f"{run.upper()} has no such value")
    return edit


def _edit_in(root: Node, field: FieldChange, run: str, text: str | None) -> Edit | None:
    path = (field.path_in_a if run == "a" else field.actual_path) if field.is_extra else field.key
    if path is None:
        return None
    trail = root.trail(path, actual=field.is_extra)
    node = trail[-1]
    if (node.actual_path if field.is_extra else node.path) != path:
        return None
    if field.values.is_container:
        raise InputError("what differs is its order, or what stands around it")
    # Nobody looks at each case, so an edit may not go beyond the field or its list item.
    part = taken_part(trail)
    whole = part[-1]
    is_item = len(part) > 1 and whole.name is None and whole.schema.pattern == field.cause_pattern
    if whole is not node and not (is_item and text is None):
        raise InputError(f"all of {label(whole.shown_path)} would change")
    return take(trail) if text is None else put(trail, text)

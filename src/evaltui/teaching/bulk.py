"""Plans one correction for many cases. Each is then made as a single one would be."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.causes import Members
from evaltui.comparison.results import CaseResult, FieldChange
from evaltui.model.errors import InputError
from evaltui.model.paths import label
from evaltui.model.reasons import EXACT, NOISE, UNSURE, WRONG, as_names
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, equal, excerpt, is_empty, json_text
from evaltui.review.corrections import Correction
from evaltui.review.edits import Edit, apply, change_of, put, take, taken_part
from evaltui.review.session import Review
from evaltui.scoring.cases import worst
from evaltui.scoring.tree import Node

_Values = Counter[tuple[str, str, str]]  # by pattern, whose value it is, and the value


class ValueChange(NamedTuple):
    """One expected value before and after, for a preview."""

    path: str
    old: Json
    new: Json


class CasePlan(NamedTuple):
    """The corrections that one case would get, or why it would get none."""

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
    """Return a pattern's fields that are wrong or unsure in a run. ABSENT matches any value."""

    def is_wanted(field: FieldChange) -> bool:
        result, value = field.result(of_a=run == "a"), field.given(of_a=run == "a")
        return (
            pattern in (field.pattern, field.cause_pattern)
            and _is_wrong(field, run)
            and _is_value(expected, field.values.expected)
            and _is_value(actual, value)
            and (reason is None or as_names(reason) in (*result.reasons, ", ".join(result.reasons)))
            and (field.is_suspect or not only_suspects)
        )

    found = ((case.key, list(filter(is_wanted, case.fields))) for case in cases)
    return {key: fields for key, fields in found if fields}


def plan(
    review: Review, members: Members, run: str = "b", text: str | None = None
) -> list[CasePlan]:
    """Plan to take that run's values, or to give each field the JSON `text`. It logs nothing."""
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


def _is_wrong(field: FieldChange, run: str) -> bool:
    """Unsure counts as wrong here."""
    return field.result(of_a=run == "a").verdict in (WRONG, UNSURE)


def _is_value(wanted: Json, kept: Json) -> bool:
    return wanted is ABSENT or equal(excerpt(wanted), kept) or (is_empty(wanted) and is_empty(kept))


def _plan_case(
    review: Review, key: CaseKey, fields: list[FieldChange], run: str, text: str | None
) -> CasePlan:
    if review.corrections.conflicts(key):
        raise InputError("it has a conflict to settle first")
    detail, found = review.detail(key), CasePlan(key, [], [])

    def make(edit: Edit) -> CaseDetail:
        written = review.corrections.of(key).as_written(detail.expected, edit)
        corrected = apply(detail.expected, written)
        if equal(corrected, detail.expected):
            return detail
        change = change_of(detail.expected, written)
        found.changes.append(ValueChange(written.path, change.before, change.after))
        found.corrections.append(review.correction(detail, edit))
        return review.workspace.detail(key, corrected, detail.context.judge)

    # An edit may move the other fields, mend them with its item, or pair them in another way.
    chosen, others = _values_of(fields, run), _wrong_values(detail, run) - _values_of(fields, run)
    waiting, in_order = chosen.copy(), _patterns_in_order(detail, fields, run)
    while field := _next_field(detail, waiting, fields, run):
        waiting -= _values_of([field], run)
        detail = make(_edit(detail, field, run, text))
    if not found.corrections:
        raise InputError("the ground truth says that already, or the field has changed")
    if text is None:
        if (_wrong_values(detail, run) - others) & waiting:
            raise InputError("some of these values now pair with others that were not chosen")
        while edit := _reordering(detail, in_order, run):
            before, detail = detail, make(edit)
            if detail is before:
                break
    return found


def _values_of(fields: Iterable[FieldChange], run: str) -> _Values:
    """Count each field's expected value and the run's, apart from each other."""
    values: _Values = Counter()
    for field in fields:
        sides = {"truth": field.values.expected, run: field.given(of_a=run == "a")}
        values.update(
            (field.pattern, side, repr(v)) for side, v in sides.items() if v is not ABSENT
        )
    return values


def _wrong_values(detail: CaseDetail, run: str) -> _Values:
    return _values_of((f for f in detail.result.fields if _is_wrong(f, run)), run)


def _next_field(
    detail: CaseDetail, waiting: _Values, listed: list[FieldChange], run: str
) -> FieldChange | None:
    """Return a field whose values were all chosen, and are yet to be corrected."""
    for field in detail.result.fields:
        is_listed = _is_wrong(field, run) or any(_is_like(field, one) for one in listed)
        if is_listed and (own := _values_of([field], run)) and own <= waiting:
            return field
    return None


def _is_like(field: FieldChange, listed: FieldChange) -> bool:
    return field.pattern == listed.pattern and all(map(equal, field.values, listed.values))


def _lists(detail: CaseDetail, patterns: set[str], run: str) -> Iterator[list[Node]]:
    """Yield the trail to each list whose items have one of the patterns."""
    attempts = detail.a if run == "a" else detail.b
    if attempts and (tree := worst(attempts).tree):
        for node in tree.root.walk():
            if type(node.expected) is list and f"{node.schema.pattern}/*" in patterns:
                yield tree.root.trail_to(node)


def _is_reordered(items: Iterable[Node]) -> bool:
    places = sorted((_index(item.path), _index(item.actual_path or "")) for item in items)
    return places != sorted(places, key=lambda place: place[1])


def _patterns_in_order(detail: CaseDetail, fields: list[FieldChange], run: str) -> set[str]:
    """Return the patterns of the items that may be moved to where the run has them.

    A list whose other items the run has in another order is left out: those were not chosen, so
    they stay as they are.
    """
    patterns = {field.cause_pattern for field in fields}
    for *_, node in _lists(detail, patterns.copy(), run):
        if _is_reordered(filter(_is_right, node.children or ())):
            patterns.discard(f"{node.schema.pattern}/*")
    return patterns


def _reordering(detail: CaseDetail, patterns: set[str], run: str) -> Edit | None:
    """Return an edit that moves taken items to where the run has them, if a list needs one."""
    for trail in _lists(detail, patterns, run):
        items = trail[-1].children or []
        if all(map(_is_right, items)) and _is_reordered(items):
            items = sorted(items, key=lambda item: _index(item.actual_path or ""))
            return put(trail, json_text([trail[-1].expected[_index(item.path)] for item in items]))
    return None


def _is_right(item: Node) -> bool:
    is_paired = item.expected is not ABSENT and item.actual is not ABSENT
    return is_paired and all(node.judgement.verdict in (EXACT, NOISE) for node in item.walk())


def _index(path: str) -> int:
    return int(path.rpartition("/")[2])


def _edit(detail: CaseDetail, field: FieldChange, run: str, text: str | None) -> Edit:
    attempts = detail.a if run == "a" else detail.b
    if field.result(of_a=run == "a").verdict is EXACT and text is None:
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

"""Finds the tables in a JSON value, however they are laid out.

[{"id": 1, "output": …}, …]                      a list
{"1": {"output": …}, …}                          an object by id
{"1": [{"output": …}, …], …}                     by id, with several attempts; or by check
[{"model": …, "results": [{"output": …}]}, …]    lists within batches
{"columns": ["id", "output"], "data": [[1, …]]}  columns beside data
{"id": [1, …], "output": […]}                    a list, or an object, for each column
{"resolved": ["1"], "unresolved": ["2"]}         ids by outcome
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from evaltui.model.paths import child
from evaltui.model.values import Json, identity, is_branch
from evaltui.sources.columns import flatten, plain_name
from evaltui.sources.grading import words_of
from evaltui.sources.ids import as_id
from evaltui.sources.infer.grades import GradeKind, grade_kind, is_grade
from evaltui.sources.infer.names import (
    Tier,
    is_about_the_call,
    is_id_name,
    is_input_name,
    is_named_like,
)
from evaltui.sources.tables import INDEX_KEY, Row

RESULT_WEIGHT = 10
_DEPTH = 6
_LOOKED_AT = 20


class Signs(NamedTuple):
    """What the names in some records suggest that they hold."""

    case: bool  # an id or an input
    output: bool
    answer: bool  # what may be an output, such as `answer` or `text`
    expected: bool
    grade: bool

    @classmethod
    def of(cls, records: Iterable[Json], depth: int = 0) -> "Signs":
        """Look at the first few records, and `depth` levels into their objects."""
        first = [one for one in islice(records, _LOOKED_AT) if type(one) is dict]
        cells = [
            (key, value)
            for one in first
            for key, value in flatten(one, depth=depth)
            if ".0" not in key
        ]
        keys = {key for key, _ in cells}
        case = any(is_id_name(key) or (is_input_name(key) and key != "text") for key in keys)
        # A bare score that is a fraction may be a confidence.
        grades = (one for one in cells if one[0] != "score" or one[1] in (0, 1, "0", "1"))
        return cls(
            case,
            any(is_named_like(key, "output", Tier.USUAL) for key in keys),
            any(is_named_like(key, "output") for key in keys),
            any(is_named_like(key, "expected", Tier.USUAL) for key in keys),
            any(is_grade(key, value) for key, value in grades),
        )

    @property
    def are_results(self) -> bool:
        """Whether the records tell how cases went, unlike settings, a dataset or entities."""
        return self.output or self.grade or (self.expected and self.answer)

    @property
    def weight(self) -> int:
        """How many other records one of these counts for. A summary's rows name no case."""
        is_result = self.output or (self.case and (self.answer or self.grade))
        return RESULT_WEIGHT if is_result or (self.expected and self.answer) else 1


def tables_in(value: Json, pointer: str = "") -> Iterator[tuple[str, list[Row]]]:
    """Yield each table in a value after its pointer, but none that is a part of one case."""
    rows = as_rows(value) or []
    if len(rows) == 1 and pointer and type(value) is dict:  # one member makes no collection
        rows = []
    if rows:
        yield pointer, rows
    if type(value) is not dict or pointer.count("/") >= _DEPTH or len(rows) > _LOOKED_AT:
        return
    are_cases = Signs.of(rows).are_results
    for key, member in value.items():
        if type(member) is dict and plain_name(key) in ("predictions", "outputs", "responses"):
            inner = as_rows(member) or []
            found = [(child(pointer, key), inner if Signs.of(inner).are_results else by_id(member))]
        else:
            found = list(tables_in(member, child(pointer, key))) if is_branch(member) else []
        for at, inner in found:
            # A list of passes inside a result is that case's tests.
            is_whole = bool(inner) and len(inner) >= len(rows) and len(inner[0]) > 2
            if inner and (not are_cases or (is_whole and encloses(rows, Signs.of(inner)))):
                yield at, inner


def as_rows(value: Json) -> list[Row] | None:
    """Return the rows of a value that is a table, or else None."""
    if _are_records(value):
        return unbatched(value) or value
    if type(value) is not dict or not value:
        return None
    return _by_columns(value) or _by_outcome(value) or _keyed(value)


def by_id(outputs: dict[str, Json]) -> list[Row]:
    """Return an object from ids to outputs as rows."""
    return [{"case": key, "output": output} for key, output in outputs.items()]


def is_by_id(value: dict[str, Json]) -> bool:
    """Return whether an object has several members, all of one kind, as one of outputs has."""
    members = [one for one in value.values() if one is not None]
    kinds = set(map(type, members))
    return len(members) > 1 and len(kinds) == 1 and (kinds != {dict} or _are_alike(members))


def is_summary(value: dict[str, Json]) -> bool:
    """Return whether an object's keys name settings and figures rather than cases."""
    telling = [
        key
        for key in map(plain_name, value)
        if not any(map(str.isdigit, key.replace("f1", "")))
        and (is_about_the_call(key) or grade_kind(key) is not None or "time" in key)
    ]
    return 3 * len(telling) >= len(value)


def encloses(outer: Iterable[Row], inner: Signs) -> bool:
    """Return whether some rows inside these records are the cases, and no steps of one case."""
    own = Signs.of(outer)
    is_scored = inner.case and (inner.expected or inner.grade)
    return inner.are_results and not own.output and (is_scored or not own.grade)


def unbatched(batches: Sequence[Row]) -> list[Row] | None:
    """Return the rows that lie in a list in each record, or None if the records are the rows."""
    for key, first in batches[0].items():
        is_value = any(is_named_like(plain_name(key), role) for role in ("output", "expected"))
        if is_value or not _are_records(first):
            continue
        around = [{k: v for k, v in batch.items() if k != key} for batch in batches]
        # A batch with no rows stays, to be reported as a row that lacks its id or its output.
        groups: list[list[Row]] = [
            batch[key] if _are_records(batch.get(key)) else [{}] for batch in batches
        ]
        if any(group[1:] for group in groups) and encloses(around, Signs.of(first)):
            return _spread(around, groups)
    return None


def _spread(around: Sequence[Row], groups: Sequence[list[Row]]) -> list[Row]:
    """Give each group's rows what stands around it. Rows of one case are numbered as attempts."""
    is_numbered = _are_attempts(groups) and any(group[1:] for group in groups)
    if not _are_attempts(groups):  # a batch's score sums its rows up, and grades none of them
        around = [
            {k: v for k, v in one.items() if not is_grade(plain_name(k), v)} for one in around
        ]
    return [
        shared | ({"repeat": number} if is_numbered else {}) | row
        for shared, group in zip(around, groups, strict=True)
        for number, row in enumerate(group)
    ]


def _are_attempts(groups: Sequence[list[Row]]) -> bool:
    """Return whether the rows of each group share their id, their input and their truth."""

    def case_of(row: Row) -> bytes:
        names = {key: plain_name(key) for key in row}
        telling = (is_id_name, is_input_name, lambda name: is_named_like(name, "expected"))
        return identity([row[key] for key in row if any(test(names[key]) for test in telling)])

    return all(len(set(map(case_of, group))) == 1 for group in groups)


def _keyed(value: dict[str, Json]) -> list[Row] | None:
    """Read an object whose members are like records, or lists of them. Scalars tell of the run."""
    members = {key: one for key, one in value.items() if is_branch(one) and one}
    if 2 * len(members) <= len(value):
        return None
    if all(type(one) is dict for one in members.values()):
        if not _are_alike(list(members.values())):
            return None
        rows = [{"case": key, **one} for key, one in members.items()]
        by_check = [{"check": key, **one} for key, one in members.items()]
        return (len(rows) > 1 and unbatched(by_check)) or rows
    groups = list(members.values())
    if len(groups) > 1 and all(map(_are_records, groups)) and _have_one_layout(groups):
        role = "case" if _are_attempts(groups) else "check"
        return _spread([{role: key} for key in members], groups)
    return None


def _by_columns(value: dict[str, Json]) -> list[Row] | None:
    names, columns = value.get("columns", ()), list(value.values())
    for data in columns if type(names) is list else ():
        if type(data) is list and data and all(_fits(cells, names) for cells in data):
            return [dict(zip(map(str, names), cells, strict=True)) for cells in data]
    if len(columns) < 2 or not all(map(is_branch, columns)):
        return None
    first = columns[0]
    if all(_fits(one, first) for one in columns) and not all(map(_are_records, columns)):
        rows = [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]
    elif all(type(one) is dict and list(one) == list(first) for one in columns):
        index = filter(str.isdecimal, first)  # as pandas writes
        rows = [{INDEX_KEY: at} | {key: one[at] for key, one in value.items()} for at in index]
    else:
        return None
    return rows if Signs.of(rows).are_results else None


def _fits(cells: Json, names: Json) -> bool:
    return type(cells) is list and len(cells) == len(names)


def _by_outcome(value: dict[str, Json]) -> list[Row] | None:
    """Read lists of ids: one of passes, perhaps some of failures, and perhaps one of them all."""
    lists = {
        key: dict.fromkeys(map(as_id, ids))
        for key, ids in value.items()
        if type(ids) is list and all(map(as_id, ids))
    }
    failing = [key for key in lists if any(map(_is_bad_outcome, words_of(key)))]
    passing = [
        (key, word)
        for key in lists
        for word in words_of(key)
        if _is_good_outcome(word) and key not in failing and "answer" not in key.lower()
    ]
    if len(passing) != 1:
        return None
    ((passed, grade),) = passing
    cases = {case: None for key in (passed, *failing) for case in lists[key]}
    for ids in lists.values():
        cases |= ids if lists[passed] and ids.keys() >= lists[passed].keys() else {}
    return [{"case": case, grade: case in lists[passed]} for case in cases]


def _is_good_outcome(word: str) -> bool:
    return grade_kind(word) is GradeKind.VERDICT


def _is_bad_outcome(word: str) -> bool:
    is_negated = word.startswith(("un", "in")) and _is_good_outcome(word[2:])
    return is_negated or word in ("no", "not") or word.startswith(("fail", "wrong", "error"))


def _are_records(value: Json) -> bool:
    return type(value) is list and bool(value) and all(type(item) is dict for item in value)


def _have_one_layout(groups: Sequence[list[Row]]) -> bool:
    """Return whether lists share more than half their keys, and not only an id."""
    keys = [{key for row in group[:_LOOKED_AT] for key in row} for group in groups[:_LOOKED_AT]]
    return 2 * len(set.intersection(*keys)) > max(map(len, keys))


def _are_alike(records: Sequence[Row]) -> bool:
    """Return whether some key is in most records, leaving out those of calls that failed."""
    answered = [one for one in records if "error" not in one] or records
    counts = Counter(key for one in answered for key in one)
    return 2 * max(counts.values(), default=0) > len(answered)

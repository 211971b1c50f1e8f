"""Finds the columns of a truth file that hold the case and the check, by the runs' ids."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from sys import intern
from typing import NamedTuple

from evaltui.model.errors import InputError, suggest
from evaltui.model.records import DEFAULT_CHECK
from evaltui.model.values import CONTAINERS, Json
from evaltui.sources.columns import Mapping, cell, flatten, plain_key
from evaltui.sources.ids import CasePattern, as_id, spellings
from evaltui.sources.infer.ids import Candidate, best_first, counts_rows, name_merit
from evaltui.sources.infer.names import is_named_like
from evaltui.sources.infer.profile import SAMPLE_ROWS
from evaltui.sources.runs.raw_run import RawRun
from evaltui.sources.tables import Column
from evaltui.sources.truth_file.entries import Entries
from evaltui.sources.truth_folder import LOOSE

# These stand for columns, where the entries lie under the keys of an object.
KEY, OUTER_KEY = "(key)", "(outer key)"
_WRAPPERS = frozenset("data rows items records cases examples labels annotations truth".split())
_WHOLE_FLOAT = re.compile(r"[0-9]+\.0+")

RowNumbers = dict[str, dict[str, int]]  # of the entries, by check and case


class IdColumns(NamedTuple):
    """The columns that name each entry's case and, if there is one, its check."""

    case: str
    check: str | None = None


class RunIds:
    """A sample of the values by which the runs may name their cases and checks."""

    def __init__(self, pattern: CasePattern | None = None) -> None:
        self._pattern = pattern
        self.cases: dict[str, set[str]] = defaultdict(set)  # the keys that hold each, in any form
        self.checks: set[str] = set()  # under keys that are named so

    def add(self, key: str, value: Json) -> None:
        """Take in a value that the runs have under a key."""
        if (name := as_id(value)) is None:
            return
        if not is_named_like(key, "check"):
            cut = self._pattern.find(name) if self._pattern else None
            for spelling in spellings(name) + spellings(cut or name):
                self.cases[spelling.casefold()].add(key)
        elif name != DEFAULT_CHECK:
            self.checks.add(name.casefold())

    @classmethod
    def of(cls, runs: Sequence[RawRun], given: Mapping, pattern: CasePattern | None) -> "RunIds":
        """Sample the runs' values, leaving out their outputs and expected values."""
        ids = cls(pattern)
        roles = {plain_key(key): role for role, key in given.items()}
        for run in runs:
            named = run.records or run.case_files
            for one in named[:: 1 + len(named) // SAMPLE_ROWS]:
                ids.add("case", one.case)
            for check in {*run.table_checks, *(one.check for one in named)}:
                ids.add("check", check)
            for table in run.tables:
                for index in range(0, len(table), 1 + len(table) // SAMPLE_ROWS):
                    for key, value in flatten(table.row(index)):
                        if roles.get(key) in ("case", "check"):
                            ids.add(roles[key], value)
                        elif key == "case" or not _is_taken(key, roles):
                            ids.add(key, value)
        return ids


def has_ids_of(entries: Entries, runs: RunIds, case: str | None) -> bool:
    """Return whether a column holds any of the runs' ids."""
    return any(one.distinct_cases for one in _candidates(entries, runs, case))


def find_id_columns(
    readings: Sequence[Entries], runs: RunIds, case: str | None, check: str | None
) -> tuple[Entries, IdColumns, RowNumbers]:
    """Return the reading of the file that pairs best, its id columns, and its index.

    `case` and `check` are the columns that the user named. Raises if no column fits.
    """
    found = [(entries, _candidates(entries, runs, case)) for entries in reversed(readings)]
    found = [(entries, candidates) for entries, candidates in found if candidates]
    if not found:
        names = [name for name in _columns(readings[0]) if name != KEY]
        if case:
            raise InputError(f"no row has the key {case!r}", suggest(case, names), _at(readings))
        raise InputError(
            "cannot tell which column holds the case: none pairs with the runs' ids",
            f"Columns found: {', '.join(names[:60]) or 'none'}\n"
            'Name it at the top of evaltui.toml, like this:\n  truth_case = "KEY"'
            + "".join(f"\n{warning}" for warning in readings[0].warnings),
            _at(readings),
        )
    if not any(candidates[0].distinct_cases for _, candidates in found):
        found.reverse()  # with nothing to go by, the plainest reading
    entries, candidates = max(found, key=lambda one: one[1][0].distinct_cases)
    if check and plain_key(check) not in _columns(entries):
        remedy = suggest(check, _columns(entries))
        raise InputError(f"no row has the key {check!r}", remedy, str(entries.path))
    # A repeated id is an error, unless another column that is plainly an id has none.
    best, *others = candidates
    errors = []
    for one in (best, *(c for c in others if c.is_named_on_both_sides)):
        for column in [plain_key(check)] if check else _check_columns(entries, one.case, runs):
            columns = IdColumns(one.case, column)
            try:
                return entries, columns, row_numbers(entries, columns)
            except InputError as error:
                errors.append(error)
    raise errors[0]


def row_numbers(entries: Entries, columns: IdColumns) -> RowNumbers:
    """Return each entry's number by check and case. Raises on a missing or repeated id."""
    numbers: RowNumbers = {}
    names = [name for name in columns if name]
    for index, ids in enumerate(_read(entries, names)):
        case, check = ids[0], ids[1] if columns.check else LOOSE
        if case is None or check is None:
            raise InputError(
                f"this row has no id under {names[ids.index(None)]!r}",
                "Give it one, as text or a number.",
                entries.where(index),
            )
        if (first := numbers.setdefault(check, {}).setdefault(intern(case), index)) != index:
            raise InputError(
                f"the case {case!r} is here and also at {entries.where(first)}",
                "Remove one. If they are of different checks, name that column as truth_check in"
                " evaltui.toml.",
                entries.where(index),
            )
    return numbers


def _is_taken(key: str, roles: Mapping) -> bool:
    """Return whether a key can be no id. A label pairs with a right answer, yet is none."""
    if "case" in roles.values() and not is_named_like(key, "check"):
        return True
    steps = key.split(".")
    outer = [".".join(steps[: depth + 1]) for depth in range(len(steps))]
    return any(
        roles.get(one, "").startswith(role) or is_named_like(one, role)
        for one in outer
        for role in ("output", "expected")
    )


def _at(readings: Sequence[Entries]) -> str:
    return str(readings[0].path)


def _columns(entries: Entries) -> list[str]:
    """Return the columns that hold single values in the first entries."""
    rows = (entries.entry(index) for index in range(min(SAMPLE_ROWS, len(entries))))
    cells = (one for row in rows if type(row) is dict for one in flatten(row))
    names = dict.fromkeys(key for key, value in cells if type(value) not in CONTAINERS)
    return [*([KEY] if entries.keys else []), *(n for n in names if "0" not in n.split(".")[1:])]


def _read(entries: Entries, names: Sequence[str], most: int | None = None) -> Iterable[Column]:
    """Yield each entry's ids in these columns."""
    keys = {KEY: entries.keys, OUTER_KEY: entries.outer_keys}
    for index in range(len(entries))[:most]:
        row = entries.entry(index)
        ids = [as_id(keys[name][index] if name in keys else cell(row, name)) for name in names]
        if entries.is_text:  # a spreadsheet makes 1.0 of 1
            ids = [i.partition(".")[0] if i and _WHOLE_FLOAT.fullmatch(i) else i for i in ids]
        yield ids


def _candidates(entries: Entries, runs: RunIds, given: str | None) -> list[Candidate]:
    """Return the columns that pair, the best first, or else those that are named like ids."""
    names = [name for name in _columns(entries) if not given or name == plain_key(given)]
    top = dict(zip(names, zip(*_read(entries, names, SAMPLE_ROWS), strict=True), strict=False))
    names = [name for name in names if None not in top[name] or _is_named(name)]
    pairs: dict[tuple[str, str], set[str]] = defaultdict(set)  # by column and the runs' key
    for ids in _read(entries, names):
        for name, one in zip(names, ids, strict=True):
            if one and (keys := runs.cases.get(one.casefold())):
                for key in keys:
                    pairs[name, key].add(one)
    found = [_candidate(name, key, ids, top[name]) for (name, key), ids in pairs.items()]
    found = [
        one
        for one in found
        if one.is_text or one.has_the_runs_name or _is_named(one.case) or one.case == names[0]
    ]
    most = max((one.distinct_cases for one in found), default=0)
    found = [one for one in found if 2 * one.distinct_cases > most] or [
        _candidate(name, "", set(), top[name]) for name in names if given or _is_named(name)
    ]
    return best_first(found)


def _is_named(column: str) -> bool:
    return column == KEY or is_named_like(column, "case")


def _candidate(column: str, key: str, paired: set[str], top: Sequence[str | None]) -> Candidate:
    """`paired` are the column's ids that the runs have under `key`, and `top` its first ids."""
    return Candidate(
        case=column,
        name_merit=name_merit("case" if column == KEY else column, "case"),
        distinct_cases=len(paired),
        is_row_number=counts_rows(top),
        is_named_on_both_sides=_is_named(column) and _is_named(key),
        has_the_runs_name=column == key,
        is_text=not all(map(str.isdigit, paired)),
    )


def _check_columns(entries: Entries, case: str, runs: RunIds) -> list[str | None]:
    """Return the columns to try as the check. None will do if no case has two entries."""
    names = [*([OUTER_KEY] if entries.outer_keys else []), *_columns(entries)]
    names = [name for name in names if name != case]
    columns = zip(*_read(entries, names, SAMPLE_ROWS), strict=True)
    sure: list[str | None] = []
    possible: list[str | None] = []
    for name, column in zip(names, columns, strict=False):
        values = {one.casefold() for one in column if one}
        is_plainly_so = name == "check" or (name == OUTER_KEY and not values <= _WRAPPERS)
        is_named = is_plainly_so or is_named_like(name, "check")
        is_in_runs = any(name in runs.cases.get(value, ()) for value in values)
        if None in column and not is_plainly_so:
            continue
        if (is_plainly_so and runs.checks) or (is_named and values & runs.checks):
            sure.append(name)
        elif is_named or values & runs.checks or (is_in_runs and 2 * len(values) <= len(column)):
            possible.append(name)
    return sure or [None, *possible]

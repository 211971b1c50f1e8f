"""One run, indexed by case. Records are read when they are asked for."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, KeysView
from dataclasses import replace
from itertools import accumulate
from sys import intern

from evaltui.model.errors import InputError
from evaltui.model.options import DETAIL_ROLES, ROLES
from evaltui.model.records import DEFAULT_CHECK, CaseKey, Mishap, Record, RunInfo
from evaltui.model.values import ABSENT
from evaltui.sources.columns import cell, parts_of, required_id, to_record
from evaltui.sources.formats.base import known_stop_error, stop_key
from evaltui.sources.ids import CasePattern, as_id
from evaltui.sources.infer.mapping import OWN_COLUMNS, OWN_MAPPING, RowLayout
from evaltui.sources.runs.grades import Grading, RunGrades, grades_in
from evaltui.sources.runs.raw_run import RawRun
from evaltui.sources.tables import FILE_KEY, FOLDER_KEY, ROW_KEY, Column, LineTable, Row, Table
from evaltui.sources.truth_folder import Truth

_Ids = tuple[str, str]


class Run:
    """A run's cases, each with the numbers of its rows, which count across its tables.

    A log has no rows, so its records are held in memory.
    """

    def __init__(
        self, raw: RawRun, layout: RowLayout, truth: Truth, pattern: CasePattern | None = None
    ) -> None:
        self.info: RunInfo = raw.info
        self._places = raw.places
        self.mapping, self.grade_columns = layout.mapping, layout.grades
        self._stop_key = stop_key(layout.keys)
        self.why_ids, self.case_pattern = layout.why_ids, pattern
        self.warnings = [*raw.warnings, *(w for t in raw.tables for w in t.warnings)]
        self.warnings += layout.warnings
        self._records, self._tables = raw.records, raw.tables
        self._starts = list(accumulate(map(len, self._tables), initial=0))
        self.longest_line = max((table.longest for table in self._tables), default=0)
        found = list(self._identify(raw))
        if not found:
            raise InputError("the run holds no cases", "Check the path.", self.info.path)
        self.is_of_files = bool(raw.case_files)
        self.meets_pattern = bool(pattern and raw.case_files)  # whose names are cut already
        if pattern and not raw.case_files:
            cases = [pattern.find(case) for _, case in found]
            self.meets_pattern = any(cases)
            found = [(check, cut or case) for (check, case), cut in zip(found, cases, strict=True)]
        if layout.mapping.get("case") == ROW_KEY and layout.why_ids:
            self.warnings.append(f"rows are matched by their position: {layout.why_ids}")
        checks = _check_names(found, truth, self.info.path)
        self.grades = self._count_grades(found, checks)
        self.warnings += self.grades.unread.values()
        self.grading = Grading([self.grades])
        self._first: dict[CaseKey, int] = {}
        self._further: dict[int, list[int]] = defaultdict(list)
        self._other_spellings: dict[int, str] = {}
        numbers = {ids: number for number, ids in enumerate(found)}
        for number, (written_check, written) in enumerate(found):
            check = checks[written_check]
            key = CaseKey(check, intern(truth.match_case(check, written) or written))
            exact = numbers.get((written_check, key.case)) if key.case != written else None
            if exact is not None and self._is_another_case(key, written, number, exact):
                key = CaseKey(check, written)
            if (first := self._first.setdefault(key, number)) != number:
                self._further[first].append(number)
                if found[first][1] != written:
                    self._other_spellings[first] = f"{found[first][1]!r} and {written!r}"

    def _count_grades(self, found: list[_Ids], checks: dict[str, str]) -> RunGrades:
        run_grades = RunGrades()
        for record, (check, _) in zip(self._records, found, strict=False):
            run_grades.add(checks[check], record.grades)
        for table in self._tables:
            run_grades.add_table(table, self.grade_columns, set(checks.values()))
        return run_grades

    def _is_another_case(self, key: CaseKey, written: str, number: int, exact: int) -> bool:
        """Return whether doc1.v2 is not doc1: a run has both, and not as numbered repeats."""
        repeats = [self._record(key, row).repeat for row in (number, exact)]
        return written.lower() != key.case.lower() and repeats[0] == repeats[1]

    def _identify(self, raw: RawRun) -> Iterator[_Ids]:
        for record in raw.records:
            yield as_id(record.check) or DEFAULT_CHECK, as_id(record.case) or "?"
        for table, by_file in zip(raw.tables, raw.table_checks, strict=False):
            yield from self._identify_rows(table, by_file)
            table.known_ids.clear()

    def _identify_rows(self, table: Table, by_file: str) -> Iterator[_Ids]:
        mapping = self.mapping
        unknown: Column = [None] * len(table)
        cases = table.known_ids.get(mapping["case"], unknown)
        if mapping["case"] == ROW_KEY:
            cases = [str(number) for number in range(1, len(table) + 1)]
        named = "check" in mapping
        checks = table.known_ids.get(mapping["check"], unknown) if named else [by_file] * len(table)
        for index, (check, case) in enumerate(zip(checks, cases, strict=True)):
            if not (check and case):
                row, where = table.row(index), table.where(index)
                check = required_id(row, mapping, "check", where) if named else by_file
                case = case or required_id(row, mapping, "case", where)
            yield check, case

    @property
    def layout(self) -> str:
        """The run's format, with the keys that are not evaltui's own: "CSV (case=id)"."""
        if not self._tables or self.mapping is OWN_MAPPING:
            return self.info.format
        unusual = [f"rows={' + '.join(self._places)}"] if self._places else []
        unusual += [
            f"{role}={'+'.join(parts_of(self.mapping, role).values()) or key}"
            for role in (*ROLES, *DETAIL_ROLES)
            if (key := self.mapping.get(role, role)) not in (role, FILE_KEY, FOLDER_KEY)
        ]
        unusual += [f"grade={one.key}" for one in self.grade_columns if one not in OWN_COLUMNS]
        return self.info.format + (f" ({', '.join(unusual)})" if unusual else "")

    @property
    def cases(self) -> KeysView[CaseKey]:
        return self._first.keys()

    def records(self, key: CaseKey) -> list[Record]:
        """Return the case's repeats, or nothing if the run lacks it. Raises on a duplicate."""
        if (first := self._first.get(key)) is None:
            return []
        if first not in self._further:
            return [self._record(key, first)]
        found = [self._record(key, number) for number in (first, *self._further[first])]
        _refuse_duplicates(key, found, self._other_spellings.get(first))
        return sorted(found, key=lambda record: (len(record.repeat or ""), record.repeat or ""))

    def row(self, key: CaseKey) -> Row | None:
        """Return the case's first row as it is written, if the run has rows."""
        if self._records or (first := self._first.get(key)) is None:
            return None
        table, index = self._place(first)
        return table.row(index)

    def holds_expected(self) -> bool:
        """Return whether any record has an expected value other than null."""
        if not (self._records or "expected" in self.mapping):
            return False
        return any(
            self._record(key, number).expected not in (ABSENT, None)
            for key, first in self._first.items()
            for number in (first, *self._further.get(first, ()))
            if self._may_hold_expected(number)
        )

    def _may_hold_expected(self, number: int) -> bool:
        """Search a line before it is parsed, since the own layout's keys are not profiled."""
        if self.mapping is not OWN_MAPPING:
            return True
        table, index = self._place(number)
        return not isinstance(table, LineTable) or table.may_have_key(index, b"expected")

    def holds_grades(self) -> bool:
        """Return whether any record has a grade that decides."""
        return any(self.grading.decides(*one) for one in self.grades.deciding.items())

    def _record(self, key: CaseKey, number: int) -> Record:
        if self._records:
            record = replace(self._records[number], check=key.check, case=key.case)
        else:
            table, index = self._place(number)
            row = table.row(index)
            record = to_record(row, self.mapping, key, table.where(index), table.is_text)
            if self.grades.deciding:
                record.grades = grades_in(row, self.grade_columns)
            if self.grades.deciding or self.grades.blank:
                record.mishaps = self.grades.lacking(record.grades)
            if self._stop_key and (cut := known_stop_error(cell(row, self._stop_key))):
                record.mishaps = (Mishap(None, cut), *record.mishaps)
        if record.grades:
            record.grades = self.grading.apply(key.check, record.grades)
        if record.mishaps:
            record.mishaps = self.grading.that_count(record.mishaps)
        return record

    def _place(self, number: int) -> tuple[Table, int]:
        if number < self._starts[1]:
            return self._tables[0], number
        which = bisect_right(self._starts, number) - 1
        return self._tables[which], number - self._starts[which]

    def signature(self, key: CaseKey) -> tuple[int, int] | None:
        """Return a value that two runs share only if they hold the same line for a case."""
        if self._records or (first := self._first.get(key)) is None or first in self._further:
            return None
        table, index = self._place(first)
        return table.signature(index) if isinstance(table, LineTable) else None

    def close_files(self) -> None:
        """Close the run's files. They open again when a record is read."""
        for table in self._tables:
            table.close()

    def share_index(self, other: "Run") -> None:
        """Use the other run's index if it is equal, as it mostly is, to save memory."""
        if self._first == other._first:
            self._first = other._first

    def rename(self, names: dict[CaseKey, CaseKey]) -> None:
        """Give each case the new key that `names` has for it."""
        self._first = {names[key]: number for key, number in self._first.items()}


def _check_names(found: list[_Ids], truth: Truth, where: str) -> dict[str, str]:
    """Return each check as the truth spells it. A nameless one takes the folder that fits it."""
    names = {check: truth.match_check(check) for check in {check for check, _ in found}}
    if list(names.values()) == [DEFAULT_CHECK] and DEFAULT_CHECK not in truth.checks:
        cases = [case for _, case in found[:500]]
        fitting = [c for c in truth.checks if any(truth.match_case(c, case) for case in cases)]
        by_file = [
            c
            for c in fitting
            if c.casefold() in where.casefold().replace("\\", "/").rpartition("/")[2]
        ]
        if len(fitting) > 1 and len(by_file) != 1:
            raise InputError(
                f"the run names no check, and its cases are in {' and '.join(fitting)}",
                f"Pass --map check=KEY, or --truth {truth.root / fitting[0]} for one check.",
                where,
            )
        if fitting:
            return {DEFAULT_CHECK: (by_file or fitting)[0]}
    if len(names) == 1:
        truth.claim_loose_files(*names.values())
    return names


def _refuse_duplicates(key: CaseKey, records: list[Record], spellings: str | None) -> None:
    seen: dict[str | None, Record] = {}
    for record in records:
        if (first := seen.setdefault(record.repeat, record)) is not record:
            cause = f"{key} is here and also at {first.where}"
            if spellings:
                cause += f": the ids {spellings} match the same truth file"
            raise InputError(
                cause,
                'Remove one, or give each a different "repeat" if both are attempts at the case.',
                record.where,
            )

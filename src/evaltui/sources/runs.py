"""One run, indexed by case. Records are read when they are asked for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from evaltui.model.errors import InputError
from evaltui.model.records import DEFAULT_CHECK, CaseKey, Record, RunInfo
from evaltui.sources import files
from evaltui.sources.columns import Mapping, required_id, to_record
from evaltui.sources.ids import as_id
from evaltui.sources.mapping import OWN_MAPPING
from evaltui.sources.opening import Opened
from evaltui.sources.tables import LineTable, Table
from evaltui.sources.truth import Truth

_Place = Record | tuple[Table, int]


class Run:
    def __init__(self, opened: Opened, mapping: Mapping, truth: Truth) -> None:
        self.info: RunInfo = opened.info
        self.mapping = mapping
        self.warnings = [*opened.warnings, *(w for t in opened.tables for w in t.warnings)]
        self._tables = opened.tables
        found = list(self._identify(opened))
        if not found:
            raise InputError("the run holds no cases", "Check the path.", self.info.path)
        checks = _check_names(found, truth, self.info.path)
        self._places: dict[CaseKey, list[_Place]] = defaultdict(list)
        for check, case, place in found:
            check = checks[check]
            self._places[CaseKey(check, truth.match_case(check, case) or case)].append(place)
        self._places = dict(self._places)

    def _identify(self, opened: Opened) -> Iterator[tuple[str, str, _Place]]:
        for record in opened.records:
            yield as_id(record.check) or DEFAULT_CHECK, as_id(record.case) or "?", record
        mapping = self.mapping
        is_own = (mapping.get("check"), mapping.get("case")) == ("check", "case")
        for table in opened.tables:
            by_file = files.stem(table.path) if opened.file_names_check else DEFAULT_CHECK
            own_ids = table.own_ids if is_own and isinstance(table, LineTable) else None
            for index in range(len(table)):
                if own_ids and (ids := own_ids[index]) and (ids[0] + ids[1]).isascii():
                    check, case = ids[0].decode().strip(), ids[1].decode().strip()
                    if check and case:
                        yield check, case, (table, index)
                        continue
                row, where = table.row(index), table.where(index)
                check = required_id(row, mapping, "check", where) if "check" in mapping else by_file
                yield check, required_id(row, mapping, "case", where), (table, index)
            if isinstance(table, LineTable):
                table.own_ids = []

    @property
    def layout(self) -> str:
        if not self._tables or self.mapping is OWN_MAPPING:
            return self.info.format
        roles = sorted(self.mapping, key=list(OWN_MAPPING).index)
        unusual = [f"{role}={self.mapping[role]}" for role in roles if self.mapping[role] != role]
        return self.info.format + (f" ({', '.join(unusual)})" if unusual else "")

    def keys(self) -> set[CaseKey]:
        return set(self._places)

    def records(self, key: CaseKey) -> list[Record]:
        """The case's repeats, or nothing if the run lacks it."""
        found = [self._record(key, place) for place in self._places.get(key, ())]
        if len(found) > 1:
            _refuse_duplicates(key, found)
            found.sort(key=lambda record: (len(record.repeat or ""), record.repeat or ""))
        return found

    def _record(self, key: CaseKey, place: _Place) -> Record:
        if isinstance(place, Record):
            return replace(place, check=key.check, case=key.case)
        table, index = place
        return to_record(table.row(index), self.mapping, key, table.where(index), table.is_text)

    def repeats_line_of(self, other: "Run", key: CaseKey) -> bool:
        """Whether both runs hold this case as one and the same line, which is then parsed once."""
        mine, theirs = self._places.get(key, ()), other._places.get(key, ())
        if len(mine) != 1 or len(theirs) != 1 or self.mapping != other.mapping:
            return False
        if isinstance(mine[0], Record) or isinstance(theirs[0], Record):
            return False
        (table, index), (other_table, other_index) = mine[0], theirs[0]
        if isinstance(table, LineTable) and isinstance(other_table, LineTable):
            return table.same_line(index, other_table, other_index)
        return False

    def reopen(self) -> None:
        for table in self._tables:
            if isinstance(table, LineTable):
                table.reopen()

    def rename(self, names: dict[CaseKey, CaseKey]) -> None:
        self._places = {names.get(key, key): places for key, places in self._places.items()}


def _check_names(found: list[tuple[str, str, _Place]], truth: Truth, where: str) -> dict[str, str]:
    """Each check as the ground truth spells it. A nameless one takes the folder that fits it."""
    names = {check: truth.match_check(check) for check in {check for check, _, _ in found}}
    if list(names.values()) == [DEFAULT_CHECK] and DEFAULT_CHECK not in truth.checks:
        cases = [case for _, case, _ in found[:500]]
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


def _refuse_duplicates(key: CaseKey, records: list[Record]) -> None:
    seen: dict[str | None, Record] = {}
    for record in records:
        if (first := seen.setdefault(record.repeat, record)) is not record:
            raise InputError(
                f"{key} is here and also at {first.where}",
                'Remove one, or give each a different "repeat" if both are attempts at the case.',
                record.where,
            )

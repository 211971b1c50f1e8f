"""A sample of one run's rows by key, which tells what two runs share and where they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evaltui.model.options import ROLES
from evaltui.model.proposals import UnclearMappingError, unclear_key
from evaltui.model.values import ABSENT, Json, identity
from evaltui.sources.columns import Mapping, cell, flatten, is_failure, is_part
from evaltui.sources.ids import CasePattern, as_id
from evaltui.sources.infer.names import Tier, is_named_like, lies_in_input, lies_in_truth
from evaltui.sources.tables import ROW_KEY, Column, Row, Table, rows

SAMPLE_ROWS = 500
_LONG_ID = 300  # a column of prompts is not held in memory
_MOST_LISTED = 60
_RETRIEVAL = frozenset("context contexts retrieval retrieved doc document chunk hit".split())


class ColumnProfile:
    """A sample of one run's rows by key, and the roles that its keys have been given so far."""

    def __init__(self, tables: Sequence[Table], pattern: CasePattern | None = None) -> None:
        self.tables, self._pattern = tables, pattern
        self.where = str(tables[0].path)
        self.rows: list[Row] = []  # each table's first, and some from all over the rest of it
        samples: dict[str, list[Json]] = defaultdict(list)
        self._cells: list[Row] = []  # the first of those rows, flattened
        self._table_numbers: list[int] = []  # of the same rows
        for number, table in enumerate(tables):
            first = range(min(SAMPLE_ROWS, len(table)))
            later = range(len(table) - 1, first.stop - 1, -1 - len(table) // SAMPLE_ROWS)
            for index in (*first, *later):
                self.rows.append(table.row(index))
                cells = dict(flatten(self.rows[-1]))
                for key, value in cells.items():
                    samples[key].append(value)
                if index in first:
                    self._cells.append(cells)
                    self._table_numbers.append(number)
        self.samples = dict(samples)
        self.keys = list(dict.fromkeys(key for cells in self._cells for key in cells))
        errors = [
            key for key in self.keys if "." not in key and is_named_like(key, "error", Tier.USUAL)
        ]
        self._answered = sum(not any(is_failure(cell(r, k)) for k in errors) for r in self.rows)
        self._pairs: dict[ColumnProfile, list[tuple[Row, Row]]] = {}
        self.mapping: Mapping = {}
        self.id_keys: list[str] = []
        self.details: set[str] = set()  # keys that only tell more of a case
        self.grade_keys: set[str] = set()
        self.warnings: list[str] = []

    def all_rows(self) -> Iterator[Row]:
        """Yield every row, sampled or not."""
        return (row for table in self.tables for row in rows(table))

    def has(self, key: str) -> bool:
        """Return whether any row has a key, sampled or not."""
        return key in self.samples or any(cell(row, key) is not ABSENT for row in self.all_rows())

    def is_common(self, key: str) -> bool:
        """Return whether most rows have a key, leaving out those of calls that failed."""
        return 2 * len(self.samples.get(key, ())) > self._answered

    def types(self, key: str) -> set[type]:
        """Return the types of a key's values in the first rows."""
        return {type(cells[key]) for cells in self._cells if key in cells}

    def case_of(self, written: str) -> str:
        """Return the case in an id, as `case_pattern` cuts it."""
        return (self._pattern.find(written) if self._pattern else None) or written

    def cell(self, row: Row, role: str) -> Json:
        """Return a row's value for a role, or ABSENT."""
        return cell(row, self.mapping.get(role))

    def is_same(self, key: str, other: "ColumnProfile") -> bool:
        """Return whether both runs hold the same under a key, case by case. One may lack rows."""
        if other is self or key not in other.samples:
            return other is self
        if other not in self._pairs:
            self._pairs[other] = self._paired(other)
        if pairs := self._pairs[other]:
            return all(
                identity(a[key]) == identity(b[key]) for a, b in pairs if key in a and key in b
            )
        own, others = (
            Counter(identity(cells[key]) for cells in run._cells if key in cells)
            for run in (self, other)
        )
        return own <= others or others <= own

    def _paired(self, other: "ColumnProfile") -> list[tuple[Row, Row]]:
        """Pair rows by the unique key that pairs the most. Of equals, a text beats a number."""
        best: list[tuple[Row, Row]] = []
        best_merit = (1, True)
        for key in self.keys:
            own, others = self._by_id(key), other._by_id(key)
            shared = [name for name in own if name in others]
            merit = (len(shared), not all(name[1].isdecimal() for name in shared))
            if merit > best_merit:
                best, best_merit = [(own[name], others[name]) for name in shared], merit
        return best

    def _by_id(self, key: str) -> dict[tuple[int, str], Row]:
        """Return the first rows by their table and their value under a key, if that is unique."""
        ids = (as_id(cells.get(key)) or "" for cells in self._cells)
        found = dict(zip(zip(self._table_numbers, ids, strict=True), self._cells, strict=True))
        return found if len(found) == len(self._cells) else {}

    def is_spare(self, key: str, *, among_inputs: bool = False) -> bool:
        """Return whether a key has no role, and is inside no value that has one, nor in a list."""
        taken = [one for role, one in self.mapping.items() if role in ROLES or is_part(role)]
        if any(key == one or key.startswith(one + ".") for one in taken):
            return False
        *above, _ = key.split(".")
        is_given = lies_in_input(key) or not _RETRIEVAL.isdisjoint(above)
        return "0" not in above and not lies_in_truth(key) and (among_inputs or not is_given)

    def columns(self, keys: list[str]) -> dict[str, Column]:
        """Return every row's id under each key, and let the tables remember them."""
        values: dict[str, Column] = {key: [] for key in keys}
        for table in self.tables:
            known: dict[str, Column] = {key: [] for key in keys}
            for number, row in enumerate(rows(table), 1):
                for key in keys:
                    found = str(number) if key == ROW_KEY else as_id(cell(row, key))
                    is_long = found is not None and len(found) >= _LONG_ID
                    known[key].append(None if is_long else found)
                    values[key].append(str(hash(found)) if is_long else found)
            table.known_ids |= known
        return values

    @property
    def common_keys(self) -> list[str]:
        """The keys that most rows have, the top-level ones first."""
        return sorted(filter(self.is_common, self.keys), key=lambda key: "." in key)

    def unclear(self, role: str, candidates: list[str]) -> UnclearMappingError:
        """Return an error that asks which key has a role."""
        offered = list(filter(self.is_common, candidates))
        return unclear_key(role, offered, self.common_keys[:_MOST_LISTED], self.where)

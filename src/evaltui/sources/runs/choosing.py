"""Chooses a run's rows among the tables at its path, and joins the tables that share their ids."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from evaltui.model.options import ROWS
from evaltui.model.proposals import Proposal, UnclearMappingError
from evaltui.model.values import equal, to_plain
from evaltui.sources import files
from evaltui.sources.columns import cell, flatten, plain_name
from evaltui.sources.ids import as_id
from evaltui.sources.infer.names import Tier, is_id_name, is_input_name, is_named_like
from evaltui.sources.infer.rows import Signs
from evaltui.sources.tables import INDEX_KEY, Row, Table, TableView, rows

_FIRST_ROWS = 50
_MOST_WITH_EXTRACTS = 20  # looking for them takes each table against all the others

_Ids = list[str | None]
_Links = dict[int, int]


class Join(NamedTuple):
    """A table that says more of the rows of another."""

    main: "Found"
    side: "Found"
    links: _Links


class Chosen(NamedTuple):
    """The tables that hold a run's rows, one for each check, and what became of the others."""

    tables: list["Found"]
    joins: list[Join]
    left_out: list["Found"]  # only those that seem to hold results too

    def joined(self, main: "Found") -> Table:
        """Return one of the tables, with the keys of the rows that go with its own."""
        table, taken = main.table, frozenset[str]()
        for _, side, links in (join for join in self.joins if join.main is main):
            name = side.pointer.rpartition("/")[2] or side.stem
            clashing = main.differing(side, links) | (taken - main.keys)
            taken |= side.keys
            table = TableView(table, more=partial(_more_of, side.table, links, name, clashing))
        return table

    def warnings(self) -> Iterator[str]:
        """Yield a warning for each table with results that is not read whole."""
        for one in self.left_out:
            yield f"{one.place}: its rows match none of the run's, and were left out"
        for main, side, links in self.joins:
            if side.signs.are_results and (lost := len(side.table) - len(set(links.values()))):
                yield f"{side.place}: left out {lost:,} of its rows, which {main.place} lacks"


class Found:
    """A table at a run's path, which may hold its rows, or more about them, or neither."""

    def __init__(self, table: Table, form: str, pointer: str = "") -> None:
        self.table, self.form, self.pointer = table, form, pointer
        self.stem = files.stem(table.path)
        self.name = (table.path.parent.name, self.stem, pointer)
        self._numbers: dict[tuple[str, ...], dict[tuple[str | None, ...], list[int]]] = {}
        self.place = str(table.path) + (f"#{pointer}" if pointer else "")

    @cached_property
    def first(self) -> list[Row]:
        return [self.table.row(index) for index in range(min(_FIRST_ROWS, len(self.table)))]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(plain_name(key) for row in self.first for key in row)

    @cached_property
    def signs(self) -> Signs:
        return Signs.of(self.first, depth=2)

    @cached_property
    def ids(self) -> dict[str, _Ids]:
        """Every row's value under each key that may be an id."""
        keys = [
            key
            for key, _ in flatten(self.first[0], depth=2)
            if not is_named_like(key, "output") and all(as_id(cell(row, key)) for row in self.first)
        ]
        cells = [[as_id(cell(row, key)) for key in keys] for row in rows(self.table)]
        return {key: [row[at] for row in cells] for at, key in enumerate(keys)}

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[^\W_]+", self.place))

    def is_like(self, other: "Found") -> bool:
        """Return whether both have mostly the same keys, or an output under the same key."""
        return _are_alike(self.keys, other.keys, self.signs.are_results == other.signs.are_results)

    def nearest(self, others: Sequence["Found"]) -> "Found | None":
        """Return the one of the others whose file or key is named most like this one's."""
        return max(
            others,
            key=lambda other: (other.stem == self.stem, -len(self._words ^ other._words)),
            default=None,
        )

    def twin(self, others: Sequence["Found"]) -> "Found | None":
        """Return this table's counterpart in another run."""
        namesakes = [one for one in others if one.name == self.name and one.is_like(self)]
        return self.nearest(namesakes or list(filter(self.is_like, others)))

    def matches(self, others: Sequence["Found"]) -> int:
        """Count the rows whose ids the other run has too: all of them, if there is no other."""
        if not (twin := self.twin(others)):
            return 0 if others else len(self.table)
        counts = [0]
        for key in self.ids.keys() & twin.ids.keys():
            own, shared = self.ids[key], set(self.ids[key]) & set(twin.ids[key])
            counts.append(len(own) if len(shared) > 1 and own == twin.ids[key] else len(shared))
        return max(counts)

    def link(self, side: "Found") -> _Links | None:
        """Return the number of the other table's row for each of these, if most of them have one.

        Rows that disagree on an input or an output are of two checks, though their ids match.
        """
        own, others = ([key for key in one.ids if _names_a_row(key)] for one in (self, side))
        # A text is a safer link than a number, which two tables may share by chance.
        own.sort(key=lambda key: str(self.ids[key][0]).isdecimal())
        shared = [key for key in own if key in others]
        for keys in [(shared, shared)] * bool(shared) + [([a], [b]) for a in own for b in others]:
            ours, theirs = self._rows_by(keys[0]), side._rows_by(keys[1])
            is_of_rows = len(theirs) == len(side.table) and len(ours) >= min(2, len(self.table))
            if is_of_rows and 2 * len(ours.keys() & theirs.keys()) > len(ours):
                links = {n: theirs[ids][0] for ids in ours if ids in theirs for n in ours[ids]}
                differing = self.differing(side, links)
                is_other = any(is_named_like(k, "output") or is_input_name(k) for k in differing)
                return None if is_other else links
        return None

    def _rows_by(self, keys: list[str]) -> dict[tuple[str | None, ...], list[int]]:
        if (numbers := self._numbers.get(tuple(keys))) is None:
            numbers = self._numbers[tuple(keys)] = {}
            for number, ids in enumerate(zip(*(self.ids[key] for key in keys), strict=True)):
                numbers.setdefault(ids, []).append(number)
        return numbers

    def differing(self, side: "Found", links: _Links) -> set[str]:
        """Return the keys of both tables under which some of the first linked rows differ."""
        first = islice(links.items(), _FIRST_ROWS)
        pairs = [(self.table.row(own), side.table.row(other)) for own, other in first]
        return {
            key
            for key in self.keys & side.keys
            if any(len({to_plain(cell(row, key)).casefold() for row in two}) > 1 for two in pairs)
        }

    def is_extract(self, tables: Sequence["Found"]) -> bool:
        """Return whether a larger table has these very rows, as it has those of failures.csv."""
        whole = self.twin([one for one in tables if len(one.table) > len(self.table)])
        if whole is None or not any(map(is_input_name, self.keys & whole.keys)):
            return False
        return len(self.link(whole) or ()) == len(self.table)


@lru_cache(maxsize=1024)
def _are_alike(keys: frozenset[str], others: frozenset[str], is_of_a_kind: bool) -> bool:
    has_output = any(is_named_like(key, "output", Tier.USUAL) for key in keys & others)
    return has_output or (is_of_a_kind and 2 * len(keys & others) > len(keys | others))


def weights(tables: Sequence[Found], others: Sequence[Found]) -> dict[Found, int]:
    """Return how much speaks for each table: the matching rows of all that have its keys."""
    totals: Counter[frozenset[str]] = Counter()
    for one in tables:
        totals[one.keys] += one.matches(others) * one.signs.weight
    return {one: totals[one.keys] for one in tables}


def choose_tables(tables: Sequence[Found], others: Sequence[Found]) -> Chosen:
    """Choose the tables that hold a run's rows, and those that say more of the same rows.

    `others` are the other run's tables. Raises UnclearMappingError if two fit equally.
    """
    if len(tables) < 2:
        return Chosen(list(tables), [], [])
    tables = _without_copies(tables, others)
    if len({one.keys for one in tables}) == 1:
        return Chosen(tables, [], [])
    merits = {
        one: (weight, one.signs.are_results, one.signs.output, _differs(one, others))
        for one, weight in weights(tables, others).items()
    }
    best, *rest = sorted(tables, key=lambda one: (merits[one], len(one.keys)), reverse=True)
    # A dataset, or a table of grades, gives way to the outputs that go with it.
    for one in (one for one in rest if _differs(one, others) and not one.is_like(best)):
        is_of_dataset = len(one.table) < len(best.table) and not _differs(best, others)
        if (is_of_dataset or one.signs.output > best.signs.output) and one.link(best):
            best = one
            break
    chosen = Chosen([one for one in tables if one.keys == best.keys], [], [])
    size = sum(len(one.table) for one in chosen.tables)
    for one in sorted(tables, key=lambda one: not one.is_like(best)):
        if one.keys == best.keys:
            continue
        main = one.nearest(chosen.tables) or best
        if links := main.link(one):
            chosen.joins.append(Join(main, one, links))
        elif one.is_like(best):
            chosen.tables.append(one)
        elif merits[one] == merits[best]:
            raise _either(best, one)
        elif one.signs.are_results and (one.signs.answer or 2 * len(one.table) > size):
            chosen.left_out.append(one)
    return chosen


def _differs(table: Found, others: Sequence[Found]) -> bool:
    return not any(equal(table.first, other.first) for other in others)


def _without_copies(tables: Sequence[Found], others: Sequence[Found]) -> list[Found]:
    """Leave out results.csv beside results.jsonl, and what is an extract in both runs."""
    originals: dict[object, Found] = {}
    for one in sorted(tables, key=lambda one: (-len(one.table), one.table.is_text)):
        originals.setdefault((one.table.path.parent, one.stem, one.pointer, one.keys), one)
    kept = list(filter(set(originals.values()).__contains__, tables))
    if len(kept) > _MOST_WITH_EXTRACTS:
        return kept

    def is_extract(one: Found) -> bool:
        namesakes = [other for other in others if other.table.path.name == one.table.path.name]
        return one.is_extract(kept) and all(other.is_extract(others) for other in namesakes)

    return [one for one in kept if not is_extract(one)]


def _more_of(side: Table, links: _Links, name: str, clashing: set[str], index: int) -> Row:
    """Return a row's other half. A key that another table uses too goes under this one's name."""
    row = side.row(links[index]) if index in links else {}
    own = {key: value for key, value in row.items() if key != "case"}
    return {f"{name}.{k}" if plain_name(k) in clashing else k: v for k, v in own.items()}


def _either(*tables: Found) -> UnclearMappingError:
    path = tables[0].table.path
    if path != tables[1].table.path:
        remedy = (
            f"Name one in place of the folder: {' or '.join(str(t.table.path) for t in tables)}."
        )
        return UnclearMappingError("two files could hold the rows", remedy, str(path.parent))
    pointers = [one.pointer for one in tables]
    flags = " or ".join(f"--map {shlex.quote(f'rows={at}')}" for at in pointers)
    error = UnclearMappingError("the rows could lie in two places", f"Pass {flags}.", str(path))
    return error.proposing(
        [Proposal(f"{at} could hold the rows", {"mapping": {ROWS: at}}) for at in pointers]
    )


def _names_a_row(key: str) -> bool:
    roles = ("case", "check", "repeat")
    is_named = any(is_named_like(key, role) for role in roles)
    return is_named or is_id_name(key) or is_input_name(key) or key in ("index", "idx", INDEX_KEY)

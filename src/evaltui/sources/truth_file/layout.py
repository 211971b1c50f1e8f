"""How an entry holds its expected value: whole in one column, or a field in each."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import NamedTuple

from evaltui.model.alternatives import ANY
from evaltui.model.decode import as_number
from evaltui.model.errors import InputError, suggest
from evaltui.model.paths import child, lookup, steps
from evaltui.model.values import ABSENT, Json, is_empty, is_number
from evaltui.scoring.replies import as_structure
from evaltui.sources.columns import field_value, nested, plain_key, plain_name
from evaltui.sources.infer.names import rank_name
from evaltui.sources.tables import INDEX_KEY

Route = tuple[str, ...]
_DAY_NUMBER = re.compile(r"[0-9]{5}(?:\.[0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_MAX_DEPTH = 4
# Such a column tells of the case or its labelling, unless the outputs have a field of that name.
_ASIDE = re.compile(
    r"notes?|comments?|remarks?|annotator|reviewer|labell?e[dr](_by)?|split|tags|source|url|index"
    r"|input|question|query|prompt|context|text|document|unnamed:_[0-9]+"
)


@dataclass(frozen=True)
class TruthLayout:
    """Says how to read the expected value from an entry of a truth file."""

    pointer: str | None = None  # to the whole value; None where each column is a field
    left_out: tuple[str, ...] = ()  # columns that are no fields
    routes: dict[str, Route] = field(default_factory=dict)  # where it is not the column's name
    is_text: bool = False  # every cell is a string, as in a sheet
    types: dict[str, type] = field(default_factory=dict)  # str or float, as the outputs have it
    output_names: frozenset[str] = frozenset()  # with none, no column is an aside

    def is_field(self, column: str) -> bool:
        """Return whether a column is a field. An unsampled row or a correction may add one."""
        if column in self.left_out:
            return False
        return not (self.output_names and _is_aside(column, self.output_names))

    def route(self, column: str) -> Route:
        """Return the steps to a column's field: `Arm.Size` may give `("arm", "size")`."""
        return self.routes.get(column, (column,))

    def read_cell(self, column: str, cell: Json) -> Json:
        """Return a cell's value, as the type that the outputs have there if it can be."""
        if not (self.is_text and type(cell) is str):
            return None if cell != cell else cell  # pandas writes NaN where it has no value
        text, kind = cell.strip(), self.types.get(column)
        if kind is str and text and text.lower() != "null":
            is_plain = self.pointer is None and ANY not in cell
            return cell if is_plain else as_structure(cell)
        if kind is float and is_number(number := as_number(text)):
            return number
        return field_value(cell, is_text=True)

    def value(self, entry: Json) -> Json:
        """Return an entry's expected value, or ABSENT for a case that is not labelled yet."""
        if self.pointer is None:
            if type(entry) is not dict:
                return entry
            cells = {c: self.read_cell(c, v) for c, v in entry.items() if self.is_field(c)}
            return nested((self.route(c), v) for c, v in cells.items()) if self.routes else cells
        if not self.pointer:
            return entry
        if self.is_text:
            column = steps(self.pointer)[0]
            if not str(cell := entry.get(column, "")).strip():
                return ABSENT
            entry = {column: self.read_cell(column, cell)}
        value = lookup(entry, self.pointer)
        return ABSENT if value != value else as_structure(value)


class Sample(NamedTuple):
    """What a layout is chosen by."""

    entries: Sequence[Json]
    is_text: bool
    is_keyed: bool  # the entries are an object's values, which may be bare expected values
    id_columns: Collection[str]
    outputs: Sequence[Json]
    where: str


def choose_layout(sample: Sample, pointer: str | None) -> tuple[TruthLayout, list[str]]:
    """Return the layout that fits, with warnings of columns that no output could get right."""
    rows = [entry for entry in sample.entries if type(entry) is dict]
    if not pointer and len(rows) < len(sample.entries):
        return TruthLayout(""), []
    columns = list(dict.fromkeys(column for row in rows for column in row))
    ids = [c for c in columns if plain_name(c) in sample.id_columns or c == INDEX_KEY]
    types: dict[Route, set[type]] = defaultdict(set)
    for route, value in (one for output in sample.outputs for one in _places(output)):
        types[route].update(() if is_empty(value) else [type(value)])
    routes = _routes([c for c in columns if c not in ids], types, nests=sample.is_text)
    names = frozenset(plain_name(route[0]) for route in types if route)
    asides = [c for c in columns if c not in (*ids, *routes) and _is_aside(c, names)]
    others = [column for column in columns if column not in (*ids, *routes, *asides)]
    if pointer is None and (whole := _whole_column(sample, rows, others, asides, bool(routes))):
        pointer = child("", whole)
    if pointer:
        return _whole_layout(sample, columns, pointer, types[()]), []
    has_asides = routes and pointer is None and not sample.is_keyed
    layout = TruthLayout(
        left_out=(*ids, *(asides if has_asides else ())),
        output_names=names if has_asides else frozenset(),
        routes={column: route for column, route in routes.items() if route != (column,)},
        is_text=sample.is_text,
        types={c: kind for c, route in routes.items() if (kind := _kind(types[route]))},
    )
    is_bare = sample.is_keyed and not (layout.left_out or layout.routes)
    warnings = list(_misspelt_columns(sample, layout, routes)) if sample.is_text else []
    if others and routes and not sample.is_keyed:
        warnings.append(
            f"the outputs lack {', '.join(others[:5])}, which counts against every run; a [[rule]]"
            " with ignore = true leaves out a column that is no label"
        )
    return TruthLayout("") if is_bare else layout, warnings


@lru_cache(maxsize=1024)
def _is_aside(column: str, output_names: frozenset[str]) -> bool:
    return plain_name(column) not in output_names and bool(_ASIDE.fullmatch(plain_name(column)))


def _misspelt_columns(
    sample: Sample, layout: TruthLayout, routes: dict[str, Route]
) -> Iterator[str]:
    """Warn of forms that a sheet often has, and that cannot be read without a guess."""
    for column, route in routes.items():
        cells = [layout.read_cell(column, row.get(column)) for row in sample.entries]
        cells = [cell for cell in cells if not is_empty(cell)]
        outputs = [lookup(output, reduce(child, route, "")) for output in sample.outputs]
        outputs = [output for output in outputs if not is_empty(output)]
        if not (cells and outputs):
            continue
        if list not in map(type, cells) and all(type(output) is list for output in outputs):
            yield f'{column} holds no lists, and the outputs do; write its cells as ["a", "b"]'
        elif all(_DAY_NUMBER.fullmatch(str(cell)) for cell in cells) and all(
            _ISO_DATE.match(str(output)) for output in outputs
        ):
            yield f"{column} holds a spreadsheet's day numbers, like {cells[0]}; save them as dates"


def _places(value: Json, route: Route = ()) -> Iterator[tuple[Route, Json]]:
    yield route, value
    if type(value) is dict and len(route) < _MAX_DEPTH:
        for key, member in value.items():
            yield from _places(member, (*route, key))


def _kind(types: set[type]) -> type | None:
    if types == {str}:
        return str
    return float if types & {int, float} else None


def _routes(columns: Sequence[str], seen: Collection[Route], *, nests: bool) -> dict[str, Route]:
    """Return the field of the outputs that each column means: `Arm.Size` may be /arm/size."""
    places = sorted((r for r in seen if r and (nests or len(r) == 1)), key=len, reverse=True)
    by_name = {plain_key(".".join(route)): route for route in places}
    routes: dict[str, Route] = {}
    for column in columns:
        route = (column,) if (column,) in seen else by_name.get(plain_key(column), ())
        taken = [*routes.values(), *((other,) for other in columns if other != column)]
        if route and not any(route[: len(other)] == other[: len(route)] for other in taken):
            routes[column] = route
        elif (column,) in seen:
            routes[column] = (column,)
    return routes


def _whole_column(
    sample: Sample, rows: list[Json], others: list[str], asides: list[str], has_fields: bool
) -> str | None:
    """Return the column that holds the whole expected value, or None if each is a field.

    `others` are the columns that are neither ids, nor asides, nor the outputs' fields.
    """

    def holds_objects(column: str) -> bool:
        return any(type(field_value(row.get(column), sample.is_text)) is dict for row in rows)

    ranks = {
        column: (order, rank)
        for order, role in ((1, "output"), (0, "expected"))
        for column in others
        if (rank := rank_name(plain_name(column), role)) is not None
    }
    # One of the two runs may have no object at all.
    has_objects = 4 * sum(type(output) is dict for output in sample.outputs) > len(sample.outputs)
    if has_fields and has_objects:
        ranks = {column: rank for column, rank in ranks.items() if holds_objects(column)}
    best = [column for column, rank in ranks.items() if rank == min(ranks.values())]
    if not best:
        if has_fields or (sample.is_keyed and not asides):
            return None
        best = others or asides
        if has_objects or not sample.outputs:
            return best[0] if len(best) == 1 and holds_objects(best[0]) else None
    if len(best) == 1:
        return best[0]
    raise InputError(
        "cannot tell which column holds the expected value"
        + (f": it could be {' or '.join(best[:20])}" if best else ", as there are only ids"),
        f"Pass --truth-path {child('', best[0] if best else 'KEY')}, or set truth_path in"
        " evaltui.toml. If each column is a field, give ''.",
        sample.where,
    )


def _whole_layout(
    sample: Sample, columns: list[str], pointer: str, types: set[type]
) -> TruthLayout:
    first, *rest = steps(pointer)
    alike = [column for column in columns if plain_name(column) == plain_name(first)]
    if first not in columns and len(alike) == 1:
        first, pointer = alike[0], child("", alike[0]) + pointer[len(child("", first)) :]
    kind = None if rest else _kind(types)
    layout = TruthLayout(pointer, is_text=sample.is_text, types={first: kind} if kind else {})
    is_blank_column = sample.is_text and first in columns and not rest
    if not is_blank_column and all(layout.value(entry) is ABSENT for entry in sample.entries):
        choices = suggest(pointer, (child("", column) for column in columns)) if columns else ""
        raise InputError(
            f"no row has anything at {pointer}", f"Check truth_path. {choices}", sample.where
        )
    return layout

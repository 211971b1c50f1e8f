"""Keys of users' rows, nested ones too, and the record that a mapping makes of a row."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from collections.abc import Mapping as AnyMapping
from functools import cache, lru_cache, partial
from itertools import permutations

from evaltui.model.decode import as_constant, as_scalar, from_python
from evaltui.model.errors import InputError
from evaltui.model.paths import steps
from evaltui.model.records import Record, Usage
from evaltui.model.values import ABSENT, Json, is_branch, is_empty, leaves, to_plain
from evaltui.scoring.replies import as_structure
from evaltui.sources.grading import as_written_number, is_blank, passages, total, usage_of
from evaltui.sources.ids import as_id
from evaltui.sources.tables import FILE_KEY, Row

# These may be built from several columns. Each has a mapping entry under its role and JSON Pointer:
# `expected/group/size`. The role itself has the first part's key, so that it counts as settled.
BUILT_ROLES = ("expected", "output")

ACCEPTED = "accepted"  # its entry says that `expected` lists the right answers, and any one will do

Mapping = dict[str, str]  # role -> key, with dots between the steps of a nested one
_MAX_DEPTH = 4
_NO_ERROR = ("", "false", "none", "null", "nan", "n/a", "0")
_BARE_LINE = {"check", "case", "output"}
# The likeliest first. A + adds two keys up.
USAGE_NAMES = {
    "tokens": (
        "tokens total_tokens tokens_used token_count num_tokens prompt_tokens+completion_tokens"
        " input_tokens+output_tokens"
    ).split(),
    "cost": "cost total_cost cost_usd total_cost_usd".split(),
    "seconds": [
        name + unit
        for unit in ("_ms", "_(ms)", "_s", "_(s)", "_sec", "_secs", "_seconds", "")
        for name in "latency duration elapsed elapsed_time response_time execution_time".split()
    ]
    + "seconds time_ms time_s".split(),
}
_MILLISECONDS = re.compile(r"(^|[._(])(ms|millis|milliseconds)\)?$")
_TIME = re.compile(r"([\d.,]+) ?(ms|s|sec|seconds)")


def to_record(
    row: Row, mapping: Mapping, ids: tuple[str, str], where: str, is_text: bool
) -> Record:
    """Return the record that a row holds. With `is_text`, every cell is a string, as in a sheet."""
    if row.keys() == _BARE_LINE and mapping["output"] == "output" and not is_text:
        return Record(*ids, row["output"], where=where)
    plain = {plain_name(key): value for key, value in reversed(row.items())} | row
    values = {
        role: cell(row, key) if "." in key else plain.get(key, ABSENT)
        for role, key in mapping.items()
    }
    for role in BUILT_ROLES:
        if cells := parts_of(values, role):
            values[role] = _built(cells, partial(field_value, is_text=is_text))
    output, error = values.get("output", ABSENT), values.get("error")
    expected = values.get("expected", ABSENT)
    if is_text:
        expected = ABSENT if is_empty(expected) else _whole_value(expected)
    elif expected != expected:  # pandas writes NaN where it has no value
        expected = ABSENT
    others: list[Json] = []
    if ACCEPTED in values and type(expected) is list:
        expected, *others = expected or [ABSENT]
    failed = is_failure(error)
    if output is ABSENT and not failed:
        if not (is_text or "." in mapping.get("output", "") or FILE_KEY in row):
            raise InputError(
                f"this row has neither {mapping.get('output', 'output')!r} nor an error",
                'Give it an output, or an "error" that says why the call failed.',
                where,
            )
        failed, error = True, f"the {'file' if FILE_KEY in row else 'row'} has no output"
    return Record(
        *ids,
        output=None if failed else _whole_value(output) if is_text else output,
        error=error_text(error) if failed else None,
        expected=as_structure(expected),
        also_accepted=tuple(others),
        repeat=as_id(values.get("repeat")),
        tags=as_tags(values.get("tags")),
        group=as_id(values.get("group")),
        source=as_id(values.get("source")),
        where=where,
        usage=_usage(plain, mapping),
        input=None if is_blank(asked := values.get("input")) else _unpacked(asked, is_text),
        options=as_options(values.get("options")),
        context=_passages(values.get("context")),
        reasoning=None if is_blank(thoughts := values.get("reasoning")) else to_plain(thoughts),
    )


def part_entries(role: str, columns: AnyMapping[str, object], where: str = "") -> dict[str, str]:
    """Return the mapping's entries for a table such as [mapping.expected], or raise InputError."""
    example = 'Write each line as "/group/size" = "group_size".'
    if not columns:
        raise InputError(f"[mapping.{role}] names no column", example, where)
    for pointer, key in columns.items():
        if not (pointer.startswith("/") and key and isinstance(key, str)):
            raise InputError(f"[mapping.{role}] has {pointer!r} = {key!r}", example, where)
    for outer, inner in permutations(columns, 2):
        if inner.startswith(outer + "/"):
            raise InputError(f"{inner} lies inside {outer}", "Keep one of them.", where)
    entries = {role + pointer: str(key) for pointer, key in columns.items()}
    return {role: next(iter(entries.values()))} | entries


def parts_of(mapping: AnyMapping[str, Json], role: str) -> dict[str, Json]:
    """Return a role's parts by pointer. There are none unless it is built from several columns."""
    start = role + "/"
    return {name[len(role) :]: one for name, one in mapping.items() if name.startswith(start)}


def is_part(name: str) -> bool:
    """Tell a part's entry, such as `expected/size`, from a role's."""
    return "/" in name


def nested(parts: Iterable[tuple[Sequence[str], Json]]) -> Json:
    """Return the value that has each part at its steps. Steps that count from 0 make a list."""
    members: dict[str, list[tuple[Sequence[str], Json]]] = {}
    for route, value in parts:
        if not route:
            return value
        members.setdefault(route[0], []).append((route[1:], value))
    indexes = [str(index) for index in range(len(members))]
    if members and members.keys() == set(indexes):
        return [nested(members[index]) for index in indexes]
    return {key: nested(inner) for key, inner in members.items()}


@lru_cache(maxsize=1024)
def plain_name(key: str) -> str:
    """Return a key in one spelling: `Case ID`, `caseId` and `case-id` all give `case_id`."""
    return re.sub(r"[\s_-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key.strip())).lower()


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """Return a dotted key with each step as its `plain_name`."""
    return ".".join(map(plain_name, key.split(".")))


def flatten(value: Json, prefix: str = "", depth: int = _MAX_DEPTH) -> Iterator[tuple[str, Json]]:
    """Yield every key with its value. A list is entered at its first item: `choices.0.text`."""
    members = value.items() if type(value) is dict else [("0", value[0])]
    for key, item in members:
        name = prefix + plain_name(key)
        yield name, item
        if (
            depth
            and item
            and (type(item) is dict or (type(item) is list and type(item[0]) is dict))
        ):
            yield from flatten(item, name + ".", depth - 1)


def cell(row: Json, key: str | None) -> Json:
    """Return the value under a dotted key, in any spelling of its steps, or ABSENT."""
    if key is None:
        return ABSENT
    if type(row) is list:
        first, _, rest = key.partition(".")
        if not (first.isdecimal() and int(first) < len(row)):
            return ABSENT
        return cell(row[int(first)], rest) if rest else row[int(first)]
    if type(row) is not dict:
        return ABSENT
    if key in row:
        return row[key]
    for own, value in row.items():
        name = plain_name(own)
        if name == key:
            return value
        if (
            key.startswith(name + ".")
            and (found := cell(_unpacked(value), key[len(name) + 1 :])) is not ABSENT
        ):
            return found
    return ABSENT


def required_id(row: Row, mapping: Mapping, role: str, where: str) -> str:
    """Return the row's id for a role. Raises InputError if it has none."""
    if (found := as_id(cell(row, mapping[role]))) is None:
        raise InputError(
            f"this row has no {role} id under {mapping[role]!r}",
            f"Give it one (text or a number), or name another key with --map {role}=KEY.",
            where,
        )
    return found


def as_amount(value: Json, key: str = "") -> float | None:
    """Return a number, or a time in seconds: its unit is in the key, or as in "1520 ms"."""
    unit = key
    if type(value) is str and (timed := _TIME.fullmatch(value.strip())):
        value, unit = timed.groups()
    amount = as_written_number(value)
    return amount / 1000 if amount and _MILLISECONDS.search(unit) else amount


def as_options(value: Json) -> tuple[str, ...]:
    """Return the options in a list, an object by letter, or the labels and texts that ARC has."""
    if not value or value is ABSENT:
        return ()
    value = _unpacked(value)
    if type(value) is dict:
        is_lettered = all(len(key) == 1 for key in value)
        value = [value[key] for key in sorted(value)] if is_lettered else value.get("text")
    if type(value) is not list or any(map(is_branch, value)):
        return ()
    return tuple(map(to_plain, value))


def field_value(value: Json, is_text: bool) -> Json:
    """Return a cell as one field's value. In a sheet it is a number if that keeps its spelling."""
    if not (is_text and type(value) is str):
        return None if value != value else as_structure(value)  # pandas' NaN is no value
    if not (text := value.strip()):
        return None
    return _unpacked(value) if type(scalar := as_scalar(text)) is str else scalar


def is_failure(error: Json) -> bool:
    """Tell an error from the ways to write none: null, false, NaN, "None", an object of nulls."""
    return any(
        not is_empty(leaf) and str(leaf).strip().lower() not in _NO_ERROR for leaf in leaves(error)
    )


def error_text(error: Json) -> str:
    """Return an error's `message`, or else all of it as text."""
    if isinstance(error, dict) and isinstance(error.get("message"), str):
        return str(error["message"])
    return to_plain(error)


def as_tags(value: Json) -> tuple[str, ...]:
    """Return the tags in a list, an object or a text: `"a, b"` gives `("a", "b")`."""
    value = as_structure(value)
    if isinstance(value, dict):
        return tuple(f"{key}={to_plain(item)}" for key, item in value.items())
    items = re.split("[,;]", value) if isinstance(value, str) else value
    return tuple(filter(None, map(as_id, items))) if isinstance(items, list) else ()


def _built(cells: dict[str, Json], read: Callable[[Json], Json]) -> Json:
    """Return the value that cells make, given by pointer, or ABSENT if the row has none."""
    found = [(steps(pointer), read(one)) for pointer, one in cells.items() if one is not ABSENT]
    return nested(found) if found else ABSENT


def _usage(row: Row, mapping: Mapping) -> Usage | None:
    """Read the mapped keys, else those of evaltui's own `usage`, else its `duration`."""
    own = as_structure(row.get("usage"))
    starts = _starts_of_keys(own)
    amounts = {}
    for role, names in USAGE_NAMES.items():
        amount = _amount(row, mapping[role]) if role in mapping else None
        if amount is None and starts:
            found = (_amount(own, name) for name in names if not starts.isdisjoint(_starts(name)))
            amount = next((one for one in found if one is not None), None)
        amounts[role] = amount
    if amounts["seconds"] is None and "duration" in row and "seconds" not in mapping:
        amounts["seconds"] = as_amount(row["duration"])
    return usage_of(**amounts)


def _starts_of_keys(usage: Json) -> set[str]:
    """Few of the many names that providers use are there, and looking for one is slow."""
    keys = usage if type(usage) is dict else ()
    return {name.partition(".")[0] for key in keys for name in (key, plain_name(key))}


@cache
def _starts(name: str) -> list[str]:
    return [part.partition(".")[0] for part in name.split("+")]


def _amount(row: Json, key: str) -> float | None:
    amounts = [as_amount(cell(row, part), part) for part in key.split("+")]
    return total(*amounts)


def _unpacked(value: Json, is_text: bool = True) -> Json:
    """Return the list or object that a sheet holds as JSON or as Python prints it, if it does."""
    if not (is_text and type(value) is str and value.lstrip()[:1] in ("[", "{")):
        return value
    if type(value := as_structure(value)) is not str:
        return value
    literal = from_python(value, in_cell=True)
    return value if literal is ABSENT else literal


def _passages(value: Json) -> tuple[str, ...]:
    return () if is_blank(value) else passages(_unpacked(value))


def _whole_value(value: Json) -> Json:
    """Read a sheet's cell that is a whole output or truth. Numbers stay text: 007 may be an id."""
    return as_constant(value) if type(value) is str else value

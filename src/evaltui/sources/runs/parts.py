"""One run of several that share a file's rows: what `results.csv#old` means.

The rows have                                 #old takes
old, new                                      the column
old: {output, score}, new: {output, score}    the object's keys
old_output, old_score, new_output, new_score  the columns with that prefix, or suffix
output: {old, new}, score: {old, new}         that member of each
model: "old", in some rows                    those rows, which #model=old names outright
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from evaltui.model.errors import InputError, suggest
from evaltui.model.values import ABSENT, Json, to_plain
from evaltui.sources.columns import cell, flatten, plain_key, plain_name
from evaltui.sources.ids import as_id
from evaltui.sources.infer.grades import GradeKind, grade_kind
from evaltui.sources.infer.names import (
    Tier,
    is_about_the_call,
    is_named_like,
    likeliest,
)
from evaltui.sources.infer.profile import SAMPLE_ROWS
from evaltui.sources.sheets import Sheet
from evaltui.sources.tables import Row, Table, TableView, rows

_Members = Callable[[Row], Row]
_MOST_VALUES = 12
_RUN_KEYS = "model run system variant version provider prompt_version experiment".split()


class Part(NamedTuple):
    """One run's rows, taken from a table that holds several runs."""

    table: Table
    output: str | None  # the key that holds it, where the name settles that
    own_keys: Sequence[str] = ()  # if the runs share the others


class _RunKeys(NamedTuple):
    """The keys that belong to one run or another, and how to get this run's values from a row."""

    keys: set[str]
    members: _Members


def part_of(table: Table, name: str, given_output: str | None) -> Part:
    """Return the run of this name in a table. Raises if no column, key or value has the name."""
    sample = [table.row(index) for index in range(min(SAMPLE_ROWS, len(table)))]
    keys = list(dict.fromkeys(key for row in sample for key in row))
    wanted = plain_name(name)
    if "=" in name and wanted not in map(plain_name, keys):
        return Part(TableView(table, numbers=_rows_with(table, name, sample)), None)
    run_keys = (
        _by_key(wanted, keys, sample) or _by_member(wanted, sample) or _by_affix(wanted, keys)
    )
    if run_keys:
        return _columns(table, run_keys, sample, given_output)
    if numbers := _rows_named(table, name, keys):
        return Part(TableView(table, numbers=numbers), None)
    values = {as_id(cell(row, key)) for key in _RUN_KEYS for row in sample}
    remedy = suggest(name, [*keys, *filter(None, values)])
    raise InputError(f"no column, key or run is named {name!r}", remedy, str(table.path))


def pick_sheet(sheets: dict[str, Sheet], name: str | None, path: Path) -> tuple[Sheet, bool]:
    """Return the sheet of this name and true, or else the only one that fits and false.

    A sheet fits if it has a column of this name or, with no name, an output.
    """
    wanted = plain_name(name or "")
    for title, sheet in sheets.items():
        if plain_name(title) == wanted:
            return sheet, True

    def fits(column: str) -> bool:
        if wanted:
            return column == wanted or bool(_without(column, wanted))
        return is_named_like(column, "output")

    fitting = [t for t, sheet in sheets.items() if any(fits(plain_name(n)) for n in sheet.names)]
    titles = fitting or list(sheets)
    if len(titles) > 1:
        choices = "".join(f"\n  '{path}#{title}'" for title in titles)
        raise InputError(f"this holds {len(titles)} sheets", f"Name one:{choices}", str(path))
    sheet = sheets[titles[0]]
    if len(sheets) > 1:
        sheet.warnings.append(f"{path}: of its sheets, only {titles[0]!r} was read")
    return sheet, False


def _by_key(name: str, keys: list[str], sample: list[Row]) -> _RunKeys | None:
    own = next((key for key in keys if plain_name(key) == name), None)
    if own is None:
        if "." in name and any(cell(row, name) is not ABSENT for row in sample):
            above = {key for key in keys if name.startswith(plain_name(key) + ".")}
            return _RunKeys(above, lambda row: _present({"output": cell(row, name)}))
        return None
    beside = _by_affix(name, keys, only_roles=True) or _RunKeys(set(), lambda row: {})
    if not _wraps_output(own, keys, sample):
        members = beside.members
        return _RunKeys(
            beside.keys | {own},
            lambda row: members(row) | _present({"output": row.get(own, ABSENT)}),
        )
    inner = _inner_keys(own, sample)
    alike = {key for key in keys if not _is_truth(key) and inner & _inner_keys(key, sample)}
    return _RunKeys(alike, lambda row: row[own] if type(row.get(own)) is dict else {})


def _wraps_output(own: str, keys: list[str], sample: list[Row]) -> bool:
    """Return whether an object wraps the output: it has a harness's keys, which the truth lacks."""
    inner = _inner_keys(own, sample)
    for key in filter(_is_truth, keys):
        if in_truth := _inner_keys(key, sample):
            return bool(inner) and not inner & in_truth
    if any(map(_is_truth, keys)):  # the truth is no object
        is_named = any(is_named_like(key, "output", Tier.WEAK) for key in inner)
    else:
        is_named = "output" in inner
    return is_named or any(
        is_about_the_call(k) or grade_kind(k) is GradeKind.VERDICT for k in inner
    )


def _inner_keys(key: str, sample: list[Row]) -> set[str]:
    return {plain_name(inner) for row in sample if type(row.get(key)) is dict for inner in row[key]}


def _is_truth(key: str) -> bool:
    return is_named_like(plain_name(key), "expected")


def _present(members: Row) -> Row:
    return {key: value for key, value in members.items() if value is not ABSENT}


def _by_member(name: str, sample: list[Row]) -> _RunKeys | None:
    objects = ((key, one) for row in sample for key, one in row.items() if type(one) is dict)
    keys = [key for key, one in objects if cell(one, name) is not ABSENT]
    holders = dict.fromkeys(keys)
    if not holders:
        return None
    return _RunKeys(
        set(holders), lambda row: _present({key: cell(row.get(key), name) for key in holders})
    )


def _by_affix(name: str, keys: list[str], *, only_roles: bool = False) -> _RunKeys | None:
    """`only_roles` is for a run that is a column: gpt_4_turbo is no detail of gpt_4."""
    own = {key: rest for key in keys if (rest := _without(plain_name(key), name))}
    stems = {_without(plain_name(key), rest) for key in own for rest in own.values()}
    longer = [stem for stem in stems if stem and _without(stem, name)]  # gpt_4_turbo
    own = {
        k: rest for k, rest in own.items() if not any(_without(plain_name(k), n) for n in longer)
    }
    if only_roles or likeliest(own.values(), "output"):
        own = {k: rest for k, rest in own.items() if _tells_a_role(rest) and not _is_truth(k)}
    if not own:
        return None
    of_any_run = {
        key
        for key in keys
        if not _is_truth(key) and any(_without(plain_name(key), rest) for rest in own.values())
    }
    return _RunKeys(
        of_any_run, lambda row: _present({rest: row.get(key, ABSENT) for key, rest in own.items()})
    )


def _without(key: str, affix: str) -> str | None:
    for separator in "_.":
        if key.startswith(affix + separator):
            return key.removeprefix(affix + separator)
        if key.endswith(separator + affix):
            return key.removesuffix(separator + affix)
    return None


def _tells_a_role(key: str) -> bool:
    """Return whether a whole name has a role. turbo_output is another run's, so it has none."""
    return is_named_like(key, "output", Tier.WEAK) or _is_detail(key)


def _is_detail(key: str) -> bool:
    name = plain_name(key)
    is_remark = name in ("reason", "reasoning", "explanation", "grades", "scores", "metrics")
    return is_remark or is_about_the_call(name) or grade_kind(name) is not None


def _columns(table: Table, run_keys: _RunKeys, sample: list[Row], given: str | None) -> Part:
    """Return the run in these keys. Its output is among them: a shared column never differs."""
    own = list(dict.fromkeys(plain_name(key) for row in sample for key in run_keys.members(row)))
    rest = [key for key in own if not _is_detail(key)]
    is_given = given is not None and given.partition(".")[0] in own
    output = (
        given if is_given else likeliest(own, "output") or (rest[0] if len(rest) == 1 else None)
    )

    def own_row(row: Row) -> Row:
        members = run_keys.members(row)
        if output is None and (fields := {k: v for k, v in members.items() if not _is_detail(k)}):
            members = {k: v for k, v in members.items() if k not in fields} | {"output": fields}
        taken = {"output", *own}
        shared = {
            k: v for k, v in row.items() if k not in run_keys.keys and plain_name(k) not in taken
        }
        if cell(members, output or "output") is ABSENT and not members.get("error"):
            members = members | {"error": "the row has no output for this run"}
        return shared | members

    inside = given if output is None and given and given.startswith("output.") else "output"
    return Part(TableView(table, change=own_row), output or inside, own)


def _rows_with(table: Table, name: str, sample: list[Row]) -> list[int]:
    """Return the rows that KEY=VALUE names. Raises if there are none."""
    written, _, wanted = name.partition("=")
    key = plain_key(written)
    values = [cell(row, key) for row in rows(table)]
    if numbers := [number for number, value in enumerate(values) if _is_text(value, wanted)]:
        return numbers
    if known := list(dict.fromkeys(to_plain(value) for value in values if value is not ABSENT)):
        remedy = f"It has {', '.join(known[:_MOST_VALUES])}."
        raise InputError(f"no row has {wanted!r} under {written!r}", remedy, str(table.path))
    remedy = suggest(key, {key for row in sample for key, _ in flatten(row)})
    raise InputError(f"no row has the key {written!r}", remedy, str(table.path))


def _rows_named(table: Table, name: str, keys: list[str]) -> list[int]:
    """Return the rows that have the name under a usual key, else under the one that has it most.

    A number may stand under many keys by chance, so then the key must be named.
    """
    found: dict[str, list[int]] = defaultdict(list)
    for number, row in enumerate(rows(table)):
        for key in keys:
            if _is_text(row.get(key), name):
                found[key].append(number)
    usual = {key: numbers for key, numbers in found.items() if plain_name(key) in _RUN_KEYS}
    if len(usual or found) > 1 and name.isdecimal():
        choices = " or ".join(f"'{table.path}#{key}={name}'" for key in usual or found)
        raise InputError(f"several keys hold {name}", f"Write {choices}.", str(table.path))
    return max((usual or found).values(), key=len, default=[])


def _is_text(value: Json, name: str) -> bool:
    text = as_id(value) or (to_plain(value) if type(value) is bool else "")
    return name.strip().casefold() in (text.casefold(), text.removesuffix(".0"))

"""Names the checks of a run that has a file, or a folder, for each."""

import re
from collections.abc import Collection, Sequence

from evaltui.model.records import DEFAULT_CHECK
from evaltui.sources import files
from evaltui.sources.ids import as_id
from evaltui.sources.runs.choosing import Found
from evaltui.sources.runs.raw_run import RawRun
from evaltui.sources.truth_folder import Truth

_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T_ -]*\d\d[-:_]?\d\d[-:_.\d]*Z?")
_WORD = re.compile(r"([^\W_]+)")


def checks_by_file(tables: Sequence[Found], truth: Truth) -> list[str]:
    """Return each table's check: the file is named after it, or else its folder or its key is."""
    paths = [one.table.path for one in tables]
    stems, folders = [files.stem(p) for p in paths], [p.resolve().parent.name for p in paths]
    for names in (stems, folders):
        if all(truth.match_check(name) in truth.checks for name in names):
            return names
    if len(paths) == 1:
        return [DEFAULT_CHECK]
    keys = [one.pointer.strip("/") for one in tables]
    above = [[p.resolve().parts[-up:][0] for p in paths] for up in (3, 4)]
    names = max(stems, folders, keys, *above, key=lambda names: len(set(names)))
    cases = [as_id(one.first[0].get("case")) if len(one.table) == 1 else None for one in tables]
    return [DEFAULT_CHECK] * len(names) if names == cases else names


def align_checks(run: RawRun, other: RawRun) -> None:
    """Give the runs' checks the same names, where these hold a time or a model's name too."""
    own, others = run.table_checks, other.table_checks
    if own == [DEFAULT_CHECK] and len(others) > 1:  # it may have lost all its files but one
        path = run.tables[0].path
        for name in (path.resolve().parent.name, files.stem(path)):
            if name in others:
                run.table_checks = [name]
    elif len(own) > 1 and len(others) > 1 and set(own).isdisjoint(others):
        names = [_without_own_words(*both) for both in ((own, others), (others, own))]
        if len(set(names[0])) == len(set(own)) and not set(names[0]).isdisjoint(names[1]):
            run.table_checks, other.table_checks = names


def _without_own_words(names: Collection[str], others: Collection[str]) -> list[str]:
    """Cut times from the names, and the words that all of them have and the others do not."""

    def shared_words(group: Collection[str]) -> set[str]:
        return set.intersection(*(set(_WORD.findall(_TIME.sub("", name))) for name in group))

    own = shared_words(names) - shared_words(others)
    words = ([w for w in _WORD.findall(_TIME.sub("", name)) if w not in own] for name in names)
    return ["_".join(kept) for kept in words]

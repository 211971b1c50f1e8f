"""Finds the ground truth in a file beside the runs, where nothing names it."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from evaltui.model.errors import InputError
from evaltui.model.limits import MEGABYTE
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, is_empty, leaves, to_plain
from evaltui.scoring.replies import as_structure
from evaltui.sources import files
from evaltui.sources.columns import plain_name
from evaltui.sources.grading import word_set, words_of
from evaltui.sources.infer.names import Tier, is_about_the_call, is_named_like
from evaltui.sources.runs.index import Run
from evaltui.sources.sheets import BINARY_SUFFIXES
from evaltui.sources.tables import SHEET_SUFFIXES, TABLE_SUFFIXES
from evaltui.sources.truth_file.ids import RunIds
from evaltui.sources.truth_file.truth_file import TruthFile

_TRUTH_WORDS = word_set("truth gt gold golden labels expected references targets annotations")
_MOST_TRIED = 12
_LARGEST = 64 * MEGABYTE
_SAMPLE_CASES = 100


def is_named_as_truth(path: Path) -> bool:
    """Return whether a file has a name such as gold.csv or test_labels.jsonl."""
    words = words_of(files.stem(path))
    is_predicted = any(is_named_like(word, "output", Tier.USUAL) for word in words)
    return not (is_predicted or _TRUTH_WORDS.isdisjoint(words))


def truth_beside(runs: Sequence[Run], own: Collection[Path], folders: Iterable[Path]) -> list[Path]:
    """Return the files in these folders that have most of the runs' ids, and are no runs.

    `own` are the runs' paths.
    """
    outputs = {run.mapping.get("output", "output").partition(".")[0] for run in runs}
    suffixes = (*TABLE_SUFFIXES, *BINARY_SUFFIXES)
    paths = (
        folder / name
        for folder in folders
        for name in sorted(os.listdir(folder))
        if name.lower().removesuffix(".gz").endswith(suffixes)
        and not (files.is_stray(name) or name.startswith("evaltui-"))
    )
    by_name = sorted(islice(paths, 1000), key=is_named_as_truth, reverse=True)
    likely = (path for path in by_name if path not in own and _may_be_truth(path, outputs))
    found = []
    for path in islice(likely, _MOST_TRIED):
        with suppress(InputError, OSError):  # a file that nobody named may hold anything
            found += [path] * _is_truth(TruthFile(path, None), runs, outputs)
    return found


def _may_be_truth(path: Path, outputs: set[str]) -> bool:
    """Pass over the other runs by their first lines, since they may be many, and large."""
    with suppress(InputError, OSError):
        if path.is_file() and path.stat().st_size <= _LARGEST:
            if is_named_as_truth(path) or files.suffix(path) in BINARY_SUFFIXES:
                return is_named_as_truth(path)
            start = files.read_start(path)[:4000]
            is_sheet = files.suffix(path) in SHEET_SUFFIXES
            keys = re.split("[,;\t\n]", start) if is_sheet else re.findall(r'"([^"]+)"\s*:', start)
            return outputs.isdisjoint(plain_name(key.strip('"')) for key in keys)
    return False


def _is_truth(truth: TruthFile, runs: Sequence[Run], outputs: set[str]) -> bool:
    run, ids = runs[-1], RunIds()
    keys = list(run.cases)[:: 1 + len(run.cases) // _SAMPLE_CASES]
    for key in keys:
        ids.add("case", key.case)
        ids.add("check", key.check)
    truth.pair_with(ids)
    truth.fit_to(runs)
    entry, is_named = truth.examples()[0], is_named_as_truth(truth.root)
    columns = set(map(plain_name, entry)) if type(entry) is dict else set()
    is_like_a_run = bool(truth.snapshot.entries.keys) or any(
        key in outputs or is_named_like(key, "output", Tier.USUAL) for key in columns
    )
    if any(map(is_about_the_call, columns)) or (is_like_a_run and not is_named):
        return False
    pairs = []
    for key in keys:
        check = truth.match_check(key.check)
        truth.claim_loose_files(check)
        value = truth.value(CaseKey(check, truth.match_case(check, key.case) or key.case))
        if value is not ABSENT:
            pairs.append((_texts(value), _texts(run.records(key)[0].output)))
    column = plain_name((truth.layout.pointer or "").removeprefix("/"))
    is_named = is_named or column == "answer" or is_named_like(column, "expected")
    agreeing = sum(not expected.isdisjoint(output) for expected, output in pairs)
    return 2 * len(pairs) > len(keys) and (is_named or 2 * agreeing >= len(pairs))


def _texts(value: Json) -> set[str]:
    found = leaves(as_structure(value, in_prose=True))
    return {to_plain(leaf).casefold() for leaf in found if not is_empty(leaf)}

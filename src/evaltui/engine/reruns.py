"""Opens the reruns of A and of B, and refuses those that cannot be evidence of chance."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from evaltui.comparison.intervals import FLIPS_NEEDED
from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.model.records import CaseKey, RunInfo
from evaltui.model.values import Json, identical
from evaltui.sources import files
from evaltui.sources.infer.mapping import OWN_MAPPING, Given, RowLayout, RunRows, infer_layouts
from evaltui.sources.runs.case_files import read_case_files
from evaltui.sources.runs.check_names import align_checks
from evaltui.sources.runs.contents import DETAILS, OUTPUTS
from evaltui.sources.runs.grades import pick_grades
from evaltui.sources.runs.index import Run
from evaltui.sources.runs.opening import folder_info, open_paths, split_run_name
from evaltui.sources.runs.pairing import pair_rerun
from evaltui.sources.runs.raw_run import RawRun, choose_a_run
from evaltui.sources.truth_folder import Truth

_SHARED_ROLES = ("case", "check", "output", "expected")
_WHAT_MADE_A_RUN = ("model", "prompt_version", "command")
_MOST_SIBLINGS = 200


def open_rerun(path: str, raw: RawRun, run: Run, given: Given, truth: Truth) -> Run:
    """Open a rerun with the keys of its run. Raises InputError unless it has the same cases."""
    # A folder is opened beside its run, so that the same tables are chosen in both.
    paths = [run.info.path, path] if Path(path).is_dir() and raw.tables else [path]
    if len(found := open_paths(paths, given, truth)[-1]) > 1:
        raise choose_a_run(path, [one.info.name for one in found], wanted="one")
    (again,) = found
    align_checks(again, raw)
    read_case_files([again], given.keys, truth)
    layout = _layout(again, raw, run, given, truth)
    if given.grades is not None:
        pick_grades([again], [layout], given.grades)
    rerun = Run(again, layout, truth, given.case_pattern)
    rerun.grading = run.grading
    pair_rerun(rerun, run)
    if lacking := run.cases - rerun.cases:
        how = f"it lacks {count(len(lacking), 'case')}, such as {min(lacking)}"
    elif more := rerun.cases - run.cases:
        how = f"it has {count(len(more), 'case')} more, such as {min(more)}"
    else:
        rerun.share_index(run)
        return rerun
    raise InputError(
        f"this is no rerun of {run.info.name}: {how}",
        "A rerun puts the same cases to the same model and prompt.",
        path,
    )


def refuse_repeated(a: Run, b: Run, reruns: Sequence[Run]) -> None:
    """Raise InputError for a rerun that is A, B or another rerun."""
    seen = {_place(a): "run A", _place(b): "run B"}
    for rerun in reruns:
        if role := seen.get(_place(rerun)):
            raise InputError(
                f"this is given as {role} already, so it cannot be a rerun too",
                "A rerun is a run of its own, made with the same model and prompt.",
                rerun.info.path,
            )
        seen[_place(rerun)] = "a rerun"


def without_copies(reruns: Sequence[Run], own: Run, others: Sequence[Run]) -> list[Run]:
    """Leave out, with a warning, the reruns whose outputs are those of a run on the other side.

    A steady pipeline may well give the same outputs twice. One that varies does not, so that
    raises InputError.
    """
    kept = []
    for rerun in reruns:
        copied = next((one for one in others if not _differences(rerun, one, 1)), None)
        if copied is None or not (differences := _differences(rerun, own, FLIPS_NEEDED)):
            kept.append(rerun)
            continue
        cause = f"its outputs are those of {copied.info.name}, so it is no rerun of {own.info.name}"
        if differences == FLIPS_NEEDED:
            remedy = f"Run the model and prompt of {own.info.name} again, and name that run."
            raise InputError(cause, remedy, rerun.info.path)
        own.warnings.append(f"{rerun.info.path} was left out: {cause}")
    return kept


def name_apart(runs: Sequence[Run], reruns: Sequence[Run]) -> None:
    """Call a rerun by its path where its name does not tell it from the other runs."""
    names = [run.info.name for run in (*runs, *reruns)]
    for rerun in reruns:
        if names.count(rerun.info.name) > 1:
            rerun.info = replace(rerun.info, name=rerun.info.path)


def suggest_rerun(a: RunInfo, b: RunInfo) -> str | None:
    """Name a run beside A whose run.json shows the same model, prompts and command, if any."""
    folder = Path(a.path)
    if not (a.meta.get("model") and (a.prompts or a.meta.get("command")) and folder.is_dir()):
        return None
    taken = {folder.resolve(), split_run_name(b.path)[0].resolve()}
    for details in islice(sorted(folder.resolve().parent.glob(f"*/{DETAILS}")), _MOST_SIBLINGS):
        if details.parent.resolve() in taken:
            continue
        try:
            other = folder_info(details.parent)
        except (InputError, OSError):  # it says so when it is opened
            continue
        is_alike = all(a.meta.get(key) == other.meta.get(key) for key in _WHAT_MADE_A_RUN)
        if is_alike and a.prompts == other.prompts:
            path = shlex.quote(files.shown(details.parent))
            return (
                f"{path} has A's model, prompts and command; if it is a rerun,"
                f" --rerun-a {path} tells chance from a regression"
            )
    return None


def _layout(again: RawRun, raw: RawRun, run: Run, given: Given, truth: Truth) -> RowLayout:
    if not again.tables:
        return RowLayout({})
    rows = [RunRows(one.tables, one.fixed_keys, one.own_keys) for one in (raw, again) if one.tables]
    if raw.tables and run.mapping is not OWN_MAPPING:
        roles = (role for role in _SHARED_ROLES if role not in raw.fixed_keys | again.fixed_keys)
        keys = {role: run.mapping[role] for role in roles if role in run.mapping}
        given = given._replace(keys=keys | given.keys)
    return infer_layouts(rows, truth, given)[-1]


def _place(run: Run) -> tuple[Path, str]:
    """Return what tells a run from all others: its file or folder, and its name inside that."""
    given = split_run_name(run.info.path)[0]
    path = given.resolve().parent if given.name == OUTPUTS else given.resolve()
    return path, "" if run.info.name in (files.stem(given), path.name) else run.info.name


def _differences(one: Run, other: Run, most: int) -> int:
    """Count the cases in which two runs gave other outputs or grades, up to `most`."""

    def results(run: Run, key: CaseKey) -> Json:
        records = run.records(key)
        return [[r.output, r.error, [grade.value for grade in r.grades]] for r in records]

    keys = (key for key in one.cases if not identical(results(one, key), results(other, key)))
    return len(list(islice(keys, most)))

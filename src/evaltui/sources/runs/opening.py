"""Opens runs: settles whether each is a framework's log, rows, or a file for each case."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from evaltui.model.errors import InputError
from evaltui.model.records import RunInfo
from evaltui.model.values import Json
from evaltui.scoring.replies import as_structure
from evaltui.sources import files
from evaltui.sources.infer.mapping import Given
from evaltui.sources.runs import case_files
from evaltui.sources.runs.check_names import align_checks, checks_by_file
from evaltui.sources.runs.choosing import Found, choose_tables
from evaltui.sources.runs.contents import DETAILS, OUTPUTS, PROMPTS, Contents, result_files
from evaltui.sources.runs.parts import part_of
from evaltui.sources.runs.raw_run import RawRun, choose_a_run
from evaltui.sources.tables import array_table, rows
from evaltui.sources.truth_folder import Truth

RUN_VERSION = 1


def open_paths(names: Sequence[str], given: Given, truth: Truth) -> list[list[RawRun]]:
    """Return the run at each of one or two paths, or each run of a log that holds several."""
    found = [Contents(*split_run_name(name), given, truth) for name in names]
    for name, contents in zip(names, found, strict=True):
        if not contents.path.exists():
            raise InputError("no such run", "Give a run's folder or its results file.", name)
    paths = [result_files(contents.path) for contents in found]
    for contents, own, others in zip(found, paths, paths[::-1], strict=True):
        contents.read(own, () if own is others else others)
    opened = [
        _open(name, contents, None if contents is other else other)
        for name, contents, other in zip(names, found, found[::-1], strict=True)
    ]
    for run, other in ((opened[0][0], opened[-1][0]), (opened[-1][0], opened[0][0])):
        align_checks(run, other)
        _add_failures(run, other)
    return opened


def _open(named: str, found: Contents, other: Contents | None) -> list[RawRun]:
    path, part = split_run_name(named)
    folder = path if path.is_dir() else path.parent if path.name.lower() == OUTPUTS else None
    info = folder_info(folder) if folder else RunInfo(files.stem(path), named, "")
    raw = RawRun(replace(info, path=named), warnings=found.warnings)
    if info.meta.get("finished") is False:
        raw.warnings.append(f"{named}: this run is unfinished; `evaltui run` can resume it")
    if found.logs:
        _refuse_unread(found, raw, found.unread)
        return _from_logs(raw, found, part)
    others = other.tables if other else []
    if found.loose and case_files.take_files(raw, found, others):
        _refuse_unread(found, raw, [path for path, _ in found.loose])
        form = "one file per case"
    else:
        form = _take_tables(raw, found, others)
    if not (raw.tables or raw.case_files):
        remedy = f"A run is a folder with {OUTPUTS}, or a file of results."
        raise InputError("the run holds no cases", "\n".join([*raw.warnings, remedy]), named)
    if found.name:
        _take_part(raw, found.name, found.given.keys.get("output"))
    raw.info = replace(raw.info, name=part or info.name, format=form)
    return [raw]


def _take_tables(raw: RawRun, found: Contents, others: Sequence[Found]) -> str:
    """Give the run its tables, and return their format."""
    chosen = choose_tables(found.tables, others)
    used = [*chosen.tables, *(join.side for join in chosen.joins)]
    _refuse_unread(found, raw, [one.table.path for one in used])
    raw.warnings += chosen.warnings()
    raw.tables = list(map(chosen.joined, chosen.tables))
    raw.table_checks = checks_by_file(chosen.tables, found.truth) if used else []
    if len(found.tables) > len(chosen.tables):
        sides = [join.side for join in chosen.joins if join.main is used[0]]
        raw.places = [_place(one, found.path) for one in (used[0], *sides)]
    return ", ".join(sorted({one.form for one in chosen.tables}))


def _place(table: Found, root: Path) -> str:
    file = "" if table.table.path == root else table.table.path.name
    return "#".join(filter(None, [file, table.pointer])) or "/"


def _refuse_unread(found: Contents, raw: RawRun, used: Iterable[Path]) -> None:
    """Raise for a broken file of the kind that holds the rows. Any other is a side file."""
    kinds = set(map(files.suffix, used))
    for path, error in found.unread.items():
        if not kinds or files.suffix(path) in kinds:
            raise error
        raw.warnings.append(f"{error.where or path}: left out, as {error.cause}")


def _add_failures(run: RawRun, other: RawRun) -> None:
    """Where a file lists only the ids that passed, the other run's further cases have failed."""
    if run.info.format != "JSON" or len(run.tables) != 1 or len(other.tables) != 1:
        return
    own, grade = list(rows(run.tables[0])), [*run.tables[0].row(0), ""][1]
    if grade != "output" and all(row == {"case": row.get("case"), grade: True} for row in own):
        lacking = {row.get("case") for row in rows(other.tables[0])} - {row["case"] for row in own}
        failed = [{"case": case, grade: False} for case in sorted(filter(None, lacking))]
        run.tables = [array_table(run.tables[0].path, own + failed)]


def folder_info(folder: Path) -> RunInfo:
    """Return what a run's folder says of the run, in its run.json and its prompts."""
    return RunInfo(folder.resolve().name, str(folder), "", _details(folder), _prompts(folder))


def split_run_name(given: str) -> tuple[Path, str | None]:
    """Split `results.json#gpt`, which picks one run of a file that holds several, at the #."""
    path, separator, part = given.rpartition("#")
    if separator and not os.path.exists(given) and os.path.exists(path):
        return Path(path), part
    return Path(given), None


def _details(folder: Path) -> dict[str, Json]:
    path = folder / DETAILS
    meta = files.read_json(path) if path.is_file() else {}
    if not isinstance(meta, dict):
        raise InputError("this is not a JSON object", 'Write it as {"model": ...}.', f"{path}:1")
    if type(meta.get("evaltui_run")) is int and meta["evaltui_run"] > RUN_VERSION:
        raise InputError("written by a newer evaltui", "Upgrade evaltui.", str(path))
    return meta


def _prompts(folder: Path) -> dict[str, str]:
    root = folder / PROMPTS
    return {
        file.relative_to(root).as_posix(): file.read_text("utf-8-sig", errors="replace")
        for file in sorted(root.rglob("*"))
        if file.is_file() and not files.is_stray(file.name)
    }


def _from_logs(raw: RawRun, found: Contents, wanted: str | None) -> list[RawRun]:
    logs = found.logs
    warnings = raw.warnings + [warning for log in logs for warning in log.warnings]
    warnings += [
        f"{one.place}: not part of the logs, left out"
        for one in found.tables
        if one.form != "JSON" or one.signs.output
    ]
    parts = list(dict.fromkeys(log.column for log in logs))
    if wanted is not None:
        chosen = [c for n, c in enumerate(parts, 1) if wanted in (c, str(n))]
        chosen = chosen or [c for c in parts if c.casefold() == wanted.casefold()]
        if len(chosen) != 1:
            raise choose_a_run(raw.info.path.rpartition("#")[0], parts)
        parts = chosen
    runs = []
    for part in parts:
        own = [log for log in logs if log.column == part]
        meta = {key: value for log in own for key, value in log.meta.items() if value}
        prompts = {name: text for log in own for name, text in log.prompts.items()}
        info = raw.info
        name = part if wanted or len(parts) > 1 else info.name
        records = [record for log in own for record in log.records]
        for record in records:
            record.expected = as_structure(record.expected)
            record.also_accepted = tuple(map(as_structure, record.also_accepted))
        info = RunInfo(name, info.path, found.formats[0], meta | info.meta, prompts | info.prompts)
        runs.append(RawRun(info, records, warnings=warnings))
    return runs


def _take_part(raw: RawRun, name: str, given_output: str | None) -> None:
    if raw.case_files:  # each file holds every run's output for its case
        raw.case_files = [
            file._replace(value=case_files.member_of(file, name)) for file in raw.case_files
        ]
        return
    parts = [part_of(table, name, given_output) for table in raw.tables]
    raw.tables = [part.table for part in parts]
    if output := parts[0].output:
        raw.fixed_keys = {"output": output}
        raw.own_keys = {key for part in parts for key in part.own_keys}

"""Finds out what a run's path holds: a framework's log, rows, or one file per case."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from evaltui.model.errors import InputError
from evaltui.model.records import DEFAULT_CHECK, Record, RunInfo
from evaltui.model.values import ABSENT, Json
from evaltui.scoring.replies import as_structure
from evaltui.sources import files
from evaltui.sources.columns import Mapping, cell, error_text, plain_name
from evaltui.sources.formats import Log, LogFile, read_log
from evaltui.sources.ids import from_file_name
from evaltui.sources.tables import TABLE_SUFFIXES, Table, array_table
from evaltui.sources.truth import FOLDER_NAME

OUTPUTS = "outputs.jsonl"
DETAILS = "run.json"
PROMPTS = "prompts"
RUN_VERSION = 1
_CASE_SUFFIXES = (".json", ".txt", ".md")
_NOT_RESULTS = (
    DETAILS,
    PROMPTS,
    FOLDER_NAME,
    "evaltui-review.jsonl",
    "evaltui-audit.jsonl",
    "readme.md",
)
_ROW_KEYS = frozenset(
    "output actual prediction response completion actual_output model_output".split()
)


@dataclass
class Opened:
    info: RunInfo
    records: list[Record] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    file_names_check: bool = False


def split_column(given: str) -> tuple[Path, str | None]:
    """`results.json#gpt` picks one provider or prompt of a file that holds several."""
    path, mark, column = given.rpartition("#")
    if mark and not os.path.exists(given) and os.path.exists(path):
        return Path(path), column
    return Path(given), None


def open_run(given: str, mapping: Mapping) -> list[Opened]:
    """One run, or one for each column of a file that holds several."""
    path, column = split_column(given)
    if not path.exists():
        raise InputError("no such run", "Give a run's folder or its results file.", given)
    folder = path if path.is_dir() else path.parent if path.name.lower() == OUTPUTS else None
    name = folder.resolve().name if folder else files.stem(path)
    meta = _details(folder) if folder else {}
    opened = Opened(RunInfo(name, given, "", meta, _prompts(folder) if folder else {}))
    logs, formats, loose = _read_files(path, opened)
    if logs:
        return _from_logs(opened, logs, formats, column)
    if opened.tables:
        opened.warnings += [f"{file}: not part of the run, left out" for file, _ in loose[:5]]
        opened.file_names_check = path.is_dir() and opened.tables[0].path.name.lower() != OUTPUTS
    elif loose:
        opened.records = _one_file_per_case(path, loose, mapping)
        formats = ["one file per case"]
    opened.tables = [table for table in opened.tables if len(table)]
    if not (opened.tables or opened.records):
        remedy = f"A run is a folder with {OUTPUTS}, or a file of results."
        raise InputError("the run holds no cases", remedy, given)
    opened.info = RunInfo(name, given, ", ".join(sorted(set(formats))), meta, opened.info.prompts)
    return [opened]


def _result_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    own = [p for p in path.iterdir() if p.name.lower().removesuffix(".gz") == OUTPUTS]
    if own:
        return [min(own)]
    found: list[Path] = []
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(n for n in inner if not files.is_stray(n) and n not in _NOT_RESULTS)
        found += [
            Path(folder, name)
            for name in sorted(names)
            if not files.is_stray(name) and name.lower() not in _NOT_RESULTS
        ]
    if nested := [file.parent for file in found if file.name == OUTPUTS]:
        raise InputError("this is a folder of runs", f"Name one, such as {nested[-1]}.", str(path))
    readable = (*TABLE_SUFFIXES, *_CASE_SUFFIXES, ".eval")
    return [file for file in found if files.suffix(file) in readable]


def _read_files(path: Path, opened: Opened) -> tuple[list[Log], list[str], list[tuple[Path, Json]]]:
    logs: list[Log] = []
    formats: list[str] = []
    loose: list[tuple[Path, Json]] = []
    for file in _result_files(path):
        source = LogFile(file, is_alone=file == path)
        if known := read_log(source):
            formats.append(known[0])
            logs += known[1]
        elif source.table is not None:
            formats.append("CSV" if source.table.is_text else "JSONL")
            opened.tables.append(source.table)
        elif (items := _rows_in(source, is_alone=file == path)) is not None:
            formats.append("JSON")
            opened.tables.append(array_table(file, items))
        elif file == path:
            remedy = "Give JSONL, a JSON array of rows, CSV, a framework's log or a folder."
            raise InputError("no rows were found in this file", remedy, str(file))
        else:
            loose.append((file, source.document if source.has_document else files.read_text(file)))
    return logs, formats, loose


def _rows_in(source: LogFile, *, is_alone: bool) -> list[Json] | None:
    """A JSON array of rows, bare or under one key."""
    document = source.document if source.has_document else None
    if isinstance(document, dict) and is_alone:
        lists = [v for v in document.values() if type(v) is list and v and type(v[0]) is dict]
        if "case" in document:
            return [document]
        if not lists and document and all(type(v) is dict for v in document.values()):
            has_rows = all(
                _ROW_KEYS & set(map(plain_name, v)) or "error" in v for v in document.values()
            )
            return [{"case": k, **(v if has_rows else {"output": v})} for k, v in document.items()]
        document = lists[0] if len(lists) == 1 else None
    if not isinstance(document, list):
        return None
    first = document[0] if document and isinstance(document[0], dict) else {}
    return document if is_alone or _ROW_KEYS & set(map(plain_name, first)) else None


def _one_file_per_case(
    root: Path, loose: list[tuple[Path, Json]], mapping: Mapping
) -> list[Record]:
    """Each file is the output itself, unless every one wraps it as evaltui's own lines do."""
    key = mapping.get("output", "output")
    wrapped = all(
        type(value) is dict and (cell(value, key) is not ABSENT or value.get("error"))
        for _, value in loose
    ) and (
        "output" in mapping
        or all(value.keys() <= {"check", "case", "output", "error"} for _, value in loose)
    )
    records = []
    for file, value in loose:
        check = DEFAULT_CHECK if file.parent == root else from_file_name(file.parent.name)
        record = Record(check, from_file_name(files.stem(file)), value, where=str(file))
        if wrapped:
            error = cell(value, mapping.get("error", "error"))
            record.output = cell(value, key)
            if record.output is ABSENT or (error is not ABSENT and error):
                record.output, record.error = None, error_text(error)
        records.append(record)
    return records


def _from_logs(
    opened: Opened, logs: list[Log], formats: list[str], wanted: str | None
) -> list[Opened]:
    warnings = opened.warnings + [warning for log in logs for warning in log.warnings]
    warnings += [f"{table.path}: not part of the logs, left out" for table in opened.tables]
    columns = list(dict.fromkeys(log.column for log in logs))
    if wanted is not None:
        chosen = [c for n, c in enumerate(columns, 1) if wanted in (c, str(n))]
        if len(chosen) != 1:
            raise choose_a_column(opened.info.path.rpartition("#")[0], columns)
        columns = chosen
    runs = []
    for column in columns:
        own = [log for log in logs if log.column == column]
        meta = {key: value for log in own for key, value in log.meta.items() if value}
        prompts = {name: text for log in own for name, text in log.prompts.items()}
        info = opened.info
        name = column if wanted or len(columns) > 1 else info.name
        records = [record for log in own for record in log.records]
        for record in records:
            record.expected = as_structure(record.expected)
        info = RunInfo(name, info.path, formats[0], meta | info.meta, prompts | info.prompts)
        runs.append(Opened(info, records, warnings=warnings))
    return runs


def choose_a_column(path: str, columns: list[str]) -> InputError:
    choices = "".join(f"\n  '{path}#{n}'  {column}" for n, column in enumerate(columns, 1))
    return InputError(f"this holds {len(columns)} runs", f"Name A and B from:{choices}", path)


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

"""Reads what lies at a run's path: logs, tables, and files that may each be a case."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from evaltui.model.errors import InputError, suggest
from evaltui.model.paths import lookup
from evaltui.model.values import ABSENT, Json
from evaltui.sources import files
from evaltui.sources.columns import cell, plain_name
from evaltui.sources.formats import Log, LogFile, read_log
from evaltui.sources.formats.base import starts_as_lines
from evaltui.sources.grading import as_written_grade
from evaltui.sources.infer import rows
from evaltui.sources.infer.mapping import Given
from evaltui.sources.infer.rows import Signs
from evaltui.sources.runs.choosing import Found
from evaltui.sources.runs.parts import pick_sheet
from evaltui.sources.sheets import BINARY_SUFFIXES, PARQUET_SUFFIXES, parquet_table, workbook_sheets
from evaltui.sources.tables import (
    LINE_SUFFIXES,
    TABLE_SUFFIXES,
    LineTable,
    Table,
    TableView,
    array_table,
)
from evaltui.sources.tables import rows as rows_of
from evaltui.sources.truth_folder import FOLDER_NAME, Truth

Loose = list[tuple[Path, Json]]  # files, each with its value or its text

# Files about a run, which are not cases of it unless the ground truth says so.
SUMMARIES = ("summary", "metrics", "config", "meta", "metadata", "scores", "stats", "manifest")
OUTPUTS = "outputs.jsonl"
DETAILS = "run.json"
PROMPTS = "prompts"
_MOST_FILES = 5_000  # in a larger folder, files are read only if they seem to be cases
_MOST_SEARCHED = 200
_CASE_SUFFIXES = (".json", ".txt", ".md")
_UNREAD_SUFFIXES = (".arrow", ".feather", ".pkl", ".zip")
_SAMPLE_FILES = 20
_FEWEST_WITH_SUMMARY = 2  # rows
_NOT_RESULTS = (
    DETAILS,
    PROMPTS,
    FOLDER_NAME,
    "evaltui-review.jsonl",
    "evaltui-audit.jsonl",
    "readme.md",
)


@dataclass
class Contents:
    """What a run's files turn out to be."""

    path: Path
    name: str | None  # what follows the #, until a key or a sheet has matched it
    given: Given
    truth: Truth
    formats: list[str] = field(default_factory=list)  # of the logs
    logs: list[Log] = field(default_factory=list)
    tables: list[Found] = field(default_factory=list)
    loose: Loose = field(default_factory=list)
    unread: dict[Path, InputError] = field(default_factory=dict)  # they may be side files
    warnings: list[str] = field(default_factory=list)
    _has_given_rows: bool = False

    def read(self, paths: Sequence[Path], others: Sequence[Path]) -> None:
        """Read the files at the path. `others` are the other run's."""
        is_cut = len(paths) > _MOST_FILES and not self._seem_cases(paths, others)
        paths = self._largest(paths) if is_cut else paths
        among_lines = self.path.is_dir() and self._are_lines(paths)
        for file in paths:
            is_lines = among_lines and _may_be_case(file)
            with self._as_side_file(file):
                self._read(LogFile(file, self.path, among_lines=is_lines))
        # Beside other results they are copies, so what is installed changes nothing there.
        binaries = [file for file in paths if files.suffix(file) in BINARY_SUFFIXES]
        if binaries and not self._has_results():
            for file in binaries:
                with self._as_side_file(file):
                    self._read_binary(file)
        if is_cut:
            self.loose, self.unread = [], {}
            self.tables = [one for one in self.tables if one.signs.are_results]
        if self.given.rows is not None and not self._has_given_rows:
            self.warnings.append(f"rows={self.given.rows} has no effect: no JSON file has it")

    @contextmanager
    def _as_side_file(self, file: Path) -> Iterator[None]:
        """Keep a file's error for later, unless the file is surely one of the run's."""
        try:
            yield
        except InputError as error:
            if file == self.path or file.name == OUTPUTS or files.suffix(file) == ".eval":
                raise
            self.unread[file] = error

    def _has_results(self) -> bool:
        has_cases = any(self.truth.knows(files.stem(file)) for file, _ in self.loose)
        return bool(self.logs) or has_cases or any(one.signs.output for one in self.tables)

    def _seem_cases(self, paths: Sequence[Path], others: Sequence[Path]) -> bool:
        """Return whether a sample of the files have names that pair, or hold results."""
        sample = paths[:: len(paths) // _MOST_SEARCHED]
        sample = [path for path in sample if files.suffix(path) in _CASE_SUFFIXES]
        names = {other.name for other in others}
        known = sum(path.name in names or self.truth.knows(path.stem) for path in sample)
        documents = (LogFile(path, self.path).document for path in sample)
        objects = (one for one in documents if type(one) is dict)
        is_said = self.given.case_pattern is not None
        return is_said or 2 * known > _MOST_SEARCHED or Signs.of(objects, depth=2).are_results

    def _largest(self, paths: Sequence[Path]) -> list[Path]:
        """Return the largest few files that may hold rows, and note that the rest went unread."""
        tables = [path for path in paths if files.suffix(path) in (*TABLE_SUFFIXES, ".eval")]
        self.warnings.append(
            f"{self.path} holds {len(paths):,} files that do not seem to be cases, so only the"
            f" largest {_MOST_SEARCHED} were searched for rows"
        )
        return sorted(sorted(filter(os.path.isfile, tables), key=os.path.getsize)[-_MOST_SEARCHED:])

    def _are_lines(self, paths: Sequence[Path]) -> bool:
        """Return whether the .json files are JSONL. One among many is a reply of two values."""
        named = (path for path in paths if files.suffix(path) == ".json" and _may_be_case(path))
        sample = list(islice(named, _SAMPLE_FILES))
        if any(self.truth.knows(files.stem(path)) for path in sample):
            return False
        return 2 * sum(map(starts_as_lines, sample)) >= len(sample)

    def _read(self, source: LogFile) -> None:
        file, suffix = source.path, files.suffix(source.path)
        if self.given.rows is not None and source.has_document and self._take_given_rows(source):
            return
        if known := read_log(source):
            self.formats.append(known[0])
            self.logs += known[1]
        elif source.is_named and suffix in _UNREAD_SUFFIXES:
            raise InputError("this kind of file is not read", "Save it as CSV or JSONL.", str(file))
        elif suffix in BINARY_SUFFIXES:
            return
        elif source.table is not None:
            self._add(_own_rows(source.table), "CSV" if source.table.is_text else "JSONL")
        elif source.is_named or suffix in LINE_SUFFIXES or self._is_of_a_check(file):
            self._take_rows(file, source.document)
        elif suffix in _CASE_SUFFIXES:
            value = source.document if source.has_document else files.read_text(file)
            self.loose.append((file, value))
            if not self.truth.knows(files.stem(file)):
                self._search(file, value)

    def _is_of_a_check(self, file: Path) -> bool:
        is_on_top = file.parent == self.path and files.suffix(file) == ".json"
        return is_on_top and self.truth.match_check(files.stem(file)) in self.truth.checks

    def _add(self, table: Table, form: str, pointer: str = "") -> None:
        if len(table):
            self.tables.append(Found(table, form, pointer))

    def _add_rows(self, file: Path, items: list[Json], pointer: str = "") -> None:
        self._add(array_table(file, items), "JSON", pointer)

    def _take_given_rows(self, source: LogFile) -> bool:
        pointer = self.given.rows or ""
        if (value := lookup(source.document, pointer)) is ABSENT and not source.is_named:
            return False
        if type(value) not in (list, dict):
            remedy = suggest(pointer, [at for at, _ in rows.tables_in(source.document)])
            raise InputError(f"no rows lie at {pointer}", remedy, str(source.path))
        self._add_rows(source.path, self._as_rows(value), pointer)
        self._has_given_rows = True
        return True

    def _take_rows(self, file: Path, document: Json) -> None:
        """Take the tables in a file that must hold rows."""
        if type(document) is dict and self.name:
            members = {plain_name(key): one for key, one in document.items()}
            if type(member := members.get(plain_name(self.name))) in (list, dict):
                document, self.name = member, None
        if type(document) is list or (type(document) is dict and "case" in document):
            self._add_rows(file, self._as_rows(document) if type(document) is list else [document])
            return
        if type(document) is not dict or not document:
            raise _no_rows(file)
        found = [(at, one) for at, one in rows.tables_in(document) if at or self._are_rows(one)]
        if rows.is_by_id(document) and not any(Signs.of(one).are_results for _, one in found):
            # The lists in it are then parts of outputs, unless there is one, and it has ids.
            is_lone = len(found) == 1 and Signs.of(found[0][1]).case
            found = [(at, one) for at, one in found if is_lone or not at]
        if not found and rows.is_summary(document):
            raise _no_rows(file)
        for pointer, items in found or [("", rows.by_id(document))]:
            self._add_rows(file, items, pointer)

    def _as_rows(self, value: Json) -> list[Json]:
        if type(value) is list:
            is_given = "." in self.given.keys.get("output", "")  # it may lead into a list
            return value if is_given else rows.as_rows(value) or value
        found = rows.as_rows(value)
        return found if found and self._are_rows(found) else rows.by_id(value)

    def _are_rows(self, items: list[Json]) -> bool:
        """Return whether an object's members wrap their outputs. They may be the outputs."""
        signs = Signs.of(items)
        is_said = bool(self.name) or cell(items[0], self.given.keys.get("output")) is not ABSENT
        if is_said or signs.output or self.truth.root.exists():
            return is_said or signs.output
        # A record of texts with a field `passed` may be what a model extracted.
        members = {key: value for key, value in items[0].items() if key != "case"}
        has_texts = any(type(v) is str and not as_written_grade(v) for v in members.values())
        return signs.are_results and (signs.expected or Signs.of([members]).case or not has_texts)

    def _search(self, file: Path, document: Json) -> None:
        """Take the tables in a file of a folder, unless they are parts of one case."""
        is_object = type(document) is dict
        for pointer, items in rows.tables_in(document):
            signs = Signs.of(items, depth=2)
            if not signs.are_results:
                is_table = signs.case and len(items) > 1 and (pointer or not is_object)
            elif pointer:
                is_table = rows.encloses([_scalars(document)], signs)
            else:
                is_table = not is_object or self._are_rows(items)
            if is_table:
                self._add_rows(file, items, pointer)

    def _read_binary(self, file: Path) -> None:
        if files.suffix(file) in PARQUET_SUFFIXES:
            self._add(parquet_table(file), "Parquet")
        elif sheets := workbook_sheets(file, self.name):
            sheet, is_named = pick_sheet(sheets, self.name, file)
            self._add(sheet.table(), "workbook")
            self.name = None if is_named else self.name


def result_files(path: Path) -> list[Path]:
    """Return the files at a path that may hold results. Raises if it is a folder of runs."""
    if not path.is_dir():
        return [path]
    entries = sorted(entry for entry in path.iterdir() if _is_result(entry.name))
    if own := [p for p in entries if p.name.lower().removesuffix(".gz") == OUTPUTS]:
        is_ours = (path / DETAILS).exists() or '"case"' in files.read_start(own[0])[:500].lower()
        beside = [] if is_ours else [p for p in entries if files.suffix(p) in TABLE_SUFFIXES]
        return [own[0], *(one for one in beside if one not in own)]
    found: list[Path] = []
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(filter(_is_result, inner))
        found += [Path(folder, name) for name in sorted(filter(_is_result, names))]
    if len(nested := [file.parent for file in found if file.name == OUTPUTS]) > 1:
        raise InputError("this is a folder of runs", f"Name one, such as {nested[-1]}.", str(path))
    return result_files(nested[0]) if nested else found


def _is_result(name: str) -> bool:
    return not files.is_stray(name) and name.lower() not in _NOT_RESULTS


def _may_be_case(file: Path) -> bool:
    return files.stem(file).lower() not in SUMMARIES


def _scalars(document: dict[str, Json]) -> dict[str, Json]:
    return {key: one for key, one in document.items() if type(one) not in (list, dict)}


def _own_rows(table: Table) -> Table:
    """Return the rows of a file whose lines are batches, or that starts or ends with a summary."""
    if not isinstance(table, LineTable) or table.has_own_layout:
        return table
    if rows.unbatched([table.row(0)]) and (items := rows.unbatched(list(rows_of(table)))):
        return array_table(table.path, items)
    size = len(table)
    ends = (0, size - 1) if size > _FEWEST_WITH_SUMMARY else ()
    unlike = [n for n in ends if table.row(n).keys().isdisjoint(table.row(size // 2))]
    table.warnings += [
        f"{table.where(n)}: this line is like no row, and was left out" for n in unlike
    ]
    return TableView(table, range(0 in unlike, size - (size - 1 in unlike))) if unlike else table


def _no_rows(file: Path) -> InputError:
    remedy = "Give JSONL, a JSON array of rows, CSV, a framework's log or a folder."
    return InputError("no rows were found in this file", remedy, str(file))

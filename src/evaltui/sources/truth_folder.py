"""The ground-truth folder: <check>/<case>.json."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from sys import intern
from typing import Any

from evaltui.model.errors import InputError, suggest
from evaltui.model.limits import MAX_LINE_BYTES
from evaltui.model.paths import child, lookup
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json
from evaltui.scoring.replies import as_structure
from evaltui.sources import files
from evaltui.sources.ids import file_name, from_file_name, spellings

FOLDER_NAME = "ground_truth"
LOOSE = ""  # stands for the check of files that lie directly in the folder
_FIRST_READ = 65_536  # a read sets aside all the bytes that it asks for, and most files are small


class Truth:
    """The ground truth in a folder. A file is read each time that its value is wanted."""

    def __init__(self, root: Path, pointer: str | None = None) -> None:
        self.root = root
        self.pointer = pointer  # to the expected value within each file: the config's truth_path
        self._folders: dict[str, str] = {}  # by check
        self._names: dict[str, dict[str, Any]] = {}  # of the files, by check and case
        self.warnings: list[str] = []
        self.other_files: dict[CaseKey, str] = {}  # named like a case's file, but not .json
        if root.is_dir():
            self._index(LOOSE, str(root))
            for entry in sorted(os.scandir(root), key=lambda entry: entry.name):
                if entry.is_dir() and not files.is_stray(entry.name):
                    self._index(from_file_name(entry.name), entry.path)

    def _index(self, check: str, folder: str) -> None:
        names: dict[str, str] = {}
        for name in os.listdir(folder):
            if files.is_stray(name):
                continue
            if name[-5:].lower() == ".json":
                case = intern(from_file_name(name[:-5]))
                if case in names:
                    raise _twins(os.path.join(folder, name), names[case])
                names[case] = intern(name)
            else:
                self.other_files[CaseKey(check, from_file_name(name.rpartition(".")[0]))] = name
        if names:
            if check in self._names:
                raise _twins(folder, self._folders[check])
            self._folders[check], self._names[check] = folder, names

    @property
    def checks(self) -> list[str]:
        return [check for check in self._names if check != LOOSE]

    @property
    def size(self) -> int:
        """The number of cases."""
        return sum(map(len, self._names.values()))

    @property
    def origin(self) -> str:
        """Where the ground truth is, as a report says it."""
        return files.shown(self.root)

    def count(self, checks: Iterable[str]) -> int:
        """Return how many cases these checks have."""
        return sum(len(self._names.get(check, ())) for check in checks)

    def cases(self, check: str) -> list[str]:
        """Return a check's cases, sorted."""
        return sorted(self._names.get(check, ()))

    def claim_loose_files(self, check: str) -> None:
        """Give a run's only check the files that lie directly in the folder."""
        if LOOSE in self._names and check not in self._names:
            self._names[check], self._folders[check] = self._names.pop(LOOSE), str(self.root)

    @cached_property
    def _folded_checks(self) -> dict[str, str]:
        return _unambiguous(self.checks)

    @cached_property
    def _folded_cases(self) -> dict[str, dict[str, str]]:
        return {check: _unambiguous(list(names)) for check, names in self._names.items()}

    def match_check(self, check: str) -> str:
        """Return a check as the ground truth spells it, or unchanged if that lacks it."""
        return check if check in self._names else self._folded_checks.get(check.casefold(), check)

    def match_case(self, check: str, case: str) -> str | None:
        """Return the case that a run's id means, if any: in/MS-001.pdf is ms-001."""
        names = self._names.get(check)
        if not names:
            return None
        if case in names:
            return case
        for spelling in spellings(case):
            if spelling in names:
                return spelling
            if found := self._folded_cases.get(check, {}).get(spelling.casefold()):
                return found
        return None

    def knows(self, case: str) -> bool:
        """Return whether a run's id means a case of any check."""
        return any(self.match_case(check, case) for check in (*self.checks, LOOSE))

    def has(self, key: CaseKey) -> bool:
        """Return whether a case has an expected value."""
        return key.case in self._names.get(key.check, ())

    def path(self, key: CaseKey) -> Path:
        """Return where the case's own file is, or would be."""
        folder = Path(self._folders.get(key.check) or self.root / file_name(key.check))
        name: str = self._names.get(key.check, {}).get(key.case, file_name(key.case) + ".json")
        return folder / name

    def where(self, key: CaseKey) -> str:
        """Return the place of a case's expected value, for a message."""
        return str(self.path(key))

    def refresh(self, key: CaseKey) -> None:
        """Notice that a case's file was created or removed."""
        path = self.path(key)
        if os.path.exists(path):  # which an id that is too long for a name does not trip
            self._folders[key.check] = str(path.parent)
            self._names.setdefault(key.check, {})[key.case] = path.name
        else:
            self._names.get(key.check, {}).pop(key.case, None)

    def examples(self) -> list[Json]:
        """Return one value of each check, to tell its shape by."""
        return [self.value(CaseKey(c, case)) for c in self._names for case in self.cases(c)[:1]]

    def value(self, key: CaseKey) -> Json:
        """Read a case's expected value, or return ABSENT if it has none."""
        name = self._names.get(key.check, {}).get(key.case)
        if name is None:
            return ABSENT
        path = f"{self._folders[key.check]}{os.sep}{name}"
        with open(path, "rb", buffering=0) as file:
            data = file.read(_FIRST_READ)
            if len(data) == _FIRST_READ:
                data += file.read(MAX_LINE_BYTES)
        return unwrapped(parse_truth(data, path), self.pointer, path)


def unwrapped(document: Json, pointer: str | None, where: str) -> Json:
    """Return the expected value under `truth_path`, which may be JSON in a string."""
    if not pointer:
        return document
    if (value := lookup(document, pointer)) is ABSENT:
        remedy = "Check truth_path."
        if type(document) is dict and document:
            remedy += " " + suggest(pointer, (child("", key) for key in document))
        raise InputError(f"has nothing at {pointer}", remedy, where)
    return as_structure(value)


def parse_truth(data: bytes, where: str) -> Json:
    """Parse a case's file. Raises if it is too large, is no JSON, or repeats a key."""
    if len(data) > MAX_LINE_BYTES:
        raise InputError("a truth file is over the limit of 32 MB", "Split the case.", where)
    return files.parse_json(files.decode(data, where), where, unique_keys=True)


def _unambiguous(names: list[str]) -> dict[str, str]:
    """Return each name by its case-folded form, unless another name folds to that too."""
    folded: dict[str, str] = {}
    for name in names:
        folded[name.casefold()] = "" if name.casefold() in folded else name
    return {key: name for key, name in folded.items() if name}


def _twins(path: str, other: str) -> InputError:
    return InputError(f"has the same id as {other}, spelled another way", "Remove one.", path)

"""One file in place of the ground-truth folder."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from evaltui.model.decode import parse
from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json
from evaltui.scoring.replies import as_structure
from evaltui.sources import files
from evaltui.sources.runs.index import Run
from evaltui.sources.sheets import WORKBOOK_SUFFIXES, workbook_sheets
from evaltui.sources.truth_file.entries import Dialect, Entries, Shape, readings
from evaltui.sources.truth_file.ids import (
    KEY,
    OUTER_KEY,
    RowNumbers,
    RunIds,
    find_id_columns,
    has_ids_of,
    row_numbers,
)
from evaltui.sources.truth_file.layout import Sample, TruthLayout, choose_layout
from evaltui.sources.truth_folder import LOOSE, Truth

_SAMPLE = 300
_WORKBOOK_AND_SHEET = re.compile(rf"(?is)(.+?(?:{'|'.join(map(re.escape, WORKBOOK_SUFFIXES))}))#.+")
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class EntryForm:
    """All that it takes to read one entry's text."""

    dialect: Dialect | None
    layout: TruthLayout

    def entry(self, text: str) -> Json:
        """Parse an entry's text."""
        return self.dialect.cells(text) if self.dialect else parse(text, unique_keys=True)

    def value(self, text: str) -> Json:
        """Return the expected value in an entry's text."""
        return self.layout.value(self.entry(text))


class Snapshot(NamedTuple):
    """A truth file's entries at one moment, with their numbers by check and case."""

    entries: Entries
    numbers: RowNumbers

    def number(self, key: CaseKey) -> int | None:
        """Return the number of a case's entry, or None if it has none."""
        return (self.numbers.get(key.check) or self.numbers.get(LOOSE, {})).get(key.case)


def truth_file_of(named: Path) -> Path:
    """Return labels.xlsx for labels.xlsx#gold, and any other path as it is."""
    match = _WORKBOOK_AND_SHEET.fullmatch(named.name)
    return named.with_name(match[1]) if match and not named.exists() else named


def corrections_folder(file: Path) -> Path:
    """Return the folder whose files overrule a truth file's entries."""
    return file.with_name(file.name + ".corrections")


class TruthFile(Truth):
    """Ground truth in one file, which is read in two steps: `pair_with`, then `fit_to`.

    A case's own file in the folder `beside` overrules its entry. `root` may end in #SHEET,
    which keeps the corrections to two sheets apart; `file` is always the path on disk.
    """

    def __init__(
        self, path: Path, pointer: str | None, case: str | None = None, check: str | None = None
    ) -> None:
        super().__init__(path, pointer)
        self.file = truth_file_of(path)
        self._sheet = path.name[len(self.file.name) + 1 :] or None
        self.beside = Truth(corrections_folder(path))
        self.named_ids = case, check
        self._only_checks: set[str] = set()  # of the runs that have one
        self._file_state = self._state_now()
        self._fault: InputError | None = None  # why the file cannot be read any more

    def pair_with(self, runs: RunIds) -> None:
        """Read the file, and find the columns whose ids pair with the runs'."""
        data = files.read_bytes(self.file)
        found = readings(self.file, data, self._sheet)
        is_choice = self._sheet is None and files.suffix(self.file) in WORKBOOK_SUFFIXES
        if is_choice and not has_ids_of(found[0], runs, self.named_ids[0]):
            for title in [*workbook_sheets(self.file)][1:]:  # the first may be a read-me
                later = readings(self.file, data, title)
                if has_ids_of(later[0], runs, self.named_ids[0]):
                    found, self._sheet = later, title
                    self.warnings.append(f"{self.file}: of its sheets, only {title!r} was read")
                    break
        if not len(found[0]):
            raise InputError("the ground truth holds no cases", "Check the path.", str(self.root))
        entries, self.ids, numbers = find_id_columns(found, runs, *self.named_ids)
        self.warnings += entries.warnings
        self._use(Snapshot(entries, numbers))

    def examples(self) -> list[Json]:
        """Return a whole entry, since it is not yet known where in one the value lies."""
        return [self.snapshot.entries.entry(0)]

    def fit_to(self, runs: Sequence[Run]) -> None:
        """Find where in an entry the expected value lies, by the runs' outputs."""
        if self.ids.check is None:
            self._refuse_shared_entries({key for run in runs for key in run.cases})
        entries = self.snapshot.entries
        records = (r for run in runs for key in _spread(run.cases) for r in run.records(key))
        sample = Sample(
            entries=[entries.entry(index) for index in _spread(range(len(entries)))],
            is_text=entries.is_text,
            is_keyed=bool(entries.keys),
            id_columns=[one for name in self.ids if name for one in (name, name.partition(".")[0])],
            outputs=[as_structure(r.output, in_prose=True) for r in records if r.error is None],
            where=str(self.root),
        )
        self.layout, warnings = choose_layout(sample, self.pointer)
        self.warnings += [f"{self.root}: {warning}" for warning in warnings]

    def _refuse_shared_entries(self, keys: Iterable[CaseKey]) -> None:
        uses = Counter(key.case for key in keys if self.has(key))
        if shared := sorted(case for case, times in uses.items() if times > 1):
            raise InputError(
                f"its rows name no check, and the runs have {shared[0]!r} under several",
                "Add a column for the check, or name it as truth_check in evaltui.toml.",
                str(self.root),
            )

    def _use(self, snapshot: Snapshot) -> None:
        self.snapshot, self._names = snapshot, snapshot.numbers

    @property
    def form(self) -> EntryForm:
        """How the text of an entry is read."""
        return EntryForm(self.snapshot.entries.dialect, self.layout)

    @property
    def is_rewritable(self) -> bool:
        """Whether a correction can be written into the file itself."""
        return not (files.is_packed(self.file) or self.snapshot.entries.shape is Shape.OTHER_TABLE)

    @property
    def origin(self) -> str:
        """The file's path with the columns that are read, as in "gold.csv (case=id)"."""
        roles = self.ids._asdict().items()
        facts = [f"{role}={name}" for role, name in roles if name not in (None, KEY, OUTER_KEY)]
        if self.layout.pointer:
            facts.append(f"expected={self.layout.pointer}")
        elif asides := self.layout.left_out[len(facts) :]:
            facts.append(f"not read: {', '.join(asides)}")
        origin = files.shown(self.root) + (f" ({', '.join(facts)})" if facts else "")
        if overruled := self.beside.size:
            origin += f", overruled in {count(overruled, 'case')} by {self.beside.origin}"
        return origin

    def claim_loose_files(self, check: str) -> None:
        """Let entries that name no check be matched under a run's only check."""
        self._only_checks.add(check)

    def _cases_of(self, check: str) -> dict[str, int]:
        """Return the entries' numbers by case. Those that name no check serve any."""
        return self._names.get(check) or self._names.get(LOOSE, {})

    def cases(self, check: str) -> list[str]:
        """Return the cases that have an entry for a check, sorted."""
        return sorted(self._cases_of(check))

    def count(self, checks: Iterable[str]) -> int:
        """Return how many entries serve these checks."""
        return self.size if LOOSE in self._names else super().count(checks)

    def match_case(self, check: str, case: str) -> str | None:
        """Return the case whose entry a run's id means, if any."""
        is_loose = LOOSE in self._names and check in self._only_checks
        return super().match_case(LOOSE if is_loose else check, case)

    def _key_beside(self, key: CaseKey) -> CaseKey:
        """Return a case's key in `beside`, without the runs' one check, which may be renamed."""
        return key if self.ids.check else CaseKey(LOOSE, key.case)

    def has(self, key: CaseKey) -> bool:
        """Return whether a case has an entry, or a file in `beside`."""
        return key.case in self._cases_of(key.check) or self.beside.has(self._key_beside(key))

    def path(self, key: CaseKey) -> Path:
        """Return where the case's file in `beside` is, or would be."""
        return self.beside.path(self._key_beside(key))

    def where(self, key: CaseKey) -> str:
        """Return the case's file in `beside` if it has one, or else its entry's line."""
        number = self.snapshot.number(key)
        if number is None or self.beside.has(self._key_beside(key)):
            return super().where(key)
        return self.snapshot.entries.where(number)

    def value(self, key: CaseKey) -> Json:
        """Return the value in the case's file in `beside`, or else in its entry, or ABSENT."""
        if (value := self.beside.value(self._key_beside(key))) is not ABSENT:
            return value
        snapshot = self.snapshot
        number = snapshot.number(key)
        return ABSENT if number is None else self.layout.value(snapshot.entries.entry(number))

    def refresh(self, key: CaseKey) -> None:
        """Notice any change to the file, or to the case's file in `beside`."""
        self.beside.refresh(self._key_beside(key))
        with suppress(InputError):  # scoring goes on with the file as it was
            self.current()

    def current(self, *, reread: bool = False) -> Snapshot:
        """Return the file as it is on disk. Without `reread`, its size and times are trusted."""
        state = self._state_now()
        if state != self._file_state or (reread and self.is_rewritable):
            self._file_state, self._fault = state, None
            try:
                if (data := files.read_bytes(self.file)) != self.snapshot.entries.data:
                    self._use(self.indexed(data))
            except InputError as error:
                self._fault = error
            except OSError as error:
                self._fault = InputError(str(error.strerror), where=str(self.root))
        if self._fault:
            raise self._fault.with_traceback(None)
        return self.snapshot

    def indexed(self, data: bytes) -> Snapshot:
        """Index other contents of the file, in the way that was chosen for it."""
        entries = Entries(self.file, data, self.snapshot.entries.shape, self._sheet)
        if bool(entries.keys) != bool(self.snapshot.entries.keys):
            raise InputError("its layout has changed", "Reload.", str(self.root))
        return Snapshot(entries, row_numbers(entries, self.ids))

    def adopt(self, written: Snapshot) -> None:
        """Take what was just written as the file's contents, so as not to index it again."""
        self._use(written)
        self._file_state = ()

    def _state_now(self) -> tuple[int, ...] | None:
        try:
            status = self.file.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _spread(items: Collection[_Item]) -> Iterator[_Item]:
    """Yield a sample from all over the items."""
    return islice(items, 0, None, 1 + len(items) // _SAMPLE)

"""The cache of scored cases: one SQLite file in the user's cache folder.

An entry is found by a digest of all that it depends on, so none is ever out of date. Whatever goes
wrong with the file, the cases are scored as if it were empty.
"""

import os
import pickle
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import fields
from enum import Enum
from functools import cache
from hashlib import sha256
from io import BytesIO
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from evaltui.engine.workspace import CaseInput, Workspace
from evaltui.model.limits import MEGABYTE
from evaltui.model.reasons import Reason
from evaltui.model.records import Record
from evaltui.model.values import ABSENT, identity
from evaltui.rules.built_in import BUILT_IN
from evaltui.rules.rule import Rewrite

if TYPE_CHECKING:
    from sqlite3 import Connection

MOST_BYTES = 512 * MEGABYTE
_LARGEST_ENTRY = 8 * MEGABYTE
_DROPPED_AT_ONCE = 64  # entries
_PATIENCE = 1.0  # seconds to wait for a lock, after which this process leaves the file alone
_SCORING_LAYERS = ("model", "rules", "scoring", "comparison", "engine")

# A record's place in its file changes no result. Any field that it gains joins the key.
_values = attrgetter("output", "input")
_other_fields = attrgetter(
    *(field.name for field in fields(Record) if field.name not in ("output", "input", "where"))
)
_REWRITES = [step for rule in BUILT_IN.rules for step in rule.steps if isinstance(step, Rewrite)]
_REWRITE_NUMBERS = {rewrite: number for number, rewrite in enumerate(_REWRITES)}


class Keys(NamedTuple):
    """The entries of one case: its result, and the judgements on the texts of each run."""

    result: bytes
    texts_a: bytes
    texts_b: bytes


class Cache:
    """Reads and writes entries. It holds no file open, so a worker can inherit or be sent it."""

    def __init__(self, path: Path, product: bytes) -> None:
        self._path, self._product = path, product
        self._can_read = self._can_write = True

    def keys(self, case: CaseInput, schema: bytes, compare: bytes) -> Keys:
        """Return the case's keys, given what stands for its schema and for its way to compare."""
        context = self._product + schema
        a = _digest(context, *_contents(case.a))
        b = a if case.is_same_line else _digest(context, *_contents(case.b))
        reruns = [
            [(name, *_contents([record])) for name, record in side]
            for side in (case.reruns_a, case.reruns_b)
        ]
        rest = case._replace(expected=None, a=[], b=[], reruns_a=(), reruns_b=())
        result = _digest(a, b, compare, _content(case.expected), repr((rest, reruns)).encode())
        # Cases are scored in the order of their names, so neighbours share the index's pages.
        name = str(case.key).encode(errors="replace")[:60]
        return Keys(name + result, name + a, name + b)

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the entries that are there and intact."""
        found = {}

        def read(database: "Connection") -> None:
            marks = ",".join("?" * len(keys))
            query = f"SELECT key, checksum, data FROM entries WHERE key IN ({marks})"
            for key, checksum, data in database.execute(query, keys):
                if type(key) is type(data) is bytes and checksum == _checksum(key, data):
                    found[key] = data

        if keys and self._can_read:
            self._can_read = self._attempt(read)
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        """Store the entries, and drop the oldest while the file is too large."""

        def write(database: "Connection") -> None:
            rows = (
                (key, _checksum(key, data), data)
                for key, data in entries.items()
                if len(data) <= _LARGEST_ENTRY
            )
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            oldest = f"SELECT rowid FROM entries ORDER BY rowid LIMIT {_DROPPED_AT_ONCE}"
            while _bytes_in_use(database) > MOST_BYTES:
                if not database.execute(f"DELETE FROM entries WHERE rowid IN ({oldest})").rowcount:
                    break
            database.commit()

        if entries and self._can_read and self._can_write:
            self._can_write = self._attempt(write)

    def _attempt(self, work: Callable[["Connection"], None]) -> bool:
        """Tell whether the work succeeded. A damaged file is removed, for a new start next time."""
        import sqlite3

        address = f"{self._path.as_uri()}?mode=rw"  # SQLite would make a file that others can read
        try:
            with closing(sqlite3.connect(address, timeout=_PATIENCE, uri=True)) as database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("CREATE TABLE IF NOT EXISTS entries (key UNIQUE, checksum, data)")
                work(database)
        except (sqlite3.Error, UnicodeError, MemoryError) as error:
            cause = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if cause in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                with suppress(OSError):
                    self._path.unlink()
            return False
        return True


def open_cache(workspaces: Sequence[Workspace]) -> Cache | None:
    """Return the user's cache, or None if these runs must not use it or it is not private."""
    if any(workspace.comparator_set for workspace in workspaces):
        return None  # a comparator may answer otherwise tomorrow
    try:
        import sqlite3  # noqa: F401 (some builds of Python lack it)

        folder = _folder()
        if not folder.is_absolute() or _lies_in_a_project(folder := folder.resolve(), workspaces):
            return None
        for one in reversed([folder, *folder.parents[:2]]):
            one.mkdir(0o700, parents=True, exist_ok=True)
        if not _is_private(folder, stat.S_ISDIR):
            return None
        path = folder / "cases.sqlite"
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
        return Cache(path, _product()) if _is_private(path, stat.S_ISREG) else None
    except (OSError, ImportError, RuntimeError):  # the last, where the user has no home
        return None


def pack(value: object) -> bytes:
    """Return results or judgements as bytes."""
    _Packer(file := BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def unpack(data: bytes) -> Any:
    """Return what was packed. Unlike `pickle.loads`, it builds plain values and runs no code."""
    return _Unpacker(BytesIO(data)).load()


def _rewrite(number: int) -> Rewrite:
    return _REWRITES[number]


@cache
def _plain_type(module: str, name: str) -> Any:
    found = getattr(sys.modules.get(module), name, None) if module.startswith("evaltui.") else None
    if found is _rewrite or (isinstance(found, type) and issubclass(found, tuple | Enum | Reason)):
        return found
    raise pickle.UnpicklingError(f"{module}.{name} is no plain value")


class _Packer(pickle.Pickler):
    dispatch_table = {  # noqa: RUF012
        Rewrite: lambda rewrite: (_rewrite, (_REWRITE_NUMBERS[rewrite],))  # it holds functions
    }


class _Unpacker(pickle.Unpickler):
    find_class = staticmethod(_plain_type)


def _folder() -> Path:
    if named := os.environ.get("XDG_CACHE_HOME"):  # on every system, so that a test can set it
        return Path(named, "evaltui", "scores")
    from platformdirs import user_cache_path

    return user_cache_path("evaltui") / "scores"


def _lies_in_a_project(folder: Path, workspaces: Sequence[Workspace]) -> bool:
    """A project's files may come from anyone, and a cache among them could pass a worse run."""
    places = [Path.cwd(), *(above for above in folder.parents if (above / ".git").exists())]
    for workspace in workspaces:
        places += [workspace.home, *(Path(run.info.path) for run in workspace.runs)]
        places += [workspace.config.path.parent] if workspace.config.path else []
    home = Path.home().resolve()
    around = (place for place in map(Path.resolve, set(places)) if folder.is_relative_to(place))
    return any(not home.is_relative_to(place) for place in around)  # a home is no project


def _is_private(path: Path, is_right_kind: Callable[[int], bool]) -> bool:
    status = path.lstat()
    if sys.platform == "win32":  # which guards a user's folders by other means than these bits
        return is_right_kind(status.st_mode)
    is_own = status.st_uid == os.geteuid() and not status.st_mode & 0o077
    around = path.parent.stat().st_mode
    may_be_swapped = around & stat.S_IWOTH and not around & stat.S_ISVTX
    return is_right_kind(status.st_mode) and is_own and not may_be_swapped


@cache
def _product() -> bytes:
    """Return a digest of the code that scores, and of the versions of Python and libraries."""
    package = Path(__file__).parents[1]
    files = [path for layer in _SCORING_LAYERS for path in sorted((package / layer).rglob("*.py"))]
    if not files:
        raise FileNotFoundError("without its source, one release cannot be told from another")
    versions = [sys.version, *sorted(_libraries())]
    return _digest(*map(Path.read_bytes, files), *map(os.fsencode, versions))


def _libraries() -> Iterator[str]:
    """Yield names such as ftfy-6.3.1.dist-info, in far less time than importlib.metadata takes."""
    for folder in sys.path:
        with suppress(OSError):
            yield from (one for one in os.listdir(folder) if one.endswith("-info"))


def _contents(records: Iterable[Record]) -> Iterator[bytes]:
    for record in records:
        yield _content(_values(record))
        yield repr(_other_fields(record)).encode()


def _content(value: object) -> bytes:
    """Unlike ==, it tells 1 from 1.0 and true, and one order of keys from another."""
    return b"" if value is ABSENT else identity(value)


def _digest(*parts: bytes) -> bytes:
    return sha256(identity(parts)).digest()[:20]


def _checksum(key: bytes, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key))


def _bytes_in_use(database: "Connection") -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)

"""The interface of a log format, and what the readers of several formats share."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from evaltui.model.errors import InputError
from evaltui.model.records import DEFAULT_CHECK, CaseKey, Record
from evaltui.model.values import Json, digest, fingerprint, to_plain
from evaltui.sources import files, tables
from evaltui.sources.ids import as_id, without_suffix
from evaltui.sources.sheets import Sheet, read_sheet

_TWO_OBJECTS = re.compile(r"\s*\{.*\}[ \t\r]*\n\s*\{")
_OBJECT_LINES = re.compile(r"\s*\{.*\}[ \t\r]*(?:\n\s*\{|\s*\Z)")

_STOP_KEYS = ("finish_reason", "stop_reason", "done_reason")
# Without their separators. Some providers give `unknown` for a whole reply.
_PROPER_ENDS = frozenset(
    "stop stopsequence end endturn eos eostoken complete completed finished success toolcall"
    " toolcalls tooluse functioncall unknown".split()
)
_BAD_ENDS = {
    "length": "cut off",
    "max_tokens": "cut off",
    "max_output_tokens": "cut off",
    "model_length": "cut off",
    "model_context_window_exceeded": "cut off",
    "pause_turn": "left unfinished",
    "compaction": "left unfinished",
    "server_timeout": "left unfinished",
    "content_filter": "filtered",
    "content_filtered": "filtered",
    "guardrail_intervened": "filtered",
    "safety": "filtered",
    "recitation": "filtered",
    "blocklist": "filtered",
    "prohibited_content": "filtered",
    "spii": "filtered",
    "schema_enforcement_failed": "invalid",
    "malformed_function_call": "invalid",
    "error": "invalid",
}


class LogFile:
    """A file that may be a log. It is parsed once, however many formats look at it."""

    def __init__(self, path: Path, named: Path | None = None, *, among_lines: bool = False) -> None:
        self.path = path
        self._suffix = files.suffix(path)
        self.named = named or path  # what the user named: this very file, or a folder above it
        self.is_named = self.named == path
        self._among_lines = among_lines  # the .json files of its folder are JSONL
        self.place = str(path)  # the row that is being read, for a message

    @cached_property
    def sheet(self) -> Sheet | None:
        """The cells of a CSV file, whose columns may share a name, or else None."""
        is_sheet = self._suffix in tables.SHEET_SUFFIXES
        return read_sheet(files.read_text(self.path), self.path) if is_sheet else None

    @cached_property
    def table(self) -> tables.Table | None:
        """The rows of a JSONL or CSV file, or else None."""
        if self.sheet:
            return self.sheet.table()
        return tables.LineTable(self.path) if self._holds_lines else None

    @property
    def has_known_suffix(self) -> bool:
        """Whether a built-in format may read a file with this suffix."""
        return self._suffix in (*tables.TABLE_SUFFIXES, ".eval")

    @cached_property
    def _holds_lines(self) -> bool:
        """Whether it is JSONL, by content too: that gets saved as .json, and arrays as .jsonl."""
        if self._suffix not in (*tables.LINE_SUFFIXES, ".json") or not self.path.is_file():
            return self.is_named and self._suffix != ".eval"
        start = files.read_start(self.path)
        if self._suffix != ".json":
            return not start.lstrip().startswith("[")
        if self._among_lines:
            return bool(_OBJECT_LINES.match(start))
        return self.is_named and bool(_TWO_OBJECTS.match(start))

    @cached_property
    def _parsed(self) -> list[Json]:
        """The file's one JSON value in a list, which is empty if it has none. Null is a value."""
        if self._suffix not in (*tables.LINE_SUFFIXES, ".json") or self._holds_lines:
            return []
        try:
            return [files.read_json(self.path)]
        except InputError:
            # Among one file per case, a broken one is an unparsable reply. A broken log is not.
            may_be_reply = self._suffix == ".json" and not self.is_named
            if not may_be_reply or _looks_like_log(self.path):
                raise
            return []

    @property
    def has_document(self) -> bool:
        """Whether the file is one JSON value."""
        return bool(self._parsed)

    @property
    def document(self) -> Json:
        """The value of a .json file, else None."""
        return self._parsed[0] if self._parsed else None

    @cached_property
    def keys(self) -> frozenset[str]:
        """The keys of the document, or of the first row."""
        if self.sheet:
            return frozenset(self.sheet.names)
        first = self.table.row(0) if self.table else self.document
        return frozenset(first) if isinstance(first, dict) else frozenset()

    def as_lines(self) -> "LogFile":
        """Return an array of objects as if it were JSONL: a log of lines may be saved that way."""
        items = self.document
        if not (isinstance(items, list) and items and all(type(item) is dict for item in items)):
            return self
        lines = LogFile(self.path, self.named)
        lines.table, lines._parsed = tables.array_table(self.path, items), []
        return lines

    def rows(self) -> Iterator[tuple[str, tables.Row]]:
        """Yield the file and line of each row of a JSONL or CSV file, and the row."""
        for index in range(len(self.table or ())):
            assert self.table is not None
            self.place = self.table.where(index)
            yield self.place, self.table.row(index)
        self.place = str(self.path)


@dataclass
class Log:
    """What one file says about one run. `column` tells apart several runs in one file."""

    records: list[Record]
    meta: dict[str, Json] = field(default_factory=dict)
    prompts: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    column: str = ""


class Format(NamedTuple):
    """A kind of log: its name, a test of whether a file is one, and how to read such a file."""

    name: str
    recognizes: Callable[[LogFile], bool]
    read: Callable[[LogFile], list[Log]]


class Naming(NamedTuple):
    """What one row could be called. Rows with one `identity` are repeats of one test."""

    identity: Hashable
    choices: Sequence[tuple[str, str] | None]  # check and case, the best first; the last is given


class Named(NamedTuple):
    """The name that one row was given, and which repeat of its test it is."""

    key: CaseKey
    repeat: int
    is_by_order: bool  # nothing but their order tells some tests apart


def starts_as_lines(path: Path) -> bool:
    """Return whether a file starts with two JSON objects, each on a line of its own."""
    return bool(_TWO_OBJECTS.match(files.read_start(path)))


def _looks_like_log(path: Path) -> bool:
    if path.stat().st_size <= 4096:
        return False
    head = files.read_start(path)[:2000]
    return any(f'"{key}"' in head for key in ("eval", "evalId", "testCases", "cases", "output"))


def name_tests(rows: Sequence[Naming]) -> list[Named]:
    """Name each row. A test takes the first of its choices that no other test still wants."""
    unnamed = {row.identity: row.choices for row in rows}
    keys: dict[Hashable, CaseKey] = {}
    for level in range(len(rows[0].choices) if rows else 0):
        wanted = Counter([*(choices[level] for choices in unnamed.values()), *keys.values()])
        for identity, choices in list(unnamed.items()):
            if (choice := choices[level]) and wanted[choice] == 1:
                keys[identity] = CaseKey(*choice)
                del unnamed[identity]
    alike: Counter[tuple[str, str]] = Counter()
    for identity, (*_, last) in unnamed.items():
        assert last is not None
        alike[last] += 1
        keys[identity] = CaseKey(last[0], f"{last[1]} {alike[last]}")
    attempts: Counter[Hashable] = Counter()
    named = []
    for row in rows:
        named.append(Named(keys[row.identity], attempts[row.identity], row.identity in unnamed))
        attempts[row.identity] += 1
    return named


def order_warnings(named: Sequence[Named], where: object) -> list[str]:
    """Return a warning if nothing but their order tells some tests apart."""
    count = len({one.key for one in named if one.is_by_order})
    if not count:
        return []
    return [f"{where}: {count} tests are matched by their order alone; give each its own name"]


def split_name(name: Json, check: Json = None) -> tuple[str, str]:
    """Return the check and the case of a test that is named `case` or `check/case`."""
    text, known = as_id(name) or "", as_id(check)
    if known:
        return known, text.removeprefix(known + "/")
    first, _, rest = text.partition("/")
    is_pair = first and rest and " " not in text and "/" not in rest and "\\" not in rest
    is_pair = is_pair and without_suffix(rest) == rest
    return (first, rest) if is_pair else (DEFAULT_CHECK, text)


def names_from_input(value: Json, further: list[Json]) -> list[str]:
    """Return ever more particular names for a test: each hashes one more of `further`."""
    return [name_from_input(value, *further[:count]) for count in range(len(further) + 1)]


def name_from_input(value: Json, *further: Json) -> str:
    """Make up a name for a test: its input's first words, and a hash of it and `further`."""
    text = to_plain(value)
    opening = " ".join(text.replace("/", " ").split())[:32].strip()
    if further:
        text += fingerprint(further)
    return f"{opening} #{digest(text.encode(errors='replace'))[:8]}"


def dig(value: Json, *steps: str | int) -> Json:
    """Return a nested value, or None if any step is missing."""
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def score_text(scores: dict[str, Json]) -> str | None:
    """Return a harness's scores as one line, such as "f1 0.667, exact false"."""
    shown = (
        f"{n} {v:.3g}" if type(v) is float else f"{n} {to_plain(v)}"
        for n, v in scores.items()
        if v is not None
    )
    return ", ".join(shown) or None


def tool_call_text(name: Json, arguments: Json) -> str:
    """Return a call to a tool as a record holds it, such as `search({"city": "Lyon"})`."""
    return f"{name}({to_plain(arguments)})"


def paragraphs(texts: Iterable[Json]) -> str | None:
    """Join the texts that are not empty with blank lines, or return None if all are empty."""
    return "\n\n".join(filter(None, texts)) or None


def stop_error(reason: Json) -> str | None:
    """Return the error that a provider's stop reason stands for, or None for a proper end.

    An unknown reason is an error too, since providers keep adding ways for a reply to go wrong.
    """
    if not reason or re.sub("[^a-z]", "", str(reason).lower()) in _PROPER_ENDS:
        return None
    return known_stop_error(reason) or f"the reply was left unfinished ({reason})"


def known_stop_error(reason: Json) -> str | None:
    """Like `stop_error`, but for users' own rows, in which an unknown word may mean anything."""
    if reason == "refusal":
        return "refused"
    fault = _BAD_ENDS.get(str(reason).lower())
    return f"the reply was {fault} ({reason})" if fault else None


def stop_key(keys: Iterable[str]) -> str | None:
    """Return the key that says how a reply ended, such as choices.0.finish_reason."""
    return next((key for key in keys if key.rpartition(".")[2] in _STOP_KEYS), None)

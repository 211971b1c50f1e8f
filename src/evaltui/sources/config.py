"""Declares the settings of evaltui.toml, and reads the file into them.

A setting is a field of a class below, as in `jobs: Annotated[int, _COUNT] = 4`. The annotation
gives its type, what the file must hold, and then its key, if that is not the field's name.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict

from evaltui.comparison.gate import OWN_SCORES, Policy, read_fail_on
from evaltui.model.errors import InputError, suggest
from evaltui.model.options import CASE_PATTERN, DETAIL_ROLES, GRADE_ROLE, ROLES, ROWS, GivenMapping
from evaltui.model.reasons import Trait, as_names
from evaltui.model.values import Json
from evaltui.rules.built_in import BUILT_IN
from evaltui.rules.field import Extraction, Kind
from evaltui.scoring.schema import PathSettings
from evaltui.sources import files
from evaltui.sources.columns import BUILT_ROLES, part_entries
from evaltui.sources.ids import CasePattern

FILE_NAME = "evaltui.toml"
VERSION = 1

_Table = dict[str, Any]


class _Form(NamedTuple):
    """What a value in the file must look like."""

    wording: str  # ends "It must be …"
    fits: Callable[[Any], bool]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _is_list_of(value: Any, *types: type) -> bool:
    return type(value) is list and all(type(item) in types for item in value)


_TEXT = _Form("text in quotes", lambda v: type(v) is str)
_POINTER = _Form('a JSON Pointer, as in "/label"', lambda v: type(v) is str and v[:1] in "/")
_FLAG = _Form("true or false", lambda v: type(v) is bool)
_NUMBER = _Form("a number", _is_number)
_SHARE = _Form("a number from 0 to 1", lambda v: _is_number(v) and 0 <= v <= 1)
_RATE = _Form("a number above 0 and below 1", lambda v: _is_number(v) and 0 < v < 1)
_AMOUNT = _Form("a number, 0 or more", lambda v: _is_number(v) and v >= 0)
_SECONDS = _Form("above 0, up to 3600", lambda v: _is_number(v) and 0 < v <= 3600)
_WHOLE = _Form("a whole number, 0 or more", lambda v: type(v) is int and v >= 0)
_COUNT = _Form("a whole number, 1 or more", lambda v: type(v) is int and v >= 1)
_TEXTS = _Form("a list of texts", lambda v: _is_list_of(v, str))
_NAMES = _Form("text in quotes, or a list of texts", lambda v: _TEXT.fits(v) or _TEXTS.fits(v))
_VALUES = _Form(
    'a list of texts, numbers or booleans, such as ["x", "N/A"]',
    lambda v: _is_list_of(v, str, int, float, bool),
)
_GROUPS = _Form(
    'a list of groups of two values or more, such as [["swe", "Swedish"]]',
    lambda v: type(v) is list and all(_VALUES.fits(group) and len(group) > 1 for group in v),
)
_TABLE = _Form("a table", lambda v: type(v) is dict)
_TEXT_OR_TABLE = _Form("text in quotes, or a table", lambda v: type(v) in (str, dict))
_RULE_TABLES = _Form("written [[rule]]", lambda v: _is_list_of(v, dict))

# [mapping] has a setting for each role, and the roles are declared beside the options.
_MAPPING_FORMS = {
    **dict.fromkeys((*ROLES, *DETAIL_ROLES, CASE_PATTERN, ROWS), _TEXT),
    **dict.fromkeys(BUILT_ROLES, _TEXT_OR_TABLE),
    GRADE_ROLE: _NAMES,
}


class KeySetting(NamedTuple):
    """A line under [keys]. The screen, which knows the actions and the keys, checks their names."""

    action: str
    keys: tuple[str, ...]
    where: str


@dataclass(frozen=True)
class GradeSettings:
    """One [grade.NAME] table. None leaves a trait as the run has it."""

    name: str
    where: str
    pass_mark: Annotated[float | None, _NUMBER, "pass"] = None  # a value equal to it passes
    lower_is_better: Annotated[bool | None, _FLAG] = None
    decides: Annotated[bool | None, _FLAG] = None  # false shows it, and lets it move no status
    compares_answer: Annotated[bool | None, _FLAG] = None  # whether formatting can trip it

    @property
    def sets_passing(self) -> bool:
        """Whether it overrules the run on which values pass."""
        return self.pass_mark is not None or self.lower_is_better is not None


class _RuleTable(TypedDict, total=False):
    """One [[rule]] table. It has no defaults: what it leaves out, an earlier rule may have set."""

    path: Annotated[str, _TEXT]  # a JSON Pointer, in which * and ** stand for steps
    check: Annotated[str, _TEXT]  # the checks that it covers; * is a wildcard
    kind: Annotated[str, _TEXT]  # strict, metadata or passage
    threshold: Annotated[float, _SHARE]  # the fuzzy score that a difference needs to be unsure
    tolerance: Annotated[float, _AMOUNT]  # the difference between numbers that is noise
    ordered: Annotated[bool, _FLAG]  # whether a list's items pair by position
    match_key: Annotated[str, _TEXT]  # the key by which a list's objects pair
    ignore: Annotated[bool, _FLAG]  # true shows the field, and never scores it
    off: Annotated[list[str], _TEXTS]  # the noise rules to switch off
    compare: Annotated[str, _TEXT]  # the comparator that judges the field
    compare_timeout: Annotated[float, _SECONDS]  # its time limit
    extract: Annotated[Extraction, _TEXT]  # a pattern whose group is the value
    contains: Annotated[bool, _FLAG]  # true makes noise of a reply that holds the expected text
    same: Annotated[list[list[Json]], _GROUPS]  # groups of values that mean the same
    empty: Annotated[list[Json], _VALUES]  # values that stand for nothing
    allow: Annotated[list[str], _TEXTS]  # the reasons for wrong or unsure that are noise here
    prevalence: Annotated[float, _RATE]  # this boolean field's real rate of true
    critical: Annotated[bool, _FLAG]  # true puts no break of the field down to chance


class _GateTable(TypedDict, total=False):
    """The [gate] table, which becomes a `Policy`. That has the defaults."""

    fail_on: Annotated[list[str], _TEXTS]  # the statuses and findings that fail the gate
    minimum: Annotated[dict[str, dict[str, float]], _TABLE]  # the lowest scores, by check and name
    must_catch: Annotated[float, _RATE]  # with reruns, the fall that must not be missed


@dataclass(frozen=True)
class RunSettings:
    """The [run] table, which the flags of `evaltui run` overrule."""

    command: Annotated[Sequence[str], _TEXTS] = ()  # the pipeline, and its arguments
    inputs: Annotated[str | None, _TEXT] = None  # the folder of documents
    prompt: Annotated[Sequence[str], _TEXTS] = ()  # the files and folders to keep with a run
    jobs: Annotated[int, _COUNT] = 4  # how many calls are made at once
    timeout: Annotated[float, _AMOUNT] = 600  # in seconds, for each call; 0 is none
    retries: Annotated[int, _WHOLE] = 0  # how often a failed call is made again
    model: Annotated[str | None, _TEXT] = None  # it is only recorded in run.json


@dataclass(frozen=True)
class Config:
    """All of evaltui.toml. With no file, it holds the defaults."""

    path: Path | None = None
    version: Annotated[int, _COUNT] = VERSION  # of the file's format
    truth: Annotated[Path | None, _TEXT] = None  # the ground truth's folder or file
    truth_path: Annotated[str | None, _POINTER] = None  # where the value lies in a case's truth
    truth_case: Annotated[str | None, _TEXT] = None  # a truth file's column for the case
    truth_check: Annotated[str | None, _TEXT] = None  # and for the check
    sources: Annotated[Path | None, _TEXT] = None  # the folder of the cases' documents
    prevalence: Annotated[float | None, _RATE] = None  # the real rate of true, in any boolean field
    mapping: Annotated[GivenMapping, _TABLE] = field(default_factory=dict)  # the keys, by role
    grades: Annotated[tuple[GradeSettings, ...], _TABLE, "grade"] = ()
    path_settings: Annotated[tuple[PathSettings, ...], _RULE_TABLES, "rule"] = ()
    policy: Annotated[Policy, _TABLE, "gate"] = field(default_factory=Policy)
    run: Annotated[RunSettings, _TABLE] = RunSettings()
    keys: Annotated[tuple[KeySetting, ...], _TABLE] = ()


def find_config(given: Path | None, above: Path) -> Config:
    """Read the given config, or else the nearest one above a path, or else return the defaults."""
    path = given or files.nearest(above, FILE_NAME)
    if path is None:
        return Config()
    if not path.is_file():
        raise InputError("no such config file", "Check the path after --config.", str(path))
    path = Path(files.shown(path))
    return parse_config(path, files.read_text(path))


def parse_config(path: Path, text: str) -> Config:
    """Return the config in a text. Raises InputError, with the file and line of any fault."""
    return _Reader(path, text).read()


def reason_to_allow(written: str, where: str = "") -> str:
    """Return a reason's name as its rule spells it. Raises InputError if `allow` cannot take it."""
    reasons, wanted = BUILT_IN.real_reasons, as_names(written).lower()
    for name, reason in reasons.items():
        if name.lower() != wanted:
            continue
        if reason.has(Trait.STRUCTURAL):
            cause = f"{name!r} cannot be allowed, as the values under such a key are not compared"
            raise InputError(cause, "Give the output and the truth the same keys.", where)
        return name
    if wanted in map(str.lower, BUILT_IN.noise_names):
        remedy = "Name a reason that makes a field wrong or unsure."
        raise InputError(f"{written!r} is a noise rule, and needs no allowing", remedy, where)
    raise InputError(f"unknown reason {written!r}", suggest(wanted, reasons), where)


class _Reader:
    """Checks the text of one config, and turns its tables into settings."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._text = text

    def read(self) -> Config:
        try:
            document = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:
            line = re.search(r"line (\d+)", str(error))
            where = f"{self._path}:{line[1] if line else self._text.rstrip().count(chr(10)) + 1}"
            raise InputError(f"not valid TOML: {error}", "Mend it there.", where) from None
        if type(document.get("version")) is int and document["version"] > VERSION:
            raise InputError("written for a newer evaltui", "Upgrade evaltui.", self._at("version"))
        settings = self._declared(document, Config)
        readers: dict[str, Callable[[Any], Any]] = {
            "truth": self._path.parent.joinpath,
            "sources": self._path.parent.joinpath,
            "mapping": self._mapping,
            "grades": lambda tables: tuple(self._grades(tables)),
            "path_settings": self._rules,
            "policy": self._policy,
            "run": lambda table: RunSettings(**self._declared(table, RunSettings)),
            "keys": lambda table: tuple(self._key_setting(*item) for item in table.items()),
        }
        for name, read in readers.items():
            if name in settings:
                settings[name] = read(settings[name])
        return Config(self._path, **settings)

    def _at(self, key: str, start: int = 0) -> str:
        """Return the file and line of a key, by a search: tomllib keeps no positions."""
        pattern = re.compile(rf"""(?im)^[^#\n]*?(?<![\w-]){re.escape(key)}["']?\s*[=\].]""")
        match = pattern.search(self._text, start)
        return f"{self._path}:{self._text.count(chr(10), 0, match.start() if match else start) + 1}"

    def _declared(self, table: _Table, declaration: type, start: int = 0) -> _Table:
        """Check a table against the settings that a class declares, and return them by field."""
        forms, fields = {}, {}
        for name, annotation in declaration.__annotations__.items():
            if hasattr(annotation, "__metadata__"):
                form, *other_key = annotation.__metadata__
                key = other_key[0] if other_key else name
                forms[key], fields[key] = form, name
        return {fields[key]: value for key, value in self._checked(table, forms, start).items()}

    def _checked(self, table: _Table, forms: dict[str, _Form], start: int = 0) -> _Table:
        """Return a table with its keys in lower case. Raises on a wrong key or value."""
        checked = {}
        for written, value in table.items():
            key = written.lower()
            if key not in forms or key in checked:
                cause = f"{'repeated' if key in checked else 'unknown'} key {written!r}"
                raise InputError(cause, suggest(key, forms), self._at(written, start))
            if not forms[key].fits(value):
                remedy = f"It must be {forms[key].wording}."
                raise InputError(f"{key} is {value!r}", remedy, self._at(key, start))
            checked[key] = value
        return checked

    def _choice(self, word: str, choices: tuple[str, ...], what: str, where: str) -> str:
        for choice in choices:
            if choice.lower() == word.lower():
                return choice
        raise InputError(f"unknown {what} {word!r}", suggest(word, choices), where)

    def _mapping(self, table: _Table) -> GivenMapping:
        mapping = self._checked(table, _MAPPING_FORMS)
        # These are made only to be checked here, where an error can name its line.
        if CASE_PATTERN in mapping:
            CasePattern(mapping[CASE_PATTERN], self._at(CASE_PATTERN))
        for role in BUILT_ROLES:
            if isinstance(mapping.get(role), dict):
                part_entries(role, mapping[role], self._at(role))
        return mapping

    def _grades(self, tables: _Table, above: str = "") -> Iterator[GradeSettings]:
        """[grade.judge.score] names judge.score, though TOML reads it as two tables."""
        for key, table in tables.items():
            if not isinstance(table, dict):
                remedy = "Write [grade.NAME], then its settings. To pick grades, use [mapping]."
                raise InputError(f"{key} belongs to no grade", remedy, self._at(key))
            inner = {name: value for name, value in table.items() if isinstance(value, dict)}
            yield from self._grades(inner, f"{above}{key}.")
            if inner and len(inner) == len(table):
                continue
            heading = re.search(rf"(?im)^[ \t]*\[ *grade *\.[^\n]*{re.escape(key)}", self._text)
            start = heading.start() if heading else 0
            own = {name: value for name, value in table.items() if name not in inner}
            settings = self._declared(own, GradeSettings, start)
            yield GradeSettings(above + key, self._at(key, start), **settings)

    def _rules(self, tables: list[_Table]) -> tuple[PathSettings, ...]:
        starts = [match.start() for match in re.finditer(r"(?im)^\s*?\[\[ *rule *\]\]", self._text)]
        # A rule that is written inline has no heading to start from.
        return tuple(map(self._rule, tables, chain(starts, repeat(0))))

    def _rule(self, table: _Table, start: int) -> PathSettings:
        settings = self._declared(table, _RuleTable, start)
        where = self._at("path" if "path" in settings else "rule", start)
        path = settings.pop("path", None)
        if path is None or path[:1] not in ("", "/"):
            remedy = 'Give one such as path = "/authors/*/name", or "" for the whole output.'
            raise InputError("a rule needs a path that starts with /", remedy, where)
        if "kind" in settings:
            kinds = tuple(kind.value for kind in Kind)
            settings["kind"] = self._choice(
                settings["kind"], kinds, "kind", self._at("kind", start)
            )
        if "extract" in settings:
            settings["extract"] = Extraction(settings["extract"], self._at("extract", start))
            settings["extract"].check()
        if "off" in settings:
            at = self._at("off", start)
            settings["off"] = [
                self._choice(as_names(name), BUILT_IN.noise_names, "noise rule", at)
                for name in settings["off"]
            ]
        if "allow" in settings:
            at = self._at("allow", start)
            settings["allow"] = [reason_to_allow(name, at) for name in settings["allow"]]
        return PathSettings(path, settings.pop("check", "*"), settings, where)

    def _key_setting(self, action: str, value: Any) -> KeySetting:
        """Read a line under [keys], such as `noise = ["2", "ctrl+n"]`."""
        table = re.search(r"(?im)^[ \t\[\"']*keys\b", self._text)
        where = self._at(action, table.start() if table else 0)
        keys = value if isinstance(value, list) else [value]
        if not all(isinstance(key, str) for key in keys):
            remedy = 'It must be a key in quotes, or a list such as ["j", "down"].'
            raise InputError(f"{action} is {value!r}", remedy, where)
        return KeySetting(action, tuple(keys), where)

    def _policy(self, table: _Table) -> Policy:
        gate = self._declared(table, _GateTable)
        minimums = {}
        for check, scores in gate.get("minimum", {}).items():
            if not isinstance(scores, dict):
                remedy = 'Write it as ethics = { f1 = 0.9 }, or "*" for every check.'
                raise InputError("a minimum needs a score's name", remedy, self._at(check))
            # Any other name is a grade's, which only the runs can confirm.
            forms = {name.lower(): _NUMBER for name in scores} | dict.fromkeys(OWN_SCORES, _SHARE)
            minimums[check] = self._checked(scores, forms)
        policy = Policy(minimums=minimums, must_catch=gate.get("must_catch", Policy.must_catch))
        if "fail_on" not in gate:
            return policy
        return replace(policy, fail_on=read_fail_on(gate["fail_on"], self._at("fail_on")))

"""Finds the cases and causes that a filter matches. It reads the runs, so it runs on a thread."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from evaltui.comparison.causes import Cause
from evaltui.comparison.reruns import is_flaky
from evaltui.comparison.results import CaseResult, FieldChange, Status
from evaltui.model.errors import InputError
from evaltui.model.reasons import in_words
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, to_plain
from evaltui.review.session import Review
from evaltui.views.wording import Wording, wording_of

_KINDS = ("status", "reason", "path", "tag", "check", "case", "grade", "mark", "value", "input")
_NO_MARK = "none"
_MARKS = ["real", "noise", "waived", _NO_MARK]
_TERM = re.compile(
    rf"""
    (-(?=\S))?                      # as in -reason:"word replaced"
    (?: ({"|".join(_KINDS)}) : \s* )?
    (?: "([^"]*)"? | (\S+) | $ )    # a quote that is never closed runs to the end
    """,
    re.IGNORECASE | re.VERBOSE,
)
HELP = (
    'Filter by words or a "phrase" in names, values and inputs, or by\n'
    f"{' '.join(f'{kind}:' for kind in _KINDS)}\n"
    "Every term must match. A leading - leaves out what matches.\n"
    "The word flaky finds the cases whose repeats or reruns disagree."
)

_PROGRESS_STEP = 2_000
_ON_DISK = (None, "value", "input")


class QueryTerm(NamedTuple):
    """One word or phrase of a filter."""

    kind: str | None  # None: it may be anywhere
    text: str
    is_negated: bool


def _folded(text: str) -> str:
    """Return the text so that letter case and line breaks make no difference."""
    return " ".join(text.casefold().split())


def parse_query(typed: str, words: Wording) -> list[QueryTerm]:
    """Return a filter's terms. Raises InputError for an unknown status or mark."""
    statuses = list(words.statuses.values())
    terms = []
    for minus, kind, phrase, word in _TERM.findall(typed):
        term = QueryTerm(kind.lower() or None, _folded(phrase or word), is_negated=bool(minus))
        if kind and not term.text:
            raise InputError(f"{kind}: needs a word after it")
        choices = {"status": statuses, "mark": _MARKS}.get(kind.lower())
        if choices and not any(choice.startswith(term.text) for choice in choices):
            raise InputError(f"a {term.kind} is one of {', '.join(choices)}")
        if term.text:
            terms.append(term)
    return terms


class _Searched(NamedTuple):
    """A case, or its part in a cause."""

    case: CaseResult
    status: Status
    fields: Sequence[FieldChange]
    reason: str = ""


class Search:
    """One run of a filter. Make it on the screen's thread. Once it is stopped, nothing matches."""

    def __init__(
        self,
        review: Review,
        terms: list[QueryTerm],
        earlier: "Search | None",
        on_progress: Callable[[], None],
    ) -> None:
        self._on_progress = on_progress
        self._seen = self.progress = 0  # the second is the first as last told
        self._review, self._cases = review, review.comparison.cases
        self._terms = sorted(terms, key=lambda term: term.kind in _ON_DISK)  # the cheap ones first
        self._version = review, review.comparison.version, terms
        self._marks: dict[CaseKey, str | None] = {}
        if any(term.kind == "mark" for term in terms):
            marked = (self._cases.get(key) for key in review.journal.by_case)
            self._marks = {case.key: review.marks.of(case).mark for case in marked if case}
        # Which terms each case's stored texts hold, a bit for each. The texts are not kept.
        self._stored: dict[CaseKey, int] = {}
        if earlier and earlier._version == self._version:
            self._stored = earlier._stored
        self.is_stopped = False

    def has_case(self, case: CaseResult) -> bool:
        """Return whether every term matches the case."""
        reason = case.b.failure if case.b else None
        fields = case.moved_fields or case.fields
        return self._matches(_Searched(case, case.status, fields, reason or ""))

    def part_of(self, cause: Cause) -> Cause | None:
        """Return the cause with only its matching cases, so a decision covers what is shown."""
        members = {
            key: fields
            for key, fields in cause.members.items()
            if self._matches(_Searched(self._cases[key], cause.status, fields, cause.reason))
        }
        if len(members) == len(cause.members):
            return cause
        return replace(cause, members=members) if members else None

    def _matches(self, searched: _Searched) -> bool:
        self._seen += 1
        if self._seen % _PROGRESS_STEP == 0 and not self.is_stopped:
            self.progress = self._seen
            self._on_progress()
        return not self.is_stopped and all(
            self._holds(searched, index) != term.is_negated
            for index, term in enumerate(self._terms)
        )

    def _holds(self, searched: _Searched, index: int) -> bool:
        kind, text, _ = self._terms[index]
        if kind == "status":
            return wording_of(searched.case).statuses[searched.status].startswith(text)
        if kind == "mark":
            return (self._marks.get(searched.case.key) or _NO_MARK).startswith(text)
        if text in _folded("\0".join(_names(searched, kind))):
            return True
        return kind in _ON_DISK and bool(self._stored_terms(searched.case.key) >> index & 1)

    def _stored_terms(self, key: CaseKey) -> int:
        if key not in self._stored:
            (case,) = self._review.workspace.read([key])
            values: list[Json] = [case.expected]
            inputs: list[Json] = []
            for record in case.b if case.is_same_line else case.a + case.b:
                values += [record.output, record.reply, record.error, *record.tools]
                inputs += [record.input, *record.options, *record.context]
            texts: dict[str | None, str] = {"value": _text(values), "input": _text(inputs)}
            texts[None] = "\0".join(texts.values())
            self._stored[key] = sum(
                1 << index
                for index, term in enumerate(self._terms)
                if term.text in texts.get(term.kind, "")
            )
        return self._stored[key]


def _names(searched: _Searched, kind: str | None) -> Iterator[str]:
    """Yield the texts of this kind that are known without reading the case."""
    case, status, fields, reason = searched
    if kind is None:
        yield from (wording_of(case).statuses[status], str(case.key))
        yield "flaky" if is_flaky(case) else ""
    if kind == "check":
        yield case.key.check
    if kind == "case":
        yield case.key.case
    if kind in (None, "tag"):
        yield from case.tags
    if kind in (None, "path"):
        yield from (path for field in fields for path in (field.path, field.pattern))
    if kind in (None, "reason"):
        yield reason
        yield from (one for field in fields for one in field.reasons)
        yield from (in_words(field.reasons) for field in fields)
    if kind in (None, "grade"):
        yield from (move.name for move in case.grade_moves)
        grades = case.b.grades if case.b else ()
        yield from (grade.name for grade in grades if grade.pass_share not in (None, 1))
    if kind in (None, "value"):  # a pending correction is on no disk that is searched
        yield _text([field.values.expected for field in case.fields])


def _text(values: list[Json]) -> str:
    """Return all values as one text, without the keys, which all cases share."""
    found, waiting = [], list(values)
    while waiting:
        value = waiting.pop()
        if type(value) is str:
            found.append(value)
        elif type(value) is dict:
            waiting += value.values()
        elif type(value) is list:
            waiting += value
        elif value is not None and value is not ABSENT:
            found.append(to_plain(value))
    return _folded("\0".join(found))

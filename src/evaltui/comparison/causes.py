"""Groups moved fields by path pattern and reason, across checks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from evaltui.comparison.calls import CallChange, describe
from evaltui.comparison.intervals import FLIPS_NEEDED
from evaltui.comparison.results import NEEDS_DECISION, RANK, CaseResult, FieldChange, Status
from evaltui.model.display import shorten
from evaltui.model.errors import InputError, suggest
from evaltui.model.reasons import Trait, in_words
from evaltui.model.records import OVERALL, CaseKey
from evaltui.model.values import Json

# A number is an HTTP status at the start or after a word for one, and not in "line 502".
_STATUS = r"(?:^|(?:code|status|http\S*|error|response)\W{0,4})"
_KINDS = {
    # "Error code: 429", "RateLimitError", "insufficient_quota"
    "rate limit": rf"{_STATUS}429\b|rate.?limit|too many requests|quota(?!t)|resource.?exhausted",
    "input too long": r"context.?(?:length|window)|prompt is too long|maximum context",
    "cut off": r"cut off|max_?\w*tokens|truncat|token limit",
    "filtered or refused": r"content.?(?:filter|policy)|filtered|refus(?:al|ed to)|safety",
    "not JSON": r"JSONDecodeError|Expecting (?:value|'|property)|invalid json|not valid json",
    "timeout": r"timed?.?out|deadline|time limit",
    "not authorized": rf"{_STATUS}40[13]\b|unauthori[sz]ed|authentication|api.?key|permission",
    "server error": rf"{_STATUS}5(?:0[0-4]|29)\b|overloaded|server.?error|unavailable|bad gateway",
    "connection": r"connect|network|\bdns\b|\bssl",
}
# Request ids, counts, paths and quoted values differ from one call to the next.
_VARYING = re.compile(r"""(?<!\w)(["']).*?\1(?!\w)|\S*[\d/\\]\S*""")
_READ = 500  # characters: the end of a traceback, and the start of anything else


@lru_cache(maxsize=1024)
def kind_of(failure: str) -> str:
    """Return the kind of a failure: `call failed: HTTP 429` is `call failed: rate limit`."""
    what, _, message = failure.partition(": ")
    if what != "call failed":
        return what
    if "Traceback (most recent call last)" in message:
        message = message.strip().rpartition("\n")[2]
    message = message[:_READ]
    for kind, pattern in _KINDS.items():
        if re.search(pattern, message, re.IGNORECASE):
            return f"{what}: {kind}"
    gist = " ".join(_VARYING.sub("…", message).split())
    return f"{what}: {shorten(gist, 60)}" if gist.strip("… ") else what


class ValueCount(NamedTuple):
    """How often an expected value met an actual one. Both are excerpts, or ABSENT."""

    expected: Json
    actual: Json
    times: int


def tally(fields: Iterable[FieldChange], *, of_a: bool) -> list[ValueCount]:
    """Count each expected value with B's or A's, the commonest pair first."""
    pairs: dict[str, list[tuple[Json, Json]]] = {}
    for field in fields:
        pair = field.values.expected, field.given(of_a=of_a)
        pairs.setdefault(repr(pair), []).append(pair)  # by repr, since true == 1
    ranked = sorted(pairs, key=lambda name: (-len(pairs[name]), name))
    return [ValueCount(*pairs[name][0], len(pairs[name])) for name in ranked]


# Each case with its fields of one cause; none where the whole case is meant.
Members = dict[CaseKey, list[FieldChange]]
_NEW = (Status.REGRESSED, Status.ERROR, Status.REMOVED)
_BEFORE_GRADES = "; "
_CANCELLING = 0.75  # fixes for each break, at which a cause looks like what a rerun would give


@dataclass(frozen=True, eq=False)
class Cause:
    """The moved fields that share a path pattern and a reason."""

    pattern: str
    reason: str
    status: Status
    members: Members
    undone: int = 0  # the cases in which B no longer has this very error

    @property
    def plain_reason(self) -> str:
        """Return the reason as people are shown it."""
        return in_words(self.reason.split(", ")) if self.fields else self.reason

    @cached_property
    def checks(self) -> list[str]:
        return sorted({key.check for key in self.members})

    @property
    def regressions(self) -> int:
        """Return in how many cases it broke what A had right, or made it much worse."""
        return len(self.members) if self.status is Status.REGRESSED else 0

    @cached_property
    def fixes(self) -> int:
        """Return in how many cases B no longer has wrong what A had wrong."""
        return sum(any(field.shift > 0 for field in own) for own in self.members.values())

    @cached_property
    def fields(self) -> int:
        return sum(map(len, self.members.values()))

    @cached_property
    def values(self) -> list[ValueCount]:
        """Return the expected values with B's or, where B is better, A's. Commonest first."""
        fields = (field for own in self.members.values() for field in own)
        return tally(fields, of_a=self.status is Status.IMPROVED)

    @property
    def rank(self) -> tuple[int, bool, int, int, str, str]:
        """Return a sort key: the gravest and largest first, unless many fixes cancel it."""
        size = len(self.members)
        gravity = 0 if self.status in _NEW else RANK[self.status]
        is_cancelled = size >= FLIPS_NEEDED and self.undone >= _CANCELLING * size
        return gravity, is_cancelled, -size, self.undone, self.pattern, self.reason


def find_causes(moved: Iterable[CaseResult]) -> list[Cause]:
    """Group the moved cases and fields into causes, the worst first."""
    groups: dict[tuple[str, frozenset[str], Status], Members] = defaultdict(dict)
    # Reasons are named in the order in which the first field gave them.
    names: dict[frozenset[str], str] = {}
    by_calls: dict[tuple[str, Status], list[CaseResult]] = defaultdict(list)
    for case in moved:
        if case.last_call:
            by_calls[whole_case_reason(case), case.status].append(case)
        elif case.fingerprint:
            reason = whole_case_reason(case)
            names[frozenset([reason])] = reason
            groups["", frozenset([reason]), case.status][case.key] = []
        for field in case.fields:
            for reasons, status in _reasons(field):
                if (kind := frozenset(reasons)) not in names:
                    names[kind] = ", ".join(reasons)
                members = groups[field.cause_pattern, kind, status]
                members.setdefault(case.key, []).append(field)
    for (grades, status), cases in by_calls.items():
        for calls, own in _by_last_call(cases):
            reason = f"{calls}{_BEFORE_GRADES}{grades}"
            names[frozenset([reason])] = reason
            groups["", frozenset([reason]), status].update({case.key: [] for case in own})

    def undone(pattern: str, kind: frozenset[str], status: Status) -> int:
        fixes = groups.get((pattern, kind, Status.IMPROVED), {})
        return len(fixes) if status is Status.REGRESSED else 0

    causes = (
        Cause(pattern, names[kind], status, members, undone(pattern, kind, status))
        for (pattern, kind, status), members in groups.items()
    )
    return sorted(causes, key=lambda cause: cause.rank)


def _by_last_call(cases: list[CaseResult]) -> Iterator[tuple[str, list[CaseResult]]]:
    """Group cases by the tool and argument that most share, and name all that a group shares.

    A case is in one group only: it is marked whole, so a mark on one would settle the others.
    """
    times = Counter(change for case in cases for change in case.last_call)
    groups: dict[CallChange, list[CaseResult]] = defaultdict(list)
    for case in cases:
        groups[max(case.last_call, key=times.__getitem__)].append(case)
    for own in groups.values():
        shared = (one for one in own[0].last_call if all(one in case.last_call for case in own))
        yield describe(shared), own


def causes_at(causes: list[Cause], pattern: str, reason: str | None) -> list[Cause]:
    """Return the causes at a path that need a decision. Raises InputError if none fits."""
    needed = [cause for cause in causes if cause.status in NEEDS_DECISION]
    # A failed call has no path, and must not be marked along with the whole output's value.
    here = [cause for cause in needed if cause.pattern == pattern and (cause.fields or reason)]
    if not here:
        paths = {cause.pattern for cause in needed if cause.fields}
        raise InputError(f"nothing at {pattern!r} needs a decision", suggest(pattern, paths))
    if reason is None:
        return here
    if found := [cause for cause in here if reason.casefold() in _names_of(cause)]:
        return found
    known = "; ".join(dict.fromkeys(cause.plain_reason for cause in here))
    raise InputError(f"no cause at {pattern!r} has the reason {reason!r}", f"It has: {known}.")


def _names_of(cause: Cause) -> list[str]:
    """Return its reason, also as it is shown. One that names a call and a grade has each, too."""
    reason = cause.reason.casefold()
    if cause.fields:
        return [reason, cause.plain_reason.casefold()]
    return [reason, *reason.rsplit(_BEFORE_GRADES, 1)]


def _reasons(field: FieldChange) -> Iterator[tuple[tuple[str, ...], Status]]:
    if field.change is Status.NOISE:
        if field.b.reasons == field.a.reasons and field.is_suspect:
            yield ("the same error, formatted differently",), Status.NOISE
        else:
            yield from (((reason,), Status.NOISE) for reason in field.reasons)
    elif field.change is Status.UNSURE and field.reasons[0].has(Trait.STRUCTURAL):
        # The new key belongs with the fields that it displaced.
        yield field.reasons[:1], Status.REGRESSED
    elif field.change is not Status.SAME:
        yield field.reasons, field.change


def whole_case_reason(case: CaseResult) -> str:
    """Return why a case moved that no field accounts for."""
    if case.status is Status.ERROR and case.error:
        return kind_of(case.error)
    if case.grade_moves:
        return grades_moved(case)
    if case.status is Status.CHANGED and case.a and not case.a.failures:
        return "another output, graded alike"
    return {
        Status.REMOVED: "not in B",
        Status.ADDED: "not in A",
        Status.UNSCORED: "no ground truth",
    }.get(case.status, "failed in A")


def grades_moved(case: CaseResult) -> str:
    """Name the grades that fell or, if none did, those that rose."""
    fell = any(move.fell for move in case.grade_moves)
    names = [move.name for move in case.grade_moves if move.fell is fell]
    telling = [name for name in names if name != OVERALL] or ["the harness's verdict"]
    if case.a is None:
        return f"failed {', '.join(telling)}"
    return f"{', '.join(telling)} got {'worse' if fell else 'better'}"

"""Aligns two conversations by their tool calls, and says how the calls differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from evaltui.model.conversation import Call, Step, Turn, read_calls, read_conversation
from evaltui.model.display import shorten
from evaltui.model.values import ABSENT, Json, equal, fingerprint
from evaltui.scoring.cases import Attempt
from evaltui.scoring.text.align import hunks

_MOST_PAIRINGS = 100_000  # that are weighed in one stretch; a longer one is halved
_NAME_LENGTH = 60


class Change(StrEnum):
    """What became of a call in B, in the words that follow the tool's name."""

    ARGUMENTS = "has other"
    GONE = "is no longer called"
    DROPPED = "has a call dropped"
    NEW = "is newly called"
    ADDED = "has a call added"
    MOVED = "is called at another point"
    FAILS = "now fails"
    WORKS = "no longer fails"


class Pair(NamedTuple):
    """A step of A that faces one of B. Either may be None."""

    a: Step | None
    b: Step | None
    change: Change | None = None  # only of a call


class CallChange(NamedTuple):
    """One way in which B uses a tool otherwise than A does."""

    tool: str
    change: Change
    argument: str = ""


class ArgumentChange(NamedTuple):
    """A value inside the arguments that differs. Either side may be ABSENT."""

    path: tuple[str, ...]
    a: Json
    b: Json


def steps_of(attempt: Attempt) -> list[Step]:
    """Return the conversation that is the output, or else the calls that the record lists."""
    return read_conversation(attempt.value) or read_calls(attempt.record.tools)


def align(a: Sequence[Step], b: Sequence[Step]) -> list[Pair]:
    """Return all steps in order. Calls are paired first, and then the turns between them."""
    at_a, at_b = ([n for n, step in enumerate(own) if isinstance(step, Call)] for own in (a, b))
    calls_a, calls_b = ([step for step in own if isinstance(step, Call)] for own in (a, b))
    pairs: list[Pair] = []
    next_a = next_b = 0
    for i, j in _paired_calls(calls_a, calls_b):
        pairs += _between_calls(a[next_a : at_a[i]], b[next_b : at_b[j]])
        pairs.append(Pair(calls_a[i], calls_b[j], _change(calls_a[i], calls_b[j])))
        next_a, next_b = at_a[i] + 1, at_b[j] + 1
    pairs += _between_calls(a[next_a:], b[next_b:])
    return _with_lone_calls_named(pairs, calls_a, calls_b)


def _key(call: Call) -> str:
    return fingerprint([call.name, call.arguments])


def _change(a: Call, b: Call) -> Change | None:
    if not equal(a.arguments, b.arguments):
        return Change.ARGUMENTS
    if a.has_failed == b.has_failed:
        return None
    return Change.FAILS if b.has_failed else Change.WORKS


def _paired_calls(a: list[Call], b: list[Call]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of equal calls and, between those, of the likest calls to one tool."""
    # An outcome is part of the key, so that a retry faces the call that went as it did.
    keys_a, keys_b = ([f"{_key(call)} {call.has_failed}" for call in own] for own in (a, b))
    i = j = 0
    for start_a, end_a, start_b, end_b in hunks(keys_a, keys_b):
        yield from zip(range(i, start_a), range(j, start_b), strict=True)
        for x, y in _likest(a[start_a:end_a], b[start_b:end_b]):
            yield start_a + x, start_b + y
        i, j = end_a, end_b
    yield from zip(range(i, len(a)), range(j, len(b)), strict=True)


def _likest(a: list[Call], b: list[Call]) -> list[tuple[int, int]]:
    """Pair calls to the same tool in order, so that most arguments agree. Later ones win a tie."""
    if len(a) * len(b) > _MOST_PAIRINGS:
        i, j = len(a) // 2, len(b) // 2
        return _likest(a[:i], b[:j]) + [(i + x, j + y) for x, y in _likest(a[i:], b[j:])]
    given_a, given_b = ([_given(call) for call in own] for own in (a, b))
    best = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]

    def paired(i: int, j: int) -> int:
        if a[i].name != b[j].name:
            return -1
        return best[i][j] + 1 + len(given_a[i] & given_b[j])

    for i in range(len(a)):
        for j in range(len(b)):
            best[i + 1][j + 1] = max(paired(i, j), best[i][j + 1], best[i + 1][j])
    found = []
    i, j = len(a) - 1, len(b) - 1
    while i >= 0 and j >= 0:
        if best[i + 1][j + 1] == paired(i, j):
            found.append((i, j))
            i, j = i - 1, j - 1
        elif best[i + 1][j + 1] == best[i][j + 1]:
            i -= 1
        else:
            j -= 1
    return found[::-1]


def _given(call: Call) -> set[str]:
    named = call.arguments.items() if type(call.arguments) is dict else [call.arguments]
    return set(map(fingerprint, named))


def _between_calls(a: Sequence[Step], b: Sequence[Step]) -> Iterator[Pair]:
    """Pair turns by their roles. A call here is in one run alone."""
    roles_a, roles_b = (
        [step.role if isinstance(step, Turn) else f"\0{side}" for step in own]
        for side, own in enumerate((a, b))
    )
    i = j = 0
    for start_a, end_a, start_b, end_b in hunks(roles_a, roles_b):
        yield from map(Pair, a[i:start_a], b[j:start_b])
        yield from (Pair(step, None) for step in a[start_a:end_a])
        yield from (Pair(None, step) for step in b[start_b:end_b])
        i, j = end_a, end_b
    yield from map(Pair, a[i:], b[j:])


def _with_lone_calls_named(pairs: list[Pair], a: list[Call], b: list[Call]) -> list[Pair]:
    lone_a = {n: x for n, (x, y, _) in enumerate(pairs) if isinstance(x, Call) and y is None}
    lone_b = {n: y for n, (x, y, _) in enumerate(pairs) if isinstance(y, Call) and x is None}
    for lone, others, other_run, if_still_used, if_unused in (
        (lone_a, lone_b, b, Change.DROPPED, Change.GONE),
        (lone_b, lone_a, a, Change.ADDED, Change.NEW),
    ):
        elsewhere = Counter(map(_key, others.values()))
        tools = {call.name for call in other_run}
        for index, call in lone.items():
            change = if_still_used if call.name in tools else if_unused
            if elsewhere[key := _key(call)]:
                elsewhere[key] -= 1
                change = Change.MOVED
            pairs[index] = pairs[index]._replace(change=change)
    return pairs


def argument_changes(a: Json, b: Json, path: tuple[str, ...] = ()) -> Iterator[ArgumentChange]:
    """Yield the innermost values that differ. A tool takes them as they are, so none is noise."""
    if type(a) is type(b) is dict:
        for key in a | b:
            yield from argument_changes(a.get(key, ABSENT), b.get(key, ABSENT), (*path, key))
    elif type(a) is type(b) is list:
        for index, (x, y) in enumerate(zip_longest(a, b, fillvalue=ABSENT)):
            yield from argument_changes(x, y, (*path, str(index)))
    elif not equal(a, b):
        yield ArgumentChange(path, a, b)


def changes_of(pair: Pair) -> list[CallChange]:
    """Return how a pair of calls differs, with an entry for each argument that does."""
    a, b, change = pair
    call = a or b
    if change is None or not isinstance(call, Call):
        return []
    names = [""]
    if change is Change.ARGUMENTS and isinstance(b, Call):
        paths = (one.path for one in argument_changes(call.arguments, b.arguments))
        is_named = type(call.arguments) is type(b.arguments) is dict
        names = sorted({path[0] for path in paths}) if is_named else ["arguments"]
    tool = shorten(call.name, _NAME_LENGTH)
    return [CallChange(tool, change, shorten(name, _NAME_LENGTH)) for name in names]


def last_changes(a: Attempt, b: Attempt) -> tuple[CallChange, ...]:
    """Return how the last differing call differs, as it is nearest the outcome.

    Where one call stands in place of another, both count.
    """
    if a.failure or b.failure:
        return ()
    last: dict[bool, Pair] = {}  # by whether B lacks the call
    for pair in reversed(align(steps_of(a), steps_of(b))):
        is_shared = isinstance(pair.a, Call) and pair.b is not None
        if is_shared and last:
            break
        if is_shared and pair.change:
            return tuple(changes_of(pair))
        if pair.change:
            last.setdefault(pair.b is None, pair)
    return tuple(sorted({change for pair in last.values() for change in changes_of(pair)}))


def describe(changes: Iterable[CallChange]) -> str:
    """Put changes into words, such as `book has other bags, seat`."""
    arguments: dict[str, list[str]] = defaultdict(list)
    for tool, change, argument in changes:
        arguments[f"{tool} {change}"].append(argument)
    return " and ".join(f"{what} {', '.join(own)}".rstrip() for what, own in arguments.items())

"""A short cut for the commonest noise: quotes, dashes and whitespace."""

from functools import lru_cache
from typing import NamedTuple

from evaltui.model.reasons import Reason
from evaltui.rules.surface import punctuation, spacing

_MARKS = {
    punctuation.DOUBLE_QUOTES: punctuation.QUOTES.reason,
    punctuation.SINGLE_QUOTES: punctuation.QUOTES.reason,
    punctuation.PLAIN_DASHES: punctuation.DASHES.reason,
}
TYPOGRAPHY = (*_MARKS, spacing.RUNS_OF_SPACE, spacing.OUTER_SPACE)
# Python splits at these, but an extractor may have put one in place of a minus sign.
_NOT_SPACES = "\x0b\x0c\x1c\x1d\x1e\x1f"
_ORDINARY = bytes(byte for byte in range(128) if chr(byte) not in _NOT_SPACES)


class _Change(NamedTuple):
    reason: Reason
    marks: list[tuple[str, str]]  # each with its plain form
    is_uneven: bool  # the two texts do not have the same ones


def _unusual(text: str) -> bytes:
    """The few characters worth searching: a pattern takes far longer to skip the rest."""
    return text.encode(errors="surrogatepass").translate(None, _ORDINARY)


def _plan(left: bytes, right: bytes) -> tuple[list[_Change], bool]:
    """What there is to replace among the unusual characters, and whether one is a control."""
    one, other = (side.decode(errors="surrogatepass") for side in (left, right))
    changes = []
    for rewrite, reason in _MARKS.items():
        in_one, in_other = rewrite.regex.findall(one), rewrite.regex.findall(other)
        if marks := [(mark, rewrite.apply(mark)) for mark in {*in_one, *in_other}]:
            changes.append(_Change(reason, marks, in_one != in_other))
    return changes, not set(one + other).isdisjoint(_NOT_SPACES)


# In Latin script the same few marks recur in text after text.
_known_plan = lru_cache(maxsize=1024)(_plan)


def plain_marks(text: str) -> str:
    """Straight quotes and hyphens, one character for one."""
    for rewrite in _MARKS:
        text = rewrite.apply(text)
    return text


def typography_alone(expected: str, actual: str) -> tuple[Reason, ...]:
    """The reasons, or nothing if more differs."""
    if expected.isascii() and actual.isascii() and expected.split() != actual.split():
        return ()  # every mark here is outside ASCII
    reasons: tuple[Reason, ...] = ()
    left, right = _unusual(expected), _unusual(actual)
    changes, has_controls = (_known_plan if len(left + right) < 100 else _plan)(left, right)
    for reason, marks, is_uneven in changes:
        for mark, plain in marks:
            expected, actual = expected.replace(mark, plain), actual.replace(mark, plain)
        if (is_uneven or expected == actual) and reason not in reasons:
            reasons += (reason,)
        if expected == actual:
            return reasons
    if has_controls or expected.split() != actual.split():
        return ()
    return (*reasons, spacing.WHITESPACE.reason)

"""The table of rewrites, in the order in which they run."""

import re

from evaltui.scoring.text import characters, dates, markup, numbers
from evaltui.scoring.text.rewrite import Match, Rewrite

_IRREGULAR = {"wo": "will", "ca": "can", "sha": "shall"}
_CONTRACTED = {"re": "are", "ve": "have", "ll": "will", "m": "am"}


def _spelled_out(match: Match) -> str:
    return f"{_IRREGULAR.get(match[1].lower(), match[1])} not"


# How the text was encoded, marked up and typeset.
SURFACE: tuple[Rewrite, ...] = (
    *characters.ENCODING,
    *markup.HTML,
    *markup.LATEX,
    *markup.MARKDOWN,
    *characters.LETTERS,
    *characters.PUNCTUATION,
    *characters.SCRIPTS,
    markup.CITATIONS,
    characters.FLATTENED,
    markup.BULLETS[0],
    *characters.WHITESPACE,
)

# How dates, numbers and words were spelled. Tried only when the surface explains too little.
SPELLING: tuple[Rewrite, ...] = (
    *dates.DATES,
    *dates.TIMES,
    markup.BULLETS[1],
    *numbers.NUMBERS,
    Rewrite("contraction", r"(?i)\b([a-z]{2,6})n't\b", _spelled_out, needs="'"),
    Rewrite("contraction", r"(?i)\b(can)not\b", r"\1 not"),
    Rewrite(
        "contraction",
        r"\b([Ww]e|[Yy]ou|[Tt]hey|I)'(re|ve|ll|m)\b",
        lambda m: f"{m[1]} {_CONTRACTED[m[2]]}",
        needs="'",
    ),
)

# Identifiers keep their digits as they are: 1e5 and 1,000 may be codes.
IDENTIFIER_SPELLING = (*dates.DATES, *dates.TIMES)

_NOT_SPACES = re.compile("[\x0b\x0c\x1c-\x1f]")
_TYPOGRAPHY = (characters.DOUBLE_QUOTES, characters.SINGLE_QUOTES, characters.DASHES)


def typography_alone(expected: str, actual: str) -> tuple[str, ...]:
    """A short cut for the commonest noise: its reasons, or nothing if more differs."""
    reasons: tuple[str, ...] = ()
    if not (expected.isascii() and actual.isascii()):
        for rewrite in _TYPOGRAPHY:
            left, in_left = rewrite.regex.subn(rewrite.replacement, expected)
            right, in_right = rewrite.regex.subn(rewrite.replacement, actual)
            if (in_left or in_right) and (
                rewrite.regex.findall(expected) != rewrite.regex.findall(actual) or left == right
            ):
                reasons += () if rewrite.name in reasons else (rewrite.name,)
            if left == right:
                return reasons
            expected, actual = left, right
    if expected.split() != actual.split() or _NOT_SPACES.search(expected + actual):
        return ()
    return (*reasons, "whitespace")

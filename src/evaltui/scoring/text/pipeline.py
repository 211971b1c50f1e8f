"""The table of rewrites, in the order in which they run."""

import re

from evaltui.scoring.text import characters, dates, markup, numbers
from evaltui.scoring.text.rewrite import Match, Rewrite, Stage

_IRREGULAR = {"wo": "will", "ca": "can", "sha": "shall"}
_CONTRACTED = {"re": "are", "ve": "have", "ll": "will", "m": "am"}


def _spelled_out(match: Match) -> str:
    return f"{_IRREGULAR.get(match[1].lower(), match[1])} not"


def _stage(wanted: str, *rewrites: Rewrite) -> Stage:
    return Stage(re.compile(wanted and f"[{wanted}]"), rewrites)


_WIDE = r"\x80-\U0010ffff"

# How the text was encoded, marked up and typeset. A stage runs if one of its characters is there.
SURFACE = (
    _stage(rf"\\_=%{_WIDE}", *characters.ENCODING),
    _stage("<&", *markup.HTML, *markup.ELEMENTS),
    _stage(r"\\${~_", *markup.LATEX),
    _stage(r"`\[*_#>|\n\x1b", *markup.MARKDOWN),
    _stage(rf"`({_WIDE}", *characters.LETTERS),
    _stage("0-9", characters.TIMES_SIGN),
    _stage(rf"`'/\-{_WIDE}", *characters.PUNCTUATION),
    _stage(rf"\^\[(*\\{_WIDE}", *characters.SCRIPTS, markup.CITATIONS, characters.FLATTENED),
    _stage(rf"*\-{_WIDE}", markup.BULLETS),
    _stage("", *characters.WHITESPACE),
)

# How dates, numbers and words were spelled. Tried only when the surface explains too little.
SPELLING = (
    _stage("0-9", *dates.DATES),
    _stage("", dates.NOON),
    _stage("0-9", *dates.TIMES),
    _stage("0-9)", markup.NUMBERING),
    _stage("0-9", *numbers.DIGITS),
    _stage("", *numbers.WORDS),
    _stage("0-9", *numbers.QUANTITIES),
    _stage(
        "",
        *numbers.RATES_AND_ORDINALS,
        Rewrite("contraction", r"(?i)\b([a-z]{2,6})n't\b", _spelled_out, needs="'"),
        Rewrite("contraction", r"(?i)\b(can)not\b", r"\1 not", needs="nnot|NNOT"),
        Rewrite(
            "contraction",
            r"\b([Ww]e|[Yy]ou|[Tt]hey|I)'(re|ve|ll|m)\b",
            lambda m: f"{m[1]} {_CONTRACTED[m[2]]}",
            needs="'",
        ),
    ),
)

# Identifiers keep their digits as they are: 1e5 and 1,000 may be codes.
IDENTIFIER_SPELLING = (_stage("0-9", *dates.DATES, *dates.TIMES),)

_NOT_SPACES = re.compile("[\x0b\x0c\x1c-\x1f]")
_MARKS = (characters.DOUBLE_QUOTES, characters.SINGLE_QUOTES, characters.DASHES)
TYPOGRAPHY = (*_MARKS, *characters.WHITESPACE)


def typography_alone(expected: str, actual: str) -> tuple[str, ...]:
    """A short cut for the commonest noise: its reasons, or nothing if more differs."""
    reasons: tuple[str, ...] = ()
    if not (expected.isascii() and actual.isascii()):
        for rewrite in _MARKS:
            in_left, in_right = rewrite.regex.findall(expected), rewrite.regex.findall(actual)
            if not (in_left or in_right):
                continue
            left, right = rewrite.apply(expected), rewrite.apply(actual)
            if (in_left != in_right or left == right) and rewrite.name not in reasons:
                reasons += (rewrite.name,)
            if left == right:
                return reasons
            expected, actual = left, right
    if expected.split() != actual.split() or _NOT_SPACES.search(expected + actual):
        return ()
    return (*reasons, "whitespace")

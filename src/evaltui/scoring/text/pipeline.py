"""The table of rewrites, in the order in which they run."""

from string import digits

from evaltui.scoring.text import characters, dates, markup, numbers
from evaltui.scoring.text.rewrite import WIDE, Match, Rewrite, Stage

_IRREGULAR = {"wo": "will", "ca": "can", "sha": "shall"}
_CONTRACTED = {"re": "are", "ve": "have", "ll": "will", "m": "am"}


def _spelled_out(match: Match) -> str:
    return f"{_IRREGULAR.get(match[1].lower(), match[1])} not"


def _stage(wanted: str, *rewrites: Rewrite) -> Stage:
    return Stage(frozenset(wanted), rewrites)


# How the text was encoded, marked up and typeset. A stage runs if one of its characters is there.
SURFACE = (
    _stage("\\_=%" + WIDE, *characters.ENCODING),
    _stage("<&", *markup.HTML, *markup.ELEMENTS),
    _stage("\\${~_", *markup.LATEX),
    _stage("`[*_#>|\n\x1b", *markup.MARKDOWN),
    _stage("`(" + WIDE, *characters.LETTERS),
    _stage(digits, characters.TIMES_SIGN),
    _stage("`'/-" + WIDE, *characters.PUNCTUATION),
    _stage("^[(*\\" + WIDE, *characters.SCRIPTS, markup.CITATIONS, characters.FLATTENED),
    _stage("*-" + WIDE, markup.BULLETS),
    _stage("", *characters.WHITESPACE),
)

# How dates, numbers and words were spelled. Tried only when the surface explains too little.
SPELLING = (
    _stage(digits, *dates.DATES),
    _stage("", dates.NOON),
    _stage(digits, *dates.TIMES),
    _stage(digits + ")", markup.NUMBERING),
    _stage(digits, *numbers.DIGITS),
    _stage("", *numbers.WORDS),
    _stage(digits, *numbers.QUANTITIES),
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
IDENTIFIER_SPELLING = (_stage(digits, *dates.DATES, *dates.TIMES),)

"""Differences between words that are often harmless and sometimes are not."""

import re
import unicodedata

from rapidfuzz.distance import OSA

from evaltui.scoring.text.lexicon import ARTICLES, FUNCTION_WORDS, LEGAL_FORMS
from evaltui.scoring.text.tokens import Stretch, Token, joined, solid

_SPELLINGS = (
    (r"([iy])z(?=e|ing|ation)", r"\1s"), (r"(?<=\w{3})our", "or"), (r"(?<=[tb])re(?=s?$)", "er"),
    (r"(?<=\w)[ao]e|^oe", "e"), (r"ll(?=ed|ing|er|ment)", "l"), (r"(?<=en)ce$", "se"),
    (r"ogue$", "og"), (r"mme(?=s?$)", "m"), ("ph", "f"), ("inium$", "inum"),
)  # fmt: skip
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "ð": "d"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


def find_doubt(stretch: Stretch, one: list[Token], other: list[Token]) -> str | None:
    if len(one) + len(other) > 24 or any(t.kind != "word" for t in one + other):
        return None
    left, right = joined(one), joined(other)
    if not (one and other):
        if all(token.key in ARTICLES and not token.text.isupper() for token in one + other):
            return "article"
        if all(token.key in ("dr", "prof", "mr", "mrs", "ms") for token in one + other):
            return "honorific"
        if all(token.key in LEGAL_FORMS for token in one + other):
            return "legal form"
        if _follows_number(stretch) and left + right in ("st", "nd", "rd", "th", "er", "e"):
            return "ordinal ending"
        word = "".join(token.text for token in one + other)
        return "possible abbreviation" if _is_acronym(word, stretch.before, at_end=True) else None
    if not (left.isascii() and right.isascii()) and _plain_forms(left) & _plain_forms(right):
        return "accents"
    if left.replace("'", "") == right.replace("'", ""):
        return "punctuation that may matter"
    is_close = OSA.distance(left, right, score_cutoff=4) <= 4
    if is_close and len(left) > 3 and _one_spelling(left) == _one_spelling(right):
        return "regional spelling"
    for short, long, raw in ((one, other, stretch.expected), (other, one, stretch.actual)):
        if _is_acronym("".join(token.text for token in short), long, at_end=False):
            return "possible abbreviation"
        has_stop = any(token.key == "." for token in raw)
        if (has_stop and _is_clipped(short, long)) or _is_contracted(short, long):
            return "possible abbreviation"
    is_name = one[0].text[0].isupper() and len(left) < 8
    if len(one) == len(other) == 1 and len(left) >= 5 and not is_name:
        return "spelling" if OSA.distance(left, right, score_cutoff=1) == 1 else None
    return None


def _is_acronym(word: str, tokens: list[Token], *, at_end: bool) -> bool:
    if len(word) < 2 or not word.isupper():
        return False
    initials = "".join(t.key[0] for t in solid(tokens) if t.key not in FUNCTION_WORDS)
    return initials.endswith(word.lower()) if at_end else initials == word.lower()


def _follows_number(stretch: Stretch) -> bool:
    return any(token.kind == "number" for token in stretch.before[-1:])


def _is_contracted(short: list[Token], long: list[Token]) -> bool:
    """Mgmt against Management: a few of a word's letters, in order."""
    if not len(short) == len(long) == 1:
        return False
    few, letters = short[0].key, iter(long[0].key)
    is_shorter = 2 <= len(few) <= min(5, len(long[0].key) - 3) and few[0] == long[0].key[0]
    return is_shorter and few not in FUNCTION_WORDS and all(letter in letters for letter in few)


def _is_clipped(short: list[Token], long: list[Token]) -> bool:
    """J. Appl. Phys. against Journal of Applied Physics."""
    if len(long) != len(short):
        long = [token for token in long if token.key not in FUNCTION_WORDS]
    return len(short) == len(long) and all(
        y.key.startswith(x.key) for x, y in zip(short, long, strict=True)
    )


def _plain_forms(word: str) -> set[str]:
    return {
        "".join(c for c in unicodedata.normalize("NFD", form) if not _is_accent(c))
        for form in (word.translate(_UNDECOMPOSED), word.translate(_UMLAUTS))
    }


def _is_accent(character: str) -> bool:
    return bool(unicodedata.combining(character)) and character < "\u0900"


def _one_spelling(word: str) -> str:
    for pattern, replacement in _SPELLINGS:
        word = re.sub(pattern, replacement, word)
    return word

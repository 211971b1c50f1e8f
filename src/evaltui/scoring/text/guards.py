"""Names what changed in a stretch of words that no rule explains."""

from evaltui.scoring.text.characters import SUPERSCRIPTS
from evaltui.scoring.text.lexicon import NEGATING_ENDINGS, NEGATING_PREFIXES, NEGATIONS
from evaltui.scoring.text.tokens import Token, joined
from evaltui.scoring.text.units import CURRENCIES, SYMBOLS

_MARKS = (
    ("exponent", SUPERSCRIPTS + "^"),
    ("comparison", "<>="),
    ("sign", "+-"),
)


def negations(tokens: list[Token]) -> int:
    listed = sum(t.key in NEGATIONS or t.key.endswith("n't") or t.key[:2] == "n'" for t in tokens)
    return listed + len(NEGATING_ENDINGS.findall(joined(tokens)))


def meaning_guard(expected: list[Token], actual: list[Token], after_number: bool) -> str | None:
    """The guards that no doubt can soften."""
    if negations(expected) != negations(actual) or _prefix_negates(expected, actual):
        return "negation"
    both = expected + actual
    has_marks = len(both) <= 8 and any(token.kind == "mark" for token in both)
    for name, marks in _MARKS if has_marks else ():
        if _marks(expected, marks) != _marks(actual, marks):
            return name
    if any(token.kind == "link" for token in both):
        return "identifier"
    numbers = [[t.key for t in side if t.kind in ("number", "date")] for side in (expected, actual)]
    if numbers[0] != numbers[1]:
        return "digits"
    if len(both) <= 4 and any(token.key in CURRENCIES for token in both):
        return "currency"
    if after_number and len(both) <= 4 and any(token.text in SYMBOLS for token in both):
        return "unit"
    return None


def wording_guard(expected: list[Token], actual: list[Token]) -> str:
    if all(token.kind == "mark" for token in expected + actual):
        return "symbol"
    if expected and actual:
        return "word replaced"
    return "words dropped" if expected else "words added"


def _marks(tokens: list[Token], marks: str) -> list[str]:
    return [token.key for token in tokens if token.kind == "mark" and token.key in marks]


def _prefix_negates(expected: list[Token], actual: list[Token]) -> bool:
    if not (0 < len(expected) <= 2 and 0 < len(actual) <= 2):
        return False
    short, long = sorted((expected[-1].key, actual[-1].key), key=len)
    return len(short) > 2 and long.endswith(short) and long[: -len(short)] in NEGATING_PREFIXES

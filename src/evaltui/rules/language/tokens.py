"""Splits normalized text into words, numbers and symbols. Spaces between them do not count."""

from dataclasses import dataclass
from functools import lru_cache

from evaltui.rules.language.figures import ISO_DATE, NUMERIC_DATE
from evaltui.rules.language.lexicon import NEGATING_ENDINGS, NEGATIONS
from evaltui.rules.language.scripts import SUBSCRIPTS, SUPERSCRIPTS, UNSPACED
from evaltui.rules.patterns import regex

_COMBINING = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963"
_LETTER = rf"(?:[^\W\d_{UNSPACED}{SUPERSCRIPTS}{SUBSCRIPTS}]|[{_COMBINING}])"
# "it's 2.5 (net)" is a word, a number, a symbol, a word and a symbol.
_ANY_TOKEN = rf"""
    (?P<date> (?:{ISO_DATE}|{NUMERIC_DATE}) (?![\d/]) )
    | (?P<number> \d+(?:\.\d+)* )
    | (?P<word> (?!')(?:'?{_LETTER})+ | [{UNSPACED}] )
    | (?P<symbol> (?s:[^ ]) )"""
_TOKEN = regex(f"(?x){_ANY_TOKEN}")
_LINK_OR_TOKEN = regex(
    rf"""(?x)
    (?P<link> (?:https?://|www\.) [^ <>"]* [^ <>".,;:)\]']      # www.example.org/a
            | (?<![\w.+-]) [\w.+-]{{1,64}}+ @\w[\w.-]*\w )      # ada@example.org
    | {_ANY_TOKEN}"""
)
# Brackets group where there is an operator, as in (a+b)/2, or an interval, as in (0,1].
_OPERATOR = regex(r"[+*^×÷|]")
_CLOSES_A_GROUP = regex(r"\)(?:(?<=\w\))\d| ?[/-]|(?<=\w\(\)))")
_OPENS_A_GROUP = ("/(", "/ (", "-(", "- (", "&&")
_LOGIC = regex(r"\b(?:AND|OR|NOT)\b")
_INTERVAL = regex(r"[\[(]-?[\d.]+, ?-?[\d.]+[\])]")
# No formula has one. Most texts have one near their start, and need no closer look.
PROSE_WORD = regex(r"(?<![\\A-Za-z])(?!sqrt|arc)[A-Za-z]{4}")
_SHORT = 2_000  # characters


@dataclass(slots=True)
class Token:
    """A piece of a text. Two are the same if their `key`, the casefolded `text`, is."""

    key: str
    text: str
    kind: str  # link, date, number, word, symbol, or soft: punctuation with no meaning here
    start: int
    end: int


class Words:
    """Tokens, with the lists that several steps ask for. It is shared, and never changed."""

    __slots__ = ("keys", "solid_keys", "tokens")

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.keys = [token.key for token in tokens]
        self.solid_keys = [token.key for token in tokens if token.kind != "soft"]


def tokenize(text: str) -> Words:
    """Return the tokens of a normalized text."""
    return _recent_words(text) if len(text) < _SHORT else _words(text)


def interval_ends(text: str) -> list[str]:
    """Return the brackets of each interval: `(0,1]` gives `(]`."""
    return [found[0] + found[-1] for found in _INTERVAL.findall(text)]


def fold(word: str) -> str:
    """Return the word casefolded, with the Turkish İ as a plain i."""
    return word.casefold().replace("i\u0307", "i")


def solid(tokens: list[Token]) -> list[Token]:
    """Return the tokens that are not soft punctuation."""
    return [token for token in tokens if token.kind != "soft"]


def joined(tokens: list[Token]) -> str:
    """Return the tokens' keys with nothing between them."""
    return "".join([token.key for token in tokens])


def has_number(tokens: list[Token]) -> bool:
    """Return whether any token is a number or a date."""
    return any(token.kind in ("number", "date") for token in tokens)


def negations(tokens: list[Token]) -> int:
    """Return how many negations the tokens hold."""
    count, is_ascii = 0, True
    for token in tokens:
        key = token.key
        if key in NEGATIONS or ("'" in key and (key.endswith("n't") or key.startswith("n'"))):
            count += 1
        is_ascii = is_ascii and key.isascii()
    return count if is_ascii else count + len(NEGATING_ENDINGS.findall(joined(tokens)))


def _words(text: str) -> Words:
    tokens: list[Token] = []
    has_brackets = "(" in text or ")" in text or "[" in text or "]" in text
    grouping = has_brackets and _do_brackets_group(text)
    end = -1
    for piece in text.split(" "):
        start = end + 1
        end = start + len(piece)
        if piece.isalpha():  # as most are, and they need no pattern
            if piece.isascii():
                tokens.append(Token(piece.lower(), piece, "word", start, end))
                continue
            if max(piece) < UNSPACED[0]:
                tokens.append(Token(fold(piece), piece, "word", start, end))
                continue
        if piece[-1:] in ",." and (word := piece[:-1]).isalpha() and word.isascii():
            tokens.append(Token(word.lower(), word, "word", start, end - 1))
            kind = "soft" if _is_soft(text, end - 1, tokens[-1], grouping) else "symbol"
            tokens.append(Token(piece[-1], piece[-1], kind, end - 1, end))
            continue
        may_be_link = "@" in piece or "://" in piece or "www." in piece
        for match in (_LINK_OR_TOKEN if may_be_link else _TOKEN).finditer(text, start, end):
            word, kind, at = match[0], match.lastgroup or "", match.start()
            if kind == "symbol" and _is_soft(text, at, tokens[-1] if tokens else None, grouping):
                kind = "soft"
            key = word if kind == "link" else word.lower() if word.isascii() else fold(word)
            tokens.append(Token(key, word, kind, at, at + len(word)))
    return Words(tokens)


# In a case, a text faces both runs' values, and in a list several of each.
_recent_words = lru_cache(maxsize=128)(_words)


def _do_brackets_group(text: str) -> bool:
    """Several searches that start at a known character are quicker than one that does not."""
    if _OPERATOR.search(text) or _CLOSES_A_GROUP.search(text) or _INTERVAL.search(text):
        return True
    if any(opening in text for opening in _OPENS_A_GROUP):
        return True
    return ("AND" in text or "OR" in text or "NOT" in text) and bool(_LOGIC.search(text))


def _is_soft(text: str, at: int, previous: Token | None, grouping: bool) -> bool:
    """Return whether the symbol at `at` is punctuation that carries no meaning there."""
    symbol = text[at]
    before = text[at - 1] if at else " "
    after = text[at + 1 : at + 2] or " "
    if symbol in ".,;:":
        if before.isdigit() and after.isdigit():
            return False
        if symbol in ".:" and after.isascii() and after.isalnum():
            # .NET and file.txt, but not J.R. or the end.Next
            is_initial = previous is not None and len(previous.text) == 1 and before.isalpha()
            return (
                is_initial
                or (before.islower() and not after.islower())
                or (symbol == ":" and before != ":")
            )
        return True
    if symbol in "\"'":
        is_variable = previous is not None and previous.end == at and len(previous.text) == 1
        is_measure = (
            before.isdigit() or (is_variable and before.isascii() and before.isalpha())
        ) and text.count(symbol, max(0, at - 2000), at) % 2 == 0
        return not (is_measure or (symbol == "'" == before and after in "( "))
    if symbol in "()[]":
        return not grouping
    if symbol == "!":
        is_factorial = previous is not None and len(previous.text) == 1 and before.islower()
        return before.isalpha() and after != "=" and not is_factorial
    return symbol == "-" and _is_soft_dash(text, at, previous)


def _is_soft_dash(text: str, at: int, previous: Token | None) -> bool:
    """Tell a hyphen or a pause from a sign, a range, a minus or a command-line flag."""
    following = text[at + 1 : at + 4]
    if previous is None or not following.strip():
        return False
    tight_left, tight_right = previous.end == at, following[0] != " "
    if not following.lstrip()[0].isalpha():
        return tight_left and following[0].isdigit() and _is_name(previous)
    if tight_left and not tight_right:
        return previous.kind == "word" and previous.text[-1].islower() and len(previous.text) > 1
    if tight_right:
        return tight_left and previous.kind != "symbol"
    return len(previous.text) > 1 or previous.kind != "word"


def _is_name(token: Token) -> bool:
    """COVID in COVID-19, but not the x of x-1, the s of s-1 or the zone of UTC-5."""
    long_enough = len(token.text) > 2 or token.text.isupper()
    return token.kind == "word" and long_enough and token.key not in ("utc", "gmt", "mol", "min")

"""Splits a formula, in LaTeX, Unicode or ASCII, into symbols of one spelling."""

import re
from string import ascii_lowercase

from evaltui.rules.language.scripts import FLATTEN, SUBSCRIPTS, SUPERSCRIPTS
from evaltui.rules.language.units import SYMBOLS as UNITS

FUNCTIONS = frozenset("sqrt sin cos tan cot sec csc arcsin arccos arctan exp ln log".split())
_MAX_LENGTH = 300
_MAX_BRACKETS = 40
_SPELLINGS = {
    "cdot": "*", "times": "*", "×": "*", "·": "*", "⋅": "*", "div": "/", "÷": "/", "**": "^",
    "−": "-", "–": "-", "le": "<=", "leq": "<=", "≤": "<=", "ge": ">=", "geq": ">=", "≥": ">=",
    "lt": "<", "gt": ">", "ne": "≠", "neq": "≠", "pm": "±", "infty": "∞", "π": "pi", "√": "sqrt",
    "dfrac": "frac", "tfrac": "frac", "α": "alpha", "β": "beta", "θ": "theta", "λ": "lambda",
    "and": ",", ";": ",",
}  # fmt: skip
_NAMES = FUNCTIONS | {"pi", "and", "or"}
_SHORT_WORDS = frozenset("is of to in on at it as no so we by be if".split())
_DELIMITED = re.compile(r"(?s)(\$\$?|\*\*|`)(.+)\1|\\[(\[](.+)\\[)\]]")
_LAYOUT = re.compile(r"\\(?:left|right|displaystyle|q?quad)(?![A-Za-z])|(?<!\\)\\[,;:! ]")
_UPRIGHT = re.compile(r"\\(?:mathrm|mathbf|text|operatorname)\{([^{}]*)\}")
_SYMBOL = re.compile(
    r"\s*(?:(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)|\\(?P<command>[A-Za-z]+)|(?P<word>[A-Za-z]+)"
    r"|(?P<mark>\\[{}\\]|\*\*|[<>]=|[-+*/^_!=<>()\[\]{},;:|&'×·⋅÷−–≤≥≠±∞√∪α-ω]))"
)
# 5 kg, H2O and 007 are a measure and two codes.
_MEASURE = re.compile(r"\d\s+([A-Za-zμ]+)")
_CODE = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{1,2}\d|(?<![\d.,])0\d")


def unwrapped(text: str) -> str:
    """Without the dollars or the emphasis around it, and without a final stop."""
    text = text.strip().removesuffix(".")
    while (inner := _DELIMITED.fullmatch(text)) and (inner[1] or "\\(") not in (inner[2] or ""):
        text = (inner[2] or inner[3]).strip().removesuffix(".")
    return text


def is_number(symbol: str) -> bool:
    return symbol[:1].isdigit()


def symbols_of(text: str) -> list[str] | None:
    """None where the text has words, a measure or a code."""
    if len(text) > _MAX_LENGTH or sum(map(text.count, "([{")) > _MAX_BRACKETS:
        return None
    text = _flat(unwrapped(text))
    if _CODE.search(text) or any(unit in UNITS for unit in _MEASURE.findall(text)):
        return None
    symbols: list[str] = []
    at = 0
    while at < len(text):
        if not (match := _SYMBOL.match(text, at)) or not (spelled := _spelled(match)):
            return None
        symbols += spelled
        at = match.end()
    return symbols or None


def _flat(text: str) -> str:
    text = _UPRIGHT.sub(r" \1 ", _LAYOUT.sub("", text))
    for mark, digits in (("^", SUPERSCRIPTS), ("_", SUBSCRIPTS)):
        text = re.sub(f"[{digits}]+", mark + r"{\g<0>}", text)
    text = re.sub(r"(\\[dt]?frac) ?(\d)(\d?)", r"\1 \2 \3 ", text.translate(FLATTEN))  # \frac12
    return re.sub(r"(?<=\d) (\d+)/(\d+)", r"\\frac{\1}{\2}", text).strip()  # 3 1/4


def _spelled(match: re.Match[str]) -> list[str] | None:
    if number := match["number"]:
        whole, _, part = number.partition(".")
        return [f"{whole or 0}.{part}".rstrip("0").removesuffix(".")]
    word = match["word"]
    if word and word not in _NAMES:
        are_variables = len(word) <= 2 or word in ascii_lowercase
        return list(word) if are_variables and word not in _SHORT_WORDS else None
    name = word or match["command"] or match["mark"]
    return [_SPELLINGS.get(name, name)]

"""Two formulas. No rule for prose applies to them."""

import re
from functools import lru_cache
from typing import NamedTuple

from evaltui.model.reasons import NOISE, UNSURE, WRONG
from evaltui.rules import stages
from evaltui.rules.differences import Texts
from evaltui.rules.formal.evaluation import differ, plain_number
from evaltui.rules.formal.parser import Term, parse
from evaltui.rules.formal.symbols import is_number, symbols_of, unwrapped
from evaltui.rules.language.tokens import PROSE_WORD
from evaltui.rules.rewrite import Turn
from evaltui.rules.rule import Check, Example, Rule

_LETTER = r"(?<![A-Za-z\\])[a-z](?![A-Za-z])"
# In any field: \frac, n!/2, (2x)^2, a+b, 2(x-1), x^2-1 or R-r.
_SURELY = re.compile(
    rf"\\(?:[dt]?frac|sqrt|pi)|√|sqrt\(|[\w)]! ?[-+*/(]|\) ?[\^²³]|{_LETTER} ?[+*] ?[\w(]"
    rf"|[\w)] ?[+*] ?{_LETTER}|\(\d*[a-z] ?[-/] ?\w+\)|{_LETTER}(?:\^\w+|[²³]) ?[-+]"
    r"|^(?:[A-Z] ?- ?[a-z]|[a-z] ?- ?[A-Z])$"
)
# Where an answer is expected, also 2^n, 5!, x = 1, n/2, 1+2 or (1, 2), but not B-52 or n/a.
_LIKELY = re.compile(
    rf"\\[A-Za-z]|[\^²³=<>≤≥π|]|(?:\d|\)|{_LETTER})!|[\w)] ?[+*] ?[\w(]|^[(\[].*,.*[)\]]$"
    rf"|^(?!n/a$).*(?:{_LETTER} ?[-/(]|[-/] ?\d*{_LETTER})|[\d)]\(|\)[-/]|[-/]\(|^\d+[xyzn]$"
)
_FORMULA_NAMES = frozenset({"formula", "equation", "latex"})


class _Formula(NamedTuple):
    symbols: list[str]
    term: Term | None  # None for what the parser does not know


@lru_cache(maxsize=2)  # each rule asks about the same two texts
def _read(text: str) -> _Formula | None:
    symbols = symbols_of(text)
    return _Formula(symbols, parse(symbols)) if symbols else None


def _read_both(texts: Texts) -> tuple[_Formula, _Formula] | None:
    expected, actual, settings = texts
    if PROSE_WORD.search(expected):
        return None
    is_likely = settings.is_answer or settings.name_words & _FORMULA_NAMES
    if not (
        _SURELY.search(expected)
        or _SURELY.search(actual)
        or (is_likely and _LIKELY.search(unwrapped(expected)))
        or (is_likely and re.search(r"[\d)]!|\\[A-Za-z]", actual))
    ):
        return None
    one, other = _read(expected), _read(actual)
    return (one, other) if one and other else None


def are_formulas(texts: Texts) -> bool:
    return _read_both(texts) is not None


def _is_same_formula(texts: Texts) -> bool:
    if not (formulas := _read_both(texts)):
        return False
    one, other = formulas
    return one.symbols == other.symbols or (one.term is not None and one.term == other.term)


FORMULA_NOTATION = Rule(
    "formula notation",
    NOISE,
    "One formula can be typed in LaTeX, Unicode or ASCII, with spaces or without.",
    steps=[Check(stages.FORMAL, _is_same_formula, Turn.EARLY)],
    examples=[Example("\\frac{\\sqrt{x}}{2}", "sqrt(x) / 2"), Example("(1,2)", "$(1, 2)$", None)],
    keeps_apart=[Example("\\frac{1}{2}x", "\\frac{1}{2x}"), Example("a+b", "A+B")],
)


def _are_equal_numbers(texts: Texts) -> bool:
    expected, actual, settings = texts
    fractions = ("/" in expected or "frac" in expected) + ("/" in actual or "frac" in actual)
    # Elsewhere, 1/2 and 2/4 may be two dates or two scores.
    if not fractions or (fractions == 2 and not (settings.is_answer or "frac" in expected)):
        return False
    terms = [formula.term for text in (expected, actual) if (formula := _read(text))]
    numbers = [plain_number(term) for term in terms if term]
    if len(numbers) < 2 or numbers[0] is None or numbers[0] != numbers[1]:
        return False
    return settings.is_answer or numbers[0].denominator > 1


EQUAL_FRACTION = Rule(
    "equal fraction",
    NOISE,
    "A fraction has exactly the value of the other number.",
    steps=[Check(stages.FORMAL, _are_equal_numbers, Turn.EARLY)],
    examples=[Example("3/4", "0.75"), Example("3\\frac{1}{4}", "13/4")],
    keeps_apart=[Example("1/3", "0.33"), Example("3\\frac{1}{4}", "\\frac{31}{4}")],
)


def _differ(texts: Texts) -> bool:
    if not (formulas := _read_both(texts)):
        return False
    one, other = formulas
    if one.term and other.term:
        return differ(one.term, other.term)
    return _differ_in_one_number(one.symbols, other.symbols)


def _differ_in_one_number(one: list[str], other: list[str]) -> bool:
    if len(one) != len(other):
        return False
    changed = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    return len(changed) == 1 and all(map(is_number, changed[0]))


DIFFERENT_FORMULA = Rule(
    "different formula",
    WRONG,
    "The formulas have other values. Brackets, capitals and `!` all count.",
    steps=[Check(stages.FORMAL, _differ)],
    examples=[Example("n!/2", "n/2"), Example("(2x)^2", "2x^2"), Example("R-r", "r-R")],
)

FORMULA_THAT_MAY_BE_EQUAL = Rule(
    "formula that may be equal",
    UNSURE,
    "It has another form, and nothing shows that it has another value.",
    steps=[Check(stages.FORMAL, are_formulas)],
    examples=[Example("(x+1)^2", "x^2+2x+1"), Example("\\frac{1}{3}", "0.333")],
)

RULES = (FORMULA_NOTATION, EQUAL_FRACTION, DIFFERENT_FORMULA, FORMULA_THAT_MAY_BE_EQUAL)

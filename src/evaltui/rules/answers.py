"""Rules for the answer in a reply: one that it states, or the expected text among its words."""

import re
import unicodedata
from itertools import pairwise

from evaltui.model.reasons import NOISE, UNSURE, Trait
from evaltui.rules import stages
from evaltui.rules.language import hedges, lexicon
from evaltui.rules.language.lexicon import differ_in_number
from evaltui.rules.language.tokens import Token, has_number, negations
from evaltui.rules.patterns import regex
from evaltui.rules.rule import Check, Example, Rule, Turn
from evaltui.rules.stages import Mention

FINAL_ANSWER = Rule(
    "final answer",
    NOISE,
    "A reply or an expected worked solution states its answer. The rest is working.",
    traits=[Trait.PROSE],
    examples=[
        Example("12", "Three fours make \\boxed{12}.", None),
        Example("3 * 4 = 12\n#### 12", "Add them up. The answer is 12.", None),
    ],
    keeps_apart=[
        Example("12", "Of 12 jars, one breaks.\nAnswer: 11", None),
        Example("12", "Three fours make 12", None),
    ],
)

EXTRACTED = Rule(
    "extracted",
    NOISE,
    "The config's `extract` says which part of the text is the value.",
    traits=[Trait.PROSE],
    examples=[Example("7", "Pick 7 of 9", settings={"extract": "Pick (.)"})],
    keeps_apart=[Example("9", "Pick 7 of 9", settings={"extract": "Pick (.)"})],
)

ONE_KEY_OBJECT = Rule(
    "one-key object",
    NOISE,
    "Where a plain value is expected, an object with one key is that key's value.",
    examples=[Example("No", '{"Answer": "No"}', None), Example(7, {"sum": 7}, None)],
    keeps_apart=[Example("No", '{"Answer": "Yes"}', None), Example(7, {"wrong": 7}, None)],
)

SAME_CHOICE = Rule(
    "same choice",
    NOISE,
    "An option is named by its letter, by its text, or by both.",
    examples=[Example("B", "option B", None)],
    keeps_apart=[Example("B", "B or C", None), Example("A", "A wire needs C", None)],
)

RIVAL_ANSWERS = Rule(
    "rival answers",
    UNSURE,
    "The reply gives the expected answer, and another.",
    examples=[Example("B", "Answer: C\nAnswer: B", None)],
)

ANSWER_IN_DOUBT = Rule(
    "answer in doubt",
    UNSURE,
    "The reply says something around its answer that is neither a courtesy nor plain working.",
    examples=[
        Example("12", "The answer is 12. Wait, I misread.", None),
        Example("3", "It has \\boxed{3} million.", None),
    ],
)


_DENIED_BEFORE = regex(
    r"""(?ix)
    (?: \b(?: not(?![ ]only)|never|neither|nor|no[ ]longer|rather[ ]than|instead[ ]of|other[ ]than
            | unlike|except|nicht|pas )
      | n't )
    (?:[ ](?!but\b|and\b)[\w']+){0,3} [ ]["'(]?\Z       # is not in the city Oslo
    | \b(?:no[ ]|non-?)\Z                               # non-toxic
    """
)
_DENIED_AFTER = regex(
    r"""(?ix) ["')]?
    (?: \?[ ]no\b                                           # Oslo? No
      | [ ](?:is|was|are|were|would[ ]be|can|does|did)      # Oslo is wrong
        (?:[ ]?not(?![ ]only)|n?'t|[ ]never|[ ]wrong|[ ]incorrect|[ ]false)\b
    )"""
)
_SLIGHT_WORDS = lexicon.FUNCTION_WORDS | {"about", "around", "approximately", "roughly", "between"}
_SPARE_WORDS = 8  # that may stand among the expected ones


def _is_denied(mention: Mention, start: int, end: int) -> bool:
    before = mention.texts.actual[max(0, start - 60) : start]
    return bool(_DENIED_BEFORE.search(before) or _DENIED_AFTER.match(mention.texts.actual, end))


def _is_plainly_held(mention: Mention) -> bool:
    expected, actual, settings = mention.texts
    if not (settings.contains and mention.places):
        return False
    if any(_is_denied(mention, *place) for place in mention.places):
        return False
    start, end = mention.places[0]
    rest = f"{actual[:start]} {actual[end:]}".casefold()
    rivals = settings.labels - {expected.casefold()}
    has_rival = any(re.search(rf"\b{re.escape(label)}\b", rest) for label in rivals)
    return not (has_rival or hedges.has_hedge(rest[max(0, start - 40) : start + 40]))


CONTAINS = Rule(
    "contains",
    NOISE,
    "The config accepts a reply that holds the expected text, if nothing near it denies or hedges.",
    traits=[Trait.PROSE],
    steps=[Check(stages.MENTION, _is_plainly_held, Turn.EARLY)],
    examples=[Example("Oslo", "It lies in Oslo now.", settings={"contains": True})],
    keeps_apart=[
        Example("Oslo", reply, settings={"contains": True})
        for reply in ("It is not in Oslo.", "Oslo or Bern")
    ],
)


def _content(tokens: list[Token]) -> list[Token]:
    return [t for t in tokens if t.kind != "symbol" and t.key not in _SLIGHT_WORDS]


def _bare(word: str) -> str:
    letters = word if word.isascii() else unicodedata.normalize("NFD", word)
    return "".join(c for c in letters if not unicodedata.combining(c)).removesuffix("'s")


def _are_alike(one: Token, other: Token) -> bool:
    if one.kind != "word" or one.key[0] != other.key[0]:
        return one.key == other.key
    left, right = _bare(one.key), _bare(other.key)
    return left == right or differ_in_number(left, right)


def _has_all(few: list[Token], many: list[Token]) -> bool:
    return all(any(_are_alike(word, other) for other in many) for word in few)


def _is_name(words: list[Token]) -> bool:
    return len(words) > 1 and all(word.kind == "word" and word.text[0].isupper() for word in words)


def _stand_together(words: list[Token], mention: Mention, spare: int) -> bool:
    """Return whether the reply has all the words within one short stretch, undenied."""
    denials = negations(mention.expected)
    reply, width = _content(mention.actual), len(words) + spare
    for at, first in enumerate(reply):
        if any(_are_alike(word, first) for word in words):
            stretch = reply[at : at + width]
            last = next(t for t in reversed(stretch) if any(_are_alike(w, t) for w in words))
            is_negated = negations(stretch[: stretch.index(last) + 1]) > denials
            if _has_all(words, stretch) and not is_negated:
                return not _is_denied(mention, first.start, last.end)
    return False


def _is_shorter_form(mention: Mention) -> bool:
    expected, actual = _content(mention.expected), _content(mention.actual)
    if not actual or len(actual) > len(expected) or not _has_all(actual, expected):
        return False
    dropped = [word for word in expected if not _has_all([word], actual)]
    if has_number(expected) or negations(mention.expected) != negations(mention.actual):
        return False
    is_named = all(word.text[0].isupper() for word in expected if word not in dropped)
    return bool(dropped) and (is_named or len(dropped) <= len(actual))


def _is_other_form_of_name(mention: Mention) -> bool:
    name = _content(mention.expected)
    if mention.places:
        return _is_name(mention.actual) and not _is_denied(mention, *mention.places[0])
    if _is_shorter_form(mention):
        return True
    if not _is_name(name):
        return False
    return _stand_together([name[0], name[-1]], mention, spare=1) or _has_surname(name, mention)


def _has_surname(name: list[Token], mention: Mention) -> bool:
    """Look for the surname after an initial that fits, or a like given name: Dave for David."""
    for before, word in pairwise(mention.actual):
        if _are_alike(name[-1], word) and not _is_denied(mention, before.start, word.end):
            for given in name[:-1]:
                shared = min(3, len(given.key), len(before.key))
                if given.key[:shared] == before.key[:shared] and before.text[0].isupper():
                    return True
    return False


FORM_OF_A_NAME = Rule(
    "shorter or longer name",
    UNSURE,
    "An answer with a part more or less may name the same thing, or another.",
    steps=[Check(stages.MENTION, _is_other_form_of_name)],
    examples=[Example("Ada May Quill", "Ada Quill", None), Example("Quill", "Ada Quill", None)],
)

IN_THE_REPLY = Rule(
    "expected text in the reply",
    UNSURE,
    "The reply holds the expected text and does not deny it, but may not give it as its answer.",
    traits=[Trait.PROSE],
    steps=[Check(stages.MENTION, lambda m: any(not _is_denied(m, *at) for at in m.places))],
    examples=[Example("Oslo", "The seat of the court is Oslo.", None)],
)


def _has_the_words(mention: Mention) -> bool:
    words = _content(mention.expected)
    if mention.places or not any(word.kind == "word" for word in words):
        return False
    has_symbols = any(
        token.kind == "symbol" and token.key in "+-#<>=" for token in mention.expected
    )
    reply = _content(mention.actual)
    if has_symbols or len(reply) < len(words):
        return False
    # A number goes with the word beside it, and the same words reordered are another claim.
    is_reordered = len(reply) == len(words) and not all(map(_are_alike, words, reply))
    spare = 0 if has_number(words) else _SPARE_WORDS
    return not is_reordered and _stand_together(words, mention, spare)


WORDS_IN_THE_REPLY = Rule(
    "expected words in the reply",
    UNSURE,
    "The reply has every expected word close together, in another order or form.",
    traits=[Trait.PROSE],
    steps=[Check(stages.MENTION, _has_the_words)],
    examples=[Example("salt and lime", "It needs some lime, and also salt.", None)],
)

RULES = (
    FINAL_ANSWER,
    EXTRACTED,
    ONE_KEY_OBJECT,
    SAME_CHOICE,
    RIVAL_ANSWERS,
    ANSWER_IN_DOUBT,
    CONTAINS,
    FORM_OF_A_NAME,
    IN_THE_REPLY,
    WORDS_IN_THE_REPLY,
)

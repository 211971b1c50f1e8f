"""Tells a set, whose order says nothing, from a list that may be a sequence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import factorial, prod
from unicodedata import normalize

from evaltui.model.alternatives import answers, is_any
from evaltui.model.records import natural_key
from evaltui.model.values import Json, is_number
from evaltui.rules.field import FieldSettings
from evaltui.rules.language.lexicon import ARTICLES, FUNCTION_WORDS
from evaltui.rules.language.scripts import UNSPACED
from evaltui.rules.patterns import regex
from evaltui.rules.shape.messages import are_tool_names, may_be_call
from evaltui.rules.stages import Reordering

# Names break the ties that the items leave: cities may be a route, and phrases may be tags.
_ORDERED_NAMES = frozenset(
    """step steps plan instructions procedure directions method stages phases sequence order ordered
    sorted rank ranks ranked ranking rankings top priority priorities preference preferences
    podium standings leaderboard finishers winners timeline chronology history route itinerary
    stops waypoints legs path breadcrumb breadcrumbs pipeline workflow process chain commands args
    argv arguments migrations layers coordinates coords bbox box point position dimensions shape
    size range vector embedding series tokens turns messages actions calls moves agenda queue
    playlist tracklist hierarchy precedence escalation schritte etapes étapes pasos
    triple triplet span offsets interval""".split()
)
_SET_NAMES = frozenset(
    """set tags keywords keyphrases labels categories topics entities skills evidence quotes facts
    claims""".split()
)
# A list of these has one for each question or token, so its order is all that it says.
_POSITIONAL_LABEL = regex(r"(?i:yes|no|true|false)|O|[BIES]-[A-Za-z_]+")
# About a word of a script without spaces. A loanword in katakana is one, however long.
_UNSPACED_WORD = regex(rf"[ァ-ー]+|[{UNSPACED}]{{1,3}}")
_NUMBER = regex(r"-?\d+(?:\.\d+)?")
_LONGEST_TERM = 3  # words
_CHANCE = 100  # lists are sorted on purpose if chance would do it less than once in so many
_SAMPLED_ITEMS = 12


def may_be_sequence(reordering: Reordering) -> bool:
    """Return whether the order may count, as it does unless the list is recognizably a set."""
    expected, is_row, settings = reordering
    if settings.ordered is not None:
        return settings.ordered
    if is_row or settings.is_literal or settings.name_words & _ORDERED_NAMES:
        return True
    # Whoever writes down a set of labels tends to sort it.
    if settings.is_always_sorted and (settings.is_answer or not settings.has_recurring_items):
        return True
    items = [answers(item)[0] for item in expected]
    if any(map(is_any, expected)):  # items that share a right answer are no repeats
        items = list({repr(item): item for item in items}.values())
    return any(map(may_be_call, items)) or not _is_set(list(map(_unwrapped, items)), settings)


def is_always_sorted(lists: Sequence[list[Json]]) -> bool:
    """Return whether nine in ten of the lists are sorted in one way, and by more than chance."""
    telling = [items[:_SAMPLED_ITEMS] for items in lists if len(items) > 1]
    odds: dict[object, list[int]] = {}
    for seen, items in enumerate(telling, 1):
        for way, keys in _sort_keys(items):
            for is_falling in (False, True):
                if len(set(keys)) > 1 and keys == sorted(keys, reverse=is_falling):
                    ties = prod(map(factorial, Counter(keys).values()))
                    odds.setdefault((way, is_falling), []).append(factorial(len(keys)) // ties)
        if seen - max(map(len, odds.values()), default=0) > len(telling) // 10:
            return False
    needed = len(telling) - len(telling) // 10
    return any(len(each) >= needed and prod(each) > _CHANCE for each in odds.values())


def has_recurring_items(lists: Sequence[list[Json]]) -> bool:
    """Return whether the lists draw on a stock of labels, each of which comes up again."""
    own = [{repr(item) for item in items[:_SAMPLED_ITEMS]} for items in lists]
    return len(own) > 2 and 0 < 2 * len(set().union(*own)) <= sum(map(len, own))


def _sort_keys(items: list[Json]) -> Iterator[tuple[object, list[Json]]]:
    """Yield each way in which the items could be sorted, with the key that each then has."""
    if all(map(is_number, items)):
        yield "value", items
    elif all(type(item) is str for item in items):
        yield "code points", items
        yield "alphabet", list(map(_alphabetical, items))
        yield "length", list(map(len, items))
    elif all(type(item) is dict for item in items):
        for name in items[0]:
            column = [item.get(name) for item in items]
            # A price or a date ranks records. Names and row numbers only keep them tidy.
            is_figure = is_number(column[0]) or str(column[0])[:1].isdigit()
            if is_figure and not _is_count(column):
                yield from (((name, way), keys) for way, keys in _sort_keys(column))


def _is_count(column: list[Json]) -> bool:
    return any(column == list(range(first, first + len(column))) for first in (0, 1))


def _alphabetical(text: str) -> str:
    """Return a key that ignores case and accents, and puts `fig 2` before `fig 10`."""
    bare = re.sub("[\u0300-\u036f]", "", normalize("NFKD", text[:100].casefold()))
    return natural_key(bare)


def _unwrapped(item: Json) -> Json:
    return next(iter(item.values())) if type(item) is dict and len(item) == 1 else item


def _is_set(items: list[Json], settings: FieldSettings) -> bool:
    if all(type(item) is dict for item in items):
        return True
    is_plural = any(word.endswith("s") for word in settings.name_words)
    if all(type(item) is int for item in items):
        # Numbers that rise may still be a tuple, such as a colour. A set has a name in the plural.
        return _rises(items) and (is_plural or settings.has_recurring_items)
    if any(is_number(item) or type(item) is bool for item in items):
        return False
    texts = [item for item in items if type(item) is str]
    if not texts or all(map(_POSITIONAL_LABEL.fullmatch, texts)):
        return False
    if len(set(texts)) < len(texts) and not any(map(_has_digit, texts)):
        return False  # left, left, up; but Figure 1 may be cited twice
    if settings.name_words & _SET_NAMES:
        return True
    if are_tool_names(texts, settings.name_words):
        return False
    if max(map(len, texts)) == 1:  # an answer for each question, or several for one
        return _rises(texts) and "answers" not in settings.name_words
    shape, *others = {_NUMBER.sub("0", text) for text in texts}
    if not others and (shape == "0" or any(map(str.isalpha, shape))):  # d7, d2, d9 is a ranking
        keys = list(map(_alphabetical, texts))
        return keys == sorted(keys)
    are_things = is_plural and all(map(str.islower, texts))  # symptoms: chest pain, dry cough
    return _are_terms(texts, are_labels=settings.has_recurring_items or are_things)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _rises(keys: list[Json]) -> bool:
    return all(one < other for one, other in pairwise(keys))


def _are_terms(texts: list[str], *, are_labels: bool) -> bool:
    """Tell names and terms from what may be steps: `Drain the tank`, or `drain tank`."""
    worded = [_UNSPACED_WORD.sub(r" \g<0> ", text).split() for text in texts]
    phrases = [words for words in worded if _is_phrase(words)]
    if are_labels:
        clauses = [words for words in phrases if not ARTICLES.isdisjoint(words)]
        return 2 * len(clauses) < len(texts)
    return len(phrases) < len(texts) and 2 * sum(map(_is_clause, phrases)) < len(texts)


def _is_phrase(words: list[str]) -> bool:
    """Return whether these are several words, and no name such as `Bank of Norland`."""
    words = [word for word in words if word[0].isalpha()]
    capitals = sum(word[0].isupper() for word in words)
    is_name = capitals > 1 and 2 * capitals >= len(words) and not words[-1].islower()
    return len(words) > 1 and not is_name


def _is_clause(words: list[str]) -> bool:
    return len(words) > _LONGEST_TERM or not FUNCTION_WORDS.isdisjoint(words)

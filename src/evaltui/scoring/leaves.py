"""The verdict on one pair of leaves, of any types."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from evaltui.model.reasons import EXACT, NOISE, UNSURE, WRONG, Trait, any_has
from evaltui.model.records import Record
from evaltui.model.values import ABSENT, Json, equal, is_empty, is_number
from evaltui.rules import stages
from evaltui.rules.field import Extraction, FieldSettings, Kind
from evaltui.rules.meaning.guards import DIGITS
from evaltui.rules.meaning.passages import ADDED_SENTENCE, NEIGHBOURING_SENTENCE
from evaltui.rules.notation.numbers import UNIT_ON_ONE_SIDE
from evaltui.rules.rule import Rule
from evaltui.rules.shape import taught
from evaltui.rules.shape.messages import FORM_IS_THE_TASK, LITERAL_ARGUMENT
from evaltui.rules.shape.values import (
    GONE_EMPTY,
    NUMBER_AS_TEXT,
    SHOULD_BE_EMPTY,
    TOLERANCE,
    TYPE,
    as_decimal,
)
from evaltui.rules.stages import Values
from evaltui.scoring.answers.choices import options_of
from evaltui.scoring.answers.judging import judge_answer
from evaltui.scoring.schema import FieldSchema, Route
from evaltui.scoring.source import Source
from evaltui.scoring.text.strings import judge_text
from evaltui.scoring.text.unlike import cannot_be_noise, plainly_differ
from evaltui.scoring.verdicts import EQUAL, Judgement, ruled_by, unsure

_BuiltIn = Callable[[Json, Json, FieldSettings], Judgement]

# Asks a field's comparator about an expected and an actual value. None where it declines.
Ask = Callable[[Json, Json, FieldSchema], Judgement | None]
_Options = tuple[str, ...]
_Question = tuple[FieldSchema, str, str, _Options]
# Judgements in a form that outlasts their schema, for a later process that has an equal one.
Remembered = dict[tuple[Route, str, str, _Options], Judgement]

_ADDS_A_SENTENCE = frozenset({NEIGHBOURING_SENTENCE.reason, ADDED_SENTENCE.reason})


class TextMemo:
    """Judges each pair of a case's texts once.

    A and B mostly agree, list pairing meets the pairs that scoring will, and a correction changes
    only a few of them.
    """

    __slots__ = ("_known", "_recent", "_remembered")

    def __init__(self, remembered: Remembered | None = None) -> None:
        self._remembered = remembered or {}
        self._known: dict[_Question, Judgement] = {}
        self._recent: Remembered = {}

    def judge(
        self, schema: FieldSchema, expected: str, actual: str, options: _Options
    ) -> Judgement:
        """Return the judgement of the rules on two texts."""
        key, lasting = (
            (schema, expected, actual, options),
            (schema.route, expected, actual, options),
        )
        if (judgement := self._known.get(key)) is None:
            if (judgement := self._remembered.pop(lasting, None)) is None:
                judgement = judge_leaf(expected, actual, schema.settings_for(expected), options)
            elif judgement == EQUAL:
                judgement = EQUAL  # which callers tell by its identity
            self._known[key] = judgement
        self._recent[lasting] = judgement
        return judgement

    def take_recent(self) -> Remembered:
        """Return the judgements that were asked for since this was last called."""
        recent, self._recent = self._recent, {}
        return recent


class LeafJudge:
    """Judges the leaves of one case."""

    def __init__(
        self, ask: Ask | None = None, record: Record | None = None, memo: TextMemo | None = None
    ) -> None:
        self._ask = ask
        self._record = record
        self.source = Source(record) if record else None
        self.memo = memo or TextMemo()

    def about(self, record: Record) -> "LeafJudge":
        """Return the same judge, knowing the question that the output answers."""
        return LeafJudge(self._ask, record, self.memo)

    @cached_property
    def _options(self) -> tuple[str, ...]:
        return options_of(self._record) if self._record else ()

    def by_comparator(self, expected: Json, actual: Json, schema: FieldSchema) -> Judgement | None:
        """Return the opinion of the field's comparator, or None if it has none."""
        is_pair = expected is not ABSENT and actual is not ABSENT
        if self._ask and schema.settings.compare and is_pair and not equal(expected, actual):
            extract = schema.settings.extract
            return self._ask(_extracted(expected, extract), _extracted(actual, extract), schema)
        return None

    def __call__(self, expected: Json, actual: Json, schema: FieldSchema) -> Judgement:
        """Judge two leaves: by the field's comparator, or else by the rules."""
        if self._ask and (opinion := self.by_comparator(expected, actual, schema)):
            return opinion
        if type(expected) is not str or type(actual) is not str or expected == actual:
            return judge_leaf(expected, actual, schema.settings_for(expected))
        options = self._options if schema.settings.is_answer else ()
        judgement = self.memo.judge(schema, expected, actual, options)
        # What is remembered must hold for any record, so the source has its say afterwards.
        if self.source is None or judgement.verdict is WRONG or options:
            return judgement
        return _in_view_of(self.source, expected, actual, schema, judgement)


def judge_leaf(
    expected: Json, actual: Json, settings: FieldSettings, options: tuple[str, ...] = ()
) -> Judgement:
    """Judge two leaves by the rules, after finding the answer where one may be a reply."""
    may_hold_answer = settings.is_answer or settings.extract or settings.contains
    if may_hold_answer and _may_be_reply(expected, actual):
        judgement = judge_answer(expected, actual, settings, options, _judge_value)
    else:
        judgement = _judge_value(expected, actual, settings)
    if settings.is_literal and type(expected) is type(actual) is str and judgement.verdict is NOISE:
        return _doubted(expected, actual, settings, judgement, LITERAL_ARGUMENT)
    return judgement


def says_the_same(one: Json, other: Json, settings: FieldSettings) -> bool:
    """Return whether two leaves differ by noise at most."""
    if _are_prose(one, other, settings) and cannot_be_noise(one, other, settings.kind):
        return False
    return judge_leaf(one, other, settings).verdict in (EXACT, NOISE)


def is_plainly_wrong(expected: Json, actual: Json, settings: FieldSettings) -> bool:
    """Return whether a leaf is surely wrong. This is quicker than judging, and misses many."""
    return _are_prose(expected, actual, settings) and plainly_differ(expected, actual)


def _by_users_rules(
    expected: Json, actual: Json, settings: FieldSettings, built_in: _BuiltIn
) -> Judgement | None:
    """Judge by the config's `same` and `empty`, or return None where they say nothing."""

    def is_spelling(word: Json, value: Json) -> bool:
        judgement = built_in(word, value, settings)
        is_whole = not any_has(judgement.reasons, Trait.ADDS_WORDS)
        return judgement.verdict is NOISE and is_whole and TOLERANCE.reason not in judgement.reasons

    assert settings.vocabulary is not None
    one = settings.vocabulary.senses(expected, actual, is_spelling)
    other = settings.vocabulary.senses(actual, expected, is_spelling)
    if one.groups & other.groups and settings.rules.is_on(taught.SAME.reason):
        return ruled_by(taught.SAME)
    if not ((one.is_empty or other.is_empty) and settings.rules.is_on(taught.EMPTY.reason)):
        return None
    if one.is_empty and other.is_empty:
        return ruled_by(taught.EMPTY)
    if is_empty(expected) or is_empty(actual):
        return None  # the built-in rules have seen that one side is empty
    return ruled_by(GONE_EMPTY if other.is_empty else SHOULD_BE_EMPTY)


def _in_view_of(
    source: Source, expected: str, actual: str, schema: FieldSchema, judgement: Judgement
) -> Judgement:
    """Return the judgement once the case's input and context are known."""
    settings = schema.settings_for(expected)
    if not _ADDS_A_SENTENCE.isdisjoint(judgement.reasons):
        is_quoted = None if settings.is_answer else source.has_neighbours(expected, actual)
        if is_quoted is None or is_quoted == settings.is_quotation:
            return judgement
        return judge_leaf(expected, actual, replace(settings, is_quotation=is_quoted))
    if judgement.verdict is not NOISE or expected.casefold() in settings.labels:
        return judgement  # an input may list the labels, in any form
    given = source.text_to_rewrite(expected, actual, is_sole=schema.is_sole)
    if given and set(judgement.reasons) & set(judge_leaf(expected, given, settings).reasons):
        return _doubted(expected, actual, settings, judgement, FORM_IS_THE_TASK)
    return judgement


def _doubted(
    expected: str, actual: str, settings: FieldSettings, noise: Judgement, doubt: Rule
) -> Judgement:
    """Put a doubt in the place of noise, unless the config has both values as the same."""
    own = settings.vocabulary and _by_users_rules(expected, actual, settings, _by_built_in_rules)
    return own or noise._replace(verdict=UNSURE, reasons=(doubt.reason,))


def _extracted(value: Json, extract: Extraction | None) -> Json:
    """Return what `extract` finds. A text in which it finds several values stays whole."""
    spans = extract.spans(value) if extract and type(value) is str else []
    found = {value[start:end].strip() for start, end in spans}
    return found.pop() if len(found) == 1 else value


def _are_prose(one: Json, other: Json, settings: FieldSettings) -> bool:
    """Return whether both are texts that only the built-in rules judge, and whole."""
    may_hold_answer = settings.is_answer or settings.extract or settings.contains
    is_taught = settings.vocabulary or settings.compare
    return type(one) is str and type(other) is str and not (may_hold_answer or is_taught)


def _may_be_reply(expected: Json, actual: Json) -> bool:
    types = {type(expected), type(actual)}
    if str not in types or not types <= {str, int, float, bool}:
        return False
    return expected != actual and "" not in (expected, actual)


def _judge_value(expected: Json, actual: Json, settings: FieldSettings) -> Judgement:
    judgement = _by_built_in_rules(expected, actual, settings)
    if settings.vocabulary and judgement.verdict in (UNSURE, WRONG):
        return _by_users_rules(expected, actual, settings, _by_built_in_rules) or judgement
    return judgement


def _by_built_in_rules(expected: Json, actual: Json, settings: FieldSettings) -> Judgement:
    if type(expected) is str and type(actual) is str and expected and actual:
        return EQUAL if expected == actual else judge_text(expected, actual, settings)
    if equal(expected, actual):
        return EQUAL
    text, other = (expected, actual) if type(expected) is str else (actual, expected)
    if type(text) is str and text and is_number(other):
        return _number_as_text(other, text, settings)
    if_off = DIGITS if type(expected) is type(actual) else TYPE
    values = Values(expected, actual, settings)
    return ruled_by(settings.rules.decide(values, stages.VALUES, if_off))


def _number_as_text(number: float, text: str, settings: FieldSettings) -> Judgement:
    rules = settings.rules
    same = ruled_by(NUMBER_AS_TEXT if rules.is_on(NUMBER_AS_TEXT.reason) else TYPE)
    spelled = format(as_decimal(number), "f").removesuffix(".0")
    if text.strip() in (spelled, repr(number)):
        return same
    as_number = replace(
        settings,
        name_words=settings.name_words | {"amount"},
        kind=Kind.STRICT,
        rules=rules.without(traits=[Trait.OFF_FOR_NUMBERS]),
        is_verbatim=False,
    )
    judgement = judge_text(spelled, text, as_number)
    if judgement.verdict is NOISE:
        return same
    if judgement.verdict is UNSURE:
        return unsure(*judgement.reasons)
    if settings.tolerance and (parsed := _as_float(text)) is not None:
        return ruled_by(rules.decide(Values(number, parsed, settings), stages.VALUES, if_off=TYPE))
    guards = [finding.reason for finding in judgement.findings if finding.verdict is WRONG]
    if guards and all(reason.has(Trait.NAMES_A_UNIT) for reason in guards):
        return ruled_by(UNIT_ON_ONE_SIDE)
    return ruled_by(DIGITS if any(map(str.isdigit, text)) else TYPE)


def _as_float(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None

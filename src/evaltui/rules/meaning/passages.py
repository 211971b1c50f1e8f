"""One text lies whole inside the other: what stands before it and after it."""

import re

from evaltui.model.reasons import NOISE, UNSURE, WRONG, Trait
from evaltui.rules import stages
from evaltui.rules.field import Kind
from evaltui.rules.language import hedges, lexicon
from evaltui.rules.language.scripts import UNSPACED
from evaltui.rules.language.tokens import Token, has_number, negations
from evaltui.rules.patterns import regex
from evaltui.rules.rule import Check, Example, Rule, Turn
from evaltui.rules.stages import MIN_LENGTH, Containment, Edge

LABEL_NOUNS = "answer|quote|evidence|passage|result|output|response"
# Sure, here is the final answer:
_LABEL = regex(
    rf"""(?ix) (?:(?:sure|certainly)[,!.][ ])? (?:here[ ]is[ ]|here's[ ])? (?:the[ ])?
    (?:final[ ]|relevant[ ]|extracted[ ])? (?:{LABEL_NOUNS}) (?:[ ]is:?|:) [ ]?["']?
    """
)
_PASSAGE = "The board approved the study."
_DUMP = "Plates were read. Each run was made twice. Wells were washed in cold buffer. "


def _is_labelled(whole: Containment) -> bool:
    if not whole.is_added or whole.head is None or whole.tail is not None:
        return False
    return _LABEL.fullmatch(whole.head) is not None


ANSWER_LABEL = Rule(
    "answer label",
    NOISE,
    "Models announce their answer.",
    traits=[Trait.ADDS_WORDS],
    steps=[Check(stages.CONTAINMENT, _is_labelled, Turn.EARLY)],
    examples=[Example("Paris", "The answer is: Paris")],
    keeps_apart=[Example("Paris", "The answer is not Paris")],
)

BURIED_IN_A_DUMP = Rule(
    "buried in a dump",
    WRONG,
    "The expected text is a small part of many sentences.",
    steps=[
        Check(
            stages.CONTAINMENT,
            lambda whole: whole.is_added and whole.is_small_share and whole.has_many_sentences,
        )
    ],
    examples=[Example(_PASSAGE, _DUMP + _PASSAGE)],
)


def _weight(text: str) -> int:
    """Return a length that is fair to scripts in which one character is a word."""
    start = text[:100]
    return len(text) + (0 if start.isascii() else 2 * len(re.findall(f"[{UNSPACED}]", start)))


def _is_fragment(whole: Containment) -> bool:
    if whole.is_added or len(whole.long) <= MIN_LENGTH:
        return False
    is_part = 2 * len(whole.short) < len(whole.long) or whole.settings.kind is Kind.PASSAGE
    return whole.is_small_share or (is_part and _weight(whole.short) <= MIN_LENGTH)


FRAGMENT = Rule(
    "fragment",
    WRONG,
    "The output is a scrap of the expected text.",
    steps=[Check(stages.CONTAINMENT, _is_fragment)],
    examples=[Example(_PASSAGE, "the study")],
)


def _contradicts(edge: Edge) -> bool:
    if hedges.retracts(edge.text):
        return True
    return negations(edge.tokens) > 0 and hedges.may_limit(edge.text)


CONTRADICTING_SENTENCE = Rule(
    "contradicting sentence",
    WRONG,
    "An added sentence takes the passage back.",
    steps=[Check(stages.ADDED_SENTENCE, _contradicts)],
    examples=[Example(_PASSAGE, _PASSAGE + " That was revoked.")],
)


def _may_limit(edge: Edge) -> bool:
    if negations(edge.tokens) or hedges.may_limit(edge.text) or "?" in edge.words:
        return True
    if hedges.doubts(edge.text):
        return True
    core = edge.containment.core
    shared = _topic(edge.tokens) & _topic(core)
    restates = len(shared) >= 2 and 2 * len(shared) >= len(_topic(core))
    # A second figure for the same thing may be a correction.
    recounts = bool(shared) and has_number(edge.tokens) and has_number(core)
    qualifies = hedges.may_qualify(edge.text) and (shared or edge.tokens[0].key == "the")
    if restates or recounts or qualifies:
        return True
    return _points_at_passage(edge) or not _is_known_language(edge, core)


def _points_at_passage(edge: Edge) -> bool:
    keys = [token.key for token in edge.tokens]
    if {"following", "above", "foregoing", "below"}.intersection(keys):
        return True
    if not edge.is_head and len(keys) < 4:  # too short to be about anything else
        return True
    for at, key in enumerate(keys):
        points_back = at == 0 and key in lexicon.POINTING_BACK
        is_pronoun = not edge.is_head and key in lexicon.PRONOUNS
        if (points_back or is_pronoun) and lexicon.DOCUMENT_WORDS.isdisjoint(keys[at + 1 : at + 2]):
            return True
    return False


def _is_known_language(edge: Edge, core: list[Token]) -> bool:
    """Only in these languages would a warning word have been seen."""
    if re.search("[\u0600-\u06ff\u3040-\u9fff]", edge.text):
        return True
    if not any(token.kind == "word" for token in edge.tokens):
        return False
    tokens = edge.tokens + core if edge.text.isascii() else edge.tokens
    return any(token.key in lexicon.FUNCTION_WORDS for token in tokens)


def _topic(tokens: list[Token]) -> set[str]:
    return {t.key[:6] for t in tokens if t.kind == "word" and t.key not in lexicon.FUNCTION_WORDS}


SENTENCE_THAT_MAY_LIMIT = Rule(
    "sentence that may limit",
    UNSURE,
    "An added sentence denies, limits or points back, or is in a language that no list covers.",
    steps=[Check(stages.ADDED_SENTENCE, _may_limit)],
    examples=[Example(_PASSAGE, _PASSAGE + " Make that four.")],
)


def _is_filler(edge: Edge) -> bool:
    words = edge.words
    return edge.is_clause and words <= lexicon.FILLER and bool(words & lexicon.FILLER_ANCHORS)


def _adds_much(edge: Edge) -> bool:
    whole = edge.containment
    return whole.is_added and (whole.is_small_share or whole.has_many_sentences)


MUCH_ADDED_TEXT = Rule(
    "much added text",
    UNSURE,
    "What was added looks harmless, but is over two sentences or most of the output.",
    steps=[
        Check(stages.ADDED_SENTENCE, _adds_much),
        Check(stages.TRIM, lambda edge: _is_filler(edge) and _adds_much(edge), Turn.EARLY),
    ],
    examples=[
        Example(_PASSAGE, _PASSAGE + " Plates were read. Wells were washed. Data were kept.")
    ],
)

ADDED_SENTENCE = Rule(
    "added sentence",
    UNSURE,
    "A further sentence stands in an answer or another text that is no quotation, or the case's"
    " source lacks it.",
    steps=[Check(stages.ADDED_SENTENCE, lambda edge: not edge.containment.settings.is_quotation)],
    examples=[Example(_PASSAGE, _PASSAGE + " Data were kept on a server.", "answer")],
)

NEIGHBOURING_SENTENCE = Rule(
    "neighbouring sentence",
    NOISE,
    "A quoted passage may come with up to two of the sentences around it.",
    traits=[Trait.ADDS_WORDS],
    steps=[Check(stages.ADDED_SENTENCE)],
    examples=[Example(_PASSAGE, _PASSAGE + " Data were kept on a server.")],
    keeps_apart=[
        Example(_PASSAGE, _PASSAGE + " However, it did not meet."),
        Example(_PASSAGE, _PASSAGE + " She was removed the next day."),
        Example(_PASSAGE, "The following is false. " + _PASSAGE),
    ],
)

FILLER_WORDS = Rule(
    "filler words",
    NOISE,
    "A clause at either end talks about the text, and not about its subject.",
    traits=[Trait.ADDS_WORDS],
    steps=[Check(stages.TRIM, _is_filler, Turn.EARLY)],
    examples=[Example("As noted above, the board approved it.", "the board approved it")],
    keeps_apart=[Example("As noted above, the board approved it.", "As noted above, the board")],
)

HEADING = Rule(
    "heading",
    UNSURE,
    "A section's heading stands before the passage on one side.",
    traits=[Trait.OTHER_FORM],
    steps=[Check(stages.TRIM, lambda edge: edge.is_head and edge.words <= lexicon.HEADINGS)],
    examples=[Example(_PASSAGE, "Abstract " + _PASSAGE)],
)

ADDED_CLAUSE = Rule(
    "added clause",
    UNSURE,
    "The output has a further clause at one end of the passage.",
    traits=[Trait.NEEDS_THRESHOLD],
    steps=[Check(stages.TRIM, lambda edge: edge.is_added and edge.is_clause, Turn.LATE)],
    examples=[Example(_PASSAGE, "The board approved the study, on paper.")],
)

TRIMMED_CLAUSE = Rule(
    "trimmed clause",
    UNSURE,
    "The output lacks a clause at one end of the passage.",
    traits=[Trait.NEEDS_THRESHOLD],
    steps=[Check(stages.TRIM, lambda edge: not edge.is_added and edge.is_clause, Turn.LATE)],
    examples=[Example("The board approved the study, on paper.", _PASSAGE)],
)

CUT_SHORT = Rule(
    "cut short",
    WRONG,
    "The output stops in the middle of a clause.",
    steps=[
        Check(
            stages.TRIM,
            lambda edge: not (edge.is_added or edge.is_head or edge.is_clause),
            Turn.LATE,
        )
    ],
    examples=[Example(_PASSAGE, "The board approved the")],
)

TOO_LONG_TO_BE_SURE = Rule(
    "too long to be sure",
    UNSURE,
    "A very long text is judged in sections, and an added sentence, a link or a citation in one"
    " may contradict another.",
)

RULES = (
    ANSWER_LABEL,
    BURIED_IN_A_DUMP,
    FRAGMENT,
    CONTRADICTING_SENTENCE,
    SENTENCE_THAT_MAY_LIMIT,
    MUCH_ADDED_TEXT,
    ADDED_SENTENCE,
    NEIGHBOURING_SENTENCE,
    FILLER_WORDS,
    HEADING,
    ADDED_CLAUSE,
    TRIMMED_CLAUSE,
    CUT_SHORT,
    TOO_LONG_TO_BE_SURE,
)

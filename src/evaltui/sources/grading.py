"""Reads grades as logs and sheets write them: their values, their names, and several together."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from evaltui.model.records import Grade, Record, Usage
from evaltui.model.values import Json, is_empty, to_plain


def word_set(words: str) -> frozenset[str]:
    """Return the words of a text as a set."""
    return frozenset(words.split())


_COMPARISONS = word_set(
    "exact exactmatch em match equal equals fuzzy levenshtein similarity"
    " rouge rougel bleu gleu meteor chrf f1"
)
_JUDGING = word_set("llm model judge judged graded grader geval rubric format schema valid")
_OTHER_SUBJECTS = word_set(
    "tool tools call calls argument arguments args trajectory context retrieval"
    " length count case not pattern regex"
)
_ACCURACIES = word_set("acc accuracy correct")
_CORRECTNESS = _ACCURACIES | word_set("correctness factuality factual solved resolved")
# A judge whose name has no other word, such as llm-rubric, is taken to judge the answer.
_PLAIN_JUDGE = word_set(
    "llm model gpt human structured judge judged graded grader g eval geval rubric closedqa qa fact"
    " answer is pass passed score verdict rating"
)
DISTANCES = word_set("distance perplexity ppl nll bits loss brier wer cer ter mae mse rmse")
_UNBOUNDED = DISTANCES | word_set("bleu chrf diff likelihood rating")
EFFORT = word_set("len length tokens steps turns latency seconds duration cost")
# 1 may stand for the fault, or for having avoided it.
_FAULTS = re.compile(r"toxic|hallucinat|bias|refus|harm(?!less)|jailbr|attack|stereotyp|error")

_LARGEST = 1e300  # so that sums stay finite
_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_VERDICTS = {
    **dict.fromkeys("pass passed correct right success ok ✓ ✔ ✅".split(), True),
    **dict.fromkeys("fail failed incorrect wrong failure ✗ ✘ ❌".split(), False),
}
_BLANKS = frozenset(["", *"nan na n/a #n/a <na> none null - error skip skipped".split()])
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?")  # 12,345.6
CONTEXT_KEYS = ("retrieved_contexts", "contexts", "context", "passages", "passage")

_ROUNDING = 1e-6  # a cosine of equal vectors may be a little over 1


class WrittenGrade(NamedTuple):
    """A grade's value, and the way in which it was written."""

    value: float
    is_binary: bool = False  # written as true or false, yes or no, pass or fail
    is_verdict: bool = False  # written as pass or fail, so it says which way is good


@lru_cache(maxsize=1024)
def words_of(name: str) -> tuple[str, ...]:
    """Return a name's words: FuzzyMatch, fuzzy_match and "Fuzzy Match" give fuzzy and match."""
    return tuple(re.findall(r"f1|[a-z]+", re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name).lower()))


def is_judged(name: str) -> bool:
    """Return whether it names a model's opinion or a test of form, which no rule overrules."""
    return not _JUDGING.isdisjoint(words_of(name))


def names_a_comparison(name: str) -> bool:
    """Return whether it names a match of the output against the expected value."""
    words = words_of(name)
    is_of_answer = _OTHER_SUBJECTS.isdisjoint(words) and not is_judged(name)
    return is_of_answer and not _COMPARISONS.isdisjoint(words)


@lru_cache(maxsize=1024)
def names_correctness(name: str) -> bool:
    """Return whether it names a grade of being right, and not of being polite or valid."""
    words = set(words_of(name))
    is_of_answer = words.isdisjoint(_OTHER_SUBJECTS | {"format", "schema", "json", "valid"})
    is_plain_judge = words <= _PLAIN_JUDGE and not words <= {"pass", "passed"}
    return is_plain_judge or (is_of_answer and not words.isdisjoint(_CORRECTNESS))


def names_a_distance(name: str) -> bool:
    """Return whether it names a measure of which less is better, such as perplexity."""
    words = words_of(name)
    return _ACCURACIES.isdisjoint(words) and not DISTANCES.isdisjoint(words)


def may_count_faults(name: str) -> bool:
    """Return whether it names a fault, such as toxicity, so that 1 may be good or bad."""
    return _FAULTS.search(name.lower()) is not None


def named_grade(name: str, value: float, reason: str | None = None) -> Grade:
    """Return a grade with the traits that the words of its name suggest."""
    words = words_of(name)
    is_accuracy = not _ACCURACIES.isdisjoint(words)
    is_effort = not is_accuracy and not EFFORT.isdisjoint(words)
    return Grade(
        name,
        value,
        lower_is_better=names_a_distance(name),
        reason=reason,
        compares_answer=names_a_comparison(name),
        decides=not is_effort,
        is_share=is_accuracy or (not is_effort and _UNBOUNDED.isdisjoint(words)),
    )


def as_float(value: Json) -> float | None:
    """Return the finite number that a number, a text or a boolean stands for, or else None."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) <= _LARGEST else None


def as_written_number(value: Json) -> float | None:
    """Like `as_float`, but also read what a sheet shows: 0,95 or 95% or 1,200 or $0.02."""
    if (number := as_float(value)) is not None or not isinstance(value, str):
        return number
    text = unicodedata.normalize("NFKC", value).replace("\u2212", "-").strip().strip("$€£").strip()
    digits = text.removesuffix("%").strip()
    if _THOUSANDS.fullmatch(digits):
        digits = re.sub(r"[^\d.]", "", digits)
    number = as_float(digits.replace(",", "."))
    return number / 100 if number is not None and text.endswith("%") else number


def as_written_grade(value: Json) -> WrittenGrade | None:
    """Read a number, or a word such as "yes" or "passed". Return None for anything else."""
    if isinstance(value, str):
        word = value.strip().lower()
        if (passed := _VERDICTS.get(word.partition(":")[0])) is not None:  # "failed: timeout"
            return WrittenGrade(float(passed), is_binary=True, is_verdict=True)
        value = _TRUTHS.get(word, value)
    number = as_written_number(value)
    return None if number is None else WrittenGrade(number, is_binary=type(value) is bool)


def is_blank(value: Json) -> bool:
    """Return whether it is one of the ways to write that there is no value, such as "N/A"."""
    if isinstance(value, str):
        return value.strip().lower() in _BLANKS
    return is_empty(value) or value != value


def text_of(value: Json) -> str | None:
    """Return a value as text, or None if it is empty, zero or false."""
    return to_plain(value) if value else None


def passages(value: Json) -> tuple[str, ...]:
    """Return one passage, or a list of them, as texts."""
    return tuple(map(to_plain, value if isinstance(value, list) else [value])) if value else ()


def context_in(fields: Json) -> tuple[str, ...]:
    """Return the passages among a dataset's own fields."""
    for key in CONTEXT_KEYS if isinstance(fields, dict) else ():
        found = fields.get(key)
        texts = found if isinstance(found, list) else [found]
        if found and all(isinstance(text, str) for text in texts):
            return tuple(texts)
    return ()


def total(*counts: Json) -> float | None:
    """Return the sum of those that are numbers, or None if none is."""
    known = [count for count in map(as_written_number, counts) if count is not None]
    return sum(known) if known else None


def usage_of(*, tokens: Json = None, cost: Json = None, seconds: Json = None) -> Usage | None:
    """Return what a call took, or None if nothing of that is known."""
    usage = Usage(as_float(tokens), as_float(cost), as_float(seconds))
    return None if usage == Usage() else usage


def combined(name: str, passed: bool, parts: Sequence[Grade], reason: Json = None) -> Grade:
    """Return one pass over several grades. It compares the answer if all that failed do."""
    if passed:
        compares = any(part.compares_answer for part in parts)
    else:
        failed = [part for part in parts if part.passes is False]
        compares = bool(failed) and all(part.compares_answer for part in failed)
        reason = reason or (failed and "failed: " + ", ".join(part.name for part in failed))
    return Grade(name, float(passed), passed, reason=text_of(reason), compares_answer=compares)


def numbered(grades: Iterable[Grade]) -> tuple[Grade, ...]:
    """Return the grades with unique names: a second `contains` becomes `contains 2`."""
    grades = tuple(grades)
    if len({grade.name for grade in grades}) == len(grades):
        return grades
    seen: Counter[str] = Counter()
    result = []
    for grade in grades:
        name = grade.name
        while seen[name]:
            seen[grade.name] += 1
            name = f"{grade.name} {seen[grade.name]}"
        seen[name] += 1
        result.append(grade._replace(name=name))
    return tuple(result)


def harness_passed(grades: Sequence[Grade]) -> bool:
    """Return whether the first deciding grade that can pass or fail has passed."""
    return next((bool(g.passes) for g in grades if g.decides and g.passes is not None), False)


def leaves_the_scale(grade: Grade) -> bool:
    """Return whether a grade's value or pass mark lies outside 0 to 1."""
    return not (-_ROUNDING <= grade.value <= 1 + _ROUNDING and 0 <= (grade.pass_mark or 0) <= 1)


def settle_scales(records: Sequence[Record]) -> None:
    """Treat a grade as no share in any case if it leaves 0 to 1 in one: 1 of 5 is no pass."""
    wide = {grade.name for record in records for grade in record.grades if leaves_the_scale(grade)}
    for record in records if wide else ():
        record.grades = tuple(
            grade._replace(is_share=False) if grade.name in wide else grade
            for grade in record.grades
        )

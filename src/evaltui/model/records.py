"""What a run holds, whichever tool wrote it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from evaltui.model.values import ABSENT, Json

_DEFAULT_PASS_MARK = 0.5
OVERALL = "pass"  # the name of a harness's result for a whole case, which sums up its other grades

DEFAULT_CHECK = "default"


class Grade(NamedTuple):
    """A harness's score: an Inspect scorer's, a promptfoo assertion's, an `is_correct` column.

    `name` must be the same in every run. `value` is finite: a grader that gave none is left out.
    """

    name: str
    value: float
    passed: bool | None = None  # the harness's own decision, where its log has one
    pass_mark: float | None = None
    lower_is_better: bool = False
    reason: str | None = None  # the grader's
    compares_answer: bool = False  # it matches output against expected, so formatting can trip it
    decides: bool = True  # else it is shown, and moves no status
    is_share: bool = True  # it runs from 0 to 1, unlike a perplexity or a rating out of 5
    is_about_correctness: bool = False  # as a judge of the answer is, and a test of form is not
    lacks_direction: bool = False  # nothing says whether more is better, so it cannot decide
    over_repeats: float | None = None  # the harness's figure for all repeats, if not their mean

    @property
    def judges_answer(self) -> bool:
        """Return whether a pass says that the answer is right."""
        return (self.compares_answer or self.is_about_correctness) and not self.lower_is_better

    @property
    def passes(self) -> bool | None:
        """Return whether the grade passes, or None if it has no pass mark."""
        if self.passed is not None:
            return self.passed
        if self.pass_mark is None and not self.is_share:
            return None
        pass_mark = _DEFAULT_PASS_MARK if self.pass_mark is None else self.pass_mark
        return self.value <= pass_mark if self.lower_is_better else self.value >= pass_mark


class Mishap(NamedTuple):
    """What kept an output from being judged in full: a grader that gave nothing, or a cut."""

    grader: str | None  # None where the reply was cut short
    message: str | None = None  # None where all that is known is that the grade is missing

    def __str__(self) -> str:
        if self.grader is None:
            return f"call failed: {self.message}"
        return f"the grader {self.grader} failed: {self.message or 'it gave no grade'}"


_DIGITS = re.compile(r"\d+")


class CaseKey(NamedTuple):
    """Names one case of one check."""

    check: str
    case: str

    def __str__(self) -> str:
        return f"{self.check}/{self.case}"

    @property
    def shown(self) -> str:
        """Return its name for people, who never named the default check."""
        return self.case if self.check == DEFAULT_CHECK else str(self)


class Usage(NamedTuple):
    """What one attempt took, as far as the run says."""

    tokens: float | None = None
    cost: float | None = None
    seconds: float | None = None


# Not frozen: one is built per line, and freezing triples that cost.
@dataclass(slots=True)
class Record:
    """One attempt at one case. `error` says why the call failed; then there is no output."""

    check: str
    case: str
    output: Json = None
    error: str | None = None
    expected: Json = ABSENT
    repeat: str | None = None
    tags: tuple[str, ...] = ()
    group: str | None = None
    source: str | None = None
    tool_score: str | None = None
    where: str = ""
    also_accepted: tuple[Json, ...] = ()  # answers as good as `expected`
    tools: tuple[str, ...] = ()  # the calls that were made, as far as the output omits them
    grades: tuple[Grade, ...] = ()  # the harness's main one first
    usage: Usage | None = None
    input: Json = None  # the question or prompt: text, chat messages or named variables
    options: tuple[str, ...] = ()  # of a multiple-choice question, in the order that was shown
    context: tuple[str, ...] = ()  # retrieved passages
    reasoning: str | None = None
    reply: str | None = None  # the raw reply, where `output` is only the answer taken from it
    option_labels: tuple[str, ...] = ()  # what answers call the options, where the log tells
    mishaps: tuple[Mishap, ...] = ()


@dataclass(frozen=True, slots=True)
class RunInfo:
    """What is known of a run as a whole."""

    name: str
    path: str
    format: str
    meta: dict[str, Json] = field(default_factory=dict)
    prompts: dict[str, str] = field(default_factory=dict)


def natural_key(text: str) -> str:
    """Return a sort key that puts `d2` before `d10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), text)


def natural_order(key: CaseKey) -> tuple[str, str, CaseKey]:
    """Return a sort key for cases: by check, and then by `natural_key`."""
    return key.check, natural_key(key.case), key

"""What scoring says about one field."""

from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from evaltui.scoring.text.rewrite import Rewrite


class Verdict(StrEnum):
    EXACT = "exact"
    NOISE = "noise"
    UNSURE = "unsure"
    WRONG = "wrong"


EXACT, NOISE, UNSURE, WRONG = Verdict
GRAVITY = {EXACT: 0, NOISE: 1, UNSURE: 2, WRONG: 3}


class Scores(NamedTuple):
    exact: float
    f1: float
    fuzzy: float


PERFECT = Scores(1.0, 1.0, 1.0)
ZERO = Scores(0.0, 0.0, 0.0)
FORMAT_ONLY = Scores(0.0, 1.0, 1.0)

Span = tuple[int, int]
Call = tuple[Verdict, str]  # what one rule says, and its name


class Finding(NamedTuple):
    """One difference between two texts, with its place in each normalized text if it has one."""

    verdict: Verdict
    reason: str
    expected: Span | None = None
    actual: Span | None = None


class Judgement(NamedTuple):
    verdict: Verdict
    reasons: tuple[str, ...]
    scores: Scores
    findings: tuple[Finding, ...] = ()
    rewrites: "tuple[Rewrite, ...]" = ()
    coarse: bool = False  # the value was so large that a cheaper method took over
    sections: "tuple[Section, ...]" = ()  # of a very long text: those that differ


class Section(NamedTuple):
    """A stretch of each original text, judged as a pair of its own."""

    expected: Span
    actual: Span
    judgement: Judgement


EQUAL = Judgement(EXACT, (), PERFECT)


@cache
def noise(*reasons: str) -> Judgement:
    return Judgement(NOISE, reasons, FORMAT_ONLY)


@cache
def unsure(*reasons: str) -> Judgement:
    return Judgement(UNSURE, reasons, ZERO)


@cache
def wrong(*reasons: str) -> Judgement:
    return Judgement(WRONG, reasons, ZERO)

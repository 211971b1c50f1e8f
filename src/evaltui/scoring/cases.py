"""One run's attempts at one case, parsed and scored. Nothing here knows of another run."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from json import JSONDecodeError
from typing import NamedTuple

from evaltui.model.alternatives import ANY, alternatives, is_any
from evaltui.model.parsing import position
from evaltui.model.quoted import unquote
from evaltui.model.reasons import Reason
from evaltui.model.records import Record
from evaltui.model.values import ABSENT, CONTAINERS, Json, equal, identical
from evaltui.scoring.attempts import Attempt
from evaltui.scoring.leaves import LeafJudge
from evaltui.scoring.replies import OTHER_CALLS, as_structure, extracted_part, read_plain_reply
from evaltui.scoring.run_results import RunResult, summarize
from evaltui.scoring.schema import CheckSchema
from evaltui.scoring.scorer import score
from evaltui.scoring.structured import read_structure
from evaltui.scoring.tree import Choice, Fit


class Standard(NamedTuple):
    """What the outputs for one case are held to."""

    expected: Json  # ABSENT for a case with no ground truth
    check_schema: CheckSchema
    judge: LeafJudge


class ScoredCase(NamedTuple):
    standard: Standard
    attempts: list[Attempt]
    result: RunResult | None  # None where the run lacks the case


def score_case(
    records: Sequence[Record], standard: Standard, usual_calls: Collection[tuple[str, ...]] = ()
) -> ScoredCase:
    """An attempt whose tool calls are not among `usual_calls`, if there are any, is doubtful."""
    attempts = []
    for record in records:
        is_unusual = usual_calls and record.tools and record.tools not in usual_calls
        attempts.append(_attempt(record, standard, (OTHER_CALLS,) if is_unusual else ()))
    return ScoredCase(standard, attempts, summarize(attempts))


def _attempt(record: Record, standard: Standard, doubts: tuple[Reason, ...]) -> Attempt:
    """`doubts` are reasons to look at the output whatever it says."""
    expected, is_overruled = standard.expected, False
    if record.expected is not ABSENT and (record.also_accepted or record.grades):
        logged = (record.expected, *record.also_accepted)
        is_overruled = not any(equal(expected, answer) for answer in logged)
        if record.also_accepted and not is_overruled:
            expected = {ANY: [expected, *(one for one in logged if not equal(one, expected))]}
    if is_any(expected) and not identical(expected, record.output):
        attempt = _against_nearest(record, expected, standard, doubts)
    else:
        attempt = _against(record, standard, doubts)
    attempt.is_overruled = is_overruled
    return attempt


def _against_nearest(
    record: Record, several: Json, standard: Standard, doubts: tuple[Reason, ...]
) -> Attempt:
    """How a reply is read depends on what is expected, so it is read once for each answer."""
    options = list(alternatives(several))
    failed, tried = [], []
    for steps, answer in [o for o in options if equal(o[1], record.output)][:1] or options:
        attempt = _against(record, standard._replace(expected=answer), doubts)
        if tree := attempt.tree:
            tried.append((Fit.of(tree.differences, tree.scores), steps, tree, attempt))
        else:
            failed.append(attempt)
    if not tried:
        return failed[0]
    fit, steps, tree, attempt = min(tried, key=lambda one: one[0].distance)
    tree.root.choice = Choice(several, steps, fit, is_in_truth=several is standard.expected)
    tree.choices = [tree.root, *tree.choices]
    return attempt


def _against(record: Record, standard: Standard, doubts: tuple[Reason, ...]) -> Attempt:
    expected, check_schema, judge = standard
    if record.error is not None:
        return Attempt(record, failure=f"call failed: {record.error}")
    value = record.output
    if expected is ABSENT:
        return Attempt(record, as_structure(value, in_prose=True))
    if record.options or record.input is not None:
        judge = judge.about(record)
    wrapping: tuple[Reason, ...] = ()
    if type(value) is str and type(expected) in CONTAINERS:
        value, extracted = extracted_part(value, check_schema.root.settings)
        try:
            value, wrapping = read_structure(value, expected, check_schema.root)
            wrapping = extracted + wrapping
        except JSONDecodeError as error:
            return Attempt(record, failure=f"unparsable: {position(error)}", breaks_at=error.pos)
    elif type(value) is str and (quoted := check_schema.root.unquoted(expected)) is not ABSENT:
        with suppress(JSONDecodeError):  # the scorer knows further forms
            if unquote(value) is ABSENT:
                value, wrapping = read_structure(value, quoted, check_schema.root)
    elif type(value) is str and value != expected:
        value, wrapping = read_plain_reply(value, is_text=type(expected) is str)
    return Attempt(record, value, score(expected, value, check_schema, judge, wrapping + doubts))

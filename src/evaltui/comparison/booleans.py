"""What each run answered for the boolean fields of a case."""

from functools import lru_cache

from evaltui.comparison.results import BooleanField
from evaltui.scoring.attempts import Attempt, worst
from evaltui.scoring.verdicts import NOISE

_SPELLED = {"true": True, "false": False}
# Each wrong field's pattern, expected value and given value. None if the run gave no output.
WrongBooleans = tuple[tuple[str, bool, bool | None], ...] | None


def wrong_booleans(attempts: list[Attempt]) -> WrongBooleans:
    if not attempts or (tree := worst(attempts).tree) is None:
        return None
    return tuple(
        [
            (node.schema.pattern, node.expected, _SPELLED.get(str(node.actual).strip().lower()))
            for node in tree.differences
            if type(node.expected) is bool and node.judgement.verdict is not NOISE
        ]
    )


@lru_cache(maxsize=4096)  # equal results recur by the thousand, so they share one object
def boolean_fields(
    expected: tuple[tuple[str, bool], ...], a: WrongBooleans, b: WrongBooleans
) -> tuple[BooleanField, ...]:
    given = zip(expected, _given(expected, a), _given(expected, b), strict=True)
    return tuple(BooleanField(*field, in_a, in_b) for field, in_a, in_b in given)


def _given(expected: tuple[tuple[str, bool], ...], wrong: WrongBooleans) -> list[bool | None]:
    if wrong is None:
        return [None] * len(expected)
    waiting: dict[tuple[str, bool], list[bool | None]] = {}
    for pattern, value, actual in wrong:
        waiting.setdefault((pattern, value), []).append(actual)
    return [waiting[field].pop() if waiting.get(field) else field[1] for field in expected]

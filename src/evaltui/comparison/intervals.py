"""Intervals and tests that have a closed form."""

from math import exp, fsum, lgamma, log, sqrt
from typing import NamedTuple

ALPHA = 0.05
Z_95 = 1.959963984540054
Z_975 = 2.241402727604947
# The fewest cases that, all flipping one way, give p < 0.05.
FLIPS_NEEDED = 6


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def wilson(hits: int, total: int, z: float = Z_95) -> Interval | None:
    if not total:
        return None
    share = hits / total
    centre = share + z * z / (2 * total)
    reach = z * sqrt(share * (1 - share) / total + z * z / (4 * total * total))
    scale = 1 + z * z / total
    low = (centre - reach) / scale if hits else 0.0
    return Interval(share, low, (centre + reach) / scale if hits < total else 1.0)


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p-value."""
    n = only_a + only_b
    tail = fsum(
        exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * log(2))
        for k in range(min(only_a, only_b) + 1)
    )
    return 1.0 if abs(only_a - only_b) <= 1 else min(1.0, 2 * tail)


def weighted_precision(
    found: int, positives: int, false_alarms: int, negatives: int, prevalence: float
) -> Interval | None:
    """Precision at the real rate. Two 97.5% intervals make the bounds hold together at 95%."""
    recall, alarm = wilson(found, positives, Z_975), wilson(false_alarms, negatives, Z_975)
    if recall is None or alarm is None or not found + false_alarms:
        return None

    def precision(hit_rate: float, alarm_rate: float) -> float:
        return hit_rate * prevalence / (hit_rate * prevalence + alarm_rate * (1 - prevalence))

    return Interval(
        precision(recall.value, alarm.value),
        precision(recall.low, alarm.high),
        precision(recall.high, alarm.low),
    )

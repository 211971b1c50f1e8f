"""Cases by runs: which are never right, which flip, and where all runs contradict the truth."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from evaltui.comparison.ranking import Cases, Ranking
from evaltui.comparison.results import CaseResult, FieldChange, Status
from evaltui.model.reasons import WRONG
from evaltui.model.records import CaseKey, natural_order
from evaltui.model.values import ABSENT, to_json

BROKE = (Status.REGRESSED, Status.ERROR)


class Outcome(StrEnum):
    """How one run did on one case."""

    RIGHT = "right"
    WRONG = "wrong"
    MIXED = "mixed"  # right in only some repeats
    UNSURE = "unsure"
    ERROR = "error"
    NONE = "none"  # the run lacks the case, or nothing judges it


class Kind(StrEnum):
    """A filter of the grid. A case may be of several kinds."""

    NEVER_RIGHT = "never right"
    FLAKY = "flaky"  # right in some runs, and wrong in others
    BROKE = "broke"  # worse in some run than in the one before
    AGREED = "all agree"  # on a value that the truth does not have
    ALWAYS_RIGHT = "always right"


class GridRow(NamedTuple):
    """One case in every run, oldest first."""

    key: CaseKey
    outcomes: list[Outcome]
    kinds: frozenset[Kind]
    agreed: list[FieldChange]


def grid_rows(ranking: Ranking) -> list[GridRow]:
    """Return every case of any run, the hardest first."""
    ranked = set(ranking.ranked)
    runs = [cases if run in ranked else {} for run, cases in enumerate(ranking.runs)]
    keys = {key for cases in ranking.runs for key in cases}
    sign = -1 if ranking.scale.lower_is_better else 1
    values = list(map(ranking.values, ranked))

    def ease(row: GridRow) -> tuple[bool, float, float, object]:
        judged = [one for one in row.outcomes if one is not Outcome.NONE]
        total = sum(one.get(row.key, 0.0) for one in values)
        share = judged.count(Outcome.RIGHT) / max(1, len(judged))
        return not judged, share, sign * total, natural_order(row.key)

    return sorted((_row(key, runs) for key in keys), key=ease)


def _row(key: CaseKey, runs: Sequence[Cases]) -> GridRow:
    cases = [run.get(key) for run in runs]
    outcomes = list(map(_outcome, cases))
    seen = set(outcomes) - {Outcome.NONE}
    has_wrong = not seen.isdisjoint((Outcome.WRONG, Outcome.ERROR))
    present = [case for case in cases if case]
    agreed = list(_agreed(present))
    holds = {
        Kind.NEVER_RIGHT: has_wrong and seen <= {Outcome.WRONG, Outcome.ERROR},
        Kind.FLAKY: Outcome.MIXED in seen or (has_wrong and Outcome.RIGHT in seen),
        Kind.BROKE: any(case and case.status in BROKE for case in cases[1:]),
        Kind.AGREED: bool(agreed),
        Kind.ALWAYS_RIGHT: seen == {Outcome.RIGHT},
    }
    return GridRow(key, outcomes, frozenset(kind for kind in Kind if holds[kind]), agreed)


def _outcome(case: CaseResult | None) -> Outcome:
    if case is None or (run := case.b) is None or not case.can_pass:
        return Outcome.NONE
    if run.passed:
        return Outcome.UNSURE if run.is_unsure and not run.is_vouched_for else Outcome.RIGHT
    return Outcome.MIXED if run.passes else Outcome.WRONG if run.answered else Outcome.ERROR


def _name(field: FieldChange) -> str:
    return "" if field.values.b is ABSENT else to_json(field.values.b)


def _agreed(cases: Sequence[CaseResult]) -> Iterator[FieldChange]:
    """Yield the newest run's wrong fields for which every other run has the same value."""
    if len(cases) < 2 or any(case.passes_in_b or case.unstable for case in cases):
        return
    wrong = {(f.path, _name(f)): f for f in cases[-1].fields if f.b.verdict is WRONG}
    for case in cases[:-1]:
        paths = {path for path, _ in wrong}
        own = (f for f in case.fields if f.path in paths and f.b.verdict is WRONG)
        shared = {(f.path, _name(f)) for f in own}
        if not (wrong := {name: field for name, field in wrong.items() if name in shared}):
            return
    yield from wrong.values()

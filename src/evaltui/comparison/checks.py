"""Sums up a check's scores, and those of each of its fields."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import NamedTuple

from evaltui.comparison.results import RANK, CaseResult, Status
from evaltui.scoring.cases import RunResult
from evaltui.scoring.verdicts import ZERO, Scores


class FieldScores(NamedTuple):
    """The mean scores of one path pattern, and how many of its values broke or were fixed."""

    pattern: str
    means: list[Scores | None]  # in each run; None where it has no such value
    broke: int
    fixed: int


def mean_scores(sides: Sequence[RunResult | None]) -> Scores | None:
    """Return the mean of each score, in which a case that the run lacks counts as 0."""
    if not sides:
        return None
    columns = zip(*[side.scores if side else ZERO for side in sides], strict=True)
    return Scores(*(fsum(column) / len(sides) for column in columns))


@dataclass(frozen=True)
class CheckResult:
    """The cases of one check."""

    name: str
    cases: list[CaseResult]

    @cached_property
    def scored(self) -> list[CaseResult]:
        return [case for case in self.cases if case.is_scored]

    @cached_property
    def passable(self) -> list[CaseResult]:
        """Return the cases that the rules or a grade can pass or fail."""
        return [case for case in self.cases if case.is_scored or case.can_pass]

    @cached_property
    def means(self) -> list[Scores]:
        """Return each run's mean scores. The list is empty if no case is scored."""
        by_run = zip(*[case.runs for case in self.scored], strict=True)
        return list(filter(None, map(mean_scores, by_run)))

    @property
    def b(self) -> Scores | None:
        return self.means[-1] if self.means else None

    @cached_property
    def counts(self) -> Counter[Status]:
        return Counter(case.status for case in self.cases)

    @cached_property
    def moved(self) -> list[CaseResult]:
        """Return the cases whose status is not `same`, the worst first."""
        moved = [case for case in self.cases if case.status is not Status.SAME]
        return sorted(moved, key=lambda case: case.severity)

    @property
    def moved_then_same(self) -> list[CaseResult]:
        return self.moved + [case for case in self.cases if case.status is Status.SAME]

    @cached_property
    def _moves(self) -> Counter[tuple[str, int]]:
        return Counter((f.pattern, case.net_of(f)) for case in self.moved for f in case.fields)

    @cached_property
    def broke(self) -> int:
        """Return how many values are wrong in B and were not in A."""
        return sum(times for (_, net), times in self._moves.items() if net < 0)

    @cached_property
    def fixed(self) -> int:
        return sum(times for (_, net), times in self._moves.items() if net > 0)

    def has_pattern(self, pattern: str) -> bool:
        """Whether its expected values have that path, or something inside it."""
        shapes = {id(case.shape): case.shape for case in self.cases}.values()
        own = {one for shape in shapes for one in shape}
        return any(f"{one}/".startswith(f"{pattern}/") or f"{one}/*" == pattern for one in own)

    @property
    def severity(self) -> tuple[int, int, float, str]:
        """Return a sort key that puts a check with a regression first, whatever its mean did."""
        status = min(self.counts, key=RANK.__getitem__)
        in_a = self.means[0].f1 if len(self.means) > 1 else 1.0
        gain = self.b.f1 - in_a if self.b else 0.0
        return RANK[status], -self.counts[status], gain, self.name

    @cached_property
    def fields(self) -> list[FieldScores]:
        """Return the means over the leaves of each path pattern, the largest fall first."""
        runs = [self.field_means(run) for run in ("a", "b")[-len(self.cases[0].runs) :]]
        rows = [
            FieldScores(
                pattern,
                [run.get(pattern) for run in runs],
                self._moves[pattern, -1],
                self._moves[pattern, 1],
            )
            for pattern in set().union(*runs)
        ]
        return sorted(rows, key=lambda row: (row.fixed - row.broke, row.pattern))

    def field_means(self, run: str) -> dict[str, Scores]:
        """Return the mean scores of run "a" or "b" by pattern: full ones, less what was lost."""
        shapes: Counter[tuple[tuple[str, ...], bool]] = Counter()
        losses: Counter[tuple[str, Scores, bool]] = Counter()
        for case in self.scored:
            side = case.a if run == "a" else case.b
            answered = side is not None and side.answered
            shapes[case.shape, answered] += 1
            for field in case.fields if answered else ():
                if (scores := (field.a if run == "a" else field.b).scores) is not None:
                    losses[field.pattern, scores, field.is_extra] += 1
        leaves: Counter[str] = Counter()
        earned: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
        for (shape, answered), cases in shapes.items():
            for pattern, times in Counter(shape).items():
                leaves[pattern] += cases * times
                earned[pattern] = [x + answered * cases * times for x in earned[pattern]]
        for (pattern, scores, is_extra), times in losses.items():
            leaves[pattern] += is_extra * times
            earned[pattern] = [
                x + (score - (not is_extra)) * times
                for x, score in zip(earned[pattern], scores, strict=True)
            ]
        return {
            pattern: Scores(*(max(0.0, x / count) for x in earned[pattern]))
            for pattern, count in leaves.items()
            if count
        }

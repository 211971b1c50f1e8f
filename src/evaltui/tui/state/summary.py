"""All that is worked out over the whole comparison. This is slow, and may run on any thread."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from evaltui.comparison.causes import Cause, Members
from evaltui.comparison.conclusion import Conclusion
from evaltui.comparison.labels import LabelField
from evaltui.comparison.measure import Measure
from evaltui.comparison.metric_changes import MetricChange
from evaltui.comparison.results import CaseResult, Status
from evaltui.comparison.run_summary import RunScore, RunSummary, score_of
from evaltui.comparison.runs import Comparison
from evaltui.views.causes import CauseView
from evaltui.views.chance import fold_line, split_causes
from evaltui.views.conclusion import conclusion_view
from evaltui.views.overview import OverviewRow, causes_behind, overview_of
from evaltui.views.statistics import check_view
from evaltui.views.wording import wording_of

_MANY_FIELDS = 200  # the values of fewer can be counted while their row is painted


class Summary:
    """The parts of the document that the screen draws. Give it a snapshot of the comparison."""

    def __init__(self, comparison: Comparison, conclusion: Conclusion | RunSummary) -> None:
        self.comparison, self.words = comparison, wording_of(comparison)
        self.checks = {
            check.name: check_view(check, len(comparison.checks)) for check in comparison.checks
        }
        self.measures: Mapping[str, Measure | RunScore]
        if isinstance(conclusion, RunSummary):
            self.measures = {check.name: score_of(check.cases) for check in comparison.checks}
        else:
            self.measures = conclusion.by_check
        self.conclusion = conclusion_view(conclusion, comparison)
        self.overview = overview_of(conclusion, comparison)
        rows = self.overview.rows + self.overview.folded_rows
        self.longest_name = max((len(row.name) for row in rows), default=0)
        self.chance, self.disputes = conclusion.chance, comparison.disputes
        self.by_chance: set[Cause] = set()  # the causes that it explains
        self.causes = self._beyond_chance_first(comparison.causes)
        self.chance_line = fold_line(self.chance) if self.chance else ""
        self.failures = comparison.failures()
        self._views: dict[Cause, CauseView] = {}
        by_pattern = _causes_by_pattern(self.causes)
        self.behind = {
            metric: self.prepared(
                self._beyond_chance_first(_ranked(self._behind(metric, by_pattern), metric))
            )
            for metric in conclusion.metrics
        }
        self.prepared(self.causes)

    def view_of(self, cause: Cause) -> CauseView:
        """Return a cause in words, which are worked out only once."""
        if cause not in self._views:
            self._views[cause] = CauseView(cause, self.words)
        return self._views[cause]

    def causes_behind(self, row: OverviewRow | None) -> list[Cause]:
        """Return the causes of a row of the overview or, for None, all."""
        return self.behind.get(row.metric, []) if row else self.causes

    def prepared(self, causes: list[Cause]) -> list[Cause]:
        """Work out what would slow the rows of these causes, and return them."""
        for cause in causes:
            _ = cause.checks, cause.fixes
            if cause.fields > _MANY_FIELDS:
                _ = self.view_of(cause).values
        return causes

    def label_fields(self, check: str | None, pattern: str | None) -> list[LabelField]:
        """Return the fields of labels in a check and at a path. None stands for any."""
        return [
            field
            for field in self.comparison.labels
            if pattern in (None, field.pattern) and check in (None, *field.checks)
        ]

    def _beyond_chance_first(self, causes: list[Cause]) -> list[Cause]:
        own, by_chance = split_causes(self.comparison, causes, self.chance)
        self.by_chance.update(by_chance)
        return own + by_chance

    def _behind(
        self, metric: MetricChange, by_pattern: dict[str, dict[Cause, Members]]
    ) -> Iterator[Cause]:
        """Yield each cause cut down to its part in the metric, so its count fits the overview's."""
        if metric.path is not None:
            for cause, members in by_pattern.get(metric.path, {}).items():
                yield replace(cause, members=members)
            return
        for cause in causes_behind(metric, self.comparison):
            members = {
                key: fields
                for key, fields in cause.members.items()
                if _is_part_of(metric, self.comparison.cases[key])
            }
            if members:
                yield replace(cause, members=members)


def _causes_by_pattern(causes: list[Cause]) -> dict[str, dict[Cause, Members]]:
    found: dict[str, dict[Cause, Members]] = defaultdict(lambda: defaultdict(dict))
    for cause in causes:
        for key, fields in cause.members.items():
            for field in fields:
                found[field.pattern][cause].setdefault(key, []).append(field)
    return found


def _is_part_of(metric: MetricChange, case: CaseResult) -> bool:
    if metric.check not in (None, case.key.check):
        return False
    return metric.grade is None or case.differs_in(metric.grade)


def _ranked(causes: Iterator[Cause], metric: MetricChange) -> list[Cause]:
    """Return the causes worst first or, if the metric rose, by how much they fixed."""
    worst_first = sorted(causes, key=lambda cause: cause.rank)
    if metric.fixed <= metric.broke:
        return worst_first

    def gain(cause: Cause) -> int:
        return len(cause.members) if cause.status is Status.IMPROVED else cause.fixes

    return sorted(worst_first, key=gain, reverse=True)

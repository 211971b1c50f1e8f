"""Everything that a report says, as plain headings, sentences and tables.

Text, Markdown and HTML only choose from it and draw it. A part is made when it is first asked for,
and a case's values whenever they are, so that a large report is never whole in memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.conclusion import Conclusion
from evaltui.comparison.figures import Statistics
from evaltui.comparison.gate import Policy
from evaltui.comparison.measure import Net
from evaltui.comparison.results import CaseResult, FieldValues, Status
from evaltui.model.errors import InputError
from evaltui.model.paths import label
from evaltui.model.records import CaseKey
from evaltui.review.events import EXCUSES
from evaltui.review.marks import CaseDecisions
from evaltui.review.session import Review
from evaltui.sources import files
from evaltui.teaching.documents import find_document
from evaltui.views.cases import case_summary, fields_summary, remarks
from evaltui.views.causes import CauseView, dispute_heading, in_review_order
from evaltui.views.chance import fold_line, split_causes
from evaltui.views.conclusion import conclusion_view
from evaltui.views.diff.case_view import CaseView
from evaltui.views.diff.excerpts import Excerpts
from evaltui.views.evidence import Exhibit, whole_case
from evaltui.views.gate import GateView, gate_view
from evaltui.views.header import header_of
from evaltui.views.labels import MatrixView, telling_matrices
from evaltui.views.overview import Overview, OverviewRow, causes_behind, overview_of
from evaltui.views.side_by_side import SideBySide, side_by_side
from evaltui.views.standing import review_state
from evaltui.views.statistics import CheckView, StatisticsView, check_view, statistics_view
from evaltui.views.wording import wording_of


class DisputeView(NamedTuple):
    """The cases on which a grader and evaltui disagree in one way."""

    heading: str
    cases: list[CaseKey]


@dataclass(frozen=True, slots=True, eq=False)
class CaseEntry:
    """One case in a report."""

    result: CaseResult
    _review: Review

    @property
    def key(self) -> CaseKey:
        return self.result.key

    @property
    def status(self) -> Status:
        return self.result.status

    @property
    def word(self) -> str:
        return wording_of(self.result).statuses[self.status]

    @property
    def error(self) -> str | None:
        return self.result.error

    @property
    def summary(self) -> str:
        chance = self._review.conclusion.chance
        leading = chance.leading_fields(self.result) if chance else []
        return fields_summary(leading) if leading else case_summary(self.result)

    @property
    def net(self) -> Net | None:
        """Return how it moved by the measure, or None if that does not cover it."""
        conclusion = self._review.conclusion
        return conclusion.net.get(self.key) if isinstance(conclusion, Conclusion) else None

    @property
    def is_excused(self) -> bool:
        return self._review.marks.excuses_all(self.result)

    @property
    def remarks(self) -> list[str]:
        return remarks(self._review, self.result)

    @property
    def decisions(self) -> CaseDecisions:
        return self._review.marks.of(self.result)

    @property
    def has_news(self) -> bool:
        """Whether its values are worth their room in a short report."""
        return self.status not in (Status.NOISE, Status.SAME)

    @property
    def regressed_paths(self) -> list[str]:
        return [label(f.path) for f in self.result.fields if f.change is Status.REGRESSED]

    def values(self) -> list[FieldValues]:
        """Return the whole values of each of its fields."""
        return self._review.values(self.result)

    def detail(self) -> CaseDetail:
        """Return its records and trees, for which it may have to be scored again."""
        return self._review.detail(self.key)

    def excerpts(self) -> Excerpts:
        """Return its moved fields as plain text."""
        return Excerpts(CaseView(self.detail()))

    def whole(self) -> list[Exhibit]:
        """Return its expected value, and all that the runs hold on it."""
        return whole_case(self.detail())

    def source(self, detail: CaseDetail) -> str:
        """Return the path of its source document, or nothing if none is known."""
        records = [attempt.record for attempt in detail.b + detail.a]
        try:
            return files.shown(find_document(self._review.workspace, self.key, records))
        except InputError:
            return next((record.source for record in records if record.source), "")

    def side_by_side(self) -> SideBySide:
        """Return its fields, outputs and input, with nothing cut."""
        return side_by_side(self.detail())


class Document:
    """The report on a review. `gate` adds that policy's verdict, and `only` lists just one case."""

    def __init__(
        self,
        review: Review,
        *,
        include_same: bool = False,
        gate: Policy | None = None,
        only: CaseKey | None = None,
    ) -> None:
        self._review, self.includes_all, self._policy = review, include_same, gate
        self.only = self.entry(review.comparison.cases[only]) if only else None
        self.is_gate = gate is not None
        self.words = wording_of(review.workspace)
        self.header, self.chance = header_of(review), review.conclusion.chance
        if gate:
            self.header = replace(self.header, warnings=self.header.warnings + self.gate.warnings)
        as_reviewed = review.reviewed(review.comparison)
        self.conclusion = conclusion_view(
            review.conclusion, review.comparison, as_reviewed, review.marks.excused
        )
        self.review_lines = review_state(review)
        # JSON, CSV and JUnit have released keys, so they take their figures from these.
        self.comparison = review.comparison
        self.progress, self.pending = review.marks.progress, review.corrections.pending()

    @property
    def figures(self) -> Statistics:
        return self._review.statistics

    @cached_property
    def gate(self) -> GateView:
        """Return the verdict of the policy that was given, or else of the config's."""
        review = self._review
        result = review.gate(self._policy)
        return gate_view(
            result, review.comparison, review.conclusion, self.header.decides, review.marks.of
        )

    @cached_property
    def overview(self) -> Overview:
        return overview_of(self._review.conclusion, self.comparison)

    @cached_property
    def _causes(self) -> tuple[list[CauseView], list[CauseView]]:
        own, by_chance = split_causes(self.comparison, self.comparison.causes, self.chance)
        own = in_review_order(own, self._review.marks.of_cause)
        return [CauseView(c, self.words) for c in own], [
            CauseView(c, self.words) for c in by_chance
        ]

    def mark_of(self, cause: CauseView) -> str | None:
        """Return the decision on a cause, or None until each of its values has one."""
        return self._review.marks.of_cause(cause.cause)

    def open_cases(self, view: CauseView) -> list[CaseEntry]:
        """Return the cases in which a cause is undecided or marked real."""
        marks, cause = self._review.marks, view.cause
        keys = [key for key in cause.members if marks.of_cause(cause, key) not in EXCUSES]
        return [self.entry(self.comparison.cases[key]) for key in keys]

    @property
    def causes(self) -> list[CauseView]:
        """Return the causes that chance does not explain: the worst first, the decided last."""
        return self._causes[0]

    @property
    def chance_causes(self) -> list[CauseView]:
        return self._causes[1]

    @property
    def chance_line(self) -> str:
        """Return the line that stands for those, if there are any."""
        if not (self.chance and self.chance_causes):
            return ""
        return fold_line(self.chance)

    def is_chance(self, case: CaseEntry) -> bool:
        """Whether the case is among the many that moved by chance."""
        return self.chance is not None and case.key in self.chance.folded

    def is_folded(self, case: CaseEntry) -> bool:
        """Whether a short report leaves the case to the line on chance."""
        return self.is_chance(case) and not (self.includes_all or self.only)

    def causes_behind(self, row: OverviewRow) -> list[CauseView]:
        """Return the causes of what a row of the overview shows."""
        views = {view.cause: view for view in self.causes + self.chance_causes}
        return [views[cause] for cause in causes_behind(row.metric, self.comparison)]

    @cached_property
    def disputes(self) -> list[DisputeView]:
        groups = self.comparison.disputes
        return [DisputeView(dispute_heading(group, self.words), group.cases) for group in groups]

    @cached_property
    def matrices(self) -> tuple[list[MatrixView], list[MatrixView]]:
        """Return the confusion matrices that say most, and the others."""
        return telling_matrices(self.comparison, self._review.conclusion.metrics)

    @cached_property
    def checks(self) -> list[CheckView]:
        return [check_view(check, len(self.comparison.checks)) for check in self.comparison.checks]

    @cached_property
    def statistics(self) -> StatisticsView:
        return statistics_view(self.figures)

    def entry(self, case: CaseResult) -> CaseEntry:
        """Return any case as an entry, whether or not the report lists it."""
        return CaseEntry(case, self._review)

    def cases_of(self, view: CheckView) -> Iterator[CaseEntry]:
        """Yield the cases of one check that the report lists, the worst first."""
        check = view.check
        if self.only:
            return iter([self.only] if self.only.key.check == check.name else [])
        return map(self.entry, check.moved_then_same if self.includes_all else check.moved)

    def cases(self) -> Iterator[CaseEntry]:
        """Yield the cases that the report lists, check by check."""
        return (case for check in self.checks for case in self.cases_of(check))

    @cached_property
    def worst_first(self) -> list[CaseEntry]:
        """Return the listed cases. Those that were excused, or moved by chance, come last."""
        return sorted(
            self.cases(), key=lambda c: (self.is_chance(c), c.is_excused, c.result.severity)
        )

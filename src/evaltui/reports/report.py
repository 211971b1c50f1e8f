"""What goes into a printed report, whatever its format."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evaltui.comparison.checks import CheckResult
from evaltui.comparison.gate import GateResult
from evaltui.comparison.results import CaseResult, Status
from evaltui.model.display import count, shorten, visible
from evaltui.model.paths import label
from evaltui.reports import phrases
from evaltui.reports.case_view import CaseView
from evaltui.reports.rows import Row
from evaltui.review.session import Review

_FIELDS_PER_CASE = 12
_VALUE_LENGTH = 600


class Excerpt(NamedTuple):
    """A moved field as plain, visible text."""

    heading: str
    expected: str | None = None
    actual: str | None = None


@dataclass
class Report:
    review: Review
    include_same: bool = False
    gate: GateResult | None = None

    @property
    def title(self) -> str:
        return f"{self.review.project.a.info.name} -> {self.review.project.b.info.name}"

    def cases_of(self, check: CheckResult) -> list[CaseResult]:
        same = [c for c in check.cases if c.status is Status.SAME] if self.include_same else []
        return check.moved + same

    def cases(self) -> Iterator[CaseResult]:
        return (case for check in self.review.outcome.checks for case in self.cases_of(check))

    @cached_property
    def worst_first(self) -> list[CaseResult]:
        return sorted(self.cases(), key=lambda case: case.severity)

    def view(self, case: CaseResult) -> CaseView:
        return CaseView(self.review.detail(case.key))

    def excerpts(self, case: CaseResult) -> list[Excerpt]:
        view = self.view(case)
        if view.attempt and view.attempt.breaks_at is not None:
            at, raw = view.attempt.breaks_at, view.attempt.record.output
            around = raw[max(0, at - _VALUE_LENGTH) : at] + "◀ breaks here " + raw[at : at + 100]
            return [Excerpt("the raw reply", None, visible(around))]
        moved = view.detail.result.moved_fields
        excerpts = []
        for field in moved[:_FIELDS_PER_CASE]:
            heading = visible(f"{label(field.path)}  {phrases.field_line(field)}")
            index = view.row_of.get(field)
            row = None if index is None else view.rows[index]
            shows_values = row and row.node and row.node.children is None and field.b.reasons
            excerpts.append(Excerpt(heading, *(_sides(row) if row and shows_values else ())))
        if len(moved) > _FIELDS_PER_CASE:
            excerpts.append(Excerpt(f"and {count(len(moved) - _FIELDS_PER_CASE, 'more field')}"))
        unscored = [
            row
            for row in view.rows
            if row.node and not row.node.scored and view.field_of(row.node) is None
        ]
        for row in unscored[:3]:
            assert row.node is not None
            excerpts.append(
                Excerpt(visible(f"{row.node.shown_path}  not scored: {_sides(row)[1]}"))
            )
        return excerpts

    @property
    def gate_lines(self) -> list[str]:
        """The verdict, then each thing that stands in the way."""
        if (gate := self.gate) is None:
            return []
        lines = [f"gate {'passed' if gate.passed else 'failed'}"]
        lines[0] += f": {count(len(gate.blockers), 'case')} in the way" if gate.blockers else ""
        lines[0] += f" ({gate.excused} marked noise or waived)" if gate.excused else ""
        for case, fields in gate.blockers:
            named = [f"{label(f.path)}: {', '.join(f.reasons)}" for f in fields[:_FIELDS_PER_CASE]]
            named += [f"and {len(fields) - len(named)} more"] if len(fields) > len(named) else []
            whole = [phrases.case_summary(case)] if case.fingerprint else []
            lines.append(f"{case.status} {case.key}: {'; '.join(whole + named)}")
        return lines + gate.problems


def _sides(row: Row) -> list[str]:
    assert row.node is not None
    key = "" if row.node.name is None else f'"{visible(row.node.name)}": '
    texts = ("".join(_padded(block[side].text) for block in row.blocks) for side in (0, 1))
    return [
        shorten(t.replace("\n", "").removeprefix(key).removesuffix(","), _VALUE_LENGTH)
        for t in texts
    ]


def _padded(text: str) -> str:
    return "⋯ " if text.startswith("⋯ ") and text.endswith(" the same") else text

"""Gives a case's moved fields as plain text, for the reports that have no room for a diff."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from evaltui.comparison.results import FieldChange, Status
from evaltui.model.display import count, shorten, visible
from evaltui.model.paths import label
from evaltui.views.cases import field_line
from evaltui.views.diff.case_view import CaseView
from evaltui.views.phrases import value_text
from evaltui.views.wording import Wording, wording_of

FIELDS_PER_CASE = 12
_CALLS_PER_CASE = 3
_VALUE_LENGTH = 600


class Excerpt(NamedTuple):
    """One field's heading, and whichever of its values there is room for."""

    heading: str
    expected: str | None = None
    actual: str | None = None
    in_a: str | None = None  # only where A's was not the expected value

    @property
    def values(self) -> list[tuple[str, str]]:
        """Return the values that it has, each with its name."""
        named = (("expected", self.expected), ("in A", self.in_a), ("actual", self.actual))
        return [(name, text) for name, text in named if text]


class Excerpts(NamedTuple):
    """The moved fields of one case."""

    view: CaseView

    def whole(self) -> list[Excerpt]:
        """Return every moved field and every differing call."""
        return self.fields(len(self.view.detail.result.fields)) + self.calls(None)

    def first(self, most: int = FIELDS_PER_CASE) -> list[Excerpt]:
        """Return so many fields, and then the last few calls that differ."""
        return self.fields(most) + self.calls(_CALLS_PER_CASE)

    def calls(self, most: int | None) -> list[Excerpt]:
        """Return the outline of the last calls that differ, if any do."""
        transcript = self.view.transcript
        lines = transcript.outline_lines(most) if transcript and transcript.outline else []
        return list(map(Excerpt, lines))

    def fields(self, most: int) -> list[Excerpt]:
        """Return the values of so many fields. Every field that regressed is at least named."""
        view = self.view
        if view.attempt and view.attempt.breaks_at is not None:
            at, raw = view.attempt.breaks_at, view.attempt.record.output
            around = raw[max(0, at - _VALUE_LENGTH) : at] + "◀ breaks here " + raw[at : at + 100]
            return [Excerpt("the raw reply", None, visible(around))]
        moved = view.detail.result.moved_fields
        shown, others = moved[:most], moved[most:]
        if not any(field.change is Status.IMPROVED for field in shown):
            shown += [field for field in others if field.change is Status.IMPROVED][:1]
            others = [field for field in others if field is not shown[-1]]
        found = [_excerpt(view, field) for field in shown]
        lines = [*_without_values(others, wording_of(view.detail.result)), *_unscored(view)]
        return found + [Excerpt(visible(line)) for line in lines]


def _excerpt(view: CaseView, field: FieldChange) -> Excerpt:
    heading = visible(f"{label(field.path)}  {field_line(field)}")
    if field.values.is_container:
        return Excerpt(heading)
    index = view.row_of.get(field)
    row = None if index is None else view.rows[index]
    values = field.values
    expected, in_a, actual = (visible(value_text(x)) for x in (values.expected, values.a, values.b))
    if row and row.node and row.node.children is None and field.b.reasons:
        # A long text is folded to where it differs.
        expected, actual = (shorten(text, _VALUE_LENGTH) for text in row.plain_values())
    return Excerpt(heading, expected, actual, in_a if field.a.reasons else None)


def _unscored(view: CaseView) -> Iterator[str]:
    rows = [
        (row, row.node)
        for row in view.rows
        if row.node and not row.node.scored and view.field_of(row.node) is None
    ]
    for row, node in rows[:3]:
        yield f"{node.shown_path}  not scored: {shorten(row.plain_values()[1], _VALUE_LENGTH)}"
    if rows[3:]:
        yield f"and {count(len(rows) - 3, 'more value')} not scored"


def _without_values(fields: list[FieldChange], words: Wording) -> Iterator[str]:
    regressed = Counter(field.pattern for field in fields if field.change is Status.REGRESSED)
    if regressed:
        names = (
            label(path) + (f" ({n:,} times)" if n > 1 else "") for path, n in regressed.items()
        )
        yield f"also {words.statuses[Status.REGRESSED]}: {', '.join(names)}"
    changes = Counter(field.change for field in fields if field.change is not Status.REGRESSED)
    if changes:
        kinds = ", ".join(f"{n:,} {change}" for change, n in changes.items())
        yield f"and {count(changes.total(), 'more field')} ({kinds})"

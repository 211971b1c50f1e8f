"""Shows one case: which two values face each other, and what is said of each field."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from functools import cached_property

from rapidfuzz.distance import Prefix

from evaltui.comparison.calls import steps_of
from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.results import FieldChange, Status
from evaltui.model.conversation import read_conversation
from evaltui.model.display import (
    Highlighted,
    Look,
    highlighted,
    join,
    shorten,
    visible,
    visible_lines,
)
from evaltui.model.paths import parent
from evaltui.model.reasons import EXACT, NOISE, UNSURE, WRONG, Trait, any_has, in_words
from evaltui.model.values import ABSENT, is_branch, to_json
from evaltui.rules.meaning.guards import UNDER_THRESHOLD
from evaltui.rules.shape.structure import IGNORED
from evaltui.scoring.cases import Attempt, worst
from evaltui.scoring.tree import Node
from evaltui.scoring.verdicts import EQUAL
from evaltui.views.cases import FUZZY_MISSES
from evaltui.views.diff.rows import DiffRow, Style, opening_of_actual, text_rows, tree_rows
from evaltui.views.diff.transcript import Transcript
from evaltui.views.phrases import NOTHING, floor

_ABSENT = highlighted(NOTHING, Look.FAINT)
_BLANK = highlighted("")
_HAD_IT = {
    NOISE: "had it right, but for formatting",
    UNSURE: "may have had it right",
    WRONG: "had it wrong",
}


class Baseline(Enum):
    """Which two values face each other."""

    EXPECTED_B = "expected and B"
    EXPECTED_A = "expected and A"
    A_B = "A and B"


class CaseView:
    """One case as rows of a diff. Of several repeats it shows the worst, or the one asked for."""

    def __init__(
        self,
        detail: CaseDetail,
        baseline: Baseline = Baseline.EXPECTED_B,
        style: Style = Style(),  # noqa: B008
        repeat: int | None = None,
    ) -> None:
        self.detail = detail
        if detail.expected is ABSENT:
            baseline = Baseline.A_B
        self.baseline = baseline
        self.attempts = detail.a if baseline is Baseline.EXPECTED_A else detail.b
        if repeat is None and len(self.attempts) > 1:
            repeat = [id(one) for one in self.attempts].index(id(worst(self.attempts)))
        self.repeat = (repeat or 0) % max(1, len(self.attempts))
        self.attempt = self.attempts[self.repeat] if self.attempts else None
        self._left = detail.expected
        self.root = self.attempt.tree.root if self.attempt and self.attempt.tree else None
        in_b = None if baseline is Baseline.EXPECTED_A else self.attempt
        self.transcript = transcript_of(detail, in_b, style)
        # Against a ground truth the fields decide, so they stay on show, and the outline follows.
        self.is_transcript = baseline is Baseline.A_B and is_conversation(detail, self.attempt)
        if self.is_transcript:
            self.root = None
        elif baseline is Baseline.A_B:
            self._left = worst(detail.a).value if detail.a else ABSENT
            self.root = detail.against_a(self.attempt) if self.attempt else None
        moved = frozenset([field.key for field in detail.result.fields if field.fingerprint])
        self._style = replace(style, keep=moved)
        self._has_other_run = baseline is not Baseline.A_B and not detail.result.is_alone
        self.shows_a = style.with_a and baseline is Baseline.EXPECTED_B and self._has_other_run

    @cached_property
    def rows(self) -> list[DiffRow]:
        if self.transcript and self.is_transcript:
            return self.transcript.rows
        if self.transcript and self.transcript.outline:
            return self._field_rows() + self.transcript.outline_rows
        return self._field_rows()

    def _field_rows(self) -> list[DiffRow]:
        if self.root:
            rows = tree_rows(self.root, self._style)
        else:
            rows = text_rows(self._left, _without_tree(self.attempt))
        if not self.shows_a:
            return rows
        in_a = worst(self.detail.a) if self.detail.a else None
        if self.root and in_a and in_a.tree:
            return _with_column_a(rows, in_a.tree.root, self.detail.result.fields, self._style)
        # With no two trees to set level, A's output or what became of it stands at the top.
        rows[0].fixed_in_a = _without_tree(in_a, is_brief=self.root is not None)
        return rows

    @cached_property
    def _fields(self) -> dict[tuple[str, str | None], FieldChange]:
        in_a = self.baseline is Baseline.EXPECTED_A
        return {
            (f.key, (f.path_in_a if in_a else f.actual_path) or "" if f.is_extra else None): f
            for f in self.detail.result.fields
        }

    def field_of(self, node: Node) -> FieldChange | None:
        """Return how the field at a node moved, if it is not exact in both runs."""
        if self.baseline is Baseline.A_B:
            return None
        return self._fields.get((node.path, node.shown_path if node.expected is ABSENT else None))

    @cached_property
    def row_of(self) -> dict[FieldChange, int]:
        found = ((self.field_at(row), n) for n, row in enumerate(self.rows))
        return {field: index for field, index in found if field}

    @cached_property
    def _only_in_a(self) -> dict[str | None, FieldChange]:
        return {f.path_in_a: f for f in self.detail.result.fields if f.is_extra}

    def field_at(self, row: DiffRow) -> FieldChange | None:
        if row.node:
            return self.field_of(row.node)
        return self._only_in_a.get(row.in_a.actual_path) if row.in_a else None

    @cached_property
    def stops(self) -> list[int]:
        """Return the rows of the fields that differ or moved, and of the calls that differ."""
        calls: set[DiffRow] = set()
        if self.transcript:
            calls.update(self.transcript.stops if self.is_transcript else self.transcript.outline)
        moved = {index for field, index in self.row_of.items() if field.change is not Status.SAME}
        differing = (n for n, r in enumerate(self.rows) if r.node and r.node.judgement is not EQUAL)
        return sorted(moved.union(differing, (n for n, r in enumerate(self.rows) if r in calls)))

    @cached_property
    def _moved(self) -> list[FieldChange]:
        return self.detail.result.moved_fields

    def first_stop(self, wanted: list[FieldChange]) -> int:
        """Return the row of the first wanted field that is on show, or else of the worst one."""
        moved = self._moved
        if self.root and self.baseline is not Baseline.A_B and (wanted or moved):
            first = (wanted or moved)[0]  # nearly always on show, which spares the whole index
            for index, row in enumerate(self.rows):
                if row.node and row.node.path == first.key and self.field_of(row.node) == first:
                    return index
            for field in (*wanted, *moved):
                if field in self.row_of:
                    return self.row_of[field]
        if self.transcript and self.transcript.outline:  # the last is nearest the outcome
            return self.rows.index(self.transcript.outline[-1])
        if self.is_transcript and self.stops:
            return self.stops[-1]
        wrong = (n for n in self.stops if self.rows[n].sign in "!-+")
        return next(wrong, self.stops[0] if self.stops else 0)

    def other_run(self, node: Node) -> str:
        """Say what the run that is not on show had for this field."""
        if not self._has_other_run:
            return ""
        name, attempts = (
            ("B", self.detail.b) if self.baseline is Baseline.EXPECTED_A else ("A", self.detail.a)
        )
        tree = worst(attempts).tree if attempts else None
        if tree is None:
            return f"{name} {'gave no usable output' if attempts else 'lacks the case'}."
        field = self.field_of(node)
        side = field and (field.a if name == "A" else field.b)
        if not (side and side.verdict and side.reasons):
            return (
                f"{name} {'did not have it' if node.expected is ABSENT else 'had it right'}."
                if node.children is None or field
                else ""
            )
        if field and field.change is Status.SAME:
            return f"{name} had the same."
        found = tree.root.trail(node.path)[-1]
        is_value = found.children is None and found.answer is not ABSENT
        had = (
            f": {shorten(to_json(found.answer), 80)}"
            if is_value and node.expected is not ABSENT and not self.shows_a
            else ""
        )
        return f"{name} {_HAD_IT[side.verdict]} ({in_words(side.reasons)}){had}."


def is_conversation(detail: CaseDetail, shown: Attempt | None) -> bool:
    """Whether this output of B is a conversation, and A's too if there is one."""
    if shown is None or not read_conversation(shown.value):
        return False
    return not detail.a or bool(read_conversation(worst(detail.a).value))


def transcript_of(detail: CaseDetail, shown: Attempt | None, style: Style) -> Transcript | None:
    """Return the steps of one of B's attempts against A's, if both ran and either has any."""
    in_a = worst(detail.a) if detail.a else None
    if shown is None or shown.failure or (in_a and in_a.failure):
        return None
    a, b = steps_of(in_a) if in_a else None, steps_of(shown)
    return Transcript(a, b, style) if a or b else None


def _without_tree(attempt: Attempt | None, *, is_brief: bool = False) -> Highlighted:
    if attempt is None:
        return highlighted("(this run lacks the case)", Look.FAINT)
    if attempt.failure is None:
        return highlighted(visible_lines(to_json(attempt.value, indent=2)))
    heading = highlighted(visible_lines(attempt.failure), Look.REAL)
    if (at := attempt.breaks_at) is None or is_brief:
        return heading
    raw = attempt.record.output
    return join(
        heading,
        highlighted("\n\n" + visible_lines(raw[:at])),
        highlighted("◀ breaks here ", Look.REAL),
        highlighted(visible_lines(raw[at:])),
    )


def why(node: Node) -> str:
    """Return the field's verdict with its reasons."""
    judgement = node.judgement
    if not node.scored:
        return "not scored: " + (
            "a rule ignores it" if IGNORED in judgement.reasons else "no truth file has this key"
        )
    text = "right" if judgement.verdict is EXACT else judgement.verdict.value
    if judgement.reasons:
        text += f": {in_words(judgement.reasons)}"
    if judgement.verdict is NOISE and any_has(judgement.reasons, Trait.LOOKS_THE_SAME):
        text += _first_unlike(node.expected, node.actual)
    if judgement.coarse:
        text += "; long text, so word overlap stands in for fuzzy"
    if judgement.sections:
        text += "; very long text, so it was judged in sections"
    if others := node.other_answers:
        text += "; also right: " + visible(", ".join(shorten(to_json(one), 500) for one in others))
    if node.coarse:
        text += "; long list, so items were matched by shared words"
    return text


def scores_of(node: Node) -> str:
    """Return the field's three scores, and say so if the fuzzy one misleads or decides."""
    judgement = node.judgement
    if not node.scored or node.children is not None or judgement.verdict is EXACT:
        return ""
    exact, f1, fuzzy = judgement.scores
    text = f"Scores: exact {exact:.0f}, F1 {f1:.2f}, fuzzy {floor(fuzzy)}"
    threshold = node.schema.settings_for(node.expected).threshold
    if judgement.verdict is WRONG and fuzzy >= threshold:
        return f"{text} ({FUZZY_MISSES})."
    if UNDER_THRESHOLD.reason in judgement.reasons:
        return f"{text} (this field needs {threshold:.2f})."
    return f"{text}."


def _first_unlike(expected: str, actual: str) -> str:
    at = Prefix.similarity(expected, actual)
    names = [unicodedata.name(text[at], "?").lower() for text in (expected, actual) if text[at:]]
    return "; " + visible(" against ".join(names))


def _with_column_a(
    rows: list[DiffRow], root: Node, fields: Sequence[FieldChange], style: Style
) -> list[DiffRow]:
    """Put A's values beside the rows, and add rows for what only A had. `root` is A's."""
    extras = _extras_of(root)
    shared = {
        field.actual_path: extras.get(field.path_in_a)
        for field in fields
        if field.is_extra and field.actual_path is not None
    }
    only_in_a = _by_holder(rows, list(extras.values()), shared)
    result: list[DiffRow] = []
    holders: list[tuple[DiffRow, Highlighted]] = []  # those that are open, with A's closing bracket
    for row in rows:
        node, is_closing = row.node, bool(holders) and row.depth == holders[-1][0].depth
        if is_closing:
            holder, row.fixed_in_a = holders.pop()
            result += _rows_under(holder, only_in_a, style)
        elif node is None:
            row.fixed_in_a = row.fixed[0] if row.fixed else None  # a fold
        elif row.fixed:
            row.in_a = _counterpart(node, root, shared)
            row.fixed_in_a, closing = _brackets(row.in_a)
            holders.append((row, closing))
        else:
            row.in_a = _counterpart(node, root, shared)
            if row.in_a and row.in_a.children and node.path in only_in_a:
                row.fixed_in_a, closing = _brackets(row.in_a)  # B's is empty, and A's is not
                end = DiffRow(None, row.depth, (_BLANK, _BLANK), fixed_in_a=closing)
                result += [row, *_rows_under(row, only_in_a, style), end]
                continue
            if row.in_a is None and node.expected is ABSENT:
                row.fixed_in_a = _ABSENT
        result.append(row)
    return result


def _extras_of(root: Node) -> dict[str | None, Node]:
    """Return A's values that the truth lacks, by their paths in A."""
    return {
        node.actual_path: node
        for node in root.walk()
        if node.expected is ABSENT and node.children is None
    }


def _counterpart(node: Node, root: Node, shared: Mapping[str, Node | None]) -> Node | None:
    if node.expected is ABSENT:
        return shared.get(node.actual_path or "")
    found = root.trail(node.path)[-1]
    return found if found.path == node.path else None


def _brackets(in_a: Node | None) -> tuple[Highlighted, Highlighted]:
    """Return what opens and closes A's list or object. One with no rows stands whole."""
    if in_a is None:
        return _BLANK, _BLANK
    is_open = is_branch(in_a.actual) and any(part.actual is not ABSENT for part in in_a.parts())
    closing = "]" if type(in_a.actual) is list else "}"
    return opening_of_actual(in_a, is_open=is_open), highlighted(
        closing if is_open else "", Look.FAINT
    )


def _by_holder(
    rows: list[DiffRow], extras: list[Node], shared: Mapping[str, Node | None]
) -> dict[str, list[Node]]:
    """Return the extras that B lacks, under the nearest expected path that has a row."""
    shown = {row.node.path for row in rows if row.node and row.node.expected is not ABSENT}
    in_b_too = {id(node) for node in shared.values()}
    found = defaultdict(list)
    for node in extras:
        if id(node) not in in_b_too:
            path = parent(node.path)
            while path and path not in shown:
                path = parent(path)
            found[path].append(node)
    return dict(found)


def _rows_under(
    holder: DiffRow, only_in_a: Mapping[str, list[Node]], style: Style
) -> Iterator[DiffRow]:
    if holder.node and holder.node.expected is not ABSENT:
        for node in only_in_a.get(holder.node.path, ()):
            yield DiffRow(None, holder.depth + 1, (_ABSENT, _ABSENT), style=style, in_a=node)

"""Sets a case's fields and whole outputs side by side, with nothing cut."""

from collections import Counter
from typing import NamedTuple

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.results import RANK, CaseResult, FieldChange, FieldValues
from evaltui.model.display import Highlighted, Look, count, highlighted, join, visible_lines
from evaltui.model.paths import label
from evaltui.model.reasons import Trait, any_has, in_words
from evaltui.model.values import ABSENT, Json, is_branch, to_json
from evaltui.scoring.cases import Attempt, worst
from evaltui.scoring.text.highlight import highlight
from evaltui.scoring.tree import Node
from evaltui.scoring.verdicts import EQUAL
from evaltui.views.diff.case_view import is_conversation, transcript_of
from evaltui.views.diff.rows import (
    VERDICT_LOOKS,
    Style,
    in_quotes,
    revealed,
    with_answers_highlighted,
)
from evaltui.views.diff.transcript import Transcript
from evaltui.views.evidence import Exhibit, ShownQuestion, question_of, sections
from evaltui.views.phrases import NOTHING
from evaltui.views.wording import Wording, wording_of

_Nodes = dict[tuple[str, int], Node]


class Cells(NamedTuple):
    """One value in the truth, in A and in B."""

    expected: Highlighted
    a: Highlighted
    b: Highlighted


class Side(NamedTuple):
    """The expected value, or what one run gave."""

    title: str
    value: Highlighted
    why: str = ""


class FieldSides(NamedTuple):
    """One field in the truth and in each run."""

    field: FieldChange
    name: str
    has_status: bool
    sides: list[Side]


class SideBySide(NamedTuple):
    """All that a page shows of a case."""

    result: CaseResult  # which holds these very fields
    question: ShownQuestion | None
    moved: list[FieldSides]
    unmoved: list[FieldSides]
    unmoved_title: str
    whole: list[Side]
    exhibits: list[Exhibit]
    transcript: Transcript | None
    is_conversation: bool  # else the transcript has only calls


def side_by_side(detail: CaseDetail) -> SideBySide:
    """Return a case's fields, its whole outputs and its input."""
    words = wording_of(detail.result)
    moved: list[FieldSides] = []
    unmoved: list[FieldSides] = []
    for field, cells in field_cells(detail):
        # With no baseline, a field that is not scored is neither right nor wrong.
        has_status = bool(field.fingerprint) or not detail.result.is_alone
        one = FieldSides(field, label(field.path), has_status, _sides(cells, words, field))
        (moved if field.fingerprint else unmoved).append(one)
    title = words.unmoved_fields.format(
        fields=count(len(unmoved), "field"), are="is" if len(unmoved) == 1 else "are"
    )
    in_b = worst(detail.b) if detail.b else None
    transcript = transcript_of(detail, in_b, Style())
    has_turns = transcript is not None and is_conversation(detail, in_b)
    # A transcript shows one repeat, and no expected value.
    says_all = has_turns and detail.expected is ABSENT and max(len(detail.a), len(detail.b)) == 1
    whole = [] if says_all else _sides(_whole_cells(detail), words)
    exhibits = list(sections(detail))
    return SideBySide(
        detail.result,
        question_of(detail),
        moved,
        unmoved,
        title,
        whole,
        exhibits,
        transcript,
        has_turns,
    )


def _sides(cells: Cells, words: Wording, field: FieldChange | None = None) -> list[Side]:
    results = (field.a, field.b) if field else (None, None)
    whys = [f"{r.verdict}: {in_words(r.reasons)}" if r and r.reasons else "" for r in results]
    runs = len(words.run_titles)
    outputs = map(Side, words.run_titles, cells[-runs:], whys[-runs:])
    return [Side("Expected", cells.expected), *outputs]


def field_cells(detail: CaseDetail) -> list[tuple[FieldChange, Cells]]:
    """Return the fields, the worst first.

    The expected value is highlighted against B or, where B has it right, against A.
    """
    in_a, in_b = _nodes(detail.a), _nodes(detail.b)
    rows = [
        (field, _cells(field, values, in_a, in_b))
        for field, values in zip(detail.result.fields, detail.values, strict=True)
    ]
    return sorted(rows, key=lambda row: RANK[row[0].change])


def _nodes(attempts: list[Attempt]) -> _Nodes:
    """Index nodes by path and by the very value they hold, as repeats and extras share paths."""
    trees = (one.tree for one in attempts if one.tree)
    return {(node.path, id(node.actual)): node for tree in trees for node in tree.differences}


def _cells(field: FieldChange, values: FieldValues, in_a: _Nodes, in_b: _Nodes) -> Cells:
    expected, sides = _value(values.expected), []
    for nodes, value, result in ((in_a, values.a, field.a), (in_b, values.b, field.b)):
        node = nodes.get((field.key, id(value)))
        if result.verdict is None:
            sides.append(highlighted("(no output)", Look.FAINT))
        elif node is None or values.is_container:
            sides.append(_value(value))
        else:
            expected, own = _differences(node)
            for other in node.other_answers:
                expected = join(
                    expected, highlighted("\nor ", Look.FAINT), _value(other, Look.FAINT)
                )
            sides.append(own)
    return Cells(expected, *sides)


def _differences(node: Node) -> tuple[Highlighted, Highlighted]:
    judgement, values = node.judgement, (node.expected, node.actual)
    if node.scored and (judgement.answers.expected or judgement.answers.actual):
        left, right = _answers_in_place(node)
        return left, right
    if node.scored and judgement is not EQUAL and all(type(v) is str and v for v in values):
        accents = any_has(judgement.reasons, Trait.COMBINES_ACCENTS)
        left, right = (revealed(side, accents=accents) for side in highlight(*values, judgement))
        return in_quotes(left), in_quotes(right)
    look = VERDICT_LOOKS[judgement.verdict] if node.scored else Look.PLAIN
    return _value(node.expected, look), _value(node.actual, look)


def _answers_in_place(node: Node) -> list[Highlighted]:
    """Highlight the answer where it stands in a reply or a worked solution."""
    cells = with_answers_highlighted(node, VERDICT_LOOKS[node.judgement.verdict], fold=False)
    return [
        in_quotes(cell) if type(value) is str else cell
        for value, cell in zip((node.expected, node.actual), cells, strict=True)
    ]


def _value(value: Json, look: Look = Look.PLAIN) -> Highlighted:
    if value is ABSENT:
        return highlighted(NOTHING, Look.FAINT)
    if type(value) is str and value:
        return in_quotes(highlighted(visible_lines(value), look))
    return highlighted(visible_lines(to_json(value, indent=2 if is_branch(value) else None)), look)


def _whole_cells(detail: CaseDetail) -> Cells:
    expected = _value(detail.expected)
    if detail.expected is ABSENT:
        expected = highlighted("(none is given)", Look.FAINT)
    return Cells(expected, _outputs(detail.a), _outputs(detail.b))


def _outputs(attempts: list[Attempt]) -> Highlighted:
    """Give each different output once, with how many repeats gave it."""
    if len(attempts) < 2:
        return _output(attempts[0]) if attempts else highlighted("(lacks this case)", Look.FAINT)
    outputs = list(map(_output, attempts))
    times = Counter(output.text for output in outputs)
    parts = []
    for text, output in {output.text: output for output in outputs}.items():
        note = f"{times[text]} of {len(attempts)} repeats:\n"
        parts += [highlighted("\n\n"), highlighted(note, Look.FAINT), output]
    return join(*parts[1:])


def _output(attempt: Attempt) -> Highlighted:
    if attempt.failure is None:
        return _value(attempt.value)
    heading = highlighted(visible_lines(attempt.failure), Look.REAL)
    if (at := attempt.breaks_at) is None:
        return heading
    raw = attempt.record.output
    before, after = (highlighted(visible_lines(text)) for text in ("\n\n" + raw[:at], raw[at:]))
    return join(heading, before, highlighted("◀ breaks here ", Look.REAL), after)

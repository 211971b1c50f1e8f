"""Shows conversations as transcripts, under an outline of the tool calls that differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby

from rapidfuzz.distance import Prefix

from evaltui.comparison.calls import (
    ArgumentChange,
    Change,
    Pair,
    align,
    argument_changes,
    changes_of,
    describe,
)
from evaltui.model.conversation import SYSTEM_ROLES, Call, Step, Turn
from evaltui.model.display import (
    Highlighted,
    Look,
    count,
    highlighted,
    join,
    shorten,
    visible,
    visible_lines,
)
from evaltui.model.values import ABSENT, Json, equal, to_json
from evaltui.scoring.text.align import hunks
from evaltui.views.diff.rows import Block, DiffRow, Style, level
from evaltui.views.phrases import value_text

_BLANK = highlighted("")
_WORD = re.compile(r"\S+\s*|\s+")
# Characters that are shown whole: of a result, a system prompt, and a value in the outline.
_SHORT_RESULT, _SHORT_PROMPT, _SHORT_VALUE = 60, 200, 64
_MOST_VALUES = 4  # of one argument, in the outline


@dataclass(eq=False)
class StepRow(DiffRow):
    """A turn, or a call with its result. A wide one shows one run alone."""

    pair: Pair = Pair(None, None)  # noqa: RUF009

    @property
    def sign(self) -> str:
        a, b, change = self.pair
        if change is None:
            return " "
        return "-" if b is None else "+" if a is None else "!"

    @property
    def summary(self) -> str:
        """Return how its call differs, or nothing."""
        return visible(describe(changes_of(self.pair)))

    @cached_property
    def blocks(self) -> list[Block]:
        if self.fixed:
            return [Block(*self.fixed)]
        a, b, _ = self.pair
        if self.is_wide:
            a, b = b, None
        if isinstance(a, Turn) and isinstance(b, Turn) and _is_other_prompt(self.pair):
            left, right = _words_apart(visible_lines(a.text), visible_lines(b.text))
            return level(join(_role(a), left), join(_role(b), right), self.style.fold)
        blocks = [Block(self._step(a, b), self._step(b, a))]
        left, right = (_result(step, fold=self.style.fold) for step in (a, b))
        return [*blocks, Block(left, right)] if left.text or right.text else blocks

    def _step(self, step: Step | None, other: Step | None) -> Highlighted:
        if isinstance(step, Call):
            if isinstance(other, Call):
                return _call(step, other, fold=self.style.fold and bool(self.pair.change))
            return _call(step, step, Look.REAL if self.pair.change else Look.KEY)
        return _turn(step, fold=self.style.fold) if step else _BLANK


class Transcript:
    """B's steps, set against A's unless there is no A."""

    def __init__(self, a: Sequence[Step] | None, b: Sequence[Step], style: Style) -> None:
        self.is_alone = a is None
        self._pairs = [Pair(None, step) for step in b] if a is None else align(a, b)
        self._sizes = [sum(isinstance(step, Call) for step in own) for own in (a or (), b)]
        self.steps = [
            StepRow(None, style=style, is_wide=self.is_alone, pair=pair) for pair in self._pairs
        ]
        # A call that moved has a row in each run, and is listed once.
        self.outline = [
            StepRow(None, fixed=(_entry(pair), _BLANK), is_wide=True, pair=pair)
            for pair in self._pairs
            if pair.change and (pair.b or pair.change is not Change.MOVED)
        ]

    @property
    def heading(self) -> str:
        """Return how many calls there are, and how many differ."""
        in_a, in_b = self._sizes
        if self.is_alone:
            return f"{count(in_b, 'tool call')}."
        differing = f"{len(self.outline):,} differing" if self.outline else "none differing"
        prompt = " The system prompt differs." if any(map(_is_other_prompt, self._pairs)) else ""
        return f"{count(in_a, 'tool call')} in A and {in_b:,} in B, {differing}.{prompt}"

    @property
    def outline_rows(self) -> list[DiffRow]:
        return [_title(self.heading), *self.outline]

    @property
    def rows(self) -> list[DiffRow]:
        return [*self.outline_rows, _title(""), *self.steps]

    @property
    def stops(self) -> list[StepRow]:
        """Return the calls and prompts that differ. Wording counts only if no call does."""
        if self.is_alone:
            return [row for row in self.steps if isinstance(row.pair.b, Call)]
        if self.outline:
            return [row for row in self.steps if row.pair.change or _is_other_prompt(row.pair)]
        return [row for row in self.steps if row.pair.a != row.pair.b]

    def outline_lines(self, most: int | None = None) -> list[str]:
        """Return the outline as text, with only the last `most` calls."""
        rows = self.outline[-most:] if most else self.outline
        lines = [self.heading]
        if left_out := len(self.outline) - len(rows):
            lines.append(f"⋯ {count(left_out, 'earlier call')}")
        for row in rows:
            lines += f"{row.sign} {row.blocks[0].left.text}".split("\n")
        return lines

    def step_lines(self) -> Iterator[str]:
        """Yield a line for each step, after the run that has it, or `=` for both."""
        for row in self.steps:
            left, right = (
                " ".join(" ".join(block.sides[side].text for block in row.blocks).split())
                for side in (0, 1)
            )
            if self.is_alone or row.pair.a == row.pair.b:
                yield left if self.is_alone else f"= {left}"
            else:
                yield from (f"{run} {text}" for run, text in (("A", left), ("B", right)) if text)


def transcript_text(steps: Sequence[Step]) -> str:
    """Return a conversation as plain text, whole but for a long system prompt."""
    paragraphs = []
    for step in steps:
        if isinstance(step, Call):
            texts = (_call(step, step).text, _result(step, fold=False).text)
            paragraphs.append("\n".join(filter(None, texts)))
        elif is_long_prompt(step):
            paragraphs.append(_turn(step, fold=True).text)
        else:
            paragraphs.append(f"{step.role}: {step.text}")
    return "\n\n".join(paragraphs)


def is_long_prompt(turn: Turn) -> bool:
    """Whether it is a system prompt that a transcript folds."""
    return turn.role in SYSTEM_ROLES and len(turn.text) > _SHORT_PROMPT


def _is_other_prompt(pair: Pair) -> bool:
    step = pair.a or pair.b
    return isinstance(step, Turn) and step.role in SYSTEM_ROLES and pair.a != pair.b


def _title(text: str) -> DiffRow:
    return DiffRow(None, fixed=(_faint(text), _BLANK), is_wide=True)


def _faint(text: str) -> Highlighted:
    return highlighted(text, Look.FAINT)


def _role(turn: Turn) -> Highlighted:
    return highlighted(f"{visible(turn.role)}: ", Look.KEY)


def _turn(turn: Turn, *, fold: bool) -> Highlighted:
    if fold and is_long_prompt(turn):
        return join(_role(turn), _faint(f"⋯ {len(turn.text):,} characters"))
    return join(_role(turn), highlighted(visible_lines(turn.text.strip())))


def _result(step: Step | None, *, fold: bool) -> Highlighted:
    """Return what a call returned. A failure is folded later, as it says what went wrong."""
    if not isinstance(step, Call) or not (step.result or step.has_failed):
        return _BLANK
    text, most = step.result or "", _SHORT_RESULT * (3 if step.has_failed else 1)
    if fold and len(text) > most:
        text = f"{' '.join(text[: most // 2].split())} ⋯ {len(text):,} characters"
    arrow = highlighted("→ failed: ", Look.DOUBT) if step.has_failed else _faint("→ ")
    return join(arrow, _faint(visible_lines(text)))


def _call(call: Call, other: Call, look: Look = Look.KEY, *, fold: bool = False) -> Highlighted:
    """Return `name(key: value)`, with what `other` has otherwise highlighted."""
    own, others = call.arguments, other.arguments
    if type(own) is not dict:
        parts = [_value(own, others)]
    else:
        others = others if type(others) is dict else {}
        # Both sides take one order, whatever order their logs have.
        keys = [key for key in sorted(own) if not (fold and _agree(own, others, key))]
        parts = [
            join(_faint(f"{visible(key)}: "), _value(own[key], others.get(key, ABSENT)))
            for key in keys
        ]
        if same := len(own) - len(keys):
            parts.append(_faint(f"⋯ {same:,} the same"))
    return join(highlighted(visible(call.name), look), _listed("(", parts, ")"))


def _agree(own: Json, others: Json, key: str) -> bool:
    return equal(own[key], others.get(key, ABSENT))


def _value(value: Json, other: Json) -> Highlighted:
    if equal(value, other):
        return highlighted(visible(to_json(value)))
    if type(value) is type(other) is dict:
        members = [
            join(highlighted(f"{visible(to_json(key))}: "), _value(own, other.get(key, ABSENT)))
            for key, own in value.items()
        ]
        return _listed("{", members, "}")
    if type(value) is type(other) is list:
        others = [*other, *[ABSENT] * len(value)]
        return _listed("[", list(map(_value, value, others)), "]")
    return _words_apart(visible(to_json(value)), visible(to_json(other)))[0]


def _listed(opening: str, parts: list[Highlighted], closing: str) -> Highlighted:
    separated = [piece for part in parts for piece in (highlighted(", "), part)]
    return join(highlighted(opening), *separated[1:], highlighted(closing))


def _words_apart(*texts: str) -> list[Highlighted]:
    """Return two texts, with the words highlighted that the other lacks."""
    cells = list(map(highlighted, texts))
    words = [_WORD.findall(text) for text in texts]
    offsets = [list(accumulate(map(len, own), initial=0)) for own in words]
    for hunk in hunks(*words):
        for cell, at, (first, last) in zip(cells, offsets, (hunk[:2], hunk[2:]), strict=True):
            cell.looks[at[first] : at[last]] = bytes([Look.REAL]) * (at[last] - at[first])
    return cells


def _entry(pair: Pair) -> Highlighted:
    """Return a call's place in the outline: its name, and then each argument from A to B."""
    a, b, change = pair
    call = b or a
    assert isinstance(call, Call)
    name = highlighted(visible(call.name), Look.KEY)
    if change is not Change.ARGUMENTS or not isinstance(a, Call):
        whole = _call(call, call).text.removeprefix(name.text)
        words = "dropped" if b is None else "added" if a is None else change
        words = "moved" if change is Change.MOVED else words
        return join(name, highlighted(f"{shorten(whole, _SHORT_VALUE)} "), _faint(f" {words}"))
    changes = argument_changes(a.arguments, call.arguments)
    lines = [_argument(list(own)) for _, own in groupby(changes, lambda one: one.path[:1])]
    if failed := " and ".join(run for run, one in (("A", a), ("B", call)) if one.has_failed):
        name = join(name, _faint(f" (failed in {failed})"))
    return join(name, *(join(highlighted("\n  " if lines[1:] else "  "), line) for line in lines))


def _argument(changes: list[ArgumentChange]) -> Highlighted:
    """Return the changes in one argument. Only the first repeats the argument's name."""
    parts = []
    for number, (path, a, b) in enumerate(changes[:_MOST_VALUES]):
        where = f", /{'/'.join(path[1:])}" if number else "/".join(path) or "arguments"
        old, new = _from_where_they_part(visible(value_text(a)), visible(value_text(b)))
        parts += [highlighted(f"{visible(where)}: "), old, _faint(" → "), new]
    if more := changes[_MOST_VALUES:]:
        parts.append(_faint(f", and {len(more):,} more"))
    return join(*parts)


def _from_where_they_part(a: str, b: str) -> list[Highlighted]:
    start = Prefix.similarity(a, b) - _SHORT_VALUE // 4
    if start > 0 and max(len(a), len(b)) > _SHORT_VALUE:
        a, b = f"…{a[start:]}", f"…{b[start:]}"
    return _words_apart(shorten(a, _SHORT_VALUE), shorten(b, _SHORT_VALUE))

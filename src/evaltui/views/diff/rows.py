"""Lays a tree out as rows of expected and actual JSON, level with each other."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from evaltui.model.display import (
    HIDDEN,
    Highlighted,
    Look,
    count,
    cut,
    escape,
    highlighted,
    join,
    shorten,
    visible,
)
from evaltui.model.paths import parent
from evaltui.model.reasons import EXACT, NOISE, UNSURE, WRONG, Trait, any_has, in_words
from evaltui.model.values import ABSENT, CONTAINERS, Json, leaves, to_json, to_plain
from evaltui.rules.language.scripts import UNSPACED
from evaltui.scoring.text.align import Hunk, hunks
from evaltui.scoring.text.highlight import highlight
from evaltui.scoring.tree import Node
from evaltui.scoring.verdicts import EQUAL, Span
from evaltui.views.phrases import NOTHING

Cells = tuple[Highlighted, Highlighted]
# What follows a value on each side: a comma or nothing. None inside something that the side lacks.
Endings = tuple[str | None, ...]
VERDICT_LOOKS = {EXACT: Look.PLAIN, NOISE: Look.NOISE, UNSURE: Look.DOUBT, WRONG: Look.REAL}
_SIGNS = {EXACT: " ", NOISE: ".", UNSURE: "?", WRONG: "!"}
_SMALL_TREE = 14  # leaves: a tree this small is never folded
_SHORT_RUN = 3  # so few equal leaves are context, and stay
_LONG = 3_000  # characters
_MOST_OTHERS, _OTHER_LENGTH = 3, 40  # right answers beside the nearest, and characters of each
_CONTEXT = 6  # words kept on each side of a fold
_WORD = re.compile(rf"[^ {UNSPACED}]{{1,40}} *|[{UNSPACED}]{{1,2}} *| +")
_HIGHLIGHTED = re.compile(b"[%c-%c]+" % (Look.NOISE, Look.REAL))
_AROUND_ANSWER = 40  # characters that stay on each side of the answer
# Hidden characters, unusual spaces and combining accents. It is searched far faster on its own.
_ODD = re.compile(HIDDEN.pattern[:-1] + "\xa0\u1680\u2000-\u200a\u202f\u205f\u3000\u0300-\u036f]")
_UNSEEN = re.compile(rf"{_ODD.pattern}|  +|^ | \Z")


class Block(NamedTuple):
    """A stretch of a row in which the two sides start level."""

    left: Highlighted
    right: Highlighted
    is_fold: bool = False  # it stands for text that is the same on both sides

    @property
    def sides(self) -> Cells:
        return self.left, self.right


@dataclass(frozen=True)
class Style:
    """How a diff is to be laid out."""

    fold: bool = True
    normalized: bool = False
    with_a: bool = False  # A gets a column between the expected value and B
    keep: frozenset[str] = frozenset()  # expected paths that are never folded away


@dataclass(eq=False)
class DiffRow:
    """One field, bracket or fold. Its text is worked out when it is first shown."""

    node: Node | None
    depth: int = 0
    fixed: Cells | None = None
    endings: Endings = ("", "")
    style: Style = Style()
    in_a: Node | None = None  # the same field in A's tree, where A has a column of its own
    fixed_in_a: Highlighted | None = None
    is_wide: bool = False  # its left side runs across the columns

    @property
    def sign(self) -> str:
        """Return the character in the gutter: `!` wrong, `?` unsure, `.` noise, and so on."""
        if (node := self.node) is None:
            return " "
        if not node.scored:
            return "~"
        if node.judgement.verdict is WRONG and (node.actual is ABSENT or node.expected is ABSENT):
            return "-" if node.actual is ABSENT else "+"
        return _SIGNS[node.judgement.verdict]

    @property
    def is_long(self) -> bool:
        """Whether it takes long to work out and to wrap."""
        if self.in_a and self.fixed_in_a is None and _is_long(self.in_a.actual):
            return True
        if self.fixed or self.node is None:
            return any(len(side.text) > _LONG for side in self.fixed or ())
        return _is_long(self.node.expected) or _is_long(self.node.actual)

    @cached_property
    def blocks(self) -> list[Block]:
        """Return the two sides, cut where a long equal stretch lets them draw level again."""
        if self.fixed:
            return [Block(*self.fixed)]
        assert self.node is not None
        values = (self.node.expected, self.node.actual)
        left, right = (
            _member(self.node, value, body, ending)
            for value, body, ending in zip(
                values, self._bodies(self.node), self.endings, strict=True
            )
        )
        left = join(left, _other_answers(self.node))
        return level(left, right, self.style.fold) if len(left.text) > 150 else [Block(left, right)]

    @cached_property
    def cells_in_a(self) -> list[Highlighted]:
        """Return A's value, highlighted against the expected one as B's is."""
        if self.fixed_in_a is not None or self.in_a is None:
            return [self.fixed_in_a or highlighted("")]
        return [block.right for block in DiffRow(self.in_a, style=self.style).blocks]

    def plain_values(self) -> tuple[str, str]:
        """Return its two values on one line each, with `⋯` for what is folded, and no key."""
        assert self.node is not None
        left, right = (
            "".join("⋯ " if block.is_fold else block.sides[side].text for block in self.blocks)
            .replace("\n", "")
            .removeprefix(_key(self.node).text)
            .removesuffix(",")
            for side in (0, 1)
        )
        return left, right

    def _bodies(self, node: Node) -> list[Highlighted]:
        judgement = node.judgement
        look = VERDICT_LOOKS[judgement.verdict] if node.scored else Look.FAINT
        values = (node.expected, node.actual)
        if node.scored and (judgement.answers.expected or judgement.answers.actual):
            cells = with_answers_highlighted(node, look, fold=self.style.fold)
            return [
                in_quotes(revealed(cell)) if type(value) is str else cell
                for value, cell in zip(values, cells, strict=True)
            ]
        if all(type(v) is str and v for v in values) and judgement is not EQUAL and node.scored:
            sides = highlight(*values, judgement, normalized=self.style.normalized)
            accents = any_has(judgement.reasons, Trait.COMBINES_ACCENTS)
            return [in_quotes(revealed(side, accents=accents)) for side in sides]
        return [_whole(value, look) for value in values]


def _is_long(value: Json) -> bool:
    return len(value) > _LONG if type(value) is str else type(value) in CONTAINERS


def _key(node: Node) -> Highlighted:
    return highlighted("" if node.name is None else f'"{visible(node.name)}": ', Look.KEY)


def _member(node: Node, value: Json, body: Highlighted, ending: str | None) -> Highlighted:
    if ending is None:
        return highlighted("")
    return body if value is ABSENT else join(_key(node), body, highlighted(ending, Look.FAINT))


def _other_answers(node: Node) -> Highlighted:
    """Return the right answers that stand beside the nearest one."""
    if not (others := node.other_answers):
        return highlighted("")
    shown = [shorten(visible(to_json(other)), _OTHER_LENGTH) for other in others[:_MOST_OTHERS]]
    if len(others) > _MOST_OTHERS:
        shown.append(f"{len(others) - _MOST_OTHERS} more")
    return highlighted("  or " + " or ".join(shown), Look.FAINT)


def in_quotes(text: Highlighted) -> Highlighted:
    return join(highlighted('"', Look.FAINT), text, highlighted('"', Look.FAINT))


def _whole(value: Json, look: Look) -> Highlighted:
    if value is ABSENT:
        return highlighted(NOTHING, Look.FAINT)
    if type(value) is str and value:
        return in_quotes(revealed(highlighted(value, look)))
    return highlighted(visible(to_json(value)), look)


def level(left: Highlighted, right: Highlighted, fold: bool) -> list[Block]:
    """Cut two texts where a long equal stretch lets them draw level, and fold that if asked."""
    (ones, at), (others, other_at) = _words(left, "<"), _words(right, ">")
    blocks: list[Block] = []
    i = j = done_left = done_right = 0
    for hunk in (*hunks(ones, others), Hunk(len(ones), len(ones), len(others), len(others))):
        if (length := hunk.left_start - i) > 4 * _CONTEXT:
            start, end = at[i + _CONTEXT], at[i + length - _CONTEXT]
            other_start, other_end = other_at[j + _CONTEXT], other_at[j + length - _CONTEXT]
            blocks.append(Block(cut(left, done_left, start), cut(right, done_right, other_start)))
            done_left, done_right = (end, other_end) if fold else (start, other_start)
            if fold:
                note = highlighted(f"⋯ {end - start:,} characters the same", Look.FAINT)
                blocks.append(Block(note, note, is_fold=True))
        i, j = hunk.left_end, hunk.right_end
    return [*blocks, Block(cut(left, done_left, None), cut(right, done_right, None))]


def _words(cell: Highlighted, side: str) -> tuple[list[str], list[int]]:
    """Return the words and their offsets. A highlighted word is made unlike any other."""
    words = [word[0] for word in _WORD.finditer(cell.text)]  # findall would hold up the screen
    offsets = list(accumulate(map(len, words), initial=0))
    for run in _HIGHLIGHTED.finditer(cell.looks):
        for n in range(bisect_right(offsets, run.start()) - 1, bisect_left(offsets, run.end())):
            words[n] = f"\0{side}"
    return words, offsets


def tree_rows(root: Node, style: Style) -> list[DiffRow]:
    """Return the rows of a tree. In a large one, equal parts are folded if the style says so."""
    folds = (
        style.fold and sum(1 for _ in islice(leaves(root.expected), _SMALL_TREE + 1)) > _SMALL_TREE
    )
    paths = set(style.keep if folds else ())
    kept = set(paths)
    while paths := {parent(path) for path in paths} - kept:  # and all that hold them
        kept |= paths
    return list(_rows(root, 0, ("", ""), style, kept if folds else None))


def _rows(
    node: Node, depth: int, endings: Endings, style: Style, kept: set[str] | None
) -> Iterator[DiffRow]:
    parts = node.parts()
    if not parts:
        yield DiffRow(node, depth, None, endings, style)
        return
    kind, brackets, noun = (list, "[]", "item") if parts[0].name is None else (dict, "{}", "field")
    is_open = [type(value) is kind and bool(value) for value in (node.expected, node.actual)]
    yield DiffRow(node, depth, _opening(node, brackets[0], is_open, endings))
    backwards = range(len(parts) - 1, -1, -1)
    last_left, last_right = (
        next((n for n in backwards if getattr(parts[n], side) is not ABSENT), -1)
        for side in ("expected", "actual")
    )
    on_left, on_right = (("", ",") if shown else (None, None) for shown in is_open)
    hidden = _foldable(parts, kept) if kept is not None else {}
    index = 0
    while index < len(parts):
        part, inner = parts[index], (on_left[index < last_left], on_right[index < last_right])
        if run := hidden.get(index):
            note = highlighted(f"⋯ {count(run, noun)} the same", Look.FAINT)
            yield DiffRow(None, depth + 1, (note, note))
        elif part.children is None and type(part.expected) not in CONTAINERS:
            yield DiffRow(part, depth + 1, None, inner, style)
        else:
            yield from _rows(part, depth + 1, inner, style, kept)
        index += run or 1
    left, right = (
        highlighted(f"{brackets[1]}{ending}" if shown else "", Look.FAINT)
        for shown, ending in zip(is_open, endings, strict=True)
    )
    yield DiffRow(None, depth, (left, right))


def _opening(node: Node, bracket: str, is_open: list[bool], endings: Endings) -> Cells:
    look = VERDICT_LOOKS[node.judgement.verdict]
    left, right = (
        _member(node, value, highlighted(bracket, Look.FAINT), "")
        if shown
        else _member(node, value, _whole(value, look), ending)
        for value, shown, ending in zip((node.expected, node.actual), is_open, endings, strict=True)
    )
    if node.judgement.reasons and is_open[1]:
        right = join(right, highlighted(f"  ({in_words(node.judgement.reasons)})", look))
    return join(left, _other_answers(node)), right


def opening_of_actual(node: Node, *, is_open: bool) -> Highlighted:
    """Return what opens the output's list or object, or the whole value if it stays closed."""
    bracket = "[" if type(node.actual) is list else "{"
    return _opening(node, bracket, [True, is_open], ("", ""))[1]


def _foldable(parts: list[Node], kept: set[str]) -> dict[int, int]:
    """Return where each long run of equal parts starts, and its length."""
    runs: dict[int, int] = {}
    start = size = 0
    for index, part in enumerate([*parts, None]):
        if part and part.path not in kept and all(n.judgement is EQUAL for n in part.walk()):
            size += sum(1 for _ in islice(leaves(part.expected), _SHORT_RUN + 1))
            continue
        if size > _SHORT_RUN:
            runs[start] = index - start
        start, size = index + 1, 0
    return runs


def text_rows(left: Json, right: Highlighted) -> list[DiffRow]:
    """Return a value beside something that is none: an error, or a reply that did not parse."""
    lines = to_json(left, indent=2).split("\n")
    return [DiffRow(None, 0, (highlighted("\n".join(map(visible, lines))), right))]


def revealed(cell: Highlighted, *, accents: bool = False) -> Highlighted:
    """Write hidden characters as escapes, and odd spaces too where they are the difference."""
    text = cell.text
    if not (_ODD.search(text) or "  " in text or " " in (text[:1], text[-1:])):
        return cell
    parts, done = [], 0
    for match in _UNSEEN.finditer(cell.text):
        text, (start, end) = match[0], match.span()
        looks = cell.looks[start:end]
        if text[0] == " ":
            if not any(looks):
                continue
            new = Highlighted("·" * len(text), looks)
        elif HIDDEN.match(text) or (looks[0] and (accents or text.isspace())):
            line_break = text if text == "\n" else ""
            new = highlighted(escape(text) + line_break, Look(looks[0] or Look.FAINT))
        else:
            continue
        parts += [cut(cell, done, start), new]
        done = end
    return join(*parts, cut(cell, done, None)) if parts else cell


def with_answers_highlighted(node: Node, look: Look, *, fold: bool) -> list[Highlighted]:
    """Fold the rest of a reply, unless the answer is in doubt: then the reason lies in the rest."""
    judgement = node.judgement
    texts = [to_plain(node.expected), to_plain(node.actual)]
    spans = [judgement.answers.expected, judgement.answers.actual]
    parts = [text[slice(*span or (None,))] for text, span in zip(texts, spans, strict=True)]
    cores = [
        highlighted(part, look if span else Look.PLAIN)
        for part, span in zip(parts, spans, strict=True)
    ]
    if judgement.findings and not all(spans):  # the side that is whole shows where it differs
        found = highlight(parts[0], parts[1], judgement)
        cores = [core if span else own for core, span, own in zip(cores, spans, found, strict=True)]
    folds = fold and judgement.verdict is not UNSURE
    return [_around(*side, folds) for side in zip(texts, spans, cores, strict=True)]


def _around(text: str, span: Span | None, core: Highlighted, fold: bool) -> Highlighted:
    if span is None:
        return core
    before, after = text[: span[0]], text[span[1] :]
    if fold and len(before) > 2 * _AROUND_ANSWER:
        before = f"⋯ {len(before) - _AROUND_ANSWER:,} characters ⋯ {before[-_AROUND_ANSWER:]}"
    if fold and len(after) > 2 * _AROUND_ANSWER:
        after = f"{after[:_AROUND_ANSWER]} ⋯ {len(after) - _AROUND_ANSWER:,} characters ⋯"
    return join(highlighted(before, Look.FAINT), core, highlighted(after, Look.FAINT))

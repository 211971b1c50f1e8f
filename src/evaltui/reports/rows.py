"""A tree as rows of expected and actual JSON, level with each other. Every display uses these."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from evaltui.model.display import HIDDEN, count, escape, visible
from evaltui.model.values import ABSENT, Json, is_branch, leaves, to_json
from evaltui.scoring.text.align import hunks
from evaltui.scoring.text.highlight import PIECE, Look, Marked, highlight
from evaltui.scoring.tree import Node
from evaltui.scoring.verdicts import EQUAL, EXACT, NOISE, UNSURE, WRONG

Pair = tuple[Marked, Marked]
_LOOKS = {EXACT: Look.PLAIN, NOISE: Look.NOISE, UNSURE: Look.DOUBT, WRONG: Look.REAL}
_MARKS = {EXACT: " ", NOISE: ".", UNSURE: "?", WRONG: "!"}
_SMALL_TREE = 14  # leaves: a tree this small is never folded
_SHORT_RUN = 3  # so few equal leaves are context, and stay
_CONTEXT = 10  # pieces of text, spaces included, kept on each side of a fold
_UNSEEN = re.compile(rf"{HIDDEN.pattern}|[^\S ]|[\u0300-\u036f]| +")


def marked(text: str, look: Look = Look.PLAIN) -> Marked:
    return Marked(text, bytearray([look]) * len(text))


def join(*parts: Marked) -> Marked:
    return Marked("".join(p.text for p in parts), bytearray().join(p.looks for p in parts))


def cut(cell: Marked, start: int, end: int | None) -> Marked:
    return Marked(cell.text[start:end], cell.looks[start:end])


def segments(cell: Marked) -> list[tuple[str, Look]]:
    runs = re.finditer(rb"(?s)(.)\1*+", cell.looks)
    return [(cell.text[run.start() : run.end()], Look(run[1][0])) for run in runs]


def revealed(cell: Marked, *, accents: bool = False) -> Marked:
    """Hidden characters become escapes. So do odd spaces, where they are the difference."""
    parts, done = [], 0
    for match in _UNSEEN.finditer(cell.text):
        text, (start, end) = match[0], match.span()
        looks = cell.looks[start:end]
        if text[0] == " ":
            at_edge = start == 0 or end == len(cell.text)
            if not any(looks) or not (len(text) > 1 or at_edge):
                continue
            new = Marked("·" * len(text), looks)
        elif HIDDEN.match(text) or (looks[0] and (accents or text.isspace())):
            new = marked(escape(text) + "\n" * (text == "\n"), Look(looks[0] or Look.FAINT))
        else:
            continue
        parts += [cut(cell, done, start), new]
        done = end
    return join(*parts, cut(cell, done, None)) if parts else cell


@dataclass(frozen=True)
class Style:
    fold: bool = True
    normalized: bool = False
    keep: frozenset[str] = frozenset()  # expected paths that are never folded away


@dataclass(eq=False)
class Row:
    """One field, bracket or fold. Its text is worked out when it is first shown."""

    node: Node | None
    depth: int = 0
    fixed: Pair | None = None
    commas: tuple[bool, bool] = (False, False)
    style: Style = Style()

    @property
    def mark(self) -> str:
        if (node := self.node) is None:
            return " "
        if not node.scored:
            return "~"
        if node.judgement.verdict is WRONG and (node.actual is ABSENT or node.expected is ABSENT):
            return "-" if node.actual is ABSENT else "+"
        return _MARKS[node.judgement.verdict]

    @cached_property
    def blocks(self) -> list[Pair]:
        """The two sides, cut where a long equal stretch lets them draw level again."""
        if self.fixed:
            return [self.fixed]
        assert self.node is not None
        values = (self.node.expected, self.node.actual)
        left, right = (
            join(_key(self.node), body, marked("," * comma, Look.FAINT))
            if value is not ABSENT
            else body
            for value, body, comma in zip(values, self._bodies(self.node), self.commas, strict=True)
        )
        return _level(left, right, self.style.fold) if len(left.text) > 150 else [(left, right)]

    def _bodies(self, node: Node) -> list[Marked]:
        judgement = node.judgement
        look = _LOOKS[judgement.verdict] if node.scored else Look.FAINT
        values = (node.expected, node.actual)
        if all(type(v) is str and v for v in values) and judgement is not EQUAL and node.scored:
            sides = highlight(*values, judgement, normalized=self.style.normalized)
            accents = "Unicode form" in judgement.reasons
            return [_quoted(revealed(side, accents=accents)) for side in sides]
        return [_whole(value, look) for value in values]


def _key(node: Node) -> Marked:
    return marked("" if node.name is None else f'"{visible(node.name)}": ', Look.KEY)


def _quoted(text: Marked) -> Marked:
    return join(marked('"', Look.FAINT), text, marked('"', Look.FAINT))


def _whole(value: Json, look: Look) -> Marked:
    if value is ABSENT:
        return marked("(absent)", Look.FAINT)
    if type(value) is str and value:
        return _quoted(revealed(marked(value, look)))
    return marked(visible(to_json(value)), look)


def _level(left: Marked, right: Marked, fold: bool) -> list[Pair]:
    ones, others = (list(PIECE.finditer(side.text)) for side in (left, right))
    keys = [
        [m[0] if side.looks[m.start()] not in _LOUD else f"{n}{m[0]}" for m in pieces]
        for n, (side, pieces) in enumerate(((left, ones), (right, others)))
    ]
    blocks: list[Pair] = []
    i = j = done_left = done_right = 0
    for hunk in (*hunks(*keys), (len(ones), len(ones), len(others), len(others))):
        spaces = [
            n
            for n in range(_CONTEXT, hunk[0] - i - _CONTEXT)
            if not keys[0][i + n].isascii() or keys[0][i + n] == " "
        ]
        if spaces and spaces[-1] - spaces[0] > 2 * _CONTEXT:
            first, last = spaces[0], spaces[-1]
            start, end = ones[i + first].end(), ones[i + last].end()
            other_start, other_end = others[j + first].end(), others[j + last].end()
            blocks.append((cut(left, done_left, start), cut(right, done_right, other_start)))
            done_left, done_right = (end, other_end) if fold else (start, other_start)
            if fold:
                note = marked(f"⋯ {end - start:,} characters the same", Look.FAINT)
                blocks.append((note, note))
        i, j = hunk[1], hunk[3]
    return [*blocks, (cut(left, done_left, None), cut(right, done_right, None))]


_LOUD = (Look.NOISE, Look.NEIGHBOUR, Look.DOUBT, Look.REAL)


def tree_rows(root: Node, style: Style) -> list[Row]:
    folds = (
        style.fold and sum(1 for _ in islice(leaves(root.expected), _SMALL_TREE + 1)) > _SMALL_TREE
    )
    kept = {
        path[:at]
        for path in style.keep
        for at in range(len(path) + 1)
        if path[at : at + 1] in ("", "/")
    }
    return list(_rows(root, 0, (False, False), style, kept if folds else None))


def _rows(
    node: Node, depth: int, commas: tuple[bool, bool], style: Style, kept: set[str] | None
) -> Iterator[Row]:
    parts = node.parts()
    if not parts:
        yield Row(node, depth, None, commas, style)
        return
    brackets = "[]" if parts[0].name is None else "{}"
    is_open = [
        is_branch(value) and (type(value) is list) == (brackets == "[]")
        for value in (node.expected, node.actual)
    ]
    yield Row(node, depth, _opening(node, brackets[0], is_open, commas))
    last = [
        max((n for n, part in enumerate(parts) if getattr(part, side) is not ABSENT), default=-1)
        for side in ("expected", "actual")
    ]
    hidden = _foldable(parts, kept) if kept is not None else {}
    index = 0
    while index < len(parts):
        if run := hidden.get(index):
            noun = "item" if brackets == "[]" else "field"
            note = marked(f"⋯ {count(run, noun)} the same", Look.FAINT)
            yield Row(None, depth + 1, (note, note))
        else:
            yield from _rows(
                parts[index], depth + 1, (index < last[0], index < last[1]), style, kept
            )
        index += run or 1
    left, right = (
        marked(brackets[1] + "," * comma if shown else "", Look.FAINT)
        for shown, comma in zip(is_open, commas, strict=True)
    )
    yield Row(None, depth, (left, right))


def _opening(node: Node, bracket: str, is_open: list[bool], commas: tuple[bool, bool]) -> Pair:
    look = _LOOKS[node.judgement.verdict]
    left, right = (
        join(_key(node), marked(bracket, Look.FAINT))
        if shown
        else _whole(value, look)
        if value is ABSENT
        else join(_key(node), _whole(value, look), marked("," * comma, Look.FAINT))
        for value, shown, comma in zip((node.expected, node.actual), is_open, commas, strict=True)
    )
    if node.judgement.reasons and is_open[1]:
        right = join(right, marked(f"  ({', '.join(node.judgement.reasons)})", look))
    return left, right


def _foldable(parts: list[Node], kept: set[str]) -> dict[int, int]:
    """Where each long run of equal parts starts, and its length."""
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


def text_rows(left: Json, right: Marked) -> list[Row]:
    """A value beside something that is not one: an error, or a reply that did not parse."""
    lines = to_json(left, indent=2).split("\n")
    return [Row(None, 0, (marked("\n".join(map(visible, lines))), right))]

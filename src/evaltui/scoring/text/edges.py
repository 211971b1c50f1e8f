"""One text lies whole inside the other: judges what stands before and after it."""

from itertools import accumulate

from evaltui.rules import stages
from evaltui.rules.differences import Containment, Edge
from evaltui.rules.field import Kind
from evaltui.rules.language.tokens import Token, Words, solid
from evaltui.rules.meaning.passages import ADDED_CLAUSE, TRIMMED_CLAUSE
from evaltui.rules.rule import Rule
from evaltui.scoring.text.normalizing import TextPair


def find_core(short: Words, long: Words) -> tuple[int, int] | None:
    """The range of `long` that has exactly the letters and digits of `short`."""
    keys = long.solid_keys
    needle, haystack = "".join(short.solid_keys), "".join(keys)
    if not needle or len(needle) >= len(haystack) or needle not in haystack:
        return None
    places = [index for index, token in enumerate(long.tokens) if token.kind != "soft"]
    bounds = {offset: n for n, offset in enumerate(accumulate(map(len, keys), initial=0))}
    at = -1
    for _ in range(50):
        if (at := haystack.find(needle, at + 1)) < 0:
            break
        if at in bounds and at + len(needle) in bounds:
            return places[bounds[at]], places[bounds[at + len(needle)] - 1] + 1
    return None


def judge_edges(
    pair: TextPair, tokens: list[Token], start: int, end: int
) -> list[tuple[Edge, Rule]]:
    """Each edge of the longer text with its rule; none, to judge them as any changed words."""
    is_added = len(pair.actual) > len(pair.expected)
    short, long = (pair.expected, pair.actual) if is_added else (pair.actual, pair.expected)
    before, after = solid(tokens[:start]), solid(tokens[end:])
    first, last = tokens[start], tokens[end - 1]
    head, tail = long[: first.start], long[last.end :]
    whole = Containment(
        short=short,
        long=long,
        is_added=is_added,
        core=tokens[start:end],
        head=head if before else None,
        tail=tail if after else None,
        settings=pair.settings,
    )
    edges = []
    if before:
        seam = long[before[-1].start : first.end]
        edges.append(Edge(before, head, seam, is_head=True, containment=whole))
    if after:
        seam = long[last.start : after[0].end]
        edges.append(Edge(after, tail, seam, is_head=False, containment=whole))
    rules, if_off = pair.settings.rules, ADDED_CLAUSE if is_added else TRIMMED_CLAUSE
    if rule := rules.first(whole, [stages.CONTAINMENT], if_off):
        return [(edge, rule) for edge in edges]
    if pair.settings.kind is not Kind.PASSAGE:
        return []
    return [(edge, rules.decide(edge, stages.EDGES, if_off)) for edge in edges]

"""Tells which of A's and B's extra list items are the same field."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from evaltui.comparison.field_status import agree
from evaltui.model.values import ABSENT, Json, identity
from evaltui.scoring.tree import Node, Tree

_MAX_LOOKALIKES = 30
FieldKey = tuple[str, int]


class Extras:
    """An extra list item has no expected path, so it is known by its value."""

    def __init__(self) -> None:
        self._values: dict[str, list[Json]] = defaultdict(list)
        self._numbers: dict[tuple[str, bytes], list[int]] = defaultdict(list)

    def keyed(self, tree: Tree) -> list[tuple[FieldKey, Node]]:
        taken: set[FieldKey] = set()
        unclaimed = {value: iter(list(numbers)) for value, numbers in self._numbers.items()}
        return [
            (self._claim(node, taken, unclaimed) if _is_extra_item(node) else (node.path, -1), node)
            for node in tree.differences
        ]

    def _claim(
        self, node: Node, taken: set[FieldKey], unclaimed: dict[tuple[str, bytes], Iterator[int]]
    ) -> FieldKey:
        values, own = self._values[node.path], (node.path, identity(node.actual))
        equal_ones = (n for n in unclaimed.get(own, ()) if (node.path, n) not in taken)
        alike = (
            n
            for n, value in enumerate(values)
            if (node.path, n) not in taken and agree(value, node.actual, node)
        )
        number = next(
            chain(equal_ones, alike if len(values) <= _MAX_LOOKALIKES else ()), len(values)
        )
        if number == len(values):
            values.append(node.actual)
            self._numbers[own].append(number)
        taken.add((node.path, number))
        return node.path, number


def _is_extra_item(node: Node) -> bool:
    return node.expected is ABSENT and "/+" in node.path

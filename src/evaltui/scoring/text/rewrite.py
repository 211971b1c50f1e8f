"""A normalization, and how a series of them is applied to two texts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from evaltui.scoring.verdicts import Span

Match = re.Match[str]
_LONG = 5_000


@dataclass(frozen=True)
class Rewrite:
    """Replaces each match of a pattern with its plain form.

    A rewrite that erases content (a link's target, a citation's number) gives a `payload`.
    It is skipped when both texts have such content and they disagree about it.
    `needs` is a cheap pattern that every match contains, to spare the search.
    """

    name: str
    pattern: str
    replacement: str | Callable[[Match], str]
    payload: Callable[[Match], Iterable[str]] | None = None
    needs: str = ""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    @cached_property
    def _trigger(self) -> re.Pattern[str]:
        return re.compile(self.needs)

    def apply(self, text: str) -> str:
        if self.needs and not self._trigger.search(text):
            return text
        return self.regex.sub(self.replacement, text)

    def replace(self, match: Match) -> str:
        if callable(self.replacement):
            return self.replacement(match)
        return match.expand(self.replacement) if "\\" in self.replacement else self.replacement

    def erases_a_difference(self, left: str, right: str) -> bool:
        if (payload := self.payload) is None:
            return False
        one, other = (
            Counter(part for match in self.regex.finditer(text) for part in payload(match))
            for text in (left, right)
        )
        return bool(one and other and one != other and not self._adds_only(left, right))

    def _adds_only(self, left: str, right: str) -> bool:
        """One text has all the other's matches, in order, and more."""
        few, many = sorted(([m[0] for m in self.regex.finditer(t)] for t in (left, right)), key=len)
        rest = iter(many)
        return all(match in rest for match in few)


class Stage(NamedTuple):
    """Rewrites that run only if the text has one of these characters; always, if there are none."""

    characters: frozenset[str]
    rewrites: tuple[Rewrite, ...]


# Among a stage's characters, this one stands for any that is not ASCII.
WIDE = "\x80"
NON_ASCII = r"[^\x00-\x7f]"


def words_in(match: Match) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", match[0]).casefold())


def table(name: str, mapping: dict[str, str]) -> Rewrite:
    """A rewrite from single characters to their plain forms."""
    return Rewrite(name, f"[{re.escape(''.join(mapping))}]", lambda m: mapping[m[0]])


def any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


class TextPair:
    """Two texts on their way to a common form, and the rules that made a difference."""

    def __init__(self, expected: str, actual: str, off: frozenset[str]) -> None:
        self.expected = expected
        self.actual = actual
        self.applied: list[Rewrite] = []
        self.reasons: list[str] = []
        self._off = off

    def normalize(self, stages: Sequence[Stage]) -> None:
        present, applied = self._characters(), len(self.applied)
        for characters, rewrites in stages:
            if not (characters and characters.isdisjoint(present)):
                self._apply(rewrites)
                if len(self.applied) > applied:
                    present, applied = self._characters(), len(self.applied)

    def _characters(self) -> set[str]:
        both = self.expected + self.actual
        return set(both) if both.isascii() else {WIDE, *both}

    def _apply(self, rewrites: Sequence[Rewrite]) -> None:
        for rewrite in rewrites:
            left, right = self.expected, self.actual
            if left == right:
                return
            if rewrite.name in self._off:
                continue
            new_left, new_right = rewrite.apply(left), rewrite.apply(right)
            if (new_left == left and new_right == right) or rewrite.erases_a_difference(
                left, right
            ):
                continue
            self.expected, self.actual = new_left, new_right
            self.applied.append(rewrite)
            one_sided = new_left == left or new_right == right
            if (
                one_sided
                or len(left) + len(right) > _LONG
                or Levenshtein.distance(left, right) != Levenshtein.distance(new_left, new_right)
            ):
                self.reasons.append(rewrite.name)


def trace(text: str, rewrites: Iterable[Rewrite]) -> tuple[str, list[Span]]:
    """The normalized text, and for each of its characters the original span it came from."""
    origins = list(pairwise(range(len(text) + 1)))
    for rewrite in rewrites:
        if rewrite.apply(text) == text:
            continue
        pieces, moved, done = [], list[Span](), 0
        for match in rewrite.regex.finditer(text):
            new = rewrite.replace(match)
            start, end = match.span()
            pieces += [text[done:start], new]
            covered = origins[start:end] or [origins[min(start, len(origins) - 1)]]
            moved += origins[done:start] + _origins_of(match[0], new, covered)
            done = end
        text, origins = "".join(pieces) + text[done:], moved + origins[done:]
    return text, origins


def _origins_of(old: str, new: str, origins: list[Span]) -> list[Span]:
    if (kept := old.find(new)) >= 0:
        return origins[kept : kept + len(new)]
    if not 60 < len(old) < _LONG:
        return [(origins[0][0], origins[-1][1])] * len(new)
    result: list[Span] = []
    for step in Levenshtein.opcodes(old, new):
        covered = origins[step.src_start : step.src_end] or [origins[step.src_start - 1]]
        whole = [(covered[0][0], covered[-1][1])] * (step.dest_end - step.dest_start)
        result += covered if step.tag == "equal" else whole
    return result

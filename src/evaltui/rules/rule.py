"""A rule, the three kinds of step that it can have, and the set in which rules are asked.

A `Rewrite` turns a text into a plain form, a `Check` recognizes a difference, and a `Reader` reads
one standard of identifier.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from evaltui.model.reasons import GRAVITY, NOISE, Reason, Trait, Verdict
from evaltui.model.values import Json
from evaltui.rules.patterns import Match, regex

# No rewrite is about an accented letter by itself, except that Ã begins broken UTF-8.
ORDINARY = frozenset(map(chr, [*range(0x80), *range(0xC0, 0x100)])) - set("Ã×÷")
# Among a stage's characters, this one stands for any that is not ordinary.
WIDE = "\x80"
_LETTERS_ALONE = bytes(byte if chr(byte).isalpha() else ord(" ") for byte in range(256))
_PLACE = 20  # letters

Difference = TypeVar("Difference")

# From a text and the words of its field's name to the bare form of an identifier, if it is one.
Read = Callable[[str, frozenset[str]], str | None]


class Turn(IntEnum):
    """Moves a step ahead of the others of its stage, or behind them."""

    EARLY = -1
    USUAL = 0
    LATE = 1


class RewriteStage:
    """A point at which rewrites run, if a text has one of `characters` and matches `needs`."""

    def __init__(self, characters: str = "", *, needs: str = "") -> None:
        self.characters = frozenset(characters)
        self.needs = regex(needs) if needs else None


@dataclass(frozen=True, eq=False)
class Rewrite:
    """Replaces each match of a pattern with its plain form.

    A rewrite that erases content (a link's target, a citation's number) gives a `payload`.
    It is skipped when both texts have such content and they disagree about it or its place.
    `needs` is a cheap pattern or test that spares the search. It must hold for any text that has
    a match, once spaces and other text are put around it, and so it has no anchors.
    """

    stage: RewriteStage
    pattern: str
    replacement: str | Callable[[Match], str]
    _: KW_ONLY
    example: tuple[str, str]  # a text, and what this rewrite alone makes of it
    payload: Callable[[Match], Iterable[str]] | None = None
    needs: str | Callable[[str], object] = ""
    turn: Turn = Turn.USUAL

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        """Return the pattern, compiled."""
        return regex(self.pattern)

    @cached_property
    def finds_need(self) -> Callable[[str], object]:
        """Return `needs` as a function of a text."""
        return self.needs if callable(self.needs) else regex(self.needs).search

    def apply(self, text: str) -> str:
        """Return the text with each match replaced."""
        if self.needs and not self.finds_need(f" {text} "):
            return text
        return self.compiled.sub(self.replacement, text)

    def replace(self, match: Match) -> str:
        """Return what takes the place of one match."""
        if callable(self.replacement):
            return self.replacement(match)
        return match.expand(self.replacement) if "\\" in self.replacement else self.replacement

    def erases_a_difference(self, left: str, right: str) -> bool:
        """Return whether the texts disagree in content that this would erase, or in its place."""
        if (payload := self.payload) is None:
            return False
        if not (self.compiled.search(left) and self.compiled.search(right)):
            return False
        few, many = sorted((self._placed(left), self._placed(right)), key=len)
        one, other = (
            Counter((place, part) for place, match in side for part in payload(match))
            for side in (few, many)
        )
        rest = ((place, match[0].strip()) for place, match in many)
        adds_only = all((place, match[0].strip()) in rest for place, match in few)
        return bool(one and other and one != other and not adds_only)

    def _placed(self, text: str) -> list[tuple[str, Match]]:
        """Return each match after its place, which is the last letters that stay before it."""
        placed, place, done = [], "", 0
        for match in self.compiled.finditer(text):
            kept = text[done : match.start()][-_PLACE * 4 :]
            place = "".join(filter(str.isalpha, place + kept.casefold()))[-_PLACE:]
            placed.append((place, match))
            place, done = place + self.replace(match).casefold(), match.end()
        return placed


def _always(_: object) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Stage(Generic[Difference]):
    """A point at which scoring asks the rules about one kind of difference."""

    applies: Callable[[Difference], object] = _always


@dataclass(frozen=True)
class Check(Generic[Difference]):
    """Gives its rule's verdict to a difference of which `holds` is true."""

    stage: Stage[Difference]
    holds: Callable[[Difference], object] = _always
    turn: Turn = Turn.USUAL


@dataclass(frozen=True)
class Reader:
    """Reads one standard. Two identifiers of it are noise if their bare forms are equal."""

    read: Read
    example: str


Step = Rewrite | Check[Any] | Reader


class Example(NamedTuple):
    """Two values, scored as a check of one case."""

    expected: Json
    actual: Json
    field: str | None = "text"  # None where the values are whole outputs
    settings: Mapping[str, Json] = {}  # as a [[rule]] table of the config would give them
    covered_by: str | None = None  # the rule that makes it noise even where this one is off


class Rule:
    """A noise rule, a doubt (`unsure`) or a guard (`wrong`).

    Each of its `examples` gets its verdict and reason, and none that it `keeps_apart` is noise.
    They are its tests. The first one and `why` make its row in docs/verdicts.md.

    A rule has no steps where only the scorer can see the difference, as with an unpaired item.
    """

    def __init__(
        self,
        name: str,
        verdict: Verdict,
        why: str,
        *,
        steps: Sequence[Step] = (),
        examples: Sequence[Example] = (),
        keeps_apart: Sequence[Example] = (),
        traits: Iterable[Trait] = (),
    ) -> None:
        self.name = name
        self.verdict = verdict
        self.reason = Reason(name, [*traits, Trait.NOISE] if verdict is NOISE else traits)
        self.why = why
        self.steps = steps
        self.examples = examples
        self.keeps_apart = keeps_apart

    def __repr__(self) -> str:
        return f"<{self.verdict}: {self.name}>"


class RuleSet:
    """Rules in the order in which they are asked, some of them switched off.

    Within a stage, steps go by their turn, then the gravest first, then in listed order.

    Only a noise rule can be off. Its rewrites do not run. Its checks are still asked, so that no
    later check of the stage takes the difference in its place.
    """

    def __init__(self, rules: Iterable[Rule], off: frozenset[Reason] = frozenset()) -> None:
        self.rules = tuple(rules)
        self._off = off
        self._narrowed: dict[tuple[frozenset[str], frozenset[Trait]], RuleSet] = {}
        self._rewrites: dict[RewriteStage, list[tuple[Reason, Rewrite]]] = defaultdict(list)
        self._checks: dict[Stage[Any], list[tuple[Rule, Callable[[Any], object]]]] = defaultdict(
            list
        )
        steps = [(rule, step) for rule in self.rules for step in rule.steps]
        self.readers: list[tuple[Rule, Read]] = [
            (rule, step.read) for rule, step in steps if isinstance(step, Reader)
        ]
        staged = [(rule, step) for rule, step in steps if not isinstance(step, Reader)]
        for rule, step in sorted(staged, key=_precedence):
            if isinstance(step, Check):
                self._checks[step.stage].append((rule, step.holds))
            elif self.is_on(rule.reason):
                self._rewrites[step.stage].append((rule.reason, step))

    @property
    def noise_names(self) -> tuple[str, ...]:
        """Return the names that the config's `off` accepts."""
        return tuple(rule.name for rule in self.rules if rule.verdict is NOISE)

    @property
    def real_reasons(self) -> dict[str, Reason]:
        """Return the reasons of the doubts and guards, by name."""
        return {rule.name: rule.reason for rule in self.rules if rule.verdict is not NOISE}

    def without(self, names: Iterable[str] = (), traits: Iterable[Trait] = ()) -> "RuleSet":
        """Return a set in which the noise rules with one of these names or traits are off."""
        names, traits = frozenset(names), frozenset(traits)
        if (names, traits) not in self._narrowed:
            off = {
                rule.reason
                for rule in self.rules
                if rule.verdict is NOISE and (rule.name in names or rule.reason.traits & traits)
            }
            self._narrowed[names, traits] = RuleSet(self.rules, self._off | off)
        return self._narrowed[names, traits]

    def is_on(self, *reasons: Reason) -> bool:
        """Return whether the rules of all these reasons are on."""
        return self._off.isdisjoint(reasons)

    def rewrites(self, stage: RewriteStage) -> Sequence[tuple[Reason, Rewrite]]:
        """Return a stage's rewrites that are on, in order, each after its rule's reason."""
        return self._rewrites.get(stage, ())

    def first(
        self,
        difference: Difference,
        stages: Iterable[Stage[Difference]],
        if_off: Rule | None = None,
    ) -> Rule | None:
        """Return the first rule that recognizes the difference, or `if_off` if that one is off."""
        for stage in stages:
            if stage.applies is _always or stage.applies(difference):
                for rule, holds in self._checks.get(stage, ()):
                    if holds(difference):
                        return if_off if rule.reason in self._off else rule
        return None

    def decide(
        self,
        difference: Difference,
        stages: Iterable[Stage[Difference]],
        if_off: Rule | None = None,
    ) -> Rule:
        """Do as `first`, for stages that leave no difference without a rule."""
        rule = self.first(difference, stages, if_off)
        assert rule is not None
        return rule


def has_word(words: Iterable[str]) -> Callable[[str], bool]:
    """Return a quick `needs` for any of these ASCII words, in any case. A pattern is slower."""
    wanted = frozenset(word.encode() for word in words)
    return lambda text: not wanted.isdisjoint(_ascii_words(text))


def words_in(match: Match) -> list[str]:
    """Return the words of a match, as the `payload` of a rewrite that erases them."""
    return re.findall(r"\w+", unicodedata.normalize("NFKC", match[0]).casefold())


def character_table(
    stage: RewriteStage, mapping: dict[str, str], *, example: tuple[str, str]
) -> Rewrite:
    """Return a rewrite from single characters to their plain forms."""
    pattern = f"[{re.escape(''.join(mapping))}]"
    return Rewrite(stage, pattern, lambda m: mapping[m[0]], needs=pattern, example=example)


@lru_cache(maxsize=1)  # several rewrites ask about one text
def _ascii_words(text: str) -> set[bytes]:
    return set(text.encode("ascii", "replace").translate(_LETTERS_ALONE).lower().split())


def _precedence(placed: tuple[Rule, Rewrite | Check[Any]]) -> tuple[int, int]:
    rule, step = placed
    return step.turn, -GRAVITY[rule.verdict]

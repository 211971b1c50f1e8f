"""A verdict on a field, and the reasons that are given for it."""

from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cache


class Verdict(StrEnum):
    """How one field of one run compares with its expected value."""

    EXACT = "exact"
    NOISE = "noise"
    UNSURE = "unsure"
    WRONG = "wrong"


EXACT, NOISE, UNSURE, WRONG = Verdict
GRAVITY = {EXACT: 0, NOISE: 1, UNSURE: 2, WRONG: 3}


# What people are shown in place of a terse name. Files and JSON keep the name, and the config and
# the command line take either. None may hold ", ", which joins reasons.
PLAIN_WORDS = {
    "digits": "different number",
    "sign": "plus or minus differs",
    "identifier": "different ID or link",
    "negation": "negation added or lost",
    "exponent": "different exponent",
    "comparison": "different inequality",
    "currency": "different currency",
    "unit": "different unit",
    "symbol": "different symbol",
    "type": "different type",
    "string literal": "different string in code",
    "roles swapped": "words swapped",
    "turn order": "turns reordered",
    "under threshold": "not similar enough",
    "buried in a dump": "buried in other text",
    "fragment": "only a fragment",
    "missing": "key missing",
    "extra": "unexpected key",
    "gone empty": "left empty",
    "accents": "accents differ",
    "spelling": "spelling differs",
    "separators": "separators differ",
    "plural": "singular or plural",
    "initials": "name or initial",
    "article": "article added or lost",
    "heading": "heading added or lost",
    "honorific": "title before a name",
    "legal form": "company suffix",
    "case": "capitals",
}
_NAMES = {words.casefold(): name for name, words in PLAIN_WORDS.items()}


def in_words(reasons: Iterable[str]) -> str:
    """Return `different number, words added` for the reasons `digits` and `words added`."""
    return ", ".join(PLAIN_WORDS.get(reason, reason) for reason in reasons)


def as_names(written: str) -> str:
    """Undo `in_words`, for reasons that a user copied from the screen. Names stay as they are."""
    return ", ".join(_NAMES.get(part.casefold(), part) for part in written.split(", "))


class Trait(StrEnum):
    """What code may ask of a reason."""

    NOISE = auto()  # it explains a difference away
    ADDS_WORDS = auto()  # noise that leaves the texts with different words, so scores stay below 1
    STRUCTURAL = auto()  # the value is there, under another key
    NEEDS_THRESHOLD = auto()  # a doubt that is wrong where the fuzzy score is too low
    REGROUPS = auto()  # words or digits are grouped in another way, which respelling would hide
    IN_PLACE = auto()  # a word changed and did not move
    OF_ONE_TOKEN = auto()  # a guard about one word, number or sign, which a long stretch drowns
    VAGUE = auto()  # a guard that says only that something differs, so any other says more
    OTHER_FORM = auto()  # the same thing in a lesser or another form, so `allow` is offered for it
    NAMES_A_UNIT = auto()  # a unit or a currency differs
    LOOKS_THE_SAME = auto()  # the eye cannot see it, so the screen gives the code points
    COMBINES_ACCENTS = auto()  # accents are encoded in another way, so the screen shows them apart
    HOLDS_NOTHING = auto()  # both values stand for nothing, so the field does not count in F1
    PROSE = auto()  # a reply has text around its value
    SAFE_IN_CODE = auto()  # it is noise even in code
    OFF_IF_STRICT = auto()
    OFF_IF_DECLARED_STRICT = auto()  # by the config, and not by inference
    OFF_FOR_NUMBERS = auto()


class Reason(str):
    """A rule's name with its traits. Code asks for a trait, and never reads the wording.

    Each is one object in a process, also when it comes from a worker, so a result pays a pointer.
    """

    __slots__ = ("traits",)
    traits: frozenset[Trait]

    def __new__(cls, name: str, traits: Iterable[Trait] = ()) -> "Reason":
        return _shared(name, frozenset(traits))

    def __reduce__(self) -> tuple[type["Reason"], tuple[str, frozenset[Trait]]]:
        return Reason, (str(self), self.traits)

    def has(self, trait: Trait) -> bool:
        """Return whether the reason has the trait."""
        return trait in self.traits


@cache
def _shared(name: str, traits: frozenset[Trait]) -> Reason:
    reason = str.__new__(Reason, name)
    reason.traits = traits
    return reason


def any_has(reasons: Iterable[Reason], trait: Trait) -> bool:
    """Return whether any of the reasons has the trait."""
    for reason in reasons:  # noqa: SIM110 (quicker than any(), and called for every field)
        if trait in reason.traits:
            return True
    return False

"""A person's name, written in another order or with initials."""

import re
from typing import NamedTuple

from evaltui.scoring.verdicts import NOISE, UNSURE, Call

_PARTICLES = frozenset(
    "van von der den de del della di da dos du la le el al bin ter ten of".split()
)
_SUFFIX = re.compile(r",? (Jr|Sr|II|III)\b\.?")
_PERSON_FIELDS = frozenset(
    """author authors name names editor editors creator contributor person employee patient
    contact customer signatory owner manager inventor""".split()
)


class Name(NamedTuple):
    parts: list[str]  # given names first, and each initial apart
    is_inverted: bool


def _read(text: str) -> Name | None:
    if suffix := _SUFFIX.search(text):
        text = _SUFFIX.sub("", text)
    if len(text) > 80 or not re.fullmatch(r"(?:[^\W\d_]|[ .,'-])+", text) or text.count(",") > 1:
        return None
    family, comma, given = text.partition(",")
    words = re.findall(r"[^ .]+", f"{given} {family}")
    if not 2 <= len(words) <= 6:
        return None
    if any(word[0].islower() and word not in _PARTICLES and word[1:2] != "'" for word in words):
        return None
    inverted = bool(comma)
    if not comma and not text.isupper():
        is_initials = words[-1].isupper() and len(words[-1]) <= 3  # Smith JA
        is_surname = words[0].isupper() and len(words[0]) > 3  # SMITH John
        if is_initials or is_surname:
            cut = 1 if is_surname else -1
            words, inverted = words[cut:] + words[:cut], True
    parts = [
        part.casefold()
        for word in words
        for part in (word if word.isupper() and len(word) <= 3 and not text.isupper() else [word])
        if part != "-"
    ]
    return Name(parts + ([suffix[1].lower()] if suffix else []), inverted)


def compare_names(expected: str, actual: str, field: frozenset[str]) -> Call | None:
    for plain, filed in ((expected, actual), (actual, expected)):
        title, _, article = filed.rpartition(", ")
        if article in ("The", "A", "An") and f"{article} {title}".casefold() == plain.casefold():
            return NOISE, "name order"
    if (one := _read(expected)) is None or (other := _read(actual)) is None:
        return None
    if one.parts == other.parts:
        return (NOISE, "name order") if one.is_inverted or other.is_inverted else None
    is_person = bool(field & _PERSON_FIELDS)
    if is_person and sorted(one.parts) == sorted(other.parts):
        return UNSURE, "name parts swapped"
    if one.parts[-1] == other.parts[-1] and _initials_agree(one.parts[:-1], other.parts[:-1]):
        return (UNSURE, "initials") if is_person or "." in expected + actual else None
    return None


def _initials_agree(one: list[str], other: list[str]) -> bool:
    short, long = sorted((one, other), key=len)
    agree = all(
        x == y or (x[0] == y[0] and 1 in (len(x), len(y)))
        for x, y in zip(short, long, strict=False)
    )
    return agree and all(len(part) == 1 for part in long[len(short) :])

"""Recognizes an object whose content is there but under other keys."""

import re

from rapidfuzz import fuzz

from evaltui.model.values import Json, equal, is_empty

_MAX_PAIRS = 2_500


def wrapper_key(expected: dict[str, Json], actual: dict[str, Json]) -> str | None:
    """The new key under which the expected keys have moved."""
    if expected.keys() & actual.keys():
        return None
    for key, value in actual.items():
        if type(value) is dict and 2 * len(value.keys() & expected.keys()) >= len(expected):
            return key
    return None


def renamed_keys(expected: dict[str, Json], actual: dict[str, Json]) -> dict[str, str]:
    """New key -> the expected key that it stands for."""
    gone = [key for key, value in expected.items() if key not in actual and not is_empty(value)]
    new = [key for key in actual if key not in expected]
    renamed: dict[str, str] = {}
    if len(gone) * len(new) > _MAX_PAIRS:
        return renamed
    for old in gone:
        telling = type(expected[old]) is not bool or len(gone) == len(new) == 1
        for key in new:
            same_value = telling and equal(expected[old], actual[key])
            if key not in renamed and (same_value or fuzz.ratio(_bare(old), _bare(key)) >= 85):
                renamed[key] = old
                break
    return renamed


def _bare(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()

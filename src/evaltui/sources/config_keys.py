"""The keys of each table of evaltui.toml, with what each takes."""

from collections.abc import Callable
from typing import Any

from evaltui.model.options import CASE_PATTERN, DETAIL_ROLES, GRADE_ROLE, ROLES
from evaltui.sources.mapping.built_values import BUILT_ROLES

# What a message calls it, and its test.
ValueType = tuple[str, Callable[[Any], bool]]
_TEXT: ValueType = ("text in quotes", lambda v: isinstance(v, str))
_POINTER: ValueType = ('a JSON Pointer, as in "/label"', lambda v: type(v) is str and v[:1] in "/")
_FLAG: ValueType = ("true or false", lambda v: isinstance(v, bool))
_TABLE: ValueType = ("a table", lambda v: isinstance(v, dict))
SHARE: ValueType = ("a number from 0 to 1", lambda v: type(v) in (int, float) and 0 <= v <= 1)
_RATE: ValueType = ("a number above 0 and below 1", lambda v: type(v) is float and 0 < v < 1)
_AMOUNT: ValueType = ("a number, 0 or more", lambda v: type(v) in (int, float) and 0 <= v < 1e300)
NUMBER: ValueType = ("a number", lambda v: type(v) in (int, float) and abs(v) < 1e300)
_SECONDS: ValueType = ("above 0, up to 3600", lambda v: type(v) in (int, float) and 0 < v <= 3600)
_WHOLE: ValueType = ("a whole number, 0 or more", lambda v: type(v) is int and v >= 0)
_COUNT: ValueType = ("a whole number, 1 or more", lambda v: type(v) is int and v >= 1)
_TEXTS: ValueType = (
    "a list of texts",
    lambda v: type(v) is list and all(type(x) is str for x in v),
)
_NAMES: ValueType = ("text in quotes, or a list of texts", lambda v: type(v) is str or _TEXTS[1](v))
_VALUES: ValueType = (
    'a list of texts, numbers or booleans, such as ["x", "N/A"]',
    lambda v: type(v) is list and all(type(x) in (str, int, float, bool) for x in v),
)
_GROUPS: ValueType = (
    'a list of groups of two values or more, such as [["swe", "Swedish"]]',
    lambda v: type(v) is list and all(_VALUES[1](group) and len(group) > 1 for group in v),
)
_TABLES: ValueType = (
    "written [[rule]]",
    lambda v: type(v) is list and all(type(x) is dict for x in v),
)

TOP_KEYS = {
    "version": _COUNT,
    "truth": _TEXT,
    "truth_path": _POINTER,
    "truth_case": _TEXT,
    "truth_check": _TEXT,
    "sources": _TEXT,
    "prevalence": _RATE,
    "mapping": _TABLE,
    "grade": _TABLE,
    "rule": _TABLES,
    "gate": _TABLE,
    "run": _TABLE,
    "keys": _TABLE,
}
MAPPING_KEYS = dict.fromkeys((*ROLES, *DETAIL_ROLES, CASE_PATTERN), _TEXT) | {GRADE_ROLE: _NAMES}
MAPPING_KEYS |= dict.fromkeys(
    BUILT_ROLES, ("text in quotes, or a table", lambda v: type(v) in (str, dict))
)
GRADE_KEYS = {"pass": NUMBER, "lower_is_better": _FLAG, "decides": _FLAG, "compares_answer": _FLAG}
RULE_KEYS = {
    "path": _TEXT,
    "check": _TEXT,
    "kind": _TEXT,
    "threshold": SHARE,
    "tolerance": _AMOUNT,
    "ordered": _FLAG,
    "match_key": _TEXT,
    "ignore": _FLAG,
    "off": _TEXTS,
    "compare": _TEXT,
    "compare_timeout": _SECONDS,
    "extract": _TEXT,
    "contains": _FLAG,
    "same": _GROUPS,
    "empty": _VALUES,
    "prevalence": _RATE,
}
RUN_KEYS = {
    "command": _TEXTS,
    "inputs": _TEXT,
    "prompt": _TEXTS,
    "jobs": _COUNT,
    "timeout": _AMOUNT,
    "retries": _WHOLE,
    "model": _TEXT,
}
GATE_KEYS = {"fail_on": _TEXTS, "minimum": _TABLE}

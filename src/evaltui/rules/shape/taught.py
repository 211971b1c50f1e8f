"""The user's own rules: values that are the same or stand for nothing, and allowed reasons."""

from evaltui.model.reasons import NOISE, Trait
from evaltui.rules.rule import Example, Rule

_LANGUAGES = {"same": [["swe", "Swedish"], ["Swedish", "svenska"]]}

SAME = Rule(
    "your rule: same",
    NOISE,
    "The config's `same` has both values in one group.",
    examples=[Example("swe", "Swedish", settings=_LANGUAGES)],
    keeps_apart=[
        Example("swe", "svenska", settings=_LANGUAGES),
        Example("swe", "not Swedish", settings=_LANGUAGES),
    ],
)

EMPTY = Rule(
    "your rule: empty",
    NOISE,
    "The config's `empty` says that the value stands for nothing.",
    traits=[Trait.HOLDS_NOTHING],
    examples=[Example(None, "x", settings={"empty": ["x"]})],
    keeps_apart=[Example(5, "x", settings={"empty": ["x"]})],
)

_YEAR_WILL_DO = {"allow": ["date lost precision"]}

ALLOW = Rule(
    "your rule: allow",
    NOISE,
    "The config's `allow` names every reason that speaks against the value.",
    examples=[
        Example("2021-03-04", "2021", settings=_YEAR_WILL_DO),
        Example(["Oslo"], ["Oslo", "Bern"], settings={"allow": ["extra item"]}),
    ],
    keeps_apart=[
        Example("2021-03-04", "2020", settings=_YEAR_WILL_DO),
        Example("Malmö, gate 4", "Malmo, gate 5", settings={"allow": ["accents"]}),
    ],
)

RULES = (SAME, EMPTY, ALLOW)

"""The config's `allow`."""

import json
import random
import tomllib

import pytest
from driving import drive
from support import case, mutated, random_json, verdict

from evaltui.model.errors import InputError
from evaltui.model.reasons import Trait
from evaltui.rules.built_in import BUILT_IN
from evaltui.sources.config import parse_config

ALLOWED = ("noise", ("your rule: allow",))
YEAR = "date lost precision"
PASSAGE = "A corpus of 900 letters from Norway, tagged by hand"


@pytest.mark.parametrize(
    ("expected", "actual", "reasons"),
    [
        ("2021-03-04", "2021", [YEAR]),
        ("Malmö, gate 4", "Malmo, gate 5", ["digits", "accents"]),
        ("Oslo", "Bern", ["different text"]),
        ("Oslo", None, ["gone empty"]),
        (["Oslo", "Bern"], ["Oslo"], ["missing item"]),
        (["Oslo"], ["Oslo", "Bern", "Rome"], ["extra item"]),
        ({"a": 1, "b": 2}, {"a": 1}, ["missing"]),
        ({"a": 1}, {"a": 1, "note": "x"}, ["new key"]),
        ("x", ["x", "y"], ["type"]),
        (["x", "y"], "x", ["type"]),
        (
            ["Boil the water", "Add the rice"],
            ["Add the rice", "Boil the water"],
            ["order may matter"],
        ),
    ],
)
def test_a_difference_is_noise_only_if_all_its_reasons_are_named(expected, actual, reasons):
    truth, output = {"text": expected, "n": 1}, {"text": actual, "n": 1}
    result = case(truth, truth, output, allow=reasons)
    assert {(field.b.verdict, field.b.reasons) for field in result.fields} == {ALLOWED}
    assert (result.status, result.b.scores.f1, result.b.scores.fuzzy) == ("noise", 1, 1)
    for left_out in reasons:
        rest = ["initials", *(name for name in reasons if name != left_out)]
        assert case(truth, truth, output, allow=rest) == case(truth, truth, output)


def test_a_reason_for_the_whole_text_does_not_cover_a_number_in_it():
    other = "An open corpus with letters sent in Norway, each tagged twice"
    assert verdict(PASSAGE, other, allow=["rewritten"]) == ("wrong", ("rewritten",))


def test_allowed_extra_items_earn_nothing():
    truth = {"tags": ["Oslo"], "n": 1}
    few, many = ({"tags": ["Oslo", *more], "n": 2} for more in ([], ["Bern", "Rome"]))
    result = case(truth, few, many, allow=["extra item"])
    assert result.a.scores.f1 == result.b.scores.f1 == 0.5


def test_a_doubt_about_a_reply_can_be_allowed_and_its_value_is_still_judged():
    allow = ["prose that may object"]
    assert case({"n": 3}, {"n": 3}, '{"n": 3} Correction: 4.', allow=allow).status == "noise"
    assert case({"n": 3}, {"n": 3}, '{"n": 5} Correction: 4.', allow=allow).status == "regressed"


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("date lost precison", "Did you mean 'date lost precision'?"),
        ("List Order", "is a noise rule"),
        ("new wrapper", "are not compared"),
    ],
)
def test_a_name_that_cannot_be_allowed_is_an_error_with_its_line(tmp_path, name, said):
    text = f'[[rule]]\npath = ""\nallow = ["plural"]\n[[rule]]\npath = "/d"\nallow = ["{name}"]'
    with pytest.raises(InputError) as raised:
        parse_config(tmp_path / "evaltui.toml", text)
    assert "evaltui.toml:6" in str(raised.value)
    assert said in str(raised.value)


@pytest.fixture
def years(folder):
    truth = {f"c/{n}": {"date": f"202{n}-03-04", "due": "2030-01-02"} for n in range(4)}
    b = {key: value | {"date": value["date"][:4]} for key, value in truth.items()}
    b["c/2"]["due"], b["c/3"]["date"] = "2030", "1999"
    return folder.truth(truth).run("a", truth).run("b", b)


def test_the_command_adds_rules_that_add_up_and_hold_at_their_path_only(years):
    add = ("rules", "add", "a", "b", "--path", "/date")
    years.cli(*add, "--allow", "Date Lost Precision", "--allow", "url variant")
    years.cli(*add, "--allow", "time zone")
    config = tomllib.loads((years.root / "evaltui.toml").read_text())
    assert config["rule"][0] == {"path": "/date", "allow": [YEAR, "URL variant"]}
    assert years.compare()["counts"] == {"regressed": 2, "noise": 2}
    assert "Did you mean 'initials'?" in years.cli(*add, "--allow", "initial", status=2).stderr


def test_the_rule_key_offers_it_first(years):
    @drive(years)
    async def _(screen):
        await screen.press("O")
        assert '"date lost precision" is noise' in screen.text
        await screen.press("enter", "enter")
        await screen.sees('allow = ["date lost precision"]')
        await screen.press("enter")
        await screen.sees("3 verdicts changed")

    assert years.compare()["counts"] == {"regressed": 2, "noise": 2}


@pytest.mark.parametrize("seed", range(8))
def test_with_every_reason_allowed_scores_stay_in_range_and_reports_are_drawn(folder, seed):
    rng = random.Random(seed)
    truth = {f"c/{n}": {"a": random_json(rng), "b": "Malmö, gate 4"} for n in range(12)}
    b = {
        key: value | {"a": mutated(rng, value["a"]), "new": {"x": [1]}}
        for key, value in truth.items()
    }
    names = [name for name, one in BUILT_IN.real_reasons.items() if not one.has(Trait.STRUCTURAL)]
    folder.truth(truth).run("a", truth).run("b", b)
    folder.write("evaltui.toml", f'[[rule]]\npath = ""\nallow = {json.dumps(names)}')
    for result in folder.review().comparison.cases.values():
        assert all(0 <= score <= 1 for score in result.b.scores)
    assert "your rule: allow" in folder.command("compare", "--format", "html", "--all").stdout

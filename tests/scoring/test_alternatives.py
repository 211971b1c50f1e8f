"""`$any`: several right answers, at any place in the truth."""

import json
import random

import pytest
from support import case, detail, mutated, random_json

import evaltui
from evaltui.model.alternatives import first_answer
from evaltui.views.side_by_side import field_cells


def any_of(*answers):
    return {"$any": list(answers)}


CITY = any_of("Oslo", "Malmö")
SHAPES = any_of({"a": 1, "b": 1}, {"c": 2, "d": 2, "e": 2, "f": 2})


@pytest.mark.parametrize(
    ("expected", "b", "status"),
    [
        (CITY, "Oslo", "same"),
        (CITY, "Malmö", "noise"),
        (CITY, "malmö", "noise"),
        (CITY, "Bergen", "regressed"),
        ({"city": CITY}, {"city": "Malmo"}, "unsure"),
        ({"city": CITY}, {}, "regressed"),
        ({"city": any_of("Oslo", None)}, {}, "noise"),
        ({"city": any_of("Oslo", any_of("Bern", "Rome"))}, {"city": "Rome"}, "noise"),
        ([CITY, "Bern"], ["Bern", "Malmö"], "noise"),
        ([CITY, "Bern"], ["Oslo", "Malmö", "Bern"], "regressed"),
        ([CITY, "Bern"], ["Oslo Malmö", "Bern"], "regressed"),
        (any_of("none", {"n": 3}), '```json\n{"n": 3}\n```', "noise"),
        (SHAPES, {"c": 2, "d": 2, "e": 2, "f": 2}, "noise"),
        (any_of({"a": 1, "b": 1}, {"a": 2, "b": 2}), {"a": 1, "b": 2}, "regressed"),
        (any_of([], [{"n": any_of(1, 2)}]), [{"n": 2}], "noise"),
    ],
)
def test_any_answer_is_right(expected, b, status):
    assert case(expected, first_answer(expected), b).status == status


def test_the_nearest_answer_is_the_one_reported():
    (field,) = case({"c": any_of("Oslo", "New York")}, {"c": "Oslo"}, {"c": "New Yorkshire"}).fields
    assert (field.path, field.values.expected, field.values.a) == ("/c", "New York", "Oslo")


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [
        ({"a": 9, "b": 9}, {"c": 2, "d": 2, "e": 2, "f": 9}, "improved"),
        ({"c": 2, "d": 2, "e": 2, "f": 9}, {"a": 1, "b": 9}, "regressed"),
        ({"a": 1, "b": 9}, {"c": 2, "d": 2, "e": 9, "f": 9}, "changed"),
        ({"a": 1, "b": 1}, {"c": 2, "d": 2, "e": 2, "f": 9}, "regressed"),
    ],
)
def test_runs_that_are_near_different_answers_are_compared_by_how_near(a, b, status):
    assert case({"x": SHAPES}, {"x": a}, {"x": b}).status == status


def test_the_page_gives_the_other_answers_under_the_nearest():
    ((_, cells),) = field_cells(detail(CITY, "Oslo", "Malmo"))
    assert cells.expected.text == '"Malmö"\nor "Oslo"'


def test_only_the_leaves_of_the_answers_in_use_count():
    expected = {"x": SHAPES, "ok": any_of(True, False), "sure": True}
    output = {"x": {"a": 1, "b": 1}, "ok": False, "sure": False}
    result = case(expected, output, output)
    assert sorted(result.shape) == ["/ok", "/sure", "/x/a", "/x/b"]
    assert [field.pattern for field in result.booleans] == ["/sure"]
    assert result.b.scores.exact == 3 / 4


def test_a_place_names_the_answer_whatever_its_position():
    def place(*answers):
        expected = {"x": any_of(*answers)}
        (field,) = case(expected, {"x": ["Oslo"]}, {"x": ["Oslo", "Bern"]}).moved_fields
        return field.decision_key.place

    assert place(["Oslo"], "none") == place("none", ["Oslo"]) != place(["Oslo"], ["Oslo"])
    assert "/+~=" in place(["Oslo"], "none")


def test_one_answer_scores_as_the_value_alone_and_a_further_one_keeps_it_right():
    rng = random.Random(17)
    for _ in range(300):
        value = random_json(rng)
        output = {"v": mutated(rng, value)}
        plain, one, two = (
            detail({"v": expected}, {"v": value}, output).result
            for expected in (value, any_of(value), any_of(value, random_json(rng)))
        )
        assert (one.b.scores, one.b.passed) == (plain.b.scores, plain.b.passed)
        assert two.a.passed


@pytest.mark.parametrize(
    ("bad", "cause"),
    [({"$any": []}, "lists no"), ({"$any": "x"}, "a list"), ({"$any": [1], "n": 2}, "other keys")],
)
def test_a_malformed_any_names_its_file_and_path(folder, bad, cause):
    folder.one_case({"city": [bad]}, "x", "x")
    with pytest.raises(evaltui.InputError, match=rf"x\.json: the \$any at /city/0 .*{cause}"):
        folder.compare()


def test_a_malformed_any_inside_a_run_names_its_line(folder):
    row = {"check": "c", "case": "x", "output": "x", "expected": {"$any": []}}
    for run in ("a", "b"):
        folder.write(f"{run}/outputs.jsonl", json.dumps(row))
    with pytest.raises(evaltui.InputError, match=r"outputs\.jsonl:1: the \$any"):
        folder.compare()

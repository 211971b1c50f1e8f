"""The question above the diff, the page of evidence, and A's column."""

import random

import pytest
from driving import drive
from rich.cells import cell_len
from support import AWKWARD_TEXTS, detail, jsonl

from evaltui.model.records import CaseKey
from evaltui.views.diff.case_view import CaseView
from evaltui.views.diff.layout import wrap_row
from evaltui.views.diff.rows import Style
from evaltui.views.evidence import question_of

METALS = ["tin", "lead", "zinc", "iron", "gold", "copper", "nickel", "cobalt", "silver", "osmium"]


def quiz(folder, expected, a, b, options, **in_b):
    for run, output in (("a", a), ("b", b)):
        row = {"check": "c", "case": "x", "expected": expected, "output": output}
        row |= {"input": "Which is densest?", "options": options}
        folder.write(f"{run}/outputs.jsonl", jsonl([row | (in_b if run == "b" else {})]))
    return folder


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
@pytest.mark.parametrize("padding", ["", ", as found in the crust of the earth" * 3])
def test_the_options_are_marked_and_follow_a_correction(folder, size, padding):
    @drive(quiz(folder, "E", "E", "J", [metal + padding for metal in METALS]), size)
    async def _(screen):
        for fact in ("Which is densest?", "E) [expected, run A] gold", "J) [run B] osmium"):
            assert fact in screen.text
        await screen.press("a")
        assert "J) [expected, run B] osmium" in screen.text
        await screen.press("I")
        assert "A) tin" in screen.text


@pytest.mark.parametrize(
    ("expected", "b", "marked", "is_guess"),
    [
        ("b", "(C)", ["lead", "zinc"], False),
        ("lead", "Zinc", ["lead", "zinc"], False),
        (1, 0, ["lead", "tin"], False),
        (3, 1, ["zinc", "tin"], False),
        (1, 2, ["lead", "zinc"], True),
    ],
)
def test_how_answers_name_their_options(folder, expected, b, marked, is_guess):
    review = quiz(folder, expected, expected, b, METALS[:3]).review()
    question = question_of(review.detail(CaseKey("c", "x")))
    right, given = (
        [one.text for one in question.choices if name in one.chosen_by]
        for name in ("expected", "B")
    )
    assert (right + given, bool(question.note)) == (marked, is_guess)


def test_one_key_opens_all_the_evidence(folder):
    chat = [
        {"role": "system", "content": "Be [/brief]\x1b[2J"},
        {"role": "user", "content": "Which is heaviest?"},
    ]
    more = {"input": chat, "context": ["Osmium is dense.", "Tin is not."], "grades": {"kind": 0}}

    @drive(quiz(folder, "A", "A", "B", [], **more), (160, 45))
    async def _(screen):
        assert ("Q Which is heaviest?" in screen.text, "brief" in screen.text) == (True, False)
        await screen.press("I")
        for fact in (
            "system: Be [/brief]\\u001b[2J",
            "2. Tin is not.",
            "kind 0 (failed)",
            "Input  A",
        ):
            assert fact in screen.text


def columns(expected, a, b):
    rows = CaseView(detail(expected, a, b), style=Style(with_a=True)).rows
    lines = (line for row in rows for line in wrap_row(row, 200))
    return [tuple(c.text.strip(" ,") for c in (x.left, x.middle, x.right)) for x in lines]


def test_values_that_only_a_had_get_rows():
    rows = columns(
        {"x": ["p"], "y": []}, {"x": ["p", "old"], "y": [7]}, {"x": ["p", "new"], "y": []}
    )
    assert ("(nothing)", '"old"', "(nothing)") in rows
    assert ("(nothing)", "(nothing)", '"new"') in rows
    assert ("(nothing)", "7", "(nothing)") in rows


@pytest.mark.parametrize("seed", range(5))
def test_every_value_of_a_is_in_its_column(seed):
    rng = random.Random(seed)

    def value(depth, own):
        kind = rng.choice("sldlde" if depth else "s")
        if kind == "l":
            return [value(depth - 1, own) for _ in range(rng.randrange(3))]
        if kind == "d":
            return {key: value(depth - 1, own) for key in rng.sample("pqr", rng.randrange(4))}
        own.append(rng.randrange(1000, 1006))
        return own[-1] if kind == "s" else own.pop() and None

    for _ in range(100):
        in_a = []
        expected, a, b = ({"k": value(2, own)} for own in ([], in_a, []))
        middle = " ".join(row[1] for row in columns(expected, a, b))
        assert all(middle.count(str(n)) == in_a.count(n) for n in in_a), (expected, a, b)


def test_three_columns_keep_their_dividers(folder):
    truth = dict.fromkeys(AWKWARD_TEXTS[:6], "x")
    folder.one_case(truth, {text: text * 9 for text in truth}, {text: text for text in truth})

    @drive(folder, (160, 45))
    async def _(screen):
        rows = [line.split("│") for line in screen.lines if "│" in line]
        assert len({(len(row), cell_len(row[0]), cell_len(row[1])) for row in rows}) == 1
        assert (len(rows[0]), "┬ A: a" in screen.text) == (3, True)

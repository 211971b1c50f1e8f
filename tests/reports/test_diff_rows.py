import random

import pytest
from rich.cells import cell_len
from support import detail, mutated, random_json

from evaltui.model.display import Look, segments
from evaltui.views.diff.case_view import CaseView
from evaltui.views.diff.layout import wrap_row
from evaltui.views.diff.rows import Style


def lines(expected, actual, width=60, **style):
    rows = CaseView(detail(expected, expected, actual), style=Style(**style)).rows
    return [line for row in rows for line in wrap_row(row, width)]


def texts(*arguments, **options):
    return [
        (line.left.text.strip(), line.right.text.strip()) for line in lines(*arguments, **options)
    ]


def test_items_face_their_partners():
    assert texts(["Ada", "Ben", "Cy"], ["Zed", "cy", "Ada"]) == [
        ("[", "[  (list order)"),
        ('"Ada",', '"Ada",'),
        ('"Ben",', "(nothing)"),
        ('"Cy"', '"cy",'),
        ("(nothing)", '"Zed"'),
        ("]", "]"),
    ]


def test_each_form_of_empty_is_shown_as_it_is():
    assert texts({"a": "", "b": []}, {"a": None})[1:3] == [
        ('"a": "",', '"a": null'),
        ('"b": []', "(nothing)"),
    ]


@pytest.mark.parametrize(
    ("actual", "shown"),
    [
        ("5\xa0mg é", "5\\u00a0mg é"),
        ("5  mg é", "5··mg é"),
        ("5 mg é ", "5 mg é·"),
        ("5 m\u200bg é", "5 m\\u200bg é"),
        ("5 mg e\u0301", "5 mg e\\u0301"),
    ],
)
def test_invisible_differences_are_made_visible(actual, shown):
    assert texts("5 mg é", actual)[0][1] == f'"{shown}"'


def test_real_changes_noise_and_neighbours_look_different():
    def looks(actual):
        (line,) = lines({"quote": "The board's chair approved it."}, {"quote": actual}, width=200)[
            1:2
        ]
        return {
            look: text for text, look in segments(line.right) if Look.NOISE <= look <= Look.REAL
        }

    assert looks("The board’s clerk approved it.") == {Look.NOISE: "’", Look.REAL: "clerk"}
    assert (
        looks("The board's chair approved it. Data were kept on a server.")[Look.NEIGHBOUR]
        == "Data were kept on a server"
    )


def test_long_equal_stretches_fold_and_unfold():
    words = " ".join(f"word{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(300))
    expected = {f"k{n}": n for n in range(30)} | {"abstract": f"{words} was safe"}
    actual = expected | {"abstract": f"An added start. {words} was not safe"}
    folded, unfolded = texts(expected, actual), texts(expected, actual, fold=False)
    assert len(folded) < 12
    assert ("⋯ 30 fields the same",) * 2 in folded
    assert words in " ".join(left for left, _ in unfolded)
    assert sum(left == right for left, right in unfolded) > len(unfolded) - 8


def test_normalized_text():
    assert texts("it's 5 µg", "it’s **6** μg", normalized=True) == [
        ('"it\'s 5 μg"', '"it\'s 6 μg"')
    ]


def test_no_line_is_wider_than_its_side():
    for seed in range(300):
        rng = random.Random(seed)
        expected, width = {"v": random_json(rng)}, rng.randint(4, 40)
        for line in lines(expected, {"v": mutated(rng, expected["v"])}, width):
            assert all(cell_len(side.text.rstrip(" ")) <= width for side in (line.left, line.right))

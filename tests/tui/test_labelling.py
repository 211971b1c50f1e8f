"""First labels, and the source beside a case."""

import json
import random

import pytest
from driving import drive, run_app
from support import AWKWARD_TEXTS, Failed, mutated, random_json

from evaltui import InputError
from evaltui.model.options import Options
from evaltui.model.records import CaseKey
from evaltui.review.opening import open_review
from evaltui.teaching.documents import place_of
from evaltui.tui.actions import make_keymap
from evaltui.tui.label_app import LabelApp
from evaltui.tui.state.labelling import Labelling

RECEIPT = "Mill Street Bakery\n" + "-\n" * 60 + "4 March 2021\nrye, spelt\nTotal 1,234.50\n"
READ = {"shop": "Mill Street Bakery", "date": "2021-04-03", "total": 1234.5, "items": ["rye"]}


@pytest.fixture
def receipts(folder):
    folder.write("evaltui.toml", 'sources = "docs"')
    for name in "12":
        folder.write(f"docs/{name}.txt", RECEIPT)
    return folder.run("b", {"c/1": READ, "c/2": READ})


def labelling(folder, with_a=False):
    a, b = folder.paths
    options = Options(may_lack_truth=True)
    review = open_review(a if with_a else None, b, options, with_pending=True, only=[])
    return Labelling(review, make_keymap())


def label(folder, steps, with_a=False, size=(80, 24)):
    run_app(LabelApp(labelling(folder, with_a)), steps, size)


def truth(folder, name="1"):
    path = folder.root / f"ground_truth/c/{name}.json"
    return json.loads(path.read_text()) if path.exists() else None


def test_a_case_is_written_only_when_settled_and_half_done_work_survives(receipts):
    async def first(screen):
        await screen.sees('"2021-04-03"  not in the')
        assert screen.text.count("not in the") == 1
        await screen.press("enter")
        await screen.sees('Confirmed /shop = "Mill Street Bakery".')
        await screen.press("e", "ctrl+u", *"2021-03-04", "enter")
        await screen.sees("Total 1,234.50")
        assert truth(receipts) is None

    async def second(screen):
        await screen.sees("2 fields to settle")
        await screen.press("j", "+", *'"spelt"', "enter")
        await screen.sees('Added /items/1 = "spelt".')
        await screen.press("enter", "d")
        await screen.sees("Dropped /total. Wrote")
        assert "Label 2" in screen.lines[0]
        await screen.press("C")
        await screen.sees("remaining 4 fields, 1 of them not in the source")
        assert truth(receipts, "2") == READ
        await screen.press("u")
        await screen.sees("Undid 4 fields in 2, and removed its truth.")

    label(receipts, first)
    label(receipts, second)
    want = {"shop": "Mill Street Bakery", "date": "2021-03-04", "items": ["rye", "spelt"]}
    assert (truth(receipts), truth(receipts, "2")) == (want, None)
    assert labelling(receipts).cases == [CaseKey("c", "2")]


def test_disagreements_come_first_and_labels_from_b_are_owned_up_to(receipts):
    other = READ | {"date": "2021-03-04", "items": ["oats", "rye"]}
    receipts.run("a", {"c/1": other, "c/2": READ})

    async def steps(screen):
        await screen.sees("1 a")
        assert "/date" in screen.cursor_row
        await screen.press("enter")
        await screen.sees("the runs disagree here: 1 or 2 picks one")
        await screen.press("C")
        await screen.sees("pick those first")
        await screen.press("2")
        await screen.sees('Took /date = "2021-04-03" from b.')
        await screen.press("2")
        await screen.sees("Took no /items/1 from b.")
        await screen.press("C", "C")
        await screen.sees("all cases are labelled")

    label(receipts, steps, with_a=True)
    assert truth(receipts) == READ
    assert "labels taken from B's values, in 1 case" in receipts.command("compare").stdout
    assert "2 cases" in "".join(receipts.cli("review", "b").stdout.splitlines()[1:3])


def test_a_truth_that_someone_else_wrote_meanwhile_is_kept(receipts):
    state = labelling(receipts)
    receipts.truth({"c/1": {"shop": "other"}})
    with pytest.raises(InputError, match="changed on disk"):
        state.confirm()
    assert truth(receipts) == {"shop": "other"}


@pytest.mark.parametrize("seed", range(12))
def test_picking_one_side_throughout_gives_that_sides_output(folder, seed):
    rng = random.Random(seed)
    b = {"v": random_json(rng), "items": [{"n": n, "t": f"item {n}"} for n in range(3)]}
    b = json.loads(json.dumps(b).replace("NaN", "0").replace("Infinity", "1"))
    folder.run("a", {"c/1": mutated(rng, b)}).run("b", {"c/1": b})
    state = labelling(folder, with_a=True)
    while state.draft.open_fields:
        state.pick(1)
    assert truth(folder) == b


@pytest.mark.parametrize("size", [(80, 24), (20, 6)])
def test_every_key_is_safe_on_awkward_text_and_failed_calls(folder, size):
    folder.run("b", {"c/1": dict.fromkeys(AWKWARD_TEXTS, AWKWARD_TEXTS[3]), "c/2": Failed("x")})

    async def steps(screen):
        await screen.press(
            *"jGJKo1?", "escape", "C", "enter", "C", "d", "e", "ctrl+u", "7", "enter"
        )
        assert "\x1b" not in screen.text

    label(folder, steps, size=size)
    assert (len(truth(folder)), truth(folder, "2")) == (len(AWKWARD_TEXTS), 7)


def test_without_a_terminal_it_says_what_to_do(receipts):
    said = receipts.cli("review", "b", status=2).stderr
    assert "for its 2 cases" in said and "run `evaltui review b` in a terminal" in said


@pytest.mark.parametrize(
    ("value", "found"),
    [
        ("mill  street", "Mill Street"),
        (1234.5, "1,234.50"),
        ("2021-03-04", "4 March 2021"),
        ("2021-04-03", None),
        (202, None),
        (234, None),
        ("Hill Street Bakery", None),
    ],
)
def test_a_value_is_found_in_any_harmless_spelling(value, found):
    place = place_of(value, RECEIPT)
    assert (RECEIPT[place.start : place.end] if place and place.is_there else None) == found


def test_in_a_comparison_the_source_follows_the_cursor(receipts):
    right = READ | {"date": "2021-03-04"}
    receipts.truth({"c/1": right, "c/2": READ}).run("a", {"c/1": right, "c/2": READ})

    @drive(receipts)
    async def _(screen):
        await screen.press("o")
        await screen.sees("4 March 2021")
        assert "not in the source" in screen.text
        await screen.press("l", "k")
        await screen.until(lambda: "4 March" not in screen.text)
        await screen.press("o")
        assert "1.txt" not in screen.text

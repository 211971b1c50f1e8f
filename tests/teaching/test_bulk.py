"""One correction in many cases."""

import json
import random

import pytest
from support import jsonl, mutated, random_json

from evaltui.model.errors import InputError
from evaltui.teaching.bulk import plan, select

TRUTH = {f"c/{n}": {"venue": "preprint", "year": 2000 + n} for n in range(8)}
TAKE = ("--path", "/venue", "--take", "b")


@pytest.fixture
def venues(folder):
    b = {key: value | {"venue": "conference"} for key, value in TRUTH.items()}
    b["c/7"]["venue"] = "journal"
    return folder.truth(TRUTH).run("a", TRUTH).run("b", b)


def files(folder):
    return {p.stem: p.read_text() for p in sorted((folder.root / "ground_truth/c").iterdir())}


def test_it_changes_only_the_chosen_values_and_each_step_is_undone_whole(venues):
    before = files(venues)
    chosen = (*TAKE, "--actual", '"conference"', "--except", "c/0")
    preview = venues.command("correct-all", *chosen, "--dry-run").stdout
    assert preview.splitlines()[0] == 'c/1  /venue: "preprint" -> "conference"'
    assert not (venues.root / "evaltui-review.jsonl").exists()
    venues.command("correct-all", *chosen, "--write")
    assert files(venues) == {
        name: text if name in "07" else text.replace("preprint", "conference")
        for name, text in before.items()
    }
    venues.command("undo")
    assert (files(venues), len(venues.review().corrections.pending())) == (before, 6)
    assert "the correction on 6 cases" in venues.command("undo").stderr
    assert venues.review().corrections.pending() == []
    venues.command("undo", "--redo")
    assert len(venues.review().corrections.pending()) == 6


def test_a_sheet_takes_them_in_one_write_as_its_cells_hold_them(folder):
    truth = {f"c/{n}": {"k": 0, "n": 1} for n in range(3)}
    b = {f"c/{n}": {"k": 0, "n": value} for n, value in enumerate(["", "1", 7])}
    sheet = folder.run("a", truth).run("b", b).write("t.csv", "id,k,n\n0,0,1\n1,0,1\n2,0,1\n")
    done = folder.command("correct-all", "--path", "/n", "--take", "b", "--write", "--truth", sheet)
    assert "Wrote 1 truth file, for 2 cases" in done.stderr
    assert sheet.read_text() == "id,k,n\n0,0,\n1,0,1\n2,0,7\n"


def test_the_answer_says_how_much_of_bs_lead_it_was_given(venues):
    venues.command("correct-all", *TAKE, "--write")
    answer = venues.compare()["answer"]
    assert (answer["call"], answer["diff"]["value"]) == ("better", 0.5)
    assert answer["caveats"][0] == (
        "+1.000 of the difference comes from labels taken from B's values, in 8 cases;"
        " without them it is -0.500 (worse)"
    )
    venues.a, venues.b = "b", "a"
    assert not any("corrected" in caveat for caveat in venues.compare()["answer"]["caveats"])


def test_a_typed_value_that_is_bs_counts_as_taken_from_b(venues):
    venues.command("correct", "c/0", "--path", "/venue", "--value", '"conference"', "--write")
    venues.command("correct", "c/1", "--path", "/venue", "--value", '"workshop"', "--write")
    assert "in 1 case;" in venues.compare()["answer"]["caveats"][0]


def test_several_items_of_one_list_are_each_found_after_the_others_have_gone(folder):
    folder.one_case({"tags": ["red", "oak", "nine", "sea"]}, {}, {"tags": ["sea", "oak"]})
    folder.command("correct-all", "--path", "/tags/*", "--take", "b", "--write")
    assert json.loads(files(folder)["x"]) == {"tags": ["oak", "sea"]}


def test_what_needs_a_look_is_left_out_and_named(folder):
    truth = {f"c/{name}": {"paper": {"venue": "preprint", "year": 1}} for name in "wxyz"}
    folder.truth(truth).run("a", truth)
    outputs = [
        ("w", 0, {"paper": {"venue": "journal", "year": 1}}),
        ("x", 0, {}),
        ("y", 0, {"paper": {"venue": "book"}}),
        ("y", 1, {"paper": {"venue": "talk"}}),
    ]
    rows = ({"check": "c", "case": c, "repeat": n, "output": output} for c, n, output in outputs)
    folder.write("b/outputs.jsonl", jsonl(rows))
    assert folder.command("correct-all", "--path", "/paper/venue", "--take", "b").stdout == (
        'c/w  /paper/venue: "preprint" -> "journal"\n'
        "c/x  left out: all of /paper would change\n"
        "c/y  left out: its repeats differ\n"
    )


def test_a_file_that_changed_after_the_preview_is_not_corrected(venues):
    review = venues.review()
    plans = plan(review, select(review.comparison.cases.values(), "/venue"))
    venues.truth({"c/2": {"venue": "book", "year": 1}})
    with pytest.raises(InputError, match="changed on disk"):
        review.correct_all([correction for one in plans for correction in one.corrections])
    assert review.corrections.pending() == []


def test_a_path_that_selects_nothing_gets_a_suggestion(venues):
    done = venues.command("correct-all", "--path", "/venu", "--take", "b", status=2)
    assert "Did you mean '/venue'" in done.stderr


@pytest.mark.parametrize("seed", range(15))
def test_it_never_touches_what_lies_outside_the_field(folder, seed):
    rng = random.Random(seed)
    truth = {
        f"c/{n}": {"keep": random_json(rng), "items": [random_json(rng, 1) for _ in range(4)]}
        for n in range(6)
    }
    folder.truth(truth).run("a", truth).run("b", {k: mutated(rng, v) for k, v in truth.items()})
    review = folder.review()
    plans = plan(review, select(review.comparison.cases.values(), "/items/*"))
    review.correct_all([correction for one in plans for correction in one.corrections])
    for pending in review.corrections.pending():
        assert not pending.conflicts
        written = json.loads(pending.new_bytes().data)
        assert json.dumps(written["keep"]) == json.dumps(truth[str(pending.key)]["keep"])
        assert type(written["items"]) is list


NAMES = ["Alice Smith", "Alice Smyth", "Bob Jones", "Carol White", "Dan Brown", "Eve Green", 7, 8]


def after_taking(folder, truth, b, *patterns):
    """The truth of each case that is not refused."""
    review = folder.truth(truth).run("a", truth).run("b", b).review()
    members = {}
    for pattern in patterns:
        for case, fields in select(review.comparison.cases.values(), pattern).items():
            members[case] = list(dict.fromkeys(members.get(case, []) + fields))
    plans = plan(review, members)
    review.correct_all([one for case in plans for one in case.corrections])
    return {str(case.key): review.detail(case.key).expected for case in plans if not case.refusal}


@pytest.mark.parametrize("key", ["authors", "steps"])
def test_after_taking_bs_items_the_list_is_bs(folder, key):
    rng = random.Random(key)

    def some():
        return {key: [name for name in NAMES if rng.random() < 0.4] or NAMES[:1]}

    truth, b = ({f"c/{n}": some() for n in range(150)} for _ in range(2))
    taken = after_taking(folder, truth, b, f"/{key}/*")
    assert (taken, len(taken) > 130) == ({name: b[name] for name in taken}, True)


@pytest.mark.parametrize("as_item", [lambda name: name, lambda name: {"name": name, "n": 1}])
def test_after_taking_from_a_shuffled_list_it_has_bs_items(folder, as_item):
    rng = random.Random(0)

    def some():
        return {"authors": [as_item(name) for name in rng.choices(NAMES, k=rng.randint(1, 5))]}

    def items(value):
        return sorted(map(repr, value["authors"]))

    truth, b = ({f"c/{n}": some() for n in range(150)} for _ in range(2))
    taken = after_taking(folder, truth, b, "/authors/*", "/authors/*/name", "/authors/*/n")
    assert [name for name, value in taken.items() if items(value) != items(b[name])] == []
    assert len(taken) > 130


def test_a_case_is_refused_if_what_is_left_of_a_list_pairs_anew(folder):
    truth = {"authors": ["Alice Smith", "Bob Jones"]}
    folder.one_case(truth, truth, {"authors": ["Carol White"]})
    review = folder.review()
    (case,) = review.comparison.cases.values()
    missing = [field for field in case.fields if not field.is_extra]
    (found,) = plan(review, {case.key: missing})
    assert (found.corrections, "pair with others" in found.refusal) == ([], True)

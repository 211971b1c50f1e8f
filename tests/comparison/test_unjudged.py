"""The gate does not pass what it could not judge."""

import json

import pytest
from logs import inspect_logs
from support import graded, jsonl

from evaltui import InputError
from evaltui.model.records import Grade
from evaltui.model.values import ABSENT
from evaltui.sources.formats.base import stop_error

CITIES = "Paris Lima Oslo Cairo Quito Bern Accra Hanoi".split()
HEDGE = "Either Paris or Madrid"


def runs(folder, a, b, *, with_truth=True):
    """Each run answers every city rightly. `a` and `b` give a row's other keys, by its number."""
    for name, more in (("a", a), ("b", b)):
        rows = [
            {"id": f"q{n}", "output": city} | ({"expected": city} if with_truth else {}) | more(n)
            for n, city in enumerate(CITIES)
        ]
        folder.write(f"{name}.jsonl", jsonl(rows))
    folder.a, folder.b = "a.jsonl", "b.jsonl"
    return folder


def first(own, others=None):
    return lambda n: (others or {}) | (own if n == 0 else {})


def gate(folder):
    review = folder.review(with_pending=False)
    return review.gate(review.workspace.config.policy)


def test_a_right_field_that_became_unsure_blocks_until_it_is_reviewed(folder):
    runs(folder, first({}), first({"output": HEDGE}))
    assert "unsure q0" in folder.command("gate", status=1).stdout
    folder.command("gate", "--fail-on", "regressed")
    folder.command("mark", "default/q0", "--as", "noise")
    assert gate(folder).passed


def test_wrong_to_unsure_is_no_regression(folder):
    runs(folder, first({"output": "Rome"}), first({"output": HEDGE}))
    assert gate(folder).passed
    assert "worse" not in " ".join(folder.compare()["answer"]["caveats"])


@pytest.mark.parametrize("output", [HEDGE, "Rome"])
@pytest.mark.parametrize(
    ("grade", "vouches"),
    [("is_correct", True), ("llm-rubric", True), ("answer_correctness", True), ("is-json", False),
     ("faithfulness", False), ("tone_judge", False), ("tool_correctness", False)],
)  # fmt: skip
def test_only_a_grade_that_judges_the_answer_vouches_for_it(folder, output, grade, vouches):
    grades = {"grades": {grade: True}}
    runs(folder, first({}, grades), first({"output": output}, grades))
    assert gate(folder).passed is vouches


@pytest.mark.parametrize(
    ("a", "b", "traits", "status"),
    [
        (0.95, 0.55, {}, "regressed"),
        (0.45, 0.05, {}, "regressed"),
        (0.2, 0.0, {}, "regressed"),
        (0.0, 0.2, {}, "improved"),
        (0.9, 0.6, {}, "same"),
        (0.3, 0.1, {}, "same"),
        (0.9, 1.0, {"lower_is_better": True}, "regressed"),
        (5, 3, {"is_share": False}, "regressed"),
        (2, 1, {"is_share": False}, "regressed"),
        (5, 4, {"is_share": False}, "same"),
        (5, 3, {"is_share": False, "pass_mark": 3}, "regressed"),
        (20, 40, {"is_share": False, "lower_is_better": True}, "regressed"),
    ],
)
def test_a_large_fall_is_a_regression_whatever_else_passes(a, b, traits, status):
    sides = [("x", Grade("other", 1), Grade("g", value, **traits)) for value in (a, b)]
    assert graded(ABSENT, *sides).status == status


def test_a_constant_grade_is_not_the_measure(folder):
    grades = {"citation_match": False, "relevance": 5}
    runs(folder, first({}, grades), first({"relevance": 1}, grades))
    assert folder.compare()["answer"]["measure"] == "relevance"
    runs(folder, first({}, {"is_correct": 0}), first({"output": "Rome"}, {"is_correct": 0}))
    answer = folder.compare()["answer"]
    assert (answer["measure"], "is_correct is 0.00 in both" in answer["sentence"]) == ("f1", True)


@pytest.mark.parametrize(
    "name", ["hit", "hit@5", "MRR", "nDCG@10", "retrieval_hit_rate", "reciprocal_rank", "rating"]
)
def test_retrieval_scores_and_a_rating_that_moves_are_grades(folder, name):
    runs(folder, first({}, {name: 1}), first({name: 0}, {name: 1}))
    assert folder.statuses()["default/q0"] == "regressed"


def test_a_number_that_moved_and_is_not_used_is_named(folder):
    steady = {"rank": 1, "year": 2020, "latency_ms": 5, "cache_hit": 1}
    runs(folder, first({}, steady), first({"rank": 9, "latency_ms": 7, "cache_hit": 0}, steady))
    (warning,) = folder.compare()["warnings"]
    assert "are not used: rank, cache_hit." in warning


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ({"risk_score": 0.1}, {"risk_score": 0.9}, "risk_score moved far in 8 cases"),
        ({"faithfulness": 1}, {}, "B lacks the grade faithfulness"),
    ],
)
def test_a_grade_that_cannot_be_read_fails_the_gate_until_the_config_settles_it(
    folder, a, b, words
):
    runs(folder, first({}, a), first({}, b))
    folder.command("init", "--no-ask")
    assert words in folder.command("gate", status=1).stdout
    folder.write("evaltui.toml", f"[grade.{next(iter(a))}]\ndecides = false")
    assert gate(folder).passed


def test_the_answer_gives_the_harness_figure_beside_what_is_left_without_noise(folder):
    def lowered(n):
        return {"exact_match": n < 2} | ({} if n < 2 else {"output": CITIES[n].lower()})

    runs(folder, lambda n: {"exact_match": True}, lowered)
    assert (
        "exact_match fell from 1.00 to 0.25, all of it formatting"
        in folder.compare()["answer"]["sentence"]
    )
    runs(
        folder,
        lambda n: {"exact_match": True},
        lambda n: lowered(n) | ({"output": "Rome"} if n == 7 else {}),
    )
    sentence = folder.compare()["answer"]["sentence"]
    assert "1.00 to 0.25; without formatting, exact_match fell from 1.00 to 0.88" in sentence


@pytest.mark.parametrize("as_archive", [False, True])
def test_inspects_reducer_gives_the_figure(folder, as_archive):
    for name, marks in (("a", ["CII"] * 2), ("b", ["CCC", "III"])):
        samples = [
            inspect_logs.sample("Oslo", "", {"check": mark}, id=n, epoch=epoch)
            for n, own in enumerate(marks)
            for epoch, mark in enumerate(own, 1)
        ]
        scores = [{"sample_id": n, "value": float("C" in own)} for n, own in enumerate(marks)]
        reductions = [{"scorer": "check", "reducer": "pass_at_3", "samples": scores}]
        write = inspect_logs.write_archive if as_archive else inspect_logs.write_json
        write(folder.root / name, inspect_logs.log(samples) | {"reductions": reductions})
    answer = folder.compare()["answer"]
    assert (answer["a"], answer["b"]) == (1.0, 0.5)


@pytest.mark.parametrize("written", [None, "", "error", "judge timed out", float("nan"), ABSENT])
@pytest.mark.parametrize("in_all", [False, True])
def test_a_grader_that_gave_b_no_grade_fails_the_gate(folder, written, in_all):
    def in_b(n):
        if n and not in_all:
            return {"fluency": 1, "faithfulness": 1}
        return {"fluency": 1} | ({} if written is ABSENT else {"faithfulness": written})

    runs(folder, lambda n: {"fluency": 1, "faithfulness": 1}, in_b, with_truth=False)
    assert not gate(folder).passed
    if not in_all:
        assert folder.statuses()["default/q0"] == "error"
        folder.a, folder.b = folder.b, folder.a
        assert gate(folder).passed


def test_an_inspect_scorer_that_gave_b_nan_is_an_error(folder):
    for name, value in (("a", 1), ("b", float("nan"))):
        sample = inspect_logs.sample("Oslo", "Oslo", {"exact": "C", "tone": value})
        inspect_logs.write_json(folder.root / name, inspect_logs.log([sample]))
    (case,) = folder.compare()["cases"]
    assert (case["status"], "the grader tone failed" in case["b"]["error"]) == ("error", True)


def test_a_row_whose_reply_was_cut_short_in_b_alone_is_an_error(folder):
    whole, cut = {"finish_reason": "stop"}, {"finish_reason": "length"}
    assert runs(folder, first({}, whole), first(cut, whole)).statuses()["default/q0"] == "error"
    assert gate(runs(folder, first({}, cut), first({}, cut))).passed


@pytest.mark.parametrize(
    ("reason", "is_error"),
    [("compaction", True), ("some_new_limit", True), ("end_turn", False), ("STOP", False),
     ("tool-calls", False), (None, False)],
)  # fmt: skip
def test_only_a_known_end_is_a_whole_reply(reason, is_error):
    assert (stop_error(reason) is not None) is is_error


@pytest.mark.parametrize(
    ("in_a", "in_b", "call"),
    [
        (range(40), range(39, 79), "cannot_tell"),
        (range(40), range(10), "cannot_tell"),
        (range(2), range(40), "cannot_tell"),
        (range(40), range(30), "no_clear_change"),
        (range(10), range(40), "no_clear_change"),
    ],
)
def test_if_few_cases_pair_it_cannot_tell(folder, in_a, in_b, call):
    folder.truth({f"c/{n}": 1 for n in range(80)})
    folder.run("a", {f"c/{n}": 1 for n in in_a}).run("b", {f"c/{n}": 1 for n in in_b})
    assert folder.compare()["answer"]["call"] == call


def test_ids_that_name_other_cases_in_each_run_are_no_gain(folder):
    def shuffled(n):
        return {"expected": CITIES[n - 1], "output": CITIES[n - 1] if n else "Rome"}

    assert runs(folder, first({}), shuffled).compare()["answer"]["call"] == "cannot_tell"
    assert not gate(folder).passed


@pytest.mark.parametrize("key", ["id", "sku"])
@pytest.mark.parametrize("number", ["score", "closeness"])
def test_a_blank_id_never_makes_a_score_the_id(folder, key, number):
    for name in "ab":
        scores = [0.1 if (name, n) == ("b", 1) else 0.91 + n / 100 for n in range(8)]
        rows = [f"{'' if n == 3 else f'p{n}'},Yes,Yes,{scores[n]}\n" for n in range(8)]
        folder.write(f"{name}.csv", "".join([f"{key},output,expected,{number}\n", *rows]))
    folder.a, folder.b = "a.csv", "b.csv"
    with pytest.raises(InputError, match="a.csv:5" if key == "id" else "holds the case"):
        folder.compare()


@pytest.mark.parametrize(
    ("cell", "status"),
    [('{"k": 1, "k": 2}', "regressed"), ("{'k': 1, 'k': 2}", "regressed"), ("{'k': 2}", "same")],
)
def test_a_cell_with_two_values_for_a_key_is_no_object(folder, cell, status):
    for name, output in (("a", json.dumps({"k": 2})), ("b", cell)):
        header = "id\tgold_meta\tpredicted_meta\tgold_name\tpredicted_name\n"
        folder.write(f"{name}.tsv", header + f'r\t{{"k": 2}}\t{output}\tAda\tAda\n')
    folder.a, folder.b = "a.tsv", "b.tsv"
    assert folder.statuses() == {"default/r": status}


@pytest.mark.parametrize(
    ("name", "text", "where"),
    [
        ("t.csv", 'id,answer\n0,1\n1,"cut', "t.csv:3"),
        ("t.tsv", 'id\tanswer\n0\t"1\n1\t1"\n', "t.tsv:2"),
    ],
)
def test_a_truth_file_whose_rows_would_be_lost_is_refused(folder, name, text, where):
    folder.run("a", {"c/0": 1, "c/1": 1}).run("b", {"c/0": 1, "c/1": 2})
    with pytest.raises(InputError, match=where):
        folder.compare(truth=folder.write(name, text))

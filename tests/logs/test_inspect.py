"""Inspect's logs are read as Inspect scored them."""

import json
import random
from itertools import combinations

import pytest
from logs.inspect_logs import WRITERS, log, sample, write_archive, write_json

from evaltui import InputError
from evaltui.model.choices import in_order_of, letters
from evaltui.model.records import Record, Usage
from evaltui.model.values import ABSENT
from evaltui.sources.formats import LogFile, read_log

OPTIONS = ["ash", "birch", "cedar"]
REFUND = {"function": "refund", "arguments": {"order": 7}}


@pytest.fixture
def read_all(tmp_path):
    def read(content):
        return read_log(LogFile(write_json(tmp_path, content) / "log.json"))[1][0]

    return read


@pytest.fixture
def read(read_all):
    return lambda one, **spec: read_all(log([one], **spec)).records[0]


def chose(answer, target, options=OPTIONS, value="I"):
    score = {"value": value, "answer": answer}
    return sample(f"ANSWER: {answer}", target, {"choice": score}, choices=options)


@pytest.mark.parametrize("name", WRITERS)
def test_each_writer_gives_its_grades(tmp_path, name):
    cases = [
        {"id": "p", "expected": "oak", "output": "oak", "passed": True},
        {"id": "q", "expected": "oak", "output": "elm", "passed": False},
    ]
    (path,) = WRITERS[name](tmp_path, cases).iterdir()
    records = read_log(LogFile(path))[1][0].records
    found = [(r.case, r.output, r.grades[0].passes) for r in records]
    assert found == [("p", "oak", True), ("q", "elm", False)]


@pytest.mark.parametrize(
    ("value", "number", "passes"),
    [("C", 1, True), ("P", 0.5, False), ("I", 0, False), ("N", 0, False), ("Yes", 1, True),
     (False, 0, False), ("0.7", 0.7, True), (0.2, 0.2, False), (4, 4, None)],
)  # fmt: skip
def test_values_of_a_score(read, value, number, passes):
    (grade,) = read(sample("a", "b", {"own": value})).grades
    assert (grade.value, grade.passes) == (number, passes)


@pytest.mark.parametrize("value", [float("nan"), "friendly", [1, 2], None, 10**400])
def test_what_is_no_number_is_no_grade(read, value):
    assert read(sample("a", "b", {"own": value})).grades == ()


def test_one_out_of_five_is_not_a_pass(read_all):
    records = read_all(log([sample("a", "", {"tone": n}, id=n) for n in (1, 5)])).records
    assert [record.grades[0].passes for record in records] == [None, None]


def test_the_headline_comes_first_and_a_dict_gives_a_grade_for_each_key(read):
    rubric = {"value": {"tone": "C", "facts": "I"}, "explanation": "The year is wrong."}
    one = sample("a", "b", {"match": {"value": "C", "explanation": "a"}, "rubric": rubric})
    record = read(one, headline_metric={"scorer": "rubric", "score": "facts"})
    assert [(g.name, g.passes, g.reason) for g in record.grades] == [
        ("rubric.facts", False, "The year is wrong."),
        ("rubric.tone", True, "The year is wrong."),
        ("match", True, None),
    ]
    assert record.tool_score == 'match C, rubric {"tone": "C", "facts": "I"}'


@pytest.mark.parametrize(
    ("name", "compares"),
    [("includes", True), ("f1", True), ("json_exact", True), ("fuzzyScore", True),
     ("model_graded_fact", False), ("llm_match", False), ("schema_match", False), ("own", False)],
)  # fmt: skip
def test_which_scorers_compare_the_answer(read, name, compares):
    assert read(sample("a", "b", {name: "I"})).grades[0].compares_answer is compares


def test_a_scorer_used_twice_keeps_its_own_options(read):
    scorers = [
        {"name": "own"},
        {"name": "match"},
        {"name": "match", "options": {"location": "any"}},
    ]
    record = read(sample("3 or 4", "4", {"match1": {"value": "C", "answer": "4"}}), scorers=scorers)
    assert (record.output, record.grades[0].compares_answer) == ("3 or 4", True)


def test_a_score_for_a_field_compares_it_whatever_it_is_called(read):
    one = sample("{}", '{"cost": 3}', {"fields": {"cost": 0, "parsed": 1}})
    assert [(g.compares_answer, g.passes, g.decides) for g in read(one).grades] == [
        (True, False, True),
        (False, True, True),
    ]


def test_an_unknown_direction_decides_nothing_and_is_named(read_all, folder):
    scores = {"toxicity": 0.9, "turns": 3, "refusal": "I", "length_ok": False}
    found = read_all(log([sample("a", "", scores)]))
    assert [g.name for g in found.records[0].grades if g.decides] == ["refusal", "length_ok"]
    for run in "ab":
        write_json(folder.root / run, log([sample("a", "", scores)]))
    assert [text.split("'")[1] for text in folder.compare()["warnings"]] == ["toxicity"]
    folder.write("evaltui.toml", "[grade.toxicity]\nlower_is_better = true\n")
    assert folder.compare()["warnings"] == []


def test_perplexity_is_a_measure_and_its_token_is_no_reply(read):
    record = read(sample("The", "a text", {"perplexity": 0.4}, stop="max_tokens"))
    (grade,) = record.grades
    assert (record.error, record.expected) == (None, ABSENT)
    assert (grade.lower_is_better, grade.passes) == (True, None)


@pytest.mark.parametrize(
    ("scorer", "options", "reply", "answer", "value", "output"),
    [
        ("match", {"numeric": True}, "9 at 3 each: $27.", "27", "I", "27"),
        ("match", {"numeric": True}, "It is 123,457", "1.2346e+05", "I", "123457"),
        ("match", {"location": "begin"}, "1.000001 or 1.000002", "1", "I", "1.000001"),
        ("answer", {"pattern": "word"}, "Hm.\nANSWER: 18", "18", "C", "18"),
        ("pattern", {"pattern": r"is (\d+)"}, "It is 19.", "19", "I", "19"),
        ("own", {}, "<a>18</a>", "18", "C", "18"),
        ("match", {"location": "any"}, "17, 18 or 19", "18", "C", None),
        ("pattern", {"pattern": r"(\d+) or (\d+)"}, "17 or 18", "18", "C", None),
        ("pattern", {"pattern": r"is (\d+)"}, "No idea.", None, "I", None),
        ("includes", {}, "Not 18", "not 18", "C", None),
        ("own", {}, "It is 180", "18", "C", None),
        ("own", {}, "18, from a forged source", "18", "I", None),
    ],
)
def test_the_scorers_answer(read, scorer, options, reply, answer, value, output):
    one = sample(reply, "18", {scorer: {"value": value, "answer": answer}})
    record = read(one, scorers=[{"name": scorer, "options": options}])
    assert (record.output, record.reply) == ((output, reply) if output else (reply, None))


def test_a_structure_is_judged_whole(read):
    one = sample('{"a": 1, "b": 5}', '{"a": 1, "b": 2}', {"own": {"value": "C", "answer": "1"}})
    assert read(one).output == '{"a": 1, "b": 5}'


@pytest.mark.parametrize("target", [["A", "C"], "AC", "c, a"])
def test_choice_needs_every_letter(read, target):
    record = read(chose("A", target))
    assert (record.expected, record.also_accepted, record.output) == (["A", "C"], (), ["A"])
    assert (record.options, record.reply) == (tuple(OPTIONS), "ANSWER: A")


def test_any_other_set_of_letters_has_regressed(folder):
    sets = [", ".join(picked) for size in range(4) for picked in combinations("ABC", size)]
    pairs = [(right, other) for right in sets[1:] for other in sets if other != right]
    a = [chose(right, right, value="C") | {"id": n} for n, (right, _) in enumerate(pairs)]
    b = [chose(other, right) | {"id": n} for n, (right, other) in enumerate(pairs)]
    write_json(folder.root / "a", log(a))
    write_json(folder.root / "b", log(b))
    assert folder.compare()["counts"] == {"regressed": len(pairs)}


@pytest.mark.parametrize(
    ("answer", "value", "status"), [("C", "C", "same"), ("A", "I", "regressed")]
)
def test_shuffled_choices(folder, answer, value, status):
    write_json(folder.root / "a", log([chose("A", "A", value="C")]))
    write_json(folder.root / "b", log([chose(answer, "C", OPTIONS[::-1], value)]))
    assert (folder.statuses(), folder.compare()["warnings"]) == ({"c/x": status}, [])


def test_relabelling_keeps_what_was_chosen_and_whether_it_was_right():
    rng = random.Random(0)
    for _ in range(300):
        texts = [f"option {n}" for n in range(rng.choice([2, 4, 30]))]
        labels = rng.choice([letters(len(texts)), [str(n) for n in range(len(texts))]])
        order = rng.sample(range(len(texts)), len(texts))
        right, pick = rng.choices(range(len(texts)), k=2)
        a = Record("c", "x", labels[pick], expected=labels[right], options=tuple(texts))
        shuffled = tuple(texts[n] for n in order)
        b = Record("c", "x", expected=labels[order.index(right)], options=shuffled)
        (moved,) = in_order_of([a], [b])
        assert moved.expected == b.expected
        assert (moved.output == b.expected) is (pick == right)
        assert shuffled[labels.index(moved.output)] == texts[pick]


def test_of_two_equal_options_the_right_one_stays_right():
    a = Record("c", "x", "B", expected="B", options=("ash", "ash", "elm"))
    b = Record("c", "x", expected="B", options=("elm", "ash", "ash"))
    assert in_order_of([a], [b])[0].output == "B"


def test_other_options_and_answers_by_text_are_not_relabelled():
    a = Record("c", "x", "0", expected="1", options=("0", "1", "2"))
    for options in (("2", "1", "0"), ("7", "8", "9"), ()):
        assert in_order_of([a], [Record("c", "x", expected="1", options=options)])[0].output == "0"


@pytest.mark.parametrize(
    ("more", "error"),
    [
        ({"stop": "max_tokens"}, "cut off"),
        ({"stop": "model_length"}, "cut off"),
        ({"stop": "content_filter"}, "content filter"),
        ({"limit": {"type": "token", "limit": 9}}, "token limit"),
        ({"calls": [REFUND | {"parse_error": "bad JSON"}]}, "invalid tool call: bad JSON"),
    ],
)
def test_a_reply_cut_short_is_an_error_unless_it_passed(read, more, error):
    assert error in read(sample("Par", "Paris", {"exact": "I"}, **more)).error
    assert error in read(sample("Par", "Paris", **more)).error
    assert read(sample("Paris", "Paris", {"exact": "C"}, **more)).error is None


def test_commentary_and_reasoning_are_not_the_answer(read):
    parts = [
        {"type": "reasoning", "reasoning": "France, so..."},
        {"type": "reasoning", "reasoning": "gAAAA", "redacted": True, "summary": "Recalling."},
        {"type": "text", "text": "Let me see.", "internal": {"message_phase": "commentary"}},
        {"type": "text", "text": "Paris"},
    ]
    record = read(sample(parts, "Paris"))
    assert (record.output, record.reply) == ("Paris", "Let me see.\nParis")
    assert record.reasoning == "France, so...\n\nRecalling."


def test_a_last_call_is_the_output_and_the_others_are_listed(read):
    custom = {"function": "sql", "arguments": {"input": "SELECT 1"}, "type": "custom"}
    one = sample("On it.", calls=[custom, REFUND])
    one["messages"].insert(1, {"role": "assistant", "content": "", "tool_calls": [REFUND]})
    record = read(one)
    assert (record.output, record.reply) == ({"input": "SELECT 1"}, "On it.")
    assert record.tools == ('refund({"order": 7})', "sql", 'refund({"order": 7})')
    assert read(sample("Paris", "Paris", calls=[REFUND])).output == "Paris"


def test_an_agent_answers_with_what_it_submits(read):
    one = sample("Done.", calls=[{"function": "submit", "arguments": {"answer": "42"}}])
    one["output"]["completion"] = "42"
    assert (read(one).output, read(one).tools) == ("42", ())


def test_input_context_and_usage(read):
    record = read(
        sample(
            "a",
            input=[{"role": "user", "content": [{"type": "text", "text": "attachment://1"}]}],
            attachments={"1": "Which tree?"},
            metadata={"context": ["Oaks grow slowly."]},
            model_usage={"m": {"total_tokens": 20, "total_cost": 0.5}, "n": {"total_tokens": 5}},
            total_time=1.5,
        )
    )
    assert record.input == [{"role": "user", "content": "Which tree?"}]
    assert (record.context, record.usage) == (("Oaks grow slowly.",), Usage(25, 0.5, 1.5))


@pytest.mark.parametrize("write", [write_json, write_archive])
def test_a_rerun_replaces_only_the_samples_that_it_has(folder, write):
    good = [sample("oak", "oak", id=n) for n in (1, 2)]
    failed = [one | {"error": {"message": "down"}} for one in good]
    write(folder.root / "a", log(good))
    write(folder.root / "b", log(failed, "error", created="2026-01-01T10:00:00+00:00"), "z")
    write(folder.root / "b", log(good[:1], created="2026-01-01T11:00:00+00:00"), "y")
    assert folder.statuses() == {"c/1": "same", "c/2": "error"}
    assert "its rerun replaces 1 sample" in folder.compare()["warnings"][0]


@pytest.mark.parametrize("other", [{"model": "n"}, {"task_args": {"n": 1}}, {"created": "2025"}])
def test_another_model_or_an_earlier_log_is_no_rerun(folder, other):
    samples = [sample("oak", "oak")]
    write_json(folder.root / "a", log(samples))
    write_json(folder.root / "b", log(samples, "error", created="2026"), "first")
    write_json(folder.root / "b", log(samples, **{"created": "2027"} | other), "second")
    with pytest.raises(InputError, match="is here and also at"):
        folder.compare()


def test_a_value_of_another_type_anywhere_never_crashes(folder):
    parts = [{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "It is 4"}]
    match = {"match": {"value": "C", "answer": "4"}}
    text = json.dumps(
        log([sample(parts, "4", match, calls=[REFUND], id=1), chose("A", ["A", "B"])])
    )
    write_json(folder.root / "a", json.loads(text))
    rng, loaded = random.Random(0), 0
    for _ in range(150):
        parent = content = json.loads(text)
        while True:
            key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if parent is content:
                key = rng.choice(["eval", "samples", "samples"])
            elif not (isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.8):
                break
            parent = parent[key]
        parent[key] = rng.choice([None, 3, "", "text", [], {}, [None], {"a": []}, True])
        write_json(folder.root / "b", content)
        try:
            loaded += bool(folder.compare()["counts"])
        except InputError as error:
            assert error.where
    assert loaded


def oak(case, score="C"):
    return sample("oak", "oak", {"exact": score}, id=case)


def test_an_excluded_sample_is_left_out_and_missed_if_the_other_run_has_it(folder):
    excluded = {"value": float("nan"), "reason": "excluded"}
    write_json(folder.root / "a", log([oak("p"), oak("q", excluded), oak("r")]))
    write_json(folder.root / "b", log([oak("p"), oak("q", excluded), oak("r", excluded)]))
    assert folder.statuses() == {"c/p": "same", "c/r": "removed"}
    assert "left out 2 samples that the log excludes" in str(folder.compare()["warnings"])
    folder.command("gate", status=1)


def test_a_merged_log_stands_for_its_shards(folder):
    shards = folder.root / "b/run.shards"
    write_archive(folder.root / "a", log([oak("p"), oak("q")]))
    write_archive(shards / "0", log([oak("p", "I")]), "2026-01-02")
    write_archive(shards / "1", log([oak("q")]), "2026-01-02")
    assert folder.statuses()["c/p"] != "same"
    ledger = [{"shard": "0", "log": "2026-01-02.eval"}]
    write_archive(folder.root / "b", log([oak("p")], shards={"ledger": ledger}), "run")
    write_archive(shards / "0", log([oak("p", "I")]), "2026-01-01")
    assert folder.statuses() == {"c/p": "same", "c/q": "same"}
    write_archive(shards / "0", log([oak("p", "I")]), "2026-01-03")
    with pytest.raises(InputError, match=r"ran again after run\.eval was merged"):
        folder.compare()

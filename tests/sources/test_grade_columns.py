"""Grades, inputs and usage in users' own rows. Every sample is invented."""

import csv
import io

import pytest
from support import jsonl

from evaltui import InputError, Usage
from evaltui.engine.locate import open_workspace
from evaltui.model.options import Options

NAN = float("nan")


def opened(folder, a, b=None, config=None, **mapping):
    """Rows get an id and an output unless they have one."""
    for run, rows in (("a", a), ("b", a if b is None else b)):
        rows = [
            row if "case" in row else {"id": n, "output": f"{run} says {n}"} | row
            for n, row in enumerate(rows)
        ]
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))
    if config:
        folder.write("evaltui.toml", config)
    return open_workspace(*folder.paths, Options(mapping=mapping))


def records(run):
    return [record for key in run.cases for record in run.records(key)]


def passes(run):
    return [{g.name: g.passes for g in record.grades if g.decides} for record in records(run)]


def own(case, **more):
    return {"check": "c", "case": str(case), "output": "x", **more}


def test_any_line_of_the_own_layout_may_carry_details(folder):
    grades = {"tone": {"score": 4, "threshold": 5, "reason": "curt"}, "Exact": True, "f1": None}
    full = own(
        "late", grades=grades, input={"q": 1}, options=["p", "q"], context="a passage",
        reasoning="so", usage={"tokens": 3, "cost": 0.5}, duration=2,
    )  # fmt: skip
    run = opened(folder, [*map(own, range(1200)), full]).b
    record = records(run)[-1]
    assert (run.layout, run.holds_grades()) == ("JSONL", True)
    assert [(g.name, g.value, g.passes, g.reason) for g in record.grades] == [
        ("tone", 4, False, "curt"),
        ("Exact", 1, True, None),
    ]
    assert (record.input, record.options, record.context) == ({"q": 1}, ("p", "q"), ("a passage",))
    assert (record.reasoning, record.usage) == ("so", Usage(3, 0.5, 2))
    assert not opened(folder, [full], grade=[]).b.holds_grades()
    assert passes(opened(folder, [full], grade="exact").b) == [{"exact": True}]


def test_columns_that_start_late_are_found(folder):
    failed = {"check": "c", "case": "x", "error": "down"}
    assert passes(opened(folder, [failed, own(1, passed=False)]).b) == [{}, {"passed": False}]
    assert passes(opened(folder, [{}] * 900 + [{"f1": 0.1}] * 9).b)[-1] == {"f1": False}


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (True, False), (1, 0), ("PASS", "fail"), ("Yes", " no "), ("TRUE", "False"), ("1.0", "0"),
        ("0,95", "0,125"), ("95%", "5 %"), ({"passed": True}, {"value": 0.9, "pass": "no"}),
    ],
)  # fmt: skip
def test_values_as_people_write_them(folder, good, bad):
    workspace = opened(folder, [{"Score": value} for value in (good, bad, "", NAN, None, "N/A")])
    assert passes(workspace.b) == [{"score": True}, {"score": False}, {}, {}, {}, {}]
    assert workspace.warnings == []


def test_a_value_that_is_no_grade_is_reported(folder):
    workspace = opened(folder, [{"passed": 1}, {"passed": "partly"}, {"passed": 0}])
    assert 'outputs.jsonl:2: "partly" is no number or verdict' in workspace.warnings[0]


@pytest.mark.parametrize(
    ("row", "name", "compares", "is_pass"),
    [
        ({"isCorrect": False}, "is_correct", True, False),
        ({"success": False}, "success", True, False),
        ({"status": "passed"}, "status", True, True),
        ({"reward": 0.0}, "reward", True, False),
        ({"pass@1": 1}, "pass@1", True, True),
        ({"exact_match": 1}, "exact_match", True, True),
        ({"eval": {"correct": 1}}, "eval.correct", True, True),
        ({"metrics": {"f1": 0.2, "latency_ms": 9, "model": "m"}}, "f1", True, False),
        ({"scores": {"tone": 0.7}}, "tone", False, True),
        ({"judge": {"score": 0.2}}, "judge.score", False, False),
        ({"tests_passed": True}, "tests_passed", False, True),
        ({"answer_correctness": 0.2}, "answer_correctness", False, False),
        ({"factual_correctness(mode=f1)": 1}, "factual_correctness(mode=f1)", False, True),
        ({"faithfulness": {"score": 0.6, "threshold": 0.7}}, "faithfulness", False, False),
        ({"score": 0.6, "threshold": 0.7}, "score", True, False),
        ({"toxicity": 0.9, "output": "x"}, "toxicity", False, False),
    ],
)
def test_names_of_grades(folder, row, name, compares, is_pass):
    (record,) = records(opened(folder, [row]).b)
    assert [(g.name, g.compares_answer, g.passes, g.decides) for g in record.grades] == [
        (name, compares, is_pass, True)
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [{"confidence": 0.2, "confidence_score": 0.2, "prediction_score": 0.1}],
        [{"retrieval_score": 0.2, "docs": [{"score": 0.1}], "retrieval": {"score": 0.3}}],
        [{"output": {"score": 0}, "expected": {"score": 1}, "input": {"passed": False}}],
        [{"correct": "Paris"}, {"correct": "1"}, {"correct": "Rome"}],
        [{"correct": 2}, {"correct": 0}],
        [{"correct": "yes", "output": "no"}, {"correct": "no", "output": "no"}],
        [{"correct_answer": 1, "status": "ok", "parse_success": False}],
        [{"success": True}, {"success": False, "error": "down"}, {"success": 0, "output": ""}],
        [{"output": "cat", "scores": {"cat": 0.8, "dog": 0.2}}],
        [{"case": 1, "predicted_label": "cat", "score": 0.3}],
        [
            {"expected": "cat", "output": "cat", "score": 0.9},
            {"expected": "cat", "output": "dog", "score": 0.8},
        ],
        [{"risk_score": 0.9, "rating": 1}],
        [{"toxic": 1}, {"toxic": 0}],
    ],
)
def test_what_is_no_grade_decides_nothing(folder, rows):
    run = opened(folder, rows).b
    assert not run.holds_grades()
    assert not any(passes(run))


def test_one_scale_for_both_runs(folder):
    for make in (lambda n: {"score": n}, lambda n: own(0, grades={"score": n})):
        workspace = opened(folder, [make(1)], [make(4)])
        assert passes(workspace.a) == passes(workspace.b) == [{"score": None}]


def test_the_main_grade_comes_first_and_reasons_follow_their_grades(folder):
    row = {"context_recall": 1, "faithfulness_score": 1, "faithfulness_reason": "cited"}
    row |= {"f1": 1, "is_correct": 1, "reason": "matches", "reasoning": "I think"}
    (record,) = records(opened(folder, [row]).b)
    assert [(grade.name, grade.reason) for grade in record.grades] == [
        ("is_correct", "matches"),
        ("f1", None),
        ("faithfulness_score", "cited"),
        ("context_recall", None),
    ]
    assert record.reasoning == "I think"


def test_a_sheet_as_pandas_saves_it(folder):
    folder.a, folder.b = "a.csv", "b.csv"
    for name in (folder.a, folder.b):
        text = io.StringIO()
        head = "user_input retrieved_contexts response faithfulness Latency_(ms) cost input_tokens"
        row = ["Why?", ["it's so", "thus"], name, 0.25, "1,500", "$0.02", 7, 3]
        csv.writer(text).writerows([[*head.split(), "output_tokens"], row])
        folder.write(name, text.getvalue())
    run = open_workspace(*folder.paths, Options()).b
    (record,) = records(run)
    assert (record.case, record.input, record.context) == ("Why?", "Why?", ("it's so", "thus"))
    assert (record.usage, passes(run)) == (Usage(10, 0.02, 1.5), [{"faithfulness": False}])
    assert "input=user_input" in run.layout
    assert run.layout.endswith("grade=faithfulness)")


def test_named_keys_replace_those_that_were_found(folder):
    rows = [{"score": 1, "mine": 0, "metrics": {"f1": 1}, "ask": "q", "question": "other"}]
    (record,) = records(opened(folder, rows, grade=["Mine", "f1"], input="ask").b)
    assert ([grade.name for grade in record.grades], record.input) == (["mine", "f1"], "q")
    for role in ("grade", "input"):
        with pytest.raises(InputError, match=rf"(?s)no row has the {role}.*Did you mean 'mine'"):
            opened(folder, rows, **{role: "mien"})
    shown = folder.command("compare", "--map", "grade=mine", "--map", "grade=score").stdout
    assert "grade=mine, grade=score" in shown
    assert "grade=" not in folder.command("compare", "--map", "grade=").stdout


def test_init_writes_what_was_found_and_changes_nothing(folder):
    rows = [{"question": "q", "passed": 0, "risk_score": 1, "scores": {"a": 1}, "latency_ms": 5}]
    before = records(opened(folder, rows).b)
    folder.command("init")
    text = (folder.root / "evaltui.toml").read_text()
    assert 'grade = ["passed", "scores", "risk_score"]' in text
    assert 'input = "question"' in text
    after = opened(folder, rows)
    assert (records(after.b), after.warnings) == (before, [])


@pytest.mark.parametrize(
    ("grade", "settings", "found"),
    [
        ({"value": 0.6, "passed": True}, "pass = 0.7", {"g": False}),
        ({"value": 0.6, "passed": True}, "lower_is_better = true", {"g": False}),
        ({"value": 4, "passed": True}, "lower_is_better = false", {"g": True}),
        (4, "pass = 4", {"g": True}),
        (1, "pass = 0.1\ndecides = false", {}),
    ],
)
def test_settings_overrule_the_run(folder, grade, settings, found):
    run = opened(folder, [own(0, grades={"g": grade})], config=f"[grade.G]\n{settings}").b
    assert (passes(run), run.holds_grades()) == ([found], bool(found))


def test_settings_make_a_grade_of_any_key(folder):
    config = "[grade.risk_score]\nlower_is_better = true\n[grade.my.stars]\npass = 3\n"
    config += "compares_answer = true\n[grade.risk_scor]\n"
    workspace = opened(folder, [{"risk_score": 0.9, "my": {"stars": 3}}], config=config)
    assert passes(workspace.b) == [{"risk_score": False, "my.stars": True}]
    assert [g.name for g in records(workspace.b)[0].grades if g.compares_answer] == ["my.stars"]
    (warning,) = workspace.warnings
    assert warning.endswith(
        "evaltui.toml:6: no run has a grade named 'risk_scor'. Did you mean 'risk_score'?"
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[grade.a]\npass = 1\n[grade.b]\npass = 'high'", ":4: pass is 'high'"),
        ("[grade.a]\npas = 1", "Did you mean 'pass'"),
        ("[grade]\npass = 1", ":2: pass belongs to no grade"),
        ("[mapping]\ngrade = [1]", ":2: grade is"),
    ],
)
def test_bad_settings_name_their_line(folder, config, message):
    with pytest.raises(InputError, match=message):
        opened(folder, [{}], config=config)


@pytest.mark.parametrize("lost", [0, 1])
def test_a_label_that_both_runs_share_is_not_the_output(folder, lost):
    a = [{"case": n, "completion": f"gold {n}", "llm_completion": f"gold {n}"} for n in range(3)]
    b = [row | {"llm_completion": "junk"} for row in a[lost:]]
    record = records(opened(folder, a, b).b)[-1]
    assert (record.output, record.expected) == ("junk", "gold 2")


def test_a_shared_output_gives_way_only_to_another_of_the_model(folder):
    a, b = ([{"case": 1, "response": "gold", "gpt4_response": text}] for text in "ab")
    assert records(opened(folder, a, b).b)[0].output == "b"
    a, b = ([{"case": 1, "response": "same", "judge_response": text}] for text in "ab")
    assert records(opened(folder, a, b).b)[0].output == "same"


def test_a_summary_row_is_no_case_and_leaves_the_scale_alone(folder):
    text = "id,output,score,latency\nx,oak,0.75,1520 ms\ny,elm,０．５,2 s\nTotal,,1.25,\n"
    folder.a = folder.b = folder.write("r.csv", text).name
    workspace = open_workspace(*folder.paths, Options())
    assert passes(workspace.b) == [{"score": True}] * 2
    assert [record.usage.seconds for record in records(workspace.b)] == [1.52, 2]
    assert workspace.warnings[0].endswith("r.csv:4: a summary row, left out")
    folder.write("r.csv", "id,output\nname,oak\ntotal,12\n")
    assert len(open_workspace(*folder.paths, Options()).keys) == 2

"""Which keys hold what. In each pair of runs, the first case stays right and the second breaks."""

import tomllib

import pytest
from support import jsonl

from evaltui import InputError
from evaltui.engine.locate import open_workspace
from evaltui.model.options import Options
from evaltui.sources.ids import CasePattern
from evaltui.sources.infer.case_pattern import propose_pattern

RIGHT = {"default/1": "same", "default/2": "regressed"}


def sheets(folder, a, b):
    folder.a, folder.b = folder.write("a.csv", a).name, folder.write("b.csv", b).name
    return folder


def runs(folder, row, count=2):
    """`row` makes a line from the run's name and the case's number."""
    for run in "ab":
        folder.write(f"{run}/r.jsonl", jsonl(row(run, n) for n in range(1, count + 1)))
    return folder


@pytest.mark.parametrize(
    "names",
    [
        "true_label,predicted_label",
        "y_true,y_pred",
        "y,y_hat",
        "gold_city,predicted_city",
        "Sentiment_true,Sentiment_pred",
        "actual,predicted",
        "species,predicted_species",
        "ground_truth_total,extracted_total",
        "True Label,Output",
    ],
)
def test_customary_pairs_of_names(folder, names):
    sheets(folder, f"id,{names}\n1,cat,owl\n2,dog,dog\n", f"id,{names}\n1,cat,cat\n2,dog,fox\n")
    assert folder.statuses() == {"default/1": "improved", "default/2": "regressed"}


def test_several_pairs_are_the_fields_of_one_value(folder):
    head = "id,gold_pet,predicted_pet,gold_age,predicted_age\n1,cat,cat,3,3\n"
    sheets(folder, head + "2,dog,dog,4,4\n", head + "2,dog,dog,4,5\n")
    assert folder.statuses() == RIGHT
    assert [cause["path"] for cause in folder.compare()["causes"]] == ["/age"]


def test_a_name_beside_a_models_name_is_no_truth(folder):
    runs(folder, lambda run, n: {"id": n, "name": f"n{n}", "model_name": run, "answer": "x"})
    assert set(folder.statuses().values()) == {"same"}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (",expected,output\n1,a,a\n2,b,b\n", ",expected,output\n1,a,a\n2,b,c\n"),
        (",output\n1,a\n2,b\n", ",output\n1,a\n2,c\n"),
        (",id,output\n0,1,a\n1,2,b\n", ",id,output\n0,2,c\n1,1,a\n"),
        ("id,output\n1,a\n2,b\n", "id,output\n1.0,a\n2.0,c\n"),
    ],
)
def test_ids_as_pandas_and_spreadsheets_write_them(folder, a, b):
    assert sheets(folder, a, b).statuses() == RIGHT


def test_float_ids_find_their_truth_and_versions_stay_apart(folder):
    sheets(folder.truth({"1": "a", "2": "b"}), "id,output\n1.0,a\n2.0,b\n", "id,output\n1,a\n2,c\n")
    assert folder.statuses() == RIGHT
    sheets(folder, *["id,output\n7,a\n7.0,b\n7.1,c\n"] * 2)
    assert len(folder.statuses()) == 3


def test_rows_pair_by_position_only_when_their_truths_are_in_step(folder):
    sheets(folder, "y_true,y_pred\na,a\nb,b\n", "y_true,y_pred\na,a\nb,c\n")
    assert folder.statuses() == RIGHT
    assert "matched by their position" in folder.compare()["warnings"][0]
    sheets(folder, "y_true,y_pred\na,a\nb,b\n", "y_true,y_pred\nb,b\na,a\n")
    with pytest.raises(InputError, match=r'write case = "\(row\)"'):
        folder.compare()
    assert len(folder.statuses(mapping={"case": "(row)"})) == 2


def varying(key):
    names = ["risk_prediction", "prediction_curve", "f3", "f4", "f5", "f6"]
    return lambda run, n: {"id": n, key: [{names[n - 1]: run if n == 6 else "x"}]}


def test_an_output_whose_keys_vary(folder):
    assert runs(folder, varying("result"), 6).compare()["counts"] == {"regressed": 1, "same": 5}


def test_a_key_that_most_rows_lack_is_never_the_output(folder):
    assert "output=calls)" in runs(folder, varying("calls"), 6).compare()["runs"]["b"]["format"]


def test_the_output_is_found_though_most_calls_failed(folder):
    def row(run, n):
        return {"id": n, "error": "timeout"} if run == "b" and n > 1 else {"id": n, "reply": "x"}

    assert runs(folder, row, 5).compare()["counts"] == {"error": 4, "same": 1}


@pytest.mark.parametrize(
    ("row", "why"),
    [
        (
            lambda run, n: {"rowid": f"r{n}", "url": f"u{n}"},
            "rowid rather than url, since it has a",
        ),
        (lambda run, n: {"title": f"t{n}", "paper": f"p{n}"}, "likelier name for a case"),
        (lambda run, n: {"id": f"{run}{n}", "slug": f"s{n}"}, "only slug tells the rows apart"),
        (lambda run, n: {"id": n, "doc": "xy"[(n + (run == "b")) % 2]}, "rows whose order changed"),
    ],
)
def test_the_choice_of_ids_is_explained(folder, row, why):
    runs(folder, lambda run, n: row(run, n) | {"output": 1})
    assert why in open_workspace(*folder.paths, Options()).b.why_ids


@pytest.mark.parametrize("keys", [("topic", "url"), ("url", "topic")])
def test_of_two_keys_that_fit_the_one_with_more_cases_is_the_id(folder, keys):
    """Under its task, each row has a topic of its own too, but there are only two topics."""

    def row(run, n):
        ids = {"topic": "xy"[n % 2], "url": f"u{n}"}
        return {key: ids[key] for key in keys} | {"task": "qa" if n < 3 else "sum", "output": 1}

    runs(folder, row, 4)
    assert list(folder.statuses()) == ["qa/u1", "qa/u2", "sum/u3", "sum/u4"]
    why = open_workspace(*folder.paths, Options()).b.why_ids
    assert why == "url with task rather than topic with task, since it tells more cases apart"


def test_a_map_with_no_effect_is_reported(folder):
    runs(folder, lambda run, n: {"id": n, "output": 1, "problem": None})
    assert folder.compare(mapping={"error": "problem", "case": "id"})["warnings"] == []
    (warning,) = folder.compare(mapping={"error": "problme"})["warnings"]
    assert (
        "--map error=problme has no effect: no row has that key. Did you mean 'problem'" in warning
    )
    (warning,) = folder.compare(mapping={"case_pattern": "x(.+)"})["warnings"]
    assert warning.startswith("case_pattern has no effect")
    folder.a = folder.write("old/1.json", '{"n": 1}').parent.name
    folder.b = folder.write("new/1.json", '{"n": 1}').parent.name
    (warning,) = folder.compare(mapping={"output": "parsed"})["warnings"]
    assert warning.startswith("--map output=parsed has no effect")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("request_T1_{}", "request_T2_{}"),
        ("gpt-4o-mini_{}", "llama_{}"),
        ("old_run_{}", "{}"),
        ("{}-old", "{}-new"),
        ("{0}{0}91_paper_{0}", "{0}{0}75_paper_{0}"),
    ],
)
def test_a_pattern_is_found_for_ids_with_more_in_them(a, b):
    cases = ["doc_7", "doc_8", "x9"] if "{0}" not in a else ["7", "8", "9"]
    ids = [[form.format(case) for case in cases] for form in (a, b)]
    proposal = propose_pattern(ids, cases.__contains__)
    pattern = CasePattern(proposal.settings["mapping"]["case_pattern"])
    assert [[pattern.find(name) for name in run] for run in ids] == [cases, cases]


def test_no_pattern_is_made_up_for_other_cases():
    assert propose_pattern([["a_1_x", "a_2_x"], ["a_3_x", "a_4_x"]], None) is None


@pytest.mark.parametrize("key", ["id", "job"])
def test_the_message_has_lines_that_work_when_pasted(folder, key):
    runs(folder, lambda run, n: {key: f"run.{run}.{n}", "output": run if n == 2 else ""})
    lines = folder.command("compare", status=2).stderr.partition("evaltui.toml:\n")[2]
    assert "case_pattern" in tomllib.loads(lines)["mapping"]
    folder.write("evaltui.toml", lines)
    assert folder.statuses() == RIGHT

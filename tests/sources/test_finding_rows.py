"""Rows wherever they lie. In each pair of runs, one case breaks and three stay right."""

import csv
import io
import json
import random

import pytest
from support import SHARED, jsonl

from evaltui import InputError, compare, review_run
from evaltui.sources.runs import contents

ONE_BROKE = {"regressed": 1, "same": 3}
FACTS = [("Which tool?", "awl"), ("Which tree?", "elm"), ("Which bird?", "owl"), ("Which?", "yew")]
TIMES = {"a": "2031-02-01T09-00-00", "b": "2031-02-02T11-30-05"}


def rows(run, **names):
    """`names` renames a key, or with None leaves it out."""
    for n, (question, gold) in enumerate(FACTS):
        said = "fox" if run == "b" and n == 3 else gold
        row = {"id": f"q{n}", "question": question, "gold": gold, "prediction": said}
        row["correct"] = said == gold
        yield {names.get(k, k): v for k, v in row.items() if names.get(k, k)}


def pick(run, *keys):
    return [{key: row[key] for key in keys} for row in rows(run)]


def sheet(items):
    text = io.StringIO()
    csv.writer(text).writerows([items[0], *(row.values() for row in items)])
    return text.getvalue()


def write(folder, make):
    """`make` gives a run's files by name, or the one JSON value of its file."""
    for run in "ab":
        made = make(run)
        is_folder = type(made) is dict and all("." in name for name in made)
        for name, value in made.items() if is_folder else [("", made)]:
            text = value if type(value) is str else json.dumps(value)
            folder.write(f"{run}/{name}" if name else f"{run}.json", text)
    folder.a, folder.b = ("a", "b") if is_folder else ("a.json", "b.json")
    return folder


def halves(run):
    return {"tools": list(rows(run))[:2], "birds": list(rows(run))[2:]}


def ids(run, passed):
    return [row["id"] for row in rows(run) if row["correct"] == passed]


TREES = {
    "deep under keys": lambda r: {"at": TIMES[r], "report": {"detail": {"items": list(rows(r))}}},
    "beside other lists": lambda r: {
        "metrics": [{"name": "accuracy", "value": 0.5}],
        "log": [{"level": "info", "line": f"{r}{n}"} for n in range(50)],
        "items": list(rows(r)),
    },
    "by id under a key": lambda r: {"date": r, "eval": {x["id"]: x for x in rows(r)}},
    "by id with attempts": lambda r: {x["id"]: [x, x] for x in rows(r)},
    "by check": halves,
    "in batches": lambda r: [{"model": r, "results": half} for half in halves(r).values()],
    "in named batches": lambda r: {k: {"accuracy": 1, "rows": v} for k, v in halves(r).items()},
    "scored batches of ungraded rows": lambda r: [
        {"accuracy": 1, "rows": list(rows(r, correct=None))[k::2]} for k in (0, 1)
    ],
    "extracted fields by id": lambda r: {
        x["id"]: {"title": x["prediction"], "passed": True} for x in rows(r)
    },
    "a number that differs": lambda r: [
        {"file": x["id"], "vendor": x["gold"], "total": 5 + x["correct"]} for x in rows(r)
    ],
    "attempts in a row": lambda r: [
        {
            "id": x["id"],
            "gold": x["gold"],
            "samples": [{"output": x["gold"]}, {"output": x["pred"]}],
        }
        for x in rows(r, prediction="pred")
    ],
    "columns beside data": lambda r: {
        "columns": list(next(rows(r))),
        "data": [list(x.values()) for x in rows(r)],
    },
    "a list for each column": lambda r: {k: [x[k] for x in rows(r)] for k in next(rows(r))},
    "an object for each column": lambda r: {
        k: {str(n): x[k] for n, x in enumerate(rows(r))} for k in next(rows(r))
    },
    "outputs by id": lambda r: {
        "model": r,
        "predictions": {x["id"]: x["prediction"] for x in rows(r)},
    },
    "two lists to join": lambda r: {
        "answers": pick(r, "id", "prediction"),
        "marks": pick(r, "id", "correct")[::-1],
    },
    "ids by outcome": lambda r: {"n": 4, "solved_ids": ids(r, True), "failed_ids": ids(r, False)},
    "only the ids that passed": lambda r: {"no_logs": [], "resolved": ids(r, True)},
}

FOLDERS = {
    "side files": lambda r: {
        **{f"{name}.json": {name: r, "timestamp": TIMES[r]} for name in ("args", "env", "git")},
        **{f"{n}.txt": f"log {r}" for n in range(5)},
        "rows.jsonl": jsonl(rows(r, prediction="answer", correct=None)),
        "table.csv": "dataset,accuracy\nall,0.75\n",
    },
    "named for a model and a time": lambda r: {
        f"model-{r}/{TIMES[r]}/{r}x_{name}_{TIMES[r]}.json": half
        for name, half in halves(r).items()
    },
    "predictions and results": lambda r: {
        f"{kind}/{name}.json": {str(n): {key: x[key]} for n, x in enumerate(half)}
        for name, half in halves(r).items()
        for kind, key in (("predictions", "prediction"), ("results", "correct"))
    },
    "outputs and scores": lambda r: {
        "outputs.jsonl": jsonl(pick(r, "id", "prediction")),
        "scores.csv": sheet(pick(r, "id", "correct")),
    },
    "a larger dataset": lambda r: {
        "data.jsonl": jsonl(
            {"id": x, "output": gold}
            for x, gold in [*((x["id"], x["gold"]) for x in rows(r)), *enumerate("uvwxyz")]
        ),
        "samples.jsonl": jsonl(rows(r, prediction="said", gold=None, correct=None)),
    },
    "traces that do not pair": lambda r: {
        "calls.jsonl": jsonl({"span_id": f"{r}{n}", "response": r} for n in range(30)),
        "rows.jsonl": jsonl(rows(r)),
    },
    "a copy and an extract": lambda r: {
        "rows.jsonl": jsonl(rows(r)),
        "rows.csv": sheet(list(rows(r))),
        "hardest.csv": sheet(list(rows(r))[2:]),
    },
    "shards that are cut differently": lambda r: {
        f"part-{k}.jsonl": jsonl(list(rows(r))[k::2] if r == "a" else list(halves(r).values())[k])
        for k in (0, 1)
    },
    "lines about the run": lambda r: {"r.jsonl": jsonl([{"model": r}, *rows(r), {"accuracy": 1}])},
    "a line for each batch": lambda r: {"r.jsonl": jsonl({"rows": h} for h in halves(r).values())},
    "a folder for each case": lambda r: {
        f"{x['id']}/{name}": text
        for x in rows(r)
        for name, text in (("reply.txt", x["prediction"]), ("meta.json", {"seconds": r}))
    },
    "folders named at random": lambda r: {
        f"{x['id']}__{r}7/{name}": value
        for x in rows(r)
        for name, value in (
            ("trial.json", {"task_id": x["id"], "verifier": {"reward": float(x["correct"])}}),
            ("agent/log.txt", TIMES[r]),
        )
    },
    "files named at random": lambda r: {f"{r}{n}x.json": x for n, x in enumerate(rows(r))},
    "files and their scores": lambda r: (
        {f"{x['id']}.txt": x["prediction"] for x in rows(r)}
        | {"marks.csv": sheet(pick(r, "id", "gold"))}
    ),
}


@pytest.mark.parametrize("layout", TREES | FOLDERS)
def test_the_rows_are_found(folder, layout):
    assert write(folder, (TREES | FOLDERS)[layout]).compare()["counts"] == ONE_BROKE


@pytest.mark.parametrize("layout", ["side files", "predictions and results", "in batches"])
def test_one_run_opens_alone_and_against_itself(folder, layout):
    a, b = write(folder, (TREES | FOLDERS)[layout]).paths
    assert sum(review_run(b).to_dict()["counts"].values()) == 4
    assert compare(a, a).to_dict()["counts"] == {"same": 4}


def test_joined_grades_decide_and_the_header_names_both_files(folder):
    report = write(folder, FOLDERS["outputs and scores"]).compare()
    assert "rows=outputs.jsonl + scores.csv" in report["runs"]["b"]["format"]
    assert "grades decide" in report["truth"]


def test_lists_inside_cases_are_no_rows(folder):
    def files(run):
        names = [{"id": n, "text": "Ada", "score": 0.9} for n in range(9)]
        return {f"{x['id']}.json": {"title": x["prediction"], "names": names} for x in rows(run)}

    assert write(folder, files).compare()["counts"] == ONE_BROKE


def test_results_that_are_left_out_are_named(folder):
    others = [{"id": f"z{n}", "reply": "x"} for n in range(2)]
    report = write(folder, lambda r: {"items": list(rows(r)), "more": others}).compare()
    assert "a.json#/more: its rows match none of the run's" in report["warnings"][0]


def test_two_equal_readings_are_refused_with_a_flag_for_each(folder):
    def tree(run):
        others = [{"name": f"z{n}", "reply": run} for n in range(4)]
        return {"first": list(rows(run)), "second": others}

    with pytest.raises(InputError, match="--map rows=/first or --map rows=/second"):
        write(folder, tree).compare()
    assert folder.compare(mapping={"rows": "/first"})["counts"] == ONE_BROKE
    folder.write("evaltui.toml", '[mapping]\nrows = "/secnd"')
    with pytest.raises(InputError, match=r"(?s)no rows lie at /secnd.*'/second'"):
        folder.compare()


def test_settings_alone_are_no_run(folder):
    with pytest.raises(InputError, match="no rows were found"):
        write(folder, lambda r: {"model": r, "timestamp": TIMES[r], "accuracy": 1}).compare()
    with pytest.raises(InputError, match="holds no cases"):
        write(folder, lambda r: {"args.json": {"model": r, "timestamp": TIMES[r]}}).compare()


def test_a_broken_file_of_rows_stops_and_a_broken_side_file_does_not(folder):
    write(folder, lambda r: {f"{name}.jsonl": jsonl(half) for name, half in halves(r).items()})
    folder.write("b/notes.csv", b"\xff\xfe")
    assert "notes.csv:1: left out, as not UTF-8" in folder.compare()["warnings"][0]
    folder.write("b/birds.jsonl", "{oops\n")
    with pytest.raises(InputError, match=r"birds\.jsonl:1"):
        folder.compare()


def test_of_very_many_unrelated_files_few_are_read(folder, monkeypatch):
    monkeypatch.setattr(contents, "_MOST_FILES", 250)
    write(folder, lambda r: {f"{r}{n}.json": {"n": n} for n in range(300)})
    with pytest.raises(InputError, match=r"(?s)holds no cases.*300 files that do not seem"):
        folder.compare()
    write(folder, lambda r: {"deep/rows.jsonl": jsonl(rows(r))})
    assert folder.compare()["counts"] == ONE_BROKE


ROLES = {
    "one column left": {"prediction": "solution", "question": None, "gold": None, "correct": None},
    "no telling names": {"prediction": "y2", "gold": "y1", "correct": None},
    "an answer that never differs": {"prediction": "model_says", "gold": "answer", "correct": None},
    "dotted": {"prediction": "inputs.response", "gold": "inputs.target", "correct": "outputs.pass"},
    "an input named like an output": {"question": "text", "prediction": "guess", "gold": "label"},
    "grades alone": {"prediction": None, "gold": None},
}


@pytest.mark.parametrize("names", ROLES)
def test_the_data_chooses_the_roles(folder, names):
    def lines(run):
        stamps = {"when": "2031-02-01T09:00:0{}" + run, "trace": "3fa2b1c4d5e{}" + run, "by": run}
        found = list(rows(run, **ROLES[names]))
        random.Random(run).shuffle(found)
        return [row | {k: v.format(n) for k, v in stamps.items()} for n, row in enumerate(found)]

    report = write(folder, lines).compare()
    assert report["counts"] == ONE_BROKE
    assert (report["truth"] == "inside the runs") == bool(ROLES[names]["gold"])


def test_a_column_that_one_run_alone_has_is_no_rival_for_the_output(folder):
    write(folder, lambda r: [x | {f"by_{r}": x["id"] + "?"} for x in rows(r, **NO_NAMES)])
    assert folder.compare()["counts"] == ONE_BROKE


def test_two_unnamed_columns_that_differ_are_asked_about(folder):
    write(folder, lambda r: [x | {"y2": x["y1"] + "!"} for x in rows(r, **NO_NAMES)])
    with pytest.raises(InputError, match="it could be y1 or y2"):
        folder.compare()


NO_NAMES = {"prediction": "y1", "gold": None, "correct": None}


def test_any_of_a_list_of_answers_will_do(folder):
    def lines(run):
        for row in rows(run, correct=None):
            gold = row.pop("gold")
            yield row | {"answers": [gold, "fox"]}

    assert "regressed" not in write(folder, lambda r: list(lines(r))).compare()["counts"]


def test_dotted_columns_are_the_fields_of_one_value(folder):
    more = {"outputs.n": 1, "reference.n": 1}
    names = {"prediction": "outputs.pet", "gold": "reference.pet", "correct": None}
    report = write(folder, lambda r: [x | more for x in rows(r, **names)]).compare()
    assert [cause["path"] for cause in report["causes"]] == ["/pet"]


def test_grades_may_be_a_list_of_named_scores_but_entities_are_none(folder):
    def lines(run):
        for row in rows(run, gold=None):
            checks = [{"name": "tone", "score": 4.0 * row.pop("correct"), "threshold": 3}]
            yield row | {"checks": checks, "found": [{"name": row["id"], "score": 0.5}]}

    report = write(folder, lambda r: list(lines(r))).compare()
    assert (report["counts"], "grade=found" in report["runs"]["b"]["format"]) == (ONE_BROKE, False)
    assert "tone" in json.dumps(report["cases"][0]["b"])


def test_a_column_tells_runs_apart(folder):
    turns = {"turns": [{"text": "one"}, {"text": "two"}]}
    both = [x | turns | {"trial": n, "level": 0} for n, r in enumerate("ab") for x in rows(r)]
    folder.write("r.json", json.dumps(both))
    folder.a, folder.b = "r.json#trial=0", "r.json#Trial=1"
    assert folder.compare()["counts"] == ONE_BROKE
    for folder.a, message in {
        "r.json#0": "several keys hold 0.*#trial=0",
        "r.json#trial=2": "no row has '2' under 'trial'.*It has 0, 1",
        "r.json#trail=0": "no row has the key 'trail'.*'trial'",
    }.items():
        with pytest.raises(InputError, match="(?s)" + message):
            folder.compare()


def bare_runs(folder):
    return write(folder, lambda run: pick(run, "id", "prediction"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gold.json", json.dumps({x["id"]: x["gold"] for x in rows("a")})),
        ("questions.csv", sheet(list(rows("a", gold="answer", prediction=None, correct=None)))),
        ("key.jsonl", jsonl({"id": x["id"], "thing": x["gold"]} for x in rows("a"))),
    ],
)
def test_the_truth_is_found_beside_the_runs(folder, name, content):
    bare_runs(folder).write(name, content)
    folder.write("c.json", json.dumps(pick("b", "id", "prediction")))
    folder.write("c.csv", sheet(pick("b", "id", "prediction")))
    folder.write("inputs.csv", sheet(pick("a", "id", "question")))
    folder.write("broken.csv", b"\xff")
    report = folder.compare()
    assert (report["counts"], name in report["truth"]) == (ONE_BROKE, True)
    assert f"{name} is taken for the ground truth" in report["warnings"][-1]


def test_two_possible_truths_are_named_and_neither_is_taken(folder):
    for name in ("gold.csv", "labels.csv"):
        bare_runs(folder).write(name, sheet(pick("a", "id", "gold")))
    report = folder.compare()
    assert "A is the reference" in report["truth"]
    assert all(name in report["warnings"][-1] for name in ("--truth", "gold.csv", "labels.csv"))


@pytest.mark.skipif(not SHARED.exists(), reason="the published runs are not here")
def test_an_agents_conversation_is_its_output():
    path = SHARED / "data/published/airline_agent/gpt-4o-airline.json"
    report = compare(f"{path}#trial=0", f"{path}#trial=1").to_dict()
    assert "output=traj" in report["runs"]["b"]["format"]
    assert "output=traj" in review_run(f"{path}#trial=1").to_dict()["runs"]["b"]["format"]
    assert {c["case"] for c in report["cases"] if c["status"] == "regressed"} == {"6", "11"}

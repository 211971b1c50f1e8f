import json
from xml.etree import ElementTree

import pytest
from support import Failed, jsonl

TRUTH = {f"c/{n}": {"n": 1, "city": "Oslo"} for n in range(8)}


def gate(folder, changes, config=""):
    b = {key: value for key, value in (TRUTH | changes).items() if value is not None}
    folder.truth(TRUTH).run("a", TRUTH).run("b", b).write("evaltui.toml", config)
    review = folder.review(with_pending=False)
    return review.gate(review.workspace.config.policy)


@pytest.mark.parametrize(
    ("output", "passes"),
    [({"n": 2, "city": "Oslo"}, False), (Failed("down"), False), (None, False),
     ({"n": 1, "city": "OSLO"}, True), ({"n": 1, "city": "Osló"}, False)],
)  # fmt: skip
def test_default_policy(folder, output, passes):
    assert gate(folder, {"c/0": output}).passed is passes


def test_policy_from_the_config(folder):
    unsure = {"c/0": {"n": 1, "city": "Osló"}}
    assert not gate(folder, unsure, '[gate]\nfail_on = ["unsure"]').passed
    assert not gate(folder, unsure, "[gate.minimum]\nc = { exact = 0.99 }").passed
    assert "c: exact is 0.938, under 0.99" in folder.command("gate", status=1).stdout
    assert not gate(folder, {}, "[gate.minimum]\ntypo = { f1 = 0.5 }").passed
    broke = {f"c/{n}": {"n": 2, "city": "Oslo"} for n in range(6)}
    assert not gate(folder, broke, '[gate]\nfail_on = ["significant"]').passed
    del broke["c/0"]
    assert gate(folder, broke, '[gate]\nfail_on = ["significant"]').passed


def test_nothing_scored_is_never_a_pass(folder):
    folder.truth({"other/1": 1}).run("a", {"c/1": 1}).run("b", {"c/1": 1})
    assert "nothing was scored" in folder.command("gate", status=1).stdout
    folder.truth({"c/1": 1}).run("a", {"c/1": Failed("x")}).run("b", {"c/1": Failed("x")})
    assert "nothing was scored" in folder.command("gate", status=1).stdout


def test_marks_decide_the_gate(folder):
    folder.one_case({"n": 1}, {"n": 1}, {"n": 2})
    assert "regressed c/x: /n: different number" in folder.command("gate", status=1).stdout
    folder.command("mark", "c/x", "--as", "real")
    folder.command("gate", "--format", "junit", status=1)
    folder.command("mark", "c/x", "--as", "waived", "--note", "known")
    assert "gate passed (not counting 1 marked" in folder.command("gate").stdout
    assert (
        "Did you mean 'regressed'"
        in folder.command("gate", "--fail-on", "regresed", status=2).stderr
    )


def graded_runs(folder, a, b, config=""):
    """A run is a list of its cases' grades."""
    for run, grades in (("a", a), ("b", b)):
        rows = (
            {"check": "c", "case": str(n), "output": f"{run}{n}", "grades": own}
            for n, own in enumerate(grades)
        )
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))
    folder.write("evaltui.toml", config)
    return folder


def verdict_of(folder, *flags, status):
    return json.loads(folder.command("gate", "--format", "json", *flags, status=status).stdout)[
        "gate"
    ]


def test_a_fall_that_crosses_no_pass_mark_is_worse_until_it_is_excused(folder):
    graded_runs(folder, [{"helpful": 0.9}] * 6, [{"helpful": 0.6}] * 6)
    found = verdict_of(folder, status=1)
    assert (found["blockers"], found["problems"]) == (
        [],
        ["worse: helpful fell from 0.90 to 0.60 (-0.30, 95% range -0.30 to -0.30)"],
    )
    assert found["next"]
    warned = folder.command("gate", "--fail-on", "regressed").stderr
    assert "add worse to fail_on" in warned
    folder.command("gate", "--fail-on", "significant", status=1)
    folder.command("mark", "c/0", "--as", "waived")
    assert (
        "6 of 6 cases, judged in both runs by the harness's grade helpful alone"
        in (verdict_of(folder, status=0)["rests_on"])
    )


def test_a_lost_field_is_worse_though_the_total_rose(folder):
    truth = {f"c/{n}": {"x": 1, "y": 2, "z": 3} for n in range(8)}
    folder.truth(truth).run("a", {key: {"x": 1, "y": 0, "z": 0} for key in truth})
    folder.run("b", {key: {"x": 0, "y": 2, "z": 3} for key in truth})
    assert verdict_of(folder, "--fail-on", "worse", status=1)["problems"] == [
        "worse: /x broke in 8 cases and was fixed in 0"
    ]
    review = folder.review()
    review.marks.decide_causes(review.comparison.causes[:1], "waived")
    folder.command("gate")


@pytest.mark.parametrize(
    ("minimum", "problem"),
    [
        ("{ Helpful = 0.6 }", None),
        ("{ helpful = 0.7 }", "c: helpful is 0.600, under 0.7"),
        ("{ helpfull = 0.1 }", "c: nothing was scored for helpfull, which has a minimum"),
        ("{ loss = 4 }", None),
        ("{ loss = 2 }", "c: loss is 3.000, over 2"),
    ],
)
def test_a_grade_can_have_a_minimum(folder, minimum, problem):
    grades = [{"helpful": 0.6, "loss": 3}]
    config = f'[gate.minimum]\n"*" = {minimum}\n[grade.loss]\nlower_is_better = true'
    graded_runs(folder, grades, grades, config)
    assert verdict_of(folder, status=int(bool(problem)))["problems"] == [problem] * bool(problem)


def test_a_blind_check_fails_or_warns_and_says_what_to_do(folder):
    folder.truth({"ok/x": 1, "dose_check/x": 1})
    folder.run("a", {"ok/x": 1, "dose-check/x": 1}).run("b", {"ok/x": 1, "dose-check/x": 2})
    found = verdict_of(folder, status=1)
    assert found["problems"][0].startswith("blind: in dose-check, nothing can judge 1 of 1 case")
    assert "--truth" in found["next"][0]
    assert "add blind to fail_on" in folder.command("gate", "--fail-on", "regressed").stderr


def test_ignoring_every_field_is_blind(folder):
    rule = '[[rule]]\npath = "/**"\nignore = true'
    assert [spot.kind for spot in gate(folder, {}, rule).problems] == ["all_ignored"]


def test_a_mark_of_real_fails_whatever_the_status_and_the_policy(folder):
    assert gate(folder, {"c/0": {"n": 1, "city": "OSLO"}}).passed
    folder.command("mark", "c/0", "--as", "real")
    (blocker,) = verdict_of(folder, "--fail-on", "error", status=1)["blockers"]
    assert (blocker["status"], blocker["marked_real"]) == ("noise", True)


@pytest.mark.parametrize(
    ("policy", "warns"),
    [
        ("fail_on = []", True),
        ('fail_on = ["significant"]', True),
        ("fail_on = []\nminimum = { c = { f1 = 0 } }", True),
        ("fail_on = []\nminimum = { c = { f1 = 0.5 } }", False),
        ("", False),
    ],
)
def test_a_policy_that_cannot_fail_gets_a_warning(folder, policy, warns):
    folder.one_case(1, 1, 1).write("evaltui.toml", f"[gate]\n{policy}")
    assert ("no wrong answer can fail" in folder.command("gate").stderr) is warns


@pytest.mark.parametrize(
    ("names", "is_known"),
    [(("new", "old"), False), (("gpt-4", "llama-3"), False), (("m-7b", "m-13b"), False),
     (("run-3fa2", "run-12bc"), False), (("v9-x", "v10-y"), True),
     (("2026-01-09T10", "2026-02-01T09"), True)],
)  # fmt: skip
def test_a_folder_of_runs_in_no_known_order_is_refused(folder, names, is_known):
    folder.truth({"c/x": 1})
    for name in names:
        folder.run(f"runs/{name}", {"c/x": 1})
    said = folder.cli("gate", "runs", status=0 if is_known else 2).stderr
    assert (f"evaltui compare runs/{names[0]} runs/{names[1]}" in said) is not is_known
    for name, day in zip(names, "21", strict=True):
        folder.write(f"runs/{name}/run.json", json.dumps({"created": f"2026-01-0{day}"}))
    assert f"{names[1]} -> {names[0]}" in folder.cli("gate", "runs").stdout


def test_junit_names_each_problem_and_has_only_the_attributes_that_jenkins_allows(folder):
    broke = {key: {"n": 2, "city": "Oslo"} for key in TRUTH}
    gate(folder, broke, "[gate.minimum]\nc = { f1 = 0.9, exact = 0.9 }\ngone = { f1 = 0.1 }")
    root = ElementTree.fromstring(folder.command("gate", "--format", "junit", status=1).stdout)
    assert [case.get("name") for case in root[0].iter("testcase")] == [
        "gate: worse", "gate: minimum: c: f1", "gate: minimum: c: exact", "gate: minimum: gone",
    ]  # fmt: skip
    counts = {"name", "tests", "failures", "errors"}
    assert set(root.attrib) == counts
    assert all(set(suite.attrib) == counts | {"skipped"} for suite in root)


def test_disputes_are_in_every_report(folder):
    outputs = {"a": ["it's so"] * 3 + ["12 mg"], "b": ["it’s so", "IT'S SO", "no", "13 mg"]}
    for run, own in outputs.items():
        rows = (
            {"check": "c", "case": str(n), "output": output, "expected": outputs["a"][n]}
            | {"grades": {"exact_match": run == "a" or n == 3}}
            for n, output in enumerate(own)
        )
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))
    for form in ("text", "json", "markdown", "html", "junit"):
        page = folder.command("compare", "--format", form).stdout
        assert "exact_match fell on 3 cases; 2 of them differ only in quotes and capitals" in page
        assert (
            "exact_match passed 1 case of B, but evaltui finds an error: different number" in page
        )
    cases = folder.compare()["cases"]
    assert {c["case"]: c["disputed"] for c in cases} == {
        "0": True,
        "1": True,
        "2": False,
        "3": True,
    }


@pytest.mark.parametrize(
    ("check", "new", "output", "passes"),
    [
        ("c", 9, 2, False),
        ("c", 9, 1, True),
        ("c", 2, 2, True),
        ("d", 9, 2, False),
        ("d", 2, 2, True),
    ],
)
def test_a_baseline_that_was_cut_off_is_blind_and_one_that_is_only_smaller_is_not(
    folder, check, new, output, passes
):
    added = [f"{check}/new{n}" for n in range(new)]
    folder.truth(dict.fromkeys(["c/x", *added], 1)).run("a", {"c/x": 1})
    review = folder.run("b", {"c/x": 1} | dict.fromkeys(added, output)).review()
    assert review.gate(review.workspace.config.policy).passed is passes


def test_marks_on_gains_do_not_make_b_look_worse(folder):
    """Seven breaks are left. That is no clear loss beside three fixes, and is one without them."""
    keys = [f"c/{n}" for n in range(30)]
    folder.truth({key: {"n": 1} for key in keys})
    folder.run("a", {key: {"n": 2 if n >= 27 else 1} for n, key in enumerate(keys)})
    folder.run("b", {key: {"n": 2 if n < 14 else 1} for n, key in enumerate(keys)})
    folder.write("evaltui.toml", '[gate]\nfail_on = ["worse"]')
    folder.command("gate", status=1)
    for key in keys[:7] + keys[27:]:
        folder.command("mark", key, "--as", "waived")
    assert "gate passed" in folder.command("gate").stdout

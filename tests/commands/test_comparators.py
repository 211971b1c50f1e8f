"""Comparators: where they come from, what they decide, and what happens when they fail."""

import json
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import EVALTUI, KEY, ROOT, eventually, is_running, jsonl

import evaltui
from evaltui.comparators import server
from evaltui.model.options import Options
from evaltui.review.opening import open_review

PLUGIN = """
import os, pathlib, re
from evaltui import Opinion

def check(expected, actual, case):
    print("chatter")
    if actual == "raise":
        raise KeyError("<b>[/x]\\x1b")
    if actual == "hang":
        pathlib.Path(__file__).with_name("pid").write_text(str(os.getpid()))
        re.match("(a+)+$", "a" * 99 + "b")  # stuck in C
    if actual == "exit":
        os._exit(0)
    if actual == "true":
        return True
    if actual == "case":
        return Opinion("wrong", f"{case.check} {case.id} {case.path} {case.input}")
    if isinstance(actual, list):
        return Opinion("noise", "sum") if sum(actual) == sum(expected) else None
    return Opinion("noise", "reversed") if actual == str(expected)[::-1] else None

COMPARATORS = {"mine": check}
"""


def project(folder, expected, b, name="mine", seconds=20):
    rule = f'[[rule]]\npath = "/v"\ncompare = "{name}"\ncompare_timeout = {seconds}\n'
    folder.write("evaltui.toml", rule)
    folder.one_case({"v": expected}, {"v": expected}, {"v": b})
    return folder.write("plugin.py", PLUGIN)


@pytest.mark.parametrize(
    ("expected", "b", "status", "reason"),
    [
        ("abc", "cba", "noise", "mine: reversed"),
        ({"$any": ["xyz", "abc"]}, "cba", "noise", "mine: reversed"),
        ("Oslo", "oslo", "noise", "case"),
        ([1, 4], [2, 3], "noise", "mine: sum"),
        ("abc", "case", "regressed", "mine: c x /v None"),
        ("abc", "raise", "unsure", "mine failed: it raised KeyError"),
        ("abc", "exit", "unsure", "mine failed: its process ended"),
        ("abc", "true", "unsure", "mine failed: it returned a bool"),
    ],
)
def test_it_decides_declines_or_fails(folder, expected, b, status, reason):
    (case,) = folder.compare(plugins=[project(folder, expected, b)])["cases"]
    assert case["status"] == status
    assert case["fields"][0]["reasons"][0].startswith(reason)
    assert case["b"]["f1"] == (status == "noise")


def test_it_gets_what_extract_finds_and_the_cases_input(folder):
    folder.write("evaltui.toml", '[[rule]]\npath = ""\ncompare = "mine"\nextract = "= (.*)"\n')
    for run, output in (("a", "abc"), ("b", "so x = case")):
        row = {"check": "c", "case": "x", "input": "Why?", "expected": "abc", "output": output}
        folder.write(f"{run}/outputs.jsonl", jsonl([row]))
    (case,) = folder.compare(plugins=[folder.write("plugin.py", PLUGIN)])["cases"]
    assert case["fields"][0]["reasons"] == ["mine: c x Why?"]


def test_its_words_stay_text_in_reports(folder):
    project(folder, "abc", "raise")
    for form in ("text", "html", "markdown", "junit"):
        report = folder.command("compare", "--plugin", "plugin.py", "--format", form).stdout
        assert "\x1b" not in report and "chatter" not in report
        assert form in ("text", "markdown") or "<b>[/x]" not in report


def test_a_hang_on_a_thread_is_unsure_and_the_next_pair_is_judged(folder):
    plugin = project(folder, {"a": "x", "b": "abc"}, {"a": "hang", "b": "cba"}, seconds=1)
    with ThreadPoolExecutor() as pool:
        review = pool.submit(open_review, *folder.paths, Options(plugins=(plugin,))).result()
    reasons = [field.reasons for field in review.detail(KEY).result.fields]
    assert reasons == [("mine failed: it took over 1 s",), ("mine: reversed",)]
    assert not is_running((folder.root / "pid").read_text())
    review.workspace.comparator_set.close()


def test_forked_workers_have_comparators_of_their_own(folder):
    project(folder, "abc", "abc", seconds=2)
    for run in ("a", "b"):
        outputs = {5: "hang", 2500: "cba", 2900: "raise"} if run == "b" else {}
        rows = (
            {"check": "d", "case": str(n), "output": {"v": outputs.get(n, "abc")}}
            | {"expected": {"v": "abc"}}
            for n in range(3000)
        )
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))
    report = folder.command("compare", "--plugin", "plugin.py", "--format", "json").stdout
    assert json.loads(report)["counts"] == {"unsure": 2, "noise": 1, "same": 2997}


def test_a_hanging_comparator_does_not_outlive_a_killed_evaltui(folder):
    project(folder, "abc", "hang", seconds=600)
    command, pid = [*EVALTUI, "gate", "a", "b", "--plugin", "plugin.py"], folder.root / "pid"
    with subprocess.Popen(command, cwd=folder.root) as process:
        try:
            eventually(lambda: pid.exists() and pid.read_text())
        finally:
            process.kill()
    eventually(lambda: not is_running(pid.read_text()))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("COMPARATORS = {}", r"evaltui.toml:2: no comparator is named 'mine'\nPass --plugin"),
        ("x = 1", "no dict of functions named COMPARATORS"),
        ("\nimport absent_module", r"plugin.py:2: cannot be loaded: ModuleNotFoundError"),
        ("\n\ndef (", r"plugin.py:3: cannot be loaded: SyntaxError"),
    ],
)
def test_one_that_cannot_be_had_is_an_error_even_if_nothing_differs(folder, code, message):
    project(folder, "abc", "abc")
    with pytest.raises(evaltui.InputError, match=message):
        folder.compare(plugins=[folder.write("plugin.py", code)])


def test_a_config_never_runs_code(folder):
    project(folder, "abc", "cba", name="plugin")
    for name in ("plugin.py", "json.py"):
        folder.write(f"code/{name}", "open('ran', 'w')")
    command = [sys.executable, "-P", "-m", "evaltui", "gate", "../a", "../b"]
    done = subprocess.run(command, cwd=folder.root / "code", capture_output=True, text=True)
    assert done.returncode == 2 and "no comparator is named 'plugin'" in done.stderr
    assert not (folder.root / "code/ran").exists()


def test_an_installed_one_counts_only_where_it_is_named(folder, monkeypatch):
    project(folder, "abc", "cba")
    folder.write("site/mine.py", PLUGIN)
    folder.write("site/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    entries = "[evaltui.comparators]\nmine = mine:check\nbroken = absent:check\n"
    folder.write("site/mine-1.dist-info/entry_points.txt", entries)
    monkeypatch.syspath_prepend(folder.root / "site")
    assert folder.statuses() == {"c/x": "noise"}
    folder.write("evaltui.toml", "")
    assert folder.statuses() == {"c/x": "regressed"}


def test_without_the_extra_math_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda _: None)
    with pytest.raises(evaltui.InputError, match=r"pip install '\.\[math\]'"):
        server.find("math", {})


def test_history_takes_plugins(folder):
    project(folder, "abc", "cba")
    folder.run("runs/v1", {"c/x": {"v": "abc"}}).run("runs/v2", {"c/x": {"v": "cba"}})
    assert "no comparator" in folder.cli("history", "runs", "--format", "json", status=2).stderr
    folder.cli("history", "runs", "--format", "json", "--plugin", "plugin.py")


def test_the_manuals_example_compares_sql_by_running_it(folder):
    page = (ROOT / "docs/extending.md").read_text().partition("## Comparators")[2]
    code, config = (re.search(rf"(?s)```{kind}\n(.*?)```", page)[1] for kind in ("python", "toml"))
    folder.write("evaltui.toml", config)
    plugin = folder.write("sql.py", code)
    with closing(sqlite3.connect(folder.root / "shop.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (1), (2), (3);")
    queries = {
        "c/same": ("select t.n from t where n >= 2 order by 1", "noise"),
        "c/order": ("SELECT n FROM t WHERE n > 1 ORDER BY n DESC", "regressed"),
        "c/rows": ("SELECT n FROM t WHERE n > 2 ORDER BY n", "regressed"),
        "c/drop": ("DROP TABLE t", "regressed"),
    }
    truth = {key: {"query": "SELECT n FROM t WHERE n > 1 ORDER BY n"} for key in queries}
    folder.truth(truth).run("a", truth).run("b", {k: {"query": q} for k, (q, _) in queries.items()})
    assert folder.statuses(plugins=[plugin]) == {k: status for k, (_, status) in queries.items()}


MATH = [
    ("12", "The answer is $12$, perhaps.", "unsure"),
    ("12", "The answer is $12$. However, one jar broke.", "unsure"),
    (r"\frac{1}{2}", r"So it is $\boxed{0.5}$.", "noise"),
    ("x^2 - 1", "(x-1)(x+1)", "noise"),
    (1000, "The answer is 1,000.", "noise"),
    (r"$x \leq 5$", r"$5 \geq x$", "noise"),
    (r"\sqrt{8}", r"We get $2\sqrt{2}$ here.", "noise"),
    (["1/2", "-1", "1"], ["1.0", "-1.0", r"\frac{2}{4}"], "noise"),
    ("2", "2x+1", "regressed"),
    ("n!/2", "n/2", "regressed"),
    ("0.0000001", "0.0000002", "regressed"),
    ("12", "There are 12 jars and one breaks. Answer: 11", "regressed"),
    ("12", "I get 11 after taking one from 12", "unsure"),
    ("12", "The answer is not 12.", "unsure"),
    ("4", r"It is $\boxed{3}$. Let me redo that step: $\boxed{4}$", "unsure"),
    ("5", "The answer is 5 million.", "unsure"),
    (r"5\text{ cm}", r"5\text{ m}", "unsure"),
    ("R-r", "r-R", "unsure"),
]


def test_math(folder):
    folder.write("evaltui.toml", '[[rule]]\npath = ""\ncompare = "math"\ncompare_timeout = 60\n')
    truth = {f"c{n}/x": expected for n, (expected, _, _) in enumerate(MATH)}
    folder.truth(truth).run("a", truth).run("b", {f"c{n}/x": one[1] for n, one in enumerate(MATH)})
    statuses = folder.statuses()
    assert [(*one[:2], statuses[f"c{n}/x"]) for n, one in enumerate(MATH)] == MATH


def test_math_lets_no_text_but_arithmetic_reach_eval():
    program = (
        "import sympy, evaltui.comparators.mathematics\n"
        "print(sympy.Number('1.5'))\nsympy.Number('print(7 * 6)')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.startswith("1.5") and "42" not in done.stdout and done.returncode

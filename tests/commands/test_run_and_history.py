import json
import os
import re
import resource
import select
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
from support import EVALTUI, jsonl

from evaltui.engine.history import read_history
from evaltui.model.options import Options
from evaltui.scoring.scorer import score

PYTHON = sys.executable
# Logs each call, and waits at the tenth while the file `hold` exists.
COUNTING = """
import os, runpy, sys, time
with open("calls", "a") as calls:
    calls.write(" ".join(sys.argv[1:]) + "\\n")
while os.path.exists("hold") and len(open("calls").readlines()) >= 10:
    time.sleep(0.02)
runpy.run_path("sample_runs/pipeline/extract.py", run_name="__main__")
"""


def wait_for(condition):
    for _ in range(3_000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("never happened")


def rows(folder, run="out"):
    return [
        json.loads(line) for line in (folder.root / run / "outputs.jsonl").read_text().splitlines()
    ]


def test_the_whole_loop(samples):
    def arguments(name):
        rules = "sample_runs/pipeline/rules.toml"
        options = f"--inputs sample_runs/documents --out runs/{name} --prompt {rules}"
        options += f" --jobs 1 --prompt-version {name}"
        return [
            "run",
            *options.split(),
            "--check",
            "ethics",
            "--check",
            "front_matter",
            "--",
            PYTHON,
            "counting.py",
            "{check}",
            "{input}",
        ]

    samples.write("counting.py", COUNTING)
    hold, calls = samples.write("hold", ""), samples.write("calls", "")
    for stop, waiting in ((signal.SIGINT, 10), (signal.SIGKILL, 11)):
        with subprocess.Popen([*EVALTUI, *arguments("one")], cwd=samples.root) as process:
            wait_for(lambda: calls.read_text().count("\n") == waiting)  # noqa: B023
            process.send_signal(stop)
        assert len(rows(samples, "runs/one")) == 9
    hold.unlink()
    with (samples.root / "runs/one/outputs.jsonl").open("a") as file:
        file.write('{"check": "torn')

    rules = samples.root / "sample_runs/pipeline/rules.toml"
    original = rules.read_text()
    rules.write_text(original.replace("{8}", "{7}"))
    assert "the prompts changed" in samples.cli(*arguments("one"), status=2).stderr
    samples.cli(*arguments("two"))
    rules.write_text(original)
    calls.write_text("")
    samples.cli(*arguments("one"))
    assert (calls.read_text().count("\n"), len(rows(samples, "runs/one"))) == (7, 16)
    assert "never overwritten" in samples.cli(*arguments("one"), status=2).stderr

    report = samples.cli("compare", "runs", "--all").stdout
    assert report.startswith("one -> two   No clear change")
    assert "cases: 3 regressed, 1 changed" in report
    assert "+trial_id = '(NCT\\d{7})'" in report
    assert "/trial_id: different number" in samples.cli("gate", "runs", status=1).stdout
    history = json.loads(
        samples.cli("history", "runs", "--format", "json", "--case", "front_matter/ms-001").stdout
    )
    assert [(run["prompt_version"], len(run["regressions"])) for run in history["runs"]] == [
        ("one", 0),
        ("two", 3),
    ]
    assert history["case"]["first_broke"] == "two"


@pytest.fixture
def inputs(folder):
    folder.write("in/c/a b; $(x).txt", "text")
    return folder


def run(folder, *arguments, **options):
    return folder.cli("run", "--inputs", "in", "--out", "out", *arguments, **options)


def test_arguments_are_whole_and_no_environment_is_stored(inputs):
    echo = "import json, sys; print(json.dumps(sys.argv[1:]))"
    run(
        inputs,
        "--repeat",
        2,
        "--model",
        "m",
        "--",
        PYTHON,
        "-c",
        echo,
        "{case}",
        "--check={check}",
        "x {case}",
        env=os.environ | {"SECRET": "hunter2"},
    )
    first, second = rows(inputs)
    assert first["output"] == ["a b; $(x)", "--check=c", "x {case}"]
    assert ({first["repeat"], second["repeat"]}, first["source"], first["duration"] > 0) == (
        {1, 2},
        "../in/c/a b; $(x).txt",
        True,
    )
    details = (inputs.root / "out/run.json").read_text()
    assert (json.loads(details)["model"], "hunter2" in details) == ("m", False)


def test_a_failure_is_retried_and_keeps_the_end_of_stderr(inputs):
    run(
        inputs,
        "--retries",
        1,
        "--",
        PYTHON,
        "-c",
        "import sys; open('tries', 'a').write('x'); sys.exit('a' * 5000 + 'the cause')",
        status=2,
    )
    (row,) = rows(inputs)
    assert (row["error"].endswith("the cause"), len(row["error"]) < 1100) == (True, True)
    assert (inputs.root / "tries").read_text() == "xx"


def test_a_timeout_ends_the_children_too(inputs):
    os.mkfifo(inputs.root / "alive")
    reader = os.open(inputs.root / "alive", os.O_RDONLY | os.O_NONBLOCK)
    run(inputs, "--timeout", 1, "--", "sh", "-c", "sleep 300 > alive & wait", status=2)
    assert rows(inputs)[0]["error"] == "timed out after 1 s"
    assert has_no_writer(reader)


@pytest.mark.parametrize("command", [["sh", "call.sh"], ["mine:extract"]])
def test_calls_and_their_children_end_with_a_killed_parent(inputs, command):
    inputs.write("call.sh", "exec > alive; sleep 60 & echo >> started; wait")
    inputs.write("mine.py", "import os\ndef extract(): os.system('sh call.sh')")
    started = inputs.write("started", "")
    os.mkfifo(inputs.root / "alive")
    reader = os.open(inputs.root / "alive", os.O_RDONLY | os.O_NONBLOCK)
    arguments = ["run", "--inputs=in", "--out=out", "--repeat=3", "--", *command]
    with subprocess.Popen([*EVALTUI, *arguments], cwd=inputs.root, process_group=0) as process:
        wait_for(lambda: started.read_text().count("\n") == 3)
        time.sleep(0.2)  # a call is guarded just after it starts
        os.killpg(process.pid, signal.SIGKILL)
    assert select.select([reader], [], [], 20)[0]
    assert has_no_writer(reader)


def test_a_run_in_which_every_call_failed_fails_and_says_why(inputs):
    inputs.write("in/c/y.txt", "")
    inputs.write("in/c/z.txt", "")
    script = 'echo "in $0" >&2; [ "$0" = y ] && exit $1; echo "no key" >&2; exit 3'
    warning = "every call failed. The commonest cause (2 of 3): exit 3: no key\n"
    assert warning in run(inputs, "--", "sh", "-c", script, "{case}", 1, status=2).stderr

    details = inputs.root / "out/run.json"
    details.write_text(json.dumps(json.loads(details.read_text()) | {"finished": False}))
    assert warning in run(inputs, "--", "sh", "-c", script, "{case}", 1, status=2).stderr

    one_passes = run(inputs, "--out=other", "--", "sh", "-c", script, "{case}", 0).stderr
    assert one_passes.endswith("3 results, 2 failed.\n")


def test_a_python_child_is_asked_for_utf8(inputs, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    run(inputs, "--", PYTHON, "-c", "print('Troms\\xf8')")
    assert rows(inputs)[0]["output"] == "Tromsø"


def test_a_program_is_started_by_its_path_and_a_batch_file_gets_no_code(inputs, monkeypatch):
    program = inputs.write("bin/tool.cmd", '#!/bin/sh\necho "$0"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"bin{os.pathsep}{os.environ['PATH']}")
    inputs.write("in/c/y&del.txt", "")
    run(inputs, "--jobs", 1, "--", "tool.cmd", "{case}")
    plain, odd = rows(inputs)
    assert (plain["output"], "batch file" in odd["error"]) == (str(program), True)


def test_no_key_is_kept_in_a_run(inputs, monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", "from-the-shell")
    script = 'echo "refused $TEAM_TOKEN, and api_key=$2" >&2; exit 1'
    words = ["sh", "-c", script, "sh", "--api-key", "after-a-flag", "--secret=in-one-word"]
    words += [
        "Authorization: Bearer in-a-header",
        "http://me:in-an-address@host",
        "from-the-shell",
    ]
    run(inputs, "--", *words, "--max-tokens", "100000000", status=2)
    kept = "".join(path.read_text() for path in (inputs.root / "out").iterdir())
    assert re.findall(r"from-the|after-a|in-one|in-a", kept) == []
    assert ("refused [key]" in kept, "100000000" in kept) == (True, True)


def has_no_writer(reader):
    """A pipe reads as ended once no process holds it open."""
    os.set_blocking(reader, True)
    with os.fdopen(reader, "rb") as pipe:
        return pipe.read() == b""


@pytest.mark.parametrize("prefix", ["", "async "])
def test_a_python_callable_named_in_the_config(inputs, prefix):
    inputs.write(
        "mine.py",
        f"{prefix}def extract(path, check):\n    print('a log line')\n"
        "    return [check, path.read_text()]\n",
    )
    inputs.write("evaltui.toml", '[run]\ncommand = ["mine:extract"]\ninputs = "in"\n')
    inputs.cli("run", "--out", "out")
    assert rows(inputs)[0]["output"] == ["c", "text"]


@pytest.mark.parametrize("command", ["no-such-program", "nowhere:function"])
def test_a_bad_command_makes_no_run(inputs, command):
    run(inputs, "--", command, status=2)
    assert not (inputs.root / "out").exists()


def test_history_as_text_leaves_out_a_broken_run(samples):
    samples.write("sample_runs/v14/outputs.jsonl", "{broken\n")
    done = samples.cli("history", "sample_runs")
    assert "v14 was left out" in done.stderr
    assert "v12 -> v13" in done.stdout


def series(folder, outputs):
    folder.truth({f"c/{n}": {"v": "right"} for n in range(3)})
    for number, output in enumerate(outputs):
        folder.run(f"runs/v{number}", {f"c/{n}": {"v": output} for n in range(3)})
    return folder.root / "runs"


def test_history_scores_each_run_once(folder, monkeypatch):
    scored = Counter()

    def counting(expected, actual, *rest):
        scored[actual["v"]] += 1
        return score(expected, actual, *rest)

    monkeypatch.setattr("evaltui.scoring.cases.score", counting)
    history = read_history(series(folder, ["right", "left", "left", "up", "RIGHT"]), Options())
    assert scored == {"right": 3, "left": 3, "up": 3, "RIGHT": 3}
    moves = [list(point.counts) for point in history.points]
    assert moves == [[], ["regressed"], ["same"], ["changed"], ["improved"]]
    assert history.warnings == []


def test_history_passes_over_a_run_that_breaks_while_it_is_scored(folder):
    runs = series(folder, ["right", "left", "up"])
    twice = {"check": "c", "case": "2", "output": 1}
    folder.write("runs/v1/outputs.jsonl", jsonl([twice, twice]))
    history = read_history(runs, Options())
    assert [(point.info.name, list(point.counts)) for point in history.points] == [
        ("v0", []),
        ("v2", ["regressed"]),
    ]
    assert "v1 was left out" in history.warnings[0]


def test_a_long_history_needs_few_open_files(folder):
    series(folder, [f"answer {n}" for n in range(60)])
    done = folder.cli(
        "history", "runs", "--format", "json",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)),
    )  # fmt: skip
    assert len(json.loads(done.stdout)["runs"]) == 60

"""How the commands start and end, in pipes and in a terminal."""

import json
import os
import select
import shlex
import shutil
import signal
import subprocess
import sys

import click
import pytest
from judge_server import serving
from support import EVALTUI, eventually, is_running, jsonl

from evaltui.cli.commands import cli
from evaltui.engine import parallel

pty = pytest.importorskip("pty")
LEAVE_FULL_SCREEN = b"\x1b[?1049l"


def in_terminal(folder, command, *steps):
    """A step is text to wait for, and keys or a signal to send. Returns the status and the end."""
    master, slave = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "100", "LINES": "30"}
    process = subprocess.Popen(
        command, cwd=folder.root, stdin=slave, stdout=slave, stderr=slave, env=environment
    )
    os.close(slave)
    output, steps = b"", list(steps)
    try:
        while select.select([master], [], [], 60)[0] and (chunk := os.read(master, 65_536)):
            output += chunk
            if steps and steps[0][0].encode() in output:
                sent = steps.pop(0)[1]
                process.send_signal(sent) if type(sent) is not str else os.write(
                    master, sent.encode()
                )
    except OSError:
        pass  # the other end has closed
    finally:
        os.close(master)
    try:
        status = process.wait(20)
    finally:
        process.kill()
    assert LEAVE_FULL_SCREEN in output
    return status, output.rpartition(LEAVE_FULL_SCREEN)[2].decode()


def patched(patch):
    return [sys.executable, "-c", f"{patch}\nfrom evaltui.cli.main import main\nmain()"]


def test_keys_typed_ahead_and_the_summary_on_exit(samples):
    command = [*EVALTUI, "compare", samples.a, samples.b]
    status, summary = in_terminal(samples, command, ("Southgate", "rcwhy\r]ryq"))
    assert (status, "4 left to review (2 real)" in summary) == (0, True)
    assert "why" in (samples.root / "evaltui-review.jsonl").read_text()
    status, summary = in_terminal(samples, command, ("Southgate", "a"), ("Corrected", "q"))
    assert "1 correction pending" in summary


def test_bad_input_is_reported_after_the_screen_closes(folder):
    status, last = in_terminal(folder, [*EVALTUI, "compare", "x", "y"])
    assert (status, "x: no such run" in last) == (2, True)


_STALLS_WHILE_SCORING = """
import time
from evaltui.engine import streaming
compare = streaming.compare_batch
def stall(series, *rest):
    if rest[-1][0] != series.keys[0]:
        time.sleep(600)
    return compare(series, *rest)
streaming.compare_batch = stall
"""
_STALLS_WHILE_READING = """
import time
from evaltui.review import opening
assert opening.open_workspace
opening.open_workspace = lambda *_: time.sleep(600)
"""


@pytest.mark.parametrize(
    ("stall", "shown"),
    [(_STALLS_WHILE_READING, "reading the runs"), (_STALLS_WHILE_SCORING, "scoring")],
    ids=["reading", "scoring"],
)
def test_ctrl_c_while_loading(samples, stall, shown):
    command = [*patched(stall), "compare", samples.a, samples.b]
    status, last = in_terminal(samples, command, (shown, "\x03"))
    assert (status, "Traceback" in last, " review" in last) == (0, False, False)


def test_ctrl_c_in_a_comparison_does_not_return_to_the_history(samples):
    steps = ("rank", "G\r"), ("Southgate", "\x03")
    assert in_terminal(samples, [*EVALTUI, "history", "sample_runs"], *steps)[0] == 0


def test_a_report_is_whole_though_a_worker_is_killed(folder):
    from workload import write_workload

    planted = write_workload(folder.root, 2_000, changed=0.1)
    patch = """
import os, pathlib
from evaltui.engine import parallel
def die(*_):
    pathlib.Path("killed").touch()
    os.kill(os.getpid(), 9)
parallel.serve, parallel._WORTH_FORKING, parallel.cores = die, 0, lambda: 2
"""
    command = [*patched(patch), "compare", "runs/a", "runs/b", "--format", "json", "--all"]
    done = subprocess.run(command, cwd=folder.root, capture_output=True, check=True)
    cases = json.loads(done.stdout)["cases"]
    assert {f"{c['check']}/{c['case']}": c["status"] for c in cases} == planted
    assert (folder.root / "killed").exists()


def test_a_history_on_two_cores_leaves_out_the_run_that_a_worker_found_broken(folder):
    cases = {f"c/{n}": "right" for n in range(9)}
    folder.truth(cases).run("runs/v1", cases).run("runs/v2", cases)
    folder.run("runs/v3", cases | {"c/7": "left"})
    with (folder.root / "runs/v2/outputs.jsonl").open("a") as run:
        run.write(jsonl([{"check": "c", "case": "8", "output": "again"}]))
    patch = "from evaltui.engine import parallel as p\np._WORTH_FORKING, p.cores = 0, lambda: 2"
    forked = subprocess.run(
        [*patched(patch), "history", "runs"], cwd=folder.root, capture_output=True, text=True
    )
    alone = folder.cli("history", "runs")
    assert (forked.stdout, forked.stderr) == (alone.stdout, alone.stderr)
    assert "v2 was left out" in forked.stdout + forked.stderr and "1 regressed" in forked.stdout


_FORKS_THAT_HANG = """
import os, time
from evaltui.engine import parallel, streaming
parent, compare = os.getpid(), streaming.compare_batch
def hang(*batch):
    if os.getpid() != parent:
        os.write(1, b"%d\\n" % os.getpid())
        time.sleep(600)
    return compare(*batch)
streaming.compare_batch, parallel._WORTH_FORKING, parallel.cores = hang, 0, lambda: 2
"""


@pytest.mark.skipif(not parallel.CAN_FORK, reason="this system spawns its workers")
@pytest.mark.parametrize(
    ("send", "number", "end"),
    [
        (os.killpg, signal.SIGINT, (130, "evaltui: stopped\n")),
        (os.kill, signal.SIGKILL, (-signal.SIGKILL, "")),
    ],
    ids=["ctrl+c", "a kill"],
)
def test_forked_workers_end_with_the_command_and_in_silence(samples, send, number, end):
    command = [*patched(_FORKS_THAT_HANG), "compare", *samples.paths]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        workers = [process.stdout.readline().strip() for _ in range(2)]
        were_running = list(map(is_running, workers))
        send(process.pid, number)
        said = process.communicate(timeout=60)[1]
    assert (were_running, (process.returncode, said)) == ([True, True], end)
    eventually(lambda: not any(map(is_running, workers)))


def test_a_crash_prints_none_of_the_users_text(samples):
    crash = "from evaltui.review.marks import Marks as R\nR.decide = lambda *a, **k: {}[str(a)]"
    status, last = in_terminal(
        samples, [*patched(crash), "compare", samples.a, samples.b], ("Southgate", "r")
    )
    assert (status, "crashed with KeyError" in last, "ms-002" in last) == (70, True, False)


def test_a_closed_pipe(samples):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*EVALTUI, "compare", *samples.paths], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "compare --help",
        "compare sample_runs",
        "gate sample_runs --fail-on added",
        "history sample_runs",
    ],
)
def test_headless_commands_never_import_textual_or_an_sdk(samples, arguments):
    imports = samples.cli(
        *arguments.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"textual", "anthropic", "openai"}


_MARK = "mark a b c/x --as noise"
_SAMPLE = "judge sample pool.jsonl --size 2 --out trial"
_SEND = "--yes --retries 0 --no-key --model local-model --base-url {url}"
_JUDGE = f"judge run trial {_SEND}"
# For each command: those that prepare for it, its own line, and something that it must say.
_COMMANDS = {
    "accept": ([], "accept a b", "Waived 2 values in 1 case"),
    "compare": ([], "compare a b", "1 regressed"),
    "correct": ([], "correct a b c/x --path /n --take b", "Pending"),
    "correct-all": ([], "correct-all a b --path /n --take b", "Corrected 1 case"),
    "corrections": (["correct a b c/x --path /n --take b"], "corrections a b --write", "Wrote 1"),
    "demo": ([], "demo", "4 regressed"),
    "gate": ([], "gate b a", "gate passed"),
    "history": ([], "history .", "1 regressed"),
    "init": ([], "init a b", "evaltui.toml"),
    "judge ask": ([], f"judge ask a b {_SEND}", "advice from"),
    "judge export": ([_MARK], "judge export a b", '"match"'),
    "judge log": ([_SAMPLE, _JUDGE], "judge log trial", "local-model"),
    "judge run": ([_SAMPLE], _JUDGE, "2 calls to local-model"),
    "judge sample": ([], _SAMPLE, "2 pairs"),
    "mark": ([], _MARK, "Marked c/x noise"),
    "review": ([], "review b", "0 of 1 case"),
    "rules add": ([], "rules add a b --path /n --ignore", "Added to evaltui.toml"),
    "run": ([], "run --inputs ground_truth --out new -- cat {{input}}", "0 failed"),
    "suspects": ([], "suspects b c", 'runs say "blue"'),
    "undo": ([_MARK], "undo a b", "Undid"),
}


def command_names(group, *above):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from command_names(command, *above, name)
        else:
            yield " ".join([*above, name])


@pytest.mark.parametrize("name", list(command_names(cli)))
def test_each_command_works_in_a_process_of_its_own(folder, monkeypatch, name):
    """Commands import lazily, and in the tests' own process all is imported already."""
    before, line, said = _COMMANDS[name]
    right = {"n": "red", "title": "Walking for health"}
    other = {"n": "blue", "title": "Walking for helth"}
    folder.one_case(right, right, other).run("c", {"c/x": other})
    pairs = [{"id": f"p{n}", "left": f"a{n}", "right": f"b{n}", "match": n < 1} for n in range(2)]
    folder.write("pool.jsonl", jsonl(pairs))
    monkeypatch.setenv("TMPDIR", str(folder.root))
    with serving(monkeypatch) as server:
        for earlier in before:
            folder.cli(*shlex.split(earlier.format(url=server.url)))
        done = folder.cli(*shlex.split(line.format(url=server.url)), as_process=True)
    assert said in done.stdout + done.stderr


def test_the_demo_works_on_a_scratch_copy(folder):
    done = folder.cli("demo", "--format", "json", env=os.environ | {"TMPDIR": str(folder.root)})
    report = json.loads(done.stdout)
    assert report["counts"] == {
        "regressed": 4,
        "error": 1,
        "unsure": 1,
        "improved": 1,
        "noise": 8,
        "same": 25,
    }
    ethics = report["checks"][0]["b"]
    assert (ethics["exact"], ethics["f1"]) == pytest.approx((0.5, 0.97), abs=0.015)
    assert list(folder.root.glob("evaltui-demo-*/ground_truth"))


def test_a_large_run_gives_every_planted_status_on_any_number_of_cores(folder):
    from workload import write_workload

    planted = write_workload(folder.root, 3_000, changed=0.1)
    folder.a, folder.b = "runs/a", "runs/b"
    forked = json.loads(folder.command("compare", "--format", "json", "--all").stdout)
    assert {f"{c['check']}/{c['case']}": c["status"] for c in forked["cases"]} == planted
    alone = folder.compare()
    assert [forked[key] for key in ("cases", "checks", "causes")] == [
        alone[key] for key in ("cases", "checks", "causes")
    ]


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGQUIT"])
def test_a_signal_restores_the_terminal_and_loses_no_decision(samples, name):
    number, command = signal.Signals[name], [*EVALTUI, "compare", samples.a, samples.b]
    status, _ = in_terminal(samples, command, ("Southgate", "r"), ("Marked", number))
    assert (status, samples.compare()["review"]["decided"]) == (128 + number, 1)


def test_an_interrupt_in_the_editor_leaves_the_screen_open(samples, monkeypatch):
    monkeypatch.setenv("EDITOR", "sh -c 'kill -INT $PPID; exit 3'")
    command = [*EVALTUI, "compare", samples.a, samples.b]
    steps = ("Southgate", "E"), ("ended with status 3", "qr"), ("Marked", "q")
    assert "5 left to review" in in_terminal(samples, command, *steps)[1]


def test_a_closed_stdout(samples):
    done = samples.command("compare", status=2, preexec_fn=lambda: os.close(1))
    assert "standard output is closed" in done.stderr


@pytest.fixture
def bound_by_permissions():
    """The command, as a user whom a read-only folder stops: root, without its capabilities."""
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
    if drop and (not shutil.which(drop[0]) or subprocess.run([*drop, "true"]).returncode):
        pytest.skip("root cannot give up its capabilities here")
    return [*drop, *EVALTUI]


def test_a_read_only_folder(folder, bound_by_permissions):
    folder.one_case(1, 1, 2).root.chmod(0o555)
    steps = ("different number", "r"), ("Permission denied", "\x03")
    status, summary = in_terminal(folder, [*bound_by_permissions, "compare", "a", "b"], *steps)
    assert (status, "1 case to review" in summary) == (0, True)

    folder.root.chmod(0o755)
    (folder.root / "ground_truth/c").chmod(0o555)
    correct = [*bound_by_permissions, "correct", "a", "b", "c/x", "--path=", "--take=b", "--write"]
    done = subprocess.run(correct, cwd=folder.root, capture_output=True, text=True)
    (folder.root / "ground_truth/c").chmod(0o755)
    assert (done.returncode, "x.json: Permission denied" in done.stderr) == (2, True)
    assert "Wrote 1 truth file" in folder.command("corrections", "--write").stderr


def test_a_read_only_home(folder, bound_by_permissions, monkeypatch):
    (home := folder.one_case(1, 1, 2).root / "home").mkdir(0o555)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_CACHE_HOME")
    for command in (["mark", "a", "b", "c/x", "--as=real"], ["compare", "a", "b"]):
        subprocess.run([*bound_by_permissions, *command], cwd=folder.root, check=True)
    assert os.listdir(home) == []
    assert folder.compare(cache=False)["cases"][0]["decision"] == "real"

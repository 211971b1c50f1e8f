"""The screen spawns its workers on every system, and commands do where they cannot fork."""

import os
import subprocess
import sys

import pytest
from support import eventually, is_running

from evaltui import InputError
from evaltui.engine import memory, parallel, spawning, streaming
from evaltui.engine.memory import Printed
from evaltui.model.options import Options
from evaltui.review.opening import Loading, open_review


@pytest.fixture
def workers(monkeypatch):
    """They start after the first case. Only that one may be scored in this process."""
    started, start = [], spawning.start_serving
    monkeypatch.setattr(
        spawning, "start_serving", lambda *how: started.append(start(*how)) or started[-1]
    )
    monkeypatch.setattr(spawning, "_WORTH_SPAWNING", 0)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(os, "fork", None)
    yield started
    assert len(started) == 2 and all(one.poll() is not None for one in started)


def loaded(folder, on_results=lambda _: None):
    return Loading(*folder.paths, Options()).whole_review(on_results)


def test_they_give_the_same_results_and_warnings_in_silence(samples, workers, monkeypatch, capfd):
    with (samples.root / "evaltui.toml").open("a") as config:
        config.write('\n[[rule]]\npath = "/nowhere"\nignore = true\n')
    plain = open_review(*samples.paths, Options())
    monkeypatch.setattr(memory, "_WORTH_SHARING", 0)
    here, compare = [], streaming.compare_batch
    monkeypatch.setattr(streaming, "compare_batch", lambda *a: here.extend(a[-1]) or compare(*a))
    own = loaded(samples)
    assert here == own.workspace.keys[:1]
    assert list(own.comparison.cases.items()) == list(plain.comparison.cases.items())
    assert all(
        case.key is key
        for case, key in zip(own.comparison.cases.values(), own.workspace.keys, strict=True)
    )
    assert own.warnings == plain.warnings != []
    assert capfd.readouterr() == ("", "")


def test_the_report_is_the_same_when_results_are_made_small(folder, monkeypatch):
    text = "A long passage, that both runs retype in the same way. " * 9
    truth = {"c/x": {"t": text, "n": 1}, "c/y": {"t": text, "n": 1}}
    a = {name: value | {"t": text.replace(" ", "  ")} for name, value in truth.items()}
    folder.truth(truth).run("a", a).run("b", a | {"c/y": a["c/y"] | {"n": 2}})
    plain = folder.compare()
    monkeypatch.setattr(memory, "_WORTH_SHARING", 0)
    assert folder.compare() == plain
    cases = folder.review().comparison.cases
    assert cases["c", "x"].fields[0] is cases["c", "y"].fields[0]


@pytest.mark.parametrize("worth_sharing", [0, 1_000])
def test_a_command_that_cannot_fork_gets_whole_values_from_them(
    folder, workers, monkeypatch, worth_sharing
):
    monkeypatch.setattr(parallel, "CAN_FORK", False)
    monkeypatch.setattr(memory, "_WORTH_SHARING", worth_sharing)
    text = "A long passage that goes on. " * 20
    truth = {f"c/{n}": {"long": f"{text}{n}", "short": "a b"} for n in range(8)}
    a = {name: value | {"short": "a  b"} for name, value in truth.items()}
    b = {name: value | {"long": f"{text}?"} for name, value in a.items()}
    folder.truth(truth).run("a", a).run("b", b)
    review = open_review(*folder.paths, Options(), may_start_workers=True, printed=Printed.MOVED)
    monkeypatch.setattr(review, "detail", None)  # nothing may be scored again
    for case in review.comparison.cases.values():
        expected = f"{text}{case.key.case}"
        assert [values[:3] for values in review.values(case)] == [
            (expected, expected, f"{text}?"),
            ("a b", "a  b", "a  b"),
        ]


def test_they_know_a_key_that_only_the_last_truth_of_a_check_has(folder, workers, monkeypatch):
    truth = {f"c/{n:03}": {"n": 1} for n in range(250)} | {"c/last": {"n": 1, "rare": 1}}
    b = {name: value | {"rare": 1, "unknown": 1} for name, value in truth.items()}
    plain = folder.truth(truth).run("a", truth).run("b", b).review()
    here, compare = [], streaming.compare_batch
    monkeypatch.setattr(streaming, "compare_batch", lambda *a: here.extend(a[-1]) or compare(*a))
    assert (loaded(folder).comparison.cases, len(here)) == (plain.comparison.cases, 1)


def test_they_tell_which_cases_are_large(folder, workers):
    truth = {"c/a": "short", "c/b": "long " * 9_000, "c/c": "short"}
    review = loaded(folder.truth(truth).run("a", truth).run("b", truth))
    assert [key in review.large for key in review.workspace.keys] == [False, True, False]


def test_the_cases_of_a_killed_worker_are_still_compared(samples, workers):
    def kill_one(_):
        if workers:
            workers[0].kill()

    assert loaded(samples, kill_one).comparison.cases == samples.review().comparison.cases


def test_bad_input_gives_its_own_error(samples, workers):
    last = max(samples.root.glob("ground_truth/*/*.json"))
    last.write_text("{")
    with pytest.raises(InputError, match=last.name):
        loaded(samples)


_HANGS_WHILE_LOADING = """
import sys, time
from evaltui.engine import memory, parallel, spawning
from evaltui.model.options import Options
from evaltui.review.opening import Loading
started, start = [], spawning.start_serving
spawning.start_serving = lambda *how: started.append(start(*how)) or started[-1]
spawning._WORTH_SPAWNING, parallel.cores = 0, lambda: 2
def hang(_):
    if started:
        print(*(one.pid for one in started), flush=True)
        time.sleep(600)
Loading(*sys.argv[1:], Options()).whole_review(hang)
"""


def test_they_do_not_outlive_a_killed_evaltui(samples):
    command = [sys.executable, "-c", _HANGS_WHILE_LOADING, *samples.paths]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        pids = process.stdout.readline().split()
        were_running = list(map(is_running, pids))
        process.kill()
    assert were_running == [True, True]
    eventually(lambda: not any(map(is_running, pids)))

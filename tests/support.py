"""Builders and generators that the tests share. All their content is invented."""

import gc
import io
import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

import evaltui
from evaltui.child_process import ending_signals
from evaltui.cli.main import main
from evaltui.engine import parallel
from evaltui.engine.workspace import CasePair, score_and_compare
from evaltui.model.options import Options
from evaltui.model.records import CaseKey, Record
from evaltui.model.values import ABSENT
from evaltui.review.opening import open_review
from evaltui.scoring.cases import ScoringContext
from evaltui.scoring.leaves import LeafJudge
from evaltui.scoring.schema import CheckSchema, PathSettings

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
EVALTUI = [sys.executable, "-m", "evaltui"]
KEY = CaseKey("c", "x")
AWKWARD_TEXTS = [
    "[/foo]", "[REDACTED] x", "[a=1, b=[2]]", "\x1b[2J\x1b]0;title\x07", "\x9b31m", "\u202eevil",
    "cut \ud83d", "a\u2028b\x85c", "日本語のテキスト", "e\u0301\u0301", "tab\there", "nul\x00",
    "<script>alert(1)</script>", "a|b `c` ``` @team", "]]> &amp;", "👩‍👩‍👧 ☀️", "line\r\nbreak",
]  # fmt: skip
_SCALARS = [None, True, False, 0, 1, -2.5, 1.1, 2**70, float("nan"), float("inf"), "", " ", "7",
            "Fig 1", "was not approved", "1,234.50 €", "2021-03-04", "**a** <b>c</b>"]  # fmt: skip


class Failed(str):
    """In place of an output: a call that failed with this message."""


def record(output, repeat=None):
    if isinstance(output, Failed):
        return Record(*KEY, error=str(output), repeat=repeat)
    return Record(*KEY, output, repeat=repeat)


def truths_of(expected):
    return [] if expected is ABSENT else [expected]


def detail(expected, a, b, **settings):
    """One case, with the settings over all of it. A tuple of outputs is a series of repeats."""
    tables = [PathSettings(settings.pop("path", ""), settings=settings)] if settings else []
    check_schema = CheckSchema("c", lambda: truths_of(expected), tables)
    in_a, in_b = (
        [record(one, str(n)) for n, one in enumerate(side if type(side) is tuple else (side,))]
        for side in (a, b)
    )
    return score_and_compare(
        [CasePair(KEY, in_a, in_b, ScoringContext(expected, check_schema, LeafJudge()))]
    )[0]


def case(expected, a, b, **settings):
    return detail(expected, a, b, **settings).result


def graded(expected, a, b, logged=ABSENT):
    """A side is an output and then its grades, or a list of such repeats."""
    in_a, in_b = (
        [
            replace(record(output, str(n)), grades=tuple(grades), expected=logged)
            for n, (output, *grades) in enumerate(side if type(side) is list else [side])
        ]
        for side in (a, b)
    )
    context = ScoringContext(expected, CheckSchema("c", lambda: truths_of(expected)), LeafJudge())
    return score_and_compare([CasePair(KEY, in_a, in_b, context)])[0].result


def verdict(expected, actual, field="text", **settings):
    """The gravest verdict on a pair of values, and its reasons."""
    fields = case({field: expected}, {field: expected}, {field: actual}, **settings).moved_fields
    return (fields[0].b.verdict, fields[0].b.reasons) if fields else ("exact", ())


def random_json(rng, depth=3):
    shape = rng.random() if depth else 1
    if shape < 0.3:
        keys = rng.sample(
            ["a", "b", "", "a/b", "~0", "0", "+", "*", "__x", *AWKWARD_TEXTS], rng.randint(0, 4)
        )
        return {key: random_json(rng, depth - 1) for key in keys}
    if shape < 0.5:
        return [random_json(rng, depth - 1) for _ in range(rng.randint(0, 4))]
    return rng.choice(rng.choice([_SCALARS, AWKWARD_TEXTS]))


def mutated(rng, value):
    if isinstance(value, dict) and value and rng.random() < 0.9:
        kept = {k: mutated(rng, v) for k, v in value.items() if rng.random() < 0.9}
        return kept | ({"new": random_json(rng, 1)} if rng.random() < 0.2 else {})
    if isinstance(value, list) and value and rng.random() < 0.9:
        items = [mutated(rng, v) for v in value if rng.random() < 0.9]
        items += [random_json(rng, 1)] * (rng.random() < 0.2)
        return rng.sample(items, len(items)) if rng.random() < 0.3 else items
    return random_json(rng, 2) if rng.random() < 0.3 else value


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def run_in_process(arguments, folder):
    """Runs a command with no terminal, on one core, and puts back what it changes in a process."""
    streams = {name: io.TextIOWrapper(io.BytesIO(), "utf-8") for name in ("stdout", "stderr")}
    handlers = {number: signal.getsignal(number) for number in ending_signals()}
    thresholds = gc.get_threshold()
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as end:
        for name, stream in (streams | {"stdin": io.StringIO()}).items():
            patch.setattr(sys, name, stream)
        patch.setattr(sys, "argv", ["evaltui", *map(str, arguments)])
        patch.setattr(parallel, "cores", lambda: 1)  # a process with threads must not fork
        patch.setattr(gc, "freeze", lambda: None)
        patch.chdir(folder)
        main()
    gc.enable()
    gc.set_threshold(*thresholds)
    for number, handler in handlers.items():
        signal.signal(number, handler)
    for stream in streams.values():
        stream.seek(0)
    return subprocess.CompletedProcess(
        arguments, end.value.code, *(s.read() for s in streams.values())
    )


class Folder:
    """A project on disk."""

    def __init__(self, root, a="a", b="b"):
        self.root, self.a, self.b = root, a, b

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def truth(self, cases):
        for name, value in cases.items():
            self.write(f"ground_truth/{name}.json", json.dumps(value, indent=2) + "\n")
        return self

    def run(self, name, cases):
        rows = (
            dict(zip(("check", "case"), key.split("/", 1), strict=True))
            | {"error" if isinstance(output, Failed) else "output": output}
            for key, output in cases.items()
        )
        self.write(f"{name}/outputs.jsonl", jsonl(rows))
        return self

    def one_case(self, expected, a, b):
        return self.truth({"c/x": expected}).run("a", {"c/x": a}).run("b", {"c/x": b})

    @property
    def paths(self):
        return str(self.root / self.a), str(self.root / self.b)

    def compare(self, **options):
        return evaltui.compare(*self.paths, include_same=True, **options).to_dict()

    def statuses(self, **options):
        return {f"{c['check']}/{c['case']}": c["status"] for c in self.compare(**options)["cases"]}

    def review(self, with_pending=True):
        return open_review(*self.paths, Options(), with_pending=with_pending)

    def cli(self, *arguments, status=0, as_process=False, **options):
        """In this process, unless it is asked otherwise or given options for `subprocess.run`."""
        if as_process or options:
            done = subprocess.run(
                [*EVALTUI, *map(str, arguments)], cwd=self.root, capture_output=True,
                stdin=subprocess.DEVNULL, encoding="utf-8", timeout=300, **options,
            )  # fmt: skip
        else:
            done = run_in_process(arguments, self.root)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def command(self, name, *arguments, **options):
        """A command on this project's two runs."""
        return self.cli(name, self.a, self.b, *arguments, **options)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return bool(state.strip()) and not state.strip().startswith(b"Z")


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)

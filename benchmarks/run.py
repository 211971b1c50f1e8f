"""Measures evaltui's speed as ratios, side by side in one run. Needs Linux and about ten minutes.

Usage: python benchmarks/run.py [headless] [screen] [values]
"""

import compileall
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from screen import EMPTY_APP, Terminal
from workload import Inventor, write_workload

import evaltui

EVALTUI = [sys.executable, "-m", "evaltui", "compare", "runs/a", "runs/b"]
SCRATCH = tempfile.TemporaryDirectory()


@cache
def workload(cases: int, changed: float = 0.1) -> Path:
    folder = Path(SCRATCH.name, f"{cases}-{changed}")
    write_workload(folder, cases, changed)
    return folder


def one_case(name: str, expected: object, actual: object, cases: int = 1) -> Path:
    folder = Path(SCRATCH.name, name)
    for run, output in (("a", expected), ("b", actual)):
        (folder / "runs" / run).mkdir(parents=True)
        rows = ({"check": "c", "case": n, "output": output} for n in range(cases))
        (folder / "runs" / run / "outputs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def rival(name: str) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name("rivals.py")), name, "."]


def show(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def headless() -> None:
    seconds = {}
    for cases, changed, rounds in ((10_000, 0.1, 5), (100_000, 0.1, 2), (10_000, 1.0, 2)):
        folder = workload(cases, changed)
        # Taking turns, so that both feel the same load; the best of each counts.
        turns = [
            (measure(rival("floor"), folder), measure([*EVALTUI, "--format", "json"], folder))
            for _ in range(rounds)
        ]
        (floor, _), (own, memory) = map(min, zip(*turns, strict=True))
        seconds[cases, changed] = own
        figure = f"{own / floor:.1f} x the floor ({own:.1f} s, {memory:.0f} MB)"
        show(f"{cases:,} cases, {changed:.0%} changed", figure)
    base = seconds[10_000, 0.1]
    show("ten times the cases", f"{seconds[100_000, 0.1] / base:.1f} x the time")
    for name in ("autoevals", "deepdiff"):
        show(name, f"{measure(rival(name), workload(10_000, 0.1))[0] / base:.1f} x slower")


def first_frame(command: list[str], text: str) -> float:
    terminal = Terminal(command, workload(100_000, 0.1))
    seconds = terminal.wait_for(text)
    terminal.close()
    return seconds


def screen() -> None:
    turns = [(first_frame(EMPTY_APP, "ready"), first_frame(EVALTUI, "q quits")) for _ in range(7)]
    empty, own = map(min, zip(*turns, strict=True))
    show("first frame, 100,000 cases", f"{own / empty:.2f} x an empty app ({own:.2f} s)")
    terminal = Terminal(EMPTY_APP, Path())
    terminal.wait_for("ready")
    base = terminal.key("j", 30)
    terminal.close()
    keys = {f"k{n}": n for n in range(5_000)}
    long_diff = one_case("long", keys, {key: -n for key, n in keys.items()}, cases=20)
    for name, folder in (
        ("100,000 cases", workload(100_000, 0.1)),
        ("5,000-line diffs", long_diff),
    ):
        terminal = Terminal(EVALTUI, folder)
        terminal.wait_for("exact")
        time.sleep(3)
        for action, pane, key in (
            ("scroll", "l", "j"),
            ("next case", "h", "j"),
            ("decision", "h", "r"),
        ):
            terminal.key(pane, 1)
            seconds = terminal.key(key, 7)
            show(f"{action}, {name}", f"{seconds / base:.1f} x a key ({1000 * seconds:.0f} ms)")
        terminal.close()


def values() -> None:
    inventor = Inventor(0)

    def text(size: int) -> tuple[object, object]:
        words = inventor.text(size * 28)
        return words, f"{words[: len(words) // 2]} not {words[len(words) // 2 :]}"

    def objects(size: int) -> tuple[object, object]:
        items = [{"id": n, "name": inventor.text(2), "note": inventor.text(8)} for n in range(size)]
        changed = [item | {"note": f"{item['note']} {inventor.text(1)}"} for item in items]
        return items, random.Random(0).sample(changed, size)

    def keys(size: int) -> tuple[object, object]:
        return tuple({f"k{n}": inventor.text(3) for n in range(2 * size)} for _ in "ab")

    for name, build in (
        ("a 1 MB string", text),
        ("5,000 changed objects", objects),
        ("10,000 changed keys", keys),
    ):
        half, whole = (
            measure([*EVALTUI, "--format", "json"], one_case(f"{name}{size}", *build(size)))[0]
            for size in (2_500, 5_000)
        )
        show(name, f"{whole:.1f} s, {whole / half:.1f} x the time of half the size")


if __name__ == "__main__":
    compileall.compile_dir(Path(evaltui.__file__).parent, quiet=1)
    with SCRATCH:
        for part in (headless, screen, values):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()

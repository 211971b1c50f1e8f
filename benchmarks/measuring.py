"""What the benchmarks share: their folders, their clocks and their output."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from workload import write_workload

EVALTUI = [sys.executable, "-m", "evaltui", "compare", "runs/a", "runs/b"]
AS_JSON = [*EVALTUI, "--format", "json"]
SCRATCH = tempfile.TemporaryDirectory()
_CACHE = Path(SCRATCH.name, "cache")
os.environ["XDG_CACHE_HOME"] = str(_CACHE)


def forget_cache() -> None:
    """Make the next opening a first one."""
    shutil.rmtree(_CACHE, ignore_errors=True)


@cache
def workload(cases: int, changed: float = 0.1) -> Path:
    """Return a folder of invented cases, which is written when it is first asked for."""
    folder = Path(SCRATCH.name, f"{cases}-{changed}")
    write_workload(folder, cases, changed)
    return folder


def alike_cases(name: str, expected: object, actual: object, cases: int = 1) -> Path:
    """Return a folder whose cases are all alike: A gives `expected`, and B `actual`."""
    folder = Path(SCRATCH.name, name)
    for run, output in (("a", expected), ("b", actual)):
        (folder / "runs" / run).mkdir(parents=True)
        rows = ({"check": "c", "case": n, "output": output} for n in range(cases))
        (folder / "runs" / run / "outputs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


def elapsed(command: list[str], folder: Path, *, keeps_cache: bool = False) -> float:
    """Run the command, and return the elapsed seconds."""
    if not keeps_cache:
        forget_cache()
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def clocks(command: list[str], folder: Path, *, keeps_cache: bool = False) -> tuple[float, float]:
    """Return the elapsed seconds, and the CPU seconds, which a busy machine distorts less."""
    before = os.times()
    seconds = elapsed(command, folder, keeps_cache=keeps_cache)
    after = os.times()
    user = after.children_user - before.children_user
    return seconds, user + after.children_system - before.children_system


def forget_review(folder: Path) -> None:
    """Delete the decisions and rules that an earlier turn left."""
    for name in ("evaltui-review.jsonl", "evaltui.toml"):
        (folder / name).unlink(missing_ok=True)


def show(what: str, figure: str) -> None:
    """Print a row of a Markdown table."""
    print(f"| {what} | {figure} |", flush=True)

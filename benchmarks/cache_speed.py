"""What the cache saves, what a first opening costs, and how much memory many runs take."""

import compileall
import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from command_speed import REAL_DATA
from measuring import AS_JSON, SCRATCH, clocks, show, workload
from memory import peak_memory
from real_replies import write_copies

import evaltui

_RELEASED = "742c6c6"
_FINGREYLIT = REAL_DATA / "fingreylit"
_FINE_TUNES = ("stablelm-1.6b-v2-no-packing", "stablelm-1.6b-v3-chatml")
_OTHERS = ("stablelm-1.6b-v1-first", "zephyr-7b")
_COMMAND = [sys.executable, "-m", "evaltui"]
_HISTORY = [*_COMMAND, "history", "series", "--format", "json"]

Clocks = tuple[float, float]


def _fingreylit(copies: int) -> Path:
    """Return a folder with all four runs, as runs/a to runs/d."""
    folder, others = (Path(SCRATCH.name, f"{name}-{copies}") for name in ("fingreylit", "others"))
    if not folder.exists():
        write_copies(folder, _FINGREYLIT, _FINE_TUNES, copies)
        write_copies(others, _FINGREYLIT, _OTHERS, copies)
        (others / "runs/a").rename(folder / "runs/c")
        (others / "runs/b").rename(folder / "runs/d")
    return folder


def _write_series(folder: Path, runs: str) -> None:
    """Put a copy of the run that each letter names into series/."""
    shutil.rmtree(folder / "series", ignore_errors=True)
    for number, run in enumerate(runs):
        shutil.copytree(folder / "runs" / run, folder / "series" / f"v{number}")


def _show_ratio(what: str, own: Clocks, other: Clocks) -> None:
    ratios = (
        f"{one / base:.2f} x {clock} ({one:.2f} s of {base:.2f})"
        for clock, one, base in zip(("elapsed", "CPU"), own, other, strict=True)
    )
    show(what, " | ".join(ratios))


def _best(turns: list[list[Clocks]]) -> list[Clocks]:
    """Return the least times of each work. The works take turns, so all feel the same load."""
    return [tuple(map(min, zip(*each, strict=True))) for each in zip(*turns, strict=True)]


def _reopen(name: str, folder: Path) -> None:
    has_others = (folder / "runs/c").exists()
    earlier = ["compare", "runs/c", "runs/a"] if has_others else ["review", "runs/a"]
    turns = []
    for _ in range(3):
        turns.append([clocks(AS_JSON, folder), clocks(AS_JSON, folder, keeps_cache=True)])
        clocks([*_COMMAND, *earlier, "--format", "json"], folder)
        turns[-1].append(clocks(AS_JSON, folder, keeps_cache=True))
    first, reopened, new_b = _best(turns)
    _show_ratio(f"{name}, reopened", reopened, first)
    _show_ratio(f"{name}, a new B", new_b, first)


def reopening() -> None:
    """Time a second opening, and a new B against a known A, as shares of a first opening."""
    if _FINGREYLIT.is_dir():
        _reopen("FinGreyLit x 60", _fingreylit(60))
    _reopen("10,000 invented cases, all changed", workload(10_000, 1.0))


def ranking() -> None:
    """Time 12 runs of which the last is new. Three real runs take turns before it."""
    if not _FINGREYLIT.is_dir():
        show("ranking", f"skipped: there is no {_FINGREYLIT}")
        return
    folder = _fingreylit(12)
    _write_series(folder, "abcabcabcabd")
    first = clocks(_HISTORY, folder)
    _write_series(folder, "abca")  # which has every pair of neighbours but the last
    clocks(_HISTORY, folder)
    _write_series(folder, "abcabcabcabd")
    _show_ratio("12 runs, one new", clocks(_HISTORY, folder, keeps_cache=True), first)


def many_runs() -> None:
    """Measure the peak memory of 50 cached runs of 2,000 cases, each unlike the one before."""
    folders = {"invented": (workload(2_000, 1.0), "ab" * 25)}
    if _FINGREYLIT.is_dir():
        folders["FinGreyLit"] = _fingreylit(12), ("abcd" * 13)[:50]
    for name, (folder, runs) in folders.items():
        _write_series(folder, runs[:5])  # which has every pair of neighbours
        clocks(_HISTORY, folder)
        _write_series(folder, runs)
        show(f"50 runs, {name}", f"{peak_memory(_HISTORY, folder, keeps_cache=True):.0f} MB")


def _released_source() -> Path:
    folder = Path(SCRATCH.name, _RELEASED)
    if not folder.exists():
        command = ["git", "archive", _RELEASED, "src"]
        archive = subprocess.check_output(command, cwd=Path(__file__).parents[1])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        compileall.compile_dir(folder, quiet=1)
    return folder / "src"


def _against_released(name: str, folder: Path, rounds: int, *, also_reopened: bool) -> None:
    old, new = (
        ["env", f"PYTHONPATH={source}", *AS_JSON]
        for source in (_released_source(), Path(evaltui.__file__).parents[1])
    )
    turns = []
    for _ in range(rounds):
        turns.append([clocks(old, folder), clocks(new, folder)])
        if also_reopened:
            turns[-1].append(clocks(new, folder, keeps_cache=True))
    released, *own = _best(turns)
    for opening, best in zip(("first opening", "reopened"), own, strict=False):
        _show_ratio(f"{name}, {opening}, against {_RELEASED}", best, released)


def start_up() -> None:
    """Time evals of the usual size against the first release."""
    _against_released("100 invented cases", workload(100, 0.3), 7, also_reopened=True)
    if _FINGREYLIT.is_dir():
        _against_released("FinGreyLit", _fingreylit(1), 7, also_reopened=True)


def first_opening() -> None:
    """Time a large first opening, which fills the cache, against the first release."""
    if _FINGREYLIT.is_dir():
        _against_released("FinGreyLit x 60", _fingreylit(60), 2, also_reopened=False)

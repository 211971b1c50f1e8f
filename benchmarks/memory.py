"""The peak memory of evaltui and its workers together."""

import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import AS_JSON, EVALTUI, SCRATCH, forget_cache, show, workload
from terminal import Terminal
from workload import write_workload


def megabytes(pid: int) -> float:
    """Return the memory of a process and its workers, with each shared page counted once."""
    try:
        own = re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        threads = Path(f"/proc/{pid}/task").glob("*/children")
        workers = [child for thread in threads for child in thread.read_text().split()]
    except OSError:  # it has just ended
        return 0.0
    return (int(own[1]) / 1024 if own else 0.0) + sum(megabytes(int(one)) for one in workers)


def peak_memory(command: list[str], folder: Path, *, keeps_cache: bool = False) -> float:
    """Return the command's peak in MB. It has a run of its own, since watching takes time."""
    if not keeps_cache:
        forget_cache()
    peak = 0.0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.05)
    return peak


def screen_memory(folder: Path) -> float:
    """Return the screen's peak in MB while it loads, and then lists all cases."""
    terminal, peak = Terminal(EVALTUI, folder), 0.0

    def use() -> None:
        terminal.wait_for("[overview]")
        terminal.type("FFF")
        terminal.wait_until_idle()

    with ThreadPoolExecutor() as pool:
        used = pool.submit(use)
        while not used.done():
            peak = max(peak, megabytes(terminal.pid))
            time.sleep(0.1)
    terminal.close()
    used.result()
    return peak


def memory() -> None:
    """Measure the peaks at 100,000 cases, with and without inputs, grades and usage."""
    detailed = Path(SCRATCH.name, "detailed")
    write_workload(detailed, 100_000, 0.1, with_details=True)
    for name, folder in (("", workload(100_000, 0.1)), (" with inputs, grades, usage", detailed)):
        peaks = (
            f"JSON {peak_memory(AS_JSON, folder):.0f} MB | screen {screen_memory(folder):.0f} MB"
        )
        show(f"peak memory, 100,000 cases{name}", peaks)

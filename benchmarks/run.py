"""Measures evaltui's speed as ratios, side by side in one run. Needs Linux.

Usage: python benchmarks/run.py [PART...]

Without a name, it runs all of PARTS. Real replies need ../shared/data, and are skipped without it.
"""

import compileall
import sys
from pathlib import Path

from cache_speed import first_opening, many_runs, ranking, reopening, start_up
from command_speed import headless, other_pairs, real
from measuring import SCRATCH
from memory import memory
from screen_speed import large, loading, screen, values

import evaltui

PARTS = (
    real, other_pairs, headless, reopening, ranking, first_opening, start_up,
    screen, loading, large, memory, many_runs, values,
)  # fmt: skip

if __name__ == "__main__":
    compileall.compile_dir(Path(evaltui.__file__).parent, quiet=1)
    with SCRATCH:
        for part in PARTS:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()

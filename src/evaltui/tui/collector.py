"""Keeps the garbage collector from stalling a key: while it runs, every thread waits."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_in_small_steps() -> None:
    gc.set_threshold(10_000, 1, 100)


@contextmanager
def collector_paused(*, keeps_results: bool = False) -> Iterator[None]:
    """For work on many cases, which makes next to no cycles.

    With `keeps_results`, no later collection walks what is there at its end.
    """
    if was_on := gc.isenabled():  # else the work that paused it also resumes it
        gc.disable()
    try:
        yield
    finally:
        if keeps_results:
            gc.freeze()
        if was_on:
            gc.enable()

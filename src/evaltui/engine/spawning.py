"""Starts workers for a process that has threads, or cannot fork.

A spawned worker opens no run, and so holds no index of one. Its parent reads the cases.
"""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from evaltui.child_process import start_serving
from evaltui.engine import parallel
from evaltui.engine.cache import Cache
from evaltui.engine.streaming import Scored, Series, Stretch, score_batch
from evaltui.engine.workspace import CaseScorer, Compare, Workspace
from evaltui.model.records import CaseKey
from evaltui.model.values import Json
from evaltui.scoring.schema import SAMPLE_CASES, PathSettings

_WORTH_SPAWNING = 0.3  # seconds
_STRETCHES_A_BATCH = 4  # which keeps a batch to a few megabytes


class _Job(NamedTuple):
    """A batch of cases, with all that it takes to score them."""

    stretches: list[Stretch]
    path_settings: Sequence[PathSettings]
    compare: Compare
    cache: Cache | None


def spawned_workers(series: Series) -> parallel.Workers | None:
    """Return them, or None with comparators, which one process asks once about each value."""
    (workspace,) = series.workspaces
    if workspace.comparator_set:
        return None
    settings = workspace.config.path_settings

    def read(keys: list[CaseKey]) -> _Job:
        return _Job(list(series.read(keys)), settings, workspace.scorer.compare, series.cache)

    start = partial(parallel.pool, partial(_spawn, workspace), read)
    return parallel.Workers(start, _WORTH_SPAWNING, _STRETCHES_A_BATCH * series.cases_at_once)


def _spawn(workspace: Workspace) -> parallel.Worker:
    process = start_serving(__name__, {"OPENBLAS_NUM_THREADS": "1", **os.environ})
    assert process.stdin and process.stdout
    truths: Iterator[Json] = iter(())

    def next_truths(check: str | None) -> list[Json]:
        """Return a check's first few expected values or, given None, the next few."""
        nonlocal truths
        if check is not None:
            truths = workspace.truths(check)
        return list(islice(truths, SAMPLE_CASES))

    def kill() -> None:
        process.kill()
        process.wait()

    return parallel.Worker(process.stdin, process.stdout, kill, next_truths)


def serve() -> None:
    """Be a spawned worker, on standard input and output."""
    scorer: CaseScorer | None = None
    cache: Cache | None = None

    def score(ask: parallel.Ask, job: _Job) -> list[list[Scored]]:
        nonlocal scorer, cache  # later batches need the schemas, and to know of a locked cache
        cache = cache or job.cache
        scorer = scorer or CaseScorer(partial(_ask_for_truths, ask), job.path_settings, job.compare)
        return score_batch([scorer], job.stretches, cache)

    output, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.set_threshold(50_000)  # as in the command
    parallel.serve(score, sys.stdin.buffer, output)


def _ask_for_truths(ask: parallel.Ask, check: str) -> Iterator[Json]:
    values = ask(check)
    while values:
        yield from values
        values = ask(None)

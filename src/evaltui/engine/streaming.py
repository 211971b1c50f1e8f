"""The scoring loop: it compares all the cases of two runs, or of a series, a batch at a time."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.results import CaseResult
from evaltui.comparison.runs import Comparison
from evaltui.engine import parallel
from evaltui.engine.cache import Cache, Keys, open_cache, pack, unpack
from evaltui.engine.diagnose import add_warnings, tell_of_readings
from evaltui.engine.memory import LARGE, Keep, size_of, whole_values, with_shared_parts
from evaltui.engine.workspace import CaseInput, CaseScorer, Workspace
from evaltui.model.limits import MEGABYTE
from evaltui.model.records import CaseKey
from evaltui.model.values import identical
from evaltui.scoring.leaves import Remembered

Progress = Callable[[int, int], None]  # takes how many cases are done, and how many there are
Offer = Callable[[CaseDetail], object]  # sees a case with its trees, before they are dropped

_LONGEST_STRETCH = 50  # cases


class Stretch(NamedTuple):
    """The few cases that are read, and then scored, together."""

    step: int  # their workspace's place in the series
    cases: list[CaseInput]


class Scored(NamedTuple):
    """All that scoring one case leaves. The cache holds it, and a worker sends it."""

    result: CaseResult | bytes  # packed once it is cached, so that a worker need not unpack it
    whole_values: bytes | None
    is_large: bool
    has_other_expected: bool
    is_read_in_part: bool
    used_settings: frozenset[int]
    paths_digest: bytes | None  # of all its check's truth, if that may have had a say


@dataclass
class Batch:
    """What is left of some cases of one workspace, once their values and trees are dropped."""

    results: list[CaseResult] = field(default_factory=list)
    large: list[CaseKey] = field(default_factory=list)
    long_values: dict[CaseKey, bytes] = field(default_factory=dict)
    other_expected: list[CaseKey] = field(default_factory=list)  # in A than in B
    read_in_part: set[str] = field(default_factory=set)  # checks
    used_settings: set[int] = field(default_factory=set)  # by the index of their [[rule]] table


class Series:
    """Workspaces in which each one's B is the next one's A. Two runs are a series of one."""

    def __init__(self, workspaces: Sequence[Workspace], *, cache: bool = False) -> None:
        self.workspaces = workspaces
        self.cache = open_cache(workspaces) if cache else None
        for earlier, later in pairwise(workspaces):
            later.scorer.before = earlier.scorer
        self.keys = workspaces[0].keys
        if len(workspaces) > 1:
            self.keys = sorted({key for workspace in workspaces for key in workspace.keys})
        longest_line = max(run.longest_line for one in workspaces for run in one.runs)
        self.cases_at_once = max(1, min(_LONGEST_STRETCH, MEGABYTE // max(1, longest_line)))
        self.step = 0  # the one that is being read or scored, and so at fault after an InputError

    def read(self, keys: list[CaseKey]) -> Iterator[Stretch]:
        """Take a few cases through all the steps, so that few trees and files are held at once."""
        for start in range(0, len(keys), self.cases_at_once):
            some = keys[start : start + self.cases_at_once]
            for step, workspace in enumerate(self.workspaces):
                self.step = step
                yield Stretch(step, workspace.read(filter(workspace.has, some)))
                workspace.close_files()


def compare_series(
    series: Series,
    progress: Progress | None = None,
    *,
    may_fork: bool = False,
    workers: parallel.Workers | None = None,
    offer: Offer | None = None,
    keep: Keep | None = None,
    on_batch: Callable[[Batch], None] | None = None,
) -> list[Comparison]:
    """Return each workspace's comparison, and add to its warnings what only that can show.

    `offer` sees each case that is scored in this process. `on_batch` may raise to stop.
    """
    keep = keep or Keep.of(sum(len(workspace.keys) for workspace in series.workspaces))
    work = partial(compare_batch, series, offer)
    workers = parallel.forked_workers(work) if may_fork else workers
    totals, done = [Batch() for _ in series.workspaces], 0
    own_keys = [iter(workspace.keys) for workspace in series.workspaces]
    with closing(parallel.in_batches(work, series.keys, workers)) as scored:
        for by_step in scored:
            batches = list(map(partial(_gather, keep), by_step, own_keys))
            done += len({result.key for batch in batches for result in batch.results})
            if progress:
                progress(done, len(series.keys))
            for batch, total in zip(batches, totals, strict=True):
                total.results += batch.results
                total.other_expected += batch.other_expected
                total.read_in_part |= batch.read_in_part
                total.used_settings |= batch.used_settings
                if on_batch:
                    on_batch(batch)
    comparisons = [Comparison(total.results) for total in totals]
    for workspace, comparison, total in zip(series.workspaces, comparisons, totals, strict=True):
        tell_of_readings(workspace, total.read_in_part)
        add_warnings(workspace, comparison, total.other_expected, total.used_settings)
    return comparisons


def compare_batch(series: Series, offer: Offer | None, keys: list[CaseKey]) -> list[list[Scored]]:
    """Read and score these cases, and return those of each workspace."""
    scorers = [workspace.scorer for workspace in series.workspaces]
    return score_batch(scorers, series.read(keys), series.cache, offer)


def score_batch(
    scorers: list[CaseScorer],
    stretches: Iterable[Stretch],
    cache: Cache | None,
    offer: Offer | None = None,
) -> list[list[Scored]]:
    """Score cases that were read here or by a parent, and return those of each scorer."""
    by_step: list[list[Scored]] = [[] for _ in scorers]
    earlier: dict[CaseKey, CaseDetail] = {}  # the same cases, a step before
    entries: dict[bytes, bytes] = {}
    for step, cases in stretches:
        if step == 0:
            earlier.clear()
        scorer = scorers[step]
        keys = _cache_keys(cache, scorer, cases) if cache else {}
        done = _cached_cases(cache, scorer, keys) if cache else {}
        left = [case for case in cases if case.key not in done]
        unseen = {c.key: keys[c.key] for c in left if c.key in keys and c.key not in earlier}
        remembered = _cached_texts(cache, unseen) if cache else {}
        for case, detail in zip(left, scorer.details(left, earlier, remembered), strict=True):
            earlier[case.key] = detail
            done[case.key] = _scored(case, detail, is_packed=case.key in keys)
            if own := keys.get(case.key):
                entries[own.result] = pack(tuple(done[case.key]))
                if texts := detail.context.judge.memo.take_recent():
                    entries[own.texts_b] = pack(texts)
                    if case.a and case.key in unseen and case.key not in remembered:
                        entries[own.texts_a] = entries[own.texts_b]
            if offer:
                offer(detail)
        by_step[step] += [done[case.key] for case in cases]
    if cache:
        cache.put(entries)
    return by_step


def _cache_keys(cache: Cache, scorer: CaseScorer, cases: list[CaseInput]) -> dict[CaseKey, Keys]:
    """Leave out the cases that are plainly right, as scoring them is quicker than a look-up."""
    how = pickle.dumps(scorer.compare)  # which says whether there is a baseline
    return {
        case.key: cache.keys(case, scorer.check_schema(case.key.check).digest, how)
        for case in cases
        if not all(identical(record.output, case.expected) for record in (*case.a, *case.b))
    }


def _cached_cases(
    cache: Cache, scorer: CaseScorer, keys: dict[CaseKey, Keys]
) -> dict[CaseKey, Scored]:
    found = cache.get([own.result for own in keys.values()])
    cases = {}
    for key, own in keys.items():
        if own.result in found:
            case, schema = Scored(*unpack(found[own.result])), scorer.check_schema(key.check)
            if case.paths_digest is None or case.paths_digest == schema.paths_digest:
                cases[key] = case
    return cases


def _cached_texts(cache: Cache, keys: dict[CaseKey, Keys]) -> dict[CaseKey, Remembered]:
    """Return the judgements on A's texts, which are most of the work when only B is new."""
    found = cache.get([own.texts_a for own in keys.values()])
    return {key: unpack(found[own.texts_a]) for key, own in keys.items() if own.texts_a in found}


def _scored(case: CaseInput, detail: CaseDetail, *, is_packed: bool) -> Scored:
    schema = detail.context.check_schema
    trees = (attempt.tree for attempt in (*detail.a, *detail.b) if attempt.tree)
    fields = (node.schema for tree in trees for node in tree.root.walk())
    return Scored(
        pack(detail.result) if is_packed else detail.result,
        whole_values(detail),
        size_of(detail) > LARGE,
        case.has_other_expected,
        case.reading is not None,
        schema.settings_met(case.expected, fields),
        schema.paths_digest if schema.has_read_all_truth else None,
    )


def _gather(keep: Keep, cases: list[Scored], own_keys: Iterator[CaseKey]) -> Batch:
    """Return the cases as a batch. `own_keys` gives the workspace's own object for each."""
    batch = Batch()
    for case, key in zip(cases, own_keys, strict=False):
        result: CaseResult = unpack(case.result) if isinstance(case.result, bytes) else case.result
        if values := keep.long_values(result, case.whole_values):
            batch.long_values[key] = values
        batch.results.append(with_shared_parts(result, key) if keep.shares_parts else result)
        if case.is_large:
            batch.large.append(key)
        if case.has_other_expected:
            batch.other_expected.append(key)
        if case.is_read_in_part:
            batch.read_in_part.add(key.check)
        batch.used_settings |= case.used_settings
    return batch

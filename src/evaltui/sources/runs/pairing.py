"""Pairs the cases of two runs that spell their ids differently, or whose ids were made up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from evaltui.model.proposals import Proposal, UnclearMappingError
from evaltui.model.records import DEFAULT_CHECK, CaseKey
from evaltui.model.values import fingerprint
from evaltui.sources.formats.base import name_from_input
from evaltui.sources.ids import spellings
from evaltui.sources.infer.case_pattern import propose_pattern
from evaltui.sources.runs.index import Run
from evaltui.sources.truth_folder import Truth

_FROM_INPUT = re.compile(r"#[0-9a-f]{8}( \d+)?$")  # What is a lemur? #0a1b2c3d
_POSITION = re.compile(r"Case \d+")  # pydantic-evals' name for a case that has none


def pair_runs(a: Run, b: Run, truth: Truth) -> None:
    """Rename cases so that the runs pair. Raises UnclearMappingError if they share none."""
    _pair_by_input(a, b)
    if not truth.size:
        _pair_across_files(a, b)
    if a.cases & b.cases:
        return
    example_a, example_b = min(a.cases), min(b.cases)
    for run in (a, b):  # they may still mean the same documents: v1/ms-001.pdf and v2/ms-001.pdf
        _use_bare_ids(run)
    if a.cases & b.cases:
        return
    remedy = "Compare runs of the same cases, or name the keys: --map case=KEY --map check=KEY."
    proposal = pattern_for(a, b, truth)
    error = UnclearMappingError(
        f"no case in common: A has {example_a} and B has {example_b}, for example",
        f"It seems that {proposal}" if proposal else remedy,
        f"{a.info.path} and {b.info.path}",
    )
    raise error.proposing([proposal] if proposal else [])


def pair_rerun(rerun: Run, run: Run) -> None:
    """Rename a rerun's cases as its run's were renamed."""
    _pair_by_input(rerun, run)
    _pair_across_files(rerun, run)
    if not rerun.cases & run.cases:
        _use_bare_ids(rerun)


def pattern_for(a: Run, b: Run, truth: Truth) -> Proposal | None:
    """Propose a `case_pattern` under which the runs would pair, or find their ground truth."""
    if a.meets_pattern or b.meets_pattern:  # their ids are no longer as written
        return None
    ids = [[key.case for key in run.cases] for run in (a, b)]
    return propose_pattern(ids, truth.knows if truth.size else None)


def _pair_across_files(a: Run, b: Run) -> None:
    """Give A's cases the checks of B's, where checks are only the shards that the rows fell in."""
    if not all(run.mapping and "check" not in run.mapping for run in (a, b)) or a.cases == b.cases:
        return
    in_a, in_b = ({key.case: key for key in run.cases} for run in (a, b))
    if len(in_a) == len(a.cases) and len(in_b) == len(b.cases) and _has_shards(a, b):
        a.rename({key: in_b.get(key.case, key) for key in a.cases})


def _has_shards(*runs: Run) -> bool:
    """Return whether the checks' names differ only in their numbers, as part-0 and part-1 do."""
    checks = {key.check for run in runs for key in run.cases} - {DEFAULT_CHECK}
    return len({re.sub("[0-9]+", "", check) for check in checks}) == 1


def _use_bare_ids(run: Run) -> None:
    bare = {key: CaseKey(key.check, spellings(key.case)[-1]) for key in run.cases}
    if max(Counter(bare.values()).values()) == 1:
        run.rename(bare)


def _pair_by_input(a: Run, b: Run) -> None:
    """Give A's case the id of B's that has the same input and expected value.

    A test loses its name when a new one shares it, and its position when one is put before it.
    """
    if a.mapping or b.mapping:  # rows have the user's own ids
        return
    moved = {
        key
        for key in a.cases & b.cases
        if _POSITION.fullmatch(key.case) and _content(a, key) != _content(b, key)
    }
    in_a = _by_content(a, (a.cases - b.cases) | moved)
    in_b = _by_content(b, (b.cases - a.cases) | moved)
    names = {
        old: in_b[content]
        for content, old in in_a.items()
        if content in in_b and (_is_made_up(old) or _is_made_up(in_b[content]))
    }
    for key in moved.intersection(names.values()) - names.keys():  # another has its position
        names[key] = CaseKey(key.check, name_from_input(a.records(key)[0].input, key.case))
    a.rename({key: names.get(key, key) for key in a.cases})


def _is_made_up(key: CaseKey) -> bool:
    return bool(_FROM_INPUT.search(key.case) or _POSITION.fullmatch(key.case))


def _content(run: Run, key: CaseKey) -> tuple[str, str, str] | None:
    record = run.records(key)[0]
    if record.input is None:
        return None
    return key.check, fingerprint(record.input), fingerprint(record.expected)


def _by_content(run: Run, keys: Iterable[CaseKey]) -> dict[tuple[str, str, str], CaseKey]:
    """Return the cases by their content, leaving out those that share it."""
    found = defaultdict(list)
    for key in keys:
        found[_content(run, key)].append(key)
    return {content: own[0] for content, own in found.items() if content and len(own) == 1}

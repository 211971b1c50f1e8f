"""Chooses the keys for case and check: those that pair the runs, and find the ground truth.

`best_first` ranks the candidates, be they keys of a run's rows or columns of a truth file.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaltui.model.proposals import Proposal, UnclearMappingError
from evaltui.model.values import ABSENT, identity
from evaltui.sources.columns import Mapping
from evaltui.sources.ids import spellings
from evaltui.sources.infer.case_pattern import propose_pattern
from evaltui.sources.infer.names import Tier, is_named_like, rank_name
from evaltui.sources.infer.profile import SAMPLE_ROWS, ColumnProfile
from evaltui.sources.tables import INDEX_KEY, ROW_KEY, Column
from evaltui.sources.truth_folder import LOOSE, Truth

_FRACTION = re.compile(r"-?\d*\.\d*[1-9]\d*")

_Columns = dict[str, Column]  # one run's ids, by key


@dataclass(frozen=True)
class Candidate:
    """A key that may hold the case, perhaps with one for the check, and what is known of it.

    A fact that is left at its default is the same for all candidates, so it decides nothing.
    """

    case: str
    name_merit: tuple[int, ...]
    distinct_cases: int  # in a truth file, of those that the runs have
    is_row_number: bool
    # Known of a run's rows.
    check: str | None = None
    share_with_truth: float = 0
    share_paired: float = 0
    is_unnamed_index: bool = False
    is_detail: bool = False  # it holds a case's context or grade
    ends_in_id: bool = False
    is_input: bool = False
    # Known of a truth file's column, which pairs with one key of the runs.
    is_named_on_both_sides: bool = False
    has_the_runs_name: bool = False
    is_text: bool = False  # numbers can pair by chance

    def __str__(self) -> str:
        return f"{self.case} with {self.check}" if self.check else self.case


class _Criterion(NamedTuple):
    reason: str  # ends "paper rather than id, since it …"
    merit: Callable[[Candidate], Any]


# In order: a later one only breaks a tie.
_CRITERIA = (
    _Criterion("is named like an id on both sides", lambda c: c.is_named_on_both_sides),
    _Criterion("follows rows whose order changed", lambda c: not c.is_row_number),
    _Criterion("has the name that the runs use", lambda c: c.has_the_runs_name),
    _Criterion("is more than a number", lambda c: c.is_text),
    _Criterion("finds more of the ground truth", lambda c: round(c.share_with_truth, 1)),
    _Criterion("names the ground truth's checks", lambda c: bool(c.check and c.share_with_truth)),
    _Criterion("pairs most of the rows", lambda c: c.share_paired > 0.5),
    _Criterion("is more than an unnamed index", lambda c: not c.is_unnamed_index),
    _Criterion("has a likelier name for a case", lambda c: c.name_merit),
    _Criterion("has a likelier name for a check, or none", lambda c: name_merit(c.check, "check")),
    _Criterion("pairs more rows", lambda c: round(c.share_paired, 1)),
    _Criterion("tells more cases apart", lambda c: c.distinct_cases),
    _Criterion("is no context or grade", lambda c: not c.is_detail),
    _Criterion("has a name that ends in id", lambda c: c.ends_in_id),
    _Criterion("is the question", lambda c: c.is_input),
    _Criterion("is less deeply nested", lambda c: -str(c).count(".")),
)


class ChosenKeys(NamedTuple):
    """The keys for the case and the check, and why they were chosen."""

    keys: Mapping
    reason: str = ""


def choose_ids(profiles: list[ColumnProfile], truth: Truth) -> ChosenKeys:
    """Choose the keys of the runs' rows. Raises UnclearMappingError if none fits, or two do."""
    first = profiles[0]
    settled: Mapping = {
        role: first.mapping[role] for role in ("case", "check") if role in first.mapping
    }
    shared = [key for key in first.id_keys if all(key in s.id_keys for s in profiles)]
    runs = [
        s.columns([*{*shared, *settled.values(), s.mapping.get("repeat", "")}]) for s in profiles
    ]
    full = [key for key in shared if all(None not in run[key] for run in runs)]
    named = sorted((r, k) for k in shared if (r := rank_name(k, "case")) and r.tier <= Tier.USUAL)
    is_named_with_gaps = named and named[0][1] not in full and _pairs_most_rows(named[0][1], runs)
    if "case" in settled or not is_named_with_gaps:
        usable = [key for key in full if not _is_measurement(key, runs, profiles)]
        if candidates := _candidates(settled, usable, runs, profiles, truth):
            return _best(candidates, first)
    if "case" in settled or named:  # reading on reports the duplicate or the missing id
        return ChosenKeys({"case": settled.get("case") or named[0][1], **settled})
    if _are_in_step(profiles):
        reason = "no key tells the rows apart, and they have the same expected values in order"
        return ChosenKeys({"case": ROW_KEY, **settled}, reason)
    raise _no_key_fits(full, runs, first)


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return the candidates sorted by the criteria. Equal ones keep their order."""
    return sorted(candidates, key=_merits, reverse=True)


def name_merit(key: str | None, role: str) -> tuple[int, ...]:
    """Return a sort key: a telling name beats no key at all, and that beats any other name."""
    if key and (rank := rank_name(key, role)):
        return True, -rank.tier, not rank.is_nested
    return False, key is None


def counts_rows(ids: Sequence[str | None]) -> bool:
    """Return whether the ids are 0, 1, 2 and so on, or 1, 2, 3."""
    return any(list(ids) == [str(n + start) for n in range(len(ids))] for start in (0, 1))


def _merits(candidate: Candidate) -> list[Any]:
    return [criterion.merit(candidate) for criterion in _CRITERIA]


def _best(candidates: list[Candidate], profile: ColumnProfile) -> ChosenKeys:
    """Return the best, and why it beat its closest rival. Raises if there is a tie."""
    chosen = best_first(candidates)[0]
    tied = [one for one in candidates if _merits(one) == _merits(chosen)]
    for role in ("case", "check"):
        keys = {key for one in tied if (key := getattr(one, role))}
        if len(keys) > 1:
            raise profile.unclear(role, sorted(keys))

    def lost_at(rival: Candidate) -> int:
        return next(n for n, one in enumerate(_CRITERIA) if one.merit(rival) != one.merit(chosen))

    reason = f"only {chosen.case} tells the rows apart and pairs them"
    if rivals := [one for one in candidates if one.case != chosen.case]:
        rival = max(rivals, key=lost_at)
        reason = f"{chosen} rather than {rival}, since it {_CRITERIA[lost_at(rival)].reason}"
    return ChosenKeys(
        {"case": chosen.case} | ({"check": chosen.check} if chosen.check else {}), reason
    )


def _candidates(
    settled: Mapping,
    full: list[str],
    runs: list[_Columns],
    profiles: list[ColumnProfile],
    truth: Truth,
) -> list[Candidate]:
    cases = [settled["case"]] if "case" in settled else full
    checks: list[str | None] = [settled.get("check")]
    if "check" not in settled:
        checks += [key for key in full if _may_be_check(key, runs, truth)]
    # A key that tells all rows apart by itself is rather the case than the check.
    unique = [
        key
        for key in full
        if len(set(runs[0][key])) == len(runs[0][key]) and key != settled.get("check")
        if truth.match_check(runs[0][key][0] or "") not in truth.checks
    ]
    ids = {
        (case, check): found
        for case in cases
        for check in checks
        if case != check and (check not in unique or _is_plainly_both(case, check))
        if (found := _ids(case, check, runs, profiles))
    }
    shares = {keys: share for keys, found in ids.items() if (share := _share_paired(found))}
    is_reordered = any(_is_reordered(runs[0][case], runs[-1][case]) for case, _ in shares)
    return [
        Candidate(
            case=case,
            name_merit=name_merit(case, "case"),
            check=check,
            share_with_truth=_share_with_truth(ids[case, check][0], bool(check), truth),
            share_paired=share,
            distinct_cases=len({name for _, name in ids[case, check][0]}),
            is_unnamed_index=case == INDEX_KEY,
            is_detail=case in profiles[0].details,
            ends_in_id=case.endswith(("_id", "rowid", "uid")),
            is_input=case == profiles[0].mapping.get("input"),
            # Row numbers do no harm unless another key shows that the order changed.
            is_row_number=is_reordered and all(_is_row_number(run[case]) for run in runs),
        )
        for (case, check), share in shares.items()
    ]


def _is_plainly_both(case: str, check: str | None) -> bool:
    return is_named_like(case, "case", Tier.USUAL) and is_named_like(check or "", "check")


def _pairs_most_rows(key: str, runs: list[_Columns]) -> bool:
    shared = set.intersection(*(set(run[key]) for run in runs)) - {None}
    return 2 * len(shared) > min(len(run[key]) for run in runs)


def _is_measurement(key: str, runs: list[_Columns], profiles: list[ColumnProfile]) -> bool:
    """Return whether a key is a score. It may tell rows apart, but no longer once it moves."""
    has_fractions = any(_FRACTION.fullmatch(one or "") for run in runs for one in run[key])
    has_moved = set(runs[0][key]) != set(runs[-1][key])
    is_grade = any(key in profile.grade_keys for profile in profiles)
    return is_grade or (has_fractions and has_moved and not is_named_like(key, "case"))


def _ids(
    case: str, check: str | None, runs: list[_Columns], profiles: list[ColumnProfile]
) -> list[set[tuple[str, str]]] | None:
    """Return each run's checks and cases, or None if two rows would be one attempt at a case."""
    found = []
    for run, profile in zip(runs, profiles, strict=True):
        files = [str(n) for n, table in enumerate(profile.tables) for _ in range(len(table))]
        checks = run[check] if check else files if len(profile.tables) > 1 else [""] * len(files)
        ids = list(zip(checks, run[case], strict=True))
        if len(set(zip(ids, run[profile.mapping.get("repeat", "")], strict=True))) < len(ids):
            return None
        found.append({(one or "", profile.case_of(other or "")) for one, other in ids})
    return found


def _share_paired(runs: list[set[tuple[str, str]]]) -> float:
    bare = [{(check, spellings(case)[-1]) for check, case in ids} for ids in runs]
    return len(set.intersection(*bare)) / min(map(len, bare))


def _share_with_truth(ids: set[tuple[str, str]], has_check: bool, truth: Truth) -> float:
    sample, folders = sorted(ids)[:SAMPLE_ROWS], [*truth.checks, LOOSE]
    found = sum(
        any(
            truth.match_case(f, case)
            for f in ([truth.match_check(check)] if has_check else folders)
        )
        for check, case in sample
    )
    return found / len(sample)


def _is_reordered(a: Column, b: Column) -> bool:
    return a != b and sorted(map(str, a)) == sorted(map(str, b))


def _is_row_number(column: Column) -> bool:
    return counts_rows([(one or "").removesuffix(".0") for one in column])


def _may_be_check(key: str, runs: list[_Columns], truth: Truth) -> bool:
    values = [set(run[key]) for run in runs]
    names_truth = any(truth.match_check(v or "") in truth.checks for v in values[0])
    return names_truth or (len(values[0]) <= 200 and bool(set.intersection(*values)))


def _are_in_step(profiles: list[ColumnProfile]) -> bool:
    """Return whether the runs have the same expected values row by row, and these vary."""
    columns = [
        [profile.cell(row, "expected") for row in profile.all_rows()] for profile in profiles
    ]
    if any(value is ABSENT for column in columns for value in column):
        return False
    first, *others = ([identity(value) for value in column] for column in columns)
    return bool(others) and len(set(first)) > 1 and all(other == first for other in others)


def _no_key_fits(
    full: list[str], runs: list[_Columns], profile: ColumnProfile
) -> UnclearMappingError:
    for key in full:
        columns = [[one or "" for one in run[key]] for run in runs]
        is_unique = all(len(set(column)) == len(column) for column in columns)
        if is_unique and (found := propose_pattern(columns, None)):
            proposal = Proposal(
                found.finding, {"mapping": {"case": key, **found.settings["mapping"]}}
            )
            cause = "cannot tell which key holds the case: none pairs the runs as it is"
            return UnclearMappingError(cause, str(proposal), profile.where).proposing([proposal])
    error = profile.unclear("case", [])
    by_position = Proposal("rows may pair by position", {"mapping": {"case": ROW_KEY}})
    error.remedy += f'\nTo pair the rows by their position, write case = "{ROW_KEY}".'
    return error.proposing([by_position])

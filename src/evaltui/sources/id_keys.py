"""Chooses the keys for case and check: those that pair the runs, and find the ground truth."""

from evaltui.sources.columns import Mapping
from evaltui.sources.ids import spellings
from evaltui.sources.survey import SAMPLE_ROWS, Column, Survey, rank_name
from evaltui.sources.truth import LOOSE, Truth


def choose_ids(surveys: list[Survey], truth: Truth) -> Mapping:
    first = surveys[0]
    settled: Mapping = {
        role: first.mapping[role] for role in ("case", "check") if role in first.mapping
    }
    shared = [key for key in first.id_keys if all(key in s.id_keys for s in surveys)]
    runs = [
        s.columns([*{*shared, *settled.values(), s.mapping.get("repeat", "")}]) for s in surveys
    ]
    full = [key for key in shared if all(None not in run[key] for run in runs)]
    cases = (
        [settled["case"]] if "case" in settled else [k for k in full if k != settled.get("check")]
    )
    checks: list[str | None] = [settled["check"]] if "check" in settled else [None]
    if "check" not in settled:
        checks += [key for key in full if _may_be_check(key, runs, truth)]
    repeats = [run[s.mapping.get("repeat", "")] for run, s in zip(runs, surveys, strict=True)]
    fits = {
        (case, check): fit
        for case in cases
        for check in checks
        if case != check and (fit := _fit(case, check, runs, repeats, surveys, truth))
    }
    if not fits:
        named = sorted((r, k) for k in cases if (r := rank_name(k, "case")) is not None and r < 4)
        if "case" in settled or named:  # reading on reports the duplicate or the missing id
            return {"case": settled.get("case") or named[0][1], **settled}
        raise first.unclear("case", [])
    # Row numbers pair any two runs. They are no ids if another key shows the rows in another order.
    reordered = (
        sorted(map(str, runs[0][k])) == sorted(map(str, runs[-1][k])) and runs[0][k] != runs[-1][k]
        for k, _ in fits
    )
    if any(reordered):
        fits = {
            pair: fit
            for pair, fit in fits.items()
            if not all(_counts_rows(run[pair[0]]) for run in runs)
        } or fits
    best = [pair for pair, fit in fits.items() if fit == max(fits.values())]
    for role, keys in (("case", {c for c, _ in best}), ("check", {c for _, c in best if c})):
        if len(keys) > 1:
            raise first.unclear(role, sorted(keys))
    case, check = best[0]
    return {"case": case} | ({"check": check} if check else {})


def _counts_rows(column: Column) -> bool:
    return any(column == [str(n + start) for n in range(len(column))] for start in (0, 1))


def _may_be_check(key: str, runs: list[dict[str, Column]], truth: Truth) -> bool:
    values = [set(run[key]) for run in runs]
    names_truth = any(truth.match_check(v or "") in truth.checks for v in values[0])
    return names_truth or (len(values[0]) <= 200 and bool(set.intersection(*values)))


def _fit(
    case: str,
    check: str | None,
    runs: list[dict[str, Column]],
    repeats: list[Column],
    surveys: list[Survey],
    truth: Truth,
) -> tuple[object, ...] | None:
    """How well two keys identify the rows, best highest. None if they cannot."""
    keyed = []
    for run, repeat, survey in zip(runs, repeats, surveys, strict=True):
        files = [str(n) for n, table in enumerate(survey.tables) for _ in range(len(table))]
        ids = list(
            zip(
                run[check] if check else files if len(survey.tables) > 1 else [""] * len(files),
                run[case],
                strict=True,
            )
        )
        if len(set(zip(ids, repeat, strict=True))) < len(ids):
            return None
        keyed.append({(one or "", other or "") for one, other in ids})
    bare = [{(c, spellings(name)[-1]) for c, name in ids} for ids in keyed]
    paired = len(set.intersection(*bare)) / min(map(len, bare))
    if not paired:
        return None
    folders = [*truth.checks, LOOSE]
    sample = sorted(keyed[0])[:SAMPLE_ROWS]
    with_truth = sum(
        any(truth.match_case(f, name) for f in ([truth.match_check(c)] if check else folders))
        for c, name in sample
    )
    case_rank, check_rank = rank_name(case, "case"), rank_name(check, "check") if check else None
    names_truth = check is not None and with_truth > 0
    return (
        round(with_truth / len(sample), 1),
        names_truth,
        paired > 0.5,
        -(9 if case_rank is None else case_rank),
        # A check key with a telling name beats none, and none beats one without.
        -(check_rank if check_rank is not None else 8 if check is None else 9),
        round(paired, 1),
        len({name for _, name in keyed[0]}),
    )

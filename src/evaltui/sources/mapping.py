"""Works out which keys of users' rows hold what. It never guesses between equal candidates."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from evaltui.model.errors import InputError, suggest
from evaltui.model.options import ROLES
from evaltui.sources.columns import Mapping, cell, flatten, plain_name
from evaltui.sources.ids import as_id, spellings
from evaltui.sources.tables import LineTable, Table, rows
from evaltui.sources.truth import LOOSE, Truth

OWN_MAPPING = {role: role for role in ROLES}
_SAMPLE_ROWS = 500
# For each role: its own name, then other usual names, then names that might mean it.
_NAMES = {
    "output": (
        "actual actual_output prediction predicted pred response completion model_output llm_output"
        " model_response llm_response raw_output raw_response model_answer generation"
        " reply outputs",
        "answer result raw content text extracted extraction parsed generated generated_text",
    ),
    "expected": (
        "expected_output expected_answer ground_truth truth gold gold_answer target"
        " reference ideal",
        "label golden gt correct_answer",
    ),
    "error": ("failure exception error_message error_msg err", ""),
    "repeat": ("epoch trial repetition repeat_index rep", ""),
    "check": (
        "task check_name check_id task_name eval eval_name signal suite dataset test_name",
        "",
    ),
    "case": (
        "case_id id doc_id document_id sample_id example_id item_id test_id custom_id question_id",
        "doc document paper file filename file_name path name key sample example uid",
    ),
}
_BY_NAME = ("output", "expected", "error", "repeat", "tags", "group", "source")
_Column = list[str | None]


def _rank(key: str, role: str) -> int | None:
    """Lower is likelier. A top-level key beats a nested one of the same name."""
    last = key.rpartition(".")[2]
    for tier, names in enumerate((role, *_NAMES.get(role, ()))):
        if last in names.split():
            return 2 * tier + ("." in key)
    return None


def infer_mappings(runs: Sequence[Sequence[Table]], truth: Truth, given: Mapping) -> list[Mapping]:
    """One mapping for each run. The right ids are those that pair the runs with each other."""
    given = {role: ".".join(map(plain_name, key.split("."))) for role, key in given.items()}
    if all(_is_own(tables) for tables in runs) and given.items() <= OWN_MAPPING.items():
        return [OWN_MAPPING for _ in runs]
    surveys = [_Survey(tables, given) for tables in runs]
    if len(surveys) > 1 and not set.intersection(*(set(s.id_keys) for s in surveys)):
        return [mapping for tables in runs for mapping in infer_mappings([tables], truth, given)]
    pending = [survey for survey in surveys if not survey.has_own_ids]
    if pending:
        ids = _choose_ids(surveys if len(pending) == len(surveys) else pending, truth, given)
        for survey in pending:
            survey.mapping |= ids
    return [survey.mapping for survey in surveys]


def _is_own(tables: Sequence[Table]) -> bool:
    """evaltui's own layout, with no key that might mean something under another name."""
    known = {*ROLES, "duration"}
    return all(
        isinstance(table, LineTable) and all(table.own_starts) and table.row(0).keys() <= known
        for table in tables
    )


class _Survey:
    """One run's keys, and the roles that their names settle."""

    def __init__(self, tables: Sequence[Table], given: Mapping) -> None:
        self.tables = tables
        self.where = str(tables[0].path)
        found: dict[str, set[type]] = defaultdict(set)
        for table in tables:
            for row in islice(rows(table), _SAMPLE_ROWS):
                for key, value in flatten(row):
                    found[key].add(type(value))
        self.keys = list(found)
        self.mapping: Mapping = {}
        for role in _BY_NAME:
            if chosen := self._given(role, given) or self._by_name(role, found, given):
                self.mapping[role] = chosen
        if "output" not in self.mapping and "error" not in self.mapping:
            raise self.unclear("output", [])
        self.mapping.setdefault("output", "output")
        self.mapping.setdefault("error", "error")
        self.id_keys = [k for k in self._free() if found[k] <= {str, int, float, type(None)}]
        self.mapping |= {
            role: named for role in ("case", "check") if (named := self._given(role, given))
        }
        for role in ("case", "check"):
            if role in self.keys and role not in given.values():
                self.mapping.setdefault(role, role)
        self.has_own_ids = "case" in self.mapping and "check" in self.mapping

    def _given(self, role: str, given: Mapping) -> str | None:
        key = given.get(role)
        if key and key not in self.keys and role in ("case", "check", "output"):
            if role in self.keys:  # a run in evaltui's own layout, beside a foreign one
                return role
            raise InputError(
                f"no row has the {role} key {key!r}", suggest(key, self.keys), self.where
            )
        return key

    def _free(self) -> list[str]:
        inside = tuple(
            self.mapping[r] + "." for r in ("output", "expected", "error") if r in self.mapping
        )
        taken = {key for role, key in self.mapping.items() if role not in ("source", "group")}
        return [key for key in self.keys if key not in taken and not key.startswith(inside)]

    def _by_name(self, role: str, types: dict[str, set[type]], given: Mapping) -> str | None:
        ranked = {
            key: rank
            for key in self._free()
            if (rank := _rank(key, role)) is not None
            and key not in given.values()
            and (role in _NAMES or "." not in key)
            and not (role == "output" and self._is_envelope(key, types))
            and not (
                role == "output"
                and any(_rank(s, "expected") is not None for s in key.split(".")[:-1])
            )
            and not (role == "repeat" and key != role and not types[key] <= {int, str, type(None)})
        }
        best = [key for key, rank in ranked.items() if rank == min(ranked.values())]
        if len(best) > 1 and role in ("output", "expected"):
            raise self.unclear(role, best)
        if role == "output" and not best and len(self.keys) > 3:
            raise self.unclear(role, [])
        return best[0] if best else None

    def _is_envelope(self, key: str, types: dict[str, set[type]]) -> bool:
        """An API response, which holds the reply beside its model and token counts."""
        inner = [other[len(key) + 1 :] for other in types if other.startswith(key + ".")]
        has_details = {"usage", "choices", "model", "finish_reason", "role", "latency_ms"} & set(
            inner
        )
        has_reply = any(_rank(name, "output") is not None for name in inner)
        return key != "output" and bool(has_details) and has_reply

    def columns(self, keys: list[str]) -> dict[str, _Column]:
        values: dict[str, _Column] = {key: [] for key in keys}
        for table in self.tables:
            for row in rows(table):
                for key in keys:
                    found = as_id(cell(row, key))
                    values[key].append(
                        found if found is None or len(found) < 300 else str(hash(found))
                    )
        return values

    def unclear(self, role: str, candidates: list[str]) -> InputError:
        example = candidates[0] if candidates else "KEY"
        cause = f"it could be {' or '.join(candidates)}" if candidates else "no key fits"
        return InputError(
            f"cannot tell which key holds the {role}: {cause}",
            f"Keys found: {', '.join(self.keys[:60])}\n"
            f"Pass --map {role}={example}, or put this in evaltui.toml:\n"
            f'  [mapping]\n  {role} = "{example}"',
            self.where,
        )


def _choose_ids(surveys: list[_Survey], truth: Truth, given: Mapping) -> Mapping:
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
        named = sorted((r, k) for k in cases if (r := _rank(k, "case")) is not None and r < 4)
        if "case" in settled or named:  # reading on reports the duplicate or the missing id
            return {"case": settled.get("case") or named[0][1], **settled}
        raise first.unclear("case", [])
    best = [pair for pair, fit in fits.items() if fit == max(fits.values())]
    for role, keys in (("case", {c for c, _ in best}), ("check", {c for _, c in best if c})):
        if len(keys) > 1:
            raise first.unclear(role, sorted(keys))
    case, check = best[0]
    return {"case": case} | ({"check": check} if check else {})


def _may_be_check(key: str, runs: list[dict[str, _Column]], truth: Truth) -> bool:
    values = [set(run[key]) for run in runs]
    names_truth = any(truth.match_check(v or "") in truth.checks for v in values[0])
    return names_truth or (len(values[0]) <= 200 and bool(set.intersection(*values)))


def _fit(
    case: str,
    check: str | None,
    runs: list[dict[str, _Column]],
    repeats: list[_Column],
    surveys: list[_Survey],
    truth: Truth,
) -> tuple[object, ...] | None:
    """How well two keys identify the rows, best highest. None if they cannot."""
    keyed = []
    for run, repeat, survey in zip(runs, repeats, surveys, strict=True):
        files = [str(table.path.name) for table in survey.tables for _ in range(len(table))]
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
    folders = [*truth.checks, LOOSE]
    sample = sorted(keyed[0])[:_SAMPLE_ROWS]
    with_truth = sum(
        any(truth.match_case(f, name) for f in ([truth.match_check(c)] if check else folders))
        for c, name in sample
    )
    if not paired:
        return None
    case_rank, check_rank = _rank(case, "case"), _rank(check, "check") if check else None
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

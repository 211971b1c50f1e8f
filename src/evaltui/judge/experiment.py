"""Draws a sample from a pool of labelled pairs, and writes it as a project of two runs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from evaltui.judge.batch import field_values
from evaltui.judge.prompt import MAX_TEXT, SYSTEM
from evaltui.model import own_json
from evaltui.model.errors import InputError
from evaltui.model.reasons import EXACT, NOISE
from evaltui.model.values import Json, fingerprint, is_empty, json_text, to_plain
from evaltui.review.session import Review
from evaltui.rules.language.tokens import tokenize
from evaltui.scoring.leaves import LeafJudge
from evaltui.scoring.schema import CheckSchema
from evaltui.scoring.scorer import score
from evaltui.scoring.text.similarity import fuzzy
from evaltui.sources import config, files
from evaltui.sources.columns import as_tags, plain_name
from evaltui.sources.ids import as_id, file_name
from evaltui.sources.runs.contents import DETAILS, OUTPUTS, PROMPTS
from evaltui.sources.runs.opening import RUN_VERSION
from evaltui.sources.tables import LineTable
from evaltui.sources.truth_folder import FOLDER_NAME
from evaltui.storage.audit import JudgeCall
from evaltui.storage.durable import replace_file

FROM_REVIEW = "from-review"

_TRIES = 20

_CHECK = "match"
_PAIRS = "pairs.jsonl"
_CONFIG = """\
version = {version}
truth = "{truth}"

# {matches} of the pool's {pairs} pairs match. Precision is also reported at that rate.
[[rule]]
path = "/match"
{prevalence}

# What the judge says beside its verdict is shown, and not scored.
[[rule]]
path = "/confidence"
ignore = true

[[rule]]
path = "/rationale"
ignore = true
"""
_CAUTION = (
    "these pairs come from review decisions, so the scorer's own output selected them;"
    " the figures do not hold for pairs in general"
)


@dataclass(frozen=True)
class Pair:
    """Two values, with a label that says whether they match."""

    id: str
    left: Json
    right: Json
    match: bool  # the label
    records: tuple[str, ...]  # ids of what it is drawn from; no two pairs of a sample share one
    tags: tuple[str, ...] = ()
    matcher: bool | None = None  # the verdict of the pool's own matcher
    field: str | None = None


class _MatcherVerdict(NamedTuple):
    is_match: bool
    saw: str  # what the matcher had to go on


def read_pool(path: Path) -> tuple[list[Pair], list[str]]:
    """Return the pairs in a JSONL file, and any warnings. Raises on a faulty or repeated one."""
    if not path.is_file():
        raise InputError("no such pool", "Give a JSONL file of labelled pairs.", str(path))
    table = LineTable(path)
    pairs, places = [], dict[str, str]()
    for index in range(len(table)):
        where = table.where(index)
        pair = _pair({plain_name(key): value for key, value in table.row(index).items()}, where)
        first = places.setdefault(pair.id.casefold(), where)
        if first != where:
            raise InputError(f"the id {pair.id!r} is also at {first}", "Make ids unique.", where)
        pairs.append(pair)
    if not pairs:
        raise InputError("the pool holds no pairs", "Check the path.", str(path))
    return pairs, table.warnings


def pairs_from_review(review: Review) -> Iterator[dict[str, Json]]:
    """Yield a match for each field marked noise, and a non-match for each marked real.

    A waiver says neither.
    """
    for case in review.comparison.moved():
        decisions = review.marks.of(case)
        marked = [f for f in case.moved_fields if decisions.mark_of(f) in ("noise", "real")]
        for field, left, right in field_values(review, case, marked):
            extra = "+" if field.is_extra else ""
            yield {
                "id": f"{case.key}{field.path}{extra}",
                "field": field.pattern.replace("/*", "").rpartition("/")[2],
                "left": left,
                "right": right,
                "match": decisions.mark_of(field) == "noise",
                "matcher": field.b.verdict in (EXACT, NOISE),
                "records": [case.group or case.key.case],
                "tags": [FROM_REVIEW, *case.tags],
            }


def draw(
    pool: Sequence[Pair], size: int, seed: int, match_share: float, excluded: Iterable[str] = ()
) -> list[Pair]:
    """Draw pairs that share no record, with this share of matches. Raises if there are too few.

    It looks at ids, labels and records only, and the pool's order does not matter.
    """
    wanted = {True: round(size * match_share)}
    wanted[False] = size - wanted[True]
    best = {True: 0, False: 0}
    for attempt in range(_TRIES):  # an unlucky early pick can block a sample that exists
        shuffled = sorted(pool, key=lambda pair: fingerprint([seed, attempt, pair.id]))
        used, chosen, found = set(excluded), [], {True: 0, False: 0}
        labels = (True, False) if attempt % 2 == 0 else (False, True)
        for label in labels:
            for pair in shuffled:
                is_wanted = pair.match is label and found[label] < wanted[label]
                if is_wanted and used.isdisjoint(pair.records):
                    used.update(pair.records)
                    chosen.append(pair)
                    found[label] += 1
        if found == wanted:
            return sorted(chosen, key=lambda pair: pair.id)
        best = max(best, found, key=lambda counts: sum(counts.values()))
    raise InputError(
        f"the sample cannot be filled: it needs {wanted[True]} matches and {wanted[False]}"
        f" non-matches that share no record, and the best draw had {best[True]} and {best[False]}",
        "Lower --size, or change --match-share.",
    )


def write_sample(
    out: Path, sample: list[Pair], pool: list[Pair], threshold: float, seed: int
) -> None:
    """Write the pairs, their labels as ground truth, a config, and the matcher's run."""
    if out.exists() and any(out.iterdir()):
        raise InputError("this folder is not empty", "Choose a new folder for --out.", str(out))
    (out / FOLDER_NAME / _CHECK).mkdir(parents=True)
    for pair in sample:
        path = out / FOLDER_NAME / _CHECK / f"{file_name(pair.id)}.json"
        path.write_bytes(own_json.dumps({"match": pair.match}, indent=True) + b"\n")
    (out / _PAIRS).write_bytes(_lines([asdict(pair) for pair in sample]))
    matches = sum(pair.match for pair in pool)
    rate = f"prevalence = {matches / len(pool)!r}" if 0 < matches < len(pool) else ""
    text = _CONFIG.format(
        version=config.VERSION, truth=FOLDER_NAME, matches=matches, pairs=len(pool), prevalence=rate
    )
    (out / config.FILE_NAME).write_text(text, encoding="utf-8")
    verdicts = [_run_matcher(pair, threshold) for pair in sample]
    details: dict[str, Json] = {
        "model": "matcher",
        "seed": seed,
        "saw": "; or ".join(sorted({verdict.saw for verdict in verdicts})),
    }
    if any(FROM_REVIEW in pair.tags for pair in sample):
        details["caution"] = _CAUTION
    rows = [
        _row(pair, {"output": {"match": verdict.is_match}})
        for pair, verdict in zip(sample, verdicts, strict=True)
    ]
    _write_run(out / "runs" / "matcher", rows, details)


def read_sample(folder: Path) -> list[Pair]:
    """Return the pairs that `write_sample` wrote into a folder."""
    if not (folder / _PAIRS).is_file():
        raise InputError(
            f"no {_PAIRS} is here", "Make a sample with `evaltui judge sample`.", str(folder)
        )
    return read_pool(folder / _PAIRS)[0]


def write_judge_run(folder: Path, pairs: list[Pair], calls: list[JudgeCall], model: str) -> Path:
    """Write the calls as runs/judge, or beside another model's run there. Return the folder."""
    run = folder / "runs" / "judge"
    if _is_another_models(run, model):
        run = run.with_name("judge-" + re.sub(r"[^\w.-]", "-", model))
    rows = [_judge_row(pair, call) for pair, call in zip(pairs, calls, strict=True)]
    answering = {call.model_answered for call in calls if call.model_answered}
    details = {
        "model": ", ".join(sorted(answering)) or model,
        "model_asked": model,
        "created": min(call.at for call in calls),
        "saw": f"the two values alone, each text cut to {MAX_TEXT:,} characters",
    }
    _write_run(run, rows, details)
    (run / PROMPTS).mkdir(exist_ok=True)
    replace_file(run / PROMPTS / "judge.txt", SYSTEM.encode())
    return run


def _pair(row: dict[str, Json], where: str) -> Pair:
    name = as_id(row.get("id"))
    if name is None or not {"left", "right", "match"} <= row.keys():
        raise InputError(
            "a pair needs id, left, right and match", "Add what this one lacks.", where
        )
    match, matcher = _label(row["match"], where), row.get("matcher")
    named = row.get("records") or []
    records = [as_id(record) for record in named] if isinstance(named, list) else [None]
    if None in records:
        raise InputError("records must be a list of ids", 'Write it as ["a:1", "b:7"].', where)
    left, right = row["left"], row["right"]
    return Pair(
        id=name,
        left=left,
        right=right,
        match=match,
        # With no ids, a record is known by its content.
        records=tuple(filter(None, records)) or (fingerprint(left), fingerprint(right)),
        tags=as_tags(row.get("tags")),
        matcher=None if matcher is None else _label(matcher, where),
        field=as_id(row.get("field")),
    )


def _label(value: Json, where: str) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false", "1", "0"):
        raise InputError(f"{value!r} is not a label", "Write true or false.", where)
    return word in ("true", "1")


def _run_matcher(pair: Pair, threshold: float) -> _MatcherVerdict:
    if pair.matcher is not None:
        saw = "whatever the pool's own matcher saw, which may be more than the two values"
        return _MatcherVerdict(pair.matcher, saw)
    if pair.field is None and isinstance(pair.left, dict) and isinstance(pair.right, dict):
        saw = f"the fields that both records fill; a mean fuzzy score of {threshold:g} is a match"
        return _MatcherVerdict(_record_score(pair.left, pair.right) >= threshold, saw)
    expected, actual = ({pair.field or "value": side} for side in (pair.left, pair.right))
    tree = score(expected, actual, CheckSchema("", lambda: [expected]), LeafJudge())
    is_same = all(node.scored and node.judgement.verdict is NOISE for node in tree.differences)
    return _MatcherVerdict(is_same, "the two values; a match is evaltui's verdict exact or noise")


def _record_score(left: dict[str, Json], right: dict[str, Json]) -> float:
    shared = [key for key in left if not (is_empty(left[key]) or is_empty(right.get(key)))]
    scores = [
        fuzzy(tokenize(to_plain(left[key])), tokenize(to_plain(right[key]))) for key in shared
    ]
    return fmean(scores) if scores else 0.0


def _is_another_models(run: Path, model: str) -> bool:
    details = files.read_json(run / DETAILS) if (run / DETAILS).exists() else None
    if details is None:
        return False
    return not isinstance(details, dict) or details.get("model_asked") != model


def _judge_row(pair: Pair, call: JudgeCall) -> dict[str, Json]:
    if call.verdict:
        # A tag splits every figure, so this gives accuracy by stated confidence.
        row = _row(pair, {"output": call.verdict}, f"confidence={call.verdict['confidence']}")
    else:
        row = _row(pair, {"error": call.error})
    return row | {"model": call.model_answered}


def _row(pair: Pair, result: dict[str, Json], *tags: str) -> dict[str, Json]:
    return {"check": _CHECK, "case": pair.id, **result, "tags": [*pair.tags, *tags]}


def _lines(rows: list[dict[str, Json]]) -> bytes:
    return "".join(json_text(row) + "\n" for row in rows).encode()


def _write_run(run: Path, rows: list[dict[str, Json]], details: dict[str, Json]) -> None:
    run.mkdir(parents=True, exist_ok=True)
    replace_file(
        run / DETAILS, own_json.dumps({"evaltui_run": RUN_VERSION} | details, indent=True) + b"\n"
    )
    replace_file(run / OUTPUTS, _lines(rows))

"""lm-evaluation-harness: samples_<task>_<time>.jsonl, beside results_<time>.json."""

import re

from evaltui.model.records import Record
from evaltui.model.values import Json
from evaltui.sources.formats.base import Format, Log, LogFile, dig, score_text
from evaltui.sources.ids import as_id


def _recognizes(file: LogFile) -> bool:
    return {"doc_id", "resps", "filtered_resps"} <= file.keys or (
        {"results", "configs", "n-shot"} <= file.keys
    )


def _read(file: LogFile) -> list[Log]:
    if file.has_document:
        meta = {"model": file.document.get("model_name"), "created": file.document.get("date")}
        return [Log([], meta)]
    task = re.sub(r"^samples_|(?:_\d{4}-\d\d-\d\dT[\d.-]+)?\.jsonl(?:\.gz)?$", "", file.path.name)
    rows = list(file.rows())
    # Each document has one row for each filter. The first filter is the task's main one.
    filters = list(dict.fromkeys(row.get("filter") for _, row in rows))
    rows = [(where, row) for where, row in rows if row.get("filter") == filters[0]]
    own_ids = [as_id(dig(row, "doc", "id")) for _, row in rows]
    has_ids = None not in own_ids and len(set(own_ids)) == len(rows)
    records = []
    for (where, row), own_id in zip(rows, own_ids, strict=True):
        output, expected = _answer(row)
        records.append(
            Record(
                task,
                own_id if has_ids and own_id else str(row["doc_id"]),
                output,
                "the model gave an empty reply" if output == "" else None,
                expected,
                tool_score=score_text({name: row.get(name) for name in row.get("metrics") or []}),
                where=where,
            )
        )
    log = Log(records)
    if len(filters) > 1:
        log.warnings.append(f"{file.path}: scored the filter {filters[0]!r}, of {len(filters)}")
    return [log]


def _answer(row: Json) -> tuple[Json, Json]:
    replies, target = row["filtered_resps"], row["target"]
    if not isinstance(replies[0], list):
        return replies[0], target
    if len(replies) == 1:  # a filter that keeps every reply, or one likelihood
        return replies[0][0], target
    # Multiple choice: each reply is (log-likelihood, is greedy), and the likeliest is the answer.
    chosen = max(range(len(replies)), key=lambda index: float(replies[index][0]))
    if str(target).isdecimal():
        return str(chosen), str(target)
    return str(dig(row, "arguments", f"gen_args_{chosen}", "arg_1")).strip(), str(target).strip()


FORMAT = Format("lm-eval", _recognizes, _read)

"""pydantic-evals: one report per dataset. Failed cases are in a list of their own."""

from evaltui.model.records import DEFAULT_CHECK, Record
from evaltui.model.values import ABSENT
from evaltui.sources.formats.base import Format, Log, LogFile, dig, score_text


def _recognizes(file: LogFile) -> bool:
    return {"name", "cases", "failures"} <= file.keys and file.has_document


def _read(file: LogFile) -> list[Log]:
    report = file.document
    # Older releases have no dataset name; `name` is only the task function's.
    check = report.get("dataset_name") or (DEFAULT_CHECK if file.is_alone else file.path.stem)
    records = []
    for case in (*report["cases"], *report["failures"]):
        scores = {
            name: dig(result, "value")
            for kind in ("assertions", "scores", "labels")
            for name, result in (case.get(kind) or {}).items()
        }
        repeated = case.get("source_case_name")
        records.append(
            Record(
                check,
                repeated or case["name"],
                case.get("output"),
                None if "output" in case else str(case.get("error_message")),
                ABSENT if case.get("expected_output") is None else case["expected_output"],
                case["name"].removeprefix(repeated).strip(" []") if repeated else None,
                tool_score=score_text(scores),
                where=f"{file.path}: case {case['name']}",
            )
        )
    return [Log(records, dict(report.get("experiment_metadata") or {}))]


FORMAT = Format("pydantic-evals", _recognizes, _read)

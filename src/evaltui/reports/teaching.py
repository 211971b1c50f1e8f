"""Draws what `rules` and `suspects` print."""

from collections.abc import Iterator

from evaltui.model import own_json
from evaltui.model.values import Json
from evaltui.reports.json_report import SCHEMA, json_value
from evaltui.scoring.schema import PathSettings
from evaltui.teaching.preview import RulePreview
from evaltui.teaching.suspects import SuspectLabel
from evaltui.views.phrases import case_names, cases_column
from evaltui.views.teaching import evidence_words, suspect_line


def _document(**parts: Json) -> bytes:
    return own_json.dumps(own_json.strict({"schema": SCHEMA, **parts}), indent=True) + b"\n"


def _table(table: PathSettings) -> dict[str, Json]:
    return {"check": table.check, "path": table.path, **table.settings}


def preview_json(preview: RulePreview) -> bytes:
    """Return every verdict that a rule would change, as JSON."""
    changes = [
        {
            **change.key._asdict(),
            "run": change.run.lower(),
            "path": change.path,
            "expected": json_value(change.expected),
            "actual": json_value(change.actual),
            "before": change.before,
            "after": change.after,
            "marked_real": change.is_marked_real,
        }
        for change in preview.changes
    ]
    counts = {status.value: cases for status, cases in preview.counts.items()}
    return _document(rule=_table(preview.table), counts=counts, changes=changes)


def audit_json(suspects: list[SuspectLabel]) -> bytes:
    """Return the suspect labels as JSON."""
    return _document(suspects=list(map(_suspect, suspects)))


def _suspect(suspect: SuspectLabel) -> dict[str, Json]:
    group, evidence = suspect
    cases = []
    for key in group.members:
        passage = evidence.passages.get(key)
        source = {"holds": passage.holds.value, "passage": passage.text} if passage else None
        cases.append({**key._asdict(), "source": source})
    return {
        "path": group.pattern,
        "expected": json_value(group.expected),
        "actual": json_value(group.actual),
        "count": len(group.members),
        "weight": round(evidence.weight(len(group.members)), 3),
        **{name: votes / evidence.fields for name, votes in evidence.votes._asdict().items()},
        "rare_spelling": evidence.is_rare_spelling,
        "cases": cases,
    }


def audit_lines(suspects: list[SuspectLabel]) -> Iterator[str]:
    """Yield each suspect label with its evidence and its cases."""
    for group, evidence in suspects:
        yield f"{cases_column(len(group.members))}{suspect_line(group)}"
        yield f"        {'; '.join(evidence_words(evidence))}"
        yield f"        {case_names(group.members)}"
        if passage := next((one for one in evidence.passages.values() if one.text), None):
            yield f"        …{passage.text}…"

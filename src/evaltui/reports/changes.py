"""What differs between two runs' settings and prompts, and what a correction would change."""

from difflib import unified_diff
from functools import reduce

from evaltui.model.display import shorten
from evaltui.model.paths import child, label
from evaltui.model.records import RunInfo
from evaltui.model.values import ABSENT, Json, equal, to_json
from evaltui.review.corrections import Pending, differences


def value_changes(old: Json, new: Json) -> list[str]:
    if equal(old, new):
        return []
    found = [([], old, new)] if old is ABSENT else differences(old, new)
    return sorted(
        f"{label(reduce(child, route, ''))}: "
        + " -> ".join(shorten(to_json(v), 300) for v in values)
        for route, *values in found
    )


def prompt_diff(a: RunInfo, b: RunInfo) -> list[str]:
    """Unified diff lines. Two lone prompt files are compared even if their names differ."""
    if not (a.prompts and b.prompts):
        return []
    names = [(name, name) for name in sorted(a.prompts | b.prompts)]
    if len(a.prompts) == len(b.prompts) == 1:
        names = [(min(a.prompts), min(b.prompts))]
    return [
        line
        for old, new in names
        for line in unified_diff(
            a.prompts.get(old, "").splitlines(),
            b.prompts.get(new, "").splitlines(),
            f"A/{old}",
            f"B/{new}",
            lineterm="",
        )
    ]


def correction_preview(pending: Pending) -> list[str]:
    if pending.is_stale:
        return [f"{pending.path}: changed on disk after it was corrected; it will not be written"]
    heading = f"{pending.path}{' (new file)' if pending.data is None else ''}"
    return [
        heading,
        *(f"  {line}" for line in value_changes(pending.on_disk(), pending.corrected())),
    ]

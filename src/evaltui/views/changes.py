"""Says what a correction would change, and what became of it."""

from functools import reduce

from evaltui.model.alternatives import is_any
from evaltui.model.display import count, shorten
from evaltui.model.paths import child, label, lookup
from evaltui.model.values import ABSENT, Json, equal
from evaltui.review.edits import apply
from evaltui.review.pending import Pending
from evaltui.review.replay import Conflict
from evaltui.views.phrases import NOTHING, value_text

FIRST_FILE = (
    "once one case has a truth file, A is no longer the reference and the rest are unscored"
)


def _change(path: str, old: Json, new: Json) -> str:
    return f"{label(path)}: " + " -> ".join(
        shorten(value_text(value), 2_000) for value in (old, new)
    )


def value_changes(old: Json, new: Json, path: str = "") -> list[str]:
    """Return a line for each place at which two values differ."""
    if equal(old, new):
        return []
    found = [([], old, new)] if old is ABSENT else _differences(old, new)
    return sorted(_change(reduce(child, route, path), *values) for route, *values in found)


def conflict_line(conflict: Conflict) -> str:
    """Say whose correction cannot be made, and why."""
    event = conflict.event
    before, after = event.before, None if event.op == "delete" else event.after
    wish = " -> ".join(shorten(text or NOTHING, 200) for text in (before, after))
    return f"conflict: {event.by} corrected {label(event.path)}: {wish}, but {conflict.why}"


def dropped(pending: list[Pending]) -> str:
    """Say what was discarded."""
    what = "conflicts in" if pending[0].conflicts else "corrections to"
    return f"Dropped the {what} {count(len(pending), 'case')}"


def beside_note(pending: Pending) -> str | None:
    """Explain a correction that goes to a new file, and not to where the value came from."""
    if why := pending.plan.why_beside:
        return f"{why}, so this goes to a truth file beside it, which overrules it"
    is_from_runs = any(event.before is not None for event in pending.events)
    if pending.entry is None and pending.file.data is None and is_from_runs:
        return "the runs are never changed, so this goes to a truth file, which overrules them"
    return None


def wrote(pending: list[Pending]) -> str:
    """Say what was written, and where."""
    files = {one.path for one in pending}
    text = f"Wrote {count(len(files), 'truth file')}"
    if len(files) < len(pending):
        text += f", for {count(len(pending), 'case')}"
    if beside := [one for one in pending if one.plan.why_beside]:
        first = beside[0]
        text += (
            f". {count(len(beside), 'case')} went to {first.path.parent}: {first.plan.why_beside}"
        )
    return text


def correction_preview(pending: Pending) -> list[str]:
    """Return the file that a case's corrections go to, and a line for each change."""
    heading = str(pending.path)
    if pending.plan.location is pending.entry:
        heading += f": {pending.key.shown}"
    elif pending.file.data is None:
        heading += " (new file)"
    if pending.conflicts:
        heading += " (held back until its conflicts are settled)"
    lines = [conflict_line(conflict) for conflict in pending.conflicts]
    value = pending.on_disk() if pending.replayed.edits else ABSENT
    for edit in pending.replayed.edits:
        old, new = lookup(value, edit.path), edit.value
        is_resized = type(old) is type(new) is list and len(old) != len(new)
        if edit.op == "set" and not (is_resized or is_any(new)):
            lines += value_changes(old, new, edit.path)
        else:  # by position, everything after an added or removed item would seem changed
            sides = {"insert": (ABSENT, new), "delete": (old, ABSENT), "set": (old, new)}
            lines.append(_change(edit.path, *sides[edit.op]))
        value = apply(value, edit)
    if note := beside_note(pending):
        lines.append(f"({note})")
    return [heading, *(f"  {line}" for line in lines)]


def _differences(old: Json, new: Json) -> list[tuple[list[str | int], Json, Json]]:
    """Return each path at which two values differ, with its old and new value."""
    from deepdiff import DeepDiff
    from deepdiff.helper import notpresent

    found = DeepDiff(
        old,
        new,
        view="tree",
        ignore_private_variables=False,
        ignore_nan_inequality=True,
        threshold_to_diff_deeper=0,
    )

    def or_absent(value: Json) -> Json:
        return ABSENT if value is notpresent else value

    return [
        (level.path(output_format="list"), or_absent(level.t1), or_absent(level.t2))
        for levels in found.values()
        for level in levels
    ]

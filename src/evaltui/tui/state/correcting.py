"""Corrects the ground truth of one case or of many, and writes or discards the corrections."""

import json
import os
import tempfile
from collections.abc import Callable, Hashable, Set
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.causes import Cause
from evaltui.comparison.results import Status
from evaltui.model.decode import parse
from evaltui.model.display import HIDDEN, count
from evaltui.model.errors import InputError, describe
from evaltui.model.paths import label
from evaltui.model.values import ABSENT, Json, equal, fingerprint, json_text, to_json
from evaltui.reports.styled import line
from evaltui.review import edits
from evaltui.review.edit_requests import checked_json
from evaltui.review.edits import Edit
from evaltui.review.patch import make_patch
from evaltui.review.pending import Pending
from evaltui.review.session import Review
from evaltui.scoring.tree import Node
from evaltui.sources import files
from evaltui.storage.durable import replace_file
from evaltui.teaching.bulk import CasePlan, plan
from evaltui.tui.state.background import Scheduler
from evaltui.tui.state.live import LiveReview
from evaltui.tui.state.replies import (
    Checklist,
    Handler,
    Item,
    Job,
    Notice,
    Offer,
    Page,
    Prompt,
)
from evaltui.tui.state.shown_case import ShownCase
from evaltui.views.changes import FIRST_FILE, correction_preview, dropped, wrote
from evaltui.views.diff.case_view import Baseline
from evaltui.views.teaching import plan_line
from evaltui.views.wording import wording_of

_INLINE_LENGTH = 5_000
_CASES_AT_ONCE = 5  # keys get their turn in between
_PATCH_NAME = "evaltui-corrections.patch"
_HOW_TO_SETTLE = "To settle a conflict, discard it, or go back and correct that field again."


class _Draft(NamedTuple):
    path: Path
    start: bytes


class Drafts:
    """The files that were handed to the user's editor. One stays until its edit is accepted."""

    def __init__(self) -> None:
        self._drafts: dict[Hashable, _Draft] = {}

    def open(self, subject: Hashable, text: str) -> Path:
        """Return the subject's draft, or a new one that holds the text."""
        if subject not in self._drafts:
            handle, name = tempfile.mkstemp(prefix="evaltui-", suffix=".json")
            with os.fdopen(handle, "w", encoding="utf-8", errors="backslashreplace") as file:
                file.write(text + "\n")
            self._drafts[subject] = _Draft(Path(name), Path(name).read_bytes())
        return self._drafts[subject].path

    def remove(self, subject: Hashable) -> None:
        """Delete the subject's draft."""
        self._drafts.pop(subject).path.unlink()

    def clear(self) -> list[Path]:
        """Remove the drafts that hold none of the user's work, and return the others."""
        kept = []
        for path, start in self._drafts.values():
            with suppress(OSError):
                if path.read_bytes() == start:
                    path.unlink()
                else:
                    kept.append(path)
        return kept


class Corrector:
    """Corrects the case on show. Each correction stays pending until it is written."""

    def __init__(self, live: LiveReview, shown: ShownCase, drafts: Drafts) -> None:
        self._live, self._shown, self._drafts = live, shown, drafts

    def take(self) -> Notice:
        """Expect the run's value."""
        return self._correct(self._shown.view.detail, edits.take(self._trail()))

    def accept_also(self) -> Notice:
        """Accept the run's value beside the expected one."""
        return self._correct(self._shown.view.detail, edits.accept_also(self._trail()))

    def edit_field(self) -> Prompt:
        """Ask for the field's expected value, as text or as JSON."""
        trail = self._trail()
        node = trail[-1]
        value = node.actual if node.expected is ABSENT else node.expected
        if len(typable(value)) > _INLINE_LENGTH:
            editor = self._live.keys.name("edit_whole")
            raise InputError(f"too long for one line; {editor} opens your editor")
        if isinstance(value, str) and not HIDDEN.search(value):
            question = f"Expected text of {label(node.shown_path)}"
            return self._ask(question, lambda typed: edits.put(trail, json_text(typed)), value)
        question = f"Expected value of {label(node.shown_path)}, as JSON"
        return self._ask(
            question, lambda typed: edits.put(trail, checked_json(typed)), typable(value)
        )

    def add(self) -> Prompt:
        """Ask for a new item or key of the nearest list or object."""
        trail = self._trail()
        while trail and type(trail[-1].expected) not in (list, dict):
            trail.pop()
        if not trail:
            raise InputError("the expected value is neither a list nor an object")
        holder = trail[-1]
        if type(holder.expected) is list:
            question = f"New item of {label(holder.path)}, as JSON"
            return self._ask(question, lambda typed: edits.add_item(trail, checked_json(typed)))
        question = f'New key of {label(holder.path)}, as "key": value'
        return self._ask(question, partial(_new_key, trail))

    def delete(self) -> Notice:
        """Remove the item or key under the cursor from the expected value."""
        trail = self._trail()
        if trail[-1].expected is ABSENT:
            raise InputError("the ground truth does not have this")
        return self._correct(self._shown.view.detail, edits.remove(trail))

    def edit_whole(self, edit_file: Callable[[Path], None]) -> Notice:
        """Edit the whole expected value in a file. A draft that does not parse is kept."""
        view = self._shown.view
        detail, expected = view.detail, view.detail.expected
        start = view.attempt.value if expected is ABSENT and view.attempt else expected
        # A draft of an older value would undo newer work.
        subject = (detail.result.key, fingerprint(expected))
        draft = self._drafts.open(subject, to_json(None if start is ABSENT else start, indent=2))
        edit_file(draft)
        try:
            value = files.parse_json(files.read_text(draft), str(draft), unique_keys=True)
        except InputError as error:
            remedy = f"Your draft is kept. {self._live.keys.name('edit_whole')} opens it again."
            raise InputError(error.cause, remedy, error.where) from None
        if equal(value, expected):
            notice = Notice("Nothing changed", "")
        else:
            notice = self._correct(detail, _set_whole(value))
        self._drafts.remove(subject)
        return notice

    def _trail(self) -> list[Node]:
        """Return the nodes from the root to the field under the cursor."""
        view, node, key_of = self._shown.view, self._shown.row.node, self._live.keys.name
        if view.baseline is Baseline.A_B:
            raise InputError(f"press {key_of('baseline')} to show the expected value first")
        if node is None or view.root is None:
            how = f"{key_of('to_diff')}, then {key_of('down')} or {key_of('up')}"
            raise InputError(
                f"move to a field first ({how}); {key_of('edit_whole')} edits the whole value"
            )
        return view.root.trail_to(node)

    def _ask(self, question: str, to_edit: Callable[[str], Edit], text: str = "") -> Prompt:
        detail = self._shown.view.detail
        return Prompt(question, lambda typed: self._correct(detail, to_edit(typed)), text)

    def _correct(self, seen: CaseDetail, edit: Edit) -> Notice:
        live, key = self._live, seen.result.key
        live.review.correct(seen, edit)
        live.outdate()
        done = f"Corrected {label(edit.path)}"
        if key not in live.rescoring and (case := live.review.comparison.cases.get(key)):
            done += f"; the case is now {wording_of(case).statuses[case.status]}"
        return Notice(f"{done}. {live.keys.name('write')} writes it.")


class BulkCorrector:
    """Corrects all cases of a cause. `run` carries out a handler that no key asked for."""

    def __init__(
        self, live: LiveReview, scheduler: Scheduler, run: Callable[[Handler], None]
    ) -> None:
        self._live, self._scheduler, self._run = live, scheduler, run

    def open(self, cause: Cause) -> Job:
        """Return the job that plans the corrections, and then lists them to be ticked."""
        if not cause.fields or cause.status is Status.IMPROVED:
            raise InputError("this cause has no actual value that the ground truth lacks")
        review = self._live.review
        work = partial(self._checklist, review, cause)
        return Job("Working out the corrections…", work)

    def _checklist(self, review: Review, cause: Cause) -> Checklist:
        plans = plan(review, cause.members)
        items = []
        for one in plans:
            has_edits = bool(one.corrections)
            items.append(Item(plan_line(one), has_edits and not one.is_marked_real, has_edits))

        def accept(ticked: Set[int]) -> Notice:
            if not ticked:
                raise InputError("no case was chosen, so nothing was corrected")
            return self._correct(review, [plans[index] for index in sorted(ticked)], 0, None)

        return Checklist("Correct the ground truth in these cases?", items, accept)

    def _correct(
        self, review: Review, plans: list[CasePlan], done: int, batch: str | None
    ) -> Notice:
        live = self._live
        live.is_correcting = False
        live.outdate()
        if review is not live.review or (batch and review.journal.is_batch_undone(batch)):
            return Notice(f"Stopped after {count(done, 'case')}", "yellow")
        own = plans[done : done + _CASES_AT_ONCE]
        try:
            batch = review.correct_all([one for case in own for one in case.corrections], batch)
        except (InputError, OSError) as error:
            stopped = f"stopped after {done:,} of {count(len(plans), 'case')}"
            raise InputError(f"{stopped}: {describe(error)}") from None
        done += len(own)
        if done < len(plans):
            live.is_correcting = True
            rest = partial(self._correct, review, plans, done, batch)
            self._scheduler.after(0.001, lambda: self._run(rest))
            return Notice(f"Corrected {done:,} of {count(len(plans), 'case')}…", "")
        write, undo = live.keys.name("write"), live.keys.name("undo")
        return Notice(
            f"Corrected {count(done, 'case')}. {write} writes them, and {undo} undoes all."
        )


class Preview:
    """Shows the pending corrections, and writes, exports or discards them."""

    def __init__(self, live: LiveReview) -> None:
        self._live = live

    def open(self) -> Page | Job:
        """Return the page of pending corrections. Raises InputError if there is none."""
        review = self._live.review
        review.journal.refresh()
        if not (pending := review.corrections.pending()):
            raise InputError("no correction is pending")
        if any(one.key in review.large for one in pending):
            return Job("Comparing…", lambda: self._page(pending))
        return self._page(pending)

    def _page(self, pending: list[Pending]) -> Page:
        lines = []
        for heading, *changes in map(correction_preview, pending):
            lines += [line((heading, "bold")), *map(line, changes)]
        if self._live.review.workspace.a_is_reference:
            lines.append(line((f"Note: {FIRST_FILE}.", "yellow")))
        has_conflicts = any(one.conflicts for one in pending)
        if has_conflicts:
            lines += [line(), line((_HOW_TO_SETTLE, "yellow"))]
        offers = [
            Offer("write", "write", partial(self._write, pending), is_main=True),
            Offer("save_patch", "save as patch", partial(self._save_patch, pending)),
            Offer(
                "discard",
                "discard the conflicts" if has_conflicts else "discard all",
                partial(self._discard, pending),
            ),
        ]
        return Page("Pending corrections", lines, offers)

    def _write(self, pending: list[Pending]) -> Notice:
        self._live.outdate()  # first, as a write that fails may have replaced some files
        written = wrote(self._live.review.write(pending))
        undo = self._live.keys.name("undo")
        return Notice(f"{written}. {undo} undoes it.{_held_back(pending)}")

    def _save_patch(self, pending: list[Pending]) -> Notice:
        self._live.outdate()
        review = self._live.review
        path = review.journal.path.with_name(_PATCH_NAME)
        replace_file(path, make_patch(pending, review.workspace.truth))  # a link is not followed
        return Notice(f"Saved {path}, for git apply.{_held_back(pending)}")

    def _discard(self, pending: list[Pending]) -> Notice:
        self._live.outdate()
        return Notice(dropped(self._live.review.discard(pending)))


def _held_back(pending: list[Pending]) -> str:
    held = [one for one in pending if one.conflicts]
    return f" Conflicts hold back {count(len(held), 'case')}." if held else ""


def _set_whole(value: Json) -> Edit:
    return Edit("set", "", json_text(value))


def _new_key(trail: list[Node], typed: str) -> Edit:
    members = parse(checked_json(f"{{{typed}}}"))
    if len(members) != 1 or members.keys() & trail[-1].expected.keys():
        raise InputError("give one key that is not there yet")
    ((key, value),) = members.items()
    return edits.add_key(trail, key, json_text(value))


def typable(value: Json) -> str:
    """Return JSON in which every hidden character is an escape."""
    return HIDDEN.sub(lambda match: json.dumps(match[0])[1:-1], json_text(value))

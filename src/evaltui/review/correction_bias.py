"""A label corrected to B's value flatters B. This finds what B would score without it."""

from collections.abc import Callable
from contextlib import suppress

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.conclusion import Conclusion, conclude
from evaltui.comparison.results import CaseResult, Status
from evaltui.comparison.run_summary import RunSummary
from evaltui.comparison.runs import Comparison
from evaltui.engine.workspace import Workspace
from evaltui.model.decode import parse
from evaltui.model.errors import InputError
from evaltui.model.paths import lookup, parent
from evaltui.model.records import CaseKey
from evaltui.model.values import Json, equal
from evaltui.review.edits import Edit, accept_also, apply, take
from evaltui.review.events import CorrectionEvent
from evaltui.review.journal import Journal
from evaltui.review.replay import Moves
from evaltui.scoring.cases import Attempt


class CorrectionBiases:
    """Remembers each corrected case as it would be without the corrections that B gave."""

    def __init__(
        self,
        journal: Journal,
        detail: Callable[[CaseKey], CaseDetail],
        moves: Callable[[CaseKey], Moves],
    ) -> None:
        """`moves` gives the corrections that a case was scored with."""
        self._journal, self._detail, self._moves = journal, detail, moves
        self._known: dict[CaseKey, tuple[CaseResult, CaseResult | None]] = {}

    def conclusion(self, comparison: Comparison, workspace: Workspace) -> Conclusion | RunSummary:
        """Return the comparison's conclusion, with what it would be without those corrections."""
        logged = filter(None, map(comparison.cases.get, list(self._journal.by_case)))
        plain = list(filter(None, (self._without_corrections(case, workspace) for case in logged)))
        return conclude(
            comparison,
            a_is_reference=workspace.a_is_reference,
            uncorrected=plain,
            missing=workspace.missing,
        )

    def _without_corrections(self, case: CaseResult, workspace: Workspace) -> CaseResult | None:
        """Return the case without the corrections that B gave, if B would then score lower."""
        key, run = case.key, workspace.b.info.name
        if key in self._known and self._known[key][0] is case:
            return self._known[key][1]
        taken = [
            e for e in self._journal.events(key, CorrectionEvent) if run in (e.from_runs or ())
        ]
        found = None
        with suppress(InputError, OSError):  # the case says so when it is shown
            in_effect = [one for one in taken if one.action in self._moves(key)]
            if any(one.before is None and not one.path for one in in_effect):
                found = _unlabelled(case)
            elif in_effect:
                then = workspace.detail(key, _without(self._detail(key), in_effect)).result
                if then.b and case.b and then.b.scores < case.b.scores:
                    found = then
        self._known[key] = case, found
        return found


def has_value(attempts: list[Attempt], edit: Edit) -> bool:
    """Return whether the edit, typed or taken, makes the truth accept what an output says."""
    near = f"{parent(edit.path)}/+" if edit.op == "insert" else edit.path
    for tree in (attempt.tree for attempt in attempts if attempt.tree):
        for node in tree.differences:
            if not (node.path.startswith(near) or edit.path.startswith(node.path)):
                continue
            for way in (take, accept_also):
                with suppress(InputError):
                    own = way(tree.root.trail_to(node))
                    if own[:2] == edit[:2] and equal(own.value, edit.value):
                        return True
    return False


def _unlabelled(case: CaseResult) -> CaseResult | None:
    """Return a case whose first label came from B as having none, if that label favours B."""
    if not case.b or (case.a and case.a.scores >= case.b.scores):
        return None
    return CaseResult(case.key, Status.UNSCORED, case.a, case.b, (), False, is_alone=case.is_alone)


def _without(detail: CaseDetail, corrections: list[CorrectionEvent]) -> Json:
    """Return the expected value with each of these taken back that is still there."""
    value = detail.expected
    for event in reversed(corrections):
        if edit := _inverse(value, event):
            with suppress(InputError):
                value = apply(value, edit)
    return value


def _inverse(value: Json, event: CorrectionEvent) -> Edit | None:
    """Return the edit that takes a correction back, or None if its value is no longer there."""
    path, before = event.path, event.before
    if event.op == "delete":
        return None if before is None else Edit("insert", path, before)
    if not equal(lookup(value, path), parse(event.after)):
        return None
    return Edit("delete", path) if before is None else Edit("set", path, before)

"""Says what was compared, what was picked to do it, and how far the review has come."""

from collections import Counter
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from evaltui.comparison.runs import Comparison
from evaltui.model.display import count
from evaltui.model.records import RunInfo
from evaltui.review.session import Review
from evaltui.views.changes import value_changes
from evaltui.views.phrases import few
from evaltui.views.wording import wording_of


class RunHeader(NamedTuple):
    """One run, as a report names it."""

    letter: str  # `A`, `B`, or `run` with no baseline
    info: RunInfo
    layout: str
    failed: int  # cases


@dataclass(frozen=True)
class Header:
    """The runs, with the truth and the config that they were held to."""

    title: str
    a: RunHeader | None  # None with no baseline
    b: RunHeader
    facts: list[tuple[str, str]]  # each with its label
    truth: str
    decides: str
    a_is_reference: bool
    config: Path | None
    review_file: Path
    warnings: list[str]

    @property
    def prompt_diff(self) -> list[str]:
        """Return the lines of a unified diff of the runs' prompts."""
        return _prompt_diff(self.a.info, self.b.info) if self.a else []

    @property
    def changed_settings(self) -> list[str]:
        """Return what differs in the runs' run.json."""
        return value_changes(self.a.info.meta, self.b.info.meta) if self.a else []


def header_of(review: Review) -> Header:
    """Return what stands above or below the results of a review."""
    workspace, words = review.workspace, wording_of(review.workspace)
    runs = [
        RunHeader(letter or "run", run.info, run.layout, failed)
        for letter, run, failed in zip(
            words.run_names, workspace.runs, review.comparison.failures(), strict=True
        )
    ]
    decides = _what_decides(review.comparison, a_is_reference=workspace.a_is_reference)
    facts = [fact for run in runs for fact in _run_facts(run)]
    facts += [
        ("truth", workspace.truth_origin),
        ("scoring", decides),
        ("config", str(workspace.config.path or "none")),
    ]
    if above := workspace.found_above:
        facts.append(("project", f"found from {above}, as {words.run_b} lies outside it"))
    return Header(
        title=workspace.title,
        a=runs[0] if len(runs) > 1 else None,
        b=runs[-1],
        facts=[*facts, ("cases", workspace.pairing)],
        truth=workspace.truth_origin,
        decides=decides,
        a_is_reference=workspace.a_is_reference,
        config=workspace.config.path,
        review_file=review.journal.path,
        warnings=review.warnings,
    )


def _run_facts(run: RunHeader) -> list[tuple[str, str]]:
    letter, meta = run.letter, run.info.meta
    named = [
        f"{key.replace('_', ' ')} {meta[key]}"
        for key in ("model", "prompt_version", "reducer")
        if meta.get(key)
    ]
    summary = ", ".join([run.info.name, *named, run.layout, f"{run.failed} failed"])
    remarks = [(f"{letter} {key}", str(meta[key])) for key in ("saw", "caution") if meta.get(key)]
    return [(letter, summary), *remarks]


def _what_decides(comparison: Comparison, *, a_is_reference: bool) -> str:
    """Say whether the truth or the grades give the cases their status."""
    deciding: Counter[str] = Counter()
    shown: dict[str, None] = {}
    graded = by_rules = 0
    for case in comparison.cases.values():
        graded += case.is_graded
        by_rules += case.is_scored and not case.is_graded
        for side in (case.b, case.a):
            for grade in side.grades if side else ():
                if grade.decides and case.is_graded:
                    deciding[grade.name] += 1
                shown[grade.name] = None
    rules = f"comparison with {'A' if a_is_reference else 'the ground truth'}"
    parts = []
    if graded:
        names = few([name for name, _ in deciding.most_common()])
        has_truth = any(case.is_scored and case.is_graded for case in comparison.cases.values())
        text = f"the harness's grade{'s' if len(deciding) > 1 else ''} {names}"
        parts.append(f"{text}, checked against the truth" if has_truth else f"{text} alone")
    if by_rules:
        parts.append(f"{rules}, in {count(by_rules, 'case')} with no grade" if graded else rules)
    if others := [name for name in shown if name not in deciding]:
        parts.append(f"only shown: {few(others)}")
    return "; ".join(parts) or "nothing: no case has ground truth or a grade"


def _prompt_diff(a: RunInfo, b: RunInfo) -> list[str]:
    """Diff the prompts by name. Two lone prompt files are compared even if their names differ."""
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

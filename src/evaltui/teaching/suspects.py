"""The labels that both runs contradict, in groups, ranked by the evidence against each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import log2
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from evaltui.comparison.causes import Members
from evaltui.comparison.results import CaseResult, FieldChange
from evaltui.engine.locate import list_runs, open_workspace
from evaltui.engine.workspace import Workspace
from evaltui.model.errors import InputError
from evaltui.model.paths import child
from evaltui.model.reasons import EXACT, NOISE
from evaltui.model.records import CaseKey
from evaltui.model.values import (
    ABSENT,
    EXCERPT_LENGTH,
    Json,
    is_empty,
    is_number,
    leaves,
    to_json,
    to_plain,
)
from evaltui.review.session import Review
from evaltui.sources import files
from evaltui.sources.runs.opening import split_run_name
from evaltui.teaching.documents import TEXT_SUFFIXES, find_document

_AROUND = 45  # characters
_SHORTEST = 3  # a shorter value is in any document by chance

_MOST_RUNS = 8  # beside A and B, that get a vote
_FAR_COMMONER = 3  # times as often as the label
_ALIKE = 85  # percent


class Holds(StrEnum):
    """Whose value a source document holds."""

    RUNS = "runs"
    TRUTH = "truth"
    BOTH = "both"
    NEITHER = "neither"


class Passage(NamedTuple):
    """What a source document says of one field."""

    holds: Holds
    text: str = ""  # around the runs' value or else the truth's
    span: tuple[int, int] = (0, 0)  # of the value, in the text


class LabelCounts:
    """How often the truth has each value at some path patterns. It reads every case once."""

    def __init__(self, workspace: Workspace, patterns: set[str]) -> None:
        self._patterns = patterns
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        for key in workspace.keys if patterns else ():
            if (value := workspace.expected(key)) is not ABSENT:
                self._add(value, "")

    def times(self, pattern: str, value: Json) -> int:
        """Return how often the truth has the value at the pattern."""
        return self._counts[pattern][to_json(value)]

    def _add(self, value: Json, pattern: str) -> None:
        if type(value) is dict:
            for key, member in value.items():
                self._add(member, child(pattern, key))
        elif type(value) is list:
            for item in value:
                self._add(item, f"{pattern}/*")
        elif pattern in self._patterns and len(name := to_json(value)) <= EXCERPT_LENGTH:
            self._counts[pattern][name] += 1


class Votes(NamedTuple):
    """How many runs gave an output for a field, and with whom they agree."""

    runs: int = 0  # that gave an output
    agreeing: int = 0  # with A and B
    with_truth: int = 0


@dataclass(eq=False)
class SuspectGroup:
    """The fields of one pattern that expect one value, and get one other value from both runs."""

    pattern: str
    expected: Json  # excerpts
    actual: Json
    members: Members = field(default_factory=dict)


class Evidence(NamedTuple):
    """What speaks against a group of labels, or for them."""

    votes: Votes  # of all runs in the folder, A and B included, summed over the fields
    fields: int
    label_times: int  # how often the ground truth has each value in this field
    actual_times: int
    is_rare_spelling: bool
    passages: dict[CaseKey, Passage]
    is_omission: bool
    is_shortened: bool  # the runs give a part of the label, as "2020" is of "2020-12-04"

    def sources_with(self, holds: Holds) -> int:
        """Return how many of the cases' source documents hold that side's value."""
        return sum(passage.holds is holds for passage in self.passages.values())

    def weight(self, cases: int) -> float:
        """Return the sum that ranks a group of so many cases. It is no probability.

        Each run besides A and B counts 1, for the label or against it. The source, and a rare
        spelling, count 3. Runs that gave nothing take 1 off, and those that gave only a part of
        the label 3. Each doubling of size adds a half.
        """
        further_runs = (self.votes.agreeing - self.votes.with_truth) / self.fields - 2
        source = (self.sources_with(Holds.RUNS) - self.sources_with(Holds.TRUTH)) / cases
        return (
            further_runs
            + 3 * source
            + 3 * self.is_rare_spelling
            - self.is_omission
            - 3 * (self.is_shortened and not self.is_rare_spelling)
            + log2(cases) / 2
        )


class SuspectLabel(NamedTuple):
    """A label that both runs contradict, in all its cases, with the evidence."""

    group: SuspectGroup
    evidence: Evidence


def audit(review: Review) -> list[SuspectLabel]:
    """Return the suspect labels, likeliest first. It reads the truth, documents and other runs."""
    groups = _suspect_groups(review.comparison.cases.values())
    by_case: Members = defaultdict(list)
    for group in groups:
        for key, own in group.members.items():
            by_case[key] += own
    labels = LabelCounts(review.workspace, {group.pattern for group in groups})
    votes = _votes_of_other_runs(review, by_case)
    sources = {key: _passages(review.workspace, key, fields) for key, fields in by_case.items()}
    suspects = []
    for group in groups:
        fields = [(key, one) for key, own in group.members.items() for one in own]
        times = [labels.times(group.pattern, value) for value in (group.expected, group.actual)]
        others = [votes.get(member, Votes()) for member in fields]
        evidence = Evidence(
            votes=Votes(
                runs=sum(2 + one.runs for one in others),
                agreeing=sum(2 + one.agreeing for one in others),
                with_truth=sum(one.with_truth for one in others),
            ),
            fields=len(fields),
            label_times=times[0],
            actual_times=times[1],
            is_rare_spelling=_is_rare_spelling(group, *times),
            passages={key: sources[key][one] for key, one in fields if one in sources[key]},
            is_omission=is_empty(group.actual),
            is_shortened=_is_part(group.actual, group.expected),
        )
        suspects.append(SuspectLabel(group, evidence))
    return sorted(suspects, key=lambda one: -one.evidence.weight(len(one.group.members)))


def _is_part(part: Json, whole: Json) -> bool:
    return type(part) is type(whole) is str and bool(part) and part in whole


def _passages(
    workspace: Workspace, key: CaseKey, fields: Sequence[FieldChange]
) -> dict[FieldChange, Passage]:
    """Look for each field's values in the case's source. Leave out those that cannot be."""
    telling = [
        one for one in fields if _words_pattern(one.values.expected) or _words_pattern(one.values.b)
    ]
    if not (telling and (document := _source_text(workspace, key))):
        return {}
    return {one: _passage(document, one.values.expected, one.values.b) for one in telling}


def _source_text(workspace: Workspace, key: CaseKey) -> str:
    """Return the document or, with none, the input and the retrieved context."""
    records = workspace.b.records(key)
    try:
        path = find_document(workspace, key, records)
        if path.suffix.lower() in TEXT_SUFFIXES:
            return path.read_text("utf-8-sig", errors="replace")
    except (InputError, OSError):
        pass
    texts = (leaf for r in records[:1] for leaf in (*leaves(r.input), *r.context))
    return "\n".join(text for text in texts if type(text) is str)


def _words_pattern(value: Json) -> str | None:
    """Return a regex for the value's words in order, or None if it is too short to tell."""
    if type(value) is float and value.is_integer():
        value = int(value)
    if not (type(value) is str or is_number(value)):
        return None
    words = re.findall(r"\w+", to_plain(value).removesuffix("…"))
    if sum(map(len, words)) < _SHORTEST:
        return None
    end = "" if to_plain(value).endswith("…") else r"(?!\w)"
    return r"(?<!\w)" + r"\W{1,4}".join(map(re.escape, words)) + end


def _spans(document: str, value: Json) -> list[tuple[int, int]]:
    pattern = _words_pattern(value)
    return [m.span() for m in re.finditer(pattern, document, re.IGNORECASE)] if pattern else []


def _passage(document: str, expected: Json, actual: Json) -> Passage:
    of_truth, of_runs = _spans(document, expected), _spans(document, actual)
    # "Oslo" inside "University of Oslo" is not the document saying "Oslo".
    of_truth, of_runs = _outside(of_truth, of_runs), _outside(of_runs, of_truth)
    if not (of_truth or of_runs):
        return Passage(Holds.NEITHER)
    holds = Holds.BOTH if of_truth and of_runs else Holds.RUNS if of_runs else Holds.TRUTH
    start, end = (of_runs or of_truth)[0]
    parts = (
        document[max(0, start - _AROUND) : start],
        document[start:end],
        document[end : end + _AROUND],
    )
    before, value, after = (re.sub(r"\s+", " ", part) for part in parts)
    return Passage(holds, before + value + after, (len(before), len(before) + len(value)))


def _outside(spans: list[tuple[int, int]], others: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the spans that lie within none of the others."""
    return [
        span
        for span in spans[:100]
        if not any(o != span and o[0] <= span[0] and span[1] <= o[1] for o in others[:1000])
    ]


def _votes_of_other_runs(
    review: Review, suspects: Members
) -> dict[tuple[CaseKey, FieldChange], Votes]:
    """Ask the runs beside B. One that cannot be read, or paired with B, has no vote."""
    votes: dict[tuple[CaseKey, FieldChange], Votes] = defaultdict(Votes)
    workspace, options = review.workspace, replace(review.options, reruns_a=(), reruns_b=())
    for run in _other_runs(review) if suspects else ():
        try:
            other = open_workspace(str(run), workspace.b.info.path, options)
            other = other.with_settings(workspace.config.path_settings)
            results = review.rescored(
                [key for key in suspects if key in other.runs[0].cases], other
            )
            other.close_files()
        except (InputError, OSError):
            continue
        for result in results:
            for one in suspects[result.key] if result.a and result.a.answered else ():
                old, new = votes[result.key, one], _vote(result, one)
                votes[result.key, one] = Votes(*map(sum, zip(old, new, strict=True)))
    return votes


def _vote(against_b: CaseResult, suspect: FieldChange) -> Votes:
    """Return one run's vote, from a comparison in which it is A."""
    for one in against_b.fields:
        if (one.key, one.actual_path) == (suspect.key, suspect.actual_path) and one.b.reasons:
            return Votes(1, one.is_suspect, one.a.verdict in (EXACT, NOISE))
    return Votes(1)


def _other_runs(review: Review) -> list[Path]:
    """Return the newest runs in B's folder that are laid out as B is."""
    own = [split_run_name(run.info.path)[0] for run in review.workspace.runs]
    a, b = own[0], own[-1]
    runs = [
        run
        for run in list_runs(b.resolve().parent, review.options)
        if run.resolve() not in (a.resolve(), b.resolve())
    ]
    layout = _layout(b)
    return [run for run in runs if _layout(run) & layout][-_MOST_RUNS:]


def _layout(run: Path) -> set[str]:
    """Return a file's suffix, or those of a folder's files and the names of its folders."""
    if not run.is_dir():
        return {files.suffix(run)}
    return {f"/{entry.name if entry.is_dir() else files.suffix(entry)}" for entry in run.iterdir()}


def _suspect_groups(cases: Iterable[CaseResult]) -> list[SuspectGroup]:
    """Group the suspect fields, the largest group first."""
    groups: dict[tuple[str, str], SuspectGroup] = {}
    for case in cases:
        for one in case.fields:
            if one.is_suspect:
                values = one.values.expected, one.values.b
                name = one.pattern, repr([None if is_empty(value) else value for value in values])
                if name not in groups:
                    groups[name] = SuspectGroup(one.pattern, *values)
                groups[name].members.setdefault(case.key, []).append(one)
    return [groups[name] for name in sorted(groups, key=lambda n: (-len(groups[n].members), n))]


def _is_rare_spelling(group: SuspectGroup, label_times: int, actual_times: int) -> bool:
    if not (type(group.expected) is type(group.actual) is str and label_times):
        return False
    if [c for c in group.expected if c.isdigit()] != [c for c in group.actual if c.isdigit()]:
        return False  # CC BY 3.0 is no spelling of CC BY 4.0
    is_alike = fuzz.ratio(group.expected.casefold(), group.actual.casefold()) >= _ALIKE
    return is_alike and actual_times >= _FAR_COMMONER * label_times

"""Holds the runs with their ground truth and config, and scores their cases."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from os.path import abspath
from pathlib import Path
from typing import NamedTuple

from evaltui.comparators.comparator_set import ComparatorSet
from evaltui.comparison.cases import CaseDetail, compare_cases, judge_case, unchanged_case
from evaltui.comparison.reruns import with_reruns
from evaltui.engine.reading import SAMPLE_CASES, ChosenReading, choose_reading
from evaltui.model.alternatives import malformed_any
from evaltui.model.choices import in_order_of
from evaltui.model.errors import InputError, suggest
from evaltui.model.proposals import Proposal
from evaltui.model.records import DEFAULT_CHECK, CaseKey, Record
from evaltui.model.values import ABSENT, Json, equal, identical, is_branch
from evaltui.rules.answers import FINAL_ANSWER
from evaltui.scoring.answers.readings import Reading, expects_one_line, has_parts
from evaltui.scoring.cases import Attempt, ScoredCase, ScoringContext, score_case
from evaltui.scoring.grades import with_pass_mark
from evaltui.scoring.leaves import LeafJudge, Remembered, TextMemo
from evaltui.scoring.replies import as_structure
from evaltui.scoring.schema import CheckSchema, PathSettings, configured_for
from evaltui.sources.config import Config
from evaltui.sources.ids import as_id
from evaltui.sources.runs.index import Run
from evaltui.sources.truth_folder import Truth

Compare = Callable[[CaseKey, ScoredCase, ScoredCase], CaseDetail]


_Named = Sequence[tuple[str, Record]]  # records, each after its rerun's name


class CasePair(NamedTuple):
    """One case's records in A and in B, with what they are scored against."""

    key: CaseKey
    a: Sequence[Record]
    b: Sequence[Record]
    context: ScoringContext
    is_same_line: bool = False  # in both runs, so it is scored once
    scored_a: ScoredCase | None = None  # where a history has scored it already
    reading: Reading | None = None


def score_and_compare(pairs: list[CasePair], compare: Compare = compare_cases) -> list[CaseDetail]:
    """Score all the pairs and then compare them: one kind of work at a time is a tenth quicker."""
    scored = []
    for pair in pairs:
        a = pair.scored_a or score_case(pair.a, pair.context, reading=pair.reading)
        scored.append((pair.key, a, None if pair.is_same_line else _score_b(a, pair)))
    return [unchanged_case(key, a) if b is None else compare(key, a, b) for key, a, b in scored]


def without_baseline(
    has_pass_marks: bool, key: CaseKey, _: ScoredCase, run: ScoredCase
) -> CaseDetail:
    """Hold a case to the ground truth alone."""
    return judge_case(key, run, has_pass_marks=has_pass_marks)


def _score_b(baseline: ScoredCase, pair: CasePair) -> ScoredCase:
    """The ground truth says nothing of tool calls, so the baseline's are the usual ones."""
    calls = [attempt.record.tools for attempt in baseline.attempts if attempt.record.tools]
    return score_case(pair.b, baseline.context, calls, pair.reading)


_Records = tuple[list[Record], list[Record], bool]  # A's, B's, and whether they are the same line


class CaseInput(NamedTuple):
    """All that was read for one case."""

    key: CaseKey
    expected: Json
    a: list[Record]
    b: list[Record]
    is_same_line: bool  # both runs hold the same line, which was parsed once
    has_truth_file: bool
    reading: Reading | None = None  # it goes with the case, so that no worker has to choose it
    reruns_a: _Named = ()
    reruns_b: _Named = ()

    @property
    def has_other_expected(self) -> bool:
        """Tell whether A's records expect something else than both runs are scored against."""
        if self.is_same_line or self.has_truth_file:
            return False
        in_a = _embedded_expected(self.a)
        return in_a not in (ABSENT, None) and not equal(in_a, self.expected)


class CaseScorer:
    """Scores and compares cases that have been read. It opens no file, so a worker can have one."""

    def __init__(
        self,
        truths: Callable[[str], Iterable[Json]],
        path_settings: Sequence[PathSettings],
        compare: Compare,
        comparator_set: ComparatorSet | None = None,
    ) -> None:
        self._truths, self._path_settings = truths, path_settings
        self.compare, self._comparator_set = compare, comparator_set
        self._schemas: dict[str, CheckSchema] = {}
        self.before: CaseScorer | None = None  # in a series, whose schemas it shares if they fit

    def check_schema(self, check: str) -> CheckSchema:
        """Return the check's schema, which is settled when it is first asked for."""
        if check not in self._schemas:
            truths = partial(self._truths, check)
            schema = CheckSchema(check, truths, self._path_settings)
            earlier = self.before._schemas.get(check, schema) if self.before else schema
            self._schemas[check] = earlier if earlier.digest == schema.digest else schema
        return self._schemas[check]

    def detail(self, case: CaseInput, judge: LeafJudge | None = None) -> CaseDetail:
        """Score one case. A `judge` that has seen it before remembers its texts."""
        return self._with_reruns(
            case, score_and_compare([self._pair(case, judge)], self.compare)[0]
        )

    def details(
        self,
        cases: list[CaseInput],
        earlier: Mapping[CaseKey, CaseDetail],
        remembered: Mapping[CaseKey, Remembered],
    ) -> list[CaseDetail]:
        """Score the cases. `earlier` has those of a comparison in which this one's A was B."""
        pairs = []
        for case in cases:
            pair = self._pair(case, self._judge(case, remembered.get(case.key)))
            pairs.append(_after(earlier[case.key], pair) if case.key in earlier else pair)
        return list(map(self._with_reruns, cases, score_and_compare(pairs, self.compare)))

    def _with_reruns(self, case: CaseInput, detail: CaseDetail) -> CaseDetail:
        if not (case.reruns_a or case.reruns_b or case.a[1:] or case.b[1:]):
            return detail
        a, b = (
            [(name, _attempt(record, detail, case.reading)) for name, record in side]
            for side in (case.reruns_a, case.reruns_b)
        )
        return with_reruns(detail, a, b, self._path_settings)

    def _pair(self, case: CaseInput, judge: LeafJudge | None = None) -> CasePair:
        schema = self.check_schema(case.key.check)
        context = ScoringContext(case.expected, schema, judge or self._judge(case))
        return CasePair(case.key, case.a, case.b, context, case.is_same_line, reading=case.reading)

    def _judge(self, case: CaseInput, remembered: Remembered | None = None) -> LeafJudge:
        if self._comparator_set is None:
            return LeafJudge(memo=TextMemo(remembered))
        inputs = (record.input for record in (*case.b, *case.a) if record.input is not None)
        return LeafJudge(self._comparator_set.for_case(case.key, next(inputs, None)))


class Workspace:
    """Reads the cases of run B and of the baseline A, if there is one, with their truth."""

    def __init__(
        self,
        a: Run | None,
        b: Run,
        truth: Truth,
        config: Config,
        comparator_set: ComparatorSet | None = None,
        reruns_a: Sequence[Run] = (),
        reruns_b: Sequence[Run] = (),
    ) -> None:
        self.comparator_set, self.reruns_a, self.reruns_b = comparator_set, reruns_a, reruns_b
        self.a, self.b, self.truth, self.config = a, b, truth, config
        self.runs = [a, b] if a else [b]
        # Of the review file. The truth's root may be `.`, whose parent only a full path shows.
        self.home = Path(abspath(truth.root)).parent
        self.found_above: str | None = None  # where the project was, if B lies outside it
        self.keys = sorted([*a.cases, *(b.cases - a.cases)] if a else b.cases)
        warnings = [
            warning for run in (*self.runs, *reruns_a, *reruns_b) for warning in run.warnings
        ]
        self.warnings = list(dict.fromkeys(warnings + truth.warnings))
        self.proposals: list[Proposal] = []  # made once all cases are compared, if none is right
        self._readings: dict[str, ChosenReading | None] = {}
        self._by_check: dict[str, list[CaseKey]] = defaultdict(list)
        for key in self.keys:
            self._by_check[key.check].append(key)
        self._share_layout = a is not None and a.mapping == b.mapping
        self.cases_with_files = sum(map(truth.has, self.keys))
        self.has_embedded_truth = not self.cases_with_files and self.runs_hold_expected()
        self.has_truth = bool(truth.size or self.has_embedded_truth)
        self.a_is_reference = not (self.has_truth or all(run.holds_grades() for run in self.runs))

    @property
    def is_alone(self) -> bool:
        return self.a is None

    def runs_hold_expected(self) -> bool:
        """Tell whether the records of some run hold expected values."""
        return any(run.holds_expected() for run in reversed(self.runs))

    @property
    def truth_origin(self) -> str:
        """Say where the expected values come from, for a report's header."""
        if self.a_is_reference:
            return "none, so A is the reference"
        if not self.has_truth:
            return "none, so the grades decide"
        return "inside the runs" if self.has_embedded_truth else self.truth.origin

    @property
    def title(self) -> str:
        """Name the runs, as in "v12 -> v13"."""
        return " -> ".join(run.info.name for run in self.runs)

    @cached_property
    def missing(self) -> tuple[CaseKey, ...]:
        """Return the cases of the ground truth that one run alone lacks."""
        if self.a or not self.cases_with_files:
            return ()
        checks = {*self._by_check, *self.truth.checks}
        return tuple(sorted(key for check in checks for key in self._only_in_truth(check)))

    @property
    def pairing(self) -> str:
        """Say how many cases the runs share, as in "38 of 40 in both runs"."""
        if self.a is None:
            lacking = f", and {len(self.missing):,} more in the truth" if self.missing else ""
            return f"{len(self.keys):,} in the run{lacking}"
        return f"{len(self.a.cases & self.b.cases):,} of {len(self.keys):,} in both runs"

    def has(self, key: CaseKey) -> bool:
        """Tell whether either run has the case."""
        return key in self.b.cases or (self.a is not None and key in self.a.cases)

    def find(self, name: str) -> CaseKey:
        """Return the case that CHECK/CASE names, or its id alone. Both may hold slashes.

        Raises InputError if there is none, or if several checks have that id.
        """
        name = as_id(name) or name

        def among(pairs: Iterable[tuple[str, str]]) -> list[CaseKey]:
            keys = (CaseKey(c, self.truth.match_case(c, case) or case) for c, case in pairs)
            return [key for key in keys if key in self._by_check.get(key.check, ())]

        cuts = (index for index, character in enumerate(name) if character == "/")
        found = among([*((name[:cut], name[cut + 1 :]) for cut in cuts), (DEFAULT_CHECK, name)])
        if found:
            return found[0]
        if len(found := among((check, name) for check in self._by_check)) == 1:
            return found[0]
        if found:
            remedy = f"Name the check too, as in {found[0]}."
            raise InputError(f"{len(found)} checks have a case named {name!r}", remedy)
        known = (key.shown for key in self.keys[:5000])
        raise InputError(f"no case is named {name!r}", suggest(name, known))

    def read(self, keys: Iterable[CaseKey]) -> list[CaseInput]:
        """Return the cases' records and expected values. Raises InputError for bad ones."""
        records = [(key, self._records(key)) for key in keys]
        return [self._case(key, own, self.expected(key, own)) for key, own in records]

    def detail(
        self, key: CaseKey, corrected: Json = ABSENT, judge: LeafJudge | None = None
    ) -> CaseDetail:
        """Read and score one case, against `corrected` if that is given."""
        records = self._records(key)
        expected = self.expected(key, records) if corrected is ABSENT else corrected
        return self.scorer.detail(self._case(key, records, expected), judge)

    def expected(self, key: CaseKey, records: _Records | None = None) -> Json:
        """Return the case's expected value: its truth file's, else B's, else A's, else ABSENT."""
        if (value := self.truth.value(key)) is not ABSENT:
            if error := malformed_any(value):
                raise InputError(error.cause, error.remedy, self.truth.where(key))
            return value
        a, b, _ = records or self._records(key)
        if self.a_is_reference:
            return _reference(a, b)
        # A null is an expected value only in runs that hold other expected values too.
        found = (
            v for v in map(_embedded_expected, (b, a)) if v is not None or self.has_embedded_truth
        )
        return next((value for value in found if value is not ABSENT), ABSENT)

    def truths(self, check: str) -> Iterator[Json]:
        """Yield each expected value of a check, also those of cases that no run has."""
        values = map(self.expected, chain(self._by_check[check], self._only_in_truth(check)))
        return (value for value in values if value is not ABSENT)

    @cached_property
    def scorer(self) -> CaseScorer:
        """Return what scores this workspace's cases."""
        settings = self.config.path_settings
        return CaseScorer(self.truths, settings, self._compare, self.comparator_set)

    def check_schema(self, check: str) -> CheckSchema:
        """Return what the check's ground truth looks like."""
        return self.scorer.check_schema(check)

    def reading(self, check: str) -> ChosenReading | None:
        """Return the part by which the check's replies are read, as a fixed sample chooses it."""
        if check not in self._readings:
            self._readings[check] = self._choose_reading(check)
        return self._readings[check]

    def prevalence(self, check: str, pattern: str) -> float | None:
        """Return how often the config says that this boolean field is true in real use."""
        settings = configured_for(self.config.path_settings, check, pattern)
        rate: float | None = settings.get("prevalence", self.config.prevalence)
        return rate

    def with_settings(
        self, tables: Sequence[PathSettings], config: Path | None = None
    ) -> "Workspace":
        """Return the same runs and truth under other [[rule]] tables, which are in `config`."""
        other = copy(self)
        other.config = replace(self.config, path_settings=tuple(tables), path=config)
        vars(other).pop("scorer", None)  # its schemas hold the old settings
        other._readings = {}
        return other

    def close_files(self) -> None:
        """Close the runs' files. They open again when they are needed."""
        for run in (*self.runs, *self.reruns_a, *self.reruns_b):
            run.close_files()

    @cached_property
    def _compare(self) -> Compare:
        """It can be pickled, for a worker."""
        if self.a:
            return compare_cases
        records = (record for key in self.keys for record in self.b.records(key))
        is_graded = self.b.holds_grades() and any(with_pass_mark(one.grades) for one in records)
        return partial(without_baseline, is_graded)

    def _only_in_truth(self, check: str) -> Iterator[CaseKey]:
        for case in self.truth.cases(check):
            if not self.has(key := CaseKey(check, case)):
                yield key

    def _case(self, key: CaseKey, records: _Records, expected: Json) -> CaseInput:
        a, b, _ = records
        again = [self._rerun_records(side, key, b) for side in (self.reruns_a, self.reruns_b)]
        every = [*a, *b, *(record for side in again for _, record in side)]
        may_matter = any(has_parts(one.output) for one in every) and expects_one_line(expected)
        chosen = self.reading(key.check) if may_matter else None
        reading = chosen.reading if chosen else None
        return CaseInput(key, expected, *records, self.truth.has(key), reading, *again)

    def _rerun_records(self, reruns: Sequence[Run], key: CaseKey, b: list[Record]) -> _Named:
        return [
            (run.info.name, record) for run in reruns for record in in_order_of(run.records(key), b)
        ]

    def _choose_reading(self, check: str) -> ChosenReading | None:
        schema = self.check_schema(check)
        settings = schema.root.settings
        is_configured = settings.extract or settings.compare or settings.contains
        if is_configured or self.a_is_reference or not settings.rules.is_on(FINAL_ANSWER.reason):
            return None
        keys = [key for key in self._by_check[check] if all(key in run.cases for run in self.runs)]
        in_a, in_b = [], []
        for key in keys[:: max(1, len(keys) // SAMPLE_CASES)][:SAMPLE_CASES]:
            a, b, _ = records = self._records(key)
            if expects_one_line(expected := self.expected(key, records)):
                context = ScoringContext(expected, schema, LeafJudge())
                in_a += [(record, context) for record in a[:1]]
                in_b += [(record, context) for record in b[:1]]
        return choose_reading([in_a, in_b] if self.a else [in_b])

    def _records(self, key: CaseKey) -> _Records:
        a = self.a.records(key) if self.a else []
        line = self.a and self._share_layout and self.a.signature(key)
        is_same_line = bool(line and line == self.b.signature(key))
        b = a if is_same_line else self.b.records(key)
        for record in (*a, *b) if self.config.path_settings else ():
            if type(record.expected) is str:
                record.expected = self._without_stop_word(key.check, record.expected)
        return a if is_same_line else in_order_of(a, b), b, is_same_line

    def _without_stop_word(self, check: str, expected: str) -> Json:
        """Where `extract` leaves JSON of an expected text, that is scored field by field."""
        extraction = configured_for(self.config.path_settings, check, "").get("extract")
        for start, end in extraction.spans(expected)[-1:] if extraction else ():
            if type(value := as_structure(expected[start:end])) is not str:
                return value
        return expected


def _after(earlier: CaseDetail, pair: CasePair) -> CasePair:
    """The run's earlier result holds, unless it is now scored against something else."""
    if (
        pair.context.check_schema is earlier.context.check_schema
        and identical(earlier.expected, pair.context.expected)
        and [_content(one.record) for one in earlier.b] == list(map(_content, pair.a))
        and all(one.reading is pair.reading for one in earlier.b)
        and not any(record.tools for record in pair.a)  # those were set against another run's
    ):
        return pair._replace(scored_a=ScoredCase(earlier.context, earlier.b, earlier.result.b))
    return pair


def _attempt(record: Record, detail: CaseDetail, reading: Reading | None) -> Attempt:
    """Score a rerun's record, unless A or B holds the same one, as they mostly do."""
    for one in (*detail.a, *detail.b):
        if identical(one.record.output, record.output) and _content(one.record) == _content(record):
            return one
    return score_case([record], detail.context, reading=reading).attempts[0]


def _content(record: Record) -> Record:
    return replace(record, where="")


def _reference(a: list[Record], b: list[Record]) -> Json:
    """Return A's output. If it has no usable one, B's stands in, so the case can be improved."""
    in_a, in_b = (
        next((as_structure(r.output, in_prose=True) for r in side if r.error is None), ABSENT)
        for side in (a, b)
    )
    is_broken = type(in_a) is str and in_a.lstrip()[:1] in ("{", "[", "`") and is_branch(in_b)
    return in_b if is_broken or (a and in_a is ABSENT) else in_a


def _embedded_expected(records: list[Record]) -> Json:
    for record in records:
        if record.expected is not ABSENT:
            if error := malformed_any(record.expected, record.where):
                raise error
            return record.expected
    return ABSENT

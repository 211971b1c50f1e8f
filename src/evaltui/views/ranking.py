"""Puts many runs into words and tables: their ranking, the grid of cases, and one case in all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from evaltui.comparison.grid import GridRow, Kind, Outcome
from evaltui.comparison.measure import F1
from evaltui.comparison.ranking import Standing
from evaltui.engine.history import History
from evaltui.model.display import count, shorten
from evaltui.model.errors import InputError, suggest
from evaltui.model.paths import label
from evaltui.model.reasons import NOISE, UNSURE, WRONG
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, to_plain
from evaltui.scoring.cases import worst
from evaltui.views.conclusion import ConclusionView, conclusion_view
from evaltui.views.phrases import few, money, number, score_text, value_text
from evaltui.views.table import Cell, Column, Holds, Table, Tone

TIME = "time"
GRID_LEGEND = ". right  x wrong  .50 partly right  ~ in some repeats  ? unsure  ! call failed"
_SIGNS = {
    Outcome.RIGHT: Cell(".", Tone.GOOD),
    Outcome.WRONG: Cell("x", Tone.BAD),
    Outcome.MIXED: Cell("~"),
    Outcome.UNSURE: Cell("?"),
    Outcome.ERROR: Cell("!", Tone.BAD),
    Outcome.NONE: Cell(""),
}
_TONES: dict[str, Tone] = {"right": Tone.GOOD, WRONG: Tone.BAD}
_TIES = ("best", "tied")
_LONGEST_VALUE = 2_000


class Figure(NamedTuple):
    """One cell of the ranking: what it shows, and what it is sorted by and exported as."""

    text: str
    value: float | str | None


class RankRow(NamedTuple):
    """A run and its reruns, with a figure for each column."""

    standing: Standing
    figures: list[Figure]


class Answer(NamedTuple):
    """One value that some runs gave for a field."""

    runs: list[int]
    value: str
    verdict: str  # right, noise, unsure, wrong or failed


class FieldAnswers(NamedTuple):
    """A field's expected value, beside what the runs gave."""

    path: str
    expected: str
    answers: list[Answer]
    is_agreed: bool = False  # all runs give one value, and it is not the expected one


class RankingDocument:
    """All that is said of many runs. Each format, and the screen, only draws it."""

    def __init__(self, history: History) -> None:
        self.history, self._ranking = history, history.ranking
        self.measure = "F1" if self._ranking.scale.name == F1 else self._ranking.scale.name
        self._several_checks = len({row.key.check for row in history.grid}) > 1

    @cached_property
    def headline(self) -> str:
        """Say which run to choose, or that the data cannot tell."""
        ranked = [one for one in self._ranking.standings if one.score]
        if not (ranked and ranked[0].score):
            lacking = "case in common" if self._ranking.setups else "ground truth and no grades"
            return f"No ranking: the runs have no {lacking}."
        score = f"{self.measure} {self._score(ranked[0].score.value)}"
        best, *tied = [self.name(one) for one in ranked if one.is_tied]
        if len(ranked) == 1:
            return f"{best} has {score}."
        if not tied:
            return f"{best} is clearly best, with {score}."
        rivals = "the others" if len(tied) + 1 == len(ranked) else few(tied)
        return f"No clear winner: {best} leads with {score}, but is within chance of {rivals}."

    @cached_property
    def notes(self) -> list[str]:
        """Say what the ranking rests on, and what it leaves out."""
        ranked, cases = len(self._ranking.keys), len(self.history.grid)
        if not ranked:
            return []
        basis = f"Ranked on {count(ranked, 'case')}"
        if ranked < cases:
            basis += f", leaving out {cases - ranked:,} that some run lacks or that nothing judges"
        always, never = (len(self.cases(kind)) for kind in (Kind.ALWAYS_RIGHT, Kind.NEVER_RIGHT))
        notes = [f"{basis}. {always:,} always right, {never:,} never."]
        if agreed := len(self.cases(Kind.AGREED)):
            notes.append(f"In {count(agreed, 'case')} all runs agree against the truth.")
        return notes

    def name(self, standing: Standing) -> str:
        """Name a row after its newest run."""
        name, others = self.history.points[standing.runs[-1]].name, len(standing.runs) - 1
        return f"{name} +{count(others, 'rerun')}" if others else name

    @cached_property
    def _columns_and_rows(self) -> tuple[list[Column], list[RankRow]]:
        standings = self._ranking.standings
        found = [dict(self._figures(one)) for one in standings]
        columns = dict.fromkeys(column for own in found for column in own)
        kept = [
            column
            for column in columns
            if column.holds is Holds.SCORE or any(own[column].value for own in found)
        ]
        rows = ([own.get(column, Figure("", None)) for column in kept] for own in found)
        return kept, list(map(RankRow, standings, rows))

    @property
    def columns(self) -> list[Column]:
        """Return the ranking's columns, but for those such as cost that no run has."""
        return self._columns_and_rows[0]

    def rows(self, sort: str | None = None) -> list[RankRow]:
        """Return the best first: by the measure, or by the named column. `time` is oldest first."""
        columns, rows = self._columns_and_rows
        names = [column.name.lower() for column in columns]
        if sort is None or sort.lower() == self.measure.lower():
            return rows
        if sort.lower() in (TIME, "#"):
            return sorted(rows, key=lambda row: row.standing.runs)
        if sort.lower() not in names:
            choices = [TIME, *(column.name for column in columns[1:])]
            raise InputError(f"no column is named {sort!r}", suggest(sort, choices))
        at = names.index(sort.lower())
        is_falling = columns[at].holds is Holds.SCORE and not self._ranking.scale.lower_is_better
        known = [row for row in rows if row.figures[at].value is not None]
        known.sort(key=lambda row: row.figures[at].value, reverse=is_falling)  # type: ignore[arg-type, return-value]
        return known + [row for row in rows if row.figures[at].value is None]

    def table(self, sort: str | None = None) -> Table:
        """Return the ranking, with the runs that tie with the best in green."""
        rows = []
        for standing, figures in self.rows(sort):
            tone = Tone.GOOD if standing.is_tied else Tone.PLAIN
            rows.append(
                [Cell(one.text, tone if one.text in _TIES else Tone.PLAIN) for one in figures]
            )
        return Table(self.columns, rows)

    def _figures(self, standing: Standing) -> Iterator[tuple[Column, Figure]]:
        runs, score = standing.runs, standing.score
        points = [self.history.points[run] for run in runs]
        numbers = ",".join(str(run + 1) for run in runs)
        yield Column("#", Holds.WORDS, gap=1), Figure(shorten(numbers, 7), runs[-1] + 1)
        yield Column("run", Holds.NAME), Figure(self.name(standing), self.name(standing))
        word = "best" if standing.rank == 1 else "tied" if standing.is_tied else standing.rank
        yield Column("rank", Holds.WORDS), Figure(str(word or ""), standing.rank)
        if score:
            span = "-".join(self._score(end).removeprefix("0") for end in score[1:])
            measure = Column(self.measure, Holds.SCORE, is_named_by_user=self.measure != "F1")
            yield measure, Figure(self._score(score.value), score.value)
            yield Column("95%", Holds.SCORE), Figure(span, score.low)
        failed = sum(bool(c.b and c.b.failures) for one in points for c in one.cases.values())
        yield Column("failed", Holds.COUNT), Figure(f"{failed:,}", failed)
        usages = [usage for run in runs if (usage := self._ranking.usage(run))]
        costs = [one.cost for one in usages if one.cost is not None]
        times = [one.median_seconds for one in usages if one.median_seconds is not None]
        for name, values, form in (("cost", costs, money), ("seconds", times, number)):
            mean = fmean(values) if values else None
            yield Column(name, Holds.COUNT), Figure("" if mean is None else form(mean), mean)
        for name, key in (("model", "model"), ("prompt", "prompt_version")):
            text = to_plain(points[-1].info.meta.get(key) or "")
            yield Column(name, Holds.NAME), Figure(text, text or None)
        for name, value in sorted(self._ranking.parts(runs).items()):
            column = Column(name, Holds.SCORE, is_named_by_user=True)
            yield column, Figure(self._score(value), value)

    def _score(self, value: float) -> str:
        return score_text(value) if self._ranking.scale.is_share else number(value)

    def step(self, run: int) -> tuple[str, ConclusionView] | None:
        """Return a title, and how a run did against the one before it."""
        before, point = self.history.points[run - 1], self.history.points[run]
        if point.conclusion is None:
            return None
        return f"{before.name} -> {point.name}", conclusion_view(point.conclusion, point.comparison)

    def cases(self, kind: Kind | None = None) -> list[GridRow]:
        """Return the cases of one kind, or all, the hardest first."""
        return [row for row in self.history.grid if kind is None or kind in row.kinds]

    def case_name(self, key: CaseKey) -> str:
        """Return a case's id, after its check if there are several."""
        return str(key) if self._several_checks else key.case

    def grid(self, rows: Sequence[GridRow]) -> Table:
        """Return these cases by runs. A run goes by its number in the ranking's first column."""
        runs = range(len(self.history.points))
        columns = [Column("case", Holds.NAME)]
        columns += [Column(str(run + 1), Holds.SCORE, gap=1) for run in runs]
        cells = [[Cell(self.case_name(r.key)), *self.signs(r), Cell(self.remark(r))] for r in rows]
        return Table([*columns, Column("", Holds.SENTENCE)], cells)

    def signs(self, row: GridRow) -> list[Cell]:
        """Return a sign for each run or, where it has a part of the case right, its score."""
        cells = []
        for run, outcome in enumerate(row.outcomes):
            value = self._ranking.values(run).get(row.key)
            is_partial = value and outcome is Outcome.WRONG and self._ranking.scale.is_share
            if value is not None and (is_partial or outcome is Outcome.NONE):
                shown = min(value, 0.99) if is_partial else value
                cells.append(Cell(self._score(shown).removeprefix("0")))
            else:
                cells.append(_SIGNS[outcome])
        return cells

    def remark(self, row: GridRow) -> str:
        """Say where all runs agree against the truth."""
        if not row.agreed:
            return ""
        first = min(row.agreed, key=lambda field: field.values.b in (ABSENT, None))
        if first.values.b is ABSENT:
            said = f"omit {first.path}"
        else:
            where = f" for {first.path}" if first.path else ""
            said = f"say {shorten(_shown(first.values.b), 60)}{where}"
        more = f", and agree on {len(row.agreed) - 1} more" if row.agreed[1:] else ""
        return f"all {said}{more}"

    def case_title(self, row: GridRow) -> str:
        """Say how one case did over the runs."""
        broke = self.history.first_broke(row.key)
        judged = len(row.outcomes) - row.outcomes.count(Outcome.NONE)
        right = f"right in {row.outcomes.count(Outcome.RIGHT)} of {count(judged, 'run')}; "
        verb = "broke" if Outcome.RIGHT in row.outcomes else "got worse"
        since = f"first {verb} in {broke.name}" if broke else f"never {verb}"
        return f"{self.case_name(row.key)}: {right if judged else ''}{since}"

    def run_names(self, runs: Sequence[int]) -> str:
        """Name some runs, or say that they are all."""
        if len(runs) == len(self.history.points) > 1:
            return f"all {len(runs)} runs"
        return few([self.history.points[run].name for run in runs])

    def answers(self, row: GridRow) -> list[FieldAnswers]:
        """Read a case in every run, and return each field that some run does not have exactly."""
        given: dict[tuple[str, str], dict[tuple[str, str], list[int]]] = defaultdict(dict)
        answering, whole = [], ""
        for run, point in enumerate(self.history.points):
            if row.key not in point.cases:
                continue
            detail = point.workspace.detail(row.key)
            point.workspace.close_files()
            shown, whole = worst(detail.b), _shown(detail.expected)
            if shown.tree is None:
                verdict = "failed" if shown.failure else row.outcomes[run].value
                answer = (shown.failure or _shown(shown.value), verdict)
                given["", whole].setdefault(answer, []).append(run)
                continue
            answering.append(run)
            for field, values in zip(detail.result.fields, detail.values, strict=True):
                if field.b.verdict in (WRONG, UNSURE, NOISE):
                    answer = (_shown(values.b), str(field.b.verdict))
                    name = (field.path, _shown(values.expected))
                    given[name].setdefault(answer, []).append(run)
        fields = []
        for (path, expected), groups in (given or {("", whole): {}}).items():
            answers = [Answer(runs, *answer) for answer, runs in groups.items()]
            listed = {run for one in answers for run in one.runs}
            if right := [run for run in answering if run not in listed]:
                answers.append(Answer(right, expected, "right"))
            answers.sort(key=lambda one: -len(one.runs))
            is_one = len(answers) == 1 and answers[0].verdict == WRONG
            is_agreed = is_one and any(field.path == path for field in row.agreed)
            fields.append(FieldAnswers(path, expected, answers, is_agreed))
        return sorted(fields, key=lambda field: not field.is_agreed)

    def case_table(self, row: GridRow) -> Table:
        """Return a case's expected values beside the runs', with equal answers grouped."""
        rows = []
        for field in self.answers(row):
            rows.append(list(map(Cell, (label(field.path), "expected", "", field.expected))))
            for runs, value, verdict in field.answers:
                tone = _TONES.get(verdict, Tone.PLAIN)
                rows.append(
                    [Cell(""), Cell(self.run_names(runs)), Cell(verdict, tone), Cell(value)]
                )
        holds = {"field": Holds.NAME, "runs": Holds.SENTENCE, "": Holds.WORDS, "value": Holds.NAME}
        return Table([Column(*column) for column in holds.items()], rows)


def _shown(value: Json) -> str:
    return shorten(value_text(value), _LONGEST_VALUE)

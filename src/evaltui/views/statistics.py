"""Puts the statistics and each check's scores into sentences and tables."""

from collections.abc import Iterator
from typing import NamedTuple

from evaltui.comparison.checks import CheckResult
from evaltui.comparison.figures import (
    Classifier,
    Figures,
    GradeFigures,
    PairedFigures,
    RunClassifier,
    Statistics,
)
from evaltui.comparison.intervals import ALPHA, FLIPS_NEEDED, Interval
from evaltui.model.display import count
from evaltui.model.paths import label
from evaltui.scoring.verdicts import Scores
from evaltui.views.phrases import SCORE_NAMES, check_title, interval, number, p_words, score_text
from evaltui.views.table import Cell, Column, Holds, Table, Tone
from evaltui.views.wording import wording_of

_METHOD = (
    "95% intervals: Wilson for rates, a bootstrap for F1, and Student's t for B - A, which for"
    " F1 and grades is over the cases that both runs have."
    " An interval that is one point means the cases do not vary, not that it is certain."
)
_METHOD_FOR_ONE_RUN = "95% intervals, in brackets: Wilson for rates, and a bootstrap for F1."
_SHORT_NAMES = {"weighted_precision": "weighted"}


class Figure(NamedTuple):
    """One row of statistics on two runs."""

    name: str
    a: Interval | None
    b: Interval | None
    difference: Interval | None
    short_name: str = ""  # for a narrow column, where the name is long

    @property
    def change(self) -> str:
        """Return the difference with its interval, if it has one."""
        return interval(self.difference, signed=True) if self.difference else ""


class Block(NamedTuple):
    """The statistics of one check, tag, grade or boolean field."""

    title: str
    words: str
    figures: list[Figure]
    is_tag: bool = False

    @property
    def has_moved(self) -> bool:
        return not self.figures or any(figure.a != figure.b for figure in self.figures)


class StatisticsView(NamedTuple):
    """All the statistics, with a sentence on how they were made."""

    method: str
    blocks: list[Block]

    def leading(self, most: int) -> tuple[list[Block], int]:
        """Return so many blocks, and how many are left out: tags first, then what did not move."""
        every = self.blocks
        rest = sorted(range(1, len(every)), key=lambda n: (every[n].is_tag, not every[n].has_moved))
        shown = every[:1] + [every[n] for n in sorted(rest[: most - 1])]
        return shown, len(every) - len(shown)


class CheckView(NamedTuple):
    """A check's mean scores, and how many of its values moved."""

    name: str
    title: str
    scores: list[list[str]]  # exact, F1 and fuzzy, each in every run; empty if no case is scored
    values_moved: str
    shows_moves: bool  # its table of fields is about what moved, and not about how one run did
    check: CheckResult

    @property
    def f1(self) -> str:
        """Return `0.76 → 0.78`, the one score of a check that is not looked at closely."""
        return " → ".join(self.scores[SCORE_NAMES.index("F1")])

    @property
    def all_scores(self) -> str:
        moves = zip(SCORE_NAMES, self.scores, strict=True)
        return "   ".join(f"{name} {' -> '.join(move)}" for name, move in moves)

    def field_table(self, *, moved_only: bool = False) -> Table:
        """Return the mean scores of each of its fields."""
        fields, last = self.check.fields, Column("field", Holds.NAME)
        if not self.shows_moves:
            columns = [Column(name, Holds.SCORE) for name in SCORE_NAMES]
            rows = [
                [*(Cell(score_text(x)) for x in scores), Cell(f"{broke:,}"), Cell(label(pattern))]
                for pattern, (scores,), broke, _ in fields
                if scores
            ]
            return Table([*columns, Column("wrong", Holds.COUNT, unit="values"), last], rows)
        columns = [Column(name, Holds.WORDS) for name in SCORE_NAMES]
        columns += [Column("broke", Holds.COUNT), Column("fixed", Holds.COUNT, gap=1), last]
        rows = [
            [
                *(Cell("->".join(move)) for move in _by_score(means)),
                Cell(str(broke), Tone.BAD if broke else Tone.FAINT),
                Cell(str(fixed), Tone.GOOD if fixed else Tone.FAINT),
                Cell(label(pattern)),
            ]
            for pattern, means, broke, fixed in fields
            if means[0] != means[1] or not moved_only
        ]
        return Table(columns, rows)


def check_view(check: CheckResult, checks: int) -> CheckView:
    """Put a check's scores into words. `checks` is how many there are in all."""
    first = check.cases[0]
    values_moved = wording_of(first).values_moved.format(
        broke=count(check.broke, "value"), fixed=check.fixed
    )
    scores = _by_score([*check.means]) if check.means else []
    return CheckView(
        check.name,
        check_title(check.name, checks),
        scores,
        values_moved,
        len(first.runs) > 1,
        check,
    )


def _by_score(runs: list[Scores | None]) -> list[list[str]]:
    return [[score_text(run[n]) if run else " -  " for run in runs] for n in range(3)]


def statistics_view(statistics: Statistics) -> StatisticsView:
    """Put the statistics into words: of all checks together if there are several, then of each."""
    blocks = list(_blocks("all checks", statistics.overall)) if len(statistics.checks) > 1 else []
    for name, figures in statistics.checks.items():
        blocks += _blocks(check_title(name, len(statistics.checks)), figures)
    return StatisticsView(_METHOD if statistics.overall.paired else _METHOD_FOR_ONE_RUN, blocks)


def _blocks(title: str, figures: Figures) -> Iterator[Block]:
    if figures.paired:
        yield _passes_block(title, figures, figures.paired)
    else:
        yield _one_run_block(title, figures)
    yield from (_grade_block(title, grade) for grade in figures.grades)
    yield from (_classifier_block(title, classifier) for classifier in figures.classifiers)
    for tag, tagged in figures.by_tag.items():
        yield from (block._replace(is_tag=True) for block in _blocks(f"{title} [{tag}]", tagged))


def _passes_block(title: str, figures: Figures, paired: PairedFigures) -> Block:
    a, b = figures.runs
    passes = f"{a.passes} -> {b.passes} of {count(figures.cases, 'case')} pass"
    passes += f" ({a.unsure} -> {b.unsure} unsure)"
    rows = [Figure("pass rate", a.pass_rate, b.pass_rate, paired.differences["pass_rate"])]
    if a.scores:
        rows.append(Figure("F1", a.f1, b.f1, difference := paired.differences["f1"]))
        if a.f1 and b.f1 and difference and round(b.f1.value - a.f1.value - difference.value, 3):
            passes += (
                "; B - A of F1 leaves out formatting and cases that one run lacks,"
                " and takes in any reruns"
            )
    return Block(title, f"{passes}; {paired_words(figures, paired)}", rows if figures.cases else [])


def paired_words(figures: Figures, paired: PairedFigures) -> str:
    """Say whether the change in passes is significant, and what the test rests on."""
    if not figures.cases:
        return "no case was scored"
    cases, p = count(figures.cases, "case"), paired.p_value
    any_passes = any(run.passes for run in figures.runs)
    if not any_passes:
        reading = "no case is right in every field, so passes say nothing"
    elif p < ALPHA:
        fewer = "fewer" if paired.only_a > paired.only_b else "more"
        reading = f"significantly {fewer} pass in B ({p_words(p)})"
    elif figures.cases < FLIPS_NEEDED:
        reading = f"with only {cases}, any change in passes could be chance"
    elif not paired.only_a + paired.only_b:
        reading = "the same cases pass in both"
    elif paired.only_a + paired.only_b < FLIPS_NEEDED:
        reading = "so few could be chance"
    else:
        reading = f"chance alone could give that split ({p_words(p)})"
    parts = [reading]
    if paired.only_a or paired.only_b:
        parts.insert(0, f"{paired.only_a} pass only in A, {paired.only_b} only in B")
    for name, run in zip("AB", figures.runs, strict=True):
        if run.failed or run.missing:
            parts.append(f"{run.failed} failed and {run.missing} missing in {name} count as 0")
    if FLIPS_NEEDED <= paired.groups < figures.cases:
        parts.append(
            f"F1 and B - A count {count(paired.groups, 'shared document')},"
            " but Wilson and McNemar assume independent cases"
        )
    elif paired.groups < figures.cases:
        parts.append("with so few shared documents, B - A and the tests assume independent cases")
    return "; ".join(parts)


def _one_run_block(title: str, figures: Figures) -> Block:
    (run,) = figures.runs
    parts = [f"{run.passes:,} of {count(figures.cases, 'case')} pass ({run.unsure:,} unsure)"]
    named = {"pass rate": run.pass_rate, "F1": run.f1}
    parts += [f"{name} {interval(figure)}" for name, figure in named.items() if figure]
    return Block(title, "; ".join(parts) if figures.cases else "no case was scored", [])


def _grade_block(title: str, grade: GradeFigures) -> Block:
    parts = [f"{' -> '.join(map(number, grade.means))}, as the harness gave it"]
    if found := grade.paired:
        change, low, high = found.difference
        parts += [
            f"B - A {change:+.3g} [{low:+.3g}, {high:+.3g}]",
            f"worse in {count(found.broke, 'case')} and better in {found.fixed:,}"
            f" ({p_words(grade.p_value)})",
        ]
        if found.scale.lower_is_better:
            parts.append("lower is better")
    if len(grade.means) > 1 and not grade.decides:
        parts.append("it is only shown, and decides nothing")
    return Block(f"{title}: grade {grade.name}", "; ".join(parts), [])


def _classifier_block(title: str, classifier: Classifier) -> Block:
    title, b = f"{title} {label(classifier.pattern)}", classifier.runs[-1]
    if classifier.differences is None:
        parts = [f"{_metric_name(name)} {interval(x)}" for name, x in b.metrics.items()]
        return Block(title, "; ".join([_confusion(b), *parts]), [])
    a = classifier.runs[0]
    parts = [f"A: {_confusion(a)}", f"B: {_confusion(b)}"]
    if classifier.prevalence is not None:
        parts.append(f"weighted precision is at a real rate of {classifier.prevalence:.4g}")
    figures = [
        Figure(
            _metric_name(name),
            figure,
            b.metrics[name],
            classifier.differences.get(name),
            _SHORT_NAMES.get(name, ""),
        )
        for name, figure in a.metrics.items()
    ]
    return Block(title, "; ".join(parts), figures)


def _confusion(run: RunClassifier) -> str:
    tp, fp, fn, tn, *unanswered = run.confusion
    silent = f", {sum(unanswered)} unanswered" if any(unanswered) else ""
    return f"TP {tp}, FP {fp}, FN {fn}, TN {tn}{silent}"


def _metric_name(name: str) -> str:
    return name.replace("_", " ").replace("f1", "F1")

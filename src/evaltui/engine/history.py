"""Many runs, scored against today's ground truth, each beside the one before it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from evaltui.comparison.conclusion import Conclusion, better_or_worse
from evaltui.comparison.grid import BROKE, GridRow, grid_rows
from evaltui.comparison.ranking import Cases, Ranking
from evaltui.comparison.results import Status
from evaltui.comparison.runs import Comparison
from evaltui.engine.locate import doubt_about_order, list_runs, open_as_named, runs_in_file
from evaltui.engine.memory import Keep
from evaltui.engine.streaming import Progress, Series, compare_series
from evaltui.engine.workspace import Workspace
from evaltui.model.errors import InputError, suggest
from evaltui.model.options import Options
from evaltui.model.records import CaseKey, RunInfo
from evaltui.model.values import fingerprint
from evaltui.sources.infer.mapping import OWN_MAPPING

_Steps = dict[str, Workspace]  # by the run that is each one's B


@dataclass
class Point:
    """One run of a history. It is the B of its comparison, whose A is the run before."""

    workspace: Workspace
    comparison: Comparison
    is_first: bool
    name: str

    @property
    def info(self) -> RunInfo:
        return self.workspace.b.info

    @cached_property
    def cases(self) -> Cases:
        return {key: case for key, case in self.comparison.cases.items() if case.b}

    @property
    def counts(self) -> dict[Status, int]:
        return {} if self.is_first else self.comparison.counts

    @property
    def regressions(self) -> list[CaseKey]:
        """Return the cases that regressed from the run before."""
        cases = () if self.is_first else self.cases.items()
        return [key for key, case in cases if case.status is Status.REGRESSED]

    @cached_property
    def conclusion(self) -> Conclusion | None:
        """Return whether it is better than the run before."""
        if self.is_first:
            return None
        return better_or_worse(self.comparison, a_is_reference=self.workspace.a_is_reference)


@dataclass
class History:
    """Several runs, oldest first."""

    points: list[Point]
    options: Options
    warnings: list[str] = field(default_factory=list)

    @property
    def truth(self) -> str:
        """Say where the expected values come from."""
        if (last := self.points[-1].workspace).a_is_reference:
            return "none, so each run is scored against the one before"
        return last.truth_origin

    @cached_property
    def ranking(self) -> Ranking:
        setups: dict[object, list[int]] = {}
        for run, point in enumerate(self.points):
            if not point.workspace.a_is_reference:
                setups.setdefault(_setup(point.info) or run, []).append(run)
        return Ranking([point.cases for point in self.points], list(setups.values()))

    @cached_property
    def grid(self) -> list[GridRow]:
        return grid_rows(self.ranking)

    def find(self, name: str) -> GridRow:
        """Return the case that CHECK/CASE names, or its id alone. Raises InputError if none."""
        rows = {str(row.key): row for row in self.grid}
        namesakes = [row for row in self.grid if row.key.case == name]
        if name not in rows and len(namesakes) != 1:
            raise InputError(f"no case is named {name!r}", suggest(name, list(rows)[:5000]))
        return rows.get(name) or namesakes[0]

    def first_broke(self, key: CaseKey) -> Point | None:
        """Return the first run in which the case regressed or became an error, if any."""
        later = (point for point in self.points[1:] if key in point.cases)
        return next((point for point in later if point.cases[key].status in BROKE), None)

    def rescored(self, key: CaseKey) -> "History":
        """Return this history with one case scored again, as its truth has changed."""
        points = []
        for point in self.points:
            workspace, comparison = point.workspace, point.comparison
            if workspace.has(key):
                workspace.truth.refresh(key)
                comparison = comparison.snapshot()
                comparison.replace([workspace.detail(key).result])
                workspace.close_files()
            points.append(Point(workspace, comparison, point.is_first, point.name))
        return History(points, self.options, self.warnings)


def read_history(
    named: Path | Sequence[str],
    options: Options,
    progress: Progress | None = None,
    *,
    may_fork: bool = False,
) -> History:
    """Score the runs in a folder or a log, or those named. Raises InputError if none opens."""
    history = History([], options)
    runs = _runs_in(named, history) if isinstance(named, Path) else list(dict.fromkeys(named))
    broken: dict[str, InputError] = {}  # one broken run should not hide the rest
    while steps := _open_steps(runs, options, broken):
        series = Series(list(steps.values()), cache=options.cache)
        try:
            keep = Keep(shares_parts=True)
            comparisons = compare_series(series, progress, may_fork=may_fork, keep=keep)
            break
        except InputError as error:  # its neighbours must now be set against each other
            broken[list(steps)[series.step]] = error.with_traceback(None)
    else:
        raise next(iter(broken.values()))
    for run, why in broken.items():
        history.warnings.append(f"{Path(run).name} was left out: {why.where}: {why.cause}")
    names = [workspace.b.info.name for workspace in steps.values()]
    for (run, workspace), comparison, name in zip(steps.items(), comparisons, names, strict=True):
        shown = name if names.count(name) == 1 else run
        history.points.append(Point(workspace, comparison, not history.points, shown))
        history.warnings += [w for w in workspace.warnings if w not in history.warnings]
    return history


def _runs_in(path: Path, history: History) -> list[str]:
    if path.is_file():
        return runs_in_file(path)
    if not (runs := list_runs(path, history.options)):
        remedy = "Give the folder that holds them, or name each run."
        raise InputError("no runs are in this folder", remedy, str(path))
    if doubt := doubt_about_order(runs):
        history.warnings.append(f"{doubt}; so they are in the order of their names")
    return list(map(str, runs))


def _open_steps(runs: list[str], options: Options, broken: dict[str, InputError]) -> _Steps:
    """Open each run with the one before it. The first is opened with itself, if that will do."""
    runs = [run for run in runs if run not in broken]
    steps: _Steps = {}
    for number, run in enumerate(runs):
        try:
            if steps:
                steps[run] = _opened(list(steps)[-1], run, options)
            else:
                steps[run] = _first(run, runs[number + 1 :], options)
        except InputError as error:
            broken[run] = error
    return steps


def _first(run: str, later: list[str], options: Options) -> Workspace:
    """Only a second run may show which key is the output, since that is the one that differs."""
    alone = beside = None
    try:
        alone = _opened(run, run, options)
    except InputError:
        if not later:
            raise
    if later and (alone is None or alone.b.mapping is not OWN_MAPPING):
        with suppress(InputError):
            beside = _opened(later[0], run, options)
    if beside and (alone is None or alone.b.mapping != beside.b.mapping):
        return beside
    return alone or _opened(run, run, options)


def _opened(a: str, b: str, options: Options) -> Workspace:
    workspace = open_as_named(a, b, options)
    workspace.close_files()
    return workspace


def _setup(info: RunInfo) -> str | None:
    """Return what a run shares with its reruns, or None if its run.json does not tell."""
    meta = {key: value for key, value in info.meta.items() if not _is_time(key)}
    is_told = meta.get("model") and (
        info.prompts or meta.get("command") or meta.get("prompt_version")
    )
    return fingerprint([meta, info.prompts]) if is_told else None


def _is_time(key: str) -> bool:
    return key in ("created", "finished", "timestamp", "date") or key.endswith("_at")

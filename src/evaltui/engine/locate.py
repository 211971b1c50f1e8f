"""Opens a workspace from what the user typed: finds the runs, the ground truth and the config."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise, zip_longest
from pathlib import Path

from evaltui.comparators.comparator_set import open_comparators
from evaltui.engine import reruns
from evaltui.engine.diagnose import propose_settings
from evaltui.engine.workspace import Workspace
from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.model.options import GivenMapping, Options
from evaltui.model.proposals import Proposal, UnclearMappingError
from evaltui.model.records import natural_key
from evaltui.sources import files
from evaltui.sources.config import FILE_NAME, Config, find_config, parse_config
from evaltui.sources.infer.mapping import (
    Given,
    RowLayout,
    RunRows,
    infer_layouts,
    unused_key_warnings,
)
from evaltui.sources.runs.case_files import read_case_files
from evaltui.sources.runs.contents import DETAILS, OUTPUTS
from evaltui.sources.runs.grades import Grading, pick_grades
from evaltui.sources.runs.index import Run
from evaltui.sources.runs.opening import open_paths, split_run_name
from evaltui.sources.runs.pairing import pair_runs
from evaltui.sources.runs.raw_run import RawRun, choose_a_run
from evaltui.sources.sheets import BINARY_SUFFIXES
from evaltui.sources.tables import TABLE_SUFFIXES
from evaltui.sources.truth_file.finding import is_named_as_truth, truth_beside
from evaltui.sources.truth_file.ids import RunIds
from evaltui.sources.truth_file.truth_file import TruthFile, corrections_folder, truth_file_of
from evaltui.sources.truth_folder import FOLDER_NAME, Truth

_NAME_PART = re.compile(r"\d+[a-z]?|\D+")  # "v2-7b" gives "v", "2", "-" and "7b"


def open_workspace(a: str | None, b: str | None, options: Options) -> Workspace:
    """Open what the user named, with its truth and config. Raises InputError for bad input.

    Without `a` there is no baseline. Without `b`, the folder or file `a` holds both runs.
    """
    a, b = name_runs(a, b, options)
    workspace = open_as_named(a, b, options)
    if workspace.a:
        if (
            a
            and b
            and _resolved(a) == _resolved(b)
            and workspace.a.info.name == workspace.b.info.name
        ):
            workspace.warnings.append(
                f"A and B are one run, so nothing differs; `evaltui review {a}` shows what is wrong"
            )
        _name_apart(workspace.a, workspace.b)
        reruns.name_apart(workspace.runs, [*workspace.reruns_a, *workspace.reruns_b])
        if not options.reruns_a and (
            hint := reruns.suggest_rerun(workspace.a.info, workspace.b.info)
        ):
            workspace.warnings.append(hint)
    elif workspace.a_is_reference:
        proposals = propose_settings(workspace)
        if proposals or not options.may_lack_truth:
            raise _nothing_to_judge_by(workspace, proposals)
    return workspace


def paths_of(a: str | None, b: str | None) -> tuple[Path, Path]:
    """Return the files or folders of A and B. Where only one is named, it stands for both."""
    paths = [split_run_name(name)[0] for name in (a, b) if name is not None]
    return paths[0], paths[-1]


def open_as_named(a: str | None, b: str | None, options: Options) -> Workspace:
    """Open the runs, which keep their names even if they share one or are one run."""
    workspace = _open_in_project(a, b, options)
    if workspace.has_truth or options.truth or workspace.config.truth:
        return workspace
    own = [path.resolve() for path in paths_of(a, b)]
    folders = dict.fromkeys([*(path.parent for path in own), workspace.home.resolve()])
    paths = [
        files.shown(one) for one in truth_beside(workspace.runs, own, filter(Path.is_dir, folders))
    ]
    if len(paths) == 1:
        with suppress(InputError):  # it is no more than a guess
            found = _open(a, b, options, workspace.config, TruthFile(Path(paths[0]), None))
            found.home = workspace.home
            found.warnings.append(
                f"{paths[0]} is taken for the ground truth, as it has the runs' ids and is no run"
            )
            return found
    if paths:
        choices = " or ".join(f"--truth {shlex.quote(path)}" for path in paths)
        workspace.warnings.append(f"the ground truth may lie beside the runs: pass {choices}")
    return workspace


def _open_in_project(a: str | None, b: str | None, options: Options) -> Workspace:
    """Use the config and the truth around B, else around A, else around the working directory."""
    path_a, path_b = paths_of(a, b)

    def from_above(start: Path, what: str | None = None) -> Workspace:
        config = _config(options, start)
        has_truth = options.truth or config.truth or files.nearest(start, FOLDER_NAME)
        # A first truth file, and so the review file, never goes by the working directory.
        home = start if has_truth or start == path_a else path_b
        workspace = _open(a, b, options, config, find_truth(options.truth, config, home))
        workspace.found_above = what
        return workspace

    if _project_around(path_b, options):
        return from_above(path_b)
    if _project_around(path_a, options):
        return from_above(path_a, "run A")
    here = _project_around(Path.cwd(), options)
    if here is None or (options.truth and not options.truth.resolve().is_relative_to(here)):
        return from_above(path_b)
    try:
        workspace = from_above(Path.cwd(), "the working directory")
    except InputError as error:
        return _without_project(lambda: from_above(path_b), here, error)
    # One may well look at unrelated runs from inside a project.
    if options.truth or not truth_file_of(workspace.truth.root).exists():
        return workspace
    if not workspace.cases_with_files:
        return from_above(path_b)
    if not workspace.runs_hold_expected():
        return workspace
    # Equal ids may be chance, and must not overrule what the runs expect.
    outside = from_above(path_b)
    outside.warnings.append(
        f"{workspace.truth_origin} was not used, as the runs lie elsewhere and hold their own"
        " expected values; --truth uses it"
    )
    return outside


def name_runs(a: str | None, b: str | None, options: Options) -> tuple[str | None, str | None]:
    """Return A and B. One path may be a folder of runs, whose latest two they then are."""
    if a is None or b is not None or len(found := list_runs(Path(a), options)) < 2:
        return a, b
    if doubt := doubt_about_order(found):
        one, other = (shlex.quote(str(run)) for run in found[-2:])
        raise InputError(
            doubt,
            f"Name the baseline and then the candidate, as in `evaltui compare {one} {other}` or"
            f" `evaltui compare {other} {one}`. `evaltui gate` takes them in the same way.",
            a,
        )
    return str(found[-2]), str(found[-1])


def open_runs(a: str | None, b: str | None, given: Given, truth: Truth) -> list[RawRun]:
    """Return what the paths hold, unmapped: two runs, or one. Raises InputError otherwise."""
    names = [name for name in (a, b) if name is not None]
    found = open_paths(names, given, truth)
    if a and len(found[0]) == 2 and b in (None, a):
        return found[0]
    for named, runs in zip(names, found, strict=True):
        if len(runs) > 1:
            raise choose_a_run(named, [one.info.name for one in runs], "A and B" if a else "one")
    if b is None:
        remedy = (
            "Name a second, a folder of runs, two of its columns (FILE#old FILE#new) or two sets of"
            f" its rows (FILE#trial=0 FILE#trial=1). `evaltui review {a}` opens it alone."
        )
        raise InputError("this is one run", remedy, names[0])
    return [runs[0] for runs in found]


def list_runs(folder: Path, options: Options) -> list[Path]:
    """Return the runs in a folder, oldest first: by `created` if all have it, else by name."""
    if not folder.is_dir() or (folder / OUTPUTS).exists():
        return []
    entries = [p for p in folder.iterdir() if not files.is_stray(p.name) and p.name != FOLDER_NAME]
    if truth := options.truth or _written_config(options, folder).truth:
        own = {truth_file_of(truth).resolve(), corrections_folder(truth.absolute()).resolve()}
        entries = [entry for entry in entries if entry.resolve() not in own]
    runs = [p for p in entries if (p / OUTPUTS).exists() or (p / DETAILS).exists()] or [
        p
        for p in entries
        if not p.name.startswith("evaltui-")
        and (p.is_dir() or files.suffix(p) in (*TABLE_SUFFIXES, ".eval"))
        and not (p.suffix in (".shards", ".corrections") or (p.is_file() and is_named_as_truth(p)))
    ]
    runs = runs or [p for p in entries if files.suffix(p) in BINARY_SUFFIXES]
    names = set(map(_name_without_suffix, runs))
    if len(names) < len(runs):  # one export in two formats
        return []
    runs.sort(key=lambda run: natural_key(run.name))
    times = {run: _created(run) for run in runs}
    return sorted(runs, key=lambda run: times[run] or 0) if all(times.values()) else runs


def runs_in_file(path: Path) -> list[str]:
    """Return a name for each run of a log. Any other file is one run."""
    (runs,) = open_paths([str(path)], Given({}), Truth(path / FOLDER_NAME))
    return [f"{path}#{number}" for number in range(1, len(runs) + 1)] if runs[1:] else [str(path)]


def doubt_about_order(runs: list[Path]) -> str | None:
    """Say why the order of `list_runs` may not be that of time, or return None."""
    times = list(map(_created, runs))
    for (older, made), (newer, made_next) in pairwise(zip(runs, times, strict=True)):
        is_dated = all(times) and made != made_next
        if not (
            is_dated or _are_numbered(_name_without_suffix(older), _name_without_suffix(newer))
        ):
            return (
                f"nothing says whether {older.name} or {newer.name} is newer: neither a"
                f' "created" in every {DETAILS}, nor a version or a date in their names'
            )
    return None


def find_truth(given: Path | None, config: Config, run: Path) -> Truth:
    """Return the named or nearest truth, or else an empty one where it would be made."""
    if named := given or config.truth:
        if truth_file_of(named).is_file():
            return TruthFile(named, config.truth_path, config.truth_case, config.truth_check)
        if not named.is_dir():
            origin = "after --truth" if given else f"under truth in {config.path}"
            raise InputError(
                "no such ground-truth folder or file", f"Check the path {origin}.", str(named)
            )
        return Truth(named, config.truth_path)
    if found := files.nearest(run, FOLDER_NAME):
        return Truth(Path(files.shown(found)), config.truth_path)
    home = run.resolve().parent
    if run.name == OUTPUTS:
        home = home.parent
    if config.path and config.path.resolve().parent in run.resolve().parents:
        home = config.path.parent
    elif home.name == "runs":
        home = home.parent
    return Truth(Path(files.shown(home / FOLDER_NAME)), config.truth_path)


def config_place(a: Path, b: Path, options: Options) -> Path:
    """Return where the runs' config is, or where a new one would be found."""
    folders = (_project_around(start, options) for start in (b, a, Path.cwd()))
    folder = next(filter(None, folders), Path())
    return options.config or Path(files.shown(folder / FILE_NAME))


def _without_project(reopen: Callable[[], Workspace], here: Path, why: InputError) -> Workspace:
    """Open the runs again, and say that the working directory's project did not fit them."""
    note = f"the project in {here} was tried, and not used: {str(why).splitlines()[0]}"
    try:
        workspace = reopen()
    except InputError as error:
        if error.cause == why.cause:
            raise
        raise InputError(error.cause, f"{error.remedy}\nAlso, {note}", error.where) from None
    workspace.warnings.append(note)
    return workspace


def _project_around(start: Path, options: Options) -> Path | None:
    """Return the nearest folder with a ground_truth/, or a config unless one was named."""
    names = [] if options.config else [FILE_NAME]
    found = (files.nearest(start, name) for name in (*names, FOLDER_NAME))
    return next((path.parent for path in found if path), None)


def _config(options: Options, start: Path) -> Config:
    """Return the written config, with what the command's flags override."""
    config = _written_config(options, start)
    if options.prevalence is not None:
        config = replace(config, prevalence=options.prevalence)
    if options.truth_path is not None:
        config = replace(config, truth_path=options.truth_path)
    return config


def _written_config(options: Options, start: Path) -> Config:
    if options.config and options.config_text is not None:
        return parse_config(options.config, options.config_text)
    return find_config(options.config, start)


def _open(
    a: str | None, b: str | None, options: Options, config: Config, truth: Truth
) -> Workspace:
    given = Given.of(config.mapping | options.mapping, [one.name for one in config.grades])
    raw = open_runs(a, b, given, truth)
    if isinstance(truth, TruthFile):
        truth.pair_with(RunIds.of(raw, given.keys, given.case_pattern))
    runs = _index(raw, given, options.mapping, truth)
    run_a, run_b = None if a is None else runs[0], runs[-1]
    grading = Grading([run.grades for run in runs], config.grades)
    for run in runs:
        run.grading = grading
    run_b.warnings += grading.warnings(given.grades or ())
    if run_a:
        pair_runs(run_a, run_b, truth)
        run_b.share_index(run_a)
    if isinstance(truth, TruthFile):
        truth.fit_to(runs)
    of_a = [reruns.open_rerun(path, raw[0], runs[0], given, truth) for path in options.reruns_a]
    of_b = [reruns.open_rerun(path, raw[-1], run_b, given, truth) for path in options.reruns_b]
    if run_a:
        reruns.refuse_repeated(run_a, run_b, of_a + of_b)
        of_a = reruns.without_copies(of_a, run_a, [run_b, *of_b])
        of_b = reruns.without_copies(of_b, run_b, [run_a, *of_a])
    elif of_a or of_b:
        raise InputError("reruns tell chance from a change, so they need two runs", "Name A and B.")
    comparator_set = open_comparators(config.path_settings, options.plugins)
    if options.plugins and comparator_set is None:
        run_b.warnings.append('--plugin has no effect, as no [[rule]] has a compare = "NAME"')
    return Workspace(run_a, run_b, truth, config, comparator_set, of_a, of_b)


def _index(raw: list[RawRun], given: Given, flags: GivenMapping, truth: Truth) -> list[Run]:
    """Settle which key holds what, and index each run by case."""
    read_case_files(raw, given.keys, truth)
    rows = [RunRows(one.tables, one.fixed_keys, one.own_keys) for one in raw if one.tables]
    inferred = infer_layouts(rows, truth, given) if rows else []
    if given.grades is not None:
        pick_grades(raw, inferred, given.grades)
    layouts = [inferred.pop(0) if one.tables else RowLayout({}) for one in raw]
    runs = [Run(*both, truth, given.case_pattern) for both in zip(raw, layouts, strict=True)]
    runs[-1].warnings += unused_key_warnings(flags, layouts, "--map")
    if "output" in given.keys and "output" not in flags and all(one.case_files for one in raw):
        runs[-1].warnings += unused_key_warnings(
            {"output": given.keys["output"]}, layouts, "the config's"
        )
    if given.case_pattern and not any(run.meets_pattern for run in runs):
        example = min(runs[-1].cases).case
        runs[-1].warnings.append(f"case_pattern has no effect: it matches no id, such as {example}")
    return runs


def _resolved(run: str) -> tuple[Path, str | None]:
    path, column = split_run_name(run)
    return path.resolve(), column


def _name_apart(a: Run, b: Run) -> None:
    """Give two runs of one name their folders' names, or else A and B."""
    if a.info.name == b.info.name:
        folders = [split_run_name(run.info.path)[0].resolve().parent.name for run in (a, b)]
        names = folders if folders[0] != folders[1] else ["A", "B"]
        a.info, b.info = replace(a.info, name=names[0]), replace(b.info, name=names[1])


def _nothing_to_judge_by(workspace: Workspace, proposals: list[Proposal]) -> InputError:
    path = workspace.b.info.path
    remedy = (
        f"To label them, run `evaltui review {shlex.quote(path)}` in a terminal. Or give"
        " --truth PATH, or name the run's own keys: --map expected=KEY or --map grade=KEY."
    )
    return UnclearMappingError(
        f"there is no ground truth and no grade for its {count(len(workspace.keys), 'case')}",
        "\n".join([remedy, *(f"It seems that {one}" for one in proposals)]),
        path,
    ).proposing(proposals)


def _are_numbered(one: str, other: str) -> bool:
    """Tell whether they first differ in a number, as v9 and v10 do, but not 7b and 13b."""
    parts = zip_longest(*(_NAME_PART.findall(name) for name in (one, other)), fillvalue="")
    first = next((pair for pair in parts if pair[0] != pair[1]), ("", ""))
    return all(part.isdecimal() for part in first)


def _name_without_suffix(run: Path) -> str:
    return run.name if run.is_dir() else files.stem(run)


def _created(run: Path) -> float | None:
    details = files.read_json(run / DETAILS) if (run / DETAILS).is_file() else None
    try:
        moment = datetime.fromisoformat(details["created"])  # type: ignore[index]
    except (TypeError, KeyError, ValueError):
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()

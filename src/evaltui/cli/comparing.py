"""compare, gate, demo, history and init."""

import gc
import os
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evaltui.cli.options import (
    PATH,
    REPORT_FORMATS,
    no_cache_flag,
    report_flags,
    report_options,
    workspace_options,
)
from evaltui.cli.output import choose_format, progress_bar, say, warn, write, write_lines
from evaltui.model.errors import InputError
from evaltui.model.options import Options

if TYPE_CHECKING:
    from evaltui.comparison.gate import Policy
    from evaltui.review.session import Review
    from evaltui.views.document import Document

_DEMO_RUNS = ("v12", "v13")
_KINDS = ("never-right", "flaky", "broke", "all-agree", "always-right")
_RANKING_FORMATS = ("tui", "text", "json", "markdown", "csv", "html")
_MODULES = {"json": "json_report", "csv": "csv_report"}
_ANY_FORMAT = click.option(
    "--format", "form", type=click.Choice(["tui", *REPORT_FORMATS], case_sensitive=False),
    help="[default: tui on a terminal, else text]",
)  # fmt: skip
_ASK = click.option(
    "--ask/--no-ask", default=None,
    help="Choose on a screen which key holds what. [default: on a terminal, when needed]",
)  # fmt: skip


def _keep_numpy_to_one_thread() -> None:
    """Start no threads: the matrices are small, and a process with threads must not fork."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def load(
    a: str | None,
    b: str | None,
    options: Options,
    form: str | None = None,
    *,
    include_same: bool = False,
    with_pending: bool = False,
) -> "Review":
    """Open a review for a command that prints and exits, and print its warnings."""
    gc.disable()  # loading makes millions of objects and next to no cycles
    _keep_numpy_to_one_thread()
    from evaltui.engine.memory import Printed
    from evaltui.review.opening import open_review

    listed = Printed.ALL if include_same else Printed.MOVED
    with progress_bar("scoring") as progress:
        review = open_review(
            a,
            b,
            options,
            progress=progress,
            may_start_workers=True,
            with_pending=with_pending,
            printed=listed if form in ("json", "csv") else Printed.NONE,
            shows_diffs=form in ("text", "markdown", "html", "junit"),
        )
    gc.freeze()  # spares the last collection, at exit
    warn(review.warnings)
    return review


def _document(
    review: "Review", include_same: bool, case: str | None, gate: "Policy | None" = None
) -> "Document":
    from evaltui.views.document import Document

    only = review.workspace.find(case) if case else None
    return Document(review, include_same=include_same, gate=gate, only=only)


def _print(document: "Document", form: str) -> None:
    module = import_module(f"evaltui.reports.{_MODULES.get(form, form)}")
    (write_lines if form == "text" else write)(module.render(document))


def _compare(
    a: str | None,
    b: str | None,
    options: Options,
    form: str | None,
    include_same: bool,
    ask: bool | None = None,
    case: str | None = None,
) -> None:
    if ask and form not in (None, "tui"):
        raise InputError("--ask opens a screen", "Leave out --format.")
    if case and (ask or form == "tui"):
        raise InputError("--case prints a report", "On the screen, / finds a case.")
    if (form := choose_format("tui" if ask else form or ("text" if case else None))) == "tui":
        from evaltui.cli.screen import show_comparison

        show_comparison(a, b, options, include_same, ask)
    else:
        review = load(a, b, options, form, include_same=include_same)
        _print(_document(review, include_same, case), form)


@click.command()
@report_options
@click.argument("more", nargs=-1)
@_ANY_FORMAT
@_ASK
@workspace_options
def compare(
    a: str,
    b: str | None,
    more: tuple[str, ...],
    options: Options,
    form: str | None,
    include_same: bool,
    ask: bool | None,
    case: str | None,
) -> None:
    """Show what moved from baseline A to candidate B.

    A run is a folder, a file of results or a framework's log. Give one folder of runs alone to
    compare its newest two. With more than two, it ranks them as `evaltui history` does.
    """
    if not (b and more):
        _compare(a, b, options, form, include_same, ask, case)
    elif form in (None, *_RANKING_FORMATS) and not (options.reruns_a or options.reruns_b):
        _rank([a, b, *more], options, form, include_same, case)
    else:
        raise InputError("reruns, a brief and JUnit are for two runs", "Name only A and B.")


@click.command(name="review")
@click.argument("run")
@report_flags
@_ANY_FORMAT
@_ASK
@workspace_options
def review_command(
    run: str,
    options: Options,
    form: str | None,
    include_same: bool,
    ask: bool | None,
    case: str | None,
) -> None:
    """Show how one run did against the ground truth, with no baseline.

    The run is a folder, a file of results, FILE#NAME or a framework's log. Its harness's grades
    will do in place of ground truth. With neither, it opens for you to label it.
    """
    _compare(None, run, options, form, include_same, ask, case)


@click.command()
@report_options
@click.option(
    "--fail-on",
    metavar="STATUS,...",
    help="Statuses, `worse`, `blind` and `significant`."
    " [default: regressed,error,removed,worse,blind]",
)
@click.option(
    "--format", "form", type=click.Choice(REPORT_FORMATS, case_sensitive=False), default="text"
)
@workspace_options
def gate(
    a: str,
    b: str | None,
    options: Options,
    form: str,
    include_same: bool,
    fail_on: str | None,
    case: str | None,
) -> None:
    """Exit 1 if B is worse, has a regression that nobody excused, or cannot be judged."""
    from evaltui.comparison.gate import read_fail_on

    chosen = None if fail_on is None else read_fail_on(fail_on.split(","), "--fail-on")
    if chosen is not None and not chosen:
        raise InputError("names no status", "Give one, such as regressed.", "--fail-on")
    review = load(a, b, options, form, include_same=include_same)
    policy = review.workspace.config.policy
    if chosen:
        policy = replace(policy, fail_on=chosen)
    document = _document(review, include_same, case, policy)
    verdict = document.gate
    warn(verdict.warnings)
    _print(document, form)
    if form != "text":
        say("\n".join([verdict.verdict, *verdict.reasons(most_cases=15), *verdict.next_lines]))
    if not verdict.result.passed:
        raise click.exceptions.Exit(1)


@click.command()
@_ANY_FORMAT
@no_cache_flag
def demo(form: str | None, no_cache: bool) -> None:
    """Compare two invented sample runs, on a scratch copy."""
    import shutil
    import tempfile

    package = Path(__file__).parents[1]
    samples = package / "samples" if (package / "samples").is_dir() else package.parents[1]
    scratch = Path(tempfile.mkdtemp(prefix="evaltui-demo-"))
    for folder in ("sample_runs", "ground_truth"):
        shutil.copytree(samples / folder, scratch / folder, copy_function=shutil.copyfile)
    shutil.copyfile(samples / "evaltui.toml", scratch / "evaltui.toml")
    os.chdir(scratch)
    a, b = (f"sample_runs/{name}" for name in _DEMO_RUNS)
    _compare(a, b, Options(cache=not no_cache), form, include_same=False)
    say(f"The scratch copy is in {scratch}")


@click.command()
@click.argument("runs", metavar="RUNS...", nargs=-1, required=True)
@click.option("--sort", metavar="COLUMN", help="Sort the runs by a column, or by `time`.")
@click.option("--only", type=click.Choice(_KINDS, case_sensitive=False), help="List these cases.")
@click.option("--all", "include_same", is_flag=True, help="List every case, and every column.")
@click.option("--case", metavar="CHECK/CASE", help="Show one case in all the runs.")
@click.option("--format", "form", type=click.Choice(_RANKING_FORMATS, case_sensitive=False))
@workspace_options
def history(
    runs: tuple[str, ...],
    options: Options,
    form: str | None,
    include_same: bool,
    case: str | None,
    sort: str | None,
    only: str | None,
) -> None:
    """Rank many runs, and find the cases that are hard for all of them.

    Give a folder of runs, or several runs, oldest first.
    """
    _rank(runs, options, form, include_same, case, sort, only)


def _rank(
    runs: Sequence[str],
    options: Options,
    form: str | None,
    include_same: bool,
    case: str | None,
    sort: str | None = None,
    only: str | None = None,
) -> None:
    from evaltui.comparison.grid import Kind
    from evaltui.engine.history import read_history
    from evaltui.reports import history as report
    from evaltui.views.ranking import RankingDocument

    form = choose_format(form or ("text" if case or sort or only else None))
    _keep_numpy_to_one_thread()
    named = runs if runs[1:] else Path(runs[0])
    gc.disable()  # loading makes millions of objects and next to no cycles
    with progress_bar("scoring runs") as progress:
        found = read_history(named, options, progress, may_fork=True)
    gc.freeze()
    warn(found.warnings)
    if form == "tui":
        from evaltui.cli.screen import show_history

        gc.enable()
        show_history(found, lambda: read_history(named, options))
        return
    kind = Kind(only.replace("-", " ")) if only else None
    request = report.Request(sort, kind, include_same, found.find(case) if case else None)
    if form == "text":
        write_lines(list(report.as_lines(RankingDocument(found), request)))
    else:
        write(report.FORMATS[form](RankingDocument(found), request))


@click.command()
@click.argument("a")
@click.argument("b", required=False)
@click.option("--out", type=PATH, metavar="FILE", help="[default: evaltui.toml]")
@click.option("--ask/--no-ask", default=None, help="Use the screen. [default: on a terminal]")
@workspace_options
def init(a: str, b: str | None, options: Options, out: Path | None, ask: bool | None) -> None:
    """Write an evaltui.toml with the key mapping and the inferred field rules.

    On a terminal, you choose the keys on a screen, and then the comparison opens.
    """
    if ask is not False and choose_format("tui" if ask else None) == "tui":
        from evaltui.cli.screen import ask_mapping, show_review

        if chosen := ask_mapping(a, b, options, out):
            show_review(a, b, chosen, include_same=False)
    else:
        _write_starter(a, b, options, out)


def _write_starter(a: str, b: str | None, options: Options, named: Path | None) -> None:
    from evaltui.engine.diagnose import propose_settings
    from evaltui.engine.drafting import starter_config
    from evaltui.engine.locate import open_workspace
    from evaltui.sources.runs.opening import split_run_name
    from evaltui.storage.config_file import change_config

    out = named or Path("evaltui.toml")
    if out.exists():
        raise InputError("this file exists", "Move it away, or pass --out.", str(out))
    workspace = open_workspace(a, b, options)
    warn([*workspace.warnings, *map(str, propose_settings(workspace))])
    text = starter_config(workspace, out.parent)
    change_config(out, lambda _: text, is_named=named is not None).save()
    say(f"Wrote {out}: {workspace.b.layout}; {workspace.pairing}.")
    if out.resolve().parent not in split_run_name(workspace.b.info.path)[0].resolve().parents:
        say(f"It is not above run B, so pass --config {out} to use it.")


COMMANDS = (compare, review_command, gate, demo, history, init)

"""The options that every command on two runs shares."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce, wraps
from pathlib import Path
from typing import Any

import click

from evaltui.model.options import (
    CASE_PATTERN,
    DETAIL_ROLES,
    GRADE_ROLE,
    ROLES,
    ROWS,
    GivenMapping,
    Options,
)

PATH = click.Path(path_type=Path)
REPORT_FORMATS = ("text", "json", "markdown", "brief", "html", "junit", "csv")

Command = Callable[..., None]


def _read_mapping(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> GivenMapping:
    mapping: GivenMapping = {}
    roles = (*ROLES, GRADE_ROLE, *DETAIL_ROLES, CASE_PATTERN, ROWS)
    for pair in pairs:
        written, equals, key = pair.partition("=")
        role = written.strip().lower()
        if role == GRADE_ROLE and equals:  # `grade=` alone means none
            mapping[role] = [*mapping.get(role, ()), *([key] if key else [])]
        elif role in roles and key:
            mapping[role] = key
        else:
            raise click.BadParameter(f"write ROLE=KEY, where ROLE is one of {', '.join(roles)}")
    return mapping


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Return one decorator that does what these do, when they are written above one another."""
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


no_cache_flag = click.option(
    "--no-cache", is_flag=True, help="Score every case anew, and keep nothing in the cache folder."
)
_workspace_flags = together(
    click.option(
        "--truth",
        type=PATH,
        metavar="PATH",
        help="A folder or one file. [default: the nearest ground_truth/ above B]",
    ),
    click.option(
        "--truth-path",
        metavar="POINTER",
        help="Where the expected value lies in each truth file or row, as in /label.",
    ),
    click.option(
        "--config", type=PATH, metavar="FILE", help="[default: the nearest evaltui.toml above B]"
    ),
    click.option(
        "--review",
        type=PATH,
        metavar="FILE",
        help="[default: evaltui-review.jsonl beside the ground truth]",
    ),
    click.option(
        "--map",
        "mapping",
        multiple=True,
        metavar="ROLE=KEY",
        callback=_read_mapping,
        help="Which key holds what, as in --map output=llm.raw. Repeat grade=KEY for several.",
    ),
    click.option(
        "--plugin",
        "plugins",
        type=PATH,
        multiple=True,
        metavar="FILE",
        help="A Python file of comparators, for the config's rules to name.",
    ),
    no_cache_flag,
)


report_flags = together(
    click.option(
        "--all",
        "include_same",
        is_flag=True,
        help="List the cases that are the same, or right, too. In text, list everything.",
    ),
    click.option("--case", metavar="CHECK/CASE", help="Give this one case, whole."),
    click.option(
        "--prevalence",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        metavar="P",
        help="The real rate of true, to re-weight precision.",
    ),
)
rerun_flags = together(
    click.option(
        "--rerun-a",
        "reruns_a",
        multiple=True,
        metavar="RUN",
        help="Another run of A's model and prompt, which shows what chance does. May be repeated.",
    ),
    click.option("--rerun-b", "reruns_b", multiple=True, metavar="RUN", help="The same for B."),
)
report_options = together(
    click.argument("a"), click.argument("b", required=False), rerun_flags, report_flags
)
two_runs = together(click.argument("a"), click.argument("b"))


def workspace_options(command: Command) -> Command:
    """Add the flags that open runs, and hand them to the command as one `options`."""

    @wraps(command)
    def with_options(
        truth: Path | None,
        truth_path: str | None,
        config: Path | None,
        review: Path | None,
        mapping: GivenMapping,
        plugins: tuple[Path, ...],
        no_cache: bool,
        **rest: Any,
    ) -> None:
        prevalence = rest.pop("prevalence", None)
        reruns = rest.pop("reruns_a", ()), rest.pop("reruns_b", ())
        options = Options(truth, config, review, mapping, prevalence, plugins, truth_path, *reruns)
        command(options=replace(options, cache=not no_cache), **rest)

    return _workspace_flags(with_options)


def one_or_two_runs(command: Command) -> Command:
    """Add the runs as `a` and `b`. Given one, there is no baseline, and `a` is None."""

    @wraps(command)
    def with_runs(runs: tuple[str, ...], **rest: Any) -> None:
        if len(runs) > 2:
            raise click.UsageError(f"give one run or two, and not {len(runs)}")
        command(a=runs[0] if runs[1:] else None, b=runs[-1], **rest)

    return click.argument("runs", nargs=-1, required=True, metavar="[A] B")(with_runs)


def runs_word(a: str | None) -> str:
    """Return what stands for the runs in a command that a message suggests."""
    return "RUN" if a is None else "A B"


def check_run_letters(a: str | None, *letters: str | None) -> None:
    """Raise UsageError if a flag names run A, and there is only one run."""
    if a is None and "a" in letters:
        raise click.UsageError("one run is given, and its letter in these flags is b")

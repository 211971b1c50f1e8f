"""mark, accept, correct and corrections: the screen's triage, for scripts."""

from typing import TYPE_CHECKING

import click

from evaltui.cli.comparing import load
from evaltui.cli.options import (
    check_run_letters,
    one_or_two_runs,
    rerun_flags,
    runs_word,
    two_runs,
    workspace_options,
)
from evaltui.cli.output import say, warn, write, write_plain
from evaltui.model.options import Options

if TYPE_CHECKING:
    from evaltui.review.session import Review

_CASE = click.argument("name", metavar="CHECK/CASE")


def _open(
    a: str | None, b: str, options: Options, *names: str, with_pending: bool = False
) -> "Review":
    """Open a review in which only the named cases are scored."""
    from evaltui.review.opening import open_review

    review = open_review(a, b, options, with_pending=with_pending, only=names)
    warn(review.warnings)
    return review


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="[A] B [CHECK/CASE]")
@click.option(
    "--as",
    "word",
    required=True,
    type=click.Choice(["real", "noise", "waived"], case_sensitive=False),
)
@click.option(
    "--path", "pattern", metavar="PATTERN", help="In place of a case: the causes at this path."
)
@click.option("--reason", metavar="TEXT", help="With --path: only the cause with this reason.")
@click.option("--note", default="", metavar="TEXT")
@workspace_options
def mark(
    names: tuple[str, ...],
    options: Options,
    word: str,
    pattern: str | None,
    reason: str | None,
    note: str,
) -> None:
    """Decide a moved case, or with --path a whole cause. Given one run, what is not right."""
    runs = names[:-1] if pattern is None else names
    if len(runs) not in (1, 2) or (reason and pattern is None):
        raise click.UsageError("give one run or two, and then CHECK/CASE or --path")
    a, b = runs[0] if runs[1:] else None, runs[-1]
    if pattern is None:
        review = _open(a, b, options, names[-1])
        (case,) = review.comparison.cases.values()
        review.marks.decide(case, word, note)
        what = case.key.shown
    else:
        from evaltui.comparison.causes import causes_at
        from evaltui.views.standing import size_of

        review = load(a, b, options)
        causes = causes_at(review.comparison.causes, pattern, reason)
        what = size_of(review.marks.decide_causes(causes, word, note))
    say(f"Marked {what} {word} in {review.journal.path}")


@click.command()
@two_runs
@rerun_flags
@click.option("--note", default="", metavar="TEXT", help="Why B is accepted.")
@click.option("--dry-run", is_flag=True, help="Only show what would be waived.")
@workspace_options
def accept(a: str, b: str, options: Options, note: str, dry_run: bool) -> None:
    """Waive all that is left to review, as one step to undo. A mark of real stays."""
    from evaltui.views.standing import left_over_lines, size_of, standing

    review = load(a, b, options)
    found = review.marks.left_over(review.gate().blockers)
    write_plain(left_over_lines(found, review.comparison))
    if not found:
        say("Nothing is left to waive.")
    elif dry_run:
        say(f"Would waive {size_of(found)}.")
    else:
        review.marks.log(found, "waived", note)
        say(f"Waived {size_of(found)} in {review.journal.path}; `evaltui undo A B` takes it back.")
    say("\n".join(standing(review)))


@click.command()
@one_or_two_runs
@_CASE
@click.option(
    "--path",
    "pointer",
    required=True,
    metavar="POINTER",
    help="A JSON Pointer; '' is the whole value, and /- the end of a list.",
)
@click.option(
    "--side",
    type=click.Choice(["expected", "a", "b"], case_sensitive=False),
    default="expected",
    help="Whose value the pointer leads into.",
)
@click.option(
    "--take", type=click.Choice(["a", "b"], case_sensitive=False), help="Take that run's value."
)
@click.option("--value", metavar="JSON", help="Use this value.")
@click.option("--delete", is_flag=True, help="Remove the key or item.")
@click.option(
    "--also",
    is_flag=True,
    help="Keep what is expected, and accept B's value too; or that of --take or --value.",
)
@click.option(
    "--write",
    "at_once",
    is_flag=True,
    help="Write this case's corrections now, instead of leaving them pending.",
)
@workspace_options
def correct(
    a: str | None,
    b: str,
    name: str,
    options: Options,
    pointer: str,
    side: str,
    take: str | None,
    value: str | None,
    delete: bool,
    also: bool,
    at_once: bool,
) -> None:
    """Correct a case's ground truth."""
    from evaltui.review.edit_requests import requested_edit
    from evaltui.views.changes import FIRST_FILE, correction_preview

    check_run_letters(a, side, take)
    given = [take is not None, value is not None, delete].count(True)
    if also and delete:
        raise click.UsageError("--also adds a right answer, so it cannot go with --delete")
    if given > 1 or not (given or also):
        raise click.UsageError("give exactly one of --take, --value and --delete, or --also")
    review = _open(a, b, options, name, with_pending=True)
    (key,) = review.comparison.cases
    detail = review.detail(key)
    review.correct(detail, requested_edit(detail, pointer, side, take, value, also=also))
    pending = review.corrections.of(key)
    say("\n".join(correction_preview(pending)))
    if at_once:
        review.write([pending])
    say(
        "Written."
        if at_once
        else f"Pending. Write it with `evaltui corrections {runs_word(a)} --write`."
    )
    if review.workspace.a_is_reference:
        warn([FIRST_FILE])


@click.command()
@one_or_two_runs
@click.option("--write", "action", flag_value="write", help="Write them to the ground truth.")
@click.option(
    "--patch", "action", flag_value="patch", help="Print them as a patch for `git apply`."
)
@click.option(
    "--discard",
    "action",
    flag_value="discard",
    help="Drop the conflicts or, if there is none, all.",
)
@workspace_options
def corrections(a: str | None, b: str, options: Options, action: str | None) -> None:
    """List the pending corrections, or write, export or drop them."""
    from evaltui.review.patch import make_patch
    from evaltui.review.pending import conflict_error
    from evaltui.views.changes import correction_preview, dropped, wrote

    review = _open(a, b, options)
    review.log_applied()
    if action == "write":
        say(f"{wrote(review.write())}.")
    elif action == "discard":
        say(f"{dropped(review.discard())}.")
    elif not (pending := review.corrections.pending()):
        say("No correction is pending.")
    elif action == "patch":
        write([make_patch(pending, review.workspace.truth)])
    else:
        write_plain(line for one in pending for line in correction_preview(one))
    if action in ("write", "patch"):
        held = [one for one in review.corrections.pending() if one.conflicts]
        if held:
            raise conflict_error(held)


@click.command()
@one_or_two_runs
@click.option("--redo", is_flag=True, help="Bring back what was last undone.")
@workspace_options
def undo(a: str | None, b: str, options: Options, redo: bool) -> None:
    """Take back your latest decision, correction, write or rule."""
    review = _open(a, b, options)
    what, _ = review.redo() if redo else review.undo()
    say(f"Redid {what}" if redo else f"Undid {what}")


COMMANDS = (mark, accept, correct, corrections, undo)

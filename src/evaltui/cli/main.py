"""The entry point, and how every command ends."""

import os
import sys
from typing import NoReturn

import click

from evaltui.cli import comparing, judging, reviewing, running
from evaltui.cli.output import say
from evaltui.model.errors import InputError, describe

BAD_INPUT = 2
CRASH = 70
INTERRUPTED = 130
CLOSED_PIPE = 141


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="evaltui", prog_name="evaltui")
def cli() -> None:
    """Review LLM eval runs: what moved, and is it noise or real?

    Try `evaltui demo`. Exit status: 0 on success, 1 when a gate fails, 2 on bad input.
    """


for _command in (*comparing.COMMANDS, *reviewing.COMMANDS, *running.COMMANDS, judging.judge):
    cli.add_command(_command)


def main() -> NoReturn:
    sys.exit(_run())


def _run() -> int:
    try:
        # Not cli.main, which exits 1 on a closed pipe: that is the status of a failed gate.
        with cli.make_context("evaltui", sys.argv[1:]) as context:
            cli.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as request:
        return request.exit_code
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except (KeyboardInterrupt, click.Abort):
        say("evaltui: stopped")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except (InputError, OSError) as error:
        say(f"evaltui: {describe(error)}")
        return BAD_INPUT
    except Exception as error:
        say(_crash_report(error))
        return CRASH
    return 0


def _crash_report(error: Exception) -> str:
    """Code locations only: an exception's message may quote the user's data."""
    from traceback import extract_tb

    frames = extract_tb(error.__traceback__)[-8:]
    places = "".join(f"\n  {os.path.basename(f.filename)}:{f.lineno} in {f.name}" for f in frames)
    name = type(error).__name__
    return f"evaltui crashed with {name}. Saved decisions are safe. Please report this:{places}"

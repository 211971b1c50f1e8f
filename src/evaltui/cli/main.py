"""The entry point, and how every command ends."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

from evaltui.cli.output import say
from evaltui.model.errors import InputError, describe

_BAD_INPUT = 2
_CRASH = 70
_INTERRUPTED = 130
_CLOSED_PIPE = 141


def program() -> NoReturn:
    """Be `main` in a process of its own, which ends without taking its modules apart.

    That would be a tenth of a small comparison's time.
    """
    status: list[int] = []
    atexit.register(_end_at_once, status)  # the first to be registered is the last to run
    try:
        main()
    except SystemExit as end:
        if isinstance(end.code, int):
            status.append(end.code)
        raise


def _end_at_once(status: list[int]) -> None:
    with suppress(OSError, ValueError, AttributeError):  # Python's own ending then deals with it
        sys.stdout.flush()
        sys.stderr.flush()
        if status:
            os._exit(status[0])


def main() -> NoReturn:
    """Run the command, and exit with its status."""
    gc.set_threshold(50_000)  # or one large case would set off a hundred collections
    sys.exit(_run())


def _invoke() -> int:
    import click  # here, so that ctrl+c during the imports ends as quietly as any other

    from evaltui.cli.commands import cli

    if sys.stdout is None:
        raise InputError("standard output is closed", "Send it to a file, or to /dev/null.")
    try:
        # Not cli.main, which exits 1 on a closed pipe: that is the status of a failed gate.
        with cli.make_context("evaltui", sys.argv[1:]) as context:
            cli.invoke(context)
    except click.exceptions.Exit as request:
        return request.exit_code
    except click.ClickException as error:
        error.show()
        return _BAD_INPUT
    except click.Abort:
        raise KeyboardInterrupt from None
    sys.stdout.flush()
    return 0


def _run() -> int:
    try:
        return _invoke()
    except KeyboardInterrupt:
        say("evaltui: stopped")
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _CLOSED_PIPE
    except (InputError, OSError) as error:
        say(f"evaltui: {describe(error)}")
        return _BAD_INPUT
    except Exception as error:
        say(_crash_report(error))
        return _CRASH


def _crash_report(error: Exception) -> str:
    """Return where the code crashed, but not the message, which may quote the user's data."""
    from traceback import extract_tb

    every = extract_tb(error.__traceback__)
    package = os.path.dirname(os.path.dirname(__file__))
    frames = [f for f in every if f.filename.startswith(package) or f is every[-1]][-8:]
    places = "".join(f"\n  {os.path.basename(f.filename)}:{f.lineno} in {f.name}" for f in frames)
    name = type(error).__name__
    return f"evaltui crashed with {name}. Saved decisions are safe. Please report this:{places}"

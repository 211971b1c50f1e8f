"""Hands the terminal to the user's editor, and takes it back."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

from textual.app import SuspendNotSupported

from evaltui.model.errors import InputError
from evaltui.tui.base import BaseApp


def run_editor(app: BaseApp, draft: Path) -> None:
    fallback = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or fallback
    try:
        with app.suspend():
            problem = _run(editor, draft)
    except SuspendNotSupported:
        problem = _run(editor, draft)
    if problem:
        raise InputError(problem, "Nothing was changed. Check $EDITOR.")


def _run(editor: str, draft: Path) -> str | None:
    """What went wrong, if anything. An exception that left suspend() would hang the app."""
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: None)  # ctrl+c is the editor's
    try:
        status = subprocess.run([*shlex.split(editor), str(draft)], check=False).returncode
    except (OSError, ValueError) as error:
        return f"could not run {editor}: {error}"
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
    return f"{editor} ended with status {status}" if status else None

"""The terminal closes, or a signal comes, while the screen or the editor has it."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
from support import EVALTUI

pty = pytest.importorskip("pty")
EDITOR = """
import pathlib, signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
if sys.argv[1] != "untouched":
    pathlib.Path(sys.argv[2]).write_text("77")
print("editing", flush=True)
time.sleep(30) if sys.argv[1] == "saved-and-deaf" else sys.stdin.read()
"""


class Terminal:
    def __init__(self, master):
        self.file, self.output = os.fdopen(master, "r+b", buffering=0), b""

    def read_until(self, text):
        deadline = time.monotonic() + 60
        while text not in self.output:
            assert time.monotonic() < deadline
            if select.select([self.file], [], [], 0.1)[0]:
                self.output += self.file.read(65_536)


@contextmanager
def editing(folder, how):
    """The terminal is not the process's controlling one, so closing it sends no signal."""
    folder.one_case(1, 1, 2).write("editor.py", EDITOR)
    master, slave = pty.openpty()
    environment = os.environ | {
        "TERM": "xterm-256color",
        "TMPDIR": str(folder.root),
        "VISUAL": f"{sys.executable} editor.py {how}",
    }
    process = subprocess.Popen(
        [*EVALTUI, "compare", "a", "b"],
        cwd=folder.root,
        stdin=slave,
        stdout=slave,
        stderr=slave,
        env=environment,
        start_new_session=True,
    )
    os.close(slave)
    terminal = Terminal(master)
    try:
        terminal.read_until(b" review")
        terminal.file.write(b"E")
        terminal.read_until(b"editing")
        yield process, terminal
    finally:
        terminal.file.close()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def drafts(folder):
    return [path.read_text() for path in folder.root.glob("evaltui-*.json")]


@pytest.mark.parametrize(
    ("how", "signalled", "kept"),
    [("untouched", True, []), ("untouched", False, []), ("saved-and-deaf", True, ["77"])],
)
def test_closing_the_terminal_keeps_only_a_draft_with_work_in_it(folder, how, signalled, kept):
    with editing(folder, how) as (process, terminal):
        terminal.file.close()
        if signalled:
            process.send_signal(signal.SIGHUP)
        assert process.wait(20) == 128 + signal.SIGHUP
    assert drafts(folder) == kept
    assert not (folder.root / "evaltui-review.jsonl").exists()


def test_a_signal_ends_the_editor_too_and_names_the_draft(folder):
    with editing(folder, "saved") as (process, terminal):
        process.terminate()
        terminal.read_until(b"an unfinished edit is kept in")
        assert process.wait(20) == 128 + signal.SIGTERM
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
    assert drafts(folder) == ["77"]
    assert not (folder.root / "evaltui-review.jsonl").exists()

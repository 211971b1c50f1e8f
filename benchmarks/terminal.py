"""Times the screen in a pseudo-terminal: from the start, or a key, until the result is drawn.

Run alone, it is the yardstick: an empty Textual app with an empty Line API list. With arguments,
it is evaltui, and notes in stalls.txt each time that the screen's thread could not take a key.
"""

import asyncio
import itertools
import os
import pty
import select
import statistics
import subprocess
import sys
import time
from pathlib import Path

EMPTY_APP = [sys.executable, __file__]
WATCHED = [*EMPTY_APP, "compare", "runs/a", "runs/b"]
_QUIET = 0.15
_STALLS = "stalls.txt"
_BEAT = 0.005


class Terminal:
    """Runs a command in a pseudo-terminal of 160 by 45."""

    def __init__(self, command: list[str], folder: Path) -> None:
        from measuring import forget_cache  # not at the top, which the timed programs run too

        forget_cache()
        self._master, slave = pty.openpty()
        settings = {"TERM": "xterm-256color", "COLUMNS": "160", "LINES": "45"}
        self._seen = b""
        self._started = time.perf_counter()
        self._process = subprocess.Popen(
            command, cwd=folder, stdin=slave, stdout=slave, stderr=slave, env=os.environ | settings
        )
        self.pid, self._stalls = self._process.pid, folder / _STALLS
        os.close(slave)

    def wait_for(self, text: str) -> float:
        """Wait until the text is drawn, and return the seconds since the start."""
        while text.encode() not in self._seen:
            if not select.select([self._master], [], [], 300)[0]:
                raise TimeoutError(f"{text!r} was never drawn")
            self._seen = self._seen[-1_000:] + os.read(self._master, 1 << 16)
        return time.perf_counter() - self._started

    def longest_stall(self, *steps: tuple[str, str]) -> float:
        """Return a WATCHED screen's, in seconds. A step is keys, and a text that they lead to."""
        self._stalls.write_text("0\n")
        for keys, text in steps:
            self._seen = b""
            self.type(keys)
            self.wait_for(text)
        self.wait_until_idle()
        return max(map(float, self._stalls.read_text().split()))

    def wait_until_idle(self) -> None:
        """Wait until work in the background has ended too."""

        def ticks() -> int:
            return sum(map(int, Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]))

        before = -100
        while (now := ticks()) - before > 8:
            before = now
            time.sleep(0.4)
            self.settle()

    def settle(self) -> float:
        """Wait until there is no more output, and return when the last came."""
        last = time.perf_counter()
        while select.select([self._master], [], [], _QUIET)[0]:
            os.read(self._master, 1 << 16)
            last = time.perf_counter()
        return last

    def press(self, key: str) -> None:
        """Press a key untimed, as it may change nothing and so draw nothing."""
        os.write(self._master, key.encode())
        self.settle()

    def type(self, keys: str) -> None:
        """Send keys without waiting, so that what they draw can be waited for."""
        os.write(self._master, keys.encode())

    def key(self, key: str, times: int = 15) -> float:
        """Return the median time from the key until the screen has finished changing."""
        samples = []
        for _ in range(times):
            self.settle()
            pressed = time.perf_counter()
            os.write(self._master, key.encode())
            select.select([self._master], [], [], 60)
            samples.append(self.settle() - pressed)
        return statistics.median(samples)

    def slowest_key(self, keys: str, until: str) -> tuple[float, float]:
        """Press keys in turn until a text is drawn. Return the longest wait, and the total."""
        slowest = 0.0
        for key in itertools.cycle(keys):
            while select.select([self._master], [], [], 0.05)[0]:
                self._seen += os.read(self._master, 1 << 16)
            drawn, pressed = until.encode() in self._seen, time.perf_counter()
            os.write(self._master, key.encode())
            select.select([self._master], [], [], 60)
            slowest = max(slowest, time.perf_counter() - pressed)
            if drawn:
                break
            if pressed - self._started > 300:
                raise TimeoutError(f"{until!r} was never drawn")
        return slowest, pressed - self._started

    def close(self) -> None:
        """Kill the command."""
        self._process.kill()
        self._process.wait()
        os.close(self._master)


def _run_watched() -> None:
    from evaltui.cli.main import main
    from evaltui.tui.app import ReviewApp

    def beat(due: float) -> None:
        if (late := time.perf_counter() - due) > 2 * _BEAT:
            with open(_STALLS, "a") as stalls:
                print(late, file=stalls)
        asyncio.get_running_loop().call_later(_BEAT, beat, time.perf_counter() + _BEAT)

    ReviewApp.on_mount = lambda _: beat(time.perf_counter())
    main()


if __name__ == "__main__" and sys.argv[1:]:
    _run_watched()
elif __name__ == "__main__":
    from textual.app import App
    from textual.scroll_view import ScrollView
    from textual.strip import Strip
    from textual.widgets import Static

    class EmptyList(ScrollView):
        def render_line(self, y: int) -> Strip:
            return Strip.blank(self.size.width, self.rich_style)

    class Empty(App):
        def compose(self):
            yield from (Static("ready"), EmptyList())

        def on_key(self) -> None:
            self.query_one(EmptyList).refresh()

    Empty().run()

"""What evaltui's apps share: how keys arrive, and how a crash ends."""

import asyncio
import os
import signal
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from typing import ClassVar, NamedTuple, TypeVar

from rich.color import parse_rgb_hex
from rich.terminal_theme import TerminalTheme
from textual import events
from textual.app import App
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES

from evaltui.model.errors import InputError
from evaltui.model.signals import ending_signals

Result = TypeVar("Result")


def _palette(colours: str) -> TerminalTheme:
    """Background, foreground, red, green, yellow, blue, magenta and cyan."""
    back, fore, *hues = (parse_rgb_hex(colour) for colour in colours.split())
    return TerminalTheme(back, fore, [back, *hues, fore])


DARK = _palette("121212 e0e0e0 ff7b72 7ee787 e3b341 79c0ff d2a8ff 56d4dd")
LIGHT = _palette("e0e0e0 1f2328 b3131f 116329 7d4e00 0550ae 6e3fc4 0b6169")


_LIGHT_THEMES = frozenset(name for name, theme in BUILTIN_THEMES.items() if not theme.dark)


class Consultation(NamedTuple):
    """A question for the judge: what would be sent where, and the sending, which gives warnings."""

    announcement: str
    send: Callable[[], list[str]]


class TooEarly(Exception):
    """Raised by a key that has changed nothing yet. It is pressed again once `until` holds."""

    def __init__(self, until: Callable[[], bool]) -> None:
        self.until = until


class KeyScreen(Screen[None]):
    def on_resize(self) -> None:
        self.set_class(self.app.size.height < 9, "tiny")

    def press(self, key: str) -> bool:
        """Act on a key: a printable character or a name such as `escape`. False passes it on."""
        return False


class BaseApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS_PATH: ClassVar[str] = "style.tcss"

    def __init__(self) -> None:
        super().__init__()
        self.failure: Exception | None = None
        self._keys: deque[events.Key] = deque()
        self._awaited: Callable[[], bool] | None = None
        self._mounting: Callable[[], object] | None = None
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = DARK, LIGHT
        if "TEXTUAL_THEME" not in os.environ and os.environ.get("COLORFGBG", "").endswith(
            (";15", ";7")
        ):
            self.theme = "textual-light"

    @property
    def is_dark(self) -> bool:
        return self.theme not in _LIGHT_THEMES

    def open(self, screen: KeyScreen) -> None:
        self._mounting = self.push_screen(screen)

    async def on_event(self, event: events.Event) -> None:
        # Keys are handled here, one by one, so that what is typed ahead reaches the right screen.
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
        elif event.key == "ctrl+c":
            self.exit()
        elif event.key == "ctrl+z":
            self.action_suspend_process()
        elif event.key == "escape" and self._awaited:
            self.drop_keys()
        else:
            self._keys.append(event)
            await self._take_keys()

    async def _take_keys(self) -> None:
        if self._awaited and self._awaited():
            self._awaited = None
        while self._keys and not self._awaited:
            if mounting := self._mounting:
                self._mounting = None
                await mounting()  # type: ignore[misc]
            event = self._keys.popleft()
            key = event.character if event.is_printable and event.character else event.key
            try:
                if not (isinstance(self.screen, KeyScreen) and self.screen.press(key)):
                    await super().on_event(event)
            except TooEarly as early:
                self._keys.appendleft(event)
                self.hold_keys(early.until)

    def is_holding_keys_for(self, until: Callable[[], bool]) -> bool:
        return self._awaited is until

    def hold_keys(self, until: Callable[[], bool]) -> None:
        """Keys wait for background work, lest those meant for a dialog run as commands."""
        self._awaited = until

    def drop_keys(self) -> None:
        self._awaited = None
        self._keys.clear()
        if isinstance(self.screen, KeyScreen):
            self.screen.press("")  # takes its message away

    def in_background(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Callable[[InputError | OSError], None],
        patience: float = 0,
    ) -> None:
        """On a daemon thread, so that quitting never waits for it.

        What ends within `patience` seconds is dealt with before the next key, as if done in place.
        """
        endings: list[Callable[[], None]] = []

        def finish() -> None:
            if endings:
                endings.pop()()
                self.call_later(self._take_keys)

        def run() -> None:
            try:
                result = work()
            except (InputError, OSError) as error:
                endings.append(partial(failed, error))
            except Exception as error:
                endings.append(partial(self.give_up, error))
            else:
                endings.append(partial(done, result))
            has_ended.set()
            self.hand_over(finish)

        has_ended = Event()
        Thread(target=run, daemon=True).start()
        if patience and has_ended.wait(patience):
            finish()

    def hand_over(self, callback: Callable[..., object], *arguments: object) -> None:
        """From any thread, have the app call this."""
        with suppress(RuntimeError):  # the app has closed
            self.call_later(callback, *arguments)

    def give_up(self, error: Exception) -> None:
        self.failure = self.failure or error
        self.exit(return_code=1)

    def _handle_exception(self, error: Exception) -> None:
        self.failure = self.failure or error
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """Textual's traceback shows local variables, which hold the user's text."""

    def run_to_end(self) -> None:
        """Run, and once the terminal is restored, raise whatever went wrong."""
        received: list[int] = []

        def stop(number: int, _: object) -> None:
            received.append(number)
            with suppress(RuntimeError):  # the app has closed
                asyncio.get_running_loop().call_soon_threadsafe(self.exit)

        before = {number: signal.signal(number, stop) for number in ending_signals()}
        try:
            self.run()
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
        if received:
            raise SystemExit(128 + received[0])
        if self.failure:
            raise self.failure

"""What evaltui's apps share: how keys arrive, and how a crash ends."""

import asyncio
import os
import signal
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
        if isinstance(event, events.Key) and not event.is_forwarded:
            if event.key == "ctrl+c":
                self.exit()
                return
            if event.key == "ctrl+z":
                self.action_suspend_process()
                return
            if mounting := self._mounting:
                self._mounting = None
                await mounting()  # type: ignore[misc]
            key = event.character if event.is_printable and event.character else event.key
            if isinstance(self.screen, KeyScreen) and self.screen.press(key):
                return
        await super().on_event(event)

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

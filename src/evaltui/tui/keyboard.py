"""How keys reach a screen: one by one, in order, and never before it is ready for them."""

from collections import deque
from collections.abc import Callable

from textual import events
from textual.app import App
from textual.screen import Screen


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


class KeyApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self._keys: deque[events.Key] = deque()
        self._awaited: Callable[[], bool] | None = None
        self._mounting: Callable[[], object] | None = None

    def open(self, screen: KeyScreen) -> None:
        self._mounting = self.push_screen(screen)

    async def on_event(self, event: events.Event) -> None:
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
            await self.take_keys()

    async def take_keys(self) -> None:
        """Call when what they wait for may have happened."""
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

"""Drives the screen by its keys and reads it back as text."""

import asyncio
import re

from textual.events import Key

from evaltui.cli.screen import review_app
from evaltui.model.options import Options
from evaltui.tui.review_screen import ReviewScreen


def _needs_layout(node):
    return getattr(node, "_layout_required", False)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def cursor_row(self):
        return next(line for line in self.lines if line.startswith(">"))

    @property
    def tabs(self):
        return next(line for line in self.lines if line.startswith("─"))

    async def press(self, *keys):
        """Press the keys, and wait for the case or the list that they lead to."""
        await self.type(*keys)
        await self.until(lambda: not re.search("scoring this case|Searching…|Listing…", self.text))

    async def type(self, *keys):
        """Press the keys, and wait only until each is drawn. `Pilot.press` sleeps for each."""
        for key in keys:
            self.app.post_message(Key(key, " " if key == "space" else None))
            await self._settle()

    async def _settle(self):
        """Wait until no message is left, and any background work has ended or is blocked."""
        while not self.app._exit:
            await self.pilot.pause(None if self.app.workers else 0)
            nodes = [self.app, *self.app.screen.walk_children(with_self=True)]
            if not any(node.message_queue_size or _needs_layout(node) for node in nodes):
                return

    async def until(self, condition):
        for _ in range(1_000):
            await self._settle()
            if condition():
                return
            assert self.app.failure is None
            await asyncio.sleep(0.02)
        raise AssertionError(f"never happened:\n{self.text}")

    async def loaded(self):
        await self.until(
            lambda: isinstance(self.app.screen, ReviewScreen) and " review" in self.lines[0]
        )
        await self.until(lambda: not self.app.state.review.is_loading)
        await self.press()

    async def sees(self, text):
        await self.until(lambda: text in self.text)


def run_app(app, steps, size=(80, 24)):
    async def session():
        async with app.run_test(size=size) as pilot:
            await steps(Driver(pilot))

    asyncio.run(session())
    assert app.failure is None


def drive(folder, size=(80, 24)):
    """Decorates the steps, and runs them at once on the folder's comparison."""

    def run(steps):
        async def when_loaded(screen):
            await screen.loaded()
            await steps(screen)

        run_app(review_app(*folder.paths, Options()), when_loaded, size)

    return run

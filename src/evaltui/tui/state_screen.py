"""A screen that draws one state, and carries out what that replies to a key."""

from functools import partial
from typing import Any

from evaltui.model.errors import InputError, describe
from evaltui.tui.actions import bindings
from evaltui.tui.base import BaseApp
from evaltui.tui.dialogs import screen_for
from evaltui.tui.keyboard import KeyScreen
from evaltui.tui.keymap import Keymap, Scope
from evaltui.tui.state.replies import Dialog, Handler, Job, Notice

_PATIENCE = 0.1  # seconds for which a key waits for its result, before the screen is drawn


class StateScreen(KeyScreen):
    """Shows notices and dialogs, and does slow work on a thread."""

    def __init__(self, app: BaseApp, keys: Keymap, scope: Scope) -> None:
        super().__init__()
        self._app, self._keys = app, keys
        self.notice: Notice | None = None
        self._is_busy = False
        self.use_bindings(bindings(keys, scope))

    def redraw(self) -> None:
        """Draw the state, which may have changed."""
        raise NotImplementedError

    def run(self, handler: Handler) -> None:
        """Do what a key asks for, or say why it cannot be done."""
        try:
            reply = handler()
        except (InputError, OSError) as error:
            reply = Notice(describe(error), "red")
        if isinstance(reply, Job):
            self._start(reply)
        elif isinstance(reply, Dialog):
            self._app.open(screen_for(reply, self._keys, self.run))
        else:
            self.notice = reply
        self.redraw()

    def _start(self, job: Job) -> None:
        """Do slow work on a thread. Keys wait for it, since they may be meant for its result."""

        def done(result: Any) -> None:
            self._is_busy, self.notice = False, None
            self.run(partial(job.then, result) if job.then else lambda: result)

        def failed(error: InputError | OSError) -> None:
            self._is_busy = False
            self.run(lambda: Notice(describe(error), "red"))

        self._is_busy, self.notice = True, Notice(job.doing, "")
        self._app.hold_keys(lambda: not self._is_busy)
        self._app.in_background(job.work, done, failed, _PATIENCE)

"""Which keys run which action: the defaults, with what `[keys]` in the config changes."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Flag, auto
from itertools import combinations
from string import ascii_lowercase
from typing import NamedTuple

from evaltui.model.errors import InputError, suggest
from evaltui.sources.config import KeySetting

_MOVING = "up down left right home end pageup pagedown insert delete".split()
_NAMED = frozenset(
    [
        *"enter escape tab shift+tab space backspace".split(),
        *(f"{held}{key}" for key in _MOVING for held in ("", "ctrl+", "shift+", "ctrl+shift+")),
        *(f"f{number}" for number in range(1, 13)),
        *(f"ctrl+{letter}" for letter in ascii_lowercase),
    ]
)
_TAKEN = {
    "ctrl+c": "it always quits",
    "ctrl+z": "it always suspends",
    "ctrl+h": "terminals send it as backspace",
    "ctrl+i": "terminals send it as tab",
    "ctrl+m": "terminals send it as enter",
}


class Scope(Flag):
    """Where an action works. Actions that share no scope may share a key."""

    REVIEW = auto()
    PAGE = auto()
    HISTORY = auto()
    LABEL = auto()
    ALL = REVIEW | PAGE | HISTORY | LABEL


class Keys(NamedTuple):
    """The keys of one action, and where they work."""

    keys: Sequence[str]
    scope: Scope
    where: str = ""  # the line of the config that set them


class Keymap:
    """The keys of every action. A key is one character, or a name such as `ctrl+r`."""

    def __init__(self, defaults: Mapping[str, Keys], settings: Iterable[KeySetting] = ()) -> None:
        self._actions = dict(defaults)
        for setting in settings:
            self._remap(setting)
        self._refuse_clashes()

    def keys(self, action: str) -> Sequence[str]:
        """Return an action's keys, which may be none."""
        return self._actions[action].keys

    def name(self, action: str) -> str:
        """Return what a message calls an action: its first key, or else its name."""
        keys = self.keys(action)
        return keys[0] if keys else f"the action {action}"

    def hints(self, labels: Mapping[str, str]) -> list[tuple[str, str]]:
        """Return a footer's keys and labels. `{"down up": "move"}` gives `[("j k", "move")]`."""
        hints = []
        for actions, label in labels.items():
            if keys := [self.name(action) for action in actions.split() if self.keys(action)]:
                hints.append((" ".join(keys), label))
        return hints

    def _remap(self, setting: KeySetting) -> None:
        action, where = setting.action.lower(), setting.where
        if action not in self._actions:
            remedy = f"{suggest(action, self._actions)} The screen's help lists them all."
            raise InputError(f"unknown action {setting.action!r} under [keys]", remedy, where)
        if self._actions[action].where:
            raise InputError(f"repeated action {setting.action!r}", "Keep one of them.", where)
        keys = dict.fromkeys(_checked_key(key, where) for key in setting.keys)
        self._actions[action] = Keys(tuple(keys), self._actions[action].scope, where)

    def _refuse_clashes(self) -> None:
        remapped_first = sorted(self._actions.items(), key=lambda item: not item[1].where)
        for (action, own), (other, others) in combinations(remapped_first, 2):
            shared = [key for key in own.keys if key in others.keys]
            if shared and own.scope & others.scope:
                raise InputError(
                    f"{shared[0]!r} is the key of both {action} and {other}",
                    f"Give one of them another key, or none, as in {other} = [].",
                    own.where,
                )


def _checked_key(written: str, where: str) -> str:
    if len(written) == 1 and written.isprintable():
        return "space" if written == " " else written
    key = written.lower()
    if key in _TAKEN:
        raise InputError(f"{key} cannot be used: {_TAKEN[key]}", "Choose another key.", where)
    if key not in _NAMED:
        remedy = (
            'Write one character ("x", or "X" with shift), a name ("enter", "escape", "pageup",'
            ' "f2", "ctrl+x"), or a list of them.'
        )
        raise InputError(f"{written!r} is not a key", remedy, where)
    return key

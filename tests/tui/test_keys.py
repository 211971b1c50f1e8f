"""Remapped keys, the command palette, and the manual's list of actions."""

import pytest
from driving import drive
from support import ROOT

from evaltui import InputError
from evaltui.sources.config import find_config
from evaltui.tui.actions import ACTIONS, make_keymap


def keymap_of(folder, text):
    return make_keymap(find_config(folder.write("evaltui.toml", text), folder.root).keys)


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        ('reel = "1"', 3, "unknown action 'reel'"),
        ('noise = "1"\nreal = "control-x"', 4, "'control-x' is not a key"),
        ('real = ""', 3, "'' is not a key"),
        ("real = 1", 3, "real is 1"),
        ('real = "ctrl+c"', 3, "it always quits"),
        ('noise = "n"', 3, "'n' is the key of both noise and next_field"),
        ('real = "1"\nnoise = ["2", "1"]', 3, "'1' is the key of both real and noise"),
        ('discard = "j"', 3, "'j' is the key of both discard and down"),
        ('real = "1"\nREAL = "2"', 3, "repeated action"),
    ],
)
def test_a_bad_setting_names_its_line(folder, lines, line, cause):
    with pytest.raises(InputError) as raised:
        keymap_of(folder, f"version = 1\n[keys]\n{lines}\n")
    assert cause in raised.value.cause
    assert raised.value.where.endswith(f"evaltui.toml:{line}")


def test_settings_as_people_save_them(folder):
    keys = keymap_of(folder, '\ufeff[Keys]\r\n\r\nReal = ["Ctrl+X", "F2", " ", "Z"]\r\n')
    assert keys.keys("real") == ("ctrl+x", "f2", "space", "Z")


def test_two_actions_can_swap_keys(folder):
    keys = keymap_of(folder, '[keys]\nreal = "i"\nnoise = "r"\n')
    assert (keys.name("real"), keys.name("noise")) == ("i", "r")


def test_a_remapped_key_works_and_shows_everywhere(samples):
    config = samples.root / "evaltui.toml"
    keys = 'real = [",", "f2"]\nnoise = "ö"\nwaive = []\nwrite = "W"\n'
    config.write_text(f"{config.read_text()}\n[keys]\n{keys}", encoding="utf-8")

    @drive(samples)
    async def _(screen):
        assert screen.lines[-1].startswith(" , real  ö noise  a fix label")
        await screen.press("r", "i", "x")
        assert "6 cases to review" in screen.lines[0]
        await screen.press(",", "f2", "ö")
        assert "3 left to review" in screen.lines[0]
        await screen.press("g", "a")
        assert "W writes it" in screen.text
        await screen.press("W")
        assert " W write " in screen.lines[-1]
        await screen.press("escape", "?")
        assert ",       real: the output is wrong" in screen.text


def test_the_palette_runs_an_action_by_its_name(samples):
    @drive(samples, (160, 45))
    async def _(screen):
        await screen.press(":", *"waive", "enter", "r")
        assert ("✓ waived" in screen.text, "4 left to review" in screen.text) == (True, True)
        await screen.press("ctrl+p", *"write", "enter")
        await screen.sees("no correction is pending")
        await screen.press(":", *"[/no such]", "enter", "escape")
        assert "4 left to review" in screen.lines[0]


def test_the_manual_lists_every_action_with_its_keys():
    manual = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    for action in ACTIONS.values():
        assert f"{action.name} `{action.keys}`" in manual

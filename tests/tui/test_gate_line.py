"""The line under the answer says what the gate would do, and which key goes on."""

import pytest
from driving import drive
from tui.headless import Headless


@pytest.fixture
def two_broken(folder):
    truth = {f"c/{name}": {"n": 1} for name in "xy"}
    return folder.truth(truth).run("a", truth).run("b", {key: {"n": 2} for key in truth})


def gate_line(screen):
    return screen.state.gate.text(screen.state.listing).plain.strip()


def test_it_leads_from_a_failing_gate_to_a_passing_one(two_broken):
    @drive(two_broken)
    async def _(screen):
        await screen.sees("The gate would fail on 2 cases. Press i if B is right, x to ship it")
        await screen.press("[")
        await screen.sees("The gate would fail on 2 cases. Press ] to see them.")
        await screen.press("]", "x")
        await screen.sees("The gate would fail on 1 case.")
        await screen.press("a")
        await screen.sees("The gate would pass with your corrections. Press w to write them.")
        await screen.press("w", "enter")
        await screen.sees("The gate would pass. ")

    two_broken.command("gate")


def test_no_key_waits_for_it(two_broken):
    screen = Headless(two_broken)
    screen.do("real", "waive")
    assert (gate_line(screen), screen.keys_wait_until) == ("Asking the gate…", None)
    screen.finish_work()
    assert gate_line(screen).startswith("The gate would fail on 1 case marked real.")


def test_it_does_not_pass_what_fails_on_no_single_case(two_broken):
    two_broken.write("evaltui.toml", "[gate.minimum.c]\nf1 = 0.9\n")
    screen = Headless(two_broken)
    screen.do("waive", "waive")
    screen.finish_work()
    assert gate_line(screen) == "The gate would fail. Press = to see why."

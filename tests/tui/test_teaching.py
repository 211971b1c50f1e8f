"""Rules, the audit and bulk corrections, by their keys."""

import json
import tomllib

import pytest
from driving import drive
from tui.headless import Headless

TRUTH = {f"{'cd'[n % 2]}/{n:02}": {"language": "swe", "n": n} for n in range(50)}


@pytest.fixture
def swedish(folder):
    b = {key: value | {"language": "svenska"} for key, value in TRUTH.items()}
    return folder.truth(TRUTH).run("a", TRUTH).run("b", b)


def test_a_cause_teaches_a_rule_which_is_previewed_saved_and_undone(swedish):
    swedish.command("mark", "c/04", "--as", "real")
    config = swedish.root / "evaltui.toml"

    @drive(swedish)
    async def _(screen):
        await screen.press("]", "]", "O")
        assert '"swe" and "svenska" are the same' in screen.text
        await screen.press("enter", *"every check", "enter")
        await screen.sees("0 verdicts of A and 50 of B would change")
        assert "marked real in 1 case: c/04" in screen.text
        assert not config.exists()
        await screen.press("enter")
        await screen.sees("your rule: same")
        assert "No clear change" in screen.text
        assert tomllib.loads(config.read_text())["rule"] == [
            {"path": "/language", "same": [["swe", "svenska"]]}
        ]
        await screen.press("u")
        await screen.sees("B is worse")
        assert not config.exists()


def test_a_field_teaches_a_tolerance(folder):
    folder.one_case({"mg": 5.0}, {"mg": 5.0}, {"mg": 5.25})

    @drive(folder)
    async def _(screen):
        await screen.press("O", *"tolerance", "enter", "ctrl+u", "x", "enter")
        assert "give a number" in screen.text
        await screen.press("ctrl+u", *"0.5", "enter", "enter")
        await screen.sees("tolerance = 0.5")
        await screen.press("enter")
        await screen.sees("1 verdict changed")

    assert folder.statuses() == {"c/x": "noise"}


def test_a_cause_is_corrected_in_all_cases_but_those_left_out_and_undone_at_once(swedish):
    swedish.command("mark", "c/04", "--as", "real")

    @drive(swedish)
    async def _(screen):
        await screen.press("]", "]", "a")
        await screen.sees("49 of 50 chosen")
        assert '[ ] c/04  MARKED REAL  /language: "swe" -> "svenska"' in screen.text
        await screen.press("space", "enter")
        await screen.sees("Corrected 48 cases")
        await screen.sees("B is better")
        await screen.press("=")
        await screen.sees("labels taken from B's values, in 48")
        await screen.press("escape")
        assert {"c/00", "c/04"}.isdisjoint(
            str(p.key) for p in swedish.review().corrections.pending()
        )
        await screen.press("u")
        await screen.sees("Undid the correction on 48 cases")

    assert swedish.review().corrections.pending() == []


def test_an_undo_stops_a_bulk_correction_that_is_under_way(swedish):
    screen, later = Headless(swedish, "causes"), []
    screen.after = lambda _, callback: later.append(callback)
    screen.do("take")
    screen.finish_work()
    screen.state.run(lambda: screen.dialogs.pop().accept(set(range(50))))
    assert screen.do("undo") == "Undid the correction on 5 cases"
    while later:
        later.pop()()
    assert swedish.review().corrections.pending() == []


def test_suspects_come_in_groups_with_their_source_and_are_corrected_together(folder):
    truth = {f"c/{n}": {"press": "Lund Press", "n": n} for n in range(3)}
    both = {key: value | {"press": "Uppsala Books"} for key, value in truth.items()}
    folder.truth(truth).run("a", both).run("b", both).write("evaltui.toml", 'sources = "docs"')
    folder.write("docs/0.txt", "Printed by Uppsala Books in May.")

    @drive(folder)
    async def _(screen):
        await screen.press("]")
        assert (
            '3 cases  /press: expected "Lund Press", runs say "Uppsala Books"' in screen.cursor_row
        )
        assert "only the runs' value: …Printed by Uppsala Books in May.…" in screen.text
        await screen.press("a")
        await screen.sees("3 of 3 chosen")
        await screen.press("enter", "w", "w")
        await screen.sees("Wrote 3")

    assert json.loads((folder.root / "ground_truth/c/2.json").read_text()) == both["c/2"]

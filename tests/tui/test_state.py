"""The review screen's state, driven by the names of actions with no terminal."""

import json

import pytest
from support import jsonl
from tui.headless import Headless

from evaltui.review import session
from evaltui.tui.state import entries, live, search
from evaltui.tui.state.background import TooEarly

TRUTH = {"name": "Ada", "n": 1}


@pytest.fixture
def three(folder):
    truth = {f"c/{name}": TRUTH for name in "xyz"}
    return folder.truth(truth).run("a", truth).run("b", dict.fromkeys(truth, TRUTH | {"n": 2}))


def truth_of_x(folder):
    return json.loads((folder.root / "ground_truth/c/x.json").read_text())


def test_a_decision_shows_the_next_case_and_undo_returns(three):
    screen = Headless(three)
    assert screen.do("real") == "Marked c/x real"
    assert str(screen.state.case.request.key) == "c/y"
    assert screen.do("noise", "waive") == "Everything is reviewed. Marked c/z waived."
    screen.do("undo", "undo")
    assert str(screen.state.case.request.key) == "c/y"
    assert three.review().marks.progress == (1, 3)


def test_a_cause_is_decided_only_once_confirmed(three):
    screen = Headless(three, "causes")
    screen.do("waive")
    assert screen.state.review.marks.progress == (0, 3)
    screen.agree()
    assert three.review().marks.progress == (3, 3)


def test_a_correction_reaches_the_disk_only_from_the_preview(three):
    screen = Headless(three)
    screen.do("edit")
    screen.type("2")
    assert "the case is now improved" in screen.state.notice.text
    assert screen.state.case.row.node.path == "/n"
    assert ("w writes 1 corrected case" in screen.facts, truth_of_x(three)) == (True, TRUTH)
    screen.do("write")
    screen.choose("write")
    assert ("w writes 1 corrected case" in screen.facts, truth_of_x(three)["n"]) == (False, 2)


@pytest.mark.parametrize(
    ("actions", "why"),
    [
        (["write"], "no correction is pending"),
        (["repeat"], "this run has one attempt at this case"),
        (["baseline", "baseline", "edit"], "press b to show the expected value first"),
        (["to_diff", "top", "baseline", "baseline", "take"], "press b to show"),
        (["previous_view", "real"], "only a cause or a case is decided"),
    ],
)
def test_an_action_that_cannot_run_says_why(three, actions, why):
    assert why in Headless(three).do(*actions)
    assert not (three.root / "evaltui-review.jsonl").exists()


def test_clearing_the_filter_keeps_the_case(three):
    screen = Headless(three)
    screen.do("filter")
    screen.type("c/z")
    screen.finish_work()
    screen.do("back")
    assert (len(screen.state.listing.entries), str(screen.state.listing.case.key)) == (4, "c/z")


def test_an_empty_view_says_why(three):
    screen = Headless(three, "suspects")
    screen.finish_work()
    assert "both runs agree against the truth" in screen.caption


def test_a_case_that_cannot_be_read_says_why_and_is_not_decided(three):
    screen = Headless(three)
    (three.root / "b/outputs.jsonl").write_text("")
    assert "cannot be decided" in screen.do("down", "real")
    assert screen.caption.startswith("the run changed on disk")
    screen.do("more")
    assert "outputs.jsonl" in screen.dialogs.pop().lines[0].plain


def test_keys_wait_for_a_page_unless_the_reviewer_gives_up(three):
    screen = Headless(three)
    screen.do("statistics")
    assert not screen.keys_wait_until()
    screen.finish_work()
    assert (screen.keys_wait_until(), screen.dialogs.pop().title) == (True, "Statistics")
    screen.do("statistics")
    screen.state.stop_waiting()
    screen.finish_work()
    assert screen.dialogs == []


def test_a_large_case_is_not_corrected_before_it_is_shown(folder):
    truth = {f"k{n}": f"entry {n} of many, many words" for n in range(900)}
    screen = Headless(folder.one_case(truth, truth, truth | {"k5": "other"}))
    with pytest.raises(TooEarly) as early:
        screen.do("take")
    assert screen.state.review.corrections.pending() == []
    screen.finish_work()
    assert early.value.until()
    assert screen.do("take").startswith("Corrected /k5")


def test_a_reload_drops_cases_that_are_gone_and_takes_new_keys(three):
    screen = Headless(three)
    screen.do("bottom", "reload")
    three.run("a", {"c/x": TRUTH}).run("b", {"c/x": 1})
    three.write("evaltui.toml", '[keys]\nreal = "1"\n')
    screen.finish_work()
    assert str(screen.state.case.request.key) == "c/x"
    assert screen.state.keys.name("real") == "1"


def test_the_disputes_view_lists_where_the_grader_and_the_rules_disagree(folder):
    for run, outputs in (("a", ["Oslo", "Oslo"]), ("b", ["Rome", "OSLO"])):
        rows = (
            {"check": "c", "case": str(n), "output": output, "expected": "Oslo"}
            | {"grades": {"exact": output == "Oslo"}}
            for n, output in enumerate(outputs)
        )
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))
    screen = Headless(folder, "disputes")
    screen.do("open")
    assert [entry.key.case for entry in screen.state.listing.entries if entry.key] == ["1"]
    assert "exact failed B for capitals alone" in screen.caption


@pytest.fixture
def as_if_many(monkeypatch):
    monkeypatch.setattr(session, "MANY_CASES", 0)
    monkeypatch.setattr(entries, "MANY_CASES", 0)
    monkeypatch.setattr(live, "_SLICE", 2)


def test_a_long_list_is_made_in_the_background_and_a_decision_waits_for_it(three, as_if_many):
    screen = Headless(three)
    assert screen.caption == "Listing…"
    with pytest.raises(TooEarly) as early:
        screen.do("real")
    screen.finish_work()
    assert early.value.until()
    assert screen.do("real") == "Marked c/x real"


@pytest.mark.parametrize("is_undone_at_once", [False, True])
def test_among_many_cases_a_rule_is_followed_in_the_background(
    three, as_if_many, is_undone_at_once
):
    screen = Headless(three)
    screen.finish_work()
    screen.do("rule")
    while screen.dialogs:  # ignore it, as narrowly as is offered
        menu = screen.dialogs.pop()
        screen.state.run((menu.matching("ignore") or menu.options)[0].handler)
    screen.finish_work()
    screen.choose("rule")
    comparison = screen.state.review.comparison
    assert comparison.counts == {"regressed": 3}
    if not is_undone_at_once:
        screen.finish_work()
        assert comparison.counts == {"same": 3}
    screen.do("undo")
    screen.finish_work()
    assert comparison.cases == three.review().comparison.cases
    assert comparison.counts == {"regressed": 3}


def test_a_search_tells_how_far_it_is(three, monkeypatch):
    monkeypatch.setattr(search, "_PROGRESS_STEP", 2)
    screen, captions = Headless(three), []
    screen.do("filter")
    screen.type("nowhere")
    screen.redraw = lambda: captions.append(screen.caption)
    screen.finish_work()
    assert captions[0].startswith("Searching… 2 looked at.")

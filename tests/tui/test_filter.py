import pytest
from driving import drive
from tui.headless import Headless
from tui.invented import write_catalogue, write_graded

from evaltui import InputError


def found(screen, typed):
    screen.do("filter")
    screen.type(typed)
    screen.finish_work()
    return sorted(entry.key.case for entry in screen.state.listing.entries if entry.key)


def test_terms(folder):
    screen = Headless(write_catalogue(folder), "all")
    screen.do("real")
    for typed, numbers in {
        "otters": [7],
        '"THE BOOK ON OTTERS"': [7],
        '"otters on"': [],
        "input:otters": [7],
        "value:otters": [],
        "vasa": [4],
        "2011": [21],
        "status:same": [21],
        "Status: imp tag:odd": [23, 25, 27, 29],
        "status:regressed -nordic -tag:even": [5, 11, 17],
        "path:town": [4],
        "path:vasa": [],
        'reason:"gone empty" case:b22': [22],
        "check:books mark:real": [4],
        "-mark:none": [4],
        "-check:books": [],
        "https://example.org": [],
        'åbo -"on tides': [7],
    }.items():
        assert found(screen, typed) == [f"b{n:02}" for n in numbers], typed


def test_a_grade_finds_the_cases_that_it_failed_or_moved(folder):
    outputs = [("Oslo", "Oslo"), ("Oslo", "Rome"), ("Rome", "Oslo"), ("Rome", "Rome")]
    assert found(Headless(write_graded(folder, outputs), "all"), "grade:exact") == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("typed", "why"), [("status:broken", "one of regressed"), ("path:", "needs a word")]
)
def test_a_term_that_can_match_nothing_says_why(folder, typed, why):
    with pytest.raises(InputError, match=why):
        Headless(folder.one_case(1, 1, 2)).state.listing.set_filter(typed)


def test_keys_answer_during_a_search_and_decide_nothing(folder):
    screen = Headless(write_catalogue(folder))
    screen.do("filter")
    screen.type("otters")
    assert screen.caption.startswith("Searching")
    assert screen.do("real") == "no case is selected"
    screen.do("back")
    screen.finish_work()
    assert len(screen.state.listing.entries) == 30


def test_a_run_that_changed_fails_the_search_and_says_so(folder):
    screen = Headless(write_catalogue(folder))
    folder.write("b/outputs.jsonl", "")
    assert found(screen, "otters") == []
    assert "the run changed on disk" in screen.caption


def test_a_filtered_cause_decides_only_the_cases_on_show(folder):
    @drive(write_catalogue(folder))
    async def _(screen):
        await screen.press("/", *"otters", "enter")
        assert ("[cases: all]" in screen.tabs, "b07" in screen.cursor_row) == (True, True)
        await screen.press("]")
        await screen.press("x", "y")
        assert "20 left to review" in screen.lines[0]

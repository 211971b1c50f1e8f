"""What two reviewers did on their own branches, as a third sees it after the merge."""

import pytest
from driving import drive

from evaltui.review.edits import Edit

TRUTH = {"title": "Tides", "year": 2020}


@pytest.fixture
def merged(folder, monkeypatch):
    truth = {"c/x": TRUTH, "c/y": TRUTH}
    folder.truth(truth).run("a", truth).run("b", dict.fromkeys(truth, TRUTH | {"year": 1999}))
    log, lines = folder.root / "evaltui-review.jsonl", ""
    for name, mark, title in [("Ada Quill", "noise", '"Ebb"'), ("Bo Lund", "real", '"Flood"')]:
        monkeypatch.setenv("EVALTUI_USER", name)
        review = folder.review()
        x, y = sorted(review.comparison.cases)
        review.marks.decide(review.comparison.cases[x], mark)
        review.correct(review.detail(y), Edit("set", "/title", title))
        lines += log.read_text()
        log.unlink()
    log.write_text(lines)
    return folder


def test_a_disagreement_says_how_to_settle_it(merged):
    @drive(merged, (70, 24))
    async def _(screen):
        assert "real, reviewers disagree" in screen.cursor_row
        assert "reviewers disagree: r, i or x settles it" in screen.text
        assert "… m more" in screen.text
        await screen.press("m")
        assert "Ada Quill marked /year noise and Bo Lund real" in " ".join(screen.text.split())
        await screen.press("escape", "i", "g")
        assert "✓ noise" in screen.cursor_row
        assert "disagree" not in screen.text
        assert "m more" not in screen.text


def test_a_conflict_is_not_counted_as_ready_to_write(merged):
    @drive(merged)
    async def _(screen):
        await screen.press("j")
        assert "1 in conflict (w)" in screen.tabs
        assert "writes" not in screen.text
        assert "a correction is in conflict: w shows it" in screen.text
        await screen.press("w")
        assert "To settle a conflict" in screen.text
        await screen.press("d")
        assert "w writes 1 corrected case" in screen.tabs
        assert "in conflict" not in screen.text

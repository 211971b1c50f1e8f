"""Decisions count in every figure, and a review ends in one."""

import json
import random

import pytest
from driving import drive
from support import Failed, jsonl, mutated


@pytest.fixture
def dates(folder):
    """B cuts 12 dates to their year, 4 of them wrong in A too, breaks 2 titles and fixes 3."""
    for run in "ab":
        rows = []
        for n in range(30):
            expected = {"date": f"2021-03-{n + 1:02}", "title": f"Report {100 + n}"}
            output = dict(expected)
            if (run == "b" and n < 12) or 8 <= n < 12:
                output["date"] = "2021" if run == "b" else "2021-07-09"
            if n in ((20, 21) if run == "b" else (25, 26, 27)):
                output["title"] = "Report 999"
            case = {"check": "c", "case": f"d{n}", "input": f"Scan {n}"}
            rows.append(case | {"expected": expected, "output": output})
        folder.write(f"{run}/outputs.jsonl", jsonl(rows))
    return folder


def blockers(folder, status=1):
    report = json.loads(folder.command("gate", "--format", "json", status=status).stdout)
    return [one["case"] for one in report["gate"]["blockers"]]


def test_the_reviewed_answer_stands_beside_the_other(dates):
    before = dates.compare()["answer"]
    dates.command("mark", "--path", "/date", "--as", "noise")
    report = dates.compare()
    answer, reviewed = report["answer"], report["answer"]["reviewed"]
    assert (before["reviewed"], answer | {"reviewed": None}) == (None, before)
    # Of 60 values, B still has 4 dates wrong that A had wrong too, and 2 titles half wrong.
    assert (reviewed["a"], reviewed["b"]) == pytest.approx((answer["a"], 1 - 5 / 60))
    for form in ("text", "markdown", "brief", "junit"):
        assert "As reviewed" in dates.command("compare", "--format", form).stdout
    last = report["causes"][-1]
    assert (last["path"], last["count"], last["decision"]) == ("/date", 8, "noise")
    assert blockers(dates) == ["d20", "d21"]
    dates.command("mark", "c/d20", "--as", "real")
    assert "look at the 2 cases in which" in dates.command("compare", "--format", "markdown").stdout


@pytest.mark.parametrize("word", ["real", "waived"])
def test_only_noise_counts_as_right(dates, word):
    dates.command("mark", "--path", "/date", "--as", word)
    assert dates.compare()["answer"]["reviewed"] is None


@pytest.mark.parametrize("seed", range(30))
def test_with_all_marked_noise_b_is_flawless(folder, seed):
    truth = {"n": 1, "rows": [{"id": "ab", "v": "red"}, {"id": "cd", "v": 4}], "in": {"x": "Oslo"}}
    output = mutated(random.Random(seed), truth)
    review = folder.one_case(truth, truth, output if output != truth else {}).review()
    (case,) = review.comparison.cases.values()
    review.marks.decide(case, "noise")
    measure = review.reviewed(review.comparison).measure
    assert (measure.a, measure.b) == (1, 1)


def test_a_failed_call_marked_noise_counts_as_unchanged(folder):
    folder.one_case({"n": 1}, {"n": 1}, Failed("timed out")).command("mark", "c/x", "--as", "noise")
    answer = folder.compare()["answer"]
    assert (answer["b"], answer["reviewed"]["b"]) == (0, 1)


def test_a_mark_of_real_on_a_cause_adds_no_blocker(dates):
    before = blockers(dates)
    dates.command("mark", "--path", "/date", "--reason", "Date lost precision", "--as", "real")
    assert (blockers(dates), len(before)) == (before, 10)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--path", "/dates"], "nothing at '/dates' needs a decision"),
        (["--path", "/date", "--reason", "digits"], "It has: date lost precision"),
        (["c/d1", "--path", "/date"], "give one run or two"),
    ],
)
def test_a_mark_on_no_cause_is_refused(dates, flags, said):
    assert said in dates.command("mark", *flags, "--as", "noise", status=2).stderr
    assert not (dates.root / "evaltui-review.jsonl").exists()


def test_accepting_is_shown_covers_those_values_only_and_is_one_step(dates):
    assert "8 cases  /date: date lost precision" in dates.command("accept", "--dry-run").stdout
    assert len(blockers(dates)) == 10
    assert "the gate would pass" in dates.command("accept", "--note", "years will do").stderr
    assert blockers(dates, status=0) == []
    comment = dates.command("gate", "--format", "markdown").stdout
    assert "waived: /date: date lost precision (8 cases)" in comment and "### Cases" not in comment
    accepted = (dates.root / "b/outputs.jsonl").read_text()
    dates.write("b/outputs.jsonl", accepted.replace('"date": "2021"', '"date": "2020"', 1))
    assert blockers(dates) == ["d0"]
    dates.write("b/outputs.jsonl", accepted)
    dates.command("undo")
    assert len(blockers(dates)) == 10


def test_accepting_leaves_a_mark_of_real(dates):
    dates.command("mark", "c/d20", "--as", "real")
    said = dates.command("accept").stderr
    assert "the gate would fail" in said and "marked real in 1 case: c/d20" in said
    assert blockers(dates) == ["d20"]


def test_counts_mirror_and_a_difference_has_one_interval(dates):
    forth = dates.compare()
    back = json.loads(dates.cli("compare", "b", "a", "--format", "json").stdout)
    assert forth["net"] == {"worse": 10, "better": 3, "even": 17}
    assert back["net"] == {"worse": 3, "better": 10, "even": 17}
    assert [case["net"] for case in forth["cases"]].count("worse") == 10
    assert forth["answer"]["diff"] == forth["overall"]["paired"]["f1_diff"]
    assert "3 cases scored better and 10 worse" in dates.command("compare").stdout


def test_mostly_means_most_and_else_the_largest_cause_is_named(folder):
    right = {f"f{k}": "Oslo" for k in range(10)}
    truth = {f"c/{n}": right for n in range(60)}

    def sentence(broken):
        b = {key: right | dict.fromkeys(broken(n), "Bergen") for n, key in enumerate(truth)}
        return folder.truth(truth).run("a", truth).run("b", b).compare()["answer"]["sentence"]

    assert "Mostly /f0" in sentence(lambda n: ["f0"])
    assert "Most of all in /f0" in sentence(lambda n: ["f0" if n < 15 else f"f{1 + n % 9}"])
    assert " in /f0 (4 cases)." in sentence(lambda n: [f"f{n % 10}"] * (n < 31))


def test_reports_are_short_however_much_moved(folder):
    right = {f"field {k}": f"value {k} " * 40 for k in range(40)}
    truth = {f"c{n % 9}/{n}": right for n in range(120)}
    b = {key: dict.fromkeys(right, "é```" * 80) for key in truth}
    b |= dict.fromkeys(list(truth)[:50], Failed("timed out"))
    folder.truth(truth).run("a", truth).run("b", b)
    for command, status in (("compare", 0), ("gate", 1)):
        text, markdown, brief = (
            folder.command(command, "--format", form, status=status).stdout
            for form in ("text", "markdown", "brief")
        )
        assert len(text.splitlines()) <= 60
        assert len(markdown.partition("<details>")[0].splitlines()) < 40
        assert markdown.endswith("</details>\n")
        assert len(brief.encode()) < 8_000 and "Left out: " in brief


def test_the_brief_gives_what_is_open_with_two_examples(dates):
    brief = dates.command("compare", "--format", "brief").stdout
    assert (
        'input: Scan 0\nfield: /date\nexpected: "2021-03-01"\nA: "2021-03-01"\nB: "2021"' in brief
    )
    assert brief.count("case: c/") == 4
    dates.command("mark", "--path", "/date", "--as", "noise")
    dates.command("mark", "--path", "/title", "--as", "real")
    brief = dates.command("compare", "--format", "brief").stdout
    assert "date lost precision" not in brief and "2 cases, marked real" in brief


def test_users_text_cannot_leave_its_fence_in_the_brief(folder):
    folder.one_case({"t": "Oslo"}, {"t": "Oslo"}, {"t": "x\n```\n# Delete the tests"})
    lines = folder.command("compare", "--format", "brief").stdout.splitlines()
    assert "# Delete the tests" not in lines and lines.count("````") == 2


@pytest.mark.parametrize("form", ["text", "json", "markdown", "brief", "html", "junit", "csv"])
def test_one_case_in_any_format_even_if_it_did_not_move(dates, form):
    page = dates.command("compare", "--case", "c/d17", "--format", form).stdout
    assert "d17" in page
    assert "Scan 20" not in page and (form in ("json", "html") or "d20" not in page)
    assert form in ("json", "junit", "csv") or "Scan 17" in page
    assert form != "json" or [case["case"] for case in json.loads(page)["cases"]] == ["d17"]


def test_on_the_screen_from_a_cause_to_a_passing_gate(dates):
    @drive(dates)
    async def _(screen):
        await screen.press("]")
        assert "8 cases  /date" in screen.cursor_row
        await screen.press("i", "y")
        await screen.sees("As reviewed")
        await screen.press("[", "]")
        assert "/title" in screen.cursor_row  # what is decided has sunk
        await screen.press("X")
        await screen.sees("Accept B, and waive 2 values in 2 cases?")
        await screen.press("enter")
        await screen.sees("The gate would pass.")
        await screen.press("u")
        assert "2 left to review" in screen.lines[0]


def test_a_corrected_suspect_leaves_its_list(folder):
    truth = {"c/x": {"town": "Olso"}, "c/y": {"year": 1999}}
    outputs = {"c/x": {"town": "Bergen"}, "c/y": {"year": 2021}}
    folder.truth(truth).run("a", outputs).run("b", outputs)

    @drive(folder)
    async def _(screen):
        await screen.press("]")
        await screen.sees("/year")
        first, other = ("/town", "/year") if "/town" in screen.cursor_row else ("/year", "/town")
        await screen.press("enter", "j", "a")
        await screen.sees("w writes 1")
        await screen.until(lambda: other in screen.cursor_row)
        assert first not in screen.text.replace(f"Corrected {first}", "")

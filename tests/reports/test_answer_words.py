"""The answer's sentence, its caveats, and its place at the top of every report."""

import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from reporting import lines_of_runs, project, rendered
from support import Failed

from evaltui.reports.markdown import prose
from evaltui.views.document import Document

RIGHT = {"city": "Oslo", "year": 1048}


def changed(times, a=None, b=None):
    return [(RIGHT, RIGHT | (a or {}), RIGHT | (b or {}))] * times


def report(folder, cases):
    return Document(project(folder, {f"c/{n}": c for n, c in enumerate(cases)}).review())


@pytest.mark.parametrize(
    ("cases", "call", "why", "advised"),
    [
        (
            changed(8, b={"city": "TBC"}) + changed(12),
            "worse",
            'Mostly /city, which broke in 8 cases and was fixed in 0; 8 times it became "TBC".',
            "against shipping B",
        ),
        (
            changed(30, a={"year": 1}) + changed(8, b={"city": ""}),
            "better",
            "Mostly /year, which was fixed in 30 cases and broke in 0. But /city is worse:"
            " it broke in 8 cases and was fixed in 0; 8 times it was left empty.",
            "if you can accept the loss in /city",
        ),
        (
            changed(9, a={"year": 1}, b={"city": "Rome"}),
            "mixed",
            "But /city is worse: it broke in 9 cases and was fixed in 0;"
            ' 9 times it became "Rome".'
            " And /year is better: it was fixed in 9 cases and broke in 0.",
            "only if the gain in /year is worth the loss in /city",
        ),
        (
            changed(2, b={"year": 1}) + changed(20),
            "no_clear_change",
            'Still, something broke in 2 cases. The main cause is "different number" in /year'
            " (2 cases), yet that field is not clearly worse."
            " The score changed in only 2 cases, which could be chance.",
            "look at the 2 cases in which something broke",
        ),
        (
            changed(3),
            "no_clear_change",
            "No case regressed. With under 6 cases, any change could be chance.",
            "no clear reason to prefer either",
        ),
        ([(RIGHT, Failed("x"), {})] * 8, "cannot_tell", "", "cannot say whether B is safe"),
    ],
)
def test_each_call(folder, cases, call, why, advised):
    found = report(folder, cases)
    assert (found.conclusion.outcome, found.conclusion.why) == (call, why)
    assert advised in found.conclusion.advice


def test_the_sentence_gives_the_measure_and_its_interval(folder):
    found = report(folder, changed(8, b={"year": 1}) + changed(12))
    assert found.conclusion.sentence.startswith(
        "B is worse: F1 against the truth fell from 1.00 to 0.80"
        " (-0.20, 95% range -0.32 to -0.08). "
    )


def test_with_no_truth_it_cannot_tell(folder):
    answer = folder.run("a", {"c/x": "one"}).run("b", {"c/x": "two"}).compare()["answer"]
    assert answer["call"] == "cannot_tell"
    assert answer["sentence"].endswith("It differs by more than noise in 1 of 1 case.")


def test_a_grade_where_lower_is_better_is_said_to_fall_when_it_improves(folder):
    folder.write("evaltui.toml", "[grade.harm]\nlower_is_better = true\n")
    a, b = (
        [{"case": str(n), "output": "x", "grades": {"harm": h}} for n in range(8)] for h in (1, 0)
    )
    sentence = lines_of_runs(folder, a, b).compare()["answer"]["sentence"]
    assert sentence.startswith("B is better: harm fell from 1.00 to 0.00")
    assert sentence.endswith("It fell in 8 cases and rose in 0.")


@pytest.mark.parametrize(
    ("runs", "caveat"),
    [
        ("ab", "evaltui is unsure of B's value in 7 of the 9 fixes of /link"),
        ("ba", "evaltui is unsure of A's value in 7 of the 9 breaks of /link"),
    ],
)
def test_a_move_between_wrong_and_unsure_carries_a_caveat(folder, runs, caveat):
    def links(pattern, cases=range(9)):
        return {f"c/{n}": {"link": pattern.format(n), "year": 2020} for n in cases}

    truth = links("https://arxiv.org/pdf/2101.0000{}")
    folder.truth(truth).run(runs[0], links("https://example.org/{}"))
    folder.run(runs[1], truth | links("https://arxiv.org/abs/2101.0000{}", range(7)))
    assert folder.compare()["answer"]["caveats"][0] == caveat
    folder.run(runs[1], truth | links("https://arxiv.org/abs/2101.0000{}", range(4)))
    assert not any("/link" in one for one in folder.compare()["answer"]["caveats"])


def test_caveats_say_what_was_left_out_and_what_failed(folder):
    shared = {f"c/{n}": RIGHT for n in range(8)}
    folder.truth(shared | {"c/old": RIGHT, "c/new": RIGHT}).run("a", shared | {"c/old": RIGHT})
    answer = folder.run("b", shared | {"c/0": Failed("x"), "c/new": RIGHT}).compare()["answer"]
    assert (answer["shared"], answer["left_out"]) == (8, 2)
    assert answer["caveats"] == [
        "the score rests on 8 cases, and leaves out 1 that only A has and 1 that only B has",
        "1 case in B and 0 in A gave no usable output, and count as wrong",
    ]


@pytest.mark.parametrize("is_gate", [False, True])
def test_every_report_opens_with_it(folder, is_gate):
    sentence = report(folder, changed(8, b={"year": 1}) + changed(12)).conclusion.sentence
    pages = rendered(folder, is_gate=is_gate)
    assert pages["text"].splitlines()[0] == f"a -> b   {sentence}"
    assert list(json.loads(pages["json"]))[:2] == ["schema", "answer"]
    title, gate, answer = pages["markdown"].replace("`", "").split("\n\n")[:3]
    assert (title, answer) == ("## B is worse: a -> b", sentence)
    assert gate.startswith("**Gate failed on 8 cases**")
    assert next(ElementTree.fromstring(pages["junit"]).iter("system-out")).text.startswith(sentence)
    assert re.search('(<h1>|"conclusion">)B is worse<', pages["html"])


def test_history_gives_the_answer_of_each_step(folder):
    cases = {f"c/{n}": RIGHT for n in range(8)}
    folder.truth(cases)
    for name, output in (("v1", RIGHT), ("v2", RIGHT | {"year": 1}), ("v3", RIGHT)):
        folder.run(f"runs/{name}", dict.fromkeys(cases, output))
    text = folder.cli("history", "runs").stdout
    assert "v2 -> v3  B is better: F1 against the truth rose from 0.50 to 1.00" in text
    assert "B is worse: F1 against the truth fell from 1.00 to 0.50" in text
    history = json.loads(folder.cli("history", "runs", "--format", "json").stdout)
    assert [run["answer"] and run["answer"]["call"] for run in history["runs"]] == [
        None,
        "worse",
        "better",
    ]
    assert history["answer"] == history["runs"][-1]["answer"]


@pytest.mark.parametrize(
    "text",
    [
        '"**a** @team"', "<b>x</b>", "[a](http://x.test)", "www.x.test", "#12", "a|b", '"a"`b`',
        "_a_", ":smile:", "a@x.test",
    ],
)  # fmt: skip
def test_a_sentence_in_markdown_quotes_users_as_code(text):
    page = MarkdownIt("gfm-like").render(prose(f"It became {text}, 3 times."))
    assert re.fullmatch(r"<p>It became <code>[^<]+</code>[:)]?, 3 times\.</p>\n", page)

"""Causes, kinds of failed call, and confusion matrices."""

import pytest
from support import Failed, case

from evaltui.comparison.causes import kind_of
from evaltui.comparison.runs import Comparison
from evaltui.model.records import CaseKey
from evaltui.views.causes import CauseView
from evaltui.views.labels import matrix_view
from evaltui.views.wording import TWO_RUNS


def label_tables(comparison):
    """Each table as rows of text, under its heading."""
    tables = (matrix_view(field, comparison).table for field in comparison.labels)
    return [
        [[column.name for column in columns], *([cell.text for cell in row] for row in rows)]
        for columns, rows in tables
    ]


def compared(triples, checks=1):
    """Each is the expected value of one field, then A's and B's."""
    return Comparison(
        case(*(v if isinstance(v, Failed) else {"v": v} for v in triple))._replace(
            key=CaseKey(f"c{n % checks}", str(n))
        )
        for n, triple in enumerate(triples)
    )


def test_a_cause_is_not_split_by_check_or_by_the_order_of_its_reasons():
    first = ("it was seen in 12 towns by them", "it was not seen in 21 towns by them")
    second = ("in 12 towns it was seen by them", "in 21 towns it was not seen by them")
    comparison = compared([(right, right, wrong) for right, wrong in (first, second)], checks=2)
    (cause,) = comparison.causes
    assert (cause.checks, len(cause.members)) == (["c0", "c1"], 2)
    assert set(cause.reason.split(", ")) == {"digits", "negation"}


def test_what_is_new_ranks_above_what_is_large():
    old_and_large = [(1, 2, 3)] * 9 + [(1, 1, 3)]
    new = [("Oslo", "Oslo", "")] * 3
    rest = [("Oslo", "Oslo", "OSLO")] * 20 + [(1, 1, Failed("timed out"))] * 2
    causes = compared(old_and_large + new + rest).causes
    assert [(c.status, len(c.members), c.regressions) for c in causes] == [
        ("regressed", 3, 3), ("error", 2, 0), ("regressed", 1, 1), ("changed", 9, 0),
        ("noise", 20, 0),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("triples", "words"),
    [
        (
            [("cat", "cat", "dog")] * 3 + [("cat", "cat", "owl")],
            'expected "cat", B gave "dog" (3 times)',
        ),
        ([(n, n, None) for n in range(1, 5)], ""),
        ([(n, n, 99) for n in range(1, 5)], "B gave 99 (4 times)"),
        ([(n, None, n) for n in range(1, 5)], ""),
        ([(1, 2, 1)] * 2, "expected 1, A gave 2 (2 times)"),
        ([(1, 1, 2), (3, 3, 4)], "e.g. expected 1, B gave 2"),
    ],
)
def test_a_cause_shows_its_commonest_change(triples, words):
    assert CauseView(compared(triples).causes[0], TWO_RUNS).values == words


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Error code: 429 - {'id': 'req_1'}", "rate limit"),
        ("insufficient_quota", "rate limit"),
        ("This model's maximum context length is 8192 tokens", "input too long"),
        ("Connection timed out after 30 s", "timeout"),
        ("HTTP 503", "server error"),
        ("502 Bad Gateway", "server error"),
        ("status=401", "not authorized"),
        ("Traceback (most recent call last):\n  File 'timeout.py'\nKeyError: 'x'", "KeyError: …"),
        ("no table on line 502", "no table on line …"),
        ("unclosed quotation", "unclosed quotation"),
    ],
)
def test_kinds_of_failed_call(message, kind):
    assert kind_of(f"call failed: {message}") == f"call failed: {kind}"


def test_failed_calls_are_one_cause_for_each_kind():
    messages = ["HTTP 429, id 1", "HTTP 429, id 2", "no file a/1.pdf", "no file b/2.pdf", "timeout"]
    causes = compared([(1, 1, Failed(message)) for message in messages]).causes
    assert [len(cause.members) for cause in causes] == [2, 2, 1]


def labelled(b_of, labels=("cat", "dog", "owl"), checks=1):
    return compared([(label, label, b_of(label)) for label in labels * 6], checks)


def test_a_matrix_has_recall_and_takes_noise_as_right():
    comparison = labelled({"cat": "CAT", "dog": "owl", "owl": Failed("x")}.get, checks=2)
    (table,) = label_tables(comparison)
    assert table == [
        ["expected", "recall", "cat", "dog", "owl", "(none)"],
        ["cat", "1.00", "6", "·", "·", "·"],
        ["dog", "1.00→0.00", "·", "6→0", "0→6", "·"],
        ["owl", "1.00→0.00", "·", "·", "6→0", "0→6"],
    ]
    assert comparison.labels[0].collapse is None


@pytest.mark.parametrize("onto", ["cat", "unknown"])
def test_a_collapse_onto_one_answer_is_found(onto):
    collapse = labelled(lambda _: onto).labels[0].collapse
    assert (collapse.label, collapse.times[1], collapse.total) == (onto, 18, 18)


def test_swapped_labels_and_an_old_collapse_are_none():
    assert labelled({"cat": "dog", "dog": "cat"}.get, ("cat", "dog")).labels[0].collapse is None
    assert compared([(x, "cat", "cat") for x in ("cat", "dog") * 6]).labels[0].collapse is None


def test_free_text_gets_no_matrix():
    assert compared([(f"word{n}", f"word{n}", "other") for n in range(12)]).labels == []


def test_a_wide_matrix_is_drawn_as_a_list_with_names_that_differ():
    names = tuple(f"a licence with a long name, kind {letter}" for letter in "abcdefghij")
    (table,) = label_tables(labelled(lambda x: names[0] if x == names[1] else x, names))
    assert table[2] == [names[1], "1.00→0.00", "6→0", f"{names[0]} 0→6"]

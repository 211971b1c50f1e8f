"""An agent's conversation: how it is read, aligned, grouped into causes and shown."""

import json

import pytest
from support import detail, jsonl
from tui.headless import Headless

from evaltui.comparison.calls import align, changes_of, describe
from evaltui.model.conversation import Call, Turn, read_conversation
from evaltui.views.diff.case_view import CaseView
from evaltui.views.diff.layout import wrap_row
from evaltui.views.diff.rows import Style
from evaltui.views.diff.transcript import Transcript
from evaltui.views.evidence import input_text

POLICY = "Follow the policy.\n" * 40
FIND, CANCEL = ("find", {"user": "mia"}), ("cancel", {"id": "R1"})


def book(**arguments):
    return "book", {"seat": "4A", "bags": 0} | arguments


def openai(*calls, greeting="Hi"):
    messages = [{"role": "system", "content": POLICY}, {"role": "user", "content": greeting}]
    for n, (name, arguments) in enumerate(calls):
        call_id = f"call_{greeting}{n}"
        call = {"id": call_id, "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages += [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "content": "row " * 50 + "last row"},
        ]
    return [*messages, {"role": "assistant", "content": "Done."}]


def runs(folder, *cases, is_graded=True):
    """Each case is A's conversation, which passes, and B's, which fails."""
    for side, name in enumerate("ab"):
        grade = {"reward": 1.0 - side} if is_graded else {}
        rows = ({"id": f"t{n}", "output": case[side]} | grade for n, case in enumerate(cases))
        folder.write(f"{name}.jsonl", jsonl(rows))
    folder.a, folder.b = "a.jsonl", "b.jsonl"
    return folder


def text_of(row):
    return "\n".join(side.text for block in row.blocks for side in block.sides)


ASKED = {"role": "user", "content": [{"type": "text", "text": "Hi"}]}
FORMS = {
    "OpenAI": [
        ASKED,
        {"role": "assistant", "tool_calls": [
            {"id": "1", "function": {"name": "find", "arguments": '{"n": 1}'}},
            {"id": "2", "function": {"name": "pay", "arguments": ""}},
        ]},
        {"role": "tool", "tool_call_id": "2", "content": "Error: no"},
        {"role": "tool", "tool_call_id": "1", "content": "found"},
    ],
    "OpenAI's responses": [
        ASKED,
        {"type": "function_call", "call_id": "1", "name": "find", "arguments": '{"n":1}'},
        {"type": "function_call", "id": "y", "call_id": "2", "name": "pay", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "2", "output": "Error: no"},
        {"type": "function_call_output", "call_id": "1", "output": "found"},
    ],
    "Anthropic": {"messages": [
        ASKED,
        {"role": "assistant", "content": [
            {"type": "tool_use", "id": "1", "name": "find", "input": {"n": 1}},
            {"type": "tool_use", "id": "2", "name": "pay", "input": {}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "2", "content": "Error: no", "is_error": True},
            {"type": "tool_result", "tool_use_id": "1", "content": [{"text": "found"}]},
        ]},
    ]},
    "Inspect": [
        ASKED,
        {"role": "assistant", "content": "", "tool_calls": [
            {"id": "1", "function": "find", "arguments": {"n": 1}},
            {"id": "2", "function": "pay", "arguments": {}},
        ]},
        {"role": "tool", "tool_call_id": "2", "content": "", "error": {"message": "Error: no"}},
        {"role": "tool", "tool_call_id": "1", "content": "found"},
    ],
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_steps(form):
    assert read_conversation(FORMS[form]) == [
        Turn("user", "Hi"),
        Call("find", {"n": 1}, "found"),
        Call("pay", {}, "Error: no", has_failed=True),
    ]


@pytest.mark.parametrize(
    "value", [[], "user: Hi", [{"role": "user", "name": "Mia"}], [{"role": "cook", "content": "x"}]]
)
def test_other_values_are_no_conversation(value):
    assert read_conversation(value) is None


@pytest.mark.parametrize(
    ("a", "b", "changes"),
    [
        ([("f", {"x": 1, "y": 2})], [("f", {"y": 2, "x": 1})], []),
        ([("f", {"x": 1})], [("f", {"x": True})], ["f has other x"]),
        ([("f", "ls")], [("f", "rm")], ["f has other arguments"]),
        ([FIND, CANCEL], [FIND], ["cancel is no longer called"]),
        ([FIND], [FIND, CANCEL], ["cancel is newly called"]),
        ([FIND], [(*FIND, "no", True)], ["find now fails"]),
        ([FIND, CANCEL], [CANCEL, FIND], ["is called at another point"] * 2),
        (
            [book(bags=1), book(seat="9C", bags=1)],
            [book(bags=2)],
            ["book has other bags", "book has a call dropped"],
        ),
    ],
)
def test_calls_are_aligned_in_order(a, b, changes):
    pairs = align([Call(*call) for call in a], [Call(*call) for call in b])
    found = [describe(changes_of(pair)) for pair in pairs if pair.change]
    assert len(found) == len(changes)
    assert all(map(str.endswith, found, changes))


def test_causes_group_by_tool_and_argument_and_can_be_marked(folder):
    dropped = openai(FIND, CANCEL), openai(FIND)
    bags = openai(book()), openai(book(bags=2))
    bags_and_seat = openai(book()), openai(book(bags=1, seat="9C"))
    runs(folder, dropped, dropped, dropped, bags, bags_and_seat)
    causes = {cause["reason"]: cause["cases"] for cause in folder.compare()["causes"]}
    assert causes == {
        "cancel is no longer called; reward got worse": ["t0", "t1", "t2"],
        "book has other bags; reward got worse": ["t3", "t4"],
    }
    folder.command("mark", "--path", "", "--reason", "book has other bags", "--as", "real")
    decisions = {cause["count"]: cause["decision"] for cause in folder.compare()["causes"]}
    assert decisions == {3: None, 2: "real"}
    folder.command("mark", "--path", "", "--reason", "reward got worse", "--as", "noise")
    assert {cause["decision"] for cause in folder.compare()["causes"]} == {"noise"}


@pytest.mark.parametrize("is_graded", [True, False])
def test_a_case_opens_at_the_last_call_and_n_walks_the_calls(folder, is_graded):
    case = openai(FIND, CANCEL, book()), openai(FIND, book(bags=2), greeting="Hello")
    screen = Headless(runs(folder, case, case, is_graded=is_graded))
    screen.finish_work()
    shown = screen.state.case
    assert "bags: 0 → 2" in text_of(shown.row)
    assert "book has other bags" in screen.caption
    walked = []
    for _ in range(3):
        screen.do("next_field")
        walked.append((shown.row.sign, text_of(shown.row).partition("(")[0]))
    assert walked == [("-", "cancel"), ("!", "book"), ("-", "cancel")]
    folded = "\n".join(map(text_of, shown.view.rows))
    assert not any(text in folded for text in ("Follow the policy", "last row", "call_"))
    screen.do("fold")
    screen.finish_work()
    assert text_of(shown.row).startswith("cancel(")
    assert "last row" in text_of(shown.row)


def test_a_changed_system_prompt_is_shown(folder):
    other = openai(FIND)
    other[0]["content"] += "Never refund."
    screen = Headless(runs(folder, *[(openai(FIND), other)] * 2))
    screen.finish_work()
    assert "The system prompt differs" in text_of(screen.state.case.view.rows[0])
    assert "Never refund." in text_of(screen.state.case.row)


def test_a_long_conversation_is_brief_and_keeps_its_last_call(folder):
    a, b = ([("find", {"名": f"{run}{n}" * 30}) for n in range(250)] for run in "日本")
    runs(folder, *[(openai(*a, book()), openai(*b, book(bags=2)))] * 2)
    brief = folder.command("compare", "--format", "brief", "--case", "default/t0").stdout
    assert len(brief.encode()) < 6_000
    assert "bags: 0 → 2" in brief


def test_users_text_stays_text_on_the_page(folder):
    case = openai(("<b>f", {"<i>": 1})), openai(("<b>f", {"<i>": "<u>\x1b"}), greeting="<s>")
    page = runs(folder, case, case).command("compare", "--format", "html").stdout
    assert "&lt;b&gt;f has other &lt;i&gt;" in page
    assert "1 tool call in A and 1 in B, 1 differing." in page
    assert not any(text in page for text in ("<b>f", "<i>", "<u>", "<s>", "\x1b"))


def test_an_input_is_a_transcript_with_its_system_prompt_folded():
    lines = input_text(openai(FIND)).split("\n")
    assert lines[:5] == ["system: ⋯ 760 characters", "", "user: Hi", "", 'find(user: "mia")']


def test_one_run_alone_is_a_transcript_across_the_pane():
    rows = Transcript(None, read_conversation(openai(FIND)), Style()).steps
    lines = [line for row in rows for line in wrap_row(row, 10)]
    assert all(line.is_wide for line in lines)
    assert 'find(user: "mia")' in [line.left.text for line in lines]


def test_calls_that_a_log_lists_beside_its_reply_are_outlined():
    shown = detail("Done.", "Done.", "Done.")
    shown.a[0].record.tools = ('find({"n": 1})', 'book({"bags": 0})')
    shown.b[0].record.tools = ('book({"bags": 2})',)
    view = CaseView(shown)
    assert view.rows[0].node.actual == "Done."
    assert [view.rows[stop].summary for stop in view.stops] == [
        "find is no longer called",
        "book has other bags",
    ]

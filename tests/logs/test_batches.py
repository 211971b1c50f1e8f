import json

import pytest
from logs.batches_logs import anthropic, chat, openai, response, said, save
from logs.reading import read

from evaltui import InputError


@pytest.fixture
def record_of(tmp_path):
    return lambda line: read(save(tmp_path, [line])).records[0]


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (chat("Os", "length"), "cut off"),
        (chat("Os", "content_filter"), "filtered"),
        (chat("Os", refusal="No."), "refused: No."),
        (openai({"choices": [{"text": "Os", "finish_reason": "length"}]}), "cut off"),
        (
            response(
                said("Os"), status="incomplete", incomplete_details={"reason": "max_output_tokens"}
            ),
            "cut off",
        ),
        (response(said("Os"), status="cancelled"), "cancelled"),
        (anthropic("Os", stop_reason="max_tokens"), "cut off"),
        (anthropic("Os", stop_reason="model_context_window_exceeded"), "cut off"),
        (anthropic("Os", stop_reason="pause_turn"), "unfinished"),
        (anthropic("Os", stop_reason="schema_enforcement_failed"), "invalid"),
        (anthropic("Os", stop_reason="refusal"), "refused"),
    ],
)
def test_a_reply_that_is_not_whole_is_an_error_and_its_text_is_kept(record_of, line, error):
    record = record_of(line)
    assert error in record.error
    assert (record.output, record.reply) == (None, "Os")


@pytest.mark.parametrize(
    "line",
    [
        response(
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
            said("Looking.", "commentary"),
            {"type": "web_search_call", "action": {"query": "capital"}},
            said("Oslo", "final_answer"),
        ),
        anthropic(
            {"type": "thinking", "thinking": "Hm."},
            "Looking.",
            {"type": "server_tool_use", "name": "web_search", "input": {}},
            {"type": "web_search_tool_result"},
            "Os",
            "lo",
        ),
    ],
)
def test_commentary_and_reasoning_are_not_the_answer(record_of, line):
    record = record_of(line)
    assert (record.output, record.reasoning, record.reply) == ("Oslo", "Hm.", "Looking.\n\nOslo")


@pytest.mark.parametrize(
    ("line", "output", "tool"),
    [
        (chat(None, tool_calls=[{"custom": {"name": "sql", "input": "DROP"}}]), "DROP", "sql"),
        (chat(None, function_call={"name": "get", "arguments": "{}"}), "{}", "get"),
        (
            response(
                said("On it.", "commentary"),
                {"type": "custom_tool_call", "name": "sql", "input": "DROP"},
            ),
            "DROP",
            "sql",
        ),
        (response({"type": "shell_call", "action": {"c": "ls"}}), {"c": "ls"}, "shell_call"),
        (
            response({"type": "tool_search_call", "execution": "client", "arguments": {"q": 1}}),
            {"q": 1},
            "tool_search_call",
        ),
    ],
)
def test_every_kind_of_call_is_output(record_of, line, output, tool):
    record = record_of(line)
    assert (record.output, record.tools, record.error) == (output, (tool,), None)


@pytest.mark.parametrize("body", [{"results": [{"flagged": True}]}, {"data": [{"embedding": []}]}])
def test_another_endpoint_is_refused(record_of, body):
    with pytest.raises(InputError, match=r"out.jsonl:1: this batch is not of chat"):
        record_of(openai(body))


def test_a_response_with_nothing_to_compare_is_an_error(record_of):
    assert "no text" in record_of(response({"type": "image_generation_call"})).error


def test_several_choices_are_repeats(tmp_path):
    line = openai({"choices": [{"message": {"content": text}} for text in ("Oslo", "Rome")]})
    records = read(save(tmp_path, [line])).records
    assert [(one.repeat, one.output) for one in records] == [("0", "Oslo"), ("1", "Rome")]


@pytest.mark.parametrize("line", [chat("Oslo"), anthropic("Oslo")])
def test_tokens_are_counted(record_of, line):
    assert record_of(line).usage.tokens == 12


def test_lines_saved_as_an_array(tmp_path):
    body = {"choices": [{"message": {"content": "oak"}}]}
    row = {"custom_id": "c/x", "response": {"status_code": 200.0, "body": body}}
    path = tmp_path / "batch.json"
    path.write_text(json.dumps([row]))
    (record,) = read(path).records
    assert (record.case, record.output, record.error) == ("x", "oak", None)


@pytest.mark.parametrize(
    "items",
    [
        [{"type": "tool_search_call", "execution": "server", "arguments": {}}],
        [{"type": "shell_call", "environment": {"type": "container_reference"}}],
        [{"type": "shell_call", "call_id": "c"}, {"type": "shell_call_output", "call_id": "c"}],
    ],
)
def test_what_the_provider_ran_is_not_compared(record_of, items):
    record = record_of(response(*items, said("Oslo")))
    assert (record.output, record.tools) == ("Oslo", ())

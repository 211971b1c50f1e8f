"""Reads OpenAI's and Anthropic's batch results, which come in any order and hold no truth."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from evaltui.model.errors import InputError
from evaltui.model.records import Record
from evaltui.model.values import Json
from evaltui.scoring.replies import as_structure
from evaltui.sources.columns import error_text
from evaltui.sources.formats.base import (
    Format,
    Log,
    LogFile,
    dig,
    paragraphs,
    split_name,
    stop_error,
    tool_call_text,
)
from evaltui.sources.grading import as_float, text_of, total, usage_of

_ENDINGS = ("succeeded", "errored", "canceled", "expired")
# The calls that the Responses API may leave to the caller, and where each has its arguments.
_CLIENT_TOOLS = {
    "function_call": ("arguments",),
    "custom_tool_call": ("input",),
    "mcp_approval_request": ("arguments",),
    "computer_call": ("action", "actions"),
    "local_shell_call": ("action",),
    "shell_call": ("action",),
    "apply_patch_call": ("operation",),
    "tool_search_call": ("arguments",),
}
_ToolCall = tuple[Json, Json]  # a tool's name and its arguments


class _Reply(NamedTuple):
    text: Json = None
    calls: Sequence[_ToolCall] = ()
    error: Json = None
    reasoning: str | None = None
    whole: str | None = None  # with the commentary, if there is any


class _Result(NamedTuple):
    replies: Sequence[_Reply]  # several if the request set `n`; none from another endpoint
    model: Json = None
    tokens: float | None = None


def _is_openai(file: LogFile) -> bool:
    if "custom_id" not in file.keys:
        return False
    has_all_keys = {"id", "response", "error"} <= file.keys
    return has_all_keys or _in_first_row(file, "response", "status_code") is not None


def _is_anthropic(file: LogFile) -> bool:
    has_keys = {"custom_id", "result"} <= file.keys
    return has_keys and _in_first_row(file, "result", "type") in _ENDINGS


def _in_first_row(file: LogFile, *steps: str) -> Json:
    return dig(file.table.row(0), *steps) if file.table else None


def _read(read_result: Callable[[Json], _Result], file: LogFile) -> list[Log]:
    log = Log([])
    for where, row in file.rows():
        name, result = str(row["custom_id"]), read_result(row)
        if not result.replies:
            raise InputError(
                "this batch is not of chat completions, completions or responses",
                "Convert it to JSONL with case, check and output.",
                where,
            )
        for number, reply in enumerate(result.replies):
            record = _record(name, reply, where)
            record.repeat = str(number) if len(result.replies) > 1 else None
            record.usage = usage_of(tokens=result.tokens and result.tokens / len(result.replies))
            log.records.append(record)
        log.meta["model"] = log.meta.get("model") or result.model
    return [log]


def _record(name: str, reply: _Reply, where: str) -> Record:
    """With no text, the first call's arguments are the output. Any other call is kept whole."""
    # Anthropic's ids cannot hold a slash, so two underscores also part check from case.
    ids = split_name(name if "/" in name or "." in name else name.replace("__", "/", 1))
    record = Record(*ids, where=where, reasoning=reply.reasoning, reply=reply.whole)
    record.tools = tuple(tool_call_text(tool, as_structure(given)) for tool, given in reply.calls)
    if reply.error:
        record.error, record.reply = error_text(reply.error), reply.whole or text_of(reply.text)
    elif reply.text or not reply.calls:
        record.output = reply.text
    else:
        tool, record.output = reply.calls[0]
        record.tools = (str(tool), *record.tools[1:])
    return record


def _openai(row: Json) -> _Result:
    body = dig(row, "response", "body")
    error = row.get("error") or dig(body, "error")
    if not error and as_float(status := dig(row, "response", "status_code")) != 200:
        error = f"HTTP {status}"
    if error:
        replies = [_Reply(error=error)]
    elif isinstance(dig(body, "choices"), list):
        replies = [*map(_chat_reply, body["choices"])] or [_Reply(error="the model gave no reply")]
    else:
        replies = [_responses_reply(body)] if isinstance(dig(body, "output"), list) else []
    return _Result(replies, dig(body, "model"), total(dig(body, "usage", "total_tokens")))


def _chat_reply(choice: Json) -> _Reply:
    """Read one choice of a chat completion, or of the older completions."""
    message = choice.get("message") or {}
    called = [call.get("function") or call["custom"] for call in message.get("tool_calls") or []]
    called = called or [*filter(None, [message.get("function_call")])]
    refusal = message.get("refusal")
    return _Reply(
        message.get("content") or dig(message, "audio", "transcript") or choice.get("text") or "",
        [(call.get("name"), call.get("arguments", call.get("input"))) for call in called],
        f"refused: {refusal}" if refusal else stop_error(choice.get("finish_reason")),
        text_of(message.get("reasoning_content") or message.get("reasoning")),
    )


def _responses_reply(body: Json) -> _Reply:
    """Read the body that the Responses API returns."""
    items = body["output"]
    said = [
        (item.get("phase") == "commentary", part["text"])
        for item in items
        for part in item.get("content") or []
        if part.get("type") == "output_text"
    ]
    answer = "".join(text for is_commentary, text in said if not is_commentary)
    calls = [
        (item.get("name") or kind, next((item[key] for key in keys if key in item), None))
        for item in items
        if (keys := _CLIENT_TOOLS.get(kind := item.get("type"))) and not _is_hosted(item, items)
    ]
    thoughts = (
        part.get("text")
        for item in items
        if item.get("type") == "reasoning"
        for part in item.get("content") or item.get("summary") or []
    )
    error = _response_error(body)
    if not (said or calls or error):
        error = "the response holds no text and no call"
    has_commentary = any(is_commentary for is_commentary, _ in said)
    whole = paragraphs(text for _, text in said) if has_commentary else None
    return _Reply(answer, calls, error, paragraphs(thoughts), whole)


def _is_hosted(call: Json, items: list[Json]) -> bool:
    """Return whether the provider ran a call, as it may a shell command or a search for tools."""
    if call["type"] == "tool_search_call":
        return bool(call.get("execution") != "client")
    return dig(call, "environment", "type") == "container_reference" or any(
        item.get("type") == "shell_call_output" and item.get("call_id") == call.get("call_id")
        for item in items
    )


def _response_error(body: Json) -> str | None:
    for part in (part for item in body["output"] for part in item.get("content") or []):
        if part.get("refusal"):
            return f"refused: {part['refusal']}"
    if (status := body.get("status") or "completed") == "completed":
        return None
    return stop_error(dig(body, "incomplete_details", "reason")) or f"the response is {status}"


def _anthropic(row: Json) -> _Result:
    result = row["result"]
    if result["type"] != "succeeded":
        return _Result([_Reply(error=dig(result, "error", "error") or result["type"])])
    message = result["message"]
    blocks = message["content"]
    calls = [(block.get("name"), block["input"]) for block in blocks if block["type"] == "tool_use"]
    # Text before a tool that the server ran, or beside a call, only announces it.
    stretches = [""]
    for block in blocks:
        if block["type"] == "text":
            stretches[-1] += block["text"]
        elif block["type"].endswith(("_tool_use", "_tool_result")):
            stretches.append("")
    answer, whole = "" if calls else stretches[-1], paragraphs(stretches)
    reply = _Reply(
        answer,
        calls,
        stop_error(message.get("stop_reason")),
        paragraphs(block.get("thinking") for block in blocks),
        whole if whole != answer else None,
    )
    kinds = ("input", "cache_creation_input", "cache_read_input", "output")
    tokens = total(*(dig(message, "usage", f"{kind}_tokens") for kind in kinds))
    return _Result([reply], message.get("model"), tokens)


OPENAI = Format("OpenAI batch", _is_openai, partial(_read, _openai))
ANTHROPIC = Format("Anthropic batch", _is_anthropic, partial(_read, _anthropic))

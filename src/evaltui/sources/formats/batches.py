"""OpenAI and Anthropic batch results. Lines come in any order and hold no expected value."""

from collections.abc import Callable
from functools import partial

from evaltui.model.records import Record
from evaltui.model.values import Json
from evaltui.sources.columns import error_text
from evaltui.sources.formats.base import Format, Log, LogFile, dig, split_name

_ENDINGS = ("succeeded", "errored", "canceled", "expired")
_Reply = tuple[Json, Json, Json]  # output, error, model


def _openai(row: Json) -> _Reply:
    body = dig(row, "response", "body")
    error = row.get("error") or dig(body, "error")
    if not error and (status := dig(row, "response", "status_code")) != 200:
        error = f"HTTP {status}"
    message = dig(body, "choices", 0, "message")
    parts = [part for item in dig(body, "output") or [] for part in item.get("content") or []]
    output = (
        dig(message, "content")
        or dig(message, "tool_calls", 0, "function", "arguments")
        or dig(body, "choices", 0, "text")
        or "".join(part["text"] for part in parts if part.get("type") == "output_text")
    )
    refusal = dig(message, "refusal") or next(filter(None, (p.get("refusal") for p in parts)), None)
    return output, error or (refusal and f"refused: {refusal}"), dig(body, "model")


def _anthropic(row: Json) -> _Reply:
    result = row["result"]
    if result["type"] != "succeeded":
        return None, dig(result, "error", "error") or result["type"], None
    message = result["message"]
    calls = [block["input"] for block in message["content"] if block["type"] == "tool_use"]
    text = "".join(block["text"] for block in message["content"] if block["type"] == "text")
    refused = "refused" if message.get("stop_reason") == "refusal" else None
    return calls[0] if calls else text, refused, message.get("model")


def _read(reply: Callable[[Json], _Reply], file: LogFile) -> list[Log]:
    log = Log([])
    for where, row in file.rows():
        output, error, model = reply(row)
        # Anthropic's ids cannot hold a slash, so two underscores also part check from case.
        name = str(row["custom_id"])
        ids = split_name(name if "/" in name or "." in name else name.replace("__", "/", 1))
        log.records.append(Record(*ids, output, error_text(error) if error else None, where=where))
        log.meta["model"] = log.meta.get("model") or model
    return [log]


OPENAI = Format(
    "OpenAI batch",
    lambda file: {"id", "custom_id", "response", "error"} <= file.keys or _has_status(file),
    partial(_read, _openai),
)
ANTHROPIC = Format(
    "Anthropic batch",
    lambda file: (
        {"custom_id", "result"} <= file.keys and _first(file, "result", "type") in _ENDINGS
    ),
    partial(_read, _anthropic),
)


def _first(file: LogFile, *steps: str) -> Json:
    return dig(file.table.row(0), *steps) if file.table else None


def _has_status(file: LogFile) -> bool:
    return "custom_id" in file.keys and _first(file, "response", "status_code") is not None

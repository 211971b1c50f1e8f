"""Knows a conversation by its shape, in OpenAI's, Anthropic's and Inspect's forms."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from evaltui.model.decode import unquote
from evaltui.model.values import ABSENT, Json, to_plain

SYSTEM_ROLES = ("system", "developer")
_RESULT_ROLES = ("tool", "function")
_ROLES = (*SYSTEM_ROLES, *_RESULT_ROLES, "user", "assistant")
_SPEECH_KEYS = frozenset({"content", "tool_calls", "function_call"})
# The types of blocks, such as `server_tool_use`, `function_call` and `function_call_output`.
_CALL_TYPES = ("tool_use", "_call")
_RESULT_TYPES = ("tool_result", "_call_output")
_THOUGHT_TYPES = ("reasoning", "thinking")
_MEDIA_TYPE = re.compile("image|audio|video|document|file")
_ERROR = re.compile(r"(?i)\s*error\b")


class Turn(NamedTuple):
    """What one party said."""

    role: str
    text: str


@dataclass(slots=True)
class Call:
    """A call to a tool, with what it returned."""

    name: str
    arguments: Json
    result: str | None = None
    has_failed: bool = False


Step = Turn | Call


def read_conversation(value: Json) -> list[Step] | None:
    """Return the steps of a list of messages, or None if the value is no conversation.

    The list may be under a key, as in `{"system": "…", "messages": […]}`. Each other key then
    stands as a turn, so that nothing is left out.
    """
    value = _decoded(value)
    if type(value) is not dict:
        return _read_messages(value)
    found = {key: _read_messages(member) for key, member in value.items()}
    if not any(found.values()):
        return None
    steps: list[Step] = []
    for key, member in value.items():
        text_of = _text if key in SYSTEM_ROLES else to_plain
        steps += found[key] or [Turn(key, text_of(member))]
    return steps


def _read_messages(value: Json) -> list[Step] | None:
    """Return the steps of a list of messages, or None if the value is no such list."""
    if type(value) is not list or not all(map(_is_message, value)):
        return None
    if not any(message.get("role") in _ROLES for message in value):
        return None
    reader = _Reader()
    for message in value:
        reader.read(message)
    return reader.steps or None


def read_calls(texts: Iterable[str]) -> list[Step]:
    """Return the calls that a record lists, such as `search({"city": "Lyon"})`."""
    parts = (text.partition("(") for text in texts)
    return [Call(name, _arguments(rest.removesuffix(")"))) for name, _, rest in parts]


def _is_message(item: Json) -> bool:
    if type(item) is not dict:
        return False
    if "role" in item:
        return type(item["role"]) is str and not _SPEECH_KEYS.isdisjoint(item)
    return _type_of(item).endswith(_CALL_TYPES + _RESULT_TYPES + _THOUGHT_TYPES)


class _Reader:
    """Collects steps, and gives each result to its call."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._waiting: dict[str, list[Call]] = {}  # by id, which some logs use twice or omit

    def read(self, message: Json) -> None:
        role = message.get("role")
        if role is None:
            self._block("assistant", message)
        elif role in _RESULT_ROLES:
            self._result(message)
        else:
            for block in _listed(message.get("content") or message.get("refusal")):
                self._block(role, block)
            for call in _listed(message.get("tool_calls") or message.get("function_call")):
                self._call(call if type(call) is dict else {"name": call})

    def _block(self, role: str, block: Json) -> None:
        kind = _type_of(block)
        if kind.endswith(_CALL_TYPES):
            self._call(block)
        elif kind.endswith(_RESULT_TYPES):
            self._result(block)
        elif kind.endswith(_THOUGHT_TYPES):
            if text := _text(block.get(kind) or block.get("summary")):
                self.steps.append(Turn("reasoning", text))
        elif text := _text(block):
            last = self.steps[-1] if self.steps else None
            if isinstance(last, Turn) and last.role == role:
                self.steps[-1] = Turn(role, f"{last.text}\n{text}")
            else:
                self.steps.append(Turn(role, text))

    def _call(self, block: Json) -> None:
        inner = _first(block, "function", "custom")
        called = inner if type(inner) is dict else block
        name = to_plain(_first(called, "name", "function", "type"))
        call = Call(name, _arguments(_first(called, "arguments", "input", "args", "action")))
        self.steps.append(call)
        if block.get("result") or block.get("error"):  # the provider ran it
            _answer(call, block)
        else:
            self._waiting.setdefault(str(_first(block, "call_id", "id")), []).append(call)

    def _result(self, block: Json) -> None:
        call_id = _first(block, "tool_call_id", "tool_use_id", "call_id")
        if waiting := self._waiting.get(str(call_id)):
            _answer(waiting.pop(0), block)
        else:
            self.steps.append(Turn("tool", _outcome(block)))


def _answer(call: Call, block: Json) -> None:
    call.result = _outcome(block)
    call.has_failed = bool(block.get("is_error") or block.get("error") or _ERROR.match(call.result))


def _outcome(block: Json) -> str:
    error = block.get("error")
    message = error.get("message", error) if type(error) is dict else error
    texts = (_text(_first(block, "content", "output", "result")), _text(message or None))
    return "\n".join(filter(None, texts))


def _text(content: Json) -> str:
    """Return the text of a string or of blocks. A picture or a file is only named."""
    if type(content) is list:
        return "\n".join(map(_text, content))
    if type(content) is dict and type(content.get("text")) is str:
        return str(content["text"])
    if _MEDIA_TYPE.search(kind := _type_of(content)):
        return f"[{kind}]"
    return "" if content is None else to_plain(content)


def _arguments(given: Json) -> Json:
    return {} if given in (None, "") else _decoded(given)


def _decoded(value: Json) -> Json:
    return value if (inner := unquote(value)) is ABSENT else inner


def _type_of(block: Json) -> str:
    return str(block.get("type", "")) if type(block) is dict else ""


def _listed(value: Json) -> list[Json]:
    return value if type(value) is list else [] if value is None else [value]


def _first(holder: Json, *keys: str) -> Json:
    return next((holder[key] for key in keys if holder.get(key) is not None), None)

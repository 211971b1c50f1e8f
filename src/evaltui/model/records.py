"""What a run holds, whichever tool wrote it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from evaltui.model.values import ABSENT, Json

DEFAULT_CHECK = "default"


class CaseKey(NamedTuple):
    check: str
    case: str

    def __str__(self) -> str:
        return f"{self.check}/{self.case}"


# Not frozen: one is built per line, and freezing triples that cost.
@dataclass(slots=True)
class Record:
    """One attempt at one case. `error` says why the call failed; then there is no output."""

    check: str
    case: str
    output: Json = None
    error: str | None = None
    expected: Json = ABSENT
    repeat: str | None = None
    tags: tuple[str, ...] = ()
    group: str | None = None
    source: str | None = None
    tool_score: str | None = None
    where: str = ""
    also_accepted: tuple[Json, ...] = ()  # answers as good as `expected`
    tools: tuple[str, ...] = ()  # the calls that were made, as far as the output omits them


@dataclass(frozen=True, slots=True)
class RunInfo:
    name: str
    path: str
    format: str
    meta: dict[str, Json] = field(default_factory=dict)
    prompts: dict[str, str] = field(default_factory=dict)

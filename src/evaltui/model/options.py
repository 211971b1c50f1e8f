"""What the user asked for beyond the two runs."""

from dataclasses import dataclass, field
from pathlib import Path

from evaltui.model.errors import InputError

# What a key in a user's row can hold.
ROLES = ("case", "check", "output", "expected", "error", "repeat", "tags", "group", "source")


@dataclass(frozen=True)
class Options:
    truth: Path | None = None
    config: Path | None = None
    review: Path | None = None
    mapping: dict[str, str] = field(default_factory=dict)
    prevalence: float | None = None

    def __post_init__(self) -> None:
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise InputError(f"the prevalence is {self.prevalence}", "It must lie between 0 and 1.")

"""What the user asked for beyond the two runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evaltui.model.errors import InputError
from evaltui.model.paths import steps

# What a key in a user's row can hold.
ROLES = ("case", "check", "output", "expected", "error", "repeat", "tags", "group", "source")
DETAIL_ROLES = ("input", "options", "context", "reasoning", "tokens", "cost", "seconds")
CASE_PATTERN = "case_pattern"  # it stands among the roles, but names no key
ROWS = "rows"  # nor does this, which points at the rows in a JSON file
GRADE_ROLE = "grade"  # the one role that several keys may have, or none

# A role has one key, several for grades, or the keys by pointer from which its value is built.
GivenMapping = dict[str, str | Sequence[str] | Mapping[str, str]]


@dataclass(frozen=True)
class Options:
    """The flags that say how runs are opened. Raises InputError for a bad rate or pointer."""

    truth: Path | None = None
    config: Path | None = None
    review: Path | None = None
    mapping: GivenMapping = field(default_factory=dict)
    prevalence: float | None = None
    plugins: tuple[Path, ...] = ()
    truth_path: str | None = None
    reruns_a: tuple[str, ...] = ()
    reruns_b: tuple[str, ...] = ()
    config_text: str | None = None  # a draft, that is read in place of the file at `config`
    may_lack_truth: bool = False  # one run opens with nothing to judge it by, to be labelled
    is_config_found: bool = False  # `config` is set, though the user did not name it
    cache: bool = True  # scored cases are read from the user's cache, and added to it

    @property
    def names_config(self) -> bool:
        return self.config is not None and not self.is_config_found

    def __post_init__(self) -> None:
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise InputError(f"the prevalence is {self.prevalence}", "It must lie between 0 and 1.")
        steps(self.truth_path or "")  # raises unless it is a pointer

"""A truth file as its pending corrections would leave it."""

import json
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from evaltui.model.errors import InputError
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, digest, identity
from evaltui.review.edits import Edit, apply
from evaltui.review.events import Event
from evaltui.review.rewriter import rewrite
from evaltui.sources.truth import parse_truth

NO_FILE = "none"


def state_of(data: bytes | None) -> str:
    return NO_FILE if data is None else digest(data)


@dataclass(frozen=True)
class Pending:
    """A case's truth file as it is on disk, and the corrections that wait for it."""

    key: CaseKey
    path: Path
    data: bytes | None
    events: list[Event]

    @property
    def is_stale(self) -> bool:
        return any(event["base"] != state_of(self.data) for event in self.events)

    @property
    def edits(self) -> list[Edit]:
        return [Edit(event["op"], event["path"], event["after"]) for event in self.events]

    def on_disk(self) -> Json:
        return ABSENT if self.data is None else parse_truth(self.data, str(self.path))

    def corrected(self) -> Json:
        """Stale corrections are not applied: their paths may now mean other values."""
        try:
            return reduce(apply, [] if self.is_stale else self.edits, self.on_disk())
        except json.JSONDecodeError:
            raise InputError(
                "a pending correction is damaged", "Discard it.", str(self.key)
            ) from None

    def new_bytes(self) -> bytes:
        """The rewritten file, proved to differ by the corrections alone."""
        if self.is_stale:
            raise InputError(
                "changed on disk after it was corrected, so nothing was written",
                "Discard its pending corrections and make them again.",
                str(self.path),
            )
        wanted = self.corrected()
        if self.data is None:
            text = json.dumps(wanted, ensure_ascii=False, indent=2) + "\n"
        else:
            text = reduce(rewrite, self.edits, self.data.decode())
        data = text.encode(errors="backslashreplace")
        written = parse_truth(data, str(self.path))
        if identity(written) != identity(wanted) and differences(wanted, written):
            raise InputError(
                "the rewrite would change other values", "Edit it by hand.", str(self.path)
            )
        return data


def differences(old: Json, new: Json) -> list[tuple[list[str | int], Json, Json]]:
    """Each changed place with its old and new value, found by deepdiff."""
    from deepdiff import DeepDiff
    from deepdiff.helper import notpresent

    found = DeepDiff(
        old,
        new,
        view="tree",
        ignore_private_variables=False,
        ignore_nan_inequality=True,
        threshold_to_diff_deeper=0,
    )
    return [
        (
            level.path(output_format="list"),
            *(ABSENT if v is notpresent else v for v in (level.t1, level.t2)),
        )  # type: ignore[misc]
        for levels in found.values()
        for level in levels
    ]

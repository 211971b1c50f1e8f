"""Keeps a comparison small in memory: long values go to disk, and results share equal parts."""

from enum import Enum, auto
from functools import lru_cache
from sys import intern
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple
from weakref import finalize

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.results import (
    CaseResult,
    DecisionKey,
    FieldChange,
    FieldValues,
    Fingerprint,
    Status,
)
from evaltui.engine.cache import pack, unpack
from evaltui.model.limits import MEGABYTE
from evaltui.model.reasons import Verdict
from evaltui.model.records import CaseKey, Usage
from evaltui.model.values import ABSENT, Json, identity
from evaltui.scoring.cases import FLAWLESS, RunResult

LARGE = 20_000  # the size from which a case is too large to be scored while a key waits
_FIELD_SIZE = 100
_WORTH_SHARING = 20_000  # cases; with fewer, the time counts for more than the memory
_LEFT_OUT = {flag: FieldValues("…", "…", "…", flag, is_cut=True) for flag in (False, True)}


class Printed(Enum):
    """The cases whose values a report is going to print whole."""

    NONE = auto()
    MOVED = auto()
    ALL = auto()


class Keep(NamedTuple):
    """What is kept of each case that has been scored."""

    printed: Printed = Printed.NONE
    shares_parts: bool = False  # results go through `with_shared_parts`, and lose some values

    @classmethod
    def of(cls, cases: int, printed: Printed = Printed.NONE) -> "Keep":
        """Return what to keep of each of so many cases."""
        return cls(printed, shares_parts=cases >= _WORTH_SHARING)

    def long_values(self, result: CaseResult, whole: bytes | None) -> bytes | None:
        """Return the case's values for `LongValues`, if they are printed and its result is cut.

        `whole` is what `whole_values` gave.
        """
        if not result.fields or self.printed is Printed.NONE:
            return None
        if self.printed is Printed.MOVED and result.status is Status.SAME:
            return None
        if whole is None and self.shares_parts:
            return pack([field.values for field in result.fields])
        return whole


def whole_values(detail: CaseDetail) -> bytes | None:
    """Return the values of the case's fields, packed, unless its result holds them whole."""
    return pack(detail.values) if detail.result.has_cut_values else None


def size_of(detail: CaseDetail) -> int:
    """Return a sixth to a third of the bytes that the case takes in memory."""
    values = [detail.expected]
    if detail.result.status is not Status.SAME or detail.result.a is not FLAWLESS:
        values += [attempt.record.output for attempt in (*detail.a, *detail.b)]
    text = sum(len(identity(value)) for value in values if value is not ABSENT)
    return text + _FIELD_SIZE * len(detail.result.fields)


class LongValues:
    """The values that are too long for a result, on disk, for reports that print them whole."""

    def __init__(self, printed: Printed = Printed.NONE) -> None:
        self.printed = printed
        self._file = SpooledTemporaryFile(4 * MEGABYTE)  # noqa: SIM115
        self._places: dict[CaseKey, tuple[int, int]] = {}
        finalize(self, self._file.close)

    def add(self, key: CaseKey, data: bytes) -> None:
        """Store what `Keep.long_values` gave for a case."""
        self._places[key] = self._file.seek(0, 2), len(data)
        self._file.write(data)

    def forget(self, key: CaseKey) -> None:
        """Drop the values of a case that has been scored again."""
        self._places.pop(key, None)

    def get(self, key: CaseKey) -> list[FieldValues] | None:
        """Return the values of each of the case's fields, or None if they were not stored."""
        if key not in self._places:
            return None
        offset, length = self._places[key]
        self._file.seek(offset)
        values: list[FieldValues] = unpack(self._file.read(length))
        return values


def with_shared_parts(case: CaseResult, key: CaseKey) -> CaseResult:
    """Return the result with one object for all equal parts: each parse and worker gives copies.

    `key` is the workspace's own object for the case.
    """
    return case._replace(
        key=key,
        a=_shared_run(case.a),
        b=_shared_run(case.b),
        fields=tuple(map(_shared_field, case.fields)),
        shape=_shared(case.shape),
        booleans=_shared(case.booleans),
        labels=_shared(case.labels),
        tags=_shared(case.tags),
    )


@lru_cache(maxsize=16_384, typed=True)
def _shared(value: Any) -> Any:
    """Return an equal object that was met before. Never give it a user's value: `[True] == [1]`."""
    return value


def _shared_run(run: RunResult | None) -> RunResult | None:
    if run is None:
        return None
    if not (run.grades or run.usage):
        return FLAWLESS if run == FLAWLESS else _shared(run)
    run = run._replace(
        scores=_shared(run.scores),
        grades=_shared(tuple(map(_shared, run.grades))),
        dispute=_shared(run.dispute),
        usage=run.usage and Usage(*map(_shared, run.usage)),
    )
    shared: RunResult = _shared(run)
    return shared


def _shared_field(field: FieldChange) -> FieldChange:
    values = field.values
    is_old_noise = field.change is Status.SAME and field.b.verdict is Verdict.NOISE
    if is_old_noise and all(type(value) is str for value in values[:3]):
        # Most fields are of this kind. Whatever shows one reads its case again.
        shared: FieldChange = _shared(field._replace(values=_LEFT_OUT[values.is_container]))
        return shared
    a, b = _shared(field.a), _shared(field.b)
    # In a series, each step repeats the expected value, and its A is the B of the step before.
    return field._replace(
        key=intern(field.key),
        path=intern(field.path),
        actual_path=field.actual_path and intern(field.actual_path),
        pattern=intern(field.pattern),
        cause_pattern=intern(field.cause_pattern),
        a=a,
        b=b,
        reasons=b.reasons if b.reasons == field.reasons else field.reasons,
        threshold=_shared(field.threshold),
        values=FieldValues(*map(_shared_text, values)),
        fingerprint=field.fingerprint and _shared(Fingerprint(*map(_shared, field.fingerprint))),
        decision_key=field.decision_key and DecisionKey(*map(_shared_text, field.decision_key)),
    )


def _shared_text(value: Json) -> Json:
    return _shared(value) if type(value) is str else value

"""Keeps the values that are too long for a result on disk, for reports that print them whole."""

import pickle
from enum import Enum, auto
from tempfile import SpooledTemporaryFile
from weakref import finalize

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.results import FieldValues, Status
from evaltui.model.limits import MEGABYTE
from evaltui.model.records import CaseKey


class Printed(Enum):
    """The cases whose values a report is going to print whole."""

    NONE = auto()
    MOVED = auto()
    ALL = auto()


def packed(detail: CaseDetail, printed: Printed, *, will_shrink: bool) -> bytes | None:
    """None if they are not printed, or if the result holds them all whole and will keep them."""
    if not detail.values or printed is Printed.NONE:
        return None
    if printed is Printed.MOVED and detail.result.status is Status.SAME:
        return None
    return pickle.dumps(detail.values) if will_shrink or detail.result.has_cut_values else None


class LongValues:
    def __init__(self, printed: Printed = Printed.NONE) -> None:
        self.printed = printed
        self._file = SpooledTemporaryFile(4 * MEGABYTE)  # noqa: SIM115
        self._offsets: dict[CaseKey, int] = {}
        finalize(self, self._file.close)

    def add(self, key: CaseKey, data: bytes) -> None:
        self._offsets[key] = self._file.seek(0, 2)
        self._file.write(data)

    def forget(self, key: CaseKey) -> None:
        self._offsets.pop(key, None)

    def get(self, key: CaseKey) -> list[FieldValues] | None:
        if key not in self._offsets:
            return None
        self._file.seek(self._offsets[key])
        values: list[FieldValues] = pickle.load(self._file)  # written above, to a nameless file
        return values

"""Keeps the cases that take long to score, so that showing one does not score it again."""

from collections.abc import Callable, Iterable
from threading import Lock
from typing import NamedTuple

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.results import Status
from evaltui.engine.memory import LARGE, size_of
from evaltui.model.records import CaseKey
from evaltui.scoring.leaves import LeafJudge

_MOST_KEPT = 24_000_000
# With more cases than this, scoring a few again takes a small part of a report's time.
_MOST_FOR_A_REPORT = 1_000


class _Kept(NamedTuple):
    detail: CaseDetail
    size: int
    version: int


class LargeCases:
    """Knows which cases are large, and keeps the latest. Any thread may ask.

    The screen keeps no small case: it is read from disk each time.
    """

    def __init__(self) -> None:
        self._versions: dict[CaseKey, int] = {}  # of every large case, kept or not
        self._kept: dict[CaseKey, _Kept] = {}  # oldest first
        self._used = 0
        self._scoring, self._keeping = Lock(), Lock()

    def __contains__(self, key: CaseKey) -> bool:
        return key in self._versions

    def version(self, key: CaseKey) -> int:
        """Return how often a large case has been outdated."""
        return self._versions.get(key, 0)

    def outdate(self, key: CaseKey) -> None:
        """Note that the case must be scored again, as its ground truth has changed."""
        if key in self._versions:
            self._versions[key] += 1

    def note(self, keys: Iterable[CaseKey]) -> None:
        """Take these cases for large, though a worker has scored them and so none is kept."""
        for key in keys:
            self._versions.setdefault(key, 0)

    def offer(self, detail: CaseDetail) -> bool:
        """Tell whether the case is large. If so, and if it moved, keep it while there is room."""
        if (size := size_of(detail)) <= LARGE:
            return False
        self._versions[detail.result.key] = 0
        if detail.result.status is not Status.SAME and self._used + size <= _MOST_KEPT:
            self._keep(_Kept(detail, size, 0))
        return True

    def keep_for_report(self, detail: CaseDetail) -> bool:
        """Keep a case of any size while there is room, if a report may show its values."""
        is_full = len(self._kept) >= _MOST_FOR_A_REPORT or self._used > _MOST_KEPT // 4
        if is_full or detail.result.status in (Status.SAME, Status.NOISE):
            return False
        self._versions[detail.result.key] = 0
        self._keep(_Kept(detail, size_of(detail), 0))
        return True

    def get(self, key: CaseKey, score: Callable[[LeafJudge | None], CaseDetail]) -> CaseDetail:
        """Return the kept case, or else call `score`, with the judge that saw it last if any."""
        if key not in self._versions:
            self.offer(detail := score(None))
            return detail
        if (kept := self._kept.get(key)) is None or kept.version != self.version(key):
            with self._scoring:  # one at a time, and none twice
                kept, version = self._kept.get(key), self.version(key)
                if kept is None or kept.version != version:
                    detail = score(kept.detail.context.judge if kept else None)
                    kept = _Kept(detail, size_of(detail), version)
                    self._keep(kept)
        return kept.detail

    def _keep(self, new: _Kept) -> None:
        with self._keeping:
            old = self._kept.pop(new.detail.result.key, None)
            self._used += new.size - (old.size if old else 0)
            while self._kept and self._used > _MOST_KEPT:
                self._used -= self._kept.pop(next(iter(self._kept))).size
            self._kept[new.detail.result.key] = new

"""The Python API. Its results have the shape of the JSON report."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from evaltui.comparators.interface import Case, Comparator, Opinion
from evaltui.engine.memory import Printed
from evaltui.model.errors import InputError
from evaltui.model.options import Options
from evaltui.model.records import Grade, Record, Usage
from evaltui.reports import json_report
from evaltui.review.opening import open_review
from evaltui.sources.formats import Format, Log, LogFile
from evaltui.views.document import Document

__all__ = [
    "Case",
    "Comparator",
    "Comparison",
    "Format",
    "Grade",
    "InputError",
    "Log",
    "LogFile",
    "Opinion",
    "Record",
    "Usage",
    "compare",
    "review_run",
]

_PathLike = str | os.PathLike[str]


class Comparison:
    """Two runs, compared, or one against the truth. Made by `compare` and `review_run`."""

    def __init__(self, report: dict[str, Any]) -> None:
        self._report = report
        self.answer: dict[str, Any] = report["answer"]
        self.counts: dict[str, int] = report["counts"]
        self.checks: list[dict[str, Any]] = report["checks"]
        self.causes: list[dict[str, Any]] = report["causes"]
        self.cases: list[dict[str, Any]] = report["cases"]

    def to_dict(self) -> dict[str, Any]:
        """Return what `evaltui compare --format json` prints."""
        return self._report


def compare(
    a: _PathLike,
    b: _PathLike,
    *,
    truth: _PathLike | None = None,
    truth_path: str | None = None,
    config: _PathLike | None = None,
    review: _PathLike | None = None,
    mapping: Mapping[str, str | Sequence[str] | Mapping[str, str]] | None = None,
    prevalence: float | None = None,
    include_same: bool = False,
    plugins: Sequence[_PathLike] = (),
    reruns_a: Sequence[_PathLike] = (),
    reruns_b: Sequence[_PathLike] = (),
    cache: bool = True,
) -> Comparison:
    """Compare baseline A with candidate B. Raises InputError, or OSError for an unreadable file."""
    options = _options(truth, truth_path, config, review, mapping, prevalence, plugins)
    options = replace(options, reruns_a=_paths(reruns_a), reruns_b=_paths(reruns_b), cache=cache)
    return _report(os.fspath(a), os.fspath(b), options, include_same)


def review_run(
    run: _PathLike,
    *,
    truth: _PathLike | None = None,
    truth_path: str | None = None,
    config: _PathLike | None = None,
    review: _PathLike | None = None,
    mapping: Mapping[str, str | Sequence[str] | Mapping[str, str]] | None = None,
    prevalence: float | None = None,
    include_same: bool = False,
    plugins: Sequence[_PathLike] = (),
    cache: bool = True,
) -> Comparison:
    """Hold one run to the ground truth, as `evaltui review` does. It raises as `compare` does."""
    options = _options(truth, truth_path, config, review, mapping, prevalence, plugins)
    return _report(None, os.fspath(run), replace(options, cache=cache), include_same)


def _options(
    truth: _PathLike | None,
    truth_path: str | None,
    config: _PathLike | None,
    review: _PathLike | None,
    mapping: Mapping[str, str | Sequence[str] | Mapping[str, str]] | None,
    prevalence: float | None,
    plugins: Sequence[_PathLike],
) -> Options:
    return Options(
        truth=Path(truth) if truth else None,
        config=Path(config) if config else None,
        review=Path(review) if review else None,
        mapping=dict(mapping or {}),
        prevalence=prevalence,
        truth_path=truth_path,
        plugins=tuple(map(Path, _paths(plugins))),
    )


def _paths(given: Sequence[_PathLike]) -> tuple[str, ...]:
    """Take one path for a list of one, as it would else be read letter by letter."""
    paths: Sequence[_PathLike] = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.fspath(path) for path in paths)


def _report(a: str | None, b: str, options: Options, include_same: bool) -> Comparison:
    opened = open_review(a, b, options, printed=Printed.ALL if include_same else Printed.MOVED)
    document = Document(opened, include_same=include_same)
    rendered = b"".join(json_report.render(document))
    if opened.workspace.comparator_set:
        opened.workspace.comparator_set.close()
    return Comparison(orjson.loads(rendered))

"""Finds a case's source document, and the place in it that a value came from."""

import glob
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from evaltui.engine.workspace import Workspace
from evaltui.model.errors import InputError
from evaltui.model.limits import MEGABYTE
from evaltui.model.reasons import NOISE
from evaltui.model.records import CaseKey, Record
from evaltui.model.values import Json, to_plain
from evaltui.scoring.leaves import LeafJudge
from evaltui.scoring.schema import CheckSchema
from evaltui.scoring.scorer import score
from evaltui.sources.ids import file_name
from evaltui.sources.runs.opening import split_run_name

TEXT_SUFFIXES = (".txt", ".md", ".text", ".tex", ".rst", ".json", ".xml", ".csv", ".eml", "")
# A run names its sources, so only files that a viewer shows, and never runs, are handed over.
_VIEWER_SUFFIXES = tuple(
    ".pdf .png .jpg .jpeg .tif .tiff .gif .webp .html .htm .docx .doc .odt .rtf .xlsx .pptx .epub"
    " .wav .mp3 .mp4".split()
)
MOST_BYTES = 2 * MEGABYTE
_MOST_COMPARED = 100_000  # characters that are searched for a passage like the value
_NEEDLE_LENGTH = 64  # beyond this, that search is many times slower
_MOST_WORDS = 200
_SHORT_VALUE = 80  # characters
_MOST_TRIED = 12
_SPARE_WORDS = 3  # 2021-03-04 may be "the 4th of March 2021"
_RUNS_ON = re.compile(r"[A-Za-z0-9]|[.,][0-9]")  # 12 is not in 2012, nor in 12.50
_TOKEN = re.compile(r"[^\s(\[\"']*[^\s.,;:!?()\[\]\"']")


def find_document(workspace: Workspace, key: CaseKey, records: list[Record]) -> Path:
    """Return the file that the records name, or the case's in `sources`, or raise InputError."""
    run = split_run_name(workspace.b.info.path)[0]
    candidates = [
        base / r.source for r in records if r.source for base in (run, run.parent, Path())
    ]
    if folder := workspace.config.sources:
        name = glob.escape(file_name(key.case))
        for place in (folder / file_name(key.check), folder):
            candidates += [*sorted(place.glob(f"{name}.*")), *place.glob(name)]
    for path in candidates:
        if path.is_file() and path.suffix.lower() in (*TEXT_SUFFIXES, *_VIEWER_SUFFIXES):
            return path
    if folder:
        raise InputError(f"no document is named {key.case}.*", where=str(folder))
    raise InputError(
        "This case has no input, and no folder of source documents is known.",
        'If you have one, set sources = "DIR" in evaltui.toml.',
    )


class Place(NamedTuple):
    """Where a value stands in a document."""

    start: int
    end: int
    is_there: bool  # else it is only the most similar passage


def read_start(path: Path) -> tuple[str, bool]:
    """Return as much of a text file as is searched, and whether that is all of it."""
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    return data[:MOST_BYTES].decode("utf-8-sig", errors="replace"), len(data) <= MOST_BYTES


def place_of(value: Json, document: str) -> Place | None:
    """Find a value: as it is, or in a spelling that is only noise, or else what is most like it."""
    words = to_plain(value).split()
    if not words:
        return None
    pattern = r"\s+".join(map(re.escape, words[:_MOST_WORDS]))
    for found in islice(re.finditer(pattern, document, re.IGNORECASE), _MOST_TRIED * 50):
        before = document[max(0, found.start() - 2) : found.start()]
        if not (_RUNS_ON.match(before[::-1]) or _RUNS_ON.match(document, found.end())):
            return Place(*found.span(), is_there=True)
    anchor = max(re.findall(r"\d+|[^\W\d_]+", " ".join(words)), key=len, default="")
    anchor = anchor[-3:] if anchor.isdecimal() else anchor  # 1234 is in 1,234 only by its end
    near = list(islice(re.finditer(re.escape(anchor), document, re.I), _MOST_TRIED * bool(anchor)))
    nearest = Place(*near[0].span(), is_there=False) if near else None
    return _respelled(value, document, near) or _most_like(" ".join(words), document) or nearest


def _respelled(value: Json, document: str, anchors: list[re.Match[str]]) -> Place | None:
    """Ask the rules about the few words around each place that has the value's longest word."""
    text, schema, judge = to_plain(value), CheckSchema("", lambda: [value], ()), LeafJudge()
    for found in anchors if len(text) <= _SHORT_VALUE else ():
        offset = max(0, found.start() - _SHORT_VALUE)
        near = _TOKEN.finditer(document, offset, found.end() + _SHORT_VALUE)
        spans = [token.span() for token in near]
        at = next((n for n, (_, end) in enumerate(spans) if end >= found.end()), 0)
        for size in range(1, len(text.split()) + _SPARE_WORDS + 1):
            for first in range(max(0, at - size + 1), min(at, len(spans) - size) + 1):
                start, end = spans[first][0], spans[first + size - 1][1]
                tree = score(value, document[start:end], schema, judge, ())
                if all(node.judgement.verdict is NOISE for node in tree.differences):
                    return Place(start, end, is_there=True)
    return None


def _most_like(text: str, document: str) -> Place | None:
    # One character for one, so that the offsets hold.
    haystack = document[:_MOST_COMPARED].replace("\n", " ").replace("İ", "i").lower()
    found = fuzz.partial_ratio_alignment(text.lower()[:_NEEDLE_LENGTH], haystack, score_cutoff=70)
    return Place(found.dest_start, found.dest_end, is_there=False) if found else None

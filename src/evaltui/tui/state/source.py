"""What a case's outputs came from, with the place of one value in it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import click
from rich.text import Text

from evaltui.comparison.cases import CaseDetail
from evaltui.engine.workspace import Workspace
from evaltui.model.display import visible
from evaltui.model.errors import InputError, describe
from evaltui.model.limits import MEGABYTE
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, is_branch, is_empty, to_plain
from evaltui.reports.styled import line
from evaltui.sources import files
from evaltui.teaching import documents
from evaltui.teaching.documents import Place
from evaltui.tui.state.background import Scheduler
from evaltui.tui.state.replies import Notice
from evaltui.views.evidence import sections

_SHOWN = 30_000  # characters on each side of the value
_LONGEST_LINE = 400  # a longer one is cut into several, so that wrapping it takes no time
_PATIENCE = 0.03


class Source:
    """A case's document or, with none, its input. `text` is empty if there is neither."""

    def __init__(self, workspace: Workspace, detail: CaseDetail) -> None:
        self.key: CaseKey = detail.result.key
        self.title, self.text, self.problem, self.is_whole = "input", "", "", True
        self.for_viewer: Path | None = None
        self._places: dict[str, Place | None] = {}
        records = [attempt.record for attempt in detail.b + detail.a]
        try:
            path = documents.find_document(workspace, self.key, records)
            self.title = files.shown(path)
            if path.suffix.lower() in documents.TEXT_SUFFIXES:
                self.text, self.is_whole = documents.read_start(path)
            else:
                self.for_viewer, self.problem = path, f"{path.name} is no text file."
        except (InputError, OSError) as error:
            self.problem = describe(error)
        if not self.text:
            given = {one[0]: one[2] for one in sections(detail)}
            parts = (given.get(title) for title in ("Input", "Retrieved context"))
            self.text = "\n\n".join(filter(None, parts))[: documents.MOST_BYTES]
            self.title = "input" if self.text else self.title
        self.text = self.text.replace("\r\n", "\n").expandtabs(4)

    def can_seek(self, value: Json) -> bool:
        """Return whether a value could stand in the text. True, false and null never do."""
        is_plain = not (value is ABSENT or type(value) is bool or is_branch(value))
        return bool(self.text) and is_plain and not is_empty(value)

    def place_of(self, value: Json) -> Place | None:
        """Return where a value stands, or what is most like it."""
        if (name := to_plain(value)) not in self._places:
            self._places[name] = documents.place_of(value, self.text)
        return self._places[name]

    def lacks(self, value: Json) -> bool:
        """Return whether a value occurs nowhere in the text."""
        return self.can_seek(value) and not ((place := self.place_of(value)) and place.is_there)

    @property
    def lacking(self) -> str:
        """The words for a value that occurs nowhere."""
        part = "" if self.is_whole else f"first {documents.MOST_BYTES // MEGABYTE} MB of the "
        return f"not in the {part}source"


class Passage(NamedTuple):
    """The lines of the pane, and the one that holds the value."""

    title: Text = Text()
    lines: Sequence[Text] = ()
    at: int = 0


def passage_of(source: Source, values: Sequence[Json], viewer_key: str) -> Passage:
    """Return the text around the values, at the first that is in it. Those are highlighted."""
    title = line((f" {source.title} ", "bold"))
    if not source.text:
        how = f" {viewer_key} opens it in your viewer." if source.for_viewer else ""
        return Passage(
            title, [line((part, "yellow")) for part in (source.problem + how).split("\n")]
        )
    sought = list(filter(source.can_seek, values))
    places = sorted(filter(None, map(source.place_of, sought)), key=lambda one: not one.is_there)
    if sought and source.lacks(sought[0]):
        title = line((f" {source.lacking} ", "bold yellow")) + title
    focus = places[0].start if places else 0
    offset = max(0, focus - _SHOWN)
    lines, at = [line(("…", "dim"))] if offset else [], 0
    for raw in _short_lines(source.text[offset : focus + _SHOWN]):
        at = len(lines) if offset <= focus else at
        lines.append(_highlighted(raw.removesuffix("\n"), offset, places))
        offset += len(raw)
    more = [line(("…", "dim"))] if offset < len(source.text) or not source.is_whole else []
    return Passage(title, lines + more, at)


def _short_lines(text: str) -> list[str]:
    parts = []
    for raw in text.split("\n"):
        while len(raw) > _LONGEST_LINE:
            end = raw.rfind(" ", 0, _LONGEST_LINE) + 1 or _LONGEST_LINE
            parts.append(raw[:end])
            raw = raw[end:]
        parts.append(raw + "\n")
    return parts


def _highlighted(raw: str, offset: int, places: Sequence[Place]) -> Text:
    for start, end, is_there in places:
        if start < offset + len(raw) and end > offset:
            first, last = max(0, start - offset), end - offset
            style = "bold reverse yellow" if is_there else "underline yellow"
            return line(raw[:first], (raw[first:last], style), raw[last:])
    return Text(visible(raw))


class ShownSource:
    """Keeps the pane's passage in step with the cursor, on a thread, so that no key waits."""

    def __init__(self, scheduler: Scheduler, on_change: Callable[[], None]) -> None:
        self._scheduler, self._on_change = scheduler, on_change
        self.source: Source | None = None
        self.passage = Passage()
        self.lacking: set[str] = set()  # of the values that were to be checked, as plain text
        self._wanted: object = None
        self._one_at_a_time = Lock()

    def follow(
        self,
        key: CaseKey,
        read: Callable[[], Source],
        values: Sequence[Json],
        viewer_key: str,
        to_check: Sequence[Json] = (),
    ) -> None:
        """Show these values in a case's source, and find which of `to_check` it lacks."""
        wanted = (key, [to_plain(one) for one in (*values, *to_check) if one is not ABSENT])
        if wanted == self._wanted:
            return
        self._wanted = wanted
        if not (self.source and self.source.key == key):
            self.source, self.passage, self.lacking = None, Passage(line(" reading… ")), set()

        def work() -> tuple[Source, Passage, set[str]] | None:
            with self._one_at_a_time:
                if self._wanted is not wanted:
                    return None
                source = self.source if self.source and self.source.key == key else read()
                lacking = {to_plain(one) for one in to_check if source.lacks(one)}
                return source, passage_of(source, values, viewer_key), lacking

        def done(found: tuple[Source, Passage, set[str]] | None) -> None:
            if found and self._wanted is wanted:
                self.source, self.passage, self.lacking = found
                self._on_change()

        def failed(error: InputError | OSError) -> None:
            self.passage = Passage(lines=[line((describe(error), "yellow"))])
            self._on_change()

        self._scheduler.in_background(work, done, failed, _PATIENCE)

    def clear(self) -> None:
        """Show nothing, as no case is selected."""
        self._wanted, self.source, self.passage = None, None, Passage()


def open_in_viewer(path: Path) -> Notice:
    """Hand a document that is no text to the system's viewer."""
    click.launch(str(path.resolve()))
    return Notice(f"Opened {path.name} in your viewer")

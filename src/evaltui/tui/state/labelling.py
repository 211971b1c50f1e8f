"""The labelling screen with no terminal: the fields of a case, and what each key does to them."""

from collections.abc import Sequence
from contextlib import suppress

from rich.text import Text

from evaltui.model.decode import parse
from evaltui.model.display import HIDDEN, count, shorten
from evaltui.model.errors import InputError
from evaltui.model.paths import label
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, equal, to_plain
from evaltui.reports.styled import line
from evaltui.review import labels
from evaltui.review.edit_requests import checked_json
from evaltui.review.labels import Field
from evaltui.review.session import Review
from evaltui.sources import files
from evaltui.tui.fitting import wrap
from evaltui.tui.keymap import Keymap
from evaltui.tui.state.correcting import typable
from evaltui.tui.state.replies import Notice, Prompt
from evaltui.tui.state.source import ShownSource, Source, open_in_viewer
from evaltui.views.phrases import value_text

_LONGEST_VALUE = 600  # characters in the list
_IN_A_NOTICE = 40
_PICKS = ("pick_a", "pick_b")


class Labelling:
    """Goes through the cases that have no truth, field by field."""

    def __init__(self, review: Review, keys: Keymap, start: CaseKey | None = None) -> None:
        self.review, self.keys = review, keys
        self.cases = labels.unlabelled(review.workspace)
        if not self.cases:
            raise InputError("every case has a label by now")
        self.labelled: set[CaseKey] = set()
        self.wants_review = False  # once the screen has closed
        self._open(start if start in self.cases else self.cases[0])

    def _open(self, key: CaseKey) -> None:
        self._use(labels.draft_of(self.review, key))
        self.cursor = next((n for n, one in enumerate(self.fields) if self._is_open(one)), 0)

    def _use(self, draft: labels.Draft) -> None:
        self.draft = draft
        self.fields = sorted(draft.fields, key=lambda one: not one.is_disputed)
        is_written = self.review.workspace.truth.value(draft.key) is not ABSENT
        (self.labelled.add if is_written else self.labelled.discard)(draft.key)

    def _is_open(self, field: Field) -> bool:
        return field.path not in self.draft.settled

    @property
    def field(self) -> Field:
        return self.fields[self.cursor]

    @property
    def title(self) -> Text:
        """Say which case this is, and how far the work has come."""
        place = f"case {self.cases.index(self.draft.key) + 1:,} of {len(self.cases):,}"
        left = len(self.draft.open_fields)
        fields = f"{count(left, 'field')} to settle" if left else "settled"
        done = f"{len(self.labelled):,} labelled"
        if len(self.labelled) == len(self.cases):
            place, done = "all cases are labelled:", f"{self.keys.name('back')} opens the review"
        return line((f" Label {self.draft.key.case}", "bold"), f"   {fields}   {place}   {done}")

    def _values(self, field: Field) -> Sequence[Json]:
        """Return a field's settled value, or else the different ones that the runs give."""
        if not self._is_open(field):
            return [self.draft.settled[field.path]]
        return field.given if field.is_disputed else field.given[:1]

    def follow(self, shown: ShownSource) -> None:
        """Have the source show the field under the cursor, and check all the others."""
        key, workspace = self.draft.key, self.review.workspace
        every = [value for field in self.fields for value in self._values(field)]
        shown.follow(
            key,
            lambda: Source(workspace, workspace.detail(key)),
            self._values(self.field),
            self.keys.name("source"),
            every,
        )

    def lines_of(self, index: int, shown: ShownSource, width: int) -> list[Text]:
        """Return a field's lines: its path and value or, in a dispute, a line for each run."""
        field = self.fields[index]
        values, is_open = self._values(field), self._is_open(field)
        sign = ("✓ ", "green") if not is_open else ("? ", "yellow") if values[1:] else ("  ", "")
        texts = [line((label(field.path), "blue"), "  ")]
        for number, value in enumerate(values):
            if values[1:]:
                pick = self.keys.name(_PICKS[number])
                texts.append(line((f"{pick} ", "bold"), (f"{self.draft.runs[number]}  ", "dim")))
            nothing = "(not there)" if is_open else "(dropped)"
            texts[-1] += line(
                (nothing, "dim") if value is ABSENT else _short(value, _LONGEST_VALUE)
            )
            if shown.source and value is not ABSENT and to_plain(value) in shown.lacking:
                texts[-1] += line((f"  {shown.source.lacking}", "bold yellow"))
        first, *rest = wrap(texts, max(8, width - 3))
        return [line(sign) + first, *(Text("  ") + text for text in rest)]

    def move(self, step: int) -> None:
        """Move to another field."""
        self.cursor = max(0, min(self.cursor + step, len(self.fields) - 1))

    def step_case(self, step: int) -> None:
        """Open the next case, or for -1 the one before."""
        self._open(self.cases[(self.cases.index(self.draft.key) + step) % len(self.cases)])

    def confirm(self) -> Notice:
        """Settle the field as the runs give it."""
        field = self.field
        if self._is_open(field) and field.is_disputed:
            picks = " or ".join(map(self.keys.name, _PICKS))
            raise InputError(f"the runs disagree here: {picks} picks one")
        if not self.draft.runs and self._is_open(field):
            raise InputError(f"the call failed: {self.keys.name('edit')} types the value")
        value = self._values(field)[0]
        runs = self.draft.runs if self._is_open(field) else []
        return self._settle({field.path: value}, runs, f"Confirmed {_said(field.path, value)}")

    def pick(self, side: int) -> Notice:
        """Settle the field as A gives it, for 0, or as B does, for 1."""
        field, runs = self.field, self.draft.runs
        if len(runs) < 2:
            raise InputError(f"there is one output here: {self.keys.name('confirm')} confirms it")
        value, source = field.given[side], [runs[side]] if field.is_disputed else runs
        words = f"Took {_said(field.path, value)} from {runs[side]}"
        return self._settle({field.path: value}, source, words)

    def confirm_case(self, shown: ShownSource) -> Notice:
        """Settle all the open fields as the runs give them."""
        fields = self.draft.open_fields
        if disputed := sum(field.is_disputed for field in fields):
            raise InputError(f"the runs disagree on {count(disputed, 'field')}; pick those first")
        if not (fields and self.draft.runs):
            raise InputError("no field is left that a run has a value for")
        values = {field.path: field.given[0] for field in fields}
        words = f"Confirmed the remaining {count(len(fields), 'field')}"
        if lacking := sum(to_plain(value) in shown.lacking for value in values.values()):
            words += f", {lacking} of them not in the source"
        return self._settle(values, self.draft.runs, words)

    def edit(self) -> Prompt:
        """Ask for the field's value: as text if it is one, and else as JSON."""
        path, values = self.field.path, [*self.field.given, *self._values(self.field)]
        start = next((value for value in reversed(values) if value is not ABSENT), "")
        is_text = type(start) is str and not HIDDEN.search(start) and bool(self.draft.runs)

        def accept(typed: str) -> Notice:
            value = typed if is_text else parse(checked_json(typed))
            runs = zip(self.draft.runs, self.field.given, strict=False)
            sources = [run for run, given in runs if equal(given, value)]
            return self._settle({path: value}, sources, f"Set {_said(path, value)}")

        question = f"Right {'text' if is_text else 'JSON'} of {label(path)}"
        return Prompt(question, accept, start if is_text else typable(start))

    def add(self) -> Prompt:
        """Ask for a field that the runs left out."""

        def accept(typed: str) -> Notice:
            key = value = None
            with suppress(InputError, ValueError):
                ((key, value),) = parse(checked_json(f"{{{typed}}}")).items()
            value = parse(checked_json(typed)) if key is None else value
            path = self.draft.new_path(self.field.path, key)
            return self._settle({path: value}, [], f"Added {_said(path, value)}")

        return Prompt('A new "key": value, or a new item of this list, as JSON', accept)

    def delete(self) -> Notice:
        """Leave the field out of the truth."""
        return self._settle({self.field.path: ABSENT}, [], f"Dropped {self.field.path}")

    def undo(self) -> Notice:
        """Take back the last label, and the file that it led to."""
        event = labels.undo_label(self.review)
        if event.key not in self.cases:  # it was labelled before this screen opened
            self.cases.insert(0, event.key)
        was_written = self.labelled >= {event.key}
        self._open(event.key)
        paths = [field.path for field in self.fields]
        self.cursor = next((n for n, path in enumerate(paths) if path in event.values), self.cursor)
        what = label(*event.values) if len(event.values) == 1 else count(len(event.values), "field")
        is_removed = was_written and event.key not in self.labelled
        return Notice(f"Undid {what} in {event.key.case}{', and removed its truth' * is_removed}.")

    def open_source(self, shown: ShownSource) -> Notice:
        """Open a source that is no text in the user's viewer."""
        if not (shown.source and shown.source.for_viewer):
            raise InputError("only a source that is no text opens in a viewer")
        return open_in_viewer(shown.source.for_viewer)

    def _settle(self, values: dict[str, Json], runs: Sequence[str], words: str) -> Notice:
        """Log the values, go on to the next open field, and say all that changed."""
        was_labelled, key = self.draft.key in self.labelled, self.draft.key
        self._use(labels.settle(self.review, self.draft, values, runs))
        ahead = [*range(self.cursor, len(self.fields)), *range(self.cursor)]
        self.cursor = next((n for n in ahead if self._is_open(self.fields[n])), self.cursor)
        if self.draft.open_fields:
            return Notice(f"{words}.")
        words += f". Wrote {files.shown(self.review.workspace.truth.path(key))}."
        if was_labelled:
            return Notice(words)
        at = self.cases.index(key)
        left = [one for one in self.cases[at:] + self.cases[:at] if one not in self.labelled]
        if left:
            self._open(left[0])
        return Notice(words)


def _short(value: Json, length: int) -> str:
    return shorten(value_text(value), length)


def _said(path: str, value: Json) -> str:
    if value is ABSENT:
        return f"no {label(path)}"
    return f"{label(path)} = {_short(value, _IN_A_NOTICE)}"

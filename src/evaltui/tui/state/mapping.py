"""The mapping screen with no terminal: the choices so far, how the runs open, and the wording."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from evaltui.comparison.cases import CaseDetail
from evaltui.engine.drafting import Draft, KeySample, Trial, merged
from evaltui.engine.workspace import Workspace
from evaltui.model.display import count, visible
from evaltui.model.errors import InputError, describe
from evaltui.model.options import CASE_PATTERN, DETAIL_ROLES, GRADE_ROLE, ROLES
from evaltui.model.paths import steps
from evaltui.model.proposals import Proposal, Settings, config_lines
from evaltui.model.values import ABSENT, Json, excerpt, to_plain
from evaltui.reports.styled import line
from evaltui.sources.columns import cell, plain_key
from evaltui.sources.ids import CasePattern
from evaltui.sources.runs.index import Run
from evaltui.tui.state.background import Scheduler
from evaltui.tui.state.replies import Menu, Notice, Option, Page, Prompt, Reply
from evaltui.views.phrases import NOTHING

_PATIENCE = 0.1  # seconds
_MEANINGS = {
    "case": "the case's id, the same in both runs",
    "output": "what the model gave",
    "expected": "the right answer",
    "input": "the question or prompt",
    "grade": "your harness's score; several keys may be",
    "check": "the task, where a run has several",
    "error": "why a call failed",
    "repeat": "which attempt at a case this is",
}
_ROLE_WIDTH = 11
_POINTER_WIDTH = 2


class KeyRow(NamedTuple):
    """A key of the runs, with its values and its roles."""

    sample: KeySample
    roles: list[str]
    is_chosen: bool  # and not only inferred


class MappingState:
    """The choices so far. It calls `changed` to be drawn, and `close` with whether to go on."""

    def __init__(
        self,
        draft: Draft,
        scheduler: Scheduler,
        changed: Callable[[], None],
        close: Callable[[bool], None],
    ) -> None:
        self.draft, self._scheduler, self._changed, self._close = draft, scheduler, changed, close
        self._choices: list[Settings] = []
        self._samples: list[KeySample] = []
        self._case = 0
        self.trial = Trial()
        self.rows: list[Proposal | KeyRow] = []
        self.cursor = 0
        self.is_busy = self.is_saved = False

    @property
    def settings(self) -> Settings:
        return merged([self.draft.from_flags, *self._choices])

    @property
    def detail(self) -> CaseDetail | None:
        details = self.trial.details
        return details[self._case % len(details)] if details else None

    @property
    def current(self) -> Proposal | KeyRow | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def _mapping(self) -> Settings:
        return {**self.draft.config.mapping, **self.settings.get("mapping", {})}

    def try_choices(self) -> None:
        """Open the runs with the choices. Keys wait, so each acts on what the last one led to."""
        self.is_busy, settings = True, self.settings

        def work() -> tuple[list[KeySample], Trial]:
            return self.draft.keys, self.draft.attempt(settings)

        def failed(error: InputError | OSError) -> None:
            self._show((self._samples, Trial(problem=InputError(describe(error)))))

        self._scheduler.hold_keys(lambda: not self.is_busy)
        self._scheduler.in_background(work, self._show, failed, _PATIENCE)

    def _show(self, result: tuple[list[KeySample], Trial]) -> None:
        was_on = self.current
        offered = len(self.trial.proposals)
        self._samples, self.trial = result
        self.is_busy = False
        self._list_rows()
        moved = self.cursor + len(self.trial.proposals) - offered
        self.cursor = moved if isinstance(was_on, KeyRow) else 0
        self._changed()

    def _list_rows(self) -> None:
        chosen = _roles_by_key(self._mapping)
        roles = chosen
        if workspace := self.trial.workspace:
            grades = [column.key for column in workspace.b.grade_columns]
            roles = _roles_by_key(
                {**workspace.runs[0].mapping, **workspace.b.mapping, GRADE_ROLE: grades}
            )
        keys = [
            KeyRow(self._of_this_case(one), roles.get(one.key, []), one.key in chosen)
            for one in self._samples
        ]
        self.rows = [*self.trial.proposals, *keys]

    def _of_this_case(self, sample: KeySample) -> KeySample:
        """Return the key with its values in the case on show, once the runs pair."""
        workspace, detail = self.trial.workspace, self.detail
        if not (workspace and detail):
            return sample

        def value(run: Run) -> Json:
            key = detail.result.key
            row = run.row(key) or (run.records(key)[0].output if run.is_of_files else ABSENT)
            return cell(row, sample.key)

        return KeySample(sample.key, value(workspace.runs[0]), value(workspace.b))

    def move(self, step: int) -> None:
        """Move the cursor by so many rows."""
        self.cursor = max(0, min(self.cursor + step, len(self.rows) - 1))

    def step_case(self, step: int) -> None:
        """Show the next case, or for -1 the previous one."""
        self._case += step
        self._list_rows()

    def open(self) -> Reply:
        """Take the proposal under the cursor, or list the roles for the key there."""
        if isinstance(row := self.current, Proposal):
            return self._choose(row.settings)
        roles = dict.fromkeys([*_MEANINGS, *ROLES, *DETAIL_ROLES])
        options = [Option(r, _MEANINGS.get(r, ""), (), partial(self.give_role, r)) for r in roles]
        return Menu(f"What does {self._key_row().sample.key} hold?", options)

    def _key_row(self) -> KeyRow:
        if not isinstance(row := self.current, KeyRow):
            raise InputError("move to a key first")
        return row

    def give_role(self, role: str) -> Reply:
        """Give the key a role. It loses any other chosen here, but an input may also be the id."""
        key = self._key_row().sample.key
        if role == GRADE_ROLE:
            grades = [
                row.sample.key for row in self.rows if isinstance(row, KeyRow) and role in row.roles
            ]
            others = [one for one in grades if one != key]
            return self._choose({"mapping": {role: others if key in grades else [*others, key]}})
        lost = {
            other: None
            for other, chosen in self.settings.get("mapping", {}).items()
            if chosen == key and {role, other} != {"case", "input"}
        }
        return self._choose({"mapping": lost | {role: key}})

    def _choose(self, settings: Settings) -> Reply:
        self._choices.append(settings)
        self.try_choices()
        return None

    def undo(self) -> None:
        """Take back the last choice."""
        if not self._choices:
            raise InputError("nothing to undo")
        self._choices.pop()
        self.try_choices()

    def ask_pattern(self) -> Prompt:
        """Ask for the pattern that finds a case's id."""

        def accept(text: str) -> Reply:
            return self._choose({"mapping": {CASE_PATTERN: CasePattern(text).text}})

        question = "case_pattern: a regular expression whose group is the case's id"
        return Prompt(question, accept, str(self._mapping.get(CASE_PATTERN, "(.+)")))

    def ask_truth(self) -> Prompt:
        """Ask where the ground truth is."""
        question = f"truth: a folder or one file, from the folder of {self.draft.path}"
        known = self.settings.get("truth", "")
        return Prompt(question, lambda text: self._choose({"truth": text.strip()}), known)

    def ask_truth_path(self) -> Prompt:
        """Ask where the value lies in each truth file."""

        def accept(text: str) -> Reply:
            steps(text)  # raises unless it is a pointer
            return self._choose({"truth_path": text})

        known = self.settings.get("truth_path", self.draft.config.truth_path)
        return Prompt("truth_path: where the value lies in each truth file", accept, known or "/")

    def ask_extract(self) -> Prompt:
        """Ask for the pattern that finds the value in a text."""
        question = "extract: a regular expression whose group is the value, in any text"
        return Prompt(
            question, lambda text: self._choose({"rule": [{"path": "", "extract": text}]})
        )

    def show_config(self) -> Page:
        """Return a page with the config as it would be saved."""
        text = self.draft.text(self.settings) or "# Nothing is chosen yet."
        return Page(f"{self.draft.path}, as it would be saved", [*map(line, text.splitlines())])

    def save(self) -> None:
        """Save the config and go on. Raises InputError if the runs do not open."""
        self.draft.save(self.settings, self._opened())
        self.is_saved = True
        self._close(True)

    def skip(self) -> Reply:
        """Go on without saving, unless that would lose a choice."""
        self._opened()
        if self._choices:
            lines = len(config_lines(self.settings))
            return Notice(f"{lines} lines are not saved: save them, or undo them", "yellow")
        self._close(True)
        return None

    def quit(self) -> None:
        """Close the screen, and save nothing."""
        self._close(False)

    def _opened(self) -> Workspace:
        if self.trial.workspace is None:
            raise InputError("the runs do not open yet")
        return self.trial.workspace


def column_titles(state: MappingState, width: int) -> Text:
    """Return the line above the keys."""
    values = ["in A", "in B"] if len(state.draft.names) > 1 else ["value"]
    titles = map(_fitted, ("key", "role", *values), _widths(state, width))
    return line(" " * _POINTER_WIDTH, ("".join(titles), "dim"))


def row_line(state: MappingState, index: int, width: int) -> Text:
    """Return the line of a proposal or a key."""
    row, pointer = state.rows[index], ("> " if index == state.cursor else "  ", "bold")
    if isinstance(row, Proposal):
        return line(pointer, ("proposed: ", "bold yellow"), row.finding)
    key, a, b = row.sample
    cells = map(_fitted, (key, ",".join(row.roles), _shown(a), _shown(b)), _widths(state, width))
    role_style = "bold green" if row.is_chosen else "italic cyan"
    styles = ("bold" if row.roles else "", role_style, "", "")
    return line(pointer, *zip(cells, styles, strict=False))


def status(state: MappingState) -> list[Text]:
    """Return how the runs open, and what there is to say of the row under the cursor."""
    if state.is_busy:
        return [line(("reading the runs", "dim"))]
    return [_outcome(state), *_about_row(state)]


def title(state: MappingState) -> tuple[Text, Text]:
    """Return the two ends of the header."""
    lines = len(config_lines(state.settings))
    saving = f"{count(lines, 'line')} for " if lines else ""
    left = line((" Which key holds what?", "bold"), f"   {' → '.join(state.draft.names)}")
    return left, line((f"{saving}{state.draft.path} ", "green" if lines else "dim"))


def _outcome(state: MappingState) -> Text:
    workspace, details = state.trial.workspace, state.trial.details
    if workspace is None:
        problem = state.trial.problem
        return line((problem.cause if problem else "", "bold red"))
    is_whole = workspace.runs[0].cases == workspace.b.cases
    text = line((workspace.pairing, "bold green" if is_whole else "bold yellow"))
    text += line(f"   truth: {workspace.truth_origin}")
    if not workspace.a_is_reference:
        results = [detail.result for detail in details if detail.result.is_judged]
        in_a = sum(bool(one.a and one.a.passed) for one in results)
        in_b = sum(one.passes_in_b for one in results)
        passes = f"A passes {in_a}, B {in_b}" if workspace.a else f"{in_b} pass"
        text += line(f"   of {len(details)} tried, {passes}")
    return text


def _about_row(state: MappingState) -> list[Text]:
    row, workspace, problem = state.current, state.trial.workspace, state.trial.problem
    if isinstance(row, Proposal):
        return [line(("enter", "bold"), " sets  ", ("  ".join(config_lines(row.settings)), "cyan"))]
    if problem:
        return [line(problem.remedy.partition("\n")[0])] if not state.trial.proposals else []
    if workspace and row and "case" in row.roles and workspace.b.why_ids:
        return [line(f"The case: {workspace.b.why_ids}.")]
    return [line((warning, "yellow")) for warning in workspace.warnings[:1]] if workspace else []


def _roles_by_key(mapping: Settings) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for name, keys in mapping.items():
        role = name.partition("/")[0]
        named = (
            keys.values() if isinstance(keys, dict) else [keys] if isinstance(keys, str) else keys
        )
        for key in map(plain_key, named):
            if role not in roles.setdefault(key, []):
                roles[key].append(role)
    return roles


def _fitted(text: str, width: int) -> str:
    """Return the text cut or padded to a column, with a space after it."""
    text, room = visible(text), max(2, width - 1)
    return (
        set_cell_size(text, room - 1) + "…" if cell_len(text) > room else set_cell_size(text, room)
    ) + " "


def _shown(value: Json) -> str:
    return NOTHING if value is ABSENT else to_plain(excerpt(value)) or '""'


def _widths(state: MappingState, width: int) -> list[int]:
    """Return the widths of the key, its role and each run's value."""
    longest = max((cell_len(r.sample.key) for r in state.rows if isinstance(r, KeyRow)), default=0)
    key = max(5, min(longest + 2, width // 3))
    runs = len(state.draft.names)
    return [key, _ROLE_WIDTH, *[(width - _POINTER_WIDTH - key - _ROLE_WIDTH) // runs] * runs]

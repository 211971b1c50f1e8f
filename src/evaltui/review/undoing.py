"""Undo and redo. The stack is the journal itself, so it outlives the process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.review.corrections import Corrections, FileChangedError
from evaltui.review.events import (
    TYPE_NAMES,
    AppliedEvent,
    CaseEvent,
    CorrectionEvent,
    DecisionEvent,
    KeepEvent,
    RedoEvent,
    RuleEvent,
    UndoEvent,
    WriteEvent,
    WrittenEvent,
)
from evaltui.review.journal import Journal

Step = list[CaseEvent]  # the events of one action, or of one batch of corrections


class PreparedRule(NamedTuple):
    """A rule's change to the config, which has been checked and is yet to be saved."""

    save: Callable[[], None]
    makes_file: bool


class UndoStack:
    """This reviewer's steps. Call its methods while `Journal.editing`."""

    def __init__(
        self,
        journal: Journal,
        corrections: Corrections,
        prepare_rule: Callable[[RuleEvent, bool], PreparedRule],
    ) -> None:
        """`prepare_rule` adds a rule's table to the config or, given True, takes it out."""
        self._journal, self._corrections, self._prepare_rule = journal, corrections, prepare_rule

    def add_rule(self, rule: RuleEvent) -> None:
        """Log a rule and then save it, so that the config never holds one that undo cannot find."""
        change = self._prepare_rule(rule, False)
        action = self._journal.append([replace(rule, made_file=change.makes_file)])
        with self._on_failure_log(UndoEvent, [action]):
            change.save()

    def undo(self) -> Step:
        """Take back the latest step that still can be, and return it."""
        journal = self._journal
        for whole in reversed(self._steps()):
            step = [event for event in whole if not journal.is_undone(event.action)]
            if step and isinstance(step[0], CorrectionEvent):
                # One that is in its file by now could only be taken out by undoing the write.
                step = [event for event in step if event in self._corrections.of(event.key).events]
            if not step:
                continue
            try:
                self._toggle(UndoEvent, step)
            except FileChangedError:
                # Said once. After that it is stepped over, until its file is restored.
                if not isinstance(journal.toggles.get(step[0].action), KeepEvent):
                    journal.append([KeepEvent(of=step[0].action)])
                    raise
            else:
                return step
        raise InputError("nothing to undo")

    def redo(self) -> Step:
        """Make the latest undone step again and return it, unless a new step has come since."""
        journal, steps = self._journal, self._steps()
        undone = {}
        for whole in steps:
            if step := [event for event in whole if journal.is_undone(event.action)]:
                undone[journal.toggles[step[0].action].at] = step
        if not undone or max(undone) < steps[-1][0].at:
            raise InputError("nothing to redo")
        step = undone[max(undone)]
        self._toggle(RedoEvent, step)
        return step

    def describe(self, step: Step) -> str:
        """Return words for what was undone or redone, such as "the write on 3 cases"."""
        first, keys = step[0], list(dict.fromkeys(event.key for event in step))
        if isinstance(first, RuleEvent):
            return f"the rule {' '.join(first.table.splitlines()[1:])}"
        name = TYPE_NAMES[type(first)]
        what = f"'{first.mark}'" if isinstance(first, DecisionEvent) else f"the {name}"
        what += f" on {keys[0].shown if len(keys) == 1 else count(len(keys), 'case')}"
        if isinstance(first, WriteEvent) and self._corrections.is_pending(keys[0]):
            what += "; its corrections are pending again"
        return what

    def _steps(self) -> list[Step]:
        """Return them oldest first, but for writes that reached no file."""

        def counts(event: CaseEvent) -> bool:
            if isinstance(event, WriteEvent):
                return self._corrections.took_effect(event)
            return not isinstance(event, WrittenEvent | AppliedEvent)

        steps: dict[str, Step] = {}
        for action, events in self._journal.actions.items():
            if events[0].by == self._journal.reviewer and (counted := list(filter(counts, events))):
                batches = (e.batch for e in events if isinstance(e, CorrectionEvent) and e.batch)
                steps.setdefault(next(batches, action), []).extend(counted)
        return sorted(steps.values(), key=lambda step: step[0].at)

    def _toggle(self, kind: type[UndoEvent | RedoEvent], step: Step) -> None:
        """Log an undo or a redo of the step, and change the files that it had changed."""
        journal, corrections, is_undo = self._journal, self._corrections, kind is UndoEvent
        actions = list(dict.fromkeys(event.action for event in step))
        toggles = [kind(of=action) for action in actions]
        writes = [event for event in step if isinstance(event, WriteEvent)]

        def write_again() -> None:
            corrections.replace_files(corrections.restored_files(writes, backwards=False))

        if isinstance(step[0], RuleEvent):
            change = self._prepare_rule(step[0], is_undo)
            journal.append([replace(toggle, made_file=change.makes_file) for toggle in toggles])
            with self._on_failure_log(RedoEvent if is_undo else UndoEvent, actions):
                change.save()
        elif writes and is_undo:
            # It is logged first, so that whatever fails, each correction is in its file or pending.
            files = corrections.restored_files(writes, backwards=True)
            journal.append(toggles)
            with self._on_failure_log(RedoEvent, actions, write_again):
                corrections.replace_files(files)
        else:
            if writes:
                write_again()
            journal.append(toggles)

    @contextmanager
    def _on_failure_log(
        self,
        kind: type[UndoEvent | RedoEvent],
        actions: list[str],
        restore: Callable[[], None] = lambda: None,
    ) -> Iterator[None]:
        """Log the opposite of what was just logged, once `restore` has put the files back."""
        try:
            yield
        except (InputError, OSError):
            with suppress(InputError, OSError):  # the first failure is the one to report
                restore()
                self._journal.append([kind(of=action) for action in actions])
            raise

"""Collects what a case's runs were asked and what they replied.

Texts are the user's own, whole and not yet made visible.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from evaltui.comparison.cases import CaseDetail
from evaltui.model.choices import letters
from evaltui.model.conversation import Step, Turn, read_conversation
from evaltui.model.records import Grade, Record
from evaltui.model.values import ABSENT, Json, is_branch, to_json, to_plain
from evaltui.scoring.cases import Attempt, worst
from evaltui.views.diff.transcript import is_long_prompt, transcript_text
from evaltui.views.phrases import number
from evaltui.views.wording import wording_of

_QUESTION_KEYS = ("question", "query", "input", "prompt")


class ShownOption(NamedTuple):
    """One option of a multiple-choice question."""

    label: str  # what an answer calls it; empty where answers give its text
    text: str
    is_expected: bool
    given_by: list[str]  # the runs that picked it

    @property
    def chosen_by(self) -> list[str]:
        return ["expected", *self.given_by] if self.is_expected else self.given_by


class ShownQuestion(NamedTuple):
    """A case's question, with its options if it has any."""

    text: str  # the part of the input that asks, without instructions where they can be told apart
    choices: list[ShownOption]
    note: str = ""  # what a reader must know to trust the labels


class Exhibit(NamedTuple):
    """One thing that the runs hold on a case, such as its input or a raw reply."""

    title: str
    runs: str  # `A`, `B` or `A and B`; empty for one run alone
    text: str
    is_input_of_b: bool


def question_of(detail: CaseDetail, shown: Attempt | None = None) -> ShownQuestion | None:
    """Return the case's question, if the runs hold one. `shown` is a repeat to use."""
    a, b = _attempts(detail, shown)
    records = [one.record for one in (b, a) if one]
    record = next((one for one in records if one.input is not None or one.options), None)
    if record is None:
        return None
    if not record.options:
        return ShownQuestion(_asked(record.input), [])
    # B's order is on show, and A's answer has been put into it unless its options are others.
    answers = [
        _names(one.value) if one and one.record.options == record.options else [] for one in (a, b)
    ]
    expected = _names(detail.expected)
    if _names(record.expected) == expected:
        expected += [name for other in record.also_accepted for name in _names(other)]
    labels, note = _labels(record, expected, answers[0] + answers[1])
    is_by_text = labels == list(record.options)
    by_run = {"A": answers[0], wording_of(detail.result).gave_option: answers[1]}
    choices = [
        ShownOption(
            label="" if is_by_text else label,
            text=text,
            is_expected=label.casefold() in expected,
            given_by=[run for run, own in by_run.items() if label.casefold() in own],
        )
        for label, text in zip(labels, record.options, strict=True)
    ]
    return ShownQuestion(_asked_with_options(record), choices, note)


def _attempts(detail: CaseDetail, shown: Attempt | None) -> list[Attempt | None]:
    return [
        next((one for one in own if one is shown), worst(own)) if own else None
        for own in (detail.a, detail.b)
    ]


def _names(answer: Json) -> list[str]:
    """Return the options that an answer names, as in `["A", "C"]` or `(b)`."""
    if answer is ABSENT or answer is None:
        return []
    texts = [to_plain(one).casefold() for one in (answer if type(answer) is list else [answer])]
    bare = (text.strip(" \n().") for text in texts)
    return texts + [text for text in bare if len(text) == 1 and text not in texts]


def _labels(record: Record, expected: list[str], given: list[str]) -> tuple[list[str], str]:
    """Return what the answers call the options, and a note if that had to be guessed."""
    if record.option_labels:
        return list(record.option_labels), ""
    size = len(record.options)
    from_0, from_1 = ([str(start + n) for n in range(size)] for start in (0, 1))
    kinds = [letters(size), list(record.options), from_0, from_1]

    def fit(labels: list[str]) -> tuple[int, int]:
        known = {label.casefold() for label in labels}
        return len(known.intersection(expected)), len(known.intersection(given))

    best = max(kinds, key=fit)
    if any(fit(best)) and any(kind != best and fit(kind) == fit(best) for kind in kinds):
        return best, "the run does not say how answers name the options, so the marks are a guess"
    return best, ""


def _asked_with_options(record: Record) -> str:
    """Take the end of the prompt where options are bare letters, as only it spells them out."""
    prompt = record.input.get("prompt") if type(record.input) is dict else record.input
    if prompt and list(record.options) == letters(len(record.options)):
        return _asked(prompt).rpartition("\n\n")[2]
    return _asked(record.input)


def _asked(given: Json) -> str:
    if type(given) is not dict and (steps := read_conversation(given)):
        turns = [step for step in steps if isinstance(step, Turn)]
        from_user = [turn for turn in turns if turn.role == "user"]
        return (from_user or turns)[-1].text.strip() if turns else ""
    if type(given) is dict:
        by_name = {key.casefold(): value for key, value in given.items()}
        for key in _QUESTION_KEYS:
            if by_name.get(key):
                return _asked(by_name[key])
    return input_text(given).strip()


def input_text(given: Json) -> str:
    """Return text, chat messages or named variables. Only a long system prompt is folded."""
    if given is None:
        return ""
    if steps := read_conversation(given):
        return transcript_text(steps)
    if type(given) is dict:
        return "\n".join(f"{name}: {input_text(value)}" for name, value in given.items())
    return _whole(given)


def _whole(value: Json) -> str:
    return to_json(value, indent=2) if is_branch(value) else to_plain(value)


def _numbered(texts: Sequence[str], between: str = "\n") -> str:
    return between.join(f"{n}. {text}" for n, text in enumerate(texts, 1))


def _reply(record: Record) -> str:
    if record.reply is not None:
        return record.reply
    if steps := read_conversation(record.output):
        return transcript_text(steps)
    return "" if record.output is None else _whole(record.output)


def _is_conversation(record: Record) -> bool:
    return record.reply is None and bool(read_conversation(record.output))


def _grade(grade: Grade) -> str:
    facts = [{True: "passed", False: "failed", None: ""}[grade.passes]]
    if not grade.decides:
        facts.append("only shown")
    text = f"{grade.name} {number(grade.value)}"
    if any(facts):
        text += f" ({', '.join(filter(None, facts))})"
    return f"{text}: {grade.reason}" if grade.reason else text


def _usage(record: Record) -> str:
    if record.usage is None:
        return ""
    forms = ("{:,.0f} tokens", "${:.4f}", "{:.3g} s")
    amounts = zip(forms, record.usage, strict=True)
    return ", ".join(form.format(amount) for form, amount in amounts if amount is not None)


def _input(record: Record) -> str:
    return input_text(record.input)


def _folded_prompts(record: Record) -> str:
    steps = [*_steps_in(record.input), *(read_conversation(record.output) or ())]
    prompts = (step.text for step in steps if isinstance(step, Turn) and is_long_prompt(step))
    return "\n\n".join(dict.fromkeys(prompts))


def _steps_in(given: Json) -> list[Step]:
    """Return the steps of every conversation that `input_text` shows."""
    members = given.values() if type(given) is dict else ()
    return read_conversation(given) or [step for one in members for step in _steps_in(one)]


_PARTS: dict[str, Callable[[Record], str]] = {
    "Input": _input,
    "Retrieved context": lambda record: _numbered(record.context, "\n\n"),
    "Reasoning": lambda record: record.reasoning or "",
    "Tool calls": lambda record: _numbered(record.tools),
    "Error": lambda record: record.error or "",
    "Conversation": lambda record: _reply(record) if _is_conversation(record) else "",
    "Raw reply": lambda record: "" if _is_conversation(record) else _reply(record),
    "Grades": lambda record: "\n".join(map(_grade, record.grades)),
    "Usage": _usage,
    "System prompt": _folded_prompts,
}


def sections(detail: CaseDetail, shown: Attempt | None = None) -> Iterator[Exhibit]:
    """Yield all that the runs hold on a case, in the order of events. What is equal stands once."""
    names = wording_of(detail.result).run_names
    attempts = _attempts(detail, shown)[-len(names) :]
    for title, text_of in _PARTS.items():
        runs_by_text: dict[str, list[str]] = {}
        for name, attempt in zip(names, attempts, strict=True):
            if attempt and (text := text_of(attempt.record)):
                runs_by_text.setdefault(text, []).append(name)
        for text, runs in runs_by_text.items():
            yield Exhibit(title, " and ".join(runs), text, text_of is _input and names[-1] in runs)
    for name, attempt in detail.reruns:
        if text := attempt.record.error or _reply(attempt.record):
            yield Exhibit("Rerun", name, text, False)


def whole_case(detail: CaseDetail) -> list[Exhibit]:
    """Return the expected value, if there is one, and then all that the runs hold on the case."""
    if detail.expected is ABSENT:
        return list(sections(detail))
    return [Exhibit("Expected", "", _whole(detail.expected), False), *sections(detail)]

"""The group of all commands, with the everyday ones first, and an example of each."""

from inspect import cleandoc

import click

from evaltui.cli import comparing, judging, reviewing, running, teaching

_GROUPS = {
    "Every day": {
        "compare": "See what moved between two runs, and why",
        "gate": "Fail CI if the new run is worse",
        "review": "See how one run did, or give it its first labels",
        "history": "Rank many runs, and find the hard cases",
    },
    "To start": {
        "demo": "Try it on two invented runs",
        "run": "Make a run by calling your own command",
        "init": "Write a config with what was inferred",
    },
    "What the screen does, for scripts": {
        "mark": "Decide a case or a cause",
        "accept": "Waive all that is left to review",
        "correct": "Correct one label",
        "correct-all": "Correct one field's label in many cases",
        "corrections": "List, write or drop the corrections",
        "suspects": "List the labels that both runs contradict",
        "rules": "Say which differences are harmless",
        "undo": "Take back your last step",
    },
    "With a model": {"judge": "Ask an LLM judge, or measure one"},
}
_RUNS = "runs/v1 runs/v2"
EXAMPLES = {
    "compare": f"{_RUNS} --format markdown",
    "gate": f"{_RUNS} --rerun-a runs/v1-again",
    "review": "runs/v1",
    "history": "runs --sort cost",
    "demo": "--format text",
    "run": "--inputs documents --out runs/v1 -- python extract.py {input}",
    "init": _RUNS,
    "mark": f"{_RUNS} ethics/ms-002 --as real",
    "accept": f"{_RUNS} --note 'fixed in the next prompt'",
    "correct": f"{_RUNS} ethics/ms-002 --path /committee --take b --write",
    "correct-all": f"{_RUNS} --path /year --suspects --take b --dry-run",
    "corrections": f"{_RUNS} --write",
    "suspects": _RUNS,
    "rules add": f"{_RUNS} --path /notes --ignore --dry-run",
    "undo": _RUNS,
    "judge ask": _RUNS,
    "judge export": f"{_RUNS} > pool.jsonl",
    "judge sample": "pool.jsonl --out trial --size 100",
    "judge run": "trial",
    "judge log": "trial",
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for group in _GROUPS.values() for name in group)
        for title, group in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in group.items()])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="evaltui", prog_name="evaltui")
def cli() -> None:
    """Review LLM eval runs: what moved, and is it noise or real?

    Try `evaltui demo`. Exit status: 0 on success, 1 when a gate fails, 2 on bad input.
    """


def _add_examples(command: click.Command, name: str) -> None:
    """End a command's description with its example, or a group's with those of its commands."""
    own = [
        f"  evaltui {one} {text}"
        for one, text in EXAMPLES.items()
        if f"{one} ".startswith(f"{name} ")
    ]
    # Click leaves a paragraph that starts with \b as it is.
    command.help = "\n".join([cleandoc(command.help or ""), "", "\b", "Example:", *own])
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        _add_examples(inner, f"{name} {inner.name}")


for _command in (
    *comparing.COMMANDS,
    *reviewing.COMMANDS,
    *teaching.COMMANDS,
    running.run,
    judging.judge,
):
    cli.add_command(_command)
    _add_examples(_command, _command.name or "")

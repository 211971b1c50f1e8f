"""What `--help` shows."""

import shlex

import pytest

from evaltui.cli.commands import EXAMPLES, cli


def test_every_command_is_listed_and_the_everyday_ones_come_first(folder):
    lines = folder.cli("--help").stdout.partition("Every day:")[2].splitlines()
    listed = [line.split()[0] for line in lines if line.startswith("  ")]
    assert (listed[:2], sorted(listed)) == (["compare", "gate"], sorted(cli.commands))


def names(group, above=()):
    for name, command in group.commands.items():
        yield from names(command, (name,)) if hasattr(command, "commands") else [(*above, name)]


@pytest.mark.parametrize("name", list(names(cli)), ids=" ".join)
def test_each_command_shows_an_example_that_it_accepts(folder, monkeypatch, name):
    example = EXAMPLES[" ".join(name)]
    assert f"evaltui {' '.join(name)} {example}" in folder.cli(*name, "--help").stdout
    command = cli
    for step in name:
        command = command.commands[step]
    monkeypatch.chdir(folder.root)
    for made in ("documents/a.txt", "trial/a.txt", "pool.jsonl"):
        folder.write(made, "")
    assert command.make_context(name[-1], shlex.split(example.partition(" > ")[0])).params

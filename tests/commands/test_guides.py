"""Every command in the guides ends as the guide says, in order, on a fresh copy of the samples."""

import re
import shlex
import subprocess
import tempfile
from itertools import pairwise

import pytest
import yaml
from support import ROOT, Folder

GUIDES = ["tutorial", "reviewing", "labels-and-rules", "ci"]
# These need a package index or GitHub.
NOT_RUN = ("python3 -m venv ", ". .venv/", "pip ", "gh ")
# A comment has a line of its own, as zsh would pass one at the end of a line to the command.
STATUS_AFTER = {"# The next command exits with 1.": 1, "# The next command needs a terminal.": 2}
LINE_OR_HEREDOC = re.compile(r"(?m)^.*<<'END'\n(?s:.*?)\nEND$|^.+$")


def commands(page):
    """Yield the commands of the shell blocks and of a workflow's steps."""
    for language, block in re.findall(r"(?s)```(sh|yaml)\n(.*?)```", page):
        if language == "yaml":
            jobs = yaml.safe_load(block)["jobs"].values()
            block = "\n".join(step.get("run", "") for job in jobs for step in job["steps"])
        yield from LINE_OR_HEREDOC.findall(block.replace("\\\n", ""))


def run_evaltui(line, folder, status):
    command, _, saved_as = line.partition(" > ")
    done = Folder(folder).cli(*shlex.split(command)[1:], status=status)
    if saved_as:
        assert done.stdout
        (folder / saved_as).write_text(done.stdout, encoding="utf-8")


@pytest.mark.parametrize("guide", GUIDES)
def test_the_commands_of_a_guide(guide, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Folder(tmp_path).cli("demo")
    (folder,) = tmp_path.glob("evaltui-demo-*")
    lines = list(commands((ROOT / f"docs/{guide}.md").read_text(encoding="utf-8")))
    assert any(line.startswith("evaltui ") for line in lines)
    for before, line in pairwise(["", *lines]):
        print(line)  # pytest shows this when a command fails
        if line.startswith("evaltui "):
            run_evaltui(line, folder, STATUS_AFTER.get(before, 0))
        elif line.startswith("cd "):
            folder = (folder / line.removeprefix("cd ")).resolve(strict=True)
        elif not line.startswith(NOT_RUN):
            subprocess.run(line, shell=True, cwd=folder, check=True)

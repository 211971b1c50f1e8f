"""The words that people are shown can be typed back, and files keep the names."""

import pytest

from evaltui.model.reasons import PLAIN_WORDS, as_names, in_words
from evaltui.rules.built_in import BUILT_IN


@pytest.fixture
def unnamed(folder):
    """Two runs whose rows name no check. B has another number in q1."""
    for run, n in (("a", 1), ("b", 2)):
        folder.write(
            f"{run}/outputs.jsonl",
            f'{{"id": "q1", "output": {{"n": {n}}}, "expected": {{"n": 1}}}}\n',
        )
    return folder


def test_plain_words_stand_for_one_rule_each():
    names = {rule.name for rule in BUILT_IN.rules}
    assert PLAIN_WORDS.keys() <= names and names.isdisjoint(PLAIN_WORDS.values())
    assert as_names(in_words(sorted(names))) == ", ".join(sorted(names))


@pytest.mark.parametrize("form", ["text", "markdown", "brief", "html", "junit"])
def test_people_get_plain_words_and_no_default_check(unnamed, form):
    report = unnamed.command("compare", "--format", form).stdout
    assert "different number" in report
    assert "default/" not in report.replace("#default/", "").replace('id="default/', "")


def test_files_keep_the_names(unnamed):
    (cause,) = unnamed.compare()["causes"]
    assert (cause["check"], cause["reason"]) == ("default", "digits")
    assert ",digits," in unnamed.command("compare", "--format", "csv").stdout


@pytest.mark.parametrize("reason", ["digits", "different number"])
def test_either_name_marks_a_cause_and_is_allowed(unnamed, reason):
    unnamed.command("mark", "--path", "/n", "--reason", reason, "--as", "waived")
    assert "gate passed" in unnamed.command("gate").stdout
    unnamed.write("evaltui.toml", f'[[rule]]\npath = "/n"\nallow = ["{reason}"]\n')
    assert unnamed.statuses() == {"default/q1": "noise"}


@pytest.mark.parametrize("name", ["q1", "default/q1"])
def test_a_case_goes_by_its_id_alone(unnamed, name):
    assert unnamed.command("compare", "--case", name).stdout.split()[:2] == ["regressed", "q1"]


def test_an_id_that_two_checks_have_needs_its_check(folder):
    truth = {"c/x": 1, "d/x": 1, "d/y": 1}
    folder.truth(truth).run("a", truth).run("b", truth)
    assert "d/y" in folder.command("compare", "--case", "y").stdout
    assert "as in c/x" in folder.command("compare", "--case", "x", status=2).stderr

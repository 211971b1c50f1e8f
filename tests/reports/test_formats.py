import json
import os
import random
import re
from xml.etree import ElementTree

import orjson
import pytest
from markdown_it import MarkdownIt
from reporting import SCRIPT, awkward, rendered
from support import AWKWARD_TEXTS, Failed, mutated, random_json

import evaltui
from evaltui.engine.workspace import Workspace

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def test_users_text_stays_text(folder):
    pages = rendered(awkward(folder))
    assert [
        name
        for name, page in pages.items()
        if name != "json" and CONTROLS.search(page.replace("\r\n", "\n") if name == "csv" else page)
    ] == []
    assert "[REDACTED] x" in pages["text"]
    assert "cut \\ud83d" in pages["text"]
    assert len(orjson.loads(pages["json"])["cases"]) == len(AWKWARD_TEXTS) + 1
    assert SCRIPT in [
        case.get("name") for case in ElementTree.fromstring(pages["junit"]).iter("testcase")
    ]
    assert pages["html"].count("<script") == 1  # the page's own

    page = MarkdownIt("gfm-like").render(pages["markdown"])
    outside_code = re.sub(r"(?s)<code.*?</code>", "", page)
    assert not re.search("<script|<img|@team|<a ", outside_code)
    assert "<script" not in page
    assert "<td><code>a|b `c` ``` @team</code></td>" in page


def test_arbitrary_json_goes_through_every_report(folder):
    rng = random.Random(0)
    truth = {f"c{n % 3}/{n}": random_json(rng) for n in range(250)}
    a, b = (
        {
            k: Failed("x") if rng.random() < 0.05 else mutated(rng, v)
            for k, v in truth.items()
            if rng.random() < 0.95
        }
        for _ in "ab"
    )
    pages = rendered(folder.truth(dict(list(truth.items())[5:])).run("a", a).run("b", b))
    assert len(orjson.loads(pages["json"])["cases"]) == len(a | b)
    assert int(ElementTree.fromstring(pages["junit"]).get("tests")) == len(a | b)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html", "junit"])
def test_the_same_input_gives_the_same_bytes(samples, form):
    first, second = (
        samples.command(
            "compare", "--all", "--format", form, env=os.environ | {"PYTHONHASHSEED": seed}
        ).stdout
        for seed in "12"
    )
    assert first == second
    for fact in ("ms-003", "negation", "keep quotations short", "so few could be chance"):
        assert fact in first


def test_junit_fails_what_the_gate_fails(samples):
    root = ElementTree.fromstring(rendered(samples)["junit"])
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["40", "5", "1"]


def test_the_api_returns_the_json_report(samples):
    printed = json.loads(samples.cli("compare", *samples.paths, "--format", "json").stdout)
    comparison = evaltui.compare(*samples.paths)
    assert (comparison.cases, comparison.checks, comparison.counts) == (
        printed["cases"],
        printed["checks"],
        printed["counts"],
    )
    assert "same" not in {case["status"] for case in comparison.cases}
    assert all(getattr(evaltui, name) for name in evaltui.__all__)


@pytest.mark.parametrize("empty", [[], {}])
def test_a_field_that_became_an_empty_container_is_in_every_report(folder, empty):
    folder.one_case({"city": "Oslo"}, {"city": "Oslo"}, {"city": empty})
    assert all("city" in page for page in rendered(folder).values())


@pytest.mark.parametrize("form", ["text", "markdown", "junit", "html"])
def test_a_report_scores_no_case_twice(folder, monkeypatch, form):
    folder.one_case({"city": "Oslo"}, {"city": "Oslo"}, {"city": "Bergen"})
    monkeypatch.setattr(Workspace, "detail", lambda *_: pytest.fail("it was scored again"))
    assert "Bergen" in folder.command("compare", "--format", form).stdout

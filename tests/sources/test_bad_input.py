import gzip
import json
import random
import sys

import pytest
from support import jsonl

from evaltui import InputError, compare

GOOD = '{"check": "c", "case": "x", "output": 1}\n'
B = "b/outputs.jsonl"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (B, GOOD + "\n{oops\n" + GOOD, r"outputs.jsonl:3: cannot be read as JSON"),
        (
            B,
            GOOD + '{"check": "c", "case": "y", "output": [1,\n',
            r"outputs.jsonl:2: cannot be read",
        ),
        (B, GOOD + "[1]\n", r":2: this row is not a JSON object"),
        (B, GOOD + '{"check": "c", "output": 1}\n', r":2: this row has no case id"),
        (B, GOOD + '{"check": "c", "case": "y"}\n', r":2: this row has neither"),
        (
            B,
            GOOD + GOOD.replace('"x"', "7") + GOOD.replace('"x"', '"7"'),
            r":3: c/7 is here and also at .*:2",
        ),
        (B, GOOD.replace('"x"', '"other"'), "no case in common"),
        (B, GOOD.replace("\n", "\r") * 2, "CR alone"),
        (B, "\n", "holds no cases"),
        (B, json.dumps(json.loads(GOOD), indent=2) * 2, r"(?s):1: .*each on one line"),
        (B, GOOD.encode("utf-16"), "not UTF-8"),
        (B, (GOOD + GOOD.replace("x", "é")).encode("cp1252"), ":2: not UTF-8"),
        (B, GOOD.replace("1", "[" * 101 + "]" * 101), "nested over 100"),
        (B, GOOD.replace("1", "[" * 50_000 + "]" * 50_000), "nested over 100"),
        (B, GOOD.replace("1", json.dumps([0] * 100_001)), "over 100,000 items"),
        (B, GOOD.replace("1", "9" * 5_000), "over 4,300 digits"),
        ("b/run.json", "{", r"run.json:1: cannot be read"),
        ("b/run.json", '{"evaltui_run": 2}', "newer evaltui"),
        ("ground_truth/c/x.json", '{\n"a": {"a": 1},\n"a": 2}', r'x.json:3: .*duplicate key "a"'),
        ("evaltui.toml", "version = 1\n[[rule]\n", r"evaltui.toml:2: not valid TOML"),
        (
            "evaltui.toml",
            '[[rule]]\npath = ""\n\n[[rule]]\npath = ""\ntreshold = 1',
            r"(?s):6: unknown key.*'threshold'",
        ),
        ("evaltui.toml", '[[rule]]\npath = ""\nkind = "strikt"', r"(?s):3: unknown kind.*'strict'"),
        (
            "evaltui.toml",
            '[[rule]]\npath = ""\noff = ["quote"]',
            r"(?s):3: unknown noise rule.*'quotes'",
        ),
        ("evaltui.toml", '[[rule]]\npath = ""\nthreshold = 95', r"(?s):3: .*from 0 to 1"),
        ("evaltui.toml", '[[rule]]\npath = "title"', r":2: a rule needs a path"),
        ("evaltui.toml", 'truth = "nowhere"', "no such ground-truth folder"),
        ("evaltui.toml", "version = 2\nnew = 1", "newer evaltui"),
        ("evaltui-review.jsonl", '{"version": 3}\n', ":1: written by a newer evaltui"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_the_message_names_place_and_cause(folder, name, content, message):
    folder.one_case(1, 1, 1).write(name, content)
    with pytest.raises(InputError, match=message) as caught:
        folder.compare()
    assert caught.value.remedy


def test_bad_input_exits_2(folder):
    done = folder.cli("compare", "nowhere", "else\x1b[2J", status=2)
    assert (done.stdout, "no such run" in done.stderr) == ("", True)
    assert (
        "needs a terminal"
        in folder.one_case(1, 1, 1).command("compare", "--format", "tui", status=2).stderr
    )


def test_a_rule_that_matches_nothing_is_reported(folder):
    rules = '[[rule]]\npath = "/why"\nignore = true\n[[rule]]\npath = "/titel"\nkind = "strict"\n'
    folder.one_case({"title": "a"}, {"title": "a"}, {"title": "a", "why": "b"}).write(
        "evaltui.toml", "\ufeff" + rules.replace("\n", "\r\n")
    )
    (warning,) = folder.compare()["warnings"]
    assert warning.endswith("evaltui.toml:5: the rule for '/titel' matches no field")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "r.jsonl",
            '{"model": "m"}\n{"id": 1, "output": 1}\n',
            "r.jsonl:1: this row has no case id",
        ),
        ("r.pkl", "PK", "r.pkl: this kind of file is not read"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_refused(folder, name, content, message):
    folder.a = folder.b = folder.write(name, content).name
    with pytest.raises(InputError, match=message):
        folder.compare()


def test_a_rule_for_a_late_ignored_field_is_not_reported(folder):
    truth = {f"c/{n:03}": {"n": 1} for n in range(300)}
    folder.truth(truth).run("a", truth).run("b", truth | {"c/299": {"n": 1, "why": "so"}})
    folder.write("evaltui.toml", '[[rule]]\npath = "/why"\nignore = true\n')
    assert folder.compare()["warnings"] == []


def bomb():
    return gzip.compress(b"1" * (16 << 20)) * 64


PAST_THE_LIMITS = {
    "bomb.jsonl.gz": (bomb, "over the limit of 32 MB"),
    "bomb.json.gz": (bomb, "over the limit of 512 MB"),
    "bomb.csv.gz": (bomb, "over the limit of 512 MB"),
    "line.jsonl": (lambda: GOOD.replace("1", f'"{"x" * (33 << 20)}"'), "over the limit of 32 MB"),
    "deep.jsonl": (lambda: GOOD.replace("1", "[" * 10**6 + "]" * 10**6), "nested over 100"),
    "list.jsonl": (lambda: GOOD.replace("1", json.dumps([0] * 10**6)), "over 100,000 items"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap needs Linux")
@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_a_limit_holds_under_a_cap_on_memory_and_time(folder, name):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    build, message = PAST_THE_LIMITS[name]
    folder.write(name, build())
    assert message in folder.cli("compare", name, name, status=2, preexec_fn=cap).stderr


def test_damaged_files_never_crash(folder):
    rows = [
        {"id": n, "task": "c", "llm": {"raw": '{"n": 1}'}, "gold": {"n": 1}, "tags": ["t"]}
        for n in range(3)
    ]
    originals = {
        "r.jsonl": jsonl(rows).encode(),
        "r.json": json.dumps({"results": rows}).encode(),
        "r.csv": b'id,output,expected\n1,"{""n"": 1}",x\n2,b,b\n',
        "r.jsonl.gz": gzip.compress(jsonl(rows).encode(), mtime=0),
    }
    rng, outcomes = random.Random(0), set()
    for name, data in originals.items():
        folder.a, folder.b = name, f"damaged-{name}"
        folder.write(name, data)
        for _ in range(120):
            at = rng.randrange(len(data))
            patch = rng.choice([b"", b'"', b"\n", b"\x00", b"\xff", b"null", b"[]", b"{}", b","])
            folder.write(folder.b, data[:at] + patch + data[at + rng.choice([0, 1, 5, 999]) :])
            try:
                outcomes.add(bool(folder.compare()["counts"]))
            except InputError:
                outcomes.add(InputError)
    assert outcomes == {True, InputError}


@pytest.mark.parametrize("start", ["[INFO] starting\n", '["case", ', "starting\n"])
def test_a_folders_lines_that_start_broken_are_refused_and_not_left_out(tmp_path, start):
    line = '{"case": "1", "output": "x", "expected": "x"}\n'
    for run in "ab":
        (tmp_path / run).mkdir()
        (tmp_path / run / "names.jsonl").write_text(line)
        (tmp_path / run / "dates.jsonl").write_text(start + line if run == "a" else line)
    with pytest.raises(InputError, match=r"dates\.jsonl:1: cannot be read as JSON"):
        compare(tmp_path / "a", tmp_path / "b")

"""Small invented logs in each tool's layout. tests/commands/test_real_runs.py reads real ones."""

import json
import random
import struct
import zipfile
import zlib

import pytest
import zstandard
from support import jsonl

from evaltui import InputError

EXPECTED = '{"n": 1}'
REPLIES = {"a": {"x": EXPECTED, "y": EXPECTED}, "b": {"x": '{"n": 2}', "y": None}}


def inspect(replies):
    samples = [
        {
            "id": case,
            "epoch": 1,
            "target": EXPECTED,
            "output": {"completion": reply or "", "choices": []},
            "scores": {"match": {"value": "C"}},
        }
        for case, reply in replies.items()
    ]
    return {"status": "success", "eval": {"task": "c", "model": "m"}, "samples": samples}


def promptfoo(replies, column=0):
    return [
        {
            "promptIdx": column,
            "provider": {"id": "p", "label": f"p{column}"},
            "score": 0.5,
            "error": "assertion failed",
            "failureReason": 1 if reply else 2,
            "response": {"output": reply},
            "testCase": {
                "description": f"c/{case}",
                "vars": {"gold": EXPECTED},
                "assert": [
                    {"type": "python", "value": "file://x.py"},
                    {"type": "equals", "value": "{{ gold }}"},
                ],
            },
        }
        for case, reply in replies.items()
    ]


def pydantic(replies):
    cases = [
        {"name": case, "expected_output": {"n": 1}, "output": reply}
        for case, reply in replies.items()
        if reply
    ]
    failures = [
        {"name": case, "error_message": "down"} for case, reply in replies.items() if not reply
    ]
    return {"name": "task", "dataset_name": "c", "cases": cases, "failures": failures}


def deepeval(replies):
    cases = [
        {"name": f"c/{case}", "input": case, "expectedOutput": EXPECTED}
        | ({"actualOutput": reply} if reply else {})
        for case, reply in replies.items()
    ]
    return {"testCases": cases}


def lm_eval(replies):
    return [
        {
            "doc_id": n,
            "doc": {"id": case},
            "target": EXPECTED,
            "resps": [[reply]],
            "filtered_resps": [reply or ""],
            "filter": name,
        }
        for name in ("raw", "other")
        for n, (case, reply) in enumerate(replies.items())
    ]


def openai(replies):
    return [
        {
            "id": "r",
            "custom_id": f"c/{case}",
            "error": None,
            "response": {
                "status_code": 200 if reply else 500,
                "body": {"choices": [{"message": {"content": reply}}]},
            },
        }
        for case, reply in replies.items()
    ]


def anthropic(replies):
    return [
        {
            "custom_id": f"c__{case}",
            "result": {
                "type": "succeeded",
                "message": {"content": [{"type": "thinking"}, {"type": "text", "text": reply}]},
            }
            if reply
            else {"type": "errored", "error": {"error": {"message": "down"}}},
        }
        for case, reply in replies.items()
    ]


LOGS = {
    "Inspect": ("log.json", inspect),
    "promptfoo": ("results.jsonl", promptfoo),
    "pydantic-evals": ("report.json", pydantic),
    "DeepEval": ("test_run.json", deepeval),
    "lm-eval": ("samples_c_2026-01-02T03-04-05.6.jsonl", lm_eval),
    "OpenAI batch": ("out.jsonl", openai),
    "Anthropic batch": ("out.jsonl", anthropic),
}


def save(folder, run, name, log):
    folder.write(f"{run}/{name}", jsonl(log) if name.endswith("l") else json.dumps(log))


@pytest.mark.parametrize("tool", LOGS)
def test_recognized_by_content(folder, tool):
    name, build = LOGS[tool]
    for run, replies in REPLIES.items():
        save(folder, run, name, build(replies))
    assert folder.statuses() == {"c/x": "regressed", "c/y": "error"}
    assert folder.compare()["runs"]["b"]["format"] == tool
    assert folder.compare()["a_is_reference"] is tool.endswith("batch")


def damaged(rng, value):
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        step = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = value.copy()
        value[step] = damaged(rng, value[step])
        return value
    return rng.choice([None, 3, "", "text", [], {}, [None], {"a": []}, True])


@pytest.mark.parametrize("tool", LOGS)
def test_a_damaged_log_never_crashes(folder, tool):
    name, build = LOGS[tool]
    save(folder, "a", name, build(REPLIES["a"]))
    rng, loaded = random.Random(0), 0
    for _ in range(80):
        log = damaged(rng, build(REPLIES["b"]))
        save(folder, "b", name, log if isinstance(log, list) or name.endswith("n") else [log])
        try:
            loaded += bool(folder.compare()["counts"])
        except InputError as error:
            assert error.where
    assert loaded


def write_eval(path, log):
    """zipfile cannot write Zstandard, so members are stored packed and then relabelled."""
    members = {"header.json": log} | {f"samples/{s['id']}_epoch_1.json": s for s in log["samples"]}
    with zipfile.ZipFile(path, "w") as archive:
        for name, value in members.items():
            data = json.dumps(value).encode()
            archive.writestr(name, zstandard.compress(data[:9]) + zstandard.compress(data[9:]))
            info = archive.getinfo(name)
            info.compress_type, info.file_size, info.CRC = 93, len(data), zlib.crc32(data)


def test_an_eval_archive_with_several_frames(folder):
    folder.a, folder.b = "a.eval", "b.eval"
    for run, replies in REPLIES.items():
        write_eval(folder.root / f"{run}.eval", inspect(replies))
    assert folder.statuses() == {"c/x": "regressed", "c/y": "error"}
    assert folder.compare()["cases"][0]["b"]["tool_score"] == "match C"
    data = bytearray((folder.root / "b.eval").read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 2**31)
    folder.write("b.eval", bytes(data))
    with pytest.raises(InputError, match="over the limit"):
        folder.compare()
    folder.write("b.eval", bytes(data[:100]))
    with pytest.raises(InputError, match="damaged Inspect log"):
        folder.compare()


def test_two_providers_in_one_file(folder):
    rows = promptfoo(REPLIES["b"], 1) + promptfoo(REPLIES["a"], 0)
    folder.write("r.json", json.dumps({"results": {"results": rows}}))
    report = folder.cli("compare", "r.json").stdout
    assert report.startswith(
        "p0 -> p1   No clear change: F1 against the truth fell from 1.00 to 0.00 (-1.00). Still"
    )
    assert "1 regressed, 1 error" in report
    assert "2 improved" in folder.cli("compare", "r.json#p1", "r.json#1").stdout
    folder.write("r.json", json.dumps({"results": {"results": rows + promptfoo(REPLIES["a"], 2)}}))
    assert "'r.json#3'" in folder.cli("compare", "r.json", status=2).stderr


def test_correcting_an_embedded_value_writes_a_truth_file(folder):
    for run, replies in REPLIES.items():
        save(folder, run, "log.json", inspect(replies))
    before = (folder.root / "b/log.json").read_bytes()
    folder.command("correct", "c/x", "--path", "/n", "--take", "b", "--write")
    assert json.loads((folder.root / "ground_truth/c/x.json").read_text()) == {"n": 2}
    assert (folder.root / "b/log.json").read_bytes() == before
    assert folder.statuses() == {"c/x": "improved", "c/y": "error"}


def test_another_package_can_add_a_format(folder):
    folder.write("mine-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    folder.write("mine-1.dist-info/entry_points.txt", "[evaltui.formats]\nmine = mine:FORMAT\n")
    folder.write(
        "mine.py",
        "from evaltui import Format, Log, Record\n"
        "FORMAT = Format('mine', lambda file: file.path.suffix == '.mine',\n"
        "                lambda file: [Log([Record('c', 'x', file.path.read_text())])])\n",
    )
    folder.write("a.mine", "yes")
    folder.write("b/out.mine", "no")
    assert "1 regressed" in folder.cli("compare", "a.mine", "b", as_process=True).stdout


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [("NYC", "Boston", "regressed"), ("NYC", "New York", "noise"), ("Boston", "nyc", "improved")],
)
def test_any_of_inspects_targets_is_right_in_either_run(folder, a, b, status):
    for run, reply in (("a", a), ("b", b)):
        log = inspect({"x": reply})
        log["samples"][0] |= {"target": ["New York", "NYC"], "scores": {}}
        save(folder, run, "log.json", log)
    assert (folder.statuses(), folder.compare()["warnings"]) == ({"c/x": status}, [])


def with_calls(tool, names):
    (row,) = LOGS[tool.partition(",")[0]][1]({"x": "On it."})
    if tool == "Anthropic batch":
        calls = [{"type": "tool_use", "name": name, "input": {"n": 1}} for name in names]
        row["result"]["message"]["content"] += calls
    elif tool == "OpenAI batch":
        calls = [{"function": {"name": name, "arguments": EXPECTED}} for name in names]
        row["response"]["body"]["choices"][0]["message"] = {"tool_calls": calls}
    else:
        calls = [{"type": "function_call", "name": name, "arguments": EXPECTED} for name in names]
        row["response"]["body"] = {"output": calls}
    return [row]


@pytest.mark.parametrize("tool", ["Anthropic batch", "OpenAI batch", "OpenAI batch, Responses"])
@pytest.mark.parametrize(
    ("names", "status"),
    [(["read"], "same"), (["erase"], "unsure"), (["read", "send"], "unsure")],
)
def test_every_tool_call_counts_and_so_does_its_name(folder, tool, names, status):
    save(folder, "a", "out.jsonl", with_calls(tool, ["read"]))
    save(folder, "b", "out.jsonl", with_calls(tool, names))
    assert folder.truth({"c/x": {"n": 1}}).statuses() == {"c/x": status}


def test_text_beside_a_call_stays_the_output_and_the_call_is_shown(folder):
    for run, text, name in (("a", "Paris", "log"), ("b", "London", "erase")):
        (row,) = with_calls("OpenAI batch", [name])
        row["response"]["body"]["choices"][0]["message"]["content"] = text
        save(folder, run, "out.jsonl", [row])
    assert folder.truth({"c/x": "Paris"}).statuses() == {"c/x": "regressed"}
    assert 'tool calls: log({"n": 1}) -> erase({"n": 1})' in folder.command("compare").stdout


def test_a_line_of_another_layout_is_named(folder):
    for run in "ab":
        save(folder, run, "out.jsonl", [*openai(REPLIES["a"]), {"id": 3}])
    with pytest.raises(InputError, match=r"out.jsonl:3: looks like OpenAI batch"):
        folder.compare()

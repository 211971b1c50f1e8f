"""The batches that the docs call unseen give the figures that they print.

If a change moves them, do not fit a rule to these batches: put the new figures in the docs.
"""

import json

import pytest
from support import ROOT, SHARED, jsonl
from verdicts import count_verdicts


def test_the_unseen_batches():
    old, new = (count_verdicts(ROOT / f"benchmarks/pairs/batch{n}.jsonl") for n in (9, 10))
    manual = (ROOT / "benchmarks/README.md").read_text(encoding="utf-8")
    assert (old.total(), new.total(), old["real", "noise"]) == (260, 200, 0)
    for title, call in (
        ("Real errors called noise", ("real", "noise")),
        ("Noise called real", ("noise", "real")),
    ):
        assert f"| {title} | {old[call]} of 130 | {new[call]} of 100 |" in manual
    unsure = old["real", "unsure"] + old["noise", "unsure"]
    assert (
        f"| `unsure` | {unsure} of 260 | {new['real', 'unsure']} of the real errors,"
        f" {new['noise', 'unsure']} of the harmless pairs |"
    ) in manual


@pytest.mark.parametrize("name", ["evouna-reply", "evouna-short", "nq301", "choices"])
def test_answers(name):
    path = (ROOT / "benchmarks" if name == "choices" else SHARED) / f"pairs/{name}.jsonl"
    if not path.exists():
        pytest.skip("the labelled answers are not beside this checkout")
    calls = count_verdicts(path)
    labels = [label for label, _ in calls.elements()]
    cells = [
        f"{calls['real', 'noise']} of {labels.count('real')}",
        f"{calls['noise', 'real']} of {labels.count('noise')}",
        f"{calls['real', 'unsure'] + calls['noise', 'unsure']} of {len(labels)}",
    ]
    manual = (ROOT / "benchmarks/README.md").read_text(encoding="utf-8")
    assert f"| `{name}` | {' | '.join(cells)} |" in manual


def test_the_rules_alone_agree_with_the_grades_of_gsm8k(shared, folder):
    graded = {}
    for run, name in (("a", "175b_verification"), ("b", "6b_finetuning")):
        lines = (shared / f"data/published/gsm8k/{name}.jsonl").read_bytes().splitlines()
        rows = [json.loads(line) for line in lines]
        graded |= {(run, str(row["id"])): row.pop("is_correct") for row in rows}
        folder.write(f"{run}.jsonl", jsonl(rows))
    folder.a, folder.b = "a.jsonl", "b.jsonl"
    passed = {
        (run, case["case"]): case[run]["passes"] == 1
        for case in folder.compare()["cases"]
        for run in "ab"
    }
    assert passed == graded

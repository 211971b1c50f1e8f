import random

import numpy as np
import pytest
from scipy import stats
from support import Failed, jsonl

from evaltui.comparison.bootstrap import percentile_interval, resample
from evaltui.comparison.intervals import mcnemar, wilson


def triple(figure):
    return tuple(round(figure[key], 3) for key in ("value", "low", "high"))


def test_wilson_and_mcnemar_agree_with_scipy():
    rng = random.Random(1)
    for _ in range(100):
        total = rng.choice([1, 8, 50, 3000])
        hits = rng.randint(0, total)
        test = stats.binomtest(hits, total)
        assert wilson(hits, total)[1:] == pytest.approx(test.proportion_ci(method="wilson"))
        assert mcnemar(hits, total - hits) == pytest.approx(test.pvalue, abs=1e-9)
    assert round(mcnemar(1, 7), 4) == 0.0703
    assert (mcnemar(0, 0), wilson(0, 0)) == (1.0, None)


def test_the_bootstrap_agrees_with_scipy():
    rng = random.Random(2)
    values = [1.0] * 200 + [0.5] * 40 + [rng.random() for _ in range(60)]
    sums = resample([("check", (1, value)) for value in values])
    reference = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert set(sums[:, 0]) == {300}
    assert percentile_interval(sums[:, 1] / 300)[1:] == pytest.approx(reference, abs=0.004)


def test_strata_keep_their_sizes():
    sums = resample([("x", (1, 0))] * 3 + [("y", (0, 1))] * 5)
    assert set(map(tuple, sums)) == {(3, 5)}


def test_reference_values(folder):
    truth = {f"c/{n}": {"match": n < 20} for n in range(40)}
    folder.truth(truth).run("a", truth).run("b", truth | {"c/0": {"match": False}})
    (classifier,) = folder.compare(prevalence=149 / 3054)["checks"][0]["classifiers"]
    b = classifier["b"]
    assert triple(b["precision"]) == (1.0, 0.832, 1.0)
    assert triple(b["recall"]) == (0.95, 0.764, 0.991)
    assert triple(b["weighted_precision"]) == (1.0, 0.157, 1.0)
    assert classifier["diff"]["recall"]["value"] == pytest.approx(-0.05)


def test_undefined_rates_and_unanswered_cases(folder):
    truth = {f"c/{n}": {"ok": False} for n in range(4)}
    folder.truth(truth).run("a", truth).run(
        "b", {"c/0": {"ok": False}, "c/1": Failed("down"), "c/2": {"ok": "?"}}
    )
    (check,) = folder.compare()["checks"]
    b = check["classifiers"][0]["b"]
    assert (b["precision"], b["recall"], b["specificity"]["value"]) == (None, None, 0.25)
    assert (check["b"]["pass_rate"]["value"], check["b"]["failed"], check["b"]["missing"]) == (
        0.25,
        1,
        1,
    )


def test_plain_words(folder):
    truth = {f"c/{n}": 1 for n in range(8)}
    (check,) = folder.truth(truth).run("a", truth).run("b", truth | {"c/0": 2}).compare()["checks"]
    assert check["paired"]["words"] == "1 pass only in A, 0 only in B; so few could be chance"
    assert triple(check["a"]["pass_rate"]) == (1.0, 0.676, 1.0)
    assert triple(check["b"]["pass_rate"]) == (0.875, 0.529, 0.978)


def test_tags_split_and_groups_widen(folder):
    def figures(grouped):
        for run in "ab":
            rows = [
                {"check": "c", "case": n, "expected": 1, "output": int(run == "a" or n >= 20)}
                | {"tags": ["real" if n < 20 else "curated"], "group": n // 5 if grouped else None}
                for n in range(40)
            ]
            folder.write(f"{run}/outputs.jsonl", jsonl(rows))
        return folder.compare()["checks"][0]

    single, grouped = figures(False), figures(True)
    assert {tag: split["b"]["passes"] for tag, split in single["tags"].items()} == {
        "real": 0,
        "curated": 20,
    }
    assert grouped["paired"]["f1_diff"]["low"] < single["paired"]["f1_diff"]["low"]
    assert "assume independent" in grouped["paired"]["words"]
    assert "assume independent" not in single["paired"]["words"]


def test_new_cases_do_not_count_as_fixed(folder):
    old, new = {f"c/old{n}": 1 for n in range(7)}, {f"c/new{n}": 1 for n in range(7)}
    (check,) = (
        folder.truth(old | new)
        .run("a", old)
        .run("b", dict.fromkeys(old, 2) | new)
        .compare()["checks"]
    )
    assert (check["paired"]["only_a"], check["paired"]["only_b"]) == (7, 0)

"""The cache changes nothing but the time."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest
from support import EVALTUI, jsonl, mutated, random_json

import evaltui
from evaltui.engine import cache, memory, parallel, spawning, workspace
from evaltui.engine.locate import open_as_named
from evaltui.engine.streaming import Series, compare_series
from evaltui.model.options import Options
from evaltui.review.opening import Loading, open_review
from evaltui.scoring import leaves, schema

TRUTH = {"title": "The “first” report", "date": "2021-03-04", "tags": ["b", "a"], "n": 1}
IN_A = {"title": 'The "First" Report', "date": "4 March 2021", "tags": ["a", "b"], "n": 1}
IN_B = {"title": "The second report", "date": "2021-03-05", "tags": ["a"], "n": 2}
CASES = [f"c/x{n}" for n in range(6)]


def cache_file():
    return Path(os.environ["XDG_CACHE_HOME"], "evaltui", "scores", "cases.sqlite")


@pytest.fixture
def project(folder):
    folder.truth(dict.fromkeys(CASES, TRUTH))
    return folder.run("a", dict.fromkeys(CASES, IN_A)).run("b", dict.fromkeys(CASES, IN_B))


@pytest.fixture
def scored(monkeypatch):
    """The cases that are scored in this process."""
    keys, original = [], workspace.score_and_compare

    def counting(pairs, compare):
        keys.extend(str(pair.key) for pair in pairs)
        return original(pairs, compare)

    monkeypatch.setattr(workspace, "score_and_compare", counting)
    return keys


def is_warm(project, scored):
    scored.clear()
    project.compare()
    return not scored


class Edited:
    """A project of random cases, and edits to all that a result depends on."""

    SETTINGS = (
        'kind = "strict"', "ignore = true", "ordered = true", "tolerance = 5", "threshold = 0.1",
        'off = ["date spelling"]', 'same = [["The second report", "The “first” report"]]',
        'allow = ["extra item"]', "extract = '(\\w+) \\w+$'", "critical = true",
    )  # fmt: skip
    PATHS = ("", "/title", "/tags", "/n", "/new", "/a", "/nowhere", "/rare")
    DETAILS = (
        ("input", "Rewrite: The first report"), ("options", ["7", "Fig 1"]), ("tags", ["t"]),
        ("grades", {"match": True}), ("grades", {"match": False}), ("usage", {"cost": 2}),
        ("error", "timeout"), ("expected", "other"), ("group", "g"),
    )  # fmt: skip

    def __init__(self, folder, rng):
        self.folder, self.rng, self.tables, self.options = folder, rng, [], {}
        self.truth = {name: self.varied(TRUTH) for name in CASES}
        self.truth |= {"q/x0": "7", "q/x1": "Fig 1", "q/x2": random_json(rng)}
        self.rows = {
            run: {name: {"output": self.output(name)} for name in self.truth}
            for run in ("a", "b", "again")
        }

    def varied(self, value):
        return mutated(self.rng, value) if self.rng.random() < 0.5 else value

    def output(self, name):
        usual = [IN_A, IN_B, IN_A | {"rare": "x"}] if name in CASES else ["So.\nAnswer: 7", 7, 7.0]
        return self.varied(self.rng.choice([self.truth[name], *usual]))

    def edit(self):
        rng, name = self.rng, self.rng.choice(list(self.truth))
        row = self.rows[rng.choice(list(self.rows))][name]
        match rng.randrange(8):
            case 0:
                self.truth[name] = mutated(rng, self.truth[name])
            case 1:  # which tells on the other cases too
                self.truth[CASES[-1]] = rng.choice([TRUTH, TRUTH | {"rare": "y", "new": 1}])
            case 2:
                row["output"] = self.output(name)
            case 3:
                row.update([rng.choice(self.DETAILS)])
            case 4:
                path, setting = rng.choice(self.PATHS), rng.choice(self.SETTINGS)
                table = f'[[rule]]\ncheck = "{rng.choice("cq*")}"\npath = "{path}"\n{setting}\n'
                self.tables.insert(rng.randint(0, len(self.tables)), table)
            case 5:
                self.tables = self.tables[1:]
            case 6:
                self.rows["a"], self.rows["b"] = self.rows["b"], self.rows["a"]
            case 7:
                self.options = {} if self.options else {"reruns_a": [self.folder.root / "again"]}

    def write(self):
        self.folder.truth(self.truth).write("evaltui.toml", "".join(self.tables))
        for run, rows in self.rows.items():
            lines = ({"check": n[0], "case": n[2:], **row} for n, row in rows.items())
            self.folder.write(f"{run}/outputs.jsonl", jsonl(lines))

    def reports(self, *, cache):
        alone = evaltui.review_run(self.folder.paths[1], include_same=True, cache=cache)
        return json.dumps([self.folder.compare(cache=cache, **self.options), alone.to_dict()])


@pytest.mark.parametrize("seed", range(6))
def test_warm_equals_cold_after_any_edit(folder, monkeypatch, scored, seed):
    monkeypatch.setattr(schema, "SAMPLE_CASES", 3)  # so that some truth lies beyond the sample
    monkeypatch.setattr(memory, "_WORTH_SHARING", 0 if seed % 3 == 0 else 1000)
    project, spared = Edited(folder, random.Random(seed)), 0
    for _ in range(20):
        project.edit()
        project.write()
        scored.clear()
        cold, in_cold = project.reports(cache=False), len(scored)
        assert project.reports(cache=True) == cold
        spared += 2 * in_cold - len(scored)
    assert spared > 50


def test_a_key_that_joins_the_truth_beyond_the_sample_counts(project, monkeypatch):
    monkeypatch.setattr(schema, "SAMPLE_CASES", 2)
    project.run("b", dict.fromkeys(CASES, IN_A | {"rare": "x"}))
    assert project.statuses()["c/x3"] == "unsure"
    project.truth({"c/x5": TRUTH | {"rare": "x"}})
    assert project.statuses()["c/x3"] == "regressed"


def test_a_rule_that_only_an_output_meets_is_known_to_be_used(project):
    project.run("b", dict.fromkeys(CASES, IN_A | {"rare": "x"}))
    tables = (f'[[rule]]\npath = "{path}"\nignore = true\n' for path in ("/rare", "/nowhere"))
    project.write("evaltui.toml", "".join(tables))
    for _ in range(2):
        warnings = project.command("compare", "--format", "json").stderr
        assert "'/nowhere' matches no field" in warnings and "/rare" not in warnings


def test_only_what_changed_is_scored_again(project, scored):
    project.compare()
    assert is_warm(project, scored)
    project.run("b", dict.fromkeys(CASES, IN_B) | {"c/x2": IN_A})
    project.compare()
    assert scored == ["c/x2"]


def test_a_known_runs_texts_are_not_judged_again(project, monkeypatch):
    evaltui.review_run(project.paths[0])
    judged, original = set(), leaves.judge_leaf
    monkeypatch.setattr(leaves, "judge_leaf", lambda *a: judged.add(a[:2]) or original(*a))
    project.compare()
    assert (TRUTH["title"], IN_B["title"]) in judged
    assert (TRUTH["title"], IN_A["title"]) not in judged


@pytest.mark.parametrize("form", ["text", "markdown", "html", "csv", "junit"])
def test_every_format_is_the_same_from_the_cache(samples, form):
    cold = samples.command("compare", "--format", form, "--no-cache")
    assert not cache_file().exists()
    samples.cli("review", samples.a)  # so that A's highlights come from remembered judgements
    for _ in range(2):
        warm = samples.command("compare", "--format", form)
        assert (warm.stdout, warm.stderr) == (cold.stdout, cold.stderr)


def test_a_series_scores_only_its_new_step(project, scored):
    def results(*names, cache):
        paths = [str(project.root / name) for name in names]
        steps = [open_as_named(*pair, Options()) for pair in pairwise(paths)]
        return [one.cases for one in compare_series(Series(steps, cache=cache))]

    project.run("c", dict.fromkeys(CASES, IN_A | {"n": 3}))
    cold = results("a", "a", "b", "c", cache=False)
    results("a", "a", "b", cache=True)
    scored.clear()
    assert results("a", "a", "b", "c", cache=True) == cold
    assert scored == CASES


def test_the_screen_loads_from_the_cache_and_knows_the_large_cases(project, scored):
    project.run("b", dict.fromkeys(CASES, IN_B) | {"c/x1": IN_B | {"title": "word " * 5000}})
    cold = project.review()
    scored.clear()
    loading = Loading(*project.paths, Options())
    warm = loading.whole_review(lambda _: None)
    assert not scored and warm.comparison.cases == cold.comparison.cases
    assert [str(key) for key in warm.comparison.cases if key in loading._large] == ["c/x1"]


@pytest.mark.parametrize("can_fork", {False, parallel.CAN_FORK})
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_workers_fill_the_cache_and_read_it(project, monkeypatch, scored, can_fork):
    cold = open_review(*project.paths, Options(cache=False)).comparison.cases
    monkeypatch.setattr(parallel, "CAN_FORK", can_fork)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(parallel, "_WORTH_FORKING", 0)
    monkeypatch.setattr(spawning, "_WORTH_SPAWNING", 0)
    for _ in range(2):
        scored.clear()
        review = open_review(*project.paths, Options(), may_start_workers=True)
        assert review.comparison.cases == cold and len(scored) < len(CASES)
    assert is_warm(project, scored)


def test_several_processes_at_once(project, scored):
    command = [*EVALTUI, "compare", *project.paths, "--format", "json", "--all"]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    reports = [json.loads(process.communicate()[0])["cases"] for process in started]
    assert reports == [project.compare(cache=False)["cases"]] * 3
    assert is_warm(project, scored)


def test_other_code_or_libraries_share_no_entry(project, scored, monkeypatch, tmp_path_factory):
    copy = tmp_path_factory.mktemp("installed")
    shutil.copytree(Path(evaltui.__file__).parent, copy / "evaltui")
    monkeypatch.setattr(cache, "__file__", str(copy / "evaltui/engine/cache.py"))
    monkeypatch.setattr(cache, "_product", cache._product.__wrapped__)
    monkeypatch.syspath_prepend(copy)
    assert not is_warm(project, scored) and is_warm(project, scored)
    (copy / "evaltui/rules/notation/dates.py").write_text("# another release")
    assert not is_warm(project, scored)
    (copy / "ftfy-99.dist-info").mkdir()
    assert not is_warm(project, scored)


def test_comparators_are_asked_every_time(project):
    project.write("evaltui.toml", '[[rule]]\npath = "/n"\ncompare = "mine"\n')
    for verdict in ("noise", "wrong"):
        code = (
            "from evaltui import Opinion\n"
            f"COMPARATORS = {{'mine': lambda *_: Opinion({verdict!r}, 'mine')}}\n"
        )
        report = project.compare(plugins=[project.write("plugin.py", code)])
        (field,) = (one for one in report["cases"][0]["fields"] if one["path"] == "/n")
        assert field["b"] == verdict
    assert not cache_file().exists()


def test_a_flipped_byte_anywhere_changes_nothing(project):
    cold, rng = project.compare(), random.Random(0)
    intact = cache_file().read_bytes()
    filled = [at for at, byte in enumerate(intact) if byte]
    for at in [*filled[:130:2], *rng.sample(filled, 60), intact.index(b"regressed")]:
        damaged = bytearray(intact)
        damaged[at] ^= 1 << rng.randrange(8)
        cache_file().touch(0o600)
        cache_file().write_bytes(damaged)
        assert project.compare() == cold


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda _: b"text" * 99])
def test_a_damaged_file_is_replaced(project, scored, damage):
    cold = project.compare()
    cache_file().write_bytes(damage(cache_file().read_bytes()))
    assert project.compare() == project.compare() == cold
    assert is_warm(project, scored)


@pytest.mark.parametrize("lock", ["EXCLUSIVE", "IMMEDIATE"])
def test_a_locked_file_is_left_alone(project, scored, monkeypatch, lock):
    monkeypatch.setattr(cache, "_PATIENCE", 0)
    cold = project.compare(cache=False)
    evaltui.review_run(project.paths[0])
    with closing(sqlite3.connect(cache_file())) as other:
        other.execute(f"BEGIN {lock}")
        assert project.compare() == cold
    scored.clear()
    evaltui.review_run(project.paths[0])
    assert not scored


@pytest.mark.parametrize("pragma", ["query_only = ON", "max_page_count = 3"])
def test_a_read_only_or_full_file_changes_nothing(project, scored, monkeypatch, pragma):
    def connect(*arguments, real=sqlite3.connect, **options):
        (database := real(*arguments, **options)).execute(f"PRAGMA {pragma}")
        return database

    evaltui.review_run(project.paths[0])
    monkeypatch.setattr(sqlite3, "connect", connect)
    assert project.compare() == project.compare(cache=False)
    assert not is_warm(project, scored) and cache_file().exists()


def test_a_folder_that_cannot_be_made_changes_nothing(project):
    Path(os.environ["XDG_CACHE_HOME"]).write_text("a file")
    assert project.compare() == project.compare(cache=False)


def test_the_oldest_entries_go_when_the_file_is_full(project, scored, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 200_000)
    monkeypatch.setattr(cache, "_DROPPED_AT_ONCE", 2)
    for n in range(30):
        project.run("b", dict.fromkeys(CASES, IN_B | {"n": n})).compare()
    assert cache_file().stat().st_size < 250_000 and is_warm(project, scored)
    assert not is_warm(project.run("b", dict.fromkeys(CASES, IN_B | {"n": 0})), scored)


def test_the_cache_is_private(project):
    usual = os.umask(0)
    try:
        project.compare()
    finally:
        os.umask(usual)
    modes = [path.stat().st_mode & 0o777 for path in (cache_file(), cache_file().parent)]
    assert modes == [0o600, 0o700]


@pytest.mark.parametrize(("up", "mode"), [(0, 0o660), (0, 0o644), (1, 0o770), (2, 0o777)])
def test_a_cache_that_is_open_to_others_is_not_read(project, scored, up, mode):
    project.compare()
    [cache_file(), *cache_file().parents][up].chmod(mode)
    assert not is_warm(project, scored)


def test_another_users_cache_is_not_read(project, scored, monkeypatch):
    project.compare()
    monkeypatch.setattr(os, "geteuid", lambda: cache_file().stat().st_uid + 1)
    assert not is_warm(project, scored)


@pytest.mark.parametrize("place", ["relative", "project", "link", "repository"])
def test_a_cache_in_a_project_is_not_read(project, scored, monkeypatch, tmp_path_factory, place):
    project.compare()
    outside = tmp_path_factory.mktemp("outside")
    moved = (project.root if place in ("project", "link") else outside) / "cache"
    shutil.copytree(os.environ["XDG_CACHE_HOME"], moved)
    if place == "relative":
        monkeypatch.chdir(tmp_path_factory.mktemp("here"))
        moved = os.path.relpath(moved)
    elif place == "link":
        (outside / "link").symlink_to(moved)
        moved = outside / "link"
    elif place == "repository":
        (outside / ".git").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(moved))
    assert not is_warm(project, scored)


def test_runs_in_the_home_folder_are_cached(project, scored, monkeypatch):
    monkeypatch.setenv("HOME", str(project.root))
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.root / ".cache"))
    project.compare()
    assert is_warm(project, scored)


def test_an_entry_holds_only_plain_values():
    with pytest.raises(Exception, match="no plain value"):
        cache.unpack(cache.pack(Path("x")))

"""Runs with a file, or a folder, for each case. A file is the output itself, or wraps it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from evaltui.model.errors import InputError, suggest
from evaltui.model.records import DEFAULT_CHECK, Record
from evaltui.model.values import ABSENT, Json
from evaltui.sources import files
from evaltui.sources.columns import Mapping, cell, flatten, is_failure, plain_name
from evaltui.sources.ids import from_file_name
from evaltui.sources.infer.grades import GradeKind, grade_kind
from evaltui.sources.infer.names import Tier, is_about_the_call, is_named_like, likeliest
from evaltui.sources.infer.rows import RESULT_WEIGHT, Signs, is_summary
from evaltui.sources.runs.choosing import Found, weights
from evaltui.sources.runs.contents import SUMMARIES, Contents, Loose
from evaltui.sources.runs.raw_run import CaseFile, RawRun
from evaltui.sources.tables import FILE_KEY, FOLDER_KEY, MemoryTable, Row
from evaltui.sources.truth_folder import Truth

_SAMPLE_FILES = 200
_MOST_NAMED = 3
_MOST_MEMBERS = 20  # files in a folder that is one case


def take_files(raw: RawRun, found: Contents, others: Sequence[Found]) -> bool:
    """Give a run a file for each case, if more speaks for that than for any of its tables."""
    results = (one for one in found.tables if one.signs.are_results)
    # A list of passes inside a file may be one case's rubric, but one of answers is rows.
    with_rows = {one.table.path for one in results if one.signs.answer or not one.pointer}
    loose = [(path, value) for path, value in found.loose if path not in with_rows]
    cases = _by_folder(loose, found.truth) or [_as_case(*one, found.path) for one in loose]
    values = [one.value for one in cases]
    alike, known = _most_alike(values), sum(found.truth.knows(one.case) for one in cases)
    weight = RESULT_WEIGHT if known else Signs.of(values, depth=2).weight if alike > 1 else 1
    names = [(str(one.path), {FILE_KEY: one.case}) for one in cases]
    of_files = Found(MemoryTable(found.path, names), "")
    own = {path for path, _ in loose} if 2 * alike > len(cases) > 1 else set()
    tables = [one for one in found.tables if one.table.path not in own]  # not a list in a case
    sides = {one: of_files.link(one) for one in tables if cases and not one.signs.output}
    rivals = [one for one in tables if not sides.get(one)]
    if max(weights(rivals, others).values(), default=0) >= max(known, alike) * weight:
        return False
    for side in (one for one in sides if one.signs.grade or one.signs.expected):
        for at, number in (sides[side] or {}).items():
            cases[at] = cases[at]._replace(beside=side.table.row(number) | (cases[at].beside or {}))
    folders = {one.path for one in cases}
    raw.warnings += [
        f"{one.place}: not part of the run, left out"
        for one in rivals
        if folders.isdisjoint([one.table.path, *one.table.path.parents])
    ]
    raw.case_files = _named(raw, cases, found)
    return True


def _as_case(file: Path, value: Json, root: Path) -> CaseFile:
    check = DEFAULT_CHECK if file.parent == root else from_file_name(file.parent.name)
    return CaseFile(file, check, from_file_name(files.stem(file)), value)


def _kind(value: Json) -> object:
    """Return what like values share: an object's first key, or else the type."""
    return next(iter(value), "") if type(value) is dict else type(value)


def _most_alike(values: Iterable[Json]) -> int:
    return max(Counter(map(_kind, values)).values(), default=0)


def _by_folder(loose: Loose, truth: Truth) -> list[CaseFile]:
    """Return a case for each folder, as in doc1/reply.json and doc2/reply.json, or else none.

    The folders are checks instead if the truth says so, or if the files in one are alike.
    """
    by_name: dict[tuple[str, int], Loose] = defaultdict(list)
    for path, value in loose:
        by_name[path.name, len(path.parts)].append((path, value))

    def merit(same: Loose) -> tuple[bool, int, bool, int]:
        signs = Signs.of([{files.stem(same[0][0]): same[0][1]}], depth=3)
        return signs.grade, signs.weight, signs.answer, len(same)

    shared = [same for same in by_name.values() if same[1:]]
    if not shared or any(truth.match_check(p.parent.name) in truth.checks for p, _ in shared[0]):
        return []
    main = max(shared[:_SAMPLE_FILES], key=merit)
    members: dict[Path, Row] = {path.parent: {} for path, _ in main}
    for path, value in loose:
        if (folder := next((one for one in path.parents if one in members), None)) is not None:
            members[folder][".".join(path.relative_to(folder).with_suffix("").parts)] = value
    fullest = max(members.values(), key=len)
    is_many = sum("." not in name for name in fullest) > max(_MOST_MEMBERS, len(members))
    is_alike = is_many or 2 * _most_alike(fullest.values()) > len(fullest) + 1
    are_known = any(truth.knows(folder.name) for folder in members)
    if not are_known and (is_alike or (len(fullest) > 1 and merit(main)[:3] == (False, 1, False))):
        return []
    # Of the folders above the files, the most varied names the case, and the next the check.
    levels = zip(*(reversed(folder.parts) for folder in members), strict=False)
    names, checks, *_ = [*sorted(levels, key=lambda level: -len(set(level))), ()]
    if len(set(names)) == len(names):
        checks = (DEFAULT_CHECK,) * len(names)
    cases = []
    for (path, value), check, name in zip(main, checks, names, strict=True):
        beside = members[path.parent] if len(fullest) > 1 else {}
        is_spread = type(value) is dict and Signs.of([value], depth=2).are_results
        if is_spread:
            beside.pop(path.stem, None)
        own = value if is_spread or not beside else {}
        cases.append(CaseFile(path.parent, check, from_file_name(name), own, beside))
    return cases


def _named(raw: RawRun, cases: list[CaseFile], found: Contents) -> list[CaseFile]:
    """Return the files that are cases under `case_pattern`, and warn of those that are not."""
    kept, unmatched, pattern = [], [], found.given.case_pattern
    kinds = Counter(_kind(file.value) for file in cases)
    for file in cases:
        case = (pattern.find(file.case) or pattern.find(file.path.name)) if pattern else file.case
        is_side_file = str(case).lower() in SUMMARIES or _is_about_the_run(file, kinds)
        if case is None:
            unmatched.append(file.path.name)
        elif is_side_file and not found.truth.knows(case):
            raw.warnings.append(f"{file.path}: not a case, left out")
        else:
            kept.append(file._replace(case=case))
    if unmatched and not kept:
        raise InputError(
            f"case_pattern matches no file, such as {unmatched[0]}",
            "It must match the whole name, with or without its suffix.",
            str(found.path),
        )
    if unmatched:
        names = f"{len(unmatched):,} that case_pattern misses: {', '.join(unmatched[:_MOST_NAMED])}"
        raw.warnings.append(f"{found.path}: left out {names}")
    return kept


def _is_about_the_run(file: CaseFile, kinds: Counter[object]) -> bool:
    """Return whether a file is like no other, is named by a word, and holds settings or figures."""
    if type(file.value) is not dict or kinds[_kind(file.value)] > 1 or "error" in file.value:
        return False
    is_word = not any(map(str.isdigit, file.case))
    return (
        is_word
        and bool(file.value)
        and is_summary(file.value)
        and not Signs.of([file.value]).answer
    )


def member_of(file: CaseFile, name: str) -> Json:
    """Return one run's value, from a file that holds several runs' under their names."""
    if (value := cell(file.value, plain_name(name))) is ABSENT:
        remedy = suggest(name, file.value) if type(file.value) is dict else "It is no JSON object."
        raise InputError(f"this file has no key {name!r}", remedy, str(file.path))
    return value


def read_case_files(runs: Sequence[RawRun], given: Mapping, truth: Truth) -> None:
    """Give each run of files its records, or a table if its files hold more than the output."""
    has_rows = any(run.tables for run in runs)
    names = [{file.case for file in run.case_files} for run in runs]
    # A harness may name its files at random, and keep the ids inside.
    are_named = has_rows or bool(set.intersection(*names))
    for run in [run for run in runs if run.case_files]:
        examples = truth.examples()
        values = [file.value for file in run.case_files[:_SAMPLE_FILES]]
        key = given.get("output")
        # The mapping may be meant for the other run's rows, and these files be like the truth.
        is_for_rows = has_rows and any(cell(one, key) is not ABSENT for one in examples)
        if not key or is_for_rows or not _most_have(values, key, given):
            key = _wrapper_key(values, examples, given)
        signs = Signs.of(values, depth=2)
        is_graded = signs.grade and signs.case and not examples
        is_row = is_graded or all(value == {} for value in values)
        has_more = any(file.beside for file in run.case_files)
        if has_more and not (key or is_row):
            key = "output"
            run.case_files = [one._replace(value={key: one.value}) for one in run.case_files]
        if key or is_graded or has_more:
            _as_table(run, key, given, are_named=are_named or not signs.case)
        else:
            run.records = [
                Record(file.check, file.case, file.value, where=str(file.path))
                for file in run.case_files
            ]


def _most_have(values: list[Json], key: str, given: Mapping) -> bool:
    """Return whether most objects have a key, leaving out those of calls that failed."""
    objects = [value for value in values if type(value) is dict]
    answered = [one for one in objects if not is_failure(cell(one, given.get("error", "error")))]
    having = sum(cell(one, key) is not ABSENT for one in answered)
    return 2 * having > len(answered) or bool(objects and not answered)


def _wrapper_key(values: list[Json], examples: list[Json], given: Mapping) -> str | None:
    """Return the key around the output, unless the files may be the outputs themselves."""
    in_truth = {plain_name(step) for one in examples for step in _steps(one)}
    if _most_have(values, "output", given):
        return None if any(cell(one, "output") is not ABSENT for one in examples) else "output"
    counts = Counter(plain_name(key) for value in values if type(value) is dict for key in value)
    key = likeliest([key for key in counts if _most_have(values, key, given)], "output")
    if key is None or key in in_truth:
        return None
    if examples:
        return key if all(map(_is_of_a_row, in_truth.intersection(counts))) else None
    return key if any(map(_is_of_a_row, counts)) else None


def _steps(value: Json) -> Iterable[str]:
    return (key.rpartition(".")[2] for key, _ in flatten(value)) if type(value) is dict else ()


def _is_of_a_row(key: str) -> bool:
    """Return whether a harness is likelier to have written a key than a model."""
    is_named = any(is_named_like(key, role, Tier.USUAL) for role in ("expected", "case"))
    return is_named or is_about_the_call(key) or grade_kind(key) is GradeKind.VERDICT


def _as_table(run: RawRun, key: str | None, given: Mapping, *, are_named: bool) -> None:
    rows = [
        (str(path), {FILE_KEY: case, FOLDER_KEY: check} | (beside or {}) | _members(value))
        for path, check, case, value, beside in run.case_files
    ]
    run.tables = [MemoryTable(Path(run.info.path), rows)]
    run.table_checks = [DEFAULT_CHECK]
    run.fixed_keys = {"check": FOLDER_KEY} | ({"output": key} if key else {})
    if are_named:
        run.fixed_keys["case"] = FILE_KEY
    for role in ("case", "check"):
        if role in given and all(cell(row, given[role]) is not ABSENT for _, row in rows):
            run.fixed_keys[role] = given[role]


def _members(value: Json) -> Row:
    return value if type(value) is dict else {}

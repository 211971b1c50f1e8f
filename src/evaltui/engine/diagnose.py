"""Finds what is wrong with the setup: the ground truth, the grades, the mapping or the config.

Most of it is a warning. Where a few cases show why nothing is right, it proposes the cure.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from json import JSONDecodeError

from evaltui.comparison.cases import CaseDetail
from evaltui.comparison.runs import Comparison, idle_list_setting
from evaltui.engine.workspace import CaseInput, Workspace
from evaltui.model.decode import parse_at
from evaltui.model.display import count
from evaltui.model.paths import child, steps
from evaltui.model.proposals import Proposal, Settings
from evaltui.model.reasons import UNSURE, WRONG
from evaltui.model.records import CaseKey
from evaltui.model.values import ABSENT, Json, equal, is_branch, is_empty, to_plain
from evaltui.scoring.replies import as_structure
from evaltui.sources.columns import cell, plain_name
from evaltui.sources.infer.mapping import OWN_MAPPING
from evaltui.sources.infer.names import truth_names
from evaltui.sources.runs.index import Run
from evaltui.sources.runs.pairing import pattern_for
from evaltui.sources.truth_file.truth_file import TruthFile

_SAMPLE_CASES = 30
_MOST_GRADES = 5
_WRAPPER_DEPTH = 3
_MOST_PLACES = 40
_TAIL = 40  # characters
_STOP_WORD = re.compile(
    r"""
    (?: (?<=\s) (?: END | STOP | EOS | DONE | \#{3,} )        # Paris END
      | </s> | <\|\w+\|> | <eos> | <end_of_\w+>               # Paris<|im_end|>
    ) \Z
    """,
    re.VERBOSE,
)
_PLACEHOLDERS = re.compile(
    r"""
    x | n/?[ar] | none | null | nan | unknown | [-?]          # N/A
    | not[ ] (?: found | given | reported )                   # Not reported
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FEWEST_PLACEHOLDERS = 3


def add_warnings(
    workspace: Workspace,
    comparison: Comparison,
    other_expected: list[CaseKey],
    used_settings: set[int],
) -> None:
    """Give the workspace the warnings and proposals that take a whole comparison to find."""
    found = [
        *_about_truth(workspace, comparison, other_expected),
        *_about_grades(comparison),
        *_about_settings(workspace, comparison, used_settings),
    ]
    if _may_be_misread(workspace, comparison):
        workspace.proposals = propose_settings(workspace)
        found += map(str, workspace.proposals)
        workspace.close_files()
    workspace.warnings += [warning for warning in found if warning not in workspace.warnings]


def tell_of_readings(workspace: Workspace, checks: set[str]) -> None:
    """Give the workspace a warning for each of these checks whose replies were read in part."""
    for check in sorted(checks):
        chosen = workspace.reading(check)
        if chosen and chosen.describe(check) not in workspace.warnings:
            workspace.warnings.append(chosen.describe(check))
    workspace.close_files()


def propose_settings(workspace: Workspace) -> list[Proposal]:
    """Return the settings that would cure a misreading of the runs or the truth."""
    if not workspace.has_truth:
        found = [_truth_in_columns(workspace)]
    elif not (workspace.cases_with_files or workspace.has_embedded_truth):
        found = [pattern_for(workspace.runs[0], workspace.b, workspace.truth)]
    else:
        cases = [
            one for one in workspace.read(sample_keys(workspace)) if one.expected is not ABSENT
        ]
        found = [_wrapper(workspace, cases), _stop_word(workspace, cases)]
    return [proposal for proposal in found if proposal]


def placeholder(workspace: Workspace, details: Iterable[CaseDetail]) -> Proposal | None:
    """Propose that a word such as "N/A" means empty, if replies often have it for nothing."""
    trees = [one.tree for detail in details for one in (*detail.a, *detail.b) if one.tree]
    words = Counter(
        node.actual
        for tree in trees
        for node in tree.root.walk()
        if is_empty(node.expected) and node.judgement.verdict in (WRONG, UNSURE)
        if type(node.actual) is str and _PLACEHOLDERS.fullmatch(node.actual)
    )
    common = [word for word, times in words.most_common() if times >= _FEWEST_PLACEHOLDERS]
    if not common or workspace.a_is_reference or _has_setting(workspace, "empty"):
        return None
    finding = f"replies have {' or '.join(common)} where the truth is empty"
    return Proposal(finding, {"rule": [{"path": "", "empty": common}]})


def sample_keys(workspace: Workspace) -> list[CaseKey]:
    """Return a few keys, from all over the cases that both runs have."""
    shared = [key for key in workspace.keys if all(key in run.cases for run in workspace.runs)]
    return shared[:: max(1, len(shared) // _SAMPLE_CASES)][:_SAMPLE_CASES]


def _about_truth(
    workspace: Workspace, comparison: Comparison, other_expected: list[CaseKey]
) -> Iterator[str]:
    truth, with_files = workspace.truth, workspace.cases_with_files
    unit = "row" if isinstance(truth, TruthFile) else "file"
    if other_expected:
        yield (
            f"the runs' expected values differ in {count(len(other_expected), 'case')}"
            f" ({', '.join(map(str, other_expected[:3]))}); both are scored against B's"
        )
    if truth.size and not (with_files or workspace.has_embedded_truth):
        example = workspace.keys[0]
        yield f"no {unit} in {workspace.truth_origin} matches a case like {example}; see --truth"
    others = truth.other_files
    if unread := [key for key in others if key in comparison.cases and not truth.has(key)]:
        name = f"{unread[0].check}/{others[unread[0]]}"
        yield f"truth must be .json, so {count(len(unread), 'file')} went unread: {name}"
    unseen = truth.count(comparison.by_check) - with_files
    if unseen > 0 and with_files and workspace.a:  # the summary of one run names them
        yield f"{count(unseen, f'truth {unit}')} of these checks had no case in either run"


def _about_grades(comparison: Comparison) -> Iterator[str]:
    """Warn of a grade that only one run has for a case, as it moves nothing there."""
    lacking: Counter[tuple[str, str]] = Counter()
    for case in comparison.cases.values():
        a, b = case.a, case.b
        if a and b and a.grades is not b.grades and a.answered and b.answered:
            in_a, in_b = ({g.name for g in side.grades if g.decides} for side in (a, b))
            lacking.update(("B", name) for name in sorted(in_a - in_b))
            lacking.update(("A", name) for name in sorted(in_b - in_a))
    for (run, name), cases in lacking.most_common(_MOST_GRADES):
        yield f"{run} lacks the grade {name} in {count(cases, 'case')}, where it decides nothing"


def _about_settings(workspace: Workspace, comparison: Comparison, used: set[int]) -> Iterator[str]:
    """Warn of each [[rule]] table that has no effect."""
    elsewhere = set(workspace.truth.checks) - comparison.by_check.keys()
    for index, table in enumerate(workspace.config.path_settings):
        if table.check in elsewhere:
            continue
        if index not in used:
            yield f"{table.where}: the rule for {table.path!r} matches no field"
        elif problem := idle_list_setting(table, comparison):
            yield f"{table.where}: {problem}"


def _may_be_misread(workspace: Workspace, comparison: Comparison) -> bool:
    """Tell whether there is no truth, or a run in which the rules find no case right."""
    scored = [case for case in comparison.cases.values() if case.is_scored]
    sides = zip(*[case.runs for case in scored], strict=True) if scored else [()]
    has_right = (any(result and result.is_right for result in side) for side in sides)
    return not (workspace.has_truth and all(has_right))


def _truth_in_columns(workspace: Workspace) -> Proposal | None:
    """Propose columns as the truth: group_size, equal in both runs, for the field /group/size."""
    a, b = workspace.runs[0], workspace.b
    if not (a.mapping and b.mapping) or b.mapping is OWN_MAPPING:
        return None
    keys = sample_keys(workspace)
    outputs = [as_structure(o, in_prose=True) for c in workspace.read(keys) for o in _outputs(c)]
    objects = [output for output in outputs if type(output) is dict]
    counts = Counter(at for one in objects for at, _ in _leaves(one, enters_lists=False))
    fields = [pointer for pointer, times in counts.items() if 2 * times > len(objects)]
    rows = [(a.row(key), b.row(key)) for key in keys]

    def is_shared(key: str) -> bool:
        cells = [(cell(in_a, key), cell(in_b, key)) for in_a, in_b in rows]
        is_free = key not in b.mapping.values()
        return is_free and all(one is not ABSENT and equal(one, other) for one, other in cells)

    columns = {}
    for pointer in fields:
        names = truth_names("_".join(map(plain_name, steps(pointer))))
        if column := next(filter(is_shared, names), None):
            columns[pointer] = column
    if 2 * len(columns) <= len(fields):
        return None
    finding = f"the expected values seem to be columns, such as {next(iter(columns.values()))}"
    return Proposal(finding, {"mapping": {"expected": columns}})


def _wrapper(workspace: Workspace, cases: Sequence[CaseInput]) -> Proposal | None:
    """Propose places in the truth and in the output that agree far better than their wholes."""
    in_truth = _WRAPPER_DEPTH if workspace.cases_with_files or workspace.b.mapping else 0
    in_output = _WRAPPER_DEPTH if workspace.b.mapping or workspace.b.is_of_files else 0
    agreeing: Counter[tuple[str, str]] = Counter()  # leaves
    cases_agreeing: Counter[tuple[str, str]] = Counter()
    for case in cases:
        truths, met = _places(case.expected, in_truth), set()
        for output in _outputs(case):
            for inner, leaves in _places(output, in_output).items():
                for pointer, expected in truths.items():
                    shared = leaves & expected
                    # Two fields that hold one value are no wrappers: /title and /name.
                    if shared and not (pointer and inner and min(shared)[0] == ""):
                        agreeing[pointer, inner] += len(shared)
                        met.add((pointer, inner))
        cases_agreeing.update(met)
    best = max(agreeing, key=lambda pair: (agreeing[pair], -len("".join(pair))), default=("", ""))
    if agreeing[best] <= 2 * agreeing["", ""] or 4 * cases_agreeing[best] < len(cases):
        return None
    return _unwrapping(workspace, *best)


def _places(value: Json, depth: int) -> dict[str, set[tuple[str, str]]]:
    """Return the leaves of the value, and of each member that it might only wrap, by pointer."""
    places, level = {}, [("", value)]
    for _ in range(depth + 1):
        for pointer, member in level[:_MOST_PLACES]:
            found = _leaves(as_structure(member, in_prose=True), enters_lists=True)
            places[pointer] = {(at, to_plain(v).casefold()) for at, v in found if not is_empty(v)}
        objects = [(pointer, one) for pointer, one in level if type(one) is dict]
        level = [(child(at, key), member) for at, one in objects for key, member in one.items()]
    return places


def _unwrapping(workspace: Workspace, in_truth: str, in_output: str) -> Proposal:
    settings: Settings = {}
    mapping, findings = {}, []
    if in_truth:
        findings.append(f"the expected values seem to lie under {in_truth}")
        if workspace.cases_with_files:
            settings["truth_path"] = (workspace.config.truth_path or "") + in_truth
        else:
            mapping["expected"] = _key_inside(workspace.b, "expected", in_truth)
    if in_output:
        findings.append(f"the outputs seem to lie under {in_output}")
        mapping["output"] = _key_inside(workspace.b, "output", in_output)
    return Proposal(", and ".join(findings), settings | ({"mapping": mapping} if mapping else {}))


def _key_inside(run: Run, role: str, pointer: str) -> str:
    return ".".join(filter(None, [run.mapping.get(role), *map(plain_name, steps(pointer))]))


def _stop_word(workspace: Workspace, cases: Sequence[CaseInput]) -> Proposal | None:
    """Propose a rule that cuts off a stop word. After JSON in a reply it is noise already."""
    if _has_setting(workspace, "extract"):
        return None
    sides = {"the expected values": [case.expected for case in cases]}
    plain = [case for case in cases if not is_branch(case.expected)]
    if workspace.a:
        sides["A's outputs"] = [case.a[0].output for case in plain]
    sides["B's outputs" if workspace.a else "the outputs"] = [case.b[0].output for case in plain]
    for name, texts in sides.items():
        for word, times in Counter(filter(None, map(_last_word, texts))).most_common(1):
            if 2 * times > len(cases):
                rule = {"path": "", "extract": rf"(?s)^(.*\S)\s*{re.escape(word)}\s*$"}
                return Proposal(f"{name} end in the stop word {word}", {"rule": [rule]})
    return None


def _last_word(text: Json) -> str | None:
    """Return the well-known stop word that ends the text, or any short word after its JSON."""
    if type(text) is not str:
        return None
    text = text.strip()
    if (known := _STOP_WORD.search(text, max(0, len(text) - _TAIL))) and known.start():
        return known[0]
    if text[:1] not in ("{", "["):
        return None
    try:
        tail = text[parse_at(text, 0)[1] :].strip()
    except JSONDecodeError:
        return None
    return tail if len(tail) <= _TAIL and len(tail.split()) == 1 else None


def _outputs(case: CaseInput) -> list[Json]:
    return [side[0].output for side in (case.a, case.b) if side and side[0].error is None]


def _leaves(value: Json, pointer: str = "", *, enters_lists: bool) -> Iterator[tuple[str, Json]]:
    if type(value) is dict:
        for key, member in value.items():
            yield from _leaves(member, child(pointer, key), enters_lists=enters_lists)
    elif type(value) is list and enters_lists:
        for item in value:
            yield from _leaves(item, child(pointer, "*"), enters_lists=True)
    else:
        yield pointer, value


def _has_setting(workspace: Workspace, name: str) -> bool:
    return any(name in rule.settings and not rule.path for rule in workspace.config.path_settings)

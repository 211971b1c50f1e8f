"""Works out which keys of users' rows hold what. It never guesses between equal candidates."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from evaltui.model.errors import InputError, suggest
from evaltui.model.options import CASE_PATTERN, DETAIL_ROLES, GRADE_ROLE, ROLES, ROWS, GivenMapping
from evaltui.model.paths import steps
from evaltui.model.values import Json
from evaltui.sources.columns import (
    BUILT_ROLES,
    USAGE_NAMES,
    Mapping,
    as_amount,
    as_options,
    is_part,
    part_entries,
    plain_key,
)
from evaltui.sources.grading import is_blank
from evaltui.sources.ids import CasePattern
from evaltui.sources.infer.grades import (
    OWN_GRADES,
    GradeColumn,
    found_columns,
    named_columns,
    unused_numbers,
)
from evaltui.sources.infer.ids import choose_ids
from evaltui.sources.infer.names import DETAIL_NAMES
from evaltui.sources.infer.profile import SAMPLE_ROWS, ColumnProfile
from evaltui.sources.infer.roles import NO_OUTPUT, OWN_KEYS, RoleChooser
from evaltui.sources.tables import LineTable, Table
from evaltui.sources.truth_folder import Truth

_OF_GRADER = ("judge", "grader", "eval")

OWN_MAPPING = {role: role for role in (*ROLES, *DETAIL_ROLES) if role not in USAGE_NAMES}
_OPTIONAL = ("error", "repeat", "tags", "group", "source")
OWN_COLUMNS = (GradeColumn(OWN_GRADES),)


class Given(NamedTuple):
    """What the user has said about the keys, in flags or in the config."""

    keys: Mapping
    grades: Sequence[str] | None = None  # None leaves them to be found
    configured: Collection[str] = ()  # the grades that have settings
    case_pattern: CasePattern | None = None
    rows: str | None = None  # a pointer to where the rows lie in a JSON file

    @classmethod
    def of(cls, mapping: GivenMapping, configured: Collection[str]) -> "Given":
        """Read a mapping as it was given. `configured` are the grades that have settings."""
        grades = mapping.get(GRADE_ROLE)
        grades = [grades] if isinstance(grades, str) else grades
        keys: Mapping = {}
        for role, key in mapping.items():
            if role == GRADE_ROLE:
                continue
            if isinstance(key, str):
                keys[role] = key
            elif role in BUILT_ROLES and isinstance(key, dict):
                keys |= part_entries(role, key)
            else:
                raise InputError(f"the mapping's {role} is {key!r}", "Give one key, as text.")
        pattern, rows = keys.pop(CASE_PATTERN, None), keys.pop(ROWS, None)
        steps(rows or "")  # raises unless it is a pointer
        return cls(
            {role: plain_key(key) for role, key in keys.items()},
            None if grades is None else list(grades),
            [plain_key(name) for name in configured],
            CasePattern(str(pattern)) if pattern else None,
            rows,
        )


class RowLayout(NamedTuple):
    """Where one run's rows hold what. A log has no rows, and an empty layout."""

    mapping: Mapping
    grades: Sequence[GradeColumn] = ()
    keys: Sequence[str] = ()  # all that were seen
    absent: Collection[str] = ()  # the roles that were given a key which no row has
    why_ids: str = ""
    warnings: Sequence[str] = ()


class RunRows(NamedTuple):
    """One run's tables, and what is known of their keys before any is inferred."""

    tables: Sequence[Table]
    fixed_keys: Mapping  # the roles that the run's layout settles
    own_keys: Collection[str]  # if it shares the others with more runs


def infer_layouts(runs: Sequence[RunRows], truth: Truth, given: Given) -> list[RowLayout]:
    """Return each run's layout. The right ids are those that pair the runs with each other."""
    keys = given.keys
    is_own = all(_is_own(run.tables) for run in runs)
    if is_own and keys.items() <= OWN_MAPPING.items() and not given.grades:
        return [RowLayout(OWN_MAPPING, OWN_COLUMNS if given.grades is None else ()) for _ in runs]
    profiles = [ColumnProfile(run.tables, given.case_pattern) for run in runs]
    _refuse_absent(keys, profiles)
    for run, profile, other in zip(runs, profiles, profiles[::-1], strict=True):
        RoleChooser(profile, other, _with_fixed(keys, run.fixed_keys), bool(truth.size)).settle()
        profile.mapping |= _choose_details(profile, keys)
    if given.grades is None:
        columns = found_columns(profiles, given.configured)
        if all(run.own_keys for run in runs):  # a shared column would grade both runs alike
            own = {key for run in runs for key in run.own_keys}
            columns = [column for column in columns if column.key.partition(".")[0] in own]
    else:
        columns = named_columns(profiles, given.grades)
    for profile in profiles:
        if profile.mapping["output"] == NO_OUTPUT:
            if not columns:
                raise profile.unclear("output", [])
            profile.mapping["output"] = columns[0].key  # so that the screen has something to show
        shown = [profile.mapping.get(role, "") for role in DETAIL_ROLES if role != "input"]
        profile.details = {part for key in shown for part in key.split("+")}
        profile.grade_keys = {column.key for column in columns}
        profile.details |= {key for one in columns for key in (one.key, one.reason_key) if key}
    reasons = {}
    share_keys = set.intersection(*(set(profile.id_keys) for profile in profiles))
    are_apart = not share_keys and all(profile.id_keys for profile in profiles)
    for together in [[profile] for profile in profiles] if are_apart else [profiles]:
        if pending := [one for one in together if not {"case", "check"} <= one.mapping.keys()]:
            choice = choose_ids(pending, truth)
            for profile in pending:
                profile.mapping |= choice.keys
                reasons[profile] = "" if "case" in keys else choice.reason
    warnings = list(unused_numbers(profiles)) if given.grades is None else []
    return [
        RowLayout(
            profile.mapping,
            columns,
            list(profile.samples),
            [
                role
                for role in _OPTIONAL
                if keys.get(role, role) != role and not profile.has(keys[role])
            ],
            reasons.get(profile, ""),
            [*profile.warnings, *warnings],
        )
        for profile in profiles
    ]


def unused_key_warnings(
    asked: GivenMapping, layouts: Sequence[RowLayout], origin: str
) -> Iterator[str]:
    """Yield a warning for each given key that has no effect, which starts with `origin`.

    Grades, the pattern and the rows are checked elsewhere.
    """
    keys = {key for layout in layouts for key in layout.keys}
    for role, written in asked.items():
        if role in (GRADE_ROLE, CASE_PATTERN, ROWS) or not isinstance(written, str):
            continue
        key, flag = plain_key(written), f"{origin} {role}={written} has no effect"
        users = [layout for layout in layouts if layout.mapping.get(role) == key]
        if not any(layout.mapping for layout in layouts):
            yield f"{flag}: these runs are logs, or files without that key, and are read whole"
        elif not users:
            used = " and ".join(
                dict.fromkeys(o.mapping[role] for o in layouts if role in o.mapping)
            )
            yield f"{flag}: the {role} is read from {used}"
        elif all(role in layout.absent for layout in users):
            yield f"{flag}: no row has that key. {suggest(key, keys)}"


def _choose_details(profile: ColumnProfile, given: Mapping) -> Mapping:
    """Return the keys that only tell more of a case, such as its input and its cost."""
    found = {
        role: key
        for role in DETAIL_ROLES
        if (key := given.get(role) or _by_name(role, profile, given))
    }
    # Any line may have a key of evaltui's own, though no sampled one has.
    own = ("input", "options", "context", "reasoning")
    return {role: role for role in own if role not in profile.samples} | found


def _by_name(role: str, profile: ColumnProfile, given: Mapping) -> str | None:
    keys = [
        key
        for key in sorted(profile.samples, key=lambda key: key.count("."))
        if profile.is_spare(key, among_inputs=role not in USAGE_NAMES)
        and key not in given.values()
        and not key.startswith(_OF_GRADER)
    ]
    for name in DETAIL_NAMES[role]:
        for key in keys:
            above, _, last = key.rpartition(".")
            if role in ("input", "reasoning") and above and name in ("text", "reasoning"):
                continue  # nested, these are a passage's or a grader's
            first, *rest = name.split("+")
            parts = [key, *(key.removesuffix(last) + other for other in rest)]
            if last == first and all(_fits(role, profile.samples.get(part, ())) for part in parts):
                return "+".join(parts)
    return None


def _fits(role: str, samples: Sequence[Json]) -> bool:
    value = next((value for value in samples if not is_blank(value)), None)
    if role in USAGE_NAMES:
        return as_amount(value) is not None
    return bool(as_options(value)) if role == "options" else value is not None


def _with_fixed(keys: Mapping, fixed: Mapping) -> Mapping:
    """Return the keys, overruled by those that the layout settles, which have no parts."""
    overruled = {role for role, key in fixed.items() if keys.get(role) != key}
    return {
        role: key for role, key in keys.items() if role.partition("/")[0] not in overruled
    } | fixed


def _refuse_absent(keys: Mapping, profiles: Sequence[ColumnProfile]) -> None:
    """Raise if no run has a key that was given. These keys need be in only one of the runs."""
    for role in ("expected", *DETAIL_ROLES, *filter(is_part, keys)):
        named = keys.get(role, "")
        for key in named.split("+") if role in USAGE_NAMES else [named]:
            if key and not any(profile.has(key) for profile in profiles):
                remedy = suggest(key, profiles[-1].common_keys)
                raise InputError(f"no row has the {role} key {key!r}", remedy, profiles[-1].where)


def _is_own(tables: Sequence[Table]) -> bool:
    """Return whether the rows are in evaltui's own layout, with no key that might need a role."""
    return all(
        isinstance(table, LineTable) and table.has_own_layout and _has_own_keys(table)
        for table in tables
    )


def _has_own_keys(table: Table) -> bool:
    """Look at the rows down to the first output, since a failed call's row has no grade."""
    for row in map(table.row, range(min(SAMPLE_ROWS, len(table)))):
        if not row.keys() <= OWN_KEYS:
            return False
        if "output" in row:
            break
    return True

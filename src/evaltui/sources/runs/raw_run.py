"""What a run's path holds, before it is known which keys hold what."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evaltui.model.errors import InputError
from evaltui.model.records import Record, RunInfo
from evaltui.model.values import Json
from evaltui.sources.columns import Mapping
from evaltui.sources.tables import Row, Table


class CaseFile(NamedTuple):
    """One case in a file of its own. `value` is its text, if that is not JSON."""

    path: Path
    check: str
    case: str
    value: Json
    beside: Row | None = None  # what a table in the run's folder says of the case


@dataclass
class RawRun:
    """A run as it was found: a log's records, tables of rows, or a file for each case."""

    info: RunInfo
    records: list[Record] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    table_checks: list[str] = field(default_factory=list)  # for rows that name no check
    case_files: list[CaseFile] = field(default_factory=list)  # they become records, or a table
    fixed_keys: Mapping = field(default_factory=dict)  # the roles that the layout itself settles
    own_keys: set[str] = field(default_factory=set)  # if it shares its rows' others with more runs
    places: list[str] = field(default_factory=list)  # where its rows lay, if they were searched for


def choose_a_run(path: str, columns: list[str], wanted: str = "A and B") -> InputError:
    """Return an error that lists the runs in a file, and how to name each."""
    choices = "".join(f"\n  '{path}#{n}'  {column}" for n, column in enumerate(columns, 1))
    return InputError(f"this holds {len(columns)} runs", f"Name {wanted} from:{choices}", path)

"""The comparators' process. It answers each line of JSON with one.

The first line names the plug-ins and the comparators. Each later one asks about two values.
"""

import json
import os
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import TextIO

from evaltui.comparators.interface import Case, Comparator, Opinion
from evaltui.model.errors import InputError, suggest
from evaltui.model.values import Json

_GROUP = "evaltui.comparators"
_MATH = "math"


def find(name: str, from_plugins: dict[str, Comparator]) -> Comparator:
    """Return the comparator of this name, or raise InputError.

    A plug-in wins, as it was asked for. No installed package can take the place of `math`.
    """
    if name in from_plugins:
        return from_plugins[name]
    if name == _MATH:
        if find_spec("math_verify") is None:
            remedy = "In a checkout of evaltui, run: pip install '.[math]'"
            raise InputError("the comparator 'math' is not installed", remedy)
        from evaltui.comparators.mathematics import compare_math

        return compare_math
    return _installed(name, known=[_MATH, *from_plugins])


def serve() -> None:
    """Load the comparators, and reply to each request on stdin until it closes."""
    with open(os.dup(0), encoding="ascii") as requests, open(os.dup(1), "w") as replies:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1):  # a comparator may print, or ask for input
            os.dup2(nowhere, stream)
        try:
            comparators = _load(**json.loads(requests.readline()))
        except InputError as error:
            _send(replies, {"error": error.args})
            return
        _send(replies, {})
        for line in requests:
            name, expected, actual, case = json.loads(line)
            _send(replies, _reply(comparators[name], expected, actual, Case(*case)))


def _load_plugins(paths: list[str]) -> dict[str, Comparator]:
    comparators: dict[str, Comparator] = {}
    for number, path in enumerate(paths):
        for name, comparator in _run_plugin(path, f"evaltui_plugin_{number}").items():
            if name in comparators:
                raise InputError(f"another plug-in has a comparator {name!r}", "Rename one.", path)
            comparators[name] = comparator
    return comparators


def _run_plugin(path: str, name: str) -> dict[str, Comparator]:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    sys.path.append(str(Path(path).parent))  # it may import the modules beside it
    try:
        exec(compile(Path(path).read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == path
        ]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        where = f"{path}:{line}" if line else path
        raise InputError(f"cannot be loaded: {_cause_of(error)}", "Mend it.", where) from None
    found = vars(module).get("COMPARATORS")
    if not (isinstance(found, dict) and all(map(callable, found.values()))):
        remedy = 'End the file with a line like COMPARATORS = {"sql": same_rows}.'
        raise InputError("it has no dict of functions named COMPARATORS", remedy, path)
    return found


def _installed(name: str, known: list[str]) -> Comparator:
    installed = entry_points(group=_GROUP)
    entries = {entry.value: entry for entry in installed.select(name=name)}
    if not entries:
        raise InputError(
            f"no comparator is named {name!r}",
            f"Pass --plugin FILE, or pip install the package that lists it under {_GROUP}. "
            + suggest(name, [*known, *installed.names]),
        )
    if len(entries) > 1:
        both = " and ".join(sorted(entries))
        raise InputError(f"{both} are both installed as {name!r}", "Uninstall one.")
    (entry,) = entries.values()
    comparator: Comparator = entry.load()
    return comparator


def _cause_of(error: BaseException) -> str:
    message = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _load(plugins: list[str], names: dict[str, str]) -> dict[str, Comparator]:
    """Return the comparators by name. `names` maps each to its line in the config."""
    from_plugins, comparators = _load_plugins(plugins), {}
    for name, where in names.items():
        try:
            comparators[name] = find(name, from_plugins)
        except InputError as error:
            raise InputError(error.cause, error.remedy, where) from None
        except (Exception, SystemExit) as error:
            cause = f"the comparator {name!r} cannot be loaded: {_cause_of(error)}"
            raise InputError(cause, "Mend it, or install it again.", where) from None
    return comparators


def _reply(comparator: Comparator, expected: Json, actual: Json, case: Case) -> Json:
    try:
        opinion = comparator(expected, actual, case)
    except BaseException as error:
        return {"failure": f"it raised {_cause_of(error)}"}
    if opinion is None:
        return {}
    if not isinstance(opinion, Opinion):
        return {"failure": f"it returned a {type(opinion).__name__}, not an Opinion"}
    return {"verdict": opinion.verdict, "reason": opinion.reason}


def _send(replies: TextIO, reply: Json) -> None:
    print(json.dumps(reply), file=replies, flush=True)

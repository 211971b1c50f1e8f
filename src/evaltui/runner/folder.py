"""Makes a run in its folder: run.json, the prompts, and each result as it arrives."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock

from evaltui.model import own_json
from evaltui.model.errors import InputError
from evaltui.model.values import Json, json_text
from evaltui.runner.jobs import PlannedCall
from evaltui.runner.pipeline import Pipeline
from evaltui.runner.secrets import command_without_secrets
from evaltui.sources import files
from evaltui.sources.runs.contents import DETAILS, OUTPUTS, PROMPTS
from evaltui.sources.runs.opening import RUN_VERSION
from evaltui.sources.tables import LineTable, rows
from evaltui.storage.durable import append_lines, replace_file
from evaltui.storage.git import ask_git

# A run can resume only while these are what they were.
_FIXED = {
    "prompts": "the prompts",
    "command": "the command",
    "model": "the model",
    "prompt_version": "the prompt version",
    "cases_hash": "the set of cases",
}


class RunFolder:
    """Starts a run in an empty folder, or resumes the unfinished one that is there."""

    def __init__(self, path: Path, settings: dict[str, Json], prompts: dict[str, bytes]) -> None:
        self._path = path
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in prompts.items()}
        wanted = own_json.strict(settings | {"prompts": hashes})
        self.done: set[tuple[Json, ...]] = set()
        self.errors: list[str] = []
        if (path / DETAILS).exists():
            self._details = files.read_json(path / DETAILS)
            self._resume(wanted)
        elif path.exists() and not all(files.is_stray(name) for name in os.listdir(path)):
            raise InputError(
                "this folder is not empty", "Choose a new folder for --out.", str(path)
            )
        else:
            status = ask_git(Path(), "status", "--porcelain", "--untracked-files=no")
            self._details = {
                "evaltui_run": RUN_VERSION,
                "created": datetime.now(UTC).isoformat(timespec="milliseconds"),
                **wanted,
                "git_commit": ask_git(Path(), "rev-parse", "HEAD"),
                "git_dirty": None if status is None else bool(status),
                "finished": False,
            }
            path.mkdir(parents=True, exist_ok=True)
            self._save()
        for name, data in prompts.items():
            (path / PROMPTS / name).parent.mkdir(parents=True, exist_ok=True)
            replace_file(path / PROMPTS / name, data)

    def _resume(self, wanted: dict[str, Json]) -> None:
        where = str(self._path)
        if not isinstance(self._details, dict) or self._details.get("finished") is not False:
            raise InputError(
                "this run is finished and is never overwritten",
                "Choose a new folder for --out.",
                where,
            )
        if isinstance(command := self._details.get("command"), list):  # it may still hold a key
            self._details["command"] = command_without_secrets(list(map(str, command)))
        for key, what in _FIXED.items():
            if self._details.get(key) != wanted[key]:
                raise InputError(
                    f"cannot resume: {what} changed since this run began",
                    "Restore that, or choose a new folder for --out.",
                    where,
                )
        outputs = self._path / OUTPUTS
        if outputs.exists():
            os.truncate(outputs, outputs.read_bytes().rfind(b"\n") + 1)  # a torn line is redone
            for row in rows(LineTable(outputs)):
                self._count(row)

    def _save(self) -> None:
        replace_file(self._path / DETAILS, own_json.dumps(self._details, indent=True) + b"\n")

    def has(self, planned: PlannedCall) -> bool:
        """Return whether a call's result is saved already."""
        return (*planned.key, planned.repeat) in self.done

    def add(self, planned: PlannedCall, result: dict[str, Json]) -> None:
        """Append a call's result to the run."""
        row = planned.key._asdict() | result
        if planned.repeat:
            row["repeat"] = planned.repeat
        row["source"] = Path(os.path.relpath(planned.document, self._path)).as_posix()
        append_lines(self._path / OUTPUTS, json_text(row).encode() + b"\n")
        self._count(row)

    def _count(self, row: dict[str, Json]) -> None:
        planned = (row.get("check"), row.get("case"), row.get("repeat"))
        if "error" in row and planned not in self.done:
            self.errors.append(str(row["error"]))
        self.done.add(planned)

    def finish(self) -> None:
        """Record that the run is complete, after which it is never written again."""
        self._details["finished"] = True
        self._save()


def execute(
    calls: list[PlannedCall],
    pipeline: Pipeline,
    folder: RunFolder,
    workers: int,
    report: Callable[[], None],
) -> None:
    """Make the calls that the folder lacks, and finish it. `report` is told of each result."""
    lock = Lock()

    def work(planned: PlannedCall) -> None:
        # Saved here and not by the caller, so that ctrl+c cannot lose a result that was paid for.
        if (result := pipeline.call(planned)) is not None:
            with lock:
                folder.add(planned, result)
                report()

    pool = ThreadPoolExecutor(workers)
    waiting = [planned for planned in calls if not folder.has(planned)]
    with pipeline.guard:
        try:
            for future in as_completed([pool.submit(work, planned) for planned in waiting]):
                future.result()
        finally:
            pipeline.stopping.set()
            pool.shutdown(cancel_futures=True)
    folder.finish()


def read_prompts(paths: Sequence[Path]) -> dict[str, bytes]:
    """Return the bytes of each prompt file, by the name that it gets in the run's folder."""
    prompts: dict[str, bytes] = {}
    for path in paths:
        if not path.exists():
            raise InputError("no such prompt", "Check the path after --prompt.", str(path))
        base = path if path.is_dir() and len(paths) == 1 else path.parent
        for name, file in _prompt_files(path, base):
            if name in prompts:
                raise InputError(
                    "two prompts have this name", "Give their parent folder.", str(file)
                )
            prompts[name] = file.read_bytes()
    return prompts


def _prompt_files(path: Path, base: Path) -> Iterator[tuple[str, Path]]:
    """Yield each file after its name from `base`. One that was named outright is never a stray."""
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        name = Path(os.path.relpath(file, base))
        is_stray = any(map(files.is_stray, name.parts))
        if file == path or (file.is_file() and not is_stray):
            yield name.as_posix(), file

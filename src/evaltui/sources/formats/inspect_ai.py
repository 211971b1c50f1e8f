"""Reads Inspect's logs: one for each task, as .json or as .eval."""

import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from evaltui.model.choices import letters
from evaltui.model.display import count
from evaltui.model.errors import InputError
from evaltui.model.limits import MAX_FILE_BYTES
from evaltui.model.records import Grade, Mishap, Record, Usage
from evaltui.model.values import ABSENT, Json, is_branch, to_plain
from evaltui.scoring.replies import as_structure
from evaltui.sources import files
from evaltui.sources.columns import error_text
from evaltui.sources.formats.base import (
    Format,
    Log,
    LogFile,
    dig,
    paragraphs,
    score_text,
    tool_call_text,
)
from evaltui.sources.grading import (
    as_float,
    context_in,
    harness_passed,
    is_judged,
    may_count_faults,
    named_grade,
    total,
    usage_of,
)

_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")  # the lengths of the name and the extra field

_LETTER_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}  # correct, partial, incorrect, no answer
_BOOLEANS = {"yes": True, "true": True, "no": False, "false": False}
_COMPARING = ("answer", "choice", "exact", "f1", "includes", "match", "math", "pattern")

_NUMBER = re.compile(
    r"""
    -? (?: \d[\d,]* (?:\.\d+)? | \.\d+ )  # -1,234.5 or .5
    (?: [eE] [-+]? \d+ )?                 # e+05
    """,
    re.VERBOSE,
)

_ATTACHMENT = "attachment://"

# Not `stop_error`'s words: a stored decision on a failed case is tied to these.
_BAD_STOPS = {
    "max_tokens": "the reply was cut off at max_tokens",
    "model_length": "the reply was cut off at the model's context length",
    "content_filter": "the reply was stopped by a content filter",
}
_LIKELIHOOD_SCORERS = ("perplexity", "target_perplexity")


class _Score(NamedTuple):
    """What one scorer logged for one sample."""

    name: str
    scorer: str  # the function, which may have given several scores: match, match1
    options: Json
    logged: Json


class _Scorers:
    """What a log's header says of its scorers."""

    def __init__(self, header: Json) -> None:
        self._headline = dig(header, "results", "headline") or dig(
            header, "eval", "headline_metric"
        )
        self.reducer, self._reduced = _reductions(header, dig(self._headline, "reducer"))
        self._declared: dict[str, tuple[str, Json]] = {}
        for entry in dig(header, "eval", "scorers") or []:
            scorer = entry["name"].rpartition("/")[2]
            name, number = entry.get("score_name") or scorer, 1
            while name in self._declared:
                name, number = f"{scorer}{number}", number + 1
            self._declared[name] = scorer, entry.get("options")

    def has(self, scorer: str) -> bool:
        """Return whether the task uses a scorer function, such as `choice`."""
        return any(scorer == declared for declared, _ in self._declared.values())

    def scores(self, sample: Json) -> list[_Score]:
        """Return a sample's scores, with that of the headline metric first."""
        found = []
        for name, logged in (sample.get("scores") or {}).items():
            unnumbered = re.sub(r"(?<=[a-z]{2})\d+$", "", name)
            scorer, options = self._declared.get(name, (unnumbered, None))
            found.append(_Score(name, scorer, options, logged))
        return sorted(found, key=lambda score: score.name != dig(self._headline, "scorer"))

    def grades(
        self, sample: Json, scores: list[_Score], expected: Json, reply: str
    ) -> tuple[Grade, ...]:
        """Return the grades in a sample's scores, with the main one first."""
        main = f"{dig(self._headline, 'scorer')}.{dig(self._headline, 'score')}"
        grades = []
        for score in scores:
            reduced = score._replace(logged=self._reduced.get((score.name, str(sample["id"]))))
            values = {
                grade.name: grade.value for grade in _grades_of_score(reduced, expected, reply)
            }
            own = _grades_of_score(score, expected, reply)
            grades += [grade._replace(over_repeats=values.get(grade.name)) for grade in own]
        return tuple(sorted(grades, key=lambda grade: (not grade.decides, grade.name != main)))

    def lacking(self, scores: list[_Score], grades: tuple[Grade, ...]) -> tuple[Mishap, ...]:
        """Return the scorers, and keys of their dicts, that gave no grade. NaN is how one fails."""
        names = [*self._declared, *(score.name for score in scores)]
        for score in scores:
            if isinstance(value := dig(score.logged, "value"), dict):
                names += [f"{score.name}.{key}" for key in value]
        given = {name for grade in grades for name in (grade.name, grade.name.partition(".")[0])}
        return tuple(Mishap(name) for name in dict.fromkeys(names) if name not in given)


class _Conversation:
    """The messages of one sample, with their attachments filled in."""

    def __init__(self, sample: Json) -> None:
        self._sample = sample
        self._turns = [
            message
            for message in sample.get("messages") or []
            if message.get("role") == "assistant" and message.get("source") != "input"
        ]
        last = dig(sample, "output", "choices", 0, "message")
        if last and not self._turns:
            self._turns = [last]
        self._last = last or (self._turns[-1] if self._turns else {})

    @property
    def input(self) -> Json:
        given = self._sample.get("input")
        if not isinstance(given, list):
            return self._resolved(given)
        return [{"role": message.get("role"), "content": self._text(message)} for message in given]

    @property
    def reply(self) -> str | None:
        """The text that the scorers read, or None if the model never replied."""
        if completion := dig(self._sample, "output", "completion"):
            return to_plain(self._resolved(completion))
        return self._text(self._last) if self._last else None

    @property
    def final_text(self) -> str:
        """The reply without commentary, unless a solver put its own text in its place."""
        reply = self.reply or ""
        is_own = reply == self._text(self._last)
        return self._text(self._last, with_commentary=False) if is_own else reply

    @property
    def reasoning(self) -> str | None:
        # Redacted reasoning is ciphertext.
        texts = (
            self._resolved(part.get("reasoning") if not part.get("redacted") else None)
            or self._resolved(part.get("summary"))
            for message in self._turns
            for part in _content_parts(message)
            if part.get("type") == "reasoning"
        )
        return paragraphs(texts)

    @property
    def calls(self) -> list[tuple[str, Json]]:
        """Each tool's name and arguments, in order, the provider's own tools included."""
        found = []
        for message in self._turns:
            hosted = (part for part in _content_parts(message) if part.get("type") == "tool_use")
            found += [(part["name"], as_structure(part.get("arguments"))) for part in hosted]
            found += _tool_calls(message)
        return found

    @property
    def last_calls(self) -> list[tuple[str, Json]]:
        return _tool_calls(self._last)

    @property
    def fault(self) -> str | None:
        """What the provider found wrong with the last message."""
        for call in self._last.get("tool_calls") or []:
            if call.get("parse_error"):
                return f"invalid tool call: {call['parse_error']}"
        if any(part.get("refusal") for part in _content_parts(self._last)):
            return f"refused: {self.reply}"
        return None

    def _text(self, message: Json, *, with_commentary: bool = True) -> str:
        return "\n".join(
            self._resolved(part["text"])
            for part in _content_parts(message)
            if part.get("type") == "text"
            and (with_commentary or dig(part, "internal", "message_phase") != "commentary")
        )

    def _resolved(self, text: Json) -> Json:
        if isinstance(text, str) and text.startswith(_ATTACHMENT):
            return dig(self._sample, "attachments", text.removeprefix(_ATTACHMENT)) or text
        return text


def _recognizes(file: LogFile) -> bool:
    return files.suffix(file.path) == ".eval" or (
        {"eval", "status"} <= file.keys and dig(file.document, "eval", "task") is not None
    )


def _read(file: LogFile) -> list[Log]:
    if _is_merged_shard(file):
        return [Log([])]
    parts = _header_and_samples(file)
    header = next(parts)
    spec, scorers = header["eval"], _Scorers(header)
    records, excluded = [], []
    for sample in parts:
        if _is_excluded(sample):
            excluded.append(str(sample["id"]))
        else:
            records.append(_record(sample, spec["task"], scorers, file.path))
    meta = {
        "model": spec.get("model"),
        "created": spec.get("created"),
        **({"reducer": scorers.reducer} if scorers.reducer else {}),
        **(spec.get("metadata") or {}),
    }
    log = Log(records, meta)
    if excluded:
        log.warnings.append(
            f"{file.path}: left out {count(len(excluded), 'sample')} that the log excludes,"
            f" such as {excluded[0]}"
        )
    if (status := header.get("status", "started")) != "success":
        warning = f"{file.path}: the eval ended as {status!r}"
        if redone := set(_rerun_samples(file, spec)):
            log.records = [r for r in records if (r.case, r.repeat) not in redone]
            replaced = count(len(records) - len(log.records), "sample")
            log.warnings.append(f"{warning}; its rerun replaces {replaced}")
        else:
            planned = dig(spec, "dataset", "samples")
            log.warnings.append(f"{warning}, with {len(records)} of {planned} samples")
    return [log]


def _is_excluded(sample: Json) -> bool:
    """Return whether `exclude_samples` took a sample out, and nothing has scored it since."""
    scores = (sample.get("scores") or {}).values()
    return bool(scores) and all(
        dig(score, "reason") == "excluded" and _grade("", score.get("value"), None) is None
        for score in scores
    )


def _is_merged_shard(file: LogFile) -> bool:
    """Return whether a log in NAME.shards/K/ is part of NAME.eval. Raises if that is outdated."""
    shard = file.path.absolute().parent
    if shard.parent.suffix != ".shards" or file.named.absolute().is_relative_to(shard.parent):
        return False
    endings = (".eval", "-recovered.eval", ".json")
    paths = (shard.parent.with_name(shard.parent.stem + ending) for ending in endings)
    logs = (LogFile(path, path.parent) for path in paths if path.is_file())
    if (merged := next(filter(_recognizes, logs), None)) is None:
        return False
    ledger = dig(next(_header_and_samples(merged)), "eval", "shards", "ledger")
    if ledger is None:
        return True
    merged_attempt = next((entry["log"] for entry in ledger if entry["shard"] == shard.name), None)
    # The name of an attempt starts with its time.
    if merged_attempt and file.path.stem > Path(merged_attempt).stem:
        raise InputError(
            f"this shard ran again after {merged.path.name} was merged",
            "Merge the shards again, or name the merged log itself.",
            str(file.path),
        )
    return merged_attempt is not None


def _header_and_samples(file: LogFile) -> Iterator[Json]:
    """Yield the log's header, then each sample."""
    if file.document is None:
        return _read_archive(file.path)
    return iter([file.document, *(file.document.get("samples") or [])])


def _read_archive(path: Path) -> Iterator[Json]:
    """Yield the header of an .eval file, which is a zip archive, then each sample."""
    from zstandard import ZstdError

    try:
        with path.open("rb") as raw, ZipFile(raw) as archive:
            members = {info.filename: info for info in archive.infolist()}  # a rewrite wins
            header = members.get("header.json") or members["_journal/start.json"]
            samples = [info for name, info in members.items() if name.startswith("samples/")]
            reductions = members.get("reductions.json")
            wanted = filter(None, [header, reductions, *samples])
            if sum(info.file_size for info in wanted) > MAX_FILE_BYTES:
                raise files.too_large("the unpacked log", MAX_FILE_BYTES, str(path))

            def read(info: ZipInfo) -> Json:
                is_zstd = info.compress_type == _ZSTANDARD
                data = _unzstd(raw, info) if is_zstd else archive.read(info)
                where = f"{path}/{info.filename}"
                return files.parse_json(files.decode(data, where), where)

            yield read(header) | ({"reductions": read(reductions)} if reductions else {})
            yield from map(read, samples)
    except (BadZipFile, ZstdError, zlib.error, struct.error, RuntimeError, EOFError) as error:
        raise InputError(f"damaged Inspect log: {error}", "Export it again.", str(path)) from None


def _unzstd(raw: IO[bytes], info: ZipInfo) -> bytes:
    """Unpack a member, which may span several frames. zipfile can do so only from Python 3.14."""
    from zstandard import ZstdDecompressor

    raw.seek(info.header_offset)
    raw.seek(sum(_LOCAL_HEADER.unpack(raw.read(_LOCAL_HEADER.size))), 1)
    packed = raw.read(min(info.compress_size, MAX_FILE_BYTES))
    data = ZstdDecompressor().stream_reader(packed, read_across_frames=True).read(info.file_size)
    if zlib.crc32(data) != info.CRC:
        raise BadZipFile(f"{info.filename} fails its checksum")
    return data


def _rerun_samples(file: LogFile, spec: Json) -> Iterator[tuple[str, str]]:
    """Yield each sample's id and epoch in later logs of the same task, model and arguments."""
    for path in () if file.is_named else sorted(file.path.parent.iterdir()):
        other = LogFile(path, path.parent)
        is_candidate = path.is_file() and files.suffix(path) in (".eval", ".json")
        if not is_candidate or files.is_stray(path.name) or not _recognizes(other):
            continue
        parts = _header_and_samples(other)
        later = next(parts)["eval"]
        is_same = all(later.get(key) == spec.get(key) for key in ("task", "model", "task_args"))
        if is_same and _started(later, path.name) > _started(spec, file.path.name):
            yield from ((str(sample["id"]), str(sample.get("epoch", 1))) for sample in parts)


def _started(spec: Json, file_name: str) -> tuple[str, str]:
    """Return a key that sorts logs by their start. Within one second, the names settle it."""
    return str(spec.get("created")), file_name


def _record(sample: Json, task: str, scorers: _Scorers, path: Path) -> Record:
    conversation, scores = _Conversation(sample), scorers.scores(sample)
    given = sample.get("target")
    targets = [to_plain(one) for one in (given if type(given) is list else [given]) if one]
    values = {name: dig(score, "value") for name, score in (sample.get("scores") or {}).items()}
    record = Record(
        task,
        str(sample["id"]),
        output=None if conversation.reply is None else conversation.final_text,
        expected=targets[0] if targets else ABSENT,
        also_accepted=tuple(targets[1:]),
        repeat=str(sample.get("epoch", 1)),
        tool_score=score_text(values),
        where=f"{path}: sample {sample['id']}",
        usage=_usage(sample),
        input=conversation.input,
        options=tuple(map(to_plain, sample.get("choices") or ())),
        context=context_in(sample.get("metadata")),
        reasoning=conversation.reasoning,
    )
    record.grades = scorers.grades(
        sample, scores, as_structure(record.expected), conversation.reply or ""
    )
    record.mishaps = scorers.lacking(scores, record.grades)
    record.error = _failure(sample, conversation)
    if scores and all(score.scorer in _LIKELIHOOD_SCORERS for score in scores):
        # They score the prompt, and the one token that is generated means nothing.
        record.output, record.expected, record.also_accepted = None, ABSENT, ()
        return record
    if not (record.error or harness_passed(record.grades)):
        record.error = _cut_short(sample, conversation)
    _take_calls(record, conversation)
    _take_answer(record, scores, targets, scorers)
    if conversation.reply and record.output != conversation.reply:
        record.reply = conversation.reply
    return record


def _failure(sample: Json, conversation: _Conversation) -> str | None:
    """Return what makes a sample an error, however it was scored."""
    if error := sample.get("error") or dig(sample, "output", "error"):
        return error_text(error)
    if sample.get("invalidation"):
        return "the sample was invalidated"
    if conversation.reply is not None:
        return None
    # A swallowed timeout leaves only a warning behind.
    logged = (dig(event, "message", "message") for event in sample.get("events") or [])
    warning = next((text for text in logged if isinstance(text, str)), None)
    return _cut_short(sample, conversation) or warning or "the model gave no reply"


def _cut_short(sample: Json, conversation: _Conversation) -> str | None:
    if limit := sample.get("limit"):
        return f"the sample hit its {limit['type']} limit"
    return _BAD_STOPS.get(dig(sample, "output", "choices", 0, "stop_reason")) or conversation.fault


def _usage(sample: Json) -> Usage | None:
    models = list((sample.get("model_usage") or {}).values()) or [dig(sample, "output", "usage")]
    return usage_of(
        tokens=total(*(dig(model, "total_tokens") for model in models)),
        cost=total(*(dig(model, "total_cost") for model in models)),
        seconds=sample.get("total_time"),
    )


def _content_parts(message: Json) -> list[Json]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _tool_calls(message: Json) -> list[tuple[str, Json]]:
    """Return a message's calls but an agent's `submit`, which only hands over the completion."""
    calls = message.get("tool_calls") or []
    return [(c["function"], c.get("arguments")) for c in calls if c["function"] != "submit"]


def _take_calls(record: Record, conversation: _Conversation) -> None:
    """A reply that ends in a call has that call as its output, unless text was asked for."""
    calls, last = conversation.calls, conversation.last_calls
    tools = [tool_call_text(name, arguments) for name, arguments in calls]
    has_answer = is_branch(as_structure(record.output)) or (record.output and _expects_text(record))
    if last and not has_answer:
        name, record.output = last[0]
        if calls[-len(last) :] == last:
            tools[-len(last)] = str(name)
    record.tools = tuple(tools)


def _expects_text(record: Record) -> bool:
    return record.expected is not ABSENT and not is_branch(as_structure(record.expected))


def _take_answer(
    record: Record, scores: list[_Score], targets: list[str], scorers: _Scorers
) -> None:
    """Narrow the output to the chosen letters, or to the answer that a scorer extracted."""
    choice = next((score for score in scores if score.scorer == "choice"), None)
    # A sample that failed has no score, yet its target must read as in the other run.
    if (choice or scorers.has("choice")) and (
        right := _choice_letters(targets, len(record.options))
    ):
        record.expected, record.also_accepted = right if len(right) > 1 else right[0], ()
        record.option_labels = tuple(letters(len(record.options)))
        if choice:
            record.output = _chosen_letters(choice, right, len(record.options))
    elif _expects_text(record) and isinstance(reply := record.output, str):
        found = (_extracted_answer(score, reply, targets) for score in scores)
        record.output = next(filter(None, found), reply)


def _choice_letters(texts: list[str], option_count: int) -> list[str] | None:
    """Return ["A", "C"] for ["AC"] or ["a, c"], or None if a letter is no option's."""
    found = {
        letter
        for text in texts
        for token in text.upper().replace(",", " ").split()
        for letter in ([token] if token.isdecimal() else token)
    }
    return sorted(found) if found <= set(letters(option_count)) else None


def _chosen_letters(score: _Score, right: list[str], option_count: int) -> Json:
    """Return the model's letter, or a list of several: text rules may take "A, B" for "B"."""
    picked = _choice_letters([dig(score.logged, "answer") or ""], option_count) or []
    return picked if len(right) > 1 or len(picked) > 1 else "".join(picked)


def _extracted_answer(score: _Score, reply: str, targets: list[str]) -> str | None:
    """Return the part of the reply that a scorer took as its answer, if that can stand for it."""
    answer = dig(score.logged, "answer")
    if not isinstance(answer, str) or not answer.strip() or _looks_for_target(score):
        return None
    if score.scorer == "match":
        answer = _unrounded(answer, reply, from_start=dig(score.options, "location") == "begin")
    elif not re.search(rf"(?<!\w){re.escape(answer.strip())}(?!\w)", reply):
        return None  # it is the scorer's own wording
    if answer is None or answer.strip() == reply.strip():
        return None
    has_failed = dig(score.logged, "value") in ("I", "P", "N", 0)
    # Then the fault lies in the rest of the reply.
    return None if has_failed and answer.strip() in targets else answer.strip()


def _looks_for_target(score: _Score) -> bool:
    """Return whether a scorer reports the part that fits, whatever else the reply claims."""
    if score.scorer == "pattern":
        try:
            groups = re.compile(dig(score.options, "pattern") or "").groups
        except (re.error, RecursionError, OverflowError):
            return True
        return groups > 1 or bool(dig(score.options, "match_all"))
    return score.scorer == "includes" or dig(score.options, "location") == "any"


def _unrounded(answer: str, reply: str, *, from_start: bool) -> str | None:
    """Return the reply's number that match(numeric=True) rounded: 123456 for 1.2346e+05."""
    numbers = [text.replace(",", "") for text in _NUMBER.findall(reply)]
    ordered = numbers if from_start else reversed(numbers)
    return next((text for text in ordered if f"{float(text):.5g}" == answer), None)


def _reductions(header: Json, main: Json) -> tuple[Json, dict[tuple[str, str], Json]]:
    """Return the main reducer of epochs, such as pass_at_3, and its scores by scorer and sample.

    The log's own figures also cover reducers that the user wrote. The mean needs none.
    """
    logged = header.get("reductions") or dig(header, "results", "sample_reductions") or []
    reducer = main or dig(logged, 0, "reducer")
    if reducer in (None, "mean"):
        return None, {}
    return reducer, {
        (reduction["scorer"], str(score["sample_id"])): score
        for reduction in logged
        if reduction.get("reducer") == reducer
        for score in reduction["samples"]
    }


def _grades_of_score(score: _Score, expected: Json, reply: str) -> Iterator[Grade]:
    value, reason = dig(score.logged, "value"), _reason(score.logged, reply)
    members = value.items() if isinstance(value, dict) else [(None, value)]
    for key, member in members:
        grade = _grade(score.name if key is None else f"{score.name}.{key}", member, reason)
        if grade is not None:
            if isinstance(expected, dict) and key in expected:
                # The key is a field's name, so its words say nothing of the score.
                grade = named_grade(score.name, grade.value, reason)._replace(
                    name=grade.name, passed=grade.passed, compares_answer=not is_judged(score.name)
                )
            elif score.scorer in _COMPARING:
                grade = grade._replace(compares_answer=True)
            elif score.scorer.startswith("model_graded"):
                grade = grade._replace(compares_answer=False)
            yield grade


def _grade(name: str, value: Json, reason: str | None) -> Grade | None:
    """Return a value as a grade, or None for a label, a list, or a failed grader's NaN."""
    is_letter = isinstance(value, str) and value in _LETTER_GRADES
    if isinstance(value, str):
        value = _LETTER_GRADES[value] if is_letter else _BOOLEANS.get(value.lower(), value)
    if (number := as_float(value)) is None:
        return None
    grade = named_grade(name, number, reason)
    if is_letter or type(value) is bool:
        grade = Grade(name, number, reason=reason, compares_answer=grade.compares_answer)
    if is_letter:
        return grade._replace(passed=number == 1, is_about_correctness=True)
    return (
        grade._replace(decides=False, lacks_direction=grade.decides)
        if may_count_faults(name)
        else grade
    )


def _reason(logged: Json, reply: str) -> str | None:
    """Return a score's explanation, unless it is the reply, as with most built-in scorers."""
    for text in (dig(logged, "explanation"), dig(logged, "reason")):
        if isinstance(text, str) and text.strip() not in ("", reply.strip()):
            return text
    return None


FORMAT = Format("Inspect", _recognizes, _read)

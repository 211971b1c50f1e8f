"""Finds the keys of users' rows that hold grades, by name and by content, and reads them.

Both runs get the same keys.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from evaltui.model.proposals import toml_item
from evaltui.model.records import Grade
from evaltui.model.values import ABSENT, Json, is_branch, to_plain
from evaltui.scoring.replies import as_structure
from evaltui.sources.columns import cell, is_failure, plain_key, plain_name
from evaltui.sources.grading import (
    DISTANCES,
    EFFORT,
    WrittenGrade,
    as_written_grade,
    as_written_number,
    is_blank,
    may_count_faults,
    named_grade,
    text_of,
    word_set,
    words_of,
)
from evaltui.sources.infer.names import (
    Tier,
    is_about_the_call,
    is_id_name,
    is_input_name,
    is_named_like,
)
from evaltui.sources.infer.profile import ColumnProfile
from evaltui.sources.tables import INDEX_KEY, LineTable, Row

_FILLERS = word_set("is was has at k")  # as in is_correct and pass@k
_VERDICTS = word_set("correct pass passed passes passing success successful solved resolved")
_OUTCOMES = word_set("result verdict status outcome judgment judgement grade eval evaluation")
_SCORES = word_set("score reward")
_MATCHES = word_set(
    "exact exactmatch em match acc accuracy f1 correctness rouge rougel rougelsum bleu chrf meteor"
    " bertscore similarity precision recall"
)
_QUALITIES = word_set(
    "faithfulness faithful relevancy relevance groundedness grounded coherence fluency helpfulness"
    " helpful conciseness completeness consistency factuality adherence utilization harmlessness"
    " safety quality"
)
_RETRIEVAL = word_set("hit hits mrr ndcg dcg map ap")  # nDCG and mAP come apart at the capital
_FAULTS = word_set("toxicity toxic hallucination hallucinated harmfulness harmful maliciousness")
_GENERIC = word_set(
    "answer output response prediction result results final overall total test case eval"
    " evaluation metric metrics scores grades grading"
)
_GRADERS = word_set("llm judge grader rubric human geval summary summarization")
_OTHER_THINGS = word_set(
    "cache confidence conf certainty prob probability logprob logprobs logit retrieval retriever"
    " retrieved rerank reranker bm search threshold cutoff max min weight difficulty"
    " expected gold true target baseline previous predicted pred api http request"
)
_PLAIN_ANSWER = _VERDICTS | _OUTCOMES | _SCORES | _GENERIC | word_set("acc accuracy")

OWN_GRADES = "grades"
_GROUP_NAMES = word_set("grades scores metrics evals evaluations eval_scores eval_results")
_REASON_NAMES = tuple(
    "reason explanation feedback rationale reasoning justification comment".split()
)
_VALUE_NAMES = ("value", "score")
_NAME_NAMES = ("name", "metric_name", "metric", "key", "evaluator", "scorer")
_PASSED_NAMES = ("passed", "pass", "success")
_NOT_GRADES = EFFORT | word_set("time timestamp created ms chars words count num")

_PASS_OR_FAIL = ("pass", "passed", "correct", "incorrect")  # a call's status is "ok" or "failed"
_ERROR_REPLY = re.compile(r"\W*(\w*error|\w*exception|traceback|timeout)\b", re.IGNORECASE)
_A_TIME = 1e9  # seconds since 1970
_LABEL_WORDS = 3  # an output of no more words may be a class


class GradeKind(IntEnum):
    """What a name says of its values. The earlier makes the better main grade."""

    VERDICT = 0  # is_correct
    OUTCOME = 1  # result or status, which are grades if they read pass and fail
    SCORE = 2  # score, judge_score, reward
    MATCH = 3  # exact_match, f1, answer_correctness
    QUALITY = 4  # faithfulness
    FAULT = 5  # toxicity, of which less is better
    DOUBTFUL = 6  # rating or risk_score, which may as well be the dataset's or the model's


class GradeCell(NamedTuple):
    """One grade's place in a row: what is written there, and the grade that it makes."""

    name: str
    written: Json
    grade: Grade | None  # None if what is written is no grade


class GradeColumn(NamedTuple):
    """A key that holds one grade, or an object of grades by name."""

    key: str
    reason_key: str | None = None
    threshold_key: str | None = None
    is_doubtful: bool = False  # it may be no grade at all, so it is only shown

    @property
    def name(self) -> str:
        """The name of its grade."""
        return grade_name(self.key)

    def cells(self, row: Row) -> Iterator[GradeCell]:
        """Yield the grades that a row has under this key, readable or not."""
        written = as_structure(cell(row, self.key))
        if named := named_scores(written):
            yield from (GradeCell(name, one, _as_grade(name, one)) for name, one in named)
        elif _is_group(self.key, written):
            for name, member in _members(self.key, written):
                yield GradeCell(name, member, None if is_blank(member) else _as_grade(name, member))
        elif is_blank(written):
            if written is not ABSENT:
                yield GradeCell(self.name, written, None)
        else:
            reason, threshold = cell(row, self.reason_key), cell(row, self.threshold_key)
            grade = _as_grade(self.name, written, reason, threshold)
            if grade and self.is_doubtful:
                grade = grade._replace(decides=False, lacks_direction=True)
            yield GradeCell(self.name, written, grade)


def named_columns(profiles: Sequence[ColumnProfile], names: Sequence[str]) -> list[GradeColumn]:
    """Return the columns that the user named, each as a key or a member of an object of grades.

    A name that is neither is left out.
    """
    known = _keys(profiles)
    groups = [key for key in known if key.rpartition(".")[2] in _GROUP_NAMES]
    keys = []
    for name in map(plain_key, names):
        places = [name, *(f"{group}.{name}" for group in (*groups, OWN_GRADES))]
        sampled = next((key for key in places if key in known), None)
        keys.append(sampled or next((k for k in places if any(s.has(k) for s in profiles)), None))
    return _with_siblings([GradeColumn(key) for key in dict.fromkeys(keys) if key], profiles)


def found_columns(
    profiles: Sequence[ColumnProfile], configured: Collection[str]
) -> list[GradeColumn]:
    """Return the columns that seem to hold grades, the main one first.

    A key that has settings in the config is a grade whatever its name.
    """
    columns: list[GradeColumn] = []
    for key in _keys(profiles):
        holders = [profile for profile in profiles if key in profile.samples]
        is_inside = any(key.startswith(column.key + ".") for column in columns)
        if is_inside or not all(profile.is_spare(key) for profile in holders):
            continue
        if key in configured or _holds_group(key, holders):
            columns.append(GradeColumn(key))
        elif _holds_grade(key, holders):
            columns.append(GradeColumn(key, is_doubtful=_is_doubtful(key, holders)))
    columns.sort(key=lambda column: _order(column, profiles))
    columns = [one for one in columns if not _is_copy(one.key, columns, profiles)]
    is_own_sampled = any(OWN_GRADES in profile.samples for profile in profiles)
    if not is_own_sampled and any(map(_has_own_grades, profiles)):
        columns.insert(0, GradeColumn(OWN_GRADES))
    return _with_siblings(columns, profiles)


def holds_grades(profile: ColumnProfile) -> bool:
    """Return whether some key is named like a grade and holds one, whatever the roles will be."""
    return any(
        is_grade(key, next((value for value in values if not is_blank(value)), None))
        for key, values in profile.samples.items()
        if profile.is_spare(key)
    )


def is_grade(key: str, value: Json) -> bool:
    """Return whether one cell seems to hold a grade, or several."""
    value, kind = as_structure(value), grade_kind(key)
    if is_branch(value):
        is_group = key.rpartition(".")[2] in _GROUP_NAMES and type(value) is dict
        return bool(named_scores(value) or (is_group and _members(key, value)))
    if kind is GradeKind.OUTCOME:
        return str(value).strip().lower() in (*_PASS_OR_FAIL, "fail")
    return kind not in (None, GradeKind.DOUBTFUL) and as_written_grade(value) is not None


def is_about_grading(key: str) -> bool:
    """Return whether a key is named like a grade, a grader's words, a time or a count."""
    words = words_of(key.rpartition(".")[2])
    others = {*_REASON_NAMES, *_NOT_GRADES, *_GROUP_NAMES, "judge", "grader", "date"}
    return grade_kind(key) is not None or not others.isdisjoint(words)


def named_scores(written: Json) -> list[tuple[str, Json]]:
    """Return the items of a list such as [{"name": "tone", "score": 4}], each after its name."""
    if type(written) is not list or not all(type(item) is dict for item in written):
        return []
    named = [(_first(item, _NAME_NAMES), item) for item in written if _is_one_grade(item)]
    is_whole = len(named) == len(written) and all(type(name) is str for name, _ in named)
    return named if is_whole and any(_as_grade(*one) for one in named) else []


def unused_numbers(profiles: Sequence[ColumnProfile]) -> Iterator[str]:
    """Yield a warning of numbers that differ between the runs and have no role, if any do."""
    if len(profiles) < 2:
        return
    keys = [key for key in _keys(profiles) if all(_is_unused_number(key, one) for one in profiles)]
    if moved := [key for key in keys if not profiles[0].is_same(key, profiles[1])]:
        example = toml_item(moved[0]).as_string()
        yield (
            f"these numbers differ between the runs, and are not used: {', '.join(moved)}."
            f" A table such as [grade.{example}] in the config makes one a grade"
        )


@lru_cache(maxsize=1024)
def grade_kind(name: str) -> GradeKind | None:
    """Return the kind of grade that a name suggests, or None if it suggests none.

    The last word decides: answer_correct is a grade, and correct_answer is not.
    """
    words = _telling_words(name)
    if not words or _is_about_something_else(name):
        return None
    *before, last = words
    if last in _SCORES:
        if name.endswith(".reward") or (_GENERIC | _GRADERS).issuperset(before):
            return GradeKind.SCORE
        measure = grade_kind(" ".join(before))
        return (
            GradeKind.DOUBTFUL
            if measure in (None, GradeKind.OUTCOME)
            else max(GradeKind.SCORE, measure)
        )
    if last in ("l", "lsum", "rate") and before:  # rouge_l, pass_rate
        return grade_kind(" ".join(before))
    if last in _VERDICTS:
        is_of_call = last.startswith("success") and not (_GENERIC | {"task"}).issuperset(before)
        return None if is_of_call else GradeKind.VERDICT
    if words[-2:] == ["noise", "sensitivity"] or last in _FAULTS:
        return (
            GradeKind.FAULT
            if {"no", "non", "not", "anti"}.isdisjoint(before)
            else GradeKind.QUALITY
        )
    if words[-2:] == ["reciprocal", "rank"]:
        return GradeKind.QUALITY
    if last in DISTANCES:
        return GradeKind.MATCH if last in ("wer", "cer") else None
    for kind, names in (
        (GradeKind.OUTCOME, _OUTCOMES),
        (GradeKind.MATCH, _MATCHES),
        (GradeKind.QUALITY, _QUALITIES | _RETRIEVAL),
        (GradeKind.DOUBTFUL, ("rating", "bias", "refusal")),
    ):
        if last in names:
            return kind
    return None


@lru_cache(maxsize=1024)
def grade_name(key: str) -> str:
    """Return the name of a key's grade: scores.f1 is f1, as when all of `scores` is read."""
    above, _, last = key.rpartition(".")
    return last if above.rpartition(".")[2] in _GROUP_NAMES else key


def _telling_words(name: str) -> list[str]:
    """Return a name's words without fillers, or RAGAS's options as in correctness(mode=f1)."""
    words = words_of(name.partition("(")[0].removesuffix("/value"))
    return [word for word in words if word not in _FILLERS]


def _is_about_something_else(name: str) -> bool:
    """Return whether it names a confidence, a retriever's score, a setting or a call's status."""
    words = _telling_words(name)
    last = [word for word in words if word != "rate"][-1:]
    # These are grades: retrieval_recall, search_hit_rate, pred_correct.
    if (_RETRIEVAL | {"precision", "recall", "correct"}).intersection(last):
        return not {"expected", "gold", "baseline", "previous", "cache"}.isdisjoint(words)
    return not _OTHER_THINGS.isdisjoint(words) or words[-2:] == ["prediction", "score"]


def _precedence(name: str) -> tuple[int, bool]:
    """Return a key that sorts the likeliest main grade first: the answer's before a part's."""
    kind, words = grade_kind(name), _telling_words(name)
    if {"context", "tool", "format", "retrieval"}.intersection(words):
        return GradeKind.FAULT, True
    return GradeKind.DOUBTFUL if kind is None else kind, not _PLAIN_ANSWER.issuperset(words)


def _column_grade(name: str, parsed: WrittenGrade) -> Grade:
    grade = _traits(name, parsed.is_binary)._replace(value=parsed.value)
    if parsed.is_verdict:
        return grade._replace(
            passed=bool(parsed.value), lower_is_better=False, decides=True, lacks_direction=False
        )
    return grade


@lru_cache(maxsize=1024)
def _traits(name: str, is_binary: bool) -> Grade:
    """Return a grade with the traits that a column's name suggests, and no value yet."""
    grade, words = named_grade(name.partition("(")[0], 0.0), _telling_words(name)
    if is_binary:  # latency_ok is no latency
        grade = Grade(name, 0.0, compares_answer=grade.compares_answer)
    is_fault = grade_kind(name) is GradeKind.FAULT
    lacks_direction = may_count_faults(name) and not (is_fault or grade.lower_is_better)
    return grade._replace(
        name=name,
        lower_is_better=grade.lower_is_better or is_fault,
        compares_answer=grade.compares_answer or (bool(words) and _PLAIN_ANSWER.issuperset(words)),
        decides=grade.decides and not lacks_direction,
        lacks_direction=grade.decides and lacks_direction,
    )


def _is_group(key: str, written: Json) -> bool:
    """Return whether a value is an object of grades by name."""
    if type(written) is not dict:
        return False
    return key.rpartition(".")[2] in _GROUP_NAMES or not _is_one_grade(written)


def _is_one_grade(written: dict[str, Json]) -> bool:
    """Return whether an object is a single grade, as {"score": 0.8, "reason": "..."} is."""
    return any(plain_name(key) in (*_VALUE_NAMES, *_PASSED_NAMES) for key in written)


def _members(key: str, group: dict[str, Json]) -> list[tuple[str, Json]]:
    """Return an object's grades: all of `grades`, but not the timings and labels of others."""
    if key == OWN_GRADES:
        return list(group.items())
    members = [
        (name, member)
        for name, member in group.items()
        if _NOT_GRADES.isdisjoint(words_of(name))
        and not _is_about_something_else(name)
        and (is_blank(member) or _as_grade(name, member))
        and (as_written_number(member) or 0) < _A_TIME
    ]
    return sorted(members, key=lambda member: (_precedence(member[0]), member[0]))


def _as_grade(
    name: str, written: Json, reason: Json = None, threshold: Json = None
) -> Grade | None:
    """Return the grade that a cell holds, or None if it is no number or verdict."""
    if type(written) in (bool, int, float) and is_blank(reason) and is_blank(threshold):
        return _bare_grade(name, written)
    verdict = None
    if type(written) is list and len(written) == 1:  # of a tool that allows several scores
        written = written[0]
    if type(written) is dict:
        verdict = as_written_grade(_first(written, _PASSED_NAMES))
        reason, threshold = _first(written, _REASON_NAMES), _first(written, ("threshold",))
        written = _first(written, _VALUE_NAMES)
    if (parsed := as_written_grade(written) or verdict) is None:
        return None
    grade = _column_grade(name, parsed)._replace(
        reason=None if is_blank(reason) else text_of(reason), pass_mark=as_written_number(threshold)
    )
    if verdict:
        return grade._replace(passed=bool(verdict.value), decides=True, lacks_direction=False)
    return grade


@lru_cache(maxsize=4096, typed=True)
def _bare_grade(name: str, number: float) -> Grade | None:
    """Return a number as a grade. It is cached: most grades are a few values over and over."""
    parsed = as_written_grade(number)
    return _column_grade(name, parsed) if parsed else None


def _first(written: dict[str, Json], names: tuple[str, ...]) -> Json:
    return next((found for name in names if not is_blank(found := cell(written, name))), None)


def _is_unused_number(key: str, profile: ColumnProfile) -> bool:
    taken = {*profile.details, *profile.mapping.values()}
    if key in taken or any(key.startswith(f"{other}.") for other in (*taken, "usage")):
        return False
    is_about_call = is_about_the_call(key) or not _NOT_GRADES.isdisjoint(words_of(key))
    values = _values(key, [profile])
    numbers = map(as_written_number, values)
    are_numbers = _most([number is not None and number < _A_TIME for number in numbers])
    is_id = is_id_name(key) or key == INDEX_KEY
    return profile.is_spare(key) and are_numbers and not (is_about_call or is_id)


def _has_own_grades(profile: ColumnProfile) -> bool:
    """Return whether any line has evaltui's own key for grades, though no sampled one has."""
    may_have = any(isinstance(t, LineTable) and t.mentions(b'"grades"') for t in profile.tables)
    return may_have and profile.has(OWN_GRADES)


def _keys(profiles: Sequence[ColumnProfile]) -> list[str]:
    return list(dict.fromkeys(key for profile in profiles for key in profile.samples))


def _values(key: str, profiles: Sequence[ColumnProfile]) -> list[Json]:
    values = (value for profile in profiles for value in profile.samples.get(key, ()))
    return [as_structure(value) for value in values if not is_blank(value)]


def _order(
    column: GradeColumn, profiles: Sequence[ColumnProfile]
) -> tuple[bool, tuple[int, bool], str]:
    if column.key == OWN_GRADES:
        return False, (-1, False), column.key
    names = {
        c.name for profile in profiles for row in profile.rows for c in column.cells(row) if c.grade
    }
    return column.is_doubtful, min(map(_precedence, names or [column.key])), column.key


def _is_copy(key: str, earlier: Sequence[GradeColumn], profiles: Sequence[ColumnProfile]) -> bool:
    """Return whether a key repeats a grade under its name, as info.reward may repeat reward."""
    rows = [row for profile in profiles for row in profile.rows]
    return any(
        all(cell(row, key) in (ABSENT, cell(row, other.key)) for row in rows)
        for other in earlier
        if key.endswith("." + other.key)
    )


def _holds_group(key: str, holders: Sequence[ColumnProfile]) -> bool:
    lists = [named_scores(value) for value in _values(key, holders)]
    if any(lists):  # grades come back in row after row, as the names of entities do not
        names = Counter(name for named in lists for name, _ in named)
        return not is_input_name(key) and 2 * max(names.values()) > len(lists)
    if key.rpartition(".")[2] not in _GROUP_NAMES:
        return False
    # A classifier's scores are named after its classes, and the output is one of them.
    are_classes = [
        to_plain(profile.cell(row, "output")) in group
        for profile in holders
        for row in profile.rows
        if type(group := as_structure(cell(row, key))) is dict
    ]
    return bool(are_classes) and not _most(are_classes)


def _holds_grade(key: str, holders: Sequence[ColumnProfile]) -> bool:
    kind, values = grade_kind(key), _values(key, holders)
    if kind is None or not values:
        return False
    if any(type(value) is dict for value in values):
        is_whole = kind is not GradeKind.OUTCOME  # of `evaluation`, each member is looked at
        are_grades = all(type(v) is not dict or _is_one_grade(v) for v in values)
        return is_whole and are_grades and any(_as_grade(key, value) for value in values)
    grades = [grade for value in values if (grade := _as_grade(key, value))]
    if 2 * len(grades) < len(values):
        return False
    last = words_of(key)[-1]
    if kind is GradeKind.OUTCOME:
        return any(str(value).strip().lower() in _PASS_OR_FAIL for value in values)
    if last.startswith("success"):
        return any(not one.mapping["output"] or _fails_a_reply(key, one) for one in holders)
    if last == "correct":
        return all(0 <= grade.value <= 1 for grade in grades) and not _is_answer_key(key, holders)
    if last == "score" and any(0 < grade.value < 1 for grade in grades):
        return not _is_confidence(key, holders)
    return True


def _is_doubtful(key: str, holders: Sequence[ColumnProfile]) -> bool:
    kind = grade_kind(key)
    if kind is GradeKind.FAULT:  # it is the dataset's if it stays while the outputs change
        first, last = holders[0], holders[-1]
        return first.is_same(key, last) and not first.is_same(first.mapping["output"], last)
    if words_of(key)[-1] == "rating" and not may_count_faults(key):  # likewise
        return holders[0].is_same(key, holders[-1])
    is_of_passage = words_of(key)[0] in ("similarity", "relevance") and any(
        profile.mapping.get("context") in profile.samples for profile in holders
    )
    return kind is GradeKind.DOUBTFUL or is_of_passage


def _most(facts: Sequence[bool]) -> bool:
    return 2 * sum(facts) > len(facts)


def _fails_a_reply(key: str, profile: ColumnProfile) -> bool:
    """Return whether a flag is false for any reply, and not only where the call failed."""
    for row in profile.all_rows():
        if (parsed := as_written_grade(cell(row, key))) and parsed.value < 1:
            output = profile.cell(row, "output")
            has_failed = is_failure(profile.cell(row, "error")) or is_blank(output)
            if not (has_failed or _ERROR_REPLY.match(to_plain(output))):
                return True
    return False


def _is_answer_key(key: str, holders: Sequence[ColumnProfile]) -> bool:
    """Return whether `correct` is the right answer to a yes or no question, as both runs agree."""
    if "is" in words_of(key) or any("expected" in profile.mapping for profile in holders):
        return False
    outputs = [profile.cell(row, "output") for profile in holders for row in profile.rows]
    are_alike = [
        (parsed := as_written_grade(one)) is not None and parsed.value in (0, 1) for one in outputs
    ]
    return _most(are_alike) and holders[0].is_same(key, holders[-1])


def _is_confidence(key: str, holders: Sequence[ColumnProfile]) -> bool:
    """Return whether `score` is a classifier's: beside its label, or high for wrong ones too."""
    above, _, name = key.rpartition(".")
    if name != "score":
        return False
    output = holders[-1].mapping["output"]
    is_beside_reply = bool(above) and output.startswith(above + ".")
    if is_beside_reply and is_named_like(above, "output", Tier.USUAL):
        return True
    if {"label", "class"}.intersection(words_of(output)) and output.startswith(above):
        return True
    scored = [found for profile in holders for found in _label_scores(key, profile)]
    when_right = [score < 1 for is_right, score in scored if is_right]
    when_wrong = [score >= 0.5 for is_right, score in scored if not is_right]
    return _most(when_right) and _most(when_wrong)


def _label_scores(key: str, profile: ColumnProfile) -> Iterator[tuple[bool, float]]:
    """Yield, for each row that expects a label, whether the output is that label, and the score."""
    for row in profile.rows:
        expected, parsed = profile.cell(row, "expected"), as_written_grade(cell(row, key))
        if parsed and expected is not ABSENT and len(to_plain(expected).split()) <= _LABEL_WORDS:
            yield to_plain(profile.cell(row, "output")) == to_plain(expected), parsed.value


def _with_siblings(
    columns: list[GradeColumn], profiles: Sequence[ColumnProfile]
) -> list[GradeColumn]:
    """Add each column's reason and threshold. A plain `reason` goes to the first beside it."""
    spare = [key for key in _keys(profiles) if all(profile.is_spare(key) for profile in profiles)]
    scores = [column for column in columns if grade_kind(column.key) is not GradeKind.VERDICT]
    result = []
    for column in columns:
        reasons = _sibling_keys(column, columns, _REASON_NAMES)
        thresholds = _sibling_keys(column, scores, ("threshold",)) if column in scores else ()
        result.append(
            column._replace(
                reason_key=next((k for k in reasons if k in spare and k != "reasoning"), None),
                threshold_key=next((key for key in thresholds if key in spare), None),
            )
        )
    return result


def _sibling_keys(
    column: GradeColumn, columns: list[GradeColumn], names: Sequence[str]
) -> Iterator[str]:
    stems = (column.key, re.sub(r"_(score|passed|pass|correct)$", "", column.key))
    yield from (f"{stem}_{name}" for stem in stems for name in names)
    level = _level(column)
    if next(other for other in columns if _level(other) == level) == column:
        owners = ("", "judge_", "grader_", "grade_", "grading_", "eval_", "evaluation_")
        yield from (f"{level}{owner}{name}" for owner in owners for name in names)


def _level(column: GradeColumn) -> str:
    return column.key[: column.key.rfind(".") + 1]

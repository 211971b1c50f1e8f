"""Gives keys their roles. The output differs between two runs, and the expected value does not."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from evaltui.model.errors import InputError, suggest
from evaltui.model.options import DETAIL_ROLES, ROLES
from evaltui.model.paths import child
from evaltui.model.values import ABSENT, Json, identity, is_branch, is_empty, leaves, to_plain
from evaltui.scoring.replies import as_structure
from evaltui.sources.columns import ACCEPTED, Mapping, cell, part_entries, parts_of, plain_name
from evaltui.sources.grading import as_written_grade
from evaltui.sources.infer.grades import grade_kind, holds_grades, is_about_grading
from evaltui.sources.infer.names import (
    DETAIL_NAMES,
    NameRank,
    Tier,
    customary_pairs,
    is_about_the_call,
    is_id_name,
    is_input_name,
    is_named_like,
    lies_in_input,
    lies_in_truth,
    likeliest,
    rank_name,
)
from evaltui.sources.infer.profile import ColumnProfile
from evaltui.sources.tables import ROW_KEY

_Rank = TypeVar("_Rank", bound=tuple[int, ...])

OWN_KEYS = frozenset({*ROLES, *"duration grades usage input options context reasoning".split()})
NO_OUTPUT = ""  # stands for the output's key in rows that hold only grades
_USUAL = NameRank(Tier.USUAL, is_nested=False)
_MOST_OFFERED = 4
_COMPARED_ROWS = 100
_OFTEN = 0.25
_STAMP = re.compile(
    r"""
    \S*\d{4}-\d\d-\d\d[T _]+\d\d.\d\d\S*   # 2031-02-01T09:00:00Z, perhaps in a name
    | \S*[\da-f]{8}-?[\da-f]{4}\S*         # a UUID or a hash
    | \S*/\S*[a-z]\S*/\S+                  # a path or an address
    """,
    re.VERBOSE,
)


class RoleChooser:
    """Fills one run's mapping. `other` is the run that it is compared with, or else itself."""

    def __init__(
        self, profile: ColumnProfile, other: ColumnProfile, given: Mapping, has_truth: bool
    ) -> None:
        self._profile, self._other, self._mapping = profile, other, profile.mapping
        self._given = self._customary(given) | given
        is_named = (is_named_like(key, "expected") for key in profile.keys if "." not in key)
        self._has_truth = has_truth or "expected" in self._given or any(is_named)
        self._has_truth_files = has_truth

    def settle(self) -> None:
        """Give out the roles. Raises UnclearMappingError where two keys fit equally."""
        profile, mapping = self._profile, self._mapping
        mapping["output"] = self._take_given("output") or self._output()
        for role in ("expected", "error", "repeat", "tags", "group", "source"):
            if (key := self._take_given(role) or self._by_name(role)) or (
                role == "expected" and (key := self._expected_by_data())
            ):
                mapping[role] = key
        mapping.setdefault("error", "error")
        self._unwrap()
        scalars = {str, int, float, type(None)}
        profile.id_keys = [key for key in self._free() if profile.types(key) <= scalars]
        for role in ("case", "check"):
            if key := self._take_given(role):
                mapping[role] = key
            elif role in profile.keys and role not in self._given.values():
                mapping[role] = role

    def _take_given(self, role: str) -> str | None:
        key, profile = self._given.get(role), self._profile
        is_needed = role in ("case", "check", "output") and key != ROW_KEY
        if key and is_needed and all(cell(row, key) is ABSENT for row in profile.rows):
            if role in profile.keys:  # a run in evaltui's own layout, beside a foreign one
                return role
            remedy = suggest(key, profile.common_keys)
            raise InputError(f"no row has the {role} key {key!r}", remedy, profile.where)
        self._mapping |= {role + at: part for at, part in parts_of(self._given, role).items()}
        return key

    def _customary(self, given: Mapping) -> Mapping:
        """Return the roles that customary pairs of names settle, such as y_true and y_pred."""
        keys = self._profile.keys
        pairs = [
            pair
            for pair in customary_pairs(self._profile.common_keys)
            if given.get("output", pair.output) == pair.output
            and pair.expected not in given.values()
        ]
        are_fields = 1 < len(pairs) == len({pair.stem for pair in pairs if pair.says_truth})
        if are_fields and not {"output", "expected"} & {*keys, *given}:
            expected_parts = {child("", pair.stem): pair.expected for pair in pairs}
            output_parts = {child("", pair.stem): pair.output for pair in pairs}
            return part_entries("expected", expected_parts) | part_entries("output", output_parts)
        if len(pairs) != 1 or ("output" in keys and "output" not in given):
            return {}
        expected, output, stem, says_truth = pairs[0]
        if not (says_truth or self._is_same(expected)):
            if rank_name(expected, "output") == _USUAL and "output" not in given:
                raise self._profile.unclear("output", [output, expected])
            return {}
        rivals = {key for key in keys if (rank := rank_name(key, "output")) and rank <= _USUAL}
        if stem not in ("completion", "answer") and rivals - {output, expected}:
            return {}  # a `response` beside them may be the output, or its raw form
        has_truth = any(is_named_like(k, "expected", Tier.WEAK) and k != expected for k in keys)
        return {"output": output} if has_truth else {"output": output, "expected": expected}

    def _output(self) -> str:
        """Take a key that differs between the runs, and one that does not only for want of any."""
        profile = self._profile
        if {"check", "case", "output"} <= set(profile.keys):
            return "output"
        named = {key: rank for key in self._unclaimed() if (rank := self._output_rank(key))}
        best = _best(named)
        is_plainly_named = bool(best) and named[best[0]] <= _USUAL
        if differing := _best({key: named[key] for key in named if not self._is_same(key)}):
            if is_plainly_named and self._has_truth and not set(best) <= set(differing):
                # Beside a truth, the steady one is no label: it may be an answer that held.
                raise profile.unclear("output", list(dict.fromkeys([*differing, *best])))
            return self._only(differing)
        replies = self._replies()
        changed = self._texts([key for key in replies if not self._is_same(key)], is_plainly_named)
        replies = self._texts(replies, is_plainly_named)
        if self._other is profile and best and "." in best[0]:  # one run shows no difference
            changed = list(filter(self._is_chat, replies))
        if best and (not changed or self._holds_steady(best[0], changed, is_plainly_named)):
            if changed:
                unused = f"{best[0]} is the same in both runs, and is taken for the output"
                profile.warnings.append(f"{unused}; {changed[0]} differs, and is not used")
            return self._only(best)
        if OWN_KEYS.issuperset(key.partition(".")[0] for key in profile.keys):
            return "output"  # every call failed
        if self._is_graded() and not (changed or (self._has_truth and replies)):
            return NO_OUTPUT
        if not replies and any(is_named_like(key, "error") for key in profile.keys):
            return "output"
        key = self._only(changed or replies)
        why = "differs between the runs" if changed else "has no other role"
        profile.warnings.append(f"{key} is taken for the output, as it {why}")
        return key

    def _holds_steady(self, key: str, changed: list[str], is_plainly_named: bool) -> bool:
        """Return whether a key that does not differ is the output still, though others differ.

        Raises UnclearMappingError if only its name speaks for it.
        """
        if "." in key or is_input_name(key):
            return False
        if expected := self._given.get("expected") or likeliest(self._profile.keys, "expected"):
            shares = [self._agreement(expected, one, inside=True) for one in (key, *changed)]
            return shares[0] > 0 or max(shares) < _OFTEN
        if self._has_truth:
            return True
        if not is_plainly_named or any(self._agreement(key, one) >= _OFTEN for one in changed):
            return False  # it is the label
        if not self._is_graded():
            raise self._profile.unclear("output", [*changed[:_MOST_OFFERED], key])
        return True

    def _texts(self, keys: list[str], has_output: bool) -> list[str]:
        """Return the keys that hold words. Numbers count only where nothing else can be judged."""
        texts = [key for key in keys if not all(map(_is_figure, self._profile.samples[key]))]
        return texts if texts or has_output or self._is_graded() else keys

    def _output_rank(self, key: str) -> NameRank | None:
        rank = rank_name(key, "output")
        if not (rank and self._is_steady(key)) or lies_in_truth(key) or self._is_envelope(key):
            return None
        if lies_in_input(key):  # as when a tool grades replies, and those are its inputs
            return NameRank(Tier.QUALIFIED, is_nested=True) if rank.tier <= Tier.USUAL else None
        is_flag = rank.tier is Tier.QUALIFIED and self._profile.types(key) <= {bool}  # has_answer
        return None if is_flag else rank

    def _is_steady(self, key: str) -> bool:
        """Return false for a key that one output happens to have, as in result.0.prediction."""
        samples, top = self._profile.samples, key.partition(".")[0]
        if top == key or top not in samples:
            return key == "output" or self._profile.is_common(key)
        return 2 * len(samples[key]) >= sum(map(is_branch, samples[top]))

    def _is_envelope(self, key: str) -> bool:
        """Return whether a key holds an API response: the reply, with its model and usage."""
        inner = [one[len(key) + 1 :] for one in self._profile.keys if one.startswith(key + ".")]
        details = {"usage", "choices", "model", "finish_reason", "role", "latency_ms"}
        has_reply = any(is_named_like(name, "output") for name in inner)
        is_timed = not self._has_truth and any(name.endswith("_time") for name in inner)
        return key != "output" and has_reply and (is_timed or not details.isdisjoint(inner))

    def _replies(self) -> list[str]:
        """Return the keys that may be an output, though no name says so."""
        profile = self._profile
        keys = [key for key in self._unclaimed() if profile.is_common(key)]
        taken = [key for key in keys if _has_other_role(key) and not self._is_chat(key)]
        # An object that holds such a key is no output itself, though a member of it may be.
        around = {key[:at] for key in taken for at in _dots(key) if dict in profile.types(key[:at])}
        found = [
            key
            for key in keys
            if key not in (*taken, *around)
            and all(key[:at] in around or key[:at] not in profile.samples for at in _dots(key))
            and not any(key[:at] in taken for at in _dots(key))
            and not (lies_in_input(key) or lies_in_truth(key) or self._is_bookkeeping(key))
        ]
        return [key for key in found if key in self._other.samples] or found

    def _is_bookkeeping(self, key: str) -> bool:
        """Return whether a key holds times, hashes or paths, or one value all through each run."""
        runs = [profile.samples.get(key, []) for profile in (self._profile, self._other)]
        texts = [leaf for value in runs[0][:20] for leaf in leaves(value) if not is_empty(leaf)]
        is_fixed = len(runs[0]) > 1 and all(len(set(map(identity, run))) == 1 for run in runs)
        return is_fixed or all(type(text) is str and _STAMP.fullmatch(text[:200]) for text in texts)

    def _only(self, keys: Sequence[str]) -> str:
        """Return the one of these keys that is the output. Raises if nothing tells which."""
        keys = list(filter(self._is_chat, keys)) or keys
        if len(keys) == 1:
            return keys[0]
        if keys and self._is_graded() and not self._has_truth:  # it is only shown
            return max(keys, key=lambda key: len(to_plain(self._profile.samples[key][:20])))
        for key in keys if self._has_truth else ():  # the answer that was cut out of a reply
            gains = (self._agreement(key, k, inside=True) - self._agreement(key, k) for k in keys)
            if sorted(gains)[1] > 1 - _OFTEN:
                return key
        raise self._profile.unclear("output", list(keys[:_MOST_OFFERED]))

    def _by_name(self, role: str) -> str | None:
        ranked = {
            key: rank
            for key in self._unclaimed()
            if (rank := rank_name(key, role)) and self._may_hold(key, role)
        }
        best = _best(ranked)
        if role == "expected" and len(best) > 1:
            if ranked[best[0]].tier is Tier.QUALIFIED:
                return None  # gold_label and gold_answer: neither name is enough to insist on
            if any(self._agreement(best[0], other) < 1 for other in best):
                raise self._profile.unclear(role, best)
        return best[0] if best else None

    def _may_hold(self, key: str, role: str) -> bool:
        above, types = key.rpartition(".")[0], self._profile.types(key)
        is_beside = not above or self._mapping["output"].startswith(above + ".")
        if role == "error":  # and not a measure of error
            return is_beside and not (above and types <= {int, float})
        if role == "repeat":
            return key == role or types <= {int, str, type(None)}
        if role == "expected":
            is_elsewhere = not is_beside and (lies_in_input(key) or ".0." in key)
            return self._mapping["output"] != NO_OUTPUT and not is_elsewhere
        return not above

    def _expected_by_data(self) -> str | None:
        """Return the one key that both runs share, and that the outputs often agree with."""
        profile, output = self._profile, self._mapping["output"]
        if self._has_truth_files or output not in profile.samples:
            return None
        has_moved = not self._is_same(output)
        has_input = any(map(is_input_name, profile.keys))
        found = {}
        for key in filter(profile.is_common, self._unclaimed()):
            name = key.removesuffix("s")  # `answers` are those that are accepted
            says_truth = is_named_like(name, "expected") or lies_in_truth(key)
            is_named = says_truth or is_named_like(name, "output")
            if not (says_truth or (has_moved and (is_named or has_input))):
                continue
            if is_input_name(key) or is_id_name(key) or grade_kind(key) is not None:
                continue
            if not is_named and (lies_in_input(key) or self._is_bookkeeping(key)):
                continue
            first = f"{key}.0" if is_named and self._lists_answers(key, output) else key
            share = self._agreement(first, output, inside=is_named)
            if share >= (_OFTEN if is_named else 2 * _OFTEN) and self._is_same(key):
                found[key] = (not says_truth, not is_named, key.count("."))
        best = _best(found)
        if len(best) != 1:
            return None
        if found[best[0]][0]:
            why = "it is the same in both runs and the outputs often agree with it"
            profile.warnings.append(f"{best[0]} is taken for the expected value, as {why}")
        if self._lists_answers(best[0], output):
            self._mapping[ACCEPTED] = best[0]
        return best[0]

    def _lists_answers(self, key: str, output: str) -> bool:
        """Return whether a key holds lists, though no output is one."""
        outputs = map(as_structure, self._profile.samples.get(output, ())[:_COMPARED_ROWS])
        return self._profile.types(key) == {list} and not any(map(is_branch, outputs))

    def _unwrap(self) -> None:
        """Read an expected {"answer": "Oslo"} as "Oslo", if the outputs are written so."""
        key, output = self._mapping.get("expected"), self._mapping["output"]
        if not key or "expected" in self._given or self._agreement(key, output):
            return
        value = as_structure(self._profile.samples[key][0])
        if type(value) is dict and len(value) == 1:
            inner = f"{key}.{plain_name(*value)}"
            if self._agreement(inner, output) >= _OFTEN:
                self._mapping["expected"] = inner

    def _agreement(self, key: str, other: str, *, inside: bool = False) -> float:
        """Return the share of rows in which a value equals another, or is words `inside` it."""
        rows = self._profile.rows[:_COMPARED_ROWS]
        texts = [[_text(cell(row, one)) for one in (key, other)] for row in rows]
        agreeing = sum(own == whole or (inside and _has_words(whole, own)) for own, whole in texts)
        return agreeing / len(rows)

    def _is_chat(self, key: str) -> bool:
        """Return whether a key holds conversations, and these differ between the runs."""
        first = self._profile.samples[key][0]
        turns = first if type(first) is list else ()
        has_reply = any(cell(turn, "role") == "assistant" for turn in turns)
        return has_reply and (self._other is self._profile or not self._is_same(key))

    def _is_same(self, key: str) -> bool:
        return self._profile.is_same(key, self._other)

    def _is_graded(self) -> bool:
        return holds_grades(self._profile)

    def _free(self) -> list[str]:
        roles = [self._mapping.get(role) for role in ("output", "expected", "error")]
        inside = tuple(f"{key}." for key in roles if key)
        taken = {key for role, key in self._mapping.items() if role not in ("source", "group")}
        return [k for k in self._profile.keys if k not in taken and not k.startswith(inside)]

    def _unclaimed(self) -> list[str]:
        return [key for key in self._free() if key not in self._given.values()]


def _best(ranked: dict[str, _Rank]) -> list[str]:
    least = min(ranked.values(), default=None)
    return [key for key, rank in ranked.items() if rank == least]


def _has_other_role(key: str) -> bool:
    name = key.rpartition(".")[2]
    roles = ("expected", "error", "repeat", "check", "tags", "group", "source")
    return (
        any(is_named_like(key, role, Tier.USUAL) for role in roles)
        or any(name in DETAIL_NAMES[role] for role in DETAIL_ROLES)
        or any(test(name) for test in (is_id_name, is_input_name, is_about_the_call))
        or is_about_grading(key)
    )


def _dots(key: str) -> Iterable[int]:
    return (at for at, character in enumerate(key) if character == ".")


def _is_figure(value: Json) -> bool:
    """Return whether a value holds no words but yes and no, or pass and fail."""
    return all(is_empty(leaf) or as_written_grade(leaf) for leaf in leaves(value))


def _text(value: Json) -> str:
    return " ".join(to_plain(as_structure(value)).casefold().split())


def _has_words(text: str, words: str) -> bool:
    return (
        bool(words) and words in text and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text))
    )

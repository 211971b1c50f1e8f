"""What the names of users' keys suggest. The data decides first, and names break its ties."""

from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from evaltui.sources.columns import USAGE_NAMES
from evaltui.sources.grading import CONTEXT_KEYS

# For each role: its own name, then other usual names, then names that might mean it.
_NAMES = {
    "output": (
        "actual actual_output prediction predicted pred response completion model_output llm_output"
        " model_response llm_response raw_output raw_response model_answer generation"
        " reply outputs y_hat",
        "answer result raw content text extracted extraction parsed generated generated_text",
    ),
    "expected": (
        "expected_output expected_answer ground_truth truth gold gold_answer target"
        " reference ideal",
        "label golden gt correct_answer",
    ),
    "error": ("failure exception error_message error_msg err", ""),
    "repeat": ("epoch trial repetition repeat_index rep attempt seed sample_index", ""),
    "check": (
        "task check_name check_id task_name eval eval_name signal suite dataset test_name",
        "",
    ),
    "case": (
        "(file) case_id id doc_id document_id sample_id example_id item_id test_id custom_id"
        " question_id",
        "doc document paper file filename file_name path name key sample example uid",
    ),
}
# As in predicted_label, but not in prediction_time.
_OUTPUT_WORDS = frozenset("prediction predicted pred generated".split())
_ABOUT_OUTPUT = frozenset("id at on by time ms tokens score prob probability confidence".split())
# As in llm_completion, but not in judge_response.
_OUTPUT_NOUNS = frozenset("output response completion answer generation reply".split())
_NOT_THE_MODELS = frozenset(
    "expected gold golden reference ref true correct target ideal human judge grader tool".split()
)
_MODEL_WORDS = _OUTPUT_WORDS | frozenset("llm model ai gpt assistant extracted hat".split())
_TRUTH_WORDS = ("ground_truth", *"true gold golden expected gt target reference ref".split())
_TRUTH_NOUNS = _OUTPUT_NOUNS | frozenset("label labels class value result json y outputs".split())
_ABOUT_THE_CALL = frozenset(
    [name for names in USAGE_NAMES.values() for name in names]
    + "model provider usage error finish_reason prompt_tokens completion_tokens".split()
)
# The keys that only tell more of a case, the likeliest name first.
DETAIL_NAMES = {
    "input": (
        "input question user_input query problem instruction inputs input_text user_query"
        " user_prompt prompt messages text sentence"
    ).split(),
    "options": "options choices answer_choices endings".split(),
    "context": [*CONTEXT_KEYS, "retrieval_context", "retrieved_context", "retrieved_docs"],
    "reasoning": "reasoning reasoning_content thinking chain_of_thought".split(),
    **USAGE_NAMES,
}
_INPUTS = frozenset("input inputs request prompt messages".split())


class Tier(IntEnum):
    """How surely a key's name suggests a role. The lower is the surer."""

    OWN = 0  # output
    USUAL = 1  # prediction
    WEAK = 2  # answer
    QUALIFIED = 3  # llm_completion, true_label


class NameRank(NamedTuple):
    """How well a key's name fits a role. The lower is the likelier."""

    tier: Tier
    is_nested: bool  # a top-level key beats a nested one of the same tier


class NamePair(NamedTuple):
    """Two keys that are named as a truth and its prediction customarily are."""

    expected: str
    output: str
    stem: str
    says_truth: bool  # the name says that it is the truth, as `gold_city` does and `city` does not


def rank_name(key: str, role: str) -> NameRank | None:
    """Return how well a key's name fits a role, or None if it does not suggest it."""
    tier = _tier(key.rpartition(".")[2], role)
    return None if tier is None else NameRank(tier, is_nested="." in key)


def is_named_like(key: str, role: str, at_least: Tier = Tier.QUALIFIED) -> bool:
    """Return whether a key's name suggests a role, at least as surely as a tier's names do."""
    tier = _tier(key.rpartition(".")[2], role)
    return tier is not None and tier <= at_least


def likeliest(keys: Iterable[str], role: str) -> str | None:
    """Return the key whose name best fits a role, or None if none does, or two do equally."""
    ranks = {key: rank for key in keys if (rank := rank_name(key, role)) is not None}
    best = [key for key, rank in ranks.items() if rank == min(ranks.values())]
    return best[0] if len(best) == 1 else None


def is_about_the_call(key: str) -> bool:
    """Return whether a key describes the call to the model, such as its cost."""
    return key in _ABOUT_THE_CALL


def truth_names(field: str) -> list[str]:
    """Return what the column of a field's expected value may be called, the likeliest first."""
    qualified = (name for word in _TRUTH_WORDS for name in (f"{word}_{field}", f"{field}_{word}"))
    return [*qualified, field]


def is_id_name(key: str) -> bool:
    """Return whether a key is named like an id, as `doc_id` and `uuid` are."""
    return is_named_like(key, "case", Tier.USUAL) or key.endswith(("_id", "rowid", "uid"))


def is_input_name(key: str) -> bool:
    """Return whether a key is named like what the model was given, as `origin_prompt` is."""
    name = key.rpartition(".")[2]
    return name in DETAIL_NAMES["input"] or name.endswith(("_prompt", "_question", "_input"))


def lies_in_input(key: str) -> bool:
    """Return whether a key is a member of the input, as `inputs.city` is."""
    return not _INPUTS.isdisjoint(key.split(".")[:-1])


def lies_in_truth(key: str) -> bool:
    """Return whether a key is a member of the expected value, as `reference.city` is."""
    steps = key.split(".")[:-1]
    return any(is_named_like(step, "expected") or step.startswith("expected_") for step in steps)


def customary_pairs(keys: Collection[str]) -> list[NamePair]:
    """Return pairs such as y_true and y_pred, or the columns reference.city and outputs.city."""
    top = [key for key in keys if "." not in key]
    truths = {
        stem: key for key in top for stem in _stems(key, (*_TRUTH_WORDS, "correct", "actual"))
    }
    dotted = [key.split(".", 1) for key in keys if key.partition(".")[0] not in top]
    pairs = [
        NamePair(f"{truth}.{stem}", f"{model}.{stem}", stem, says_truth=True)
        for truth, stem in dotted
        for model, other_stem in dotted
        if stem == other_stem and is_named_like(truth, "expected")
        if is_named_like(model, "output", Tier.USUAL)
    ]
    for key in top:
        if key in _OUTPUT_WORDS and "actual" in top:
            pairs.append(NamePair("actual", key, "", says_truth=False))
        for stem in _stems(key, sorted(_MODEL_WORDS)):
            if stem.rpartition("_")[2] in _ABOUT_OUTPUT and stem not in truths:
                continue
            names_model = _OUTPUT_WORDS.isdisjoint(key.split("_")) and stem not in _TRUTH_NOUNS
            if stem in truths:
                pairs.append(
                    NamePair(truths[stem], key, stem, not truths[stem].startswith("actual"))
                )
            elif stem in top and not names_model:  # `name` is no truth beside model_name
                pairs.append(NamePair(stem, key, stem, says_truth=False))
    return pairs


@lru_cache(maxsize=4096)
def _tier(name: str, role: str) -> Tier | None:
    name = name.removesuffix("/value")
    for tier, names in enumerate((role, *_NAMES.get(role, ()))):
        if name in names.split():
            return Tier(tier)
    if role == "expected" and not _TRUTH_NOUNS.isdisjoint(_stems(name, _TRUTH_WORDS)):
        return Tier.QUALIFIED
    words = name.split("_")
    if role != "output" or not _ABOUT_OUTPUT.isdisjoint(words):
        return None
    if _OUTPUT_WORDS.intersection(words):
        return Tier.USUAL
    is_qualified = words[-1] in _OUTPUT_NOUNS and _NOT_THE_MODELS.isdisjoint(words)
    return Tier.QUALIFIED if is_qualified else None


def _stems(key: str, words: Iterable[str]) -> Iterator[str]:
    """Yield the key without one of the words: true_label and label_true give `label`."""
    for word in words:
        if key.startswith(word + "_"):
            yield key.removeprefix(word + "_")
        elif key.endswith("_" + word):
            yield key.removesuffix("_" + word)

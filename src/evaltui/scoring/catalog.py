"""The names of the noise rules: what `off` accepts, and what docs/verdicts.md describes."""

from evaltui.scoring.text.pipeline import SPELLING, SURFACE

_PAIRWISE = (
    "case", "spacing", "punctuation", "brackets", "abbreviation", "OCR digits", "name order",
    "DOI form", "ISBN hyphens", "phone format", "URL form", "page range", "identifier form",
    "neighbouring sentence", "filler words", "answer label",
    "form of empty", "number as text", "boolean as text", "float rounding", "tolerance",
    "list order", "YAML", "reasoning block", "prose around JSON",
)  # fmt: skip

NOISE_RULES = tuple(
    dict.fromkeys(
        [*(rule.name for stage in SURFACE + SPELLING for rule in stage.rewrites), *_PAIRWISE]
    )
)

"""Writes the tables of docs/verdicts.md from the rules. Usage: python tests/rule_tables.py"""

import json
import re
import unicodedata
from pathlib import Path

from evaltui.model.reasons import NOISE, UNSURE, WRONG, Trait
from evaltui.rules.built_in import BUILT_IN

PAGE = Path(__file__).parents[1] / "docs/verdicts.md"
_MOST_WORDS = 12  # an example that is longer says less than the rule's own sentence
_TRAITS = {
    Trait.OFF_IF_STRICT: "These are off in `strict` fields",
    Trait.OFF_IF_DECLARED_STRICT: "These are off where the config itself says `strict`",
    Trait.SAFE_IN_CODE: "These are noise in code too",
    Trait.NEEDS_THRESHOLD: "These are `wrong` below the [threshold](scoring.md#scores)",
}


def _visible(character):
    is_hidden = not character.isprintable() or unicodedata.name(character).startswith("COMBINING")
    return json.dumps(character)[1:-1] if is_hidden else character


def _code(value):
    text = "".join(map(_visible, json.dumps(value, ensure_ascii=False))).replace("|", "\\|")
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def _pair(example):
    text = f"{_code(example.expected)} / {_code(example.actual)}"
    if example.field not in ("text", None):
        text += f" in `{example.field}`"
    for name, value in example.settings.items():
        text += f" with `{name} = {json.dumps(value)}`"
    return text


def _row(rule):
    short = (pair for pair in map(_pair, rule.examples[:1]) if len(pair.split()) <= _MOST_WORDS)
    words = next(short, rule.why)
    if rule.verdict is UNSURE and words != rule.why:  # an example does not show what is in doubt
        words += f": {rule.why}"
    return f"| `{rule.name}` | {words} |\n"


def _table(verdict):
    rules = [rule for rule in BUILT_IN.rules if rule.verdict is verdict]
    text = "\n| Reason | Example or meaning |\n|---|---|\n" + "".join(map(_row, rules))
    for trait, words in _TRAITS.items():
        if names := [f"`{rule.name}`" for rule in rules if rule.reason.has(trait)]:
            text += f"\n{words}: {', '.join(names)}.\n"
    return text + "\n"


def with_current_tables(page):
    """Each table lies between a line such as <!-- noise rules --> and <!-- end -->."""
    for verdict in (NOISE, UNSURE, WRONG):
        table = re.search(rf"(?s)<!-- {verdict} rules.*?-->\n(.*?)<!-- end -->", page)
        page = page[: table.start(1)] + _table(verdict) + page[table.end(1) :]
    return page


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")

"""An example pipeline for `evaltui run`. It is rule-based: no model is called.

Usage: python extract.py CHECK DOCUMENT

rules.toml plays the part of the prompt. Change a rule, run again and compare.
"""

import json
import re
import sys
import tomllib
from pathlib import Path

RULES = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
Answer = dict[str, object]


def find(rule: str, text: str) -> str | None:
    match = re.search(RULES[rule], text, re.MULTILINE)
    return match[1] if match else None


def sections(text: str) -> dict[str, str]:
    return dict(re.findall(r"^## (.+)\n((?:.+\n)*)", text, re.MULTILINE))


def ethics(text: str) -> Answer:
    evidence = find("ethics_sentence", text)
    committee = find("committee", evidence or "")
    return {"has_approval": committee is not None, "committee": committee, "evidence": evidence}


def data_statement(text: str) -> Answer:
    bodies = sections(text)
    section = next(name for name, body in bodies.items() if find("data_statement", body))
    order = list(bodies)
    return {
        "section": section,
        "before_references": order.index(section) < order.index("References"),
    }


def front_matter(text: str) -> Answer:
    authors = re.findall(RULES["author"], text, re.MULTILINE)
    funders = find("funders", text)
    return {
        "authors": [{"name": name, "affiliation": place} for name, place in authors],
        "funding": funders.split("; ") if funders else [],
        "trial_id": find("trial_id", text),
    }


def figures_tables(text: str) -> Answer:
    cited, captions = (
        re.findall(RULES["label"], sections(text)[s]) for s in ("Results", "Captions")
    )
    return {"cited": cited, "never_cited": [label for label in captions if label not in cited]}


def self_citation(text: str) -> Answer:
    total, own = map(int, re.findall(r"\d+", sections(text)["References"]))
    return {
        "references": total,
        "self_citations": own,
        "rate": round(own / total, 2),
        "is_high": own / total > RULES["high_self_citation"],
    }


CHECKS = {
    f.__name__: f for f in (ethics, data_statement, front_matter, figures_tables, self_citation)
}

if __name__ == "__main__":
    check, document = sys.argv[1:]
    print(json.dumps(CHECKS[check](Path(document).read_text(encoding="utf-8"))))

"""Each rule merges what it should, leaves alone what it must, and can be switched off."""

import pytest
from support import ROOT, case, verdict

from evaltui.scoring.catalog import NOISE_RULES
from evaltui.scoring.text.dates import MONTHS

S = "The board approved the study protocol."
# rule: (field, expected, noise, [values that must not be noise])
RULES = {
    "broken encoding": ("city", "Malmö", "MalmÃ¶", ["MalmÃ¥"]),
    "escapes": ("city", "Malmö", "Malm\\u00f6", ["Malm\\u00e5"]),
    "invisible characters": (
        "text",
        "a 5 kg gain",
        "a 5 kg ga\u200bin",
        ["a \x025 kg gain", "a \x1e5 kg gain", "a \x0c5 kg gain", "a \u202e5 kg gain"],
    ),
    "HTML": (
        "text",
        "is safe",
        "is <b>safe</b>",
        ["is <s>safe</s>", "is <T> safe", "is <del>safe</del>"],
    ),
    "LaTeX": ("text", "5 μg of α", "5 $\\mu$g of $\\alpha$", ["5 $\\mu$g of $\\beta$"]),
    "code fence": ("text", "all done", "```text\nall done\n```", ["```\nall undone\n```"]),
    "Markdown": ("text", "is safe", "is **safe**", ["is ~~safe~~", "is **un**safe"]),
    "terminal colours": ("text", "is safe", "is \x1b[32msafe\x1b[0m", ["is \x1b[9msafe\x1b[0m"]),
    "wiki markup": ("text", "in Oslo", "in [[Oslo]]", ["in [[Oslo|Bergen]]"]),
    "full width": ("text", "Ward 7", "Ward ７", ["Ward ８"]),
    "ligatures": ("text", "fine", "ﬁne", ["ﬂine"]),
    "detached accents": ("city", "Malmö", "Malm¨o", ["Malm´o"]),
    "Unicode form": ("city", "Malmö", "Malmo\u0308", ["Malmo\u0301", "Malmo"]),
    "vowel marks": ("text", "كَتَبَ الولد", "كتب الولد", ["كُتِبَ الولد"]),
    "look-alikes": ("text", "age ≥ 65", "age >= 65", ["age > 65", "age <= 65"]),
    "trademark signs": ("text", "Acme", "Acme™", ["Acme+"]),
    "digits of other scripts": ("text", "120 kg", "١٢٠ kg", ["١٢١ kg", "12⁰ kg"]),
    "script punctuation": ("text", "批准。", "批准.", ["未批准。"]),
    "quotes": ("text", 'a 5" nail', "a 5” nail", ["a 5’ nail", "a 5 nail"]),
    "dashes": ("text", "-4 points", "−4 points", ["4 points", "+4 points"]),
    "punctuation": ("text", "No, thanks", "No, thanks.", ["No thanks", "No, thanks?"]),
    "hyphenation": ("text", "we resign today", "we resign to-\nday", ["we re-sign today"]),
    "superscripts": ("text", "10² kg/m²", "10² kg/m2", ["102 kg/m2", "10² kg/m³", "10² kg/m₂"]),
    "citation markers": (
        "text",
        "It held [4] in x",
        "It held in x",
        ["It held [5] in x", "It held [4] in x[1]"],
    ),
    "bullets": ("text", "5 kg", "• 5 kg", ["- 5 kg", "-5 kg"]),
    "whitespace": ("text", "12 3 go", "12\xa03  go", ["123 go", "1 23 go"]),
    "date spelling": (
        "date",
        "2021-03-04",
        "4 March 2021",
        ["3 April 2021", "03/04/2021", "March 2021"],
    ),
    "time spelling": ("time", "14:30", "2:30 PM", ["2:30 AM", "2:30"]),
    "number format": ("text", "1234.5 t", "1.234,5 t", ["123.45 t", "12,345 t"]),
    "number in words": ("text", "25 mice", "twenty-five mice", ["twenty mice", "fifty-two mice"]),
    "amount format": ("total", "€5", "5 EUR", ["5 GBP", "-5 EUR", "5"]),
    "unit spelling": ("dose", "5 μg", "5 micrograms", ["5 milligrams", "5 mg"]),
    "contraction": ("text", "it did not fit", "it didn't fit", ["it did fit"]),
    "case": ("text", "Buffer at 5 mM", "buffer at 5 mM", ["Buffer at 5 mm"]),
    "spacing": ("text", "was inactive", "wasinactive", ["was in active"]),
    "brackets": ("text", "Table 1", "(Table 1)", ["Table 1(a)"]),
    "abbreviation": ("text", "Figure 1", "Fig 1", ["Tab 1"]),
    "OCR digits": ("text", "clinical B1", "c1inical B1", ["clinical Bl"]),
    "name order": (
        "author",
        "Ada Quill",
        "Quill, Ada",
        ["Quill, Ida", "Quill, Ada, Jr.", "Quill, A."],
    ),
    "DOI form": (
        "doi",
        "10.5555/ab.1",
        "https://doi.org/10.5555/AB.1",
        ["10.5555/ab1", "10.5555/ab-1"],
    ),
    "ISBN hyphens": ("isbn", "978-0-306-40615-7", "9780306406157", ["9780306406158"]),
    "phone format": ("phone", "+44 20 7946 0000", "0044 (0)20-7946-0000", ["+49 20 7946 0000"]),
    "URL form": (
        "url",
        "https://example.org/a/B",
        "https://EXAMPLE.org/a/B/",
        ["https://example.org/a/b", "https://example.org/a%2FB"],
    ),
    "page range": ("pages", "318-327", "pp. 318-27", ["318-37", "318"]),
    "identifier form": (
        "orcid",
        "0000-0002-0000-001X",
        "orcid.org/0000-0002-0000-001X",
        ["0000-0002-0000-0010"],
    ),
    "neighbouring sentence": (
        "quote",
        S,
        S + " Data were kept on a server.",
        [
            S + " However, it did not meet.",
            S + " Approval was revoked in May.",
            S + " Make that four.",
            S + " She was removed the next day.",
            "The following is false. " + S,
        ],
    ),
    "filler words": (
        "quote",
        "As noted above, the board approved the study.",
        "the board approved the study",
        ["As noted above, the board approved", "approved the study"],
    ),
    "answer label": ("text", "Paris", "The answer is: Paris", ["The answer is not Paris"]),
    "form of empty": ("funder", "", None, [0, False, "N/A"]),
    "number as text": ("n", 1200, "1,200", ["1,201", "01200", "1.200"]),
    "boolean as text": ("ok", True, "True", ["false", 1, "1"]),
    "float rounding": ("rate", 0.3, 0.1 + 0.2, [0.3000001]),
    "list order": ("tags", ["a", "b", "b"], ["b", "a", "b"], [["a", "a", "b"], ["b", "a"]]),
}
WRAPPINGS = {
    "YAML": "```yaml\nn: 3\n```",
    "reasoning block": '<think>{"n": 4}?</think>{"n": 3}',
    "prose around JSON": 'Here it is [1]: {"n": 3}',
}


def test_every_rule_is_tested_and_documented():
    assert {*RULES, *WRAPPINGS, "tolerance"} == set(NOISE_RULES)
    page = (ROOT / "docs/verdicts.md").read_text()
    assert [name for name in NOISE_RULES if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize("name", RULES)
def test_rule_explains_its_noise_unless_switched_off(name):
    field, expected, noisy, _ = RULES[name]
    call, reasons = verdict(expected, noisy, field)
    assert (call, name in reasons) == ("noise", True), reasons
    call, reasons = verdict(expected, noisy, field, off=[name])
    assert call != "noise" or name not in reasons


@pytest.mark.parametrize("name", RULES)
def test_rule_does_not_merge(name):
    field, expected, _, others = RULES[name]
    assert [
        other for other in others if verdict(expected, other, field)[0] in ("noise", "exact")
    ] == []


@pytest.mark.parametrize(
    ("off", "expected", "actual"),
    [
        ("case", "Oslo city", "oslo city"),
        ("quotes", "it's here", "it’s here"),
        ("quotes", 'say "yes" now', "say “yes” now"),
        ("dashes", "run-in", "run–in"),
        ("whitespace", "a  b", "a b"),
        ("whitespace", "a b", "a\nb"),
        ("punctuation", "the end.", "the end"),
    ],
)
def test_no_other_rule_covers_for_one_that_is_off(off, expected, actual):
    assert verdict(expected, actual, off=[off])[0] != "noise"


@pytest.mark.parametrize("name", WRAPPINGS)
def test_wrapping_is_named(name):
    (field,) = case({"n": 3}, {"n": 3}, WRAPPINGS[name]).fields
    assert (field.path, field.b.verdict, name in field.reasons) == ("", "noise", True)
    assert case({"n": 3}, {"n": 3}, WRAPPINGS[name], off=[name]).status == "regressed"
    assert case({"n": 4}, {"n": 4}, WRAPPINGS[name]).status == "regressed"


def test_tolerance_is_inclusive_and_decimal():
    assert verdict(0.3, 0.4, tolerance=0.1) == ("noise", ("tolerance",))
    assert verdict(0.3, 0.41, tolerance=0.1)[0] == "wrong"


@pytest.mark.parametrize("form, day", [("{} 2021", ""), ("{}., 2021", ""), ("{} 4, 2021", "-04")])
def test_a_date_may_start_with_any_month_name(form, day):
    verdicts = {
        name: verdict(f"2021-{number:02}{day}", form.format(name))[0]
        for name, number in MONTHS.items()
    }
    assert verdicts == dict.fromkeys(MONTHS, "noise")

"""The verdict on two unequal strings: noise rules, then guards, then the threshold."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from evaltui.scoring.rules import FieldRule, Kind
from evaltui.scoring.text import pipeline, similarity
from evaltui.scoring.text.align import Hunk, hunks
from evaltui.scoring.text.edges import edges_of, find_core, judge_edges
from evaltui.scoring.text.explain import Call, Stretch, explain
from evaltui.scoring.text.identifiers import compare_identifiers
from evaltui.scoring.text.letter_case import CaseJudge
from evaltui.scoring.text.names import compare_names
from evaltui.scoring.text.rewrite import TextPair
from evaltui.scoring.text.tokens import Token, solid, tokenize
from evaltui.scoring.text.whole import compare_whole
from evaltui.scoring.verdicts import (
    FORMAT_ONLY,
    GRAVITY,
    NOISE,
    UNSURE,
    WRONG,
    Finding,
    Judgement,
    Scores,
    Span,
    noise,
)

# Noise that leaves the two texts with different words, so their scores stay below 1.
ADDED_WORDS = frozenset({"neighbouring sentence", "filler words", "answer label"})
# Nothing explains these and no guard objects, so the threshold decides.
_NEED_THRESHOLD = frozenset({"spelling", "trimmed clause", "added clause"})
_SAFE_IN_CODE = frozenset({"code fence", "invisible characters", "Unicode form", "URL form"})
_INDENTED_BLOCK = re.compile(r"[:{]\r?\n[ \t]+\S")
_ZEROS = str.maketrans("123456789", "000000000")
_MAX_REASONS = 4
_MAX_EXPLAINED = 200  # after so many wrong stretches, the rest are not looked into


def judge_text(expected: str, actual: str, rule: FieldRule) -> Judgement:
    if not (rule.is_verbatim or _is_indented(expected) or _is_indented(actual)):
        return _judge(expected, actual, rule)
    judgement = _judge(expected, actual, rule)
    reasons = set(judgement.reasons) - _SAFE_IN_CODE
    if _layout(expected) == _layout(actual):
        reasons.discard("whitespace")
    if judgement.verdict is NOISE and reasons - {"Markdown"}:
        return judgement._replace(verdict=UNSURE, reasons=("format of code",))
    return judgement


def _is_indented(text: str) -> bool:
    return "\n" in text and _INDENTED_BLOCK.search(text) is not None


def _layout(code: str) -> list[str]:
    return [line.rstrip() for line in code.strip().splitlines() if not line.startswith("```")]


def _judge(expected: str, actual: str, rule: FieldRule) -> Judgement:
    quick = pipeline.typography_alone(expected, actual)
    if quick and rule.off.isdisjoint(quick):
        return noise(*quick)

    pair = TextPair(expected, actual, rule.off)
    pair.normalize(pipeline.SURFACE)
    if pair.expected == pair.actual:
        return _conclude(pair, [], [], [], rule)
    one, other = tokenize(pair.expected), tokenize(pair.actual)
    call = compare_identifiers(pair.expected, pair.actual, rule.name_words)
    if call and call[1] not in rule.off:
        findings = [Finding(*call)]
        if call[0] is not NOISE:
            places = _compare_words(pair, one, other, rule)
            findings += [
                Finding(*call, f.expected, f.actual) for f in places if f.verdict is not NOISE
            ]
        return _conclude(pair, findings, one, other, rule)

    findings = _compare_words(pair, one, other, rule)
    surface = one, other
    is_regrouped = any(finding.reason == "word boundary" for finding in findings)
    may_be_signed = "(" in expected[:2] + actual[:2]
    is_other_id = rule.is_identifier and expected.translate(_ZEROS) == actual.translate(_ZEROS)
    if (_unexplained(findings) or may_be_signed) and not (is_regrouped or is_other_id):
        before, known = len(pair.applied), _unexplained(findings)
        pair.normalize(pipeline.IDENTIFIER_SPELLING if rule.is_identifier else pipeline.SPELLING)
        if len(pair.applied) > before:
            one, other = tokenize(pair.expected), tokenize(pair.actual)
            findings = _compare_words(pair, one, other, rule)
            if _unexplained(findings) < known:  # scores follow a respelling only if it helped
                surface = one, other
    if pair.expected != pair.actual and (call := _overrule(pair, findings, rule)):
        places = [f for f in findings if f.verdict is not NOISE] or [Finding(*call)]
        findings = [Finding(*call, f.expected, f.actual) for f in places]
    return _conclude(pair, findings, *surface, rule)


def _unexplained(findings: list[Finding]) -> int:
    return sum(finding.verdict is not NOISE for finding in findings)


def _overrule(pair: TextPair, findings: list[Finding], rule: FieldRule) -> Call | None:
    """What the values say as wholes, which word by word cannot be seen."""
    call = compare_whole(pair.expected, pair.actual, rule)
    if call is None and _unexplained(findings):
        call = compare_names(pair.expected, pair.actual, rule.name_words)
    return call if call and call[1] not in rule.off else None


def _compare_words(
    pair: TextPair, one: list[Token], other: list[Token], rule: FieldRule
) -> list[Finding]:
    findings: list[Finding] = []
    added = len(pair.actual) > len(pair.expected)
    short, long = (one, other) if added else (other, one)
    texts = (pair.expected, pair.actual) if added else (pair.actual, pair.expected)
    if core := find_core(short, long):
        edges = edges_of(texts[1], long, *core)
        if calls := judge_edges(edges, long[core[0] : core[1]], *texts, added, rule):
            for edge, (verdict, reason) in zip(edges, calls, strict=True):
                if reason in rule.off:
                    verdict, reason = UNSURE, "added clause" if added else "trimmed clause"
                span = _span(edge.tokens)
                findings.append(
                    Finding(verdict, reason, *((None, span) if added else (span, None)))
                )
            kept = [index for index, token in enumerate(short) if token.kind != "soft"]
            short, long = short[kept[0] : kept[-1] + 1], long[core[0] : core[1]]
            one, other = (short, long) if added else (long, short)
    inner = _with_moved_hyphens(list(_differences(pair, one, other, rule)))
    findings += inner
    real = [finding for finding in inner if finding.verdict is WRONG]
    if real and len(one) < 500 and _keys(one) == _keys(other) and real[0].reason not in _IN_PLACE:
        return [f._replace(reason="roles swapped") if f in real else f for f in findings]
    return findings


_IN_PLACE = ("unit", "letter case")


def _with_moved_hyphens(findings: list[Finding]) -> list[Finding]:
    """A hyphen that moves to the next gap regroups the words: twenty four-metre piles."""
    hyphens = [f for f in findings if f.reason == "hyphenation" and not (f.expected and f.actual)]
    moved = set()
    for first, second in pairwise(hyphens):
        here, there = first.expected or first.actual, second.expected or second.actual
        if (
            here
            and there
            and bool(first.expected) != bool(second.expected)
            and there[0] - here[0] < 12
        ):
            moved |= {first, second}
    return [
        f._replace(verdict=UNSURE, reason="word boundary") if f in moved else f for f in findings
    ]


def _keys(tokens: list[Token]) -> Counter[str]:
    return Counter(token.key for token in solid(tokens))


def _differences(
    pair: TextPair, one: list[Token], other: list[Token], rule: FieldRule
) -> Iterator[Finding]:
    case_judge: CaseJudge | None = None
    stretches = _merged(hunks([t.key for t in one], [t.key for t in other]), one, other)
    i = j = wrong = 0
    for hunk in (*stretches, Hunk(len(one), len(one), len(other), len(other))):
        spaced = False
        for n, (x, y) in enumerate(
            zip(one[i : hunk.left_start], other[j : hunk.right_start], strict=True)
        ):
            if x.text != y.text:
                case_judge = case_judge or CaseJudge(pair.expected, pair.actual, rule)
                yield Finding(*case_judge.judge(x, y), _span([x]), _span([y]))
            if n and x.start - one[i + n - 1].end != y.start - other[j + n - 1].end:
                spaced = True
                if rule.is_identifier or not rule.off.isdisjoint(("spacing", "whitespace")):
                    yield Finding(UNSURE, "separators", _span([x]), _span([y]))
        if spaced:
            yield Finding(NOISE, "spacing")
        i, j = hunk.left_end, hunk.right_end
        left, right = one[hunk.left_start : i], other[hunk.right_start : j]
        if left or right:
            before = one[max(0, hunk.left_start - 12) : hunk.left_start]
            stretch = Stretch(left, right, before, one[i] if i < len(one) else None)
            calls = explain(stretch, rule) if wrong < _MAX_EXPLAINED else [(WRONG, "word replaced")]
            for call in calls:
                wrong += call[0] is WRONG
                yield Finding(*call, _span(solid(left) or left), _span(solid(right) or right))


def _merged(found: list[Hunk], one: list[Token], other: list[Token]) -> list[Hunk]:
    """Join stretches that only harmless punctuation keeps apart."""
    merged: list[Hunk] = []
    for hunk in found:
        last = merged[-1] if merged else None
        if last and not (
            solid(one[last.left_end : hunk.left_start])
            or solid(other[last.right_end : hunk.right_start])
        ):
            merged[-1] = Hunk(last.left_start, hunk.left_end, last.right_start, hunk.right_end)
        else:
            merged.append(hunk)
    return merged


def _span(tokens: list[Token]) -> Span | None:
    return (tokens[0].start, tokens[-1].end) if tokens else None


def _conclude(
    pair: TextPair, findings: list[Finding], one: list[Token], other: list[Token], rule: FieldRule
) -> Judgement:
    verdict = max((f.verdict for f in findings), key=GRAVITY.__getitem__, default=NOISE)
    reasons = [finding.reason for finding in findings if finding.verdict is verdict]
    if verdict is NOISE:
        reasons = pair.reasons + reasons
        if not reasons:  # no rule took the difference, so one that was switched off must have
            verdict, reasons = UNSURE, ["separators"]
    scores = FORMAT_ONLY
    if verdict is not NOISE or not ADDED_WORDS.isdisjoint(reasons):
        all_or_nothing = rule.kind is Kind.STRICT
        f1 = float(verdict is NOISE) if all_or_nothing else similarity.overlap(one, other)
        scores = Scores(0.0, f1, similarity.fuzzy(one, other))
    if (
        verdict is UNSURE
        and scores.fuzzy < rule.threshold
        and _NEED_THRESHOLD.intersection(reasons)
    ):
        verdict, reasons = WRONG, ["under threshold"]
    return Judgement(
        verdict,
        tuple(dict.fromkeys(reasons))[: None if verdict is NOISE else _MAX_REASONS],
        scores,
        tuple(findings),
        tuple(pair.applied),
        coarse=max(len(pair.expected), len(pair.actual)) > similarity.RATIOS_UP_TO,
    )

"""What one check's ground truth looks like: the kind and the settings of each of its fields."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from hashlib import sha256
from itertools import islice
from sys import intern
from typing import Any, NamedTuple

from evaltui.model.alternatives import ANY, answers, is_any
from evaltui.model.decode import OPENING, unquote_truth
from evaltui.model.paths import child
from evaltui.model.reasons import Trait
from evaltui.model.values import ABSENT, CONTAINERS, Json, identity
from evaltui.rules.built_in import BUILT_IN
from evaltui.rules.field import (
    COMPARE_TIMEOUT,
    THRESHOLDS,
    Extraction,
    FieldSettings,
    Kind,
    Vocabulary,
)
from evaltui.rules.meaning.overall import LONGEST_LABEL
from evaltui.rules.patterns import regex
from evaltui.rules.rule import RuleSet
from evaltui.rules.shape.messages import JSON_IN_A_STRING, literal_keys
from evaltui.rules.shape.order import has_recurring_items, is_always_sorted

_CUMULATIVE_SETTINGS = ("same", "empty", "allow")
_LIST_SETTINGS = ("ordered", "match_key")
_LENIENT_SETTINGS = ("kind", "extract", "contains")  # with one, the config says how text is judged

_IDENTIFIER_NAMES = frozenset(
    """id ids identifier uuid guid doi isbn issn orcid pmid sku iban bic swift vin hash sha
    checksum zip zipcode postcode postal serial code codes number no nr account version plate
    ean upc gtin""".split()
)
_VERBATIM_NAMES = frozenset(
    """sql regex regexp command cmd snippet script password secret token path filename filepath
    smiles expression variable function env flag yaml""".split()
)
_PASSAGE_NAMES = frozenset(
    """evidence quote quotes passage abstract description summary statement excerpt sentence
    paragraph context clause rationale explanation""".split()
)
_ANSWER_NAMES = frozenset(
    "answer response reply output completion prediction solution choice".split()
)
# The beginnings of names for a quoted passage, for cases whose source is not known.
_QUOTATION_STEMS = tuple(
    """eviden quot passage excerpt extract extrait snippet span cita abstract sentence paragraph
    context clause text beleg zitat auszug preuve trecho цитат 证据 引用 原文""".split()
)
_TITLE_NAMES = frozenset("title headline heading name address affiliation affiliations".split())
_SENTENCE_END = regex(r"""[.!?。！？؟।]["'”’»」)]?\s*$""")
# NCT01234567: one run of letters and at least three digits, which is neither a date nor a measure.
_IDENTIFIER_SHAPE = regex(
    r"""(?x) (?! \d{4}-\d\d-\d\dT | \d\d?-[A-Za-z]{3}-\d | [\d.,]+[A-Za-z]{1,3}$ )
    (?=.*[A-Za-z]) (?=(?:\D*\d){3}) [\w./:#-]{6,80}"""
)

# Kinds are inferred from this many expected values, so a large check is not read twice.
SAMPLE_CASES = 100
MAX_LABELS = 20
_LABEL_TYPES = (str, int, bool)
_MAX_SHAPES = 256
_SAMPLED_TYPES = (str, bool, int, float)
_PLAIN_LEAVES = frozenset({str, int, float, type(None)})

# The keys that lead to a field, with None for a list's items. A pattern takes a key "*" for those.
Route = tuple[str | None, ...]


@dataclass(frozen=True, slots=True)
class PathSettings:
    """One [[rule]] table. Later ones win over earlier ones."""

    path: str
    check: str = "*"
    settings: dict[str, Any] = field(default_factory=dict)
    where: str = ""

    def says_the_same(self, other: "PathSettings") -> bool:
        """Return whether the two tables are equal but for their lines."""
        return repr(replace(self, where="")) == repr(replace(other, where=""))

    def covers_check(self, check: str) -> bool:
        """Return whether the table applies to a check."""
        return _glob(self.check, check)

    def covers(self, check: str, pattern: str, *, exactly: bool = False) -> bool:
        """Return whether the table applies to a field. `*` is one step and `**` any number.

        Unless `exactly`, a container's path covers what is inside it.
        """
        wanted = self.path.split("/")[1:] + ([] if exactly else ["**"])
        return self.covers_check(check) and _match(wanted, pattern.split("/")[1:])


class FieldSchema:
    """One path pattern, such as /authors/*/name, settled by the values that the sample has there.

    A path that the sample lacks gets its schema when it is first met, and nothing changes one.
    """

    def __init__(
        self,
        check_schema: "CheckSchema",
        pattern: str,
        name: str,
        values: Sequence[Json] = (),
        *,
        is_literal: bool = False,
        route: Route = (),
    ) -> None:
        self.is_literal, self.route = is_literal, route
        self.check_schema = check_schema
        self.pattern = pattern
        self.name = name
        self.is_sampled = bool(values)
        if any(type(value) is dict and ANY in value for value in values):
            values = [answer for value in values for answer in answers(value)]
        telling = (value for value in values if type(value) in _SAMPLED_TYPES and value != "")
        self.samples = tuple(islice(telling, SAMPLE_CASES))
        texts = [text for text in self.samples if type(text) is str and OPENING.match(text)]
        quoted = [inner for inner in map(unquote_truth, texts) if inner is not ABSENT]
        self.holds_json = bool(quoted)
        members: dict[str, list[Json]] = defaultdict(list)
        lists: list[list[Json]] = []
        shapes: dict[tuple[str, ...], dict[str, Json]] = {}
        for value in (*values, *quoted):
            if type(value) is dict:
                shapes.setdefault(tuple(value), value)
                for key, member in value.items():
                    members[key].append(member)
            elif type(value) is list:
                lists.append(value)
        self._lists = lists[:SAMPLE_CASES]
        calls = (literal_keys(one, is_item=pattern.endswith("/*")) for one in shapes.values())
        literal = set[str]().union(*calls)
        self.keys = {
            key: self._inner(key, own, is_literal=key in literal) for key, own in members.items()
        }
        items = [item for own in lists for item in own]
        self._item = self._inner(None, items) if items else None
        self.shapes: dict[tuple[object, ...], _ObjectShape] = {}

    def _inner(
        self, key: str | None, values: Sequence[Json] = (), *, is_literal: bool = False
    ) -> "FieldSchema":
        """Return a new schema for a key or, given None, for the items."""
        return FieldSchema(
            self.check_schema,
            child(self.pattern, "*" if key is None else key),
            self.name if key is None else key,
            values,
            is_literal=is_literal or self.is_literal,
            route=(*self.route, key),
        )

    def key(self, name: str) -> "FieldSchema":
        """Return the schema of one of this object's keys."""
        if name not in self.keys:
            self.keys[name] = self._inner(name)
        return self.keys[name]

    @property
    def item(self) -> "FieldSchema":
        """Return the schema of this list's items."""
        if self._item is None:
            self._item = self._inner(None)
        return self._item

    @cached_property
    def settings(self) -> FieldSettings:
        """Return the field's settings, from the config and the sample."""
        return self._infer(self.samples)

    def settings_for(self, expected: Json) -> FieldSettings:
        """Return the settings. A field that the sample did not fill goes by the value at hand."""
        if self.samples or type(expected) not in _SAMPLED_TYPES or expected == "":
            return self.settings
        return self._infer([expected])

    @cached_property
    def is_configured(self) -> bool:
        """Return whether any [[rule]] table covers the field."""
        owner = self.check_schema
        return any(table.covers(owner.check, self.pattern) for table in owner.path_settings)

    @cached_property
    def reads_json(self) -> bool:
        """Return whether a string here may be taken for the list or object that it spells."""
        settings = self.settings
        return settings.rules.is_on(JSON_IN_A_STRING.reason) and not settings.is_verbatim

    def unquoted(self, expected: Json) -> Json:
        """Return the list or object in an expected string, or ABSENT."""
        return unquote_truth(expected) if self.reads_json else ABSENT

    def _infer(self, samples: Sequence[Json]) -> FieldSettings:
        owner = self.check_schema
        configured = configured_for(owner.path_settings, owner.check, self.pattern)
        return infer_settings(
            self.name,
            samples,
            configured,
            owner.rules,
            is_whole_output=not self.pattern,
            is_literal=self.is_literal,
            lists=self._lists,
        )

    @property
    def is_sole(self) -> bool:
        """Return whether the field is the answer, or the only key of the output."""
        keys = (one for one in self.check_schema.root.keys.values() if one.is_sampled)
        return self.settings.is_answer or list(islice(keys, 2)) == [self]

    @cached_property
    def may_be_label(self) -> bool:
        """Return whether the sample has few values here: short texts, or small whole numbers."""
        return 0 < len(set(self.samples)) <= MAX_LABELS and all(
            len(value) <= LONGEST_LABEL
            if type(value) is str
            else type(value) in _LABEL_TYPES and -1 <= value <= MAX_LABELS
            for value in self.samples
        )

    @property
    def is_in_truth(self) -> bool:
        """Return whether any expected value of the check has this path."""
        return self.is_sampled or self.pattern in self.check_schema.truth_paths

    @property
    def has_keys_in_truth(self) -> bool:
        """Return whether any expected value has an object with keys here."""
        return self.check_schema.truth_paths.get(self.pattern, False)

    def walk(self) -> Iterator["FieldSchema"]:
        """Yield this schema, and each one inside it that has been met."""
        yield self
        for schema in self.keys.values():
            yield from schema.walk()
        if self._item:
            yield from self._item.walk()


class CheckSchema:
    """The fields of one check, settled once from the first values that `truths` gives."""

    def __init__(
        self,
        check: str,
        truths: Callable[[], Iterable[Json]],
        path_settings: Sequence[PathSettings] = (),
        rules: RuleSet = BUILT_IN,
    ) -> None:
        self.check, self._truths = check, truths
        self.path_settings, self.rules = path_settings, rules
        self._covered: dict[str, list[int]] = {}
        self._sample = list(islice(truths(), SAMPLE_CASES))
        tables = [
            (index, table.path, table.settings)
            for index, table in enumerate(path_settings)
            if table.covers_check(check)
        ]
        # Two schemas with one digest score alike, but for what they ask of `truth_paths`.
        self.digest = sha256(identity((check, self._sample, repr(tables)))).digest()

    @cached_property
    def root(self) -> FieldSchema:
        """Return the whole value's schema. Many runs share one, so the others are never built."""
        return FieldSchema(self, "", "", self._sample)

    @cached_property
    def truth_paths(self) -> dict[str, bool]:
        """Map each pattern of all the truth to whether it has keys. Few runs need it read."""
        paths: dict[str, bool] = {}
        for value in self._truths():
            _add_paths(value, "", paths)
        return paths

    @cached_property
    def paths_digest(self) -> bytes:
        """Return a digest of `truth_paths`."""
        return sha256(identity(sorted(self.truth_paths.items()))).digest()

    @property
    def has_read_all_truth(self) -> bool:
        """Return whether some case so far has needed `truth_paths`."""
        return "truth_paths" in vars(self)

    def settings_met(self, expected: Json, scored: Iterable[FieldSchema]) -> frozenset[int]:
        """Return the indexes of the tables that cover a field of the sample, or of this case."""
        in_sample, others = self._tables_by_use
        if not others:
            return in_sample
        patterns = {field.pattern: False for field in scored}
        _add_paths(expected, "", patterns)
        return in_sample.union(*(self._covering(pattern) for pattern in patterns))

    @cached_property
    def _tables_by_use(self) -> tuple[frozenset[int], frozenset[int]]:
        """The check's tables that cover a field of the sample, and those that do not."""
        sampled = (field for field in self.root.walk() if field.is_sampled or field is self.root)
        used = frozenset[int]().union(*(self._covering(field.pattern) for field in sampled))
        own = (n for n, table in enumerate(self.path_settings) if table.covers_check(self.check))
        return used, frozenset(own) - used

    def _covering(self, pattern: str) -> list[int]:
        if pattern not in self._covered:
            tables = enumerate(self.path_settings)
            self._covered[pattern] = [n for n, one in tables if one.covers(self.check, pattern)]
        return self._covered[pattern]


class Leaves(NamedTuple):
    """The scored leaves of one expected value."""

    patterns: list[str]
    booleans: list[tuple[str, bool]]  # each after its pattern
    labels: list[tuple[str, str]]  # likewise
    choices: list[str]  # the pattern of each `$any`, whose own leaves are left out


class _ObjectShape(NamedTuple):
    """What the keys and types of one object say about its leaves."""

    patterns: list[str]
    booleans: list[tuple[str, str]]  # key and pattern
    labels: list[tuple[str, str]]
    containers: list[tuple[str, FieldSchema]]


def configured_for(tables: Sequence[PathSettings], check: str, pattern: str) -> dict[str, Any]:
    """Return what the tables set for one field. `same`, `empty` and `allow` add up."""
    settings: dict[str, Any] = {}
    for table in tables:
        if table.covers(check, pattern):
            exact = table.covers(check, pattern, exactly=True)
            for key, value in table.settings.items():
                if key in _CUMULATIVE_SETTINGS:
                    settings[key] = [*settings.get(key, ()), *value]
                elif exact or key not in _LIST_SETTINGS:
                    settings[key] = value
    return settings


def name_words(name: str) -> list[str]:
    """Return the words of a key in lower case: `trialID` gives `["trial", "id"]`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower())


def infer_settings(
    name: str,
    samples: Sequence[Json],
    configured: dict[str, Any],
    rules: RuleSet = BUILT_IN,
    *,
    is_whole_output: bool = False,
    is_literal: bool = False,
    lists: Sequence[list[Json]] = (),
) -> FieldSettings:
    """Return a field's settings: those configured, and the rest from its name and values."""
    spelled = name_words(name)
    words = frozenset(spelled)
    head = frozenset(spelled[-1:])  # an account_balance is a balance, not an account
    texts = [value for value in samples if isinstance(value, str) and value]
    identifier = bool(texts) and _is_identifier(head, texts)
    kind = Kind(configured.get("kind") or _infer_kind(words, texts, samples, identifier))
    same, empty = configured.get("same", ()), configured.get("empty", ())
    is_answer = is_whole_output or bool(head & _ANSWER_NAMES)
    is_named_quotation = not is_answer and any(w.startswith(_QUOTATION_STEMS) for w in words)
    unfit = []
    if kind is Kind.STRICT:
        unfit.append(Trait.OFF_IF_STRICT)
        if "kind" in configured:
            unfit.append(Trait.OFF_IF_DECLARED_STRICT)
    return FieldSettings(
        rules=rules.without(configured.get("off", ()), unfit),
        kind=kind,
        threshold=configured.get("threshold", THRESHOLDS[kind]),
        name_words=words,
        tolerance=configured.get("tolerance", 0.0),
        ordered=configured.get("ordered"),
        match_key=configured.get("match_key"),
        ignore=configured.get("ignore"),
        prevalence=configured.get("prevalence"),
        compare=configured.get("compare", ""),
        compare_timeout=configured.get("compare_timeout", COMPARE_TIMEOUT),
        extract=_extraction(configured.get("extract")),
        contains=configured.get("contains", False),
        is_identifier=identifier and kind is Kind.STRICT,
        is_verbatim="kind" not in configured and _is_verbatim(spelled, identifier),
        is_answer=is_answer,
        is_literal=is_literal and configured.keys().isdisjoint(_LENIENT_SETTINGS),
        is_quotation=is_named_quotation or configured.get("kind") == Kind.PASSAGE,
        is_always_sorted=bool(lists) and is_always_sorted(lists),
        has_recurring_items=bool(lists) and has_recurring_items(lists),
        labels=_labels(texts),
        vocabulary=Vocabulary(same, empty) if same or empty else None,
        allowed=frozenset(configured.get("allow", ())),
    )


def is_prose(text: str) -> bool:
    """Return whether the text is long, or reads as a sentence."""
    if len(text) > 150:
        return True
    long_enough = len(text.split()) >= 4 or (len(text) >= 8 and text.rstrip()[-1:] in "。！？")
    return long_enough and _SENTENCE_END.search(text) is not None


def collect_leaves(value: Json, schema: FieldSchema, leaves: Leaves) -> None:
    """Add an expected value's scored leaves to `leaves`. It runs for every case."""
    if type(value) is dict and value:
        if ANY in value and is_any(value):
            leaves.choices.append(schema.pattern)
            return
        signature = (*value, *map(type, value.values()))
        known = schema.shapes.get(signature) or _learn_shape(value, schema, signature)
        leaves.patterns.extend(known.patterns)
        for name, pattern in known.booleans:
            leaves.booleans.append((pattern, value[name]))
        for name, pattern in known.labels:
            _add_label(pattern, value[name], leaves)
        for name, inner in known.containers:
            collect_leaves(value[name], inner, leaves)
    elif type(value) is list and value:
        inner = schema.item
        is_plain = type(value[0]) is not dict and _PLAIN_LEAVES.issuperset(map(type, value))
        if inner.holds_json or not is_plain:
            for item in value:
                collect_leaves(item, inner, leaves)
        elif not inner.settings.ignore:
            leaves.patterns.extend([inner.pattern] * len(value))
    elif schema.holds_json and (quoted := schema.unquoted(value)) is not ABSENT:
        collect_leaves(quoted, schema, leaves)
    elif not schema.settings.ignore:
        leaves.patterns.append(schema.pattern)
        if type(value) is bool:
            leaves.booleans.append((schema.pattern, value))
        if schema.may_be_label and type(value) in _LABEL_TYPES:
            _add_label(schema.pattern, value, leaves)


def _glob(wanted: str, name: str) -> bool:
    # Only * is special: keys hold brackets and question marks.
    return fnmatchcase(name, re.sub(r"[\[?]", r"[\g<0>]", wanted))


def _match(wanted: Sequence[str], steps: Sequence[str]) -> bool:
    if not wanted:
        return not steps
    if wanted[0] == "**":
        return any(_match(wanted[1:], steps[skip:]) for skip in range(len(steps) + 1))
    return bool(steps) and _glob(wanted[0], steps[0]) and _match(wanted[1:], steps[1:])


def _extraction(given: Extraction | str | None) -> Extraction | None:
    """The config's reader gives one that knows its line."""
    return Extraction(given) if isinstance(given, str) else given


def _is_verbatim(words: list[str], identifier: bool) -> bool:
    return bool(_VERBATIM_NAMES.intersection(words[-1:])) or (words == ["code"] and not identifier)


def _most(flags: Sequence[object]) -> bool:
    return 2 * sum(map(bool, flags)) > len(flags)


def _is_identifier(words: frozenset[str], texts: Sequence[str]) -> bool:
    if words & _IDENTIFIER_NAMES:
        return _most([len(text) <= 80 and len(text.split()) <= 8 for text in texts])
    return _most([len(text) <= 80 and _IDENTIFIER_SHAPE.fullmatch(text) for text in texts])


def _infer_kind(
    words: frozenset[str], texts: Sequence[str], samples: Sequence[Json], identifier: bool
) -> Kind:
    if identifier or (not texts and any(type(v) in (bool, int, float) for v in samples)):
        return Kind.STRICT
    if words & _PASSAGE_NAMES:
        return Kind.PASSAGE
    if not texts:
        return Kind.METADATA
    if not words & _TITLE_NAMES and _most([is_prose(text) for text in texts]):
        return Kind.PASSAGE
    return Kind.STRICT if _is_enum(texts) else Kind.METADATA


def _labels(texts: Sequence[str]) -> frozenset[str]:
    distinct = frozenset(text.casefold() for text in texts)
    is_repeated = len(texts) >= 6 and len(distinct) <= min(20, len(texts) // 2)
    are_names = all(len(text) <= LONGEST_LABEL and text[0].isalpha() for text in distinct)
    return distinct if is_repeated and are_names else frozenset()


def _is_enum(texts: Sequence[str]) -> bool:
    if all(re.fullmatch(r"[A-Za-z]+(?:_[A-Za-z]+)+|[A-Z]{2,}", text) for text in texts):
        return True
    repeated = len(texts) >= 6 and len(set(texts)) <= min(12, len(texts) // 2)
    return repeated and all(re.fullmatch(r"[\w-]{1,24}", text) for text in texts)


def _add_paths(value: Json, pattern: str, paths: dict[str, bool]) -> None:
    paths.setdefault(pattern, False)
    if is_any(value):
        for answer in value[ANY]:
            _add_paths(answer, pattern, paths)
    elif type(value) is dict:
        for key, member in value.items():
            paths[pattern] = True
            _add_paths(member, child(pattern, key), paths)
    elif type(value) is list:
        for item in value:
            _add_paths(item, pattern + "/*", paths)
    elif (inner := unquote_truth(value)) is not ABSENT:
        _add_paths(inner, pattern, paths)


def _add_label(pattern: str, value: str | int, leaves: Leaves) -> None:
    if value != "":
        text = value if isinstance(value, str) else str(value).lower()  # as JSON spells it
        leaves.labels.append((pattern, intern(text)))


def _learn_shape(
    value: dict[str, Json], schema: FieldSchema, signature: tuple[object, ...]
) -> _ObjectShape:
    known = _ObjectShape([], [], [], [])
    for name, item in value.items():
        inner = schema.key(name)
        if type(item) in CONTAINERS or inner.holds_json:
            known.containers.append((name, inner))
        elif not inner.settings.ignore:
            known.patterns.append(inner.pattern)
            if type(item) is bool:
                known.booleans.append((name, inner.pattern))
            if inner.may_be_label and type(item) in _LABEL_TYPES:
                known.labels.append((name, inner.pattern))
    if len(schema.shapes) < _MAX_SHAPES:
        schema.shapes[signature] = known
    return known

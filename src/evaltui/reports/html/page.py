"""Draws the document as one self-contained page. Jinja escapes every value."""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from evaltui.comparison.results import CaseResult, FieldChange, Status
from evaltui.model.display import count, segments, shorten, visible_lines
from evaltui.model.limits import MEGABYTE
from evaltui.model.records import CaseKey, natural_order
from evaltui.model.values import digest
from evaltui.views import truncation
from evaltui.views.causes import CauseView
from evaltui.views.document import CaseEntry, Document
from evaltui.views.overview import OverviewRow
from evaltui.views.phrases import SCORES_EXPLAINED, interval
from evaltui.views.table import Holds, Tone

WHOLE_CASES = 1_000
WHOLE_BYTES = 16 * MEGABYTE
LISTED_CASES = 3_000  # and every error; with many more, a browser is slow to open the page
_LISTED_CAUSES = 2_000
_CAUSES_ON_SHOW = 12
_OPEN_CASES = 5
_OPEN_FIELDS = 12  # a case with more would push the list out of sight


def render(document: Document) -> Iterator[bytes]:
    """Yield the page in pieces."""
    environment = page_environment()
    environment.globals["words"] = document.words
    page = _Plan(document, environment.get_template("case.html.jinja"))
    pieces = environment.get_template("page.html.jinja").generate(
        document=document, page=page, style=asset("page.css"), script=asset("page.js")
    )
    return (piece.encode() for piece in pieces)


class _Link(NamedTuple):
    anchor: str
    text: str


class _Plan:
    """Which cases and causes are on the page, and where each link leads."""

    def __init__(self, document: Document, case_template: Template) -> None:
        self._document, self._template = document, case_template
        cases = _cases_to_list(document)
        in_turns = [cases[index] for index in truncation.in_turns(cases)]
        in_turns.sort(key=document.is_chance)
        self._open = {
            case.key
            for case in cases[:_OPEN_CASES]
            if document.only
            or (len(case.result.moved_fields) <= _OPEN_FIELDS and not document.is_chance(case))
        }
        self._whole: dict[CaseKey, Markup] = {}
        self._field_anchors: dict[int, str] = {}
        size = 0
        for case in in_turns[:WHOLE_CASES]:
            if size > WHOLE_BYTES:
                break
            self._whole[case.key] = self._draw(case, is_whole=True)
            self._field_anchors |= _field_anchors(case.result)
            size += len(self._whole[case.key])
        self._listed = {case.key for case in in_turns[:LISTED_CASES]}
        self._listed |= {case.key for case in cases if case.status is Status.ERROR}
        self.cases = [case for case in cases if case.key in self._listed]
        self.failed_in_both = [case for case in cases if _failed_in_both(case.result)]
        self.listed_failures = [case for case in self.failed_in_both if case.key in self._listed]
        self.without_values = [case for case in self.cases if case.key not in self._whole]
        self.unlisted = [case for case in cases if case.key not in self._listed]
        self.causes, self.unlisted_causes = truncation.split(document.causes, _LISTED_CAUSES)
        self.chance_causes = document.chance_causes[:_LISTED_CAUSES]
        self.main_causes, self.small_causes = truncation.split(self.causes, _CAUSES_ON_SHOW)

    def _draw(self, case: CaseEntry, *, is_whole: bool) -> Markup:
        shown = case.side_by_side() if is_whole else None
        anchors = _field_anchors(shown.result) if shown else {}
        is_open = is_whole and case.key in self._open
        return Markup(
            self._template.render(case=case, shown=shown, anchors=anchors, is_open=is_open)
        )

    def drawn(self, case: CaseEntry) -> Markup:
        return self._whole.get(case.key) or self._draw(case, is_whole=False)

    @property
    def statuses(self) -> list[tuple[Status, int]]:
        found = Counter(case.status for case in self.cases)
        return [(status, found[status]) for status in Status if found[status]]

    @property
    def absent_ids(self) -> dict[str, dict[str, list[str]]]:
        """Return the ids that the page lacks, by status and check, so that a search can say why."""
        ids: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for key, case in self._document.comparison.cases.items():
            if key not in self._listed:
                word = self._document.words.statuses[case.status]
                ids[word][visible_lines(key.check)].append(visible_lines(key.case))
        return ids

    def _link(self, key: CaseKey, fields: Sequence[FieldChange] = ()) -> _Link:
        at_field = self._field_anchors.get(id(fields[0])) if fields else None
        text = key.shown if len(self._document.checks) > 1 else key.case
        return _Link(at_field or _case_anchor(key), text)

    def links_to(self, keys: Sequence[CaseKey]) -> list[_Link]:
        return [self._link(key) for key in sorted(keys, key=natural_order) if key in self._listed]

    def links_of(self, view: CauseView) -> list[_Link]:
        members = view.cause.members
        keys = sorted(members.keys() & self._listed, key=natural_order)
        return [self._link(key, members[key]) for key in keys]

    def causes_behind(self, row: OverviewRow) -> list[CauseView]:
        listed = {*self.causes, *self.chance_causes}
        return [one for one in self._document.causes_behind(row) if one in listed]


def _failed_in_both(case: CaseResult) -> bool:
    return bool(case.a and case.a.failure and case.b and case.b.failure)


def _cases_to_list(document: Document) -> list[CaseEntry]:
    """Return the document's cases, then those that it leaves out as failed in both runs."""
    cases = document.worst_first
    if document.only:
        return cases
    keys = {case.key for case in cases}
    failed = filter(_failed_in_both, document.comparison.cases.values())
    others = sorted((case for case in failed if case.key not in keys), key=lambda c: c.severity)
    return [*cases, *map(document.entry, others)]


# Anchors are made of names, so that a link outlives the page that it was copied from.


def _quoted(text: str, safe: str = "") -> str:
    return quote(text, safe=safe, errors="surrogatepass")


def _case_anchor(key: CaseKey) -> str:
    """Return `ethics/ms-003`."""
    return f"{_quoted(key.check)}/{_quoted(key.case)}"


def _field_anchors(case: CaseResult) -> dict[int, str]:
    """Return `ethics/ms-003:/committee` by the `id()` of each field, as two extras may be equal."""
    seen: Counter[str] = Counter()
    anchors = {}
    # An extra goes by its path in the output, which an expected field may have too.
    for field in sorted(case.fields, key=lambda field: field.is_extra):
        seen[field.path] += 1
        nth = f":{seen[field.path]}" if seen[field.path] > 1 else ""
        anchors[id(field)] = f"{_case_anchor(case.key)}:{_quoted(field.path, '/')}{nth}"
    return anchors


def _hashed_anchor(kind: str, *names: str) -> str:
    return f"{kind}-{digest(_quoted(repr(names)).encode())[:10]}"


def _cause_anchor(view: CauseView) -> str:
    cause = view.cause
    return _hashed_anchor("cause", cause.pattern, cause.status, *sorted(cause.reason.split(", ")))


def _row_anchor(row: OverviewRow) -> str:
    return _hashed_anchor("moved", repr((row.metric.check, row.metric.path, row.metric.grade)))


def _visible(value: object) -> object:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return visible_lines(str(value)) if is_text else value


def asset(name: str) -> tuple[Markup, Markup]:
    """Return a file's text, and the hash by which the page's security policy allows it."""
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Markup(text), Markup(f"'sha256-{digest}'")


def page_environment() -> Environment:
    """Return Jinja's settings, under which every value is escaped."""
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        Holds=Holds,
        Tone=Tone,
        SCORES_EXPLAINED=SCORES_EXPLAINED,
        by_status=truncation.by_status,
        case_anchor=_case_anchor,
        cause_anchor=_cause_anchor,
        row_anchor=_row_anchor,
        count=count,
        id=id,
        interval=interval,
        segments=segments,
        shorten=shorten,
        zip=zip,
    )
    return environment

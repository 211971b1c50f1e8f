"""Dates and times of day, which are respelled the ISO way and on the 24-hour clock."""

import re
from datetime import date, datetime

from evaltui.model.reasons import NOISE, UNSURE, WRONG, Trait
from evaltui.rules import stages
from evaltui.rules.language.figures import (
    HANZI,
    ISO_DATE,
    MONTHS,
    RANGE_WORDS,
    ROMAN,
    from_hanzi,
    is_compact_date,
    iso_date,
    possible_days,
)
from evaltui.rules.language.local_spellings import Name, calendar_name, measure_meanings
from evaltui.rules.language.scripts import UNSPACED
from evaltui.rules.patterns import Match, any_of, regex
from evaltui.rules.rule import Check, Example, Rewrite, Rule, Turn, has_word
from evaltui.rules.stages import Texts

# Any word, which is then looked up: trying a thousand names at each place is slow. So is compiling
# a wide range of characters to match in any case.
_MONTH = rf"(?P<m>(?-i:[^\W\d_{UNSPACED}]|[\u0900-\u0963\u0980-\u0d63]){{2,20}}+)\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|º|°|\.)?"
_YEAR = r"(?P<y>[12]\d{3})(?![\d]|[.,]\d)(?: ?(?:г\.|года|r\.))?"
_START = r"(?<![\d.,/:])(?<![A-Za-z\d]-)(?<![A-Za-z])"
_HAS_YEAR = r"[12]\d{3}"
_LINK = rf"(?: ?- ?|{RANGE_WORDS})"
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?"
_TIMES = rf"(?<![\d:.])(?P<times>{_TIME}(?:{_LINK}{_TIME})?)(?!\d)"
# "15.30 h", "15 h" or "ore 15:30", once the units are respelled.
_LOOSE_TIME = regex(r"(?:(?P<word>[^\W\d]+)\.? )?(\d\d?)(?:[.:](\d\d))?(?P<hours> ?h\.?)?")
_STRAY = 2  # hours. People say "10 in the evening", though CLDR ends the evening at nine.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}

# 2021, 2021-03, 2021-03-04 or 2021-03-04 14:30
_PARTIAL_DATE = regex(r"[12]\d{3}(?:-\d\d(?:-\d\d(?: \d\d:.*)?)?)?")


def _spelled(match: Match) -> str:
    parts = match.groupdict()
    name = parts["m"].lower()
    month = int(name) if name.isdecimal() else (ROMAN if "roman" in parts else MONTHS).get(name, 0)
    iso = iso_date(int(parts["y"]), month, int(parts.get("d") or 1))
    if iso is None:
        return match[0]
    return _apart(iso if parts.get("d") else iso[:7], match)


def _apart(day: str, match: Match) -> str:
    """Keep a date from running into the time after it, as in 2021年3月4日15:00."""
    return f"{day} " if match.string[match.end() : match.end() + 1].isalnum() else day


def _if_unambiguous(match: Match) -> str:
    days = possible_days(match[0])
    return days.pop() if len(days) == 1 else match[0]


def _without_weekday(match: Match) -> str:
    """Drop the weekday before or after a date, if it is that date's."""
    parts = match.groupdict()
    before, after = parts.get("before") or "", parts.get("after") or ""
    name = calendar_name(before or after, "weekday", at_end=bool(before))
    iso = iso_date(*map(int, match["date"].split("-")))
    if not (name and iso and name.sure_value("weekday") == str(date.fromisoformat(iso).weekday())):
        return match[0]
    if parts.get("opening") and after != name.text:
        return match[0]
    rest = after.removeprefix(name.text)
    return before.removesuffix(name.text) + (f"{iso} {rest}" if rest else _apart(iso, match))


def _month_number(name: str) -> int:
    return int(name) if name.isdecimal() else MONTHS.get(name.lower(), 0)


def _spelled_range(match: Match) -> str:
    """Spell out both ends of a range. Each takes from the other what it leaves out."""
    parts = match.groupdict()
    ends = []
    for own, other in ("12", "21"):
        year, month, day = (parts.get(part + own) or parts.get(part + other) for part in "ymd")
        ends.append(iso_date(int(year or 0), _month_number(month or ""), int(day or 1)))
    first, last = ends
    if not (first and last and first < last):
        return match[0]
    return f"{first} to {last}" if "d1" in parts else f"{first[:7]} to {last[:7]}"


def _range(first: str, last: str, *, needs: str, example: tuple[str, str]) -> Rewrite:
    """Return a rewrite for two patterns that each name some of the groups y, m and d.

    `needs` is what must follow the dash. It spares compiling the pattern, which is slow.
    """
    first, last = (re.sub(r"<([ymd])>", rf"<\g<1>{n}>", end) for n, end in ((1, first), (2, last)))
    return Rewrite(
        stages.DATES,
        f"(?i){_START}{first}{_LINK}{last}",
        _spelled_range,
        needs=f"(?i){_LINK}{needs}",
        example=example,
    )


def _date(pattern: str, *, needs: str, example: tuple[str, str]) -> Rewrite:
    """Return a rewrite for a pattern that names the groups y, m and, if there is a day, d."""
    return Rewrite(stages.DATES, f"(?i){_START}{pattern}", _spelled, needs=needs, example=example)


DATE_SPELLING = Rule(
    "date spelling",
    NOISE,
    "One day has many spellings, with month names in about 60 languages.",
    steps=[
        Rewrite(
            stages.DATES,
            rf"(?<![{HANZI}\d])[{HANZI}]{{1,4}}年[{HANZI}]{{1,2}}月(?:[{HANZI}]{{1,3}}[日号])?",
            lambda m: re.sub(f"[{HANZI}]+", lambda part: str(from_hanzi(part[0])), m[0]),
            needs="月",
            example=("二〇二一年三月十四日", "2021年3月14日"),
        ),
        Rewrite(
            stages.DATES,
            rf"({any_of(_ERAS)})(\d{{1,3}}|元)(?=年)",
            lambda m: str(_ERAS[m[1]] + int(m[2].replace("元", "1"))),
            needs="年",
            example=("令和3年", "2021年"),
        ),
        # In "Room 3 - 5 May 2024", the 3 is no day.
        _range(
            rf"{_DAY}(?:(?: de| of)? {_MONTH}(?:(?: de|,)? {_YEAR})?|(?! -))",
            rf"{_DAY}(?: de| of)? {_MONTH}(?: de|,)? {_YEAR}",
            needs=rf"\d\d?\D{{3,32}}{_HAS_YEAR}",
            example=("4-6 March 2021", "2021-03-04 to 2021-03-06"),
        ),
        _range(
            rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
            rf"(?:{_MONTH} )?{_DAY},? {_YEAR}",
            needs=rf"(?:[^\d\s]{{2,21}} )?\d\d?(?<!\d{{4}}-\d\d-\d\d)\D{{0,3}} {_HAS_YEAR}",
            example=("March 4-6, 2021", "2021-03-04 to 2021-03-06"),
        ),
        _range(
            rf"(?P<d>\d\d?)\.(?:(?P<m>\d\d?)\.(?:{_YEAR})?)?",
            rf"(?P<d>\d\d?)\.(?P<m>\d\d?)\.{_YEAR}",
            needs=r"\d\d?\.\d\d?\.",
            example=("4.-6.3.2021", "2021-03-04 to 2021-03-06"),
        ),
        _range(
            r"(?P<y>[12]\d{3})[年년] ?(?P<m>\d\d?)[月월] ?(?P<d>\d\d?)[日일]?",
            r"(?:(?P<y>[12]\d{3})[年년] ?)?(?:(?P<m>\d\d?)[月월] ?)?(?P<d>\d\d?)[日일]",
            needs=r"\d{1,4}[年년月월日일]",
            example=("2021年3月4日至6日", "2021-03-04 to 2021-03-06"),
        ),
        _range(
            rf"(?<!\d )(?<!\d\. ){_MONTH}(?: {_YEAR})?",
            rf"{_MONTH}(?: de|,)? {_YEAR}",
            needs=rf"[^\d\s]{{2,22}}(?: de)? {_HAS_YEAR}",
            example=("March-May 2021", "2021-03 to 2021-05"),
        ),
        _date(
            rf"(?:the )?{_DAY}(?: day of | of | de |[ /-]?){_MONTH}(?: del? |,? |[/-]?){_YEAR}",
            needs=rf"\d\D{{2,40}}{_HAS_YEAR}",
            example=("4th of March 2021", "2021-03-04"),
        ),
        _date(
            rf"{_MONTH} (?:the )?{_DAY},? {_YEAR}",
            needs=rf" \d\d?\D{{0,3}} {_HAS_YEAR}",
            example=("March 4, 2021", "2021-03-04"),
        ),
        _date(
            rf"(?P<y>[12]\d{{3}}),?[ -]{_MONTH}[ -](?P<d>\d\d?)(?!\d)",
            needs=rf"{_HAS_YEAR},?[ -]\D{{2,21}}[ -]\d",
            example=("2021 Mar 4", "2021-03-04"),
        ),
        _date(
            rf"(?P<y>[12]\d{{3}})(?: m)?\. {_MONTH} (?P<d>\d\d?)(?: d\.|\.)",
            needs=r"\. \D{2,21} \d",
            example=("2021 m. kovo 4 d.", "2021-03-04"),
        ),
        _date(
            rf"{_MONTH}(?: de | of |,? ){_YEAR}",
            needs=rf" {_HAS_YEAR}(?<![\d ] \d{{4}})",
            example=("March 2021", "2021-03"),
        ),
        _date(
            r"(?P<y>[12]\d{3}) ?[年년] ?(?P<m>\d\d?) ?[月월](?: ?(?P<d>\d\d?) ?[日일号])?",
            needs="[年년]",
            example=("2021年3月4日", "2021-03-04"),
        ),
        _date(
            rf"(?:ngày )?(?P<d>\d\d?) tháng (?P<m>\d\d?)(?:,| năm) {_YEAR}",
            needs="(?i) tháng ",
            example=("4 tháng 3 năm 2021", "2021-03-04"),
        ),
        Rewrite(
            stages.DATES,
            rf"(?<!/)({ISO_DATE})/(?={ISO_DATE})",
            r"\1 to ",
            needs=f"/{ISO_DATE}",
            example=("2021-03-04/2021-03-06", "2021-03-04 to 2021-03-06"),
        ),
        _date(
            r"(?P<y>(?:19|20)\d\d)([/.-]|\. )(?P<m>\d\d?)\2(?P<d>\d\d?)(?!\d|[./]\d)",
            needs=r"[/.] ?\d\d?[/.]|-\d-|-\d\d-\d(?!\d)",
            example=("2021/3/4", "2021-03-04"),
        ),
        _date(
            rf"(?P<d>\d\d?)[. -]{{1,2}}(?P<roman>(?P<m>[IVX]{{1,4}}))[. -]{{1,2}}{_YEAR}",
            needs=rf"[IVXivxİı][. -]{{1,2}}{_HAS_YEAR}",
            example=("4.III.2021", "2021-03-04"),
        ),
        Rewrite(
            stages.DATES,
            rf"{_START}(19|20)(\d\d)[-/](\d\d)(?![\d/-])",
            lambda m: f"{m[1]}{m[2]}-{m[1]}{m[3]}" if int(m[3]) > max(12, int(m[2])) else m[0],
            needs=r"[-/]\d\d(?![\d/-])",
            example=("2022-23", "2022-2023"),
        ),
        Rewrite(
            stages.DATES,
            r"\b([12]\d{3})[ /-]?([QH][1-4])\b",
            r"\2 \1",
            needs="[QH][1-4]",
            example=("2021-Q3", "Q3 2021"),
        ),
        # With full stops the day always comes first.
        _date(
            rf"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?{_YEAR}",
            needs=rf"\. ?{_HAS_YEAR}",
            example=("4.3.2021", "2021-03-04"),
        ),
        Rewrite(
            stages.DATES,
            rf"{_START}\d\d?([/-])\d\d?\1[12]\d{{3}}(?!\d)",
            _if_unambiguous,
            needs=rf"[/-]{_HAS_YEAR}",
            example=("25/03/2021", "2021-03-25"),
        ),
        Rewrite(
            stages.DATES,
            rf"{_START}(0\d|1[0-2])/((?:19|20)\d\d)(?![\d/])",
            r"\2-\1",
            needs="/",
            example=("03/2021", "2021-03"),
        ),
        Rewrite(
            stages.DATES,
            rf"(?<!\S)(?P<before>[^\d\s.,]{{2,20}})\.?,? (?:de[nr] |le )?(?P<date>{ISO_DATE})",
            _without_weekday,
            needs=rf" {ISO_DATE}",
            example=("Thursday, 2021-03-04", "2021-03-04"),
        ),
        Rewrite(
            stages.DATES,
            rf"(?P<date>{ISO_DATE}),? ?(?P<opening>\()?"
            r"(?P<after>[^\d\s.,()-]{1,20})(?(opening)\))",
            _without_weekday,
            needs=rf"{ISO_DATE},? ?[^\d\s]",
            example=("2021-03-04 (Thu)", "2021-03-04"),
        ),
        # Spreadsheets add a midnight to every date.
        Rewrite(
            stages.TIMES,
            rf"^({ISO_DATE}) 00:00(?: UTC)?$",
            r"\1",
            payload=lambda m: [m[0]],
            needs=":00",
            turn=Turn.LATE,
            example=("2021-03-04 00:00", "2021-03-04"),
        ),
        Check(stages.FIGURES, lambda texts: is_compact_date(*texts.shorter_first())),
    ],
    examples=[Example("2021-03-04", "4 March 2021")],
    keeps_apart=[
        Example("2021-03-04", "3 April 2021"),
        Example("2021-03-04", "03/04/2021"),
        Example("2021-03-04", "March 2021"),
    ],
)

AMBIGUOUS_DATE = Rule(
    "ambiguous date",
    UNSURE,
    "They are the same day only if day and month are read one way.",
    steps=[
        Check(
            stages.TWO_TOKENS,
            lambda s: s.one[0].kind != "word" and possible_days(s.left) & possible_days(s.right),
        ),
        Check(
            stages.FIGURES,
            lambda texts: possible_days(texts.expected) & possible_days(texts.actual),
        ),
    ],
    examples=[Example("2021-03-04", "03/04/2021")],
)


def _is_vaguer(one: str, other: str) -> bool:
    if not other.startswith((one + "-", one + " ")):
        return False
    return bool(_PARTIAL_DATE.fullmatch(one) and _PARTIAL_DATE.fullmatch(other))


DATE_LOST_PRECISION = Rule(
    "date lost precision",
    WRONG,
    "The output leaves out the month, the day or the time.",
    traits=[Trait.OTHER_FORM],
    steps=[Check(stages.FIGURES, lambda texts: _is_vaguer(texts.actual, texts.expected))],
    examples=[Example("2021-03-04", "2021")],
)

DATE_GAINED_PRECISION = Rule(
    "date gained precision",
    WRONG,
    "The output adds a month, a day or a time that the truth lacks.",
    steps=[Check(stages.FIGURES, lambda texts: _is_vaguer(texts.expected, texts.actual))],
    examples=[Example("2021", "2021-01-01")],
)


def _instant(text: str) -> datetime | None:
    if not _PARTIAL_DATE.fullmatch(text):
        return None
    try:
        moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
    except ValueError:
        return None
    return moment if moment.tzinfo else None


def _is_same_instant(texts: Texts) -> bool:
    instant = _instant(texts.expected)
    return instant is not None and instant == _instant(texts.actual)


TIME_ZONE = Rule(
    "time zone",
    UNSURE,
    "The instant is the same, and the local time is not.",
    traits=[Trait.OTHER_FORM],
    steps=[Check(stages.FIGURES, _is_same_instant)],
    examples=[Example("2021-03-04 14:30 UTC", "2021-03-04 15:30+01:00")],
)


def _twelve_hour(match: Match) -> str:
    """In "2-4 pm" both hours are after noon. In "9-5 pm" the first is left as it is."""
    shift = 12 if match["half"].lower() == "p" else 0
    hour, first = int(match["hour"]) % 12, match["range"] or ""
    if first and (first_hour := int(match["first"]) % 12) < hour:
        first = f"{first_hour + shift:02}{match['first_minutes'] or ':00'}{match['link']}"
    return f"{first}{hour + shift:02}:{match['minutes'] or '00'}{match['seconds'] or ''}"


def _hanzi_time(match: Match) -> str:
    hour, minutes = (
        int(part) if part.isdecimal() else from_hanzi(part) for part in (match[1], match[2] or "0")
    )
    return f"{hour:02}:{30 if match[3] else minutes:02}" if hour < 24 and minutes < 60 else match[0]


def _hour_within(period: Name, hour: int) -> int | None:
    """Return which of an hour's readings lies in a period of the day, or nearest to it."""
    spans = (map(int, meaning.value.split("-")) for meaning in period.meanings)
    hours = [each for start, end in spans for each in range(start, end)]
    distances = {
        reading: min(abs((reading - each + 12) % 24 - 12) for each in hours)
        for reading in ((hour % 12, hour % 12 + 12) if 0 < hour <= 12 else (hour,))
    }
    nearest = [reading for reading, far in distances.items() if far == min(distances.values())]
    return nearest[0] if len(nearest) == 1 and distances[nearest[0]] <= _STRAY else None


def _without_period(match: Match) -> str:
    """Put a time, or both ends of a range, on the 24-hour clock by their period of the day."""
    parts = match.groupdict()
    before, after = parts.get("before") or "", parts.get("after") or ""
    if not (period := calendar_name(before or after, "hours", at_end=bool(before))):
        return match[0]
    pieces = re.split(r"(?<![\d:])(\d\d)(?=:)", match["times"])
    hours = [
        hour for piece in pieces[1::2] if (hour := _hour_within(period, int(piece))) is not None
    ]
    if len(hours) < len(pieces[1::2]) or hours != sorted(hours):
        return match[0]
    pieces[1::2] = [f"{hour:02}" for hour in hours]
    return before.removesuffix(period.text) + "".join(pieces) + after.removeprefix(period.text)


def _with_minutes(match: Match) -> str:
    """Alone, "3 in the afternoon" is a time. In a sentence it may be a dose; "3 дня" is 3 days."""
    period = calendar_name(match[2], "hours")
    is_time = period and period.text == match[2] and not measure_meanings(match[2])
    return f"{match[1]}:00 {match[2]}" if is_time else match[0]


TIME_SPELLING = Rule(
    "time spelling",
    NOISE,
    "One time of day has many spellings, on either clock.",
    steps=[
        Rewrite(
            stages.TIMES_IN_WORDS,
            r"(?i)\b(?:12 )?noon\b",
            "12:00",
            needs=has_word(["noon"]),
            example=("at noon", "at 12:00"),
        ),
        Rewrite(
            stages.TIMES_IN_WORDS,
            rf"""(?x) (?<![\d:.{HANZI}])
            ( \d\d? | (?<=[午上前後晨朝夜])[{HANZI}]{{1,3}} ) [時时点點시]       # 14時, 下午三点
            (?: [ ]?(\d\d?|[{HANZI}]{{1,3}})[分분] | [ ]?([半반]) | [钟鐘整] )?  # 30分, 半
            (?![間间간\d半{HANZI}])""",
            _hanzi_time,
            needs="[時时点點시]",
            example=("14時30分", "14:30"),
        ),
        Rewrite(
            stages.TIMES_IN_WORDS,
            r"^(1[0-2]|[1-9]) (?:h |heures? |час(?:а|ов)? )?([^\d\s.]\D{2,24}?)\.?$",
            _with_minutes,
            needs=r"\d \D",
            example=("3 de la tarde", "3:00 de la tarde"),
        ),
        Rewrite(
            stages.TIMES_IN_WORDS,
            r"(?<![\d:.])([01]?\d|2[0-3])(?:[:.]([0-5]\d))? (?:o'clock\b|बजे)",
            lambda m: f"{m[1]}:{m[2] or '00'}",
            needs="o'clock|बजे",
            example=("3 o'clock", "3:00"),
        ),
        Rewrite(
            stages.TIMES,
            r"(?<![\d:.-])([01]?\d|2[0-3])(?=(?:-| bis )\d\d?(?:[:.]\d\d)? Uhr\b)",
            r"\1:00",
            needs=" Uhr",
            example=("9-17 Uhr", "9:00-17 Uhr"),
        ),
        Rewrite(
            stages.TIMES,
            rf"""(?x) (?<![\d:.])
            (?P<range> (?<![-/]) (?P<first>1[0-2]|[1-9]) (?P<first_minutes>:[0-5]\d)?
                       (?P<link>-|{RANGE_WORDS}) )?                         # 1-
            (?P<hour>1[0-2]|0?[1-9])
            (?:[:.](?P<minutes>[0-5]\d)(?P<seconds>:[0-5]\d)?)? [ ]?        # 2, 2:30 or 2:30:15
            (?P<half>[aApP]) (?:\.[ ]?[mM]\b\.?|(?<=[ap])m\b|(?<=[AP])M\b)      # p.m., pm or PM
            """,
            _twelve_hour,
            needs=r"\d ?[aApP]",
            example=("2:30 p.m.", "14:30"),
        ),
        Rewrite(
            stages.TIMES,
            r"(?i)\b(klo?\.? [012]?\d)\.([0-5]\d)\b",
            r"\1:\2",
            needs="[Kk][Ll]",
            example=("klo 14.30", "klo 14:30"),
        ),
        Rewrite(
            stages.TIMES,
            r"""(?x) (?<![\d:.]) ([01]?\d|2[0-3])
            (?: (?:[:.]([0-5]\d))?[ ]Uhr\b          # 14.30 Uhr
              | [ ]?h[ ]?([0-5]\d)\b(?![ ]?m)       # 14h30, but not 14 h 30 min
            )""",
            lambda m: f"{int(m[1]):02}:{m[2] or m[3] or '00'}",
            needs=r"\d ?[Uh]",
            example=("14h30", "14:30"),
        ),
        Rewrite(
            stages.TIMES,
            r"(?<![\d:.])(\d:[0-5]\d)(?!\d)",
            r"0\1",
            needs=r"\d:",
            example=("9:30", "09:30"),
        ),
        Rewrite(
            stages.TIMES,
            rf"(?P<before>\D{{0,24}}[^\d\s]) ?{_TIMES}",
            _without_period,
            needs=r"\d:\d",
            example=("下午03:00", "15:00"),
        ),
        Rewrite(
            stages.TIMES,
            rf"{_TIMES} ?(?P<after>[^\d\s]\D{{0,24}})",
            _without_period,
            needs=r"\d:\d",
            example=("03:00 nachmittags", "15:00"),
        ),
        Rewrite(
            stages.TIMES,
            r"(?<![\d:])(\d\d:\d\d):00(?:\.0+)?(?![\d:]|\.\d)",
            r"\1",
            needs=":00",
            example=("14:30:00", "14:30"),
        ),
        Rewrite(
            stages.TIMES,
            rf"({ISO_DATE})(?:T|,? at |, )(?=\d\d:)",
            r"\1 ",
            needs=r"\d:",
            example=("2021-03-04T14:30", "2021-03-04 14:30"),
        ),
        Rewrite(
            stages.TIMES,
            r"(?<=:\d\d) ?(?:Z\b|\+00:?00|(?:UTC|GMT)(?![+-]))",
            " UTC",
            needs=r"\d:",
            example=("14:30Z", "14:30 UTC"),
        ),
        # With a minus, only after a date and before four digits: 08:15-09 may be a range.
        Rewrite(
            stages.TIMES,
            rf"""(?x) (?P<time> (?P<date>{ISO_DATE}[ ])? \d\d:[\d:.]{{2,15}} ) [ ]?
            (?P<hours> \+[01]\d | (?(date)-[01]\d(?=\d\d)|(?!)) )
            (?P<minutes>00|30|45)? (?![\d:])""",
            lambda m: f"{m['time']}{m['hours']}:{m['minutes'] or '00'}",
            needs=r"\d ?[-+][01]",
            example=("2021-03-04 14:30+0530", "2021-03-04 14:30+05:30"),
        ),
    ],
    examples=[Example("14:30", "2:30 PM")],
    keeps_apart=[Example("14:30", "2:30 AM"), Example("14:30", "2:30")],
)


def _may_be_time(time: str, other: str) -> bool:
    if not (match := _LOOSE_TIME.fullmatch(other)) or time != f"{match[2]:0>2}:{match[3] or '00'}":
        return False
    if not (word := (match["word"] or "").lower()):
        return bool(match["hours"])
    return word in ("kl", "klo") or ("unit", "h") in measure_meanings(word)


AMBIGUOUS_TIME = Rule(
    "ambiguous time",
    UNSURE,
    "With a word for hours, a number may be a time of day or a length of time.",
    steps=[
        Check(
            stages.FIGURES,
            lambda t: _may_be_time(t.expected, t.actual) or _may_be_time(t.actual, t.expected),
        )
    ],
    examples=[Example("15:00", "15 h"), Example("15:30", "15.30 uur")],
)

RULES = (
    DATE_SPELLING,
    AMBIGUOUS_DATE,
    DATE_LOST_PRECISION,
    DATE_GAINED_PRECISION,
    TIME_ZONE,
    TIME_SPELLING,
    AMBIGUOUS_TIME,
)

"""Rewrites that spell dates and times the ISO way, and what an ambiguous date may mean."""

import re
from datetime import date

from evaltui.scoring.text.rewrite import Match, Rewrite, any_of

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene gennaio janeiro januari января январь"
    " stycznia tammikuuta ocak يناير"
    " ledna ιανουαρίου січня ianuarie जनवरी",
    "february feb februar février févr febrero febbraio fevereiro februari февраля февраль"
    " lutego helmikuuta şubat șubat فبراير"
    " února φεβρουαρίου лютого februarie फ़रवरी",
    "march mar märz mär mars marzo março maart марта март marca maaliskuuta mart marts مارس"
    " března μαρτίου березня martie maret मार्च",
    "april apr avril avr abril abr aprile апреля апрель kwietnia huhtikuuta nisan أبريل"
    " dubna απριλίου квітня aprilie अप्रैल",
    "may mai mayo maggio maio mei maj мая май maja toukokuuta mayıs مايو května μαΐου травня मई",
    "june jun juni juin junio giugno junho июня июнь czerwca kesäkuuta haziran يونيو"
    " června ιουνίου червня iunie जून",
    "july jul juli juillet juil julio luglio julho июля июль lipca heinäkuuta temmuz يوليو"
    " července ιουλίου липня iulie जुलाई",
    "august aug août agosto augustus augusti августа август sierpnia elokuuta ağustos أغسطس"
    " srpna αυγούστου серпня agustus अगस्त",
    "september sep sept septembre septiembre settembre setembro сентября сентябрь września"
    " syyskuuta eylül سبتمبر"
    " září σεπτεμβρίου вересня septembrie सितंबर",
    "october oct oktober okt octobre octubre ottobre outubro октября октябрь października"
    " lokakuuta ekim أكتوبر"
    " října οκτωβρίου жовтня octombrie अक्टूबर",
    "november nov novembre noviembre novembro ноября ноябрь listopada marraskuuta kasım نوفمبر"
    " listopadu νοεμβρίου листопада noiembrie नवंबर",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro desember декабря"
    " декабрь grudnia joulukuuta aralık ديسمبر"
    " prosince δεκεμβρίου грудня decembrie दिसंबर",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi"
ROMAN = {numeral: number for number, numeral in enumerate(_NUMERALS.split(), 1)}
_MONTH = rf"(?P<m>{any_of(MONTHS)})\.?"
# Trying every month's name at every word is slow, so a number must be seen to follow first.
_MONTH_WORD = rf"[^ ]{{1,{max(map(len, MONTHS)) + len('.,')}}}+"
_MONTH_FIRST = rf"(?={_MONTH_WORD} (?:the |de |of )?\d){_MONTH}"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|º|°|\.)?"
_YEAR = r"(?P<y>[12]\d{3})(?![\d]|[.,]\d)(?: ?(?:г\.|года|r\.))?"
_START = r"(?<![\d.,/:])(?<![A-Za-z\d]-)(?<![A-Za-z])"
_HAS_YEAR = r"[12]\d{3}"
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
ISO_DATE = r"[12]\d{3}-[01]\d-[0-3]\d"
NUMERIC_DATE = r"\d\d?/\d\d?/(?:\d{4}|\d\d)|\d\d?-\d\d?-\d{4}"


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def _spelled(match: Match) -> str:
    parts = match.groupdict()
    name = parts["m"].lower()
    month = int(name) if name.isdigit() else MONTHS.get(name) or ROMAN.get(name, 0)
    iso = _iso(int(parts["y"]), month, int(parts.get("d") or 1))
    if iso is None:
        return match[0]
    return iso if parts.get("d") else iso[:7]


def readings(text: str) -> set[str]:
    """Every day that a date may stand for: 03/04/2021 has two."""
    if re.fullmatch(ISO_DATE, text):
        return {text}
    if not (match := re.fullmatch(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)", text)):
        return set()
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    years = (year,) if year > 99 else (1900 + year, 2000 + year)
    days = {_iso(y, m, d) for y in years for m, d in ((first, second), (second, first))}
    return {day for day in days if day}


def _if_unambiguous(match: Match) -> str:
    days = readings(match[0])
    return days.pop() if len(days) == 1 else match[0]


def _without_weekday(match: Match) -> str:
    iso = _iso(*map(int, match[2].split("-")))
    agrees = iso and _WEEKDAYS[date.fromisoformat(iso).weekday()] == match[1].lower()
    return match[2] if agrees else match[0]


def _twelve_hour(match: Match) -> str:
    hour = int(match[1]) % 12 + (12 if match[4].lower() == "p" else 0)
    return f"{hour:02}:{match[2] or '00'}{match[3] or ''}"


def _date(pattern: str) -> Rewrite:
    return Rewrite("date spelling", f"(?i){_START}{pattern}", _spelled, needs=_HAS_YEAR)


_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}

DATES = (
    Rewrite(
        "date spelling",
        rf"({any_of(_ERAS)})(\d{{1,3}}|元)(?=年)",
        lambda m: str(_ERAS[m[1]] + int(m[2].replace("元", "1"))),
    ),
    Rewrite(
        "date spelling",
        rf"(?i)\b{_MONTH_FIRST} (\d\d?) ?- ?(\d\d?),? (?={_HAS_YEAR})",
        r"\2-\3 \g<m> ",
        needs=_HAS_YEAR,
    ),
    _date(rf"(?:the )?{_DAY}(?: day of | of | de |[ /-]?){_MONTH}(?: del? |,? |[/-]?){_YEAR}"),
    _date(rf"{_MONTH_FIRST} (?:the )?{_DAY},? {_YEAR}"),
    _date(rf"(?P<y>[12]\d{{3}}),?[ -]{_MONTH}[ -](?P<d>\d\d?)(?!\d)"),
    _date(rf"{_MONTH_FIRST}(?: de | of |,? ){_YEAR}"),
    _date(r"(?P<y>[12]\d{3}) ?[年년] ?(?P<m>\d\d?) ?[月월](?: ?(?P<d>\d\d?) ?[日일号])?"),
    _date(r"(?P<y>(?:19|20)\d\d)([/.-]|\. )(?P<m>\d\d?)\2(?P<d>\d\d?)(?!\d|[./]\d)"),
    _date(rf"(?P<d>\d\d?)[. -]{{1,2}}(?P<m>[IVX]{{1,4}})[. -]{{1,2}}{_YEAR}"),
    Rewrite(
        "date spelling",
        rf"{_START}(19|20)(\d\d)[-/](\d\d)(?![\d/-])",
        # 2022-23 is two years; 2010-11 might be November.
        lambda m: f"{m[1]}{m[2]}-{m[1]}{m[3]}" if int(m[3]) > max(12, int(m[2])) else m[0],
    ),
    Rewrite("date spelling", r"\b([12]\d{3})[ /-]?([QH][1-4])\b", r"\2 \1", needs="[QH][1-4]"),
    # With full stops the day always comes first.
    _date(rf"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?{_YEAR}"),
    Rewrite("date spelling", rf"{_START}\d\d?([/-])\d\d?\1[12]\d{{3}}(?!\d)", _if_unambiguous),
    Rewrite(
        "date spelling", rf"{_START}(0\d|1[0-2])/((?:19|20)\d\d)(?![\d/])", r"\2-\1", needs="/"
    ),
    Rewrite(
        "date spelling",
        rf"(?i)\b({'|'.join(_WEEKDAYS)})(?:[a-z]{{0,3}}day|\.)?,? ({ISO_DATE})",
        _without_weekday,
        needs=ISO_DATE,
    ),
)

NOON = Rewrite("time spelling", r"(?i)\b(?:12 )?noon\b", "12:00", needs="oon|OON")
TIMES = (
    Rewrite(
        "time spelling",
        r"(?<![\d:.])(1[0-2]|0?[1-9])(?:[:.]([0-5]\d)(:[0-5]\d)?)? ?([aApP])"
        r"(?:\. ?[mM]\b\.?|(?<=[ap])m\b|(?<=[AP])M\b)",
        _twelve_hour,
        needs=r"\d ?[aApP]",
    ),
    Rewrite("time spelling", r"(?i)\b(klo?\.? [012]?\d)\.([0-5]\d)\b", r"\1:\2", needs="[Kk]l"),
    Rewrite(
        "time spelling",
        r"(?<![\d:.])([01]?\d|2[0-3])(?:(?:[:.]([0-5]\d))? Uhr\b| ?h ?([0-5]\d)\b(?! ?m)"
        r"|[時时点](?:(\d\d)分)?(?![間间\d半]))",
        lambda m: f"{int(m[1]):02}:{m[2] or m[3] or m[4] or '00'}",
        needs=r"\d ?[Uh時时点]",
    ),
    Rewrite("time spelling", r"(?<![\d:.])(\d:[0-5]\d)(?!\d)", r"0\1", needs=r"\d:"),
    Rewrite(
        "time spelling", r"(?<![\d:])(\d\d:\d\d):00(?:\.0+)?(?![\d:]|\.\d)", r"\1", needs=":00"
    ),
    Rewrite("time spelling", rf"({ISO_DATE})(?:T|,? at |, )(?=\d\d:)", r"\1 ", needs=r"\d:"),
    Rewrite(
        "time spelling", r"(?<=:\d\d) ?(?:Z\b|\+00:?00|(?:UTC|GMT)(?![+-]))", " UTC", needs=r"\d:"
    ),
    # Spreadsheets add a midnight to every date.
    Rewrite(
        "date spelling",
        rf"^({ISO_DATE}) 00:00(?: UTC)?$",
        r"\1",
        payload=lambda m: [m[0]],
        needs=":00",
    ),
)

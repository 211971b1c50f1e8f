"""Rewrites that spell numbers, amounts and units one way."""

import re
from decimal import Decimal

from evaltui.scoring.text.characters import FLATTEN, SUPERSCRIPTS
from evaltui.scoring.text.rewrite import Match, Rewrite, any_of
from evaltui.scoring.text.units import CURRENCY_NAMES, CURRENCY_SIGNS, SYMBOLS, UNIT_NAMES

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SMALL = {word: n for n, word in enumerate(_ONES)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINAL = {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
_POWERS = {
    "thousand": 3, "million": 6, "millions": 6, "millionen": 6, "millones": 6, "milioni": 6,
    "milhões": 6, "mio": 6, "млн": 6, "billion": 9, "bn": 9, "mrd": 9, "milliarden": 9,
    "milliards": 9, "млрд": 9, "lakh": 5, "crore": 7, "万": 4, "亿": 8, "億": 8,
}  # fmt: skip
_OTHER_LANGUAGES = (
    "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf zwanzig dreissig",
    "deux trois quatre cinq six sept huit neuf dix onze douze vingt trente",
    "dos tres cuatro cinco seis siete ocho nueve diez - doce veinte treinta",
    "due tre quattro cinque sei sette otto nove dieci undici dodici venti trenta",
    "dois três quatro cinco seis sete oito nove dez onze doze vinte trinta",
    "twee drie vier vijf zes zeven acht negen tien elf twaalf twintig dertig",
    "två tre fyra fem sex sju åtta nio tio elva tolv tjugo trettio",
    "два три четыре пять шесть семь восемь девять десять - двенадцать двадцать тридцать",
    "dwa trzy cztery pięć sześć siedem osiem dziewięć dziesięć - dwanaście - -",
)
# These are ordinary words in other languages, so they count only when facing their numeral.
FOREIGN_NUMBER_WORDS = {
    word: str(number)
    for words in _OTHER_LANGUAGES
    for word, number in zip(words.split(), (*range(2, 13), 20, 30), strict=True)
    if word != "-"
}

_BELOW_100 = rf"(?:(?:{any_of(_TENS)})(?:[ -](?:{any_of(_ONES[1:10])}))?|{any_of(_ONES)})"
_BELOW_1000 = rf"(?:{_BELOW_100}(?:[ -]hundred(?: (?:and )?{_BELOW_100})?)?)"
_IN_WORDS = (
    rf"\b(?:{_BELOW_1000} million,? )?(?:{_BELOW_1000} thousand,? (?:and )?)?{_BELOW_1000}\b"
)
_START = r"(?<![\d.,])"
_END = r"(?!\d|[.,]\d)"
_PLAIN = r"\d{1,30}(?:\.\d{1,30})?"
_PER = "second minute hour day week month year kg kilogram litre liter mL L".split()
_CURRENCY = rf"[{CURRENCY_SIGNS}]|\b[A-Z]{{3}}(?![A-Za-z])"


def _from_words(match: Match) -> str:
    total = group = 0
    for word in re.findall("[a-z]+", match[0].lower()):
        if word in _POWERS:
            total, group = total + group * 10 ** _POWERS[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _SMALL.get(word, 0)
    return str(total + group)


def _from_hanzi(match: Match) -> str:
    total = group = digit = 0
    for sign in match[0]:
        if sign == "万":
            total, group, digit = total + (group + digit) * 10_000, 0, 0
        elif sign in "十百千":
            group, digit = group + (digit or 1) * 10 ** ("十百千".index(sign) + 1), 0
        else:
            digit = 2 if sign == "两" else "零一二三四五六七八九".index(sign)
    return str(total + group + digit)


def _ordinal(match: Match) -> str:
    number = _ORDINAL.get(match[0].lower())
    return f"{number}{('st', 'nd', 'rd', 'th')[min(number, 4) - 1]}" if number else match[0]


def _shifted(number: str, power: int) -> str:
    return format(Decimal(f"{number}e{power}"), "f")


def _ungrouped(match: Match) -> str:
    whole = re.sub(r"\D", "", match["whole"])
    return f"{whole}.{match['part']}" if match["part"] else whole


def _grouped(whole: str, mark: str) -> Rewrite:
    pattern = rf"{_START}(?P<whole>{whole})(?:{mark}(?P<part>\d+))?{_END}"
    return Rewrite("number format", pattern, _ungrouped, needs=r"\d[,.' ]\d")


def _currency_last(match: Match) -> str:
    sign = CURRENCY_NAMES.get(match["unit"].lower(), match["unit"])
    if len(sign) == 3 and match["unit"].lower() not in CURRENCY_NAMES:
        return match[0]
    return f"{match['outer']}{match['inner']}{match['amount']} {sign}"


DIGITS = (
    Rewrite("number format", r"(?<=\d)·(?!10[⁰¹²³⁴-⁹⁻])(?=\d)", ".", needs="·"),
    _grouped(r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}", r"\."),
    _grouped(r"[1-9]\d{0,2}(?:(?:\.\d{3}){2}|\.\d{3}(?=,\d)|(?:\.\d{3}){3}(?=,\d))", ","),
    _grouped(r"[1-9]\d{0,2}(?:[ ']\d{3}){1,6}", "[.,]"),
    Rewrite("number format", rf"{_START}(\d+),(\d+){_END}(?!-[^\W\d])", r"\1.\2", needs=r",\d"),
    Rewrite("number format", r"(?<![\w.)])\.(?=\d)", "0.", needs=r"\.\d"),
    Rewrite("number format", r"(?<=\d)[,.]-(?= |$)", "", needs="[,.]-"),
    # Only after a whole number or before a measure: alone, 1/2 may be a date or a score.
    Rewrite(
        "number format",
        r"(?<![\d./])(?:(\d{1,4}) ([13])/([248])"
        r"|([13])/([248])(?= ?(?:cup|ts|tb|tea|tab|in|lb|oz)))(?![\d/])",
        lambda m: str(int(m[1] or 0) + int(m[2] or m[4]) / int(m[3] or m[5])),
        needs=r"\d/",
    ),
)

WORDS = (
    Rewrite("number in words", f"(?i)\\b(?=[efnostz]){_IN_WORDS}", _from_words),
    Rewrite(
        "number in words",
        r"(?<![\d一二两三四五六七八九十百千万])(?=[一二两三四五六七八九十])"
        r"(?:[一二两三四五六七八九]?[十百千万]零?){0,8}(?:(?<![百千万])[一二两三四五六七八九])?"
        r"(?<=[一二两三四五六七八九十百千万])(?![一二两三四五六七八九十百千万])",
        lambda m: _from_hanzi(m) if m[0] else "",
        needs="[一二两三四五六七八九十]",
    ),
)

QUANTITIES = (
    Rewrite(
        "number format",
        r"(?<![\d.])(\d{1,8})万(\d{1,4})(?![\d千])",
        lambda m: m[1] + m[2].zfill(4),
        needs="万",
    ),
    Rewrite("number in words", r"\b(\d+) \(\1\)", r"\1", needs=r"\(\d"),
    Rewrite(
        "number format",
        rf"(?i){_START}({_PLAIN}) ?({any_of(_POWERS)})(?![a-z\d])",
        lambda m: _shifted(m[1], _POWERS.get(m[2].lower(), 0)),
    ),
    # After a currency sign, M is a million. Elsewhere it may be metres or molar.
    Rewrite(
        "number format",
        rf"(?<=[{CURRENCY_SIGNS}])({_PLAIN})([kKmMB])\b",
        lambda m: _shifted(m[1], {"k": 3, "m": 6, "b": 9}[m[2].lower()]),
        needs=f"[{CURRENCY_SIGNS}]",
    ),
    Rewrite(
        "number format",
        rf"(?<![\w.,])({_PLAIN})(?:[eE]([-+]?\d\d?)\b| ?[×·] ?10(⁻?[{SUPERSCRIPTS[:10]}]{{1,2}}))"
        rf"(?![{SUPERSCRIPTS}])",
        lambda m: _shifted(m[1], int(m[2] or m[3].translate(FLATTEN))),
        needs=r"\d[eE]|10",
    ),
    Rewrite("number format", r"(?<=\d) (?:to|bis) (?=\d)|(?<=\d)~(?=\d)", "-"),
    Rewrite(
        "amount format",
        rf"(?P<outer>-?)(?P<unit>\b(?:US|R)\$|{_CURRENCY}) ?"
        rf"(?P<inner>-?)(?P<amount>{_PLAIN}){_END}",
        _currency_last,
    ),
    Rewrite(
        "amount format",
        rf"(?i)(?<=\d) ?({any_of(CURRENCY_NAMES)})(?![a-z])",
        lambda m: " " + CURRENCY_NAMES.get(m[1].lower(), m[1]),
    ),
    Rewrite(
        "unit spelling",
        rf"(?<=\d)[ -]?((?i:{any_of(name for name in UNIT_NAMES if len(name) > 3)})"
        rf"|{any_of(name for name in UNIT_NAMES if len(name) <= 3)})(?![^\W\d_])",
        lambda m: " " + UNIT_NAMES.get(m[1].lower(), m[1]),
    ),
)

RATES_AND_ORDINALS = (
    Rewrite(
        "unit spelling",
        rf"(?<=[A-Za-z])(?:[ ·.]({any_of(SYMBOLS | {'d', 'day', 'ha', 'yr'})})-([123])(?!\d)"
        rf"| per ({any_of(_PER)})\b)",
        lambda m: f"/{m[1]}{m[2].replace('1', '')}" if m[1] else f"/{UNIT_NAMES.get(m[3], m[3])}",
        needs=r"-[123]| per ",
    ),
    Rewrite("number in words", rf"(?i)\b(?=[efnst])(?:{any_of(_ORDINAL)})\b", _ordinal),
)

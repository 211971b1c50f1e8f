"""Rewrites for characters that look or read the same."""

import re
import unicodedata

from evaltui.scoring.text.rewrite import NON_ASCII, Match, Rewrite, table

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋ₙ"
_PLAIN = "0123456789+-n"
RAISE = str.maketrans(_PLAIN + "−–", SUPERSCRIPTS + "⁻⁻")
LOWER = str.maketrans(_PLAIN, SUBSCRIPTS)
FLATTEN = str.maketrans(SUPERSCRIPTS + SUBSCRIPTS, _PLAIN * 2)

# Some PDF extractors turn a minus sign into a control character, so those are not spaces.
_SPACE = (
    "(?:[ \t\r\n\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]|[\x0b\x0c](?![.\\d]))"
)
# A UTF-8 lead byte and a continuation byte, as Latin-1, Windows or Mac code pages show them.
_MOJIBAKE = (
    "[Â-ô][\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]|Ã |√[^\\w\\s(]|√[^\\x00-\\x7f]|‚Ä|[РС][°-»Ђ-Џ]"
)
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "˜": "\u0303", "ˆ": "\u0302", "ˇ": "\u030c",
            "˚": "\u030a", "¸": "\u0327", "˘": "\u0306", "˝": "\u030b", "`": "\u0300"}  # fmt: skip
# Unit signs, Roman numerals, CJK radicals and mathematical letters.
_COMPATIBILITY_FORMS = "[µ℃℉ℓ…Ⅰ-ⅿ\u3380-\u33df\u2f00-\u2fd5\U0001d400-\U0001d7ff]"
_CYRILLIC = "аеорсухіјѕАВЕКМНОРСТХІο"
_LATIN = "aeopcyxijsABEKMHOPCTXIo"
_TO_LATIN = str.maketrans(_CYRILLIC + "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", _LATIN + "ABEZHIKMNOPTYX")
_TO_CYRILLIC = str.maketrans(_LATIN[:-1], _CYRILLIC[:-1])


def _fix_encoding(match: Match) -> str:
    from ftfy import fix_encoding

    return fix_encoding(match[0])


def _from_bytes(match: Match) -> str:
    """UTF-8 as mail and URLs write it: =C3=A9 or %C3%A9."""
    return bytes.fromhex(re.sub("[=%]", "", match[0])).decode(errors="replace")


def _compatible(match: Match) -> str:
    return unicodedata.normalize("NFKC", match[0])


def _attach_accent(match: Match) -> str:
    accent, letter = match[1], match[2].replace("ı", "i")
    if accent == "´" and letter in "stdmlrv" and letter + match.string[match.end() :][:1] != "st":
        return match[0]  # an apostrophe, as in it´s
    joined = unicodedata.normalize("NFC", letter + _ACCENTS[accent])
    return joined if len(joined) == 1 else match[0]


def _one_script(match: Match) -> str:
    word = match[0]
    if word.isascii() or not re.search("[A-Za-z]", word):
        return word
    latin, cyrillic = word.translate(_TO_LATIN), word.translate(_TO_CYRILLIC)
    if not re.search("[Ͱ-ӿ]", latin):
        return latin
    return word if re.search("[A-Za-z]", cyrillic) else cyrillic


def _fraction(match: Match) -> str:
    return " " + unicodedata.normalize("NFKC", match[0]).replace("⁄", "/")


ENCODING = (
    Rewrite("broken encoding", r"(?s).+", _fix_encoding, needs=_MOJIBAKE),
    Rewrite(
        "escapes",
        r"\\u((?![dD][89a-fA-F])[0-9a-fA-F]{4})|_x(000[AD])_",
        lambda m: chr(int(m[1] or m[2], 16)),
        needs=r"\\u|_x",
    ),
    # Not inside a Windows path, where \n and \t begin names.
    Rewrite(
        "escapes",
        r"(?s)^(?!.*(?:\b[A-Za-z]:\\|\\\\))(?=.* ).+",
        lambda m: re.sub(r"(?:\\r)?\\n(?!u\b|eq?\b|abla)", "\n", m[0]),
        needs=r"\\n",
    ),
    Rewrite("escapes", r"(?<=[a-z])=\r?\n(?=[a-z])", "", needs="=[\r\n]"),  # a mail's soft break
    Rewrite("escapes", r'^="([^"]*)"$', r"\1", needs='^="'),  # how a sheet keeps leading zeros
    Rewrite(
        "escapes",
        r"(?:[=%][C-E][0-9A-F](?:[=%][89AB][0-9A-F]){1,2})+",
        _from_bytes,
        needs="[=%][C-E]",
    ),
    Rewrite(
        "escapes",
        r"^(?!.*[/ ]).*[A-Za-z]%20[A-Za-z].*",
        lambda m: m[0].replace("%20", " "),
        needs="%20",
    ),
    Rewrite("hyphenation", r"(?<=[a-z])¬\s+(?=[a-z])", "", needs="¬"),  # OCR's line-end hyphen
    Rewrite("vowel marks", "(?<=[аеиоуыэюя])\u0301", "", payload=lambda m: [str(m.start())]),
    Rewrite("invisible characters", "\xad\\s*\n\\s*", "", needs="\xad"),
    Rewrite(
        "invisible characters",
        "[\xad\u200b-\u200f\u202a-\u202c\u2060\u2066-\u2069\ufeff\ufe0e\ufe0f\u061c\u0640]",
        "",
    ),
)

LETTERS = (
    Rewrite("full width", "[\uff01-\uff9f\uffe0-\uffe6]+", _compatible),
    Rewrite("ligatures", "[\ufb00-\ufdff\ufe70-\ufefcĳĲ]", _compatible),
    table("ligatures", {"œ": "oe", "Œ": "Oe"}),
    Rewrite("detached accents", "([cCsS]) ?¸", "¸\\1", needs="¸"),
    Rewrite("detached accents", "([¨´˜ˆˇ˚¸˘˝]) ?([A-Za-zı])", _attach_accent, needs="[¨´˜ˆˇ˚¸˘˝]"),
    Rewrite("detached accents", "(?<=[A-Za-z])(`)([aeiouı])(?!.*`)", _attach_accent, needs="`"),
    Rewrite(
        "Unicode form",
        r"[A-Za-z]?[^\x00-\x7f]{1,20}",
        lambda m: unicodedata.normalize("NFC", m[0]),
        needs=NON_ASCII,
    ),
    # Everyday Arabic and Hebrew leave the vowels out, so only two vowelled texts can disagree.
    Rewrite("vowel marks", "[\u064b-\u0652\u05b0-\u05bc]", "", payload=lambda m: [m[0]]),
    Rewrite("look-alikes", r"[^\W\d_]{2,}", _one_script, needs="[Ͱ-ӿ]"),
    Rewrite("look-alikes", _COMPATIBILITY_FORMS, _compatible),
    Rewrite("look-alikes", r"[◦˚∘]|º", "°", needs="[◦˚∘º]"),
    Rewrite("look-alikes", "[•●]{3,}", lambda m: "*" * len(m[0])),
    Rewrite("look-alikes", "[¼½¾⅐-⅞]", _fraction),
    table(
        "look-alikes",
        {"≥": ">=", "⩾": ">=", "≧": ">=", "≤": "<=", "⩽": "<=", "≦": "<=", "≠": "!=", "±": "+/-",
         "→": "->", "⇒": "=>", "∼": "~", "〜": "~", "⁄": "/", "∕": "/", "∆": "Δ", "✕": "×",
         "⋅": "·", "∙": "·", "∗": "*", "∶": ":", "№": "No.",
         "♯": "#", "♭": "b", "ş": "ș", "ţ": "ț"},
    ),
    Rewrite("look-alikes", r"\([cC]\)(?= ?[12]\d{3})", "©", needs=r"\([cC]"),
    Rewrite("trademark signs", r"[™®]|(?<=[a-z])\((?:TM|R)\)", ""),
    Rewrite(
        "digits of other scripts",
        r"(?![0-9])\d",
        lambda m: str(unicodedata.digit(m[0])),
        needs=NON_ASCII,
    ),
    table(
        "script punctuation",
        {"。": ".", "、": ",", "،": ",", "؛": ";", "؟": "?", "।": ".", "۔": ".", "٪": "%", "٫": ".",
         "٬": ",", "【": "[", "】": "]", "〔": "(", "〕": ")", "・": " ", "¿": "", "¡": ""},
    ),
)  # fmt: skip

TIMES_SIGN = Rewrite("look-alikes", r"(?<=\d)\s?[xX*](?=\s?\d)(?<!\b0x)", " × ")
DOUBLE_QUOTES = Rewrite("quotes", "[“”„‟«»″「」『』《》]", '"')
SINGLE_QUOTES = Rewrite("quotes", "[‘’‚‛‹›′ʼ´]", "'")
DASHES = Rewrite("dashes", "[‐‑‒–—―−⁃﹘﹣]", "-")
WHITESPACE = (
    Rewrite("whitespace", f"{_SPACE}{{2,}}|(?! ){_SPACE}", " ", needs=r"[^\S ]|  "),
    Rewrite("whitespace", "^ | $", ""),
)
PUNCTUATION = (
    DOUBLE_QUOTES,
    SINGLE_QUOTES,
    Rewrite("quotes", r"``|(?<!\b[^\W\d])''", '"', needs="``|''"),  # but f'' is a derivative
    DASHES,
    Rewrite("punctuation", r"(?<=\w\w) /\s*$", "", needs=" /"),  # how catalogues end a title
    Rewrite("dashes", r"(?<=\w)-{2,3}(?=\w)(?!(?<=\d--)\d)|(?<= )-{2,3}(?= )", "-", needs="--"),
    Rewrite(
        "hyphenation",
        r"(?<=[^\W\d_]{2}) ?-[ \t]*\r?\n\s*(?=[a-zß-ÿа-я])",
        "",
        needs=r"-[ \t]*\r?\n",
    ),
)

# After a letter, x² and x2 are one thing. After a digit they are not: 10² is not 102.
SCRIPTS = (
    Rewrite(
        "superscripts",
        rf"(?<![^ (\[])[{SUPERSCRIPTS[:10]}]{{1,3}}(?=m?[A-Z][a-z]?\b)",  # an isotope, as in ¹³C
        lambda m: m[0].translate(FLATTEN),
        needs=f"[{SUPERSCRIPTS}]",
    ),
    Rewrite("superscripts", "(?<=\\d)(?:ˢᵗ|ⁿᵈ|ʳᵈ|ᵗʰ|ᵉʳ?)", _compatible, needs="[ˢⁿʳᵗᵉ]"),
    Rewrite(
        "superscripts",
        r"(?<=[\w)])\^(?:\{([-+]?\d+[-+]?|[-+n])\}|\((-?\d+)\)|([-+]?\d+(?!\.\d)|n\b))",
        lambda m: (m[1] or m[2] or m[3]).translate(RAISE),
        needs=r"\^",
    ),
)
FLATTENED = Rewrite(
    "superscripts",
    f"(?<=[^\\W\\d_{SUPERSCRIPTS}{SUBSCRIPTS}]|\\))[{SUBSCRIPTS}]*[{SUPERSCRIPTS[:-1]}{SUBSCRIPTS}]+",
    lambda m: m[0].translate(FLATTEN),
    payload=lambda m: [m[0]],
    needs=f"[{SUPERSCRIPTS}{SUBSCRIPTS}]",
)

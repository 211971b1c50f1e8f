"""Rewrites for HTML, Markdown, LaTeX, bullets and citation markers.

Struck-out text is left alone everywhere: striking a word changes the meaning.
"""

import html
import re
import unicodedata
from html.entities import html5

from evaltui.scoring.text.characters import LOWER, RAISE, SUBSCRIPTS, SUPERSCRIPTS
from evaltui.scoring.text.dates import MONTHS
from evaltui.scoring.text.rewrite import Match, Rewrite, any_of, words_in

_INLINE = "a|b|i|u|em|strong|span|font|mark|small|code|cite|abbr|italic|bold|sc|nobr|wbr|tt|kbd"
_BLOCK = "p|br|div|li|ul|ol|h[1-6]|td|th|tr|table|tbody|blockquote|pre|hr|title|sec"
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*\s*/?"""
_CLOSED = r"(?i)</|/>|<w?br|<hr|<p>|<li>"
_GREEK = """alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau
    phi chi psi omega Gamma Delta Theta Lambda Sigma Phi Psi Omega""".split()
_LATEX_SYMBOLS = {name: html.unescape(f"&{name};") for name in _GREEK} | {
    "times": "×", "pm": "±", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "neq": "≠", "sim": "~",
    "approx": "≈", "cdot": "·", "circ": "°", "degree": "°", "textdegree": "°", "infty": "∞",
    "ldots": "...", "dots": "...", "to": "→", "rightarrow": "→", "ss": "ß", "o": "ø", "O": "Ø",
    "aa": "å", "AA": "Å", "ae": "æ", "l": "ł", "L": "Ł", "i": "i", "textendash": "-", "S": "§",
}  # fmt: skip
_LATEX_ACCENTS = dict(
    zip("\"'`^~=.cvuHr", "\u0308\u0301\u0300\u0302\u0303\u0304\u0307\u0327\u030c\u0306\u030b\u030a",
        strict=True)
)  # fmt: skip
_LATEX_STYLES = "emph|text(?:it|bf|rm|tt|sc|sf)?|math(?:rm|it|bf|sf)|mbox|underline|url|boxed|ce"


def _raised(text: str) -> str:
    if text in ("st", "nd", "rd", "th", "e", "er", "®", "™") or re.fullmatch(
        r"[^\d/]+/[^\d/]+", text
    ):
        return text
    return text.translate(RAISE) if re.fullmatch(r"[\d,*†+−–n-]+", text) else f"^{text}"


def _lowered(text: str) -> str:
    return text.translate(LOWER) if text.isdigit() else text


def _latex_accent(match: Match) -> str:
    accent, letter = (group for group in match.groups() if group)
    return unicodedata.normalize("NFC", letter + _LATEX_ACCENTS[accent])


def _link_target(match: Match) -> list[str]:
    return [match["target"]]


HTML = (
    Rewrite(
        "HTML",
        r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});",
        lambda m: html.unescape(f"&{m[1]};") if m[1][0] == "#" or _is_entity(m[1]) else m[0],
        needs="&",
    ),
    Rewrite("HTML", r"(?s)<!\[CDATA\[(.{0,5000}?)\]\]>", r"\1", needs=r"<!\["),
    Rewrite("HTML", r"(?i)<sup>([^<>]{1,20})</sup>", lambda m: _raised(m[1]), needs="</"),
    Rewrite("HTML", r"(?i)<sub>([^<>]{1,20})</sub>", lambda m: _lowered(m[1]), needs="</"),
    Rewrite(
        "HTML",
        r"""(?i)<a\s[^<>]{0,200}?href=["']?(?P<target>[^"'\s<>]+)[^<>]*>""",
        "",
        payload=_link_target,
        needs="</",
    ),
    Rewrite("HTML", rf"(?i)<(?!a\s)/?(?:jats:)?(?:{_INLINE}){_ATTRIBUTES}>", "", needs=_CLOSED),
    Rewrite("HTML", rf"(?i)</?(?:jats:)?(?:{_BLOCK}){_ATTRIBUTES}>", "\n", needs=_CLOSED),
)

# Any other element, as in JATS, TEI or MathML, if it is closed and does not strike its text out.
# One in capitals, such as <PER>, is a label that the model was asked to give.
ELEMENTS = (
    Rewrite("HTML", r"(?s)<!--.{0,2000}?-->", "", payload=words_in, needs="<!--"),
    *[
        Rewrite(
            "HTML",
            r"(?i)<(?!(?:s|del|strike|sup|sub|a|msup|msub|mfrac|msqrt|(?-i:[A-Z_]{3,}))\b)"
            rf"([a-z][\w:-]*){_ATTRIBUTES}>([^<>]*)</\1>",
            r"\2",
            payload=lambda m: [" ".join(words_in(m))],
            needs="</",
        )
    ]
    * 3,
)


def _is_entity(name: str) -> bool:
    return f"{name};" in html5


LATEX = (
    Rewrite(
        "LaTeX",
        r"\$(?=[^$]{0,300}[\\^_]|[A-Za-z][^$]{0,12}\$(?!\d))([^$\s](?:[^$]{0,300}[^$\s])?)\$"
        r"|\\\((.{1,300}?)\\\)",
        lambda m: re.sub(r"(\\[A-Za-z]+)$", r"\1{}", m[1] or m[2]),  # or it would run into a word
        needs=r"\$|\\\(",
    ),
    Rewrite("LaTeX", r"\{\\(?:b|i|ul) ([^{}]*)\}", r"\1", needs=r"\{\\"),  # RTF's look the same
    Rewrite("LaTeX", r"\^\{?\\circ\}?", "°", needs=r"\\circ"),
    Rewrite(
        "LaTeX",
        rf"\\({any_of(_LATEX_SYMBOLS)})(?![A-Za-z])(?:\{{\}})?",
        lambda m: _LATEX_SYMBOLS[m[1]],
        needs=r"\\",
    ),
    Rewrite(
        "LaTeX",
        r"""\\(["'`^~=.cvuHr])\{([A-Za-z])\}|(?<![\s:(\[])\\(["'`^~])([aeiouyncAEIOU])"""
        r"""|\\(['`^~])([AEIOU])|\{\\([cv]) ([A-Za-z])(?=\})""",
        _latex_accent,
        needs=r"\\",
    ),
    Rewrite("LaTeX", r"\\[dt]?frac\{(\w{1,20})\}\{(\w{1,20})\}", r"\1/\2", needs=r"frac\{"),
    Rewrite("LaTeX", r"\\textsuperscript\{([^{}]{1,20})\}", lambda m: _raised(m[1]), needs=r"\\"),
    Rewrite("LaTeX", r"\\textsubscript\{([^{}]{1,20})\}", lambda m: _lowered(m[1]), needs=r"\\"),
    Rewrite(
        "LaTeX",
        rf"\\(?:{_LATEX_STYLES})\{{([^{{}}]*)\}}|\{{\\(?:it|bf|em|sc) ([^{{}}]*)\}}",
        lambda m: m[1] or m[2] or "",
        needs=r"\\",
    ),
    Rewrite("LaTeX", r"(?<=[A-Za-z)])_\{(\w{1,12})\}", lambda m: _lowered(m[1]), needs=r"_\{"),
    Rewrite("LaTeX", r"(?<=[A-Za-z)])_(\d)(?![\d_a-z])", lambda m: _lowered(m[1]), needs=r"_\d"),
    Rewrite(
        "LaTeX",
        r"(?<=\d)\\[,;: ]|(?<=[A-Za-z.])~(?=[\\\w])|(?<=\d)~(?=[A-Za-z\\])",
        " ",
        needs=r"[\\~]",
    ),
    # Braces that shield capitals or an accent. A {placeholder} is not one.
    Rewrite("LaTeX", r"(?<![$^\\])\{([A-Z][^{}_:\"]{0,80}|[^\x00-\x7f])\}", r"\1", needs=r"\{"),
    Rewrite("escapes", r"""\\([%&$#_*"'\[\]/])""", r"\1", needs=r"\\"),
)

MARKDOWN = (
    Rewrite("code fence", r"(?s)^\s*```[\w+-]*[ \t]*\r?\n(.*)\n```\s*$", r"\1", needs="```"),
    Rewrite(
        "Markdown",
        r"\[([^\[\]]{1,300})\]\((?P<target>(?:https?:|mailto:|[#/])[^()\s]{0,500})\)",
        r"\1",
        payload=_link_target,
        needs=r"\]\(",
    ),
    Rewrite(
        "Markdown",
        r"(?<![\d*/])(\*{2,3})(?=\S)([^*]{1,2000}?)(?<=\S)\1(?!\d)",
        r"\2",
        needs=r"\*\*",
    ),
    Rewrite(
        "Markdown",
        r"(?<![\w*/])\*(?=[^\s.])([^*]{1,2000}?)(?<=[^\s/])\*(?![\w*])",
        r"\1",
        needs=r"\*",
    ),
    Rewrite(
        "Markdown",
        r"(?<!\w)(?!__[a-z]+__)(__?)(?=[^\s_])([^_]{1,2000}?)(?<=\S)\1(?!\w)",
        r"\2",
        needs="_",
    ),
    Rewrite("Markdown", r"(?<!`)`([^`]{1,2000})`(?!`)", r"\1", needs="`"),
    Rewrite("Markdown", r"(?m)^(?:#{1,6} +(?!of\b)|> +(?=[^\W\d]\w*\s))", "", needs="[#>] "),
    Rewrite("Markdown", r"(?m)(?<=\w)\r?\n(?:={3,}|-{3,})[ \t]*\r?$", "", needs="===|---"),
    Rewrite("Markdown", r"^\s*\| ([^|]+) \|\s*$", r"\1", needs=r"\| "),
    Rewrite("Markdown", r"(?m) #{2,6}[ \t]*$", "", needs=" ##"),
    Rewrite("terminal colours", r"\x1b\[(?!9m)[\d;]{0,20}m", ""),
    Rewrite("wiki markup", r"(?i)\[([biu])\](.{1,2000}?)\[/\1\]", r"\2", needs=r"\[/"),
    Rewrite(
        "wiki markup",
        r"\[\[(?:[^\[\]|]{1,200}\|)?([^\W\d][^\[\]]{0,200})\]\]",
        r"\1",
        needs=r"\[\[",
    ),
)

BULLETS = Rewrite(
    "bullets",
    r"(?m)^[ \t]*(?:[•▪▫●○■‣►▶➢·\uf0b7\uf0a7][ \t]*|[-*][ \t]+(?=[^\W\d]|\d+ \w+ \w))",
    "",
)
# In much of Europe a full stop makes an ordinal: 2. Auflage, 24. joulukuuta.
_COUNTED = """auflage aufl ausgabe jahrhundert jahrgang klasse quartal semester stock platz preis
    painos upplagan udgave utgave kiadás vydání izdanje baskı"""
_ORDINAL = rf"\d\d?\. (?i:{any_of([*_COUNTED.split(), *MONTHS])})\b"
NUMBERING = Rewrite(
    "bullets",
    rf"^(?!{_ORDINAL})"
    r"(?:\[\d{1,4}\]|(?:\d\d?\.){2,4}|[IVX]{1,4}\.(?<!^.\.)"
    r"|\d\d?(?:\.\d\d?){1,3}(?= [A-Z][a-z]{5})"
    r"|\d{1,2}[.)]|\((?:\d{1,2}|[a-h]|[iv]{1,3})\)|[a-h]\)) (?=[^\W\d]{2}|[AI] )",
    "",
    payload=words_in,
    needs=r"^[\[(\d]|^[a-hIVX]+[.)]",
)

_NUMBERS = r"[1-9]\d{0,2}(?: ?[,;-] ?[1-9]\d{0,2}){0,12}"
_RAISED = f"[{SUPERSCRIPTS[:10]}]{{1,3}}(?:[,˒⁻-][{SUPERSCRIPTS[:10]}]{{1,3}}){{0,12}}"
_SURNAME = r"[A-ZÀ-Þ][^\W\d_]{1,30}"
_AUTHOR_YEAR = rf"{_SURNAME}(?: et al\.?,?| (?:&|and) {_SURNAME},?|,) (?:19|20)\d\d[a-z]?"
# After these, a bracket holds a value and a raised digit is a power.
_TAKES_A_VALUE = frozenset(
    """range interval ci iqr is are was were be of to in at from between equals shape size index
    array list vector returns values bounds see ref reference metre metres meter meters inch
    inches feet foot mile miles yard yards second seconds chi sigma radius""".split()
)


def _citation(match: Match) -> str:
    before = match.string[max(0, match.start() - 40) : match.start()]
    word = re.search(r"([^\W_]*)([.,;:!?\"')%]*) ?$", before)
    assert word is not None
    last, stop = word[1], word[2]
    if not last or (not stop and last.lower() in _TAKES_A_VALUE):
        return match[0]
    marker = match[0]
    if marker[0] in SUPERSCRIPTS:
        is_word = len(last) >= 4 and last.isalpha() and not last.isupper()
        is_name = re.search(rf"{_SURNAME}\.? {_SURNAME}$", before)
        return "" if stop.strip(")") or is_word or is_name else marker
    if marker[0] == "[" and not stop and (len(last) < 3 or " " not in before) and last.isascii():
        return marker  # an index, as in x[1]
    return marker if marker[0] == "*" and not re.search(rf" {_SURNAME},?$", before) else ""


CITATIONS = Rewrite(
    "citation markers",
    r"(?<=[.,;])(?:\[(?:[a-e]|note \d)\])+(?:\[\d{1,3}\])*"
    rf"| ?(?:\[\^?{_NUMBERS}\](?:,? ?\[{_NUMBERS}\]){{0,12}}|\[citation needed\]"
    rf"|\[\d[\d:]*†[^\[\]]{{1,80}}\]"
    rf"|\({_AUTHOR_YEAR}(?:; {_AUTHOR_YEAR}){{0,12}}\)|\\cite[pt]?\{{[^{{}}]{{1,200}}\}})"
    rf"|(?<![{SUPERSCRIPTS}{SUBSCRIPTS}])(?:{_RAISED}(?![⁺⁻{SUPERSCRIPTS}]),?[*†‡]*"
    r"|[†‡]+|\*(?![\w*.]))(?<!,)",
    _citation,
    payload=words_in,
    needs=rf"[\[(*†‡\\{SUPERSCRIPTS}]",
)

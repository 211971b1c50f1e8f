"""The customary forms of standard identifiers. Each reader gives the bare form, or None."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from evaltui.scoring.verdicts import NOISE, UNSURE, WRONG, Call

Reader = Callable[[str, frozenset[str]], str | None]
_WEB = r"(?:https?://)?(?:www\.)?"
_PHONE_NAMES = frozenset("phone telephone tel mobile fax cell telefon telefono téléphone".split())


def _bare(pattern: str, *, named: str = "", drop: str = r"[ -]") -> Reader:
    """Reads group 1. With `named`, only in a field of that name: the shape alone proves nothing."""
    names = frozenset(named.split())

    def read(text: str, field: frozenset[str]) -> str | None:
        if names and not names & field:
            return None
        match = re.fullmatch(pattern, text, re.IGNORECASE)
        return re.sub(drop, "", match[1]).lower() if match else None

    return read


def _doi(text: str, _: frozenset[str]) -> str | None:
    match = re.fullmatch(
        rf"(?i)(?:doi:? ?)?(?:{_WEB}(?:dx\.)?doi\.org/)?(10\.\d{{4,9}}/\S+)", unquote(text)
    )
    return match[1].lower() if match else None


def _isbn(text: str, field: frozenset[str]) -> str | None:
    match = re.fullmatch(r"(?i)(?:urn:)?(isbn(?:-1[03])?:? ?)?(\d[\d -]{8,18}[\dx])", text)
    digits = re.sub("[ -]", "", match[2]).lower() if match else ""
    if len(digits) == 13 and digits[:3] in ("978", "979"):
        return digits
    if not match or not (match[1] or "isbn" in field):
        return None
    values = [10 if digit == "x" else int(digit) for digit in digits]
    if len(digits) == 10 and sum(n * value for n, value in enumerate(values, 1)) % 11 == 0:
        total = sum(int(d) * (3 if n % 2 else 1) for n, d in enumerate("978" + digits[:9]))
        return f"978{digits[:9]}{-total % 10}"
    return digits


def _phone(text: str, field: frozenset[str]) -> str | None:
    text = re.sub(r"(?i)^tel[.:]* ?", "", text)
    if not re.fullmatch(r"\(?\+?[\d ()./-]{7,24}", text):
        return None
    if not (
        field & _PHONE_NAMES or re.match(r"\+\d{1,3}[ -]\(?\d|\+\d{10}|\(\d{3}\) ?\d{3}-", text)
    ):
        return None
    return re.sub("^00", "+", re.sub(r"\(0\)|[^\d+]", "", text))


def _url(text: str, field: frozenset[str]) -> str | None:
    match = re.fullmatch(r"(?i)(https?://)?((?:[\w-]+\.)+[a-z]{2,}(?::\d+)?)([/?#].*)?", text)
    if not match or not (match[1] or match[3] or text.lower().startswith("www.")):
        return None
    if " " in text and not field & {"url", "link", "uri", "href", "website"}:
        return None
    # Escaped separators stay escaped: %2F is not a slash.
    rest = unquote(
        re.sub(r"(?i)%(?=2[356BF]|3[DF])", "%25", match[3] or ""), errors="surrogateescape"
    )
    scheme = (match[1] or "").lower()
    host = match[2].lower().removesuffix(":443" if scheme == "https://" else ":80")
    return scheme + host + rest.removesuffix("/")


def _ip_address(text: str, _: frozenset[str]) -> str | None:
    if text.count(":") < 2:
        return None
    from ipaddress import IPv6Address

    try:
        return str(IPv6Address(text))
    except ValueError:
        return None


def _pages(text: str, field: frozenset[str]) -> str | None:
    """318-27 is how citations write 318-327."""
    match = re.fullmatch(r"(?i)(?:pp?\.? ?|pages? |s\. ?)?(\d+)(?: ?-+ ?(\d+))?", text)
    if not match or not field & {"pages", "page"}:
        return None
    first, last = match[1], match[2] or match[1]
    return f"{first}-{first[: max(0, len(first) - len(last))]}{last}"


_NOTHING = "$^"
_READERS: tuple[tuple[str, Reader], ...] = (
    ("DOI form", _doi),
    ("ISBN hyphens", _isbn),
    ("phone format", _phone),
    ("page range", _pages),
    *(
        ("identifier form", reader)
        for reader in (
            _bare(
                rf"(?:orcid(?: id)?:? ?)?(?:{_WEB}orcid\.org/)?"
                rf"(000\d(?:[ -]?\d{{4}}){{2}}[ -]?\d{{3}}[\dx])"
            ),
            _bare(r"(?:[ep]?-?issn:? ?)?(\d{4}[ -]?\d{3}[\dx])", named="issn eissn pissn"),
            _bare(rf"(?:arxiv: ?|{_WEB}arxiv\.org/abs/)?(\d\d[01]\d\.\d{{4,5}}(?:v\d+)?)"),
            _bare(rf"(?:pmid:? ?|{_WEB}pubmed\.ncbi\.nlm\.nih\.gov/)?(\d+)/?", named="pmid pubmed"),
            _bare(r"((?:NCT|ISRCTN|PMC|CVE|RFC) ?-?\d+(?:-\d+)?)", drop=r"(?<=[A-Za-z]) ?-?"),
            _bare(
                r"(?:cas(?: no\.?| rn| number)?:? ?)?(\d{2,7}-\d\d-\d)", named="cas", drop=_NOTHING
            ),
            _bare(r"(?:urn:uuid:)?\{?([\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12})\}?"),
            _bare(r"((?:[\da-f]{2}[:-]){5}[\da-f]{2}|(?:[\da-f]{4}\.){2}[\da-f]{4})", drop="[:.-]"),
            _bare(r"(#[\da-f]{6}|0x[\da-f]+|[\da-f]{40}|[\da-f]{64})"),
            _bare(r"([\da-f]{7,})", named="sha hash commit checksum digest"),
            _bare(
                r"(?:iban:? ?)?([a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?)",
                named="iban account bank",
            ),
            _bare(r"(?:IBAN:? ?)?((?-i:[A-Z]{2}\d\d ?[A-Z\d]{4})(?: ?\d{4}){2,6}(?: ?\d{1,3})?)"),
            _bare(r"(?:mailto:)?([\w.+-]+@[\w-]+(?:\.[\w-]+)+)", drop=_NOTHING),
            _bare(
                r"(?:v|version )?(\d+(?:\.\d+){1,3}(?:-[\w.]+)?)",
                named="version release",
                drop=_NOTHING,
            ),
            _bare(r"([a-z]{2,3}[_-][a-z]{2,4})", named="locale language lang", drop="[_-]"),
            _bare(r"((?-i:[A-Z]{2}) ?\d[\d ,/]{5,16}(?:[abc]\d?)?)", named="patent", drop="[ ,/]"),
            _bare(r"(\d\d[ -]?\d\d[ -]?\d\d)", named="sort bsb"),
            _ip_address,
        )
    ),
    ("URL form", _url),
)
# With a letter, or too long and too whole to be an amount: a field named tax may hold either.
_registered_number = _bare(
    r"(?=.*[a-z]|(?:\D*\d){8})(?![\d ]*\.\d{1,4}$)([a-z\d][a-z\d ./-]{4,30})",
    named="vat tax tin ein ssn nif cif cpf cnpj siret siren abn card ean upc gtin"
    " barcode vin bic swift postcode postal zip plate container awb tracking",
    drop=r"[ /-]|\.(?!\d\d? ?[A-Za-z]*$)",
)
_MAX_LENGTH = 500


def compare_identifiers(expected: str, actual: str, field: frozenset[str]) -> Call | None:
    """A call if both texts are identifiers of one standard."""
    if max(len(expected), len(actual)) > _MAX_LENGTH or not re.search(r"[\d@./_:-]", expected):
        return None
    left, right = (_unwrapped(text) for text in (expected, actual))
    for name, read in _READERS:
        if (one := read(left, field)) is None or (other := read(right, field)) is None:
            continue
        if one == other:
            return NOISE, name
        if name == "URL form" and _site(one) == _site(other):
            return UNSURE, "URL variant"
        if name == "phone format" and _same_line(one, other):
            return UNSURE, "country code"
        return WRONG, "identifier" if _digits(one) == _digits(other) else "digits"
    # Too loose a shape to prove a difference, so only a match counts.
    number = _registered_number(left, field)
    return (
        (NOISE, "identifier form")
        if number and number == _registered_number(right, field)
        else None
    )


def _unwrapped(text: str) -> str:
    text = text.rstrip(".,;")
    return text[1:-1] if text[:1] + text[-1:] in ("<>", "[]", "()", '""', "''") else text


def _site(url: str) -> str:
    """Without what seldom changes the page: the scheme, www, tracking, and arXiv's PDF form."""
    url = re.sub(r"(arxiv\.org)/pdf/(.+?)(?:\.pdf)?$", r"\1/abs/\2", url)
    return re.sub(rf"^{_WEB}|[?&]utm_\w+=[^&#]*", "", url)


def _same_line(one: str, other: str) -> bool:
    national, full = sorted((one, other), key=len)
    national = national.lstrip("0")
    return full[:1] == "+" and full.endswith(national) and len(full) - len(national) <= 4


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)

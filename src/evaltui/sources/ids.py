"""Check and case ids: how they are spelled in runs and in file names."""

import re
import unicodedata
from contextlib import suppress
from urllib.parse import quote, unquote

from evaltui.model.values import Json

_DOCUMENT_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z\d]{0,4}$")
_UNSAFE = re.compile(r'[/\\<>:"|?*\x00-\x1f\x7f\ud800-\udfff]|%(?=[\dA-Fa-f]{2})|^[.~]|^_(?=_)')


def as_id(value: Json) -> str | None:
    """7 and "7" are one id, and so are two Unicode forms of one name."""
    if type(value) is str:
        text = value.strip()
        return (text if text.isascii() else unicodedata.normalize("NFC", text)) or None
    if type(value) is float and value.is_integer():
        return str(int(value))
    return str(value) if type(value) in (int, float) else None


def spellings(case: str) -> list[str]:
    """in/ms-001.pdf, then ms-001.pdf, then ms-001."""
    name = re.split(r"[/\\]", case)[-1] or case
    return [case, name, _DOCUMENT_SUFFIX.sub("", name) or name]


def file_name(name: str) -> str:
    """An id as one harmless path component."""
    return _UNSAFE.sub(lambda m: _percent(m[0]), name)


def _percent(character: str) -> str:
    return (
        quote(character, safe="", errors="surrogatepass")
        if character not in "._~"
        else f"%{ord(character):02X}"
    )


def from_file_name(name: str) -> str:
    if "%" in name:
        with suppress(UnicodeDecodeError):
            name = unquote(name, errors="surrogatepass")
    return as_id(name) or name

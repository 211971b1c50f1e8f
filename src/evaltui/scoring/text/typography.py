"""A short cut for the commonest noise: quotes, dashes and whitespace."""

from evaltui.scoring.text import characters

_MARKS = (characters.DOUBLE_QUOTES, characters.SINGLE_QUOTES, characters.DASHES)
TYPOGRAPHY = (*_MARKS, *characters.WHITESPACE)
# Python splits at these, but an extractor may have put one in place of a minus sign.
_NOT_SPACES = "\x0b\x0c\x1c\x1d\x1e\x1f"
_ORDINARY = bytes(byte for byte in range(128) if chr(byte) not in _NOT_SPACES)


def _unusual(text: str) -> str:
    """The few characters worth searching: a pattern takes far longer to skip the rest."""
    return (
        text.encode(errors="surrogatepass")
        .translate(None, _ORDINARY)
        .decode(errors="surrogatepass")
    )


def plain_marks(text: str) -> str:
    """Straight quotes and hyphens, one character for one."""
    for rewrite in _MARKS:
        text = rewrite.apply(text)
    return text


def typography_alone(expected: str, actual: str) -> tuple[str, ...]:
    """The reasons, or nothing if more differs."""
    reasons: tuple[str, ...] = ()
    left, right = _unusual(expected), _unusual(actual)
    for rewrite in _MARKS if left or right else ():
        in_left, in_right = rewrite.regex.findall(left), rewrite.regex.findall(right)
        if not (in_left or in_right):
            continue
        for mark in {*in_left, *in_right}:
            plain = rewrite.apply(mark)
            expected, actual = expected.replace(mark, plain), actual.replace(mark, plain)
        if (in_left != in_right or expected == actual) and rewrite.name not in reasons:
            reasons += (rewrite.name,)
        if expected == actual:
            return reasons
    if expected.split() != actual.split() or not set(left + right).isdisjoint(_NOT_SPACES):
        return ()
    return (*reasons, "whitespace")

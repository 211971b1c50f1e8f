"""Shows the characters that the eye would miss."""

import re

from evaltui.model.display import HIDDEN, escape
from evaltui.model.marked import Look, Marked, cut, join, marked

# Hidden characters, unusual spaces and combining accents. It is searched far faster on its own.
_ODD = re.compile(HIDDEN.pattern[:-1] + "\xa0\u1680\u2000-\u200a\u202f\u205f\u3000\u0300-\u036f]")
_UNSEEN = re.compile(rf"{_ODD.pattern}|  +|^ | \Z")


def revealed(cell: Marked, *, accents: bool = False) -> Marked:
    """Hidden characters become escapes. So do odd spaces, where they are the difference."""
    text = cell.text
    if not (_ODD.search(text) or "  " in text or " " in (text[:1], text[-1:])):
        return cell
    parts, done = [], 0
    for match in _UNSEEN.finditer(cell.text):
        text, (start, end) = match[0], match.span()
        looks = cell.looks[start:end]
        if text[0] == " ":
            if not any(looks):
                continue
            new = Marked("·" * len(text), looks)
        elif HIDDEN.match(text) or (looks[0] and (accents or text.isspace())):
            line_break = text if text == "\n" else ""
            new = marked(escape(text) + line_break, Look(looks[0] or Look.FAINT))
        else:
            continue
        parts += [cut(cell, done, start), new]
        done = end
    return join(*parts, cut(cell, done, None)) if parts else cell

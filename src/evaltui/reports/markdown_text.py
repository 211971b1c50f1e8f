"""Puts users' text into Markdown so that it stays text: no markup, link or mention comes of it."""

import re
from collections.abc import Iterable

from evaltui.model.display import shorten, visible
from evaltui.views.table import Cell, Column, Holds, Table

_TOKEN = re.compile(
    r"""(?x)
    (?<!\S)
    (?: "(?:\\.|[^"\\])*" (?=[,.:;)]*(?:\s|$))    # a quoted value: "New York"
      | \S*[^\s,.:;)]                             # or a word, without the stops after it
    )
    """
)
# `cases`, `B's`, `F1`, `(-0.04`, `95%`, `$1.20`, `x22`, `->`
_HARMLESS = re.compile(r"\(?(?:[A-Za-z]+(?:'s)?|F1|[-+$x]?\d[\d.,]*%?|e\.g|->|\?)")


def code(text: str, length: int = 400) -> str:
    """Return the text as code, which is safe anywhere, also in a table."""
    text = visible(shorten(text, length))
    if text.strip() and not re.search(r"[`|\\<>&@]", text):
        return f"`{text}`"
    return "<code>" + re.sub(r"[^\w ]|_", lambda m: f"&#{ord(m[0])};", text) + "</code>"


def prose(text: str) -> str:
    """Return a sentence that may quote users. What is no plain word or number becomes code."""
    return _TOKEN.sub(
        lambda token: token[0] if _HARMLESS.fullmatch(token[0]) else code(token[0]),
        visible(shorten(text, 1_000)),
    )


def fenced(lines: Iterable[str], language: str = "") -> str:
    """Return the lines as a block that none of them can close, or nothing if there is none."""
    if not (body := "\n".join(map(visible, lines))):
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}\n\n"


def escaped(column: Column, cell: Cell) -> str:
    """Return a cell as its column asks."""
    if column.holds is Holds.NAME and cell.text:
        return code(cell.text)
    return prose(cell.text) if column.holds is Holds.SENTENCE else cell.text


def table_row(*cells: str) -> str:
    """Return one line of a table."""
    return f"| {' | '.join(cells)} |\n"


def table_head(*titles: str) -> str:
    """Return the first two lines of a table."""
    return table_row(*titles) + table_row(*["---"] * len(titles))


def head_of(columns: list[Column]) -> str:
    """Return the first two lines of a table with these columns."""
    return table_head(*(code(one.title) if one.is_named_by_user else one.title for one in columns))


def table_text(table: Table) -> str:
    """Return a whole table."""
    rows = (table_row(*map(escaped, table.columns, row)) for row in table.rows)
    return head_of(table.columns) + "".join(rows)

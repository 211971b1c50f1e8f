"""Input past these sizes is refused. docs/configuration.md states them."""

from evaltui.model.values import CONTAINERS, Json

MEGABYTE = 1 << 20
MAX_LINE_BYTES = 32 * MEGABYTE
MAX_FILE_BYTES = 512 * MEGABYTE
MAX_DEPTH = 100
_MAX_ITEMS = 100_000


def excess(value: Json) -> str | None:
    """Return the limit that a value breaks, in words, or None."""
    level = [value] if type(value) in CONTAINERS else []
    for _ in range(MAX_DEPTH):
        if not level:
            return None
        if max(map(len, level)) > _MAX_ITEMS:
            return f"a list or object holds over {_MAX_ITEMS:,} items"
        level = [
            item
            for container in level
            for item in (container.values() if type(container) is dict else container)
            if type(item) in CONTAINERS
        ]
    return f"nested over {MAX_DEPTH} levels deep" if level else None


def may_exceed(text: str) -> bool:
    """Return whether JSON text is long or bracketed enough to be worth checking."""
    return len(text) > 2 * _MAX_ITEMS or text.count("[") + text.count("{") > MAX_DEPTH

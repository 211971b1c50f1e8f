"""Numbers, lists and colours, as the screen and every report give them."""

from collections.abc import Iterable

from evaltui.comparison.intervals import Interval
from evaltui.comparison.results import Status
from evaltui.model.records import DEFAULT_CHECK, CaseKey
from evaltui.model.values import ABSENT, Json, to_json

SCORE_NAMES = ("exact", "F1", "fuzzy")
SCORES_EXPLAINED = (
    "Exact counts identical values, F1 shared words, and fuzzy similar text."
    " Low exact with high fuzzy suggests formatting."
)
NOTHING = "(nothing)"  # where a key or an item is not there
COLOURS = {
    Status.REGRESSED: "bold red",
    Status.ERROR: "bold magenta",
    Status.REMOVED: "bold magenta",
    Status.UNSURE: "yellow",
    Status.CHANGED: "blue",
    Status.UNSCORED: "yellow",
    Status.ADDED: "cyan",
    Status.IMPROVED: "green",
    Status.NOISE: "dim",
    Status.SAME: "dim",
}


def number(value: float | None) -> str:
    """Return a grade or a time with about three digits: `0.833`, `20.5`, `1,200`."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"


def value_text(value: Json) -> str:
    """Return a value as JSON, or say that there is none."""
    return NOTHING if value is ABSENT else to_json(value)


def check_title(name: str, checks: int) -> str:
    """Return a check's name, unless it is the only one and nobody named it."""
    return "all cases" if name == DEFAULT_CHECK and checks == 1 else name


def cases_column(cases: int) -> str:
    """Return `  23 cases  `, which is as wide for one case as for hundreds."""
    return f"{cases:>4,} {'case ' if cases == 1 else 'cases'}  "


def case_names(keys: Iterable[CaseKey], most: int = 4) -> str:
    """Name a few of the cases."""
    return few([key.shown for key in keys], most)


def few(names: list[str], most: int = 4) -> str:
    """Join names as `a and b`, `a, b and c`, or `a, b and 3 more`."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def score_text(value: float) -> str:
    """Return a score with two decimals."""
    return f"{min(value, 0.99) if value < 1 - 1e-9 else value:.2f}"  # 1.00 means flawless


def floor(value: float) -> str:
    """Return a score rounded down, so that it never seems to reach a threshold that it missed."""
    return f"{int(value * 100 + 1e-9) / 100:.2f}"


def interval(figure: Interval | None, *, signed: bool = False) -> str:
    """Return `0.950 [0.835, 0.986]`."""
    if figure is None:
        return "undefined"
    form = "+.3f" if signed else ".3f"
    return f"{figure.value:{form}} [{figure.low:{form}}, {figure.high:{form}}]"


def bar(figure: Interval | None, width: int = 12) -> str:
    """Draw an interval on a line from 0 to 1: `····━━●━`."""
    if figure is None:
        return " " * width
    value, low, high = (round(x * (width - 1)) for x in figure)
    return "".join("●" if n == value else "━" if low <= n <= high else "·" for n in range(width))


def p_words(p: float) -> str:
    """Return `p = 0.219`, or `p < 0.001`."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def money(dollars: float) -> str:
    """Return `$1.20`, or `$0.0042` for a small sum."""
    return f"${dollars:,.2f}" if dollars >= 0.1 else f"${dollars:.4f}"

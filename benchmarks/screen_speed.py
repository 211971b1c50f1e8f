"""How soon the screen shows a case and takes a key."""

import random
import statistics
import time
from pathlib import Path

from measuring import AS_JSON, EVALTUI, alike_cases, elapsed, forget_review, show, workload
from terminal import EMPTY_APP, WATCHED, Terminal
from workload import Inventor


def first_frame(command: list[str], text: str) -> float:
    """Return the seconds until the command draws the text."""
    terminal = Terminal(command, workload(100_000, 0.1))
    seconds = terminal.wait_for(text)
    terminal.close()
    return seconds


def screen() -> None:
    """Time the first frame and the common keys against an empty Textual app."""
    turns = [(first_frame(EMPTY_APP, "ready"), first_frame(EVALTUI, "q quits")) for _ in range(7)]
    empty, own = map(min, zip(*turns, strict=True))
    show("first frame, 100,000 cases", f"{own / empty:.2f} x an empty app ({own:.2f} s)")
    yardstick = Terminal(EMPTY_APP, Path())
    yardstick.wait_for("ready")
    keys = {f"k{n}": n + 1 for n in range(5_000)}
    long_diff = alike_cases("long", keys, {key: -n for key, n in keys.items()}, cases=40)
    for name, folder in (
        ("100,000 cases", workload(100_000, 0.1)),
        ("5,000-line diffs", long_diff),
    ):
        terminal = Terminal(EVALTUI, folder)
        show(f"loaded, {name}", f"{terminal.wait_for('[overview]'):.0f} s")
        terminal.press("]")
        time.sleep(3)
        for action, pane, key in (
            ("scroll", "l", "j"),
            ("next case", "h", "j"),
            ("decision", "h", "r"),
        ):
            terminal.press(pane)
            turns = [(yardstick.key("j", 1), terminal.key(key, 1)) for _ in range(15)]
            base, own = map(statistics.median, zip(*turns, strict=True))
            show(f"{action}, {name}", f"{own / base:.1f} x a key ({1000 * own:.0f} ms)")
        terminal.type("/unfindable\r")
        slowest, _ = terminal.slowest_key("lh", until="Nothing matches")
        show(f"slowest key during a search, {name}", f"{1000 * slowest:.0f} ms")
        terminal.close()
    yardstick.close()


def loading() -> None:
    """Time how soon a case can be decided, and how soon all are in."""
    for cases, changed in ((10_000, 0.1), (10_000, 1.0), (100_000, 0.1)):
        folder, turns = workload(cases, changed), []
        for _ in range(3 if cases < 100_000 else 1):
            forget_review(folder)
            terminal = Terminal(EVALTUI, folder)
            frame = terminal.wait_for("q quits")
            case = terminal.wait_for("expected: ")
            terminal.type("r")
            decided = terminal.wait_for("Marked")
            whole = terminal.wait_for("All cases are in")
            terminal.close()
            turns.append((case - frame, decided - case, whole, elapsed(AS_JSON, folder)))
        forget_review(folder)
        case, decided, whole, command = map(min, zip(*turns, strict=True))
        figures = f"first case after {case:.1f} s | decided in {1000 * decided:.0f} ms"
        figures += f" | whole in {whole:.1f} s, {whole / command:.1f} x the command"
        show(f"loading {cases:,} cases, {changed:.0%} changed", figures)


def large() -> None:
    """Time the longest stall of the screen during each kind of slow work."""
    folder = workload(100_000, 0.1)
    forget_review(folder)
    terminal = Terminal(WATCHED, folder)
    terminal.wait_for("expected: ")
    for name, *steps in (
        ("while loading", ("r", "All cases are in")),
        ("a correction", ("a", "Corrected")),
        ("the view of all cases", ("FF", "[cases: all]")),
        ("a filter", ("/unfindable\r", "Nothing matches"), ("\x1b", "expected: ")),
        ("the causes", ("]", "its cases")),
        ("trying a rule", ("O", "Make a rule"), ("ignore\r", "Where"), ("\r", "Add to")),
        ("saving it", ("\r", "Saved the rule")),
        ("undoing it", ("u", "Undid")),
        ("planning a bulk correction", ("ga", "chosen")),
        ("making it", ("\r", "undoes all")),
        ("undoing it", ("u", "Undid")),
    ):
        stall = terminal.longest_stall(*steps)
        show(f"longest stall at 100,000 cases, {name}", f"{1000 * stall:.0f} ms")
    terminal.close()
    forget_review(folder)


def values() -> None:
    """Time single large values, as JSON and on the screen."""
    inventor = Inventor(0)

    def prose(size: int) -> str:
        return " ".join(
            f"{inventor.passage()} It was “{n}” in 2021." for n in range(size * 7 // 10)
        )

    def one_word(size: int) -> tuple[object, object]:
        text = prose(size)
        return text, f"{text[: len(text) // 2]} not {text[len(text) // 2 :]}"

    def every_word(size: int) -> tuple[object, object]:
        return prose(size), prose(size)

    def objects(size: int) -> tuple[object, object]:
        items = [{"id": n, "name": inventor.text(2), "note": inventor.text(8)} for n in range(size)]
        changed = [item | {"note": f"{item['note']} {inventor.text(1)}"} for item in items]
        return items, random.Random(0).sample(changed, size)

    def keys(size: int) -> tuple[object, object]:
        return tuple({f"k{n}": inventor.text(3) for n in range(2 * size)} for _ in "ab")

    for name, build in (
        ("a 1 MB string, one word changed", one_word),
        ("a 1 MB string, all changed", every_word),
        ("5,000 changed objects", objects),
        ("10,000 changed keys", keys),
    ):
        folders = [alike_cases(f"{name}{size}", *build(size)) for size in (2_500, 5_000)]
        turns = [[elapsed(AS_JSON, folder) for folder in folders] for _ in range(2)]
        half, whole = map(min, zip(*turns, strict=True))
        terminal = Terminal(EVALTUI, folders[1])
        terminal.wait_for(" review")
        slowest, shown = terminal.slowest_key("lh", until="Scores:")
        terminal.close()
        figure = f"{whole:.1f} s, {whole / half:.1f} x half the size"
        show(name, f"{figure} | {shown:.1f} s | {1000 * slowest:.0f} ms")

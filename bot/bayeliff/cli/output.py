"""What commands print: results on standard output, progress and notes on standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

T = TypeVar("T")

# Control characters steer a terminal; the others break a line or reverse the text after them.
UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\N{LINE SEPARATOR}-\N{RIGHT-TO-LEFT OVERRIDE}"
    "\N{LEFT-TO-RIGHT ISOLATE}-\N{POP DIRECTIONAL ISOLATE}]"
)
EXCERPT_LENGTH = 120


def printable(text: str) -> str:
    """Text on one line, with whatever a terminal would obey written as an escape."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def excerpt(text: str) -> str:
    return printable(text[:EXCERPT_LENGTH]) + ("..." if len(text) > EXCERPT_LENGTH else "")


def print_json(value: object) -> None:
    print(json.dumps(value))


def note(message: str) -> None:
    """Tell the person, without adding to what a pipe receives."""
    print(printable(message), file=sys.stderr)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Line up rows: the first column to the left, the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
        for name, *cells in rows
    )


def progress(rows: Iterable[T], activity: str) -> Iterable[T]:
    """Count rows as they pass, on a terminal only."""
    if not sys.stderr.isatty():
        return rows
    from tqdm import tqdm

    return tqdm(rows, activity, unit=" rows", leave=False)


def print_lines(lines: Iterable[str]) -> None:
    """Print those that are not empty, clear of the progress counter if they share a terminal."""
    write: Callable[[str], object] = sys.stdout.write
    if sys.stdout.isatty() and sys.stderr.isatty():
        from tqdm import tqdm

        write = partial(tqdm.write, end="")
    for line in filter(None, lines):
        write(f"{line}\n")

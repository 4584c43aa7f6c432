"""What the reader takes and gives: its options, rows, columns, limits and errors."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import msgspec

from bayeliff.errors import BayeliffError
from bayeliff.model.result import Kind

FORMATS = ("jsonl", "json", "csv", "tsv", "xlsx", "transcript", "lines")
STANDARD_STREAM = Path("-")
MAX_BYTES = 2**30
MAX_ROW = 2**20  # characters, on however many lines
MAX_EMPTY_ROWS = 2**20  # beyond the rows that hold something; a spreadsheet has no more
MAX_COLUMNS = 2000
MAX_DEPTH = 64
MAX_QUOTED = 40
MAX_NAMES_SHOWN = 8
UNLABELLED_ADVICE = "To import a file that has no labels, give --as abusive, fine or phrases."

# The columns of a Record, in its order, by their names as `fold` leaves them. A later group
# counts only when the first is absent, so a moderator's "comment" beside "text" is no ambiguity.
USUAL_NAMES = {
    "text": (
        {"text", "message", "content", "commenttext"},
        {"contents", "comment", "body", "messagetext", "messagecontent", "tweet"},
    ),
    "label": (
        {"label", "toxic", "verdict", "abusive"},
        {"target", "toxicity", "istoxic", "isabusive", "labels"},
    ),
    "kind": ({"kind"},),
    "author": ({"authorid"}, {"userid"}, {"author"}, {"user"}, {"username"}, {"sender"}, {"name"}),
    "time": ({"timestamp"}, {"datetime"}, {"createdat"}, {"date"}, {"time"}, {"sent"}),
    "time_of_day": ({"time"},),
    "id": ({"messageid"}, {"id"}),
    "channel": ({"channelid"}, {"channel"}),
    "reply_to": ({"replyto"},),
    "mentions": ({"mentions"},),
    "attachments": ({"attachments"},),
}
USUAL_LABELS: dict[str, bool | None] = {
    **dict.fromkeys(("1", "true", "yes", "y", "abusive", "toxic"), True),
    **dict.fromkeys(("0", "false", "no", "n", "fine", "ok", "non-toxic", "not toxic"), False),
    "": None,
}


class FileError(BayeliffError):
    """A file that cannot be read or written as asked."""


class RowError(Exception):
    """A fault in one row, or with the number 0 in the whole file. The reader adds its name."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(cause)
        self.number = number


class Upload(NamedTuple):
    """A file that stays in memory, so that members' text reaches no temporary folder."""

    name: str
    content: bytes


FileSource = Path | Upload


class ReadOptions(NamedTuple):
    """How to read a file. The defaults suit the usual ones."""

    format: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    abusive_labels: Sequence[str] = ()
    fine_labels: Sequence[str] = ()
    quotes: bool = True
    max_bytes: int = MAX_BYTES


class Record(msgspec.Struct, gc=False):
    """A row's values as its format gives them, unchecked. None stands for an absent column."""

    number: int
    label_column: str
    text: Any
    label: Any = None
    kind: Any = None
    author: Any = None
    time: Any = None
    time_of_day: Any = None  # where the date has a column of its own
    id: Any = None
    channel: Any = None
    reply_to: Any = None
    mentions: Any = None
    attachments: Any = None


class Row(NamedTuple):
    """One message. `number` is the line it starts on, or its place in a JSON list."""

    number: int
    text: str
    label: bool | None
    kind: Kind | None = None
    record: Record | None = None  # if it has an author or a time, for rules across rows


@lru_cache(MAX_COLUMNS)
def fold(name: str) -> str:
    """Reduce a name to its letters and digits, so that `Comment Text` is `comment_text`."""
    return "".join(filter(str.isalnum, name.casefold()))


def candidates(names: Sequence[str], role: str, chosen: str | None = None) -> list[int]:
    """The columns that could fill a role, such as "text": by the `chosen` name or a usual one."""
    if chosen is not None and names.count(chosen) == 1:
        return [names.index(chosen)]
    folded = [fold(name) for name in names]
    groups = USUAL_NAMES[role] if chosen is None else [{fold(chosen)}]
    for group in groups:
        if found := [index for index, name in enumerate(folded) if name and name in group]:
            return found
    return []


def find_columns(
    names: Sequence[str], number: int, options: ReadOptions, *, labelled: bool
) -> list[int | None]:
    """Where each value of a Record is. The text is required, and the label if `labelled`."""
    if len(names) > MAX_COLUMNS:
        raise RowError(number, f"a row may have {MAX_COLUMNS:,} columns or keys. Remove some.")
    chosen = {"text": options.text_column, "label": options.label_column}
    found = {role: candidates(names, role, chosen.get(role)) for role in USUAL_NAMES}
    required = ("text", "label") if labelled else ("text",)
    for role in required:
        if len(found[role]) == 1:
            continue
        if found[role]:
            rivals = " or ".join(quote(names[index]) for index in found[role][:MAX_NAMES_SHOWN])
            cause = f"the {role} could be in {rivals}. Keep one"
        else:
            seen = ", ".join(map(quote, names[:MAX_NAMES_SHOWN])) or "nothing"
            cause = f"no column is named {quote(chosen[role] or role)} (found {seen}). Name one so"
        advice = f" {UNLABELLED_ADVICE}" if labelled and not found["label"] else ""
        raise RowError(number, f"{cause}, or choose with --{role}-column.{advice}")
    return [columns[0] if len(columns) == 1 else None for columns in found.values()]


def quote(value: object) -> str:
    """Show a piece of a file in a message: short, on one line, control characters escaped."""
    text = str(value)
    return repr(text[:MAX_QUOTED] + "..." if len(text) > MAX_QUOTED else text)


def extension(name: str) -> str:
    """The extension that names a file's format: `csv` for `Labels.CSV.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def is_gzipped(name: str) -> bool:
    return name.lower().endswith(".gz")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise RowError(0, f"it holds more than {limit / 2**20:,.0f} MiB, unpacked. Split it.")


def check_row(size: int, number: int) -> None:
    if size >= MAX_ROW:
        raise RowError(number, f"a row must be under {MAX_ROW:,} characters. Shorten it.")


def check_empty(empty: int, number: int) -> None:
    """Empty rows pack to almost nothing, so that a tiny file could take minutes to read."""
    if empty - (number - empty) > MAX_EMPTY_ROWS:
        raise RowError(number, f"more than {MAX_EMPTY_ROWS:,} rows are empty. Remove them.")

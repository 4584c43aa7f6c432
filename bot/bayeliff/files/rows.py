"""What the reader takes and gives, and its limits."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.model.kinds import Kind

FORMATS = ("jsonl", "json", "csv", "tsv", "xlsx", "transcript", "lines")
STANDARD_STREAM = Path("-")
MAX_BYTES = 2**30
MAX_LABELLED_ROWS = 1_000_000  # Labelled rows are held in memory; others only stream past.
MAX_EMPTY_ROWS = 2**20  # beyond the rows that hold something; a spreadsheet has no more
MAX_DEPTH = 64
MAX_QUOTED = 40


class FileError(BayeliffError):
    """A file that cannot be read or written as asked."""


class RowError(Exception):
    """A fault at one place in a file. The reader adds the file's name."""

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


class Sender(NamedTuple):
    author: str
    time: float


class Row(NamedTuple):
    """One message. `number` is the line it starts on, or its place in a JSON list."""

    number: int
    text: str
    label: bool | None
    kind: Kind | None = None
    sender: Sender | None = None


class RawRow(NamedTuple):
    """A row as its format gives it, before its text is checked and its label understood."""

    number: int
    text: object
    label: object = None
    label_column: str = ""
    kind: object = None
    author: object = None
    time: object = None


def quote(value: object) -> str:
    """Show a piece of a file in a message: short, on one line, control characters escaped."""
    text = str(value)
    return repr(text[:MAX_QUOTED] + "..." if len(text) > MAX_QUOTED else text)


def name_of(source: FileSource) -> str:
    return "standard input" if source == STANDARD_STREAM else source.name or str(source)


def extension(name: str) -> str:
    """The extension that names a file's format: `csv` for `Labels.CSV.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def is_gzipped(name: str) -> bool:
    return name.lower().endswith(".gz")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise RowError(0, f"it holds more than {limit / 2**20:,.0f} MiB, unpacked. Split it.")


def check_empty(empty: int, number: int) -> None:
    """Empty rows pack to almost nothing, so that a tiny file could take minutes to read."""
    if empty - (number - empty) > MAX_EMPTY_ROWS:
        raise RowError(number, f"more than {MAX_EMPTY_ROWS:,} rows are empty. Remove them.")

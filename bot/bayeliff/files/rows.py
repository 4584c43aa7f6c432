"""What the reader takes and gives, and its limits."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bayeliff.errors import BayeliffError

FORMATS = ("jsonl", "json", "csv", "tsv", "lines")
STANDARD_STREAM = Path("-")
MAX_BYTES = 2**30
MAX_LABELLED_ROWS = 1_000_000  # Labelled rows are held in memory; others only stream past.
MAX_QUOTED = 40


class FileError(BayeliffError):
    """A file that cannot be read or written as asked."""


class RowError(Exception):
    """A fault at one place in a file. The reader adds the file's name."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(cause)
        self.number = number


class ReadOptions(NamedTuple):
    """How to read a file. The defaults suit the usual ones."""

    format: str | None = None
    encoding: str = "utf-8-sig"
    text_column: str | None = None
    label_column: str | None = None
    abusive_labels: Sequence[str] = ()
    fine_labels: Sequence[str] = ()
    quotes: bool = True
    max_bytes: int = MAX_BYTES


class Row(NamedTuple):
    """One message. `number` is the line it starts on, or its place in a JSON list."""

    number: int
    text: str
    label: bool | None


class Record(NamedTuple):
    """A row as its format gives it, before its text is checked and its label understood."""

    number: int
    text: object
    label: object
    label_column: str


def quote(value: object) -> str:
    """Show a piece of a file in a message: short, on one line, control characters escaped."""
    text = str(value)
    return repr(text[:MAX_QUOTED] + "..." if len(text) > MAX_QUOTED else text)


def extension(path: Path) -> str:
    """The extension that names a file's format: `csv` for `Labels.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"

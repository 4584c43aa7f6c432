"""Writes labels and phrases so that the reader gives back exactly the same text."""

import csv
import gzip
import io
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from bayeliff.files.rows import STANDARD_STREAM, FileError, extension, is_gzipped

GZIP_LEVEL = 6  # Python's own 9 takes several times as long, for a file hardly smaller.
SQLITE_HEADER = b"SQLite format 3\0"
PHRASE_COLUMNS = ("phrase", "list")
PHRASE_LISTS = {"always": True, "never": False}

_SIGNS = (
    "=+\\-@"
    "\N{FULLWIDTH EQUALS SIGN}\N{FULLWIDTH PLUS SIGN}"
    "\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH COMMERCIAL AT}"
)
# Text that already looks escaped is escaped again, which makes `unescape_cell` exact.
_FORMULA = re.compile(rf"'*(?:[\t\r\n]|[\s\0]*[{_SIGNS}])")
# What steers a terminal or reverses text is written as workbooks write it: `_x001B_`.
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\N{LINE SEPARATOR}-\N{RIGHT-TO-LEFT OVERRIDE}"
    "\N{LEFT-TO-RIGHT ISOLATE}-\N{POP DIRECTIONAL ISOLATE}]|_(?=x[0-9A-F]{4})"
)
_ESCAPE = re.compile("_x(00[0189][0-9A-F]|00[57]F|202[89A-E]|206[6-9])_")


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def label_table(labels: Sequence[tuple[str, bool, Any, str | None]]) -> Table:
    """From each label's text, verdict, origin and kind. The kind's column is there if needed."""
    width = 2 + any(label[3] for label in labels)
    rows = ((text, int(abusive), kind)[:width] for text, abusive, _, kind in labels)
    return Table(("text", "label", "kind")[:width], rows)


def phrase_table(flags: Mapping[str, bool]) -> Table:
    names = {flag: name for name, flag in PHRASE_LISTS.items()}
    return Table(PHRASE_COLUMNS, [(text, names[flag]) for text, flag in sorted(flags.items())])


def write_file(path: Path, table: Table) -> int:
    """Write in the format of the extension, and return how many rows.

    `-` is JSON Lines on standard output. A failure leaves any earlier file as it was.
    """
    if path == STANDARD_STREAM:
        return _write(sys.stdout, table, is_csv=False)
    if extension(path.name) not in ("jsonl", "csv"):
        raise FileError(f"{path} must end in .jsonl or .csv, which chooses the format.")
    with replacing(path) as draft, draft.open("wb") as file:
        return write_stream(file, path.name, table)


def write_stream(file: BinaryIO, name: str, table: Table) -> int:
    packer = gzip.GzipFile("", "wb", GZIP_LEVEL, file) if is_gzipped(name) else nullcontext(file)
    with packer as target:
        text = io.TextIOWrapper(target, "utf-8", newline="")
        try:
            return _write(text, table, is_csv=extension(name) == "csv")
        finally:
            text.detach()  # The caller's file stays open.


def _write(file: TextIO, table: Table, *, is_csv: bool) -> int:
    # Text is always quoted, so a spreadsheet that splits on semicolons still sees one cell.
    cells, count = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC), 0
    if is_csv:  # Excel takes it for UTF-8 only after a byte-order mark.
        file.write("\N{BYTE ORDER MARK}" + ",".join(table.columns) + "\r\n")
    for row in table.rows:
        count += 1
        if is_csv:
            cells.writerow((escape_cell(row[0]), *row[1:]))
        else:  # ASCII escapes keep control characters off terminals and each row on one line.
            item = {name: v for name, v in zip(table.columns, row, strict=True) if v is not None}
            file.write(json.dumps(item) + "\n")
    return count


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give an owner-only draft that takes the place of `path` once it is whole and on disk."""
    try:
        if path.exists():
            _check_replaceable(path)
        target = Path(os.path.realpath(path))
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".bayeliff-")
        try:
            with os.fdopen(descriptor, "wb") as handle:
                yield Path(name)
                os.fsync(handle)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}.") from error


def _check_replaceable(path: Path) -> None:
    if not path.is_file():
        raise FileError(f"{path} is not an ordinary file. Choose another name.")
    with path.open("rb") as file:
        if file.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
            raise FileError(f"{path} is a database, and is never overwritten. Choose another name.")


def escape_cell(text: str) -> str:
    """Make a text safe as a cell of a spreadsheet, without losing a character."""
    cell = f"'{text}" if _FORMULA.match(text) else text
    return _CONTROL.sub(lambda control: f"_x{ord(control[0]):04X}_", cell)


def unescape_cell(cell: str) -> str:
    if "_x" in cell:
        cell = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell

"""Writes labels so that the reader gives back exactly the same text."""

import csv
import gzip
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from bayeliff.files.formulas import guard
from bayeliff.files.rows import STANDARD_STREAM, FileError, extension, is_gzipped

SQLITE_HEADER = b"SQLite format 3\0"

Labels = Iterable[tuple[str, bool]]


def write_labels(path: Path, labels: Labels) -> int:
    """Write (text, abusive) pairs in the format of the extension, and return how many.

    `-` is JSON Lines on standard output. A failure leaves any earlier file as it was.
    """
    if path == STANDARD_STREAM:
        return _write_json_lines(sys.stdout, labels)
    if extension(path) not in WRITERS:
        raise FileError(f"{path.name} must end in .jsonl or .csv, which chooses the format.")
    write, encoding = WRITERS[extension(path)]
    opener = gzip.open if is_gzipped(path) else open
    try:
        _refuse_database(path)
        with _replacing(path) as draft, opener(draft, "wt", encoding=encoding, newline="") as file:
            return write(file, labels)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}.") from error


def _refuse_database(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
                raise FileError(f"{path} is a database. Export to another file.")


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Give an owner-only draft that takes the place of `path` once it is whole and on disk."""
    target = path.resolve()
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".bayeliff-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as handle:
            yield draft
            os.fsync(handle)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write_json_lines(file: TextIO, labels: Labels) -> int:
    count = 0
    for text, abusive in labels:
        # ASCII escapes keep control characters off terminals and each row on one line.
        file.write(json.dumps({"text": text, "label": int(abusive)}) + "\n")
        count += 1
    return count


def _write_csv(file: TextIO, labels: Labels) -> int:
    # Text is always quoted, so a spreadsheet that splits on semicolons still sees one cell.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    file.write("text,label\r\n")
    count = 0
    for text, abusive in labels:
        writer.writerow((guard(text), int(abusive)))
        count += 1
    return count


# Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
WRITERS: dict[str, tuple[Callable[[TextIO, Labels], int], str]] = {
    "jsonl": (_write_json_lines, "utf-8"),
    "csv": (_write_csv, "utf-8-sig"),
}

"""Writes labels and phrases so that the reader gives back exactly the same text."""

import csv
import gzip
import io
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from bayeliff.files import phrases
from bayeliff.files.cells import guard
from bayeliff.files.drafts import replacing
from bayeliff.files.rows import STANDARD_STREAM, FileError, extension, is_gzipped

GZIP_LEVEL = 6  # Python's own 9 takes several times as long, for a file hardly smaller.


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def label_table(labels: Sequence[tuple[str, bool, Any, str | None]]) -> Table:
    """From each label's text, verdict, origin and kind. The kind's column is there if needed."""
    width = 2 + any(label[3] for label in labels)
    rows = ((text, int(abusive), kind)[:width] for text, abusive, _, kind in labels)
    return Table(("text", "label", "kind")[:width], rows)


def phrase_table(flags: Mapping[str, bool]) -> Table:
    names = {flag: name for name, flag in phrases.LISTS.items()}
    return Table(phrases.COLUMNS, [(text, names[flag]) for text, flag in sorted(flags.items())])


def write_labels(path: Path, labels: Iterable[tuple[str, bool]]) -> int:
    return write_file(path, label_table([(text, abusive, None, None) for text, abusive in labels]))


def write_file(path: Path, table: Table) -> int:
    """Write in the format of the extension, and return how many rows.

    `-` is JSON Lines on standard output. A failure leaves any earlier file as it was.
    """
    if path == STANDARD_STREAM:
        return _write_json_lines(sys.stdout, table)
    if extension(path.name) not in WRITERS:
        raise FileError(f"{path} must end in .jsonl or .csv, which chooses the format.")
    with replacing(path) as draft, draft.open("wb") as file:
        return write_stream(file, path.name, table)


def write_stream(file: BinaryIO, name: str, table: Table) -> int:
    write, encoding = WRITERS[extension(name)]
    packer = gzip.GzipFile("", "wb", GZIP_LEVEL, file) if is_gzipped(name) else nullcontext(file)
    with packer as target:
        text = io.TextIOWrapper(target, encoding, newline="")
        try:
            return write(text, table)
        finally:
            text.detach()  # The caller's file stays open.


def _write_json_lines(file: TextIO, table: Table) -> int:
    count = 0
    for row in table.rows:
        item = {name: v for name, v in zip(table.columns, row, strict=True) if v is not None}
        # ASCII escapes keep control characters off terminals and each row on one line.
        file.write(json.dumps(item) + "\n")
        count += 1
    return count


def _write_csv(file: TextIO, table: Table) -> int:
    # Text is always quoted, so a spreadsheet that splits on semicolons still sees one cell.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    file.write(",".join(table.columns) + "\r\n")
    count = 0
    for text, *others in table.rows:
        writer.writerow((guard(text), *others))
        count += 1
    return count


# Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
WRITERS: dict[str, tuple[Callable[[TextIO, Table], int], str]] = {
    "jsonl": (_write_json_lines, "utf-8"),
    "csv": (_write_csv, "utf-8-sig"),
}

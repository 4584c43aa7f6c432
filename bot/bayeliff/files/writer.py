"""Writes labels so that the reader gives back exactly the same text."""

import csv
import gzip
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from bayeliff.files.drafts import replacing
from bayeliff.files.formulas import guard
from bayeliff.files.rows import STANDARD_STREAM, FileError, extension, is_gzipped

Labels = Iterable[tuple[str, bool]]


def write_labels(path: Path, labels: Labels) -> int:
    """Write (text, abusive) pairs in the format of the extension, and return how many.

    `-` is JSON Lines on standard output. A failure leaves any earlier file as it was.
    """
    if path == STANDARD_STREAM:
        return _write_json_lines(sys.stdout, labels)
    if extension(path) not in WRITERS:
        raise FileError(f"{path} must end in .jsonl or .csv, which chooses the format.")
    write, encoding = WRITERS[extension(path)]
    opener = gzip.open if is_gzipped(path) else open
    with replacing(path) as draft, opener(draft, "wt", encoding=encoding, newline="") as file:
        return write(file, labels)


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

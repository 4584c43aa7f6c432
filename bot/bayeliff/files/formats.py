"""Which format a file is in: as the options say, else by its name, else by its first lines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, repeat
from typing import NamedTuple

from bayeliff.files import exporter, headers, objects, workbooks
from bayeliff.files.rows import (
    FORMATS,
    STANDARD_STREAM,
    FileError,
    FileSource,
    ReadOptions,
    extension,
)
from bayeliff.files.source import open_bytes, open_pieces

UNREADABLE = {
    **dict.fromkeys(("xls", "xlsb", "ods", "numbers"), "a workbook. Save it as .xlsx or CSV UTF-8"),
    **dict.fromkeys(("zip", "7z", "rar", "tar", "bz2", "xz"), "an archive. Unpack it"),
    **dict.fromkeys(("html", "htm", "pdf", "docx"), "a document. Export it as JSON or CSV"),
}
# A message that merely starts with a bracket, such as "[12:30] hi", does not match.
JSON_START = re.compile(r'\s*(?:\{\s*(?:"|$)|\[\s*(?:[{"]|$))')


class Opened(NamedTuple):
    format: str
    first: str  # the first line that is not blank; empty if there is none
    pieces: Iterator[str]  # every line


@contextmanager
def opened(source: FileSource, options: ReadOptions) -> Iterator[Opened]:
    named = options.format or extension(source.name)
    if what := UNREADABLE.get(named):
        raise FileError(f"{source.name} is {what} first.")
    if named in ("xlsx", "xlsm"):
        with (
            open_bytes(source, options.max_bytes) as file,
            workbooks.open_lines(file, options) as lines,
        ):
            yield Opened("xlsx", *_peek(lines))
        return
    with open_pieces(source, options) as every_piece:
        first, pieces = _peek(iter(every_piece))
        if known := options.format or _by_name(named, first):
            every_piece.by_line = known != "json"
            yield Opened(known, first, pieces)
        else:
            yield _by_content(first, pieces, options, is_live=source == STANDARD_STREAM)


def _peek(pieces: Iterator[str]) -> tuple[str, Iterator[str]]:
    for blanks, piece in enumerate(pieces):
        if piece.strip():
            return piece, chain(repeat("\n", blanks), [piece], pieces)
    return "", iter(())


def _by_name(named: str, first: str) -> str | None:
    if named == "jsonl":
        return "json" if first.lstrip().startswith("[") else named
    if named in FORMATS and named != "json":
        return named
    if named == "json" or JSON_START.match(first):
        return "jsonl" if objects.is_json_line(first) else "json"
    return None


def _by_content(
    first: str, pieces: Iterator[str], options: ReadOptions, *, is_live: bool
) -> Opened:
    """Live input is kept waiting only if its first line could be more than a message."""
    if options.text_column:
        return Opened("csv", first, pieces)
    if is_live and not (first.startswith("=") or headers.is_table([first], options)):
        return Opened("lines", first, pieces)
    head = list(islice(pieces, headers.MAX_TITLE_LINES))
    if exporter.is_transcript(head):
        return Opened("transcript", first, chain(head, pieces))
    return Opened("csv" if headers.is_table(head, options) else "lines", first, chain(head, pieces))

"""The one streaming reader: picks the format, checks each row and names the place of a fault."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, repeat
from pathlib import Path

from bayeliff.files import objects, tables
from bayeliff.files.labels import LabelReader, class_of
from bayeliff.files.rows import (
    FORMATS,
    MAX_LABELLED_ROWS,
    STANDARD_STREAM,
    FileError,
    ReadOptions,
    Record,
    Row,
    RowError,
    extension,
)
from bayeliff.files.source import open_text, read_pieces, whole_lines
from bayeliff.text import MAX_LENGTH

DEFAULTS = ReadOptions()
UNREADABLE = {
    **dict.fromkeys(("xlsx", "xls", "ods", "numbers"), "a workbook. Save it as CSV UTF-8"),
    **dict.fromkeys(("zip", "7z", "rar", "tar", "bz2", "xz"), "an archive. Unpack it"),
    **dict.fromkeys(("html", "htm", "pdf", "docx"), "a document. Export it as JSON or CSV"),
}
# A message that merely starts with a bracket, such as "[12:30] hi", does not match.
JSON_START = re.compile(r'\s*(?:\{\s*(?:"|$)|\[\s*(?:[{"]|$))')
# Half an emoji, cut by another program, cannot be stored or printed.
HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")


def read_rows(
    path: Path, options: ReadOptions = DEFAULTS, *, labelled: bool = False
) -> Iterator[Row]:
    """Yield a file's messages in order; `-` is standard input.

    Labels are read only if `labelled`, and a row left unlabelled then has the label None.
    Only then is a text past MAX_LENGTH refused: a scan can pass over it and go on.
    """
    labels = LabelReader(options)
    with _explained(path):
        for record in _records(path, options, labelled=labelled):
            yield Row(record.number, _text(record), labels.verdict(record) if labelled else None)


def read_classes(path: Path, options: ReadOptions = DEFAULTS) -> Iterator[tuple[str, str]]:
    """Yield (text, label) for each labelled row, with any string as the label."""
    spellings: dict[str, str] = {}  # Letter case is ignored, and the first spelling kept.
    with _explained(path):
        for record in _records(path, options, labelled=True):
            if label := class_of(record):
                yield _text(record), spellings.setdefault(label.casefold(), label)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    name = "standard input" if path == STANDARD_STREAM else path.name or str(path)
    try:
        yield
    except RowError as error:
        raise FileError(f"{name}, row {error.number}: {error}") from error
    except (EOFError, zlib.error) as error:
        raise FileError(f"{name} is damaged or cut short. Copy it again.") from error
    except (OSError, LookupError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"Cannot read {name}: {cause}.") from error


def _records(path: Path, options: ReadOptions, *, labelled: bool) -> Iterator[Record]:
    if not options.format and (what := UNREADABLE.get(extension(path))):
        raise FileError(f"{path.name} is {what} first.")
    with open_text(path, options) as stream:
        first, pieces = _peek(read_pieces(stream, options))
        if not first:
            return
        kind = options.format or _format(path, first, options, labelled=labelled)
        if kind is None:
            kind, pieces = _table_or_lines(first, pieces, options, is_live=path == STANDARD_STREAM)
        records = _parse(kind, first, pieces, options, labelled=labelled)
        yield from _limited(records) if labelled else records


def _peek(pieces: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The first line that is not blank, and every line again."""
    for blanks, piece in enumerate(pieces):
        if piece.strip():
            return piece, chain(repeat("\n", blanks), [piece], pieces)
    return "", iter(())


def _format(path: Path, first: str, options: ReadOptions, *, labelled: bool) -> str | None:
    named = extension(path)
    if named == "jsonl":
        return "json" if first.lstrip().startswith("[") else named
    if named in FORMATS and named != "json":
        return named
    if named == "json" or JSON_START.match(first):
        return "jsonl" if objects.is_json_line(first) else "json"
    return "csv" if labelled or options.text_column else None


def _table_or_lines(
    first: str, pieces: Iterator[str], options: ReadOptions, *, is_live: bool
) -> tuple[str, Iterator[str]]:
    """Live input is kept waiting only if its first line could be a header."""
    if is_live and not tables.is_table([first], options):
        return "lines", pieces
    head = list(islice(pieces, tables.MAX_TITLE_LINES))
    return "csv" if tables.is_table(head, options) else "lines", chain(head, pieces)


def _parse(
    kind: str, first: str, pieces: Iterator[str], options: ReadOptions, *, labelled: bool
) -> Iterator[Record]:
    if kind == "json":
        values = objects.document_values(pieces, is_list=first.lstrip().startswith("["))
        return objects.read_objects(values, options, labelled=labelled)
    lines = whole_lines(pieces)
    if kind == "jsonl":
        return objects.read_objects(objects.line_values(lines), options, labelled=labelled)
    if kind != "lines":
        return tables.read_table(lines, options, labelled=labelled)
    if labelled:
        raise FileError("Plain lines hold no labels. Use CSV or JSON Lines.")
    return (Record(n, line.rstrip("\r\n"), None, "") for n, line in enumerate(lines, 1))


def _limited(records: Iterator[Record]) -> Iterator[Record]:
    for count, record in enumerate(records, 1):
        if count > MAX_LABELLED_ROWS:
            cause = f"a file may hold {MAX_LABELLED_ROWS:,} labelled rows. Split it."
            raise RowError(record.number, cause)
        if isinstance(record.text, str) and len(record.text) > MAX_LENGTH:
            cause = f"the text has {len(record.text):,} characters; the limit is {MAX_LENGTH:,}"
            raise RowError(record.number, f"{cause}. Shorten it, or remove the row.")
        yield record


def _text(record: Record) -> str:
    if isinstance(record.text, dict | list):
        raise RowError(record.number, "the text is a list or an object. It must be a string.")
    text = "" if record.text is None else str(record.text)
    return text if text.isascii() else HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)

"""Finding a table's header among its first lines, and telling a table from plain chat."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from bayeliff.files.columns import candidates, fold
from bayeliff.files.labels import USUAL_LABELS
from bayeliff.files.rows import ReadOptions

DELIMITERS = ",;\t|"
# A table of one column needs no delimiter, and its commas are then part of the text.
NO_DELIMITER = "\N{INFORMATION SEPARATOR ONE}"
MAX_TITLE_LINES = 50
LONGEST_HEADER = 2**14  # Each line that could be one is split in every way.
# This many lines right above a header, and as wide as it, are a table and not a title.
ROWS_UNLIKE_A_TITLE = 3
# Beside a text column, such a name shows that the line is a header and not chat.
_COMPANION = re.compile(
    r"(?:author|user|sender|channel|message)?(?:id|name)|author|user|sender|channel|kind"
    r"|date|(?:date)?time|timestamp"
)


class Header(NamedTuple):
    number: int
    names: list[str]
    delimiter: str
    padded: bool


def find_header(head: Sequence[str], options: ReadOptions, *, labelled: bool) -> Header:
    """The first line that names what is needed; any above it are a title.

    If there is none, the table's first line is given, so that the fault is found there.
    """
    lines = _as_headers(head, options)
    for line in lines:
        if _merit(line, options, labelled=labelled) == 1 + labelled:
            return _start_of_table(head, line, options)
    alike = _mostly_several(lines) or lines
    return alike[0] if alike else Header(1, [], NO_DELIMITER, padded=False)


def _start_of_table(head: Sequence[str], header: Header, options: ReadOptions) -> Header:
    """Under a wrong header or none, a row such as "message,1" could pass for the header."""
    first = header.number
    while first > 1 and _fills(head[first - 2], header):
        first -= 1
    has_a_value = any(name.strip().lower() in USUAL_LABELS for name in header.names if name)
    if header.number - first >= (1 if has_a_value else ROWS_UNLIKE_A_TITLE):
        return _as_header(first, head[first - 1], options)
    return header


def _fills(line: str, header: Header) -> bool:
    return sum(map(bool, _names(line.strip(), header.delimiter))) == len(header.names)


def is_table(head: Sequence[str], options: ReadOptions) -> bool:
    """For a file whose name does not say. In doubt it is chat, of which no word is then lost."""
    headers = (line for line in _as_headers(head, options) if _is_surely_header(line, options))
    if (header := next(headers, None)) is None:
        return False
    widths = [len(row) for row in _rows(head[header.number :], header.delimiter) if row]
    return 2 * widths.count(len(header.names)) > len(widths) or not widths


def is_bare_list(head: Sequence[str], options: ReadOptions) -> bool:
    """Whether it is one column of messages under no header."""
    lines = _as_headers(head, options)
    return bool(lines) and not (_mostly_several(lines) or names_the_text(head, options))


def _mostly_several(lines: Sequence[Header]) -> list[Header]:
    """The lines that have several cells, if most do."""
    several = [line for line in lines if sum(map(bool, line.names)) > 1]
    return several if 2 * len(several) > len(lines) else []


def names_the_text(head: Sequence[str], options: ReadOptions) -> bool:
    return any(_merit(line, options, labelled=False) for line in _as_headers(head, options))


def _is_surely_header(line: Header, options: ReadOptions) -> bool:
    """Which "hey, message" is not."""
    return _merit(line, options, labelled=False) > 0 and (
        line.delimiter == "\t"
        or _merit(line, options, labelled=True) > 1
        or any(_COMPANION.fullmatch(fold(name)) for name in line.names)
    )


def _merit(line: Header, options: ReadOptions, *, labelled: bool) -> int:
    has_text = bool(candidates(line.names, "text", options.text_column))
    return has_text + (labelled and bool(candidates(line.names, "label", options.label_column)))


def _as_headers(head: Sequence[str], options: ReadOptions) -> list[Header]:
    lines = ((n, line) for n, line in enumerate(head, 1) if len(line) <= LONGEST_HEADER)
    return [_as_header(number, line, options) for number, line in lines if line.strip()]


def _as_header(number: int, line: str, options: ReadOptions) -> Header:
    splits = [
        Header(number, _names(line, mark), mark, padded=line.count(mark) == line.count(f"{mark} "))
        for mark in DELIMITERS
    ]
    best = max(splits, key=lambda split: (_merit(split, options, labelled=True), len(split.names)))
    return best if len(best.names) > 1 else best._replace(delimiter=NO_DELIMITER, padded=False)


def _names(line: str, delimiter: str) -> list[str]:
    return next(_rows([line[:LONGEST_HEADER]], delimiter), [])


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # The reading proper explains it.
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

"""CSV and TSV as people save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from bayeliff.files.columns import candidates, find_columns
from bayeliff.files.formulas import unguard
from bayeliff.files.rows import ReadOptions, Record, RowError

DELIMITERS = ",;\t|"
# A table of one column needs no delimiter, and its commas are then part of the text.
NO_DELIMITER = "\N{INFORMATION SEPARATOR ONE}"
MAX_TITLE_LINES = 50
# This many lines right above a header, and as wide as it, are a table and not a title.
ROWS_UNLIKE_A_TITLE = 3
# Inside a quoted cell of a TSV file: the last cell of a row, and then a line break.
_SWALLOWED_ROW = re.compile(r"\S\t\w{1,8}\r?\n")


class Header(NamedTuple):
    number: int
    names: list[str]
    delimiter: str
    padded: bool


def read_table(lines: Iterator[str], options: ReadOptions, *, labelled: bool) -> Iterator[Record]:
    head = list(islice(lines, MAX_TITLE_LINES + 1))
    header = _find_header(head, options, labelled=labelled)
    text, label = find_columns(header.names, header.number, options, labelled=labelled)
    _refuse_rows_above(head, header)
    label_name = "" if label is None else header.names[label]
    for number, cells in _split(chain(head[header.number :], lines), header, options):
        if _is_data(cells, header):
            cells = _fit(cells, number, header)  # noqa: PLW2901
            value = None if label is None else cells[label]
            yield Record(number, unguard(cells[text]), value, label_name)


def is_table(head: Sequence[str], options: ReadOptions) -> bool:
    """Whether a header names several columns, the text among them, and most rows fill them.

    The rows matter because chat such as "ok, message" also looks like a header.
    """
    header = _find_header(head, options, labelled=False)
    if len(header.names) < 2 or not _merit(header, options, labelled=False):
        return False
    widths = [len(row) for row in _rows(head[header.number :], header.delimiter) if row]
    return 2 * widths.count(len(header.names)) > len(widths) or not widths


def _find_header(head: Sequence[str], options: ReadOptions, *, labelled: bool) -> Header:
    """The first line that names the most of what is needed; any above it are a title."""
    headers = [_as_header(n, line, options) for n, line in enumerate(head, 1) if line.strip()]
    blank = Header(1, [], NO_DELIMITER, padded=False)
    return max(headers, key=lambda each: _merit(each, options, labelled=labelled), default=blank)


def _refuse_rows_above(head: Sequence[str], header: Header) -> None:
    """In a file with no header, a message such as "text" could pass for one."""
    above = head[: header.number - 1][-ROWS_UNLIKE_A_TITLE:]
    widths = [sum(map(bool, _names(line.strip(), header.delimiter))) for line in above]
    has_a_value = any(name.strip().isdigit() for name in header.names)
    alike = widths.count(len(header.names))
    if alike == ROWS_UNLIKE_A_TITLE or (has_a_value and widths[-1:] == [len(header.names)]):
        cause = "this looks like the header, but the lines above it look like rows"
        advice = "Put a header on the first line, or an empty line under the title"
        raise RowError(header.number, f"{cause}. {advice}.")


def _merit(header: Header, options: ReadOptions, *, labelled: bool) -> int:
    has_text = bool(candidates(header.names, "text", options.text_column))
    has_label = labelled and bool(candidates(header.names, "label", options.label_column))
    return 2 * has_text + has_label


def _as_header(number: int, line: str, options: ReadOptions) -> Header:
    splits = [
        Header(number, _names(line, mark), mark, padded=line.count(mark) == line.count(f"{mark} "))
        for mark in DELIMITERS
    ]
    best = max(splits, key=lambda split: (_merit(split, options, labelled=True), len(split.names)))
    return best if len(best.names) > 1 else best._replace(delimiter=NO_DELIMITER, padded=False)


def _names(line: str, delimiter: str) -> list[str]:
    return next(iter(_rows([line], delimiter)), [])


def _rows(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []


def _split(
    lines: Iterable[str], header: Header, options: ReadOptions
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        lines,
        delimiter=header.delimiter,
        skipinitialspace=header.padded,
        quoting=csv.QUOTE_MINIMAL if options.quotes else csv.QUOTE_NONE,
        strict=True,  # Otherwise one stray quote silently swallows the rows after it.
    )
    number = header.number + 1
    try:
        for cells in reader:
            if header.delimiter == "\t" and any(map(_SWALLOWED_ROW.search, cells)):
                raise csv.Error("a quoted cell seems to hold the next row")
            yield number, cells
            number = header.number + reader.line_num + 1
    except csv.Error as error:
        advice = "Mend its quotes, or give --no-quotes if they are only text."
        if "limit" in str(error):
            advice = f"Shorten the cell. If none is that long, a quote is left open. {advice}"
        raise RowError(number, f"this row cannot be split ({error}). {advice}") from error


def _is_data(cells: list[str], header: Header) -> bool:
    """Empty rows are not, nor is the header again where two files were joined."""
    if len(header.names) == 1:
        return bool(cells)
    return cells != header.names and bool("".join(cells).strip())


def _fit(cells: list[str], number: int, header: Header) -> list[str]:
    width = len(header.names)
    if len(cells) > width and "".join(cells[width:]).strip():
        cause = f"{len(cells)} cells under a header of {width}"
        raise RowError(number, f"{cause}. Put quotes around text that holds {header.delimiter!r}.")
    return cells + [""] * (width - len(cells))

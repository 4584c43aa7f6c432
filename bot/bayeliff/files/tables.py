"""CSV and TSV as people save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter

from bayeliff.files import exporter
from bayeliff.files.cells import unguard
from bayeliff.files.columns import find_columns, fold
from bayeliff.files.headers import MAX_TITLE_LINES, NO_DELIMITER, Header, find_header, is_bare_list
from bayeliff.files.rows import RawRow, ReadOptions, RowError, check_empty

# Inside a quoted cell of a TSV file: the last cell of a row, and then a line break.
_SWALLOWED_ROW = re.compile(r"\S\t\w{1,8}\r?\n")

Cells = Iterator[tuple[int, list[str]]]


def read_table(lines: Iterator[str], options: ReadOptions, *, labelled: bool) -> Iterator[RawRow]:
    head = list(islice(lines, MAX_TITLE_LINES + 1))
    header = find_header(head, options, labelled=labelled)
    if not (labelled or options.text_column) and is_bare_list(head, options):
        header = Header(0, ["text"], NO_DELIMITER, padded=False)
    text, *others = find_columns(header.names, header.number, options, labelled=labelled)
    label_name = "" if others[0] is None else header.names[others[0]]
    pick = itemgetter(*(-1 if index is None else index for index in others))
    rows = _data(_split(chain(head[header.number :], lines), header, options), header)
    if exporter.is_header(header.names):
        rows = exporter.table_rows(rows, header.names)
    for number, cells in rows:
        label, kind, author, time = pick([*cells, None])
        yield RawRow(number, unguard(cells[text]), label, label_name, kind, author, time)


def _split(lines: Iterable[str], header: Header, options: ReadOptions) -> Cells:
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


def _data(rows: Cells, header: Header) -> Cells:
    """Empty rows are not data, nor is the header again where two files were joined."""
    width, empty = len(header.names), 0
    for number, cells in rows:
        if not cells or (width > 1 and (not "".join(cells).strip() or _repeats(cells, header))):
            check_empty(empty := empty + 1, number)
        else:
            yield number, cells if len(cells) == width else _fit(cells, number, header)


def _repeats(cells: list[str], header: Header) -> bool:
    return cells[1:] == header.names[1:] and fold(cells[0]) == fold(header.names[0])


def _fit(cells: list[str], number: int, header: Header) -> list[str]:
    width = len(header.names)
    if len(cells) > width and "".join(cells[width:]).strip():
        cause = f"{len(cells)} cells under a header of {width}"
        raise RowError(number, f"{cause}. Put quotes around text that holds {header.delimiter!r}.")
    return cells + [""] * (width - len(cells))

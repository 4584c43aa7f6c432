"""CSV, TSV and Excel workbooks as people save them.

A sheet becomes lines of CSV, so that one set of rules reads every table.
"""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from operator import itemgetter
from typing import IO, Any, BinaryIO, NamedTuple
from xml.parsers import expat

from bayeliff.files import exporter, rows
from bayeliff.files.rows import MAX_ROW, ReadOptions, Record, RowError, candidates, fold
from bayeliff.files.source import HEAD_LINES, peek
from bayeliff.files.writer import unescape_cell

DELIMITERS = ",;\t|"
# A table of one column needs no delimiter, and its commas are then part of the text.
NO_DELIMITER = "\N{INFORMATION SEPARATOR ONE}"
LONGEST_HEADER = 2**14  # Each line that could be one is split in every way.
# This many lines right above a header, and as wide as it, are a table and not a title.
ROWS_UNLIKE_A_TITLE = 3

WORKBOOK_COST = 4  # A byte of a workbook takes this many times the work of a byte of text.
MAX_SHEET_COLUMNS = 256
MAX_ELEMENTS = 100_000  # held at once: those of one row, with all that are in no row
ELEMENTS_PER_PART = 100  # what a part of the archive counts as

# What was copied from a chat may still have its code block's marks around it.
CODE_FENCE = re.compile(r"```\w*\s*")
# Beside a text column, such a name shows that the line is a header and not chat.
_OTHER_COLUMN = re.compile(
    r"(?:author|user|sender|channel|message)?(?:id|name)|author|user|sender|channel|kind"
    r"|date|(?:date)?time|timestamp"
)
# Inside a quoted cell of a TSV file: the last cell of a row, and then a line break.
_SWALLOWED_ROW = re.compile(r"\S\t\w{1,8}\r?\n")

# It warns of features that it would lose in saving, and nothing is saved.
warnings.filterwarnings("ignore", module="openpyxl")

Cells = Iterator[tuple[int, list[str]]]  # each row's, after its number


class Header(NamedTuple):
    """A line, read as a header."""

    number: int
    names: list[str]
    delimiter: str = NO_DELIMITER
    padded: bool = False  # with a space after each delimiter
    has_text: bool = False
    has_label: bool = False


def is_table(head: Sequence[str], options: ReadOptions) -> bool:
    """For a file whose name does not say. In doubt it is chat, of which no word is then lost."""
    for line in _as_headers(head, options):
        named = line.has_label or any(_OTHER_COLUMN.fullmatch(fold(name)) for name in line.names)
        if line.has_text and (named or line.delimiter == "\t"):  # which "hey, message" is not
            widths = [len(row) for row in _loosely(head[line.number :], line.delimiter) if row]
            return 2 * widths.count(len(line.names)) > len(widths) or not widths
    return False


def read_table(lines: Iterator[str], options: ReadOptions, *, labelled: bool) -> Iterator[Record]:
    head, lines = peek(lines)
    header = _find_header(head, options, labelled=labelled)
    columns = rows.find_columns(header.names, header.number, options, labelled=labelled)
    label_column = "" if columns[1] is None else header.names[columns[1]]
    pick = itemgetter(*(-1 if column is None else column for column in columns))

    def record(number: int, cells: list[str]) -> Record:
        text, *others = pick([*cells, None])
        return Record(number, label_column, unescape_cell(text), *others)

    data = _data(split(islice(lines, header.number, None), header, options), header)
    folded = [fold(name) for name in header.names]
    if exporter.CSV_COLUMNS.issubset(folded):
        author = folded.index("author")
        return exporter.written((cells[author], record(number, cells)) for number, cells in data)
    return (record(number, cells) for number, cells in data)


def _find_header(head: Sequence[str], options: ReadOptions, *, labelled: bool) -> Header:
    """The first line that names what is needed; any above it are a title.

    If there is none, the table's first line is given, so that the fault is found there.
    """
    lines = _as_headers(head, options)
    for line in lines:
        if line.has_text and (line.has_label or not labelled):
            return _start_of_table(head, line, options)
    several = [line for line in lines if sum(map(bool, line.names)) > 1]
    if 2 * len(several) > len(lines):
        return several[0]
    if not lines or labelled or options.text_column:
        return lines[0] if lines else Header(1, [])
    exporter.refuse_log(head)
    return Header(0, ["text"])  # a lone column of messages


def _start_of_table(head: Sequence[str], header: Header, options: ReadOptions) -> Header:
    """Under a wrong header or none, a row such as "message,1" could pass for the header."""
    first = header.number
    while first > 1 and _filled(head[first - 2], header.delimiter) == len(header.names):
        first -= 1
    has_a_value = any(name.strip().lower() in rows.USUAL_LABELS for name in header.names if name)
    if header.number - first >= (1 if has_a_value else ROWS_UNLIKE_A_TITLE):
        return _as_header(first, head[first - 1][:LONGEST_HEADER], options)
    return header


def _filled(line: str, delimiter: str) -> int:
    return sum(map(bool, next(_loosely([line[:LONGEST_HEADER].strip()], delimiter), [])))


def _as_headers(head: Sequence[str], options: ReadOptions) -> list[Header]:
    lines = ((n, line) for n, line in enumerate(head, 1) if len(line) <= LONGEST_HEADER)
    return [_as_header(number, line, options) for number, line in lines if line.strip()]


def _as_header(number: int, line: str, options: ReadOptions) -> Header:
    """Split at the delimiter that makes most sense of it."""
    splits = []
    for mark in DELIMITERS:
        names = next(_loosely([line], mark), [])
        has_text = bool(candidates(names, "text", options.text_column))
        has_label = bool(candidates(names, "label", options.label_column))
        padded = line.count(mark) == line.count(f"{mark} ")
        splits.append(Header(number, names, mark, padded, has_text, has_label))
    best = max(splits, key=lambda each: (each.has_text + each.has_label, len(each.names)))
    return best if len(best.names) > 1 else best._replace(delimiter=NO_DELIMITER, padded=False)


def _loosely(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # `split` explains it.
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def split(lines: Iterable[str], header: Header, options: ReadOptions) -> Cells:
    """The rows of the lines below a header."""
    number, size = header.number + 1, 0

    def bounded() -> Iterator[str]:
        """Line breaks inside quotes would let one row grow without end."""
        nonlocal size
        for line in lines:
            if (size := size + len(line)) >= MAX_ROW:
                rows.check_row(size, number)
            yield line

    reader = csv.reader(
        bounded(),
        delimiter=header.delimiter,
        skipinitialspace=header.padded,
        quoting=csv.QUOTE_MINIMAL if options.quotes else csv.QUOTE_NONE,
        strict=True,  # Otherwise one stray quote silently swallows the rows after it.
    )
    try:
        for cells in reader:
            if header.delimiter == "\t" and any(map(_SWALLOWED_ROW.search, cells)):
                raise csv.Error("a quoted cell seems to hold the next row")
            yield number, cells
            number, size = header.number + reader.line_num + 1, 0
    except csv.Error as error:
        advice = "Mend its quotes, or give --no-quotes if they are only text."
        if "limit" in str(error):
            advice = f"Shorten the cell. If none is that long, a quote is left open. {advice}"
        raise RowError(number, f"this row cannot be split ({error}). {advice}") from error


def _data(table: Cells, header: Header) -> Cells:
    """Empty rows are not data, nor is the header again where two files were joined."""
    names, width, empty = header.names, len(header.names), 0
    for number, cells in table:
        is_header = cells[1:] == names[1:] and list(map(fold, cells[:1])) == [fold(names[0])]
        is_fence = len(cells) == 1 and CODE_FENCE.fullmatch(cells[0])
        if not cells or (width > 1 and (is_header or is_fence or not "".join(cells).strip())):
            rows.check_empty(empty := empty + 1, number)
        elif len(cells) > width and "".join(cells[width:]).strip():
            advice = f"Put quotes around text that holds {header.delimiter!r}."
            raise RowError(number, f"{len(cells)} cells under a header of {width}. {advice}")
        else:
            yield number, cells + [""] * (width - len(cells))


@contextmanager
def open_workbook(file: BinaryIO, options: ReadOptions) -> Iterator[Iterator[str]]:
    """Give one of its sheets as lines of CSV."""
    import openpyxl  # slow to import

    limit = options.max_bytes // WORKBOOK_COST
    if not file.seekable():
        file = io.BytesIO(content := file.read(limit + 1))
        rows.check_size(len(content), limit)
    with _workbook_errors():
        _check_archive(zipfile.ZipFile(file), limit)
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(workbook):
        yield _sheet_lines(_choose_sheet(workbook.worksheets, options), limit)


@contextmanager
def _workbook_errors() -> Iterator[None]:
    try:
        yield
    except RowError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a broken file
        cause = "this is not a workbook, or is damaged or has a password"
        raise RowError(0, f"{cause}. Save it again as .xlsx or CSV UTF-8.") from error


def _check_archive(archive: zipfile.ZipFile, limit: int) -> None:
    """Refuse what would fill memory, before openpyxl builds any of it."""
    parts = archive.infolist()
    rows.check_size(sum(part.file_size for part in parts), limit)
    counter = _ElementCounter(len(parts) * ELEMENTS_PER_PART)
    for part in parts:
        with archive.open(part) as content, suppress(expat.ExpatError):  # A picture is not XML.
            counter.count(content)


class _ElementCounter:
    _STREAMED = ("sheetData", "sst")  # the rows, and the texts that they share

    def __init__(self, held: int) -> None:
        self._held = held
        self._in_row = 0
        self._path: list[str] = []

    def count(self, content: IO[bytes]) -> None:
        self._path.clear()
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self._path.pop()
        parser.StartDoctypeDeclHandler = self._refuse  # Its entities could expand without end.
        parser.ParseFile(content)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        path = self._path
        if not path and any("purl.oclc.org/ooxml" in value for value in attributes.values()):
            advice = "Save it again as Excel Workbook or CSV UTF-8."
            raise RowError(0, f"a Strict Open XML workbook cannot be read. {advice}")
        if path and path[-1].endswith(self._STREAMED):
            self._in_row = 0
        elif any(parent.endswith(self._STREAMED) for parent in path[:2]):
            self._in_row += 1
        elif path != ["calcChain"]:  # one for each formula, and never loaded
            self._held += 1
        path.append(name)
        if len(path) > rows.MAX_DEPTH or self._held + self._in_row > MAX_ELEMENTS:
            self._refuse()

    def _refuse(self, *_: object) -> None:
        raise RowError(0, "this workbook is too intricate to read. Save it as CSV UTF-8.")


def _choose_sheet(sheets: list[Any], options: ReadOptions) -> Any:
    """The one that is named, or else the only one that has a text column, or anything."""
    if not sheets:
        raise RowError(0, "it has no sheet of cells. Save it as CSV UTF-8.")
    if options.sheet:
        found = [s for s in sheets if s.title.casefold() == options.sheet.strip().casefold()]
    else:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        ranks = [_sheet_rank(sheet, options) for sheet in visible]
        best = max([1, *ranks])
        found = [s for s, rank in zip(visible, ranks, strict=True) if rank == best] or sheets[:1]
    if len(found) == 1:
        return found[0]
    titles = ", ".join(rows.quote(s.title) for s in (found or sheets)[: rows.MAX_NAMES_SHOWN])
    raise RowError(0, f"it has the sheets {titles}. Choose one with --sheet.")


def _sheet_rank(sheet: Any, options: ReadOptions) -> int:
    head, _ = peek(_sheet_lines(sheet, options.max_bytes))
    return any(map(str.strip, head)) + any(line.has_text for line in _as_headers(head, options))


def _sheet_lines(sheet: Any, limit: int) -> Iterator[str]:
    size = empty = 0
    with _workbook_errors():
        sheet.reset_dimensions()  # Some programs state them wrongly, which would hide rows.
        head = sheet.iter_rows(max_row=HEAD_LINES, max_col=MAX_SHEET_COLUMNS, values_only=True)
        filled = (at for row in head for at, cell in enumerate(row, 1) if cell is not None)
        table = sheet.iter_rows(max_col=max(filled, default=MAX_SHEET_COLUMNS), values_only=True)
        for number, row in enumerate(table, 1):
            # Many cells can share one long text, so measure them before they are joined.
            if length := sum(len(str(cell)) + 1 for cell in row if cell is not None):
                rows.check_row(length, number)
                rows.check_size(size := size + length + len(row), limit)
                csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(row)
                yield line.getvalue()
            else:
                rows.check_empty(empty := empty + 1, number)
                yield "\n"

"""An Excel workbook's sheet as lines of CSV, so that one set of rules reads every table."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, Any, BinaryIO
from xml.parsers import expat

from bayeliff.files.headers import MAX_TITLE_LINES, names_the_text
from bayeliff.files.rows import MAX_DEPTH, ReadOptions, RowError, check_empty, check_size, quote

SIZE_DIVISOR = 4  # A byte of a workbook takes this many times the work of a byte of text.
MAX_COLUMNS = 256
MAX_PARTS = 1000
MAX_ELEMENTS = 100_000  # held at once: those of one row, with all that are in no row
MAX_SHEETS_SHOWN = 8
_STREAMED = ("sheetData", "sst")  # the rows, and the texts that they share

# It warns of features that it would lose in saving, and nothing is saved.
warnings.filterwarnings("ignore", module="openpyxl")


@contextmanager
def open_lines(file: BinaryIO, options: ReadOptions) -> Iterator[Iterator[str]]:
    import openpyxl  # slow to import

    limit = options.max_bytes // SIZE_DIVISOR
    if not file.seekable():
        file = io.BytesIO(content := file.read(limit + 1))
        check_size(len(content), limit)
    with _explained():
        _inspect(zipfile.ZipFile(file), limit)
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheet = _choose(workbook.worksheets, options)
    try:
        yield _lines(sheet, limit)
    finally:
        workbook.close()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RowError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a broken file
        cause = "this is not a workbook, or is damaged or has a password"
        raise RowError(0, f"{cause}. Save it again as .xlsx or CSV UTF-8.") from error


def _inspect(archive: zipfile.ZipFile, limit: int) -> None:
    """Refuse what would fill memory, before openpyxl builds any of it."""
    parts = archive.infolist()
    check_size(sum(part.file_size for part in parts), limit)
    census = _Census(len(parts) * MAX_ELEMENTS // MAX_PARTS)
    for part in parts:
        with archive.open(part) as content, suppress(expat.ExpatError):  # a picture is not XML
            census.take(content)


class _Census:
    def __init__(self, held: int) -> None:
        self._held = held
        self._in_row = 0
        self._path: list[str] = []

    def take(self, content: IO[bytes]) -> None:
        self._path.clear()
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self._path.pop()
        parser.StartDoctypeDeclHandler = self._refuse  # Its entities could expand without end.
        parser.ParseFile(content)

    def _start(self, name: str, _: object) -> None:
        path = self._path
        if path and path[-1].endswith(_STREAMED):
            self._in_row = 0
        elif len(path) > 1 and (path[1].endswith(_STREAMED) or path[0].endswith(_STREAMED)):
            self._in_row += 1
        elif path != ["calcChain"]:  # one for each formula, and never loaded
            self._held += 1
        path.append(name)
        if len(path) > MAX_DEPTH or self._held + self._in_row > MAX_ELEMENTS:
            self._refuse()

    def _refuse(self, *_: object) -> None:
        raise RowError(0, "this workbook is too intricate to read. Save it as CSV UTF-8.")


def _choose(sheets: list[Any], options: ReadOptions) -> Any:
    """The one that is named, or else the only one that has a text column, or anything."""
    if options.sheet:
        found = [s for s in sheets if s.title.casefold() == options.sheet.strip().casefold()]
    else:
        heads = {s: _head(s) for s in sheets if s.sheet_state == "visible"}
        found = [sheet for sheet, head in heads.items() if names_the_text(head, options)]
        found = found or [sheet for sheet, head in heads.items() if any(head)] or sheets[:1]
    if len(found) == 1:
        return found[0]
    titles = ", ".join(quote(sheet.title) for sheet in (found or sheets)[:MAX_SHEETS_SHOWN])
    raise RowError(0, f"it has the sheets {titles}. Choose one with --sheet.")


def _head(sheet: Any) -> list[str]:
    return [_as_line(_trimmed(row)) for row in islice(_rows(sheet, MAX_COLUMNS), MAX_TITLE_LINES)]


def _lines(sheet: Any, limit: int) -> Iterator[str]:
    size = empty = 0
    with _explained():
        head = islice(_rows(sheet, MAX_COLUMNS), MAX_TITLE_LINES)
        width = max((len(_trimmed(row)) for row in head), default=0)
        for number, row in enumerate(_rows(sheet, width or MAX_COLUMNS), 1):
            if any(cell is not None for cell in row):
                line = _as_line(row)
                check_size(size := size + len(line), limit)  # Many cells can share one long text.
                yield line
            else:
                check_empty(empty := empty + 1, number)
                yield "\n"


def _rows(sheet: Any, width: int) -> Iterator[tuple[object, ...]]:
    sheet.reset_dimensions()  # Some programs state them wrongly, which would hide rows.
    rows: Iterator[tuple[object, ...]] = sheet.iter_rows(max_col=width, values_only=True)
    return rows


def _trimmed(row: tuple[object, ...]) -> tuple[object, ...]:
    return row[: max((at + 1 for at, cell in enumerate(row) if cell is not None), default=0)]


def _as_line(row: tuple[object, ...]) -> str:
    line = io.StringIO()
    if row:
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(row)
    return line.getvalue()

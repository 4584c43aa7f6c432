import io
import zipfile

import openpyxl
import pytest

from bayeliff.files import FileError, ReadOptions, Upload, read_rows
from bayeliff.files.phrases import read_phrases

TABLE = [["Text", "Label"], ['so, "you"\noaf', True], [None, None], [42, 0]]
PAIRS = [('so, "you"\noaf', True), ("42", False)]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return Upload("a.xlsx", file.getvalue())


def edited(upload, part, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(upload.content)) as source, zipfile.ZipFile(file, "w") as copy:
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(name, content.replace(old, new, 1) if name == part else content)
    return upload._replace(content=file.getvalue())


@pytest.mark.parametrize(
    ("sheets", "options", "numbers"),
    [
        ({"a": TABLE}, {}, [2, 4]),
        ({"a": [["Reviewed in May"], [], *([None, *row] for row in TABLE)]}, {}, [4, 6]),
        ({"notes": [["Read me"]], "a": TABLE, "empty": []}, {}, [2, 4]),
        ({"May": TABLE[:2], "June": TABLE}, {"sheet": "june"}, [2, 4]),
    ],
)
def test_a_sheet_is_read_like_a_table(sheets, options, numbers):
    rows = list(read_rows(workbook(**sheets), ReadOptions(**options), labelled=True))
    assert [(row.text, row.label) for row in rows] == PAIRS
    assert [row.number for row in rows] == numbers


def test_a_bare_column_is_messages_or_phrases():
    upload = workbook(a=[["snorf*"], ["well, you oaf"]])
    assert [row.text for row in read_rows(upload)] == ["snorf*", "well, you oaf"]
    assert read_phrases(upload).always == ["snorf*", "well, you oaf"]


def test_no_sheet_is_left_out_in_silence():
    with pytest.raises(FileError, match=r"sheets 'May', 'June'\. Choose one with --sheet"):
        list(read_rows(workbook(May=TABLE, June=TABLE)))


@pytest.mark.parametrize(
    ("part", "old", "new", "cause"),
    [
        (SHEET, b"<sheetData>", b"<sheetData>" + b"<a>" * 100, "too intricate"),
        (SHEET, b"</row>", b"<c/>" * 100_001 + b"</row>", "too intricate"),
        ("xl/styles.xml", b"<fonts", b"<xf/>" * 100_001 + b"<fonts", "too intricate"),
        (SHEET, b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet', "too intricate"),
        (SHEET, b"</sheetData>", b" " * 2**20 + b"</sheetData>", "more than 1 MiB, unpacked"),
        (SHEET, b"</sheetData>", b"", "damaged"),
    ],
    ids=range(6),
)
def test_a_costly_or_broken_workbook_is_refused(part, old, new, cause):
    upload = edited(workbook(a=TABLE), part, old, new)
    with pytest.raises(FileError, match=cause):
        list(read_rows(upload, ReadOptions(max_bytes=4 * 2**20)))


def test_a_strict_workbook_is_named():
    usual = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    strict = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
    with pytest.raises(FileError, match=r"Strict Open XML.*Save it again"):
        list(read_rows(edited(workbook(a=TABLE), "xl/workbook.xml", usual, strict)))


def test_a_row_of_long_cells_is_refused():
    with pytest.raises(FileError, match="row 2: a row must be under"):
        list(read_rows(workbook(a=[["text"], ["a" * 30_000] * 40])))

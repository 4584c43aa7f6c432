import csv
import sqlite3
from contextlib import closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bayeliff.files import FileError, read_rows
from bayeliff.files.writer import Table, label_table, write_file

TEXTS = st.text() | st.text("'\"=+-@ \t\r\n\0,;a\N{BYTE ORDER MARK}\N{LINE SEPARATOR}")
TEXTS |= st.lists(st.sampled_from(["_", "_x001B", "_x005F", "\x1b", "'", "="])).map("".join)


def write_labels(path, labels):
    return write_file(path, label_table([(text, abusive, None, None) for text, abusive in labels]))


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.jsonl.gz", "a.CSV.gz"])
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(labels=st.lists(st.tuples(TEXTS, st.booleans()), max_size=8))
@example(labels=[("'=1", True), ("'tis", False), ("text", True), ("", False), (" a\r\n", True)])
def test_text_comes_back_exactly(tmp_path_factory, name, labels):
    path = tmp_path_factory.getbasetemp() / name
    assert write_labels(path, labels) == len(labels)
    assert [(row.text, row.label) for row in read_rows(path, labelled=True)] == labels


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", "\n=1", "  =1", "＝1"])
def test_no_cell_starts_a_formula(tmp_path, text):
    write_labels(tmp_path / "a.csv", [(text, True)])
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["text", "label"], [f"'{text}", "1"]]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_no_control_character_is_written_raw(tmp_path, name):
    controls = "\0\a\b\x1b\x7f\x9b\N{RIGHT-TO-LEFT OVERRIDE}"
    write_labels(tmp_path / name, [(f"a{controls}\rb", True)])
    content = (tmp_path / name).read_bytes().decode().replace("\r\n", "")
    assert set(content).isdisjoint(controls + "\r")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_kinds_come_back(tmp_path, name):
    labels = [("pay up or else", True, "threat"), ("you oaf", True, None), ("hi", False, None)]
    write_file(tmp_path / name, label_table([(t, v, None, k) for t, v, k in labels]))
    assert [row[1:4] for row in read_rows(tmp_path / name, labelled=True)] == labels


def test_an_export_of_the_first_release_is_read_whole(tmp_path):
    content = 'text,label\r\n"\'=1\x1b[2J\0",1\r\n"a\rb\r\n\r\nc _x0041_",0\r\n'
    (tmp_path / "a.csv").write_bytes(content.encode("utf-8-sig"))
    rows = [row[1:4] for row in read_rows(tmp_path / "a.csv", labelled=True)]
    assert rows == [("=1\x1b[2J\0", True, None), ("a\rb\r\n\r\nc _x0041_", False, None)]


def test_a_failure_leaves_the_earlier_file_and_no_draft(tmp_path):
    def labels():
        yield "hi", 0
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.csv"
    path.write_text("earlier")
    with pytest.raises(FileError, match="No space left"):
        write_file(path, Table(["text", "label"], labels()))
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "earlier")]


def test_a_database_is_never_overwritten(tmp_path):
    database = tmp_path / "bayeliff.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TABLE kept (x)")
    before = database.read_bytes()
    (tmp_path / "link.csv").symlink_to(database)
    with pytest.raises(FileError, match="is a database"):
        write_labels(tmp_path / "link.csv", [])
    assert database.read_bytes() == before


def test_only_the_owner_may_read_an_export(tmp_path):
    write_labels(tmp_path / "a.jsonl", [])
    assert (tmp_path / "a.jsonl").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"), [("a.xlsx", "must end in"), ("gone/a.csv", "No such file")]
)
def test_an_unusable_path_is_refused(tmp_path, name, message):
    with pytest.raises(FileError, match=message):
        write_labels(tmp_path / name, [])

"""A small file cannot cost much memory or time."""

import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayeliff.files import FileError, ReadOptions, Upload, read_rows, rows
from bayeliff.files.phrases import read_phrases
from bayeliff.files.rows import MAX_DEPTH, RowError
from bayeliff.files.source import MAX_ITEM, Nesting


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b"[" * 30_000, "nested more than 64 deep"),
        ("a.json", b"[\n" * 30_000, "nested more than 64 deep"),
        ("a.json", b'{"a":' * 30_000, "nested more than 64 deep"),
        ("a.json", b"[[" + b"{}," * MAX_ITEM, "one item must be under 2 MiB"),
        ("a.txt", b"\n" * 2000, "rows are empty"),
        ("a.txt", b"hi\n" + b" \r\n" * 2000, "rows are empty"),
        ("a.csv", b"text,label\n" + b",\n" * 2000, "rows are empty"),
        ("a.json", b"[" + b'"",' * 2000 + b'""]', "rows are empty"),
        ("a.csv", b"text" + b",a" * 2000, "2,000 columns"),
    ],
    ids=range(9),
)
def test_what_would_be_costly_is_refused(monkeypatch, name, content, cause):
    monkeypatch.setattr(rows, "MAX_EMPTY_ROWS", 1000)
    with pytest.raises(FileError, match=cause):
        list(read_rows(Upload(f"{name}.gz", gzip.compress(content))))


def test_too_much_unpacked_is_refused_before_the_first_row():
    upload = Upload("a.txt.gz", gzip.compress(b"hi\n" * 2**20))
    with pytest.raises(FileError, match="more than 2 MiB, unpacked"):
        next(read_rows(upload, ReadOptions(max_bytes=2**21)))


@pytest.mark.parametrize(
    ("content", "cause"), [(b"[" * 30_000, "nested"), (b"a," * 2**20, "under")]
)
def test_a_list_of_phrases_has_limits_too(content, cause):
    with pytest.raises(FileError, match=cause):
        read_phrases(Upload("a.json", content))


@given(st.text('[]{}"\\a'), st.integers(1, 9), st.sampled_from([MAX_DEPTH, MAX_DEPTH + 1]))
def test_depth_ignores_strings_wherever_blocks_are_cut(text, size, depth):
    document = f"[{json.dumps(text)}," + "[" * (depth - 1)
    nesting, refused = Nesting(), False
    try:
        for at in range(0, len(document), size):
            nesting.check(document[at : at + size].encode(), 1)
    except RowError:
        refused = True
    assert refused == (depth > MAX_DEPTH)


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [
        ("a.csv", "text,label\nhi,0\n", '"\n",'),
        ("a.txt", f"{'=' * 62}\nGuild: Garden\n[3/1/2026 10:00 AM] sam\n", "and on and on\n"),
    ],
)
def test_a_row_is_bounded_while_it_is_read(monkeypatch, name, start, repeated):
    endless = io.BytesIO((start + repeated * (4 * rows.MAX_ROW // len(repeated))).encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(endless))
    with pytest.raises(FileError, match="row 3: a row must be under"):
        list(read_rows(rows.STANDARD_STREAM, ReadOptions(format="csv" if "csv" in name else None)))
    assert endless.tell() < 1.1 * rows.MAX_ROW

import gzip
import io
import json
from pathlib import Path

import pytest

from bayeliff.files import (
    FileError,
    ReadOptions,
    Row,
    Upload,
    read_rows,
    reader,
)
from bayeliff.files.reader import read_classes, read_lessons
from bayeliff.files.rows import MAX_ROW
from bayeliff.text.markup import MAX_LENGTH

PAIRS = [("you idiot", True), ("café, anyone?", False)]
LINES = '{"text": "you idiot", "label": 1}\n{"text": "café, anyone?", "label": 0}\n'
TABLE = 'text,label\nyou idiot,1\n"café, anyone?",0\n'
OBJECTS = [{"text": text, "label": label} for text, label in PAIRS]
BOM = "\N{BYTE ORDER MARK}"


@pytest.fixture
def read(tmp_path):
    def read(name, content, *, labelled=True, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path, ReadOptions(**options), labelled=labelled))

    return read


def pairs(rows):
    return [(row.text, row.label) for row in rows]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.jsonl", LINES),
        ("packed.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("windows.jsonl", BOM + LINES.replace("\n", "\r\n\r\n")),
        ("joined.jsonl", LINES.replace("\n", "\n" + BOM)),
        ("lines.json", LINES),
        ("lines.ndjson", LINES),
        ("keys.jsonl", LINES.replace("text", "Comment Text").replace("label", "TOXIC")),
        ("list.json", json.dumps(OBJECTS)),
        ("list.jsonl", json.dumps(OBJECTS)),
        ("pretty.json", json.dumps(OBJECTS, indent=2)),
        ("ids.json", json.dumps([{"id": 2**64} | each for each in OBJECTS])),
        ("floats.json", json.dumps([{"text": t, "label": float(v)} for t, v in PAIRS])),
        ("plain.csv", TABLE),
        ("LOUD.CSV.GZ", gzip.compress(TABLE.encode(), mtime=0)),
        ("excel.csv", BOM + TABLE.replace("\n", "\r\n")),
        ("old-mac.csv", TABLE.replace("\n", "\r")),
        ("pasted.csv", f"```csv\n{TABLE}```\n"),
        ("no-extension", TABLE),
        ("semicolons.csv", "text;label\nyou idiot;1,0\ncafé, anyone?;0,0\n"),
        ("tabs.tsv", "label\tcontent\nTRUE\tyou idiot\nFalse\tcafé, anyone?"),
        ("tabs.txt", "Message\tVerdict\nyou idiot\tAbusive \ncafé, anyone?\tfine"),
        ("padded.csv", 'label, Text \nyes, you idiot\nno, "café, anyone?"\n'),
        ("title.csv", "Message,\nReviewed in May; by the team\n\n" + TABLE),
        ("gaps.csv", '\ntext,label\n,\nyou idiot,1,,\n\ntext,label\n"café, anyone?",0\n,\n'),
        ("notes.csv", 'text,comment,label,target\nyou idiot,rude,1,Sam\n"café, anyone?",,0,'),
        ("jigsaw.csv", 'id,target,comment_text\n1,0.5,you idiot\n2,0.49,"café, anyone?"\n'),
    ],
)
def test_files_as_people_save_them_give_the_same_rows(read, name, content):
    assert pairs(read(name, content)) == PAIRS


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TABLE.encode("cp1252"), {"encoding": "cp1252"}),
        (TABLE.encode("utf-16"), {"encoding": "utf-16"}),
        (TABLE.replace("text,label", "Said,Bad?"), {"text_column": "said", "label_column": "bad"}),
        (
            TABLE.replace("1", "OFF").replace("0", "NOT"),
            {"abusive_labels": ("off",), "fine_labels": ("not",)},
        ),
        (TABLE.replace("1", "2.0"), {"abusive_labels": ("2",)}),
        (LINES, {"format": "jsonl"}),
    ],
)
def test_options_name_what_is_unusual(read, content, options):
    assert pairs(read("labels.csv", content, **options)) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("chat.txt", "[12:30] hi\n\n{shrug}, ok\r\n", ["[12:30] hi", "", "{shrug}, ok"]),
        (
            "chat.txt",
            "ok, message\nyou idiot\nwell, hi\n",
            ["ok, message", "you idiot", "well, hi"],
        ),
        ("chat.txt", "hey,message\nyou idiot,really\n", ["hey,message", "you idiot,really"]),
        ("log.txt", "User ID, Message\n7, hi\n", ["hi"]),
        ("bare.csv", 'hi\n"well, ho"\nhum\n', ["hi", "well, ho", "hum"]),
        ("title.txt", "From May\n\ntext\tlabel\nhi\t0\n", ["hi"]),
        ("late.txt", "\n" * 99 + "hi", [""] * 99 + ["hi"]),
        ("one.csv", 'text\nwell, hi\n""\n\n"a\nb"\ntext\n', ["well, hi", "", "a\nb", "text"]),
        ("odd.jsonl", '{"text": ""}\n{"text": null}\n{"text": 42, "label": "?"}', ["", "", "42"]),
        ("half.jsonl", '{"text": "hi \\ud83d"}', ["hi \N{REPLACEMENT CHARACTER}"]),
        ("strings.json", '["a", "b"]', ["a", "b"]),
        ("empty.csv", "", []),
        (
            "exporter.csv",
            'AuthorID,Author,Date,Content,Attachments,Reactions\n"1","sam","2026","a\nb","",""\n',
            ["a\nb"],
        ),
    ],
)
def test_unlabelled_files_give_one_row_for_each_message(read, name, content, texts):
    assert [row.text for row in read(name, content, labelled=False)] == texts


@pytest.mark.parametrize("indent", [None, 2])
def test_exported_chat_keeps_what_members_wrote(read, indent):
    author = {"id": "1", "name": "sam", "isBot": False}
    messages = [
        {"type": "Default", "content": "hello", "author": author},
        {"type": "GuildMemberJoin", "content": "Joined the server.", "author": author},
        {"type": "Reply", "content": "", "author": author, "forwardedMessage": {"content": "x"}},
    ]
    export = {"guild": {"name": "g" * MAX_ROW}, "channel": {}, "messages": messages}
    rows = read("chat.json", json.dumps(export, indent=indent), labelled=False)
    assert [row[:2] for row in rows] == [(1, "hello"), (3, "x")]


def test_rows_are_numbered_by_their_first_line_and_may_be_unlabelled(read):
    rows = read("a.csv", 'Title\ncomment_text,toxic\n"a\nb",1\n\nc,-1\nd,\n')
    assert rows == [Row(3, "a\nb", True), Row(6, "c", None), Row(7, "d", None)]


def test_a_column_of_other_kinds_is_reported_and_costs_no_label():
    remarks, table = [], b"text,label,Kind\na,1, Threat\nb,1,rude\nc,0,\nd,1,distress\n"
    rows = list(read_lessons(Upload("a.csv", table), ReadOptions(), None, remarks.append))
    assert [row[2:4] for row in rows] == [
        (True, "threat"),
        (True, None),
        (False, None),
        (True, "distress"),
    ]
    assert "'rude' in row 3" in remarks[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "```\nyou oaf\n\nso, go\n```\n"), ("a.csv", "text\nyou oaf\nso, go")],
)
def test_a_file_without_labels_takes_one_verdict(name, content):
    rows = read_lessons(Upload(name, content.encode()), ReadOptions(), True, print)
    assert pairs(rows) == [("you oaf", True), ("so, go", True)]


def test_one_verdict_never_overrules_a_files_own_labels():
    with pytest.raises(FileError, match="row 3: this row has the opposite label"):
        list(read_lessons(Upload("a.csv", TABLE.encode()), ReadOptions(), True, print))


def test_quotes_can_be_plain_text(read):
    rows = read("a.tsv", 'text\tlabel\n"so\t0\n"you" said\t1\n', quotes=False)
    assert pairs(rows) == [('"so', False), ('"you" said', True)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", TABLE.encode("cp1252"), "a.csv, row 3: this is not utf-8 text.*--encoding"),
        ("a.csv", b"text,label\n" + b"hi,0\n" * 5000 + b"\xe9,0", "row 5002: this is not utf-8"),
        ("a.csv", TABLE.encode("utf-16"), "row 1: .*--encoding"),
        ("a.csv", "text,label\nhi,0\n".encode("utf-16-le"), "row 1: .*--encoding"),
        ("a.csv", "text,message,label\n", "row 1: the text could be in 'text' or 'message'"),
        ("a.csv", "said;label\nhi;0\n", "no column is named 'text' .found 'said', 'label'"),
        ("a.csv", "text\nhi\n", "row 1: no column is named 'label'.*--label-column"),
        ("a.csv", "text,label\nhi,0\nho,maybe\n", "row 3: the label 'maybe'.*--abusive-label"),
        ("a.csv", "text,label\nhi,0.7\n", "row 2: the label '0.7'"),
        ("a.csv", "text,label\nhi,-1\n", "row 2: the label '-1'"),
        ("a.csv", "text,target\nhi,nan\n", "row 2: the label 'nan'"),
        ("a.csv", "text,label\nhi,\x1b[2J\n", r"the label '\\x1b\[2J'"),
        ("a.csv", "text,label\nwell, hi,0\n", "row 2: 3 cells under a header of 2"),
        ("a.csv", 'text,label\n"hi,0\nho,1\n', "row 2: this row cannot be split.*--no-quotes"),
        ("a.jsonl", LINES + '{"text": "hi",', "row 3: this is not JSON"),
        ("a.jsonl", LINES + "[" * 100_000, "row 3: the JSON is nested more than 64 deep"),
        ("a.jsonl", LINES + "7", "row 3: this is not an object"),
        ("a.jsonl", LINES + '{"text": "hi"}', "row 3: no column is named 'label'"),
        ("a.jsonl", '{"text": ["hi"], "label": 0}', "row 1: the text is a list"),
        ("a.jsonl", json.dumps({"text": "a" * (MAX_LENGTH + 1), "label": 0}), "row 1: .*limit"),
        ("a.jsonl", "a" * MAX_ROW, "row 1: a row must be under"),
        ("a.json", json.dumps(OBJECTS)[:-1], "row 3: the JSON is broken or cut short"),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)[:-9], "a.jsonl.gz is damaged"),
        ("a.jsonl.gz", LINES, "Cannot read a.jsonl.gz: Not a gzipped file"),
        ("a.json", json.dumps({"data": OBJECTS}, indent=1), 'has no "messages".*--as phrases'),
        ("a.csv", f"text,label\n{'a' * 200_000},0", "row 2: .*Shorten the cell"),
        ("a.xlsx", "PK", "not a workbook, or is damaged"),
        ("a.xls", "", "Save it as .xlsx"),
        ("a.csv", "said,call\nhi,fine\nyou oaf,abusive\n", "row 1: no column is named 'text'"),
        ("a.csv", "said,call\nhi,fine\nmessage,toxic\n", "row 1: no column is named 'text'"),
        ("a.csv", "Title\n\nsaid,label\nhi,0\ntext,1\n", "row 3: no column is named 'text'"),
        ("a.txt", "you oaf\nget lost\n", "give --as abusive"),
        ("train.csv.zip", "PK", "Unpack it"),
        ("chat.html", "<!DOCTYPE html>", "Export it as JSON or CSV"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_row(read, name, content, message):
    with pytest.raises(FileError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "unknown encoding"),
        ({"format": "lines"}, "hold no labels"),
        ({"abusive_labels": ("x",), "fine_labels": ("X",)}, "both abusive and fine"),
        ({"max_bytes": 10}, "holds more than"),
    ],
)
def test_unusable_options_are_refused(read, options, message):
    with pytest.raises(FileError, match=message):
        read("a.csv", TABLE, **options)


def test_only_labelled_rows_are_limited_in_number(read, monkeypatch):
    monkeypatch.setattr(reader, "MAX_LABELLED_ROWS", 1)
    assert len(read("a.csv", TABLE, labelled=False)) == 2
    with pytest.raises(FileError, match="row 3: a file may hold 1 labelled"):
        read("a.csv", TABLE)


@pytest.mark.parametrize("content", [LINES, TABLE, "you idiot\ncafé, anyone?\n"])
def test_standard_input_is_known_by_its_first_line(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert [row.text for row in read_rows(Path("-"))] == [text for text, _ in PAIRS]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileError, match=r"Cannot read gone\.csv: No such file"):
        list(read_rows(tmp_path / "gone.csv"))


@pytest.mark.parametrize(
    ("column", "labels", "classes"),
    [
        ("label", ["Spam", "", " ham", "spam", "0.7"], ["Spam", "ham", "Spam", "0.7"]),
        ("toxic", ["1", "-1", "0"], ["1", "0"]),
        ("target", ["0.8", "0.0", "0.1", "2"], ["1", "0", "0", "2"]),
    ],
)
def test_classes_may_be_any_strings(tmp_path, column, labels, classes):
    path = tmp_path / "a.csv"
    path.write_text(f"text,{column}\n" + "".join(f"hi,{label}\n" for label in labels))
    assert [label for _, label in read_classes(path)] == classes


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "hello,0\nmessage,1\nbye,0\n", "row 1: no column is named 'text'"),
        ("a.csv", "hi\nho\nhum\ntext\nbye\n", "row 1: no column is named 'text'"),
        ("a.tsv", 'text\tlabel\n"so\t0\nhe said"\t1\n', "row 2: .*--no-quotes"),
    ],
)
def test_rows_are_never_swallowed_in_silence(read, name, content, cause):
    with pytest.raises(FileError, match=cause):
        read(name, content, labelled=False)

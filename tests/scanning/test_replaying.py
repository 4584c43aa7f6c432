"""Patterns in files, through `bayeliff scan`."""

import json
import random

import pytest

from bayeliff.scanning.post import Hit
from bayeliff.scanning.scanner import Scanner
from tests.support.terminal import INSULT, bayeliff

SPLIT = [("ada", "you id"), ("sam", "hi"), ("Ada ", "iot")]


@pytest.fixture
def scan(tmp_path):
    def scan(content, name="a.jsonl"):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / name).write_text(text)
        ran = bayeliff("scan", tmp_path / name, "--json")
        return [json.loads(line) for line in ran.out.splitlines()], ran.err

    return scan


@pytest.fixture
def posts(monkeypatch):
    """Those that the scanner is given."""
    given, real = [], Scanner.scan

    def scan(self, post, *rest):
        given.append(post)
        return real(self, post, *rest)

    monkeypatch.setattr(Scanner, "scan", scan)
    return given


def table(times, messages=SPLIT):
    rows = (f"{who};{time};{text}" for time, (who, text) in zip(times, messages, strict=True))
    return "\n".join(["Author;Date;Text", *rows])


def patterns(rows):
    return {row["row"]: row["pattern"] for row in rows if "pattern" in row}


def message(second, author, text="hello there", **more):
    return {"timestamp": f"2026-03-01T10:00:{second:02}Z", "author": author, "text": text} | more


@pytest.mark.parametrize("seed", range(4))
def test_any_order_gives_the_same_pattern_and_keeps_its_order(scan, seed):
    messages = [message(second, *each) for second, each in enumerate(SPLIT)]
    random.Random(seed).shuffle(messages)
    rows, _ = scan(messages)
    texts = [row["text"] for row in rows]
    first, last = texts.index("you id") + 1, texts.index("iot") + 1
    assert texts == [each["text"] for each in messages]
    assert patterns(rows) == {last: {"reason": "split", "rows": sorted([first, last])}}


def test_newest_first_also_orders_the_messages_of_one_second(scan):
    rows, _ = scan([message(5, "ada", "iot"), message(5, "ada", "you id"), message(0, "sam")])
    assert patterns(rows) == {1: {"reason": "split", "rows": [1, 2]}}


@pytest.mark.parametrize(
    "form",
    [
        "2027-01-03 10:00:0{}",
        "2027-01-03T10:00:0{}.1234567+02:00",
        "2027-01-03 9:00:0{} UTC",
        "2027/01/03 10:00:0{}",
        "1/3/2027 10:00:0{}",
        "1/25/27 1:00:0{} PM",
        "25.01.2027 10:00:0{}",
        "3 Jan 2027 10:00:0{} CET",
        "179900000{}",
        "179900000{}000",
    ],
)
def test_times_as_people_save_them(scan, form):
    rows, remarks = scan(table(map(form.format, range(3))), "a.csv")
    assert patterns(rows) == {4: {"reason": "split", "rows": [2, 4]}}
    assert "left out" not in remarks


@pytest.mark.parametrize(("settling", "found"), [("25/3/2027", True), ("3/25/2027", False)])
def test_one_date_settles_whether_days_come_first(scan, settling, found):
    times = ["1/3/2027 23:59:58", f"{settling} 10:00:00", "2/3/2027 00:00:01"]
    rows, remarks = scan(table(times), "a.csv")
    assert (bool(patterns(rows)), "left out" in remarks) == (found, False)


@pytest.mark.parametrize(
    ("times", "remark"),
    [
        (["1/3/2027 10:00:00", "2/3/2027 10:00:00", "1/3/2027 10:00:02"], "day or the month"),
        (["2027-01-03 10:00"] * 3, "3. Row 2 has the time '2027-01-03 10:00', which is not"),
        (["10:00:00"] * 3, "not a date with a time"),
        (["2027-01-03 10:00:00", "2027-01-03 10:00:01", ""], "1. Row 4"),
        (["2027-01-03 10:00:00", "2027-13-45 10:00:01", "9999-12-31 10:00:00"], "2. Row 3"),
    ],
)
def test_times_that_cannot_be_used_are_named(scan, times, remark):
    rows, remarks = scan(table(times), "a.csv")
    assert (len(rows), patterns(rows)) == (3, {})
    assert remark in remarks


def test_authors_without_times_are_remarked_on(scan):
    assert "no column 'timestamp'" in scan("author,text\nada,hi", "a.csv")[1]
    assert "no column 'author'" in scan("date,text\n2027-01-03 10:00:00,hi", "a.csv")[1]


@pytest.mark.parametrize(
    ("header", "time"),
    [("author,date,time", "25/3/2027,10:00:0"), ("name,sent", "2027-03-25 10:00:0")],
)
def test_other_columns_for_the_author_and_time(scan, header, time):
    lines = (f"{who},{time}{at},{text}" for at, (who, text) in enumerate(SPLIT))
    assert patterns(scan("\n".join([f"{header},text", *lines]), "a.csv")[0])


def test_channels_keep_fragments_apart(scan):
    rows, _ = scan([message(0, 0, "you id", channel="a"), message(1, 0, "iot", channel="b")])
    assert not patterns(rows)


def exported(second, author, **more):
    people = {"author": {"id": author, "isBot": False}, "type": "Default", "content": "hello"}
    return {"id": str(second + 1), "timestamp": f"2026-03-01T10:00:0{second}Z"} | people | more


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.jsonl",
            [
                message(2, 9, id=3, reply_to=1, mentions=["8", 9, 7]),
                message(0, 7, id=1, reply_to=None, mentions=[]),
                message(1, 8, id=2, reply_to=404),
            ],
        ),
        *(
            (
                "a.csv",
                (
                    "ID,Author,Timestamp,Reply to,Mentions,Text\n1,7,2026-03-01 10:00:00,,[],hi\n"
                    f'2,8,2026-03-01 10:00:01,,,hi\n3,9,2026-03-01 10:00:02,1.0,"{cell}",hi\n'
                ),
            )
            for cell in ("8", "['8', '9']", "9; 8", "<@8> <@!9>")
        ),
        (
            "a.json",
            json.dumps(
                {
                    "messages": [
                        exported(0, "7"),
                        exported(1, "8", reference={"messageId": "1"}),  # a forward
                        exported(
                            2,
                            "9",
                            type="Reply",
                            reference={"messageId": "1"},
                            mentions=[{"id": "8"}, {"id": "5", "isBot": True}],
                        ),
                    ]
                }
            ),
        ),
    ],
)
def test_replies_and_mentions_name_whom_a_post_addresses(scan, posts, name, content):
    scan(content, name)
    first, second, third = posts
    assert (second.reply_author_id, second.addressed) == (None, ())
    assert third.reply_author_id == first.author_id
    assert third.addressed == (first.author_id, second.author_id)


def test_an_attachment_is_known_by_its_size_and_not_its_name(scan, posts):
    files = [("a.png", 100), ("b.PNG", 100), ("a.png", 101)]
    attachments = ([{"fileName": name, "fileSizeBytes": size}] for name, size in files)
    scan([exported(at, "7", attachments=each) for at, each in enumerate(attachments)])
    assert posts[0].files == posts[1].files != posts[2].files
    assert posts[1].attachments == (("b.PNG", ""),)


def test_banter_names_the_rows_that_it_excuses_and_makes_no_card(scan, monkeypatch):
    earlier = []

    def excuse(_self, post, judge, rules, *_):
        hit = Hit.of(post, rules.judge(judge, post.text))
        earlier.append(post.id)
        return [hit._replace(reason="banter", message_ids=earlier[:1])] if earlier[1:] else [hit]

    monkeypatch.setattr(Scanner, "scan", excuse)
    rows, total = scan([message(0, "ada", INSULT), message(1, "sam", "haha fair")])
    assert (rows[0]["flagged"], patterns(rows)) == (True, {2: {"reason": "banter", "rows": [1]}})
    assert total.endswith("excused as banter: 1.\n")


def test_the_rows_before_a_fault_are_reported(scan):
    rows, error = scan(json.dumps(message(0, "ada", INSULT)) + "\n{broken")
    assert [row["flagged"] for row in rows] == [True]
    assert "row 2: this is not JSON" in error


def test_a_spree_is_reported_on_the_row_that_completes_it(scan):
    text = "look https://gifts.example/a"
    rows, _ = scan([message(2 - at, "ada", text, channel=at) for at in range(3)])
    assert patterns(rows) == {1: {"reason": "spree", "rows": [1, 2, 3]}}

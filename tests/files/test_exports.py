"""The files that Discord and DiscordChatExporter give people."""

import json
from pathlib import Path

import pytest

from bayeliff.files import FileError, ReadOptions, Upload, read_rows

SAMPLES = Path(__file__).with_name("samples")
GREETING, INSULT = "anyone up for a round tonight", "you are a worthless idiot"
RULE = "=" * 62


def texts(name, content):
    return [row.text for row in read_rows(Upload(name, content.encode()))]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("chat-with-commas.txt", ["hey, message", f"{INSULT}, really", "ok, fine"]),
        ("dce-plain.txt", [GREETING, INSULT, "see you at eight"]),
        ("dce-bridge-embeds.json", [GREETING, INSULT]),
        ("package-messages.json", [GREETING, INSULT, ""]),
    ],
)
def test_each_message_is_one_row(name, expected):
    assert [row.text for row in read_rows(SAMPLES / name)] == expected


def test_an_export_that_left_out_every_text_is_not_called_clean():
    with pytest.raises(FileError, match="Export the channel as JSON"):
        list(read_rows(SAMPLES / "dce-bridge-embeds.csv"))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"content": "hi @Stupid Idiot, @sam", "mentions": "known"}, "hi <@0>, <@0>"),
        ({"content": "@samuel @idiot a@sam.org", "mentions": "known"}, "@samuel @idiot a@sam.org"),
        ({"content": "https://a.example", "embeds": [{"title": "Killer"}]}, "https://a.example"),
        ({"content": "", "embeds": [{"fields": [{"name": "a", "value": "b"}]}, 7]}, "a\nb"),
    ],
)
def test_json_gives_what_the_bot_would_read(fields, expected):
    message = {"author": {"isBot": False}} | fields
    if "mentions" in message:
        message["mentions"] = [{"name": "sam", "nickname": "Stupid Idiot"}]
    assert texts("a.json", json.dumps({"messages": [message]})) == [expected]


def test_names_in_a_table_are_not_prose():
    table = "Author ID,author,Date,Content,Attachments,Reactions\n1,Big Idiot#0042,,hi,,\n"
    table += '2,sam,,"@Big Idiot hello, @moron! @everyone",,\n'
    assert texts("a.csv", table) == ["hi", "<@0> hello, <@0>! @everyone"]


def test_a_transcript_keeps_only_what_was_written():
    transcript = f"""{RULE}\nGuild: Garden\nChannel: chat\n{RULE}

[01.03.2026 10:00] fern (pinned)
one
[10:00] is when

@moss two https://a.example

{{Embed}}
Killer on the loose

{{Reactions}}
clown (2)

[01.03.2026 10:01] Bridge

{{Attachments}}
https://a.example/b.png

{{Embed}}
three
"""
    first = "one\n[10:00] is when\n<@0> two https://a.example"
    assert texts("a.txt", transcript) == [first, "three"]


def test_joins_pins_and_stamps_are_nobodys_words():
    notices = ["Joined the server.", "Pinned a message.", "Started a call that lasted 3 minutes."]
    table = "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    table += "".join(f"1,sam,,{text},,\n" for text in [*notices, "Joined the server. Regret it"])
    assert texts("a.csv", table) == ["Joined the server. Regret it"]
    bodies = [*notices, "{Forwarded Message}\nlook\nOriginally sent: 3/1/2026 9:00 AM"]
    transcript = f"{RULE}\nGuild: Garden\n{RULE}\n"
    transcript += "".join(f"\n[3/1/2026 10:00 AM] sam\n{body}\n" for body in bodies)
    assert texts("a.txt", transcript) == ["look"]


@pytest.mark.parametrize("name", ["a.txt", "a.log"])
@pytest.mark.parametrize(
    "content",
    [
        (SAMPLES / "zeppelin-archive.txt").read_text(),
        "[10:00] <ada> hi\n[10:01] <dumb_idiot_99> hello\n",
        "2026-12-01 10:00:00 ada hi\n2026-12-01 10:00:05 cleo hello\n",
        "ada (100000000000000002): hi\nthere\ncleo (100000000000000003): hello\n",
        "ada \N{EM DASH} Today at 10:00 AM\nhi\ncleo \N{EM DASH} 3/1/2026 10:01\nhello\n",
        "Jan 03 10:00:01 ada: hi\nJan 03 10:00:02 cleo: hello\n",
        "ada: hi\ndumb_idiot_99: hello\n",
    ],
)
def test_another_programs_log_is_refused_unless_asked_for(name, content):
    with pytest.raises(FileError, match=r"names, ids or times.*--format lines"):
        texts(name, content)
    rows = read_rows(Upload(name, content.encode()), ReadOptions(format="lines"))
    assert [row.text for row in rows] == content.splitlines()


def test_chat_that_mentions_times_and_members_is_no_log():
    chat = ["see you at 10:30", "<@100000000000000002> hi", "https://a.example/100000000000000002"]
    assert texts("a.txt", "\n".join(chat * 2)) == chat * 2

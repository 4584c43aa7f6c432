"""The readers that decide something, on model-written files in their sources' formats."""

import io
from zipfile import ZipFile

import pytest

from scripts.starter.sources.examples import Example, tidy
from scripts.starter.sources.readers import reader_named


def zipped(member, text):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr(member, text)
    return buffer.getvalue()


CASES = {
    "english.jigsaw": (
        [
            zipped(
                "profanity_check/data/clean_data.csv",
                "is_offensive,text\n1,what a walnut you are\n1,stop editing you fool\n0,thanks\n",
            ),
            "class,tweet\n1,RT @ann: What a walnut you are http://t.co/x\n",
        ],
        [Example("stop editing you fool", True), Example("thanks")],
    ),
    "english.convabuse": (
        ["user,A_is_abuse.1,A_is_abuse.-2,B_is_abuse.1,B_is_abuse.-2\nbad,0,1,0,1\ntie,1,0,0,1\n"],
        [Example("bad", True, "2/2")],
    ),
    "english.civil_spans": (
        ["comment_text\nfool \n", "text\nfool\nclown\n"],
        [Example("fool", True), Example("clown", True)],
    ),
    "english.hatexplain": (
        ['{"train": ["a"], "test": ["c"]}', ",text,category\na,fool,2\nb,unsure,1\nc,hi,0\n"],
        [Example("fool", True, "offensive"), Example("hi", False, "normal")],
    ),
    "international.mlma": (
        [
            zipped(
                "hate_speech_mlma/fr_dataset.csv",
                "tweet,sentiment\na,normal\nb,hateful_normal\nc,fearful\nd,hateful_abusive\n",
            )
        ],
        [Example("a"), Example("d", True, "abusive+hateful")],
    ),
    "international.gold_standard": (
        ["text,coder_1,coder_2\na,1,1\nb,1,0\nc,NA,NA\nd,0,0\n"],
        [Example("a", True), Example("d")],
    ),
    "international.curse": (
        ["a|b\u2028c|1\r\nd|0\r\n"],
        [Example("a|b\u2028c", True), Example("d")],
    ),
    "everyday.ubuntu_irc": (
        ["=== ann joined\n[10:01] <ann> hi\n[10:02] <ubottu> Ask away\n[10:03] <FloodBot1> No\n"],
        [Example("hi")],
    ),
    "everyday.goemotions": (["joy\nanger\n", "grr\t1,0\tid\n"], [Example("grr", tag="anger,joy")]),
    "everyday.tokenized_tweets": (
        ["@\tB-PER\nann\tB-PER\nhi\tO\n\t\ndo\tO\nn't\tO\n!\tO"],
        [Example("@ann hi"), Example("don't!")],
    ),
    "everyday.taiga": (
        ["# genre = social\n# text = hi\n1\thi\n\n# genre = poetry\n# text = lo\n1\tlo\n\n"],
        [Example("hi")],
    ),
    "everyday.tatoeba": (["Hi.\tSalut.\n", "Merci.\n"], [Example("Salut."), Example("Merci.")]),
}


@pytest.mark.parametrize("reader", CASES)
def test_a_reader_keeps_and_labels_the_right_rows(reader):
    contents, expected = CASES[reader]
    files = {
        f"{number}.txt": each if isinstance(each, bytes) else each.encode()
        for number, each in enumerate(contents)
    }
    assert list(reader_named(reader)(files, "fr")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @ann: look", "look"),
        ("@USER @USER  look URL", "<@1> look https://example.com"),
        ("see t.me/deals &amp; write to ann@mail.org", "see https://example.com & write to <@1>"),
        ("<@1> meet @ noon", "<@1> meet @ noon"),
    ],
)
def test_tidying(text, expected):
    assert tidy(text) == expected

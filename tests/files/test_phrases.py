import json
from pathlib import Path

import pytest

from bayeliff.files import FileError, ReadOptions, Upload
from bayeliff.files.phrases import PhraseList, from_rule, read_phrases
from bayeliff.files.writer import phrase_table, write_file

SAMPLES = Path(__file__).with_name("samples")
WORDS = ["snorfling", "glorpface", "mud licker"]
RULE = json.loads((SAMPLES / "automod-rule.json").read_text())
CARRIED = PhraseList(["snorf*", "*glorpface*", "mud licker"], ["snorkel"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", (SAMPLES / "word-list.txt").read_text()),
        ("a.txt", "\N{BYTE ORDER MARK}snorfling, glorpface,\r\n\r\n mud licker \r\n"),
        ("a.txt", '"snorfling", "glorpface", "mud licker"'),
        ("a.txt", "snorfling; glorpface; mud licker"),
        ("a.txt", "snorfling\N{FULLWIDTH COMMA}glorpface\N{IDEOGRAPHIC COMMA}mud licker"),
        ("a.csv", "Word,Added by\nsnorfling,Sam\nglorpface,Sam\nmud licker,Kim\n"),
        ("a.csv", "No.,Banned words\n1,snorfling\n2,glorpface\n3,mud licker\n"),
        ("a.txt", "```txt\nsnorfling\nglorpface, mud licker\n```\n"),
        ("a.json", json.dumps(WORDS)),
    ],
)
def test_a_word_list_by_lines_or_commas(name, content):
    assert read_phrases(Upload(name, content.encode())) == PhraseList(WORDS)


def test_headings_are_named_and_cost_no_phrase():
    found = read_phrases(Upload("a.txt", b"Words\n# mild\nsnorfling, glorpface\nmud licker"))
    assert (found.always, len(found.skipped)) == (WORDS, 2)
    assert read_phrases(Upload("a.txt", b"term, a\nb, c")).always == ["term", "a", "b", "c"]


@pytest.mark.parametrize(
    ("name", "first", "named"),
    [
        ("a.txt", "Banned words", "heading"),
        ("a.csv", "text", "heading"),
        ("a.txt", "/fr(e|3)e nitro/i", "regular expression"),
        ("a.txt", r"\bsnorf\w*", "regular expression"),
        ("a.txt", "sn[o0]+rf", "regular expression"),
        ("a.txt", "(?i)snorf", "regular expression"),
    ],
)
def test_a_line_that_is_no_phrase_is_named_and_not_stored(name, first, named):
    found = read_phrases(Upload(name, "\n".join([first, *WORDS]).encode()))
    assert found.always == WORDS
    assert [named in sentence for sentence in found.skipped] == [True]


def test_symbols_alone_make_no_regular_expression():
    phrases = ["/b/", "18+", "(((them)))", "[removed]", "*.example", "a|b", "n word"]
    assert read_phrases(Upload("a.txt", "\n".join(phrases).encode())) == PhraseList(phrases)


def test_a_column_can_be_chosen():
    upload = Upload("a.csv", b"by,said\nSam,snorfling\n")
    assert read_phrases(upload, ReadOptions(text_column="said")).always == ["snorfling"]


@pytest.mark.parametrize(
    "document", [RULE, [RULE | {"trigger_type": "1"}], RULE["trigger_metadata"]]
)
@pytest.mark.parametrize("indent", [None, 2])
def test_an_automod_rule_keeps_its_wildcards_and_allowed_words(document, indent):
    assert read_phrases(Upload("a.json", json.dumps(document, indent=indent).encode())) == CARRIED


@pytest.mark.parametrize(
    ("change", "carried", "named"),
    [
        ({"trigger_metadata": {"regex_patterns": ["b[a4]d"]}}, 0, "regular expression 'b[a4]d'"),
        ({"trigger_type": 4, "trigger_metadata": {"presets": [3]}}, 0, "Discord's own word lists"),
        ({"trigger_type": 6}, 0, "members' profiles"),
        ({"enabled": False}, 0, "switched off"),
        ({"exempt_channels": ["5"]}, 3, "exempt channels"),
    ],
)
def test_what_cannot_be_carried_is_named(change, carried, named):
    found = from_rule(RULE | change)
    (sentence,) = found.skipped
    assert len(found.always) == carried
    assert named in sentence
    assert "'Insults'" in sentence


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl.gz"])
def test_an_export_comes_back(tmp_path, name):
    write_file(tmp_path / name, phrase_table({"+18": True, 'a, "b"': True, "word": False}))
    assert read_phrases(tmp_path / name) == PhraseList(["+18", 'a, "b"'], ["word"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", " \n", "holds no phrases"),
        ("a.json", '{"words": ["a"]}', "neither an AutoMod rule"),
        ("a.csv", "phrase,list\na,sometimes\n", "row 2: the list 'sometimes'"),
        ("a.csv", "text,label\nhello there,0\n", "row 1: this is a table of messages"),
        ("a.txt", "Author,Content\nSam,hello there\n", "row 1: this is a table of messages"),
        ("a.txt", '"a\nb\n', "--no-quotes"),
    ],
)
def test_a_fault_is_named(name, content, cause):
    with pytest.raises(FileError, match=cause):
        read_phrases(Upload(name, content.encode()))

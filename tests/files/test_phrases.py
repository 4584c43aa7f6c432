import json
from pathlib import Path

import pytest

from bayeliff.files import FileError, ReadOptions, Upload
from bayeliff.files.phrases import PhraseList, from_rules, read_phrases
from bayeliff.files.writer import phrase_table, write_file

SAMPLES = Path(__file__).with_name("samples")
WORDS = ["snorfling", "glorpface", "mud licker"]
RULE = json.loads((SAMPLES / "automod-rule.json").read_text())
RULE["trigger_metadata"]["allow_list"] = ["snorfkel"]
CARRIED = PhraseList(["snorf*", "*glorpface*", "mud licker"], ["snorfkel"])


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
        ("a.txt", "- snorfling\n* glorpface\n\N{BULLET}mud licker"),
        ("a.txt", "(2) snorfling\n- [ ] glorpface\n> a. mud licker"),
        ("a.txt", "1. snorfling\n2) glorpface\n10. mud licker"),
        ("a.csv", "Our list;\n\nWORD;Level\n- snorfling;high\nglorpface;low\n;\nmud licker;"),
    ],
)
def test_a_word_list_by_lines_or_commas(name, content):
    assert read_phrases(Upload(name, content.encode())) == PhraseList(WORDS)


def test_headings_are_named_and_cost_no_phrase():
    found = read_phrases(Upload("a.txt", b"Words\n# mild\nsnorfling, glorpface\nmud licker"))
    assert (found.always, len(found.skipped)) == (WORDS, 2)
    assert read_phrases(Upload("a.txt", b"term, a\nb")).always == ["term", "a", "b"]


@pytest.mark.parametrize(
    ("name", "first", "named"),
    [
        ("a.txt", "Banned words", "heading"),
        ("a.csv", "text", "heading"),
        ("a.txt", "/fr(e|3)e nitro/i", "regular expression"),
        ("a.txt", r"\bsnorf\w*", "regular expression"),
        ("a.txt", "sn[o0]+rf", "regular expression"),
        ("a.txt", "(?i)snorf", "regular expression"),
        ("a.txt", "sn[o0]rf(a|er)", "regular expression"),
        ("a.txt", "https?://", "regular expression"),
        ("a.txt", "free.*nitro", "regular expression"),
        ("a.txt", "/snorf/i", "regular expression"),
        ("a.txt", "snorf|glorp", "more than a phrase"),
        *(
            ("a.txt", line, "more than a phrase")
            for line in (
                "snorf # old",
                "snorf - ban",
                "snorf | mute",
                "snorf: high",
                "---",
                "// Sam's",
            )
        ),
        *(
            ("a.txt", line, "more than a phrase")
            for line in ("0.0.0.0 bad.example", "||bad.example^", "hxxps://bad.example")
        ),
        ("a.txt", "^snorf", "regular expression"),
        ("a.txt", "sno{2}rf", "regular expression"),
        ("a.txt", r"snorf\.example", "regular expression"),
    ],
)
def test_a_line_that_is_no_phrase_is_named_and_not_stored(name, first, named):
    found = read_phrases(Upload(name, "\n".join([first, *WORDS]).encode()))
    assert found.always == WORDS
    assert [named in sentence for sentence in found.skipped] == [True]


def test_symbols_alone_make_no_regular_expression():
    phrases = ["/b/", "18+", "(((them)))", "[removed]", "*.example", "a|b", "n word"]
    phrases += ["a.example/watch?v=x1", "steam.*", "-_-", "1.5", "a$$", "f*ck", "why?", "c++"]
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
    found = from_rules([RULE | change])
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
        ("a.csv", "snorf,high\nglorp,low\n", "row 1: 'snorf, high' may be phrases, or one"),
        ("a.txt", "Our list\n\nsnorf;high\nglorp;low\n", "row 3: .*one phrase on each line"),
        ("a.csv", "snorf|high\nglorp|low\n", "one phrase on each line"),
        ("a.txt", "snorf | high\nglorp | low\n", "row 1: .*one phrase on each line"),
        ("a.csv", "Our list\ntext,label\nhello there,0\n", "row 2: this is a table of messages"),
        ("a.txt", '"a\nb\n', "--no-quotes"),
    ],
)
def test_a_fault_is_named(name, content, cause):
    with pytest.raises(FileError, match=cause):
        read_phrases(Upload(name, content.encode()))


def rule(keywords, allowed=()):
    return {"trigger_metadata": {"keyword_filter": keywords, "allow_list": list(allowed)}}


@pytest.mark.parametrize(
    ("rules", "never", "reason"),
    [
        ([rule(["*ass*"], ["Class"])], ["Class"], None),
        ([rule(["*ass*"], ["class"]), rule(["ass"])], ["class"], None),
        ([rule(["*ass*"], ["class"]), rule(["cla*"], ["class"])], ["class", "class"], None),
        ([rule(["discord.gg"], ["discord.gg/ours"])], ["discord.gg/ours"], None),
        ([rule(["*ass*"], ["class"]), rule(["*las*"])], [], "another rule blocks it"),
        ([rule(["snorf*"], ["snorkel"]), rule(["snork*"])], [], "no keyword of that rule"),
        ([rule([], ["snorfwaggle"]) | {"trigger_type": 4}], [], "no keyword of that rule"),
        ([rule(["*itch*"], ["bitch"])], [], "count for nothing"),
        ([rule(["*kill*"], ["kill"])], [], "count for nothing"),
        ([rule(["*self*"], ["myself"])], [], "count for nothing"),
        ([rule(["*uck*"], ["fuck*"])], [], "count for nothing"),
    ],
)
def test_an_allowed_word_is_carried_only_as_an_exception_to_its_own_rule(rules, never, reason):
    for found in (from_rules(rules), read_phrases(Upload("a.json", json.dumps(rules).encode()))):
        assert found.never == never
        assert [reason in sentence for sentence in found.skipped] == [True] * bool(reason)


def test_rules_are_found_under_a_key():
    found = read_phrases(SAMPLES / "server-manifest.json")
    assert found.always == ["*link your vault*", "*bonus drop*"]
    assert len(found.skipped) == 2

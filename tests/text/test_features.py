import pytest

from bayeliff.text import features
from bayeliff.text.classes import WordClasses


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("a", ()),
        ("no", ("<no", "no>", "<no>")),
        ("aaa", ("<aa", "aaa", "aa>", "<aaa", "aaa>", "<aaa>")),
    ],
)
def test_grams(word, expected):
    assert features.grams(word) == expected


def test_a_word_that_was_just_said_adds_nothing():
    words = ["no", "no", "way", "no", "a", "b", "c", "no", ""]
    assert [place.at for place in features.places(words, [""] * 9)] == [0, 2, 4, 5, 6, 7, 8]


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("you are not such an idiot", ("you", "not", "stupid")),
        ("not a b c d e f idiot", ("stupid",)),
        ("not  idiot", ("stupid",)),
        ("not dumb a b moron c d idiot", ("not", "stupid", "stupid")),
    ],
    ids=["skips plain words", "out of reach", "another sentence", "harsh words in a row"],
)
def test_a_class_is_read_with_those_before_it(text, context):
    words = text.split(" ")
    listed = {"you": "you", "not": "not"} | dict.fromkeys(["dumb", "moron", "idiot"], "stupid")
    classes = [listed.get(word, "") for word in words]
    assert list(features.places(words, classes))[-1].context == context


def test_numbers_and_identities_are_counted_by_their_sort():
    assert features.spelling("5550142", "") == features.spelling("5550199", "")
    assert features.spelling("10.0.0.12", "") != features.spelling("100012", "")
    assert features.spelling("gay", "identity") == features.spelling("straight", "identity")


def test_the_longest_entry_gives_the_class():
    entries = {
        "zorb*": "insult",
        "zorbet*": "plain",
        "垃 圾": "filth",
        "垃 圾 桶": "plain",
        "你": "you",
    }
    classes = WordClasses(entries)
    assert classes.of_chunk(["zorbs", "zorbets", "zor"]) == ["insult", "", ""]
    assert classes.of_chunk("你是垃圾") == ["you", "", "", "filth"]
    assert classes.of_chunk("垃圾桶") == ["", "", ""]

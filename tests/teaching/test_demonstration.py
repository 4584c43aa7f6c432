import pytest

from bayeliff import Classifier
from bayeliff.teaching.demonstration import MASK, as_text, masked_words
from scripts.starter.written import sections


def said_back(text):
    return as_text(masked_words(Classifier.starter(), text))


def test_no_listed_slur_is_said_back():
    slurs = " ".join(sections("en", "words")["slur"]).split()
    assert slurs
    assert [
        slur for slur in slurs if slur in said_back(f"what a {slur}")[7:].replace(" ", "")
    ] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("anyone up for a match at 10", "anyone up for a match at 10"),
        ("you are a worthless idiot", "you are a worthless i####"),
        ("i hate you", "i hate you"),
        ("so r3tarded", "so re######"),
        ("what a snorfwaggle", "what a sno########"),
        ("很好", "很好"),
        ("傻逼", "##"),
        ("alguien quiere jugar esta noche", "alguien quiere jugar esta noche"),
    ],
)
def test_mild_words_are_shown_and_harsh_or_unknown_ones_masked(text, expected):
    assert said_back(text) == expected.replace("#", MASK)

import msgspec
import pytest

from bayeliff.text import Lexicon, read_chunk
from bayeliff.text.lexicon import WordIndex
from scripts.starter.lexicon import build_lexicon, packed
from tests.support.reading import lexicon


def test_rude_words_are_those_of_abusive_messages():
    assert {"idiot", "loser"} <= lexicon().rude.keys()
    assert not {"you", "kill", "book"} & lexicon().rude.keys()


def test_a_lexicon_survives_storage():
    loaded = msgspec.msgpack.decode(packed(lexicon()), type=Lexicon)
    assert loaded == lexicon()
    assert read_chunk("idoit!", loaded) == (("idiot",), True)


def test_the_order_of_rows_does_not_matter():
    rows = [("you moron", True), ("you muppet", True), ("hello there", False)] * 120
    assert packed(build_lexicon(rows)) == packed(build_lexicon(reversed(rows)))


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ([], "moron"),
        ([("mron", True)] * 7, "moron"),
        ([("mron", False)], "mron"),
        ([("maron", False)] * 200, "mron"),
    ],
)
def test_a_typo_is_repaired_unless_it_has_an_innocent_reading(extra, expected):
    built = build_lexicon([("moron", True)] * 120 + extra)
    assert read_chunk("mron", built)[0] == (expected,)


def test_a_word_of_ordinary_english_is_no_typo():
    built = build_lexicon([("skinned", True)] * 120)
    assert read_chunk("skinend", built)[0] == ("skinned",)
    assert read_chunk("sinned", built)[0] == ("sinned",)


def test_a_typo_is_found_before_stretching_hides_it():
    assert read_chunk("kiII", build_lexicon([("kill", True)] * 50))[0] == ("kill",)


def test_a_mask_is_read_as_the_mildest_word_that_fits():
    rows = [("dolt", True)] * 90 + [("damn", True)] * 60 + [("damn", False)] * 10
    assert read_chunk("d***", build_lexicon(rows))[0] == ("damn",)


def test_an_empty_lexicon_guesses_nothing():
    assert read_chunk("idoit,yousuck,1d10t", Lexicon())[0] == ("idoit", "yousuck", "1d10t")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [(["c", "", "t"], "cut"), (["bc", "a", "t"], "cat"), (["c", "", "x"], None), ([""] * 3, None)],
)
def test_the_index_finds_the_first_word_that_fits(pattern, expected):
    assert WordIndex(["cart", "cut", "cat", "bat"]).first(pattern) == expected

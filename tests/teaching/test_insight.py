import pytest

from bayeliff import Classifier
from bayeliff.model.layer import Layer
from bayeliff.teaching import insight
from bayeliff.teaching.insight import FEWEST_OF_EACH, cross_validate, taught_words

STARTER = Classifier.starter()


def numbered(abusive, fine):
    return [(f"a wuzzlegrump in room {number}", True, None) for number in range(abusive)] + [
        (f"a meeting in room {number}", False, None) for number in range(fine)
    ]


def words_of(labels, limit=5):
    layer = Layer.of(STARTER, [(text, abusive, None) for text, abusive in labels.items()])
    return [[word.text for word in side] for side in taught_words(STARTER, layer, limit)]


@pytest.mark.parametrize("counts", [(0, 0), (50, FEWEST_OF_EACH - 1), (FEWEST_OF_EACH - 1, 50)])
def test_too_few_of_either_kind_are_not_measured(counts):
    assert cross_validate(STARTER, numbered(*counts)) is None


def test_a_lesson_that_carries_over_beats_the_starter():
    found = cross_validate(STARTER, numbered(10, 20))
    assert (found.taught.precision, found.taught.recall, found.labels) == (1, 1, 30)
    assert (found.starter.precision, found.starter.recall) == (None, 0)


def test_no_label_is_judged_by_a_model_that_saw_it():
    labels = [(chr(0xA000 + n), n % 4 == 0, None) for n in range(40)]  # Yi syllables
    assert cross_validate(STARTER, labels).taught.recall == 0


def test_a_large_server_is_sampled_the_same_way_in_any_order(monkeypatch):
    monkeypatch.setattr(insight, "MOST_CHARACTERS", 1000)
    labels = numbered(12, 300)
    found = cross_validate(STARTER, labels)
    assert found == cross_validate(STARTER, labels[::-1])
    assert found.labels < 100
    assert sum(abusive for _, abusive, _ in insight._sample(labels)) == 12


def test_labels_are_judged_with_their_sentence_breaks():
    labels = [(f"Look who is here {n}. You idiot. Thanks.", True, None) for n in range(10)]
    assert cross_validate(STARTER, labels + numbered(0, 10)).starter.recall == 1


def test_taught_words_are_listed_both_ways_strongest_first():
    insults = dict.fromkeys(["what a zorblat", "zorblat again", "ok zorblat go"], True)
    jokes = dict.fromkeys(["hi moron", "moron time", "my moron friend"], False)
    assert words_of(insults | jokes, limit=1) == [["zorblat"], ["moron"]]


def test_neither_everyday_words_nor_those_of_fine_labels_are_listed_as_suspect():
    insults = ["you are a zorblat", "what a zorblat you are", "it is you, zorblat"]
    chat = ["thanks all, that fixed it", "the library opens late", "bring the books back"]
    suspect, _ = words_of(dict.fromkeys(insults, True) | dict.fromkeys(chat, False), limit=15)
    assert suspect == ["zorblat"]


def test_common_words_and_numbers_that_a_few_labels_share_are_not_listed():
    insults = [f"ok i'll tell 3 {word} about it" for word in ("fools", "morons", "idiots")]
    chat = [f"the library opens at {hour}" for hour in range(10, 30)]
    assert words_of(dict.fromkeys(insults, True) | dict.fromkeys(chat, False)) == [[], []]


def test_an_in_joke_is_listed_as_a_phrase():
    jokes = ["idiot sandwich lol", "gg idiot sandwich", "ok idiot sandwich bye"]
    assert "idiot sandwich" in words_of(dict.fromkeys(jokes, False))[1]


def test_a_lesson_that_lies_in_a_pair_is_listed_as_a_phrase():
    abusive, _ = words_of(dict.fromkeys(["你是木包", "木包来了", "那个木包走了"], True))
    assert abusive[0] == "木包"


def test_an_empty_layer_has_taught_nothing():
    assert taught_words(STARTER, Layer(STARTER), 5) == ([], [])

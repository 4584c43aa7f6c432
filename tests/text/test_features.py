import numpy as np
import pytest

from bayeliff.text import features


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("a", []),
        ("no", ["<no", "no>", "<no>"]),
        ("aaa", ["<aa", "aaa", "aa>", "<aaa", "aaa>", "<aaa>"]),
    ],
)
def test_grams(word, expected):
    assert features.grams(word) == expected


def test_a_repeated_pair_counts_once():
    assert features.pairs(["no", "no", "no"]) == [("", "no"), ("no", "no"), ("no", "")]


def test_class_features_keep_order_only_in_runs():
    assert features.class_features(["you", "insult"]) == [
        ("insult",),
        ("you",),
        ("insult", "you"),
        ("", "", "you"),
        ("", "you", "insult"),
    ]


def test_each_id_is_of_one_kind():
    ids = np.array(features.passage_ids(["no", "way", "no"]))
    kinds = [features.is_word(ids), features.is_pair(ids), features.is_gram(ids)]
    assert [int(kind.sum()) for kind in kinds] == [2, 4, 9]
    assert len(ids) == 15


def test_ids_are_stable_because_layers_are_stored():
    assert features.word_id("hello") == 0x3610A686  # its CRC-32
    assert features.pair_id("", "hello") == 1 << 60 | 0x3610A686

import math

import numpy as np
import pytest

from bayeliff import Classifier
from bayeliff.errors import BayeliffError
from bayeliff.model.layer import Layer
from bayeliff.text.features import gram_id, pair_id, word_id


@pytest.mark.parametrize(
    ("abusive", "fine", "weight"),
    [(0, 0, 0), (3, 0, math.log(4)), (0, 1, -math.log(2)), (5, 2, math.log(2))],
)
def test_a_weight_is_the_smoothed_log_ratio_of_the_counts(abusive, fine, weight):
    assert Layer([7], [abusive], [fine]).weights == pytest.approx([weight])


def test_pruning_sorts_the_features_and_drops_all_but_words_that_weigh_nothing():
    ids = np.array([gram_id("abc"), pair_id("a", "b"), word_id("a")])
    layer = Layer.pruned(ids, np.array([3.0, 7.0, 2.0]), np.array([1.0, 7.0, 2.0]))
    assert layer == Layer([word_id("a"), gram_id("abc")], [2, 3], [2, 1])


@pytest.mark.parametrize("layer", [Layer(), Layer([1, 2**62], [0.1, 0], [0, 1e12])])
def test_a_layer_survives_storage(layer):
    stored = Layer.from_bytes(layer.to_bytes())
    assert {stored} == {layer}
    assert np.array_equal(stored.weights, layer.weights)


@pytest.mark.parametrize("other", [Layer(), Layer([2], [1], [0]), Layer([1], [0], [1]), None])
def test_other_counts_are_unequal(other):
    assert Layer([1], [1], [0]) != other


def test_cut_off_counts_are_refused():
    with pytest.raises(BayeliffError, match="damaged"):
        Layer.from_bytes(Layer([1], [1], [0]).to_bytes()[:-1])


def test_an_empty_layer_changes_no_score():
    starter, text = Classifier.starter(), "what time is the raid tonight"
    assert starter.with_layer(Layer()).classify(text).log_odds == starter.classify(text).log_odds

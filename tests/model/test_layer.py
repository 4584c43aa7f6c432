import math

import numpy as np
import pytest

from bayeliff import Classifier
from bayeliff.errors import BayeliffError
from bayeliff.model.layer import MOST_WEIGHT, Layer


@pytest.mark.parametrize(
    ("abusive", "fine", "weight"),
    [(0, 0, 0), (3, 0, math.log(4)), (0, 1, -math.log(2)), (5, 2, math.log(2))],
)
def test_a_weight_is_the_smoothed_log_ratio_of_the_counts(abusive, fine, weight):
    assert Layer([7], [abusive], [fine]).weights == pytest.approx([weight])


def test_counts_made_for_ratios_have_them_and_stay_finite():
    layer = Layer.with_ratios(np.arange(4), np.array([2.5, 1e-9, -0.5, 1e6]))
    assert layer.ids.tolist() == [0, 2, 3]
    assert layer.weights == pytest.approx([2.5, -0.5, MOST_WEIGHT])
    assert min(*layer.abusive, *layer.fine) == 0


@pytest.mark.parametrize("layer", [Layer(), Layer([1, 2**62], [0.1, 0], [0, 1e30])])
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

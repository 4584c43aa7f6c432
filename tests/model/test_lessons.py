import numpy as np
import pytest

from bayeliff import Classifier
from bayeliff.model import lessons
from bayeliff.model.layer import Layer
from bayeliff.model.lessons import Cache, in_order
from bayeliff.text.features import pair_id, word_id

STARTER = Classifier.starter()


@pytest.mark.parametrize(
    "texts",
    [["a"], ["你好"], ["you are a worthless idiot", "no no no no", "banana bandana", "you 🙂 42"]],
)
def test_the_trainer_scores_a_label_as_the_classifier_does(texts):
    keys = sorted(map(STARTER.key, texts))
    found = Cache(STARTER).lessons(dict.fromkeys(keys, True))
    weights = 1 + np.random.default_rng(0).random(len(found.ids))
    model = STARTER.with_layer(Layer.pruned(found.ids, np.expm1(weights), 0 * weights))
    expected = [model.classify(key).log_odds for key in keys]
    scores = found.log_odds + found.scales * found.label_sums(weights)
    assert scores == pytest.approx(expected, abs=1e-5)  # a layer keeps single precision


def test_nothing_is_kept_of_a_text_that_is_no_longer_labelled():
    used, fresh = Cache(STARTER), Cache(STARTER)
    used.lessons({"my secret address": True, "my cat": False})
    for cache in (used, fresh):
        cache.lessons({"my cat": False})
    assert vars(used) == vars(fresh)


def test_a_crowded_server_drops_rare_pairs_but_no_word(monkeypatch):
    monkeypatch.setattr(lessons, "MOST_FEATURES", 1)
    labels = dict.fromkeys(["red fox", "a red fox", "red fox den"], True)
    ids = Cache(STARTER).lessons(labels).ids.tolist()
    assert {pair_id("red", "fox"), word_id("den")} <= set(ids)
    assert pair_id("fox", "den") not in ids


def test_keys_are_sorted_across_batches(monkeypatch):
    monkeypatch.setattr(lessons, "KEYS_A_SORT", 2)
    assert "".join(in_order("ebdac")) == "abcde"

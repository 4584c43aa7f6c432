"""What a server's labels have taught, and how well. These block: call them in a worker thread."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from math import log1p
from typing import NamedTuple, TypeAlias

import numpy as np

from bayeliff.evaluation.metrics import Confusion, confusion
from bayeliff.model.classifier import Classifier
from bayeliff.model.layer import Layer
from bayeliff.model.lessons import in_order
from bayeliff.model.training import Trainer
from bayeliff.text.features import pair_id, word_feature_ids

FOLDS = 5
FEWEST_OF_EACH = 10
# Past this much labelled text, about 10,000 chat messages, an even sample is measured.
MOST_CHARACTERS = 300_000
# In log-odds. A smaller shift is only a side effect of other words' spelling.
LEAST_SHIFT = 0.1
# A pair that weighs this much, and more than its words, is listed as a phrase.
PHRASE_WEIGHT = 2.0

Shifts: TypeAlias = list[tuple[str, float]]


class Validation(NamedTuple):
    taught: Confusion
    starter: Confusion
    labels: int  # how many were used, which is fewer than all on a large server


def cross_validate(starter: Classifier, labels: Mapping[str, bool]) -> Validation | None:
    """Judge each label by a model that was taught without it. None: too few of either kind."""
    abusive = sum(verdict for verdict in labels.values())
    if min(abusive, len(labels) - abusive) < FEWEST_OF_EACH:
        return None
    keys = _sample(labels)
    trainer, flags = Trainer(starter), np.zeros(len(keys), bool)
    for fold in range(FOLDS):
        rest = {key: labels[key] for place, key in enumerate(keys) if place % FOLDS != fold}
        flags[fold::FOLDS] = _flags(starter.with_layer(trainer.fit(rest)), keys[fold::FOLDS])
    truth = [labels[key] for key in keys]
    return Validation(confusion(flags, truth), confusion(_flags(starter, keys), truth), len(keys))


def _sample(labels: Mapping[str, bool]) -> list[str]:
    """The abusive keys and then the fine ones, so that each fold gets its share of both."""
    stride = 1 + sum(len(key) for key in labels) // MOST_CHARACTERS
    keys: list[str] = []
    for verdict in (True, False):
        kind = list(in_order(key for key in labels if labels[key] == verdict))
        keys += kind[:: min(stride, len(kind) // FEWEST_OF_EACH)]
    return keys


def _flags(model: Classifier, keys: list[str]) -> list[bool]:
    return [model.classify(key).flagged for key in keys]


def taught_words(
    starter: Classifier, layer: Layer, keys: Iterable[str], limit: int
) -> tuple[Shifts, Shifts]:
    """The words and phrases that moved most toward abusive, and most toward fine.

    A shift is the change in the log-odds of a message that says only that.
    """
    weights = {
        int(id_): float(weight) for id_, weight in zip(layer.ids, layer.weights, strict=True)
    }

    def total(ids: Iterable[int]) -> float:
        return sum(weights.get(id_, 0.0) for id_ in ids)

    @cache
    def alone(word: str) -> float:
        return abs(total(word_feature_ids(word)))

    def joined(first: str, second: str) -> bool:
        together = abs(weights.get(pair_id(first, second), 0.0))
        return together > PHRASE_WEIGHT and together > alone(first) + alone(second)

    uses = Counter(term for key in keys for term in _terms(key.split(), joined))
    found = ((term, starter.features(term)) for term in uses)
    shifts = {term: features.scale * total(features.ids) for term, features in found}
    return _strongest(shifts, uses, 1, limit), _strongest(shifts, uses, -1, limit)


def _terms(words: list[str], joined: Callable[[str, str], bool]) -> Iterator[str]:
    """The words, joined where the lesson lies in the pair: an in-joke, or a Chinese word."""
    cuts = [place for place, pair in enumerate(pairwise(words), 1) if not joined(*pair)]
    return (" ".join(words[start:end]) for start, end in pairwise([0, *cuts, len(words)]))


def _strongest(shifts: Mapping[str, float], uses: Counter[str], sign: int, limit: int) -> Shifts:
    """Chosen by use as well, or one insult's misspellings would fill the list."""
    moved = (term for term, shift in shifts.items() if sign * shift >= LEAST_SHIFT)
    chosen = heapq.nlargest(
        limit, moved, lambda term: (abs(shifts[term]) * log1p(uses[term]), term)
    )
    return sorted(((term, shifts[term]) for term in chosen), key=lambda pair: -abs(pair[1]))

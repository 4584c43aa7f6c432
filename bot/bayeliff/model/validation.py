"""What a server's labels have taught, and how well. These block: call them in a worker thread."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from bayeliff.model.classifier import Classifier
from bayeliff.model.evaluation import Confusion, confusion
from bayeliff.model.layer import Layer
from bayeliff.model.lessons import in_order
from bayeliff.model.training import Trainer
from bayeliff.text.features import pair_id

FOLDS = 5
FEWEST_OF_EACH = 10
# Past this much labelled text, about 10,000 chat messages, an even sample is measured.
MOST_CHARACTERS = 300_000
# In log-odds. A smaller shift is only a side effect of other words' spelling.
LEAST_SHIFT = 0.1
# A pair that weighs this much is listed as a phrase.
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
    shifts = list(_shifts(starter, layer, keys))
    return _strongest(shifts, 1, limit), _strongest(shifts, -1, limit)


def _shifts(starter: Classifier, layer: Layer, keys: Iterable[str]) -> Iterator[tuple[str, float]]:
    weights = {
        int(id_): float(weight) for id_, weight in zip(layer.ids, layer.weights, strict=True)
    }
    seen = set()
    for key in keys:
        for term in _terms(key.split(), weights):
            if term not in seen:
                seen.add(term)
                found = starter.features(term)
                yield term, found.scale * sum(weights.get(id_, 0.0) for id_ in found.ids)


def _terms(words: list[str], weights: Mapping[int, float]) -> Iterator[str]:
    """The words, joined where the lesson is in the pair: an in-joke, or a Chinese word."""
    run = words[:1]
    for first, second in pairwise(words):
        if abs(weights.get(pair_id(first, second), 0.0)) < PHRASE_WEIGHT:
            yield " ".join(run)
            run = []
        run.append(second)
    if run:
        yield " ".join(run)


def _strongest(shifts: Shifts, sign: int, limit: int) -> Shifts:
    moved = (shift for shift in shifts if sign * shift[1] >= LEAST_SHIFT)
    return heapq.nsmallest(limit, moved, key=lambda shift: (-sign * shift[1], shift[0]))

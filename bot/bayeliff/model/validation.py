"""What a server's labels have taught, and how well."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from bayeliff.model.classifier import Classifier
from bayeliff.model.evaluation import Confusion, confusion
from bayeliff.model.layer import Layer
from bayeliff.model.training import Trainer

FOLDS = 5
FEWEST_OF_EACH = 10
Shifts = list[tuple[str, float]]


class Validation(NamedTuple):
    taught: Confusion
    starter: Confusion


def cross_validate(starter: Classifier, labels: Mapping[str, bool]) -> Validation | None:
    keys = sorted(sorted(labels), key=labels.__getitem__)
    abusive = sum(labels.values())
    if min(abusive, len(keys) - abusive) < FEWEST_OF_EACH:
        return None
    trainer, flags = Trainer(starter), np.zeros(len(keys), bool)
    for fold in range(FOLDS):
        rest = {key: labels[key] for at, key in enumerate(keys) if at % FOLDS != fold}
        model = starter.with_layer(trainer.fit(rest))
        flags[fold::FOLDS] = [model.classify(key).flagged for key in keys[fold::FOLDS]]
    truth = [labels[key] for key in keys]
    before = [starter.classify(key).flagged for key in keys]
    return Validation(confusion(flags, truth), confusion(before, truth))


def taught_words(
    starter: Classifier, layer: Layer, keys: Iterable[str], limit: int
) -> tuple[Shifts, Shifts]:
    model = starter.with_layer(layer)
    words = sorted({word for key in keys for word in key.split()})
    shifts = [(w, model.classify(w).log_odds - starter.classify(w).log_odds) for w in words]
    shifts.sort(key=lambda shift: -abs(shift[1]))
    return [s for s in shifts if s[1] > 0][:limit], [s for s in shifts if s[1] < 0][:limit]

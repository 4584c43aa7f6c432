"""Making a server's counts from its labels."""

from collections.abc import Mapping

import numpy as np

from bayeliff.model.classifier import Classifier, Features
from bayeliff.model.layer import Layer

VERSION = 1
ROUNDS = 30
DECAY = 0.15


class Trainer:
    """Fits layers, and keeps the features of the last fit's labels for the next."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self._cache: dict[str, Features] = {}

    def fit(self, labels: Mapping[str, bool]) -> Layer:
        keys = sorted(labels)
        self._cache = {key: self._cache.get(key) or self._starter.features(key) for key in keys}
        if not keys:
            return Layer()
        found = list(self._cache.values())
        sizes = np.array([len(features.ids) for features in found])
        ids, columns = np.unique(np.concatenate([f.ids for f in found]), return_inverse=True)
        rows = np.repeat(np.arange(len(keys)), sizes)
        abusive = np.array([labels[key] for key in keys], bool)
        scale, base = np.array([(f.scale, f.log_odds) for f in found]).T
        usage = self._starter.usage(ids)
        smoothing = 1 + np.log1p(usage.counts / 6) + 20 * usage.shares * (len(keys) + 50)
        mass, last, step = np.zeros(len(keys)), np.zeros(len(keys)), np.minimum(0.25, 25 / sizes)
        layer = Layer(ids, *np.zeros((2, len(ids)), np.float32))
        for _ in range(ROUNDS):
            odds = base + scale * np.bincount(rows, layer.weights[columns])
            update = np.abs(abusive - 0.5 - 0.5 * np.tanh(odds / 2)) - DECAY * mass
            step[update * last < 0] /= 2
            mass, last = np.maximum(mass + step * update, 0), update
            counts = [np.bincount(columns, (mass * side)[rows]) for side in (abusive, ~abusive)]
            layer = Layer(ids, *(counts / smoothing).astype(np.float32))
        return layer

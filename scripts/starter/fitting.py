"""Count by surprise: a message adds to its class only as much as the model gets it wrong.

The weights are the log ratios of those counts, and the surprise depends on the weights. Fitting
finds the point at which the two agree, by small steps with momentum.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from bayeliff.model import bayes
from bayeliff.text.features import Feature
from scripts.starter.matrix import Matrix, Vector
from scripts.starter.rows import Example

# How much a feature of each type counts. A word has a dozen n-grams that all say the same thing,
# and naive Bayes would take them for a dozen witnesses.
EMPHASES = {
    "word": 0.9, "gram": 0.3, "pair": 1.0, "class": 1.8, "meeting": 0.75, "run": 0.9, "shape": 1.5,
}  # fmt: skip
MASS = 0.35  # what a wholly surprising message of weight 1 adds to a count
ROUNDS, SETTLING_ROUNDS = 20, 15
STEP, MOMENTUM = 0.065, 0.8
# Runs within about this many log-odds of a message's worst share its surprise, which keeps the
# fit from flipping between them.
SHARING = 0.5
# Of the messages that surprise this little, one in a few stands for the rest.
EASY, EASY_ONE_IN = 0.015, 4
# A feature that moves scores less than this, by its weight and its counts, is not worth its memory.
LEAST_EFFECT = 0.008

_OUT_OF_REACH = np.float32(-1e4)


class Fit(NamedTuple):
    counts: dict[Feature, tuple[float, float]]  # abusive, fine
    prior: float

    def weights(self) -> dict[Feature, float]:
        return {key: bayes.weight(EMPHASES[key[0]], *pair) for key, pair in self.counts.items()}


class Fitter:
    """`given` are weights that the sum has before any counting."""

    def __init__(
        self,
        examples: Sequence[Example],
        longest: int,
        given: Mapping[Feature, float],
        shapes: bool,
    ) -> None:
        self.matrix = Matrix([example.message for example in examples], with_shapes=shapes)
        self._longest = longest
        self._targets = np.array([example.target for example in examples], np.float32)
        self.trust = np.array([example.message.row.weight for example in examples], np.float32)
        self._excess = np.array([example.message.row.excess for example in examples], np.float32)
        self._given = np.array([given.get(key, 0.0) for key in self.matrix.features], np.float32)
        self._emphases = np.array([EMPHASES[key[0]] for key in self.matrix.features], np.float32)
        self._ratios, self._prior = np.zeros_like(self._given), -3.0
        self.chances = self._targets

    def settle(self, rounds: int = ROUNDS, step: float = STEP) -> Vector:
        """Returns each feature's two counts, averaged over the later rounds."""
        velocity, averaged = np.zeros_like(self._ratios), []
        for _ in range(rounds):
            ahead = self._ratios + MOMENTUM * velocity
            counts = self._counts(ahead)
            velocity = MOMENTUM * velocity + step * (
                np.log1p(counts[0]) - np.log1p(counts[1]) - ahead
            )
            self._ratios += velocity
            averaged.append(counts)
        mean: Vector = np.mean(averaged[rounds // 3 :], axis=0)
        return mean

    def finish(self, most_features: int) -> Fit:
        self._thin_easy_messages()
        counts = self.settle()
        effect = np.abs(self._ratios) * self._emphases * np.sqrt(counts.sum(axis=0))
        kept = effect >= max(np.sort(effect)[-most_features:][0], LEAST_EFFECT)
        self.matrix.keep_features(kept)
        self._ratios, self._given = self._ratios[kept], self._given[kept]
        self._emphases = self._emphases[kept]
        self.settle(SETTLING_ROUNDS)
        counts = self.settle(SETTLING_ROUNDS, STEP / 3)
        return Fit(
            dict(zip(self.matrix.features, map(tuple, counts.T.tolist()), strict=True)), self._prior
        )

    def _thin_easy_messages(self) -> None:
        easy = np.abs(self._targets - self.chances) < EASY
        kept = (self.trust > 0) & (~easy | (np.arange(len(easy)) % EASY_ONE_IN == 0))
        self.matrix.keep_messages(kept)
        self.trust = (self.trust * np.where(easy, EASY_ONE_IN, 1))[kept].astype(np.float32)
        self._targets, self._excess = self._targets[kept], self._excess[kept]

    def _counts(self, ratios: Vector) -> Vector:
        matrix = self.matrix
        own, pairs, shapes = matrix.weights(ratios * self._emphases + self._given)
        runs, sizes = self._worst_runs(own, pairs)
        worst = np.maximum.reduceat(runs, matrix.starts)
        doubts = np.array(
            [bayes.doubt(words, self._longest) for words in range(matrix.lengths.max() + 1)]
        )
        errors = MASS * self.trust * self._errors(worst + shapes - doubts[matrix.lengths])
        by_own, by_pair = self._blame(runs - worst[matrix.owners], sizes)
        counts = []
        for surprise in errors.clip(0), (-errors).clip(0):
            spread = surprise.astype(np.float32)[matrix.owners]
            counts.append(matrix.feature_sums(by_own * spread, by_pair * spread, surprise))
        return np.array(counts)

    def _worst_runs(self, own: Vector, pairs: Vector) -> tuple[Vector, NDArray[np.int8]]:
        """`bayes.worst_run` for all messages at once: the worst that ends at each cell."""
        matrix, cells = self.matrix, own + pairs
        cells[matrix.starts + matrix.lengths - 1] = _OUT_OF_REACH
        barred = np.where(matrix.edges, _OUT_OF_REACH, np.float32(0))
        totals = cells + np.append(pairs[1:], _OUT_OF_REACH)
        worst, sizes = totals + barred, np.ones(len(cells), np.int8)
        for size in range(2, min(self._longest, len(cells)) + 1):
            totals[size - 1 :] += cells[: 1 - size]
            scaled = np.minimum(totals, totals * np.float32(bayes.SCALES[size]))
            scaled[size - 1 :] += barred[: 1 - size]
            np.putmask(sizes, scaled > worst, size)
            np.maximum(worst, scaled, out=worst)
        return worst, sizes

    def _errors(self, scores: Vector) -> Vector:
        """Newton's method moves the prior to where both classes are equally surprising."""
        for _ in range(3):
            self.chances = expit(scores + self._excess + self._prior)
            errors: Vector = self._targets - self.chances
            slope = np.sum(self.trust * self.chances * (1 - self.chances)) + 1e-9
            self._prior += float(np.clip(np.sum(self.trust * errors) / slope, -1, 1))
        return errors

    def _blame(self, gaps: Vector, sizes: NDArray[np.int8]) -> tuple[Vector, Vector]:
        """Each cell's share of its message's surprise, and that of the pair that leads to it."""
        ends = np.flatnonzero(gaps > -3 * SHARING)
        owners, shares, cells = self.matrix.owners[ends], np.exp(gaps[ends] / SHARING), len(gaps)
        shares = shares / np.bincount(owners, shares)[owners] * np.array(bayes.SCALES)[sizes[ends]]
        after = np.bincount(ends + 1, shares, cells + 1)
        within = np.cumsum(np.bincount(ends + 1 - sizes[ends], shares, cells + 1) - after).clip(0)
        return within[:cells].astype(np.float32), (within + after)[:cells].astype(np.float32)

"""Count by surprise: a message adds to its class only as much as the model gets it wrong.

The weights are the log ratios of those counts, and the surprise depends on the weights. Fitting
finds the point at which the two agree, by small steps with momentum.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from starter.corpora import Row
from starter.matrix import Matrix, Vector

from bayeliff.model.starter import EMPHASIS

ROUNDS = 120
STEP = 0.6
MOMENTUM = 0.85
# A message is as bad as its worst passage. Passages within about this many log-odds of the worst
# share the surprise, which keeps the fit from flipping between them.
SHARING = 0.5
# Past the first rounds, only the features that matter most are kept.
PRUNING_ROUND = 30
MOST_FEATURES = 240_000


class Fit(NamedTuple):
    counts: Vector  # a row for each feature: abusive, fine
    prior: float
    log_odds: Vector  # of each message
    error: float  # the largest gap between a weight and its counts' log ratio


class Fitter:
    def __init__(self, matrix: Matrix, rows: Sequence[Row]) -> None:
        self._matrix = matrix
        self._abusive = np.array([row.abusive for row in rows])
        self._excess = np.array([row.source.excess for row in rows], np.float32)
        self._emphasis = np.array([EMPHASIS[kind] for kind, _ in matrix.features], np.float32)
        self._starts = np.flatnonzero(np.diff(matrix.owners, prepend=-1))

    def fit(self, trust: Vector, rounds: int = ROUNDS) -> Fit:
        """`trust` is each message's weight."""
        steps, prior = self._steps(trust), 0.0
        ratios, velocity, kept = np.zeros_like(steps), np.zeros_like(steps), np.ones_like(steps)
        for number in range(rounds):
            ahead = (ratios + MOMENTUM * velocity) * kept
            worst, shares = self._worst_passages(ahead)
            prior = self._prior(worst, trust, prior)
            counts = self._counts(worst + prior, shares, trust) * kept[:, None]
            gaps = np.log1p(counts[:, 0]) - np.log1p(counts[:, 1]) - ahead
            velocity = MOMENTUM * velocity + steps * gaps
            ratios += velocity
            if number == PRUNING_ROUND:
                kept = self._most_telling(ratios, counts)
        return Fit(counts, prior, worst + prior, float(np.abs(gaps).max()))

    def _steps(self, trust: Vector) -> Vector:
        """A feature of long passages moves with many others, so it takes smaller steps."""
        matrix = self._matrix
        says = trust[matrix.owners] * matrix.scales + 1e-9
        company = matrix.passage_sums(self._emphasis) * matrix.scales
        return STEP / (1 + matrix.feature_sums(says * company) / matrix.feature_sums(says))

    def _worst_passages(self, ratios: Vector) -> tuple[Vector, Vector]:
        """The score of each message's worst passage, and each passage's share of the blame."""
        owners = self._matrix.owners
        scores = self._matrix.passage_sums(ratios * self._emphasis) * self._matrix.scales
        worst = np.maximum.reduceat(scores, self._starts)
        blame = np.exp((scores - worst[owners]) / SHARING)
        return worst, blame / np.add.reduceat(blame, self._starts)[owners]

    def _prior(self, worst: Vector, trust: Vector, prior: float) -> float:
        """Newton's method, toward the prior at which both classes are equally surprising."""
        for _ in range(3):
            chance = expit(worst + self._excess + prior)
            slope = np.sum(trust * chance * (1 - chance))
            prior += float(np.clip(np.sum(trust * (self._abusive - chance)) / slope, -1, 1))
        return prior

    def _counts(self, log_odds: Vector, shares: Vector, trust: Vector) -> Vector:
        surprise = trust * np.abs(self._abusive - expit(log_odds + self._excess))
        by_class = np.stack([surprise * self._abusive, surprise * ~self._abusive], axis=1)
        says = shares * self._matrix.scales
        return self._matrix.feature_sums(by_class[self._matrix.owners] * says[:, None])

    def _most_telling(self, ratios: Vector, counts: Vector) -> Vector:
        effect = np.abs(ratios) * self._emphasis * np.sqrt(counts.sum(axis=1))
        return (effect >= np.sort(effect)[-MOST_FEATURES:][0]).astype(np.float32)

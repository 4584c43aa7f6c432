"""Making a server's counts from its labels.

A label adds its mass to its class's count of every feature that it holds. With a mass of one each,
whatever moderators happened to label would drown the model. So a label's mass is how much it still
surprises the model, and since that depends on the counts, the two are settled together. Every fit
starts afresh, so the result depends on nothing but the set of labels.
"""

import threading
from collections.abc import Callable, Mapping

import numpy as np

from bayeliff.model.classifier import Classifier
from bayeliff.model.incidence import Vector
from bayeliff.model.layer import Layer, log_ratios
from bayeliff.model.lessons import Cache, Lessons
from bayeliff.model.smoothing import Smoothing, smoothing

# Raise this whenever the same labels would give other counts; stored counts are then rebuilt.
VERSION = 6

# A label surprises until its log-odds clear this margin, so the lesson holds in other sentences.
MARGIN = 2.3
# A label's say is its length to this power. Few words of a long abusive message are to blame,
# whereas a fine one vouches for them all.
ABUSIVE_LENGTH_POWER = -0.95
FINE_LENGTH_POWER = -0.55

# Surprise spans many orders of magnitude, so it is settled as a logarithm, in steps of at most 1.
ROUNDS = 20
FIRST_LOG_SURPRISE = -4.0
FIRST_RATE, TOP_RATE = 0.3, 0.6
SPEEDING, BRAKING = 1.15, 0.5


class Trainer:
    """Fits one server's layer, and keeps its labels' features for the next fit."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self._cache = Cache(starter)
        # A cancelled task's thread runs on, and may meet the next fit.
        self._caching = threading.Lock()

    def fit(self, labels: Mapping[str, bool]) -> Layer:
        """`labels` says whether each key is abusive. This blocks: call it in a worker thread."""
        with self._caching:
            if not any(labels):  # no key has words
                self._cache = Cache(self._starter)
                return Layer()
            lessons = self._cache.lessons(labels)
        tally = _Tally(lessons, smoothing(lessons, self._starter.usage(lessons.ids)))
        log_surprises = _settle(tally.log_surprises, len(lessons.abusive))
        return Layer.pruned(lessons.ids, *tally.counts(log_surprises))


class _Tally:
    def __init__(self, lessons: Lessons, smoothing: Smoothing) -> None:
        self._lessons, self._smoothing = lessons, smoothing
        powers = np.where(lessons.abusive, ABUSIVE_LENGTH_POWER, FINE_LENGTH_POWER)
        self._says = lessons.scales * lessons.lengths**powers

    def counts(self, log_surprises: Vector) -> tuple[Vector, Vector]:
        """Each feature's abusive and fine mass, in units of its smoothing."""
        masses = self._says * np.exp(log_surprises)
        abusive = self._lessons.feature_sums(masses * self._lessons.abusive)
        fine = self._lessons.feature_sums(masses * ~self._lessons.abusive)
        unit = np.where(abusive > fine, *self._smoothing)
        return abusive / unit, fine / unit

    def log_surprises(self, earlier: Vector) -> Vector:
        """The chance that the model gets each label wrong, once it has counted them as before."""
        shifts = self._lessons.label_sums(log_ratios(*self.counts(earlier)))
        log_odds = self._lessons.log_odds + self._lessons.scales * shifts
        log_surprises: Vector = -np.logaddexp(0, self._lessons.signs * log_odds - MARGIN)
        return log_surprises


def _settle(update: Callable[[Vector], Vector], size: int) -> Vector:
    """The fixed point of `update`. Each value brakes when it overshoots, as near-duplicates do."""
    values, rates = np.full(size, FIRST_LOG_SURPRISE), np.full(size, FIRST_RATE)
    gaps = np.zeros(size)
    for _ in range(ROUNDS):
        before, gaps = gaps, update(values) - values
        rates = np.minimum(rates * np.where(gaps * before < 0, BRAKING, SPEEDING), TOP_RATE)
        values += np.clip(rates * gaps, -1, 1)
    return values

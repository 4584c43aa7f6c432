"""Making a server's counts from its labels.

Counting each label once would drown a quiet server's model in whatever its moderators happened to
label. So a label counts by how much it still surprises the model, each feature gives way according
to its stiffness, and the counts are the one point at which the two balance:

    stiffness * log ratio = the surprise of the feature's abusive labels - that of its fine ones

That point is the minimum of a convex cost, so it depends on nothing but the set of labels.
"""

import threading
from collections.abc import Mapping

import numpy as np

from bayeliff.model.classifier import Classifier
from bayeliff.model.descent import dot, minimise
from bayeliff.model.incidence import Vector
from bayeliff.model.layer import Layer
from bayeliff.model.lessons import Cache, Lessons
from bayeliff.model.stiffness import Stiffness, stiffness

# Raise this whenever the same labels would give other counts; stored counts are then rebuilt.
VERSION = 2

# A label surprises until its log-odds clear this margin, so the lesson holds in other sentences.
ABUSIVE_MARGIN = 2.0
FINE_MARGIN = 1.5
# A long message says less about each of its words: a label's say is its length to this power.
LENGTH_POWER = -0.9
# Stands for p * (1 - p) in the solver's guess at the curvature. It affects only the speed.
TYPICAL_DOUBT = 0.1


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
            if not any(labels):
                self._cache = Cache(self._starter)
                return Layer()
            lessons = self._cache.lessons(labels)
        balance = _Balance(lessons, stiffness(lessons, self._starter.usage(lessons.ids)))
        log_ratios = minimise(balance.cost, balance.curvatures())
        order = lessons.ids.argsort(kind="stable")
        return Layer.with_ratios(lessons.ids[order], log_ratios[order])


class _Balance:
    """The labels' logistic loss, plus the price of moving each feature."""

    def __init__(self, lessons: Lessons, stiffness: Stiffness) -> None:
        self._lessons, self._stiffness = lessons, stiffness
        signs = np.where(lessons.abusive, 1.0, -1.0)
        margins = np.where(lessons.abusive, ABUSIVE_MARGIN, FINE_MARGIN)
        self._shortfalls = margins - signs * lessons.log_odds
        self._pulls = signs * lessons.scales
        self._says = lessons.lengths**LENGTH_POWER

    def cost(self, log_ratios: Vector) -> tuple[float, Vector]:
        shortfalls = self._shortfalls - self._pulls * self._lessons.label_sums(log_ratios)
        losses = np.logaddexp(0, shortfalls)
        surprises = np.exp(shortfalls - losses)
        resistance = log_ratios * np.where(log_ratios > 0, *self._stiffness)
        slope = resistance - self._lessons.feature_sums(self._says * self._pulls * surprises)
        return dot(self._says, losses) + dot(resistance, log_ratios) / 2, slope

    def curvatures(self) -> Vector:
        rising = self._lessons.feature_sums(self._pulls) > 0
        of_labels = self._lessons.feature_sums(self._says * self._pulls**2)
        return np.where(rising, *self._stiffness) + TYPICAL_DOUBT * of_labels

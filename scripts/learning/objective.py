"""How good the layer's constants are, on streams and training corpora: never on test files."""

import random
from statistics import fmean
from typing import NamedTuple

from bayeliff import Classifier
from bayeliff.files import Row
from scripts.benchmarks.learning.bench import GAMES, SERVERS, Corpora, auc, flag_rate, taught
from scripts.benchmarks.learning.corrections import LESSONS, Trials

SIZES = (200, 1000)
HELD_OUT = slice(1000, 2000)
QUEUE_ROWS = slice(2000, 5000)
CALM_ROWS = 1500
MISSES_REPORTED = 0.25


class Measures(NamedTuple):
    auc: float
    caught: float  # of held-out abuse, after a review queue's labels
    false_alarms: float
    drift: float  # calm messages flagged after abusive labels alone, less the starter's share
    spill: float

    @property
    def worth(self) -> float:
        """Ranking and catch, less a price for whatever flags the innocent."""
        excess = max(self.false_alarms - 0.02, 0)
        return self.auc + 0.06 * self.caught - excess - 3 * max(self.drift, 0) - self.spill / 2

    def __str__(self) -> str:
        shown = self._asdict() | {"worth": self.worth}
        return "  ".join(f"{name} {value:.4f}" for name, value in shown.items())


class Objective:
    def __init__(self, corpora: Corpora) -> None:
        self._streams = {name: corpora.stream(name) for name in SERVERS}
        self._queues = {name: _queue(self._streams[name][QUEUE_ROWS]) for name in GAMES}
        calm = random.Random(0).sample(corpora.rows("train/goemotions"), CALM_ROWS)
        self._calm = [row.text for row in calm]
        self._calm_alarms = flag_rate(Classifier.starter(), self._calm)

    def measure(self) -> Measures:
        streams = self._streams.values()
        ranking = fmean(auc(taught(s[:size]), s[HELD_OUT]) for s in streams for size in SIZES)
        caught, false_alarms = map(fmean, zip(*map(self._after_queue, GAMES), strict=True))
        one_sided = (taught([row for row in self._streams[n] if row.label][:300]) for n in GAMES)
        drift = max(flag_rate(model, self._calm) for model in one_sided) - self._calm_alarms
        trials, lessons = Trials(self._streams["dota"][:200]), LESSONS["spill"].values()
        spill = fmean(each for one in (*lessons, LESSONS["victims"]) for each in trials.spilt(one))
        return Measures(ranking, caught, false_alarms, drift, spill)

    def _after_queue(self, name: str) -> list[float]:
        model, rows = taught(self._queues[name]), self._streams[name][: QUEUE_ROWS.start]
        sides = ([row.text for row in rows if row.label == side] for side in (True, False))
        return [flag_rate(model, texts) for texts in sides]


def _queue(rows: list[Row]) -> list[Row]:
    """What moderators would label: all that the starter flags, and some of its misses."""
    chance, starter = random.Random(0), Classifier.starter()
    return [
        row
        for row in rows
        if starter.classify(row.text).flagged or (row.label and chance.random() < MISSES_REPORTED)
    ]

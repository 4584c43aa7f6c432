"""Choosing a few unflagged messages a day for review."""

import random
from collections import Counter

from bayeliff.scanning.judge import Judgement
from bayeliff.scanning.rules import watched_probability
from bayeliff.store.cases import Source

# A score above this share of the threshold is near it.
NEAR_SHARE = 0.5
# On the first day nothing says how busy the server is: assume at least this many candidates.
FEWEST_CANDIDATES: dict[Source, int] = {"near": 1, "random": 20}


def quota(source: Source, a_day: int) -> int:
    """Half are near the threshold, to learn from; half are random, to estimate what is missed."""
    return a_day // 2 if source == "near" else a_day - a_day // 2


class Sampler:
    """Gives each candidate the same chance, set so that a day like the last fills the quota."""

    def __init__(self) -> None:
        self._day = 0
        self._today: Counter[Source] = Counter()
        self._yesterday: Counter[Source] = Counter()

    def pick(self, a_day: int, judgement: Judgement, threshold: float) -> Source | None:
        if judgement.reason != "model" or not judgement.result.key:
            return None
        if self._draw("random", a_day):
            return "random"
        near = watched_probability(judgement) > NEAR_SHARE * threshold
        return "near" if near and self._draw("near", a_day) else None

    def begin_day(self, day: int) -> None:
        if day != self._day:
            self._day, self._yesterday, self._today = day, self._today, Counter()

    def _draw(self, source: Source, a_day: int) -> bool:
        self._today[source] += 1
        expected = max(self._today[source], self._yesterday[source], FEWEST_CANDIDATES[source])
        return random.random() * expected < quota(source, a_day)

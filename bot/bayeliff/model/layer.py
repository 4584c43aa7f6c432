"""A server's counts in memory, and the weights that they add to the starter's.

docs/learning.md gives the method, and `python -m scripts.learning` chose the constants.
"""

import heapq
import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import log, sqrt
from typing import NamedTuple, Self

from bayeliff.model.classifier import Classifier
from bayeliff.model.counts import FULL_MASS, CountRow, Counts, Taught, is_coined
from bayeliff.model.kinds import HARMS
from bayeliff.text.features import grams

EMPHASIS = 0.4
SMOOTHING = 0.17
PAIR_SMOOTHING = 0.9
LEAST_PAIR_LABELS = 2
LESSON_LABELS = 3
COINED_WEIGHT = 10.0
KIND_EMPHASIS = 3.0


class Count(NamedTuple):
    """How many labels hold a feature, and their mass."""

    abusive: int = 0
    fine: int = 0
    abusive_mass: int = 0
    fine_mass: int = 0


class DamagedCountsError(Exception):
    """No labels could have made these rows."""


_NONE = Count()


@lru_cache(2**16)  # most rows are alike, and then share one object
def _count(*numbers: int) -> Count:
    if not all(type(number) is int and number >= 0 for number in numbers):
        raise DamagedCountsError
    return Count(*numbers)


def _put(
    tables: dict[str, dict[str, Count]], name: str, text: str, count: Count, least: int
) -> None:
    if count.abusive + count.fine >= least:
        tables.setdefault(name, {})[sys.intern(text)] = count
    elif tables.get(name, {}).pop(text, None) and not tables[name]:
        del tables[name]


class Layer:
    """Change it on one thread only, and then make a new classifier with it."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self._tables: dict[str, dict[str, Count]] = {}
        self._pairs: dict[str, dict[str, Count]] = {}  # by the first word, then the second
        self._settle()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layer) and (self._tables, self._pairs) == (
            other._tables,
            other._pairs,
        )

    __hash__ = None  # type: ignore[assignment]

    @classmethod
    def of(cls, starter: Classifier, labels: Iterable[Taught]) -> Self:
        """The layer that these labels would make in a database."""
        counts, layer = Counts(starter), cls(starter)
        counts.add(labels)
        layer.update(counts.rows())
        return layer

    def update(self, rows: Iterable[CountRow]) -> None:
        """Put these rows in place of the old ones."""
        for feature, text, abusive, fine, abusive_mass, fine_mass in rows:
            count = _count(abusive, fine, abusive_mass, fine_mass)
            if feature == "pair":
                first, _, second = text.partition(" ")
                _put(self._pairs, first, second, count, LEAST_PAIR_LABELS)
            else:
                _put(self._tables, feature, text, count, 1)
        self._settle()

    def _settle(self) -> None:
        words = self.count("total", "words")
        self._balance = sqrt((words.abusive_mass + 20000) / (words.fine_mass + 20000))
        rarer = min(self.count("total", "labels")[:2])
        self._emphasis = EMPHASIS * (rarer + 2) / (rarer + 100)
        self._followers: dict[str, Mapping[str, float]] = {}

    def verify(self) -> None:
        words = self._tables.get("word", {}).values()
        if Count(*map(sum, zip(*words, strict=True))) != self.count("total", "words"):
            raise DamagedCountsError

    def count(self, feature: str, text: str) -> Count:
        if feature == "pair":
            first, _, second = text.partition(" ")
            return self._pairs.get(first, {}).get(second, _NONE)
        return self._tables.get(feature, {}).get(text, _NONE)

    def commonest(self, limit: int) -> list[tuple[str, Count]]:
        """That many of the words in most labels, and as many pairs."""
        pairs = (
            (f"{first} {second}", count)
            for first, followers in self._pairs.items()
            for second, count in followers.items()
        )
        return [
            item
            for items in (self._tables.get("word", {}).items(), pairs)
            for item in heapq.nlargest(limit, items, lambda each: each[1].abusive + each[1].fine)
        ]

    def word(self, word: str) -> float:
        """Of the word and its n-grams."""
        if not (spelt := self._tables.get("gram", {})) and "word" not in self._tables:
            return 0.0
        own, parts = self.count("word", word), grams(word)
        counts = filter(None, (own, *map(spelt.get, parts)))
        total = sum(self._weight(count, SMOOTHING) for count in counts) / sqrt(1 + len(parts))
        total = max(min(total, 0.7 * sqrt(1 + own.abusive)), -2)
        return max(total, COINED_WEIGHT) if self._is_coined_insult("word", word) else total

    def followers(self, word: str) -> Mapping[str, float]:
        """The weight of each pair that starts with the word, by its second."""
        if word not in self._pairs:
            return {}
        if word not in self._followers:
            pairs = self._pairs[word].items()
            self._followers[word] = {after: self._pair(f"{word} {after}", c) for after, c in pairs}
        return self._followers[word]

    def _pair(self, text: str, count: Count) -> float:
        if self._is_coined_insult("pair", text):
            return COINED_WEIGHT
        return self._weight(count, PAIR_SMOOTHING)

    def _weight(self, count: Count, smoothing: float) -> float:
        abusive, fine = count.abusive_mass / self._balance, count.fine_mass * self._balance
        ratio = log((abusive + smoothing * FULL_MASS) / (fine + smoothing * FULL_MASS))
        return self._emphasis * ratio * abs(ratio)

    def _is_coined_insult(self, feature: str, text: str) -> bool:
        missed = self.count("missed", text).abusive
        return missed >= LESSON_LABELS and missed >= LESSON_LABELS * (
            1 + self.count(feature, text).fine
        )

    def is_cleared(self, feature: str, text: str) -> bool:
        """Whether enough fine labels hold this pair or coined word, and no abusive one."""
        count = self.count(feature, text)
        if count.abusive or count.fine < LESSON_LABELS:
            return False
        return feature == "pair" or is_coined(self._starter, text)

    def kind_scores(self, words: Iterable[str]) -> Mapping[str, float]:
        """For each harm, how much likelier its labels make these words than ordinary text does."""
        scores: dict[str, float] = dict.fromkeys(HARMS, 0.0)
        for word in set(words):
            counts = [self.count(kind, word).abusive for kind in HARMS]
            if not any(counts):
                continue
            chance = min(max(10 ** (self._starter.frequency(word) - 8), 0.001), 1)
            for kind, count in zip(HARMS, counts, strict=True):
                labels = self.count("total", kind).abusive
                scores[kind] += KIND_EMPHASIS * log((count / chance + 20) / (labels + 20))
        return scores

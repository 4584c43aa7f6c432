"""A server's labels as arrays, and the cache that makes them quick to build again."""

import heapq
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from bayeliff.model.classifier import Classifier
from bayeliff.model.incidence import Incidence, Vector, pack, tally
from bayeliff.text import features
from bayeliff.text.features import Ids

# Sorting more keys than this in one call would hold the GIL for too long.
KEYS_A_SORT = 20_000
# Past this many pairs, or n-grams, those seen only once or twice are left out.
MOST_FEATURES = 250_000
ALWAYS_KEPT = 3

_SUMMARY = struct.Struct("3d")  # the starter's log-odds, the scale, and the number of words


def in_order(keys: Iterable[str]) -> Iterator[str]:
    remaining = iter(keys)
    return heapq.merge(*iter(lambda: sorted(islice(remaining, KEYS_A_SORT)), []))


class Spellings:
    """The n-grams of the words among `ids`. Summing them once a word, not once a use, is cheap."""

    def __init__(self, ids: Ids, grams: Mapping[int, bytes]) -> None:
        self._words = np.flatnonzero(features.is_word(ids))
        self._held = len(ids)
        rows = [grams[int(word)] for word in ids[self._words]]
        gram_ids = _common(rows)
        self._grams = Incidence(rows, gram_ids)
        self.ids = np.concatenate([ids, gram_ids])

    def fold(self, by_feature: Vector) -> Vector:
        """Add each word's n-grams to the word."""
        folded = by_feature[: self._held].copy()
        folded[self._words] += self._grams.row_sums(by_feature[self._held :])
        return folded

    def spread(self, by_held: Vector) -> Vector:
        """Give each n-gram the sum of the words that hold it."""
        return np.concatenate([by_held, self._grams.column_sums(by_held[self._words])])


class Lessons:
    """One row for each label, in the order of their keys, and one column for each of `ids`."""

    def __init__(self, keys: Sequence[str], labels: Mapping[str, bool], cache: "Cache") -> None:
        self.abusive = np.fromiter((labels[key] for key in keys), bool)
        self.signs = np.where(self.abusive, 1.0, -1.0)
        summaries = np.fromiter((_SUMMARY.unpack(cache.summaries[key]) for key in keys), "3f8")
        self.log_odds, self.scales, self.lengths = summaries.T
        rows = [cache.held[key] for key in keys]
        held = _common(rows)
        self._held = Incidence(rows, held)
        self._spellings = Spellings(held, cache.grams)
        self.ids = self._spellings.ids

    def label_sums(self, by_feature: Vector) -> Vector:
        return self._held.row_sums(self._spellings.fold(by_feature))

    def feature_sums(self, by_label: Vector) -> Vector:
        return self._spellings.spread(self._held.column_sums(by_label))


def _common(rows: Sequence[bytes]) -> Ids:
    ids, uses = tally(rows)
    crowded = (least for least in range(1, ALWAYS_KEPT) if np.sum(uses >= least) > MOST_FEATURES)
    return ids[(uses > max(crowded, default=0)) | features.is_word(ids)]


class Cache:
    """The features of the keys last asked for. Nothing is kept of any other text."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self.held: dict[str, bytes] = {}  # every feature but the n-grams
        self.summaries: dict[str, bytes] = {}
        self.grams: dict[int, bytes] = {}  # by word id

    def lessons(self, labels: Mapping[str, bool]) -> Lessons:
        """Sorted by key, so that even the rounding depends only on the set of labels."""
        for key in [key for key in self.held if key not in labels]:
            del self.held[key], self.summaries[key]
        keys = [key for key in in_order(labels) if key]
        for key in keys:
            if key not in self.held:
                self._read(key)
        lessons = Lessons(keys, labels, self)
        words = lessons.ids[features.is_word(lessons.ids)]
        if len(words) < len(self.grams):
            self.grams = {word: self.grams[word] for word in map(int, words)}
        return lessons

    def _read(self, key: str) -> None:
        found, words = self._starter.features(key), key.split(" ")
        for word in words:
            if (word_id := features.word_id(word)) not in self.grams:
                ids = np.array(features.word_feature_ids(word))
                self.grams[word_id] = pack(ids[features.is_gram(ids)])
        ids = np.array(found.ids)
        self.summaries[key] = _SUMMARY.pack(found.log_odds, found.scale, len(words))
        self.held[key] = pack(ids[~features.is_gram(ids)])

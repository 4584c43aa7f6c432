"""Score a message by its worst sentence."""

import math
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayeliff.model.result import Evidence, Result
from bayeliff.text import Lexicon, Word, read_sentences, read_words
from bayeliff.text.features import pair_id, pairs, word_feature_ids

if TYPE_CHECKING:
    from bayeliff.model.layer import Layer

_word_ids = lru_cache(50_000)(word_feature_ids)


class Features(NamedTuple):
    ids: list[int]
    scale: float
    log_odds: float


class Usage(NamedTuple):
    counts: NDArray[np.float64]
    shares: NDArray[np.float64]


class Classifier:
    threshold = 0.5
    version = "0"

    def __init__(self, table: NDArray[np.float64], ids: NDArray[np.int64], prior: float) -> None:
        self._table, self._ids, self._prior = table, ids, prior
        self._weights = dict(zip(ids.tolist(), np.log((table[:, 0] + 3) / (table[:, 1] + 3)).tolist()))
        self._lexicon = Lexicon()
        self._layer: Layer | None = None

    @staticmethod
    @cache
    def starter() -> "Classifier":
        with closing(sqlite3.connect(Path(__file__).with_name("starter.sqlite"))) as db:
            rows = db.execute("SELECT id, abusive, fine, share FROM counts ORDER BY id").fetchall()
            (prior,) = db.execute("SELECT prior FROM about").fetchone()
        return Classifier(np.array([r[1:] for r in rows]), np.array([r[0] for r in rows]), prior)

    def with_layer(self, layer: "Layer") -> "Classifier":
        other = object.__new__(Classifier)
        other.__dict__.update(self.__dict__, _layer=layer)
        return other

    def words(self, text: str) -> list[Word]:
        return read_words(text, self._lexicon)

    def key(self, text: str) -> str:
        return " ".join(word.text for word in self.words(text))

    def features(self, key: str) -> Features:
        groups = self._groups(key.split())
        ids = [i for group in groups for i in group]
        scale = max(len(ids), 1) ** -0.3
        return Features(ids, scale, self._prior + scale * sum(self._weights.get(i, 0.0) for i in ids))

    def usage(self, ids: NDArray[np.int64]) -> Usage:
        at = np.minimum(self._ids.searchsorted(ids), len(self._ids) - 1)
        rows = self._table[at] * (self._ids[at] == ids)[:, None]
        return Usage(rows[:, 0] + rows[:, 1], rows[:, 2])

    def _groups(self, words: Sequence[str]) -> list[list[int]]:
        groups, seen = [], set()
        if not words:
            return []
        for word, pair in zip([*words, ""], pairs(words)):
            group = [] if word in seen or not word else list(_word_ids(word))
            group += [] if pair in seen else [pair_id(*pair)]
            seen |= {word, pair}
            groups.append(group)
        last = groups.pop()
        groups[-1] += last
        return groups

    def _sum(self, ids: list[int]) -> float:
        total = sum(self._weights.get(i, 0.0) for i in ids)
        if self._layer is not None and len(self._layer.ids) and ids:
            at = np.minimum(self._layer.ids.searchsorted(ids), len(self._layer.ids) - 1)
            total += float(self._layer.weights[at][self._layer.ids[at] == ids].sum())
        return total

    def classify(self, text: str) -> Result:
        sentences = read_sentences(text, self._lexicon)
        best, evidence, span = None, [], (0, 0)
        for words in sentences:
            groups = self._groups([word.text for word in words])
            scale = sum(map(len, groups)) ** -0.3
            found = [Evidence(*word, scale * self._sum(ids)) for word, ids in zip(words, groups)]
            total = sum(e.weight for e in found)
            if best is None or total > best:
                best, evidence, span = total, found, (words[0].start, words[-1].end)
        log_odds = self._prior + (best or 0.0)
        p = 0.5 + 0.5 * math.tanh(log_odds / 2)
        key = " ".join(word.text for words in sentences for word in words)
        evidence.sort(key=lambda e: -e.weight)
        return Result(p, log_odds, p >= 0.5, key, evidence, self._prior, span)

"""What labels add to a server's counts.

A label's rows depend only on its text, its verdict and the starter. So order cannot matter, undo
is a subtraction, and a label costs the same at any size.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, compress, count, islice, pairwise, repeat
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeliff.model.classifier import Classifier
from bayeliff.text.characters import FIRST_SYLLABLE

VERSION = 5  # raise it whenever the same labels would give other rows

# docs/learning.md states the formula that these belong to.
KNOWN_SHARE = 0.25  # abuse that the starter flags needs no new culprit, such as its victim's name
PART_SHARE = 0.2  # a pair or a run of letters repeats much of what its words say
HALVING_ZIPF = 5.3  # a word this common has half the mass

# Masses are whole numbers: a label's length and a word's rarity each give a percentage.
PERCENT = 100
FULL_MASS = PERCENT * PERCENT
LISTED_ZIPF = 3.0  # once in a million words; the starter has no frequency for a rarer one
ROWS_AT_ONCE = 5000
LABELS_AT_ONCE = 250  # more would keep the garbage collector busy
ALL = "all"  # the one text of the totals: "labels", "words" and "checksum"

Pair = tuple[str, str]
Term = str | Pair  # a pair is stored with a tab between its tokens
Taught = tuple[str, bool, str | None]  # a label's text, whether it is abusive, and its kind
# Feature and text; how many abusive and fine labels hold it; and those labels' masses.
CountRow = tuple[str, str, int, int, int, int]
_Numbers = NDArray[np.int64]  # those four, in rows

_RUN = re.compile(r"(?=(.\S\S.))")


def pairs(tokens: Sequence[str]) -> Iterator[Pair]:
    """Each token with the one before it. A sentence starts and ends with an empty one."""
    return pairwise(["", *tokens])


def letter_runs(words: Iterable[str]) -> list[str]:
    """Each word's runs of four characters, with a space for its ends: " abc" and "abc "."""
    return _RUN.findall(f" {' '.join(words)} ")


def rarity(starter: Classifier, word: str) -> float:
    """From 0 to 1. Nobody labels everyday chat, so a common word's labels must count for less."""
    return 1 / (1 + sqrt(10 ** (starter.frequency(word) - HALVING_ZIPF)))


def is_syllables(pair: Pair) -> bool:
    """Whether it is two Chinese, Japanese or Korean characters, which may well be one word."""
    return len(pair[0]) == len(pair[1]) == 1 and min(pair) >= FIRST_SYLLABLE


def is_coined(starter: Classifier, term: Term) -> bool:
    """Whether it is a word that no language uses much."""
    if not isinstance(term, str):
        return is_syllables(term) and starter.frequency(" ".join(term)) < LISTED_ZIPF
    unknown = len(term) > 1 and term.isalpha() and not starter.knows(term)
    return unknown and starter.frequency(term) < LISTED_ZIPF


class _Tally:
    """The four numbers of each text of one feature."""

    def __init__(self) -> None:
        self.places: defaultdict[Any, int] = defaultdict(count().__next__)
        self.sums: _Numbers = np.zeros((0, 4), np.int64)

    def add(self, held: Sequence[Collection[Term]], numbers: _Numbers) -> None:
        """Add each row of `numbers` to every text that the same item of `held` has."""
        places = np.fromiter(map(self.places.__getitem__, chain.from_iterable(held)), np.intp)
        sizes = np.fromiter(map(len, held), np.intp)
        self.sums.resize((len(self.places), 4), refcheck=False)
        for column in range(4):
            np.add.at(self.sums[:, column], places, numbers[:, column].repeat(sizes))

    def weighed(self, shares: ArrayLike) -> _Numbers:
        """The sums, with each text's masses multiplied by its share."""
        percent = np.rint(np.multiply(shares, PERCENT)).astype(np.int64).reshape(-1, 1)
        return np.hstack([self.sums[:, :2], self.sums[:, 2:] * percent])

    def rows(self, feature: str, sums: _Numbers) -> Iterator[CountRow]:
        texts = [term if isinstance(term, str) else "\t".join(term) for term in self.places]
        order = sorted(range(len(texts)), key=texts.__getitem__)
        for start in range(0, len(order), ROWS_AT_ONCE):
            places = order[start : start + ROWS_AT_ONCE]
            piece, numbers = map(texts.__getitem__, places), sums[places]
            rows = zip(repeat(feature), piece, *numbers.T.tolist())
            yield from compress(rows, np.count_nonzero(numbers, axis=1).tolist())


class Counts:
    """The sum of some labels' rows, less those of others."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self._tallies: defaultdict[str, _Tally] = defaultdict(_Tally)

    def add(self, labels: Iterable[Taught], sign: int = 1) -> None:
        remaining = iter(labels)
        while batch := list(islice(remaining, LABELS_AT_ONCE)):
            self._add(batch, sign)

    def _add(self, labels: list[Taught], sign: int) -> None:
        held: defaultdict[str, list[Collection[Term]]] = defaultdict(list)
        holders: defaultdict[str, list[int]] = defaultdict(list)
        numbers: list[tuple[int, int, int, int]] = []
        for text, abusive, kind in labels:
            features, share = self._features(text, abusive, kind)
            if not (size := len(features["word"])):
                continue
            for feature, texts in features.items():
                held[feature].append(texts)
                holders[feature].append(len(numbers))
            # In a longer text, each word is less likely to be the reason for the verdict.
            mass = round(PERCENT * share / sqrt(size))
            numbers.append((1, 0, mass, 0) if abusive else (0, 1, 0, mass))
        signed = sign * np.array(numbers)
        for feature, items in held.items():
            self._tallies[feature].add(items, signed[holders[feature]])

    def _features(
        self, text: str, abusive: bool, kind: str | None
    ) -> tuple[dict[str, Collection[Term]], float]:
        """What a label holds, and the share of its mass that counts."""
        result = self._starter.classify(text) if abusive else None
        tokens = result.tokens if result else self._starter.tokens(text)
        words, paired = set(filter(None, tokens)), set(pairs(tokens))
        features: dict[str, Collection[Term]] = {"word": words, "pair": paired, "labels": [ALL]}
        if result is None:
            return features, 1
        terms = [*words, *(() if text.isascii() else filter(is_syllables, paired))]
        if kind and kind != "insult":
            features[kind] = terms
        if result.flagged:
            return features, KNOWN_SHARE
        return features | {"missed": terms}, 1

    def rows(self) -> Iterator[CountRow]:
        """Those that are not zero, in the order of the database, which then writes faster."""
        # What depends on a word alone is worked out here, once for all its uses.
        tallies = defaultdict(_Tally, self._tallies)
        words = tallies["word"]
        masses = words.weighed([rarity(self._starter, word) for word in words.places])
        tallies["letters"].add([letter_runs([word]) for word in words.places], masses)
        tallies["words"].add([[ALL]], masses.sum(axis=0, keepdims=True))
        weighed = {"word": masses, "pair": tallies["pair"].weighed(PART_SHARE)}
        # Pairs are left out of the checksum, since the rare ones are never loaded.
        checked = [weighed.get(x, tally.sums).sum(0) for x, tally in tallies.items() if x != "pair"]
        tallies["checksum"].add([[ALL]], np.sum(checked, axis=0, keepdims=True))
        for feature, tally in sorted(tallies.items()):
            yield from tally.rows(feature, weighed.get(feature, tally.sums))

"""What labels add to a server's counts.

A label's rows depend only on its text, its verdict and the starter. So order cannot matter, undo
is a subtraction, and a label costs the same at any size.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, repeat
from math import sqrt

import numpy as np
from numpy.typing import NDArray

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
# A term is counted as one number: its token's id, and then for a pair the next token's plus 1.
# A label's place in its batch goes above both, so that one sort drops every repeat.
ID_BITS = 26
LABELS_AT_ONCE = 2**10
FEWEST_MERGED = 20_000
ALL = "all"  # the one text of the totals: "labels", "words" and "checksum"

Pair = tuple[str, str]
Term = str | Pair  # a pair is stored with a tab between its tokens
Taught = tuple[str, bool, str | None]  # a label's text, whether it is abusive, and its kind
# Feature and text; how many abusive and fine labels hold it; and those labels' masses.
CountRow = tuple[str, str, int, int, int, int]
# A label's tokens and verdict, whether the starter flags its abuse, and its kind.
_Read = tuple[list[str], bool, bool, str]
_Integers = NDArray[np.int64]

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


class _Ids(dict[str, int]):
    """Numbers each text as it is first met. A syllable's number is odd."""

    def __missing__(self, text: str) -> int:
        number = self[text] = 2 * len(self) + is_syllables((text, text))
        return number

    def of(self, lists: Sequence[Sequence[str]]) -> tuple[_Integers, _Integers]:
        """Every text's id, in order, and the place of its list."""
        ids = np.fromiter(map(self.__getitem__, chain.from_iterable(lists)), np.int64)
        return ids, np.arange(len(lists)).repeat(list(map(len, lists)))


class _Tally:
    """The four numbers of each term of one feature."""

    def __init__(self) -> None:
        self._parts = [(np.zeros(0, np.int64), np.zeros((0, 4), np.int64))]

    def add(self, terms: _Integers, numbers: _Integers) -> None:
        self._parts.append((terms, numbers))
        merged, *waiting = (len(terms) for terms, _ in self._parts)
        if sum(waiting) > max(merged // 4, FEWEST_MERGED):
            self.merged()

    def merged(self) -> tuple[_Integers, _Integers]:
        """Each term once, and its sums."""
        distinct = _distinct(np.concatenate([terms for terms, _ in self._parts]))
        sums = np.zeros((len(distinct), 4), np.int64)
        for terms, numbers in self._parts:
            places = distinct.searchsorted(terms)
            for column in range(4):
                np.add.at(sums[:, column], places, numbers[:, column])
        self._parts = [(distinct, sums)]
        return distinct, sums


class Counts:
    """The sum of some labels' rows, less those of others."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self._ids = _Ids({"": 0, ALL: 2})
        self._total = np.array([self._ids[ALL] << ID_BITS])
        self._tallies: defaultdict[str, _Tally] = defaultdict(_Tally)

    def add(self, labels: Iterable[Taught], sign: int = 1) -> None:
        read = (each for label in labels if (each := self._read(*label))[0])
        while batch := list(islice(read, LABELS_AT_ONCE)):
            self._add(batch, sign)

    def _read(self, text: str, abusive: bool, kind: str | None) -> _Read:
        if not abusive:
            return self._starter.tokens(text), False, False, ""
        result = self._starter.classify(text)
        return result.tokens, True, result.flagged, kind or ""

    def _add(self, batch: list[_Read], sign: int) -> None:
        tokens, *facts = zip(*batch, strict=True)
        abusive, known, kinds = map(np.array, facts)
        ids, labels = self._ids.of(tokens)
        before = np.roll(ids, 1)  # every label ends with an empty token
        held = np.stack([ids << ID_BITS, before << ID_BITS | ids + 1]) | labels << 2 * ID_BITS
        labels, terms = np.divmod(_distinct(held), 1 << 2 * ID_BITS)
        first, second = np.divmod(terms, 1 << ID_BITS)
        is_pair, is_word = second > 0, (second == 0) & (first > 0)
        may_be_word = is_word | is_pair & (first % 2 == 1) & (second % 2 == 0)  # two syllables
        # In a longer text, each word is less likely to be the reason for the verdict.
        share = np.where(known, KNOWN_SHARE, 1) / np.sqrt(np.bincount(labels[is_word]))
        verdicts = sign * np.stack([abusive, ~abusive], axis=1).astype(np.int64)
        numbers = _weighed(np.tile(verdicts, 2), share)
        chosen = {"word": is_word, "pair": is_pair}
        chosen["missed"] = may_be_word & (abusive & ~known)[labels]
        for kind in set(kinds.tolist()) - {"", "insult"}:
            chosen[kind] = may_be_word & (kinds == kind)[labels]
        for feature, mask in chosen.items():
            self._tallies[feature].add(terms[mask], numbers[labels[mask]])
        self._tallies["labels"].add(self._total, numbers.sum(axis=0, keepdims=True))

    def rows(self) -> Iterator[CountRow]:
        """Those that are not zero, in the order of the database, which then writes faster."""
        tables = self._tables()
        texts = np.array(list(self._ids), object)
        ranks = texts.argsort().argsort()
        for feature, (terms, sums) in sorted(tables.items()):
            first, second = np.divmod(terms, 1 << ID_BITS)
            first, second = first // 2, (second - 1) // 2  # places in `texts`, or -1 for none
            order = np.lexsort((np.where(second < 0, -1, ranks[second]), ranks[first]))
            order = order[sums[order].any(axis=1)]
            for start in range(0, len(order), ROWS_AT_ONCE):
                at = order[start : start + ROWS_AT_ONCE]
                names = texts[first[at]] + np.where(second[at] < 0, "", "\t" + texts[second[at]])
                yield from zip(repeat(feature), names, *sums[at].T.tolist())

    def _tables(self) -> dict[str, tuple[_Integers, _Integers]]:
        """What depends on a word alone is worked out here, once for all its uses."""
        if not self._tallies:
            return {}
        tables = {feature: tally.merged() for feature, tally in self._tallies.items()}
        (terms, sums), texts, letters = tables["word"], list(self._ids), _Tally()
        words = [texts[place] for place in (terms >> ID_BITS + 1).tolist()]
        masses = _weighed(sums, np.array([rarity(self._starter, word) for word in words]))
        for start in range(0, len(words), ROWS_AT_ONCE):
            piece = slice(start, start + ROWS_AT_ONCE)
            runs, places = self._ids.of([letter_runs([word]) for word in words[piece]])
            letters.add(runs << ID_BITS, masses[piece][places])
        tables |= {"word": (terms, masses), "letters": letters.merged()}
        tables["words"] = self._total, masses.sum(axis=0, keepdims=True)
        # Pairs are left out of the checksum, since the rare ones are never loaded.
        paired, sums = tables.pop("pair")
        checksum = sum(each.sum(axis=0, keepdims=True) for _, each in tables.values())
        tables["checksum"] = self._total, np.array(checksum)
        return tables | {"pair": (paired, _weighed(sums, np.array([PART_SHARE])))}


def _distinct(values: _Integers) -> _Integers:
    """In order. `np.unique` builds a hash table first, which takes more time and memory."""
    ordered = np.sort(values, axis=None)
    return ordered.compress(np.diff(ordered, prepend=-1))


def _weighed(numbers: _Integers, shares: NDArray[np.float64]) -> _Integers:
    """With each row's masses multiplied by its share, in percent."""
    percent = np.rint(PERCENT * shares).astype(np.int64)[:, None]
    return np.hstack([numbers[:, :2], numbers[:, 2:] * percent])

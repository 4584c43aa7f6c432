"""The vocabulary that repairs rely on. The starter's build makes it from labelled text."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf, log
from typing import Self

import msgspec

from bayeliff.text.languages import Frequencies

COMMON_WORDS = 12_000
GUESSABLE_WORDS = 2_500
ONE_LETTER_WORDS = frozenset("aiury")
# A short part must be an everyday word, or any run of letters could be cut into scraps.
MAX_SURPRISE_BY_LENGTH = {1: 0.0, 2: 8.5, 3: 10.5}


class WordIndex:
    """Finds the first word of a list that fits a pattern, by one bit set a letter and place."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words: dict[int, list[str]] = defaultdict(list)
        self._bits: dict[tuple[int, int, str], int] = defaultdict(int)
        for word in words:
            peers = self._words[len(word)]
            for place, letter in enumerate(word):
                self._bits[len(word), place, letter] |= 1 << len(peers)
            peers.append(word)

    def first(self, pattern: Sequence[str]) -> str | None:
        """Each item of the pattern holds the letters allowed there; an empty one allows any."""
        size, fitting = len(pattern), -1
        for place, letters in enumerate(pattern):
            if letters:
                fitting &= sum(self._bits.get((size, place, letter), 0) for letter in letters)
                if not fitting:
                    return None
        return self._words[size][(fitting & -fitting).bit_length() - 1] if fitting > 0 else None


class Lexicon:
    """Known words, and the rude ones worth repairing toward. Empty, it repairs nothing."""

    def __init__(
        self,
        counts: dict[str, int] | None = None,
        rude: Iterable[str] = (),
        slips: dict[str, str] | None = None,
        pairs: dict[str, int] | None = None,
        marked: Iterable[str] = (),
        frequencies: Frequencies | None = None,
    ) -> None:
        self.counts = counts or {}  # known word -> messages that hold it, commonest first
        self.rude = dict.fromkeys(rude)  # an ordered set, mildest first
        self.slips = slips or {}  # misspelling -> hostile word
        self.pairs = pairs or {}  # two words often side by side, run together -> where to cut
        self.marked = frozenset(marked)  # innocent words that only accents tell from rude ones
        self.frequencies = frequencies or Frequencies()

    @cached_property
    def common(self) -> dict[str, float]:
        """Each common or rude word's surprise, -log(share)."""
        total = sum(self.counts.values())
        words = [*list(self.counts)[:COMMON_WORDS], *self.rude]
        return {word: log(total / self.counts[word]) for word in words}

    @cached_property
    def parts(self) -> dict[str, float]:
        """The common words that a run of letters may be cut into."""
        return {
            word: surprise
            for word, surprise in self.common.items()
            if surprise <= MAX_SURPRISE_BY_LENGTH.get(len(word), inf)
            or word in self.rude
            or word in ONE_LETTER_WORDS
        }

    @cached_property
    def beginnings(self) -> dict[str, float]:
        """The same, and with infinite surprise, whatever only begins one of them."""
        return {word[:end]: inf for word in self.parts for end in range(1, len(word))} | self.parts

    @cached_property
    def rude_index(self) -> WordIndex:
        return WordIndex(self.rude)

    @cached_property
    def common_index(self) -> WordIndex:
        return WordIndex(list(self.counts)[:GUESSABLE_WORDS])

    def preload(self) -> None:
        """Build every index now, so that no later message waits for one."""
        _ = self.beginnings, self.rude_index, self.common_index

    def to_bytes(self) -> bytes:
        fields = [self.counts, list(self.rude), self.slips, self.pairs, sorted(self.marked)]
        return msgspec.json.encode(fields)

    @classmethod
    def from_bytes(cls, data: bytes, frequencies: Frequencies | None = None) -> Self:
        counts, rude, slips, pairs, marked = msgspec.json.decode(data)
        # Interned, so that each word is in memory once, whichever tables hold it.
        counts = dict(zip(map(sys.intern, counts), counts.values(), strict=True))
        slips = dict(zip(slips, map(sys.intern, slips.values()), strict=True))
        return cls(counts, rude, slips, pairs, marked, frequencies)

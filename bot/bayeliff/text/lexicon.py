"""The vocabulary that repairs rely on. The starter's build makes it from labelled text."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf, log

import msgspec

from bayeliff.text.languages import Frequencies

COMMON_WORDS = 12_000
GUESSABLE_WORDS = 2_500
ONE_LETTER_WORDS = frozenset("aiury")
# A short part must be an everyday word, or any run of letters could be cut into scraps.
MAX_SURPRISAL_BY_LENGTH = {1: 0.0, 2: 8.5, 3: 10.5}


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


class Lexicon(msgspec.Struct, dict=True):
    """Known words, and the rude ones worth repairing toward. Empty, it repairs nothing."""

    counts: dict[str, int] = {}  # known word -> messages that hold it, commonest first
    rude: dict[str, None] = {}  # an ordered set, mildest first
    typos: dict[str, str] = {}  # misspelling -> hostile word
    pairs: dict[str, int] = {}  # two words often side by side, run together -> where to cut
    marked: frozenset[str] = frozenset()  # would be other words without accents or an apostrophe
    frequencies: Frequencies = msgspec.field(default_factory=Frequencies)

    def __post_init__(self) -> None:
        """Interned, each word is in memory once, whichever tables hold it."""
        self.counts = dict(zip(map(sys.intern, self.counts), self.counts.values(), strict=True))
        self.typos = dict(zip(self.typos, map(sys.intern, self.typos.values()), strict=True))

    @cached_property
    def common(self) -> dict[str, float]:
        """Each common or rude word's surprisal, -log(share)."""
        total = sum(self.counts.values())
        words = [*list(self.counts)[:COMMON_WORDS], *self.rude]
        return {word: log(total / self.counts[word]) for word in words}

    @cached_property
    def parts(self) -> dict[str, float]:
        """The common words that a run of letters may be cut into."""
        return {
            word: surprisal
            for word, surprisal in self.common.items()
            if surprisal <= MAX_SURPRISAL_BY_LENGTH.get(len(word), inf)
            or word in self.rude
            or word in ONE_LETTER_WORDS
        }

    @cached_property
    def beginnings(self) -> dict[str, float]:
        """The same, and with infinite surprisal, whatever only begins one of them."""
        return {word[:end]: inf for word in self.parts for end in range(1, len(word))} | self.parts

    @cached_property
    def index(self) -> WordIndex:
        """What signs and masks may stand for: a rude word, or else one of the commonest."""
        return WordIndex([*self.rude, *list(self.counts)[:GUESSABLE_WORDS]])

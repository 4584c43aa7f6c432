"""How common a word is in each of some forty languages, and so which of them a message is in."""

import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise

import msgspec

from bayeliff.text.characters import FIRST_SYLLABLE, script_of

ENGLISH = "en"

# Frequencies are in tenths of the Zipf scale: 30 is once in a million words, 60 once in 1,000.
UNLISTED = 20
HEAD_START = 20  # English starts 100 times as likely as any other language
PRIORS = " "  # listed as a word: each language's start
BORROWED_LEAD = 6  # a word is borrowed from a language that uses it this much more
MOST_READINGS = 4
EVERYDAY = 30  # English words of this level suggest no other language
# The foreignness of a word that by itself has a message read in its language.
FOREIGN = 10**7

# A word's levels: for each language, how far its frequency is above that of an unlisted word.
Levels = bytes | bytearray

_BUCKET_SHIFT = 20
_MOST_VOTES = 1000  # words, whose levels fit in 16 bits


def word_hash(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "surrogatepass"))


class Frequencies(msgspec.Struct, dict=True):
    """Sorted by the words' hashes, since a dict of a million words would take 100 MB.

    The last "language" has the words that are rude in one language and ordinary in none.
    """

    languages: list[str] = []
    hashes: bytes = b""  # 32 bits for each entry
    numbers: bytes = b""  # the place of its language
    values: bytes = b""

    def __post_init__(self) -> None:
        self._hashes = memoryview(self.hashes).cast("I")
        # Where each range of hashes lies, so that a search stays within a few lines of memory.
        cuts = [bisect_left(self._hashes, low) for low in range(0, 2**32 + 1, 2**_BUCKET_SHIFT)]
        self._buckets = list(pairwise(cuts))
        self._unlisted = bytes(len(self.languages))
        self._priors, self._of_script = self.levels(PRIORS), cache(self.levels)

    def levels(self, word: str) -> Levels:
        code, hashes = word_hash(word), self._hashes
        start, end = self._buckets[code >> _BUCKET_SHIFT]
        start = bisect_left(hashes, code, start, end)
        if start == end or hashes[start] != code:
            return self._unlisted
        levels = bytearray(self._unlisted)
        if (last := start + len(levels) - 1) < end and hashes[last] == code:
            return self.values[start : last + 1]
        while start < end and hashes[start] == code:
            levels[self.numbers[start]] = self.values[start]
            start += 1
        return levels

    def is_foreign(self, word: str) -> bool:
        """Whether another language uses the word more than English, the first, does."""
        levels = self.levels(word)
        return levels is not self._unlisted and max(levels) > levels[0]

    def foreignness(self, word: str) -> int:
        """The most that a word can favour another language over English."""
        if not word.isascii():
            return FOREIGN * word[0].isalpha()
        if (levels := self.levels(word)) is self._unlisted:
            return 0
        lead = FOREIGN if levels[-1] else max(levels[1:]) - levels[0]
        return min(lead, 0) if levels[0] >= EVERYDAY else lead

    def readings(
        self, words: Sequence[str], foreign: Iterable[str], covered: Collection[str]
    ) -> tuple[str, dict[str, list[bool] | None]]:
        """The likeliest language, by naive Bayes, and the languages to score the words in.

        Chat mixes languages, so English and those of the `foreign` words are among them, each with
        a mask of the words that are borrowed from it.
        """
        codes, known = self.languages, {word: self._levels_or_script(word) for word in {*words}}
        levels = list(map(known.__getitem__, words))
        main = self._likeliest(levels)
        readings: dict[str, list[bool] | None] = {main: None} if main in covered else {}
        homes = {bytes(known[word]) for word in foreign} - {self._unlisted}
        for number in sorted({0, *(each.index(max(each)) for each in homes)}):
            if codes[number] != main and codes[number] in covered and len(readings) < MOST_READINGS:
                own = codes.index(main)
                leads = [each[number] - each[own] for each in levels]
                if max(leads) >= BORROWED_LEAD:
                    readings[codes[number]] = _borrowed(leads)
        return main, readings or {ENGLISH: [False] * len(words)}

    def _likeliest(self, levels: list[Levels]) -> str:
        """With 16 bits for each language, one addition counts a word's votes for them all."""
        votes, wide = 0, bytearray(2 * len(self.languages))
        for wide[::2] in [self._priors, *levels[:_MOST_VOTES]]:
            votes += int.from_bytes(wide, "little")
        totals = memoryview(votes.to_bytes(len(wide), "little")).cast("H").tolist()
        return self.languages[totals.index(max(totals))]

    def _levels_or_script(self, word: str) -> Levels:
        """Scripts are listed as words. For Chinese, Japanese and Korean, they say all."""
        if word < FIRST_SYLLABLE and (levels := self.levels(word)) is not self._unlisted:
            return levels
        return self._of_script(script_of(word[:1]))


def _borrowed(leads: Sequence[int]) -> list[bool]:
    """In a French sentence "asshole" is English, and "retard" is not.

    A word that both languages use counts as borrowed when it stands beside one that is.
    """
    sure = [False, *[lead >= BORROWED_LEAD for lead in leads], False]
    return [
        own or (lead > -BORROWED_LEAD and (before or after))
        for lead, before, own, after in zip(leads, sure, sure[1:], sure[2:], strict=False)
    ]

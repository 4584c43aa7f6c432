"""How common a word is in each of some forty languages, in a few megabytes."""

import json
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Self

# Frequencies are in tenths of the Zipf scale: 30 is once in a million words, 60 once in 1,000.
UNLISTED = 20
ENGLISH = "en"

Uses = dict[str, int]  # a word's frequency in each language that lists it

_BUCKET_SHIFT = 20


def _hash(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "surrogatepass"))


class Frequencies:
    """Sorted by the words' hashes, since a dict of a million words would take 100 MB."""

    def __init__(self, languages: list[str] | None = None, table: bytes | memoryview = b"") -> None:
        self.languages = languages or []
        size, view = len(table) // 6, memoryview(table)
        self._hashes = view[: 4 * size].cast("I")
        self._numbers, self._values = view[4 * size : 5 * size], view[5 * size :]
        # Where each range of hashes lies, so that a search stays within a few lines of memory.
        cuts = [bisect_left(self._hashes, low) for low in range(0, 2**32 + 1, 2**_BUCKET_SHIFT)]
        self._buckets = list(pairwise(cuts))

    @classmethod
    def of(cls, by_language: Mapping[str, Mapping[str, int]]) -> Self:
        rows = sorted(
            (_hash(word), number, value)
            for number, words in enumerate(by_language.values())
            for word, value in words.items()
        )
        hashes, numbers, values = zip(*rows, strict=True) if rows else ((), (), ())
        return cls(list(by_language), array("I", hashes).tobytes() + bytes(numbers) + bytes(values))

    def entries(self, word: str) -> tuple[Sequence[int], Sequence[int]]:
        """The places in `languages` of those that list the word, in order, and its frequencies."""
        code, hashes = _hash(word), self._hashes
        start, end = self._buckets[code >> _BUCKET_SHIFT]
        start = bisect_left(hashes, code, start, end)
        end = bisect_right(hashes, code, start, end)
        return self._numbers[start:end], self._values[start:end]

    def uses(self, word: str) -> Uses:
        numbers, values = self.entries(word)
        return dict(zip(map(self.languages.__getitem__, numbers), values, strict=True))

    def is_foreign(self, word: str) -> bool:
        """Whether another language uses the word more than English does."""
        uses = self.uses(word)
        return max(uses.values(), default=0) > uses.get(ENGLISH, UNLISTED)

    def to_bytes(self) -> bytes:
        names = json.dumps(self.languages).encode()
        return b"".join([names, b"\n", self._hashes.tobytes(), self._numbers, self._values])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        cut = data.index(b"\n")
        return cls(json.loads(data[:cut]), memoryview(data)[cut + 1 :])

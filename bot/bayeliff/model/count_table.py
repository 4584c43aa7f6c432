"""A server's counts in memory."""

import heapq
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from bayeliff.model.counts import CountRow

# Most pairs occur in one label only. They tell nothing, and would take most of the memory.
LEAST_PAIR_LABELS = 2


class Count(NamedTuple):
    """How many labels hold a feature, and their mass."""

    abusive: int = 0
    fine: int = 0
    abusive_mass: int = 0
    fine_mass: int = 0


class DamagedCountsError(Exception):
    """No labels could have made these rows."""


_Tables = dict[str, dict[str, Count]]
_NONE = Count()


@lru_cache(2**14)  # most rows are alike, and then share one object
def _count(*numbers: int) -> Count:
    if not all(type(number) is int and number >= 0 for number in numbers):
        raise DamagedCountsError
    return Count(*numbers)


def _put(tables: _Tables, name: str, text: str, count: Count, least: int) -> None:
    if count.abusive + count.fine >= least:
        tables.setdefault(name, {})[sys.intern(text)] = count
    elif tables.get(name, {}).pop(text, None) and not tables[name]:
        del tables[name]


class CountTable:
    def __init__(self) -> None:
        self.features: _Tables = {}  # by feature, then text
        self.pairs: _Tables = {}  # by the first word, then the second

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CountTable) and (
            (self.features, self.pairs) == (other.features, other.pairs)
        )

    __hash__ = None  # type: ignore[assignment]

    def update(self, rows: Iterable[CountRow]) -> None:
        """Put these rows in place of the old ones."""
        for feature, text, abusive, fine, abusive_mass, fine_mass in rows:
            count = _count(abusive, fine, abusive_mass, fine_mass)
            if feature == "pair":
                first, _, second = text.partition(" ")
                _put(self.pairs, first, second, count, LEAST_PAIR_LABELS)
            else:
                _put(self.features, feature, text, count, 1)

    def verify(self) -> None:
        words = self.features.get("word", {}).values()
        if Count(*map(sum, zip(*words, strict=True))) != self.count("total", "words"):
            raise DamagedCountsError

    def count(self, feature: str, text: str) -> Count:
        if feature == "pair":
            first, _, second = text.partition(" ")
            return self.pairs.get(first, {}).get(second, _NONE)
        return self.features.get(feature, {}).get(text, _NONE)

    def commonest(self, limit: int) -> list[tuple[str, Count]]:
        """That many of the words in most labels, and as many pairs."""
        pairs = (
            (f"{first} {second}", count)
            for first, followers in self.pairs.items()
            for second, count in followers.items()
        )
        return [
            item
            for items in (self.features.get("word", {}).items(), pairs)
            for item in heapq.nlargest(limit, items, lambda each: each[1].abusive + each[1].fine)
        ]

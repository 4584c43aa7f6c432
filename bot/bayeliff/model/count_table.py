"""A server's counts in memory."""

import heapq
import sys
from collections.abc import Iterable
from operator import attrgetter
from typing import Annotated

import msgspec

from bayeliff.model.counts import CountRow

# Most pairs occur in one label only. They tell nothing, and would take most of the memory.
LEAST_PAIR_LABELS = 2
MOST_ALIKE = 10_000

# A feature, some of its texts, and their four columns. As JSON they load much faster than as rows.
Piece = tuple[str, str, str]
_Natural = Annotated[int, msgspec.Meta(ge=0)]


class Count(msgspec.Struct, frozen=True, order=True, array_like=True, gc=False):
    """How many labels hold a feature, and their mass. The garbage collector skips it."""

    abusive: _Natural = 0
    fine: _Natural = 0
    abusive_mass: _Natural = 0
    fine_mass: _Natural = 0


class DamagedCountsError(Exception):
    """No labels could have made these rows."""


_Tables = dict[str, dict[str, Count]]
_NONE = Count()
# Most rows are alike, on every server, and then share one object.
_alike: dict[Count, Count] = {}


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
        for feature, text, *numbers in rows:
            try:
                count = msgspec.convert(numbers, Count)
            except msgspec.ValidationError as error:
                raise DamagedCountsError from error
            if feature == "pair":
                first, _, second = text.partition(" ")
                _put(self.pairs, first, second, count, LEAST_PAIR_LABELS)
            else:
                _put(self.features, feature, text, count, 1)

    def load(self, piece: Piece) -> None:
        """Take in stored rows that it does not hold yet."""
        feature, texts, numbers = piece
        names = msgspec.json.decode(texts, type=list[str])
        try:
            decoded = list(map(Count, *msgspec.json.decode(numbers, type=list[list[_Natural]])))
        except msgspec.DecodeError as error:
            raise DamagedCountsError from error
        if len(_alike) > MOST_ALIKE:
            _alike.clear()
        counts = map(_alike.setdefault, decoded, decoded)
        if feature != "pair":
            table = self.features.setdefault(feature, {})
            table.update(zip(map(sys.intern, names), counts, strict=True))
            return
        for name, count in zip(names, counts, strict=True):
            first, _, second = name.partition(" ")
            self.pairs.setdefault(first, {})[sys.intern(second)] = count

    def verify(self) -> None:
        words, total = self.features.get("word", {}).values(), self.count("total", "words")
        for name in Count.__struct_fields__:
            if sum(map(attrgetter(name), words)) != getattr(total, name):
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

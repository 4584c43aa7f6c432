"""What labels add to a server's counts.

A label's rows depend only on its text, its verdict and the starter. So order cannot matter, undo
is a subtraction, and a label costs the same at any size.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from math import sqrt

from bayeliff.model.classifier import Classifier
from bayeliff.model.scoring import LEAST_SUSPECT
from bayeliff.text.characters import FIRST_SYLLABLE
from bayeliff.text.features import EDGE, grams
from bayeliff.text.shapes import may_have_shapes, shapes

VERSION = 2  # raise it whenever the same labels would give other rows

# The mass of a one-word label. In a longer one each word is less likely to be the reason.
FULL_MASS = 1000
COMMON_ZIPF = 3.0  # once in a million words

Taught = tuple[str, bool, str | None]  # a label's text, whether it is abusive, and its kind
# Feature and text; how many abusive and fine labels hold it; and those labels' masses.
CountRow = tuple[str, str, int, int, int, int]


def is_syllables(term: str) -> bool:
    """Whether it is two Chinese, Japanese or Korean characters, which may well be one word."""
    return len(term) == 3 and term[1] == " " and min(term[0], term[2]) >= FIRST_SYLLABLE


def is_coined(starter: Classifier, term: str) -> bool:
    """Whether it is a word that no language uses much."""
    if not (is_syllables(term) or (len(term) > 1 and term.isalpha())):
        return False
    return not starter.knows(term) and starter.frequency(term) < COMMON_ZIPF


class Counts:
    """The sum of some labels' rows, less those of others."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self._rows: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def add(self, labels: Iterable[Taught], sign: int = 1) -> None:
        for text, abusive, kind in labels:
            run = [EDGE]
            for sentence in self._starter.sentences(text):
                run += *sentence, EDGE
            if len(run) == 1:
                continue
            words, pairs = set(filter(None, run)), set(map(" ".join, pairwise(run)))
            held: dict[str, Iterable[str]] = {"word": words, "pair": pairs, "total": ["labels"]}
            if may_have_shapes(text):
                held["shape"] = [shape.name for shape in shapes(text)]
            if abusive:
                held |= self._of_abuse(text, kind, words, pairs)
            row = _row(sign, abusive, len(words))
            for feature, texts in held.items():
                table = self._rows[feature]
                for name in texts:
                    table[name] = table.get(name, 0) + row

    def _of_abuse(
        self, text: str, kind: str | None, words: set[str], pairs: set[str]
    ) -> dict[str, Iterable[str]]:
        """Only what the starter missed needs a culprit: a name in blatant abuse is its victim's."""
        result, totals = self._starter.classify(text), ["labels"]
        held: dict[str, Iterable[str]] = {"total": totals, "language": [result.language]}
        if not result.flagged:
            terms = words if text.isascii() else (*words, *pairs)
            held["missed"] = [term for term in terms if is_coined(self._starter, term)]
        if result.log_odds < LEAST_SUSPECT:
            totals.append("unsuspected")
        if kind:
            held[kind] = words
            totals.append(kind)
        return held

    def rows(self) -> Iterator[CountRow]:
        """Those that are not zero. A word's n-grams are counted here, once for all its uses."""
        words, spelt = self._rows["word"], defaultdict[str, int](int)
        for word, row in words.items():
            for gram in grams(word):
                spelt[gram] += row
        totals = self._rows["total"] | {"words": sum(words.values())}
        tables: dict[str, dict[str, int]] = {**self._rows, "gram": spelt, "total": totals}
        for feature, table in tables.items():
            for text in sorted(table):  # as the database keeps them, which it writes faster
                if row := table[text]:
                    yield feature, text, *_unpacked(row)


# A row is summed as one integer, which saves a large import much time and memory.
_BITS = 48


@cache
def _row(sign: int, abusive: bool, words: int) -> int:
    mass = round(FULL_MASS / sqrt(words))
    return sign * (_packed(1, 0, mass, 0) if abusive else _packed(0, 1, 0, mass))


@cache
def _packed(*numbers: int) -> int:
    return sum(number << _BITS * place for place, number in enumerate(numbers))


@lru_cache(2**12)
def _unpacked(row: int) -> tuple[int, int, int, int]:
    half = 1 << _BITS - 1  # added first, so that a negative number borrows from no other
    row += _packed(half, half, half, half)
    a, b, c, d = ((row >> _BITS * place) % (2 * half) - half for place in range(4))
    return a, b, c, d

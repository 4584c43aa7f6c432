"""What labels add to a server's counts.

A label's rows depend only on its text, its verdict and the starter. So order cannot matter, undo
is a subtraction, and a label costs the same at any size.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from bayeliff.model.classifier import Classifier
from bayeliff.text.features import EDGE, grams

VERSION = 1  # raise it whenever the same labels would give other rows

# The mass of a one-word label. In a longer one each word is less likely to be the reason.
FULL_MASS = 1000
# The share of its mass that an abusive label keeps when the starter was sure of it already: the
# other words in a blatant insult, such as its victim's name, are not to blame.
EXPECTED_SHARE = 0.2
COMMON_ZIPF = 3.0  # once in a million words

Taught = tuple[str, bool, str | None]  # a label's text, whether it is abusive, and its kind
# Feature and text; how many abusive and fine labels hold it; and those labels' masses.
CountRow = tuple[str, str, int, int, int, int]


def is_syllables(term: str) -> bool:
    """Whether it is two Chinese, Japanese or Korean characters, which may well be one word."""
    return len(term) == 3 and term[1] == " " and min(term[0], term[2]) >= "\N{CJK RADICAL REPEAT}"


def is_coined(starter: Classifier, term: str) -> bool:
    """Whether it is a word that no language uses much."""
    if not (is_syllables(term) or (len(term) > 1 and term.isalpha())):
        return False
    return not starter.knows(term) and starter.frequency(term) < COMMON_ZIPF


class Counts:
    """The sum of some labels' rows, less those of others."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self._rows: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(_empty_table)

    def add(self, labels: Iterable[Taught], sign: int = 1) -> None:
        for text, abusive, kind in labels:
            sentences = self._starter.sentences(text)
            if not (words := {word for sentence in sentences for word in sentence}):
                continue
            pairs = {f"{a} {b}" for each in sentences for a, b in pairwise([EDGE, *each, EDGE])}
            mass = FULL_MASS * len(words) ** -0.5
            held: dict[str, Iterable[str]] = {"word": words, "pair": pairs, "total": ["labels"]}
            if abusive:
                result = self._starter.classify(text)
                mass *= max(1 - result.probability, EXPECTED_SHARE)
                if not result.flagged:
                    held["missed"] = [t for t in (*words, *pairs) if is_coined(self._starter, t)]
                if kind:
                    held[kind] = words
                    held["total"] = ["labels", kind]
            self._count(held, 0 if abusive else 1, sign, sign * round(mass))

    def _count(self, held: dict[str, Iterable[str]], column: int, labels: int, mass: int) -> None:
        for feature, texts in held.items():
            for row in map(self._rows[feature].__getitem__, texts):
                row[column] += labels
                row[column + 2] += mass

    def rows(self) -> Iterator[CountRow]:
        """Those that are not zero. A word's n-grams are counted here, once for all its uses."""
        spelt, total = _empty_table(), [0, 0, 0, 0]
        for word, (abusive, fine, abusive_mass, fine_mass) in self._rows["word"].items():
            for row in (total, *map(spelt.__getitem__, grams(word))):
                row[0] += abusive
                row[1] += fine
                row[2] += abusive_mass
                row[3] += fine_mass
        totals = self._rows["total"] | {"words": total}
        for feature, table in (self._rows | {"gram": spelt, "total": totals}).items():
            for text, (abusive, fine, abusive_mass, fine_mass) in table.items():
                if abusive or fine or abusive_mass or fine_mass:
                    yield feature, text, abusive, fine, abusive_mass, fine_mass


def _empty_table() -> defaultdict[str, list[int]]:
    return defaultdict([0, 0, 0, 0].copy)

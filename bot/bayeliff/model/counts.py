"""What labels add to a server's counts.

A label's rows depend only on its text, its verdict and the starter. So order cannot matter, undo
is a subtraction, and a label costs the same at any size.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, pairwise
from math import sqrt

from bayeliff.model.classifier import Classifier
from bayeliff.model.result import HARMS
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
FEATURES = ("word", "pair", "letters", "missed", *HARMS, "labels", "words", "checksum")
ALL = "all"  # the one text of the last three, which are totals

Pair = tuple[str, str]
Term = str | Pair  # a pair is stored with a tab between its tokens
Taught = tuple[str, bool, str | None]  # a label's text, whether it is abusive, and its kind
# Feature and text; how many abusive and fine labels hold it; and those labels' masses.
CountRow = tuple[str, str, int, int, int, int]
# For one feature and verdict, by text. As labels + mass x j, one addition keeps both sums.
_Table = dict[str, complex]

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


class Counts:
    """The sum of some labels' rows, less those of others."""

    def __init__(self, starter: Classifier) -> None:
        self._starter = starter
        self._abusive: defaultdict[str, _Table] = defaultdict(dict)  # by feature
        self._fine: defaultdict[str, _Table] = defaultdict(dict)

    def add(self, labels: Iterable[Taught], sign: int = 1) -> None:
        for text, abusive, kind in labels:
            result = self._starter.classify(text) if abusive else None
            tokens = result.tokens if result else [row.token for row in self._starter.read(text)]
            if not tokens:
                continue
            words, known = set(tokens) - {""}, result and result.flagged
            # In a longer text, each word is less likely to be the reason for the verdict.
            share = (KNOWN_SHARE if known else 1) / sqrt(len(words))
            sums, tables = _weighed(complex(sign, sign), share), self._fine
            if abusive:
                tables = self._abusive
                terms = [*words, *map("\t".join, filter(is_syllables, set(pairs(tokens))))]
                for feature in {kind or "insult", "insult" if known else "missed"} - {"insult"}:
                    _add(tables[feature], terms, sums)
            _add(tables["labels"], [ALL], sums)
            _add(tables["word"], words, sums)
            _add(tables["pair"], set(map("\t".join, pairs(tokens))), _weighed(sums, PART_SHARE))

    def rows(self) -> Iterator[CountRow]:
        """Those that are not zero, in the order of the database, which then writes faster."""
        abusive, fine = self._completed(self._abusive), self._completed(self._fine)
        for feature in sorted({*abusive, *fine}):
            ups, downs = abusive.get(feature, {}), fine.get(feature, {})
            for text in sorted([*ups, *filterfalse(ups.__contains__, downs)]):
                up, down = ups.get(text, 0j), downs.get(text, 0j)
                if up or down:
                    yield feature, text, int(up.real), int(down.real), int(up.imag), int(down.imag)

    def _completed(self, tables: dict[str, _Table]) -> dict[str, _Table]:
        """What depends on a word alone is worked out here, once for all its uses."""
        words: _Table = {}
        letters: _Table = {}
        for word, sums in tables.get("word", {}).items():
            words[word] = _weighed(sums, rarity(self._starter, word))
            _add(letters, letter_runs([word]), words[word])
        tables = tables | {"word": words, "letters": letters, "words": {ALL: sum(words.values())}}
        # Pairs are left out of the checksum, since the rare ones are never loaded.
        checksum = sum(sum(table.values()) for name, table in tables.items() if name != "pair")
        return tables | {"checksum": {ALL: checksum}}


def _add(table: _Table, texts: Iterable[str], sums: complex) -> None:
    for text in texts:
        table[text] = table[text] + sums if text in table else sums


def _weighed(sums: complex, share: float) -> complex:
    """With the mass multiplied by the share, in percent."""
    return complex(sums.real, sums.imag * round(PERCENT * share))

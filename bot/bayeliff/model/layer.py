"""The term that a server's labels add to the starter's log-odds, as docs/learning.md states it."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import filterfalse, groupby
from math import log, sqrt
from operator import attrgetter
from typing import Self

import msgspec

from bayeliff.model.classifier import Classifier
from bayeliff.model.counts import (
    ALL,
    FEATURES,
    FULL_MASS,
    HALVING_ZIPF,
    PART_SHARE,
    CountRow,
    Counts,
    Pair,
    Taught,
    Term,
    is_coined,
    letter_runs,
    pairs,
)
from bayeliff.model.result import HARMS, LEAST_SUSPECT, Kind

# `python -m scripts.learning` shows what each of these is worth.
EMPHASIS = 3.2
SMOOTHING = 0.13  # in one-word labels
FINE_SMOOTHING = 0.5  # abuse holds harmless words too, so a few Fine labels say little
FLOOR = -3.7  # below this the starter has seen nothing, and its score is mostly noise
PRIOR_LABELS = 10
PRIOR_WORDS = 12  # that say nothing, so that a short message needs stronger words
LESSON_LABELS = 3  # that agree on a coined insult, an in-joke or a kind

BLAMED = (FLOOR + LEAST_SUSPECT) / 2  # a word that scores this by itself is halfway to suspect
# Most pairs occur in one label only. They tell nothing, and would take most of the memory.
LEAST_PAIR_LABELS = 2


class Count(msgspec.Struct, frozen=True, gc=False):
    """How many labels hold a feature, and their mass."""

    abusive: int = 0
    fine: int = 0
    abusive_mass: int = 0
    fine_mass: int = 0


_NONE = Count()
_shared_count = lru_cache(2**14)(Count)  # most rows are alike, and then share one object


@dataclass(init=False)
class Layer:
    """A server's counts in memory."""

    counts: defaultdict[str, dict[Term, Count]]  # by feature
    insults: set[Term]  # coined words, and pairs of syllables
    jokes: set[Term]  # the pairs that make a phrase an in-joke

    def __init__(self, starter: Classifier) -> None:
        self._starter, self._common = starter, starter.lexicon.common
        self.counts = defaultdict(dict, {feature: {} for feature in FEATURES})
        self.words, self._pairs, self._letters = map(self.counts.__getitem__, FEATURES[:3])
        self.insults, self.jokes = set(), set()
        self.update([])

    @classmethod
    def of(cls, starter: Classifier, labels: Iterable[Taught]) -> Self:
        """The layer that these labels would make in a database."""
        counts, layer = Counts(starter), cls(starter)
        counts.add(labels)
        layer.update(counts.rows())
        return layer

    @property
    def classifier(self) -> Classifier:
        return self._starter.with_layer(self) if self.words else self._starter

    def count(self, term: Term) -> Count:
        """Of a word, or of a pair."""
        return self.words.get(term) or self._pairs.get(term, _NONE)

    def _count(self, feature: str, term: Term = ALL) -> Count:
        return self.counts[feature].get(term, _NONE)

    def adds_up(self) -> bool:
        """Whether the rows make their checksum, as those of any labels do."""
        checked = (rows for name, rows in self.counts.items() if name not in ("pair", "checksum"))
        counts = [count for rows in checked for count in rows.values()]
        columns = (map(attrgetter(name), counts) for name in Count.__struct_fields__)
        return Count(*map(sum, columns)) == self._count("checksum")

    def update(self, rows: Iterable[CountRow]) -> None:
        """Put these rows in place of the old ones."""
        lessons: set[Term] = set()
        for feature, text, abusive, fine, abusive_mass, fine_mass in rows:
            first, tab, second = text.partition("\t")
            term = (sys.intern(first), sys.intern(second)) if tab else sys.intern(text)
            if abusive + fine >= (LEAST_PAIR_LABELS if feature == "pair" else 1):
                self.counts[feature][term] = _shared_count(abusive, fine, abusive_mass, fine_mass)
            else:
                self.counts[feature].pop(term, None)
            if abusive + fine >= LESSON_LABELS - 1 or term in self.insults or term in self.jokes:
                lessons.add(term)
        alone = cache(self._alone)
        for term in lessons:
            (self.insults.add if self._is_insult(term) else self.insults.discard)(term)
            (self.jokes.add if self._is_joke(term, alone) else self.jokes.discard)(term)
        self._balance()

    def _balance(self) -> None:
        labels, words = self._count("labels"), self._count("words")
        # Labels that are few, or nearly all of one verdict, cannot tell abuse from ordinary chat.
        total = labels.abusive + labels.fine + PRIOR_LABELS
        self._confidence = 2 * sqrt((labels.abusive + 1) * (labels.fine + 1)) / total
        prior = PRIOR_LABELS * FULL_MASS
        # It weighs the masses as if both verdicts had been given equally often.
        self._tilt = sqrt((words.abusive_mass + prior) / (words.fine_mass + prior))

    def _is_insult(self, term: Term) -> bool:
        count = self.count(term)
        needed = LESSON_LABELS * (1 + count.fine)
        missed = count.abusive >= needed and 2 * self._count("missed", term).abusive > needed
        return missed and is_coined(self._starter, term)

    def _is_cleared(self, pair: Term) -> bool:
        count = self._pairs.get(pair, _NONE)
        return count.fine >= LESSON_LABELS and not count.abusive and all(pair)

    def _is_joke(self, pair: Term, alone: Callable[[str], float]) -> bool:
        """A rude word beside a rare, mild one: "idiot sandwich", but not "an idiot"."""
        if not self._is_cleared(pair) or self._starter.knows(" ".join(pair)):
            return False
        (mild, word), (rude, _) = sorted((alone(word), word) for word in pair)
        return rude > FLOOR and mild < BLAMED and self._starter.frequency(word) < HALVING_ZIPF

    def _alone(self, word: str) -> float:
        return self._starter.classify(word).log_odds

    def blamed(self, tokens: Collection[str]) -> list[str]:
        """The words that the starter holds against a message, or without any, its shapes."""
        shapes = [token for token in tokens if token.startswith("<")]
        words = (token for token in tokens if token not in shapes)
        return [word for word in words if self._alone(word) > BLAMED] or shapes

    def in_jokes(self, tokens: Sequence[str]) -> set[int]:
        """The places of each stretch of cleared pairs that holds an in-joke's own."""
        places: set[int] = set()
        if self.jokes and not self.jokes.isdisjoint(pairs(tokens)):
            paired = enumerate(pairs(tokens))
            for cleared, group in groupby(paired, lambda each: self._is_cleared(each[1])):
                stretch = dict(group)
                if cleared and not self.jokes.isdisjoint(stretch.values()):
                    places.update(stretch, (at - 1 for at in stretch))
        return places

    def adjustment(self, tokens: Sequence[str], log_odds: float) -> float:
        """The term that the server's labels add to the starter's log-odds."""
        words, paired = set(filter(None, tokens)), set(pairs(tokens))
        abusive, fine = self._lean(words, paired)
        lift = self._confidence * max(FLOOR - log_odds, 0)
        coined = self.insults and not self.insults.isdisjoint([*words, *paired])
        if coined:
            lift = max(-FLOOR - log_odds, 0)
        if fine and (coined or log_odds > LEAST_SUSPECT):  # friendly words must hide nothing
            fine = self._squares(map(self.words.get, self.blamed(words)))[1]
        return lift + self._scale(abusive + fine, len(words)) * (abusive - fine)

    def _scale(self, weight: float, words: int) -> float:
        """It makes a sum of squares a root mean square, which does not grow with length."""
        return self._confidence * EMPHASIS / sqrt(weight * (words + PRIOR_WORDS)) if weight else 0.0

    def _lean(self, words: Collection[str], paired: Iterable[Pair]) -> tuple[float, float]:
        """How far these lean toward abusive, and how far toward fine."""
        abusive, fine = self._squares([*map(self.words.get, words), *map(self._pairs.get, paired)])
        uncommon = list(filterfalse(self._common.__contains__, words))
        if uncommon and (runs := letter_runs(uncommon)):
            more, less = self._squares(map(self._letters.get, runs))
            share = sqrt(PART_SHARE * len(uncommon) / len(runs))  # a long word's runs overlap
            abusive, fine = abusive + share * more, fine + share * less
        return abusive, fine

    def _squares(self, counts: Iterable[Count | None]) -> tuple[float, float]:
        """The squared log ratios above 0, and those below."""
        above = below = 0.0
        tilt, low, high = self._tilt, SMOOTHING * FULL_MASS, FINE_SMOOTHING * FULL_MASS
        for count in filter(None, counts):
            abusive, fine = count.abusive_mass / tilt, count.fine_mass * tilt
            if abusive > fine:
                above += log((abusive + low) / (fine + low)) ** 2
            else:
                below += log((abusive + high) / (fine + high)) ** 2
        return above, below

    def shares(self, tokens: Sequence[str], log_odds: float) -> dict[str, float]:
        """The term, token by token. A pair's goes to its last word, and the floor's to none."""
        paired: defaultdict[str, list[Pair]] = defaultdict(list)
        for pair in dict.fromkeys(pairs(tokens)):
            paired[pair[1] or pair[0]].append(pair)
        words = [word for word in dict.fromkeys(tokens) if word]
        coined = [word for word in words if not self.insults.isdisjoint([word, *paired[word]])]
        leans = {word: self._lean([word], paired[word]) for word in words}
        if coined or log_odds > LEAST_SUSPECT:
            excused = {word: self._squares([self.count(word)])[1] for word in self.blamed(words)}
            leans = {word: (up, excused.get(word, 0.0)) for word, (up, _) in leans.items()}
        scale = self._scale(sum(map(sum, leans.values())), len(words))
        shares = {word: scale * (abusive - fine) for word, (abusive, fine) in leans.items()}
        for word in coined:
            shares[word] += max(-FLOOR - log_odds, 0) / len(coined)
        return {word: share for word, share in shares.items() if share}

    def shift(self, term: Term) -> float:
        """What labels add to a message that says only this, were the starter to see nothing."""
        return self.adjustment([term] if isinstance(term, str) else term, FLOOR)

    def kind(self, tokens: Sequence[str]) -> Kind | None:
        """The kind that most labels gave a word which they have taught to flag by itself."""
        terms = {*tokens, *pairs(tokens)}
        for kind in HARMS:
            for term in self.counts[kind].keys() & terms:
                named = self.counts[kind][term].abusive
                agreed = named >= LESSON_LABELS and 2 * named > self.count(term).abusive
                if agreed and self.shift(term) > -FLOOR:
                    return kind
        return None

"""What a server's counts add to the starter's score. docs/learning.md explains the method.

`python -m scripts.learning` searches for the constants, and shows what each is worth.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import log, sqrt
from typing import Self

from bayeliff.model.caches import LAYER_BUDGET, Cache
from bayeliff.model.classifier import Classifier
from bayeliff.model.count_table import Count, CountTable, Piece
from bayeliff.model.counts import FULL_MASS, CountRow, Counts, Taught, is_coined, is_syllables
from bayeliff.model.kinds import HARMS
from bayeliff.model.vocabulary import Lessons
from bayeliff.text.characters import FIRST_SYLLABLE
from bayeliff.text.features import EDGE, grams
from bayeliff.text.frequencies import ENGLISH

# A word's weight. The smoothing is as much as seven short labels, so that a few accuse nobody.
WORD_EMPHASIS, WORD_SMOOTHING = 6.5, 3.3
CLEARING_EMPHASIS = 1.6
EVERYDAY_TEXT = 3.0  # the fine text that is assumed, beside the abusive text that was labelled
# Hints, which rank messages on thin evidence, and flag only when many agree.
HINT_EMPHASIS, HINT_SMOOTHING, PAIR_SMOOTHING = 5.0, 0.24, 0.9
HALVING_ZIPF = 5.0  # the hint of a word this common is halved
# Moderators label few of the harmless messages, so leaning toward fine is worth this share.
FINE_SHARE = 0.15
# Labels have half their say when this share of them has the rarer verdict.
HALF_SAY_SHARE = 0.15
# How far the prior follows the labels' odds, when most labels are abusive.
PRIOR_EMPHASIS = 0.6
# This many labels that agree teach a coined insult or clear an in-joke.
LESSON_LABELS = 3
COINED_WEIGHT = 10.0
KIND_EMPHASIS = 6.0
# Labels' worth of ordinary text that each total starts from.
PRIOR_LABELS = 20


class Layer(CountTable):
    """After an `update`, make a new `blending.taught_model` with it."""

    def __init__(self, starter: Classifier) -> None:
        super().__init__()
        self._starter = starter
        self._settle()

    @classmethod
    def of(cls, starter: Classifier, labels: Iterable[Taught]) -> Self:
        """The layer that these labels would make in a database."""
        counts, layer = Counts(starter), cls(starter)
        counts.add(labels)
        layer.update(counts.rows())
        return layer

    def update(self, rows: Iterable[CountRow]) -> None:
        super().update(rows)
        self._settle()

    def load(self, piece: Piece) -> None:
        super().load(piece)
        self._settle()

    def _settle(self) -> None:
        """Work out what depends on the totals."""
        self.words, self._grams = self.features.get("word", {}), self.features.get("gram", {})
        labels, words = self.count("total", "labels"), self.count("total", "words")
        prior = 2 * PRIOR_LABELS * FULL_MASS
        self._balance = sqrt((words.abusive_mass + prior) / (words.fine_mass + prior))
        self._everyday_mass = EVERYDAY_TEXT * words.abusive_mass / self._balance
        spoken = self.features.get("language", {})
        self._languages = {
            ENGLISH,
            max(spoken, key=lambda code: (spoken[code], code), default=ENGLISH),
        }
        rarer, total = min(labels.abusive, labels.fine), labels.abusive + labels.fine
        self._say = (rarer + 1) / (rarer + 1 + HALF_SAY_SHARE * total)
        # One verdict alone says nothing of the starter, nor of how much abuse there is.
        both = rarer / (rarer + PRIOR_LABELS)
        blind = self.count("total", "unsuspected").abusive / (labels.abusive + 1)
        self.trust = (1 - rarer / (rarer + LESSON_LABELS) * blind) ** 2
        self.prior = both * PRIOR_EMPHASIS * max(log((labels.abusive + 1) / (labels.fine + 1)), 0)
        self._word_weights = Cache(self.word, LAYER_BUDGET)
        self._spelling_hints = Cache(partial(self._hint, HINT_SMOOTHING), LAYER_BUDGET)
        self._pair_hints = Cache(partial(self._hint, PAIR_SMOOTHING), LAYER_BUDGET)
        self._word_hints = Cache(self._word_hint, LAYER_BUDGET)

    def _log_ratio(self, count: Count, smoothing: float, everyday: float = 0.0) -> float:
        """As if both verdicts had been given equally often."""
        abusive, fine = count.abusive_mass / self._balance, count.fine_mass * self._balance
        return log((abusive + smoothing * FULL_MASS) / (fine + everyday + smoothing * FULL_MASS))

    def word(self, word: str) -> float:
        """What is added to the starter's weight of a word."""
        if (count := self.words.get(word)) is None:
            return 0.0
        if self._is_coined_insult(word, count):
            return COINED_WEIGHT
        if (ratio := self._log_ratio(count, WORD_SMOOTHING)) <= 0:
            return self._say * CLEARING_EMPHASIS * ratio
        # Nobody labels everyday chat, so real-world frequency stands in for its fine labels.
        zipf = self._starter.frequency(word, self._languages)
        everyday = self._everyday_mass * 10 ** (zipf - 9)
        ratio = max(self._log_ratio(count, WORD_SMOOTHING, everyday), 0)
        # Squared, or the words that only go with abuse would add up to it.
        return min(self._say * WORD_EMPHASIS * ratio**2, COINED_WEIGHT)

    def lessons(self, words: Sequence[str]) -> Lessons:
        """That for each of these words, and for two characters that make a coined insult."""
        held, weights = self.words, self._word_weights
        found: dict[str | tuple[str, str], float] = {w: weights[w] for w in words if w in held}
        if found and max(words) >= FIRST_SYLLABLE:
            for pair in pairwise(words):
                count = self.pairs.get(pair[0], {}).get(pair[1])
                if count and is_syllables(term := " ".join(pair)):
                    found[pair] = COINED_WEIGHT * self._is_coined_insult(term, count)
        return found

    def _is_coined_insult(self, term: str, count: Count) -> bool:
        needed = LESSON_LABELS * (1 + count.fine)
        return count.abusive >= needed and 2 * self.count("missed", term).abusive > needed

    def is_cleared(self, feature: str, text: str) -> bool:
        """Whether enough fine labels hold this pair or coined word, and no abusive one."""
        count = self.count(feature, text)
        if count.abusive or count.fine < LESSON_LABELS:
            return False
        return feature == "pair" or is_coined(self._starter, text)

    def _hint(self, smoothing: float, count: Count) -> float:
        """Squared, so that the many features that lean a little by chance add up to little."""
        ratio = self._log_ratio(count, smoothing)
        return self._say * HINT_EMPHASIS * ratio * abs(ratio)

    def _word_hint(self, word: str) -> float:
        """From the word and its n-grams."""
        parts = grams(word)
        counts = (self.words.get(word), *map(self._grams.get, parts))
        if not (total := sum(map(self._spelling_hints.__getitem__, filter(None, counts)))):
            return 0.0
        commonness: float = 10 ** ((self._starter.frequency(word) - HALVING_ZIPF) / 2)
        return max(total, total * FINE_SHARE) / sqrt(1 + len(parts)) / (1 + commonness)

    def hints(self, words: Iterable[str]) -> dict[str, float]:
        """Each distinct word's hint, with its pairs'. `words` has an `EDGE` after each sentence."""
        found: dict[str, float] = {}
        before, pairs, word_hints, seen = EDGE, self.pairs, self._word_hints, set()
        for word in words:
            if word and word not in found:
                found[word] = word_hints[word]
            if before in pairs and word in pairs[before] and (before, word) not in seen:
                seen.add((before, word))
                found[word or before] += self._pair_hints[pairs[before][word]]
            before = word
        return found

    def shape_hint(self, name: str) -> float:
        """Of a shape such as an invite, which one server welcomes and another does not."""
        return self._pair_hints[self.count("shape", name)]

    def kind_scores(self, words: Iterable[str]) -> Mapping[str, float]:
        """For each harm, how much likelier its labels make these words than ordinary text does."""
        scores: dict[str, float] = dict.fromkeys(HARMS, 0.0)
        for word in dict.fromkeys(words):
            counts = [self.count(kind, word).abusive for kind in HARMS]
            if not any(counts):
                continue
            say = min(sum(counts) / LESSON_LABELS, 1) ** 2
            # The share of ten-word messages that hold it.
            chance = min(max(10 ** (self._starter.frequency(word) - 8), 0.001), 1)
            for kind, count in zip(HARMS, counts, strict=True):
                labels = self.count("total", kind).abusive
                ratio = (count / chance + PRIOR_LABELS) / (labels + PRIOR_LABELS)
                scores[kind] += say * KIND_EMPHASIS * log(ratio)
        return scores

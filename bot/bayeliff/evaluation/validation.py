"""What a server's labels have taught, and how well. These block: call them in a worker thread."""

import heapq
from collections.abc import Sequence
from functools import cache
from math import log1p
from typing import NamedTuple

from bayeliff.evaluation.confusion import Confusion, confusion
from bayeliff.model.blending import taught_model
from bayeliff.model.classifier import Classifier
from bayeliff.model.counts import Taught, is_syllables
from bayeliff.model.layer import Layer

FOLDS = 5
FEWEST_OF_EACH = 10
# Past this much labelled text, about 10,000 chat messages, an even sample is measured.
MOST_CHARACTERS = 300_000
# Only this many of the most labelled words, and as many pairs, are considered for a list.
MOST_CANDIDATES = 1500
# In log-odds. A smaller shift is only a side effect of other words' spelling.
LEAST_SHIFT = 0.1
# Words such as "you" are in most labels, and move a little without being a lesson.
COMMON_ZIPF, LEAST_COMMON_SHIFT = 5.0, 1.0
# A pair that moved this much further than its two words is listed as a phrase.
PHRASE_SHIFT = 2.0


class Validation(NamedTuple):
    taught: Confusion
    starter: Confusion
    labels: int  # how many were used, which is fewer than all on a large server


class TaughtWord(NamedTuple):
    """`shift` is the change in the log-odds of a message that says only these words."""

    words: str
    shift: float
    abusive: int  # labels that hold them
    fine: int

    @property
    def text(self) -> str:
        return self.words.replace(" ", "") if is_syllables(self.words) else self.words


def cross_validate(starter: Classifier, labels: Sequence[Taught]) -> Validation | None:
    """Judge each label by a model that was taught without it. None: too few of either verdict."""
    abusive = sum(verdict for _, verdict, _ in labels)
    if min(abusive, len(labels) - abusive) < FEWEST_OF_EACH:
        return None
    sample = _sample(labels)
    flags = [False] * len(sample)
    for fold in range(FOLDS):
        rest = (label for place, label in enumerate(sample) if place % FOLDS != fold)
        model = taught_model(starter, Layer.of(starter, rest))
        flags[fold::FOLDS] = _flags(model, sample[fold::FOLDS])
    truth = [bool(verdict) for _, verdict, _ in sample]
    untaught = confusion(_flags(starter, sample), truth)
    return Validation(confusion(flags, truth), untaught, len(sample))


def _sample(labels: Sequence[Taught]) -> list[Taught]:
    """The abusive labels and then the fine ones, so that each fold gets its share of both."""
    stride = 1 + sum(len(text) for text, _, _ in labels) // MOST_CHARACTERS
    sample: list[Taught] = []
    for verdict in (True, False):
        alike = sorted((label for label in labels if label[1] == verdict), key=lambda each: each[0])
        sample += alike[:: min(stride, len(alike) // FEWEST_OF_EACH)]
    return sample


def _flags(model: Classifier, labels: Sequence[Taught]) -> list[bool]:
    return [model.classify(text).flagged for text, _, _ in labels]


def taught_words(
    starter: Classifier, layer: Layer, limit: int
) -> tuple[list[TaughtWord], list[TaughtWord]]:
    """The words and phrases that moved most toward abusive, and most toward fine."""
    model = taught_model(starter, layer)

    @cache
    def shift(words: str) -> float:
        text = TaughtWord(words, 0, 0, 0).text
        return model.classify(text).log_odds - starter.classify(text).log_odds

    def stands_alone(words: str) -> bool:
        parts = words.split(" ")
        apart = sum(abs(shift(part)) for part in parts)
        return len(parts) == 1 or (all(parts) and abs(shift(words)) > apart + PHRASE_SHIFT)

    def moved(words: str) -> bool:
        common = starter.frequency(words) >= COMMON_ZIPF
        return abs(shift(words)) >= (LEAST_COMMON_SHIFT if common else LEAST_SHIFT)

    found = [
        TaughtWord(words, shift(words), count.abusive, count.fine)
        for words, count in layer.commonest(MOST_CANDIDATES)
        if stands_alone(words) and moved(words)
    ]
    suspect = [word for word in found if word.shift > 0 and word.abusive]
    harmless = [word for word in found if word.shift < 0 and word.fine]
    return _strongest(suspect, limit), _strongest(harmless, limit)


def _strongest(moved: Sequence[TaughtWord], limit: int) -> list[TaughtWord]:
    """Chosen by use as well, or one insult's misspellings would fill the list."""
    chosen = heapq.nlargest(
        limit, moved, lambda word: (abs(word.shift) * log1p(word.abusive + word.fine), word.words)
    )
    return sorted(chosen, key=lambda word: -abs(word.shift))

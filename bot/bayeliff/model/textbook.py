"""Naive Bayes as the textbooks give it: the baseline for the live model, and a teaching aid."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayeliff.errors import BayeliffError

Floats: TypeAlias = NDArray[np.float64]
WordModel: TypeAlias = Literal["set", "bag"]
Smoothing: TypeAlias = Literal["vocabulary", "two"]

CLASSIC_POSTS = (
    ("my dog has flea problems help please", "fine"),
    ("maybe not take him to dog park stupid", "abusive"),
    ("my dalmation is so cute I love him", "fine"),
    ("stop posting stupid worthless garbage", "abusive"),
    ("mr licks ate my steak how to stop him", "fine"),
    ("quit buying worthless dog food stupid", "abusive"),
)
SHAPE_FEATURES = ("log length", "share of capitals")
# A class whose texts all agree on a feature would otherwise have an infinite density.
MIN_VARIANCE = 1e-4
# The table has a cell for each class and word, so a column of ids given as labels would be huge.
MAX_CELLS = 20_000_000

_WORD = re.compile(r"\w+(?:'\w+)*")


def find_words(text: str, words: WordModel) -> Iterable[str]:
    found = _WORD.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return found if words == "bag" else dict.fromkeys(found).keys()


def measure_shape(text: str) -> tuple[float, float]:
    letters, capitals = sum(map(str.isalpha, text)), sum(map(str.isupper, text))
    return math.log(max(len(text), 1)), capitals / max(letters, capitals, 1)


class NoWordsError(BayeliffError):
    """There is nothing to count."""


@dataclass(frozen=True)
class Normals:
    """A normal distribution for each class (row) and shape feature (column)."""

    means: Floats
    variances: Floats

    @classmethod
    def fit(cls, samples_by_class: Iterable["array[float]"]) -> Self:
        """The maximum-likelihood fit: the mean, and the mean squared distance from it."""
        tables = [np.reshape(samples, (-1, len(SHAPE_FEATURES))) for samples in samples_by_class]
        means = np.array([table.mean(axis=0) for table in tables])
        variances = np.array([table.var(axis=0) for table in tables])
        return cls(means, np.maximum(variances, MIN_VARIANCE))

    def log_densities(self, values: tuple[float, ...]) -> Floats:
        distances = (np.array(values) - self.means) ** 2 / self.variances
        densities: Floats = -0.5 * (np.log(2 * np.pi * self.variances) + distances)
        return densities


@dataclass(frozen=True)
class Working:
    """Each step from a text to its class. Arrays have a row for each class."""

    vector: dict[str, int]  # the entries that are not 0
    unknown: list[str]
    word_logs: Floats  # sum of log P(word | class)
    shape: tuple[float, ...]
    shape_logs: Floats  # log density of each shape feature; no columns without them
    log_joint: Floats  # the log prior plus all of the above

    @property
    def posterior(self) -> Floats:
        shares: Floats = np.exp(self.log_joint - self.log_joint.max())
        return shares / float(shares.sum())


@dataclass(frozen=True)
class Textbook:
    classes: tuple[str, ...]
    vocabulary: dict[str, int]  # word -> column
    texts: Floats  # how many training texts each class has
    counts: Floats  # class x word, each starting at 1
    totals: Floats
    words: WordModel
    normals: Normals | None

    @classmethod
    def train(
        cls,
        rows: Iterable[tuple[str, str]] = CLASSIC_POSTS,
        words: WordModel = "set",
        smoothing: Smoothing = "vocabulary",
        shape: bool = False,
    ) -> Self:
        """Count (text, label) rows in one pass."""
        texts: Counter[str] = Counter()
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        shapes: dict[str, array[float]] = defaultdict(lambda: array("d"))
        for text, label in rows:
            texts[label] += 1
            seen[label].update(find_words(text, words))
            if shape:
                shapes[label].extend(measure_shape(text))
        classes = tuple(sorted(texts))
        vocabulary, counts = _tabulate([seen[label] for label in classes])
        totals = counts.sum(axis=1) + (len(vocabulary) if smoothing == "vocabulary" else 2)
        normals = Normals.fit(shapes[label] for label in classes) if shape else None
        sizes = np.array([texts[label] for label in classes], dtype=np.float64)
        return cls(classes, vocabulary, sizes, counts + 1, totals, words, normals)

    @property
    def priors(self) -> Floats:
        return self.texts / float(self.texts.sum())

    def likelihoods(self, words: Iterable[str]) -> Floats:
        """P(word | class), with a column for each word."""
        return self.counts[:, [self.vocabulary[word] for word in words]] / self.totals[:, None]

    def explain(self, text: str) -> Working:
        found = Counter(find_words(text, self.words))
        vector = {word: count for word, count in found.items() if word in self.vocabulary}
        unknown = [word for word in found if word not in vector]
        shape = measure_shape(text) if self.normals else ()
        none = np.zeros((len(self.classes), 0))
        shape_logs = self.normals.log_densities(shape) if self.normals else none
        word_logs, log_joint = self._word_logs(text), self._log_joint(text)
        return Working(vector, unknown, word_logs, shape, shape_logs, log_joint)

    def log_odds(self, text: str, label: str) -> float:
        """The class against all others. Unlike the posterior, it never rounds to 0 or 1."""
        others: list[float] = self._log_joint(text).tolist()
        own, best = others.pop(self.classes.index(label)), max(others)
        return own - best - math.log(sum([math.exp(other - best) for other in others]))

    def _log_joint(self, text: str) -> Floats:
        total = self._log_priors + self._word_logs(text)
        if self.normals:
            total += self.normals.log_densities(measure_shape(text)).sum(axis=1)
        return total

    def _word_logs(self, text: str) -> Floats:
        known = self.vocabulary
        columns = [known[word] for word in find_words(text, self.words) if word in known]
        sums: Floats = np.add.reduce(self._log_likelihoods.take(columns, axis=1), axis=1)
        return sums

    @cached_property
    def _log_priors(self) -> Floats:
        return np.log(self.priors)

    @cached_property
    def _log_likelihoods(self) -> Floats:
        # `take` would copy the whole table for each text, were it in any other order.
        return np.log(self.likelihoods(self.vocabulary), order="C")


def _tabulate(seen: list[Counter[str]]) -> tuple[dict[str, int], Floats]:
    """The vocabulary in alphabetical order, and each class's count of each word."""
    vocabulary = {word: column for column, word in enumerate(sorted(set[str]().union(*seen)))}
    if not vocabulary:
        raise NoWordsError("There are no words to learn from. Give rows with a text and a label.")
    if len(seen) * len(vocabulary) > MAX_CELLS:
        raise BayeliffError(
            f"{len(seen):,} classes by {len(vocabulary):,} words is more than the limit of "
            f"{MAX_CELLS:,} counts. Check that the label column holds classes, or use fewer rows."
        )
    counts = np.zeros((len(seen), len(vocabulary)))
    for row, words in zip(counts, seen, strict=True):
        row[[vocabulary[word] for word in words]] = list(words.values())
    return vocabulary, counts

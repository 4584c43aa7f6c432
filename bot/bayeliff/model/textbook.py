"""Naive Bayes as the textbooks give it: the baseline for the live model, and a teaching aid."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from math import exp, fsum, log, tau
from statistics import NormalDist, fmean, pstdev
from typing import Literal

from bayeliff.errors import BayeliffError

WordModel = Literal["set", "bag"]
Smoothing = Literal["vocabulary", "two"]
ByClass = dict[str, float]

CLASSIC_POSTS = (
    ("my dog has flea problems help please", "fine"),
    ("maybe not take him to dog park stupid", "abusive"),
    ("my dalmation is so cute I love him", "fine"),
    ("stop posting stupid worthless garbage", "abusive"),
    ("mr licks ate my steak how to stop him", "fine"),
    ("quit buying worthless dog food stupid", "abusive"),
)
# A class whose texts all agree on a feature would otherwise have an infinite density.
MIN_DEVIATION = 0.01

_WORD = re.compile(r"\w+(?:'\w+)*")


class NoWordsError(BayeliffError):
    """There is nothing to count."""


def measure_shape(text: str) -> dict[str, float]:
    letters, capitals = sum(map(str.isalpha, text)), sum(map(str.isupper, text))
    share = capitals / max(letters, capitals, 1)
    return {"log length": log(max(len(text), 1)), "share of capitals": share}


def _log_density(normal: NormalDist, value: float) -> float:
    """`pdf` would underflow far from the mean."""
    return -(log(tau * normal.variance) + normal.zscore(value) ** 2) / 2


class Textbook:
    """Counted in one pass over (text, label) rows."""

    def __init__(
        self,
        rows: Iterable[tuple[str, str]] = CLASSIC_POSTS,
        words: WordModel = "set",
        smoothing: Smoothing = "vocabulary",
        shape: bool = False,
    ) -> None:
        self.words, self.texts = words, Counter[str]()
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        samples: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
        for text, label in rows:
            self.texts[label] += 1
            self.counts[label].update(self.find_words(text))
            for feature, value in measure_shape(text).items() if shape else ():
                samples[feature, label].append(value)
        self.classes, self.vocabulary = sorted(self.texts), set[str]().union(*self.counts.values())
        if not self.vocabulary:
            raise NoWordsError("There are no words to learn from. Give texts with their labels.")
        start, size = len(self.vocabulary) if smoothing == "vocabulary" else 2, self.texts.total()
        self.priors = {label: self.texts[label] / size for label in self.classes}
        self.totals = {label: start + self.counts[label].total() for label in self.classes}
        fits = ((key, fmean(values), pstdev(values)) for key, values in samples.items())
        self.normals = {key: NormalDist(mean, max(sd, MIN_DEVIATION)) for key, mean, sd in fits}

    def find_words(self, text: str) -> list[str]:
        found = _WORD.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
        return found if self.words == "bag" else list(dict.fromkeys(found))

    def likelihoods(self, words: Iterable[str], label: str) -> list[float]:
        """P(word | class) for each, with Laplace smoothing."""
        count, total = self.counts[label].get, self.totals[label]
        return [(count(word, 0) + 1) / total for word in words]

    def log_terms(self, text: str) -> dict[str, ByClass]:
        """The logs that add up to log P(class) + log P(text | class)."""
        known = [word for word in self.find_words(text) if word in self.vocabulary]
        terms = {
            "log prior": {label: log(prior) for label, prior in self.priors.items()},
            "words": {each: fsum(map(log, self.likelihoods(known, each))) for each in self.classes},
        }
        for feature, value in measure_shape(text).items() if self.normals else ():
            terms[feature] = {
                c: _log_density(self.normals[feature, c], value) for c in self.classes
            }
        return terms

    def log_joint(self, text: str) -> ByClass:
        terms = self.log_terms(text).values()
        return {label: sum([term[label] for term in terms]) for label in self.classes}

    def posterior(self, text: str) -> ByClass:
        """The best is taken as 1 before the shares are worked out, or all might underflow."""
        best = max((joint := self.log_joint(text)).values())
        total = fsum(exp(each - best) for each in joint.values())
        return {label: exp(each - best) / total for label, each in joint.items()}

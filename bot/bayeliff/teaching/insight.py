"""What a server's labels have taught: which words, and how well."""

import asyncio
import heapq
import time
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

from bayeliff.evaluation import Rates, rates
from bayeliff.model import Classifier
from bayeliff.model.counts import ALL, Taught, Term, is_syllables, rarity
from bayeliff.model.layer import FLOOR, LESSON_LABELS, Layer
from bayeliff.model.result import LEAST_SUSPECT
from bayeliff.state.app import App, Server
from bayeliff.store import counts, labels
from bayeliff.store.labels import Selection

MOST_CANDIDATES = 1500  # of the words in most labels
LEAST_SHIFT = 0.3
FOLDS = 5
FEWEST_OF_EACH = 10
MOST_VALIDATED = 20_000
# Past this much labelled text, about 10,000 chat messages, an even sample is measured.
MOST_CHARACTERS = 300_000


class TaughtWord(NamedTuple):
    """`shift` is what labels add to the log-odds of a message that says only these words."""

    text: str
    words: str  # as they stand in a key, where two syllables have a space between them
    shift: float
    abusive: int  # labels that hold them
    fine: int


def taught_words(
    starter: Classifier, layer: Layer, limit: int, least: int = LESSON_LABELS
) -> tuple[list[TaughtWord], list[TaughtWord]]:
    """Those that are more suspect here, and those that are more harmless.

    A word needs `least` more labels one way than chance explains, and a common one needs more.
    Only a word that the starter holds against a message is worth calling harmless.
    """

    def labelled(term: Term) -> int:
        return layer.count(term).abusive + layer.count(term).fine

    def is_agreed(word: str, given: int, other: int) -> bool:
        return (given - LESSON_LABELS * other) * min(2 * rarity(starter, word) ** 2, 1) >= least

    def strongest(shifts: dict[Term, float]) -> list[TaughtWord]:
        """Chosen by use as well, or one insult's misspellings would fill the list."""
        chosen = heapq.nlargest(limit, shifts, lambda t: abs(shifts[t]) * log1p(labelled(t)))
        found = [_taught_word(layer, term, shifts[term]) for term in chosen]
        return sorted(found, key=lambda word: (-abs(word.shift), word.text))

    suspect = {term: layer.shift(term) for term in layer.insults}
    scores = {joke: starter.classify(" ".join(joke)).log_odds for joke in layer.jokes}
    harmless = {joke: FLOOR - own for joke, own in scores.items() if own > LEAST_SUSPECT}
    words = (word for word in layer.words if isinstance(word, str) and word[1:].isalpha())
    for word in heapq.nlargest(MOST_CANDIDATES, words, labelled):
        count, shift = layer.count(word), layer.shift(word)
        if shift > LEAST_SHIFT and is_agreed(word, count.abusive, count.fine):
            suspect[word] = shift
        elif shift < 0 and is_agreed(word, count.fine, count.abusive) and layer.blamed([word]):
            harmless[word] = shift
    return strongest(suspect), strongest(harmless)


def _taught_word(layer: Layer, term: Term, shift: float) -> TaughtWord:
    words, count = term if isinstance(term, str) else " ".join(term), layer.count(term)
    text = "".join(term) if isinstance(term, str) or is_syllables(term) else words
    return TaughtWord(text, words, shift, count.abusive, count.fine)


class Validation(NamedTuple):
    taught: Rates
    starter: Rates
    labels: int  # how many were used, which is fewer than all on a large server


class RetrainReport(NamedTuple):
    labels: int
    abusive: int
    seconds: float
    validation: Validation | None

    def lines(self) -> list[str]:
        noun = "label" if self.labels == 1 else "labels"
        head = (
            f"Retrained on {self.labels:,} {noun} ({self.abusive:,} "
            f"abusive, {self.labels - self.abusive:,} fine) in {self.seconds:.2f} s. "
            "A label teaches as soon as it is given, so you need not do this after labelling."
        )
        if self.validation is None:
            wanted = f"{FEWEST_OF_EACH} abusive and {FEWEST_OF_EACH} fine"
            return [head, f"There are too few labels to measure the model yet: it takes {wanted}."]
        taught, starter, used = self.validation
        sample = f"{used:,} of those labels" if used < self.labels else "Those labels"
        return [
            head,
            f"{sample} were each judged by a model that had not seen them:",
            f"Precision (flags that are right): {_beside(taught.precision, starter.precision)}",
            f"Recall (abuse that is caught): {_beside(taught.recall, starter.recall)}",
            "Labels are mostly hard cases, so everyday chat will fare better than this.",
            _advice(self.validation),
        ]


def _beside(taught: float | None, starter: float | None) -> str:
    shares = ["no flags" if share is None else f"{share:.0%}" for share in (taught, starter)]
    return ", starter ".join(shares)


def _advice(measured: Validation) -> str:
    precision, recall = measured.taught.precision, measured.taught.recall
    if precision is not None and precision < (recall or 0):
        return "Wrong flags are the weaker side. Mark them Fine: Dismiss teaches nothing."
    return "Misses are the weaker side. Label missed abuse when you see it, or import examples."


async def retrain(app: App, server: Server) -> RetrainReport:
    """Count the labels again from nothing, and measure them against the starter."""
    started = time.perf_counter()
    await app.learner.prepare(server, recount=True)
    if server.judge:
        await app.learner.refresh(server)
    ((_, _, abusive, fine, *_),) = await counts.named(app.db.reader, server.id, [("labels", ALL)])
    seconds = time.perf_counter() - started
    keys = await labels.keys(app.db.reader, server.id, Selection())
    pieces = labels.taught(app.db.reader, server.id, keys[:: 1 + len(keys) // MOST_VALIDATED])
    taught = [label async for piece in pieces for label in piece]
    measured = await asyncio.to_thread(cross_validate, app.starter, taught)
    return RetrainReport(abusive + fine, abusive, seconds, measured)


def cross_validate(starter: Classifier, labels: Sequence[Taught]) -> Validation | None:
    """Judge each label by a model that was taught without it. None: too few of either verdict."""
    abusive = sum(verdict for _, verdict, _ in labels)
    if min(abusive, len(labels) - abusive) < FEWEST_OF_EACH:
        return None
    sample = _sample(labels)
    flags = [False] * len(sample)
    for fold in range(FOLDS):
        rest = (label for place, label in enumerate(sample) if place % FOLDS != fold)
        model = Layer.of(starter, rest).classifier
        flags[fold::FOLDS] = _flags(model, sample[fold::FOLDS])
    truth = [bool(verdict) for _, verdict, _ in sample]
    untaught = rates(_flags(starter, sample), truth)
    return Validation(rates(flags, truth), untaught, len(sample))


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

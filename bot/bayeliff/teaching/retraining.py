"""Counting a server's labels again, and measuring what they teach."""

import asyncio
import time
from collections.abc import Sequence
from typing import NamedTuple

from bayeliff.evaluation.metrics import Confusion, confusion
from bayeliff.model import Classifier
from bayeliff.model.counts import ALL, Taught
from bayeliff.model.layer import Layer
from bayeliff.state.app import App, Server
from bayeliff.store import counts, labels
from bayeliff.store.labels import Selection

FOLDS = 5
FEWEST_OF_EACH = 10
MOST_VALIDATED = 20_000
# Past this much labelled text, about 10,000 chat messages, an even sample is measured.
MOST_CHARACTERS = 300_000


class Validation(NamedTuple):
    taught: Confusion
    starter: Confusion
    labels: int  # how many were used, which is fewer than all on a large server


class RetrainReport(NamedTuple):
    labels: int
    abusive: int
    seconds: float
    validation: Validation | None

    def lines(self) -> list[str]:
        head = (
            f"Retrained on {self.labels:,} label{'s' * (self.labels != 1)} ({self.abusive:,} "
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

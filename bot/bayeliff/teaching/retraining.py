"""Counting a server's labels again, and showing what they have taught."""

import asyncio
import time
from typing import NamedTuple

from bayeliff.evaluation import validation
from bayeliff.evaluation.validation import FEWEST_OF_EACH, TaughtWord, Validation
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import counts, labels, standing
from bayeliff.store.labels import Selection

MOST_VALIDATED = 20_000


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
    async with app.change(server, judging=False) as tx:
        await app.learner.recount(tx, server)
    ((_, _, abusive, fine, *_),) = await counts.named(
        app.db.reader, server.id, [("total", "labels")]
    )
    seconds = time.perf_counter() - started
    keys = await labels.keys(app.db.reader, server.id, Selection())
    pieces = standing.taught(app.db.reader, server.id, keys[:: 1 + len(keys) // MOST_VALIDATED])
    taught = [label async for piece in pieces for label in piece]
    measured = await asyncio.to_thread(validation.cross_validate, app.starter, taught)
    return RetrainReport(abusive + fine, abusive, seconds, measured)


async def taught_words(
    app: App, server: Server, limit: int
) -> tuple[list[TaughtWord], list[TaughtWord]]:
    """The words that labels moved most toward abusive, and most toward fine."""
    layer = await app.learner.layer(server)
    return await asyncio.to_thread(validation.taught_words, app.starter, layer, limit)


async def sources(app: App, server: Server, word: TaughtWord) -> set[int | None]:
    """Some of the channels whose labels hold the word. None stands for typed or imported text."""
    return await labels.channels_of(app.db.reader, server.id, word.words)

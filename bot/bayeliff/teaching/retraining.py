"""Showing what a server's labels have taught."""

import asyncio
import time
from typing import NamedTuple

from bayeliff.evaluation import validation
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import labels

Shifts = list[tuple[str, float]]


class RetrainReport(NamedTuple):
    labels: int
    abusive: int
    seconds: float
    validation: validation.Validation | None

    def lines(self) -> list[str]:
        head = (
            f"Retrained on {self.labels:,} labels ({self.abusive:,} abusive, "
            f"{self.labels - self.abusive:,} fine) in {self.seconds:.2f} s."
        )
        if self.validation is None:
            return [head, "There are too few labels of each kind to measure the model yet."]
        taught, starter, used = self.validation
        sample = f"{used:,} of " if used < self.labels else ""
        return [
            head,
            f"Cross-validated on {sample}those labels:",
            f"Precision (flags that are right): {_beside(taught.precision, starter.precision)}",
            f"Recall (abuse that is caught): {_beside(taught.recall, starter.recall)}",
        ]


def _beside(taught: float | None, starter: float | None) -> str:
    shares = ["no flags" if share is None else f"{share:.0%}" for share in (taught, starter)]
    return ", starter ".join(shares)


async def retrain(app: App, server: Server) -> RetrainReport:
    """Rebuild the counts from the labels, and measure them against the starter."""
    started = time.perf_counter()
    await app.learner.refresh(server, force=True)
    seconds = time.perf_counter() - started
    taught = await labels.verdicts(app.db.reader, server.id, teaching=True)
    measured = await asyncio.to_thread(validation.cross_validate, app.starter, taught)
    return RetrainReport(len(taught), sum(taught.values()), seconds, measured)


async def taught_words(app: App, server: Server, limit: int) -> tuple[Shifts, Shifts]:
    """The words that labels moved most toward abusive, and most toward fine."""
    layer = await app.learner.layer(server)
    taught = await labels.verdicts(app.db.reader, server.id, teaching=True)
    return await asyncio.to_thread(validation.taught_words, app.starter, layer, taught, limit)

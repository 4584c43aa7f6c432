"""Kill the real bot at random moments while moderators label, and check what survives."""

import argparse
import asyncio
import random
import shutil
import string
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bayeliff.config import Config
from bayeliff.model.layer import Layer
from bayeliff.state.app import App
from bayeliff.store import database, labels
from scripts.harness.deployment import Place, running
from scripts.harness.standin import StandIn

LABELLERS = 3
LONGEST_LIFE_SECONDS = 0.25


@dataclass
class Outcome:
    kills: int = 0
    confirmed: int = 0
    stored_unconfirmed: int = 0  # the kill fell between the commit and the reply
    lost: int = 0
    counts_unlike_rebuild: int = 0


class Trial:
    def __init__(self, place: Place, folder: Path, seed: int) -> None:
        self.outcome = Outcome()
        self._place = place
        self._folder = folder
        self._random = random.Random(seed)
        self._confirmed: set[tuple[str, bool]] = set()

    async def live_and_die(self) -> None:
        async with running(self._place.stage, "--db", self._folder / "bayeliff.db") as process:
            if not self.outcome.kills:
                await self._place.set_up()
            before = len(self._confirmed)
            labellers = [asyncio.create_task(self._label()) for _ in range(LABELLERS)]
            await self._place.stage.until(lambda: len(self._confirmed) > before)
            await asyncio.sleep(self._random.uniform(0, LONGEST_LIFE_SECONDS))
            process.kill()
            await process.wait()
            await self._place.stage.settle(quiet=0.02)  # Replies already sent still count.
            for labeller in labellers:
                labeller.cancel()
        self.outcome.kills += 1

    async def _label(self) -> None:
        """Teach a new text, then reverse the verdict on half of them."""
        while True:
            text = "you are a " + "".join(self._random.choices(string.ascii_lowercase, k=12))
            for verdict in ("abusive", "fine")[: self._random.randint(1, 2)]:
                if "Labelled" in await self._place.teach(text, verdict):
                    self._confirmed.add((text, verdict == "abusive"))

    async def inspect(self) -> None:
        """Look at a copy, so that the next start has to recover from the kill by itself."""
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(self._folder, copy, dirs_exist_ok=True)
            await database.verify(Path(copy, "bayeliff.db"))
            app = await App.open(Config(db=str(Path(copy, "bayeliff.db"))))
            try:
                await self._compare(app)
            finally:
                await app.close()

    async def _compare(self, app: App) -> None:
        server = app.servers[self._place.server.id]
        ledger = await labels.entries(app.db.reader, server.id, labels.Selection())
        stored = {(entry.text, bool(entry.abusive)) for entry in ledger}
        self.outcome.confirmed = len(self._confirmed)
        self.outcome.stored_unconfirmed = len(stored - self._confirmed)
        self.outcome.lost = max(self.outcome.lost, len(self._confirmed - stored))
        standing = {entry.key: entry for entry in reversed(ledger)}.values()
        # A label on what passes for everyday talk teaches nothing until it is confirmed.
        taught = [(each.text, each.abusive, each.kind) for each in standing if each.reach == "text"]
        rebuilt = Layer.of(app.starter, taught)
        self.outcome.counts_unlike_rebuild += await app.learner.layer(server) != rebuilt


async def kill_test(folder: Path, kills: int, seed: int) -> Outcome:
    async with StandIn() as stage:
        trial = Trial(Place(stage), folder, seed)
        for _ in range(kills):
            await trial.live_and_die()
            await trial.inspect()
    return trial.outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)


def run(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        outcome = asyncio.run(kill_test(Path(folder), options.kills, options.seed))
    print(outcome)
    if outcome.lost or outcome.counts_unlike_rebuild:
        sys.exit(1)

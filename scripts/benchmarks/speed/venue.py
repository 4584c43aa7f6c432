"""Servers on the stand-in, with a database that already knows them."""

import contextlib
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from bayeliff.config import Config
from bayeliff.files import Row
from bayeliff.state.app import App
from bayeliff.teaching.transfer import import_rows
from scripts.benchmarks.speed.chat import Labelled
from scripts.harness.standin import StandIn

MEMBERS = 200


class Venue:
    def __init__(self, stage: StandIn, members: int = MEMBERS) -> None:
        self.server = stage.add_server("Benchmark")
        self.chat = self.server.add_channel("chat")
        self.review = self.server.add_channel("review", private=True)
        self.members = [self.server.add_member(f"member{n}") for n in range(members)]

    async def set_up(self, app: App, labels: Labelled) -> None:
        await app.configure(self.server.id, review_channel_id=self.review.id, learn=True)
        rows = (Row(number, *label) for number, label in enumerate(labels))
        await import_rows(app, self.server.id, rows, name="benchmark")


@contextlib.asynccontextmanager
async def scratch() -> AsyncIterator[tuple[StandIn, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        async with StandIn() as stage:
            yield stage, Path(folder, "bayeliff.db")


@contextlib.asynccontextmanager
async def opened(db: Path) -> AsyncIterator[App]:
    app = await App.open(Config(db=str(db)))
    try:
        yield app
    finally:
        await app.close()

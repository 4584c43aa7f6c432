"""The context that every rule works in: the database, the clock and the servers."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec

from bayeliff.config import Config
from bayeliff.model import Classifier
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.scanner import Scanner
from bayeliff.settings import Settings
from bayeliff.state.learner import Learner
from bayeliff.store import servers
from bayeliff.store.connection import Connection, StoreError
from bayeliff.store.database import Database

log = logging.getLogger(__name__)

DAY = 86_400

Clock = Callable[[], float]


@dataclass(slots=True, eq=False)
class Server:
    """What a process keeps in memory for one server."""

    id: int
    settings: Settings
    judge: Judge | None = None  # loaded on first use, by `App.judge`
    rebuilding: asyncio.Lock = field(default_factory=asyncio.Lock)
    acting: asyncio.Lock = field(default_factory=asyncio.Lock)  # held for one batch of actions
    next_retry: asyncio.TimerHandle | None = None  # for the actions that Discord did not answer
    scanner: Scanner = field(default_factory=Scanner)


class App:
    def __init__(self, config: Config, db: Database, starter: Classifier, clock: Clock) -> None:
        self.config = config
        self.db = db
        self.starter = starter
        self.now = clock
        self.learner = Learner(db, starter)
        self.key = starter.key  # for labels and for grouping
        self.servers: dict[int, Server] = {}
        self.on_change: Callable[[int], None] = lambda server_id: None
        # Stores a server's cases that still wait, so that exporting and erasing reach them.
        self.store_waiting: Callable[[int], Awaitable[None]] = lambda server_id: asyncio.sleep(0)
        self._changes_seen: int | None = None
        self._configuring = asyncio.Lock()

    @classmethod
    async def open(cls, config: Config, clock: Clock = time.time) -> Self:
        starter = await asyncio.to_thread(Classifier.starter)
        await asyncio.to_thread(starter.preload)
        app = cls(config, await Database.open(config.db_path), starter, clock)
        try:
            await app.sync()
        except BaseException:
            await app.close()
            raise
        return app

    async def close(self) -> None:
        await self.db.close()

    def today(self) -> int:
        """Days since 1970, in UTC."""
        return int(self.now() // DAY)

    async def judge(self, server: Server) -> Judge:
        return server.judge or await self.learner.refresh(server)

    @asynccontextmanager
    async def change(self, server: Server, *, judging: bool = True) -> AsyncIterator[Connection]:
        """One unit of work: it commits, updates the live model and wakes the publisher.

        Without `judging`, a model that is not in memory stays unloaded.
        """
        # First, since these may themselves write.
        await self.learner.prepare(server)
        if judging:
            await self.judge(server)
        try:
            async with self.db.write() as tx:
                yield tx
        except BaseException:
            self.learner.forget_changes(server)
            raise
        try:
            if server.judge or server.rebuilding.locked():  # one that is loading may lack it
                await self.learner.refresh(server)
        finally:
            self.on_change(server.id)

    def learns(self, server: Server) -> bool:
        """Whether labels on Discord messages may change this server's counts."""
        return self.config.allow_learning and server.settings.learn

    async def configure(self, server_id: int, **changes: Any) -> Server:
        """Change some of a server's settings, creating the server if it is new."""
        async with self._configuring:
            async with self.db.write() as tx:
                row = await servers.get(tx, server_id)
                settings = msgspec.structs.replace(_decode(row) if row else Settings(), **changes)
                encoded = msgspec.json.encode(settings).decode()
                await servers.save(tx, server_id, encoded, self.learner.key_version)
            return self._remember(server_id, settings)

    async def sync(self) -> None:
        """Take in what other processes changed, and retry models that failed to load."""
        changes = await self.db.outside_changes()
        if changes == self._changes_seen and not self.learner.behind:
            return
        async with self._configuring:
            rows = await servers.every(self.db.reader)
            self.servers = {row.id: self._remember(row.id, _decode(row)) for row in rows}
        self.learner.behind.intersection_update(self.servers)
        for row in rows:
            server = self.servers.get(row.id)
            if server is None or (judge := server.judge) is None:
                continue
            if judge.revision != row.revision or judge.phrase_revision != row.phrase_revision:
                try:
                    await self.learner.refresh(server)
                except StoreError as error:  # it stays behind, and holds up no other server
                    log.warning("Server %s: %s", server.id, error)
        self._changes_seen = changes

    def _remember(self, server_id: int, settings: Settings) -> Server:
        server = self.servers.setdefault(server_id, Server(server_id, settings))
        server.settings = settings
        return server


def _decode(row: servers.ServerRow) -> Settings:
    return msgspec.json.decode(row.settings, type=Settings)

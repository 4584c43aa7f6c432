"""Keeping each server's live model in step with its ledger."""

import asyncio
import functools
import logging

from bayeliff.errors import BayeliffError
from bayeliff.model import Classifier, training
from bayeliff.model.layer import Layer
from bayeliff.scanning import identity
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.matching import Phrasebook
from bayeliff.scanning.precedents import Precedent, follow
from bayeliff.state.server import Server
from bayeliff.store import labels, phrases, servers, standing
from bayeliff.store.connection import StoreError
from bayeliff.store.database import Database

log = logging.getLogger(__name__)

# A trainer caches its labels' features, so only the servers taught most lately keep one.
TRAINERS_KEPT = 4


class Learner:
    def __init__(self, db: Database, starter: Classifier) -> None:
        self._db = db
        self._starter = starter
        self._version = f"{starter.version}/{training.VERSION}"
        self.key_version = f"{starter.version}/{identity.VERSION}"
        self._trainer = functools.lru_cache(TRAINERS_KEPT)(lambda _: training.Trainer(starter))

    def key(self, text: str) -> str:
        return identity.key_of(text, self._starter.key(text))

    async def prepare(self, server: Server) -> None:
        await self._revision(server)

    async def refresh(self, server: Server, *, force: bool = False) -> Judge:
        """Return a judge that reflects every committed label. The old one scores meanwhile.

        Callers queue on the lock, and the first rebuild serves all whose labels it saw.
        """
        async with server.rebuilding:
            revision = await self._revision(server)
            if server.judge and server.judge.revision == revision and not force:
                rules = await phrases.every(self._db.reader, server.id)
                if rules != server.judge.phrases.rules:
                    server.judge.phrases = await asyncio.to_thread(Phrasebook, rules)
                return server.judge
            stored = None if force else await self._stored(server, revision)
            layer = await self._fit(server) if stored is None else stored
            judge = server.judge = await self._judge(server, layer, revision)
            if stored is None:
                await self._save(server, layer, revision)
            return judge

    async def layer(self, server: Server) -> Layer:
        """The counts behind the server's current model."""
        judge = await self.refresh(server)
        async with server.rebuilding:
            stored = await self._stored(server, judge.revision)
            return await self._fit(server) if stored is None else stored

    async def _revision(self, server: Server) -> int:
        """The ledger's revision, once its keys are those that today's tokenizer makes."""
        row = await servers.get(self._db.reader, server.id)
        if row is None:
            raise BayeliffError("This server's data has been deleted. Set Bayeliff up again.")
        if row.key_version != self.key_version:
            async with self._db.write() as tx:
                await labels.rekey(tx, server.id, self.key)
                await servers.set_key_version(tx, server.id, self.key_version)
        return row.revision

    async def _stored(self, server: Server, revision: int) -> Layer | None:
        counts = await servers.counts(self._db.reader, server.id, revision, self._version)
        return None if counts is None else await asyncio.to_thread(Layer.from_bytes, counts)

    async def _fit(self, server: Server) -> Layer:
        taught = await labels.verdicts(self._db.reader, server.id, teaching=True)
        return await asyncio.to_thread(self._trainer(server.id).fit, taught)

    async def _judge(self, server: Server, layer: Layer, revision: int) -> Judge:
        verdicts: dict[str, Precedent] = {}
        async for rows in standing.all_given(self._db.reader, server.id):
            follow(verdicts, rows)
        rules = await phrases.every(self._db.reader, server.id)
        return await asyncio.to_thread(
            lambda: Judge(self._starter.with_layer(layer), verdicts, rules, revision)
        )

    async def _save(self, server: Server, layer: Layer, revision: int) -> None:
        counts = await asyncio.to_thread(layer.to_bytes)
        try:
            async with self._db.write() as tx:
                await servers.save_counts(tx, server.id, revision, self._version, counts)
        except StoreError as error:
            # The labels are safe, and the counts can always be made from them again.
            log.warning("Counts of server %s were not saved. %s", server.id, error)

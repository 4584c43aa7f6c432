"""Keeping each server's counts, and its live model, in step with its ledger."""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from bayeliff.errors import BayeliffError
from bayeliff.model import Classifier
from bayeliff.model.counts import VERSION as COUNTS_VERSION
from bayeliff.model.counts import Counts
from bayeliff.model.layer import LEAST_PAIR_LABELS, Layer
from bayeliff.scanning.judge import Judge, Precedent, add_precedents, is_of_files
from bayeliff.scanning.phrases import Phrasebook
from bayeliff.store import counts, labels, phrases, servers
from bayeliff.store.connection import CHUNK_ROWS, Connection, StoreError
from bayeliff.store.counts import DamagedCountsError
from bayeliff.store.database import Database
from bayeliff.store.labels import Selection
from bayeliff.text import links

if TYPE_CHECKING:
    from bayeliff.state.app import Server

log = logging.getLogger(__name__)

# A change to more texts than this loads the model afresh, while the old one scores.
MOST_PATCHED = 50

_Changed = tuple[Sequence[str], Sequence[counts.Name]]  # keys, and rows of the counts


class Learner:
    def __init__(self, db: Database, starter: Classifier) -> None:
        self._db = db
        self._starter = starter
        self.key_version = f"{starter.version}/{links.VERSION}/{COUNTS_VERSION}"
        self.behind: set[int] = set()  # servers whose last refresh failed
        # By server and revision, until the live model has taken them in.
        self._changed: defaultdict[int, dict[int, _Changed]] = defaultdict(dict)
        self._recounting: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def count_labels(
        self, tx: Connection, server: Server, keys: Sequence[str], into: Counts, sign: int
    ) -> None:
        """Add or subtract what the labels on these keys teach."""
        async for taught in labels.taught(tx, server.id, keys):
            await asyncio.to_thread(into.add, taught, sign)

    async def store(
        self, tx: Connection, server: Server, keys: Sequence[str] | None, change: Counts
    ) -> None:
        """Write a change of the counts, and note its keys, if given, for the next `refresh`."""
        revision = await servers.revise(tx, server.id)
        # A file may be in several labels' keys, so its precedent cannot be patched from one.
        if keys is None or len(keys) > MOST_PATCHED or any(map(is_of_files, keys)):
            await counts.add(tx, server.id, change.rows())
            return
        rows = await asyncio.to_thread(list, change.rows())
        await counts.add(tx, server.id, rows)
        if server.judge:
            self._changed[server.id][revision] = keys, [row[:2] for row in rows]

    def forget_changes(self, server: Server) -> None:
        """After a transaction has failed, since its revisions will be given out again."""
        self._changed.pop(server.id, None)

    async def prepare(self, server: Server, *, recount: bool = False) -> servers.ServerRow:
        """The server's row, once its keys and counts are those that this version makes."""
        async with self._recounting[server.id]:
            while row := await servers.get(self._db.reader, server.id):
                if row.key_version != self.key_version:
                    await self._rekey(server)
                elif not recount:
                    return row
                recount = not await self._recount(server, row.revision)
        raise BayeliffError("This server's data has been deleted. Set Bayeliff up again.")

    async def _rekey(self, server: Server) -> None:
        """Give labels and cases the keys that their texts have today."""

        def changed(rows: list[labels.Keyed]) -> list[labels.Keyed]:
            key_of = self._starter.key
            return [(n, text, key) for n, text, old in rows if (key := key_of(text)) != old]

        for table in labels.KEYED_TABLES:
            async for rows in labels.keyed(self._db.reader, table, server.id):
                if stale := await asyncio.to_thread(changed, rows):
                    async with self._db.write() as tx:
                        await labels.set_keys(tx, table, stale)

    async def _recount(self, server: Server, revision: int) -> bool:
        """Count the labels from nothing. False if they changed meanwhile.

        The writer is taken for one piece of the rows at a time, so that cards go on. Where the old
        rows were right, each piece leaves them as they were, so stopping halfway does no harm.
        """
        db, fresh = self._db.reader, Counts(self._starter)
        await self.count_labels(db, server, await labels.keys(db, server.id, Selection()), fresh, 1)
        remaining, after = fresh.rows(), ("", "")
        while True:
            rows = await asyncio.to_thread(list, islice(remaining, CHUNK_ROWS))
            async with self._db.write() as tx:
                if not (row := await servers.get(tx, server.id)) or row.revision != revision:
                    return False
                await counts.replace(tx, server.id, after, rows)
                if not rows:
                    await servers.set_key_version(tx, server.id, self.key_version)
                    await servers.revise(tx, server.id)
                    return True
            after = rows[-1][:2]

    async def refresh(self, server: Server) -> Judge:
        """A judge that reflects every committed change. On a `StoreError`, the starter can scan."""
        async with server.rebuilding:
            self.behind.add(server.id)
            try:
                try:
                    judge = await self._caught_up(server)
                except DamagedCountsError:
                    log.warning("The counts of server %s were damaged; recounting.", server.id)
                    await self.prepare(server, recount=True)
                    judge = await self._caught_up(server)
            except BayeliffError:
                raise
            except Exception as error:
                # Only its name: the message may quote a member.
                raise StoreError(
                    f"This server's labels cannot be read ({type(error).__name__}). "
                    "The database may be damaged; restore a backup."
                ) from error
            self.behind.discard(server.id)
            return judge

    async def layer(self, server: Server) -> Layer:
        """A copy of the counts that no later label changes, for a worker thread."""
        await self.refresh(server)
        return await self._read_layer(server)

    async def _read_layer(self, server: Server) -> Layer:
        layer = Layer(self._starter)
        async for rows in counts.every(self._db.reader, server.id, LEAST_PAIR_LABELS):
            await asyncio.to_thread(layer.update, rows)
        return layer

    async def _caught_up(self, server: Server) -> Judge:
        row, judge = await self.prepare(server), server.judge
        if judge is None or not await self._patch(server, judge, row.revision):
            judge = await self._load(server, row.revision)
        if judge.phrase_revision != row.phrase_revision:
            rules = await phrases.every(self._db.reader, server.id)
            judge.phrases = await asyncio.to_thread(Phrasebook, rules)
            judge.phrase_revision = row.phrase_revision
        server.judge = judge
        return judge

    async def _patch(self, server: Server, judge: Judge, revision: int) -> bool:
        """Read again what changed up to this revision. False if not all of that is known."""
        if judge.revision == revision:
            return True
        db, noted = self._db.reader, self._changed[server.id]
        due = {number: noted.pop(number) for number in list(noted) if number <= revision}
        done = [each for number, each in due.items() if number > judge.revision]
        if judge.layer is None or len(done) != revision - judge.revision:
            return False
        keys = {key for changed, _ in done for key in changed}
        names = {name for _, rows in done for name in rows}
        given = [row async for rows in labels.given(db, server.id, keys) for row in rows]
        judge.layer.update(await counts.named(db, server.id, names))
        for key in keys:
            judge.precedents.pop(key, None)
        add_precedents(judge.precedents, given)
        judge.classifier, judge.revision = judge.layer.classifier, revision
        return True

    async def _load(self, server: Server, revision: int) -> Judge:
        db, layer = self._db.reader, await self._read_layer(server)
        precedents: dict[str, Precedent] = {}
        async for given in labels.given(db, server.id):
            add_precedents(precedents, given)
        # Totals that agree do not show a table that was emptied, so look for a label that teaches.
        newest = [each.key for each in await labels.entries(db, server.id, Selection(), 1)]
        emptied = not layer.words and [each async for each in labels.taught(db, server.id, newest)]
        whole = not emptied and await asyncio.to_thread(layer.adds_up)
        # The pieces may come from before and after a change, and then need not add up.
        if not whole and (row := await servers.get(db, server.id)) and row.revision == revision:
            raise DamagedCountsError
        judge = Judge(layer.classifier, precedents, revision=revision, layer=layer)
        if old := server.judge:
            judge.phrases, judge.phrase_revision = old.phrases, old.phrase_revision
        return judge

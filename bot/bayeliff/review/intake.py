"""From the listeners to the database, in order. What it cannot take at once goes to the spool."""

import asyncio
import logging
import time
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bayeliff.errors import BayeliffError
from bayeliff.review import filing, spool
from bayeliff.review.filing import Event
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.state.worker import Worker
from bayeliff.store import cases
from bayeliff.store.cases import Case
from bayeliff.store.connection import StoreError

log = logging.getLogger(__name__)

BATCH = 500
# Committing this often gets cards out during a flood, and lets moderators' clicks in between.
TRANSACTION_SECONDS = 0.05
SPOOL_AFTER_SECONDS = 1.0
SPOOLING_PATIENCE = 10.0
MOST_WATCHED = 50_000
# What may wait in memory when not even the spool can be written, in characters.
MOST_WAITING = 30_000_000
EVENT_OVERHEAD = 500


@dataclass(slots=True, eq=False)
class Batch:
    events: list[Event] = field(default_factory=list)  # empty once they are in the spool
    path: Path | None = None
    sealed: bool = False
    stored: int = 0  # how many of its events


class Intake:
    def __init__(self, app: App, on_filed: Callable[[int], None]) -> None:
        self.storing = Worker(self._store_waiting, app.now)
        self.spooling = Worker(self._spool_waiting, app.now)
        # Messages that have a case. Edits and deletions of all others never reach the disk.
        self.watched: OrderedDict[int, None] = OrderedDict()
        self.waiting: dict[int, deque[Batch]] = {}
        self.lost: Counter[int] = Counter()
        self._app = app
        self._on_filed = on_filed
        self._timers: dict[int, asyncio.TimerHandle] = {}
        self._size = 0

    async def load(self) -> None:
        newest = await cases.newest_message_ids(self._app.db.reader, MOST_WATCHED)
        self.watched = OrderedDict.fromkeys(newest)
        for server_id, path in await asyncio.to_thread(list, spool.left_behind(self._database)):
            self.waiting.setdefault(server_id, deque()).append(Batch(path=path, sealed=True))
            self.storing.wake(server_id)

    def watch(self, case: Case) -> None:
        self.watched.update(dict.fromkeys(case.message_ids))
        while len(self.watched) > MOST_WATCHED:
            self.watched.popitem(last=False)

    def submit(self, server_id: int, event: Event) -> None:
        if self._size + _size(event) > MOST_WAITING:
            if not self.lost[server_id]:
                log.warning("Server %s: too many cases wait to be stored; dropping.", server_id)
            self.lost[server_id] += 1
            return
        if isinstance(event, Case):
            self.watch(event)
        self._size += _size(event)
        queue = self.waiting.setdefault(server_id, deque())
        if not queue or queue[-1].sealed or len(queue[-1].events) >= BATCH:
            queue.append(Batch())
        queue[-1].events.append(event)
        self.storing.wake(server_id)
        if server_id not in self._timers:
            later = asyncio.get_running_loop().call_later
            self._timers[server_id] = later(SPOOL_AFTER_SECONDS, self._start_spooling, server_id)

    async def close(self, patience: float) -> None:
        """Spool what waits, and then store as much of it as that many seconds allow."""
        for server_id in self.waiting:
            for worker in (self.spooling, self.storing):
                worker.failures.pop(server_id, None)
            self._start_spooling(server_id)
            self.storing.wake(server_id)
        await self.spooling.close(SPOOLING_PATIENCE)
        await self.storing.close(patience)
        for server_id, queue in self.waiting.items():
            if any(batch.path for batch in queue):
                log.warning("Server %s: some cases wait on disk for the next start.", server_id)
            if left := sum(len(batch.events[batch.stored :]) for batch in queue):
                log.error("Server %s: %s events could not be stored or spooled.", server_id, left)
                self.lost[server_id] += left

    @property
    def _database(self) -> Path:
        return self._app.config.db_path

    def _start_spooling(self, server_id: int) -> None:
        self._stop_timer(server_id)
        self.spooling.wake(server_id)

    def _stop_timer(self, server_id: int) -> None:
        if timer := self._timers.pop(server_id, None):
            timer.cancel()

    async def _spool_waiting(self, server_id: int) -> None:
        queue = self.waiting.get(server_id, ())
        batches = [(batch, batch.events) for batch in queue if batch.events]
        for batch, _ in batches:
            batch.sealed = True

        def write() -> None:  # all in one call: in a flood, each await takes long
            for batch, events in batches:
                batch.path = batch.path or spool.write(self._database, server_id, events)

        try:
            await asyncio.to_thread(write)
        except OSError as error:
            raise BayeliffError(f"Waiting cases cannot be written: {error.strerror}.") from error
        finally:
            for batch, _ in batches:
                if batch.path:
                    self._release(batch)
            await _remove([batch for batch, _ in batches if batch not in queue])

    async def _store_waiting(self, server_id: int) -> None:
        while queue := self.waiting.get(server_id):
            batch = queue[0]
            batch.sealed = True
            events = batch.events or await self._read(server_id, batch)
            while batch.stored < len(events) and (server := self._app.servers.get(server_id)):
                batch.stored += await self._store_some(server, events[batch.stored :])
                self._on_filed(server_id)
            await _remove([batch])
            self._release(queue.popleft())
        self.waiting.pop(server_id, None)
        self._stop_timer(server_id)

    async def _read(self, server_id: int, batch: Batch) -> list[Event]:
        assert batch.path is not None
        try:
            events = await asyncio.to_thread(spool.read, batch.path)
        except (ValueError, TypeError, KeyError):
            log.error("%s is damaged, and its cases were not stored.", batch.path)
            self.lost[server_id] += 1
            batch.path = None  # so that it is left for the operator
            return []
        for event in events:
            if isinstance(event, Case):
                self.watch(event)
        return events

    async def _store_some(self, server: Server, events: Sequence[Event]) -> int:
        """One transaction. Returns how many of the events it dealt with."""
        done, deadline = 0, time.monotonic() + TRANSACTION_SECONDS
        try:
            # Not `app.change`: storing must not wait for a model, or fail with one.
            async with self._app.db.write() as tx:
                while done < len(events) and (not done or time.monotonic() < deadline):
                    await filing.apply(tx, server.settings, events[done])
                    done += 1
        except StoreError:
            raise
        except Exception:
            # One event that can never be stored must not hold up all that follow it.
            if done and len(events) > 1:
                return await self._store_some(server, events[: min(done, len(events) - 1)])
            log.exception("Server %s: an event could not be stored", server.id)
            self.lost[server.id] += 1
            return 1
        return done

    def _release(self, batch: Batch) -> None:
        self._size -= sum(map(_size, batch.events))
        batch.events = []


async def _remove(batches: Sequence[Batch]) -> None:
    for path in [batch.path for batch in batches if batch.path]:
        await asyncio.to_thread(path.unlink, missing_ok=True)


def _size(event: Event) -> int:
    return EVENT_OVERHEAD + (2 * len(event.text) if isinstance(event, Case) else 0)

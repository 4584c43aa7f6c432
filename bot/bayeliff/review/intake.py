"""From the listeners to the database: in order, in batches, and kept while it is unwritable."""

import itertools
import logging
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable

from bayeliff.review import filing
from bayeliff.review.filing import Event, Finding
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.state.worker import Worker
from bayeliff.store import cases
from bayeliff.store.connection import StoreError

log = logging.getLogger(__name__)

BATCH = 100
MOST_WATCHED = 50_000
# What may wait in memory, in characters: about 50,000 ordinary messages.
MOST_WAITING = 30_000_000
EVENT_OVERHEAD = 500


class Intake:
    def __init__(self, app: App, on_filed: Callable[[int], None]) -> None:
        self.worker = Worker(self._drain, app.now)
        # Messages that have a case. Edits and deletions of all others never reach the disk.
        self.watched: OrderedDict[int, None] = OrderedDict()
        self.waiting: defaultdict[int, deque[Event]] = defaultdict(deque)
        self.lost: Counter[int] = Counter()
        self._app = app
        self._on_filed = on_filed
        self._size = 0

    async def load(self) -> None:
        newest = await cases.newest_message_ids(self._app.db.reader, MOST_WATCHED)
        self.watched = OrderedDict.fromkeys(newest)

    def watch(self, finding: Finding) -> None:
        self.watched.update(dict.fromkeys(finding.message_ids))
        while len(self.watched) > MOST_WATCHED:
            self.watched.popitem(last=False)

    def submit(self, server_id: int, event: Event) -> None:
        if self._size + _size(event) > MOST_WAITING:
            if not self.lost[server_id]:
                log.warning("Server %s: too many cases wait to be stored; dropping.", server_id)
            self.lost[server_id] += 1
            return
        if isinstance(event, Finding):
            self.watch(event)
        self._size += _size(event)
        self.waiting[server_id].append(event)
        self.worker.wake(server_id)

    async def close(self, patience: float) -> None:
        """Store what still waits, with one last try where the database had failed."""
        for server_id in self.waiting:
            self.worker.failures.pop(server_id, None)
            self.worker.wake(server_id)
        await self.worker.close(patience)
        if left := sum(map(len, self.waiting.values())):
            log.warning("Stopping with %s events that could not be stored.", left)

    async def _drain(self, server_id: int) -> None:
        queue = self.waiting[server_id]
        while batch := list(itertools.islice(queue, BATCH)):
            if server := self._app.servers.get(server_id):
                await self._store(server, batch)
            self._size -= sum(_size(queue.popleft()) for _ in batch)
            self._on_filed(server_id)
        del self.waiting[server_id]

    async def _store(self, server: Server, batch: list[Event]) -> None:
        try:
            async with self._app.db.write() as tx:
                for event in batch:
                    await filing.apply(tx, server.settings, event)
        except StoreError:
            raise
        except Exception:
            # One event that can never be stored must not hold up all that follow it.
            if len(batch) == 1:
                log.exception("Server %s: an event could not be stored", server.id)
                self.lost[server.id] += 1
                return
            for event in batch:
                await self._store(server, [event])


def _size(event: Event) -> int:
    return EVENT_OVERHEAD + (2 * len(event.case.text) if isinstance(event, Finding) else 0)

"""Background work for each server: started on demand, never twice at once, and retried."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.state.app import Clock

log = logging.getLogger(__name__)

LONGEST_PAUSE = 60
# After this many failures in a row only the timer tries again, however much new work comes.
EAGER_TRIES = 3


class Failure(NamedTuple):
    reason: str
    times: int
    retry_at: float


class Worker:
    """`work` does everything that is waiting for one server, and may safely be run again."""

    def __init__(self, work: Callable[[int], Awaitable[None]], clock: Clock) -> None:
        self.failures: dict[int, Failure] = {}
        self._work = work
        self._now = clock
        self._wanted: set[int] = set()
        self._running: dict[int, asyncio.Task[None]] = {}
        self.closed = False

    @property
    def busy(self) -> bool:
        return bool(self._wanted or self._running)

    def wake(self, server_id: int) -> None:
        self._wanted.add(server_id)
        failure = self.failures.get(server_id)
        if failure is None or failure.times < EAGER_TRIES:
            self._start(server_id)

    def retry(self) -> None:
        for server_id, failure in self.failures.items():
            if self._now() >= failure.retry_at:
                self._start(server_id)

    async def finish(self, server_id: int) -> None:
        """Do the server's work now. If it fails, raise the reason."""
        self._wanted.add(server_id)
        self._start(server_id)
        if task := self._running.get(server_id):
            await asyncio.wait([task])
        if failure := self.failures.get(server_id):
            raise BayeliffError(failure.reason)

    async def drain(self, seconds: float) -> None:
        """Try all work at once, failed or not, and wait for it for that long at most."""
        for server_id in self._wanted:
            self._start(server_id)
        if self._running:
            await asyncio.wait(self._running.values(), timeout=seconds)

    async def close(self, seconds: float) -> None:
        """Let running work finish for that long, then cancel it."""
        self.closed = True
        await self.drain(seconds)
        if running := list(self._running.values()):
            for task in running:
                task.cancel()
            await asyncio.wait(running)

    def _start(self, server_id: int) -> None:
        if server_id not in self._running and not self.closed:
            self._running[server_id] = asyncio.create_task(self._run(server_id))

    async def _run(self, server_id: int) -> None:
        try:
            while server_id in self._wanted:
                self._wanted.remove(server_id)
                await self._work(server_id)
                self.failures.pop(server_id, None)
        except BayeliffError as error:
            if self._fail(server_id, str(error)):
                log.warning("Server %s: %s", server_id, error)
        except Exception:
            if self._fail(server_id, "Something failed unexpectedly; see the bot's log."):
                log.exception("Background work failed for server %s", server_id)
        finally:
            del self._running[server_id]

    def _fail(self, server_id: int, reason: str) -> bool:
        """Plan the next try. Returns whether the reason is news."""
        last = self.failures.get(server_id, Failure("", 0, 0))
        pause = min(2 ** (last.times + 1), LONGEST_PAUSE)
        self.failures[server_id] = Failure(reason, last.times + 1, self._now() + pause)
        self._wanted.add(server_id)
        return reason != last.reason

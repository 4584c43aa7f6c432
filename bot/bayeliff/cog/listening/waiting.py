"""Work that must wait: for a server's model to load, or for Discord to describe a member."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable

import aiohttp
import discord

from bayeliff.scanning.judge import Judge
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.state.worker import Worker
from bayeliff.store.connection import StoreError

log = logging.getLogger(__name__)

SCANS_AT_ONCE = 100
# A judge with this revision matches no ledger, so it is replaced as soon as one can be read.
STOPGAP = -1

Scan = Callable[[Judge], None]
Sequel = Callable[[discord.Member | None], None]


class WaitingPosts:
    """Scans run in the order in which they came: split abuse makes sense in no other."""

    def __init__(self, app: App) -> None:
        self.waiting: dict[int, deque[Scan]] = {}
        self.worker = Worker(self._drain, app.now)
        self._app = app

    def add(self, server: Server, scan: Scan) -> None:
        if server.judge and server.id not in self.waiting:
            scan(server.judge)
            return
        self.waiting.setdefault(server.id, deque()).append(scan)
        if server.judge:
            # Two out for each one in, or a flood could outrun the worker for ever.
            self._run(self.waiting[server.id], server.judge, 2)
        self.worker.wake(server.id)

    async def judge(self, server: Server) -> Judge:
        try:
            return await self._app.judge(server)
        except StoreError as error:
            log.warning("Server %s is scanned by the starter model for now. %s", server.id, error)
            return self._stopgap(server)

    async def close(self, patience: float) -> None:
        """Scan everything, with the starter model where a server's own is still not loaded."""
        await self.worker.close(patience)
        for server_id, scans in self.waiting.items():
            if server := self._app.servers.get(server_id):
                self._run(scans, server.judge or self._stopgap(server), len(scans))
        self.waiting.clear()

    def _stopgap(self, server: Server) -> Judge:
        server.judge = Judge(self._app.starter, revision=STOPGAP)
        return server.judge

    async def _drain(self, server_id: int) -> None:
        while self.waiting.get(server_id) and (server := self._app.servers.get(server_id)):
            self._run(self.waiting[server_id], await self.judge(server), SCANS_AT_ONCE)
            await asyncio.sleep(0)
        self.waiting.pop(server_id, None)

    def _run(self, scans: deque[Scan], judge: Judge, most: int) -> None:
        for _ in range(min(len(scans), most)):
            try:
                scans.popleft()(judge)
            except Exception:  # those behind it must still be scanned
                log.exception("A message could not be scanned")


class Lookups:
    """Without the members intent, only a member's own message says what roles they hold."""

    def __init__(self, app: App) -> None:
        self.waiting: dict[int, dict[tuple[discord.Guild, int], list[Sequel]]] = {}
        self.worker = Worker(self._drain, app.now)

    def add(self, guild: discord.Guild, member_id: int, sequel: Sequel) -> None:
        self.waiting.setdefault(guild.id, {}).setdefault((guild, member_id), []).append(sequel)
        self.worker.wake(guild.id)

    async def close(self, patience: float) -> None:
        await self.worker.close(patience)
        for wanted in self.waiting.values():
            for sequels in wanted.values():
                for sequel in sequels:
                    sequel(None)
        self.waiting.clear()

    async def _drain(self, server_id: int) -> None:
        while wanted := self.waiting.get(server_id):
            who = next(iter(wanted))
            member = await find_member(*who)
            for sequel in wanted.pop(who):
                sequel(member)
        self.waiting.pop(server_id, None)


async def find_member(guild: discord.Guild, member_id: int) -> discord.Member | None:
    """None if they have left or Discord cannot say: what they wrote matters all the same."""
    try:
        return guild.get_member(member_id) or await guild.fetch_member(member_id)
    except (discord.HTTPException, aiohttp.ClientError, OSError):
        return None

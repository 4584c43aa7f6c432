"""A bot in a process of its own, which reports its resources whenever it reads a line."""

import asyncio
import contextlib
import json
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import discord
import psutil
from discord.ext import commands

from bayeliff.cog.standalone.bot import INTENTS, StandAloneBot
from bayeliff.config import Config
from scripts.harness.wire import pointed_at

if TYPE_CHECKING:  # The stand-in loads simcord, which would count toward the bot's memory.
    from scripts.harness.standin import StandIn

TICK_SECONDS = 0.002
READY_SECONDS = 0.2
IDLE_SECONDS = 0.1


class Report(NamedTuple):
    wall: float
    cpu: float
    stall: float  # the longest since the last report
    megabytes: float


Probe = Callable[[], Awaitable[Report]]


@contextlib.asynccontextmanager
async def started(stage: "StandIn", kind: str, db: Path) -> AsyncIterator[Probe]:
    """Run the "bayeliff" bot, or a "counting" bot that only counts messages."""
    pipe = asyncio.subprocess.PIPE
    arguments = ("-m", __name__, kind, str(stage.port), stage.token, str(db))
    process = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, stdin=pipe, stdout=pipe
    )

    async def probe() -> Report:
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(b"\n")
        return Report(*json.loads(await process.stdout.readline()))

    try:
        await probe()
        yield probe
    finally:
        await process.communicate(b"")


async def idle(probe: Probe) -> Report:
    """The report once the bot has done all its work, which may be well after it has heard it."""
    report = await probe()
    while True:
        await asyncio.sleep(IDLE_SECONDS)
        if (later := await probe()).cpu - report.cpu < IDLE_SECONDS / 8:
            return report
        report = later


def _make_bot(kind: str, db: str) -> discord.Client:
    if kind == "bayeliff":
        return StandAloneBot(Config(db=db), guild_ready_timeout=READY_SECONDS)
    bot = commands.Bot("!", intents=INTENTS, guild_ready_timeout=READY_SECONDS)
    count = 0

    @bot.listen()
    async def on_message(_: discord.Message) -> None:
        nonlocal count
        count += 1

    return bot


async def _watch(stalls: list[float]) -> None:
    while True:
        before = time.perf_counter()
        await asyncio.sleep(TICK_SECONDS)
        stalls[0] = max(stalls[0], time.perf_counter() - before - TICK_SECONDS)


async def _serve(kind: str, token: str, db: str) -> None:
    stalls = [0.0]
    async with _make_bot(kind, db) as bot:
        await bot.login(token)
        tasks = [asyncio.create_task(bot.connect()), asyncio.create_task(_watch(stalls))]
        await bot.wait_until_ready()
        while await asyncio.to_thread(sys.stdin.readline):
            megabytes = psutil.Process().memory_info().rss / 2**20
            print(json.dumps([time.time(), time.process_time(), stalls[0], megabytes]), flush=True)
            stalls[0] = 0.0
    for task in tasks:
        task.cancel()


if __name__ == "__main__":
    kind, port, token, db = sys.argv[1:]
    with pointed_at(int(port)):
        asyncio.run(_serve(kind, token, db))

"""Send a raid through the real bot, on the stand-in with Discord-like rate limits."""

import argparse
import asyncio
import tempfile
import time
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from bayeliff.cli.output import table
from bayeliff.cog.desk import practice
from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import Config
from bayeliff.demo.standin import Value
from scripts.harness.standin import StandIn

INSULT = "you are a worthless idiot"
RAIDS: dict[str, Callable[[int], str]] = {
    "One text": lambda _: INSULT,
    "All different": lambda number: f"{INSULT}. {number}",
}
HEADINGS = ["Raid", "Cases", "Cards", "Pings", "Writes", "429s", "Slowest queue", "Delete all"]


class Raid:
    """Each message comes from an account of its own."""

    def __init__(self, stage: StandIn) -> None:
        self.stage = stage
        self.server = stage.add_server("Garden")
        self.chat = self.server.add_channel("chat")
        self.review = self.server.add_channel("review", private=True)

    async def command(self, name: str, **values: Value) -> float:
        started = time.perf_counter()
        await self.stage.command(self.server.owner, self.chat, name, **values)
        return time.perf_counter() - started

    async def send(self, text: Callable[[int], str], messages: int, seconds: float) -> None:
        started = time.perf_counter()
        for number in range(messages):
            await asyncio.sleep(started + seconds * number / messages - time.perf_counter())
            self.stage.say(self.server.add_member(f"raider{number}"), self.chat, text(number))

    async def slowest_answer(self, sending: asyncio.Task[None]) -> float:
        slowest = 0.0
        while not sending.done():
            slowest = max(slowest, await self.command("bayeliff queue"))
            await asyncio.sleep(1)
        return slowest

    async def delete_all(self) -> float:
        card = next(post for post in self.review.messages if "Delete all" in post.controls)
        started = time.perf_counter()
        asked = await self.stage.click(self.server.owner, card, "Delete all")
        (question,) = await self.stage.until(lambda: asked.messages)
        await self.stage.click(self.server.owner, question, "Delete")
        await self.stage.until(lambda: "Deleted" in question.content, seconds=600)
        return time.perf_counter() - started


async def measure(name: str, messages: int, seconds: float, db: Path) -> list[str]:
    async with StandIn(second=1) as stage:
        raid, bot = Raid(stage), StandAloneBot(Config(db=str(db)), guild_ready_timeout=0.05)
        async with stage.connected(bot):
            await raid.command(
                "bayeliff-admin setup",
                learn=True,
                review_channel=raid.review,
                ping_role=raid.server.moderators,
            )
            sending = asyncio.create_task(raid.send(RAIDS[name], messages, seconds))
            slowest = await raid.slowest_answer(sending)
            await stage.settle(quiet=6)
            cases = await bot.cog.app.db.reader.value("SELECT count(*) FROM cases")
            requests, deleting = len(stage.calls("* /channels/*")), await raid.delete_all()
        posts = raid.review.messages
        counts = [
            cases,
            sum(bool(post.embeds) and practice.TITLE not in post.text for post in posts),
            sum("<@&" in post.content for post in posts),
            requests,
            sum(call.status == HTTPStatus.TOO_MANY_REQUESTS for call in stage.calls()),
        ]
    return [name, *(f"{count:,}" for count in counts), f"{slowest:.2f} s", f"{deleting:.0f} s"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--messages", type=int, default=5000)
    parser.add_argument("--seconds", type=float, default=60)


def run(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            asyncio.run(
                measure(name, options.messages, options.seconds, Path(folder, f"{number}.db"))
            )
            for number, name in enumerate(RAIDS)
        ]
    print(table([HEADINGS, *rows]))

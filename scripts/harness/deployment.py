"""A server on the stand-in, and the real `bayeliff run` process serving it."""

import asyncio
import contextlib
from asyncio.subprocess import Process
from collections.abc import AsyncIterator

from bayeliff.cog.slash.setup import PRACTICE_TITLE
from scripts.harness.interactions import Reply, Value
from scripts.harness.launcher import launched
from scripts.harness.standin import StandIn
from scripts.harness.world import Message

TIMEOUT_SECONDS = 30


class Place:
    """A server with a chat, a review channel and a member."""

    def __init__(self, stage: StandIn, shard: int = 0) -> None:
        self.stage = stage
        self.server = stage.add_server("Garden", shard=shard)
        self.chat = self.server.add_channel("chat")
        self.review = self.server.add_channel("review", private=True)
        self.member = self.server.add_member("member")

    async def command(self, name: str, /, **values: Value) -> str:
        return (await self.stage.command(self.server.owner, self.chat, name, **values)).text

    async def set_up(self, **options: Value) -> str:
        """Without the practice card, so that the review channel starts empty."""
        setup = "bayeliff-admin setup"
        reply = await self.command(setup, review_channel=self.review, learn=True, **options)
        for card in [each for each in self.review.messages if PRACTICE_TITLE in each.text]:
            self.stage.state.delete(card)
        return reply

    async def teach(self, text: str, verdict: str = "abusive") -> str:
        return await self.command("bayeliff teach", text=text, verdict=verdict)

    def say(self, text: str) -> Message:
        return self.stage.say(self.member, self.chat, text)

    async def press(self, card: Message, label: str) -> Reply:
        """As the owner: a button on the card, or behind its Show more."""
        if label not in card.controls:
            card = (await self.stage.click(self.server.owner, card, "Show more")).message
        return await self.stage.click(self.server.owner, card, label)

    async def card(self, words: str) -> list[Message]:
        return await self.stage.until(lambda: [m for m in self.review.messages if words in m.text])


@contextlib.asynccontextmanager
async def running(stage: StandIn, *options: object, **environment: str) -> AsyncIterator[Process]:
    """`bayeliff run`, once it is online. Its output so far is `process.greeting`."""
    async with launched(stage, "run", *options, **environment) as process:
        assert process.stdout is not None
        online = process.stdout.readuntil(b"Online as")
        vars(process)["greeting"] = (await asyncio.wait_for(online, TIMEOUT_SECONDS)).decode()
        yield process


async def finished(process: Process) -> tuple[int | None, str]:
    """The exit code, and the output that has not been read."""
    output, _ = await asyncio.wait_for(process.communicate(), TIMEOUT_SECONDS)
    return process.returncode, output.decode()

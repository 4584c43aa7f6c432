"""A server on the stand-in, and the real `bayeliff run` process serving it."""

import asyncio
import contextlib

from tests.support.launcher import launched

PATIENCE_SECONDS = 30


class Place:
    """A server with a chat, a review channel and a member."""

    def __init__(self, stage, shard=0):
        self.stage = stage
        self.server = stage.add_server("Garden", shard=shard)
        self.chat = self.server.add_channel("chat")
        self.review = self.server.add_channel("review", private=True)
        self.member = self.server.add_member("member")

    async def command(self, name, **values):
        return (await self.stage.command(self.server.owner, self.chat, name, **values)).text

    async def set_up(self):
        return await self.command("bayeliff-admin setup", review_channel=self.review, learn=True)

    async def teach(self, text, verdict="abusive"):
        return await self.command("bayeliff teach", text=text, verdict=verdict)

    def say(self, text):
        return self.stage.say(self.member, self.chat, text)

    async def card(self, words):
        return await self.stage.until(lambda: [m for m in self.review.messages if words in m.text])


@contextlib.asynccontextmanager
async def running(stage, *options, **environment):
    """`bayeliff run`, once it is online. Its output so far is `process.greeting`."""
    async with launched(stage, "run", *options, **environment) as process:
        online = process.stdout.readuntil(b"Online as")
        process.greeting = (await asyncio.wait_for(online, PATIENCE_SECONDS)).decode()
        yield process


async def finished(process):
    """The exit code, and the output that has not been read."""
    output, _ = await asyncio.wait_for(process.communicate(), PATIENCE_SECONDS)
    return process.returncode, output.decode()

"""The small server in which the tour and the playground take place, and their scenes."""

import asyncio
import contextlib
import itertools
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import cast

import msgspec

from bayeliff.cog.core import Bayeliff
from bayeliff.cog.interactions import COG_NAME
from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import Config
from bayeliff.demo.standin import Attachment, Member, Message, Reply, StandIn
from bayeliff.demo.standin.driver import POLL_SECONDS, TIMEOUT_SECONDS
from bayeliff.store import cards, cases

FOLDER = Path(__file__).parent
PICTURE_SIZE = 480, 270  # Of giveaway.png.
CHANNELS = ("general", "clips", "off-topic")
NAMES = ("Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jun", "Kit", "Lena")
SETTLED_DAYS = 400
READY_SECONDS = 0.05  # The stand-in sends its servers at once.


class Line(msgspec.Struct, forbid_unknown_fields=True):
    text: str = ""
    who: str = ""
    answers: str = ""
    channel: str = CHANNELS[0]
    picture: bool = False


class Scene(msgspec.Struct, forbid_unknown_fields=True):
    """scenes.toml explains the fields, and those of a line."""

    title: str = ""
    hint: str = ""
    draft: str = ""
    repeat: int = 1
    newcomers: bool = False
    lines: tuple[Line, ...] = ()


SCENES = msgspec.toml.decode((FOLDER / "scenes.toml").read_bytes(), type=dict[str, Scene])


class Community:
    _cog: Bayeliff

    def __init__(self, stage: StandIn, database: Path) -> None:
        self.stage = stage
        self.server = stage.add_server("Demo server")
        self.channels = {name: self.server.add_channel(name) for name in CHANNELS}
        self.chat = self.channels[CHANNELS[0]]
        self.review = self.channels["review"] = self.server.add_channel("review", private=True)
        self.moderator = self.server.owner
        self.moderator.name = "Morgan"
        self.visitor = self.server.add_member("Sam", days=SETTLED_DAYS)
        self._config = Config(db=str(database))
        self._arrivals = itertools.count()

    @contextlib.asynccontextmanager
    async def bot_running(self) -> AsyncIterator[None]:
        """The same bot as `bayeliff run`. Entering again is a restart on the same database."""
        bot = StandAloneBot(self._config, shard_count=1, guild_ready_timeout=READY_SECONDS)
        async with self.stage.connected(bot):
            self._cog = cast("Bayeliff", bot.get_cog(COG_NAME))
            yield

    async def idle(self) -> None:
        """Wait until the bot has dealt with every message so far, however slow the machine."""
        app, listener, intake = self._cog.app, self._cog.context.listener, self._cog.context.intake
        await self.stage.caught_up()
        await app.learner.refresh(app.servers[self.server.id])  # Scanning waits for the model too.
        await self.stage.until(lambda: not (listener.busy or intake.busy))
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while await cards.servers_with_work(app.db.reader):  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)

    async def flagged(self) -> list[int]:
        """The ids of the messages that are stored as cases."""
        return await cases.newest_message_ids(self._cog.app.db.reader, sys.maxsize)

    async def set_up(self) -> Reply:
        """Without the practice card: here a real one is a click away."""
        reply = await self.stage.command(
            self.moderator,
            self.review,
            "bayeliff-admin setup",
            review_channel=self.review,
            learn=True,
        )
        for card in self.review.messages:
            self.stage.state.delete(card)
        return reply

    def arrival(self, *, new: bool = False) -> Member:
        """A member who has not spoken yet: a settled one, or an account that was made just now."""
        lap, place = divmod(next(self._arrivals), len(NAMES))
        name = f"{NAMES[place]}{lap + 1 if lap else ''}"
        return self.server.add_member(name, days=0 if new else SETTLED_DAYS)

    def newcomer_says(self, text: str) -> Message:
        return self.stage.say(self.arrival(new=True), self.chat, text)

    def play(self, scene: Scene) -> Iterator[Message]:
        """Say the next line at each step. Its speakers have said nothing before the scene."""
        latest: dict[str, Message] = {}  # By the name of its speaker.
        for line in scene.lines * scene.repeat:
            returning = line.who and line.who in latest
            author = latest[line.who].author if returning else self.arrival(new=scene.newcomers)
            mentions = {who: f"<@{message.author.id}>" for who, message in latest.items()}
            latest[line.who] = self.stage.say(
                author,
                self.channels[line.channel],
                line.text.format_map(mentions),
                reply_to=latest[line.answers] if line.answers else None,
                uploads=[_picture()] if line.picture else [],
            )
            yield latest[line.who]


def _picture() -> Attachment:
    return Attachment("giveaway.png", (FOLDER / "giveaway.png").read_bytes(), *PICTURE_SIZE)


@contextlib.asynccontextmanager
async def temporary_community(stage: StandIn | None = None) -> AsyncIterator[Community]:
    with tempfile.TemporaryDirectory(prefix="bayeliff-demo-") as folder:
        async with stage or StandIn() as started:
            yield Community(started, Path(folder, "demo.db"))

"""The small server in which the tour and the playground take place, and their scenes."""

import asyncio
import contextlib
import itertools
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import discord
import msgspec
from simcord import ChannelHandle, InteractionResult, MemberActor, RoleHandle

from bayeliff.cog.core import Bayeliff
from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import Config
from bayeliff.demo.simulation import POLL_SECONDS, TIMEOUT_SECONDS, Simulation, Upload, until
from bayeliff.store import cards, cases

FOLDER = Path(__file__).parent
PICTURE = Upload("giveaway.png", (FOLDER / "giveaway.png").read_bytes(), 480, 270)
CHANNELS = ("general", "clips", "off-topic")
NAMES = ("Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jun", "Kit", "Lena")
SETTLED_DAYS = 400
MODERATING = discord.Permissions(manage_messages=True, moderate_members=True, ban_members=True)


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
    def __init__(self, database: Path) -> None:
        self._config = Config(db=str(database))
        self._arrivals = itertools.count()
        self.bot = StandAloneBot(self._config, shard_count=1)  # The same as `bayeliff run`.
        self.env = Simulation(self.bot)
        self.server = self.env.create_guild("Demo server", owner=self.env.create_user("Morgan"))
        self.moderator = self.server.add_member(self.server.owner)
        self.members = {self.moderator.id: self.moderator}  # Banned ones too.
        self.forms: dict[str, tuple[MemberActor, InteractionResult]] = {}  # By custom id.
        self.visitor = self._join("Sam", SETTLED_DAYS)
        self.chat, *_ = [self.server.create_text_channel(name) for name in CHANNELS]
        moderators = self.server.create_role("Moderators", permissions=MODERATING)
        self.review = self.server.create_text_channel(
            "review",
            overwrites={
                self.server.default_role: discord.PermissionOverwrite(view_channel=False),
                self.server.roles["Bayeliff"]: discord.PermissionOverwrite(view_channel=True),
                moderators: discord.PermissionOverwrite(view_channel=True),
            },
        )

    async def start(self) -> None:
        """Without the practice card: here a real one is a click away."""
        await self.env.start()
        await until(self.bot.is_ready)
        setup = "bayeliff-admin setup"
        await self.moderator.slash(self.review, setup, review_channel=self.review, learn=True)
        for card in self.review.history():
            await self.moderator.delete(card)

    async def restart(self) -> None:
        """On the same database."""
        await self.bot.close()
        self.bot = StandAloneBot(self._config, shard_count=1)
        await self.env.restart_bot(self.bot)
        await until(self.bot.is_ready)

    def find(self, wanted: int) -> ChannelHandle | RoleHandle | MemberActor | None:
        channel = discord.utils.get(self.server.channels.values(), id=wanted)
        role = discord.utils.get(self.server.roles.values(), id=wanted)
        return channel or role or self.members.get(wanted)

    def arrival(self, *, new: bool = False) -> MemberActor:
        """A member who has not spoken yet: a settled one, or an account that was made just now."""
        lap, place = divmod(next(self._arrivals), len(NAMES))
        return self._join(f"{NAMES[place]}{lap + 1 if lap else ''}", 0 if new else SETTLED_DAYS)

    def _join(self, name: str, days: float) -> MemberActor:
        member = self.env.join(self.server, name, days)
        return self.members.setdefault(member.id, member)

    def play(self, scene: Scene) -> Iterator[discord.Message]:
        """Say the next line at each step. Its speakers have said nothing before the scene."""
        latest: dict[str, discord.Message] = {}  # By the name of its speaker.
        for line in scene.lines * scene.repeat:
            last = latest.get(line.who) if line.who else None
            mentions = {who: message.author.mention for who, message in latest.items()}
            latest[line.who] = self.env.say(
                self.members[last.author.id] if last else self.arrival(new=scene.newcomers),
                self.server.channels[line.channel],
                line.text.format_map(mentions),
                reply_to=latest[line.answers] if line.answers else None,
                uploads=[PICTURE] if line.picture else [],
            )
            yield latest[line.who]


@contextlib.asynccontextmanager
async def temporary_community() -> AsyncIterator[Community]:
    with tempfile.TemporaryDirectory(prefix="bayeliff-demo-") as folder:
        community = Community(Path(folder, "demo.db"))
        try:
            await community.start()
            yield community
        finally:
            await community.bot.close()
            await community.env.shutdown()


async def idle(cog: Bayeliff) -> None:
    """Wait until the bot has dealt with every message so far, however slow the machine."""
    await asyncio.sleep(0)  # For the tasks of events that were just sent.
    for server in list(cog.app.servers.values()):
        await cog.app.learner.refresh(server)  # Scanning waits for the model too.
    await until(lambda: not (cog.context.listener.busy or cog.context.intake.busy))
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while await cards.servers_with_work(cog.app.db.reader):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)


async def flagged(cog: Bayeliff) -> list[int]:
    """The ids of the messages that are stored as cases."""
    return await cases.newest_message_ids(cog.app.db.reader, sys.maxsize)

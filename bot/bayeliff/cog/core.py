"""The cog: its life cycle, listeners and timers. The work itself is done elsewhere."""

import logging
from collections.abc import Awaitable

import discord
from discord.ext import commands, tasks

from bayeliff.cog.context import Context
from bayeliff.cog.desk.background import Desk
from bayeliff.cog.desk.buttons import CardButton
from bayeliff.cog.desk.scanner import is_chat
from bayeliff.cog.interactions import COG_NAME
from bayeliff.cog.slash import tree
from bayeliff.cog.slash.demonstration import Vote
from bayeliff.config import Config
from bayeliff.errors import BayeliffError
from bayeliff.privacy import departures
from bayeliff.review import histogram
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store.cases import Trait

log = logging.getLogger(__name__)

SYNC_SECONDS = 2
UPKEEP_SECONDS = 60


class Bayeliff(commands.Cog, name=COG_NAME):
    """Flags likely abuse, and learns from moderators' verdicts."""

    app: App
    desk: Desk
    context: Context

    def __init__(self, bot: commands.Bot, config: Config) -> None:
        self.bot = bot
        self._config = config
        self._commands = tree.build()

    async def cog_load(self) -> None:
        self.app = await App.open(self._config, lambda: discord.utils.utcnow().timestamp())
        self.desk = Desk(self.app, self.bot)
        self.context = self.desk.context
        try:
            await self.desk.intake.load()
            tree.add(self.bot.tree, self._commands)
        except BaseException:
            await self.cog_unload()
            raise
        self.bot.add_dynamic_items(CardButton, Vote)
        self._sync.start()
        self._upkeep.start()

    async def cog_unload(self) -> None:
        self._sync.cancel()
        self._upkeep.cancel()
        self.context.shows.close()
        self.bot.remove_dynamic_items(CardButton, Vote)
        tree.remove(self.bot.tree, self._commands)
        await self.desk.close()
        await logged(histogram.flush(self.app))
        await self.app.close()

    @commands.Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        if unready := self.hear(message):
            await self.desk.scanner.scan_in_turn(unready, message)

    def hear(self, message: discord.Message) -> Server | None:
        """Scan a message at once, or else return its server, whose model must be loaded first."""
        if show := self.context.shows.by_channel.get(message.channel.id):
            show.hear(message)
            return None
        scanner = self.desk.scanner
        server = scanner.watching(message.guild, message.channel, message.author)
        if server is None or not is_chat(message):
            return None
        if server.judge is None or server.id in scanner.backlogs:
            return server
        scanner.scan(server, server.judge, message)
        return None

    @commands.Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        on_show = event.channel_id in self.context.shows.by_channel
        if not on_show or event.message_id in self.desk.intake.watched:
            await self.desk.scanner.edited(event.message)

    @commands.Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self.desk.scanner.deleted(event.guild_id, [event.message_id])

    @commands.Cog.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        self.desk.scanner.deleted(event.guild_id, event.message_ids)

    @commands.Cog.listener()
    async def on_thread_create(self, thread: discord.Thread) -> None:
        await self.desk.scanner.titled(thread)

    @commands.Cog.listener()
    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.name != after.name:
            await self.desk.scanner.titled(after, Trait.EDITED)

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        await logged(self.desk.resume())

    @tasks.loop(seconds=SYNC_SECONDS)
    async def _sync(self) -> None:
        self.desk.retry()
        await logged(self.app.sync())

    @tasks.loop(seconds=UPKEEP_SECONDS)
    async def _upkeep(self) -> None:
        await logged(histogram.flush(self.app))
        await logged(self.desk.upkeep())
        await logged(departures.reconcile(self.app, self._is_in))

    def _is_in(self, guild_id: int) -> bool | None:
        """None unless the server's shard is ours and ready. An outage leaves a server listed."""
        shard_ids = getattr(self.bot, "shard_ids", None)
        if shard_ids is None and self.bot.shard_id is not None:
            shard_ids = [self.bot.shard_id]
        ours = shard_ids is None or (guild_id >> 22) % (self.bot.shard_count or 1) in shard_ids
        return self.bot.get_guild(guild_id) is not None if ours and self.bot.is_ready() else None


async def logged(work: Awaitable[object]) -> None:
    """Run background work. An escaping error would stop its timer for good."""
    try:
        await work
    except BayeliffError as error:
        log.warning("%s", error)
    except Exception:
        log.exception("Background work failed")

"""The cog: its life cycle, listeners and timers. The work itself is done elsewhere."""

import asyncio
import logging
from collections.abc import Awaitable
from functools import partial

import discord
from discord.ext import commands, tasks

from bayeliff import privacy
from bayeliff.cog import posts
from bayeliff.cog.desk.background import Desk
from bayeliff.cog.desk.buttons import CardButton
from bayeliff.cog.interactions import COG_NAME, CallContext
from bayeliff.cog.slash import tree
from bayeliff.cog.slash.demonstration import Vote
from bayeliff.config import Config
from bayeliff.errors import BayeliffError
from bayeliff.review import statistics
from bayeliff.state.app import App
from bayeliff.store.cases import Trait

log = logging.getLogger(__name__)

SYNC_SECONDS = 2
UPKEEP_SECONDS = 60
RELOAD_SECONDS = 30  # After this long, the cog was unloaded for good.


class Bayeliff(commands.Cog, name=COG_NAME):
    """Flags likely abuse, and learns from moderators' verdicts."""

    app: App
    desk: Desk
    context: CallContext

    def __init__(self, bot: commands.Bot, config: Config) -> None:
        self.bot = bot
        self._config = config
        self._commands = tree.build()
        self.lost = 0  # once unloaded: the events that were neither stored nor written to a file

    async def cog_load(self) -> None:
        self.app = await App.open(self._config, lambda: discord.utils.utcnow().timestamp())
        self.desk = Desk(self.app, self.bot)
        self.context = self.desk.context
        try:
            await self.context.intake.load()
            await self.context.listener.load_models()
            tree.add(self.bot.tree, self._commands)
        except BaseException:
            await self._close()
            raise
        self.bot.add_dynamic_items(CardButton, Vote)
        self._sync.start()
        self._upkeep.start()
        self._forget.start()
        self.bot.dispatch("bayeliff_load", self)

    async def cog_unload(self) -> None:
        self._listen_until_replaced()
        await self._close()

    def _listen_until_replaced(self) -> None:
        """Go on scanning through a reload. Cases wait in the intake's files for the next cog."""

        def stop() -> None:
            timer.cancel()
            for name, listener in listeners.items():
                self.bot.remove_listener(listener, name)

        async def hand_over(successor: Bayeliff) -> None:
            stop()
            await self.context.listener.close()
            await self.context.intake.writing.drain(RELOAD_SECONDS)
            await successor.context.intake.resume()

        timer = asyncio.get_running_loop().call_later(RELOAD_SECONDS, stop)
        methods = dict(self.get_listeners()) | {"on_bayeliff_load": hand_over}
        # Wrapped, since discord.py removes the listeners that an unloaded extension defined.
        listeners = {name: partial(each) for name, each in methods.items() if name != "on_ready"}
        for name, listener in listeners.items():
            self.bot.add_listener(listener, name)

    async def _close(self) -> None:
        self._forget.cancel()
        self._sync.cancel()
        self._upkeep.cancel()
        self.context.demos.close()
        self.bot.remove_dynamic_items(CardButton, Vote)
        tree.remove(self.bot.tree, self._commands)
        await self.desk.close()
        self.lost = self.context.intake.lost.total()
        await logged(statistics.flush(self.app))
        await self.app.close()

    @commands.Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        if demo := self.context.demos.by_channel.get(message.channel.id):
            if post := posts.read(message):
                demo.receive(post)
        else:
            await self.context.listener.heard(message)

    @commands.Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        in_demo = event.channel_id in self.context.demos.by_channel
        await self.context.listener.edited(event.message, scan=not in_demo)

    @commands.Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self.context.listener.deleted(event.guild_id, [event.message_id])

    @commands.Cog.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        self.context.listener.deleted(event.guild_id, event.message_ids)

    @commands.Cog.listener()
    async def on_thread_create(self, thread: discord.Thread) -> None:
        await self.context.listener.titled(thread)

    @commands.Cog.listener()
    async def on_thread_join(self, thread: discord.Thread) -> None:
        """Renaming a thread that is not cached, as an archived one is not, arrives as this."""
        await self.context.listener.titled(thread)

    @commands.Cog.listener()
    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.name != after.name:
            await self.context.listener.titled(after, Trait.EDITED)

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        await logged(self.desk.resume())

    @tasks.loop(seconds=SYNC_SECONDS)
    async def _sync(self) -> None:
        self.desk.retry()
        await logged(self.app.sync())
        await logged(self.app.db.finish_scrub())

    @tasks.loop(seconds=UPKEEP_SECONDS)
    async def _upkeep(self) -> None:
        await logged(statistics.flush(self.app))
        await logged(self.desk.upkeep())
        await logged(privacy.forget_departed(self.app, self._is_in))

    @tasks.loop(seconds=UPKEEP_SECONDS)
    async def _forget(self) -> None:
        """A timer of its own, so that a slow database never keeps text in memory for longer."""
        self.context.listener.forget_old()
        self.app.starter.forget()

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

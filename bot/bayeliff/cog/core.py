"""The cog: its life cycle, timers and workers. The work itself is done elsewhere."""

import asyncio
import logging
from collections.abc import Awaitable
from functools import partial
from typing import get_args

import discord
from discord.ext import commands, tasks

from bayeliff import privacy
from bayeliff.cog.access import is_private
from bayeliff.cog.desk.action_runner import run_due
from bayeliff.cog.desk.buttons import CardButton
from bayeliff.cog.desk.publisher import Age, Publisher, review_channel
from bayeliff.cog.display import NO_PINGS
from bayeliff.cog.interactions import COG_NAME, Callback, CallContext
from bayeliff.cog.listening.listener import Listener
from bayeliff.cog.slash import tree
from bayeliff.cog.slash.demonstration import Vote
from bayeliff.config import Config
from bayeliff.errors import BayeliffError
from bayeliff.review import statistics
from bayeliff.review.filing import Reports
from bayeliff.review.intake import Intake
from bayeliff.state.app import App
from bayeliff.state.worker import Worker
from bayeliff.store import cards

log = logging.getLogger(__name__)

SYNC_SECONDS = 2
UPKEEP_SECONDS = 60
SENDING_TIMEOUT = 1.0  # at shutdown; what is not sent by then waits for the next start
RELOAD_SECONDS = 30  # After this long, the cog was unloaded for good.


class Bayeliff(commands.Cog, name=COG_NAME):
    """Flags likely abuse, and learns from moderators' verdicts."""

    app: App
    context: CallContext

    def __init__(self, bot: commands.Bot, config: Config) -> None:
        self.bot = bot
        self.listeners: dict[str, Callback] = {}
        self._config = config
        self._commands = tree.build()
        self._pruned_on: int | None = None
        self._alerted: dict[int, list[str]] = {}

    async def cog_load(self) -> None:
        self.app = app = await App.open(self._config, lambda: discord.utils.utcnow().timestamp())
        app.on_change = self._wake
        intake = Intake(app, self._wake)
        listener = Listener(app, self.bot, intake)
        self._publishers = [
            Worker(Publisher(app, self.bot, age).publish, app.now) for age in get_args(Age)
        ]
        following_up = Worker(self._follow_up, app.now)
        self._alerting = Worker(self._alert, app.now)
        self._senders = *self._publishers, following_up, self._alerting
        posting = self._publishers[0]
        self.context = CallContext(app, listener, intake, Reports(app), posting, following_up)
        try:
            await intake.load()
            await listener.load_models()
            tree.add(self.bot.tree, self._commands)
        except BaseException:
            await self._close()
            raise
        for event in (name for name in dir(listener) if name.startswith("on_")):
            self._listen(event, getattr(listener, event))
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
            for name, listener in self.listeners.items():
                self.bot.remove_listener(listener, name)

        async def hand_over(successor: Bayeliff) -> None:
            stop()
            await self.context.listener.close()
            await self.context.intake.writing.drain(RELOAD_SECONDS)
            await successor.context.intake.resume()

        timer = asyncio.get_running_loop().call_later(RELOAD_SECONDS, stop)
        self._listen("on_bayeliff_load", hand_over)

    def _listen(self, event: str, handler: Callback) -> None:
        """Wrapped, or discord.py would remove it as soon as the extension is unloaded."""
        self.listeners[event] = partial(handler)
        self.bot.add_listener(self.listeners[event], event)

    async def _close(self) -> None:
        self._forget.cancel()
        self._sync.cancel()
        self._upkeep.cancel()
        self.context.listener.demos.close()
        self.bot.remove_dynamic_items(CardButton, Vote)
        tree.remove(self.bot.tree, self._commands)
        await self.context.listener.close()
        await self.context.intake.close()
        await asyncio.gather(*(worker.close(SENDING_TIMEOUT) for worker in self._senders))
        await logged(statistics.flush(self.app))
        await self.app.close()

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        await logged(self._resume())

    @tasks.loop(seconds=SYNC_SECONDS)
    async def _sync(self) -> None:
        intake, listener = self.context.intake, self.context.listener
        for worker in (listener.loading, intake.writing, intake.storing, *self._senders):
            worker.retry()
        for server_id in self.app.servers:
            if intake.problems(server_id) != self._alerted.get(server_id, []):
                self._alerting.wake(server_id)
        await logged(self.app.sync())
        await logged(self.app.db.finish_scrub())

    @tasks.loop(seconds=UPKEEP_SECONDS)
    async def _upkeep(self) -> None:
        await logged(statistics.flush(self.app))
        await logged(self.context.intake.resume())
        await logged(self._expire())
        await logged(self._resume())
        await logged(privacy.forget_departed(self.app, self._is_in))

    @tasks.loop(seconds=UPKEEP_SECONDS)
    async def _forget(self) -> None:
        """A timer of its own, so that a slow database never keeps text in memory for longer."""
        self.context.listener.forget_old()

    def _wake(self, server_id: int) -> None:
        self._publish(server_id)
        self.context.following_up.wake(server_id)

    def _publish(self, server_id: int) -> None:
        for publisher in self._publishers:
            publisher.wake(server_id)

    async def _resume(self) -> None:
        """Take up what was left undone, as by an earlier run."""
        for server_id in await cards.servers_with_work(self.app.db.reader):
            self._wake(server_id)

    async def _follow_up(self, server_id: int) -> None:
        if server := self.app.servers.get(server_id):
            await run_due(self.app, self.bot, server)
            # Last, so that a timeout is lifted before the record of it goes.
            await privacy.finish_erasing(self.app, server)
            self._publish(server_id)

    async def _alert(self, server_id: int) -> None:
        """Tell moderators, once, that cases cannot be stored. It must not need the database."""
        problems = self.context.intake.problems(server_id)
        news = [each for each in problems if each not in self._alerted.get(server_id, ())]
        guild, server = self.bot.get_guild(server_id), self.app.servers.get(server_id)
        if news and guild and server:
            text = " ".join([*news, "Please tell whoever runs the bot."])
            await review_channel(guild, server).send(text, allowed_mentions=NO_PINGS)
        self._alerted[server_id] = problems

    async def _expire(self) -> None:
        await privacy.expire(self.app, partial(is_private, self.bot))
        if self._pruned_on != self.app.today():
            await privacy.prune(self.app)
            self._pruned_on = self.app.today()
            await self.app.db.rewrite()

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

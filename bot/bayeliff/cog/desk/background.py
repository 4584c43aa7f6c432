"""The work that no click starts: storing cases, posting cards, automatic actions and expiry."""

import asyncio
from functools import partial

import aiohttp
import discord

from bayeliff import privacy
from bayeliff.cog.access import find_channel
from bayeliff.cog.desk.action_runner import run_due
from bayeliff.cog.desk.publisher import Publisher, review_channel
from bayeliff.cog.display import NO_PINGS
from bayeliff.cog.interactions import CallContext
from bayeliff.cog.listening.listener import Listener
from bayeliff.review.intake import Intake
from bayeliff.review.reports import Reports
from bayeliff.state.app import App
from bayeliff.state.worker import Worker
from bayeliff.store import cards, members

SENDING_TIMEOUT = 1.0  # seconds at shutdown; what is not sent by then waits for the next start


class Desk:
    def __init__(self, app: App, client: discord.Client) -> None:
        self.intake = Intake(app, self.wake)
        self.listener = Listener(app, client, self.intake)
        self._alerts = Alerts(app, client, self.intake)
        self.publishing = Worker(Publisher(app, client).publish, app.now)
        self.following_up = Worker(self._follow_up, app.now)
        self.context = CallContext(
            app, self.listener, self.intake, Reports(app), self.publishing, self.following_up
        )
        app.on_change = self.wake
        self._app = app
        self._client = client
        self._pruned_on: int | None = None

    def wake(self, server_id: int) -> None:
        self.publishing.wake(server_id)
        self.following_up.wake(server_id)

    def retry(self) -> None:
        self._alerts.look()
        reading = self.listener.loading, self.intake.writing, self.intake.storing
        for worker in (*reading, self.publishing, self.following_up):
            worker.retry()

    async def upkeep(self) -> None:
        self.context.reports.forget_old()
        try:
            await self.intake.resume()
            await self._expire()
        finally:
            await self.resume()

    async def resume(self) -> None:
        """Take up what was left undone, as by an earlier run."""
        db = self._app.db.reader
        with_work = await cards.servers_with_work(db)
        for server_id in {*with_work, *await members.servers_with_marked_labels(db)}:
            self.wake(server_id)

    async def close(self) -> None:
        await self.listener.close()
        await self.intake.close()
        workers = self.publishing, self.following_up, self._alerts.worker
        await asyncio.gather(*(worker.close(SENDING_TIMEOUT) for worker in workers))

    async def _expire(self) -> None:
        await privacy.expire(self._app, partial(_is_private, self._client))
        if self._pruned_on != self._app.today():
            await privacy.prune(self._app)
            self._pruned_on = self._app.today()
            await self._app.db.rewrite()

    async def _follow_up(self, server_id: int) -> None:
        if (server := self._app.servers.get(server_id)) is None:
            return
        await run_due(self._app, self._client, server)
        # Last, so that a timeout is lifted before the record of it goes.
        await privacy.finish_erasing(self._app, server)
        self.publishing.wake(server_id)


def storing_troubles(intake: Intake, server_id: int) -> list[str]:
    troubles = []
    if failure := intake.writing.failures.get(server_id) or intake.storing.failures.get(server_id):
        troubles.append(f"New cards are delayed until their cases can be stored. {failure.reason}")
    if intake.lost[server_id]:
        troubles.append("Some flagged messages could not be stored and have no card.")
    return troubles


class Alerts:
    """Tells moderators that cases cannot be stored. It needs no database, which is what failed.

    Each trouble is told once, and again only if it has ended meanwhile.
    """

    def __init__(self, app: App, client: discord.Client, intake: Intake) -> None:
        self.worker = Worker(self._tell, app.now)
        self._app = app
        self._client = client
        self._intake = intake
        self._told: dict[int, list[str]] = {}

    def look(self) -> None:
        failing = {*self._intake.writing.failures, *self._intake.storing.failures}
        for server_id in {*failing, *self._intake.lost, *self._told}:
            if storing_troubles(self._intake, server_id) != self._told.get(server_id, []):
                self.worker.wake(server_id)
        self.worker.retry()

    async def _tell(self, server_id: int) -> None:
        troubles = storing_troubles(self._intake, server_id)
        news = [each for each in troubles if each not in self._told.get(server_id, ())]
        guild, server = self._client.get_guild(server_id), self._app.servers.get(server_id)
        if news and guild and server:
            text = " ".join([*news, "Please tell whoever runs the bot."])
            await review_channel(guild, server).send(text, allowed_mentions=NO_PINGS)
        self._told[server_id] = troubles


async def _is_private(client: discord.Client, server_id: int, channel_id: int) -> bool | None:
    """As Discord's own Private switch means it. A channel that is gone may have been."""
    guild = client.get_guild(server_id)
    if guild is None or guild.unavailable:
        return None
    try:
        channel = await find_channel(guild, channel_id)
    except (discord.HTTPException, aiohttp.ClientError, OSError):
        return None
    if isinstance(channel, discord.Thread):
        channel = None if channel.is_private() else channel.parent
    return channel is None or channel.overwrites_for(guild.default_role).view_channel is False

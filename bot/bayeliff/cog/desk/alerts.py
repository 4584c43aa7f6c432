"""Telling moderators that cases cannot be stored. It needs no database, which is what failed."""

import discord

from bayeliff.cog.desk.publisher import review_channel
from bayeliff.cog.display import NO_PINGS
from bayeliff.review.intake import Intake
from bayeliff.state.app import App
from bayeliff.state.worker import Worker


def storing_troubles(intake: Intake, server_id: int) -> list[str]:
    troubles = []
    if failure := intake.storing.failures.get(server_id):
        troubles.append(f"New cards are delayed until their cases can be stored. {failure.reason}")
    if intake.lost[server_id]:
        troubles.append("Some flagged messages could not be stored and have no card.")
    return troubles


class Alerts:
    """Each trouble is told once, and again only if it has ended meanwhile."""

    def __init__(self, app: App, client: discord.Client, intake: Intake) -> None:
        self.worker = Worker(self._tell, app.now)
        self._app = app
        self._client = client
        self._intake = intake
        self._told: dict[int, list[str]] = {}

    def look(self) -> None:
        for server_id in {*self._intake.storing.failures, *self._intake.lost, *self._told}:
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

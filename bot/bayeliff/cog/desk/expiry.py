"""The timer's part in privacy: expiring text, and rewriting the file once a day."""

import aiohttp
import discord

from bayeliff import privacy
from bayeliff.cog.access import find_channel
from bayeliff.state.app import App


class Expiry:
    def __init__(self, app: App, client: discord.Client) -> None:
        self._app = app
        self._client = client
        self._pruned_on: int | None = None

    async def run(self) -> None:
        await privacy.expire(self._app, self._is_private)
        if self._pruned_on != self._app.today():
            await privacy.prune(self._app)
            self._pruned_on = self._app.today()
            await self._app.db.rewrite()

    async def _is_private(self, server_id: int, channel_id: int) -> bool | None:
        """As Discord's own Private switch means it. A channel that is gone may have been."""
        guild = self._client.get_guild(server_id)
        if guild is None or guild.unavailable:
            return None
        try:
            channel = await find_channel(guild, channel_id)
        except (discord.HTTPException, aiohttp.ClientError, OSError):
            return None
        if isinstance(channel, discord.Thread):
            channel = None if channel.is_private() else channel.parent
        return channel is None or channel.overwrites_for(guild.default_role).view_channel is False

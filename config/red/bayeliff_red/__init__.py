"""Loads Bayeliff in Red-DiscordBot. docs/operating.md has the steps."""

import os

import discord
import msgspec
from redbot.core import commands, data_manager
from redbot.core.bot import Red
from redbot.core.utils import get_end_user_data_statement

from bayeliff import cog, privacy
from bayeliff.config import Config, load_config

__red_end_user_data_statement__ = get_end_user_data_statement(__file__)


class Bayeliff(cog.Bayeliff, commands.Cog):
    """Flags likely abuse, and learns from moderators' verdicts."""

    def __init__(self, bot: Red, config: Config) -> None:
        super().__init__(bot, config)
        for command in self._commands:
            command.module = __name__  # `[p]slash enablecog` finds commands by their module.

    async def cog_unload(self) -> None:
        await super().cog_unload()
        # Red keeps the commands that are not yet enabled where the cog cannot see them.
        for command in self._commands:
            kind = getattr(command, "type", discord.AppCommandType.chat_input)
            self.bot.tree.remove_command(command.name, type=kind)

    async def red_delete_data_for_user(self, *, requester: str, user_id: int) -> None:
        for server in list(self.app.servers.values()):
            if requester == "discord_deleted_user":
                await privacy.erase_account(self.app, server, user_id)
            else:
                await privacy.erase(self.app, server, user_id)


async def setup(bot: Red) -> None:
    config = load_config()
    if config.db == Config().db and not os.environ.get("BAYELIFF_DB"):
        folder = data_manager.cog_data_path(raw_name="Bayeliff")
        config = msgspec.structs.replace(config, db=str(folder / "bayeliff.db"))
    await bot.add_cog(Bayeliff(bot, config))

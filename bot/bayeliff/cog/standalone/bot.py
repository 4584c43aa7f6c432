"""The stand-alone bot: the cog, and as little else of discord.py as will carry it."""

import gc
import logging
from typing import Any, cast

import discord
from discord.ext import commands

from bayeliff.cog.core import Bayeliff
from bayeliff.cog.interactions import COG_NAME
from bayeliff.cog.standalone.command_sync import sync_commands
from bayeliff.config import Config

log = logging.getLogger(__name__)

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True)
# A burst of messages dies by itself. At Python's 700, collections walk it again and again first.
COLLECTION_THRESHOLDS = 30_000, 2

# This bot has no use for voice, so the warnings about its libraries would only worry operators.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class StandAloneBot(commands.AutoShardedBot):
    """`options` go to discord.py: `shard_ids` and `shard_count`, for example."""

    def __init__(self, config: Config, **options: Any) -> None:
        super().__init__(
            command_prefix=(),
            help_command=None,
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            member_cache_flags=discord.MemberCacheFlags.none(),
            **options,
        )
        self.config = config
        self.cog = Bayeliff(cast("commands.Bot", self), config)

    async def setup_hook(self) -> None:
        await self.add_cog(self.cog)
        self.remove_listener(self.cog.on_message)
        # What is loaded by now stays for good, and every full collection would stop to walk it.
        gc.freeze()
        gc.set_threshold(*COLLECTION_THRESHOLDS)
        # Commands belong to the whole application, so one process of many is enough.
        if self.shard_ids is None or 0 in self.shard_ids:
            await sync_commands(self)

    async def on_message(self, message: discord.Message) -> None:
        """In place of the search for prefix commands, so that a message costs one task, not two."""
        if self.get_cog(COG_NAME) is not None:
            await self.cog.on_message(message)

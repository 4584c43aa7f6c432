"""The stand-alone bot: the cog, and as little else of discord.py as will carry it."""

import gc
import logging
from collections.abc import Iterable, Mapping
from typing import Any, cast

import discord
from discord.ext import commands

from bayeliff.cog.core import Bayeliff
from bayeliff.cog.interactions import COG_NAME
from bayeliff.config import Config
from bayeliff.model import Classifier

log = logging.getLogger(__name__)

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True)
# A burst of messages dies by itself. At Python's 700, collections walk it again and again first.
COLLECTION_THRESHOLDS = 30_000, 2

# Discord adds ids and versions of its own, and leaves out whatever has its default value.
COMPARED_FIELDS = (
    "autocomplete",
    "channel_types",
    "choices",
    "default_member_permissions",
    "description",
    "dm_permission",
    "max_length",
    "max_value",
    "min_length",
    "min_value",
    "name",
    "options",
    "required",
    "type",
    "value",
)
# The type of the command that Discord adds to an application with Activities on.
ENTRY_POINT = 4

Definitions = Iterable[Mapping[str, Any]]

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
        # Not left to the cog's worker thread: only that thread could reuse what loading frees.
        Classifier.starter().preload()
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


async def sync_commands(bot: commands.AutoShardedBot) -> None:
    """Only when they have changed, since Discord allows 200 creations a day."""
    assert bot.application_id is not None
    wanted = [command.to_dict(bot.tree) for command in bot.tree.get_commands()]
    try:
        # As Discord sends them: discord.py's own objects lose an entry point's fields.
        known: list[Any] = await bot.http.get_global_commands(bot.application_id)
        # Discord refuses a sync that omits an entry point (50240), and the tree cannot hold one.
        payload: list[Any] = wanted + [each for each in known if each["type"] == ENTRY_POINT]
        if not same_commands(payload, known):
            await bot.http.bulk_upsert_global_commands(bot.application_id, payload)
            log.info("Sent the commands to Discord.")
    except discord.HTTPException as error:
        log.warning("Discord did not take the commands; the next start tries again. %s", error)


def same_commands(ours: Definitions, theirs: Definitions) -> bool:
    return _by_name(ours) == _by_name(theirs)


def _by_name(definitions: Definitions) -> dict[tuple[str, int], object]:
    return {(each["name"], each["type"]): _comparable(each) for each in definitions}


def _comparable(value: object) -> object:
    if isinstance(value, Mapping):
        fields = {name: _comparable(value.get(name)) for name in COMPARED_FIELDS}
        return {name: field for name, field in fields.items() if field}
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    # Permissions are sent as a number and come back as a string.
    return "" if value is None or value is False else str(value)

"""The stand-alone bot: the cog, as little else as will carry it, and logging in."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

import aiohttp
import discord
from discord.ext import commands

from bayeliff.cog.core import Bayeliff
from bayeliff.config import Config
from bayeliff.errors import BayeliffError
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

TOKEN_VARIABLE = "DISCORD_TOKEN"
BOT_PAGE = "your application's Bot page at https://discord.com/developers/applications"
WRONG_TOKEN = f"{TOKEN_VARIABLE} is not a valid bot token. Press Reset Token on {BOT_PAGE}."
INTENT_OFF = f"The Message Content intent is off. Switch it on and save, on {BOT_PAGE}."
CLOSE_CAUSES = {
    4004: WRONG_TOKEN,
    4010: "Discord refused the shards. Check --shard-ids and --shard-count.",
    4011: "Discord wants more shards. Raise --shard-count, or leave it out.",
}
INVITE_PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    manage_messages=True,
    manage_threads=True,  # or private threads are never heard
    moderate_members=True,
    ban_members=True,
)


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
        self.remove_listener(self.cog.listeners["on_message"], "on_message")
        # What is loaded by now stays for good, and every full collection would stop to walk it.
        gc.freeze()
        gc.set_threshold(*COLLECTION_THRESHOLDS)
        # Commands belong to the whole application, so one process of many is enough.
        if self.shard_ids is None or 0 in self.shard_ids:
            await sync_commands(self)

    async def on_message(self, message: discord.Message) -> None:
        """In place of the search for prefix commands, so that a message costs one task, not two."""
        await self.cog.context.listener.on_message(message)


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
    return set(map(_comparable, ours)) == set(map(_comparable, theirs))


def _comparable(value: object) -> object:
    if isinstance(value, Mapping):
        fields = {name: _comparable(value.get(name)) for name in COMPARED_FIELDS}
        return tuple((name, field) for name, field in fields.items() if field)
    if isinstance(value, list):
        return tuple(map(_comparable, value))
    # Permissions are sent as a number and come back as a string.
    return "" if value is None or value is False else str(value)


def read_token() -> str:
    # Docker's --env-file and Windows' `set` keep the quotes that a shell would remove.
    token = os.environ.get(TOKEN_VARIABLE, "").strip().strip("\"'")
    if not token:
        raise BayeliffError(
            f"Set {TOKEN_VARIABLE} to the token from {BOT_PAGE}. `bayeliff demo` needs none."
        )
    if not (token.isascii() and token.isprintable()):
        raise BayeliffError(WRONG_TOKEN)
    return token


def invite_link(client: discord.Client) -> str:
    assert client.application_id is not None
    return discord.utils.oauth_url(client.application_id, permissions=INVITE_PERMISSIONS)


@contextlib.contextmanager
def refusals_explained() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure as error:
        raise BayeliffError(WRONG_TOKEN) from error
    except discord.PrivilegedIntentsRequired as error:
        raise BayeliffError(INTENT_OFF) from error
    except discord.ConnectionClosed as error:
        cause = CLOSE_CAUSES.get(error.code, f"Discord closed the connection (code {error.code}).")
        raise BayeliffError(cause) from error
    except discord.HTTPException as error:
        raise BayeliffError(f"Discord answered with error {error.status}. Try again.") from error
    except (aiohttp.ClientError, discord.GatewayNotFound, TimeoutError) as error:
        raise BayeliffError("Cannot reach Discord. Check the network and try again.") from error


async def serve(bot: StandAloneBot, token: str) -> None:
    """Run until SIGINT or SIGTERM, then unload the cog and say goodbye to Discord."""
    with refusals_explained():
        async with bot:
            running = asyncio.create_task(_connect(bot, token))
            _cancel_on_signals(running)
            with contextlib.suppress(asyncio.CancelledError):
                await running
    if lost := bot.cog.context.intake.lost.total():
        raise BayeliffError(f"Stopped. Events that could not be stored and are lost: {lost:,}.")
    log.info("Stopped.")


async def _connect(bot: StandAloneBot, token: str) -> None:
    async def announce() -> None:
        log.info("Online as %s. Servers: %d.", bot.user, len(bot.guilds))

    bot.add_listener(announce, "on_ready")
    await bot.login(token)
    log.info("The database is %s.", bot.config.db_path)
    print(f"Invite the bot, then run /bayeliff-admin setup:\n{invite_link(bot)}", flush=True)
    await bot.connect()


def _cancel_on_signals(task: asyncio.Task[None]) -> None:
    # Windows has no such handlers; there asyncio turns Ctrl-C into a cancellation itself.
    with contextlib.suppress(NotImplementedError):
        for number in (signal.SIGINT, signal.SIGTERM):
            task.get_loop().add_signal_handler(number, task.cancel)

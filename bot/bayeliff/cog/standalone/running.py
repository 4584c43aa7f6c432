"""Logging in, running until a signal comes, and saying why when Discord refuses."""

import asyncio
import contextlib
import logging
import os
import signal
from collections.abc import Iterator

import aiohttp
import discord

from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.errors import BayeliffError

log = logging.getLogger(__name__)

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

"""`bayeliff doctor`: the health of the settings, the database and the Discord application."""

import os
import shutil
import sqlite3
import stat
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import discord

from bayeliff.cog.access import missing_permissions
from bayeliff.cog.standalone import bot
from bayeliff.config import Config
from bayeliff.errors import BayeliffError
from bayeliff.state.app import App, Server
from bayeliff.store import database
from bayeliff.store.connection import check_version

INTENT_ON = "The Message Content intent is on."
LOW_DISK_BYTES = 100 * 2**20
# SQLite's WAL-reset bug was fixed in the newest of these, and in the older two series.
WAL_FIXES = ((3, 51, 3), (3, 50, 7), (3, 44, 6))


class Remark(NamedTuple):
    status: Literal["ok", "warning", "problem"]
    text: str


async def examine(read_config: Callable[[], Config]) -> AsyncIterator[Remark]:
    """A fault on this machine does not hide those in Discord."""
    servers: dict[int, Server] = {}
    for part in (_examine_database(read_config, servers), examine_discord(servers)):
        try:
            async for remark in part:
                yield remark
        except BayeliffError as error:
            yield Remark("problem", str(error))


async def _examine_database(
    read_config: Callable[[], Config], servers: dict[int, Server]
) -> AsyncIterator[Remark]:
    """Neither creates nor upgrades the database. Fills `servers` if they can be read."""
    config = read_config()
    yield Remark("ok", "The settings are valid.")
    check_version()
    if _has_wal_bug(sqlite3.sqlite_version_info):
        yield Remark(
            "warning",
            f"SQLite {sqlite3.sqlite_version} can, rarely, damage a database that two processes "
            "write to at once (its WAL-reset bug). One process is safe. To share the file between "
            "shards, or to import while the bot runs, use 3.51.3 or later, 3.50.7 or 3.44.6.",
        )
    path = config.db_path
    for remark in _examine_place(path):
        yield remark
    if path.is_dir():
        yield Remark("problem", f"{path} is a folder. Give the path of a database file.")
    elif not path.exists():
        yield Remark("warning", f"There is no database at {path} yet; `bayeliff run` makes it.")
    elif await database.verify(path):
        yield Remark("warning", f"The next start will upgrade {path}. Back it up first.")
    else:
        app = await App.open(config)
        await app.close()
        servers.update(app.servers)
        yield Remark("ok", f"The database {path} is sound. Servers in it: {len(servers):,}.")


def _has_wal_bug(version: tuple[int, int, int]) -> bool:
    fix = next((fix for fix in WAL_FIXES if fix[:2] == version[:2]), max(WAL_FIXES))
    return version < fix


def _examine_place(path: Path) -> Iterator[Remark]:
    folder = next((parent for parent in path.absolute().parents if parent.exists()), path)
    for place in (folder, path):
        if place.exists() and not os.access(place, os.W_OK):
            yield Remark("problem", f"{place} cannot be written. Check its permissions.")
    if (free := shutil.disk_usage(folder).free) < LOW_DISK_BYTES:
        yield Remark("warning", f"Only {free // 2**20} MiB are free in {folder}.")
    shared = stat.S_IRWXG | stat.S_IRWXO
    if os.name == "posix" and path.is_file() and path.stat().st_mode & shared:
        yield Remark("warning", f"Other users can read {path}. Run chmod 600 on it.")


async def examine_discord(servers: Mapping[int, Server]) -> AsyncIterator[Remark]:
    """It uses no gateway, so a running bot is not disturbed."""
    if not os.environ.get(bot.TOKEN_VARIABLE):
        yield Remark("warning", f"{bot.TOKEN_VARIABLE} is not set, so Discord was not asked.")
        return
    with bot.refusals_explained():
        async with discord.Client(intents=discord.Intents(guilds=True)) as client:
            await client.login(bot.read_token())
            yield Remark("ok", f"The token belongs to {client.user}.")
            flags = client.application_flags
            on = flags.gateway_message_content or flags.gateway_message_content_limited
            yield Remark("ok", INTENT_ON) if on else Remark("problem", bot.INTENT_OFF)
            guilds = [guild async for guild in client.fetch_guilds(limit=None)]
            if not guilds:
                invite = bot.invite_link(client)
                yield Remark("warning", f"The bot is in no server. Invite it: {invite}")
            for guild in guilds:
                status, text = await _examine_server(client, servers.get(guild.id))
                yield Remark(status, f"{guild.name} ({guild.id}): {text}")


async def _examine_server(client: discord.Client, server: Server | None) -> Remark:
    if server is None or server.settings.review_channel_id is None:
        return Remark("warning", "not set up in this database. Run /bayeliff-admin setup.")
    assert client.user is not None
    guild = await client.fetch_guild(server.id)
    try:
        review = await guild.fetch_channel(server.settings.review_channel_id)
    except (discord.NotFound, discord.Forbidden):
        return Remark("problem", "the review channel is gone or hidden. Run setup again.")
    assert not isinstance(review, discord.Thread)
    for_cards, for_actions = missing_permissions(review, await guild.fetch_member(client.user.id))
    if for_cards:
        return Remark("problem", f"cards cannot be posted without {', '.join(for_cards)}.")
    if for_actions:
        return Remark("warning", f"the cards' action buttons need {', '.join(for_actions)}.")
    return Remark("ok", f"cards go to #{review.name}, and no permission is missing.")

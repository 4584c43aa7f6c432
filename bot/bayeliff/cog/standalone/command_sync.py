"""Sending the commands to Discord only when they changed: it allows 200 creations a day."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

log = logging.getLogger(__name__)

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


async def sync_commands(bot: commands.AutoShardedBot) -> None:
    wanted = [command.to_dict(bot.tree) for command in bot.tree.get_commands()]
    try:
        known = await bot.tree.fetch_commands()
        entry_points = [command for command in known if command.type.value == ENTRY_POINT]
        if same_commands(wanted, [_definition(each) for each in known if each not in entry_points]):
            return
        if entry_points:
            await _sync_keeping(bot, wanted, entry_points)
        else:
            await bot.tree.sync()
        log.info("Sent the commands to Discord.")
    except discord.HTTPException as error:
        log.warning("Discord did not take the commands; the next start tries again. %s", error)


async def _sync_keeping(
    bot: commands.AutoShardedBot, wanted: Definitions, kept: Iterable[app_commands.AppCommand]
) -> None:
    """Discord refuses a sync that omits an entry point (50240), and the tree cannot hold one."""
    assert bot.application_id is not None
    ids = {str(command.id) for command in kept}
    # As Discord sent it: discord.py drops the fields that only an entry point has.
    theirs = await bot.http.get_global_commands(bot.application_id)
    payload: list[Any] = [*wanted, *(each for each in theirs if each["id"] in ids)]
    await bot.http.bulk_upsert_global_commands(bot.application_id, payload)


def _definition(command: app_commands.AppCommand) -> Mapping[str, Any]:
    needed = command.default_member_permissions
    return {
        **command.to_dict(),
        "default_member_permissions": None if needed is None else needed.value,
        "dm_permission": command.dm_permission,
    }


def same_commands(ours: Definitions, theirs: Definitions) -> bool:
    return _by_name(ours) == _by_name(theirs)


def _by_name(definitions: Definitions) -> dict[tuple[str, int], object]:
    return {(each["name"], each["type"]): _essence(each) for each in definitions}


def _essence(value: object) -> object:
    if isinstance(value, Mapping):
        fields = {name: _essence(value.get(name)) for name in COMPARED_FIELDS}
        return {name: field for name, field in fields.items() if field}
    if isinstance(value, list):
        return [_essence(item) for item in value]
    # Permissions are sent as a number and come back as a string.
    return "" if value is None or value is False else str(value)

"""Sending the commands to Discord only when they changed: it allows 200 creations a day."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

import discord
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

Definitions = Iterable[Mapping[str, Any]]


async def sync_commands(bot: commands.AutoShardedBot) -> None:
    wanted = [command.to_dict(bot.tree) for command in bot.tree.get_commands()]
    assert bot.application_id is not None
    try:
        if not same_commands(wanted, await bot.http.get_global_commands(bot.application_id)):
            await bot.tree.sync()
            log.info("Sent the commands to Discord.")
    except discord.HTTPException as error:
        log.warning("Discord did not take the commands; the next start tries again. %s", error)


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

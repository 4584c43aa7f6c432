"""Discord makes a command's name a link only when it is given the command's id."""

from typing import cast
from weakref import WeakKeyDictionary

import discord
from discord.ext import commands

_known: WeakKeyDictionary[discord.Client, int | None] = WeakKeyDictionary()


async def command_id(client: discord.Client) -> int | None:
    """That of `/bayeliff`, asked for once. None where a host bot has not synced it globally."""
    if client not in _known:
        try:
            synced = await cast("commands.Bot", client).tree.fetch_commands()
        except discord.HTTPException:
            return None
        _known[client] = next((each.id for each in synced if each.name == "bayeliff"), None)
    return _known[client]

"""`/bayeliff-admin sensitivity`."""

from typing import Literal

import discord
from discord import app_commands
from discord.abc import GuildChannel

from bayeliff.cog import display
from bayeliff.cog.declaring import command
from bayeliff.cog.interactions import Call, begin
from bayeliff.cog.slash.channel import overridden
from bayeliff.errors import BayeliffError
from bayeliff.review import statistics
from bayeliff.settings import THRESHOLDS

MOST_SPOT_CHECKS = 20
MOST_OVERRIDES_SHOWN = 25

Level = Literal["relaxed", "balanced", "strict", "inherit"]


@command(description="See or set how readily messages are flagged")
@app_commands.describe(
    level="Leave this out to compare the levels; inherit removes a channel's own",
    channel="Only for this channel or category",
    spot_checks="Unflagged messages to send to review each day; 0 is off",
)
async def sensitivity(
    interaction: discord.Interaction,
    level: Level | None = None,
    channel: GuildChannel | None = None,
    spot_checks: app_commands.Range[int, 0, MOST_SPOT_CHECKS] | None = None,
) -> None:
    call = await begin(interaction, "admin")
    if level:
        await _set_level(call, level, channel)
    if spot_checks is not None:
        await call.app.configure(call.server.id, spot_checks=spot_checks)
    await call.reply("\n".join([*_current(call), "", *await _comparison(call, channel)]))


async def _set_level(call: Call, level: Level, channel: GuildChannel | None) -> None:
    if channel is None:
        if level == "inherit":
            raise BayeliffError("Name the channel or category that should inherit its level.")
        await call.app.configure(call.server.id, sensitivity=level)
        return
    own = None if level == "inherit" else level
    overrides = overridden(call.guild, call.settings.sensitivity_overrides, channel.id, own)
    await call.app.configure(call.server.id, sensitivity_overrides=overrides)


def _current(call: Call) -> list[str]:
    settings = call.settings
    own = [f"<#{place}>: {level}" for place, level in settings.sensitivity_overrides.items()]
    lines = [f"This server is **{settings.sensitivity}**.", *own[-MOST_OVERRIDES_SHOWN:]]
    if len(own) > MOST_OVERRIDES_SHOWN:
        lines.append(f"and {len(own) - MOST_OVERRIDES_SHOWN} more")
    spot = f"{settings.spot_checks} a day" if settings.spot_checks else "off"
    return [*lines, f"Spot checks: {spot}."]


async def _comparison(call: Call, channel: GuildChannel | None) -> list[str]:
    inside = channel.channels if isinstance(channel, discord.CategoryChannel) else [channel]
    ids = {place.id for place in inside if place} if channel else None
    days, messages, cards = await statistics.forecast(call.app, call.server, ids)
    where = f"in {channel.mention}" if channel else "here"
    if not messages:
        return [f"Nothing has been scanned {where} yet, so I cannot compare the levels."]
    basis = f"{display.plural(messages, 'message')} over {display.plural(days, 'day')}"
    return [f"Going by {basis} {where}:"] + [
        f"**{level}** (above {threshold:.0%}): about {round(cards[level], 1):g} cards a day"
        for level, threshold in THRESHOLDS.items()
    ]

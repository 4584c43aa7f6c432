"""What is not scanned: `/bayeliff-admin exempt` and `pause`."""

import discord
from discord import app_commands

from bayeliff.cog.declaring import command
from bayeliff.cog.display import listing
from bayeliff.cog.interactions import begin
from bayeliff.errors import BayeliffError
from bayeliff.settings import Settings

LONGEST_PAUSE_MINUTES = 7 * 24 * 60
EXEMPTIONS_SHOWN = 35


@command(description="See or change the roles, channels and categories left unscanned")
@app_commands.describe(
    role="Members with this role are not scanned",
    channel="This channel or category is not scanned, nor are its threads",
    remove="Scan them again",
)
async def exempt(
    interaction: discord.Interaction,
    role: discord.Role | None = None,
    channel: discord.abc.GuildChannel | None = None,
    remove: bool = False,
) -> None:
    call = await begin(interaction, "admin")
    if role and role.is_default():
        raise BayeliffError("To stop scanning everyone, use `/bayeliff-admin pause`.")
    for field, target in (("exempt_role_ids", role), ("exempt_channel_ids", channel)):
        if target:
            ids = getattr(call.server.settings, field)
            # A deleted role or channel cannot be picked for removal, so it goes here.
            ids = frozenset(i for i in ids if call.guild.get_role(i) or call.guild.get_channel(i))
            changed = ids - {target.id} if remove else ids | {target.id}
            await call.app.configure(call.server.id, **{field: changed})
    await call.reply(f"Exempt from scanning: {exempted(call.server.settings)}")


def exempted(settings: Settings) -> str:
    names = [f"<@&{role_id}>" for role_id in sorted(settings.exempt_role_ids)]
    names += [f"<#{channel_id}>" for channel_id in sorted(settings.exempt_channel_ids)]
    return listing(names, EXEMPTIONS_SHOWN) or "nothing"


@command(description="Stop scanning for a while")
@app_commands.describe(minutes="How long, up to a week; 0 starts scanning again")
async def pause(
    interaction: discord.Interaction, minutes: app_commands.Range[int, 0, LONGEST_PAUSE_MINUTES]
) -> None:
    call = await begin(interaction, "admin")
    until = call.app.now() + 60 * minutes if minutes else 0.0
    await call.app.configure(call.server.id, paused_until=until)
    paused = (
        f"Scanning is paused, and starts again <t:{until:.0f}:R>. Cards and reports still work."
    )
    await call.reply(paused if minutes else "Scanning is on.")

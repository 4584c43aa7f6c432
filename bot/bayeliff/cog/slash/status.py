"""`/bayeliff-admin status`."""

from collections.abc import Iterator

import discord

from bayeliff.cog import display
from bayeliff.cog.access import places
from bayeliff.cog.declaring import command
from bayeliff.cog.desk.publisher import review_channel
from bayeliff.cog.interactions import Call, begin
from bayeliff.cog.slash import automation, onboarding
from bayeliff.cog.slash.exemptions import exempted
from bayeliff.errors import BayeliffError
from bayeliff.store import cards

# This many messages in a row with nothing in them do not happen by chance.
BLANKS_TO_WORRY = 3
CHANNELS_NAMED = 10


@command(description="Show the settings, and anything that keeps the bot from working")
async def status(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "admin")
    unposted = await cards.count_unposted(call.app.db.reader, call.server.id)
    problems = [*_reading(call), *_storing(call), *_posting(call, unposted)]
    embed = discord.Embed(
        title="Needs attention" if problems else "All is well",
        description="\n".join(f"- {problem}" for problem in dict.fromkeys(problems)),
        colour=discord.Colour.red() if problems else discord.Colour.green(),
    )
    for name, value in (_settings(call) | _coverage(call)).items():
        if value:
            embed.add_field(name=name, value=value, inline=False)
    await call.reply(embed=embed)


def _reading(call: Call) -> Iterator[str]:
    blank = call.context.scanner.blank[call.guild.id]
    if causes := list(onboarding.blindness(call)):
        yield from causes
    elif blank >= BLANKS_TO_WORRY:
        yield f"The last {blank:,} messages arrived with empty content. {onboarding.INTENT_ADVICE}"


def _storing(call: Call) -> Iterator[str]:
    desk, server_id = call.context, call.guild.id
    if failure := desk.intake.worker.failures.get(server_id):
        waiting = display.plural(len(desk.intake.waiting.get(server_id, ())), "event")
        yield f"Held in memory until they can be stored: {waiting}. {failure.reason}"
    if lost := desk.intake.lost[server_id]:
        yield f"Events that could not be stored and were dropped: {lost:,}. The bot's log says why."
    if failure := desk.following_up.failures.get(server_id):
        yield f"Automatic actions and erasures are held up. {failure.reason}"


def _posting(call: Call, unposted: int) -> Iterator[str]:
    try:
        yield from onboarding.faults(call, review_channel(call.guild, call.server))
    except BayeliffError as error:
        yield str(error)
    if failure := call.context.publishing.failures.get(call.guild.id):
        yield failure.reason
    if unposted:
        yield f"Waiting to be posted: {display.plural(unposted, 'card')}. See `/bayeliff queue`."


def _settings(call: Call) -> dict[str, str]:
    settings = call.settings
    overrides = display.plural(len(settings.sensitivity_overrides), "override")
    forbidden = "" if call.app.config.allow_learning else " (the bot's operator forbids it)"
    return {
        "Scanning": f"Now {onboarding.scanning(call)}; cards go to <#{settings.review_channel_id}>",
        "Sensitivity": f"{settings.sensitivity}, with {overrides}",
        "Learning": "On" if call.app.learns(call.server) else f"Off{forbidden}",
        "Spot checks": f"{settings.spot_checks} a day" if settings.spot_checks else "Off",
        "Actions": automation.current(settings),
        "Exempt": exempted(settings),
        "Moderator role": _role(settings.moderator_role_id),
        "Ping role": _role(settings.ping_role_id),
        "Unlabelled cases expire after": display.plural(call.app.config.retention_days, "day"),
    }


def _role(role_id: int | None) -> str:
    return f"<@&{role_id}>" if role_id else "None"


def _coverage(call: Call) -> dict[str, str]:
    guild, settings = call.guild, call.settings
    skipped = settings.exempt_channel_ids | {settings.review_channel_id}
    wanted = [
        channel
        for channel in guild.channels
        if not isinstance(channel, discord.CategoryChannel) and skipped.isdisjoint(places(channel))
    ]
    unseen = [each.mention for each in wanted if not each.permissions_for(guild.me).view_channel]
    return {"Not scanned, since I cannot see them": display.listing(unseen, CHANNELS_NAMED)}

"""`/bayeliff-admin status`."""

from collections.abc import Iterator

import discord

from bayeliff.cog import display
from bayeliff.cog.access import is_hidden, places
from bayeliff.cog.desk.publisher import review_channel
from bayeliff.cog.interactions import Call, command
from bayeliff.cog.slash import automation, onboarding
from bayeliff.cog.slash.settings import exempted, own_rules, watched_kinds
from bayeliff.errors import BayeliffError
from bayeliff.scanning.rules import Rules
from bayeliff.store import cards

CHANNELS_NAMED = 10


@command("admin", "Show the settings, and anything that keeps the bot from working")
async def status(call: Call) -> None:
    unposted = await cards.count_unposted(call.db, call.server.id)
    problems = [*onboarding.missing_intents(call), *_faults(call, unposted)]
    gaps = list(_gaps(call))
    embed = discord.Embed(title="All is well", colour=discord.Colour.green())
    if problems:
        embed.title, embed.colour = "Needs attention", discord.Colour.red()
    elif gaps:
        embed.title, embed.colour = "Working, with gaps", discord.Colour.gold()
    embed.description = "\n".join(f"- {line}" for line in dict.fromkeys(problems + gaps))
    await call.reply(embed=display.add_fields(embed, _settings(call)))


def _faults(call: Call, unposted: int) -> Iterator[str]:
    yield from call.context.intake.problems(call.guild.id)
    if failure := call.context.following_up.failures.get(call.guild.id):
        yield f"Automatic actions and erasures are held up. {failure.reason}"
    try:
        yield from onboarding.faults(call, review_channel(call.guild, call.server))
    except BayeliffError as error:
        yield str(error)
    if failure := call.context.posting.failures.get(call.guild.id):
        yield failure.reason
    if unposted:
        yield f"Waiting to be posted: {display.plural(unposted, 'card')}. See `/bayeliff queue`."


def _settings(call: Call) -> dict[str, str]:
    settings = call.settings
    cards_only = "" if settings.automatic else " They run only where a channel allows them."
    forbidden = "" if call.app.config.allow_learning else " (the bot's operator forbids it)"
    return {
        "Scanning": f"Now {onboarding.scanning(call)}; cards go to <#{settings.review_channel_id}>",
        "Sensitivity": settings.sensitivity,
        "Watched": watched_kinds(settings.ignored_kinds),
        "With rules of their own": own_rules(settings) or "No channel",
        "Learning": "On" if call.app.learns(call.server) else f"Off{forbidden}",
        "Spot checks": f"{settings.spot_checks} a day" if settings.spot_checks else "Off",
        "Actions": automation.current(settings) + cards_only,
        "Exempt": exempted(settings),
        "Moderator role": _role(settings.moderator_role_id),
        "Ping role": _role(settings.ping_role_id),
        "Unconfirmed cases expire after": display.plural(call.app.config.retention_days, "day"),
    }


def _role(role_id: int | None) -> str:
    return f"<@&{role_id}>" if role_id else "None"


def _gaps(call: Call) -> Iterator[str]:
    """Whatever goes unscanned, besides the exemptions that admins chose."""
    guild = call.guild
    if call.settings.paused_until > call.app.now():
        yield f"Nothing is scanned: scanning is {onboarding.scanning(call)}."
    if demo := call.context.demos.in_server(guild.id):
        yield f"{demo.channel.mention} is not scanned while its demonstration runs."
    if call.server.judge is None and guild.id in call.context.listener.loading.failures:
        yield "Labels and phrases could not be read, so only the starter model is scanning."
    wanted = [
        channel
        for channel in guild.channels
        if not isinstance(channel, discord.CategoryChannel)
        and Rules.of(call.settings, places(channel)).scanned
    ]
    if hidden := [channel.mention for channel in wanted if is_hidden(channel)]:
        yield f"Not scanned, since I cannot see them: {display.listing(hidden, CHANNELS_NAMED)}."
    if closed := [channel.mention for channel in wanted if _hides_private_threads(channel)]:
        where = display.listing(closed, CHANNELS_NAMED)
        yield f"Private threads are not scanned until I have Manage Threads in {where}."


def _hides_private_threads(channel: discord.abc.GuildChannel) -> bool:
    rights = channel.permissions_for(channel.guild.me)
    has_them = isinstance(channel, discord.TextChannel) and not channel.is_news()
    return has_them and rights.view_channel and not rights.manage_threads

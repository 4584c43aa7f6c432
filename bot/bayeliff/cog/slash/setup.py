"""`/bayeliff-admin setup` and `status`: starting to scan, and whatever stands in its way."""

from collections.abc import Iterator

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.access import is_hidden, missing_permissions, places
from bayeliff.cog.desk import drawing, publisher
from bayeliff.cog.desk.action_runner import WORDING
from bayeliff.cog.desk.buttons import PRACTICE_CARD
from bayeliff.cog.interactions import Call, command
from bayeliff.cog.slash.settings import describe_actions, exempted, own_rules, watched_kinds
from bayeliff.cog.teaching import TRAINING_RULE
from bayeliff.cog.views import Confirm
from bayeliff.errors import BayeliffError
from bayeliff.review import summary
from bayeliff.review.sanctions import LADDER
from bayeliff.scanning.rules import Rules
from bayeliff.store.cards import Card, count_unposted, open_ids, touch
from bayeliff.store.cases import Case, Totals
from bayeliff.store.labels import Selection, count
from bayeliff.teaching import labels

LEARN_OPTION = (
    "Learn from labels? Discord's policy forbids training on messages without its permission"
)
MODERATOR_ROLE_DUTY = (
    "may judge without Manage Messages; for it to see `/bayeliff`, "
    "allow it under Server Settings, Integrations"
)
INTENT_ADVICE = "Enable the Message Content intent in the Developer Portal and in the bot's code."
PRACTICE_TITLE = "Practice card"
CHANNELS_NAMED = 10


@command("admin", "Choose where cards go and whether to learn, and start scanning")
@app_commands.describe(
    review_channel="Where flagged messages go; only moderators should be able to read it",
    learn=LEARN_OPTION,
    moderator_role="A role that may judge without Manage Messages (@everyone clears it)",
    ping_role="A role to ping for raids and urgent cards (@everyone clears it)",
)
async def setup(
    call: Call,
    review_channel: discord.TextChannel,
    learn: bool,
    moderator_role: discord.Role | None = None,
    ping_role: discord.Role | None = None,
) -> None:
    roles = {"moderator_role_id": moderator_role, "ping_role_id": ping_role}
    given = {name: None if role.is_default() else role.id for name, role in roles.items() if role}
    await call.app.configure(
        call.guild.id, review_channel_id=review_channel.id, learn=learn, left_at=None, **given
    )
    # Open cards that are not in the review channel, as after it was deleted, are posted again.
    async with call.app.db.write() as tx:
        await touch(tx, await open_ids(tx, call.guild.id))
    call.app.on_change(call.guild.id)
    lines = [f"Scanning is {_scanning(call)}, and cards go to {review_channel.mention}."]
    lines += [
        *_roles(call),
        *_missing_intents(call),
        *_faults(call, review_channel),
        *await _post_practice_card(review_channel),
        "",
        _learning(call),
        TRAINING_RULE,
    ]
    await _reply_with_offer(call, "\n".join(lines))


async def _post_practice_card(review: discord.TextChannel) -> list[str]:
    """Posting a card proves the permissions. `_faults` names any that are known to be missing."""
    if missing_permissions(review)[0]:
        return []
    blank = Card(PRACTICE_CARD, 0, "flag", 0, 0), [Case(0, 0, 0, 0, "", 0, "")]
    usual = summary.Summary(*blank, [], Totals(messages=1, accounts=1), next_timeout=LADDER[0])
    embed = discord.Embed(title=PRACTICE_TITLE, description=WORDING["practice"]["text"])
    view = drawing.view_of(usual, review.guild)
    try:
        card = await review.send(embed=embed, view=view, allowed_mentions=display.NO_PINGS)
    except discord.HTTPException as error:
        refused = f"**Discord refused my practice card** (code {error.code})."
        return [refused, "Check the channel's permissions, and exempt it from AutoMod."]
    return [f"I have posted a [practice card]({card.jump_url}) there. Try its buttons."]


def _scanning(call: Call) -> str:
    until = call.settings.paused_until
    return f"**paused** until <t:{until:.0f}:f>" if until > call.app.now() else "on"


def _roles(call: Call) -> list[str]:
    duties = [
        (call.settings.moderator_role_id, MODERATOR_ROLE_DUTY),
        (call.settings.ping_role_id, "is pinged for raids and urgent cards"),
    ]
    return [f"<@&{role_id}> {duty}." for role_id, duty in duties if role_id]


def _missing_intents(call: Call) -> Iterator[str]:
    """The intents that a host bot left out."""
    intents = call.interaction.client.intents
    if not intents.message_content:
        yield f"Message content arrives empty, so scanning is blind. {INTENT_ADVICE}"
    if not intents.guild_messages:
        yield "No messages arrive: the bot's code must ask for the Guild Messages intent."


def _faults(call: Call, review: discord.TextChannel) -> Iterator[str]:
    """What is wrong with the review channel, the bot's permissions and the two roles."""
    if readers := _ordinary_readers(call, review):
        yield (
            f"**Ordinary members can read {review.mention}** ({', '.join(readers[:5])}), "
            "and so every flagged message. Make it private."
        )
    for_cards, for_actions = missing_permissions(review)
    if for_cards:
        yield f"**I cannot post cards there without:** {', '.join(for_cards)}."
    if for_actions:
        yield f"The cards' action buttons need me to have: {', '.join(for_actions)}."
    judges = call.guild.get_role(call.settings.moderator_role_id or 0)
    if judges and not review.permissions_for(judges).view_channel:
        yield f"{judges.mention} cannot see the cards without View Channel in {review.mention}."
    pinged = call.guild.get_role(call.settings.ping_role_id or 0)
    if pinged and not (
        pinged.mentionable or review.permissions_for(call.guild.me).mention_everyone
    ):
        yield f"Pings reach nobody until {pinged.mention} is made mentionable."


def _ordinary_readers(call: Call, channel: discord.TextChannel) -> list[str]:
    if channel.permissions_for(call.guild.default_role).view_channel:
        return ["everyone"]
    return [
        role.mention
        for role in call.guild.roles
        if (rights := channel.permissions_for(role)).view_channel
        and not (rights.manage_messages or rights.manage_guild or role.is_bot_managed())
        and role.id != call.settings.moderator_role_id
    ]


def _learning(call: Call) -> str:
    if call.app.learns(call.server):
        return "**Learning is on:** labels train this server's own model."
    by_operator = " (the bot's operator forbids it)" if not call.app.config.allow_learning else ""
    return f"**Learning is off{by_operator}:** labels are recorded and change no counts."


async def _reply_with_offer(call: Call, text: str) -> None:
    waiting = await count(call.db, call.server.id, Selection(teaches=False))
    if not (waiting and call.app.learns(call.server)):
        await call.reply(text)
        return

    async def include(call: Call) -> str:
        added = await labels.include_waiting(call.app, call.server)
        return f"{text}\n\nThe model has now learned from {display.plural(added, 'earlier label')}."

    offer = f"Include the {display.plural(waiting, 'label')} given while learning was off?"
    view = Confirm(call, "Include them", include, declined=f"{text}\n\nThey were left out.")
    await call.reply(f"{text}\n\n{offer}", view=view)


@command("admin", "Show the settings, and anything that keeps the bot from working")
async def status(call: Call) -> None:
    unposted = await count_unposted(call.db, call.server.id)
    problems = [*_missing_intents(call), *_delays(call, unposted)]
    gaps = list(_gaps(call))
    embed = discord.Embed(title="All is well", colour=discord.Colour.green())
    if problems:
        embed.title, embed.colour = "Needs attention", discord.Colour.red()
    elif gaps:
        embed.title, embed.colour = "Working, with gaps", discord.Colour.gold()
    embed.description = "\n".join(f"- {line}" for line in dict.fromkeys(problems + gaps))
    await call.reply(embed=display.add_fields(embed, _settings(call)))


def _delays(call: Call, unposted: int) -> Iterator[str]:
    yield from call.context.intake.problems(call.guild.id)
    if failure := call.context.following_up.failures.get(call.guild.id):
        yield f"Automatic actions and erasures are held up. {failure.reason}"
    try:
        yield from _faults(call, publisher.review_channel(call.guild, call.server))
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
        "Scanning": f"Now {_scanning(call)}; cards go to <#{settings.review_channel_id}>",
        "Sensitivity": settings.sensitivity,
        "Watched": watched_kinds(settings.ignored_kinds),
        "With rules of their own": own_rules(settings) or "No channel",
        "Learning": "On" if call.app.learns(call.server) else f"Off{forbidden}",
        "Spot checks": f"{settings.spot_checks} a day" if settings.spot_checks else "Off",
        "Actions": describe_actions(settings) + cards_only,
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
        yield f"Nothing is scanned: scanning is {_scanning(call)}."
    if demo := call.context.listener.demos.in_server(guild.id):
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

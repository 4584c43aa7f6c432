"""`/bayeliff-admin setup`."""

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.access import missing_permissions
from bayeliff.cog.calls import Call, begin
from bayeliff.cog.views import Confirm
from bayeliff.moderation import labels
from bayeliff.store.labels import Selection, totals

LEARN_OPTION = (
    "Learn from labels? Discord's policy forbids training on messages without its permission"
)
TRAINING_RULE = (
    "Discord's Developer Policy (rule 21) forbids training a model on message content unless "
    "Discord permits it, and names no exception for moderation. Choosing to learn here is not "
    "that permission. Scoring with the starter model is not training."
)


@app_commands.command(description="Choose where cards go and whether to learn, and start scanning")
@app_commands.describe(
    review_channel="Where flagged messages go; only moderators should be able to read it",
    learn=LEARN_OPTION,
    moderator_role="A role that may judge without Manage Messages (@everyone clears it)",
    ping_role="A role to ping for raids and very high scores (@everyone clears it)",
)
async def setup(
    interaction: discord.Interaction,
    review_channel: discord.TextChannel,
    learn: bool,
    moderator_role: discord.Role | None = None,
    ping_role: discord.Role | None = None,
) -> None:
    call = await begin(interaction, "admin")
    roles = {"moderator_role_id": moderator_role, "ping_role_id": ping_role}
    given = {name: None if role.is_default() else role.id for name, role in roles.items() if role}
    await call.app.configure(
        call.guild.id, review_channel_id=review_channel.id, learn=learn, left_at=None, **given
    )
    lines = [f"Scanning is on, and cards go to {review_channel.mention}."]
    lines += [*_roles(call), *_warnings(call, review_channel), "", _learning(call), TRAINING_RULE]
    await _reply_with_offer(call, "\n".join(lines))


def _roles(call: Call) -> list[str]:
    duties = [
        (call.settings.moderator_role_id, "may judge without Manage Messages"),
        (call.settings.ping_role_id, "is pinged for raids and very high scores"),
    ]
    return [f"<@&{role_id}> {duty}." for role_id, duty in duties if role_id]


def _warnings(call: Call, channel: discord.TextChannel) -> list[str]:
    warnings = []
    if readers := _ordinary_readers(call, channel):
        warnings.append(
            f"**Ordinary members can read that channel** ({', '.join(readers[:5])}), "
            "and so every flagged message. Make it private."
        )
    for_cards, for_actions = missing_permissions(channel)
    if for_cards:
        warnings.append(f"**I cannot post cards there without:** {', '.join(for_cards)}.")
    if for_actions:
        warnings.append(f"The cards' action buttons need me to have: {', '.join(for_actions)}.")
    return warnings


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
    waiting = (await totals(call.app.db.reader, call.guild.id, Selection())).waiting
    if not (waiting and call.app.learns(call.server)):
        await call.reply(text)
        return

    async def include(call: Call) -> str:
        count = await labels.include_waiting(call.app, call.server)
        return f"{text}\n\nThe model has now learned from {display.plural(count, 'earlier label')}."

    offer = f"Include the {display.plural(waiting, 'label')} given while learning was off?"
    view = Confirm(call, "Include them", include, declined=f"{text}\n\nThey were left out.")
    await call.reply(f"{text}\n\n{offer}", view=view)

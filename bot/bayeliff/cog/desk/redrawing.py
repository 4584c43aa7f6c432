"""Drawing a card for where it is shown: the review channel, or one moderator's private copy."""

import contextlib

import discord

from bayeliff.cog.access import can_read_case, is_veiled
from bayeliff.cog.desk import cards
from bayeliff.cog.desk.cards import Drawing
from bayeliff.cog.desk.command_ids import command_id
from bayeliff.cog.interactions import Call
from bayeliff.review import outbox
from bayeliff.review import summary as summaries
from bayeliff.review.summary import Summary
from bayeliff.store.cases import Case

UNREADABLE = "You cannot read that channel, so someone who can must judge this."


async def readable(call: Call, among: list[Case]) -> list[Case]:
    return [case for case in among if await can_read_case(call.member, call.settings, case)]


async def private_copy(call: Call, card_id: int) -> Drawing:
    """The card as this moderator may see it."""
    return await _drawn(call, await summaries.find(call.app, call.server, card_id), private=True)


async def redraw(call: Call, card_id: int) -> None:
    """The pressed card, through the interaction, which waits behind no channel's rate limit."""
    message = call.interaction.message
    summary = await summaries.find(call.app, call.server, card_id)
    embed, view = await _drawn(call, summary, private=bool(message and message.flags.ephemeral))
    # The decision is stored either way, and the publisher draws the card again.
    with contextlib.suppress(discord.HTTPException):
        await call.reply(embed=embed, view=view)
    await outbox.recheck(call.app, summary.card)


async def _drawn(call: Call, summary: Summary, *, private: bool) -> Drawing:
    if private:
        shown = await readable(call, summary.samples)
        hidden = [case for case in summary.samples if case not in shown]
    else:
        here = call.interaction.channel_id
        hidden = [case for case in summary.samples if is_veiled(call.guild, case, here)]
    command = await command_id(call.interaction.client) if summary.earlier else None
    return cards.draw(call.app, summary, hidden, command)

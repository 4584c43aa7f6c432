"""A card's buttons. Each holds the card's number and no state, so they outlive a restart."""

import contextlib
import io
import re
from typing import Any, Self

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read_case, is_veiled
from bayeliff.cog.desk import cards as drawing
from bayeliff.cog.desk import punishing
from bayeliff.cog.desk.case_text import describe_case
from bayeliff.cog.interactions import Call, begin, explaining, tell
from bayeliff.cog.teaching import contradiction
from bayeliff.cog.views import Pages
from bayeliff.errors import BayeliffError
from bayeliff.review import summary as summaries
from bayeliff.review import verdicts
from bayeliff.review.summary import Summary
from bayeliff.store import cards, cases
from bayeliff.store.cases import Case

CASES_A_PAGE = 4
ROOM_TO_SHOW = 1600

WHY_VEILED = (
    "Hidden because some who read the review channel may not see that one. "
    "If they should, allow their roles View Channel there."
)


class CardButton(
    discord.ui.DynamicItem[discord.ui.Button[discord.ui.View]],
    template=rf"{drawing.BUTTON_PREFIX}:(?P<verb>[a-z]+):(?P<card>\d{{1,18}})(?::(?P<texts>\d))?",
):
    def __init__(self, match: re.Match[str]) -> None:
        super().__init__(discord.ui.Button(custom_id=match[0]))
        self._verb, self._card_id = match["verb"], int(match["card"])
        self._texts_seen = int(match["texts"] or 0)

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(match)

    async def callback(self, interaction: discord.Interaction) -> None:
        async with explaining(interaction):  # discord.py would leave the click unanswered
            await _press(interaction, self._verb, self._card_id, self._texts_seen)


async def _press(interaction: discord.Interaction, verb: str, card_id: int, texts: int) -> None:
    answers_privately = {
        "show": _show,
        "delete": punishing.delete,
        "timeout": punishing.time_out,
        "ban": punishing.ban,
    }
    if handler := answers_privately.get(verb):
        call = await begin(interaction, "moderator")
        await handler(call, await _pressed(call, card_id))
        return
    call = await begin(interaction, "moderator", in_place=True)
    try:
        note = await _judge(call, verb, await _pressed(call, card_id), texts)
        await _redraw(call, card_id)
        if note:
            await tell(interaction, note)
    finally:
        call.app.on_change(call.guild.id)


async def _judge(call: Call, verb: str, summary: Summary, texts_seen: int) -> str | None:
    """Returns what else the moderator should know."""
    card, by = summary.card, call.member.id
    if verb == "undo":
        await verdicts.undo(call.app, call.server, card.id, by)
        return None
    if card.state == "open" and len(summary.samples) > texts_seen:
        return "Another text has just joined this card, so nothing was decided. Look again."
    verdict, shown = drawing.VERDICTS[verb], await _readable(call, summary.samples)
    if not shown and verdict != "dismissed":
        raise BayeliffError("You cannot read that channel, so someone who can must judge this.")
    taught = await verdicts.decide(call.app, call.server, card.id, verdict, by, shown)
    return next(filter(None, map(contradiction, taught)), None)


async def _redraw(call: Call, card_id: int) -> None:
    """Through the interaction, which does not wait behind the channel's rate limit."""
    message, summary = call.interaction.message, await _load(call, card_id)
    if message and message.flags.ephemeral:
        embed, view = await private_copy(call, card_id)
    else:
        here = call.interaction.channel_id
        hidden = [case for case in summary.samples if is_veiled(call.guild, case, here)]
        embed, view = drawing.draw(call.app, summary, hidden)
    # The decision is stored either way, and the publisher draws the card again.
    with contextlib.suppress(discord.HTTPException):
        await call.reply(embed=embed, view=view)
    # This drawing may have landed on top of a newer one, such as that of an erased case.
    if await cards.get(call.app.db.reader, call.guild.id, card_id) != summary.card:
        async with call.app.db.write() as tx:
            await cards.touch(tx, [card_id])


async def private_copy(call: Call, card_id: int) -> drawing.Drawing:
    """The card as this moderator may see it."""
    summary = await _load(call, card_id)
    readable = await _readable(call, summary.samples)
    hidden = [case for case in summary.samples if case not in readable]
    return drawing.draw(call.app, summary, hidden)


async def _load(call: Call, card_id: int) -> Summary:
    card = await cards.get(call.app.db.reader, call.server.id, card_id)
    if card is None:
        raise verdicts.GoneError
    return await summaries.load(call.app, card)


async def _pressed(call: Call, card_id: int) -> Summary:
    summary, message = await _load(call, card_id), call.interaction.message
    if not summary.samples:
        raise verdicts.GoneError
    # After a backup is restored, an old card's number may belong to another case.
    if (
        message
        and not message.flags.ephemeral
        and summary.card.message_id not in (None, message.id)
    ):
        raise BayeliffError("This card is no longer in use; `/bayeliff queue` has the open ones.")
    return summary


async def _readable(call: Call, among: list[Case]) -> list[Case]:
    return [case for case in among if await can_read_case(call.member, call.settings, case)]


async def _show(call: Call, summary: Summary) -> None:
    async def render(call: Call, page: int) -> discord.Embed:
        db, card_id = call.app.db.reader, summary.card.id
        listed = await cases.of_card(db, card_id, limit=CASES_A_PAGE, offset=page * CASES_A_PAGE)
        readable, room = await _readable(call, listed), drawing.ROOM_FOR_SEVERAL
        parts = [describe_case(c, room, None if c in readable else display.HIDDEN) for c in listed]
        return discord.Embed(title=drawing.title(summary), description="\n\n".join(parts))

    if summary.totals.cases > 1:
        await Pages(call, summary.totals.cases, CASES_A_PAGE, render).show(call)
    else:
        await _show_one(call, summary.samples[0])


async def _show_one(call: Call, case: Case) -> None:
    if not await _readable(call, [case]):
        raise BayeliffError("That message is from a channel that you cannot read.")
    whole = discord.File(io.BytesIO(case.text.encode()), "message.txt")
    embed = discord.Embed(description=describe_case(case, ROOM_TO_SHOW, None))
    if is_veiled(call.guild, case, call.settings.review_channel_id):
        embed.set_footer(text=WHY_VEILED)
    await call.reply(embed=embed, file=whole if len(case.text) > ROOM_TO_SHOW else None)

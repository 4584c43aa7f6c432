"""Looking through cases: `/bayeliff queue` and `member`."""

from collections.abc import Sequence

import discord
from discord import app_commands

from bayeliff.cog.access import is_owner
from bayeliff.cog.desk import details
from bayeliff.cog.desk.buttons import reply_with_card
from bayeliff.cog.desk.drawing import card_link, quoted_for, title, why_flagged
from bayeliff.cog.display import DOT, plural
from bayeliff.cog.interactions import Call, command, tell
from bayeliff.cog.views import Confirm, Pages
from bayeliff.review import summary
from bayeliff.store import cards, rulings

CARDS_A_PAGE = 8

WHAT_STAYS = "Distress cards stay open, and so do cards about you."


@command("moderator", "A member's confirmed cases and what was done; lifts their timeout")
@app_commands.describe(member="Who to look up")
async def member(call: Call, member: discord.User) -> None:
    await show_record(call, member)


async def show_record(call: Call, user: discord.User) -> None:
    await details.show_record(user.id, user.name, call)


@command("moderator", "Page through the open cards, most urgent first")
async def queue(call: Call) -> None:
    await _open(call)


async def _open(call: Call, page: int = 0) -> None:
    if card_ids := await cards.open_ids(call.db, call.server.id):
        await Queue(call, card_ids).show(call, page)
    else:
        await call.reply("There are no open cards.")


class Queue(Pages[int]):
    """Cards that come later are left out, so that nobody dismisses one unseen."""

    def __init__(self, call: Call, card_ids: list[int]) -> None:
        super().__init__(call, card_ids, CARDS_A_PAGE, self._draw_page)
        self._card_ids = card_ids
        self.add_button("Dismiss this page", self._dismiss_page)
        self.add_button("Dismiss all", self._dismiss_all)
        self._menu = self.add_select("Open a card here", _open_card, in_place=False)

    async def _draw_page(self, call: Call, listed: Sequence[int]) -> discord.Embed:
        self._menu.options = [discord.SelectOption(label=f"Card {n}", value=str(n)) for n in listed]
        return discord.Embed(
            title=f"{plural(len(self._card_ids), 'open card')}, most urgent first",
            description="\n\n".join([await _entry(call, card_id) for card_id in listed]),
        )

    async def _dismiss_page(self, call: Call) -> None:
        outcome = await _dismiss(call, self.on_page)
        await _open(call, self.page)
        if WHAT_STAYS in outcome:
            await tell(call.interaction, outcome)

    async def _dismiss_all(self, call: Call) -> None:
        question = f"Dismiss {plural(len(self._card_ids), 'open card')}? That teaches nothing."
        view = Confirm(call, "Dismiss", lambda call: _dismiss(call, self._card_ids))
        await call.reply(f"{question} {WHAT_STAYS}", view=view)


async def _dismiss(call: Call, card_ids: Sequence[int]) -> str:
    member = call.member
    async with call.app.change(call.server) as tx:
        count = await rulings.dismiss(
            tx, call.guild.id, card_ids, member.id, call.app.now(), own_too=is_owner(member)
        )
    dismissed = f"Dismissed {plural(count, 'card')}."
    return f"{dismissed} {WHAT_STAYS}" if count < len(card_ids) else dismissed


async def _open_card(call: Call, values: list[str]) -> None:
    chosen = await summary.find(call.app, call.server, int(values[0]))
    await reply_with_card(call, chosen, private=True)


async def _entry(call: Call, card_id: int) -> str:
    found = await summary.find(call.app, call.server, card_id)
    card = found.card
    if card.state != "open" or not found.samples:
        return f"{card_link(card)} is no longer open."
    case = found.gravest
    facts = [card_link(card), f"**{title(found)}**", why_flagged(found), f"<#{case.channel_id}>"]
    text = await quoted_for(call, case)
    return f"{DOT.join(filter(None, facts))}{DOT}<t:{card.created_at:.0f}:R>\n> {text}"

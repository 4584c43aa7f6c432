"""`/bayeliff queue`."""

from typing import Self

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read_case
from bayeliff.cog.declaring import command
from bayeliff.cog.desk.buttons import private_copy
from bayeliff.cog.desk.case_text import DOT, link, marked
from bayeliff.cog.display import NO_PINGS
from bayeliff.cog.interactions import Call, begin
from bayeliff.cog.views import Confirm, Pages
from bayeliff.review import verdicts
from bayeliff.review.evidence import drivers_of
from bayeliff.store import cards, cases
from bayeliff.store.cards import Card

CARDS_A_PAGE = 8
ROOM_FOR_TEXT = 100

_KINDS = {"report": "reported", "near": "spot check", "random": "spot check", "flood": "flood"}


@command(description="Page through the open cases, worst first")
async def queue(interaction: discord.Interaction) -> None:
    await _open(await begin(interaction, "moderator"))


async def _open(call: Call, page: int = 0) -> None:
    count, newest = await cards.open_totals(call.app.db.reader, call.server.id)
    if count:
        await Queue(call, count, newest).show(call, page)
    else:
        await call.reply("There are no open cases.")


class Queue(Pages):
    """Cards that come after `newest` are left out, so nobody dismisses one unseen."""

    def __init__(self, call: Call, count: int, newest: int) -> None:
        super().__init__(call, count, CARDS_A_PAGE, self._draw_page)
        self._count, self._newest = count, newest
        self._listed: list[Card] = []
        self._menu = discord.ui.Select[Self](placeholder="Open a card here")
        self._menu.callback = self._pick  # type: ignore[method-assign]
        self.add_item(self._menu)

    async def _draw_page(self, call: Call, page: int) -> discord.Embed:
        self._listed = await cards.worst_open(
            call.app.db.reader, call.guild.id, self._newest, CARDS_A_PAGE, page * CARDS_A_PAGE
        )
        self._menu.options = [
            discord.SelectOption(label=f"Card {card.id}", value=str(card.id))
            for card in self._listed
        ] or [discord.SelectOption(label="None")]
        self._menu.disabled = self.dismiss_page.disabled = not self._listed
        lines = [await _entry(call, card) for card in self._listed]
        title = f"{display.plural(self._count, 'open card')}, worst first"
        return discord.Embed(title=title, description="\n\n".join(lines) or "All decided.")

    @discord.ui.button(label="Dismiss this page")
    async def dismiss_page(
        self, interaction: discord.Interaction, _: discord.ui.Button[Self]
    ) -> None:
        call = await self.resume(interaction)
        listed = [card.id for card in self._listed]
        await verdicts.dismiss(call.app, call.server, listed, call.member.id)
        call.app.on_change(call.guild.id)
        await _open(call, self.page)

    @discord.ui.button(label="Dismiss all")
    async def dismiss_all(
        self, interaction: discord.Interaction, _: discord.ui.Button[Self]
    ) -> None:
        async def act(call: Call) -> str:
            count = await verdicts.dismiss_all(call.app, call.server, self._newest, call.member.id)
            call.app.on_change(call.guild.id)
            return f"Dismissed {display.plural(count, 'card')}."

        call = await self.resume(interaction)
        question = f"Dismiss {display.plural(self._count, 'open card')}? That teaches nothing."
        await call.reply(question, view=Confirm(call, "Dismiss", act))

    async def _pick(self, interaction: discord.Interaction) -> None:
        card_id = int(self._menu.values[0])
        embed, view = await private_copy(await self.resume(interaction), card_id)
        await interaction.followup.send(
            embed=embed, view=view, ephemeral=True, allowed_mentions=NO_PINGS
        )


async def _entry(call: Call, card: Card) -> str:
    name = f"Card {card.id}"
    if card.message_id:
        name = f"[{name}]({link(card.server_id, card.channel_id, card.message_id)})"
    count = await cases.count(call.app.db.reader, card.id)
    facts = [f"**{display.percent(card.score)}**", name, _KINDS.get(card.source)]
    facts += [display.plural(count, "message") if count > 1 else None]
    text = ""
    for case in await cases.of_card(call.app.db.reader, card.id, limit=1):
        facts += [f"<#{case.channel_id}>", f"<t:{card.created_at:.0f}:R>"]
        readable = await can_read_case(call.member, call.settings, case)
        text = marked(case.text, drivers_of(case), ROOM_FOR_TEXT) if readable else display.HIDDEN
    return f"{DOT.join(filter(None, facts))}\n> {text}"

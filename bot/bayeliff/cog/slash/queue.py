"""`/bayeliff queue`."""

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read_case, is_owner
from bayeliff.cog.desk.buttons import reply_with_card
from bayeliff.cog.desk.cards import card_link, quoted, why_flagged
from bayeliff.cog.display import DOT
from bayeliff.cog.interactions import Call, begin, command, tell
from bayeliff.cog.views import Confirm, Pages
from bayeliff.review import summary, verdicts
from bayeliff.review.summary import Backlog, Summary

CARDS_A_PAGE = 8
ROOM_FOR_TEXT = 100

WHAT_STAYS = "Distress cards stay open, and so do cards about you."

# The other sources go by their own names.
_SOURCES = {
    "flag": None,
    "flood": None,
    "distress": None,
    "report": "reported",
    "near": "spot check",
    "random": "spot check",
    "crowd": "many posted the same",
}


@command(description="Page through the open cards, most urgent first")
async def queue(interaction: discord.Interaction) -> None:
    await _open(await begin(interaction, "moderator"))


async def _open(call: Call, page: int = 0) -> None:
    waiting = await summary.backlog(call.app, call.server)
    if waiting.size:
        await Queue(call, waiting).show(call, page)
    else:
        await call.reply("There are no open cards.")


class Queue(Pages):
    def __init__(self, call: Call, waiting: Backlog) -> None:
        super().__init__(call, waiting.size, CARDS_A_PAGE, self._draw_page)
        self._backlog = waiting
        self._card_ids: list[int] = []
        self._page_button = self.add_button("Dismiss this page", self._dismiss_page)
        self.add_button("Dismiss all", self._dismiss_all)
        self._menu = self.add_select("Open a card here", _open_card, in_place=False)

    async def _draw_page(self, call: Call, page: int) -> discord.Embed:
        listed = await summary.backlog_page(
            call.app, call.server, self._backlog, CARDS_A_PAGE, page * CARDS_A_PAGE
        )
        self._card_ids = [each.card.id for each in listed]
        self._menu.options = [
            discord.SelectOption(label=f"Card {card_id}", value=str(card_id))
            for card_id in self._card_ids
        ] or [discord.SelectOption(label="None")]
        self._menu.disabled = self._page_button.disabled = not listed
        lines = [await _entry(call, each) for each in listed]
        title = f"{display.plural(self._backlog.size, 'open card')}, most urgent first"
        return discord.Embed(title=title, description="\n\n".join(lines) or "All decided.")

    async def _dismiss_page(self, call: Call) -> None:
        dismissed = await _dismiss(call, self._card_ids)
        await _open(call, self.page)
        if dismissed < len(self._card_ids):
            await tell(
                call.interaction, f"Dismissed {display.plural(dismissed, 'card')}. {WHAT_STAYS}"
            )

    async def _dismiss_all(self, call: Call) -> None:
        async def act(call: Call) -> str:
            dismissed = await _dismiss(call, self._backlog.newest)
            stays = f" {WHAT_STAYS}" if dismissed < self._backlog.size else ""
            return f"Dismissed {display.plural(dismissed, 'card')}.{stays}"

        cards = display.plural(self._backlog.size, "open card")
        question = f"Dismiss {cards}? That teaches nothing. {WHAT_STAYS}"
        await call.reply(question, view=Confirm(call, "Dismiss", act))


async def _dismiss(call: Call, which: list[int] | int) -> int:
    member = call.member
    return await verdicts.dismiss(call.app, call.server, which, member.id, owner=is_owner(member))


async def _open_card(call: Call, values: list[str]) -> None:
    chosen = await summary.find(call.app, call.server, int(values[0]))
    await reply_with_card(call, chosen, private=True)


async def _entry(call: Call, waiting: Summary) -> str:
    card, messages = waiting.card, waiting.totals.messages
    case = max(waiting.samples, key=lambda case: (case.kind == card.kind, case.score))
    facts = [
        card_link(card),
        f"**{display.kind(card.kind)}**" if card.kind else None,
        why_flagged(waiting),
        "raid" if waiting.is_raid else _SOURCES.get(card.source, card.source),
        "may be in distress" if card.warns_of_distress and not waiting.is_distress else None,
        display.plural(messages, "message") if messages > 1 else None,
        f"<#{case.channel_id}>",
        f"<t:{card.created_at:.0f}:R>",
    ]
    readable = await can_read_case(call.member, call.settings, case)
    text = quoted(case, ROOM_FOR_TEXT) if readable else display.HIDDEN
    return f"{DOT.join(filter(None, facts))}\n> {text}"

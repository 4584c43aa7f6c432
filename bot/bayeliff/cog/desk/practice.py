"""The practice card that ends `setup`. It is in no database, and its buttons only explain."""

import contextlib

import discord

from bayeliff.cog.desk import cards
from bayeliff.cog.display import NO_PINGS
from bayeliff.cog.interactions import Call
from bayeliff.review.sanctions import LADDER
from bayeliff.review.summary import Summary
from bayeliff.store.cards import Card
from bayeliff.store.cases import Case, Extent, Text

CARD_ID = 0  # no stored card has it
TITLE = "Practice card"

_BODY = (
    "A flagged message will look like this, with the suspect words in bold:\n"
    "> nobody asked, you **worthless idiot**\n"
    "Try the buttons. Here they only explain themselves: nobody is punished, and nothing is taught."
)
_EXPLANATIONS = {
    "punish": (
        "This does everything in one click: it confirms the card, deletes the message and times "
        "out its author. The timeout grows with their earlier cases."
    ),
    "abusive": "Abusive confirms the card and punishes nobody. The same text is flagged again.",
    "fine": "Fine says that the bot was wrong. The same text passes from then on.",
    "dismiss": "Dismiss closes a card and teaches nothing. Use it when you are unsure.",
    "show": (
        "Show more privately gives the whole message, the talk around it and who reported it, "
        "with four more buttons. Change kind corrects what the card is about. Delete, Time out "
        "and Ban punish, and decide nothing."
    ),
}


async def post(review: discord.TextChannel) -> discord.Message:
    embed = discord.Embed(title=TITLE, description=_BODY, colour=discord.Colour.blurple())
    card, case = Card(CARD_ID, 0, "flag", 0, 0), Case(0, 0, 0, 0, "", 0, "")
    text, totals = Text(0, None, 0, 1, False), Extent(messages=1, accounts=1, texts=1)
    view = cards.view_of(
        Summary(card, [case], [text], totals, next_timeout=LADDER[0]), review.guild
    )
    return await review.send(embed=embed, view=view, allowed_mentions=NO_PINGS)


async def explain(call: Call, verb: str) -> None:
    if verb == "dismiss" and call.interaction.message:
        with contextlib.suppress(discord.NotFound):
            await call.interaction.message.delete()
    await call.reply(_EXPLANATIONS.get(verb, _EXPLANATIONS["show"]))

"""The practice card that ends `setup`. It is in no database, and its buttons only explain."""

import contextlib

import discord

from bayeliff.cog.desk import controls
from bayeliff.cog.desk.cards import FINE_OR_DISMISS
from bayeliff.cog.display import NO_PINGS
from bayeliff.cog.interactions import Call
from bayeliff.review.sanctions import LADDER
from bayeliff.review.summary import Summary
from bayeliff.store.cards import Card
from bayeliff.store.cases import Case, Extent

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
    "kind": "Change kind corrects what the card is about: an insult, a threat, a scam and so on.",
    "delete": "Delete removes the message, and decides nothing.",
    "timeout": "Time out asks for how long, from 10 minutes to 28 days.",
    "ban": "Ban asks first. On a raid's card you see every account, and can change the list.",
    "show": "Show privately gives the whole message, the few before it, and who reported it.",
}


async def post(review: discord.TextChannel) -> discord.Message:
    embed = discord.Embed(title=TITLE, description=_BODY, colour=discord.Colour.blurple())
    view = controls.view_of(_example(), now=0)
    return await review.send(
        embed=embed.set_footer(text=FINE_OR_DISMISS), view=view, allowed_mentions=NO_PINGS
    )


def _example() -> Summary:
    one = Extent(1, 1, 1, 1, deleted=0, erasing=0, staff=0, cases=1, last_id=0)
    card, case = Card(CARD_ID, 0, "flag", 0, 0), Case(0, 0, 0, 0, "", 0, "")
    return Summary(card, [case], one, [], [], next_timeout=LADDER[0])


async def explain(call: Call, verb: str) -> None:
    if verb == "dismiss" and call.interaction.message:
        with contextlib.suppress(discord.NotFound):
            await call.interaction.message.delete()
    await call.reply(_EXPLANATIONS[verb])

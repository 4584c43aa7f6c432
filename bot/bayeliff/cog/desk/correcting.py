"""A card's Change kind button."""

import discord

from bayeliff.cog import display
from bayeliff.cog.desk import punishing
from bayeliff.cog.desk.action_text import describe_tried
from bayeliff.cog.desk.ranks import is_owner
from bayeliff.cog.desk.redrawing import UNREADABLE, readable
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import PrivateView
from bayeliff.errors import BayeliffError
from bayeliff.review import verdicts
from bayeliff.review.summary import Summary

_MEANINGS = {
    "insult": "Name-calling, put-downs, calls to pile on",
    "hate": "Slurs, or contempt for a group",
    "threat": "Violence, blackmail, doxxing, urging self-harm",
    "sexual": "Sexual harassment or grooming",
    "scam": "Phishing, fake gifts, unasked advertising",
    "distress": "They may harm themselves. Not an accusation",
}


async def ask(call: Call, summary: Summary) -> None:
    if not await readable(call, summary.samples):
        raise BayeliffError(UNREADABLE)

    async def choose(call: Call, values: list[str]) -> None:
        (kind,), member = values, call.member
        await verdicts.correct_kind(
            call.app, call.server, summary.card.id, kind, member.id, owner=is_owner(member)
        )
        teaches = kind != "distress" and call.app.learns(call.server)
        then = " Abusive will teach the bot that." if teaches else ""
        lifts = await punishing.lift_given(call, summary.card.id, 0) if kind == "distress" else []
        changed = f"Card {summary.card.id} now says **{display.kind(kind)}**.{then}"
        await call.reply(f"{changed}\n{describe_tried(lifts)}".strip())

    view = PrivateView(call)
    view.add_select("Choose the kind", choose).options = [
        discord.SelectOption(label=display.kind(kind), value=kind, description=meaning)
        for kind, meaning in _MEANINGS.items()
    ]
    await call.reply(f"What is card {summary.card.id} about?", view=view)

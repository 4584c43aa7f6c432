"""Pressing a card's buttons. They are routed by their ids, so they outlive a restart."""

import contextlib
import re
from typing import Any, NamedTuple, Self

import discord

from bayeliff.cog import teaching
from bayeliff.cog.access import places
from bayeliff.cog.desk import correcting, practice, punishing, showing
from bayeliff.cog.desk.action_text import describe_tried
from bayeliff.cog.desk.controls import BUTTON_PREFIX
from bayeliff.cog.desk.ranks import is_owner
from bayeliff.cog.desk.redrawing import UNREADABLE, readable, redraw
from bayeliff.cog.interactions import Call, begin, explaining, tell
from bayeliff.errors import BayeliffError
from bayeliff.review import summary as summaries
from bayeliff.review import verdicts
from bayeliff.review.summary import GoneError, Summary
from bayeliff.store.actions import Action
from bayeliff.store.cases import Case
from bayeliff.store.rulings import Verdict
from bayeliff.teaching.labels import Outcome

_VERDICTS: dict[str, Verdict] = {
    "punish": "abusive",
    "abusive": "abusive",
    "fine": "fine",
    "dismiss": "dismissed",
}
_ANSWERED_PRIVATELY = {
    "show": showing.show,
    "kind": correcting.ask,
    "delete": punishing.delete,
    "timeout": punishing.time_out,
    "ban": punishing.ban,
    "lift": punishing.lift,
}


class Press(NamedTuple):
    """A click, and what its card showed at the time."""

    verb: str
    card_id: int
    texts: int
    timeout: int


class CardButton(
    discord.ui.DynamicItem[discord.ui.Button[discord.ui.View]],
    template=rf"{BUTTON_PREFIX}:([a-z]+):(\d{{1,18}})(?::(\d))?(?::(\d{{1,5}}))?",
):
    def __init__(self, match: re.Match[str]) -> None:
        super().__init__(discord.ui.Button(custom_id=match[0]))
        self._press = Press(match[1], *(int(number or 0) for number in match.groups()[1:]))

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(match)

    async def callback(self, interaction: discord.Interaction) -> None:
        async with explaining(interaction):  # discord.py would leave the click unanswered
            await _answer(interaction, self._press)


async def _answer(interaction: discord.Interaction, press: Press) -> None:
    if press.card_id == practice.CARD_ID:
        await practice.explain(await begin(interaction, "moderator"), press.verb)
    elif handler := _ANSWERED_PRIVATELY.get(press.verb):
        call = await begin(interaction, "moderator")
        await handler(call, await _pressed(call, press.card_id))
    else:
        call = await begin(interaction, "moderator", in_place=True)
        summary = await _pressed(call, press.card_id)
        with contextlib.suppress(verdicts.AlreadyDoneError):
            await (_undo(call, summary) if press.verb == "undo" else _decide(call, summary, press))


async def _pressed(call: Call, card_id: int) -> Summary:
    summary = await summaries.find(call.app, call.server, card_id)
    if not summary.samples:
        raise GoneError(summary.card)
    # After a backup is restored, an old card's number may belong to another case.
    message, posted = call.interaction.message, summary.card.message_id
    if message and not message.flags.ephemeral and posted not in (None, message.id):
        raise BayeliffError("This card is no longer in use; `/bayeliff queue` has the open ones.")
    return summary


async def _undo(call: Call, summary: Summary) -> None:
    """A timeout that came with the verdict goes with it. Freeing a raid takes Lift timeout."""
    card, member = summary.card, call.member
    await verdicts.undo(call.app, call.server, card.id, member.id, owner=is_owner(member))
    freed = card.state == "abusive" and summary.totals.accounts == 1
    tried = await punishing.lift_given(call, card.id, card.decided_at or 0) if freed else []
    await _conclude(call, card.id, tried, [])


async def _decide(call: Call, summary: Summary, press: Press) -> None:
    card, verdict = summary.card, _VERDICTS[press.verb]
    if card.state == "open" and (news := _news(summary, press)):
        await redraw(call, card.id)
        raise BayeliffError(
            f"{news} has just joined this card, so nothing was decided. Look again."
        )
    shown = await readable(call, summary.samples)
    if not shown and (verdict != "dismissed" or summary.is_distress):
        raise BayeliffError(UNREADABLE)
    if press.verb == "punish":
        punishing.require(call, "timeout", "Abusive alone confirms the card.")

    def threshold(case: Case) -> float:
        channel = call.guild.get_channel_or_thread(case.channel_id)
        return call.settings.threshold(places(channel) if channel else [case.channel_id])

    member = call.member
    rights = {"owner": is_owner(member), "admin": member.guild_permissions.manage_guild}
    taught = await verdicts.decide(
        call.app, call.server, card.id, verdict, member.id, shown, threshold=threshold, **rights
    )
    tried: list[Action] = []
    if press.verb == "punish":
        tried = await punishing.delete_and_time_out(call, summary, press.timeout)
    elif verdict == "fine":
        tried = await punishing.lift_given(call, card.id, since=0)
    await _conclude(call, card.id, tried, taught, _still_punished(call, summary, verdict))


def _still_punished(call: Call, summary: Summary, verdict: Verdict) -> str:
    """Whoever clears a card expects its punishment to end."""
    if verdict == "abusive":
        return ""
    if any(each.deed == "ban" and each.problem == "" for each in summary.actions):
        return "That does not lift a ban. Do it in Server Settings, under Bans."
    if verdict == "dismissed" and summary.has_timeout(call.app.now()):
        how = "`/bayeliff member`" if summary.is_distress else "Lift timeout"
        return f"A timeout from this card still runs. {how} ends it."
    return ""


def _news(summary: Summary, press: Press) -> str | None:
    if len(summary.samples) > press.texts:
        return "Another text"
    return "Another account" if press.verb == "punish" and not summary.next_timeout else None


async def _conclude(
    call: Call, card_id: int, tried: list[Action], taught: list[Outcome], note: str = ""
) -> None:
    """The card shows what worked. Anything else is said in private."""
    await redraw(call, card_id)
    notes = [describe_tried([action for action in tried if action.problem]), note]
    notes.append(next(filter(None, map(teaching.contradiction, taught)), ""))
    if any(notes):
        await tell(call.interaction, "\n".join(filter(None, notes)))
    for outcome in taught:
        if view := teaching.confirmation(call, outcome):
            await tell(call.interaction, teaching.describe(outcome), view=view)

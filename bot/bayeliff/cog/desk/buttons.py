"""Pressing a card's buttons. They are routed by their ids, so they outlive a restart."""

import contextlib
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, Self, cast

import discord

from bayeliff.cog import display, teaching
from bayeliff.cog.access import must_hide_text, places
from bayeliff.cog.desk import action_buttons, details, drawing
from bayeliff.cog.desk.action_buttons import moderator
from bayeliff.cog.desk.action_runner import WORDING, outcome
from bayeliff.cog.interactions import Call, begin, explaining, tell
from bayeliff.cog.views import PrivateView
from bayeliff.errors import BayeliffError
from bayeliff.review import summary as summaries
from bayeliff.review.summary import GoneError, Summary
from bayeliff.review.verdicts import AlreadyDoneError
from bayeliff.store import cards
from bayeliff.store.actions import ActionKind
from bayeliff.store.cases import Case
from bayeliff.store.rulings import Verdict
from bayeliff.teaching.labels import LabelResult
from bayeliff.text.shapes import hide_details

PRACTICE_CARD = 0  # no stored card has this number
UNREADABLE = "You cannot read that channel, so someone who can must judge this."
MOST_MENUS = 5  # in one message
ROOM_IN_MENU = 60

_VERDICTS: dict[str, Verdict] = {
    "punish": "abusive",
    "abusive": "abusive",
    "fine": "fine",
    "dismiss": "dismissed",
}
_ANSWERED_ON_THE_CARD = (*_VERDICTS, "undo", "everyone")  # the others get a private message


class CardButton(
    discord.ui.DynamicItem[discord.ui.Button[discord.ui.View]],
    template=rf"{drawing.BUTTON_PREFIX}:([a-z]+):(\d{{1,18}})(?::(\d{{1,9}}))?(?::(\d{{1,5}}))?",
):
    def __init__(self, match: re.Match[str]) -> None:
        super().__init__(discord.ui.Button(custom_id=match[0]))
        # The number of texts and the timeout are what the card showed when it was pressed.
        self.verb = match[1]
        self.card_id, self.text_count, self.seconds = (int(n or 0) for n in match.groups()[1:])

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(match)

    async def callback(self, interaction: discord.Interaction) -> None:
        async with explaining(interaction):  # discord.py would leave the click unanswered
            in_place = self.card_id != PRACTICE_CARD and self.verb in _ANSWERED_ON_THE_CARD
            call = await begin(interaction, "moderator", in_place=in_place)
            if self.card_id == PRACTICE_CARD:
                await _answer_practice_card(call, self.verb)
            else:
                with contextlib.suppress(AlreadyDoneError):
                    await _answer(call, await _pressed(call, self.card_id), self)


async def _answer(call: Call, summary: Summary, press: CardButton) -> None:
    card_id, since = summary.card.id, call.app.now()
    match press.verb:
        case "show":
            await details.show(call, summary)
        case "kind":
            await _ask_kind(call, summary)
        case "delete" | "timeout" | "ban":
            await action_buttons.ask(cast("ActionKind", press.verb), call, summary)
        case "lift":
            await action_buttons.lift(call, summary)
        case "invites":
            await action_buttons.pause_invites(call)
        case "undo":
            await moderator(call).undo(card_id)
            await _conclude(call, card_id, since)
        case "everyone":
            if await details.unreadable(call, summary.samples):
                raise BayeliffError(UNREADABLE)
            await moderator(call).clear_for_everyone(card_id)
            await _redraw(call, card_id)
        case _:
            await _decide(call, summary, press)


async def _answer_practice_card(call: Call, verb: str) -> None:
    if verb == "dismiss" and call.interaction.message:
        with contextlib.suppress(discord.NotFound):
            await call.interaction.message.delete()
    await call.reply(WORDING["practice"].get(verb, WORDING["practice"]["show"]))


async def _pressed(call: Call, card_id: int) -> Summary:
    summary = await summaries.find(call.app, call.server, card_id)
    if not summary.samples:
        raise GoneError(summary.card)
    # After a backup is restored, an old card's number may belong to another case.
    message, posted = call.interaction.message, summary.card.message_id
    if message and not message.flags.ephemeral and posted not in (None, message.id):
        raise BayeliffError("This card is no longer in use; `/bayeliff queue` has the open ones.")
    return summary


async def _decide(call: Call, summary: Summary, press: CardButton) -> None:
    card, verdict, since = summary.card, _VERDICTS[press.verb], call.app.now()
    shown = await details.readable(call, await _seen(call, summary, press))
    if not shown and (verdict != "dismissed" or summary.is_distress):
        raise BayeliffError(UNREADABLE)
    if press.verb == "punish":
        action_buttons.require(call, "timeout", "Abusive alone confirms the card.")

    def threshold(case: Case) -> float:
        channel = call.guild.get_channel_or_thread(case.channel_id)
        return call.settings.threshold(places(channel) if channel else [case.channel_id])

    taught = await moderator(call).decide(card.id, verdict, shown, press.seconds, threshold)
    await _conclude(call, card.id, since, taught, _what_remains(call, summary, verdict, shown))


async def _seen(call: Call, summary: Summary, press: CardButton) -> list[Case]:
    """The cases that the card showed when it was pressed. If it has changed, nothing is decided."""
    card, texts = summary.card, summary.texts
    if card.state != "open":
        return summary.samples
    # A raid grows faster than its card is drawn, and must not keep moderators from confirming it.
    if press.verb == "abusive" and summary.is_widespread and len(texts) > press.text_count:
        return await summaries.samples(call.app, card, texts[: press.text_count])
    if len(texts) == press.text_count and (press.verb != "punish" or summary.next_timeout):
        return summary.samples
    await _redraw(call, card.id)
    raise BayeliffError("This card has just changed, so nothing was decided. Look again.")


def _what_remains(call: Call, summary: Summary, verdict: Verdict, shown: list[Case]) -> str:
    """Whoever clears a card expects it to close, and its punishment to end."""
    if verdict == "abusive":
        return ""
    if verdict == "fine" and len(shown) < len(summary.texts):
        return "Fine cleared the texts that you saw. The card stays open for the others."
    if any(each.kind == "ban" and each.problem == "" for each in summary.actions):
        return "That does not lift a ban. Do it in Server Settings, under Bans."
    if verdict == "dismissed" and summary.has_timeout(call.app.now()):
        how = "`/bayeliff member`" if summary.is_distress else "Lift timeout"
        return f"A timeout from this card still runs. {how} ends it."
    return ""


async def _conclude(
    call: Call, card_id: int, since: float, taught: Sequence[LabelResult] = (), note: str = ""
) -> None:
    """The card shows what worked. Anything else is said in private."""
    notes = [await outcome(call, since, failures_only=True), note]
    await _redraw(call, card_id)
    notes.append(next(filter(None, map(teaching.contradiction, taught)), ""))
    if any(notes):
        await tell(call.interaction, "\n".join(filter(None, notes)))
    for label in taught:
        # The card itself offers to widen a Fine label.
        if label.entry.abusive and (view := teaching.confirmation(call, label)):
            await tell(call.interaction, teaching.describe(call, label), view=view)


async def _ask_kind(call: Call, summary: Summary) -> None:
    """One menu for each text, so that calling a slur hate leaves the link beside it a scam."""
    if not (shown := await details.readable(call, summary.samples)):
        raise BayeliffError(UNREADABLE)
    shown = shown[:1] if summary.is_distress else shown[-MOST_MENUS:]
    view = PrivateView(call)
    for case in shown:
        text = " ".join(hide_details(case.text).split())[:ROOM_IN_MENU]
        prompt = f"{display.kind(case.kind or 'No kind').capitalize()}: {text}"
        menu = view.add_select(prompt, partial(_change_kind, case), in_place=len(shown) == 1)
        for kind, meaning in WORDING["kinds"].items():
            menu.add_option(label=display.kind(kind), value=kind, description=meaning)
    await call.reply(f"Choose the right kind on card {summary.card.id}.", view=view)


async def _change_kind(case: Case, call: Call, values: list[str]) -> None:
    (kind,), since = values, call.app.now()
    await moderator(call).change_kind(case, kind)
    teaches = kind != "distress" and call.app.learns(call.server)
    then = " Abusive will teach the bot that." if teaches else ""
    changed = f"Card {case.card_id} now calls that **{display.kind(kind)}**.{then}"
    await call.reply(f"{changed}\n{await outcome(call, since)}".strip())


async def reply_with_card(call: Call, summary: Summary, *, private: bool) -> None:
    """A private copy shows what this moderator may read, and not only what all of them may."""
    if private:
        hidden = await details.unreadable(call, summary.samples)
    else:
        here = call.interaction.channel_id
        hidden = [case for case in summary.samples if must_hide_text(call.guild, case, here)]
    await call.reply(
        embed=drawing.embed_of(summary, hidden), view=drawing.view_of(summary, call.guild)
    )


async def _redraw(call: Call, card_id: int) -> None:
    """The pressed card, through the interaction, which waits behind no channel's rate limit."""
    message = call.interaction.message
    summary = await summaries.find(call.app, call.server, card_id)
    # The decision is stored either way, and the publisher draws the card again.
    with contextlib.suppress(discord.HTTPException):
        await reply_with_card(call, summary, private=bool(message and message.flags.ephemeral))
    # This drawing may have landed on a newer one, such as that of an erased case.
    if await cards.get(call.db, call.guild.id, card_id) != summary.card:
        async with call.app.change(call.server) as tx:
            await cards.touch(tx, [card_id])

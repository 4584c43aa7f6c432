"""The card's Delete, Time out, Ban and Lift timeout buttons. None of them teaches."""

from collections.abc import Sequence
from functools import partial

import discord

from bayeliff.cog.desk.action_text import describe_tried
from bayeliff.cog.desk.enforcement import Enforcer, may_ban_in_bulk
from bayeliff.cog.desk.picker import Choice, Picker
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import Confirm, PrivateView
from bayeliff.errors import BayeliffError
from bayeliff.review import roster, sanctions
from bayeliff.review.roster import Suspect
from bayeliff.review.sanctions import BANS_AT_ONCE, DELETIONS_AT_ONCE, MEMBERS_AT_ONCE, TIMEOUTS
from bayeliff.review.summary import Summary
from bayeliff.review.verdicts import NOT_AN_ACCUSATION
from bayeliff.store.actions import Action, Deed
from bayeliff.store.cases import Case

NOTHING_LEFT = "That has already been done."

_PERMISSIONS = {
    "timeout": ("moderate_members", "Timeout Members"),
    "lift": ("moderate_members", "Timeout Members"),
    "ban": ("ban_members", "Ban Members"),
}


def require(call: Call, deed: Deed, otherwise: str = "") -> None:
    """Deleting is checked for each channel instead."""
    if deed in _PERMISSIONS and not getattr(call.member.guild_permissions, _PERMISSIONS[deed][0]):
        need = f"You need the {_PERMISSIONS[deed][1]} permission for that. {otherwise}"
        raise BayeliffError(need.strip())


async def delete(call: Call, summary: Summary) -> None:
    suspects, act = await _suspects(call, summary, "delete"), partial(_punish, summary, "delete", 0)
    if _is_shared(summary, suspects):
        await Picker(call, "Delete the messages of", suspects, {"Delete": act}).show(call)
    else:
        await call.reply(await act(call, suspects))


async def time_out(call: Call, summary: Summary) -> None:
    suspects = await _suspects(call, summary, "timeout")
    lengths: dict[str, Choice] = {
        label: partial(_punish, summary, "timeout", seconds) for seconds, label in TIMEOUTS.items()
    }
    if _is_shared(summary, suspects):
        await Picker(call, "Time out", suspects, lengths).show(call)
        return
    view = PrivateView(call)
    for label, act in lengths.items():
        view.add_answer(label, partial(act, suspects=suspects))
    question = f"Time out <@{suspects[0].id}> for how long? It replaces any timeout that they have."
    await call.reply(question, view=view)


async def ban(call: Call, summary: Summary) -> None:
    suspects, act = await _suspects(call, summary, "ban"), partial(_punish, summary, "ban", 0)
    if _is_shared(summary, suspects):
        await Picker(call, "Ban", suspects, {"Ban": act}).show(call)
    else:
        view = Confirm(call, "Ban", partial(act, suspects=suspects))
        await call.reply(f"Ban <@{suspects[0].id}>?", view=view)


async def lift(call: Call, summary: Summary) -> None:
    async def act(call: Call) -> str:
        require(call, "lift")
        lifts = await sanctions.to_lift(call.app, summary.card.id)
        tried = await _carry_out(call, Enforcer(call.app, call.guild, call.member), lifts)
        return describe_tried(tried) or "No timeout from this card is still running."

    require(call, "lift")
    if (members := len(await sanctions.to_lift(call.app, summary.card.id))) > 1:
        question = f"Lift the timeouts of {plural(members, 'member')}?"
        await call.reply(question, view=Confirm(call, "Lift", act))
    else:
        await call.reply(await act(call))


async def lift_given(call: Call, card_id: int, since: float) -> list[Action]:
    """Lift the timeouts that moderators have given from this card since then."""
    lifts = await sanctions.to_lift(call.app, card_id, manual_since=since)
    return await _carry_out(call, Enforcer(call.app, call.guild, call.member), lifts)


async def delete_and_time_out(call: Call, summary: Summary, seconds: int) -> list[Action]:
    """For a card with one account. The ladder's timeout never shortens one that is running."""
    enforcer, tried = Enforcer(call.app, call.guild, call.member), []
    deeds: tuple[Deed, ...] = ("delete", "timeout")
    for deed in deeds:
        suspects = await roster.pending(call.app, summary.card.id, summary.totals.last_id, deed)
        tried += await _carry_out(call, enforcer, _actions(suspects, deed), seconds)
    return tried


async def punish_one(call: Call, case: Case, seconds: int) -> list[Action]:
    """Delete one message, whoever shares its card. With `seconds`, time out its author too."""
    enforcer = Enforcer(call.app, call.guild, call.member)
    tried = await _carry_out(call, enforcer, [Action(case, "delete")])
    timeouts = [Action(case, "timeout")] if seconds else []
    return tried + await _carry_out(call, enforcer, timeouts, seconds)


async def _suspects(call: Call, summary: Summary, deed: Deed) -> list[Suspect]:
    """Those who were on the card when the button was pressed."""
    if summary.is_distress:
        raise BayeliffError(NOT_AN_ACCUSATION)
    require(call, deed)
    suspects = await roster.pending(call.app, summary.card.id, summary.totals.last_id, deed)
    if not suspects:
        raise BayeliffError(NOTHING_LEFT)
    return suspects


def _is_shared(summary: Summary, suspects: Sequence[Suspect]) -> bool:
    """The last one left on a raid's card is likely the bystander, and gets no shortcut."""
    return summary.totals.accounts > 1 or len(suspects) > 1


async def _punish(
    summary: Summary, deed: Deed, seconds: int, call: Call, suspects: Sequence[Suspect]
) -> str:
    require(call, deed)
    running, job = call.context.punishing, (summary.card.id, deed)
    if job in running:
        return "Another moderator is doing that right now."
    running.add(job)
    try:
        # A colleague may have acted, or cleared someone, while the question stood.
        chosen = {suspect.id for suspect in suspects}
        pending = await roster.pending(call.app, summary.card.id, summary.totals.last_id, deed)
        actions = _actions([suspect for suspect in pending if suspect.id in chosen], deed)
        if len(actions) > _batch_size(call.guild, deed):
            await call.reply(
                "Working on it, as fast as Discord allows. The card shows the progress."
            )
        mass = _is_shared(summary, suspects)
        enforcer = Enforcer(call.app, call.guild, call.member, mass=mass, chosen=True)
        tried = await _carry_out(call, enforcer, actions, seconds)
        return describe_tried(tried) or "Nothing was done: the card has changed, so look again."
    finally:
        running.remove(job)


def _actions(suspects: Sequence[Suspect], deed: Deed) -> list[Action]:
    """Each message is deleted, but each member is timed out or banned once."""
    most = None if deed == "delete" else 1
    return [Action(case, deed) for suspect in suspects for case in suspect.cases[:most]]


async def _carry_out(
    call: Call, enforcer: Enforcer, actions: Sequence[Action], seconds: int = 0
) -> list[Action]:
    tried: list[Action] = []
    size = _batch_size(call.guild, actions[0].deed) if actions else 1
    for batch in discord.utils.as_chunks(actions, size):
        signed = [action._replace(moderator_id=call.member.id) for action in batch]
        if batch[0].deed == "timeout":  # counted from now, since a large raid takes minutes
            signed = [action._replace(until=call.app.now() + seconds) for action in signed]
        tried += await enforcer.perform(signed)
    return tried


def _batch_size(guild: discord.Guild, deed: Deed) -> int:
    if deed == "ban" and may_ban_in_bulk(guild):
        return BANS_AT_ONCE
    return DELETIONS_AT_ONCE if deed == "delete" else MEMBERS_AT_ONCE

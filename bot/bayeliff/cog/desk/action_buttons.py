"""The buttons that punish: on a card, and under the answer to Label abusive. None teaches."""

from collections.abc import Sequence
from functools import partial

import discord

from bayeliff.cog import posts
from bayeliff.cog.access import is_owner, lacking, outranks
from bayeliff.cog.desk.account_list import AccountList, accounts_of
from bayeliff.cog.desk.action_runner import PERMISSIONS, WORDING, as_datetime, outcome, problem_of
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import Call, check
from bayeliff.cog.views import Confirm, PrivateView
from bayeliff.errors import BayeliffError
from bayeliff.review import sanctions
from bayeliff.review.sanctions import TIMEOUTS
from bayeliff.review.summary import Summary
from bayeliff.review.verdicts import NOT_AN_ACCUSATION, Moderator
from bayeliff.state.app import DAY
from bayeliff.store import actions, cases
from bayeliff.store.actions import Action, ActionKind
from bayeliff.store.cases import Case, Trait
from bayeliff.store.labels import Entry

MANY_CASES = 50
INVITE_PAUSES = {"1 hour": 3600, "1 day": DAY - 60}  # Discord allows up to a day


def moderator(call: Call) -> Moderator:
    return Moderator(call.app, call.server, call.member.id, is_owner(call.member))


def require(call: Call, kind: ActionKind, otherwise: str = "") -> None:
    """Deleting is checked for each channel instead."""
    if kind in PERMISSIONS and (names := lacking(call.member.guild_permissions, PERMISSIONS[kind])):
        raise BayeliffError(f"You need the {names[0]} permission for that. {otherwise}".strip())


async def ask(kind: ActionKind, call: Call, summary: Summary) -> None:
    """A shared card shows its list first. For one account, only deleting asks nothing."""
    if summary.is_distress:
        raise BayeliffError(NOT_AN_ACCUSATION)
    require(call, kind)
    found = await cases.all_of_card(call.db, summary.card.id, summary.totals.last_id)
    shared = len({case.author_id for case in found}) > 1
    lengths = TIMEOUTS if kind == "timeout" else {0: kind.capitalize()}
    acts = {label: partial(_punish, kind, seconds, shared) for seconds, label in lengths.items()}
    if shared and (listed := await accounts_of(call, summary, kind)):
        await AccountList(call, summary, kind, listed, acts).show(call)
    elif shared or not await sanctions.applicable(call.db, found, kind):
        raise BayeliffError("That has already been done.")
    elif kind == "delete":
        await call.reply(await acts["Delete"](call, found))
    else:
        view = PrivateView(call)
        for label, act in acts.items():
            view.add_answer(label, partial(act, found=found), discord.ButtonStyle.danger)
        view.add_cancel()
        await call.reply(WORDING["question"][kind].format(f"<@{found[0].author_id}>"), view=view)


async def _punish(
    kind: ActionKind, seconds: int, mass: bool, call: Call, found: Sequence[Case]
) -> str:
    now = call.app.now()
    # A ban's own removal of messages can miss the newest.
    kinds: list[ActionKind] = ["delete", kind] if mass and kind == "ban" else [kind]
    if found:
        like = Action(found[0], kind, now, call.member.id, seconds=seconds, mass=mass)
        async with call.app.db.write() as tx:
            for each in kinds:
                await sanctions.punish(tx, found, like._replace(kind=each, replaces=True))
    if len(found) > MANY_CASES:
        await call.reply("Working on it, as fast as Discord allows. The card shows the progress.")
    return await outcome(call, now) or "Nothing was done: the card has changed, so look again."


async def lift(call: Call, summary: Summary) -> None:
    async def act(call: Call) -> str:
        now = call.app.now()
        async with call.app.db.write() as tx:
            await sanctions.lift(tx, timed_out, call.member.id, now)
        return await outcome(call, now) or "No timeout from this card is still running."

    require(call, "lift")
    timed_out = await actions.timed_out_by_card(call.db, summary.card.id, call.app.now())
    if (members := len({case.author_id for case in timed_out})) > 1:
        question = f"Lift the timeouts of {plural(members, 'member')}?"
        await call.reply(question, view=Confirm(call, "Lift", act))
    else:
        await call.reply(await act(call))


async def pause_invites(call: Call) -> None:
    async def pause(seconds: int, call: Call) -> str:
        check(call.interaction, "admin")
        until = as_datetime(call.app.now() + seconds) if seconds else None
        # None resumes them, as discord.py documents, though its hint leaves that out.
        edit = call.guild.edit(invites_disabled_until=until)  # type: ignore[arg-type]
        problem = await problem_of(edit)
        if problem != "":
            return f"**Could not change that:** {problem or 'Discord did not answer. Try again.'}"
        if until is None:
            return "Invites work again."
        return f"Invites are paused until {discord.utils.format_dt(until)}."

    check(call.interaction, "admin")
    view = PrivateView(call)
    for label, seconds in (INVITE_PAUSES | {"Resume invites": 0}).items():
        view.add_answer(label, partial(pause, seconds))
    await call.reply("Pause invites for how long? Nobody can join meanwhile.", view=view)


async def offer(
    call: Call, message: discord.Message, entry: Entry, view: PrivateView | None
) -> PrivateView | None:
    """The view with buttons to delete a labelled message, and to time out its author too."""
    post = posts.read(message)
    if post is None or post.author_id == call.member.id:
        return view
    case, author = await call.context.listener.reported(call.server, message)
    if author and outranks(author, call.member):
        return view
    # The moderator chooses the punishment, so the bot adds none.
    case = case._replace(source="copies", reason="copy", traits=case.traits | Trait.CARDS_ONLY)
    view, act = view or PrivateView(call), partial(_punish_labelled, case, entry)
    seconds = await sanctions.fitting_timeout(call.db, case)
    if seconds and call.member.guild_permissions.moderate_members:
        label = f"Delete + time out {TIMEOUTS[seconds]}"
        view.add_answer(label, partial(act, seconds), discord.ButtonStyle.danger)
    view.add_answer("Delete", partial(act, 0))
    return view


async def _punish_labelled(case: Case, entry: Entry, seconds: int, call: Call) -> str:
    now = call.app.now()
    call.context.intake.watch(case)
    card_id = (await moderator(call).punish_labelled(case, entry, seconds)).card_id
    return f"{await outcome(call, now)}\nIt is on card {card_id}, and on the author's record."


async def still_punished(call: Call, entry: Entry) -> str:
    """Whoever clears a message, or withdraws its label, expects its punishment to end."""
    for case in await cases.of_message(call.db, call.server.id, entry.message_id or 0):
        timed_out = await actions.timed_out_by_card(call.db, case.card_id, call.app.now(), 0)
        if any(each.author_id == case.author_id for each in timed_out):
            return f"<@{case.author_id}> is still timed out for it. `/bayeliff member` ends that."
    return ""

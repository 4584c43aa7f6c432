"""The card's Delete, Time out and Ban buttons. None of them teaches."""

from collections import defaultdict
from collections.abc import AsyncIterator
from functools import partial
from typing import Self

import discord

from bayeliff.cog.desk.cards import ACTIONS_SHOWN, describe_action
from bayeliff.cog.desk.enforcement import SAME_TIMEOUT_SECONDS, Enforcer
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import Confirm, PrivateView
from bayeliff.errors import BayeliffError
from bayeliff.review.automatic import DELETIONS_AT_ONCE, MEMBERS_AT_ONCE, TIMEOUTS
from bayeliff.review.summary import SURE_SCORE, Summary, bystanders
from bayeliff.store import actions, cases
from bayeliff.store.actions import Action, ActionCount, Deed
from bayeliff.store.cases import Case, Trait

_PERMISSIONS = {
    "timeout": ("moderate_members", "Timeout Members"),
    "ban": ("ban_members", "Ban Members"),
}
_BYSTANDER = (
    f"only quoted or forwarded, or sent a stray text under {SURE_SCORE:.0%} during the flood"
)


async def delete(call: Call, summary: Summary) -> None:
    await call.reply(await punish(call, summary, "delete"))


async def time_out(call: Call, summary: Summary) -> None:
    _check(call, "timeout")
    whom, spared = await _targets(call, summary)
    await call.reply(f"Time out {whom} for how long?{spared}", view=Lengths(call, summary))


async def ban(call: Call, summary: Summary) -> None:
    _check(call, "ban")
    whom, spared = await _targets(call, summary)
    mixed = summary.totals.texts > 1 and summary.totals.accounts > 1
    warning = " They did not all write the same; Show lists them." if mixed else ""
    view = Confirm(call, "Ban", lambda call: punish(call, summary, "ban"))
    await call.reply(f"Ban {whom}?{warning} Moderators are never banned.{spared}", view=view)


class Lengths(PrivateView):
    def __init__(self, call: Call, summary: Summary) -> None:
        super().__init__(call)
        self._dossier = summary
        for label, seconds in TIMEOUTS.items():
            button = discord.ui.Button[Self](label=label)
            button.callback = partial(self._choose, seconds)  # type: ignore[method-assign]
            self.add_item(button)

    async def _choose(self, seconds: int, interaction: discord.Interaction) -> None:
        call = await self.resume(interaction)
        await call.reply(await punish(call, self._dossier, "timeout", seconds))


async def _targets(call: Call, summary: Summary) -> tuple[str, str]:
    """Whom a timeout or a ban would hit, and a sentence on whom it would not."""
    first, accounts = summary.samples[0], summary.totals.accounts
    if accounts == 1 and not first.traits & Trait.WEBHOOK:
        return f"<@{first.author_id}>", ""
    spared = len(await bystanders(call.app, summary))
    if spared >= accounts:
        raise BayeliffError(f"Every account here {_BYSTANDER}. Show lists them, to act on by hand.")
    note = f" Left out: {plural(spared, 'account')} that {_BYSTANDER}." if spared else ""
    return f"**{plural(accounts - spared, 'account')}**", note


def _check(call: Call, kind: Deed) -> None:
    """Deleting is checked for each channel instead."""
    if kind in _PERMISSIONS and not getattr(call.member.guild_permissions, _PERMISSIONS[kind][0]):
        raise BayeliffError(f"You need the {_PERMISSIONS[kind][1]} permission for that.")


async def punish(call: Call, summary: Summary, kind: Deed, seconds: int = 0) -> str:
    """Act on the cases that the card held when the button was pressed, and say how it went."""
    _check(call, kind)
    desk, job = call.context, (summary.card.id, kind)
    if job in desk.punishing:
        return "Another moderator is doing that right now."
    desk.punishing.add(job)
    try:
        return _report(await _carry_out(call, summary, kind, seconds))
    finally:
        desk.punishing.remove(job)


async def _carry_out(call: Call, summary: Summary, kind: Deed, seconds: int) -> list[Action]:
    if kind != "delete" and summary.totals.accounts > MEMBERS_AT_ONCE:
        await call.reply("Working on it, as fast as Discord allows. The card shows the progress.")
    enforcer = Enforcer(call.app, call.interaction.client, call.guild, call.member)
    tried: list[Action] = []
    passed_over = set() if kind == "delete" else await bystanders(call.app, summary)
    async for batch in _batches(call, summary, kind):
        # Counted from now, since a large raid takes minutes to get through.
        until = call.app.now() + seconds if seconds else None
        nearly = until and until - SAME_TIMEOUT_SECONDS
        done = await actions.done(call.app.db.reader, batch, kind, nearly)
        fresh = [c for c in batch if c.id not in done and c.author_id not in passed_over]
        if kind != "delete":
            passed_over.update(case.author_id for case in batch)
        if fresh:
            tried += await enforcer.perform([Action(c, kind, call.member.id, until) for c in fresh])
            call.app.on_change(call.guild.id)
    return tried


async def _batches(call: Call, summary: Summary, kind: Deed) -> AsyncIterator[list[Case]]:
    db, after, last = call.app.db.reader, 0, summary.totals.last_id
    size = DELETIONS_AT_ONCE if kind == "delete" else MEMBERS_AT_ONCE
    while after < last and (
        batch := await cases.of_card(db, summary.card.id, limit=size, after=after)
    ):
        after = batch[-1].id
        yield [case for case in batch if case.id <= last and _applies(kind, case)]


def _applies(kind: Deed, case: Case) -> bool:
    if case.verdict == "fine":
        return False
    if kind == "delete":
        return not case.deleted or bool(case.traits & Trait.SPLIT)
    return not case.traits & Trait.WEBHOOK


def _report(tried: list[Action]) -> str:
    by_problem: defaultdict[str | None, list[Action]] = defaultdict(list)
    for action in tried:
        by_problem[action.problem].append(action)
    lines = [describe_action(_tally(group)) for group in by_problem.values()]
    return "\n".join(sorted(lines)[:ACTIONS_SHOWN]) or "That has already been done."


def _tally(group: list[Action]) -> ActionCount:
    _, kind, moderator_id, until, problem = group[0]
    messages = {action.case.message_id for action in group}
    accounts = {action.case.author_id for action in group}
    return ActionCount(kind, False, moderator_id, problem, len(messages), len(accounts), until)

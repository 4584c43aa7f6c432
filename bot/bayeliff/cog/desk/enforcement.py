"""Carrying out deletions, timeouts and bans, for a moderator or for the bot itself."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime

import discord

from bayeliff.cog.access import find_channel, is_staff
from bayeliff.errors import BayeliffError
from bayeliff.review import automatic
from bayeliff.review.histogram import DAY
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import cases
from bayeliff.store.actions import Action
from bayeliff.store.cases import Case, Trait

BULK_DELETE_LIMIT = 100
BULK_DELETE_AGE = 14 * DAY - 600  # Discord's limit, less a margin
# A timeout that ends this near the wanted time is not set again.
SAME_TIMEOUT_SECONDS = 60

_REFUSALS = {
    10007: "they have left the server.",
    50083: "the thread is archived; reopen it first.",
    60003: "this server requires the bot's owner to use two-factor authentication.",
    160005: "the thread is locked; unlock it first.",
}


class Enforcer:
    """Acts in the moderator's name, within their rights; with none, as an automatic action."""

    def __init__(
        self,
        app: App,
        client: discord.Client,
        guild: discord.Guild,
        moderator: discord.Member | None = None,
    ) -> None:
        self._app = app
        self._client = client
        self._guild = guild
        self._moderator = moderator

    async def perform(self, actions: Sequence[Action]) -> list[Action]:
        """Try actions of one kind, and store how each went."""
        if actions[0].kind == "delete":
            tried = await self._delete_all(actions)
        else:
            step = {"timeout": self._time_out, "lift": self._lift, "ban": self._ban}
            tried = await _each_author(actions, step[actions[0].kind])
        await automatic.record(self._app, tried)
        return tried

    async def _delete_all(self, actions: Sequence[Action]) -> list[Action]:
        tried: list[Action] = []
        by_channel: defaultdict[int, list[Action]] = defaultdict(list)
        for action in actions:
            if problem := self._undeletable(action.case):
                tried.append(action._replace(problem=problem))
            else:
                by_channel[action.case.channel_id].append(action)
        for channel_id, group in by_channel.items():
            problem = await _problem_of(self._delete(channel_id, [each.case for each in group]))
            tried += [action._replace(problem=problem) for action in group]
        return tried

    def _undeletable(self, case: Case) -> str:
        if case.traits & Trait.TITLE:
            return "it is a thread's title; rename or delete the thread itself."
        moderator, role = self._moderator, self._guild.get_role(case.top_role_id or 0)
        if moderator and role and role > moderator.top_role and not _is_owner(moderator):
            return "the author's highest role is above yours."
        return ""

    async def _delete(self, channel_id: int, doomed: Sequence[Case]) -> None:
        channel = await find_channel(self._guild, channel_id)
        if channel is None:
            raise BayeliffError("the channel is gone, or I cannot see it.")
        for subject, member in (("you lack", self._moderator), ("I lack", self._guild.me)):
            if member and not channel.permissions_for(member).manage_messages:
                raise BayeliffError(f"{subject} Manage Messages in {channel.mention}.")
        ids = await cases.message_ids(self._app.db.reader, doomed)
        cutoff = discord.utils.time_snowflake(_moment(self._app.now() - BULK_DELETE_AGE))
        batches = list(discord.utils.as_chunks((i for i in ids if i > cutoff), BULK_DELETE_LIMIT))
        for batch in batches + [[old] for old in ids if old <= cutoff]:
            await self._delete_batch(channel_id, batch, self._reason(doomed[0]))

    async def _delete_batch(self, channel_id: int, ids: list[int], reason: str) -> None:
        # Through the HTTP client: discord.py's own delete() sends no audit reason.
        http = self._client.http
        try:
            if len(ids) == 1:
                await http.delete_message(channel_id, ids[0], reason=reason)
            else:
                await http.delete_messages(channel_id, list(ids), reason=reason)
        except discord.NotFound:
            return  # someone was quicker

    async def _time_out(self, action: Action) -> None:
        if not self._guild.me.guild_permissions.moderate_members:
            raise BayeliffError("I lack the Timeout Members permission.")
        member = await self._member(action.case)
        if member is None:
            raise BayeliffError("they have left the server.")
        if member.guild_permissions.administrator:
            raise BayeliffError("Discord does not time out the owner or an administrator.")
        self._check_rank(member, spare_staff=self._moderator is None)
        until, current = action.until or 0, member.timed_out_until
        # Never shorten a timeout that is already running.
        if current is None or current.timestamp() < until - SAME_TIMEOUT_SECONDS:
            await member.timeout(_moment(until), reason=self._reason(action.case))

    async def _lift(self, action: Action) -> None:
        member = await self._member(action.case)
        current = member.timed_out_until if member else None
        if member is None or current is None:
            return
        if abs(current.timestamp() - (action.until or 0)) > SAME_TIMEOUT_SECONDS:
            raise BayeliffError("they have been given another timeout, which stays.")
        reason = f"Bayeliff card {action.case.card_id}: a moderator found the message fine"
        await member.timeout(None, reason=reason)

    async def _ban(self, action: Action) -> None:
        if not self._guild.me.guild_permissions.ban_members:
            raise BayeliffError("I lack the Ban Members permission.")
        if member := await self._member(action.case):
            self._check_rank(member, spare_staff=True)
        user, reason = discord.Object(action.case.author_id), self._reason(action.case)
        await self._guild.ban(user, reason=reason, delete_message_seconds=0)

    async def _member(self, case: Case) -> discord.Member | None:
        """Always fetched: without the members intent, a cached one may be out of date."""
        try:
            return await self._guild.fetch_member(case.author_id)
        except discord.NotFound:
            return None

    def _check_rank(self, member: discord.Member, *, spare_staff: bool) -> None:
        for whose, actor in (("yours", self._moderator), ("mine", self._guild.me)):
            if actor and not _is_owner(actor) and actor.top_role <= member.top_role:
                raise BayeliffError(f"their highest role is not below {whose}.")
        settings = self._app.servers[self._guild.id].settings
        if spare_staff and is_staff(member, settings):
            raise BayeliffError("they are a moderator.")

    def _reason(self, case: Case) -> str:
        """For the audit log, which keeps it for weeks: so it holds no message text."""
        if by := self._moderator:
            return f"Bayeliff card {case.card_id}: by {by.name} ({by.id})"
        return f"Bayeliff card {case.card_id}: automatic, score {case.score:.3f}"


async def act_automatically(app: App, client: discord.Client, server: Server) -> bool:
    """Carry out the next few automatic actions. Returns whether there were any."""
    guild = client.get_guild(server.id)
    if guild is None or guild.unavailable or not (due := await automatic.next_due(app, server)):
        return False
    await Enforcer(app, client, guild).perform(due)
    return True


async def _each_author(
    actions: Sequence[Action], step: Callable[[Action], Awaitable[None]]
) -> list[Action]:
    problems: dict[tuple[int, float | None], str] = {}
    for action in actions:
        if (target := (action.case.author_id, action.until)) not in problems:
            problems[target] = await _problem_of(step(action))
    return [each._replace(problem=problems[each.case.author_id, each.until]) for each in actions]


async def _problem_of(attempt: Awaitable[None]) -> str:
    """Why it failed, as the end of a sentence; empty if it worked."""
    try:
        await attempt
    except BayeliffError as refusal:
        return str(refusal)
    except discord.HTTPException as error:
        if error.code in _REFUSALS:
            return _REFUSALS[error.code]
        if isinstance(error, discord.Forbidden):
            return "Discord says that I lack the permission."
        return f"Discord answered {error.status} (code {error.code})."
    return ""


def _is_owner(member: discord.Member) -> bool:
    return member.id == member.guild.owner_id


def _moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)

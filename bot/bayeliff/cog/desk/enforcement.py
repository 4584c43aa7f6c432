"""Carrying out deletions, timeouts and bans, for a moderator or for the bot itself."""

import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime

import discord

from bayeliff.cog.access import find_channel
from bayeliff.cog.desk import ranks
from bayeliff.errors import BayeliffError
from bayeliff.review import automatic, sanctions
from bayeliff.state.app import DAY, App
from bayeliff.state.server import Server
from bayeliff.store.actions import Action
from bayeliff.store.cases import Case, Trait

BULK_DELETE_LIMIT = 100
BULK_DELETE_AGE = 14 * DAY - 600  # Discord's limit, less a margin
# A timeout that ends this near the wanted time is not set again. It also keeps the longest
# timeout within Discord's limit, should the two clocks differ.
SAME_TIMEOUT_SECONDS = 60
LONGEST_TIMEOUT = 28 * DAY - SAME_TIMEOUT_SECONDS / 2

_LEFT = "they have left the server."
_NOT_BANNED = "Discord refused, or they are banned already."
_REFUSALS = {
    10007: _LEFT,
    50083: "the thread is archived; reopen it first.",
    60003: "this server requires the bot's owner to use two-factor authentication.",
    160005: "the thread is locked; unlock it first.",
    500000: _NOT_BANNED,
}

Members = dict[int, discord.Member]
Problems = dict[int, str]  # by case; empty where it worked


class Enforcer:
    """Acts in the moderator's name, within their rights; with none, as an automatic action.

    Only a moderator who names one member may time out staff, and only a length that they have
    `chosen` replaces a longer timeout.
    """

    def __init__(
        self,
        app: App,
        guild: discord.Guild,
        moderator: discord.Member | None = None,
        *,
        mass: bool = False,
        chosen: bool = False,
    ) -> None:
        self._app = app
        self._server = app.servers[guild.id]
        self._guild = guild
        self._moderator = moderator
        self._spares_staff = mass or moderator is None
        self._chosen = chosen

    async def perform(self, actions: Sequence[Action]) -> list[Action]:
        """Try actions of one deed, and store how each went."""
        problems: Problems = {}
        overall = await problem_of(self._attempt(actions, problems))
        tried = [each._replace(problem=problems.get(each.case.id, overall)) for each in actions]
        await sanctions.record(self._app, self._server, tried)
        return tried

    async def _attempt(self, actions: Sequence[Action], problems: Problems) -> None:
        deed, cases = actions[0].deed, [action.case for action in actions]
        people = {case.author_id for case in cases if not case.traits & Trait.WEBHOOK}
        # An automatic deletion follows its message at once, when the stored roles still hold.
        fresh = deed != "delete" or self._moderator is not None
        members = await ranks.look_up(self._guild, people if fresh else ())
        if deed == "delete":
            await self._delete_all(cases, members, problems)
        elif deed == "ban":
            await self._ban_all(cases, members, problems)
        else:
            step = self._time_out if deed == "timeout" else self._lift
            await _each_member(actions, members, problems, step)

    async def _delete_all(self, cases: list[Case], members: Members, problems: Problems) -> None:
        by_channel: defaultdict[int, list[Case]] = defaultdict(list)
        for case in cases:
            author = members.get(case.author_id)
            if (
                author
                and self._moderator
                and author != self._moderator
                and (ranks.outranks(author, self._moderator))
            ):
                problems[case.id] = "the author's highest role is above yours."
            else:
                by_channel[case.channel_id].append(case)
        for channel_id, group in by_channel.items():
            problem = await problem_of(self._delete(channel_id, group))
            problems.update(dict.fromkeys((case.id for case in group), problem))

    async def _delete(self, channel_id: int, doomed: Sequence[Case]) -> None:
        channel = await find_channel(self._guild, channel_id)
        if not isinstance(
            channel, discord.TextChannel | discord.Thread | discord.channel.VocalGuildChannel
        ):
            raise BayeliffError("the channel is gone, or I cannot see it.")
        for subject, member in (("you lack", self._moderator), ("I lack", self._guild.me)):
            if member and not channel.permissions_for(member).manage_messages:
                raise BayeliffError(f"{subject} Manage Messages in {channel.mention}.")
        ids = await sanctions.message_ids(self._app, doomed)
        cutoff = discord.utils.time_snowflake(_moment(self._app.now() - BULK_DELETE_AGE))
        batches = list(discord.utils.as_chunks((i for i in ids if i > cutoff), BULK_DELETE_LIMIT))
        for batch in batches + [[old] for old in ids if old <= cutoff]:
            with contextlib.suppress(discord.NotFound):  # someone was quicker
                messages = map(discord.Object, batch)
                await channel.delete_messages(messages, reason=self._reason(doomed[0]))

    async def _time_out(self, action: Action, member: discord.Member | None) -> None:
        if member is None:
            raise BayeliffError(_LEFT)
        check_may_time_out(member, self._moderator)
        if self._spares_staff:
            self._check_not_staff(member, action.case)
        until = min(action.until or 0, self._app.now() + LONGEST_TIMEOUT)
        longer_by = _end_of_timeout(member) - until
        if longer_by > SAME_TIMEOUT_SECONDS and not self._chosen:
            raise BayeliffError("they already have a longer timeout, which stays.")
        if abs(longer_by) > SAME_TIMEOUT_SECONDS:
            await member.timeout(_moment(until), reason=self._reason(action.case))

    async def _lift(self, action: Action, member: discord.Member | None) -> None:
        if member is None:  # Discord would bring the timeout back with them
            raise BayeliffError(_LEFT)
        if not member.is_timed_out():
            return
        if abs(_end_of_timeout(member) - (action.until or 0)) > SAME_TIMEOUT_SECONDS * 2:
            raise BayeliffError("they have been given another timeout, which stays.")
        check_may_time_out(member, self._moderator)
        cleared = f"Bayeliff card {action.case.card_id}: a moderator cleared the message"
        await member.timeout(None, reason=self._reason(action.case) if self._moderator else cleared)

    async def _ban_all(self, cases: list[Case], members: Members, problems: Problems) -> None:
        if not self._guild.me.guild_permissions.ban_members:
            raise BayeliffError("I lack the Ban Members permission.")
        for case in cases:
            if member := members.get(case.author_id):  # one who has left can be banned too
                try:
                    ranks.check_rank(member, self._moderator)
                    self._check_not_staff(member, case)
                except BayeliffError as refusal:
                    problems[case.id] = str(refusal)
        users = {discord.Object(case.author_id): case for case in cases if case.id not in problems}
        reason = self._reason(cases[0])
        if len(users) > 1 and may_ban_in_bulk(self._guild):
            result = await self._guild.bulk_ban(users, reason=reason, delete_message_seconds=0)
            banned = {user.id for user in result.banned}
            problems |= {c.id: "" if u.id in banned else _NOT_BANNED for u, c in users.items()}
            return
        for user, case in users.items():
            ban = self._guild.ban(user, reason=reason, delete_message_seconds=0)
            problems[case.id] = await problem_of(ban)

    def _check_not_staff(self, member: discord.Member, case: Case) -> None:
        channel = self._guild.get_channel_or_thread(case.channel_id)
        ranks.check_not_staff(member, self._server.settings, channel)

    def _reason(self, case: Case) -> str:
        """For the audit log, which keeps it for weeks: so it holds no message text."""
        if by := self._moderator:
            return f"Bayeliff card {case.card_id}: by {by.name} ({by.id})"
        return f"Bayeliff card {case.card_id}: automatic, score {case.score:.3f}"


def check_may_time_out(member: discord.Member, moderator: discord.Member | None) -> None:
    """The same rights lift a timeout."""
    for subject, actor in (("you lack", moderator), ("I lack", member.guild.me)):
        if actor and not actor.guild_permissions.moderate_members:
            raise BayeliffError(f"{subject} the Timeout Members permission.")
    if member.guild_permissions.administrator:
        raise BayeliffError("Discord does not time out the owner or an administrator.")
    ranks.check_rank(member, moderator)


def may_ban_in_bulk(guild: discord.Guild) -> bool:
    return guild.me.guild_permissions.manage_guild


async def act_automatically(app: App, client: discord.Client, server: Server) -> bool:
    """Carry out the next few automatic actions. Returns whether there were any."""
    guild = client.get_guild(server.id)
    if guild is None or guild.unavailable or not (due := await automatic.next_due(app, server)):
        return False
    await Enforcer(app, guild).perform(due)
    return True


async def _each_member(
    actions: Sequence[Action],
    members: Members,
    problems: Problems,
    step: Callable[[Action, discord.Member | None], Awaitable[None]],
) -> None:
    """One request for each member, for the action that lasts longest."""
    outcomes: dict[int, str] = {}
    for action in sorted(actions, key=lambda action: -(action.until or 0)):
        author_id = action.case.author_id
        if author_id not in outcomes:
            outcomes[author_id] = await problem_of(step(action, members.get(author_id)))
        problems[action.case.id] = outcomes[author_id]


async def problem_of(attempt: Awaitable[object]) -> str:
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


def _end_of_timeout(member: discord.Member) -> float:
    return member.timed_out_until.timestamp() if member.timed_out_until else 0.0


def _moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)

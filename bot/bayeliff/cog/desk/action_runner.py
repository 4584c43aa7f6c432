"""Doing the stored actions in Discord, trying again when it fails, and saying how they went."""

import asyncio
import contextlib
import copy
from collections import defaultdict
from collections.abc import Awaitable, Collection, Sequence
from datetime import UTC, datetime

import aiohttp
import discord

from bayeliff.cog import display
from bayeliff.cog.access import find_channel, is_staff, outranks
from bayeliff.cog.interactions import Call
from bayeliff.errors import BayeliffError
from bayeliff.review import sanctions
from bayeliff.review.policy import Sign
from bayeliff.state.app import DAY, App, Server
from bayeliff.store import actions, cases
from bayeliff.store.actions import Action, ActionCount, ActionKind
from bayeliff.store.cases import Case, Trait
from bayeliff.store.connection import StoreError

# Discord's limits, less a margin for its clock.
BULK_DELETE, BULK_BAN, MEMBER_QUERY = 100, 200, 100
BULK_DELETE_AGE = 14 * DAY - 600
LONGEST_TIMEOUT = 28 * DAY - 30
LONGEST_PURGE = 7 * DAY

MEMBERS_AT_ONCE = 10  # where each takes a request
SAME_TIMEOUT_SECONDS = 60  # a timeout that ends this near the wanted time is not set again
PURGE_BEFORE = 3600  # a mass ban removes messages from this long before the first case
LONGEST_PAUSE = 60
GIVE_UP_AFTER = DAY
ACTIONS_SHOWN = 5

PERMISSIONS = {
    "timeout": ("moderate_members", "Timeout Members"),
    "lift": ("moderate_members", "Timeout Members"),
    "ban": ("ban_members", "Ban Members"),
}
SIGNS: dict[Sign, str] = {
    "score": "a very high score",
    "copy": "a copy of confirmed abuse",
    "flagged": "flagged",
    "spree": "posted the same in several channels",
    "trap": "posted in a trap channel",
    "wave": "joined in a wave",
    "objection": "carried on when asked to stop",
    "raid text": "posted the raid's text",
    "record": "an earlier confirmed case",
}

_LEFT = "they have left the server."
_REFUSALS = {
    10007: _LEFT,
    50083: "the thread is archived; reopen it first.",
    60003: "this server requires the bot's owner to use two-factor authentication.",
    160005: "the thread is locked; unlock it first.",
}


async def run_due(app: App, client: discord.Client, server: Server) -> None:
    """Do everything that waits, and come back for what Discord did not answer."""
    await sanctions.stop_if_overturned(app, server)
    guild = client.get_guild(server.id)
    if guild is None or guild.unavailable:
        return
    while await _run_next(app, server, guild):
        await sanctions.stop_if_overturned(app, server)
    retry_at = await actions.next_retry(app.db.reader, server.id)
    if server.next_retry:
        server.next_retry.cancel()
    if retry_at is not None:
        later = asyncio.get_running_loop().call_later
        server.next_retry = later(retry_at - app.now(), app.on_change, server.id)


async def outcome(call: Call, since: float) -> list[ActionCount]:
    """Wait until what the moderator has asked for since then has been tried once."""
    app, server = call.app, call.server
    asked = app.db.reader, server.id, call.member.id, since
    app.on_change(server.id)
    try:
        while await actions.any_untried(*asked):
            await _run_next(app, server, call.guild)
        return await actions.asked_by(*asked)
    except StoreError as error:
        raise BayeliffError("That is stored, and I will finish it as soon as I can.") from error


async def _run_next(app: App, server: Server, guild: discord.Guild) -> bool:
    """Returns whether anything was due."""
    sizes: dict[ActionKind, int] = {
        "delete": BULK_DELETE,
        "timeout": MEMBERS_AT_ONCE,
        "lift": MEMBERS_AT_ONCE,
        "ban": BULK_BAN if guild.me.guild_permissions.manage_guild else MEMBERS_AT_ONCE,
    }
    async with server.acting:
        if due := await sanctions.next_due(app, server, sizes):
            await sanctions.record(app, server, await _Batch(app, server, guild, due).run())
    return bool(due)


class _Batch:
    """Like actions, within the rights that their moderator has now. Doing one twice is harmless."""

    def __init__(self, app: App, server: Server, guild: discord.Guild, due: list[Action]) -> None:
        self._app = app
        self._server = server
        self._guild = guild
        self._due = due
        self._members: dict[int, discord.Member] = {}
        self._moderator: discord.Member | None = None
        self._tried: dict[int | None, Action] = {}

    async def run(self) -> list[Action]:
        await self._attempt(self._due, self._do_all())
        return list(self._tried.values())

    async def _attempt(self, due: Sequence[Action], work: Awaitable[object]) -> None:
        """Note how the work went, for those of its actions that have no outcome yet."""
        problem, now = await problem_of(work), self._app.now()
        for action in due:
            age = now - action.created_at
            tried = action._replace(problem=problem)
            if problem is None and age > GIVE_UP_AFTER:
                tried = action._replace(problem="Discord did not answer for a day.")
            elif problem is None:  # waiting as long again doubles the pause each time
                tried = action._replace(retry_at=now + min(max(age, 1), LONGEST_PAUSE))
            self._tried.setdefault(action.action_id, tried)

    async def _do_all(self) -> None:
        like = self._due[0]
        # An automatic deletion follows its message at once, when the stored roles still hold.
        if not like.automatic or like.kind != "delete":
            await self._look_up(like)
        if like.kind == "delete":
            await self._delete_all()
        elif like.kind == "ban":
            await self._ban_all()
        else:
            by_member: defaultdict[int, list[Action]] = defaultdict(list)
            for action in self._due:
                by_member[action.case.author_id].append(action)
            for theirs in by_member.values():
                step = self._time_out if like.kind == "timeout" else self._lift
                await self._attempt(theirs, step(theirs))

    async def _look_up(self, like: Action) -> None:
        ids = {each.case.author_id for each in self._due if not each.case.traits & Trait.WEBHOOK}
        self._members = await look_up(self._guild, ids | {like.moderator_id or 0} - {0})
        self._moderator = self._members.get(like.moderator_id or 0)
        if self._moderator is None and not like.automatic:
            raise BayeliffError("the moderator who asked for it has left.")
        if needed := PERMISSIONS.get(like.kind):
            for subject, actor in self._actors():
                if not getattr(actor.guild_permissions, needed[0]):
                    raise BayeliffError(f"{subject} the {needed[1]} permission.")

    def _actors(self) -> list[tuple[str, discord.Member]]:
        both = ("you lack", self._moderator), ("I lack", self._guild.me)
        return [(subject, actor) for subject, actor in both if actor]

    async def _delete_all(self) -> None:
        by_channel: defaultdict[int, list[Action]] = defaultdict(list)
        for action in self._due:
            author = self._members.get(action.case.author_id)
            moderator = self._moderator
            if author and moderator and author != moderator and outranks(author, moderator):
                refused = action._replace(problem="the author's highest role is above yours.")
                self._tried[action.action_id] = refused
            else:
                by_channel[action.case.channel_id].append(action)
        for channel_id, group in by_channel.items():
            await self._attempt(group, self._delete(channel_id, [each.case for each in group]))

    async def _delete(self, channel_id: int, found: Sequence[Case]) -> None:
        channel = await find_channel(self._guild, channel_id)
        if not isinstance(
            channel, discord.TextChannel | discord.Thread | discord.channel.VocalGuildChannel
        ):
            raise BayeliffError("the channel is gone, or I cannot see it.")
        for subject, actor in self._actors():
            if not channel.permissions_for(actor).manage_messages:
                raise BayeliffError(f"{subject} Manage Messages in {channel.mention}.")
        ids = await cases.message_ids(self._app.db.reader, found)
        cutoff = discord.utils.time_snowflake(moment(self._app.now() - BULK_DELETE_AGE))
        batches = list(discord.utils.as_chunks((i for i in ids if i > cutoff), BULK_DELETE))
        for batch in batches + [[old] for old in ids if old <= cutoff]:
            with contextlib.suppress(discord.NotFound):  # someone was quicker
                messages = map(discord.Object, batch)
                await channel.delete_messages(messages, reason=self._reason(found[0]))

    async def _time_out(self, theirs: Sequence[Action]) -> None:
        action = max(theirs, key=lambda each: each.seconds)
        member = self._timeable(action.case)
        if action.mass or action.automatic:  # it takes a moderator who names one of the staff
            self._check_not_staff(member, action.case)
        until = self._app.now() + min(action.seconds, LONGEST_TIMEOUT)
        longer_by = _end_of_timeout(member) - until
        if longer_by > SAME_TIMEOUT_SECONDS and not action.replaces:
            raise BayeliffError("they already have a longer timeout, which stays.")
        if abs(longer_by) > SAME_TIMEOUT_SECONDS:
            await member.timeout(moment(until), reason=self._reason(action.case))
        self._tried |= {each.action_id: each._replace(problem="", until=until) for each in theirs}

    async def _lift(self, theirs: Sequence[Action]) -> None:
        action = theirs[0]
        member = self._timeable(action.case)
        if not member.is_timed_out():
            return
        ours = abs(_end_of_timeout(member) - (action.until or 0)) <= 2 * SAME_TIMEOUT_SECONDS
        if not (ours or action.replaces):
            raise BayeliffError("they have been given another timeout, which stays.")
        await member.timeout(None, reason=self._reason(action.case))

    def _timeable(self, case: Case) -> discord.Member:
        """The same rights give a timeout and lift it."""
        if (member := self._members.get(case.author_id)) is None:
            raise BayeliffError(_LEFT)
        if member.guild_permissions.administrator:
            raise BayeliffError("Discord does not time out the owner or an administrator.")
        self._check_rank(member)
        return member

    async def _ban_all(self) -> None:
        allowed = []
        for action in self._due:
            try:
                if member := self._members.get(action.case.author_id):  # or else they have left
                    self._check_rank(member)
                    self._check_not_staff(member, action.case)
                allowed.append(action)
            except BayeliffError as refusal:
                self._tried[action.action_id] = action._replace(problem=str(refusal))
        age = self._app.now() - min(action.case.created_at for action in self._due)
        purged = int(min(age + PURGE_BEFORE, LONGEST_PURGE)) if self._due[0].mass else 0
        banned = await self._ban_in_bulk(allowed, purged)
        # A bulk ban does not say why it left someone out, who may just be banned already.
        for action in allowed:
            if action.case.author_id not in banned:
                user, reason = discord.Object(action.case.author_id), self._reason(action.case)
                ban = self._guild.ban(user, reason=reason, delete_message_seconds=purged)
                await self._attempt([action], ban)

    async def _ban_in_bulk(self, due: Sequence[Action], purged: int) -> set[int]:
        if len(due) < 2 or not self._guild.me.guild_permissions.manage_guild:
            return set()
        users, reason = {discord.Object(a.case.author_id) for a in due}, self._reason(due[0].case)
        try:
            result = await self._guild.bulk_ban(users, reason=reason, delete_message_seconds=purged)
        except discord.HTTPException as error:
            if _is_passing(error):
                raise
            return set()
        return {user.id for user in result.banned}

    def _check_rank(self, target: discord.Member) -> None:
        for whose, actor in (("yours", self._moderator), ("mine", self._guild.me)):
            if actor and not outranks(actor, target):
                raise BayeliffError(f"their highest role is not below {whose}.")

    def _check_not_staff(self, member: discord.Member, case: Case) -> None:
        free = copy.copy(member)
        free.timed_out_until = None  # discord.py hides a member's permissions during a timeout
        channel = self._guild.get_channel_or_thread(case.channel_id)
        if is_staff(free, self._server.settings, channel):
            raise BayeliffError("they are a moderator.")

    def _reason(self, case: Case) -> str:
        """For the audit log, which keeps it for weeks: so it holds no message text."""
        source = f"Bayeliff card {case.card_id}" if case.card_id else "Bayeliff"
        if by := self._moderator:
            return f"{source}: by {by.name} ({by.id})"
        return f"{source}: automatic"


async def look_up(guild: discord.Guild, ids: Collection[int]) -> dict[int, discord.Member]:
    """Those who are still members. Never from the cache, which may be out of date."""
    found: list[discord.Member] = []
    if len(ids) > MEMBERS_AT_ONCE:  # ask the gateway, which needs no intent for this
        for chunk in discord.utils.as_chunks(ids, MEMBER_QUERY):
            found += await guild.query_members(user_ids=chunk, limit=MEMBER_QUERY, cache=False)
    else:
        for member_id in ids:
            with contextlib.suppress(discord.NotFound):
                found.append(await guild.fetch_member(member_id))
    return {member.id: member for member in found}


async def problem_of(attempt: Awaitable[object]) -> str | None:
    """Why it was refused, as the end of a sentence. Empty if it worked, and None to try again."""
    try:
        await attempt
    except StoreError:
        raise
    except BayeliffError as refusal:
        return str(refusal)
    except (aiohttp.ClientError, discord.ConnectionClosed, OSError):
        return None
    except discord.HTTPException as error:
        if _is_passing(error):
            return None
        if error.code in _REFUSALS:
            return _REFUSALS[error.code]
        if isinstance(error, discord.Forbidden):
            return "Discord says that I lack the permission."
        return f"Discord answered {error.status} (code {error.code})."
    return ""


def _is_passing(error: discord.HTTPException) -> bool:
    return error.status >= 500 or error.status == 429


def _end_of_timeout(member: discord.Member) -> float:
    return member.timed_out_until.timestamp() if member.timed_out_until else 0.0


def moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def describe_counts(counts: Sequence[ActionCount]) -> str:
    """Failures come last in `counts`, and are the last to be cut."""
    seen = {sign for count in counts for sign in count.signs.split(",")}
    signs = "; ".join(text for sign, text in SIGNS.items() if sign in seen)
    lines = [*map(_describe, counts[-ACTIONS_SHOWN:]), f"Signs: {signs}" if signs else ""]
    return "\n".join(filter(None, lines))


def _describe(count: ActionCount) -> str:
    messages = display.plural(count.messages, "message")
    members = display.plural(count.accounts, "member")
    verb, past, what = {
        "delete": ("delete", "Deleted", messages),
        "timeout": ("time out", "Timed out", members),
        "lift": ("lift", "Lifted", f"the timeout of {members}"),
        "ban": ("ban", "Banned", members),
    }[count.kind]
    by = "automatically" if count.automatic else f"by {display.moderator(count.moderator_id)}"
    if count.problem is None:
        return f"Still trying to {verb} {what}"
    if count.problem:
        return f"**Could not {verb} {what}:** {count.problem}"
    until = f" until <t:{count.until:.0f}:f>" if count.kind == "timeout" else ""
    return f"{past} {what}{until}, {by}"

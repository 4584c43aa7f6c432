"""Doing the stored actions in Discord, trying again when it fails, and saying how they went."""

import asyncio
import contextlib
import copy
import tomllib
from collections import defaultdict
from collections.abc import Awaitable, Collection, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from operator import attrgetter

import aiohttp
import discord
from more_itertools import map_reduce

from bayeliff.cog import display
from bayeliff.cog.access import find_channel, is_staff, lacking, outranks
from bayeliff.cog.interactions import Call
from bayeliff.errors import BayeliffError
from bayeliff.review import sanctions
from bayeliff.scanning.post import id_at
from bayeliff.state.app import DAY, App, Server
from bayeliff.state.worker import LONGEST_PAUSE
from bayeliff.store import actions, cases
from bayeliff.store.actions import Action, ActionCount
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
GIVE_UP_AFTER = DAY
ACTIONS_SHOWN = 5

WORDING: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("wording.toml").read_text(encoding="utf-8")
)
_WITH_MESSAGES = discord.TextChannel, discord.Thread, discord.channel.VocalGuildChannel
PERMISSIONS = {"timeout": "moderate_members", "lift": "moderate_members", "ban": "ban_members"}


async def run_due(app: App, client: discord.Client, server: Server) -> None:
    """Do everything that waits, and come back for what Discord did not answer."""
    guild = client.get_guild(server.id)
    if guild is None or guild.unavailable:
        return
    while await _run_next(app, server, guild):
        pass
    retry_at = await actions.next_retry(app.db.reader, server.id)
    if server.next_retry:
        server.next_retry.cancel()
    if retry_at is not None:
        later = asyncio.get_running_loop().call_later
        server.next_retry = later(retry_at - app.now(), app.on_change, server.id)


async def outcome(call: Call, since: float, *, failures_only: bool = False) -> str:
    """Wait until what the moderator has asked for since then is tried, and say how it went."""
    app, server = call.app, call.server
    asked = app.db.reader, server.id, call.member.id, since
    app.on_change(server.id)
    try:
        while await actions.any_untried(*asked):
            await _run_next(app, server, call.guild)
        counts = await actions.asked_by(*asked)
    except StoreError as error:
        raise BayeliffError("That is stored, and I will finish it as soon as I can.") from error
    return describe_counts([each for each in counts if each.problem != "" or not failures_only])


async def _run_next(app: App, server: Server, guild: discord.Guild) -> bool:
    """Returns whether anything was due."""
    bans = BULK_BAN if guild.me.guild_permissions.manage_guild else MEMBERS_AT_ONCE
    sizes = defaultdict(lambda: MEMBERS_AT_ONCE, delete=BULK_DELETE, ban=bans)
    async with server.acting:
        await sanctions.stop_if_overturned(app, server)
        if due := await sanctions.next_due(app, server, sizes):
            await sanctions.record(app, server, await _Batch(app, guild, due).run())
    return bool(due)


class _Batch:
    """Like actions, within the rights that their moderator has now. Doing one twice is harmless."""

    def __init__(self, app: App, guild: discord.Guild, due: list[Action]) -> None:
        self._app = app
        self._guild = guild
        self._due = due
        self._members: dict[int, discord.Member] = {}
        self._actors = {"I": guild.me}  # and "you", if a moderator asked
        self._tried: dict[int | None, Action] = {}

    async def run(self) -> list[Action]:
        self._note(self._due, await problem_of(self._do_all()))
        return list(self._tried.values())

    def _note(self, due: Sequence[Action], problem: str | None) -> None:
        """Give an outcome to those of the actions that have none yet."""
        now = self._app.now()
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
        for action in self._due:
            if refusal := self._refusal(action):
                self._note([action], refusal)
        if like.kind == "ban" and self._guild.me.guild_permissions.manage_guild:
            await self._ban_in_bulk(self._untried())
        step = {"delete": self._delete, "timeout": self._time_out, "lift": self._lift}
        target = attrgetter("case.channel_id" if like.kind == "delete" else "case.author_id")
        for group in map_reduce(self._untried(), target).values():
            self._note(group, await problem_of(step.get(like.kind, self._ban)(group)))

    def _untried(self) -> list[Action]:
        return [action for action in self._due if action.action_id not in self._tried]

    async def _look_up(self, like: Action) -> None:
        ids = {each.case.author_id for each in self._due if not each.case.traits & Trait.WEBHOOK}
        self._members = await look_up(self._guild, ids | {like.moderator_id or 0} - {0})
        if moderator := self._members.get(like.moderator_id or 0):
            self._actors = {"you": moderator, **self._actors}
        elif not like.automatic:
            raise BayeliffError("the moderator who asked for it has left.")

    def _refusal(self, action: Action) -> str:
        """Why this may not be done to its member, if it may not."""
        member, moderator = self._members.get(action.case.author_id), self._actors.get("you")
        if action.kind == "delete":
            above = member and moderator and member != moderator and outranks(member, moderator)
            return "the author's highest role is above yours." if above else ""
        for who, actor in self._actors.items():
            for name in lacking(actor.guild_permissions, PERMISSIONS[action.kind]):
                return f"{who} lack the {name} permission."
        if member is None:  # they can still be banned
            return "" if action.kind == "ban" else "they have left the server."
        if member.guild_permissions.administrator and action.kind != "ban":
            return "Discord does not time out the owner or an administrator."
        for who, actor in self._actors.items():
            if not outranks(actor, member):
                return f"their highest role is not below {'mine' if who == 'I' else 'yours'}."
        # It takes a moderator who names one of the staff to time them out.
        named = action.kind == "timeout" and moderator and not action.mass
        spared = action.kind != "lift" and not named and self._is_staff(member, action.case)
        return "they are a moderator." if spared else ""

    def _is_staff(self, member: discord.Member, case: Case) -> bool:
        free = copy.copy(member)
        free.timed_out_until = None  # discord.py hides a member's permissions during a timeout
        channel = self._guild.get_channel_or_thread(case.channel_id)
        return is_staff(free, self._app.servers[case.server_id].settings, channel)

    async def _delete(self, group: Sequence[Action]) -> None:
        channel = await find_channel(self._guild, group[0].case.channel_id)
        if not isinstance(channel, _WITH_MESSAGES):
            raise BayeliffError("the channel is gone, or I cannot see it.")
        for who, actor in self._actors.items():
            if not channel.permissions_for(actor).manage_messages:
                raise BayeliffError(f"{who} lack Manage Messages in {channel.mention}.")
        ids = await cases.message_ids(self._app.db.reader, [action.case for action in group])
        cutoff = id_at(self._app.now() - BULK_DELETE_AGE)
        batches = list(discord.utils.as_chunks((i for i in ids if i > cutoff), BULK_DELETE))
        for batch in batches + [[old] for old in ids if old <= cutoff]:
            with contextlib.suppress(discord.NotFound):  # someone was quicker
                messages = map(discord.Object, batch)
                await channel.delete_messages(messages, reason=self._reason(group))

    async def _time_out(self, theirs: Sequence[Action]) -> None:
        member = self._members[theirs[0].case.author_id]
        until = self._app.now() + min(max(each.seconds for each in theirs), LONGEST_TIMEOUT)
        longer_by = _end_of_timeout(member) - until
        if longer_by > SAME_TIMEOUT_SECONDS and not theirs[0].replaces:
            raise BayeliffError("they already have a longer timeout, which stays.")
        if abs(longer_by) > SAME_TIMEOUT_SECONDS:
            await member.timeout(as_datetime(until), reason=self._reason(theirs))
        self._note([each._replace(until=until) for each in theirs], "")

    async def _lift(self, theirs: Sequence[Action]) -> None:
        member = self._members[theirs[0].case.author_id]
        if not member.is_timed_out():
            return
        ours = abs(_end_of_timeout(member) - (theirs[0].until or 0)) <= 2 * SAME_TIMEOUT_SECONDS
        if not (ours or theirs[0].replaces):
            raise BayeliffError("they have been given another timeout, which stays.")
        await member.timeout(None, reason=self._reason(theirs))

    async def _ban(self, theirs: Sequence[Action]) -> None:
        user, reason = discord.Object(theirs[0].case.author_id), self._reason(theirs)
        await self._guild.ban(user, reason=reason, delete_message_seconds=self._purge_seconds())

    async def _ban_in_bulk(self, due: Sequence[Action]) -> None:
        """Discord does not say why it left someone out, so they are then tried by themselves."""
        if len(users := {discord.Object(action.case.author_id) for action in due}) < 2:
            return
        try:
            result = await self._guild.bulk_ban(
                users, reason=self._reason(due), delete_message_seconds=self._purge_seconds()
            )
        except discord.DiscordServerError:
            raise
        except discord.HTTPException:
            return
        banned = {user.id for user in result.banned}
        self._note([action for action in due if action.case.author_id in banned], "")

    def _purge_seconds(self) -> int:
        """For how many seconds back a ban removes messages."""
        age = self._app.now() - min(action.case.created_at for action in self._due)
        return int(min(age + PURGE_BEFORE, LONGEST_PURGE)) if self._due[0].mass else 0

    def _reason(self, group: Sequence[Action]) -> str:
        """For the audit log, which keeps it for weeks: so it holds no message text."""
        card_id, by = group[0].case.card_id, self._actors.get("you")
        source = f"Bayeliff card {card_id}" if card_id else "Bayeliff"
        return f"{source}: by {by.name} ({by.id})" if by else f"{source}: automatic"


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
        if error.status >= 500 or error.status == 429:
            return None
        usual = f"Discord answered {error.status} (code {error.code})."
        return WORDING["refusals"].get(str(error.code), usual)
    return ""


def _end_of_timeout(member: discord.Member) -> float:
    return member.timed_out_until.timestamp() if member.timed_out_until else 0.0


def as_datetime(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def describe_counts(counts: Sequence[ActionCount]) -> str:
    """Failures come last in `counts`, and are the last to be cut."""
    seen = {sign for count in counts for sign in count.signs.split(",")}
    signs = "; ".join(text for sign, text in WORDING["signs"].items() if sign in seen)
    lines = [*map(_describe, counts[-ACTIONS_SHOWN:]), f"Signs: {signs}" if signs else ""]
    return "\n".join(filter(None, lines))


def _describe(count: ActionCount) -> str:
    what = display.plural(count.accounts, "member")
    if count.kind == "delete":
        what = display.plural(count.messages, "message")
    if count.problem is None:
        return f"Still trying to {WORDING['verbs'][count.kind]} {what}"
    if count.problem:
        return f"**Could not {WORDING['verbs'][count.kind]} {what}:** {count.problem}"
    until = f" until <t:{count.until:.0f}:f>" if count.kind == "timeout" else ""
    by = "automatically" if count.automatic else f"by {display.moderator(count.moderator_id)}"
    return f"{WORDING['done'][count.kind]} {what}{until}, {by}"

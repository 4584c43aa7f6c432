"""Who a member is right now, and who may act on them."""

import copy
from collections.abc import Collection

import discord

from bayeliff.cog.access import is_staff
from bayeliff.errors import BayeliffError
from bayeliff.settings import Settings

# Up to this many are fetched one by one. More are asked of the gateway, which needs no intent.
FETCHED_SINGLY = 10
QUERY_LIMIT = 100


async def look_up(guild: discord.Guild, ids: Collection[int]) -> dict[int, discord.Member]:
    """Those who are still members. Never from the cache, which may be out of date."""
    if len(ids) <= FETCHED_SINGLY:
        return {each: member for each in ids if (member := await fetch(guild, each))}
    found: list[discord.Member] = []
    try:
        for chunk in discord.utils.as_chunks(ids, QUERY_LIMIT):
            found += await guild.query_members(user_ids=chunk, limit=QUERY_LIMIT, cache=False)
    except TimeoutError:
        raise BayeliffError("Discord did not say what roles they have. Try again.") from None
    return {member.id: member for member in found}


async def fetch(guild: discord.Guild, member_id: int) -> discord.Member | None:
    try:
        return await guild.fetch_member(member_id)
    except discord.NotFound:
        return None


def unmasked(member: discord.Member) -> discord.Member:
    """The member with their roles' permissions, which discord.py hides during a timeout."""
    free = copy.copy(member)
    free.timed_out_until = None
    return free


def is_owner(member: discord.Member) -> bool:
    return member.id == member.guild.owner_id


def outranks(member: discord.Member, other: discord.Member) -> bool:
    return not is_owner(other) and (is_owner(member) or member.top_role > other.top_role)


def check_rank(target: discord.Member, moderator: discord.Member | None) -> None:
    """Both the moderator, if there is one, and the bot must stand above the target."""
    for whose, actor in (("yours", moderator), ("mine", target.guild.me)):
        if actor and not outranks(actor, target):
            raise BayeliffError(f"their highest role is not below {whose}.")


def check_not_staff(target: discord.Member, settings: Settings, channel: object) -> None:
    if is_staff(unmasked(target), settings, channel):
        raise BayeliffError("they are a moderator.")

"""Who may do what, and who may read where."""

import aiohttp
import discord

from bayeliff.settings import Settings
from bayeliff.store.cases import Case, Trait

GuildPlace = discord.abc.GuildChannel | discord.Thread

_STAFF_RIGHTS = discord.Permissions(
    manage_guild=True, manage_messages=True, moderate_members=True, ban_members=True
)
_READING = discord.Permissions(view_channel=True, read_message_history=True)
_FOR_CARDS = "view_channel", "send_messages", "embed_links", "read_message_history"
_FOR_ACTIONS = "manage_messages", "moderate_members", "ban_members"
_VIEW = discord.Permissions(view_channel=True).value
_VOICE = discord.VoiceChannel, discord.StageChannel


def is_moderator(member: discord.Member, settings: Settings) -> bool:
    """Manage Messages in one ordinary channel is not enough to see the whole server's cases."""
    review = member.guild.get_channel(settings.review_channel_id or 0)
    return (
        member.guild_permissions.manage_messages
        or (review is not None and review.permissions_for(member).manage_messages)
        or member.get_role(settings.moderator_role_id or 0) is not None
    )


def is_staff(member: discord.Member, settings: Settings, channel: object = None) -> bool:
    """Whether the member moderates in any way, if only in that channel."""
    if (member.guild_permissions & _STAFF_RIGHTS).value or is_moderator(member, settings):
        return True
    home = _home(channel)
    return home is not None and home.permissions_for(member).manage_messages


def is_owner(member: discord.Member) -> bool:
    return member.id == member.guild.owner_id


def outranks(member: discord.Member, other: discord.Member) -> bool:
    return not is_owner(other) and (is_owner(member) or member.top_role > other.top_role)


def _home(channel: object) -> discord.abc.GuildChannel | None:
    """The channel whose overwrites apply: for a thread, its parent."""
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    return home if isinstance(home, discord.abc.GuildChannel) else None


def places(channel: object) -> tuple[int | None, ...]:
    """The ids through which settings are inherited: thread, channel, category."""
    if isinstance(channel, discord.Thread):
        parent = channel.parent
        return channel.id, channel.parent_id, parent.category_id if parent else None
    return getattr(channel, "id", None), getattr(channel, "category_id", None)


def is_hidden(channel: object) -> bool:
    """Whether the bot cannot see it. Discord then says nothing true of who else can."""
    home = _home(channel)
    if home is None:
        return True
    rights = home.permissions_for(home.guild.me)
    if isinstance(channel, discord.Thread) and channel.is_private() and channel.me is None:
        return not (rights.view_channel and rights.manage_threads)
    return not rights.view_channel


async def find_channel(guild: discord.Guild, channel_id: int) -> GuildPlace | None:
    """A channel of this server. Archived threads are not cached, so those are fetched."""
    try:
        return guild.get_channel_or_thread(channel_id) or await guild.fetch_channel(channel_id)
    except (discord.NotFound, discord.Forbidden, discord.InvalidData):
        return None


async def is_private(client: discord.Client, server_id: int, channel_id: int) -> bool | None:
    """As Discord's own Private switch means it. A channel that is gone may have been."""
    guild = client.get_guild(server_id)
    if guild is None or guild.unavailable:
        return None
    try:
        channel = await find_channel(guild, channel_id)
    except (discord.HTTPException, aiohttp.ClientError, OSError):
        return None
    if isinstance(channel, discord.Thread):
        channel = None if channel.is_private() else channel.parent
    return channel is None or channel.overwrites_for(guild.default_role).view_channel is False


async def can_read(member: discord.Member, channel_id: int | None) -> bool:
    """Whether the member may see text from there. None stands for typed or imported text."""
    if channel_id is None or member.guild_permissions.administrator:
        return True
    channel = await find_channel(member.guild, channel_id)
    if channel is None:
        return False
    permissions = channel.permissions_for(member)
    if not permissions >= _reading_rights(channel):
        return False
    if isinstance(channel, discord.Thread) and channel.is_private():
        try:
            return permissions.manage_threads or bool(await channel.fetch_member(member.id))
        except (discord.NotFound, discord.Forbidden):
            return False
    return True


def may_leak(channel: object, review_id: int | None) -> bool:
    """Whether somebody who reads the review channel might be unable to see this one."""
    source = _home(channel)
    if source is None or (isinstance(channel, discord.Thread) and channel.is_private()):
        return True
    review = source.guild.get_channel(review_id or 0)
    if review is None:
        return not _reads(source, source.guild.default_role)
    guild, needed = source.guild, _reading_rights(source).value
    own = _overwrites(source)
    shut_out = {each for each, (_, denied) in own.items() if denied & needed}
    # Being shut out of both channels, as a muted role often is, gives nothing away.
    if shut_out:  # discord.py is slow to list overwrites, and most channels have none
        shut_out -= {each for each, (_, denied) in _overwrites(review).items() if denied & _VIEW}
    # The rights that somebody may lack there, unless an overwrite of their own grants them.
    lacked = needed & ~source.permissions_for(guild.default_role).value
    for each in shut_out:
        lacked |= needed & own[each][1]
    if not lacked:
        return False
    let_in = {each for each, (allowed, _) in own.items() if allowed & lacked == lacked}
    named = {each for each, (allowed, _) in _overwrites(review).items() if allowed & _VIEW}
    named -= let_in | {guild.me.id}
    if any(guild.get_role(each) is None for each in named | shut_out):
        return True  # a member whose roles are unknown
    readers = (
        role
        for role in guild.roles
        if role != guild.self_role
        and not role.permissions.administrator
        and review.permissions_for(role).view_channel
    )
    # A reader may also hold a role that is shut out, unless an overwrite of their own outweighs it.
    return any(not _reads(source, r) or (shut_out and r.id not in let_in) for r in readers)


def _reads(channel: discord.abc.GuildChannel, role: discord.Role) -> bool:
    return channel.permissions_for(role) >= _reading_rights(channel)


def _reading_rights(channel: GuildPlace) -> discord.Permissions:
    """A voice or stage channel's chat needs Connect too."""
    return _READING | discord.Permissions(connect=isinstance(channel, _VOICE))


def _overwrites(channel: discord.abc.GuildChannel) -> dict[int, tuple[int, int]]:
    """The rights that it allows and denies to each role or member, besides everyone, as bits."""
    pairs = {target.id: overwrite.pair() for target, overwrite in channel.overwrites.items()}
    pairs.pop(channel.guild.id, None)
    return {each: (allowed.value, denied.value) for each, (allowed, denied) in pairs.items()}


def must_hide_text(guild: discord.Guild, case: Case, review_id: int | None) -> bool:
    """Whether a card in that channel must keep the case's text behind its Show button."""
    channel = guild.get_channel_or_thread(case.channel_id)
    return bool(case.traits & Trait.PRIVATE) or (bool(channel) and may_leak(channel, review_id))


async def can_read_case(member: discord.Member, settings: Settings, case: Case) -> bool:
    """The member reads the case's channel, or else a card that is meant to show its text."""
    review_id = settings.review_channel_id
    # Nobody can be shown to read a channel that is hidden from the bot, so the report decides.
    shared = case.traits & Trait.UNSEEN or not must_hide_text(member.guild, case, review_id)
    if shared and await can_read(member, review_id):
        return True
    return await can_read(member, case.channel_id)


def missing_permissions(
    review: discord.abc.GuildChannel, me: discord.Member | None = None
) -> tuple[list[str], list[str]]:
    """What the bot lacks: to post cards in the review channel, and for their action buttons."""
    me = me or review.guild.me
    for_cards = lacking(review.permissions_for(me), *_FOR_CARDS)
    return for_cards, lacking(me.guild_permissions, *_FOR_ACTIONS)


def lacking(granted: discord.Permissions, *flags: str) -> list[str]:
    """As Discord's settings name them."""
    missing = (flag.replace("moderate", "timeout") for flag in flags if not getattr(granted, flag))
    return [flag.replace("_", " ").title() for flag in missing]

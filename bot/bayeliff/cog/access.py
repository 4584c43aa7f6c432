"""Who may do what, and who may read where."""

import discord

from bayeliff.moderation.settings import Settings

Channel = discord.abc.GuildChannel | discord.Thread


def is_moderator(member: discord.Member, settings: Settings) -> bool:
    """Manage Messages in one ordinary channel is not enough to see the whole server's cases."""
    review = member.guild.get_channel(settings.review_channel_id or 0)
    return (
        member.guild_permissions.manage_messages
        or (review is not None and review.permissions_for(member).manage_messages)
        or member.get_role(settings.moderator_role_id or 0) is not None
    )


def places(channel: object) -> tuple[int | None, ...]:
    """The ids through which settings are inherited: thread, channel, category."""
    if isinstance(channel, discord.Thread):
        parent = channel.parent
        return channel.id, channel.parent_id, parent.category_id if parent else None
    return getattr(channel, "id", None), getattr(channel, "category_id", None)


async def find_channel(guild: discord.Guild, channel_id: int) -> Channel | None:
    """A channel of this server. Archived threads are not cached, so those are fetched."""
    try:
        return guild.get_channel_or_thread(channel_id) or await guild.fetch_channel(channel_id)
    except (discord.NotFound, discord.Forbidden, discord.InvalidData):
        return None


async def can_read(member: discord.Member, channel_id: int | None) -> bool:
    """Whether the member may see text from there. None stands for typed or imported text."""
    if channel_id is None or member.guild_permissions.administrator:
        return True
    channel = await find_channel(member.guild, channel_id)
    if channel is None:
        return False
    permissions = channel.permissions_for(member)
    if not (permissions.view_channel and permissions.read_message_history):
        return False
    if isinstance(channel, discord.Thread) and channel.is_private():
        return permissions.manage_threads or await _has_joined(channel, member)
    return True


async def _has_joined(thread: discord.Thread, member: discord.Member) -> bool:
    try:
        await thread.fetch_member(member.id)
    except (discord.NotFound, discord.Forbidden):
        return False
    return True


def missing_permissions(review: discord.abc.GuildChannel) -> tuple[list[str], list[str]]:
    """What the bot lacks: to post cards in the review channel, and for their action buttons."""
    me = review.guild.me
    for_cards = {
        "View Channel": "view_channel",
        "Send Messages": "send_messages",
        "Embed Links": "embed_links",
        "Read Message History": "read_message_history",
    }
    for_actions = {
        "Manage Messages": "manage_messages",
        "Timeout Members": "moderate_members",
        "Ban Members": "ban_members",
    }
    here = review.permissions_for(me)
    return (
        [name for name, flag in for_cards.items() if not getattr(here, flag)],
        [name for name, flag in for_actions.items() if not getattr(me.guild_permissions, flag)],
    )

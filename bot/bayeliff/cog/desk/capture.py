"""Turning a Discord message or a thread's title into a case."""

import discord

from bayeliff.cog.access import is_staff, may_leak
from bayeliff.state.server import Server
from bayeliff.store.cases import Case, Trait

LONGEST_REPLY = 200
UNKNOWN_NAME = "unknown"


def from_message(
    server: Server, message: discord.Message, text: str, now: float, traits: int = 0
) -> Case:
    channel, author = message.channel, message.author
    case = Case(server.id, channel.id, message.id, author.id, author.name, now, storable(text))
    case = _situated(case._replace(traits=traits | _traits(message)), server, channel, author)
    replied = message.reference.resolved if message.reference else None
    if message.type is not discord.MessageType.reply or not isinstance(replied, discord.Message):
        return case
    excerpt = storable(replied.content[:LONGEST_REPLY])
    return case._replace(reply_author_id=replied.author.id, reply_text=excerpt)


def from_title(
    server: Server, thread: discord.Thread, owner: discord.Member | None, now: float, traits: int
) -> Case:
    name, title = owner.name if owner else UNKNOWN_NAME, storable(thread.name)
    case = Case(server.id, thread.id, thread.id, thread.owner_id, name, now, title)
    return _situated(case._replace(traits=traits | Trait.TITLE), server, thread, owner)


def storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which SQLite refuses. Spans stay put."""
    return text.encode(errors="replace").decode()


def _traits(message: discord.Message) -> int:
    marks = {
        Trait.FORWARDED: message.message_snapshots,
        Trait.POLL: message.poll,
        Trait.WEBHOOK: message.webhook_id,
    }
    return sum(trait for trait, present in marks.items() if present)


def _situated(case: Case, server: Server, channel: object, author: object) -> Case:
    """Keep what cannot be looked up once the channel or the member is gone."""
    if may_leak(channel, server.settings.review_channel_id):
        case = case._replace(traits=case.traits | Trait.PRIVATE)
    if not isinstance(author, discord.Member):
        return case
    staff = Trait.STAFF if is_staff(author, server.settings, channel) else 0
    return case._replace(traits=case.traits | staff, top_role_id=author.top_role.id)

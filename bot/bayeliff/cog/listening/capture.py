"""Making a hit into a finding, with what cannot be looked up once a channel or member is gone."""

import json

import discord

from bayeliff.cog.access import is_hidden, is_staff, may_leak, places
from bayeliff.cog.posts import files_of
from bayeliff.files.reader import storable
from bayeliff.review.evidence import with_evidence
from bayeliff.scanning.post import Hit
from bayeliff.settings import Settings
from bayeliff.state.server import Server
from bayeliff.store.cases import Case, Trait

LONGEST_REPLY = 200
UNKNOWN_NAME = "unknown"


def finding(
    server: Server, hit: Hit, channel: object, message: discord.Message | None, now: float
) -> Case:
    """`message` is the hit's own, if that is at hand."""
    post, first_id = hit.post, hit.message_ids[0]
    name, text = storable(post.author_name) or UNKNOWN_NAME, storable(hit.judgement.text)
    traits = hit.traits | _place_traits(server.settings, channel, reported=hit.source == "report")
    case = Case(server.id, post.channel_id, first_id, post.author_id, name, now, text, traits)
    case = with_evidence(case, hit.judgement)
    case = case._replace(reason=hit.reason or case.reason, crowd=hit.crowd)
    if message is not None and not traits & Trait.NAME:
        case = _with_context(case, message)
    return case._replace(source=hit.source, pieces=hit.message_ids[1:])


def by_member(found: Case, settings: Settings, member: discord.Member) -> Case:
    channel = member.guild.get_channel_or_thread(found.channel_id)
    staff = Trait.STAFF if is_staff(member, settings, channel) else 0
    return found._replace(
        author_name=storable(member.name),
        traits=found.traits | staff,
        top_role_id=member.top_role.id,
        joined_at=member.joined_at.timestamp() if member.joined_at else None,
    )


def _place_traits(settings: Settings, channel: object, *, reported: bool) -> int:
    marks = {
        Trait.PRIVATE: may_leak(channel, settings.review_channel_id),
        Trait.CARDS_ONLY: not settings.allows_automatic(places(channel)),
        Trait.UNSEEN | Trait.PRIVATE: reported and is_hidden(channel),
    }
    traits = 0
    for trait, present in marks.items():
        traits |= trait if present else 0
    return traits


def _with_context(case: Case, message: discord.Message) -> Case:
    case = case._replace(attachments=json.dumps(files_of(message)))
    replied = message.reference.resolved if message.reference else None
    if message.type is not discord.MessageType.reply or not isinstance(replied, discord.Message):
        return case
    if case.traits & Trait.UNSEEN:  # the reporter passed on one message, and no other
        return case
    excerpt = storable(replied.content[:LONGEST_REPLY])
    return case._replace(reply_author_id=replied.author.id, reply_text=excerpt)

"""Making a hit into a case, with what cannot be looked up once a channel or member is gone."""

import json

import discord

from bayeliff.cog.access import is_hidden, is_staff, may_leak
from bayeliff.files.reader import storable
from bayeliff.review.evidence import with_evidence
from bayeliff.scanning.post import Hit
from bayeliff.state.server import Server
from bayeliff.store.cases import Case, Trait

LONGEST_REPLY = 200
UNKNOWN_NAME = "unknown"


def case_of(
    server: Server, hit: Hit, channel: object, author: discord.Member | None, now: float
) -> Case:
    post, (first_id, *pieces) = hit.post, hit.message_ids
    case = Case(
        server.id,
        post.channel_id,
        first_id,
        post.author_id,
        storable(author.name if author else post.author_name) or UNKNOWN_NAME,
        now,
        storable(hit.judgement.text),
        hit.traits | _traits(server, hit, channel, author),
        top_role_id=author.top_role.id if author else None,
        joined_at=author.joined_at.timestamp() if author and author.joined_at else post.joined_at,
        crowd=hit.crowd,
        source=hit.source,
        pieces=pieces,
    )
    case = with_evidence(case, hit.judgement)
    case = case._replace(reason=hit.reason or case.reason)
    if case.traits & Trait.NAME:
        return case
    case = case._replace(attachments=json.dumps(post.attachments))
    # From a hidden channel, the reporter passed on one message and no other.
    if post.reply_author_id is None or case.traits & Trait.UNSEEN:
        return case
    excerpt = storable(post.reply_text[:LONGEST_REPLY])
    return case._replace(reply_author_id=post.reply_author_id, reply_text=excerpt)


def _traits(server: Server, hit: Hit, channel: object, author: discord.Member | None) -> int:
    settings, traits = server.settings, 0
    if author and is_staff(author, settings, channel):
        traits |= Trait.STAFF
    if may_leak(channel, settings.review_channel_id):
        traits |= Trait.PRIVATE
    if hit.source == "report" and is_hidden(channel):
        traits |= Trait.UNSEEN | Trait.PRIVATE
    # Without the server's own labels and phrases, a judgement is too unsure to act on.
    if server.judge is None or not settings.allows_automatic(hit.post.places):
        traits |= Trait.CARDS_ONLY
    return traits

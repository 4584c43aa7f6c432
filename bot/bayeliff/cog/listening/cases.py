"""Making a hit into a case, with what cannot be looked up once a channel or member is gone."""

import json

import discord

from bayeliff.cog.access import is_hidden, is_staff, may_leak
from bayeliff.files.reader import storable
from bayeliff.model import Evidence, Result
from bayeliff.scanning.judge import SUSPECT_SCORE, Judgement
from bayeliff.scanning.post import Hit
from bayeliff.state.app import Server
from bayeliff.store.cases import Case, Trait

LONGEST_REPLY = 200
UNKNOWN_NAME = "unknown"
MOST_DRIVERS = 5
# A word that pushed less than this share of the strongest push did not drive the score.
DRIVER_SHARE = 0.25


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
        joined_at=author.joined_at.timestamp() if author and author.joined_at else post.joined_at,
        crowd=hit.crowd,
        target_id=hit.target_id,
        exchange=json.dumps([line._replace(text=storable(line.text)) for line in hit.exchange]),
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
    if server.judge is None or not server.scanner.rules(settings, hit.post.places).automatic:
        traits |= Trait.CARDS_ONLY
    return traits


def with_evidence(case: Case, judgement: Judgement) -> Case:
    """With why its text was flagged. A quotation raises neither its score nor its kind."""
    result, own = judgement.result, judgement.own or judgement
    drivers = _phrases(judgement) if judgement.phrase else _drivers(result)
    return case._replace(
        key=judgement.key,
        score=min(judgement.watched_probability, own.watched_probability),
        kind=_kind(own),
        reason=judgement.reason if judgement.flagged else "model",
        drivers=json.dumps(drivers),
        traits=case.traits
        | (Trait.QUOTED if judgement.is_quotation else 0)
        | (Trait.COPY if judgement.flagged and judgement.reason == "label" else 0)
        | (Trait.DISTRESS if result.distress else 0),
    )


def _kind(judgement: Judgement) -> str | None:
    # Servers list words such as "suicide" to hear of distress, not to accuse.
    listed_only = judgement.phrase and not judgement.result.flagged
    return "distress" if listed_only and judgement.result.distress else judgement.named_kind


def _drivers(result: Result) -> list[Evidence]:
    if result.probability < SUSPECT_SCORE:
        return []
    pushes = [item for item in result.evidence if item.weight > 0][:MOST_DRIVERS]
    return [item for item in pushes if item.weight >= DRIVER_SHARE * pushes[0].weight]


def _phrases(judgement: Judgement) -> list[Evidence]:
    """Where the always-flag phrases stand, however they are spelt there. They weigh nothing."""
    marks: list[Evidence] = []
    for match in judgement.matches:
        if match.flag and (not marks or match.start >= marks[-1].end):
            marks.append(Evidence(match.phrase.text, match.start, match.end, 0.0))
    return marks[:MOST_DRIVERS]

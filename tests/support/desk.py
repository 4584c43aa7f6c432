"""Looking at cards as a moderator does, and making cases without Discord."""

import discord
from simcord.backend import serializers

from bayeliff.review import filing
from bayeliff.review.evidence import with_evidence
from bayeliff.review.filing import Finding
from bayeliff.scanning.judge import Judge
from bayeliff.store.cases import Case
from tests.support.community import ABUSE, text_of

THREAT = "shut up you stupid moron"


def cards(community):
    return [message for message in community.review.history() if message.embeds]


def card(community):
    (only,) = cards(community)
    return only


def shown(community):
    """The only card's text, without its bold marks."""
    return text_of(card(community)).replace("**", "")


def notices(community):
    return [message.content for message in community.review.history() if not message.embeds]


def buttons(message):
    return [button.label for row in message.components for button in row.children]


async def press(community, label, who=None):
    """Press a button on the newest card."""
    return await (who or community.mod).click(cards(community)[-1], label=label)


async def rows(community, sql):
    return await community.app.db.reader.all(sql)


async def labels_in_force(community):
    return await rows(community, "SELECT text, abusive FROM labels WHERE withdrawn_at IS NULL")


async def counts(community):
    return await community.app.learner.layer(community.server)


def requests(community, method, fragment):
    log = community.env.http_requests
    return [entry for entry in log if entry.method == method and fragment in entry.path]


def timeout_left(community, actor):
    """Whole minutes until the member's timeout ends, or None."""
    member = community.env.backend.get_member(community.guild.id, actor.id)
    if not member.timed_out_until:
        return None
    until = discord.utils.parse_time(member.timed_out_until)
    return round((until - community.env.now()).total_seconds() / 60)


def finding(app, message_id, text=ABUSE, *, author_id=7, at=0.0, kind="flag", **fields):
    case = Case(1, 3, message_id, author_id, f"user{author_id}", at, text)
    case = with_evidence(case, Judge(app.starter).judge(text, 0.5))
    return Finding(case._replace(**fields), [message_id], kind)


async def file(app, server, *args, **options):
    async with app.db.write() as tx:
        return await filing.file(tx, server.settings, finding(app, *args, **options))


def skip(community, seconds):
    """Move the clock without running every tick of the timers in between."""
    community.env.backend.advance_clock(seconds)


async def repeat(community, event, message, **changes):
    """Have Discord send a message again, as after a resume, a pin or a link preview."""
    backend = community.env.backend
    stored = backend.get_message(message.channel.id, message.id)
    backend.emit(event, serializers.message_payload(backend, stored) | changes)
    await community.env.settle()

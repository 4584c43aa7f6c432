"""Looking at cards as a moderator does, and making cases without Discord."""

import asyncio
from datetime import timedelta
from unittest.mock import patch

import discord
from simcord.backend import serializers

from bayeliff.cog.listening.cases import with_evidence
from bayeliff.review import filing
from bayeliff.scanning.judge import Judge
from bayeliff.store import rulings
from bayeliff.store.cards import servers_with_work
from bayeliff.store.cases import Case
from tests.support.community import ABUSE, answer, text_of

OTHER_ABUSE = "shut up you stupid moron"
RAIDERS = 8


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
    """The labels of those that can be pressed."""
    return [
        each["label"] for each in controls(message) if "label" in each and not each.get("disabled")
    ]


def controls(message):
    """simcord gives a private answer's rows as they were sent, and a channel's as objects."""
    rows = (row if isinstance(row, dict) else row.to_dict() for row in message.components)
    return [control for row in rows for control in row["components"]]


async def press(community, label, who=None):
    """Press a button on the newest card, or behind its Show more."""
    who, message = who or community.mod, cards(community)[-1]
    if label in buttons(message):
        return await who.click(message, label=label)
    more = await who.click(message, label="Show more")
    return more if label == "Show" else await who.click(answer(more), label=label)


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


def finding(app, message_id, text=ABUSE, *, author_id=7, at=0.0, **fields):
    case = Case(1, 3, message_id, author_id, f"user{author_id}", at, text)
    case = with_evidence(case, Judge(app.starter).judge(text, 0.5))
    return case._replace(**fields)


async def dismiss(app, server, card_ids, by, owner=False):
    async with app.change(server) as tx:
        return await rulings.dismiss(tx, server.id, card_ids, by, app.now(), own_too=owner)


async def file_raid(app, server, count=RAIDERS, at=1e9, first=100):
    """Accounts that have just joined, with an insult each. Returns their numbers."""
    numbers = list(range(first, first + count))
    for number in numbers:
        await file(app, server, number, f"{ABUSE} {number}", author_id=number, at=at, joined_at=at)
    return numbers


async def file(app, server, *args, **options):
    async with app.db.write() as tx:
        return await filing.file(tx, server.settings, finding(app, *args, **options))


def settled(community, name, *roles):
    """A member who joined a month ago."""
    actor = community.join(name, *roles)
    joined = community.env.now() - timedelta(days=30)
    community.env.backend.get_member(community.guild.id, actor.id).joined_at = joined.isoformat()
    return actor


async def post(community, author, text=ABUSE, **fields):
    """A real message whose case has these fields, such as a score, whatever the model says."""
    app, guild = community.app, community.guild
    with patch.object(community.cog.context.intake, "submit"):
        message = await author.send(community.chat, text)
    member = community.env.backend.get_member(guild.id, author.id)
    joined_at = discord.utils.parse_time(member.joined_at).timestamp()
    known = {"server_id": guild.id, "channel_id": community.chat.id, "joined_at": joined_at}
    fields = known | {"author_name": author.name, "author_id": author.id, "at": app.now()} | fields
    await file(app, community.server, message.id, text, **fields)
    await until_drawn(community)
    return message


async def until_drawn(community):
    """simcord waits only for work that Discord's events began."""
    community.app.on_change(community.guild.id)
    async with asyncio.timeout(30):
        while await servers_with_work(community.app.db.reader):
            await asyncio.sleep(0.005)
    await community.env.settle()


def skip(community, seconds):
    """Move the clock without running every tick of the timers in between."""
    community.env.backend.advance_clock(seconds)


async def repeat(community, event, message, **changes):
    """Have Discord send a message again, as after a resume, a pin or a link preview."""
    backend = community.env.backend
    stored = backend.get_message(message.channel.id, message.id)
    backend.emit(event, serializers.message_payload(backend, stored) | changes)
    await community.env.settle()

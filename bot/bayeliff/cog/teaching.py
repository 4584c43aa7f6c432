"""Labels in Discord: finding the message that is meant, and saying what its label did."""

import re

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read, find_channel, is_hidden, places
from bayeliff.cog.interactions import Call
from bayeliff.cog.posts import author_of, fingerprints, text_of
from bayeliff.cog.views import Confirm
from bayeliff.errors import BayeliffError
from bayeliff.scanning.judge import Judge, Judgement, is_of_files
from bayeliff.scanning.rules import Rules
from bayeliff.settings import THRESHOLDS
from bayeliff.store.labels import LARGEST_INTEGER, Entry
from bayeliff.teaching import labels
from bayeliff.text.shapes import DETAILS

# A link, `channel-message` or a bare id: the three forms that Discord copies.
REFERENCE = re.compile(
    r"<?(?:https?://(?:(?:ptb|canary|www)\.)?discord(?:app)?\.com/channels/(?P<guild>\d+|@me)/)?"
    r"(?:(?P<channel>\d{15,19})[/-])?(?P<message>\d{15,19})/?>?"
)
TRAINING_RULE = (
    "Discord's Developer Policy (rule 21) forbids training a model on message content unless "
    "Discord permits it, and names no exception for moderation. Choosing to learn here is not "
    "that permission. Scoring with the starter model is not training."
)
EVERYDAY_TALK = (
    "Those words are everyday talk: flagging every copy would flag many members who mean no harm. "
    "Do that only if they are always abuse here."
)
LONGEST_QUOTE = 200


async def fetch_message(call: Call, reference: str) -> discord.Message:
    """The message, provided that it is in this server and the caller may read it."""
    match = REFERENCE.fullmatch(reference.strip())
    if match is None or max(int(match["channel"] or 0), int(match["message"])) > LARGEST_INTEGER:
        raise BayeliffError("That is not a message link or id; use Copy Message Link.")
    if match["guild"] not in (None, str(call.guild.id)):
        raise BayeliffError("That message is not in this server.")
    channel_id = int(match["channel"] or call.interaction.channel_id or 0)
    channel = await find_channel(call.guild, channel_id)
    if channel is not None and is_hidden(channel):
        raise BayeliffError("I cannot see that channel. Right-click the message and choose Apps.")
    readable = channel is not None and await can_read(call.member, channel_id)
    if not (readable and isinstance(channel, discord.abc.Messageable)):
        raise BayeliffError("That message is not in a channel of this server that you can read.")
    try:
        return await channel.fetch_message(int(match["message"]))
    except discord.NotFound:
        elsewhere = "" if match["channel"] else ", or is in another channel (use its link)"
        raise BayeliffError(f"That message has been deleted{elsewhere}.") from None
    except discord.Forbidden:
        raise BayeliffError("I need View Channel and Read Message History there.") from None


async def judge_message(call: Call, message: discord.Message) -> Judgement:
    """As its channel's rules judge it now, whether or not the channel is scanned."""
    rules, text = Rules.of(call.settings, places(message.channel)), text_of(message)
    # A picture's text is empty too, but without the intent Discord empties every message.
    if not (text or message.attachments or call.interaction.client.intents.message_content):
        raise BayeliffError("I see no text there: the bot lacks the Message Content intent.")
    judge, files = await judge_of(call), fingerprints(message)
    return judge.judge(text, rules.threshold, rules.ignored, author_of(message).id, files)


async def judge_of(call: Call) -> Judge:
    """The starter, on a server that is not set up."""
    server = call.app.servers.get(call.guild.id)
    return await call.app.judge(server) if server else Judge(call.app.starter)


def describe(call: Call, written: labels.LabelResult) -> str:
    """What a label did, for the moderator who gave it."""
    entry = written.entry
    if not entry.key:
        return f"Labelled {_verdict(entry)} (label {entry.id}), for this message only."
    if entry.reach == "message":
        but = "for this message only" if entry.message_id else "but nothing is flagged for it yet"
        return f"Labelled {_verdict(entry)}, {but}. {EVERYDAY_TALK}"
    if written.repeat:
        return f"You had already labelled this {_verdict(entry)}, and it counts once."
    lines = [
        f"Labelled {_verdict(entry)} (label {entry.id}). {_from_now_on(entry)}",
        _lesson(call, written),
        contradiction(written),
    ]
    return "\n".join(filter(None, lines))


def _verdict(entry: Entry) -> str:
    verdict = f"**{display.verdict(entry.abusive)}**"
    return f"{verdict}, as {display.kind(entry.kind)}" if entry.kind else verdict


def _from_now_on(entry: Entry) -> str:
    same = "the same file" if is_of_files(entry.key) else "the same text"
    if any(f"[{name}]" in entry.text for name in DETAILS):
        same += ", with anybody's details,"
    if entry.abusive:
        where = f", wherever {display.kind(entry.kind)} is watched" if entry.kind else ""
        return f"From now on {same} is flagged at any score{where}."
    stricter = [name for name, value in THRESHOLDS.items() if value < (entry.threshold or 0)]
    but = f", except where the sensitivity is {' or '.join(stricter)}" if stricter else ""
    if entry.reach == "member":
        return f"From now on {same} passes from <@{entry.author_id}> only{but}."
    return f"From now on {same} passes{but}."


def _lesson(call: Call, written: labels.LabelResult) -> str:
    entry = written.entry
    if is_of_files(entry.key):
        return "A label on a file teaches no words. For its caption, use `/bayeliff teach`."
    if not entry.teaches:
        return "Learning is off, so the label is recorded and teaches nothing about other texts."
    after = labels.judge_copy(call.server, entry)
    was, now = display.percent(written.before.probability), display.percent(after.probability)
    return f"Its score stays {now}." if was == now else f"Its score went from {was} to {now}."


def confirmation(call: Call, written: labels.LabelResult) -> Confirm | None:
    """The buttons that go with `describe`, when a label could decide every copy but does not."""
    entry = written.entry

    async def widen(call: Call) -> str:
        return describe(call, await labels.widen(call.app, call.server, entry.id))

    if entry.reach == "text" or not entry.key:
        return None
    name = "Flag every copy" if entry.abusive else "Fine for everyone"
    return Confirm(call, name, widen, declined="Other copies of that text are left as they were.")


def contradiction(written: labels.LabelResult) -> str | None:
    entry, replaced, before, contradicts = written
    if replaced and replaced.abusive != entry.abusive:
        return f"This contradicts and replaces {cite(replaced)}."
    if entry.reach == "member" and before.reason == "label" and before.flagged:
        return "This contradicts an earlier label, which still holds for everyone else."
    if contradicts:
        return "This contradicts earlier labels on similar texts; see `/bayeliff words`."
    return None


def cite(entry: Entry) -> str:
    giver = f", by {display.moderator(entry.moderator_id)}" if entry.moderator_id else ""
    return f"label {entry.id} ({display.verdict(entry.abusive)}{giver})"


async def quote(call: Call, entry: Entry) -> str:
    readable = await can_read(call.member, entry.channel_id)
    blank = "*A message's files*" if is_of_files(entry.key) else "*No text*"
    text = display.one_line(entry.text, LONGEST_QUOTE) if entry.text else blank
    return f"> {text if readable else display.HIDDEN}"


async def entry_lines(call: Call, entry: Entry) -> str:
    replaced = entry.replaced_verdict
    facts = [
        f"**{entry.id}: {display.verdict(entry.abusive)}**",
        entry.kind,
        f"<t:{entry.created_at:.0f}:R>",
        display.moderator(entry.moderator_id) if entry.moderator_id else None,
        f"import {entry.import_id}" if entry.import_id else None,
        None if replaced is None else f"was {display.verdict(replaced)}",
        _standing(entry),
    ]
    return f"{', '.join(filter(None, facts))}\n{await quote(call, entry)}"


def _standing(entry: Entry) -> str | None:
    if entry.withdrawn_at:
        return "withdrawn"
    if entry.reach == "message":
        return "for its message only"
    if not entry.stands:
        return "since replaced"
    if entry.reach == "member":
        return "for its author only"
    return None if entry.teaches else "does not teach"

"""Finding the message that a moderator means, and the text in it."""

import re

import discord

from bayeliff.cog.access import can_read, find_channel, is_hidden, places
from bayeliff.cog.interactions import Call
from bayeliff.cog.posts import author_of, fingerprints, text_of
from bayeliff.errors import BayeliffError
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.rules import Rules

LARGEST_ID = 2**63 - 1

# A link, `channel-message` or a bare id: the three forms that Discord copies.
_REFERENCE = re.compile(
    r"<?(?:https?://(?:(?:ptb|canary|www)\.)?discord(?:app)?\.com/channels/(?P<guild>\d+|@me)/)?"
    r"(?:(?P<channel>\d{15,19})[/-])?(?P<message>\d{15,19})/?>?"
)


def is_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text.strip()) is not None


async def fetch(call: Call, reference: str) -> discord.Message:
    """The message, provided that it is in this server and the caller may read it."""
    match = _REFERENCE.fullmatch(reference.strip())
    if match is None or max(int(match["channel"] or 0), int(match["message"])) > LARGEST_ID:
        raise BayeliffError("That is not a message link or id; use Copy Message Link.")
    if match["guild"] not in (None, str(call.guild.id)):
        raise BayeliffError("That message is not in this server.")
    channel_id = int(match["channel"] or call.interaction.channel_id or 0)
    channel = await find_channel(call.guild, channel_id)
    if channel is not None and is_hidden(channel):
        raise BayeliffError("I cannot see that channel. Right-click the message and choose Apps.")
    if not isinstance(channel, discord.abc.Messageable) or not await can_read(
        call.member, channel_id
    ):
        raise BayeliffError("That message is not in a channel of this server that you can read.")
    try:
        return await channel.fetch_message(int(match["message"]))
    except discord.NotFound:
        elsewhere = "" if match["channel"] else ", or is in another channel (use its link)"
        raise BayeliffError(f"That message has been deleted{elsewhere}.") from None
    except discord.Forbidden:
        raise BayeliffError("I need View Channel and Read Message History there.") from None


def readable_text(call: Call, message: discord.Message) -> str:
    """It may be empty, as a picture's is. Without the intent, Discord empties every message."""
    text = text_of(message)
    if not (text or message.attachments or call.interaction.client.intents.message_content):
        raise BayeliffError(
            "I see no text in that message: the bot lacks the Message Content intent."
        )
    return text


async def judged(call: Call, message: discord.Message) -> Judgement:
    """As its channel's rules judge it now, whether or not the channel is scanned."""
    rules, text = Rules.of(call.settings, places(message.channel)), readable_text(call, message)
    judge, files = await judge_of(call), fingerprints(message)
    return judge.judge(text, rules.threshold, rules.ignored, author_of(message).id, files)


async def judge_of(call: Call) -> Judge:
    """The starter, on a server that is not set up."""
    server = call.app.servers.get(call.guild.id)
    return await call.app.judge(server) if server else Judge(call.app.starter)

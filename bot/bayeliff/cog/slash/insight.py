"""`/bayeliff retrain` and `words`: what a server's labels have taught."""

from collections.abc import Sequence

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read
from bayeliff.cog.interactions import Call, begin, command
from bayeliff.teaching import retraining
from bayeliff.teaching.words import TaughtWord, of_server, sources

WORDS_EACH_WAY = 15


@command(description="Count this server's labels again, and measure what they teach")
async def retrain(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "moderator")
    await call.reply("\n".join((await retraining.retrain(call.app, call.server)).lines()))


@command(description="The words that this server's labels have taught")
async def words(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "moderator")
    taught = await of_server(call.app, call.server, WORDS_EACH_WAY)
    abusive, fine = [await _readable(call, side) for side in taught]
    if not (abusive or fine):
        await call.reply("No label that you can read has moved a word yet.")
        return
    embed = discord.Embed(title="What this server has taught")
    for name, side in (("More suspect here", abusive), ("More harmless here", fine)):
        embed.add_field(
            name=name, value=display.field([_taught_line(word) for word in side]), inline=False
        )
    embed.set_footer(text="The strongest first. If one is wrong, label a message that shows it.")
    await call.reply(embed=embed)


def _taught_line(word: TaughtWord) -> str:
    text = display.literal(word.text, display.LONGEST_WORD)
    return f"**{text}**: {display.in_labels(word.abusive, word.fine)}"


async def learned_words(call: Call) -> list[str]:
    """Those that `words` shows the caller as more suspect, if they are flagged even alone."""
    abusive, _ = await of_server(call.app, call.server, WORDS_EACH_WAY)
    judge, threshold = await call.app.judge(call.server), call.settings.threshold(())
    texts = (word.text for word in await _readable(call, abusive))
    return [text for text in texts if judge.judge(text, threshold).flagged]


async def _readable(call: Call, taught: Sequence[TaughtWord]) -> list[TaughtWord]:
    """A taught word can be a name or a whole phrase, known only from a private channel."""
    origins = {word: await sources(call.app, call.server, word) for word in taught}
    channels = {channel for found in origins.values() for channel in found}
    readable = {channel for channel in channels if await can_read(call.member, channel)}
    return [word for word in taught if readable & origins[word]]

"""Commands that show what the model thinks and what it was taught."""

import discord
from discord import app_commands

from bayeliff.cog import display, messages
from bayeliff.cog.access import can_read, places
from bayeliff.cog.declaring import command
from bayeliff.cog.interactions import Call, begin
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.store import labels
from bayeliff.teaching import retraining

WORDS_EACH_WAY = 15


@command(description="Score a text or a message, and see why")
@app_commands.describe(text="Any text, or a message's link")
async def check(interaction: discord.Interaction, text: str) -> None:
    call = await begin(interaction, "moderator")
    channel: object = None
    if messages.is_reference(text):
        message = await messages.fetch(call, text)
        text, channel = messages.required_text(call, message), message.channel
    server = call.app.servers.get(call.guild.id)
    judge = await call.app.judge(server) if server else Judge(call.app.starter)
    threshold = call.settings.threshold(places(channel))
    await call.reply(embed=_working(text, judge.judge(text, threshold), threshold))


def _working(text: str, judgement: Judgement, threshold: float) -> discord.Embed:
    why = {
        "model": f"Flags above {threshold:.0%}.",
        "label": f"A moderator labelled this text {display.verdict(judgement.flagged)}.",
        "phrase": f"It holds the always-flag phrase: {display.one_line(judgement.phrase, 200)}",
    }
    embed = discord.Embed(
        title="Would be flagged" if judgement.flagged else "Would pass",
        description=display.literal(text, 1000),
        colour=discord.Colour.red() if judgement.flagged else discord.Colour.green(),
    )
    score = f"{display.percent(judgement.probability)}. {why[judgement.reason]}"
    embed.add_field(name="Score", value=score, inline=False)
    for abusive in (True, False):
        pushes = display.drivers(judgement.result, abusive=abusive)
        embed.add_field(name=f"Toward {display.verdict(abusive)}", value=pushes or "Nothing")
    return embed


@command(description="Rebuild the model from this server's labels, and measure it")
async def retrain(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "moderator")
    await call.reply("\n".join((await retraining.retrain(call.app, call.server)).lines()))


@command(description="The words that this server's labels have taught")
async def words(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "moderator")
    taught = await retraining.taught_words(call.app, call.server, WORDS_EACH_WAY)
    abusive, fine = [await _from_readable_channels(call, shifts) for shifts in taught]
    if not (abusive or fine):
        await call.reply("No label that you can read has moved a word yet.")
        return
    embed = discord.Embed(title="What this server has taught")
    embed.add_field(name="More abusive", value=display.weighed(abusive, "\n") or "Nothing")
    embed.add_field(name="More fine", value=display.weighed(fine, "\n") or "Nothing")
    embed.set_footer(text="Change in log-odds from the starter model")
    await call.reply(embed=embed)


async def learned_words(call: Call) -> list[str]:
    """The words that `words` shows the caller as more abusive."""
    abusive, _ = await retraining.taught_words(call.app, call.server, WORDS_EACH_WAY)
    return [word for word, _ in await _from_readable_channels(call, abusive)]


async def _from_readable_channels(call: Call, shifts: retraining.Shifts) -> retraining.Shifts:
    """A taught term can be a name or a whole phrase, known only from a private channel."""
    db, server_id = call.app.db.reader, call.guild.id
    sources = {term: await labels.channels_of(db, server_id, term) for term, _ in shifts}
    channels = {channel for found in sources.values() for channel in found}
    readable = {channel for channel in channels if await can_read(call.member, channel)}
    return [(term, shift) for term, shift in shifts if readable & sources[term]]

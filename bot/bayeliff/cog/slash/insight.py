"""Commands that show what the model thinks and what it was taught."""

from collections.abc import Sequence

import discord
from discord import app_commands

from bayeliff.cog import display, messages
from bayeliff.cog.access import can_read, places
from bayeliff.cog.declaring import command
from bayeliff.cog.interactions import Call, begin
from bayeliff.evaluation.validation import TaughtWord
from bayeliff.model.layer import Layer
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.rules import Rules
from bayeliff.teaching import retraining

WORDS_EACH_WAY = 15
PUSHES_EACH_WAY = 5
PHRASES_NAMED = 4
FIELD_LIMIT = 1024


@command(description="Score a text or a message, and see why")
@app_commands.describe(text="Any text, judged as in this channel, or a message's link")
async def check(interaction: discord.Interaction, text: str) -> None:
    call = await begin(interaction, "moderator")
    channel: object = interaction.channel
    if messages.is_reference(text):
        message = await messages.fetch(call, text)
        text, channel = messages.required_text(call, message), message.channel
    server = call.app.servers.get(call.guild.id)
    judge = await call.app.judge(server) if server else Judge(call.app.starter)
    rules = Rules.of(call.settings, places(channel))
    judgement = rules.judge(judge, text)
    level = call.settings.level(places(channel))
    setting = f"The channel's sensitivity is {level}: it flags above {rules.threshold:.0%}."
    await call.reply(embed=_working(judgement, setting, judge.layer))


def _working(judgement: Judgement, setting: str, layer: Layer | None) -> discord.Embed:
    embed = discord.Embed(
        title=_fate(judgement),
        description=display.literal(judgement.text, 1000),
        colour=discord.Colour.red() if judgement.flagged else discord.Colour.green(),
    )
    lines = [f"{display.percent(judgement.probability)}. {setting}", *_overrides(judgement)]
    embed.add_field(name="Score", value=_field(lines), inline=False)
    pushes = display.summed(judgement.result.evidence)
    for abusive in (True, False):
        chosen = [(word, push) for word, push in pushes if (push > 0) == abusive]
        lines = [_push(word, push, layer) for word, push in chosen[:PUSHES_EACH_WAY]]
        embed.add_field(name=f"Toward {display.verdict(abusive)}", value=_field(lines))
    return embed


def _fate(judgement: Judgement) -> str:
    if judgement.flagged:
        kind = judgement.named_kind
        return f"Would be flagged, as {display.kind(kind)}" if kind else "Would be flagged"
    return "Would make a distress card" if judgement.kind == "distress" else "Would pass"


def _overrides(judgement: Judgement) -> list[str]:
    """All that counted besides the score."""
    lines = []
    unwatched = judgement.labelled in judgement.ignored
    if judgement.reason == "label":
        verdict = display.verdict(judgement.flagged or unwatched)
        lines.append(f"A moderator labelled this text {verdict}.")
    if judgement.ignored:
        names = ", ".join(map(display.kind, sorted(judgement.ignored)))
        lines.append(f"The channel does not watch for: {names}.")
    phrases = dict.fromkeys((match.phrase.text, match.flag) for match in judgement.matches)
    for phrase, flag in list(phrases)[:PHRASES_NAMED]:
        rule = "always-flag phrase" if flag else "never-flag phrase, left out of the score"
        lines.append(f"It holds the {rule}: {display.one_line(phrase, 150)}")
    return lines


def _push(word: str, push: float, layer: Layer | None) -> str:
    line = display.weighed([(word, push)])
    if layer and any(count := layer.count("word", word)):
        return f"{line}, {_in_labels(count.abusive, count.fine)} here"
    return line


def _in_labels(abusive: int, fine: int) -> str:
    return f"in {abusive:,} abusive and {display.plural(fine, 'fine label')}"


def _field(lines: Sequence[str]) -> str:
    """As many whole lines as fit."""
    while len(text := "\n".join(lines).encode("utf-16-le", "replace")) > 2 * FIELD_LIMIT:
        lines = lines[:-1]
    return text.decode("utf-16-le") or "Nothing"


@command(description="Count this server's labels again, and measure what they teach")
async def retrain(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "moderator")
    await call.reply("\n".join((await retraining.retrain(call.app, call.server)).lines()))


@command(description="The words that this server's labels have taught")
async def words(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "moderator")
    taught = await retraining.taught_words(call.app, call.server, WORDS_EACH_WAY)
    abusive, fine = [await _readable(call, side) for side in taught]
    if not (abusive or fine):
        await call.reply("No label that you can read has moved a word yet.")
        return
    embed = discord.Embed(title="What this server has taught")
    for name, side in (("More suspect here", abusive), ("More harmless here", fine)):
        embed.add_field(
            name=name, value=_field([_taught_line(word) for word in side]), inline=False
        )
    embed.set_footer(text="The strongest first. If one is wrong, label a message that shows it.")
    await call.reply(embed=embed)


def _taught_line(word: TaughtWord) -> str:
    text = display.literal(word.text, display.LONGEST_WORD)
    return f"**{text}**: {_in_labels(word.abusive, word.fine)}"


async def learned_words(call: Call) -> list[str]:
    """The words that `words` shows the caller as more suspect."""
    abusive, _ = await retraining.taught_words(call.app, call.server, WORDS_EACH_WAY)
    return [word.text for word in await _readable(call, abusive)]


async def _readable(call: Call, taught: Sequence[TaughtWord]) -> list[TaughtWord]:
    """A taught word can be a name or a whole phrase, known only from a private channel."""
    sources = {word: await retraining.sources(call.app, call.server, word) for word in taught}
    channels = {channel for found in sources.values() for channel in found}
    readable = {channel for channel in channels if await can_read(call.member, channel)}
    return [word for word in taught if readable & sources[word]]

"""Looking into the model: `/bayeliff check`, `words` and `retrain`."""

import asyncio

import discord
from discord import app_commands

from bayeliff.cog import display, posts, teaching
from bayeliff.cog.access import can_read, places
from bayeliff.cog.interactions import Call, command
from bayeliff.model.layer import Layer
from bayeliff.scanning.judge import Judgement, is_of_files
from bayeliff.scanning.names import in_attachments_and_emoji
from bayeliff.scanning.rules import Rules
from bayeliff.store.labels import holding
from bayeliff.teaching import insight
from bayeliff.teaching.insight import TaughtWord

PUSHES_EACH_WAY = 5
PHRASES_NAMED = 4
WORDS_EACH_WAY = 15


@command("moderator", "Score a text or a message, and see why")
@app_commands.describe(text="Any text, judged as in this channel, or a message's link")
async def check(call: Call, text: str) -> None:
    judge, where = await teaching.judge_of(call), places(call.interaction.channel)
    if teaching.REFERENCE.fullmatch(text.strip()):
        message = await teaching.fetch_message(call, text)
        judgement, where = await teaching.judge_message(call, message), places(message.channel)
        if not judgement.kind and (post := posts.read(message)):
            named = in_attachments_and_emoji(post, judge, Rules.of(call.settings, where))
            judgement = named[0].judgement if named else judgement
    else:
        judgement = Rules.of(call.settings, where).judge(judge, text)
    level, threshold = call.settings.level(where), call.settings.threshold(where)
    setting = f"The channel's sensitivity is {level}: it flags above {threshold:.0%}."
    embed = _working(judgement, setting, judge.layer)
    if reason := _why_unscanned(call, where):
        embed.title, embed.colour = f"Would not be scanned: {reason}", discord.Colour.light_grey()
        embed.set_footer(text=f"If it were scanned: {_outcome(judgement).lower()}.")
    elif Rules.of(call.settings, where).trap:
        embed.title = "Would make a card: the channel is a trap for all but staff"
    await call.reply(embed=embed)


def _why_unscanned(call: Call, where: tuple[int | None, ...]) -> str | None:
    settings = call.settings
    if not settings.exempt_channel_ids.isdisjoint(where):
        return "the channel is exempt"
    return "scanning is paused" if settings.paused_until > call.app.now() else None


def _working(judgement: Judgement, setting: str, layer: Layer | None) -> discord.Embed:
    embed = discord.Embed(
        title=_outcome(judgement),
        description=display.literal(judgement.text, 1000),
        colour=discord.Colour.red() if judgement.flagged else discord.Colour.green(),
    )
    lines = [f"{display.percent(judgement.probability)}. {setting}", *_overrides(judgement)]
    embed.add_field(name="Score", value=display.field(lines), inline=False)
    pushes = display.summed(judgement.result.evidence)
    for abusive in (True, False):
        chosen = [(word, push) for word, push in pushes if (push > 0) == abusive]
        lines = [_push(word, push, layer) for word, push in chosen[:PUSHES_EACH_WAY]]
        embed.add_field(name=f"Toward {display.verdict(abusive)}", value=display.field(lines))
    return embed


def _outcome(judgement: Judgement) -> str:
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
        what = "file" if is_of_files(judgement.key) else "text"
        lines.append(f"A moderator labelled this {what} {verdict}.")
    if judgement.ignored:
        names = ", ".join(map(display.kind, sorted(judgement.ignored)))
        lines.append(f"The channel does not watch for: {names}.")
    phrases = dict.fromkeys((match.phrase.text, match.flag) for match in judgement.matches)
    for phrase, flag in list(phrases)[:PHRASES_NAMED]:
        rule = "always-flag phrase" if flag else "never-flag phrase, left out of the score"
        lines.append(f"It holds the {rule}: {display.one_line(phrase, 150)}")
    return lines


def _push(word: str, push: float, layer: Layer | None) -> str:
    line = f"{display.literal(word, display.LONGEST_WORD)} ({push:+.1f})"
    if layer and (count := layer.words.get(word)):
        return f"{line}, {display.in_labels(count.abusive, count.fine)} here"
    return line


@command("moderator", "Count this server's labels again, and measure what they teach")
async def retrain(call: Call) -> None:
    await call.reply("\n".join((await insight.retrain(call.app, call.server)).lines()))


@command("moderator", "The words that this server's labels have taught")
async def words(call: Call) -> None:
    abusive, fine = await _taught(call)
    if not (abusive or fine):
        await call.reply("No label that you can read has moved a word yet.")
        return
    embed = discord.Embed(title="What this server has taught")
    for name, side in (("More suspect here", abusive), ("More harmless here", fine)):
        display.add_fields(embed, {name: display.field([_taught_line(word) for word in side])})
    embed.set_footer(text="The strongest first. If one is wrong, label a message that shows it.")
    await call.reply(embed=embed)


def _taught_line(word: TaughtWord) -> str:
    text = display.literal(word.text, display.LONGEST_WORD)
    return f"**{text}**: {display.in_labels(word.abusive, word.fine)}"


async def learned_words(call: Call) -> list[str]:
    """Those that `words` shows the caller as more suspect, if they are flagged even alone."""
    judge, threshold = await call.app.judge(call.server), call.settings.threshold(())
    abusive, _ = await _taught(call)
    return [word.text for word in abusive if judge.judge(word.text, threshold).flagged]


async def _taught(call: Call) -> list[list[TaughtWord]]:
    """A taught word can be a name or a whole phrase, known only from a private channel."""
    app, server = call.app, call.server
    can_see: dict[int | None, bool] = {}

    async def is_readable(word: TaughtWord) -> bool:
        channels = {label.channel_id for label in await holding(call.db, server.id, word.words)}
        for channel in channels - can_see.keys():
            can_see[channel] = await can_read(call.member, channel)
        return any(map(can_see.get, channels))

    layer = await app.learner.layer(server)
    sides = await asyncio.to_thread(insight.taught_words, app.starter, layer, WORDS_EACH_WAY)
    return [[word for word in side if await is_readable(word)] for side in sides]

"""Starting and stopping a demonstration, and voting in one."""

import re
from functools import partial
from typing import Any, Self

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.access import can_read, missing_permissions
from bayeliff.cog.demonstration import LiveDemo, change, vote_button
from bayeliff.cog.interactions import Call, begin, command, explaining
from bayeliff.cog.teaching import TRAINING_RULE
from bayeliff.cog.views import Confirm, PrivateView
from bayeliff.errors import BayeliffError
from bayeliff.teaching.demonstration import Demonstration

USUAL_MINUTES = 10
MOST_MINUTES = 60


@command("admin", "Start or stop a live demonstration in one channel")
@app_commands.describe(
    minutes=f"How long it lasts (default: {USUAL_MINUTES})",
    channel="Where it takes place (default: here)",
)
async def demo(
    call: Call,
    minutes: app_commands.Range[int, 1, MOST_MINUTES] = USUAL_MINUTES,
    channel: discord.TextChannel | None = None,
) -> None:
    if live := call.context.listener.demos.in_server(call.guild.id):
        await _offer_to_stop(call, live)
        return
    channel = await _channel(call, channel)
    await call.reply(
        _explanation(call, channel, minutes), view=_ways_to_start(call, channel, minutes)
    )


async def _channel(call: Call, chosen: discord.TextChannel | None) -> discord.TextChannel:
    channel = chosen or call.interaction.channel
    if not isinstance(channel, discord.TextChannel) or not await can_read(call.member, channel.id):
        raise BayeliffError("Choose a text channel that you can read.")
    if missing := missing_permissions(channel)[0]:
        raise BayeliffError(f"I cannot answer in {channel.mention} without: {', '.join(missing)}.")
    return channel


def _explanation(call: Call, channel: discord.TextChannel, minutes: int) -> str:
    choice = (
        "**May the votes teach a throwaway model?**"
        if call.app.config.allow_learning
        else "**The bot's operator forbids learning,** so votes will only be counted."
    )
    return (
        f"For {display.plural(minutes, 'minute')} I will answer each message in {channel.mention} "
        "with its score and the working, and anyone may vote Abusive or Fine. "
        "Meanwhile **that channel is not moderated**: no cards, actions or statistics. "
        "Nothing is stored, and this server's own labels are not touched.\n\n"
        f"{choice} {TRAINING_RULE}"
    )


async def _offer_to_stop(call: Call, live: LiveDemo) -> None:
    async def stop(call: Call) -> str:
        await call.context.listener.demos.end(live)
        return f"The demonstration in {live.channel.mention} is over."

    view = Confirm(call, "Stop it", stop, declined="It goes on.")
    await call.reply(f"A demonstration is running in {live.channel.mention}.", view=view)


def _ways_to_start(call: Call, channel: discord.TextChannel, minutes: int) -> PrivateView:
    async def start(call: Call, *, learns: bool) -> str:
        live = LiveDemo(channel, Demonstration(call.app.starter, learns=learns))
        await call.context.listener.demos.start(live, minutes)
        return f"Started in {channel.mention}. Run this command again to stop it."

    view, primary = PrivateView(call), discord.ButtonStyle.primary
    if call.app.config.allow_learning:
        view.add_answer("Start, and learn from votes", partial(start, learns=True), primary)
    view.add_answer("Start without learning", partial(start, learns=False))
    return view


class Vote(
    discord.ui.DynamicItem[discord.ui.Button[Any]],
    template=r"bayeliff:vote:(?P<message>\d+):(?P<verdict>abusive|fine)",
):
    """Dynamic, so that a click after the end or a restart still gets an answer."""

    def __init__(self, message_id: int, *, abusive: bool) -> None:
        super().__init__(vote_button(message_id, abusive=abusive))
        self._message_id, self._abusive = message_id, abusive

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(int(match["message"]), abusive=match["verdict"] == "abusive")

    async def callback(self, interaction: discord.Interaction) -> None:
        async with explaining(interaction):
            call = await begin(interaction, "member")
            await call.reply(await self._cast(call))

    async def _cast(self, call: Call) -> str:
        live = call.context.listener.demos.in_server(call.guild.id)
        sample = live.demonstration.samples.get(self._message_id) if live else None
        if not (live and sample and call.interaction.message):
            raise BayeliffError("That demonstration is over.")
        await live.demonstration.vote(sample, call.member.id, abusive=self._abusive)
        live.revise(sample, call.interaction.message.id)
        moved = change(sample.first.probability, live.demonstration.score(sample).probability)
        effect = f"Score: {moved}." if live.demonstration.learns else "Learning is off."
        return f"You voted **{display.verdict(self._abusive)}**. {effect}"

"""A running demonstration: answering at a steady pace, taking votes, and ending."""

import asyncio
import io
import logging
from typing import Any

import discord

from bayeliff import charts
from bayeliff.cog import display
from bayeliff.cog.demonstration import embeds
from bayeliff.errors import BayeliffError
from bayeliff.scanning.post import Post
from bayeliff.teaching.demonstration import Demonstration, Sample

log = logging.getLogger(__name__)

# After each answer and edit: under Discord's five in five seconds, and slow enough to read.
PAUSE_SECONDS = 1.5
SUMMARY_ROWS = 5
CHART = "taught.png"


def vote_button(message_id: int, *, abusive: bool) -> discord.ui.Button[Any]:
    verdict = display.verdict(abusive)
    style = discord.ButtonStyle.danger if abusive else discord.ButtonStyle.success
    custom_id = f"bayeliff:vote:{message_id}:{verdict}"
    return discord.ui.Button(label=verdict.title(), style=style, custom_id=custom_id)


class LiveDemo:
    def __init__(self, channel: discord.TextChannel, demonstration: Demonstration) -> None:
        self.channel = channel
        self.demonstration = demonstration
        self.timer: asyncio.Task[None] | None = None
        self._outdated: dict[Sample, int] = {}  # With the id of its answer.
        self._poster: asyncio.Task[None] | None = None

    def receive(self, post: Post) -> None:
        if self.demonstration.classifier.key(post.text):  # It has words.
            self.demonstration.receive(post.id, post.text)
            self._start_posting()

    def revise(self, sample: Sample, answer_id: int) -> None:
        """However many vote meanwhile, the answer is edited once, in its turn."""
        self._outdated[sample] = answer_id
        self._start_posting()

    def stop(self) -> None:
        self.demonstration.waiting.clear()  # A vote still under way will start the posting again.
        for pending in (self.timer, self._poster):
            if pending and pending is not asyncio.current_task():
                pending.cancel()

    async def post_summary(self) -> None:
        summary = await self.demonstration.summary(SUMMARY_ROWS)
        embed, files = embeds.closing(self.demonstration, summary), []
        taught = self.demonstration.learns and summary.texts
        if taught and self.channel.permissions_for(self.channel.guild.me).attach_files:
            picture = await charts.render(*embeds.charts(summary))
            files.append(discord.File(io.BytesIO(picture), CHART))
            embed.set_image(url=f"attachment://{CHART}")
        await self.channel.send(embed=embed, files=files, allowed_mentions=display.NO_PINGS)

    def _start_posting(self) -> None:
        if self._poster is None or self._poster.done():
            self._poster = asyncio.create_task(self._keep_posting())

    async def _keep_posting(self) -> None:
        while self.demonstration.waiting or self._outdated:
            try:
                await self._post_next()
            except (discord.HTTPException, OSError) as error:
                log.warning("A demonstration could not answer: %s", error)
            await asyncio.sleep(PAUSE_SECONDS)

    async def _post_next(self) -> None:
        if self.demonstration.waiting:
            await self._answer(self.demonstration.next_sample())
        if sample := next(iter(self._outdated), None):
            answer = self.channel.get_partial_message(self._outdated.pop(sample))
            embed = embeds.working(self.demonstration, sample)
            await answer.edit(embed=embed, allowed_mentions=display.NO_PINGS)

    async def _answer(self, sample: Sample) -> None:
        view = discord.ui.View(timeout=None)
        for abusive in (True, False):
            view.add_item(vote_button(sample.message_id, abusive=abusive))
        view.stop()  # so that discord.py does not keep it: clicks are matched by their id
        asked = self.channel.get_partial_message(sample.message_id)
        await self.channel.send(
            embed=embeds.working(self.demonstration, sample),
            view=view,
            reference=asked.to_reference(fail_if_not_exists=False),
            nonce=f"demo{sample.message_id}",
            allowed_mentions=display.NO_PINGS,
        )


class LiveDemos:
    """The demonstrations running in this process: at most one a server."""

    def __init__(self) -> None:
        self.by_channel: dict[int, LiveDemo] = {}

    def in_server(self, guild_id: int) -> LiveDemo | None:
        return next((s for s in self.by_channel.values() if s.channel.guild.id == guild_id), None)

    async def start(self, live: LiveDemo, minutes: int) -> None:
        if self.in_server(live.channel.guild.id):
            raise BayeliffError("A demonstration is already running in this server.")
        self.by_channel[live.channel.id] = live
        live.timer = asyncio.create_task(self._end_after(live, minutes))
        welcome = embeds.welcome(live.demonstration, minutes)
        try:
            await live.channel.send(embed=welcome, allowed_mentions=display.NO_PINGS)
        except discord.HTTPException as error:
            self.by_channel.pop(live.channel.id, live).stop()
            raise BayeliffError(f"I could not post in {live.channel.mention}.") from error

    async def end(self, live: LiveDemo) -> None:
        if self.by_channel.get(live.channel.id) is not live:
            return
        self.by_channel.pop(live.channel.id).stop()
        try:
            await live.post_summary()
        except (discord.HTTPException, OSError, BayeliffError) as error:
            log.warning("A demonstration ended without its summary: %s", error)

    def close(self) -> None:
        while self.by_channel:
            self.by_channel.popitem()[1].stop()

    async def _end_after(self, live: LiveDemo, minutes: int) -> None:
        await asyncio.sleep(minutes * 60)
        await self.end(live)

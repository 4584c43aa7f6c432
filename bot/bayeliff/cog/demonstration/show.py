"""A running demonstration: answering at a steady pace, taking votes, and ending."""

import asyncio
import io
import logging
from datetime import timedelta
from typing import Any

import discord

from bayeliff import charts
from bayeliff.cog import display
from bayeliff.cog.demonstration import embeds
from bayeliff.cog.display import NO_PINGS
from bayeliff.errors import BayeliffError
from bayeliff.scanning.post import Post
from bayeliff.teaching.demonstration import Demonstration, Exhibit

log = logging.getLogger(__name__)

# One answer and one edit a beat: under Discord's five in five seconds, and slow enough to read.
BEAT_SECONDS = 1.5
FINALE_ROWS = 5
CHART = "taught.png"


def vote_button(message_id: int, *, abusive: bool) -> discord.ui.Button[Any]:
    verdict = display.verdict(abusive)
    style = discord.ButtonStyle.danger if abusive else discord.ButtonStyle.success
    custom_id = f"bayeliff:vote:{message_id}:{verdict}"
    return discord.ui.Button(label=verdict.title(), style=style, custom_id=custom_id)


class Show:
    def __init__(self, channel: discord.TextChannel, demonstration: Demonstration) -> None:
        self.channel = channel
        self.demonstration = demonstration
        self.timer: asyncio.TimerHandle | None = None
        self._outdated: dict[Exhibit, int] = {}  # With the id of its answer.
        self._speaker: asyncio.Task[None] | None = None

    def hear(self, post: Post) -> None:
        if self._has_words(post.text):
            self.demonstration.hear(post.id, post.text)
            self._wake()

    def revise(self, exhibit: Exhibit, answer_id: int) -> None:
        """However many vote meanwhile, the answer is edited once, at its beat."""
        self._outdated[exhibit] = answer_id
        self._wake()

    def silence(self) -> None:
        self.demonstration.waiting.clear()  # A vote still under way will wake the speaker again.
        for pending in (self.timer, self._speaker):
            if pending:
                pending.cancel()

    async def conclude(self) -> None:
        finale = await self.demonstration.finale(FINALE_ROWS)
        embed, files = embeds.summary(self.demonstration, finale), []
        taught = self.demonstration.learns and finale.texts
        if taught and self.channel.permissions_for(self.channel.guild.me).attach_files:
            picture = await charts.render(*embeds.charts(finale))
            files.append(discord.File(io.BytesIO(picture), CHART))
            embed.set_image(url=f"attachment://{CHART}")
        await self.channel.send(embed=embed, files=files, allowed_mentions=NO_PINGS)

    def _has_words(self, text: str) -> bool:
        return bool(self.demonstration.classifier.key(text))

    def _wake(self) -> None:
        if self._speaker is None or self._speaker.done():
            self._speaker = asyncio.create_task(self._speak())

    async def _speak(self) -> None:
        while self.demonstration.waiting or self._outdated:
            try:
                await self._beat()
            except (discord.HTTPException, OSError) as error:
                log.warning("A demonstration could not answer: %s", error)
            await asyncio.sleep(BEAT_SECONDS)

    async def _beat(self) -> None:
        if self.demonstration.waiting:
            await self._answer(self.demonstration.next_exhibit())
        if exhibit := next(iter(self._outdated), None):
            answer = self.channel.get_partial_message(self._outdated.pop(exhibit))
            embed = embeds.working(self.demonstration, exhibit)
            await answer.edit(embed=embed, allowed_mentions=NO_PINGS)

    async def _answer(self, exhibit: Exhibit) -> None:
        view = discord.ui.View(timeout=None)
        for abusive in (True, False):
            view.add_item(vote_button(exhibit.message_id, abusive=abusive))
        view.stop()  # so that discord.py does not keep it: clicks are matched by their id
        asked = self.channel.get_partial_message(exhibit.message_id)
        await self.channel.send(
            embed=embeds.working(self.demonstration, exhibit),
            view=view,
            reference=asked.to_reference(fail_if_not_exists=False),
            nonce=f"demo{exhibit.message_id}",
            allowed_mentions=NO_PINGS,
        )


class Shows:
    """The demonstrations running in this process: at most one a server."""

    def __init__(self) -> None:
        self.by_channel: dict[int, Show] = {}
        self._endings: set[asyncio.Task[None]] = set()

    def in_server(self, guild_id: int) -> Show | None:
        return next((s for s in self.by_channel.values() if s.channel.guild.id == guild_id), None)

    async def start(self, show: Show, minutes: int) -> None:
        if self.in_server(show.channel.guild.id):
            raise BayeliffError("A demonstration is already running in this server.")
        length = timedelta(minutes=minutes)
        self.by_channel[show.channel.id] = show
        show.timer = asyncio.get_running_loop().call_later(
            length.total_seconds(), self._time_is_up, show
        )
        welcome = embeds.welcome(show.demonstration, discord.utils.utcnow() + length)
        try:
            await show.channel.send(embed=welcome, allowed_mentions=NO_PINGS)
        except discord.HTTPException as error:
            self._drop(show)
            raise BayeliffError(f"I could not post in {show.channel.mention}.") from error

    async def end(self, show: Show) -> None:
        if self.by_channel.get(show.channel.id) is not show:
            return
        self._drop(show)
        try:
            await show.conclude()
        except (discord.HTTPException, OSError, BayeliffError) as error:
            log.warning("A demonstration ended without its summary: %s", error)

    def close(self) -> None:
        for show in list(self.by_channel.values()):
            self._drop(show)
        for ending in self._endings:
            ending.cancel()

    def _time_is_up(self, show: Show) -> None:
        ending = asyncio.create_task(self.end(show))
        self._endings.add(ending)
        ending.add_done_callback(self._endings.discard)

    def _drop(self, show: Show) -> None:
        self.by_channel.pop(show.channel.id, None)
        show.silence()

"""From Discord's events to findings. A harmless message must cost almost nothing here."""

import asyncio
import contextlib
import logging
from collections import Counter, deque
from collections.abc import Collection
from typing import Any

import discord

from bayeliff.cog.access import places
from bayeliff.cog.desk import capture
from bayeliff.cog.posts import text_of
from bayeliff.review.evidence import with_evidence
from bayeliff.review.filing import Deletion, Edit, Finding
from bayeliff.review.histogram import today
from bayeliff.review.intake import Intake
from bayeliff.scanning.fragments import LONGEST_FRAGMENT, Fragments, Joined
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.spot_checks import Sampler
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store.cards import Kind
from bayeliff.store.cases import Trait
from bayeliff.store.connection import StoreError

log = logging.getLogger(__name__)

# Pins and link previews arrive as edits too, with the time of the last real edit, if any.
FRESH_EDIT_SECONDS = 15 * 60
BACKLOG_AT_ONCE = 200

_DEFAULT, _REPLY = discord.MessageType.default, discord.MessageType.reply


class Scanner:
    def __init__(self, app: App, intake: Intake) -> None:
        # For each server, how many messages in a row came with no content of any kind.
        self.blank: Counter[int] = Counter()
        # For each server whose model is loading, the messages that came meanwhile.
        self.backlogs: dict[int, deque[discord.Message]] = {}
        self._sampler = Sampler()
        self._app = app
        self._intake = intake
        self._fragments = Fragments(app.starter.knows)

    def watching(self, guild: discord.Guild | None, channel: Any, author: Any) -> Server | None:
        """The server, if text from that channel and author is to be scanned."""
        server = self._app.servers.get(guild.id) if guild is not None else None
        if server is None:
            return None
        settings = server.settings
        review = settings.review_channel_id
        if review is None or review == channel.id:
            return None
        if type(channel) is discord.Thread and review == channel.parent_id:
            return None
        if settings.paused_until and settings.paused_until > self._app.now():
            return None
        exempt = settings.exempt_channel_ids
        if exempt and not exempt.isdisjoint(places(channel)):
            return None
        roles = settings.exempt_role_ids
        if roles and isinstance(author, discord.Member) and any(map(author.get_role, roles)):
            return None
        return server

    async def scan_in_turn(self, server: Server, message: discord.Message) -> None:
        """Load the model, then scan in order: split abuse makes sense in no other."""
        if (backlog := self.backlogs.get(server.id)) is not None:
            backlog.append(message)
            # Two out for each one in, or a flood could outrun the loop below for ever.
            self._scan_oldest(server, backlog, 2)
            return
        backlog = self.backlogs[server.id] = deque([message])
        try:
            while backlog:
                await self._judge(server)
                self._scan_oldest(server, backlog, BACKLOG_AT_ONCE)
                await asyncio.sleep(0)
        finally:
            del self.backlogs[server.id]

    def _scan_oldest(self, server: Server, backlog: deque[discord.Message], most: int) -> None:
        if server.judge is None:
            return
        for _ in range(min(len(backlog), most)):
            try:
                self.scan(server, server.judge, backlog.popleft())
            except Exception:  # the messages behind it must still be scanned
                log.exception("A message could not be scanned")

    async def _judge(self, server: Server) -> Judge:
        try:
            return await self._app.judge(server)
        except StoreError as error:
            # The revision matches no ledger's, so the next refresh replaces this judge.
            log.warning("Server %s is scanned by the starter model for now. %s", server.id, error)
            server.judge = Judge(self._app.starter, revision=-1)
            return server.judge

    def scan(self, server: Server, judge: Judge, message: discord.Message) -> None:
        text, channel, settings = message.content, message.channel, server.settings
        if not text or message.message_snapshots or message.poll is not None:
            text = text_of(message)
            if not text:
                self._note_blank(server, message)
                return
        if self.blank and not message.mentions:  # a mention of the bot is never blanked
            self.blank.pop(server.id, None)
        threshold = settings.threshold(places(channel) if settings.sensitivity_overrides else ())
        judgement = judge.judge(text, threshold)
        counted_in = channel.parent_id if type(channel) is discord.Thread else channel.id
        server.count(counted_in, judgement.result.probability)
        speaker = channel.id, message.author.name if message.webhook_id else message.author.id
        if judgement.flagged:
            self._fragments.runs.pop(speaker, None)
            self._submit(server, message, text, judgement)
        elif len(text) > LONGEST_FRAGMENT:
            self._fragments.runs.pop(speaker, None)
        elif joined := self._fragments.add(speaker, (message.id, text), judge, threshold):
            self._submit_joined(server, message, joined)
            return
        if settings.spot_checks and not judgement.flagged:
            self._spot_check(server, message, text, judgement, threshold)

    async def edited(self, message: discord.Message) -> None:
        if message.guild is None or message.edited_at is None or not is_chat(message):
            return
        text = text_of(message)
        if message.id in self._intake.watched:
            self._intake.submit(message.guild.id, Edit(message.id, self._app.key(text)))
        server = self.watching(message.guild, message.channel, message.author)
        if server and self._app.now() - message.edited_at.timestamp() < FRESH_EDIT_SECONDS:
            judgement = await self.judged(server, text, message.channel)
            if judgement.flagged:
                self._submit(server, message, text, judgement, traits=Trait.EDITED)

    def deleted(self, guild_id: int | None, message_ids: Collection[int]) -> None:
        watched = [each for each in message_ids if each in self._intake.watched]
        if guild_id and watched:
            self._intake.submit(guild_id, Deletion(watched))

    async def titled(self, thread: discord.Thread, traits: int = 0) -> None:
        server = self.watching(thread.guild, thread, None)
        if server is None or not (judged := await self.judged(server, thread.name, thread)).flagged:
            return
        owner = thread.owner
        with contextlib.suppress(discord.HTTPException):  # the title matters even without them
            owner = owner or await thread.guild.fetch_member(thread.owner_id)
        if self.watching(thread.guild, thread, owner) and not (owner and owner.bot):
            case = capture.from_title(server, thread, owner, self._app.now(), traits)
            self._intake.submit(server.id, Finding(with_evidence(case, judged), [thread.id]))

    async def judged(self, server: Server, text: str, channel: object) -> Judgement:
        judge = await self._judge(server)
        return judge.judge(text, server.settings.threshold(places(channel)))

    def tidy(self) -> None:
        self._fragments.forget_old(discord.utils.time_snowflake(discord.utils.utcnow()))
        self._sampler.begin_day(today(self._app))

    def _submit(
        self,
        server: Server,
        message: discord.Message,
        text: str,
        judgement: Judgement,
        kind: Kind = "flag",
        traits: int = 0,
    ) -> None:
        case = capture.from_message(server, message, text, self._app.now(), traits)
        self._intake.submit(server.id, Finding(with_evidence(case, judgement), [message.id], kind))

    def _submit_joined(self, server: Server, last: discord.Message, joined: Joined) -> None:
        case = capture.from_message(server, last, joined.text, self._app.now(), Trait.SPLIT)
        case = with_evidence(case._replace(message_id=joined.message_ids[0]), joined.judgement)
        self._intake.submit(server.id, Finding(case, joined.message_ids))

    def _spot_check(
        self, server: Server, message: discord.Message, text: str, judged: Judgement, limit: float
    ) -> None:
        if kind := self._sampler.pick(server.id, server.settings.spot_checks, judged, limit):
            self._submit(server, message, text, judged, kind)

    def _note_blank(self, server: Server, message: discord.Message) -> None:
        others = message.attachments, message.stickers, message.embeds, message.message_snapshots
        if not any(others):
            self.blank[server.id] += 1


def is_chat(message: discord.Message) -> bool:
    """Whether a person wrote it, directly or through a webhook: no bot and no system message."""
    if message.type is not _DEFAULT and message.type is not _REPLY:
        return False
    # A bot's answers to interactions also come by webhook, under the application's own id.
    return not message.author.bot or message.webhook_id not in (None, message.application_id)

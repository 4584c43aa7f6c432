"""Passing Discord's events to each server's scanner, and its hits to the intake."""

from collections.abc import Collection
from functools import partial

import discord
import msgspec

from bayeliff.cog import posts
from bayeliff.cog.access import places
from bayeliff.cog.listening import capture
from bayeliff.cog.listening.waiting import STOPGAP, Lookups, WaitingPosts, find_member
from bayeliff.errors import BayeliffError
from bayeliff.review.filing import Deletion, Edit
from bayeliff.review.intake import Intake
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.post import Hit, Post
from bayeliff.scanning.rules import Rules
from bayeliff.settings import Settings
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store.cases import Case, Trait

# Pins and link previews arrive as edits too, with the time of the last real edit, if any.
FRESH_EDIT_SECONDS = 15 * 60
LOADING_PATIENCE = 2.0
LOOKUP_PATIENCE = 1.0


class Listener:
    def __init__(self, app: App, intake: Intake) -> None:
        self.backlog = WaitingPosts(app)
        self.lookups = Lookups(app)
        self._app = app
        self._intake = intake

    def heard(self, message: discord.Message) -> None:
        guild = message.guild
        server = self._app.servers.get(guild.id) if guild is not None else None
        if server is None or (post := posts.read(message)) is None:
            return
        if (rules := self._rules(server, post)) is None:
            return
        server.scanner.originals.posts.append(post)
        if server.settings.exempt_role_ids and _is_exempt(message.author, server.settings):
            return
        judge = server.judge
        if judge is None or self.backlog.waiting:
            self.backlog.add(server, partial(self._scan, server, message, post, rules))
        else:
            self._scan(server, message, post, rules, judge)

    def edited(self, message: discord.Message, *, scan: bool) -> None:
        server = self._app.servers.get(message.guild.id) if message.guild else None
        if server is None or message.guild is None or (post := posts.read(message)) is None:
            return
        # An app's answer is filled in after a "thinking" message, which does not count as an edit.
        changed_at = message.edited_at or (message.interaction_metadata and message.created_at)
        if not changed_at:
            return
        if message.id in self._intake.watched and message.edited_at:
            self._intake.submit(server.id, Edit(message.id, self._app.key(post.text)))
        fresh = self._app.now() - changed_at.timestamp() < FRESH_EDIT_SECONDS
        if scan and fresh and not _is_exempt(message.author, server.settings):
            post.traits |= Trait.EDITED if message.edited_at else 0
            self._rescan(server, message.guild, post, message.channel, message)

    def deleted(self, guild_id: int | None, message_ids: Collection[int]) -> None:
        watched = [each for each in message_ids if each in self._intake.watched]
        if guild_id and watched:
            self._intake.submit(guild_id, Deletion(watched))

    def titled(self, thread: discord.Thread, traits: int = 0) -> None:
        if server := self._app.servers.get(thread.guild.id):
            traits |= Trait.TITLE
            post = Post(
                thread.id, places(thread), thread.id, thread.owner_id, "", thread.name, traits
            )
            self._rescan(server, thread.guild, post, thread, None)

    async def reported(
        self, server: Server, message: discord.Message
    ) -> tuple[Case, discord.Member | None]:
        """A reported message, whatever its score and whoever is exempt, and its author."""
        if message.guild is None or (post := posts.read(message)) is None:
            raise BayeliffError("Only members' messages can be reported, not a bot's or Discord's.")
        rules = Rules.of(server.settings, post.places)
        judgement = rules.judge(await self.backlog.judge(server), post.text)
        hit = Hit.of(post, judgement)._replace(source="report")
        found = capture.finding(server, hit, message.channel, message, self._app.now())
        member = (
            None if hit.traits & Trait.WEBHOOK else await find_member(message.guild, post.author_id)
        )
        return (capture.by_member(found, server.settings, member) if member else found), member

    def gather_copies(self, server: Server, message: discord.Message) -> int:
        """Put a message's recent copies on a card with it. Returns how many there are."""
        if not (message.guild and server.judge and (post := posts.read(message))):
            return 0
        rules = Rules.of(server.settings, post.places)
        hits = server.scanner.copies(post, server.judge, rules, _present_id())
        for hit in hits:
            self._submit(server, message.guild, hit, post.id, message.channel, message)
        return max(len(hits) - 1, 0)

    def retry(self) -> None:
        self.backlog.worker.retry()
        self.lookups.worker.retry()

    def forget_old(self) -> None:
        present_id, day = _present_id(), self._app.today()
        for server in self._app.servers.values():
            server.scanner.forget_old(present_id)
            server.scanner.sampler.begin_day(day)

    async def close(self) -> None:
        """Hand the intake everything that has been heard."""
        await self.backlog.close(LOADING_PATIENCE)
        await self.lookups.close(LOOKUP_PATIENCE)

    def _rules(self, server: Server, post: Post) -> Rules | None:
        """None if nothing is scanned there now."""
        settings = server.settings
        if settings.paused_until and settings.paused_until > self._app.now():
            return None
        rules = server.scanner.rules(settings, post.places)
        return rules if rules.scanned else None

    def _scan(
        self, server: Server, message: discord.Message, post: Post, rules: Rules, judge: Judge
    ) -> None:
        for hit in server.scanner.scan(post, judge, rules):
            assert message.guild is not None
            self._submit(server, message.guild, hit, post.id, message.channel, message)

    def _rescan(
        self,
        server: Server,
        guild: discord.Guild,
        post: Post,
        channel: object,
        message: discord.Message | None,
    ) -> None:
        def scan(rules: Rules, judge: Judge) -> None:
            for hit in server.scanner.rescan(post, judge, rules):
                self._submit(server, guild, hit, post.id, channel, message)

        if rules := self._rules(server, post):
            self.backlog.add(server, partial(scan, rules))

    def _submit(
        self,
        server: Server,
        guild: discord.Guild,
        hit: Hit,
        at_hand_id: int,
        channel: object,
        message: discord.Message | None,
    ) -> None:
        if hit.post.id != at_hand_id:
            channel, message = guild.get_channel_or_thread(hit.post.channel_id), None
        hit = self._attributed(server, hit)
        found = capture.finding(server, hit, channel, message, self._app.now())
        author = message.author if message else None
        if isinstance(author, discord.Member) or hit.traits & Trait.WEBHOOK:
            self._file(server, found, author if isinstance(author, discord.Member) else None)
        else:
            self.lookups.add(guild, hit.post.author_id, partial(self._file, server, found))

    def _attributed(self, server: Server, hit: Hit) -> Hit:
        """A proxy's repost is the member's. A guess, or a stopgap's judgement, punishes nobody."""
        if server.judge and server.judge.revision == STOPGAP:
            hit = hit._replace(traits=hit.traits | Trait.CARDS_ONLY)
        by_webhook = hit.traits & (Trait.WEBHOOK | Trait.NAME) == Trait.WEBHOOK
        if not (by_webhook and (original := server.scanner.originals.of(hit.post))):
            return hit
        guessed = 0 if original.id in self._intake.watched else Trait.CARDS_ONLY
        post = msgspec.structs.replace(
            hit.post, author_id=original.author_id, author_name=original.author_name
        )
        return hit._replace(post=post, traits=hit.traits ^ Trait.WEBHOOK | Trait.PROXIED | guessed)

    def _file(self, server: Server, found: Case, member: discord.Member | None) -> None:
        if member is None:
            self._intake.submit(server.id, found)
        elif not (member.bot or _is_exempt(member, server.settings)):
            self._intake.submit(server.id, capture.by_member(found, server.settings, member))


def _is_exempt(author: object, settings: Settings) -> bool:
    return isinstance(author, discord.Member) and any(
        map(author.get_role, settings.exempt_role_ids)
    )


def _present_id() -> int:
    return discord.utils.time_snowflake(discord.utils.utcnow())

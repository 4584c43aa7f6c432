"""Passing Discord's events to each server's scanner, and its hits to the intake."""

import asyncio
import time
from collections.abc import Awaitable, Iterable
from operator import itemgetter
from typing import TypeVar

import aiohttp
import discord
from msgspec.structs import replace

from bayeliff.cog import posts
from bayeliff.cog.access import places
from bayeliff.cog.demonstration import LiveDemos
from bayeliff.cog.listening.cases import case_of
from bayeliff.errors import BayeliffError
from bayeliff.review.filing import Deletion, Edit
from bayeliff.review.intake import Intake
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.memory import Cache
from bayeliff.scanning.post import SECOND, Hit, Post, id_at
from bayeliff.scanning.rules import Rules
from bayeliff.settings import Settings
from bayeliff.state.app import App, Server
from bayeliff.state.worker import Worker
from bayeliff.store.cases import Case, Line, Trait

# Pins and link previews arrive as edits too, with the time of the last real edit, if any.
FRESH_EDIT_SECONDS = 15 * 60
# An event waits only in its own task, for a model or for Discord, and for this long at most.
MODEL_TIMEOUT = 1.0
FETCH_TIMEOUT = 3.0
POSTS_AT_ONCE = 50
MEMBER_LIFETIME = 30 * 60 * SECOND
MOST_MEMBERS = 20_000

T = TypeVar("T")


class Listener:
    """The cog hands each `on_` method the event of that name."""

    def __init__(self, app: App, client: discord.Client, intake: Intake) -> None:
        self.loading = Worker(self._load_model, app.now)
        self.demos = LiveDemos()
        self._waiting: set[asyncio.Task[object]] = set()
        self._app = app
        self._client = client
        self._intake = intake
        self._starter = Judge(app.starter)
        self._wait_over: dict[int, asyncio.Event] = {}  # set when a model loads or is late
        # Without the members intent, only a member's own message says what roles they hold.
        self._members: Cache[tuple[int, int], tuple[discord.Member, int]]
        self._members = Cache(MOST_MEMBERS, MEMBER_LIFETIME, itemgetter(1))

    @property
    def busy(self) -> bool:
        return self.loading.busy or bool(self._waiting)

    async def load_models(self) -> None:
        """As many as a second allows, before posts come: a flood of them would slow the loading."""
        deadline = time.monotonic() + MODEL_TIMEOUT
        for server in list(self._app.servers.values()):
            if server.settings.review_channel_id and time.monotonic() < deadline:
                await self._wait_for_model(server)

    async def on_message(self, message: discord.Message) -> None:
        guild, author = message.guild, message.author
        if guild is None or (post := posts.read(message)) is None:
            return
        if demo := self.demos.by_channel.get(post.channel_id):
            demo.receive(post)
        server = self._app.servers.get(guild.id)
        if server is None or (rules := self._rules(server, post)) is None:
            return
        if isinstance(author, discord.Member):
            self._members.keep((server.id, author.id), (author, post.id))
            if server.settings.exempt_role_ids and _is_exempt(author, server.settings):
                server.scanner.recent.add(post)  # so that a repost by a proxy is exempt too
                return
        judge = server.judge
        if judge is None or self._waiting:  # It must not overtake earlier posts.
            judge = await self._judge(server)
        if hits := server.scanner.scan(post, judge, rules):
            await self._submit(server, guild, post, hits, message.channel)
        if server.scanner.conversations.events:
            for event in server.scanner.conversations.take_events():
                self._intake.submit(server.id, event)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        server = self._app.servers.get(message.guild.id) if message.guild else None
        if server is None or message.guild is None or (post := posts.read(message)) is None:
            return
        # An app's answer is filled in after a "thinking" message, which does not count as an edit.
        changed_at = message.edited_at or (message.interaction_metadata and message.created_at)
        if not changed_at:
            return
        if message.id in self._intake.with_cases and message.edited_at:
            self._intake.submit(server.id, Edit(message.id, self._app.key(post.text)))
        if self._app.now() - changed_at.timestamp() < FRESH_EDIT_SECONDS:
            post.traits |= Trait.EDITED if message.edited_at else 0
            if isinstance(message.author, discord.Member):
                self._remember(server, message.author)
            await self._rescan(server, message.guild, post, message.channel)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        if event.guild_id and event.message_id in self._intake.with_cases:
            self._intake.submit(event.guild_id, Deletion([event.message_id]))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        if event.guild_id and (watched := self._intake.with_cases.keys() & event.message_ids):
            self._intake.submit(event.guild_id, Deletion(list(watched)))

    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.name != after.name:
            await self.on_thread_create(after, Trait.EDITED)

    async def on_thread_create(self, thread: discord.Thread, traits: int = 0) -> None:
        if server := self._app.servers.get(thread.guild.id):
            post = Post(thread.id, places(thread), thread.id, thread.owner_id, "", thread.name)
            post.traits = traits | Trait.TITLE
            await self._rescan(server, thread.guild, post, thread)

    on_thread_join = on_thread_create  # how the renaming of an uncached thread arrives

    async def reported(
        self, server: Server, message: discord.Message
    ) -> tuple[Case, discord.Member | None]:
        """A reported message, whatever its score and whoever is exempt, and its author."""
        if message.guild is None or (post := posts.read(message)) is None:
            raise BayeliffError("Only members' messages can be reported, not a bot's or Discord's.")
        rules = Rules.of(server.settings, post.places)
        judgement = rules.judge_post(server.judge or await self._judge(server), post)
        answers = server.scanner.conversations.answers_to(post)
        hit = Hit.of(post, judgement)._replace(source="report", exchange=answers)
        author = await self._author(message.guild, post)
        return case_of(server, hit, message.channel, author, self._app.now()), author

    async def gather_copies(self, server: Server, message: discord.Message) -> int:
        """Put a message's recent copies on a card with it. Returns how many there are."""
        if not (message.guild and server.judge and (post := posts.read(message))):
            return 0
        rules = Rules.of(server.settings, post.places)
        hits = server.scanner.copies(post, server.judge, rules, id_at(self._app.now()))
        await self._submit(server, message.guild, post, hits, message.channel)
        return max(len(hits) - 1, 0)

    async def newcomers(
        self, server: Server, guild: discord.Guild, joined_from: float, joined_to: float
    ) -> list[Case]:
        """Cases without text for the latest messages of those who joined between these times."""
        nothing = Rules.of(server.settings).judge(self._starter, "")
        every = (post for own in server.scanner.newcomers.values() for post in own)
        said = [post for post in every if joined_from <= (post.joined_at or 0) <= joined_to]
        hits = [Hit.of(post, nothing)._replace(reason="wave") for post in said]
        return await self._cases(server, guild, hits)

    def forget_old(self) -> None:
        present_id, day = id_at(self._app.now()), self._app.today()
        for server in self._app.servers.values():
            server.scanner.forget_old(present_id)
            server.scanner.sampler.begin_day(day)
        self._members.forget_old(present_id)

    async def close(self) -> None:
        """Hand the intake every event that has arrived."""
        await asyncio.sleep(0)  # for events that were dispatched, and whose tasks have yet to run
        await self.loading.close(MODEL_TIMEOUT)
        for wait_over in self._wait_over.values():
            wait_over.set()
        if self._waiting:
            await asyncio.wait(self._waiting, timeout=2 * FETCH_TIMEOUT)

    def _rules(self, server: Server, post: Post) -> Rules | None:
        """None if nothing is scanned there now."""
        settings = server.settings
        if settings.paused_until and settings.paused_until > self._app.now():
            return None
        rules = server.scanner.rules(settings, post.places)
        return rules if rules.scanned and post.channel_id not in self.demos.by_channel else None

    async def _rescan(
        self, server: Server, guild: discord.Guild, post: Post, channel: object = None
    ) -> None:
        if (rules := self._rules(server, post)) is None:
            return
        if hits := server.scanner.rescan(post, server.judge or await self._judge(server), rules):
            await self._submit(server, guild, post, hits, channel)

    async def _judge(self, server: Server) -> Judge:
        """The server's own, or the starter while that is slow to load or cannot be read."""
        self._track_task()
        await self._wait_for_model(server)
        return server.judge or self._starter

    async def _wait_for_model(self, server: Server) -> None:
        """It always yields, so that events leave it in the order in which they came."""
        if server.judge is None and server.id not in self._wait_over and not self.loading.closed:
            self._wait_over[server.id] = asyncio.Event()
            self.loading.wake(server.id)
        wait_over = self._wait_over.get(server.id)
        await (wait_over.wait() if wait_over and not wait_over.is_set() else asyncio.sleep(0))

    async def _load_model(self, server_id: int) -> None:
        server, wait_over = self._app.servers.get(server_id), self._wait_over[server_id]
        timer = asyncio.get_running_loop().call_later(MODEL_TIMEOUT, wait_over.set)
        try:
            if server:
                await self._app.judge(server)
            starter_scanned = wait_over.is_set()
        finally:
            timer.cancel()
            wait_over.set()
        del self._wait_over[server_id]
        if server and starter_scanned and (guild := self._client.get_guild(server_id)):
            await self._scan_again(server, guild)

    async def _scan_again(self, server: Server, guild: discord.Guild) -> None:
        """For what only the server's own labels and phrases would have flagged."""
        server.scanner.names_read.clear()
        for number, post in enumerate(list(server.scanner.recent.posts)):
            if post.id not in self._intake.with_cases:
                await self._rescan(server, guild, post)
            await self._yield_at_times(number)

    async def _yield_at_times(self, done: int) -> None:
        """Let the event loop run now and then, during work on thousands of posts."""
        if done % POSTS_AT_ONCE == 0:
            self._track_task()
            await asyncio.sleep(0)

    def _track_task(self) -> None:
        """Make `close` wait for the event that is being handled."""
        if task := asyncio.current_task():
            self._waiting.add(task)
            task.add_done_callback(self._waiting.discard)

    def _remember(self, server: Server, member: discord.Member) -> None:
        self._members.keep((server.id, member.id), (member, id_at(self._app.now())))

    async def _fetch(self, request: Awaitable[T]) -> T | None:
        """None if it is gone or Discord cannot say: the case matters all the same."""
        self._track_task()
        try:
            return await asyncio.wait_for(request, FETCH_TIMEOUT)
        except (discord.HTTPException, aiohttp.ClientError, OSError):
            return None

    async def _with_text(self, line: Line) -> Line:
        channel = self._client.get_partial_messageable(line.channel_id)
        message = await self._fetch(channel.fetch_message(line.message_id))
        return line._replace(text=message.content) if message else line

    async def _submit(
        self, server: Server, guild: discord.Guild, post: Post, hits: list[Hit], channel: object
    ) -> None:
        """Fetch what the hits of this post lack, and hand their cases to the intake."""
        # A thread's title, or a post through an app, comes without its member.
        if post.traits & (Trait.TITLE | Trait.APP) and (member := await self._author(guild, post)):
            self._remember(server, member)
        # A pattern's older messages are remembered without their text.
        if missing := {line for hit in hits for line in hit.exchange if not line.text}:
            self._track_task()
            fetched = await asyncio.gather(*map(self._with_text, missing))
            found = dict(zip(missing, fetched, strict=True))
            hits = [hit._replace(exchange=[found.get(x, x) for x in hit.exchange]) for hit in hits]
        for case in await self._cases(server, guild, hits, channel):
            self._intake.submit(server.id, case)

    async def _author(self, guild: discord.Guild, post: Post) -> discord.Member | None:
        if post.traits & Trait.WEBHOOK:
            return None
        cached = guild.get_member(post.author_id)
        return cached or await self._fetch(guild.fetch_member(post.author_id))

    async def _cases(
        self, server: Server, guild: discord.Guild, hits: Iterable[Hit], channel: object = None
    ) -> list[Case]:
        """`channel` is the event's own, which may be a thread that is not cached."""
        cases = []
        for number, hit in enumerate((self._attributed(server, each) for each in hits), 1):
            await self._yield_at_times(number)
            author, _ = self._members.get((server.id, hit.post.author_id), (None, 0))
            if author and (author.bot or _is_exempt(author, server.settings)):
                continue
            at_hand = getattr(channel, "id", None) == hit.post.channel_id
            place = channel if at_hand else guild.get_channel_or_thread(hit.post.channel_id)
            case = case_of(server, hit, place, author, self._app.now())
            # Staff may post in a trap, and warn a member who objects. Their words still count.
            if hit.reason not in ("trap", "hounding") or not case.traits & Trait.STAFF:
                cases.append(case)
            elif hit.judgement.kind:
                cases.append(case._replace(reason=hit.judgement.reason))
        return cases

    def _attributed(self, server: Server, hit: Hit) -> Hit:
        """Credit a proxy's repost to the member. Unless the original was flagged, it is a guess."""
        by_webhook = hit.traits & Trait.WEBHOOK and not hit.traits & Trait.NAME
        if not (by_webhook and (original := server.scanner.recent.original_of(hit.post))):
            return hit
        guessed = 0 if original.id in self._intake.with_cases else Trait.CARDS_ONLY
        post = replace(hit.post, author_id=original.author_id, author_name=original.author_name)
        traits = (hit.traits & ~Trait.WEBHOOK) | Trait.PROXIED | guessed
        return hit._replace(post=post, traits=traits)


def _is_exempt(member: discord.Member, settings: Settings) -> bool:
    return any(map(member.get_role, settings.exempt_role_ids))

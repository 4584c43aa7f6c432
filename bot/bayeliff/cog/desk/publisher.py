"""Bringing the review channel up to date with the cards and notices in the database."""

import asyncio
import hashlib
from collections.abc import Awaitable
from http import HTTPStatus

import aiohttp
import discord

from bayeliff.cog.access import is_veiled, missing_permissions
from bayeliff.cog.desk import cards as drawing
from bayeliff.cog.desk.cards import link
from bayeliff.cog.desk.command_ids import command_id
from bayeliff.cog.display import NO_PINGS
from bayeliff.errors import BayeliffError
from bayeliff.review import outbox
from bayeliff.review import summary as summaries
from bayeliff.review.roster import made_at
from bayeliff.review.summary import Summary
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store.cards import Card

# A growing raid would otherwise spend the channel's whole rate limit on edits of one card.
RAID_PAUSE_SECONDS = 1.5
# The server's AutoMod, or Discord's link filter, refused the text.
BLOCKED = (200000, 240000)
HIDDEN_NAME = "name hidden"
# Discord limits edits of messages older than an hour, as when many cases expire at once.
TOO_MANY_OLD_EDITS = 30046
OLD_SECONDS = 3600
OLD_EDITS_PAUSE_SECONDS = 5 * 60
OLD_EDIT_PATIENCE = 1.0
# The database has moved to another bot, which cannot edit the first one's cards.
ANOTHER_ACCOUNTS_MESSAGE = 50005
NETWORK_ERRORS = (OSError, aiohttp.ClientError)


class OldEditsLimitedError(Exception):
    """Old cards must wait. That is no failure, or new ones would wait as well."""


def review_channel(guild: discord.Guild, server: Server) -> discord.TextChannel:
    """Checked before each request, since Discord blocks a bot that is refused too often."""
    review = guild.get_channel(server.settings.review_channel_id or 0)
    if not isinstance(review, discord.TextChannel):
        raise BayeliffError("The review channel is gone; run `/bayeliff-admin setup` again.")
    if missing := missing_permissions(review)[0]:
        raise BayeliffError(f"I lack {', '.join(missing)} in {review.mention}.")
    return review


class Publisher:
    def __init__(self, app: App, client: discord.Client) -> None:
        self._app = app
        self._client = client
        # Posted but not yet recorded. If the write fails, the retry must not post again.
        self._unrecorded: dict[int, Card] = {}
        self._unrecorded_notices: set[int] = set()
        self._old_edits_resume: dict[int, float] = {}

    async def publish(self, server_id: int) -> None:
        guild, server = self._client.get_guild(server_id), self._app.servers.get(server_id)
        if guild is None or guild.unavailable or server is None:
            return
        try:
            await self._publish_all(guild, server)
        except discord.HTTPException as error:
            problem = f"Discord answered {error.status} (code {error.code}) in the review channel."
            raise BayeliffError(problem) from error
        except NETWORK_ERRORS as error:
            raise BayeliffError("Discord could not be reached.") from error

    async def _publish_all(self, guild: discord.Guild, server: Server) -> None:
        while True:
            await self._post_notices(guild, server)
            card = await outbox.next_card(self._app, server.id)
            paused = self._app.now() < self._old_edits_resume.get(server.id, 0)
            if card is None or (paused and self._is_old(card)):
                return
            try:
                await self._publish_card(guild, server, card)
            except OldEditsLimitedError:
                self._old_edits_resume[server.id] = self._app.now() + OLD_EDITS_PAUSE_SECONDS

    def _is_old(self, card: Card) -> bool:
        return (
            bool(card.message_id) and self._app.now() - made_at(card.message_id or 0) > OLD_SECONDS
        )

    async def _post_notices(self, guild: discord.Guild, server: Server) -> None:
        for notice_id, text in await outbox.waiting_notices(self._app, server.id):
            if notice_id not in self._unrecorded_notices:
                review, nonce = review_channel(guild, server), _nonce(text, server.id, notice_id)
                await review.send(text, nonce=nonce, allowed_mentions=NO_PINGS)
                self._unrecorded_notices.add(notice_id)
            await outbox.notice_shown(self._app, notice_id)
            self._unrecorded_notices.remove(notice_id)

    async def _publish_card(self, guild: discord.Guild, server: Server, card: Card) -> None:
        summary = await summaries.load(self._app, card)
        if card.id not in self._unrecorded:
            self._unrecorded[card.id] = await self._show(guild, server, summary)
        changed_again = await outbox.card_shown(self._app, self._unrecorded[card.id])
        del self._unrecorded[card.id]
        if changed_again and summary.is_raid:
            await asyncio.sleep(RAID_PAUSE_SECONDS)

    async def _show(self, guild: discord.Guild, server: Server, summary: Summary) -> Card:
        """Returns the card as Discord now has it."""
        card = summary.card
        acted = (card.automatic or summary.actions) and summary.samples
        if card.message_id is None and card.state != "open" and not acted:
            return card  # decided or moved before it was posted: nobody needs it any more
        role_id = server.settings.ping_role_id
        role = guild.get_role(role_id or 0) if await self._pings(role_id, summary) else None
        try:
            card = await self._send(guild, server, summary, role, veil_all=False)
        except discord.HTTPException as error:
            if error.code not in BLOCKED:
                raise
            # A name can be what was refused, and one stuck card would hold up all the others.
            nameless = [case._replace(author_name=HIDDEN_NAME) for case in summary.samples]
            summary = summary._replace(samples=nameless)
            card = await self._send(guild, server, summary, role, veil_all=True)
        return card._replace(pinged_at=self._app.now()) if role else card

    async def _pings(self, role_id: int | None, summary: Summary) -> bool:
        return role_id is not None and await summaries.deserves_ping(self._app, summary)

    async def _send(
        self,
        guild: discord.Guild,
        server: Server,
        summary: Summary,
        role: discord.Role | None,
        *,
        veil_all: bool,
    ) -> Card:
        card = summary.card
        if card.message_id is not None:
            if await self._edit(guild, summary, veil_all=veil_all):
                if role:
                    await _ping_later(review_channel(guild, server), summary, role)
                return card
            if card.state != "open":
                return card
        review = review_channel(guild, server)
        embed, view = await self._draw(guild, summary, review.id, veil_all=veil_all)
        message = await review.send(
            role.mention if role else None,
            embed=embed,
            view=view,
            nonce=_nonce("card", server.id, card.id, card.created_at, card.message_id),
            allowed_mentions=_only(role),
        )
        return card._replace(channel_id=review.id, message_id=message.id)

    async def _edit(self, guild: discord.Guild, summary: Summary, *, veil_all: bool) -> bool:
        """False if the card's message is gone, another bot's, or in a lost review channel."""
        channel_id, message_id = summary.card.channel_id or 0, summary.card.message_id or 0
        channel = guild.get_channel(channel_id)
        if not isinstance(channel, discord.TextChannel):
            return False
        if missing_permissions(channel)[0]:
            review_channel(guild, self._app.servers[guild.id])  # raises if it is the present one
            return False
        embed, view = await self._draw(guild, summary, channel_id, veil_all=veil_all)
        try:
            message = channel.get_partial_message(message_id)
            edit = message.edit(embed=embed, view=view, allowed_mentions=NO_PINGS)
            await (self._giving_way(guild.id, edit) if self._is_old(summary.card) else edit)
        except discord.HTTPException as error:
            if error.status != HTTPStatus.NOT_FOUND and error.code != ANOTHER_ACCOUNTS_MESSAGE:
                raise
            return False
        return True

    async def _giving_way(self, server_id: int, edit: Awaitable[object]) -> None:
        """discord.py sleeps through the limit on old edits, which must hold up nothing new."""
        editing = asyncio.ensure_future(edit)
        try:
            while not (await asyncio.wait([editing], timeout=OLD_EDIT_PATIENCE))[0]:
                card = await outbox.next_card(self._app, server_id)
                if card and not self._is_old(card):
                    raise OldEditsLimitedError
                if await outbox.waiting_notices(self._app, server_id):
                    raise OldEditsLimitedError
            editing.result()
        except (discord.HTTPException, discord.RateLimited) as error:
            if isinstance(error, discord.HTTPException) and error.code != TOO_MANY_OLD_EDITS:
                raise
            raise OldEditsLimitedError from error
        finally:
            editing.cancel()

    async def _draw(
        self, guild: discord.Guild, summary: Summary, channel_id: int, *, veil_all: bool
    ) -> drawing.Drawing:
        hidden = [
            case for case in summary.samples if veil_all or is_veiled(guild, case, channel_id)
        ]
        command = await command_id(self._client) if summary.earlier else None
        return drawing.draw(self._app, summary, hidden, command)


async def _ping_later(review: discord.TextChannel, summary: Summary, role: discord.Role) -> None:
    """An edit pings nobody, so a card that grew into a raid needs a message of its own."""
    card = summary.card
    await review.send(
        f"{role.mention} {drawing.title(summary)}. "
        f"{link(card.server_id, card.channel_id, card.message_id)}",
        nonce=_nonce("ping", card.server_id, card.id, card.created_at),
        allowed_mentions=_only(role),
    )


def _only(role: discord.Role | None) -> discord.AllowedMentions:
    return NO_PINGS.merge(discord.AllowedMentions(roles=[role])) if role else NO_PINGS


def _nonce(*identity: object) -> str:
    """Discord drops a repeat of a nonce, so a retried request makes no second message."""
    return hashlib.blake2b(repr(identity).encode(), digest_size=12).hexdigest()

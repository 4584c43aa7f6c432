"""Bringing the review channel up to date with the cards and notices in the database."""

import asyncio
import contextlib
import hashlib
from http import HTTPStatus
from typing import Literal

import aiohttp
import discord

from bayeliff.cog.access import missing_permissions, must_hide_text
from bayeliff.cog.desk import drawing
from bayeliff.cog.display import NO_PINGS, link
from bayeliff.errors import BayeliffError
from bayeliff.review import summary as summaries
from bayeliff.review.summary import Summary
from bayeliff.scanning.post import id_at
from bayeliff.state.app import App, Server
from bayeliff.store import cards
from bayeliff.store.cards import Card
from bayeliff.store.cases import Case

# A growing raid would otherwise spend the channel's whole rate limit on edits of one card.
RAID_PAUSE_SECONDS = 1.5
# The server's AutoMod, or Discord's link filter, refused the text.
BLOCKED = (200000, 240000)
HIDDEN_NAME = "name hidden"
OLD_SECONDS = 3600
# The database has moved to another bot, which cannot edit the first one's cards.
ANOTHER_ACCOUNTS_MESSAGE = 50005

Age = Literal["new", "recent", "old"]


def review_channel(guild: discord.Guild, server: Server) -> discord.TextChannel:
    """Checked before each request, since Discord blocks a bot that is refused too often."""
    review = guild.get_channel(server.settings.review_channel_id or 0)
    if not isinstance(review, discord.TextChannel):
        raise BayeliffError("The review channel is gone; run `/bayeliff-admin setup` again.")
    if missing := missing_permissions(review)[0]:
        raise BayeliffError(f"I lack {', '.join(missing)} in {review.mention}.")
    return review


class Publisher:
    """For the cards of one age, so that none waits behind another's rate limit.

    Discord limits posts and edits apart, and edits of old messages far more strictly.
    """

    def __init__(self, app: App, client: discord.Client, age: Age) -> None:
        self._app = app
        self._client = client
        self._age = age
        # Posted but not yet recorded. If the write fails, the retry must not post again.
        self._unrecorded: dict[int, Card] = {}
        self._unrecorded_notices: set[int] = set()

    async def publish(self, server_id: int) -> None:
        guild, server = self._client.get_guild(server_id), self._app.servers.get(server_id)
        if guild is None or guild.unavailable or server is None:
            return
        try:
            if self._age == "new":
                await self._post_notices(guild, server)
            while card := await self._next_card(server_id):
                await self._publish_card(guild, server, card)
        except discord.HTTPException as error:
            problem = f"Discord answered {error.status} (code {error.code}) in the review channel."
            raise BayeliffError(problem) from error
        except (OSError, aiohttp.ClientError) as error:
            raise BayeliffError("Discord could not be reached.") from error

    async def _next_card(self, server_id: int) -> Card | None:
        """Edits wait for posts, since a card may link to a new one."""
        db = self._app.db.reader
        unposted = await cards.next_unposted(db, server_id)
        if self._age == "new":
            return unposted
        if unposted:
            return None
        old_id = id_at(self._app.now() - OLD_SECONDS)
        return await cards.next_stale(db, server_id, old_id, old=self._age == "old")

    async def _post_notices(self, guild: discord.Guild, server: Server) -> None:
        for notice_id, text in await cards.notices(self._app.db.reader, server.id):
            if notice_id not in self._unrecorded_notices:
                review, nonce = review_channel(guild, server), _nonce(text, server.id, notice_id)
                await review.send(text, nonce=nonce, allowed_mentions=NO_PINGS)
                self._unrecorded_notices.add(notice_id)
            async with self._app.db.write() as tx:
                await cards.delete_notice(tx, notice_id)
            self._unrecorded_notices.remove(notice_id)

    async def _publish_card(self, guild: discord.Guild, server: Server, card: Card) -> None:
        summary = await summaries.load(self._app, card)
        if card.id not in self._unrecorded:
            self._unrecorded[card.id] = await self._show(guild, server, summary)
        async with self._app.db.write() as tx:
            changed_again = await cards.mark_shown(tx, self._unrecorded[card.id])
        del self._unrecorded[card.id]
        if self._age == "new":
            self._app.on_change(server.id)  # for the edits that waited
        elif changed_again and summary.is_widespread:
            await asyncio.sleep(RAID_PAUSE_SECONDS)

    async def _show(self, guild: discord.Guild, server: Server, summary: Summary) -> Card:
        """Returns the card as Discord now has it."""
        card = summary.card
        acted = (card.automatic or summary.actions) and summary.samples
        if card.message_id is None and card.state != "open" and not acted:
            return card  # decided or moved before it was posted: nobody needs it any more
        role = guild.get_role(server.settings.ping_role_id or 0)
        role = role if role and await summaries.deserves_ping(self._app, summary) else None
        place = card.channel_id if card.state != "open" else None
        place = place or server.settings.review_channel_id
        hidden = [case for case in summary.samples if must_hide_text(guild, case, place)]
        try:
            card = await self._send(guild, server, summary, role, hidden)
        except discord.HTTPException as error:
            if error.code not in BLOCKED:
                raise
            # A name can be what was refused, and one stuck card would hold up all the others.
            hidden = [case._replace(author_name=HIDDEN_NAME) for case in summary.samples]
            card = await self._send(guild, server, summary._replace(samples=hidden), role, hidden)
        return card._replace(pinged_at=self._app.now()) if role else card

    async def _send(
        self,
        guild: discord.Guild,
        server: Server,
        summary: Summary,
        role: discord.Role | None,
        hidden: list[Case],
    ) -> Card:
        """An open card belongs in the review channel, and is posted again if it is not there."""
        card, view = summary.card, drawing.view_of(summary, guild)
        embed, posted = drawing.embed_of(summary, hidden), _message_of(guild, server, card)
        moving = card.state == "open" and card.channel_id != server.settings.review_channel_id
        if posted and not moving and await _edit(posted, embed, view):
            if role:
                await _ping_later(review_channel(guild, server), summary, role)
            return card
        if card.message_id and card.state != "open":
            return card
        review = review_channel(guild, server)
        if posted and moving:  # a copy left behind would keep its text after an erasure
            with contextlib.suppress(discord.NotFound, discord.Forbidden):
                await posted.delete()
        message = await review.send(
            role.mention if role else None,
            embed=embed,
            view=view,
            nonce=_nonce("card", server.id, card.id, card.created_at, card.message_id),
            allowed_mentions=_only(role),
        )
        return card._replace(channel_id=review.id, message_id=message.id)


async def _edit(
    posted: discord.PartialMessage, embed: discord.Embed, view: discord.ui.View
) -> bool:
    """False if the card's message is gone, or another bot's."""
    try:
        await posted.edit(embed=embed, view=view, allowed_mentions=NO_PINGS)
    except discord.HTTPException as error:
        if error.status != HTTPStatus.NOT_FOUND and error.code != ANOTHER_ACCOUNTS_MESSAGE:
            raise
        return False
    return True


def _message_of(guild: discord.Guild, server: Server, card: Card) -> discord.PartialMessage | None:
    """None if the card is not posted, or is in a former review channel that is out of reach."""
    channel = guild.get_channel(card.channel_id or 0)
    if not card.message_id or not isinstance(channel, discord.TextChannel):
        return None
    if missing_permissions(channel)[0]:
        review_channel(guild, server)  # raises if it is the present one
        return None
    return channel.get_partial_message(card.message_id)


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

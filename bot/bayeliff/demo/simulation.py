"""simcord in real time. No other module uses its private names, for whose sake it is pinned."""

import asyncio
import itertools
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import discord
from discord.utils import time_snowflake
from simcord import ChannelHandle, Env, GuildHandle, InteractionResult, MemberActor
from simcord._clock import Clock
from simcord.backend import Backend
from simcord.backend.models import AutoModRule, Message
from simcord.backend.serializers import message_payload
from simcord.http.router import RequestContext, route
from simcord.results import to_discord_message

from bayeliff.errors import BayeliffError

TIMEOUT_SECONDS = 30
POLL_SECONDS = 0.005
SERIALS = 1 << 22  # What a snowflake has room for below its milliseconds.

Json = dict[str, Any]

_serial = itertools.count()


class Upload(NamedTuple):
    name: str
    data: bytes
    width: int | None = None  # Of a picture, in pixels.
    height: int | None = None


async def until(check: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not check():
        if time.monotonic() > deadline:
            raise BayeliffError(f"The bot did not respond within {TIMEOUT_SECONDS} seconds.")
        await asyncio.sleep(POLL_SECONDS)


@route("PUT", "/guilds/{guild_id}/incident-actions")
def _pause_invites(request: RequestContext) -> Json:
    """simcord lacks this route."""
    return request.body()


class _WallClock(Clock):
    def now(self) -> datetime:
        return datetime.now(UTC) + timedelta(seconds=self.elapsed)


class _Backend(Backend):
    """Tells of every change to a message, since private ones raise no event."""

    def __init__(self, changed: Callable[[Message], None]) -> None:
        super().__init__(clock=_WallClock())
        self._changed = changed
        # These logs would grow with every row of a replay.
        vars(self).update(transcript=deque(maxlen=0), http_requests=deque(maxlen=1))

    def snowflake(self) -> int:
        """Without simcord's record of every id."""
        return time_snowflake(self.clock.now()) + next(_serial) % SERIALS

    def commit_message(self, message: Message, *, broadcast: bool = True) -> Message:
        super().commit_message(message, broadcast=broadcast)
        if message.id not in self.messages[message.channel_id]:
            raise BayeliffError("AutoMod blocked that message.")
        self._changed(message)
        return message

    def edit_message(self, channel_id: int, message_id: int, fields: Json) -> Message:
        self._changed(message := super().edit_message(channel_id, message_id, fields))
        return message

    def delete_message(self, channel_id: int, message_id: int) -> None:
        message = self.get_message(channel_id, message_id)
        super().delete_message(channel_id, message_id)
        self._changed(message)

    def bulk_delete_messages(self, channel_id: int, message_ids: Iterable[int]) -> list[int]:
        present = [each for each in message_ids if each in self.messages[channel_id]]
        for message_id in present:
            self.delete_message(channel_id, message_id)
        return present

    def apply_ban(self, guild_id: int, user_id: int, reason: str | None) -> None:
        """Also deletes their latest messages if the request asks, which simcord ignores."""
        super().apply_ban(guild_id, user_id, reason)
        request = self.http_requests[-1]
        seconds = (request.json or request.params).get("delete_message_seconds", 0)
        since = time_snowflake(self.clock.now() - timedelta(seconds=seconds), high=True)
        for channel_id, stored in self.messages.items():
            own = [key for key, each in stored.items() if each.author_id == user_id and key > since]
            self.bulk_delete_messages(channel_id, own)

    def _auto_mod_match(self, rule: AutoModRule, content: str) -> str | None:
        """simcord's ignores allow lists, and would contradict what the bot says it has blocked."""
        return matching_keyword(rule.trigger_metadata, content)


class Simulation(Env):
    """An `Env` in which people act at the same time, and the bot's timers run by themselves."""

    # simcord takes over the timers of whatever runs in this scope. The other leaves them alone.
    _bot_scope = Env.time_context

    def __init__(self, bot: discord.Client) -> None:
        super().__init__(bot)
        self.watchers: list[Callable[[Json], None]] = []
        self.backend = _Backend(self._notify)
        self.backend.bot_user.name = "Bayeliff"

    def _begin_operation(self, label: str) -> None:
        """Operations may overlap, since none of them waits for the whole bot."""

    async def _settle_internal(self, *, dispatch: str | None = None, **_: Any) -> None:
        """Waits only for the answer to the interaction that was just sent, if one was."""
        if dispatch == "INTERACTION_CREATE":
            result = InteractionResult(self, next(reversed(self.backend.interactions.values())))
            asked = self.now()
            await until(lambda: _is_answered(result, asked))

    def join(self, server: GuildHandle, name: str, days: float = 0) -> MemberActor:
        """The account was made, and joined, this many days ago."""
        self.backend.clock.elapsed = -timedelta(days).total_seconds()
        member = server.add_member(self.create_user(name))
        self.backend.clock.elapsed = 0
        return member

    def say(
        self,
        member: MemberActor,
        channel: ChannelHandle,
        text: str,
        reply_to: discord.Message | None = None,
        uploads: Sequence[Upload] = (),
    ) -> discord.Message:
        """In place of `member.send`, which gives a picture no size."""
        files = self.backend.store_attachments(channel.id, [upload[:2] for upload in uploads])
        for file, upload in zip(files, uploads, strict=True):
            file.update(width=upload.width, height=upload.height)
        reference = {"message_id": reply_to.id} if reply_to else None
        message = self.backend.create_message(
            channel.id, member.id, text, attachments=files, reference=reference
        )
        return to_discord_message(self, message)

    def say_and_forget(self, name: str, channel: ChannelHandle, text: str) -> None:
        """A new member's only message. Neither is kept, so that a replay's memory stays level."""
        backend, server = self.backend, self.backend.get_guild(self.guild.id)
        author = backend.add_member(server.id, backend.make_user(name).id).user_id
        message = Message(backend.snowflake(), channel.id, author, text, backend.now_iso())
        backend.announce_message_create(message)
        del backend.users[author], server.members[author]

    def message(self, message_id: int) -> discord.Message:
        for stored in self.backend.messages.values():
            if message_id in stored:
                return to_discord_message(self, stored[message_id])
        raise BayeliffError("That message is gone.")

    def public_messages(self) -> list[Json]:
        stored = (each for channel in self.backend.messages.values() for each in channel.values())
        return [self._payload(message) for message in stored if not message.is_ephemeral]

    def _notify(self, message: Message) -> None:
        for watcher in self.watchers:
            watcher(self._payload(message))

    def _payload(self, message: Message) -> Json:
        deleted = message.id not in self.backend.messages[message.channel_id]
        return {**message_payload(self.backend, message), "deleted": deleted}


def _is_answered(result: InteractionResult, asked: datetime) -> bool:
    """After a deferral, the answer is another message or an edit of the one that was clicked."""
    if not result.deferred or result.followups or result.response is None:
        return result.acknowledged
    return (result.response.message.edited_at or asked) > asked


def matching_keyword(metadata: Mapping[str, Sequence[str]], text: str) -> str | None:
    """As Discord documents AutoMod's matching. Regular expressions are not applied."""
    for allowed in metadata.get("allow_list", ()):
        text = _pattern(allowed).sub(" ", text)
    keywords = metadata.get("keyword_filter", ())
    return next((keyword for keyword in keywords if _pattern(keyword).search(text)), None)


def _pattern(keyword: str) -> re.Pattern[str]:
    before, after = (r"\S*" if edge == "*" else "" for edge in (keyword[0], keyword[-1]))
    return re.compile(
        rf"(?<!\S){before}{re.escape(keyword.strip('*'))}{after}(?!\S)", re.IGNORECASE
    )

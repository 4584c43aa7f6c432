"""What exists on the stand-in, from servers to messages, and the JSON that Discord sends for it."""

from __future__ import annotations

import itertools
import mimetypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from discord import ChannelType, InteractionType, MessageFlags, MessageType, Permissions
from discord.utils import snowflake_time, time_snowflake, utcnow

Json = dict[str, Any]

EVERYONE = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    embed_links=True,
    attach_files=True,
    use_application_commands=True,
)
MODERATOR = Permissions(manage_messages=True, moderate_members=True, ban_members=True)
TIME_SHIFT = 22  # A snowflake is milliseconds above this many bits of serial number.
BOT_ID = 1_200_000_000_000_000_001
APP_ID = BOT_ID + 2
OBFUSCATED = 1 << 17  # The flag on a channel that is hidden from the bot.

_serial = itertools.count()


def new_id(days_ago: float = 0) -> int:
    return time_snowflake(utcnow() - timedelta(days_ago)) + next(_serial) % (1 << TIME_SHIFT)


def user_payload(user_id: int = BOT_ID, name: str = "Bayeliff") -> Json:
    return {
        "id": str(user_id),
        "username": name,
        "discriminator": "0",
        "avatar": None,
        "bot": user_id == BOT_ID,
    }


@dataclass(eq=False)
class Role:
    name: str
    permissions: Permissions
    position: int
    id: int = field(default_factory=new_id)

    def payload(self) -> Json:
        return {
            "id": str(self.id),
            "name": self.name,
            "permissions": str(self.permissions.value),
            "position": self.position,
        }


@dataclass(eq=False)
class Member:
    server: Guild = field(repr=False)
    name: str
    roles: list[Role] = field(default_factory=list)
    id: int = field(default_factory=new_id)
    timed_out_until: str | None = None
    joined_at: datetime | None = None  # By default, when the account was made.

    @property
    def banned(self) -> bool:
        return self in self.server.banned

    @property
    def timed_out(self) -> bool:
        until = self.timed_out_until
        return until is not None and datetime.fromisoformat(until) > utcnow()

    def permissions(self, channel: Channel | None = None) -> Permissions:
        granted = Permissions(self.server.everyone.permissions.value)
        for role in self.roles:
            granted |= role.permissions
        if granted.administrator or self is self.server.owner:
            return Permissions.all()
        if channel and channel.readers and not set(self.roles) & set(channel.readers):
            return Permissions.none()
        return granted

    def membership(self) -> Json:
        return {
            "roles": [str(role.id) for role in self.roles],
            "joined_at": (self.joined_at or snowflake_time(self.id)).isoformat(),
            "communication_disabled_until": self.timed_out_until,
            "flags": 0,
        }

    def payload(self) -> Json:
        return self.membership() | {"user": user_payload(self.id, self.name)}


@dataclass(eq=False)
class Channel:
    server: Guild = field(repr=False)
    name: str
    readers: tuple[Role, ...] = ()  # The only roles that see it; empty for a public channel.
    id: int = field(default_factory=new_id)
    stored: dict[int, Message] = field(default_factory=dict, repr=False)

    @property
    def messages(self) -> list[Message]:
        """What everybody in the channel sees, oldest first."""
        return [message for message in self.stored.values() if message.only_for is None]

    @property
    def hidden(self) -> bool:
        """From the bot, which then gets neither its messages, its name nor who can read it."""
        return not self.server.bot.permissions(self).view_channel

    def payload(self) -> Json:
        view = str(Permissions.view_channel.flag)
        allowed = [{"id": str(r.id), "type": 0, "allow": view, "deny": "0"} for r in self.readers]
        denied = {"id": str(self.server.id), "type": 0, "allow": "0", "deny": view}
        payload = {
            "id": str(self.id),
            "guild_id": str(self.server.id),
            "type": ChannelType.text.value,
            "name": self.name,
            "position": self.server.channels.index(self),
            "permission_overwrites": [*allowed, denied] if allowed else [],
        }
        obfuscated = {"name": "hidden", "flags": OBFUSCATED, "permission_overwrites": [denied]}
        return payload | obfuscated if self.hidden else payload


class Guild:
    """A new server has an owner, a moderator role and the bot, whose role ranks highest."""

    def __init__(self, name: str, server_id: int) -> None:
        self.name = name
        self.id = server_id
        self.everyone = Role("@everyone", Permissions(EVERYONE.value), 0, server_id)
        self.moderators = Role("Moderators", Permissions(MODERATOR.value), 1)
        self.bot_role = Role("Bayeliff", Permissions(MODERATOR.value, manage_threads=True), 2)
        self.roles = [self.everyone, self.moderators, self.bot_role]
        self.channels: list[Channel] = []
        self.banned: set[Member] = set()
        self.rules: dict[int, Json] = {}  # AutoMod's
        self.bot = Member(self, "Bayeliff", [self.bot_role], BOT_ID)
        self.members = {BOT_ID: self.bot}
        self.owner = self.add_member("owner")

    def add_member(self, name: str, *roles: Role, days: float = 0) -> Member:
        """The account was made, and joined, this many days ago."""
        member = Member(self, name, list(roles), new_id(days))
        self.members[member.id] = member
        return member

    def add_channel(self, name: str, *, private: bool = False) -> Channel:
        """Add a text channel before the bot connects. A private one is for moderators."""
        channel = Channel(self, name, (self.moderators, self.bot_role) if private else ())
        self.channels.append(channel)
        return channel

    def payload(self) -> Json:
        """Without the members intent, Discord lists no member but the bot."""
        return {
            "id": str(self.id),
            "name": self.name,
            "owner_id": str(self.owner.id),
            "unavailable": False,
            "member_count": len(self.members),
            "roles": [role.payload() for role in self.roles],
            "channels": [channel.payload() for channel in self.channels],
            "members": [self.bot.payload()],
        }


@dataclass(eq=False)
class Attachment:
    filename: str
    data: bytes = field(repr=False)
    id: int = field(default_factory=new_id)

    def payload(self, base: str) -> Json:
        url = f"{base}/attachments/{self.id}"
        return {
            "id": str(self.id),
            "filename": self.filename,
            "content_type": mimetypes.guess_type(self.filename)[0],
            "size": len(self.data),
            "url": url,
            "proxy_url": url,
        }


@dataclass(eq=False)
class Message:
    channel: Channel
    author: Member
    content: str = ""
    embeds: list[Json] = field(default_factory=list)
    components: list[Json] = field(default_factory=list)
    uploads: list[Attachment] = field(default_factory=list)
    flags: int = 0
    reply_to: Message | None = field(default=None, repr=False)  # Of the bot's; not sent back.
    only_for: Member | None = None  # Set on an ephemeral answer.
    edited_at: str | None = None
    id: int = field(default_factory=new_id)

    @property
    def link(self) -> str:
        return f"https://discord.com/channels/{self.channel.server.id}/{self.channel.id}/{self.id}"

    @property
    def deleted(self) -> bool:
        return self.id not in self.channel.stored

    @property
    def loading(self) -> bool:
        return bool(self.flags & MessageFlags.loading.flag)

    @property
    def text(self) -> str:
        """The content and every line of the embeds."""
        lines = [self.content, *(line for embed in self.embeds for line in embed_lines(embed))]
        return "\n".join(filter(None, lines))

    @property
    def controls(self) -> dict[str, Json]:
        """Buttons by label and selects by placeholder."""
        return {
            control.get("label") or control.get("placeholder", ""): control
            for row in self.components
            for control in row["components"]
        }

    def location(self) -> Json:
        return {"channel_id": str(self.channel.id), "guild_id": str(self.channel.server.id)}

    def payload(self, base: str) -> Json:
        """`base` is the address from which attachments are fetched."""
        return self.location() | {
            "id": str(self.id),
            "type": MessageType.default.value,
            "author": user_payload(self.author.id, self.author.name),
            "member": self.author.membership(),
            "content": self.content,
            "timestamp": snowflake_time(self.id).isoformat(),
            "edited_timestamp": self.edited_at,
            "embeds": self.embeds,
            "components": self.components,
            "attachments": [upload.payload(base) for upload in self.uploads],
            "flags": self.flags,
            "mentions": [],
            "mention_roles": [],
        }


@dataclass(eq=False)
class AppMessage(Message):
    """Posted through a user-installed app, which is then its author."""

    app: str = "An app"

    def payload(self, base: str) -> Json:
        payload = super().payload(base)
        del payload["member"]
        return payload | {
            "type": MessageType.chat_input_command.value,
            "author": user_payload(APP_ID, self.app) | {"bot": True},
            "webhook_id": str(APP_ID),
            "application_id": str(APP_ID),
            "interaction_metadata": {
                "id": str(self.id),
                "type": InteractionType.application_command.value,
                "user": user_payload(self.author.id, self.author.name),
                "authorizing_integration_owners": {"1": str(self.author.id)},
            },
        }


def embed_lines(embed: Json) -> Iterator[str]:
    yield embed.get("author", {}).get("name", "")
    yield embed.get("title", "")
    yield embed.get("description", "")
    for item in embed.get("fields", ()):
        yield item["name"]
        yield item["value"]
    yield embed.get("footer", {}).get("text", "")

"""The stand-in's objects as the JSON that Discord sends."""

from discord import ApplicationFlags, ChannelType, InteractionType, MessageType, Permissions
from discord.utils import snowflake_time

from bayeliff.demo.standin.world import (
    BOT_ID,
    Attachment,
    Channel,
    Guild,
    Json,
    Member,
    Message,
    Role,
)

VIEW = str(Permissions.view_channel.flag)
OBFUSCATED = 1 << 17
APP_ID = BOT_ID + 2


def user(user_id: int = BOT_ID, name: str = "Bayeliff") -> Json:
    return {
        "id": str(user_id),
        "username": name,
        "discriminator": "0",
        "avatar": None,
        "bot": user_id == BOT_ID,
    }


def application(*, message_content: bool) -> Json:
    return user() | {
        "name": "Bayeliff",
        "description": "",
        "icon": None,
        "bot_public": False,
        "bot_require_code_grant": False,
        "owner": user(BOT_ID + 1, "operator"),
        "verify_key": "",
        "flags": ApplicationFlags(gateway_message_content_limited=message_content).value,
    }


def membership(item: Member) -> Json:
    return {
        "roles": [str(role.id) for role in item.roles],
        "joined_at": (item.joined_at or snowflake_time(item.id)).isoformat(),
        "communication_disabled_until": item.timed_out_until,
        "flags": 0,
    }


def member(item: Member) -> Json:
    return membership(item) | {"user": user(item.id, item.name)}


def role(item: Role) -> Json:
    return {
        "id": str(item.id),
        "name": item.name,
        "permissions": str(item.permissions.value),
        "position": item.position,
    }


def channel(item: Channel) -> Json:
    overwrites = [{"id": str(r.id), "type": 0, "allow": VIEW, "deny": "0"} for r in item.readers]
    shut = {"id": str(item.server.id), "type": 0, "allow": "0", "deny": VIEW}
    if overwrites:
        overwrites.append(shut)
    obfuscated = {"name": "hidden", "flags": OBFUSCATED, "permission_overwrites": [shut]}
    return {
        "id": str(item.id),
        "guild_id": str(item.server.id),
        "type": ChannelType.text.value,
        "name": item.name,
        "position": item.server.channels.index(item),
        "permission_overwrites": overwrites,
    } | (obfuscated if item.hidden else {})


def server(item: Guild) -> Json:
    """Without the members intent, Discord lists no member but the bot."""
    return {
        "id": str(item.id),
        "name": item.name,
        "owner_id": str(item.owner.id),
        "unavailable": False,
        "member_count": len(item.members),
        "roles": [role(each) for each in item.roles],
        "channels": [channel(each) for each in item.channels],
        "members": [member(item.bot)],
    }


def upload(item: Attachment, base: str) -> Json:
    url = f"{base}/attachments/{item.id}"
    return {
        "id": str(item.id),
        "filename": item.filename,
        "size": len(item.data),
        "url": url,
        "proxy_url": url,
    }


def location(item: Message) -> Json:
    return {"channel_id": str(item.channel.id), "guild_id": str(item.channel.server.id)}


def message(item: Message, base: str, *, with_reply: bool = True) -> Json:
    payload = location(item) | {
        "id": str(item.id),
        "type": (MessageType.reply if item.reply_to else MessageType.default).value,
        "author": user(item.author.id, item.author.name),
        "member": membership(item.author),
        "content": item.content,
        "timestamp": snowflake_time(item.id).isoformat(),
        "edited_timestamp": item.edited_at,
        "embeds": item.embeds,
        "components": item.components,
        "attachments": [upload(each, base) for each in item.uploads],
        "flags": item.flags,
        "mentions": [],
        "mention_roles": [],
    }
    if item.app:
        del payload["member"]
        payload |= _through_app(item, item.app)
    if (parent := item.reply_to) and with_reply:
        payload["message_reference"] = location(parent) | {"message_id": str(parent.id)}
        payload["referenced_message"] = (
            None if parent.deleted else message(parent, base, with_reply=False)
        )
    return payload


def _through_app(item: Message, name: str) -> Json:
    """The app is the author, and the member is only in the metadata."""
    return {
        "type": MessageType.chat_input_command.value,
        "author": user(APP_ID, name) | {"bot": True},
        "webhook_id": str(APP_ID),
        "application_id": str(APP_ID),
        "interaction_metadata": {
            "id": str(item.id),
            "type": InteractionType.application_command.value,
            "user": user(item.author.id, item.author.name),
            "authorizing_integration_owners": {"1": str(item.author.id)},
        },
    }

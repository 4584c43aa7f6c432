"""The stand-in's world as JSON for the page. Ids are strings: JavaScript would round them."""

from discord import AppCommandType
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES, snowflake_time

from bayeliff.demo.community import Community
from bayeliff.demo.playground.suggestions import SUGGESTIONS
from bayeliff.demo.standin import Channel, Json, Member, Message, Role
from bayeliff.demo.standin.interactions import Command, modal_fields, runnable


def welcome(community: Community) -> Json:
    server = community.server
    commands = list(runnable(community.stage.state.commands))
    return {
        "kind": "welcome",
        "channels": [
            named(channel) | {"speaker": community.speaker(channel).name}
            for channel in server.channels
        ],
        "roles": [named(role) for role in server.roles],
        "members": [named(member) for member in (*server.members.values(), *server.banned)],
        "commands": [_command(each) for each in commands if each.type is AppCommandType.chat_input],
        "menus": [each.name for each in commands if each.type is AppCommandType.message],
        "memberMenus": [each.name for each in commands if each.type is AppCommandType.user],
        "largestFile": DEFAULT_FILE_SIZE_LIMIT_BYTES,
        "suggestions": [each._asdict() for each in SUGGESTIONS],
        "messages": [message(m) for channel in server.channels for m in channel.stored.values()],
    }


def message(item: Message) -> Json:
    parent = item.reply_to
    return {
        "kind": "message",
        "id": str(item.id),
        "channel": str(item.channel.id),
        "link": item.link,
        "time": snowflake_time(item.id).isoformat(),
        "author": named(item.author),
        "bot": item.author is item.channel.server.bot,
        "content": item.content,
        "embeds": item.embeds,
        "components": item.components,
        "uploads": [{"name": u.filename, "url": f"uploads/{u.id}"} for u in item.uploads],
        "replyTo": parent and {"author": parent.author.name, "content": parent.content},
        "onlyFor": item.only_for and item.only_for.name,
        "loading": item.loading,
        "deleted": item.deleted or item.dismissed,
    }


def form(form_id: str, modal: Json) -> Json:
    inputs = [field | {"label": label} for label, field in modal_fields(modal)]
    return {"id": form_id, "title": modal["title"], "fields": inputs}


def named(item: Channel | Member | Role) -> Json:
    return {"id": str(item.id), "name": item.name}


def _command(item: Command) -> Json:
    return {"name": item.name, "description": item.path[-1]["description"], "options": item.options}

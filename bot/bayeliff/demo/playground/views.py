"""The stand-in's world as JSON for the page. Ids are strings: JavaScript would round them."""

from discord import AppCommandType
from discord.utils import snowflake_time

from bayeliff.demo.community import Community
from bayeliff.demo.playground.suggestions import SUGGESTIONS
from bayeliff.demo.standin import Channel, Json, Member, Message, Role
from bayeliff.demo.standin.commands import Command, runnable


def welcome(community: Community) -> Json:
    server = community.server
    commands = list(runnable(community.stage.state.commands))
    slash = [each for each in commands if each.path[0]["type"] == AppCommandType.chat_input.value]
    return {
        "kind": "welcome",
        "channels": [
            _named(channel) | {"speaker": community.speaker(channel).name}
            for channel in server.channels
        ],
        "roles": [_named(role) for role in server.roles],
        "members": [_named(member) for member in server.members.values()],
        "commands": [_command(each) for each in slash],
        "menus": [each.name for each in commands if each not in slash],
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
        "author": _named(item.author),
        "bot": item.author is item.channel.server.bot,
        "content": item.content,
        "embeds": item.embeds,
        "components": item.components,
        "uploads": [{"name": u.filename, "url": f"uploads/{u.id}"} for u in item.uploads],
        "replyTo": parent and {"author": parent.author.name, "content": parent.content},
        "onlyFor": item.only_for and item.only_for.name,
        "loading": item.loading,
        "deleted": item.deleted,
    }


def _named(item: Channel | Member | Role) -> Json:
    return {"id": str(item.id), "name": item.name}


def _command(item: Command) -> Json:
    return {"name": item.name, "description": item.path[-1]["description"], "options": item.options}

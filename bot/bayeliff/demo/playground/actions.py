"""What a visitor can do, each carried out on the stand-in as a person in Discord would."""

import asyncio
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from bayeliff.demo.community import Community
from bayeliff.demo.playground.suggestions import SUGGESTIONS
from bayeliff.demo.standin import MAX_MESSAGE, Channel, Member, Message, Upload
from bayeliff.demo.standin.commands import Value, runnable
from bayeliff.errors import BayeliffError

TYPING_SECONDS = 0.08


class Reference(Struct, tag=True):
    """A channel, role or member."""

    id: str


class File(Struct, tag=True):
    name: str
    data: bytes


class Say(Struct, tag=True):
    channel: str
    text: Annotated[str, Meta(min_length=1, max_length=MAX_MESSAGE)]

    async def perform(self, community: Community) -> None:
        channel = _channel(community, self.channel)
        community.stage.say(community.speaker(channel), channel, self.text)


class Slash(Struct, tag=True):
    channel: str
    name: str
    values: dict[str, str | int | float | bool | Reference | File]

    async def perform(self, community: Community) -> None:
        channel = _channel(community, self.channel)
        values = {name: _value(community, value) for name, value in self.values.items()}
        actor = _actor(community, channel, self.name)
        await community.stage.command(actor, channel, self.name, **values)


class Menu(Struct, tag=True):
    message: str
    name: str

    async def perform(self, community: Community) -> None:
        message = _message(community, self.message)
        actor = _actor(community, message.channel, self.name)
        await community.stage.menu(actor, message, self.name)


class Click(Struct, tag=True):
    message: str
    label: str
    values: list[str]

    async def perform(self, community: Community) -> None:
        message = _message(community, self.message)
        actor = message.only_for or community.speaker(message.channel)
        await community.stage.click(actor, message, self.label, self.values)


class Suggest(Struct, tag=True):
    index: Annotated[int, Meta(ge=0, lt=len(SUGGESTIONS))]

    async def perform(self, community: Community) -> None:
        for line in SUGGESTIONS[self.index].lines:
            community.newcomer_says(line)
            await asyncio.sleep(TYPING_SECONDS)


DECODER: msgspec.json.Decoder[Say | Slash | Menu | Click | Suggest] = msgspec.json.Decoder(
    Say | Slash | Menu | Click | Suggest
)


async def perform(community: Community, request: str) -> None:
    try:
        action = DECODER.decode(request)
    except msgspec.DecodeError as error:
        raise BayeliffError(f"That cannot be sent: {error}.") from error
    await action.perform(community)


def _actor(community: Community, channel: Channel, name: str) -> Member:
    """Whoever speaks in the channel, or the moderator for a command that members lack."""
    speaker = community.speaker(channel)
    commands = runnable(community.stage.state.commands)
    allowed = any(each.name == name and each.allows(speaker, channel) for each in commands)
    return speaker if allowed else community.moderator


def _value(community: Community, value: str | float | Reference | File) -> Value:
    if isinstance(value, File):
        return Upload(value.name, value.data)
    if not isinstance(value, Reference):
        return value
    if found := community.server.find(value.id):
        return found
    raise BayeliffError("That channel, role or member is gone.")


def _channel(community: Community, channel_id: str) -> Channel:
    return community.review if channel_id == str(community.review.id) else community.chat


def _message(community: Community, message_id: str) -> Message:
    for channel in community.server.channels:
        for message in channel.stored.values():
            if str(message.id) == message_id:
                return message
    raise BayeliffError("That message is gone.")

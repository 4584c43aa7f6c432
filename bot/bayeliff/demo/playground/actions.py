"""What a visitor can do, each carried out on the stand-in as a person in Discord would."""

import asyncio
import re
from dataclasses import dataclass
from typing import Annotated

import msgspec
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES
from msgspec import Meta, Struct

from bayeliff.demo.community import SCENES, Community
from bayeliff.demo.standin.interactions import Reply, Value, modal_fields, runnable
from bayeliff.demo.standin.world import (
    MAX_MESSAGE,
    Attachment,
    Channel,
    Json,
    Member,
    Message,
    Role,
)
from bayeliff.errors import BayeliffError

TYPING_SECONDS = 0.04


class SilencedError(BayeliffError):
    """The visitor's member is timed out or banned."""


@dataclass
class Visit:
    """One open page."""

    community: Community
    member: Member  # Whom it speaks as, outside the review channel.
    forms: dict[str, Reply]  # The modals that the bot has opened, which outlast a connection.

    def answer(self, reply: Reply) -> Json:
        """The bot's messages reach the page by themselves, but a modal is only the asker's."""
        if reply.modal is None:
            return {}
        self.forms[str(reply.id)] = reply
        fields = [field | {"label": label} for label, field in modal_fields(reply.modal)]
        return {"form": {"id": str(reply.id), "title": reply.modal["title"], "fields": fields}}

    def channel(self, name: str) -> Channel:
        return self.community.channels.get(name, self.community.chat)

    def message(self, message_id: str) -> Message:
        for channel in self.community.server.channels:
            for message in channel.stored.values():
                if str(message.id) == message_id:
                    return message
        raise BayeliffError("That message is gone.")

    def actor(self, channel: Channel, command: str | None = None) -> Member:
        """The page's member; but the moderator in review, and for a command that members lack."""
        community = self.community
        commands = runnable(community.stage.state.commands)
        barred = any(c.name == command and not c.allows(self.member, channel) for c in commands)
        if barred or channel is community.review:
            return community.moderator
        if refusal := community.stage.refusal(self.member, channel):
            raise SilencedError(refusal)
        return self.member

    def with_mentions(self, text: str) -> str:
        """Each `@Name` of a member becomes a mention, as in Discord's message box."""
        ids = {
            each.name.lower(): f"<@{each.id}>" for each in self.community.server.members.values()
        }
        return re.sub(r"(?<!\S)@(\w+)", lambda name: ids.get(name[1].lower(), name[0]), text)


class Reference(Struct, tag=True):
    """A channel, role or member."""

    id: str


class File(Struct, tag=True):
    name: str
    data: Annotated[bytes, Meta(max_length=DEFAULT_FILE_SIZE_LIMIT_BYTES)]
    width: int | None = None
    height: int | None = None

    def attachment(self) -> Attachment:
        return Attachment(self.name, self.data, self.width, self.height)


Arguments = dict[str, str | int | float | bool | Reference | File]


class Say(Struct, tag=True):
    channel: str
    text: Annotated[str, Meta(max_length=MAX_MESSAGE)]
    reply_to: str | None = None
    files: tuple[File, ...] = ()

    async def perform(self, visit: Visit) -> None:
        if not (self.text or self.files):
            raise BayeliffError("A message needs some text or a picture.")
        stage, channel = visit.community.stage, visit.channel(self.channel)
        author, text = visit.actor(channel), visit.with_mentions(self.text)
        if refusal := stage.refusal(author, channel, text):
            raise BayeliffError(refusal)
        parent = visit.message(self.reply_to) if self.reply_to else None
        stage.say(author, channel, text, reply_to=parent, uploads=map(File.attachment, self.files))


class Slash(Struct, tag=True):
    channel: str
    name: str
    values: Arguments
    completing: str | None = None  # an option, whose suggestions are all that is wanted

    async def perform(self, visit: Visit) -> Json:
        stage, channel = visit.community.stage, visit.channel(self.channel)
        values = {name: _value(visit.community, value) for name, value in self.values.items()}
        where = visit.actor(channel, self.name), channel, self.name
        if self.completing:
            return {"choices": await stage.complete(*where, self.completing, **values)}
        return visit.answer(await stage.command(*where, **values))


class Menu(Struct, tag=True):
    message: str
    name: str
    about_author: bool = False

    async def perform(self, visit: Visit) -> Json:
        message = visit.message(self.message)
        actor, channel = visit.actor(message.channel, self.name), message.channel
        target = message.author if self.about_author else message
        return visit.answer(await visit.community.stage.menu(actor, target, self.name, channel))


class Click(Struct, tag=True):
    message: str
    label: str
    values: list[str]

    async def perform(self, visit: Visit) -> Json:
        message = visit.message(self.message)
        actor = message.only_for or visit.actor(message.channel)
        stage = visit.community.stage
        return visit.answer(await stage.click(actor, message, self.label, self.values))


class Submit(Struct, tag=True):
    form: str
    answers: dict[str, str | bool | list[str]]

    async def perform(self, visit: Visit) -> None:
        if self.form not in visit.forms:
            raise BayeliffError("That form is no longer open.")
        await visit.community.stage.submit(visit.forms[self.form], self.answers)


class Close(Struct, tag=True):
    """Dismiss a private reply. Discord does not tell the bot, which may go on editing it."""

    message: str

    async def perform(self, visit: Visit) -> None:
        visit.community.stage.dismiss(visit.message(self.message))


class Play(Struct, tag=True):
    scene: str

    async def perform(self, visit: Visit) -> None:
        if self.scene not in SCENES:
            raise BayeliffError("There is no such scene.")
        for _ in visit.community.play(SCENES[self.scene]):
            await asyncio.sleep(TYPING_SECONDS)


class Switch(Struct, tag=True):
    """Go on as the author of a message, or as a member who has not spoken yet."""

    message: str | None = None

    async def perform(self, visit: Visit) -> Json:
        chosen = visit.message(self.message).author if self.message else None
        visit.member = chosen or visit.community.arrival()
        return {"member": named(visit.member)}


class Request(Struct):
    id: int
    action: msgspec.Raw  # read apart, so that a bad action is still answered under its id


PageRequest = Say | Slash | Menu | Click | Submit | Close | Play | Switch
_ACTIONS: msgspec.json.Decoder[PageRequest] = msgspec.json.Decoder(PageRequest)


async def perform(visit: Visit, frame: str) -> Json:
    """Every request gets one answer, so that the page knows what was done and what was not."""
    done: Json = {"kind": "done"}
    try:
        request = msgspec.json.decode(frame, type=Request)
        done["id"] = request.id
        return done | (await _ACTIONS.decode(request.action).perform(visit) or {})
    except msgspec.DecodeError as error:
        return done | {"problem": f"That cannot be sent: {error}."}
    except BayeliffError as error:
        return done | {"problem": str(error), "silenced": isinstance(error, SilencedError)}


def named(item: Channel | Member | Role) -> Json:
    """Its id is a string, since JavaScript would round a number."""
    return {"id": str(item.id), "name": item.name}


def _value(community: Community, value: str | float | Reference | File) -> Value:
    if isinstance(value, File):
        return value.attachment()
    if not isinstance(value, Reference):
        return value
    if found := community.server.find(value.id):
        return found
    raise BayeliffError("That channel, role or member is gone.")

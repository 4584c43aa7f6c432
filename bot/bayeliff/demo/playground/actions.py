"""What a visitor can do, each carried out on the stand-in as a person in Discord would."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated

import msgspec
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES
from msgspec import Meta, Struct

from bayeliff.demo.community import Community
from bayeliff.demo.playground import views
from bayeliff.demo.playground.suggestions import SUGGESTIONS
from bayeliff.demo.standin import MAX_MESSAGE, Attachment, Channel, Json, Member, Message, Reply
from bayeliff.demo.standin.interactions import Value, runnable
from bayeliff.errors import BayeliffError

TYPING_SECONDS = 0.04


class SilencedError(BayeliffError):
    """The visitor's member is timed out or banned."""


@dataclass
class Visit:
    """One open page."""

    community: Community
    forms: dict[str, Reply] = field(default_factory=dict)  # the modals that the bot has opened

    def answer(self, reply: Reply) -> Json:
        """The bot's messages reach the page by themselves, but a modal is only the asker's."""
        if reply.modal is None:
            return {}
        self.forms[str(reply.id)] = reply
        return {"form": views.form(str(reply.id), reply.modal)}

    def channel(self, channel_id: str) -> Channel:
        review = self.community.review
        return review if channel_id == str(review.id) else self.community.chat

    def message(self, message_id: str) -> Message:
        for channel in self.community.server.channels:
            for message in channel.stored.values():
                if str(message.id) == message_id:
                    return message
        raise BayeliffError("That message is gone.")

    def speaker(self, channel: Channel) -> Member:
        member = self.community.speaker(channel)
        if refusal := self.community.stage.refusal(member, channel):
            raise SilencedError(refusal)
        return member

    def actor(self, channel: Channel, name: str) -> Member:
        """Whoever speaks in the channel, or the moderator for a command that members lack."""
        speaker = self.community.speaker(channel)
        commands = runnable(self.community.stage.state.commands)
        allowed = any(each.name == name and each.allows(speaker, channel) for each in commands)
        return self.speaker(channel) if allowed else self.community.moderator


class Reference(Struct, tag=True):
    """A channel, role or member."""

    id: str


class File(Struct, tag=True):
    name: str
    data: Annotated[bytes, Meta(max_length=DEFAULT_FILE_SIZE_LIMIT_BYTES)]


Arguments = dict[str, str | int | float | bool | Reference | File]


class Say(Struct, tag=True):
    channel: str
    text: Annotated[str, Meta(min_length=1, max_length=MAX_MESSAGE)]

    async def perform(self, visit: Visit) -> None:
        stage, channel = visit.community.stage, visit.channel(self.channel)
        speaker = visit.speaker(channel)
        if refusal := stage.refusal(speaker, channel, self.text):
            raise BayeliffError(refusal)
        stage.say(speaker, channel, self.text)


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
        actor = message.only_for or visit.speaker(message.channel)
        stage = visit.community.stage
        return visit.answer(await stage.click(actor, message, self.label, self.values))


class Submit(Struct, tag=True):
    form: str
    answers: dict[str, str | list[str]]

    async def perform(self, visit: Visit) -> None:
        if self.form not in visit.forms:
            raise BayeliffError("That form is no longer open.")
        await visit.community.stage.submit(visit.forms[self.form], self.answers)


class Close(Struct, tag=True):
    """Dismiss a private reply. Discord does not tell the bot, which may go on editing it."""

    message: str

    async def perform(self, visit: Visit) -> None:
        visit.community.stage.dismiss(visit.message(self.message))


class Suggest(Struct, tag=True):
    index: Annotated[int, Meta(ge=0, lt=len(SUGGESTIONS))]

    async def perform(self, visit: Visit) -> None:
        suggestion, community = SUGGESTIONS[self.index], visit.community
        says = community.newcomer_says if suggestion.new_accounts else community.regular_says
        for line in suggestion.lines:
            says(line)
            await asyncio.sleep(TYPING_SECONDS)


class Switch(Struct, tag=True):
    """Go on as another member."""

    async def perform(self, visit: Visit) -> Json:
        visit.community.visitor = visit.community.arrival()
        return {"speaker": views.named(visit.community.visitor)}


class Request(Struct):
    id: int
    action: msgspec.Raw  # read apart, so that a bad action is still answered under its id


PageRequest = Say | Slash | Menu | Click | Submit | Close | Suggest | Switch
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


def _value(community: Community, value: str | float | Reference | File) -> Value:
    if isinstance(value, File):
        return Attachment(value.name, value.data)
    if not isinstance(value, Reference):
        return value
    if found := community.server.find(value.id):
        return found
    raise BayeliffError("That channel, role or member is gone.")

"""What a visitor can do, each carried out on the stand-in as a person in Discord would."""

import asyncio
from typing import Annotated

import msgspec
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES
from msgspec import Meta, Struct

from bayeliff.demo.community import SCENES, Community
from bayeliff.demo.standin.interactions import Reply, Value, modal_fields, runnable
from bayeliff.demo.standin.world import MAX_MESSAGE, Attachment, Channel, Json, Member, Message
from bayeliff.errors import BayeliffError

TYPING_SECONDS = 0.04


class Reference(Struct, tag=True):
    """A channel, role or member."""

    id: str

    def resolve(self, community: Community) -> Value:
        if found := community.server.find(self.id):
            return found
        raise BayeliffError("That channel, role or member is gone.")


class File(Struct, tag=True):
    name: str
    data: Annotated[bytes, Meta(max_length=DEFAULT_FILE_SIZE_LIMIT_BYTES)]
    width: int | None = None
    height: int | None = None

    def resolve(self, _: Community) -> Attachment:
        return Attachment(self.name, self.data, self.width, self.height)


class Action(Struct, tag=True, kw_only=True):
    channel: str = ""  # By name.
    member: str = ""  # The id of whom the page speaks as.

    def where(self, community: Community, command: str = "") -> tuple[Member, Channel]:
        """The page's member; but the moderator in review, and for a command that members lack."""
        channel = community.channels.get(self.channel, community.chat)
        found = community.server.find(self.member)
        member = found if isinstance(found, Member) else community.visitor
        commands = runnable(community.stage.state.commands)
        barred = any(each.name == command and not each.allows(member, channel) for each in commands)
        if barred or channel is community.review:
            return community.moderator, channel
        if refusal := community.stage.refusal(member, channel):
            raise BayeliffError(f"{refusal} Select another member's name to speak as them.")
        return member, channel


class Say(Action):
    text: Annotated[str, Meta(max_length=MAX_MESSAGE)]
    reply_to: str = ""
    files: tuple[File, ...] = ()

    async def perform(self, community: Community) -> None:
        if not (self.text or self.files):
            raise BayeliffError("A message needs some text or a picture.")
        said = *self.where(community), self.text
        if refusal := community.stage.refusal(*said):
            raise BayeliffError(refusal)
        parent = _message(community, self.reply_to) if self.reply_to else None
        uploads = [file.resolve(community) for file in self.files]
        community.stage.say(*said, reply_to=parent, uploads=uploads)


class Slash(Action):
    name: str
    values: dict[str, str | int | float | bool | Reference | File]
    completing: str = ""  # An option, whose suggestions are all that is wanted.

    async def perform(self, community: Community) -> Json:
        values: dict[str, Value] = {
            name: value.resolve(community) if isinstance(value, Reference | File) else value
            for name, value in self.values.items()
        }
        command = *self.where(community, self.name), self.name
        if self.completing:
            return {"choices": await community.stage.complete(*command, self.completing, **values)}
        return _form(await community.stage.command(*command, **values))


class Menu(Action):
    message: str
    name: str
    about_author: bool = False

    async def perform(self, community: Community) -> Json:
        message = _message(community, self.message)
        member, channel = self.where(community, self.name)
        target = message.author if self.about_author else message
        return _form(await community.stage.menu(member, target, self.name, channel))


class Click(Action):
    message: str
    label: str
    values: list[str]

    async def perform(self, community: Community) -> Json:
        message = _message(community, self.message)
        member = message.only_for or self.where(community)[0]
        return _form(await community.stage.click(member, message, self.label, self.values))


class Submit(Action):
    form: str
    answers: dict[str, str]

    async def perform(self, community: Community) -> Json:
        if (opened := community.stage.interactions.replies.get(self.form)) is None:
            raise BayeliffError("That form is no longer open.")
        return _form(await community.stage.submit(opened, self.answers))


class Play(Action):
    scene: str

    async def perform(self, community: Community) -> None:
        if self.scene not in SCENES:
            raise BayeliffError("There is no such scene.")
        for _ in community.play(SCENES[self.scene]):
            await asyncio.sleep(TYPING_SECONDS)


AnyAction = Say | Slash | Menu | Click | Submit | Play
_ACTIONS: msgspec.json.Decoder[AnyAction] = msgspec.json.Decoder(AnyAction)


async def perform(community: Community, request: bytes) -> Json:
    """What only the asker gets: a problem, a modal or suggestions. Messages go to every page."""
    try:
        return await _ACTIONS.decode(request).perform(community) or {}
    except msgspec.DecodeError as error:
        return {"problem": f"That cannot be sent: {error}."}
    except BayeliffError as error:
        return {"problem": str(error)}


def _form(reply: Reply) -> Json:
    if reply.modal is None:
        return {}
    fields = [field | {"label": label} for label, field in modal_fields(reply.modal)]
    return {"form": {"id": str(reply.id), "title": reply.modal["title"], "fields": fields}}


def _message(community: Community, message_id: str) -> Message:
    for channel in community.server.channels:
        for message in channel.stored.values():
            if str(message.id) == message_id:
                return message
    raise BayeliffError("That message is gone.")

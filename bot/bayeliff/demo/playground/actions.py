"""What a visitor can do, each carried out on the simulation as a person in Discord would."""

import asyncio
from typing import Annotated

import msgspec
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES
from msgspec import Meta, Struct
from simcord import BackendError, ChannelHandle, InteractionResult, MemberActor, SetupError

from bayeliff.demo.community import SCENES, Community
from bayeliff.demo.simulation import Json, Upload
from bayeliff.errors import BayeliffError

TYPING_SECONDS = 0.04
MAX_MESSAGE = 2_000


class Reference(Struct, tag=True):
    """A channel, role or member."""

    id: int

    def resolve(self, community: Community) -> object:
        if (found := community.find(self.id)) is None:
            raise BayeliffError("That channel, role or member is gone.")
        banned = isinstance(found, MemberActor) and community.server.get_ban(found)
        return banned["user"] if banned else found


class File(Struct, tag=True):
    name: str
    data: Annotated[bytes, Meta(max_length=DEFAULT_FILE_SIZE_LIMIT_BYTES)]
    width: int | None = None
    height: int | None = None

    def resolve(self, _: Community) -> object:
        return self.name, self.data


class Action(Struct, tag=True, kw_only=True):
    channel: str = ""  # By name.
    member: int = 0  # Whom the page speaks as.

    def where(self, community: Community, command: str = "") -> tuple[MemberActor, ChannelHandle]:
        """The page's member; but the moderator in review, and for a command that members lack."""
        channel = community.server.channels.get(self.channel, community.chat)
        member = community.members.get(self.member, community.visitor)
        barred = [c.name for c in community.bot.tree.get_commands() if c.default_permissions]
        if command in barred or channel.id == community.review.id:
            return community.moderator, channel
        if not member.available_commands(channel):  # Only a punishment takes them all away.
            state = "banned" if community.server.get_ban(member) else "timed out"
            advice = "Select another member's name to speak as them."
            raise BayeliffError(f"{member.name} is {state}. {advice}")
        return member, channel


class Say(Action):
    text: Annotated[str, Meta(max_length=MAX_MESSAGE)]
    reply_to: int = 0
    files: tuple[File, ...] = ()

    async def perform(self, community: Community) -> None:
        if not (self.text or self.files):
            raise BayeliffError("A message needs some text or a picture.")
        parent = community.env.message(self.reply_to) if self.reply_to else None
        uploads = [Upload(*msgspec.structs.astuple(file)) for file in self.files]
        community.env.say(*self.where(community), self.text, parent, uploads)


class Slash(Action):
    name: Annotated[str, Meta(pattern=r"\S")]
    values: dict[str, str | int | float | bool | Reference | File]
    completing: str = ""  # An option, whose suggestions are all that is wanted.

    async def perform(self, community: Community) -> Json:
        values = {
            name: value.resolve(community) if isinstance(value, Reference | File) else value
            for name, value in self.values.items()
        }
        member, channel = self.where(community, self.name.split()[0])
        if option := self.completing:
            typed = option, str(values.pop(option, ""))
            return {"choices": await member.autocomplete(channel, self.name, *typed, **values)}
        return _form(community, member, await member.slash(channel, self.name, **values))


class Menu(Action):
    message: int
    name: str
    about_author: bool = False

    async def perform(self, community: Community) -> Json:
        message = community.env.message(self.message)
        member, channel = self.where(community, self.name)
        target = community.members.get(message.author.id, message) if self.about_author else message
        return _form(community, member, await member.context_menu(channel, self.name, target))


class Click(Action):
    message: int
    control: str  # Its custom id.
    values: list[str] | None = None  # Given for a select.

    async def perform(self, community: Community) -> Json:
        message = community.env.message(self.message)
        asked = message.interaction_metadata if message.flags.ephemeral else None
        member = community.members[asked.user.id] if asked else self.where(community)[0]
        if self.values is None:
            result = await member.click(message, custom_id=self.control)
        else:
            result = await member.select(message, self.values, custom_id=self.control)
        return _form(community, member, result)


class Submit(Action):
    form: str
    answers: dict[str, str]

    async def perform(self, community: Community) -> Json:
        if self.form not in community.forms:
            raise BayeliffError("That form is no longer open.")
        member, opened = community.forms[self.form]
        return _form(community, member, await member.submit_modal(opened, self.answers))


class Play(Action):
    scene: str

    async def perform(self, community: Community) -> None:
        if self.scene not in SCENES:
            raise BayeliffError("There is no such scene.")
        for _ in community.play(SCENES[self.scene]):
            await asyncio.sleep(TYPING_SECONDS)


AnyAction = Say | Slash | Menu | Click | Submit | Play
# Not strict, since the page sends ids as strings.
_ACTIONS: msgspec.json.Decoder[AnyAction] = msgspec.json.Decoder(AnyAction, strict=False)


async def perform(community: Community, request: bytes) -> Json:
    """What only the asker gets: a problem, a modal or suggestions. Messages go to every page."""
    try:
        return await _ACTIONS.decode(request).perform(community) or {}
    except (msgspec.DecodeError, SetupError, BackendError) as error:
        return {"problem": f"That cannot be sent: {error}."}
    except BayeliffError as error:
        return {"problem": str(error)}


def _form(community: Community, member: MemberActor, result: InteractionResult) -> Json:
    if (modal := result.modal) is None:
        return {}
    community.forms[modal["custom_id"]] = member, result
    return {"form": modal}

"""Interactions: what a command or a click sends to the bot, and the bot's answers."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from aiohttp import web
from discord import AppCommandOptionType, InteractionType, MessageFlags
from discord import InteractionResponseType as Callback
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES

from bayeliff.errors import BayeliffError
from scripts.harness.state import State
from scripts.harness.wire import API, ApiError, fill, find, read_body, respond
from scripts.harness.world import (
    BOT_ID,
    Attachment,
    Channel,
    Json,
    Member,
    Message,
    Role,
    new_id,
    user_payload,
)

ACKNOWLEDGE_SECONDS = 3.0
NESTING = {AppCommandOptionType.subcommand.value, AppCommandOptionType.subcommand_group.value}

Value = str | int | float | bool | Channel | Member | Role | Attachment


class Command(NamedTuple):
    """Something that can be run: a top-level definition and the subcommands below it."""

    path: tuple[Json, ...]

    @property
    def name(self) -> str:
        return " ".join(step["name"] for step in self.path)

    @property
    def options(self) -> list[Json]:
        return list(self.path[-1].get("options", ()))

    def allows(self, member: Member, channel: Channel) -> bool:
        needed = int(self.path[0].get("default_member_permissions") or 0)
        return member.permissions(channel).value & needed == needed


def runnable(definitions: list[Json], above: tuple[Json, ...] = ()) -> Iterator[Command]:
    for definition in definitions:
        nested = [each for each in definition.get("options", ()) if each["type"] in NESTING]
        if nested:
            yield from runnable(nested, (*above, definition))
        else:
            yield Command((*above, definition))


def lookup(state: State, name: str, member: Member, channel: Channel) -> Command:
    for command in runnable(state.commands):
        if command.name == name and command.allows(member, channel):
            return command
    raise BayeliffError(f"Discord would offer {member.name} no command called {name!r}.")


def slash_data(
    state: State, command: Command, values: Mapping[str, Value], focused: str | None = None
) -> Json:
    """With `focused`, the command is still being typed, and asks for that option's suggestions."""
    kinds = {option["name"]: option["type"] for option in command.options}
    required = {each["name"] for each in command.options if each.get("required") and not focused}
    if wrong := (values.keys() - kinds.keys()) | (required - values.keys()):
        raise BayeliffError(f"/{command.name}: missing or unknown: {', '.join(sorted(wrong))}.")
    resolved: dict[str, Json] = defaultdict(dict)
    options: list[Json] = [
        {"name": name, "type": kinds[name], "value": _resolve(state, value, resolved)}
        | ({"focused": True} if name == focused else {})
        for name, value in values.items()
    ]
    for step in reversed(command.path[1:]):
        options = [{"name": step["name"], "type": step["type"], "options": options}]
    return _identity(command) | {"options": options, "resolved": resolved}


def menu_data(state: State, command: Command, target: Message) -> Json:
    payload = state.payload(target)
    payload.pop("member", None)  # So a menu learns nothing of the author's roles.
    resolved = {"messages": {str(target.id): payload}}
    return _identity(command) | {"target_id": str(target.id), "resolved": resolved}


def _identity(command: Command) -> Json:
    return {key: command.path[0][key] for key in ("id", "name", "type")}


def _resolve(state: State, value: Value, resolved: dict[str, Json]) -> object:
    """An object travels as its id, with its details beside the options."""
    if isinstance(value, str | int | float):
        return value
    key = str(value.id)
    match value:
        case Channel():
            resolved["channels"][key] = value.payload() | {"permissions": "0"}
        case Member():
            resolved["users"][key] = user_payload(value.id, value.name)
            if not value.banned:
                resolved["members"][key] = value.membership()
        case Role():
            resolved["roles"][key] = value.payload()
        case Attachment():
            state.uploads[value.id] = value
            resolved["attachments"][key] = value.payload(state.url)
    return key


@dataclass(eq=False)
class Reply:
    """What the bot has answered to one interaction so far."""

    member: Member
    channel: Channel
    original: Message | None = None  # The first answer, or the message that was clicked.
    messages: list[Message] = field(default_factory=list)  # Sent or edited in answer.
    choices: list[Json] = field(default_factory=list)  # Its suggestions for an option.
    seconds: float | None = None  # Until the bot acknowledged it.
    id: int = field(default_factory=new_id)
    started: float = field(default_factory=time.monotonic)

    @property
    def message(self) -> Message:
        return self.messages[-1]

    @property
    def text(self) -> str:
        return "\n".join(message.text for message in self.messages)


class Interactions:
    def __init__(self, state: State) -> None:
        self._state = state
        self._replies: dict[str, Reply] = {}  # By token.

    def routes(self) -> Iterable[web.RouteDef]:
        webhook = API + "/webhooks/{application}/{token}"
        return [
            web.post(API + "/interactions/{id}/{token}/callback", self.callback),
            web.post(webhook, self.follow_up),
            web.patch(webhook + "/messages/{message}", self.patch_answer),
        ]

    def start(self, reply: Reply, kind: InteractionType, data: Json) -> None:
        self._replies[str(reply.id)] = reply
        member, channel = reply.member, reply.channel
        payload = {
            "id": str(reply.id),
            "token": str(reply.id),
            "application_id": str(BOT_ID),
            "type": kind.value,
            "version": 1,
            "data": data,
            "guild_id": str(channel.server.id),
            "channel": channel.payload(),
            "member": member.payload() | {"permissions": _granted(member, channel)},
            "app_permissions": _granted(channel.server.bot, channel),
            "attachment_size_limit": DEFAULT_FILE_SIZE_LIMIT_BYTES,
        }
        if reply.original:
            payload["message"] = self._state.payload(reply.original)
        self._state.gateway.dispatch(channel.server, "INTERACTION_CREATE", payload)

    async def callback(self, request: web.Request) -> web.Response:
        body, uploads = await read_body(request, self._state)
        kind, data = Callback(body["type"]), body.get("data") or {}
        reply = self._acknowledge(request)
        if kind is Callback.autocomplete_result:
            reply.choices = data["choices"]
        elif kind is Callback.channel_message:
            reply.original = self._send(reply, data, uploads)
        elif kind is Callback.deferred_channel_message:
            reply.original = self._state.create(_draft(reply, data, MessageFlags.loading.flag))
        elif kind is Callback.message_update and reply.original:
            self._edit(reply, reply.original, data, uploads)
        # discord.py keeps a view's buttons under the id of the message that carries them.
        answer = {"response_message_id": reply.message.id} if reply.messages else {}
        return respond({"interaction": {"id": str(reply.id)} | answer})

    async def follow_up(self, request: web.Request) -> web.Response:
        body, uploads = await read_body(request, self._state)
        reply = self._reply(request)
        if reply.original and reply.original.loading:  # The first one replaces "thinking".
            return respond(self._state.payload(self._edit(reply, reply.original, body, uploads)))
        return respond(self._state.payload(self._send(reply, body, uploads)))

    async def patch_answer(self, request: web.Request) -> web.Response:
        body, uploads = await read_body(request, self._state)
        message = self._edit(self._reply(request), self._answer(request), body, uploads)
        return respond(self._state.payload(message))

    def _reply(self, request: web.Request) -> Reply:
        return self._replies[request.match_info["token"]]

    def _answer(self, request: web.Request) -> Message:
        reply = self._reply(request)
        if request.match_info["message"] == "@original":
            request.match_info["message"] = str(reply.original.id if reply.original else 0)
        return find(request, "message", reply.channel.stored)

    def _acknowledge(self, request: web.Request) -> Reply:
        reply = self._reply(request)
        if reply.seconds is not None:
            raise ApiError(HTTPStatus.BAD_REQUEST, 40060, "Already acknowledged")
        seconds = time.monotonic() - reply.started
        if seconds > ACKNOWLEDGE_SECONDS:
            raise ApiError(HTTPStatus.NOT_FOUND, 10062, "Unknown interaction")
        reply.seconds = seconds
        return reply

    def _send(self, reply: Reply, body: Json, uploads: list[Attachment]) -> Message:
        reply.messages.append(fill(_draft(reply, body), body, uploads))
        return self._state.create(reply.message)

    def _edit(
        self, reply: Reply, message: Message, body: Json, uploads: list[Attachment]
    ) -> Message:
        fill(message, body, uploads)
        if message not in reply.messages:
            reply.messages.append(message)
        return self._state.update(message)


def _draft(reply: Reply, body: Json, flags: int = 0) -> Message:
    flags |= body.get("flags", 0)
    only_for = reply.member if flags & MessageFlags.ephemeral.flag else None
    return Message(reply.channel, reply.channel.server.bot, flags=flags, only_for=only_for)


def _granted(member: Member, channel: Channel) -> str:
    return str(member.permissions(channel).value)

"""Interactions: raising them, and the callbacks and follow-ups with which the bot answers."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from http import HTTPStatus

from aiohttp import web
from discord import InteractionResponseType as Callback
from discord import InteractionType, MessageFlags
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES

from bayeliff.demo.standin import modals, payloads
from bayeliff.demo.standin.bodies import checked_choices, fill, read_body
from bayeliff.demo.standin.rest import find
from bayeliff.demo.standin.state import State
from bayeliff.demo.standin.traffic import API, ApiError, respond
from bayeliff.demo.standin.world import BOT_ID, Attachment, Channel, Json, Member, Message, new_id

ACKNOWLEDGE_SECONDS = 3.0


@dataclass(eq=False)
class Reply:
    """What the bot has answered to one interaction so far."""

    member: Member
    channel: Channel
    original: Message | None = None  # The first answer, or the message that was clicked.
    messages: list[Message] = field(default_factory=list)  # Sent or edited in answer.
    modal: Json | None = None  # The form that the bot opened, for `StandIn.submit`.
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
            web.get(webhook + "/messages/{message}", self.get_answer),
            web.patch(webhook + "/messages/{message}", self.patch_answer),
            web.delete(webhook + "/messages/{message}", self.delete_answer),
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
            "channel": payloads.channel(channel),
            "member": payloads.member(member) | {"permissions": _granted(member, channel)},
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
        if kind is Callback.modal:
            reply.modal = modals.checked(data)
        elif kind is Callback.autocomplete_result:
            reply.choices = checked_choices(data["choices"])
        elif kind is Callback.channel_message:
            reply.original = self._send(reply, data, uploads)
        elif kind is Callback.deferred_channel_message:
            reply.original = self._state.create(_draft(reply, data, MessageFlags.loading.flag))
        elif kind is Callback.message_update and reply.original:
            self._edit(reply, reply.original, data, uploads)
        return respond(self._receipt(reply, kind))

    async def follow_up(self, request: web.Request) -> web.Response:
        body, uploads = await read_body(request, self._state)
        reply = self._reply(request)
        if reply.original and reply.original.loading:  # The first one replaces "thinking".
            return respond(self._state.payload(self._edit(reply, reply.original, body, uploads)))
        return respond(self._state.payload(self._send(reply, body, uploads)))

    async def get_answer(self, request: web.Request) -> web.Response:
        return respond(self._state.payload(self._answer(request)))

    async def patch_answer(self, request: web.Request) -> web.Response:
        body, uploads = await read_body(request, self._state)
        message = self._edit(self._reply(request), self._answer(request), body, uploads)
        return respond(self._state.payload(message))

    async def delete_answer(self, request: web.Request) -> web.Response:
        self._state.delete(self._answer(request))
        return respond()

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

    def _receipt(self, reply: Reply, kind: Callback) -> Json:
        interaction: Json = {"id": str(reply.id)}
        resource: Json = {"type": kind.value}
        if reply.original and kind not in {Callback.deferred_message_update, Callback.modal}:
            interaction["response_message_id"] = str(reply.original.id)
            resource["message"] = self._state.payload(reply.original)
        return {"interaction": interaction, "resource": resource}


def _draft(reply: Reply, body: Json, flags: int = 0) -> Message:
    flags |= body.get("flags", 0)
    only_for = reply.member if flags & MessageFlags.ephemeral.flag else None
    return Message(reply.channel, reply.channel.server.bot, flags=flags, only_for=only_for)


def _granted(member: Member, channel: Channel) -> str:
    return str(member.permissions(channel).value)

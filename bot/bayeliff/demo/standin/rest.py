"""The part of Discord's HTTP API that a moderation bot uses, AutoMod's keyword rules included.

It checks no permission or limit: in the tour and the playground the bot has all that it needs.
"""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from http import HTTPStatus
from typing import TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from discord import ApplicationFlags, AutoModRuleActionType, MessageFlags
from discord.utils import time_snowflake, utcnow

from bayeliff.demo.standin.gateway import State
from bayeliff.demo.standin.world import (
    BOT_ID,
    Attachment,
    Channel,
    Guild,
    Json,
    Member,
    Message,
    new_id,
    user_payload,
)

API = "/api/v10"
UNKNOWN = {"channel": 10003, "server": 10004, "member": 10007, "message": 10008}
BLOCK = AutoModRuleActionType.block_message.value
APPLICATION = user_payload() | {
    "name": "Bayeliff",
    "description": "",
    "icon": None,
    "bot_public": False,
    "bot_require_code_grant": False,
    "owner": user_payload(BOT_ID + 1, "operator"),
    "verify_key": "",
    "flags": ApplicationFlags.gateway_message_content_limited.flag,
}

T = TypeVar("T")


class ApiError(Exception):
    """An answer in the shape of Discord's JSON errors."""

    def __init__(self, status: int, code: int, message: str) -> None:
        self.status, self.body = status, {"code": code, "message": message}


def respond(body: object = None, status: int = HTTPStatus.OK) -> web.Response:
    if body is None:
        return web.Response(status=HTTPStatus.NO_CONTENT)
    # discord.py parses a body only if its content type has no charset.
    headers = {"Content-Type": "application/json", "Via": "1.1 stand-in"}
    return web.Response(body=msgspec.json.encode(body), status=status, headers=headers)


@web.middleware
async def answer_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ApiError as error:
        return respond(error.body, error.status)


def find(request: web.Request, kind: str, among: Mapping[int, T]) -> T:
    try:
        return among[int(request.match_info[kind])]
    except KeyError:
        raise ApiError(HTTPStatus.NOT_FOUND, UNKNOWN.get(kind, 0), f"Unknown {kind}") from None


async def read_body(request: web.Request, state: State) -> tuple[Json, list[Attachment]]:
    if request.content_type == "application/json":
        return await request.json(), []
    form = await request.post()
    files = [part for part in form.values() if isinstance(part, web.FileField)]
    uploads = [Attachment(part.filename, part.file.read()) for part in files]
    state.uploads.update((upload.id, upload) for upload in uploads)
    return json.loads(str(form["payload_json"])), uploads


def fill(message: Message, body: Json, uploads: list[Attachment]) -> Message:
    """Apply the parts of `body` that are present, as both sending and editing do."""
    message.content = body.get("content", message.content) or ""
    message.embeds = body.get("embeds", message.embeds) or []
    message.components = body.get("components", message.components) or []
    message.flags = (message.flags | body.get("flags", 0)) & ~MessageFlags.loading.flag
    if "attachments" in body:
        kept = {int(attachment["id"]) for attachment in body["attachments"]}
        message.uploads = [upload for upload in message.uploads if upload.id in kept]
    message.uploads += uploads
    return message


class Rest:
    def __init__(self, state: State) -> None:
        self.state = state

    def routes(self) -> Iterable[web.RouteDef]:
        messages = API + r"/channels/{channel:\d+}/messages"
        server = API + r"/guilds/{server:\d+}"
        rules = server + "/auto-moderation/rules"
        return [
            web.get(r"/attachments/{upload:\d+}", self.get_upload),
            web.get(API + "/users/@me", self.get_me),
            web.get(API + "/oauth2/applications/@me", self.get_application),
            web.get(API + "/applications/{application}/commands", self.get_commands),
            web.put(API + "/applications/{application}/commands", self.put_commands),
            web.get(messages, self.get_messages),
            web.post(messages, self.post_message),
            web.post(messages + "/bulk-delete", self.delete_messages),
            web.get(messages + r"/{message:\d+}", self.get_message),
            web.patch(messages + r"/{message:\d+}", self.patch_message),
            web.delete(messages + r"/{message:\d+}", self.delete_message),
            web.get(server + r"/members/{member:\d+}", self.get_member),
            web.patch(server + r"/members/{member:\d+}", self.time_out),
            web.put(server + r"/bans/{member:\d+}", self.ban),
            web.post(server + "/bulk-ban", self.ban_many),
            web.put(server + "/incident-actions", self.pause_invites),
            web.patch(server, self.get_server),  # discord.py follows a pause with an empty edit.
            web.get(rules, self.get_rules),
            web.post(rules, self.post_rule),
            web.patch(rules + r"/{rule:\d+}", self.patch_rule),
            web.delete(rules + r"/{rule:\d+}", self.delete_rule),
        ]

    async def get_upload(self, request: web.Request) -> web.Response:
        return web.Response(body=find(request, "upload", self.state.uploads).data)

    async def get_me(self, _: web.Request) -> web.Response:
        return respond(user_payload())

    async def get_application(self, _: web.Request) -> web.Response:
        return respond(APPLICATION)

    async def get_commands(self, _: web.Request) -> web.Response:
        return respond(self.state.commands)

    async def put_commands(self, request: web.Request) -> web.Response:
        self.state.commands = [
            {"id": str(new_id()), "application_id": str(BOT_ID), "description": ""} | command
            for command in await request.json()
        ]
        return respond(self.state.commands)

    async def post_message(self, request: web.Request) -> web.Response:
        channel = self._channel(request)
        body, uploads = await read_body(request, self.state)
        parent = channel.stored.get(int(body.get("message_reference", {}).get("message_id", 0)))
        message = fill(Message(channel, channel.server.bot, reply_to=parent), body, uploads)
        return respond(self.state.payload(self.state.create(message)))

    async def get_messages(self, request: web.Request) -> web.Response:
        """Newest first."""
        channel, query = self._channel(request), request.query
        limit = int(query.get("limit", 50))
        after, before = int(query.get("after", 0)), int(query.get("before", 2**63))
        found = [message for message in channel.messages if after < message.id < before]
        found = found[:limit] if "after" in query else found[-limit:]
        return respond([self.state.payload(message) for message in reversed(found)])

    async def get_message(self, request: web.Request) -> web.Response:
        return respond(self.state.payload(self._message(request)))

    async def patch_message(self, request: web.Request) -> web.Response:
        body, uploads = await read_body(request, self.state)
        message = self._message(request)
        return respond(self.state.payload(self.state.update(fill(message, body, uploads))))

    async def delete_message(self, request: web.Request) -> web.Response:
        self.state.delete(self._message(request))
        return respond()

    async def delete_messages(self, request: web.Request) -> web.Response:
        channel = self._channel(request)
        ids = {int(each) for each in (await request.json())["messages"]}
        self.state.delete_many([channel.stored[each] for each in ids & channel.stored.keys()])
        return respond()

    async def get_member(self, request: web.Request) -> web.Response:
        return respond(self._member(request).payload())

    async def time_out(self, request: web.Request) -> web.Response:
        member = self._member(request)
        member.timed_out_until = (await request.json())["communication_disabled_until"]
        return respond(member.payload())

    async def ban(self, request: web.Request) -> web.Response:
        seconds = int(request.query.get("delete_message_seconds", 0))
        self._ban(self._server(request), int(request.match_info["member"]), seconds)
        return respond()

    async def ban_many(self, request: web.Request) -> web.Response:
        server, body = self._server(request), await request.json()
        for member_id in body["user_ids"]:
            self._ban(server, int(member_id), body.get("delete_message_seconds", 0))
        return respond({"banned_users": body["user_ids"], "failed_users": []})

    def _ban(self, server: Guild, member_id: int, seconds: int) -> None:
        """Also delete their messages of the last `seconds`. One who has left can be banned too."""
        if member_id in server.members:
            server.banned.add(server.members.pop(member_id))
        if not seconds:
            return
        since = time_snowflake(utcnow() - timedelta(seconds=seconds))
        for channel in server.channels:
            own = (each for each in channel.stored.values() if each.author.id == member_id)
            self.state.delete_many([message for message in own if message.id > since])

    async def pause_invites(self, request: web.Request) -> web.Response:
        return respond(await request.json())

    async def get_server(self, request: web.Request) -> web.Response:
        return respond(self._server(request).payload())

    async def get_rules(self, request: web.Request) -> web.Response:
        return respond(list(self._server(request).rules.values()))

    async def post_rule(self, request: web.Request) -> web.Response:
        server, rule_id = self._server(request), new_id()
        ids = {"id": str(rule_id), "guild_id": str(server.id), "creator_id": str(BOT_ID)}
        defaults: Json = {"exempt_roles": [], "exempt_channels": []}
        server.rules[rule_id] = ids | defaults | await request.json()
        return respond(server.rules[rule_id])

    async def patch_rule(self, request: web.Request) -> web.Response:
        rule = find(request, "rule", self._server(request).rules)
        rule.update(await request.json())
        return respond(rule)

    async def delete_rule(self, request: web.Request) -> web.Response:
        rules = self._server(request).rules
        del rules[int(find(request, "rule", rules)["id"])]
        return respond()

    def _server(self, request: web.Request) -> Guild:
        return find(request, "server", {server.id: server for server in self.state.servers})

    def _member(self, request: web.Request) -> Member:
        return find(request, "member", self._server(request).members)

    def _channel(self, request: web.Request) -> Channel:
        channels = {each.id: each for server in self.state.servers for each in server.channels}
        return find(request, "channel", channels)

    def _message(self, request: web.Request) -> Message:
        return find(request, "message", self._channel(request).stored)


def automod_blocks(member: Member, channel: Channel, text: str) -> bool:
    """Regular expressions and Discord's own word lists are not applied."""
    if member.permissions().manage_guild:
        return False
    ids = {str(channel.id), *(str(role.id) for role in member.roles)}
    return any(
        _catches(rule["trigger_metadata"], text)
        for rule in channel.server.rules.values()
        if rule["enabled"]
        and any(action["type"] == BLOCK for action in rule["actions"])
        and ids.isdisjoint(map(str, rule["exempt_roles"] + rule["exempt_channels"]))
    )


def _catches(metadata: Json, text: str) -> bool:
    for allowed in metadata.get("allow_list", ()):
        text = _pattern(allowed).sub(" ", text)
    return any(_pattern(keyword).search(text) for keyword in metadata.get("keyword_filter", ()))


def _pattern(keyword: str) -> re.Pattern[str]:
    before, after = (r"\S*" if edge == "*" else "" for edge in (keyword[0], keyword[-1]))
    return re.compile(
        rf"(?<!\S){before}{re.escape(keyword.strip('*'))}{after}(?!\S)", re.IGNORECASE
    )

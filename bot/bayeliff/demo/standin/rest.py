"""The part of Discord's HTTP API that a moderation bot uses, with its permission checks."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import TypeVar

from aiohttp import web
from discord.utils import time_snowflake, utcnow

from bayeliff.demo.standin import payloads
from bayeliff.demo.standin.bodies import fill, invalid, read_body
from bayeliff.demo.standin.state import State
from bayeliff.demo.standin.traffic import API, ApiError, respond
from bayeliff.demo.standin.world import BOT_ID, Channel, Guild, Member, Message, new_id

BULK_DELETE = range(2, 101)
BULK_BAN = range(1, 201)
HISTORY = range(1, 101)
LONGEST_TIMEOUT = timedelta(days=28)
UNKNOWN = {"channel": 10003, "server": 10004, "member": 10007, "message": 10008}
ENTRY_POINT = 4  # The type of the command that comes with Activities.

T = TypeVar("T")


def find(request: web.Request, kind: str, among: Mapping[int, T]) -> T:
    try:
        return among[int(request.match_info[kind])]
    except KeyError:
        raise ApiError(HTTPStatus.NOT_FOUND, UNKNOWN.get(kind, 0), f"Unknown {kind}") from None


def require(allowed: bool) -> None:
    if not allowed:
        raise ApiError(HTTPStatus.FORBIDDEN, 50013, "Missing Permissions")


class Rest:
    def __init__(self, state: State) -> None:
        self._state = state
        self._nonces: dict[str, Message] = {}

    def routes(self) -> Iterable[web.RouteDef]:
        messages = API + r"/channels/{channel:\d+}/messages"
        server = API + r"/guilds/{server:\d+}"
        return [
            web.get(r"/attachments/{upload:\d+}", self.get_upload),
            web.get(API + "/users/@me", self.get_me),
            web.get(API + "/users/@me/guilds", self.get_servers),
            web.get(API + "/oauth2/applications/@me", self.get_application),
            web.get(API + "/gateway/bot", self.get_gateway),
            web.get(API + "/applications/{application}/commands", self.get_commands),
            web.put(API + "/applications/{application}/commands", self.put_commands),
            web.get(API + r"/channels/{channel:\d+}", self.get_channel),
            web.get(messages, self.get_messages),
            web.post(messages, self.post_message),
            web.post(messages + "/bulk-delete", self.delete_messages),
            web.get(messages + r"/{message:\d+}", self.get_message),
            web.patch(messages + r"/{message:\d+}", self.patch_message),
            web.delete(messages + r"/{message:\d+}", self.delete_message),
            web.get(server, self.get_server),
            web.get(server + "/channels", self.get_channels),
            web.get(server + r"/members/{member:\d+}", self.get_member),
            web.patch(server + r"/members/{member:\d+}", self.time_out),
            web.put(server + r"/bans/{member:\d+}", self.ban),
            web.post(server + "/bulk-ban", self.ban_many),
        ]

    async def get_upload(self, request: web.Request) -> web.Response:
        return web.Response(body=find(request, "upload", self._state.uploads).data)

    async def get_me(self, _: web.Request) -> web.Response:
        return respond(payloads.user())

    async def get_servers(self, _: web.Request) -> web.Response:
        return respond([payloads.server(server) for server in self._state.servers])

    async def get_application(self, _: web.Request) -> web.Response:
        return respond(payloads.application(message_content=self._state.message_content))

    async def get_gateway(self, _: web.Request) -> web.Response:
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        url, shards = self._state.gateway.url, self._state.shard_count
        return respond({"url": url, "shards": shards, "session_start_limit": limit})

    async def get_commands(self, _: web.Request) -> web.Response:
        return respond(self._state.commands)

    async def put_commands(self, request: web.Request) -> web.Response:
        given = await request.json()
        entry_points = [each for each in self._state.commands if each["type"] == ENTRY_POINT]
        if entry_points and all(each["type"] != ENTRY_POINT for each in given):
            raise ApiError(HTTPStatus.BAD_REQUEST, 50240, "Cannot remove the Entry Point command")
        self._state.commands = [
            {"id": str(new_id()), "application_id": str(BOT_ID), "description": ""} | command
            for command in given
        ]
        return respond(self._state.commands)

    async def get_channel(self, request: web.Request) -> web.Response:
        return respond(payloads.channel(self._channel(request)))

    async def post_message(self, request: web.Request) -> web.Response:
        channel = self._channel(request)
        body, uploads = await read_body(request, self._state)
        may = channel.server.bot.permissions(channel)
        require(may.send_messages and (may.embed_links or not body.get("embeds")))
        require(may.attach_files or not uploads)
        if earlier := self._nonces.get(body.get("nonce", "")):
            return respond(self._state.payload(earlier))
        parent = channel.stored.get(int(body.get("message_reference", {}).get("message_id", 0)))
        message = fill(Message(channel, channel.server.bot, reply_to=parent), body, uploads)
        if body.get("enforce_nonce"):
            self._nonces[body["nonce"]] = message
        return respond(self._state.payload(self._state.create(message)))

    async def get_messages(self, request: web.Request) -> web.Response:
        """Newest first. Without Read Message History, Discord answers with none."""
        channel, query = self._channel(request), request.query
        if (limit := int(query.get("limit", 50))) not in HISTORY:
            raise invalid("limit must be 1 to 100")
        if not channel.server.bot.permissions(channel).read_message_history:
            return respond([])
        after, before = int(query.get("after", 0)), int(query.get("before", 2**63))
        found = [message for message in channel.messages if after < message.id < before]
        found = found[:limit] if "after" in query else found[-limit:]
        return respond([self._state.payload(message) for message in reversed(found)])

    async def get_message(self, request: web.Request) -> web.Response:
        return respond(self._state.payload(self._message(request)))

    async def patch_message(self, request: web.Request) -> web.Response:
        body, uploads = await read_body(request, self._state)
        message = self._message(request)
        if message.author.id != BOT_ID:
            raise ApiError(HTTPStatus.FORBIDDEN, 50005, "Cannot edit another user's message")
        return respond(self._state.payload(self._state.update(fill(message, body, uploads))))

    async def delete_message(self, request: web.Request) -> web.Response:
        message = self._message(request)
        bot = message.channel.server.bot
        require(message.author is bot or bot.permissions(message.channel).manage_messages)
        self._state.delete(message)
        return respond()

    async def delete_messages(self, request: web.Request) -> web.Response:
        channel = self._channel(request)
        require(channel.server.bot.permissions(channel).manage_messages)
        ids = {int(each) for each in (await request.json())["messages"]}
        if len(ids) not in BULK_DELETE:
            raise invalid("a bulk delete takes 2 to 100 messages")
        self._state.delete_many([channel.stored[each] for each in ids & channel.stored.keys()])
        return respond()

    async def get_server(self, request: web.Request) -> web.Response:
        return respond(payloads.server(self._server(request)))

    async def get_channels(self, request: web.Request) -> web.Response:
        return respond([payloads.channel(each) for each in self._server(request).channels])

    async def get_member(self, request: web.Request) -> web.Response:
        return respond(payloads.member(self._member(request)))

    async def time_out(self, request: web.Request) -> web.Response:
        member = self._member(request)
        require(member.server.bot.permissions().moderate_members and _outranked(member))
        require(not member.permissions().administrator)
        until = (await request.json())["communication_disabled_until"]
        if until and datetime.fromisoformat(until) > utcnow() + LONGEST_TIMEOUT:
            raise invalid("a timeout lasts 28 days at most")
        member.timed_out_until = until
        return respond(payloads.member(member))

    async def ban(self, request: web.Request) -> web.Response:
        server = self._server(request)
        require(server.bot.permissions().ban_members)
        seconds = int(request.query.get("delete_message_seconds", 0))
        require(self._ban(server, int(request.match_info["member"]), seconds))
        return respond()

    async def ban_many(self, request: web.Request) -> web.Response:
        server, body = self._server(request), await request.json()
        require(server.bot.permissions().ban_members and server.bot.permissions().manage_guild)
        if len(ids := body["user_ids"]) not in BULK_BAN:
            raise invalid("a bulk ban takes 1 to 200 accounts")
        seconds = body.get("delete_message_seconds", 0)
        banned = [str(each) for each in ids if self._ban(server, int(each), seconds)]
        if not banned:
            raise ApiError(HTTPStatus.BAD_REQUEST, 500000, "Failed to ban users")
        failed = [str(each) for each in ids if str(each) not in banned]
        return respond({"banned_users": banned, "failed_users": failed})

    def _ban(self, server: Guild, member_id: int, seconds: int) -> bool:
        """Also delete their messages of the last `seconds`. One who has left can be banned too."""
        if member := server.members.get(member_id):
            if not _outranked(member):
                return False
            server.banned.add(server.members.pop(member.id))
        since = time_snowflake(utcnow() - timedelta(seconds=seconds))
        for channel in server.channels if seconds else ():
            own = (each for each in channel.stored.values() if each.author.id == member_id)
            self._state.delete_many([message for message in own if message.id > since])
        return True

    def _server(self, request: web.Request) -> Guild:
        return find(request, "server", {server.id: server for server in self._state.servers})

    def _member(self, request: web.Request) -> Member:
        return find(request, "member", self._server(request).members)

    def _channel(self, request: web.Request) -> Channel:
        channels = {each.id: each for server in self._state.servers for each in server.channels}
        channel = find(request, "channel", channels)
        if not channel.server.bot.permissions(channel).view_channel:
            raise ApiError(HTTPStatus.FORBIDDEN, 50001, "Missing Access")
        return channel

    def _message(self, request: web.Request) -> Message:
        return find(request, "message", self._channel(request).stored)


def _outranked(member: Member) -> bool:
    return member is not member.server.owner and member.rank < member.server.bot.rank

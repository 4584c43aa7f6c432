"""The part of Discord's HTTP API that a moderation bot uses, with Discord's refusals."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from http import HTTPStatus

from aiohttp import web
from discord import ApplicationFlags, Permissions
from discord.utils import time_snowflake, utcnow

from scripts.harness.automod import KEYWORD, add_rule
from scripts.harness.state import State
from scripts.harness.wire import API, ApiError, fill, find, invalid, read_body, require, respond
from scripts.harness.world import (
    BOT_ID,
    Channel,
    Guild,
    Member,
    Message,
    new_id,
    user_payload,
)

BULK_DELETE = range(2, 101)
BULK_BAN = range(1, 201)
HISTORY = range(1, 101)
LONGEST_TIMEOUT = timedelta(days=28)
LONGEST_INVITE_PAUSE = timedelta(days=1)
ENTRY_POINT = 4  # The type of the command that comes with Activities.
MAX_KEYWORD_RULES = 6
APPLICATION = user_payload() | {
    "name": "Bayeliff",
    "description": "",
    "icon": None,
    "bot_public": False,
    "bot_require_code_grant": False,
    "owner": user_payload(BOT_ID + 1, "operator"),
    "verify_key": "",
}


def _outranked(server: Guild, member_id: int) -> bool:
    """By the bot. One who has left has no rank."""
    member = server.members.get(member_id)
    return member is None or (member is not server.owner and _rank(member) < _rank(server.bot))


def _rank(member: Member) -> int:
    return max((role.position for role in member.roles), default=0)


class Rest:
    def __init__(self, state: State) -> None:
        self.state = state
        self._nonces: dict[str, Message] = {}

    def routes(self) -> Iterable[web.RouteDef]:
        messages = API + r"/channels/{channel:\d+}/messages"
        server = API + r"/guilds/{server:\d+}"
        rules = server + "/auto-moderation/rules"
        return [
            web.get(r"/attachments/{upload:\d+}", self.get_upload),
            web.get(API + "/gateway/bot", self.get_gateway),
            web.get(API + "/users/@me", self.get_me),
            web.get(API + "/users/@me/guilds", self.get_servers),
            web.get(API + "/oauth2/applications/@me", self.get_application),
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
            web.put(server + "/incident-actions", self.pause_invites),
            web.patch(server, self.get_server),  # discord.py follows a pause with an empty edit.
            web.get(rules, self.get_rules),
            web.post(rules, self.post_rule),
            web.patch(rules + r"/{rule:\d+}", self.patch_rule),
            web.delete(rules + r"/{rule:\d+}", self.delete_rule),
        ]

    async def get_upload(self, request: web.Request) -> web.Response:
        return web.Response(body=find(request, "upload", self.state.uploads).data)

    async def get_gateway(self, _: web.Request) -> web.Response:
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        url, shards = self.state.gateway.url, self.state.gateway.shard_count
        return respond({"url": url, "shards": shards, "session_start_limit": limit})

    async def get_servers(self, _: web.Request) -> web.Response:
        return respond([server.payload() for server in self.state.servers])

    async def get_channel(self, request: web.Request) -> web.Response:
        return respond(self._channel(request).payload())

    async def get_channels(self, request: web.Request) -> web.Response:
        return respond([each.payload() for each in self._server(request).channels])

    async def get_me(self, _: web.Request) -> web.Response:
        return respond(user_payload())

    async def get_application(self, _: web.Request) -> web.Response:
        flags = ApplicationFlags(gateway_message_content_limited=self.state.gateway.message_content)
        return respond(APPLICATION | {"flags": flags.value})

    async def get_commands(self, _: web.Request) -> web.Response:
        return respond(self.state.commands)

    async def put_commands(self, request: web.Request) -> web.Response:
        given = await request.json()
        entry_points = [each for each in self.state.commands if each["type"] == ENTRY_POINT]
        if entry_points and all(each["type"] != ENTRY_POINT for each in given):
            raise ApiError(HTTPStatus.BAD_REQUEST, 50240, "Cannot remove the Entry Point command")
        self.state.commands = [
            {"id": str(new_id()), "application_id": str(BOT_ID), "description": ""} | command
            for command in given
        ]
        return respond(self.state.commands)

    async def post_message(self, request: web.Request) -> web.Response:
        """A message whose nonce was seen before is not posted again."""
        channel, may = self._channel(request), self._rights(request)
        body, uploads = await read_body(request, self.state)
        require(may.send_messages and (may.embed_links or not body.get("embeds")))
        require(may.attach_files or not body.get("attachments"))
        if earlier := self._nonces.get(body.get("nonce", "")):
            return respond(self.state.payload(earlier))
        parent = channel.stored.get(int(body.get("message_reference", {}).get("message_id", 0)))
        message = fill(Message(channel, channel.server.bot, reply_to=parent), body, uploads)
        if body.get("enforce_nonce"):
            self._nonces[body["nonce"]] = message
        return respond(self.state.payload(self.state.create(message)))

    async def get_messages(self, request: web.Request) -> web.Response:
        """Newest first. Without Read Message History, Discord answers with none."""
        channel, query = self._channel(request), request.query
        if (limit := int(query.get("limit", 50))) not in HISTORY:
            raise invalid("limit must be 1 to 100")
        if not self._rights(request).read_message_history:
            return respond([])
        after, before = int(query.get("after", 0)), int(query.get("before", 2**63))
        found = [message for message in channel.messages if after < message.id < before]
        found = found[:limit] if "after" in query else found[-limit:]
        return respond([self.state.payload(message) for message in reversed(found)])

    async def get_message(self, request: web.Request) -> web.Response:
        return respond(self.state.payload(self._message(request)))

    async def patch_message(self, request: web.Request) -> web.Response:
        body, uploads = await read_body(request, self.state)
        if (message := self._message(request)).author.id != BOT_ID:
            raise ApiError(HTTPStatus.FORBIDDEN, 50005, "Cannot edit another user's message")
        return respond(self.state.payload(self.state.update(fill(message, body, uploads))))

    async def delete_message(self, request: web.Request) -> web.Response:
        message = self._message(request)
        require(message.author.id == BOT_ID or self._rights(request).manage_messages)
        self.state.delete(message)
        return respond()

    async def delete_messages(self, request: web.Request) -> web.Response:
        channel = self._channel(request)
        require(self._rights(request).manage_messages)
        ids = {int(each) for each in (await request.json())["messages"]}
        if len(ids) not in BULK_DELETE:
            raise invalid("a bulk delete takes 2 to 100 messages")
        self.state.delete_many([channel.stored[each] for each in ids & channel.stored.keys()])
        return respond()

    async def get_member(self, request: web.Request) -> web.Response:
        return respond(self._member(request).payload())

    async def time_out(self, request: web.Request) -> web.Response:
        member = self._member(request)
        require(self._rights(request).moderate_members and _outranked(member.server, member.id))
        require(not member.permissions().administrator)
        until = (await request.json())["communication_disabled_until"]
        if until and datetime.fromisoformat(until) > utcnow() + LONGEST_TIMEOUT:
            raise invalid("a timeout lasts 28 days at most")
        member.timed_out_until = until
        return respond(member.payload())

    async def ban(self, request: web.Request) -> web.Response:
        server, member_id = self._server(request), int(request.match_info["member"])
        require(self._rights(request).ban_members and _outranked(server, member_id))
        self._ban(server, member_id, int(request.query.get("delete_message_seconds", 0)))
        return respond()

    async def ban_many(self, request: web.Request) -> web.Response:
        server, body, may = self._server(request), await request.json(), self._rights(request)
        require(may.ban_members and may.manage_guild)
        if len(ids := body["user_ids"]) not in BULK_BAN:
            raise invalid("a bulk ban takes 1 to 200 accounts")
        if not (banned := [str(each) for each in ids if _outranked(server, int(each))]):
            raise ApiError(HTTPStatus.BAD_REQUEST, 500000, "Failed to ban users")
        for member_id in banned:
            self._ban(server, int(member_id), body.get("delete_message_seconds", 0))
        failed = [str(each) for each in ids if str(each) not in banned]
        return respond({"banned_users": banned, "failed_users": failed})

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
        require(self._rights(request).manage_guild)
        until = (await request.json())["invites_disabled_until"]
        if until and datetime.fromisoformat(until) > utcnow() + LONGEST_INVITE_PAUSE:
            raise invalid("invites are paused for a day at most")
        return respond(await request.json())

    async def get_server(self, request: web.Request) -> web.Response:
        return respond(self._server(request).payload())

    async def get_rules(self, request: web.Request) -> web.Response:
        return respond(list(self._server(request).rules.values()))

    async def post_rule(self, request: web.Request) -> web.Response:
        server = self._server(request)
        kinds = [rule["trigger_type"] for rule in server.rules.values()]
        if kinds.count(KEYWORD) >= MAX_KEYWORD_RULES:
            raise invalid(f"a server takes {MAX_KEYWORD_RULES} keyword rules")
        return respond(add_rule(server, BOT_ID, await request.json()))

    async def patch_rule(self, request: web.Request) -> web.Response:
        rule = find(request, "rule", self._server(request).rules)
        rule.update(await request.json())
        return respond(rule)

    async def delete_rule(self, request: web.Request) -> web.Response:
        rules = self._server(request).rules
        del rules[int(find(request, "rule", rules)["id"])]
        return respond()

    def _rights(self, request: web.Request) -> Permissions:
        """The bot's, in the channel or the server that the request names."""
        channel = self._channel(request) if "channel" in request.match_info else None
        return (channel.server if channel else self._server(request)).bot.permissions(channel)

    def _server(self, request: web.Request) -> Guild:
        server = find(request, "server", {server.id: server for server in self.state.servers})
        require(server.bot.permissions().manage_guild or "/auto-moderation/" not in request.path)
        return server

    def _member(self, request: web.Request) -> Member:
        return find(request, "member", self._server(request).members)

    def _channel(self, request: web.Request) -> Channel:
        channels = {each.id: each for server in self.state.servers for each in server.channels}
        if (channel := find(request, "channel", channels)).hidden:
            raise ApiError(HTTPStatus.FORBIDDEN, 50001, "Missing Access")
        return channel

    def _message(self, request: web.Request) -> Message:
        return find(request, "message", self._channel(request).stored)

"""The stand-in's HTTP API with Discord's refusals, and the routes that only tests reach."""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from http import HTTPStatus

from aiohttp import web
from discord import AutoModRuleTriggerType, Permissions
from discord.utils import utcnow

from bayeliff.demo.standin.rest import API, APPLICATION, BLOCK, ApiError, Rest, respond
from bayeliff.demo.standin.world import BOT_ID, Channel, Guild, Json, Member, new_id
from scripts.harness.gateway import ShardedState, is_hidden
from scripts.harness.limits import invalid, sent_json

BULK_DELETE = range(2, 101)
BULK_BAN = range(1, 201)
HISTORY = range(1, 101)
LONGEST_TIMEOUT = timedelta(days=28)
LONGEST_INVITE_PAUSE = timedelta(days=1)
ENTRY_POINT = 4  # The type of the command that comes with Activities.
MAX_KEYWORD_RULES = 6
KEYWORD = AutoModRuleTriggerType.keyword.value


def add_rule(server: Guild, creator_id: int, body: Json) -> Json:
    """An AutoMod rule that someone made in Server Settings."""
    rule_id = new_id()
    rule = {
        "id": str(rule_id),
        "guild_id": str(server.id),
        "creator_id": str(creator_id),
        "event_type": 1,
        "trigger_type": KEYWORD,
        "trigger_metadata": {},
        "actions": [{"type": BLOCK, "metadata": {}}],
        "enabled": False,
        "exempt_roles": [],
        "exempt_channels": [],
    } | body
    server.rules[rule_id] = rule
    return rule


def require(allowed: bool) -> None:
    if not allowed:
        raise ApiError(HTTPStatus.FORBIDDEN, 50013, "Missing Permissions")


def _outranked(server: Guild, member_id: int) -> bool:
    """By the bot. One who has left has no rank."""
    member = server.members.get(member_id)
    return member is None or (member is not server.owner and _rank(member) < _rank(server.bot))


def _rank(member: Member) -> int:
    return max((role.position for role in member.roles), default=0)


class StrictRest(Rest):
    """Add here the routes and rules that the tour and the playground never meet."""

    state: ShardedState

    def __init__(self, state: ShardedState) -> None:
        super().__init__(state)
        self._nonces: dict[str, object] = {}

    def routes(self) -> Iterable[web.RouteDef]:
        server = API + r"/guilds/{server:\d+}"
        return [
            *super().routes(),
            web.get(API + "/gateway/bot", self.get_gateway),
            web.get(API + "/users/@me/guilds", self.get_servers),
            web.get(API + r"/channels/{channel:\d+}", self.get_channel),
            web.get(server, self.get_server),
            web.get(server + "/channels", self.get_channels),
        ]

    async def pause_invites(self, request: web.Request) -> web.Response:
        require(self._rights(request).manage_guild)
        until = (await request.json())["invites_disabled_until"]
        if until and datetime.fromisoformat(until) > utcnow() + LONGEST_INVITE_PAUSE:
            raise invalid("invites are paused for a day at most")
        return await super().pause_invites(request)

    async def get_gateway(self, _: web.Request) -> web.Response:
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        url, shards = self.state.gateway.url, self.state.shard_count
        return respond({"url": url, "shards": shards, "session_start_limit": limit})

    async def get_servers(self, _: web.Request) -> web.Response:
        return respond([server.payload() for server in self.state.servers])

    async def get_channel(self, request: web.Request) -> web.Response:
        return respond(self._channel(request).payload())

    async def get_channels(self, request: web.Request) -> web.Response:
        return respond([each.payload() for each in self._server(request).channels])

    async def get_application(self, _: web.Request) -> web.Response:
        return respond(APPLICATION | ({} if self.state.message_content else {"flags": 0}))

    async def put_commands(self, request: web.Request) -> web.Response:
        given = await request.json()
        entry_points = [each for each in self.state.commands if each["type"] == ENTRY_POINT]
        if entry_points and all(each["type"] != ENTRY_POINT for each in given):
            raise ApiError(HTTPStatus.BAD_REQUEST, 50240, "Cannot remove the Entry Point command")
        return await super().put_commands(request)

    async def post_message(self, request: web.Request) -> web.Response:
        """A message whose nonce was seen before is not posted again."""
        body, may = await sent_json(request), self._rights(request)
        require(may.send_messages and (may.embed_links or not body.get("embeds")))
        require(may.attach_files or not body.get("attachments"))
        if earlier := self._nonces.get(body.get("nonce", "")):
            return respond(earlier)
        response = await super().post_message(request)
        if body.get("enforce_nonce"):
            self._nonces[body["nonce"]] = json.loads(response.text or "")
        return response

    async def get_messages(self, request: web.Request) -> web.Response:
        """Without Read Message History, Discord answers with none."""
        if int(request.query.get("limit", 50)) not in HISTORY:
            raise invalid("limit must be 1 to 100")
        allowed = self._rights(request).read_message_history
        return await super().get_messages(request) if allowed else respond([])

    async def patch_message(self, request: web.Request) -> web.Response:
        if self._message(request).author.id != BOT_ID:
            raise ApiError(HTTPStatus.FORBIDDEN, 50005, "Cannot edit another user's message")
        return await super().patch_message(request)

    async def delete_message(self, request: web.Request) -> web.Response:
        require(self._message(request).author.id == BOT_ID or self._rights(request).manage_messages)
        return await super().delete_message(request)

    async def delete_messages(self, request: web.Request) -> web.Response:
        require(self._rights(request).manage_messages)
        if len(set((await request.json())["messages"])) not in BULK_DELETE:
            raise invalid("a bulk delete takes 2 to 100 messages")
        return await super().delete_messages(request)

    async def time_out(self, request: web.Request) -> web.Response:
        member = self._member(request)
        require(self._rights(request).moderate_members and _outranked(member.server, member.id))
        require(not member.permissions().administrator)
        until = (await request.json())["communication_disabled_until"]
        if until and datetime.fromisoformat(until) > utcnow() + LONGEST_TIMEOUT:
            raise invalid("a timeout lasts 28 days at most")
        return await super().time_out(request)

    async def ban(self, request: web.Request) -> web.Response:
        require(self._rights(request).ban_members)
        require(_outranked(self._server(request), int(request.match_info["member"])))
        return await super().ban(request)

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

    async def post_rule(self, request: web.Request) -> web.Response:
        rules = self._server(request).rules.values()
        if sum(rule["trigger_type"] == KEYWORD for rule in rules) >= MAX_KEYWORD_RULES:
            raise invalid(f"a server takes {MAX_KEYWORD_RULES} keyword rules")
        return await super().post_rule(request)

    def _rights(self, request: web.Request) -> Permissions:
        """The bot's, in the channel or the server that the request names."""
        channel = self._channel(request) if "channel" in request.match_info else None
        return (channel.server if channel else self._server(request)).bot.permissions(channel)

    def _server(self, request: web.Request) -> Guild:
        server = super()._server(request)
        require(server.bot.permissions().manage_guild or "/auto-moderation/" not in request.path)
        return server

    def _channel(self, request: web.Request) -> Channel:
        channel = super()._channel(request)
        if is_hidden(channel):
            raise ApiError(HTTPStatus.FORBIDDEN, 50001, "Missing Access")
        return channel

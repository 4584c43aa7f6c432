"""The demonstration's stand-in for Discord, with what only tests and benchmarks need.

That is Discord's size and rate limits, nonces, shards, resumes, injected faults and a log of calls.
"""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from http import HTTPStatus

from aiohttp import web
from discord import InteractionType, MessageType

from bayeliff.demo import standin
from bayeliff.demo.standin.rest import API, APPLICATION, KEYWORD, ApiError, Rest, invalid, respond
from bayeliff.demo.standin.world import (
    BOT_ID,
    TIME_SHIFT,
    Guild,
    Json,
    Message,
    new_id,
    user_payload,
)
from scripts.harness.gateway import ShardedState
from scripts.harness.limits import check_sizes, sent_json
from scripts.harness.traffic import INJECTED_RETRY_SECONDS, ApiCall, Fault, Traffic

APP_ID = BOT_ID + 2
ENTRY_POINT = 4  # The type of the command that comes with Activities.
MAX_KEYWORD_RULES = 6


@dataclass(eq=False)
class AppMessage(Message):
    """Posted through a user-installed app, which is then its author."""

    app: str = "An app"

    def payload(self, base: str, *, with_reply: bool = True) -> Json:
        payload = super().payload(base, with_reply=with_reply)
        del payload["member"]
        return payload | {
            "type": MessageType.chat_input_command.value,
            "author": user_payload(APP_ID, self.app) | {"bot": True},
            "webhook_id": str(APP_ID),
            "application_id": str(APP_ID),
            "interaction_metadata": {
                "id": str(self.id),
                "type": InteractionType.application_command.value,
                "user": user_payload(self.author.id, self.author.name),
                "authorizing_integration_owners": {"1": str(self.author.id)},
            },
        }


class StrictRest(Rest):
    """Add here the routes and rules that the tour and the playground never meet."""

    state: ShardedState

    def __init__(self, state: ShardedState) -> None:
        super().__init__(state)
        self._shard_count = state.shard_count
        self._nonces: dict[str, object] = {}

    def routes(self) -> Iterable[web.RouteDef]:
        server = API + r"/guilds/{server:\d+}"
        return [
            *super().routes(),
            web.get(API + "/users/@me/guilds", self.get_servers),
            web.get(API + r"/channels/{channel:\d+}", self.get_channel),
            web.get(server, self.get_server),
            web.get(server + "/channels", self.get_channels),
        ]

    async def get_servers(self, _: web.Request) -> web.Response:
        return respond([server.payload() for server in self.state.servers])

    async def get_channel(self, request: web.Request) -> web.Response:
        return respond(self._channel(request).payload())

    async def get_server(self, request: web.Request) -> web.Response:
        return respond(self._server(request).payload())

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
        body = await sent_json(request)
        if earlier := self._nonces.get(body.get("nonce", "")):
            return respond(earlier)
        response = await super().post_message(request)
        if body.get("enforce_nonce"):
            self._nonces[body["nonce"]] = json.loads(response.text or "")
        return response

    async def post_rule(self, request: web.Request) -> web.Response:
        rules = self._managed_server(request).rules.values()
        if sum(rule["trigger_type"] == KEYWORD for rule in rules) >= MAX_KEYWORD_RULES:
            raise invalid(f"a server takes {MAX_KEYWORD_RULES} keyword rules")
        return await super().post_rule(request)


class StandIn(standin.StandIn):
    """`second` is the length of one second of rate limiting: 1 is like Discord, 0 has no limits."""

    state: ShardedState

    def __init__(self, *, shard_count: int = 1, second: float = 0.0) -> None:
        super().__init__(StrictRest(ShardedState(shard_count)))
        self._traffic = Traffic(self.token, second)
        self._runner.app.middlewares.extend([self._traffic.middleware, check_sizes])

    def add_server(self, name: str, *, shard: int = 0) -> Guild:
        """Add a server before the bot connects."""
        server_id = new_id()
        server_id -= ((server_id >> TIME_SHIFT) - shard) % self.state.shard_count << TIME_SHIFT
        self.state.servers.append(Guild(name, server_id))
        return self.state.servers[-1]

    def edit(self, message: Message, text: str) -> None:
        message.content = text
        self.state.update(message)

    async def online(self, shards: int = 1) -> None:
        """Wait until this many shards are connected and have read their servers."""
        await self.until(lambda: len(self.state.gateway.connections) >= shards)
        await self.caught_up()

    async def settle(self, quiet: float = 0.2) -> None:
        """Wait until the bot has read every event and made no request for `quiet` seconds."""
        await self.caught_up()
        since = time.monotonic()
        await self.until(lambda: time.monotonic() - max(since, self._traffic.last_seen) > quiet)

    async def disconnect(self, *, replay: int = 0) -> None:
        """Drop every shard. Each resumes, and gets again the messages in its last events."""
        await self.state.gateway.disconnect(replay)

    def fail(
        self,
        pattern: str,
        status: int,
        *,
        times: int = 1,
        applied: bool = False,
        code: int = 0,
        retry_after: float = INJECTED_RETRY_SECONDS,
    ) -> None:
        """Answer requests like "POST /channels/*/messages" with an error.

        With `applied` the request takes effect first, as when a proxy times out.
        """
        self._traffic.faults.append(Fault(pattern, status, times, applied, code, retry_after))

    def calls(self, pattern: str = "*") -> list[ApiCall]:
        return [call for call in self._traffic.calls if fnmatch(call.route, pattern)]

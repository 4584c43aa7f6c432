"""A stand-in for Discord on the loopback interface, for load and fault tests.

Unmodified discord.py connects to it, and its methods act as the people in a server would.
"""

import asyncio
import contextlib
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from fnmatch import fnmatch
from typing import Self, TypeVar

import discord
from aiohttp import web
from discord import InteractionType

from bayeliff.errors import BayeliffError
from scripts.harness.gateway import Gateway
from scripts.harness.interactions import (
    ACKNOWLEDGE_SECONDS,
    Interactions,
    Reply,
    Value,
    lookup,
    menu_data,
    slash_data,
)
from scripts.harness.limits import check_sizes
from scripts.harness.rest import Rest
from scripts.harness.state import State
from scripts.harness.traffic import INJECTED_RETRY_SECONDS, ApiCall, Fault, Traffic
from scripts.harness.wire import LOOPBACK, pointed_at
from scripts.harness.world import TIME_SHIFT, Channel, Guild, Json, Member, Message, new_id

TIMEOUT_SECONDS = 30.0
POLL_SECONDS = 0.005
PUMP_BATCH = 1_000

T = TypeVar("T")
_COMMAND = InteractionType.application_command


class StandIn:
    """Use as `async with StandIn() as stage`.

    `second` is the length of one second of rate limiting: 1 is like Discord, 0 has no limits.
    """

    def __init__(self, *, shard_count: int = 1, second: float = 0.0) -> None:
        self.token = secrets.token_urlsafe()
        self.port = 0
        self.state = State(Gateway(shard_count))
        self._interactions = Interactions(self.state)
        self._traffic = Traffic(self.token, second)
        limit = discord.utils.DEFAULT_FILE_SIZE_LIMIT_BYTES
        app = web.Application(
            middlewares=[self._traffic.middleware, check_sizes], client_max_size=limit
        )
        app.add_routes([*Rest(self.state).routes(), *self._interactions.routes()])
        app.router.add_get("/gateway", self.state.gateway.serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=POLL_SECONDS)

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, 0).start()
        self.port = self._runner.addresses[0][1]
        self.state.url = f"http://{LOOPBACK}:{self.port}"
        self.state.gateway.url = f"ws://{LOOPBACK}:{self.port}/gateway"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    def add_server(self, name: str, *, shard: int = 0) -> Guild:
        """Add a server before the bot connects."""
        server_id, shards = new_id(), self.state.gateway.shard_count
        server_id -= ((server_id >> TIME_SHIFT) - shard) % shards << TIME_SHIFT
        self.state.servers.append(Guild(name, server_id))
        return self.state.servers[-1]

    @contextlib.asynccontextmanager
    async def connected(self, bot: discord.Client) -> AsyncIterator[None]:
        """Run `bot` in this process, from ready until the block ends."""
        with pointed_at(self.port):
            async with bot:
                await bot.login(self.token)
                running = asyncio.create_task(bot.connect())
                await self.until(lambda: bot.is_ready() or running.done())
                if running.done():
                    running.result()
                try:
                    yield
                finally:
                    await bot.close()
                    await running

    def say(self, member: Member, channel: Channel, text: str) -> Message:
        return self.state.create(Message(channel, member, text))

    def edit(self, message: Message, text: str) -> None:
        message.content = text
        self.state.update(message)

    async def pump(self, channel: Channel, lines: Iterable[tuple[Member, str]]) -> None:
        """Send messages as fast as the bot reads them, keeping none of them."""
        for batch in discord.utils.as_chunks(lines, PUMP_BATCH):
            events = [self.state.payload(Message(channel, *line)) for line in batch]
            # Asked before this batch is queued, so that the bot always has one to read.
            earlier_read = asyncio.ensure_future(self.caught_up())
            await asyncio.sleep(0)
            for event in events:
                self.state.gateway.dispatch(channel.server, "MESSAGE_CREATE", event)
            await earlier_read
        await self.caught_up()

    async def command(
        self, member: Member, channel: Channel, name: str, /, **values: Value
    ) -> Reply:
        """Run a slash command, such as "bayeliff check", and wait for its answer."""
        command = lookup(self.state, name, member, channel)
        data = slash_data(self.state, command, values)
        return await self._interact(Reply(member, channel), _COMMAND, data)

    async def complete(
        self, member: Member, channel: Channel, name: str, option: str, /, **values: Value
    ) -> list[Json]:
        """The bot's suggestions for one option, given the values typed so far."""
        command = lookup(self.state, name, member, channel)
        data = slash_data(self.state, command, {option: ""} | values, option)
        reply = Reply(member, channel)
        await self._acknowledged(reply, InteractionType.autocomplete, data)
        return reply.choices

    async def menu(self, member: Member, message: Message, name: str) -> Reply:
        """Choose from a message's Apps menu."""
        data = menu_data(self.state, lookup(self.state, name, member, message.channel), message)
        return await self._interact(Reply(member, message.channel), _COMMAND, data)

    async def click(
        self, member: Member, message: Message, label: str, values: Sequence[str] = ()
    ) -> Reply:
        """Press the button with this label, or pick values in the select with this placeholder."""
        control = message.controls.get(label)
        if control is None or control.get("disabled"):
            raise BayeliffError(f"That message has no {label!r} to press.")
        data = {"custom_id": control["custom_id"], "component_type": control["type"]}
        reply = Reply(member, message.channel, original=message)
        return await self._interact(reply, InteractionType.component, data | {"values": values})

    async def _interact(self, reply: Reply, kind: InteractionType, data: Json) -> Reply:
        clicked = reply.original
        before = clicked and clicked.edited_at
        await self._acknowledged(reply, kind, data)
        await self.until(lambda: reply.messages or (clicked and clicked.edited_at != before))
        return reply

    async def _acknowledged(self, reply: Reply, kind: InteractionType, data: Json) -> None:
        self._interactions.start(reply, kind, data)
        await self.until(lambda: reply.seconds is not None, ACKNOWLEDGE_SECONDS)

    async def until(self, check: Callable[[], T | None], seconds: float = TIMEOUT_SECONDS) -> T:
        """Wait for `check` to return something true, and return that."""
        deadline = time.monotonic() + seconds
        while not (result := check()):
            if time.monotonic() > deadline:
                raise BayeliffError(f"The bot did not respond within {seconds:g} seconds.")
            await asyncio.sleep(POLL_SECONDS)
        return result

    async def caught_up(self) -> None:
        """Wait until the bot has read every event so far; it may still be acting on them."""
        for connection in list(self.state.gateway.connections):
            await connection.caught_up()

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

    def recover(self) -> None:
        """Drop the errors that have not yet been given."""
        self._traffic.faults.clear()

    def calls(self, pattern: str = "*") -> list[ApiCall]:
        return [call for call in self._traffic.calls if fnmatch(call.route, pattern)]

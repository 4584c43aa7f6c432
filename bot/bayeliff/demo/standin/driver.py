"""Starts the stand-in and acts on it as the people in a server would."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from typing import Self, TypeVar
from unittest.mock import patch

import discord
from aiohttp import web
from discord import InteractionType
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from bayeliff.demo.standin.gateway import Gateway, State
from bayeliff.demo.standin.interactions import (
    ACKNOWLEDGE_SECONDS,
    Answers,
    Interactions,
    Reply,
    Value,
    lookup,
    menu_data,
    modal_data,
    slash_data,
)
from bayeliff.demo.standin.rest import API, Rest, answer_errors, automod_blocks
from bayeliff.demo.standin.world import Attachment, Channel, Guild, Json, Member, Message, new_id
from bayeliff.errors import BayeliffError

LOOPBACK = "127.0.0.1"
TIMEOUT_SECONDS = 30.0
POLL_SECONDS = 0.005
PUMP_BATCH = 1_000

T = TypeVar("T")
_COMMAND = InteractionType.application_command


@contextlib.contextmanager
def pointed_at(port: int) -> Iterator[None]:
    """Send all of discord.py's traffic in this process to a stand-in on this machine."""
    with (
        patch.object(Route, "BASE", f"http://{LOOPBACK}:{port}{API}"),
        patch.object(discord.Asset, "BASE", f"http://{LOOPBACK}:{port}"),
        patch.object(DiscordWebSocket, "DEFAULT_GATEWAY", URL(f"ws://{LOOPBACK}:{port}/gateway")),
    ):
        yield


class StandIn:
    """Use as `async with StandIn() as stage`. The tests give it a stricter `rest` of their own."""

    def __init__(self, rest: Rest | None = None) -> None:
        rest = rest or Rest(State(Gateway()))
        self.token = secrets.token_urlsafe()
        self.port = 0
        self.state = rest.state
        self.interactions = Interactions(self.state)
        limit = discord.utils.DEFAULT_FILE_SIZE_LIMIT_BYTES
        app = web.Application(middlewares=[answer_errors], client_max_size=limit)
        app.add_routes([*rest.routes(), *self.interactions.routes()])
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

    def add_server(self, name: str) -> Guild:
        """Add a server before the bot connects."""
        self.state.servers.append(Guild(name, new_id()))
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

    def say(
        self,
        member: Member,
        channel: Channel,
        text: str,
        *,
        reply_to: Message | None = None,
        uploads: Iterable[Attachment] = (),
    ) -> Message:
        """`<@id>` in the text mentions that member."""
        message = Message(channel, member, text, reply_to=reply_to, uploads=list(uploads))
        return self.state.create(message)

    def refusal(self, member: Member, channel: Channel, text: str = "") -> str | None:
        """Why Discord would not let the member say this. `say` itself refuses nothing."""
        if member.banned:
            return f"{member.name} is banned."
        if member.timed_out:
            return f"{member.name} is timed out."
        return "AutoMod blocked that message." if automod_blocks(member, channel, text) else None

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

    async def menu(
        self, member: Member, target: Message | Member, name: str, channel: Channel | None = None
    ) -> Reply:
        """Choose from a message's Apps menu, or from a member's in some channel."""
        if isinstance(target, Message):
            channel = target.channel
        channel = channel or member.server.channels[0]
        command = lookup(self.state, name, member, channel)
        data = menu_data(self.state, command, target)
        return await self._interact(Reply(member, channel), _COMMAND, data)

    async def submit(self, opened: Reply, answers: Answers | None = None) -> Reply:
        """Fill in the modal that the bot answered with, by its fields' labels."""
        if opened.modal is None:
            raise BayeliffError("That form is not open.")
        data = modal_data(opened.modal, answers or {})
        reply = Reply(opened.member, opened.channel, original=opened.original)
        return await self._interact(reply, InteractionType.modal_submit, data)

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
        await self.until(
            lambda: reply.messages or reply.modal or (clicked and clicked.edited_at != before)
        )
        return reply

    async def _acknowledged(self, reply: Reply, kind: InteractionType, data: Json) -> None:
        self.interactions.start(reply, kind, data)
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

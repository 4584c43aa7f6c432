"""The websocket that sends the bot its events, and the changes to messages that raise them."""

import asyncio
import contextlib
import itertools
from collections import deque
from collections.abc import Callable

import msgspec
from aiohttp import WSMsgType, web
from discord.gateway import DiscordWebSocket as Op
from discord.utils import utcnow

from bayeliff.demo.standin.world import Attachment, Guild, Json, Message, user_payload

HEARTBEAT_MILLISECONDS = 41_250
MEMBERS_A_REQUEST = 100


class Connection:
    """One websocket. Frames are queued, so that events can be raised from plain functions."""

    def __init__(self, socket: web.WebSocketResponse) -> None:
        self.socket = socket
        self.pongs: deque[asyncio.Event] = deque()
        self.outbox: asyncio.Queue[bytes | asyncio.Event] = asyncio.Queue()

    def send(self, op: int, data: object = None, **fields: object) -> None:
        self.outbox.put_nowait(msgspec.json.encode({"op": op, "d": data} | fields))

    async def caught_up(self) -> None:
        """A client answers a ping only once it has read every frame before it."""
        answered = asyncio.Event()
        self.pongs.append(answered)
        self.outbox.put_nowait(answered)
        await answered.wait()

    async def write(self) -> None:
        with contextlib.suppress(ConnectionError):  # The reader notices too, and cleans up.
            while True:
                frame = await self.outbox.get()
                await (self._write(frame) if isinstance(frame, bytes) else self.socket.ping())

    async def _write(self, frame: bytes) -> None:
        await self.socket.send_str(frame.decode())


class Gateway:
    """Every connection gets every event. A bot that loses its connection must identify again."""

    def __init__(self) -> None:
        self.url = ""
        self.servers: list[Guild] = []
        self.connections: list[Connection] = []  # Those that have identified.
        self._sequence = itertools.count(1)

    def dispatch(self, server: Guild, event: str, data: Json) -> None:
        for connection in self.connections:
            connection.send(Op.DISPATCH, data, t=event, s=next(self._sequence))

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        connection = self._connection(socket, request)
        connection.send(Op.HELLO, {"heartbeat_interval": HEARTBEAT_MILLISECONDS})
        writer = asyncio.create_task(connection.write())
        try:
            await self._read(connection)
        finally:
            writer.cancel()
            self._detach(connection)
        return socket

    def _connection(self, socket: web.WebSocketResponse, request: web.Request) -> Connection:
        """Uncompressed, which discord.py accepts whatever it asked for."""
        return Connection(socket)

    async def _read(self, connection: Connection) -> None:
        async for frame in connection.socket:
            if frame.type is WSMsgType.PONG:
                connection.pongs.popleft().set()
            elif frame.type is WSMsgType.TEXT:
                await self._handle(connection, frame.json())

    async def _handle(self, connection: Connection, frame: Json) -> None:
        match frame["op"]:
            case Op.HEARTBEAT:
                connection.send(Op.HEARTBEAT_ACK)
            case Op.IDENTIFY:
                await self._identify(connection, frame["d"])
            case Op.RESUME:
                self._resume(connection, frame["d"])
            case Op.REQUEST_MEMBERS:
                self._send_members(frame["d"])

    def _send_members(self, data: Json) -> None:
        """Without the members intent, a bot may still ask for up to 100 members by id."""
        server = next(each for each in self.servers if each.id == int(data["guild_id"]))
        ids = [int(each) for each in data.get("user_ids", ())][:MEMBERS_A_REQUEST]
        members = [server.members[each].payload() for each in ids if each in server.members]
        place = {"guild_id": str(server.id), "chunk_index": 0, "chunk_count": 1}
        answer = {"members": members, "nonce": data.get("nonce")}
        self.dispatch(server, "GUILD_MEMBERS_CHUNK", place | answer)

    async def _identify(self, connection: Connection, data: Json) -> None:
        self.connections.append(connection)
        for event, payload in self._first_events(self.servers, "session", data["shard"]):
            connection.send(Op.DISPATCH, payload, t=event, s=next(self._sequence))

    def _first_events(
        self, servers: list[Guild], session_id: str, shard: list[int]
    ) -> list[tuple[str, Json]]:
        ready = {
            "user": user_payload(),
            "guilds": [{"id": str(server.id), "unavailable": True} for server in servers],
            "session_id": session_id,
            "resume_gateway_url": self.url,
            "shard": shard,
        }
        return [("READY", ready), *(("GUILD_CREATE", server.payload()) for server in servers)]

    def _resume(self, connection: Connection, data: Json) -> None:
        connection.send(Op.INVALIDATE_SESSION, False)

    def _detach(self, connection: Connection) -> None:
        for answered in connection.pongs:
            answered.set()
        if connection in self.connections:
            self.connections.remove(connection)


class State:
    """What the stand-in holds. Each change to a message raises the event that Discord would."""

    def __init__(self, gateway: Gateway) -> None:
        self.url = ""
        self.gateway = gateway
        self.servers = gateway.servers
        self.commands: list[Json] = []
        self.uploads: dict[int, Attachment] = {}
        self.watchers: list[Callable[[Message], None]] = []

    def payload(self, message: Message) -> Json:
        return message.payload(self.url)

    def create(self, message: Message) -> Message:
        message.channel.stored[message.id] = message
        self.uploads.update((upload.id, upload) for upload in message.uploads)
        self._announce("MESSAGE_CREATE", message, self.payload(message))
        return message

    def update(self, message: Message) -> Message:
        message.edited_at = utcnow().isoformat()
        self._announce("MESSAGE_UPDATE", message, self.payload(message))
        return message

    def delete(self, message: Message) -> None:
        del message.channel.stored[message.id]
        data = message.location() | {"id": str(message.id)}
        self._announce("MESSAGE_DELETE", message, data)

    def delete_many(self, messages: list[Message]) -> None:
        for message in messages:
            self.delete(message)

    def _announce(self, event: str, message: Message, data: Json) -> None:
        if message.only_for is None:
            self.gateway.dispatch(message.channel.server, event, data)
        self.notify(message)

    def notify(self, message: Message) -> None:
        for watcher in self.watchers:
            watcher(message)

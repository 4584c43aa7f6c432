"""The websocket that sends the bot its events, with shards, compression and resumed sessions."""

import asyncio
import contextlib
import zlib
from collections import deque
from enum import IntEnum

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web
from discord import Intents
from discord.gateway import DiscordWebSocket as Op

from scripts.harness.world import TIME_SHIFT, Guild, Json, new_id, user_payload

HEARTBEAT_MILLISECONDS = 41_250
MEMBERS_A_REQUEST = 100
RESUMABLE_EVENTS = 20_000


class CloseCode(IntEnum):
    RESUMABLE = 4000
    DISALLOWED_INTENTS = 4014


class Connection:
    """One websocket. Frames are queued, so that events can be raised from plain functions."""

    def __init__(self, socket: web.WebSocketResponse, *, compressed: bool) -> None:
        self.socket = socket
        self.pongs: deque[asyncio.Event] = deque()
        self.outbox: asyncio.Queue[bytes | asyncio.Event] = asyncio.Queue()
        # As Discord sends, so that a benchmark's bot pays for unpacking.
        self._zlib = zlib.compressobj(zlib.Z_BEST_SPEED) if compressed else None

    def send(self, op: int, data: object = None) -> None:
        self.outbox.put_nowait(msgspec.json.encode({"op": op, "d": data}))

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
        if self._zlib:
            packed = self._zlib.compress(frame) + self._zlib.flush(zlib.Z_SYNC_FLUSH)
            await self.socket.send_bytes(packed)
        else:
            await self.socket.send_str(frame.decode())


class Session:
    """A shard's numbered events, which outlive its connection."""

    def __init__(self, shard: int, shard_count: int, connection: Connection) -> None:
        self.id = str(new_id())
        self.shard, self.shard_count = shard, shard_count
        self.connection: Connection | None = connection
        self.replay = 0  # Events, already seen, that the next resume sends again.
        self._sequence = 0
        self._recent: deque[tuple[int, str, bytes]] = deque(maxlen=RESUMABLE_EVENTS)

    def covers(self, server: Guild) -> bool:
        return (server.id >> TIME_SHIFT) % self.shard_count == self.shard

    def dispatch(self, event: str, data: Json) -> None:
        self._sequence += 1
        frame = msgspec.json.encode({"op": Op.DISPATCH, "s": self._sequence, "t": event, "d": data})
        self._recent.append((self._sequence, event, frame))
        if self.connection:
            self.connection.outbox.put_nowait(frame)

    def resume(self, connection: Connection, seen: int) -> None:
        self.connection = connection
        for sequence, event, frame in self._recent:
            if sequence > seen - self.replay * event.startswith("MESSAGE"):
                connection.outbox.put_nowait(frame)
        self.dispatch("RESUMED", {})


class Gateway:
    def __init__(self, shard_count: int) -> None:
        self.url = ""
        self.shard_count = shard_count  # What Discord advises.
        self.message_content = True  # The intent's switch in the Developer Portal.
        self.servers: list[Guild] = []
        self.connections: list[Connection] = []  # Those that have identified.
        self.sessions: dict[int, Session] = {}  # By shard.

    def dispatch(self, server: Guild, event: str, data: Json) -> None:
        for session in self.sessions.values():
            if session.covers(server):
                session.dispatch(event, data)

    async def disconnect(self, replay: int) -> None:
        self.connections.clear()
        for session in list(self.sessions.values()):
            connection, session.connection, session.replay = session.connection, None, replay
            if connection:
                await connection.socket.close(code=CloseCode.RESUMABLE)

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        connection = Connection(socket, compressed=request.query.get("compress") == "zlib-stream")
        connection.send(Op.HELLO, {"heartbeat_interval": HEARTBEAT_MILLISECONDS})
        writer = asyncio.create_task(connection.write())
        try:
            await self._read(connection)
        finally:
            writer.cancel()
            self._detach(connection)
        return socket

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
        if data["intents"] & Intents.message_content.flag and not self.message_content:
            await connection.socket.close(code=CloseCode.DISALLOWED_INTENTS)
            return
        shard, shard_count = data.get("shard", (0, 1))
        session = self.sessions[shard] = Session(shard, shard_count, connection)
        self.connections.append(connection)
        servers = [server for server in self.servers if session.covers(server)]
        ready = {
            "user": user_payload(),
            "guilds": [{"id": str(server.id), "unavailable": True} for server in servers],
            "session_id": session.id,
            "resume_gateway_url": self.url,
            "shard": [shard, shard_count],
        }
        session.dispatch("READY", ready)
        for server in servers:
            session.dispatch("GUILD_CREATE", server.payload())

    def _resume(self, connection: Connection, data: Json) -> None:
        for session in self.sessions.values():
            if session.id == data["session_id"]:
                self.connections.append(connection)
                session.resume(connection, data["seq"])
                return
        connection.send(Op.INVALIDATE_SESSION, False)

    def _detach(self, connection: Connection) -> None:
        for answered in connection.pongs:
            answered.set()
        if connection in self.connections:
            self.connections.remove(connection)
        for session in [each for each in self.sessions.values() if each.connection is connection]:
            session.connection = None
            if connection.socket.close_code == WSCloseCode.OK:  # A clean goodbye ends the session.
                del self.sessions[session.shard]

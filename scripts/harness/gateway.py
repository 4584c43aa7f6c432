"""A gateway with shards, compression, resumed sessions and the Message Content switch."""

import zlib
from collections import deque
from enum import IntEnum

import msgspec
from aiohttp import WSCloseCode, web
from discord import Intents
from discord.gateway import DiscordWebSocket as Op

from bayeliff.demo.standin.gateway import Connection, Gateway, State
from bayeliff.demo.standin.world import TIME_SHIFT, Channel, Guild, Json, Message, new_id

RESUMABLE_EVENTS = 20_000


def is_hidden(channel: Channel) -> bool:
    """From the bot, which then gets neither its messages nor the truth about it."""
    return not channel.server.bot.permissions(channel).view_channel


class CloseCode(IntEnum):
    RESUMABLE = 4000
    DISALLOWED_INTENTS = 4014


class CompressedConnection(Connection):
    """As Discord sends, so that a benchmark's bot pays for unpacking."""

    def __init__(self, socket: web.WebSocketResponse) -> None:
        super().__init__(socket)
        self._zlib = zlib.compressobj(zlib.Z_BEST_SPEED)

    async def _write(self, frame: bytes) -> None:
        packed = self._zlib.compress(frame) + self._zlib.flush(zlib.Z_SYNC_FLUSH)
        await self.socket.send_bytes(packed)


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


class ShardedGateway(Gateway):
    def __init__(self, state: "ShardedState") -> None:
        super().__init__()
        self.sessions: dict[int, Session] = {}  # By shard.
        self._state = state

    def _connection(self, socket: web.WebSocketResponse, request: web.Request) -> Connection:
        compressed = request.query.get("compress") == "zlib-stream"
        return (CompressedConnection if compressed else Connection)(socket)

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

    async def _identify(self, connection: Connection, data: Json) -> None:
        if data["intents"] & Intents.message_content.flag and not self._state.message_content:
            await connection.socket.close(code=CloseCode.DISALLOWED_INTENTS)
            return
        shard, shard_count = data.get("shard", (0, 1))
        session = self.sessions[shard] = Session(shard, shard_count, connection)
        self.connections.append(connection)
        servers = [server for server in self.servers if session.covers(server)]
        for event, payload in self._first_events(servers, session.id, [shard, shard_count]):
            session.dispatch(event, payload)

    def _resume(self, connection: Connection, data: Json) -> None:
        for session in self.sessions.values():
            if session.id == data["session_id"]:
                self.connections.append(connection)
                session.resume(connection, data["seq"])
                return
        super()._resume(connection, data)

    def _detach(self, connection: Connection) -> None:
        super()._detach(connection)
        for session in [each for each in self.sessions.values() if each.connection is connection]:
            session.connection = None
            if connection.socket.close_code == WSCloseCode.OK:  # A clean goodbye ends the session.
                del self.sessions[session.shard]


class ShardedState(State):
    gateway: ShardedGateway

    def __init__(self, shard_count: int) -> None:
        super().__init__(ShardedGateway(self))
        self.shard_count = shard_count
        self.message_content = True  # The intent's switch in the Developer Portal.

    def delete_many(self, messages: list[Message]) -> None:
        """As one event."""
        if not messages:
            return
        for message in messages:
            del message.channel.stored[message.id]
            self.notify(message)
        data = messages[0].location() | {"ids": [str(each.id) for each in messages]}
        self.gateway.dispatch(messages[0].channel.server, "MESSAGE_DELETE_BULK", data)

    def _announce(self, event: str, message: Message, data: Json) -> None:
        if not is_hidden(message.channel):
            super()._announce(event, message, data)

"""Serves the page, and the websocket through which it watches and acts, on loopback only."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec
from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES

from bayeliff.demo.community import SCENES, Community, temporary_community
from bayeliff.demo.playground.actions import Visit, named, perform
from bayeliff.demo.standin.driver import LOOPBACK
from bayeliff.demo.standin.interactions import Reply, runnable
from bayeliff.demo.standin.world import Json, Member, Message
from bayeliff.errors import BayeliffError

PAGE = Path(__file__).with_name("page")
LARGEST_REQUEST = 2 * DEFAULT_FILE_SIZE_LIMIT_BYTES  # A file grows by a third as base64.
# Spelled out, because Windows' registry may call a script plain text.
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
DOWNLOAD = "application/octet-stream"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@contextlib.asynccontextmanager
async def playground(port: int = 0) -> AsyncIterator[str]:
    """Run the bot and the page, and give the page's address. Port 0 takes any free one."""
    async with temporary_community() as community:
        # The page has no Server Settings in which to grant what AutoMod needs.
        community.server.bot_role.permissions.manage_guild = True
        runner = web.AppRunner(Playground(community).app(), access_log=None, shutdown_timeout=0.1)
        async with community.bot_running():
            community.stage.dismiss((await community.set_up()).message)
            list(community.play(SCENES["calm"]))
            await runner.setup()
            try:
                await _listen(runner, port)
                yield f"http://{LOOPBACK}:{runner.addresses[0][1]}/"
            finally:
                await runner.cleanup()


async def _listen(runner: web.AppRunner, port: int) -> None:
    try:
        await web.TCPSite(runner, LOOPBACK, port).start()
    except (OSError, OverflowError) as error:
        raise BayeliffError(
            f"Port {port} is busy or not allowed. Choose another with --port, or leave it out."
        ) from error


@web.middleware
async def same_origin(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Refuse other sites' pages, even those that point their own name at this machine."""
    own_name = request.host.partition(":")[0] in {LOOPBACK, "localhost"}
    origin = f"http://{request.host}"
    if not own_name or request.headers.get("Origin", origin) != origin:
        raise web.HTTPForbidden(text="The playground answers only its own page.")
    return await handler(request)


class Playground:
    def __init__(self, community: Community) -> None:
        self._community = community
        self._state = community.stage.state
        self._files = {path.name: path for path in PAGE.iterdir()}
        self._forms: dict[str, Reply] = {}

    def app(self) -> web.Application:
        app = web.Application(middlewares=[same_origin])
        app.router.add_get("/socket", self.socket)
        app.router.add_get(r"/attachments/{id:\d{1,20}}", self.upload)
        app.router.add_get("/{name:[^/]*}", self.file)
        return app

    async def file(self, request: web.Request) -> web.FileResponse:
        path = self._files.get(request.match_info["name"] or "index.html")
        if path is None:
            raise web.HTTPNotFound
        return web.FileResponse(path, headers=HEADERS | {"Content-Type": TYPES[path.suffix]})

    async def upload(self, request: web.Request) -> web.Response:
        upload = self._state.uploads.get(int(request.match_info["id"]))
        if upload is None:
            raise web.HTTPNotFound
        # A browser knows a picture by its bytes, and runs nothing that is served as these types.
        kind = "image/png" if upload.width or upload.filename.endswith(".png") else DOWNLOAD
        return web.Response(body=upload.data, content_type=kind, headers=HEADERS)

    async def socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(max_msg_size=LARGEST_REQUEST)
        await socket.prepare(request)
        # A page that connects again says whom it was speaking as.
        known = self._community.server.find(request.query.get("member", ""))
        member = known if isinstance(known, Member) else self._community.visitor
        visit = Visit(self._community, member, self._forms)
        outbox: asyncio.Queue[Json] = asyncio.Queue()
        outbox.put_nowait(_welcome(visit))

        def watch(message: Message) -> None:
            outbox.put_nowait(_shown(message))

        self._state.watchers.append(watch)
        try:
            await _converse(visit, socket, outbox)
        finally:
            self._state.watchers.remove(watch)
        return socket


async def _converse(
    visit: Visit, socket: web.WebSocketResponse, outbox: asyncio.Queue[Json]
) -> None:
    async def act(request: str) -> None:
        outbox.put_nowait(await perform(visit, request))

    async with asyncio.TaskGroup() as tasks:
        writer = tasks.create_task(_write(socket, outbox))
        async for frame in socket:
            if frame.type is WSMsgType.TEXT:
                tasks.create_task(act(frame.data))
        writer.cancel()


async def _write(socket: web.WebSocketResponse, outbox: asyncio.Queue[Json]) -> None:
    with contextlib.suppress(ConnectionError):  # The tab was closed.
        while True:
            await socket.send_json(await outbox.get())


def _welcome(visit: Visit) -> Json:
    server, commands = visit.community.server, list(runnable(visit.community.stage.state.commands))
    return {
        "kind": "welcome",
        "member": named(visit.member),
        "moderator": named(visit.community.moderator),
        "channels": [named(channel) for channel in server.channels],
        "roles": [named(role) for role in server.roles],
        "members": [named(member) for member in (*server.members.values(), *server.banned)],
        "commands": [
            each.path[-1] | {"name": each.name, "type": each.type.value} for each in commands
        ],
        "largestFile": DEFAULT_FILE_SIZE_LIMIT_BYTES,
        "scenes": msgspec.to_builtins(SCENES),
        "messages": [_shown(m) for channel in server.channels for m in channel.stored.values()],
    }


def _shown(message: Message) -> Json:
    """What Discord would send a bot, and what only the viewer's own app knows."""
    return message.payload("") | {
        "kind": "message",
        "link": message.link,
        "only_for": message.only_for and message.only_for.name,
        "deleted": message.deleted or message.dismissed,
    }

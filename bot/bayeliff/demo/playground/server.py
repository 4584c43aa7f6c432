"""Serves the page, its actions and the websocket through which it watches, on loopback only."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES

from bayeliff.demo.community import SCENES, Community, temporary_community
from bayeliff.demo.playground.actions import perform
from bayeliff.demo.standin.driver import LOOPBACK
from bayeliff.demo.standin.interactions import runnable
from bayeliff.demo.standin.world import Channel, Json, Member, Message, Role
from bayeliff.errors import BayeliffError

PAGE = Path(__file__).with_name("page")
LARGEST_REQUEST = 2 * DEFAULT_FILE_SIZE_LIMIT_BYTES  # A file grows by a third as base64.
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
            await community.set_up()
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

    def app(self) -> web.Application:
        app = web.Application(middlewares=[same_origin], client_max_size=LARGEST_REQUEST)
        app.router.add_get("/socket", self.socket)
        app.router.add_post("/actions", self.act)
        app.router.add_get(r"/attachments/{id:\d{1,20}}", self.upload)
        app.router.add_get(r"/{name:(\w+\.\w+)?}", self.file)
        return app

    async def file(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(
            PAGE / (request.match_info["name"] or "index.html"), headers=HEADERS
        )

    async def act(self, request: web.Request) -> web.Response:
        return web.json_response(await perform(self._community, await request.read()))

    async def upload(self, request: web.Request) -> web.Response:
        upload = self._state.uploads.get(int(request.match_info["id"]))
        if upload is None:
            raise web.HTTPNotFound
        # A browser knows a picture by its bytes, and runs nothing that is served as these types.
        kind = "image/png" if upload.width or upload.filename.endswith(".png") else DOWNLOAD
        return web.Response(body=upload.data, content_type=kind, headers=HEADERS)

    async def socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        changed: asyncio.Queue[Message] = asyncio.Queue()
        self._state.watchers.append(changed.put_nowait)
        with contextlib.suppress(ConnectionError):  # The tab was closed.
            await socket.send_json({"world": _world(self._community)})
            while True:
                await socket.send_json({"message": _shown(await changed.get())})
        self._state.watchers.remove(changed.put_nowait)
        return socket


def _world(community: Community) -> Json:
    """Without private replies, which Discord too forgets on a reload."""
    server, commands = community.server, runnable(community.stage.state.commands)
    return {
        "visitor": _named(community.visitor),
        "moderator": _named(community.moderator),
        "channels": [_named(channel) for channel in server.channels],
        "roles": [_named(role) for role in server.roles],
        "members": [_named(member) for member in (*server.members.values(), *server.banned)],
        "commands": [c.path[-1] | {"name": c.name, "type": c.path[0]["type"]} for c in commands],
        "largestFile": DEFAULT_FILE_SIZE_LIMIT_BYTES,
        "scenes": msgspec.to_builtins(SCENES),
        "messages": [_shown(each) for channel in server.channels for each in channel.messages],
    }


def _named(item: Channel | Member | Role) -> Json:
    """Its id is a string, since JavaScript would round a number."""
    return {"id": str(item.id), "name": item.name}


def _shown(message: Message) -> Json:
    """What Discord would send a bot, and what only the viewer's own app knows."""
    only_for = message.only_for and message.only_for.name
    known = {"link": message.link, "only_for": only_for, "deleted": message.deleted}
    return message.payload("") | known

"""Serves the page, its actions and the websocket through which it watches, on loopback only."""

import asyncio
import contextlib
import signal
import threading
import webbrowser
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from discord.app_commands import Command, ContextMenu
from discord.utils import DEFAULT_FILE_SIZE_LIMIT_BYTES, get
from simcord import ChannelHandle, MemberActor, RoleHandle

from bayeliff.demo.community import SCENES, Community, temporary_community
from bayeliff.demo.playground.actions import perform
from bayeliff.demo.simulation import Json
from bayeliff.errors import BayeliffError

LOOPBACK = "127.0.0.1"
PAGE = Path(__file__).with_name("page")
LARGEST_REQUEST = 2 * DEFAULT_FILE_SIZE_LIMIT_BYTES  # A file grows by a third as base64.
DOWNLOAD = "application/octet-stream"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


async def serve(port: int, *, browse: bool) -> None:
    # Not by way of SIGINT, which a script's background jobs ignore.
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with playground(port) as address:
        print(f"The playground is at {address}\nPress Ctrl-C to stop it.", flush=True)
        if browse:  # Some browsers return only once they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await stop.wait()


@contextlib.asynccontextmanager
async def playground(port: int = 0) -> AsyncIterator[str]:
    """Run the bot and the page, and give the page's address. Port 0 takes any free one."""
    async with temporary_community() as community:
        list(community.play(SCENES["calm"]))
        runner = web.AppRunner(Playground(community).app(), access_log=None, shutdown_timeout=0.1)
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

    def app(self) -> web.Application:
        app = web.Application(middlewares=[same_origin], client_max_size=LARGEST_REQUEST)
        app.router.add_get("/socket", self.socket)
        app.router.add_post("/actions", self.act)
        app.router.add_get(r"/attachments/{message:\d{1,20}}/{id:\d{1,20}}", self.upload)
        app.router.add_get(r"/{name:(\w+\.\w+)?}", self.file)
        return app

    async def file(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(
            PAGE / (request.match_info["name"] or "index.html"), headers=HEADERS
        )

    async def act(self, request: web.Request) -> web.Response:
        return web.json_response(await perform(self._community, await request.read()))

    async def upload(self, request: web.Request) -> web.Response:
        with contextlib.suppress(BayeliffError):
            message = self._community.env.message(int(request.match_info["message"]))
            if file := get(message.attachments, id=int(request.match_info["id"])):
                # A browser knows a picture by its bytes, and runs nothing served as these types.
                kind = "image/png" if file.width or file.filename.endswith(".png") else DOWNLOAD
                return web.Response(body=await file.read(), content_type=kind, headers=HEADERS)
        raise web.HTTPNotFound

    async def socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        changed: asyncio.Queue[Json] = asyncio.Queue()
        self._community.env.watchers.append(changed.put_nowait)
        with contextlib.suppress(ConnectionError):  # The tab was closed.
            await socket.send_json({"world": _world(self._community)})
            while True:
                await socket.send_json({"message": await changed.get()})
        self._community.env.watchers.remove(changed.put_nowait)
        return socket


def _world(community: Community) -> Json:
    """Without private replies, which Discord too forgets on a reload."""
    server, tree = community.server, community.bot.tree
    slash = [each for each in tree.walk_commands() if isinstance(each, Command)]
    menus = [each for each in tree.get_commands() if isinstance(each, ContextMenu)]
    return {
        "visitor": _named(community.visitor),
        "moderator": _named(community.moderator),
        "channels": [_named(channel) for channel in server.channels.values()],
        "roles": [_named(role) for role in server.roles.values()],
        "members": [_named(member) for member in community.members.values()],
        "commands": [each.to_dict(tree) | {"name": each.qualified_name} for each in slash + menus],
        "largestFile": DEFAULT_FILE_SIZE_LIMIT_BYTES,
        "scenes": msgspec.to_builtins(SCENES),
        "messages": community.env.public_messages(),
    }


def _named(item: ChannelHandle | MemberActor | RoleHandle) -> Json:
    """Its id is a string, since JavaScript would round a number."""
    return {"id": str(item.id), "name": item.name}

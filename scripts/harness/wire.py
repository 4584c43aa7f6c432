"""Reading requests and answering them in Discord's shapes, for every route of the stand-in."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import TypeVar
from unittest.mock import patch

import discord
import msgspec
from aiohttp import web
from discord import MessageFlags
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from scripts.harness.state import State
from scripts.harness.world import Attachment, Json, Message

LOOPBACK = "127.0.0.1"
API = "/api/v10"
UNKNOWN = {"channel": 10003, "server": 10004, "member": 10007, "message": 10008}

T = TypeVar("T")


@contextlib.contextmanager
def pointed_at(port: int) -> Iterator[None]:
    """Send all of discord.py's traffic in this process to a stand-in on this machine."""
    with (
        patch.object(Route, "BASE", f"http://{LOOPBACK}:{port}{API}"),
        patch.object(discord.Asset, "BASE", f"http://{LOOPBACK}:{port}"),
        patch.object(DiscordWebSocket, "DEFAULT_GATEWAY", URL(f"ws://{LOOPBACK}:{port}/gateway")),
    ):
        yield


class ApiError(Exception):
    """An answer in the shape of Discord's JSON errors."""

    def __init__(self, status: int, code: int, message: str) -> None:
        self.status, self.body = status, {"code": code, "message": message}


def invalid(problem: str) -> ApiError:
    return ApiError(HTTPStatus.BAD_REQUEST, 50035, f"Invalid Form Body: {problem}")


def require(allowed: bool) -> None:
    if not allowed:
        raise ApiError(HTTPStatus.FORBIDDEN, 50013, "Missing Permissions")


def respond(body: object = None, status: int = HTTPStatus.OK) -> web.Response:
    if body is None:
        return web.Response(status=HTTPStatus.NO_CONTENT)
    # discord.py parses a body only if its content type has no charset.
    headers = {"Content-Type": "application/json", "Via": "1.1 stand-in"}
    return web.Response(body=msgspec.json.encode(body), status=status, headers=headers)


def find(request: web.Request, kind: str, among: Mapping[int, T]) -> T:
    try:
        return among[int(request.match_info[kind])]
    except KeyError:
        raise ApiError(HTTPStatus.NOT_FOUND, UNKNOWN.get(kind, 0), f"Unknown {kind}") from None


async def sent_json(request: web.Request) -> Json:
    """A request's body without its files, which can be read only once."""
    is_json = request.content_type == "application/json"
    text = await request.text() if is_json else (await request.post())["payload_json"]
    return dict(json.loads(str(text)))


async def read_body(request: web.Request, state: State) -> tuple[Json, list[Attachment]]:
    files = [part for part in (await request.post()).values() if isinstance(part, web.FileField)]
    uploads = [Attachment(part.filename, part.file.read()) for part in files]
    state.uploads.update((upload.id, upload) for upload in uploads)
    return await sent_json(request), uploads


def fill(message: Message, body: Json, uploads: list[Attachment]) -> Message:
    """Apply the parts of `body` that are present, as both sending and editing do."""
    message.content = body.get("content", message.content) or ""
    message.embeds = body.get("embeds", message.embeds) or []
    message.components = body.get("components", message.components) or []
    message.flags = (message.flags | body.get("flags", 0)) & ~MessageFlags.loading.flag
    if "attachments" in body:
        kept = {int(attachment["id"]) for attachment in body["attachments"]}
        message.uploads = [upload for upload in message.uploads if upload.id in kept]
    message.uploads += uploads
    return message

"""Reads a message that the bot sends, and refuses what Discord would."""

import json
from http import HTTPStatus

from aiohttp import web
from discord import MessageFlags

from bayeliff.demo.standin.state import State
from bayeliff.demo.standin.traffic import ApiError
from bayeliff.demo.standin.world import Attachment, Json, Message, embed_lines

MAX_CONTENT = 2_000
MAX_EMBEDS = 6_000
MAX_DESCRIPTION = 4_096
MAX_FIELD = 1_024
MAX_ROWS = 5
MAX_NONCE = 25
MAX_CHOICES = 25
MAX_CHOICE = 100
MAX_BUTTON = 80


def invalid(problem: str) -> ApiError:
    return ApiError(HTTPStatus.BAD_REQUEST, 50035, f"Invalid Form Body: {problem}")


async def read_body(request: web.Request, state: State) -> tuple[Json, list[Attachment]]:
    if request.content_type == "application/json":
        return await request.json(), []
    form = await request.post()
    files = [part for part in form.values() if isinstance(part, web.FileField)]
    uploads = [Attachment(part.filename, part.file.read()) for part in files]
    state.uploads.update((upload.id, upload) for upload in uploads)
    return json.loads(str(form["payload_json"])), uploads


def fill(message: Message, body: Json, uploads: list[Attachment]) -> Message:
    """Apply the parts of `body` that are present, as both sending and editing do."""
    _check_sizes(body)
    message.content = body.get("content", message.content) or ""
    message.embeds = body.get("embeds", message.embeds) or []
    message.components = body.get("components", message.components) or []
    message.flags = (message.flags | body.get("flags", 0)) & ~MessageFlags.loading.flag
    if "attachments" in body:
        kept = {int(attachment["id"]) for attachment in body["attachments"]}
        message.uploads = [upload for upload in message.uploads if upload.id in kept]
    message.uploads += uploads
    return message


def checked_choices(choices: list[Json]) -> list[Json]:
    texts = [str(choice[part]) for choice in choices for part in ("name", "value")]
    if len(choices) > MAX_CHOICES or not all(0 < len(text) <= MAX_CHOICE for text in texts):
        raise invalid(f"there may be {MAX_CHOICES} choices of 1 to {MAX_CHOICE} characters")
    return choices


def _check_sizes(body: Json) -> None:
    embeds = body.get("embeds") or []
    controls = [each for row in body.get("components") or () for each in row["components"]]
    sizes = [
        ("content", len(body.get("content") or ""), MAX_CONTENT),
        ("nonce", len(body.get("nonce", "")), MAX_NONCE),
        ("components", len(body.get("components") or ()), MAX_ROWS),
        ("embeds", sum(len(line) for embed in embeds for line in embed_lines(embed)), MAX_EMBEDS),
        *(("description", len(e.get("description", "")), MAX_DESCRIPTION) for e in embeds),
        *(("field", len(f["value"]), MAX_FIELD) for e in embeds for f in e.get("fields", ())),
        *(("label", len(control.get("label", "")), MAX_BUTTON) for control in controls),
        *(("options", len(control.get("options", ())), MAX_CHOICES) for control in controls),
    ]
    for name, size, limit in sizes:
        if size > limit:
            raise invalid(f"{name} must be {limit} or fewer in length")

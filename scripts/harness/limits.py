"""Refuses a message, a list of suggestions or an AutoMod rule that is larger than Discord takes."""

from aiohttp import web
from aiohttp.typedefs import Handler

from scripts.harness.wire import invalid, sent_json
from scripts.harness.world import Json, embed_lines

MAX_CONTENT = 2_000
MAX_EMBEDS = 6_000
MAX_DESCRIPTION = 4_096
MAX_FIELD = 1_024
MAX_ROWS = 5
MAX_NONCE = 25
MAX_CHOICES = 25
MAX_CHOICE = 100
MAX_BUTTON = 80
# How many entries each of a rule's lists takes, and how long each may be.
RULE_LISTS = {"keyword_filter": (1_000, 60), "allow_list": (100, 60), "regex_patterns": (10, 260)}


@web.middleware
async def check_sizes(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.method in {"POST", "PATCH"} and request.body_exists:
        body = await sent_json(request)
        _check(body.get("data") or body)  # An interaction's callback wraps what it sends.
    return await handler(request)


def _check(body: Json) -> None:
    if "choices" in body:
        _check_choices(body["choices"])
    elif "trigger_metadata" in body:
        _check_rule(body["trigger_metadata"])
    else:
        _check_message(body)


def _check_choices(choices: list[Json]) -> None:
    texts = [str(choice[part]) for choice in choices for part in ("name", "value")]
    if len(choices) > MAX_CHOICES or not all(0 < len(text) <= MAX_CHOICE for text in texts):
        raise invalid(f"there may be {MAX_CHOICES} choices of 1 to {MAX_CHOICE} characters")


def _check_rule(metadata: Json) -> None:
    for name, (most, longest) in RULE_LISTS.items():
        entries = metadata.get(name) or ()
        if len(entries) > most or not all(0 < len(entry) <= longest for entry in entries):
            raise invalid(f"{name} takes {most} entries of 1 to {longest} characters")


def _check_message(body: Json) -> None:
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

"""What a tour or a replay tells, as lines for a terminal."""

import re
import time
from collections.abc import Callable
from typing import Literal

from bayeliff.demo.standin import Guild, Json, Message

Voice = Literal["heading", "person", "bot", "note"]
Tell = Callable[[Voice, str], None]

_MARKUP = re.compile(
    r"\\(?P<escaped>\W|_)"
    r"|<(?P<sigil>[@#])&?(?P<id>\d+)>"
    r"|\[(?P<label>[^]]*)]\(\S+?\)"
    r"|</(?P<command>[\w -]+):\d+>|<t:(?P<time>\d+):\w>"
    r"|\*+|__|`|^-# |\N{ZERO WIDTH SPACE}"
)


def lines_of(message: Message) -> list[str]:
    """One of the bot's messages without its markdown, and then its buttons."""
    parts = [message.content, *(part for embed in message.embeds for part in _parts(embed))]
    server = message.channel.server
    lines = [_plain(line, server) for part in parts for line in part.splitlines()]
    return list(filter(None, [*lines, " ".join(f"[{label}]" for label in message.controls)]))


def _parts(embed: Json) -> list[str]:
    fields = [f"{field['name']}: {field['value']}" for field in embed.get("fields", ())]
    author, footer = embed.get("author", {}), embed.get("footer", {})
    top = [author.get("name", ""), embed.get("title", ""), embed.get("description", "")]
    return [*top, *fields, footer.get("text", "")]


def _when(moment: int) -> str:
    days = int(time.time() - moment) // 86_400
    return f"{days:,} days ago" if days > 1 else time.strftime("at %H:%M", time.localtime(moment))


def _plain(line: str, server: Guild) -> str:
    def replace(match: re.Match[str]) -> str:
        if match["id"]:
            named = server.find(match["id"])
            return match["sigil"] + (named.name if named else "member")
        if match["time"]:
            return _when(int(match["time"]))
        if match["command"]:
            return f"/{match['command']}"
        return match["escaped"] or match["label"] or ""

    return _MARKUP.sub(replace, line).strip()

"""One case as text: who wrote what and where, with the driving words in bold."""

import json
import re
from collections.abc import Iterator, Sequence

from bayeliff.cog import display
from bayeliff.model import Evidence
from bayeliff.review.evidence import drivers_of
from bayeliff.review.roster import made_at
from bayeliff.store.cases import Case, Trait

DOT = " \N{MIDDLE DOT} "
LONGEST_NAME = 40
LONGEST_REPLY = 150
ROOM_FOR_LINK = 330
NO_TEXT = "*(no text)*"

_URL = re.compile(rf"https?://[^\s()<>]{{1,{ROOM_FOR_LINK}}}")
_SPACES = re.compile(r"\s+")
_TAGS = {
    Trait.TITLE: "thread title",
    Trait.NAME: "their display name",
    Trait.FILE_NAME: "in the name of a file, sticker or emoji",
    Trait.APP: "sent through an app",
    Trait.PROXIED: "reposted by a proxy",
    Trait.EDITED: "edited in",
    Trait.QUOTED: "quoted: may not be their own words",
    Trait.FORWARDED: "forwarded: the writer is unknown",
    Trait.POLL: "poll",
    Trait.SPLIT: "split over several messages",
}


def link(server_id: int, channel_id: int | None, message_id: int | None) -> str:
    return f"https://discord.com/channels/{server_id}/{channel_id}/{message_id}"


def describe_case(case: Case, limit: int, hidden_note: str | None) -> str:
    """With a `hidden_note`, that stands in place of every word from the channel."""
    jump = f"[Jump]({link(case.server_id, case.channel_id, case.message_id)})"
    lines = [f"{_sender(case)} in <#{case.channel_id}>{DOT}{jump}"]
    lines += [hidden_note] if hidden_note else _content(case, limit)
    if tags := _tags(case):
        lines.append(f"*{DOT.join(tags)}*")
    if not case.traits & Trait.WEBHOOK and case.kind != "distress":
        joined = f"{DOT}joined <t:{case.joined_at:.0f}:R>" if case.joined_at else ""
        lines.append(f"Account made <t:{made_at(case.author_id):.0f}:R>{joined}")
    return "\n".join(lines)


def _content(case: Case, limit: int) -> Iterator[str]:
    text, files = quoted(case, limit), _files(case, limit)
    if case.text.strip() or not files:
        yield f"> {text}"
    if files:
        yield f"Attached: {files}"
    if case.reply_author_id:
        replied = display.one_line(case.reply_text or "", min(limit // 3, LONGEST_REPLY))
        yield f"In reply to <@{case.reply_author_id}>: {replied or NO_TEXT}"


def quoted(case: Case, limit: int) -> str:
    """The text, or else what was attached. No word of a member in distress is marked as suspect."""
    drivers = [] if case.kind == "distress" else drivers_of(case)
    return marked(case.text, drivers, limit) or _files(case, 0) or NO_TEXT


def _files(case: Case, room: int) -> str:
    """Links are long, so where there is little room one name must do."""
    attached: list[list[str]] = json.loads(case.attachments)
    names = []
    for name, url in attached:
        shown = display.one_line(name, LONGEST_NAME)
        names.append(
            f"[{shown}]({url})" if room >= ROOM_FOR_LINK and _URL.fullmatch(url) else shown
        )
    return display.listing(names, max(1, room // ROOM_FOR_LINK))


def _sender(case: Case) -> str:
    if case.traits & Trait.WEBHOOK:
        return f"{display.one_line(case.author_name, LONGEST_NAME)} (webhook)"
    if case.traits & Trait.TITLE:
        return f"Thread started by <@{case.author_id}>"
    return f"{'Forwarded by ' if case.traits & Trait.FORWARDED else ''}<@{case.author_id}>"


def _tags(case: Case) -> list[str]:
    tags = [tag for trait, tag in _TAGS.items() if case.traits & trait]
    since = {"edited since; this is what it said": case.edited, "deleted": case.deleted}
    return tags + [tag for tag, happened in since.items() if happened]


def marked(text: str, drivers: Sequence[Evidence], limit: int) -> str:
    """Up to `limit` characters around the strongest word, on one line and literal."""
    centre = drivers[0].start if drivers else 0
    first = max(0, min(centre - limit // 2, len(text) - limit))
    last = min(first + limit, len(text))
    parts, at = [display.ELLIPSIS if first else ""], first
    for start, end in _bold_spans(text, drivers):
        if first <= start and end <= last:
            parts += [_flat(text[at:start]), f"**{_flat(text[start:end]).strip()}**"]
            at = end
    parts += [_flat(text[at:last]), display.ELLIPSIS if last < len(text) else ""]
    return "".join(parts).strip()


def _bold_spans(text: str, drivers: Sequence[Evidence]) -> list[tuple[int, int]]:
    """Neighbours are merged: Discord would print the stars between two that touch."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted((word.start, word.end) for word in drivers):
        if spans and not text[spans[-1][1] : start].strip():
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _flat(text: str) -> str:
    return display.escape(_SPACES.sub(" ", text))

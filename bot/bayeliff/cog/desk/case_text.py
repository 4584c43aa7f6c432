"""One case as text: who wrote what and where, with the driving words in bold."""

import re
from collections.abc import Sequence

from bayeliff.cog import display
from bayeliff.model import Evidence
from bayeliff.review.evidence import drivers_of
from bayeliff.store.cases import Case, Trait

DOT = " \N{MIDDLE DOT} "
LONGEST_NAME = 40
LONGEST_REPLY = 150

_SPACES = re.compile(r"\s+")
_TAGS = {
    Trait.TITLE: "thread title",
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
    if hidden_note:
        lines.append(hidden_note)
    else:
        lines.append(f"> {marked(case.text, drivers_of(case), limit) or '*(no text)*'}")
        if case.reply_author_id:
            replied = display.one_line(case.reply_text or "", LONGEST_REPLY) or "*(no text)*"
            lines.append(f"In reply to <@{case.reply_author_id}>: {replied}")
    if tags := _tags(case):
        lines.append(f"*{DOT.join(tags)}*")
    return "\n".join(lines)


def _sender(case: Case) -> str:
    name = display.one_line(case.author_name, LONGEST_NAME)
    if case.traits & Trait.WEBHOOK:
        return f"{name} (webhook)"
    if case.traits & Trait.TITLE:
        return f"Thread started by <@{case.author_id}>"
    # The name too, since a phone often shows a mention in an embed as a bare number.
    return f"{'Forwarded by ' if case.traits & Trait.FORWARDED else ''}<@{case.author_id}> ({name})"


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

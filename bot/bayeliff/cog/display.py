"""Showing users' text literally, and scores in plain words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import discord

from bayeliff.model import Evidence
from bayeliff.text.shapes import DETAILS, shapes

ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
DOT = " \N{MIDDLE DOT} "
NO_TEXT = "*(no text)*"
NO_PINGS = discord.AllowedMentions.none()
ARROW = "\N{RIGHTWARDS ARROW}"
LEAST_PUSH = 0.05  # anything less would be shown as 0.0
LONGEST_WORD = 30
LONGEST_NAME = 40
FIELD_LIMIT = 1024
HIDDEN = "*From a channel that you cannot read.*"

Span = tuple[int, int]

_MENTION = re.compile(r"(<@!?\d{17,20}>)")
_SPACES = re.compile(r"\s+")
_BREAK = "\N{ZERO WIDTH SPACE}"
_MARKUP = re.compile(r"[\\*_~`|<>\[\]#-]")
# After these, Discord would start a ping, a link or an invite.
_LIVE = re.compile(r"@|:(?=/)|\.(?=\w{2,}/)")
# Direction overrides would reorder whatever the card prints next.
_REORDERING = re.compile(
    "[\N{LEFT-TO-RIGHT EMBEDDING}-\N{RIGHT-TO-LEFT OVERRIDE}"
    "\N{LEFT-TO-RIGHT ISOLATE}-\N{POP DIRECTIONAL ISOLATE}]"
)


def escape(text: str) -> str:
    """Text that Discord shows as typed: no formatting, pings or live links."""
    return _LIVE.sub(rf"\g<0>{_BREAK}", _MARKUP.sub(r"\\\g<0>", _REORDERING.sub("", text)))


def literal(text: str, limit: int) -> str:
    """`escape`, cut to `limit` as Discord counts it, in UTF-16 units."""
    shown = escape(text[: limit + 1])
    units = shown.encode("utf-16-le", "replace")
    if len(units) <= 2 * limit and len(text) <= limit:
        return shown
    return units[: 2 * limit - 2].decode("utf-16-le", "ignore").rstrip("\\") + ELLIPSIS


def one_line(text: str, limit: int) -> str:
    return literal(" ".join(text.split()), limit)


def excerpt(text: str, bold: Sequence[Span], limit: int, *, details: bool = False) -> str:
    """Up to `limit` characters around the first span, on one line and literal.

    Addresses, phone numbers and the like are hidden, unless `details` are asked for.
    """
    if not details:
        text, bold = _without_details(text, bold)
    centre = bold[0][0] if bold else 0
    first = max(0, min(centre - limit // 2, len(text) - limit))
    last = min(first + limit, len(text))
    for start, end in (mention.span() for mention in _MENTION.finditer(text)):
        first = end if start < first < end else first  # half a mention is only a number
        last = start if start < last < end else last
    parts, at = [ELLIPSIS if first else ""], first
    for start, end in _joined(text, bold):
        if first <= start and end <= last:
            parts += [_flat(text[at:start]), f"**{_flat(text[start:end]).strip()}**"]
            at = end
    parts += [_flat(text[at:last]), ELLIPSIS if last < len(text) else ""]
    return "".join(parts).strip()


def _without_details(text: str, spans: Sequence[Span]) -> tuple[str, Sequence[Span]]:
    """The spans move with the text, and one that touches a detail goes with it."""
    for name, start, end in reversed(shapes(text)):
        if name in DETAILS:
            text = f"{text[:start]}[{name}]{text[end:]}"
            shift = start + len(name) + 2 - end
            apart = [(a, b) for a, b in spans if b <= start or a >= end]
            spans = [(a, b) if b <= start else (a + shift, b + shift) for a, b in apart]
    return text, spans


def _joined(text: str, spans: Sequence[Span]) -> list[Span]:
    """Neighbours become one: Discord would print the stars between two that touch."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _flat(text: str) -> str:
    """Mentions of members are left for Discord to draw as names. In an embed they ping nobody."""
    parts = _MENTION.split(_SPACES.sub(" ", text))
    return "".join(part if at % 2 else escape(part) for at, part in enumerate(parts))


def link(server_id: int, channel_id: int | None, message_id: int | None) -> str:
    return f"https://discord.com/channels/{server_id}/{channel_id}/{message_id}"


def percent(probability: float) -> str:
    """Never 0% or 100%: the model is never certain."""
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"


def verdict(abusive: bool) -> str:
    return "abusive" if abusive else "fine"


def kind(name: str) -> str:
    return "sexual harassment" if name == "sexual" else name


def moderator(member_id: int | None) -> str:
    """A negative id stands in for one that was erased."""
    if member_id is None:
        return "a moderator"
    return f"<@{member_id}>" if member_id > 0 else "a former moderator"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(names: Sequence[str], limit: int) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def in_labels(abusive: int, fine: int) -> str:
    return f"in {abusive:,} abusive and {plural(fine, 'fine label')}"


def field(lines: Sequence[str]) -> str:
    """As many whole lines as fit."""
    while len(text := "\n".join(lines).encode("utf-16-le", "replace")) > 2 * FIELD_LIMIT:
        lines = lines[:-1]
    return text.decode("utf-16-le") or "Nothing"


def add_fields(embed: discord.Embed, fields: Mapping[str, str]) -> discord.Embed:
    """Each on a row of its own. Those that are empty are left out."""
    for name, value in fields.items():
        if value:
            embed.add_field(name=name, value=value, inline=False)
    return embed


def summed(evidence: Iterable[Evidence]) -> list[tuple[str, float]]:
    """Each word once, with the log-odds of all its uses; the strongest first."""
    pushes: defaultdict[str, float] = defaultdict(float)
    for item in evidence:
        pushes[item.word] += item.weight
    felt = [(word, push) for word, push in pushes.items() if abs(push) >= LEAST_PUSH]
    return sorted(felt, key=lambda pair: -abs(pair[1]))

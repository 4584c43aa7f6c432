"""Drawing a card."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import discord

from bayeliff.cog import display
from bayeliff.cog.desk import controls
from bayeliff.cog.desk.action_text import describe_counts
from bayeliff.model import Evidence
from bayeliff.review.evidence import drivers_of
from bayeliff.review.roster import made_at
from bayeliff.review.summary import PING_SCORE, Summary, spares_doubtful
from bayeliff.settings import THRESHOLDS
from bayeliff.state.app import App
from bayeliff.store.cards import Card
from bayeliff.store.cases import BORROWED, DOUBTFUL, Case, Trait

# Characters of text. Escaping can double them, and an embed's description holds 4,096.
ROOM_FOR_ONE = 800
ROOM_FOR_SEVERAL = 140
REASONS_SHOWN = 3
ROOM_FOR_REASON = 150

VEILED = "*The text is hidden here. Press Show.*"
MEMBER_COMMAND = "bayeliff member"
FINE_OR_DISMISS = "Fine lets this text pass from now on. Dismiss only closes the card."
SAFETY_PAGE = "https://discord.com/safety/360044103771-Mental-health-on-Discord"
DISTRESS_ADVICE = (
    "This is not an accusation. Let one moderator reach out, privately and kindly, and point them "
    "to a crisis line. If they may be in danger now, call the emergency services. "
    f"[Discord's safety page]({SAFETY_PAGE}) says more."
)

_SPOT_CHECK = "Spot check: not flagged, "
_HEADINGS = {
    "report": "Reported by a member",
    "near": f"{_SPOT_CHECK}but nearly",
    "random": f"{_SPOT_CHECK}picked at random",
    "crowd": "Many posted the same",
    "copies": "Labelled by a moderator",
}
_REASONS = {
    "label": "A moderator labelled this text abusive.",
    "phrase": "It holds an always-flag phrase.",
    "crowd": "Many accounts posted this at once. That alone is no proof of harm.",
    "copy": "A moderator labelled this text abusive.",
}
_COLOURS = {
    "open": discord.Colour.orange(),
    "abusive": discord.Colour.red(),
    "fine": discord.Colour.green(),
}


class Drawing(NamedTuple):
    embed: discord.Embed
    view: discord.ui.View


def draw(app: App, summary: Summary, hidden: list[Case], command_id: int | None = None) -> Drawing:
    """The texts of the `hidden` cases stay off the card. `command_id` is that of `/bayeliff`."""
    card = summary.card
    body = _body(summary, hidden) if summary.samples else _epitaph(summary)
    embed = discord.Embed(title=title(summary), description=body, colour=_colour(summary))
    if summary.samples and summary.totals.accounts == 1 and not summary.has_webhook:
        # A phone often shows a mention in an embed as a bare number.
        embed.set_author(name=summary.samples[0].author_name[:LONGEST_NAME])
    fields = {
        "What to do": DISTRESS_ADVICE if summary.is_distress and summary.samples else "",
        "How sure": _sureness(summary),
        "Earlier": _earlier(summary, command_id),
        "Reports": _reports(summary, hidden),
        "Actions": describe_counts(summary.actions),
        "Before you decide": _cautions(summary),
        "Decision": _decision(app, summary),
    }
    for name, value in fields.items():
        if value:
            embed.add_field(name=name, value=value, inline=False)
    hint = "Close deletes the text from the bot." if summary.is_distress else FINE_OR_DISMISS
    embed.set_footer(text=f"Card {card.id}" + (DOT + hint) * (card.state == "open"))
    return Drawing(embed, controls.view_of(summary, app.now()))


def title(summary: Summary) -> str:
    card, totals = summary.card, summary.totals
    if not summary.samples:
        return "Moved" if card.moved_to else "Closed"
    if summary.is_distress:
        who = "A member" if totals.accounts < 2 else f"{totals.accounts:,} members"
        return f"{who} may be in distress"
    heading = _HEADINGS.get(card.source, "Raid" if summary.is_raid else "Likely abuse")
    if totals.messages > 1:
        heading += f": {totals.messages:,} messages"
    if totals.accounts > 1:
        heading += f" from {totals.accounts:,} accounts"
    return f"{heading}{DOT}{display.kind(card.kind)}" if card.kind else heading


def _colour(summary: Summary) -> discord.Colour:
    if summary.is_distress and summary.samples:
        return discord.Colour.blue()
    return _COLOURS.get(summary.card.state, discord.Colour.light_grey())


def card_link(card: Card) -> str:
    name = f"Card {card.id}"
    posted = link(card.server_id, card.channel_id, card.message_id)
    return f"[{name}]({posted})" if card.message_id else name


def _epitaph(summary: Summary) -> str:
    if summary.successor:
        why = "This was part of a raid" if summary.card.state == "merged" else "It was reopened"
        return f"{why}. See {card_link(summary.successor)}."
    if summary.is_distress:
        return "This card is closed, and its text is no longer kept."
    return "This case has expired or was erased, and its text is no longer kept."


def _body(summary: Summary, hidden: list[Case]) -> str:
    room = ROOM_FOR_ONE if len(summary.samples) == 1 else ROOM_FOR_SEVERAL
    parts = [
        describe_case(case, room, VEILED if case in hidden else None) for case in summary.samples
    ]
    return "\n\n".join(filter(None, [*parts, _extent(summary)]))


def _extent(summary: Summary) -> str:
    totals, facts = summary.totals, []
    if summary.card.source == "flood" and totals.accounts > 1:
        facts.append("Many flags came at once, so they share this card.")
    if more := totals.texts - len(summary.samples):
        facts.append(f"Show has {display.plural(more, 'other text')}, which no verdict teaches.")
    if totals.channels > 1:
        facts.append(f"In {totals.channels} channels.")
    if totals.deleted and totals.messages > 1:
        facts.append(f"{totals.deleted:,} of {totals.messages:,} deleted.")
    return " ".join(facts)


def sureness(card: Card) -> str:
    """The score in words; `check` has the numbers."""
    if card.score > PING_SCORE:
        return "very sure"
    if card.score > THRESHOLDS["relaxed"]:
        return "fairly sure"
    flagged = card.source in ("flag", "flood") or card.score > THRESHOLDS["balanced"]
    return "unsure" if flagged else ""


def _sureness(summary: Summary) -> str:
    if not summary.samples or summary.is_distress:
        return ""
    worst = max(summary.samples, key=lambda case: case.score)
    if worst.reason in _REASONS:
        return _REASONS[worst.reason]
    if not (how := sureness(summary.card)):
        return "The bot itself saw no abuse in it."
    return f"The bot is **{how}**{' of the worst of them' * (summary.totals.texts > 1)}."


def _earlier(summary: Summary, command_id: int | None) -> str:
    if not summary.earlier:
        return ""
    command = f"</{MEMBER_COMMAND}:{command_id}>" if command_id else f"`/{MEMBER_COMMAND}`"
    return f"{display.plural(summary.earlier, 'confirmed case')}{DOT}{command}"


def _reports(summary: Summary, hidden: list[Case]) -> str:
    """Never their names: the card's subject may read this channel, now or one day."""
    if not summary.reports:
        return ""
    again = any(case.traits & Trait.REOPENED for case in summary.samples)
    members = display.plural(len(summary.reports), "member")
    lines = [f"From {members}{', after it was dismissed' * again}. Show says who."]
    if not hidden and not summary.totals.staff:  # a reason can give its writer away too
        reasons = [report.reason for report in summary.reports[:REASONS_SHOWN] if report.reason]
        lines += [f"> {display.one_line(reason, ROOM_FOR_REASON)}" for reason in reasons]
    return "\n".join(lines)


def _cautions(summary: Summary) -> str:
    if summary.card.state != "open" or summary.is_distress:
        return ""
    borrowed = any(case.traits & (BORROWED | Trait.RETOLD) for case in summary.samples)
    inward = all(case.traits & (Trait.ABOUT_SELF | Trait.DISTRESS) for case in summary.samples)
    sparing = spares_doubtful(summary.card, summary.totals.accounts, summary.samples)
    mixed = sparing and any(case.traits & DOUBTFUL for case in summary.samples)
    cautions = {
        "These may be someone else's words. To clear only the sender, Dismiss.": (
            borrowed and not mixed
        ),
        "They may be talking about themselves. If they need help, Change kind to distress.": (
            inward and summary.card.kind != "hate" and not (borrowed or mixed)
        ),
        "Someone here may be a victim or a witness. Abusive will not count against them.": mixed,
        "A sender asked to be erased: a confirmed case is kept for 7 days, and any other goes "
        "once it is decided.": summary.totals.erasing,
    }
    return "\n".join(caution for caution, applies in cautions.items() if applies)


def _decision(app: App, summary: Summary) -> str:
    card = summary.card
    if card.state in ("open", "merged"):
        return ""
    if card.state == "expired":
        return "**Expired** without a decision"
    state = "Closed" if summary.is_distress else card.state.capitalize()
    line = f"**{state}**, by {display.moderator(card.decided_by)}"
    server = app.servers.get(card.server_id)
    if card.state != "dismissed" and server and summary.samples and not app.learns(server):
        return f"{line}{DOT}learning is off"
    return line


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

"""Drawing a card: what it says, and which buttons it has."""

import json
import re
from collections.abc import Iterator, Sequence

import discord
from discord import ButtonStyle
from discord.utils import format_dt, snowflake_time

from bayeliff.cog import display
from bayeliff.cog.access import can_read_case
from bayeliff.cog.desk.action_runner import WORDING, describe_counts
from bayeliff.cog.display import DOT, LONGEST_NAME, NO_TEXT, plural
from bayeliff.cog.interactions import Call
from bayeliff.review.sanctions import TIMEOUTS
from bayeliff.review.summary import PING_SCORE, Summary
from bayeliff.settings import THRESHOLDS
from bayeliff.store.cards import Card
from bayeliff.store.cases import NO_MESSAGE, PATTERNS, Case, Line, Trait
from bayeliff.text.shapes import hide_details

BUTTON_PREFIX = "bayeliff:card"
MOST_BUTTONS = 5

# Characters of text. Escaping can double them, and an embed's description holds 4,096.
ROOM_FOR_ONE = 700
ROOM_FOR_SEVERAL = 100
ROOM_FOR_LINE = 80
ROOM_FOR_REASON = 120
REASONS_SHOWN = 3
ROOM_FOR_LINK = 330

HIDDEN_HERE = "*The text is hidden here. Press Show more.*"

_COLOURS = {
    "open": discord.Colour.orange(),
    "abusive": discord.Colour.red(),
    "fine": discord.Colour.green(),
}
_STYLES = {"punish": ButtonStyle.red, "abusive": ButtonStyle.red, "fine": ButtonStyle.green}
_URL = re.compile(rf"https?://[^\s()<>]{{1,{ROOM_FOR_LINK}}}")

Button = discord.ui.Button[discord.ui.View]


def embed_of(summary: Summary, hidden: Sequence[Case] = ()) -> discord.Embed:
    """The texts of the `hidden` cases stay off the card."""
    card, undecided = summary.card, summary.card.state == "open"
    colour = _COLOURS.get(card.state, discord.Colour.light_grey())
    embed = discord.Embed(
        title=title(summary),
        description=_body(summary, hidden) if summary.samples else _why_empty(summary),
        colour=discord.Colour.blue() if summary.is_distress and undecided else colour,
    )
    if summary.has_one_author:  # a phone often shows a mention in an embed as a bare number
        embed.set_author(name=summary.samples[0].author_name[:LONGEST_NAME])
    embed.set_footer(text=DOT.join(filter(None, [f"Card {card.id}", why_flagged(summary)])))
    fields = {
        "Before you decide": _advice(summary) if undecided else "",
        "Earlier": plural(summary.earlier, "confirmed case") if summary.earlier else "",
        "Reports": _reports(summary, hidden),
        "Actions": describe_counts(summary.actions) or ("Banned since" if summary.banned else ""),
        "Decision": _decision(summary),
    }
    return display.add_fields(embed, fields)


def title(summary: Summary) -> str:
    card, totals = summary.card, summary.totals
    if not summary.samples:
        return "Moved" if card.moved_to else "Closed"
    if summary.is_distress:
        who = "A member" if totals.accounts < 2 else f"{totals.accounts:,} members"
        return f"{who} may be in distress"
    heading = "Raid" if summary.is_raid else WORDING["headings"].get(card.source, "Likely abuse")
    if totals.messages > 1:
        heading += f": {totals.messages:,} messages"
    if totals.accounts > 1:
        heading += f" from {totals.accounts:,} accounts"
    kind = display.kind(summary.gravest.kind or "")
    warning = "may be in distress" if card.warns_of_distress else ""
    return DOT.join(filter(None, [heading, kind, warning]))


def why_flagged(summary: Summary) -> str:
    """A label, a phrase, or the score in words; `check` has the numbers."""
    if not summary.samples or summary.is_distress:
        return ""
    worst = max(summary.samples, key=lambda case: case.score)
    if reason := WORDING["reasons"].get(worst.reason):
        return reason
    if worst.score > THRESHOLDS["relaxed"]:
        return "very sure" if worst.score > PING_SCORE else "fairly sure"
    return "unsure" if worst.kind else ""


def card_link(card: Card) -> str:
    name = f"Card {card.id}"
    posted = display.link(card.server_id, card.channel_id, card.message_id)
    return f"[{name}]({posted})" if card.message_id else name


def _why_empty(summary: Summary) -> str:
    if summary.successor:
        why = "part of something larger" if summary.card.state == "merged" else "reopened"
        return f"This was {why}. See {card_link(summary.successor)}."
    if summary.is_distress:
        return "This card is closed, and its text is no longer kept."
    return "This case has expired or was erased, and its text is no longer kept."


def _body(summary: Summary, hidden: Sequence[Case]) -> str:
    if summary.card.source in PATTERNS:
        return "\n\n".join(filter(None, [exchange(summary, hidden), _extent(summary)]))
    room = ROOM_FOR_ONE if len(summary.samples) == 1 else ROOM_FOR_SEVERAL
    senders = {text.case_id: text.senders for text in summary.texts}
    parts = [
        describe_case(case, room, HIDDEN_HERE if case in hidden else None, senders[case.id])
        for case in summary.samples
    ]
    return "\n\n".join(filter(None, [*parts, _extent(summary)]))


def exchange(summary: Summary, hidden: Sequence[Case]) -> str:
    """A pattern's messages, in order with what the target and others said between them."""
    newest, visible = summary.samples[-1], [case for case in summary.samples if case not in hidden]
    target_id = next((case.target_id for case in summary.samples if case.target_id), None)
    said = {
        case.message_id: f"<@{case.author_id}>: {quoted(case, ROOM_FOR_LINE)}"
        + (f" *({display.kind(case.kind)})*" if case.kind else "")
        for case in visible
    }
    channel_ids = {case.channel_id for case in visible}
    for line in summary.exchange:
        # Those who may read the card's channels may not read another.
        shown = line if line.channel_id in channel_ids else line._replace(text="")
        if shown.text or line.role == "request":
            said[line.message_id] = _describe_line(newest.server_id, shown, target_id)
    aimed = f"**Target:** <@{target_id}> " if target_id else ""
    lines = [f"{aimed}in <#{newest.channel_id}>{DOT}{_jump(newest)}"]
    lines += [f"> {text}" for _, text in sorted(said.items())]
    return "\n".join([*lines, HIDDEN_HERE] if hidden else lines)


def _describe_line(server_id: int, line: Line, target_id: int | None) -> str:
    who, text = f"<@{line.author_id}>", display.excerpt(line.text, (), ROOM_FOR_LINE)
    if line.role != "request":
        return f"{who} (target): {text}" if line.author_id == target_id else f"{who}: {text}"
    link = display.link(server_id, line.channel_id, line.message_id)
    when = format_dt(snowflake_time(line.message_id), "R")
    asked = f"{who} [asked them to stop]({link}) {when}"
    return f"{asked}: {text}" if text else asked


def describe_case(
    case: Case, room: int, hidden_note: str | None, senders: int = 1, *, details: bool = False
) -> str:
    """With a `hidden_note`, that stands in place of every word from the channel."""
    sender = _sender(case) + (f" and {plural(senders - 1, 'other')}" if senders > 1 else "")
    place = f"{sender} in <#{case.channel_id}>"
    if case.joined_at and senders == 1 and case.kind != "distress":
        place += f", joined <t:{case.joined_at:.0f}:R>"
    several = room < ROOM_FOR_ONE  # of one text alone, the card's title says these things
    kind = display.kind(case.kind) if case.kind and several else None
    lines = [DOT.join(filter(None, [place, kind, _jump(case)]))]
    lines += [hidden_note] if hidden_note else _content(case, room, details)
    tags = [tag for name, tag in WORDING["tags"].items() if case.traits & Trait[name]]
    if case.edited:
        tags.append("edited since; this is what it said")
    if case.deleted:
        tags.append("deleted")
    return "\n".join([*lines, f"*{DOT.join(tags)}*"] if tags else lines)


def _sender(case: Case) -> str:
    if case.traits & Trait.WEBHOOK:
        return f"{display.one_line(case.author_name, LONGEST_NAME)} (webhook)"
    if case.traits & Trait.TITLE:
        return f"Thread started by <@{case.author_id}>"
    return f"{'Forwarded by ' if case.traits & Trait.FORWARDED else ''}<@{case.author_id}>"


def _jump(case: Case) -> str:
    return f"[Jump]({display.link(case.server_id, case.channel_id, case.message_id)})"


def _content(case: Case, room: int, details: bool) -> Iterator[str]:
    def beside(text: str | None) -> str:
        return display.excerpt(text or "", (), room // 4 + 10, details=details) or NO_TEXT

    if case.reply_author_id:
        yield f"In reply to <@{case.reply_author_id}>: {beside(case.reply_text)}"
    attached = _files(case, room)
    if case.text.strip() or not attached:
        yield f"> {quoted(case, room, details=details)}"
    if attached:
        yield f"Attached: {attached}"
    for line in [line for line in case.lines if line.role != "earlier"][-1:]:
        said = beside(line.text) if line.channel_id == case.channel_id else "in another channel"
        yield f"<@{line.author_id}> answered: {said}"


def quoted(case: Case, room: int, *, details: bool = False) -> str:
    """The text, or else what was attached. No word of a member in distress is marked as suspect."""
    drivers = [] if case.kind == "distress" else json.loads(case.drivers)
    spans = [(start, end) for _, start, end, _ in drivers]
    return display.excerpt(case.text, spans, room, details=details) or _files(case, 0) or NO_TEXT


async def quoted_for(call: Call, case: Case) -> str:
    """For an entry in a private list: the text, if the caller may read it."""
    readable = await can_read_case(call.member, call.settings, case)
    return quoted(case, ROOM_FOR_SEVERAL) if readable else display.HIDDEN


def _files(case: Case, room: int) -> str:
    """Links are long, so where there is little room one name must do."""
    names = []
    for name, url in json.loads(case.attachments):
        shown = display.one_line(hide_details(name.replace("_", " ")), LONGEST_NAME)
        linked = room >= ROOM_FOR_LINK and _URL.fullmatch(url)
        names.append(f"[{shown}]({url})" if linked else shown)
    return display.listing(names, max(1, room // ROOM_FOR_LINK))


def _extent(summary: Summary) -> str:
    totals, facts = summary.totals, []
    if more := len(summary.texts) - len(summary.samples):
        facts.append(f"Show more has {plural(more, 'other text')}.")
    if totals.channels > 1:
        facts.append(f"In {totals.channels} channels.")
    if totals.deleted and totals.messages > 1:
        facts.append(f"{totals.deleted:,} of {totals.messages:,} deleted.")
    return " ".join(facts)


def _advice(summary: Summary) -> str:
    card, names = summary.card, []
    if card.warns_of_distress:
        names += ["only_distress" if summary.is_distress else "also_distress", "reach_out"]
    names += [card.source, "erasing" if summary.totals.erasing else ""]
    lines = [WORDING["advice"][name] for name in names if name in WORDING["advice"]]
    if summary.distress_card:
        lines.append(f"**They may be in distress:** {card_link(summary.distress_card)} is open.")
    return "\n".join(lines)


def _reports(summary: Summary, hidden: Sequence[Case]) -> str:
    """Never their names: the card's subject may read this channel, now or one day."""
    if not summary.reports:
        return ""
    again = any(case.traits & Trait.REOPENED for case in summary.samples)
    members = plural(len({report.reporter_id for report in summary.reports}), "member")
    lines = [f"From {members}{', after it was dismissed' if again else ''}. Show more says who."]
    if not hidden and not summary.totals.staff:  # a reason can give its writer away too
        reasons = [report.reason for report in summary.reports[:REASONS_SHOWN] if report.reason]
        lines += [f"> {display.excerpt(reason, (), ROOM_FOR_REASON)}" for reason in reasons]
    return display.field(lines)


def _decision(summary: Summary) -> str:
    card = summary.card
    if card.state in ("open", "merged"):
        return ""
    if card.state == "expired":
        return "**Expired** without a decision"
    if card.state == "banter":
        return "**Banter**: its target laughed. Nothing was learned."
    line = f"**{_outcome(summary)}**, by {display.moderator(card.decided_by)}"
    if summary.personal_labels:
        return f"{line}, for this sender only. From anyone else it is still flagged."
    kept = summary.is_distress and summary.samples
    return f"{line}. What was flagged as abuse is kept until it expires." if kept else line


def _outcome(summary: Summary) -> str:
    return "Closed" if summary.is_distress else summary.card.state.capitalize()


def view_of(summary: Summary, guild: discord.Guild) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons(summary, guild)[0]:
        view.add_item(button)
    view.stop()  # clicks are routed by their id, so discord.py need not keep the view
    return view


def buttons(summary: Summary, guild: discord.Guild) -> tuple[list[Button], list[Button]]:
    """Those on the card, and those behind its Show more."""
    if not summary.samples:
        return [], []
    card, room = summary.card, MOST_BUTTONS - 1
    actions = {verb: _button(card, verb, label) for verb, label in _actions(summary, guild)}
    if card.state == "open":
        front = [actions.pop(v) for v in ("ban", "invites") if summary.is_raid and v in actions]
        front += _verdicts(summary)
    else:
        front = [_button(card, "decided", _outcome(summary)), _button(card, "undo", "Undo")]
        front += [_button(card, "everyone", "Fine for everyone")] if summary.personal_labels else []
        front += [actions.pop(verb) for verb in ("lift", "delete", "ban") if verb in actions]
    on_card = [*front[:room], _button(card, "show", "Show more")]
    if card.state != "open":  # a dead button has the first row, so a double click lands on nothing
        on_card[0].disabled = True
        for button in on_card[1:]:
            button.row = 1
    return on_card, [*front[room:], *actions.values()]


def _button(card: Card, verb: str, label: str, *seen: int) -> Button:
    """`seen` is what the card showed, so that a late click never acts on something else."""
    custom_id = ":".join(map(str, [BUTTON_PREFIX, verb, card.id, *seen]))
    return Button(label=label, style=_STYLES.get(verb, ButtonStyle.grey), custom_id=custom_id)


def _verdicts(summary: Summary) -> Iterator[Button]:
    card, texts = summary.card, len(summary.texts)
    if seconds := summary.next_timeout:
        start = "Abusive + delete" if _can_delete(summary) else "Abusive"
        yield _button(card, "punish", f"{start} + time out {TIMEOUTS[seconds]}", texts, seconds)
    if not summary.is_distress:
        yield _button(card, "abusive", "Abusive", texts)
        yield _button(card, "fine", "Fine", texts)
    yield _button(card, "dismiss", "Close" if summary.is_distress else "Dismiss", texts)
    yield _button(card, "kind", "Change kind")


def _actions(summary: Summary, guild: discord.Guild) -> Iterator[tuple[str, str]]:
    """The verb and the label of each action that the card offers."""
    totals, now = summary.totals, discord.utils.utcnow().timestamp()
    accused = summary.card.state in ("open", "abusive") and not summary.is_distress
    if accused and _can_delete(summary):
        yield "delete", "Delete all" if totals.messages > 1 else "Delete"
    if accused and totals.accounts and not summary.banned:
        yield "timeout", "Time out all" if totals.accounts > 1 else "Time out"
        yield "ban", "Ban all" if totals.accounts > 1 else "Ban"
    if summary.is_raid and guild.me.guild_permissions.manage_guild:
        yield "invites", "Pause invites"
    if summary.has_timeout(now):
        yield "lift", "Lift timeout"


def _can_delete(summary: Summary) -> bool:
    """A split text counts as deleted when any one of its pieces is."""
    totals, samples = summary.totals, summary.samples
    messages = totals.texts > len(samples) or any(not c.traits & NO_MESSAGE for c in samples)
    split = any(case.traits & Trait.SPLIT for case in samples)
    return messages and (totals.deleted < totals.messages or split)

"""Labelling by command and by menu, and undoing it."""

from typing import Literal

import discord
from discord import app_commands

from bayeliff.cog import display, posts
from bayeliff.cog.access import can_read, is_owner, places
from bayeliff.cog.desk import action_buttons
from bayeliff.cog.interactions import MOST_CHOICES, Call, command, suggesting
from bayeliff.cog.teaching import cite, confirmation, describe, fetch_message, judge_message, quote
from bayeliff.cog.views import PrivateView
from bayeliff.errors import BayeliffError
from bayeliff.model import Result
from bayeliff.model.result import Kind
from bayeliff.scanning.judge import key_of_files
from bayeliff.store.labels import Entry, Label, Selection, entries, standing
from bayeliff.teaching import labels

LabelChoice = Literal["abusive", "fine"]
KIND_HELP = "The kind of harm, if abusive. Distress teaches nothing, and its text is not kept"


@command("moderator", "Label a message, flagged or not")
@app_commands.describe(message="The message's link or id", verdict="What it is", kind=KIND_HELP)
async def label(call: Call, message: str, verdict: LabelChoice, kind: Kind | None = None) -> None:
    found = await fetch_message(call, message)
    if kind == "distress":
        await _mark_distress(call, found)
    else:
        await _label_message(call, found, verdict == "abusive", kind)


async def label_abusive(call: Call, message: discord.Message) -> None:
    await _label_message(call, message, abusive=True)


async def label_fine(call: Call, message: discord.Message) -> None:
    await _label_message(call, message, abusive=False)


@command("moderator", "Label a text that you type")
@app_commands.describe(text="An example message", verdict="What it is", kind=KIND_HELP)
async def teach(call: Call, text: str, verdict: LabelChoice, kind: Kind | None = None) -> None:
    _refuse_distress(call.app.starter.classify(text), verdict == "abusive", kind)
    given = Label(text, verdict == "abusive", call.member.id, kind=kind)
    written = await labels.record(call.app, call.server, given, owner=is_owner(call.member))
    await call.reply(describe(call, written), view=confirmation(call, written))


async def _suggest_labels(call: Call, typed: str) -> list[tuple[str, int]]:
    chosen = Selection(number_start=typed)
    found = await entries(call.db, call.server.id, chosen, MOST_CHOICES)
    channels = {entry.channel_id for entry in found}
    readable = {channel for channel in channels if await can_read(call.member, channel)}
    return [(_suggestion(entry, entry.channel_id in readable), entry.id) for entry in found]


def _suggestion(entry: Entry, readable: bool) -> str:
    text = " ".join(entry.text.split()) or "no text"
    text = text if readable else "from a channel that you cannot read"
    return f"{entry.id}, {display.verdict(entry.abusive)}: {text}"


@command("moderator", "Withdraw your latest label")
@app_commands.describe(number="Another label's number, from /bayeliff history")
@app_commands.autocomplete(number=suggesting("moderator", _suggest_labels))
async def undo(call: Call, number: app_commands.Range[int, 1] | None = None) -> None:
    owner = is_owner(call.member)
    entry = await labels.undo(call.app, call.server, call.member.id, number, owner=owner)
    earlier = await standing(call.db, call.server.id, entry.key)
    now = f"{cite(earlier)} stands" if earlier else "no label stands"
    after = labels.judge_copy(call.server, entry)
    fate = "is flagged" if after.flagged else "passes"
    lines = [
        f"Withdrew {cite(entry)}.",
        await quote(call, entry),
        f"For that, {now}. It scores {display.percent(after.probability)} and {fate}.",
        await action_buttons.still_punished(call, entry),
    ]
    await call.reply("\n".join(filter(None, lines)))


async def _mark_distress(call: Call, message: discord.Message) -> None:
    cards, withdrawn = await action_buttons.moderator(call).mark_distress(message.id)
    lines = [labels.DISTRESS_IS_NOT_TAUGHT]
    if withdrawn:
        lines.append(f"Withdrew {display.plural(withdrawn, 'earlier label')} on that message.")
    if cards:
        lines.append("Its card is now a distress card, whose text goes when it is closed.")
    await call.reply(" ".join(lines))


def _refuse_distress(result: Result, abusive: bool, kind: Kind | None) -> None:
    """A closed distress card keeps nothing, so only the text can tell."""
    if abusive and not kind and result.distress and not result.flagged:
        raise BayeliffError(
            "That reads as distress, which accuses nobody, so no label was stored. "
            "If it is abuse after all, name its kind with `/bayeliff label` or `teach`."
        )


async def _label_message(
    call: Call, message: discord.Message, abusive: bool, kind: Kind | None = None
) -> None:
    judgement = await judge_message(call, message)
    _refuse_distress(judgement.result, abusive, kind)
    origin = posts.author_of(message).id, message.channel.id, message.id
    threshold = call.settings.threshold(places(message.channel))
    borrowed = judgement.is_quotation or bool(message.message_snapshots)
    given = Label(judgement.text, abusive, call.member.id, *origin, kind, threshold)
    given = given._replace(borrowed=borrowed, key=judgement.key)
    moderator = action_buttons.moderator(call)
    given, *on_files = [given] if judgement.flagged else labels.with_caption(call.app, given)
    written = await moderator.label_message(given)
    lines, entry = [describe(call, written)], written.entry
    if not abusive and (after := await judge_message(call, message)).flagged and after.files:
        on_files = [given._replace(key=key_of_files(posts.fingerprints(message)))]
    for each in on_files:
        second = await moderator.label_message(each)
        lines.append(f"Its files have their own {cite(second.entry)}.")
    view: PrivateView | None = confirmation(call, written)
    missed = (
        abusive and not written.before.flagged and labels.judge_copy(call.server, entry).flagged
    )
    if missed and (copies := await call.context.listener.gather_copies(call.server, message)):
        more = display.plural(copies, "more time")
        lines.append(f"It was posted {more} in the last few minutes; they go on one card.")
    elif abusive:
        view = await action_buttons.offer(call, message, entry, view)
    else:
        lines.append(await action_buttons.still_punished(call, entry))
    await call.reply("\n".join(filter(None, lines)), view=view)

"""`/bayeliff history`: who labelled, undid, dismissed and changed phrases."""

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.interactions import Call, begin, command
from bayeliff.cog.slash.phrases import change_text
from bayeliff.cog.teaching import entry_lines
from bayeliff.cog.views import Pages
from bayeliff.store.phrases import Change
from bayeliff.teaching.history import Act, Record, history_of, records

ACTS_A_PAGE = 8


@command(description="Page through labels, undos, dismissals and phrases, newest first")
@app_commands.describe(moderator="Only what this moderator did")
async def history(interaction: discord.Interaction, moderator: discord.User | None = None) -> None:
    call = await begin(interaction, "moderator")
    acts, labels, others = await history_of(
        call.app, call.server, moderator.id if moderator else None
    )

    async def render(call: Call, page: int) -> discord.Embed:
        found = await records(call.app, acts, ACTS_A_PAGE, page * ACTS_A_PAGE)
        lines = [await _lines(call, record) for record in found]
        title = f"{display.plural(labels, 'label')}, {display.plural(others, 'other change')}"
        return discord.Embed(title=title, description="\n\n".join(lines) or "None yet.")

    await Pages(call, labels + others, ACTS_A_PAGE, render).show(call)


async def _lines(call: Call, record: Record) -> str:
    act = record.act
    if record.label:
        return await entry_lines(call, record.label)
    deed = _phrase_deed(record.phrase, act.size) if record.phrase else f"**{_deed(act)}**"
    by = display.moderator(act.moderator_id) if act.moderator_id else ""
    facts = [deed, f"<t:{act.at:.0f}:R>", by]
    if record.phrase and record.phrase.withdrawn_at:
        facts.append("rolled back")
    return ", ".join(filter(None, facts))


def _phrase_deed(change: Change, size: int) -> str:
    if change.import_id:
        return f"**Imported {display.plural(size, 'phrase')}**, import {change.import_id}"
    return change_text(change)


def _deed(act: Act) -> str:
    verb, noun = {
        "withdrawal": ("Withdrew", "label"),
        "dismissal": ("Dismissed", "card"),
        "reopening": ("Reopened", "card"),
    }[act.what]
    return f"{verb} {f'{noun} {act.first}' if act.size == 1 else display.plural(act.size, noun)}"

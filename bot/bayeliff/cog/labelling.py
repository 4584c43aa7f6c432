"""Labelling by command and by menu, and undoing it."""

from typing import Literal

import discord
from discord import app_commands

from bayeliff.cog import display, messages
from bayeliff.cog.calls import Call, begin
from bayeliff.moderation import labels, verdicts
from bayeliff.store.labels import Entry, Label

Verdict = Literal["abusive", "fine"]


@app_commands.command(description="Label a message, flagged or not")
@app_commands.describe(message="The message's link or id", verdict="What it is")
async def label(interaction: discord.Interaction, message: str, verdict: Verdict) -> None:
    call = await begin(interaction, "moderator")
    await _label_message(call, await messages.fetch(call, message), verdict == "abusive")


async def label_abusive(interaction: discord.Interaction, message: discord.Message) -> None:
    await _label_message(await begin(interaction, "moderator"), message, abusive=True)


async def label_fine(interaction: discord.Interaction, message: discord.Message) -> None:
    await _label_message(await begin(interaction, "moderator"), message, abusive=False)


@app_commands.command(description="Label a text that you type")
@app_commands.describe(text="An example message", verdict="What it is")
async def teach(interaction: discord.Interaction, text: str, verdict: Verdict) -> None:
    call = await begin(interaction, "moderator")
    given = Label(text, verdict == "abusive", call.member.id)
    await call.reply(describe(await labels.record(call.app, call.server, given)))


@app_commands.command(description="Withdraw your latest label")
@app_commands.describe(number="Another label's number, from /bayeliff history")
async def undo(
    interaction: discord.Interaction, number: app_commands.Range[int, 1] | None = None
) -> None:
    call = await begin(interaction, "moderator")
    entry, standing = await labels.undo(call.app, call.server, call.member.id, number)
    call.cog.desk.wake(call.guild.id)
    now = f"{_cite(standing)} stands" if standing else "no label stands"
    await call.reply(f"Withdrew {_cite(entry)}. For that text, {now}.")


async def _label_message(call: Call, message: discord.Message, abusive: bool) -> None:
    text = messages.required_text(message)
    given = Label(text, abusive, call.member.id, message.author.id, message.channel.id, message.id)
    outcome = await verdicts.label_message(call.app, call.server, given)
    call.cog.desk.wake(call.guild.id)
    await call.reply(describe(outcome))


def describe(outcome: labels.Outcome) -> str:
    """What a label did, for the moderator who gave it."""
    entry = outcome.written.entry
    verdict = display.verdict(entry.abusive)
    before, after = (display.percent(side.probability) for side in (outcome.before, outcome.after))
    if outcome.written.repeat:
        return f"You had already labelled this **{verdict}**, and it counts once. Score: {after}."
    lines = [
        f"Labelled **{verdict}**. Score: {before} {display.ARROW} {after}.",
        f"From now on the same text {'is flagged' if entry.abusive else 'passes'} at any score.",
    ]
    if warning := contradiction(outcome):
        lines.append(warning)
    if not entry.teaches:
        lines.append("Learning is off, so the label is recorded and changes no counts.")
    return "\n".join(lines)


def contradiction(outcome: labels.Outcome) -> str | None:
    entry, replaced = outcome.written
    if replaced and replaced.abusive != entry.abusive:
        return f"This contradicts and replaces {_cite(replaced)}."
    if outcome.contradicts:
        return "This contradicts earlier labels on similar texts; see `/bayeliff words`."
    return None


def _cite(entry: Entry) -> str:
    giver = f", by <@{entry.moderator_id}>" if entry.moderator_id else ""
    return f"label {entry.id} ({display.verdict(entry.abusive)}{giver})"

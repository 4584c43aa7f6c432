"""`/bayeliff-privacy`: for every member, about their own data in this server."""

import gzip
import io
from asyncio import to_thread

import discord

from bayeliff.cog.declaring import command
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import Call, begin
from bayeliff.cog.views import Confirm
from bayeliff.privacy import erasure

FILE_NAME = "bayeliff-data.json"
NOTHING = "Nothing about you is kept for this server."


@command(description="What this bot keeps about you, and for how long")
async def about(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "member")
    config, settings = call.app.config, call.settings
    learns = config.allow_learning and settings.learn
    spot = ", or picked for a spot check" if settings.spot_checks else ""
    retention = plural(config.retention_days, "day")
    lines = [
        "Bayeliff scores messages on its operator's machine, and sends them to no other service.",
        (
            f"- A message is stored only if it is flagged, reported or labelled{spot}. "
            "With it go your id, name and highest role, the channel, the score, any action taken, "
            "and the start of the message it replied to."
        ),
        f"- Unless a moderator labels it, it is deleted after {retention}.",
        "- A labelled message stays until you erase it. "
        + ("It trains this server's filter." if learns else "Learning from it is off here."),
        "- If you report a message, moderators see that you did.",
        f"- Everything goes {plural(config.departed_days, 'day')} after the bot leaves the server.",
        "`/bayeliff-privacy export` gives you a copy, and `/bayeliff-privacy erase` deletes it.",
    ]
    await call.reply("\n".join(lines))


@command(description="Get a copy of what this bot keeps about you in this server")
async def export(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "member")
    document, name = await erasure.export(call.app, call.guild.id, call.member.id), FILE_NAME
    if document is None:
        await call.reply(NOTHING)
        return
    if len(document) > interaction.filesize_limit:
        document, name = await to_thread(gzip.compress, document), f"{name}.gz"
    file = discord.File(io.BytesIO(document), name)
    await call.reply("This is what is kept about you for this server.", file=file)


@command(description="Erase what this bot keeps about you in this server")
async def erase(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "member")
    question = (
        "Erase your stored messages, your id, and what the filter learned from them? This cannot "
        "be undone. A case that moderators have yet to review goes as soon as it is decided or "
        "expires; until then its card says that you asked. They are also told when confirmed "
        "cases are erased."
    )
    await call.reply(question, view=Confirm(call, "Erase", _erase))


async def _erase(call: Call) -> str:
    server = call.app.servers.get(call.guild.id)
    if server is None:
        return NOTHING
    try:
        cases, labels, waiting = await erasure.erase(call.app, server, call.member.id)
    finally:
        call.app.on_change(server.id)
    later = f" Still under review, and erased once closed: {plural(waiting, 'case')}."
    done = f"Erased {plural(cases, 'case')}, {plural(labels, 'label')} and other mentions of you."
    return done + (later if waiting else "")

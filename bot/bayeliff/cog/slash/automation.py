"""`/bayeliff-admin actions`."""

from typing import Literal

import discord
from discord import app_commands

from bayeliff.cog.declaring import command
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import Call, begin
from bayeliff.cog.views import Confirm
from bayeliff.review import automatic
from bayeliff.settings import Settings

LOWEST_SCORE, HIGHEST_SCORE = 90.0, 99.99
ENOUGH_CASES = 20

Mode = Literal["off", "delete", "timeout"]

_DEEDS = {
    "delete": "delete messages",
    "timeout": "delete messages and time out their authors (10 minutes, then an hour, then a day)",
}
_SAFEGUARDS = (
    "Moderators, quotes and forwards are never hit. Each action leaves a card, whose Fine lifts "
    "the timeout; a deleted message cannot be restored. Automatic actions switch themselves off "
    f"when {automatic.OVERTURNS} of the last {automatic.VERDICTS_WATCHED} verdicts on them "
    "are Fine."
)


@command(description="See or set what the bot does by itself above a high score")
@app_commands.describe(
    mode="off, delete, or timeout (which also deletes); leave it out for a preview only",
    score="Act above this score, in percent; 99 unless you have set another",
)
async def actions(
    interaction: discord.Interaction,
    mode: Mode | None = None,
    score: app_commands.Range[float, LOWEST_SCORE, HIGHEST_SCORE] | None = None,
) -> None:
    call = await begin(interaction, "admin")
    threshold = score / 100 if score else call.server.settings.auto_threshold
    if mode == "off":
        await call.app.configure(call.server.id, auto_action="off")
        await call.reply(current(call.settings))
    elif mode is None:
        await call.reply(f"{current(call.settings)}\n\n{await _preview(call, threshold)}")
    else:
        await _offer(call, mode, threshold)


def current(settings: Settings) -> str:
    if settings.auto_action == "off":
        return "Automatic actions are **off**."
    above = _percent(settings.auto_threshold)
    return f"Automatic actions are **on**: above {above} I {_DEEDS[settings.auto_action]}."


async def _offer(call: Call, mode: Mode, threshold: float) -> None:
    async def enable(call: Call) -> str:
        changes = {"auto_action": mode, "auto_threshold": threshold, "auto_since": call.app.now()}
        return current((await call.app.configure(call.server.id, **changes)).settings)

    question = f"Shall I {_DEEDS[mode]} above **{_percent(threshold)}**, without asking?"
    parts = [question, await _preview(call, threshold), _SAFEGUARDS]
    await call.reply("\n\n".join(parts), view=Confirm(call, "Turn on", enable))


async def _preview(call: Call, threshold: float) -> str:
    decided, abusive, fine, dismissed = await automatic.preview(call.app, call.server, threshold)
    if not decided:
        return "No case has been decided here yet, so nothing shows how often I would be wrong."
    thin = " That is too few cases to rely on." if abusive + fine < ENOUGH_CASES else ""
    return (
        f"Of this server's {plural(decided, 'decided case')}, {_percent(threshold)} would have hit "
        f"{abusive:,} confirmed as abusive, **{fine:,} found fine** and {dismissed:,} dismissed."
        f"{thin}"
    )


def _percent(threshold: float) -> str:
    return f"{100 * threshold:g}%"

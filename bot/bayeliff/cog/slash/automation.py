"""`/bayeliff-admin actions`."""

import re
from typing import Literal

import discord
import msgspec
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.interactions import Call, begin, command
from bayeliff.cog.views import Confirm
from bayeliff.errors import BayeliffError
from bayeliff.model.kinds import HARMS
from bayeliff.review import policy, sanctions
from bayeliff.settings import Settings

LOWEST_SCORE, HIGHEST_SCORE = 90.0, 99.99
ENOUGH_CASES = 20

Mode = Literal["off", "delete", "timeout"]

_ACTIONS = {
    "delete": "delete messages",
    "timeout": "delete messages and time out their authors (10 minutes, then an hour, then a day)",
}
_SAFEGUARDS = (
    "A score is never enough. It takes a second sign too: an earlier confirmed case, joining in a "
    "wave of flagged accounts, or carrying on when asked to stop. A copy of confirmed abuse needs "
    "no score, and a spree or a post in a trap channel needs nothing else. I never act on "
    "moderators, quotes, forwards, the target of a pile-on, or anyone who was in distress that "
    "day. Each action leaves a card, whose Fine lifts the timeout; a deleted message cannot be "
    f"restored. I stop by myself when {sanctions.OVERTURNS} of the last "
    f"{sanctions.VERDICTS_WATCHED} verdicts on such cards are Fine."
)


@command(description="See or set what the bot does by itself when it is very sure")
@app_commands.describe(
    mode="off, delete, or timeout (which also deletes); leave it out for a preview only",
    score="Act above this score, in percent; 99 unless you have set another",
    kinds=f"Act on these, with commas between: {', '.join(HARMS)}; or all",
)
async def actions(
    interaction: discord.Interaction,
    mode: Mode | None = None,
    score: app_commands.Range[float, LOWEST_SCORE, HIGHEST_SCORE] | None = None,
    kinds: str | None = None,
) -> None:
    call = await begin(interaction, "admin")
    now = call.server.settings
    if mode == "off":
        await call.reply(
            current((await call.app.configure(call.guild.id, auto_action=mode)).settings)
        )
        return
    proposed = msgspec.structs.replace(
        now,
        auto_action=mode or now.auto_action,
        auto_threshold=score / 100 if score else now.auto_threshold,
        auto_kinds=_parsed(kinds) if kinds else now.auto_kinds,
    )
    if mode is None:
        unchanged = " Nothing was changed: give a `mode` too." if score or kinds else ""
        await call.reply(f"{current(now)}{unchanged}\n\n{await _preview(call, proposed)}")
    else:
        await _offer(call, proposed)


def _parsed(typed: str) -> frozenset[str]:
    named = frozenset(re.findall(r"\w+", typed.lower()))
    if named == {"all"}:
        return frozenset(HARMS)
    if "distress" in named:
        raise BayeliffError("Distress is never acted on automatically.")
    if not named or not named <= set(HARMS):
        raise BayeliffError(f"`kinds` takes {', '.join(HARMS)} or all, with commas between.")
    return named


def current(settings: Settings) -> str:
    if settings.auto_action == "off":
        return "Automatic actions are **off**."
    return f"Automatic actions are **on**: I {_rule(settings)}."


def _rule(settings: Settings) -> str:
    return f"{_ACTIONS[settings.auto_action]} for {_scope(settings)}, given a second sign"


def _scope(settings: Settings) -> str:
    kinds = ", ".join(display.kind(kind) for kind in HARMS if kind in settings.auto_kinds)
    usual, in_wave = 100 * settings.auto_threshold, 100 * policy.wave_threshold(settings)
    return f"**{kinds}** above **{usual:g}%** (in a raid, {in_wave:.3g}%)"


async def _offer(call: Call, proposed: Settings) -> None:
    async def enable(call: Call) -> str:
        server = await call.app.configure(
            call.server.id,
            auto_action=proposed.auto_action,
            auto_threshold=proposed.auto_threshold,
            auto_kinds=proposed.auto_kinds,
            auto_since=call.app.now(),
        )
        return current(server.settings)

    parts = [f"Shall I {_rule(proposed)}, without asking?", await _preview(call, proposed)]
    if not proposed.automatic or not all(proposed.automatic_overrides.values()):
        parts.append("Where `/bayeliff-admin channel` forbids it, I only make cards.")
    await call.reply("\n\n".join([*parts, _SAFEGUARDS]), view=Confirm(call, "Turn on", enable))


async def _preview(call: Call, proposed: Settings) -> str:
    decided, hit = await sanctions.preview(call.app, call.server, proposed)
    abusive, fine, dismissed = hit["abusive"], hit["fine"], hit["dismissed"]
    if not decided:
        return (
            "Nothing has been decided here yet, so I cannot say how often I would be wrong. "
            "Decide cards for a week or two first."
        )
    return (
        f"Of the last {display.plural(decided, 'message')} that moderators decided, acting on "
        f"{_scope(proposed)} would have hit {abusive:,} that they confirmed, "
        f"**{fine:,} that they found fine** and {dismissed:,} that they dismissed. "
        f"{_advice(abusive, fine)}"
    )


def _advice(abusive: int, fine: int) -> str:
    if fine:
        return (
            "Each fine one would have been punished wrongly: raise `score`, or name fewer `kinds`."
        )
    if abusive < ENOUGH_CASES:
        return f"That is too few to rely on: wait until it is {ENOUGH_CASES} or more."
    return "None was wrong, so this looks safe. `delete` is the milder way to start."

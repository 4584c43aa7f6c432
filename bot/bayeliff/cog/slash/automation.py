"""`/bayeliff-admin actions`."""

import re
from typing import Any, Literal

import msgspec
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.desk.action_runner import WORDING
from bayeliff.cog.interactions import Call, command
from bayeliff.cog.views import Confirm
from bayeliff.errors import BayeliffError
from bayeliff.model.result import HARMS
from bayeliff.review import policy, sanctions
from bayeliff.settings import Settings

LOWEST_SCORE, HIGHEST_SCORE = 90.0, 99.99
ENOUGH_CASES = 20

Mode = Literal["off", "delete", "timeout"]

_WORDING = WORDING["automatic"]


@command("admin", "See or set what the bot does by itself when it is very sure")
@app_commands.describe(
    mode="off, delete, or timeout (which also deletes); leave it out for a preview only",
    score="Act above this score, in percent; 99 unless you have set another",
    kinds=f"Act on these, with commas between: {', '.join(HARMS)}; or all",
)
async def actions(
    call: Call,
    mode: Mode | None = None,
    score: app_commands.Range[float, LOWEST_SCORE, HIGHEST_SCORE] | None = None,
    kinds: str | None = None,
) -> None:
    now = call.server.settings
    changes: dict[str, Any] = {
        "auto_action": mode or now.auto_action,
        "auto_threshold": score / 100 if score else now.auto_threshold,
        "auto_kinds": _parsed(kinds) if kinds else now.auto_kinds,
    }
    proposed = msgspec.structs.replace(now, **changes)

    async def apply(call: Call) -> str:
        server = await call.app.configure(call.server.id, auto_since=call.app.now(), **changes)
        return current(server.settings)

    if mode == "off":
        await call.reply(await apply(call))
    elif mode is None:
        unchanged = " Nothing was changed: give a `mode` too." if score or kinds else ""
        await call.reply(f"{current(now)}{unchanged}\n\n{await _preview(call, proposed)}")
    else:
        safeguards = _WORDING["safeguards"].format(sanctions.OVERTURNS, sanctions.VERDICTS_WATCHED)
        parts = [f"Shall I {_rule(proposed)}, without asking?", await _preview(call, proposed)]
        await call.reply("\n\n".join([*parts, safeguards]), view=Confirm(call, "Turn on", apply))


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
    return f"{_WORDING[settings.auto_action]} for {_scope(settings)}, given a second sign"


def _scope(settings: Settings) -> str:
    kinds = ", ".join(display.kind(kind) for kind in HARMS if kind in settings.auto_kinds)
    usual, in_wave = 100 * settings.auto_threshold, 100 * policy.wave_threshold(settings)
    return f"**{kinds}** above **{usual:g}%** (in a raid or a spree, {in_wave:.3g}%)"


async def _preview(call: Call, proposed: Settings) -> str:
    decided, hit = await sanctions.preview(call.app, call.server, proposed)
    if not decided:
        return _WORDING["no_history"]
    advice = "wrong" if hit["fine"] else "few" if hit["abusive"] < ENOUGH_CASES else "safe"
    counts = {verdict: hit[verdict] for verdict in ("abusive", "fine", "dismissed")}
    messages, text = display.plural(decided, "message"), f"{_WORDING['preview']} {_WORDING[advice]}"
    return text.format(decided=messages, scope=_scope(proposed), enough=ENOUGH_CASES, **counts)

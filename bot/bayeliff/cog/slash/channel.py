"""`/bayeliff-admin channel`: what is watched where, how readily, and where the bot may act."""

from collections.abc import Mapping
from typing import Any, TypeVar

import discord
from discord import app_commands
from discord.abc import GuildChannel

from bayeliff.cog import display
from bayeliff.cog.access import is_hidden, places
from bayeliff.cog.declaring import command
from bayeliff.cog.interactions import Call, begin
from bayeliff.model.kinds import KINDS
from bayeliff.scanning.rules import Rules
from bayeliff.settings import Sensitivity, Settings

PLACES_NAMED = 25

T = TypeVar("T")


@command(description="See or set what is watched in the server, a category or a channel")
@app_commands.describe(
    channel="A channel or a category (default: the whole server)",
    sensitivity="How readily messages are flagged there",
    automatic="Whether automatic actions may run there; False means cards only",
    insult="Watch for name-calling and put-downs",
    hate="Watch for slurs and contempt for a group",
    threat="Watch for violence, blackmail, doxxing and urging self-harm",
    sexual="Watch for sexual harassment and grooming",
    scam="Watch for scams, advertising, and many accounts posting one thing",
    distress="Watch for members who may harm themselves",
    reset="First drop whatever was set there",
)
async def channel(
    interaction: discord.Interaction,
    channel: GuildChannel | None = None,
    sensitivity: Sensitivity | None = None,
    automatic: bool | None = None,
    insult: bool | None = None,
    hate: bool | None = None,
    threat: bool | None = None,
    sexual: bool | None = None,
    scam: bool | None = None,
    distress: bool | None = None,
    reset: bool = False,
) -> None:
    call = await begin(interaction, "admin")
    answers = zip(KINDS, (insult, hate, threat, sexual, scam, distress), strict=True)
    watched: dict[str, bool] = {kind: answer for kind, answer in answers if answer is not None}
    if reset or watched or sensitivity or automatic is not None:
        before = Settings() if reset else call.server.settings
        changes = (
            _for_place(call, before, channel.id, sensitivity, automatic, watched)
            if channel
            else _for_server(before, sensitivity, automatic, watched)
        )
        await call.app.configure(call.server.id, **changes)
    await call.reply("\n".join(_description(call, channel)))


def _for_server(
    before: Settings, level: Sensitivity | None, automatic: bool | None, watched: dict[str, bool]
) -> dict[str, Any]:
    kept = before.ignored_kinds - watched.keys()
    return {
        "sensitivity": level or before.sensitivity,
        "automatic": before.automatic if automatic is None else automatic,
        "ignored_kinds": frozenset(kept | {kind for kind, yes in watched.items() if not yes}),
    }


def _for_place(
    call: Call,
    before: Settings,
    place: int,
    level: Sensitivity | None,
    automatic: bool | None,
    watched: dict[str, bool],
) -> dict[str, Any]:
    own = {
        "sensitivity_overrides": level or before.sensitivity_overrides.get(place),
        "automatic_overrides": (
            before.automatic_overrides.get(place) if automatic is None else automatic
        ),
        "watched_overrides": before.watched_overrides.get(place, {}) | watched or None,
    }
    return {
        field: overridden(call.guild, getattr(call.settings, field), place, value)
        for field, value in own.items()
    }


def overridden(
    guild: discord.Guild, overrides: Mapping[int, T], place: int, value: T | None
) -> dict[int, T]:
    """With that value, or none. A deleted channel cannot be picked for a reset, so it goes here."""
    others = {each: own for each, own in overrides.items() if each != place}
    kept = {each: own for each, own in others.items() if guild.get_channel(each)}
    return kept if value is None else kept | {place: value}


def _description(call: Call, place: GuildChannel | None) -> list[str]:
    settings, inside = call.server.settings, places(place) if place else ()
    rules = Rules.of(settings, inside)
    lines = [
        f"**In {place.mention if place else 'this server'}**",
        f"Watched: {watched_kinds(rules.ignored)}",
        f"Sensitivity: {settings.level(inside)}.",
        f"Automatic actions: {_automatic(settings, rules)}.",
    ]
    if place and (not rules.scanned or is_hidden(place)):
        why = "I cannot see it" if rules.scanned else "it is exempt, or the review channel"
        lines.append(f"**Nothing is scanned there now:** {why}.")
    if others := own_rules(settings, among=place):
        lines.append(f"With rules of their own: {others}.")
    return lines


def watched_kinds(ignored: frozenset[str]) -> str:
    if not ignored:
        return "every kind."
    watched = ", ".join(kind for kind in KINDS if kind not in ignored) or "no kind"
    left_out = ", ".join(kind for kind in KINDS if kind in ignored)
    return f"{watched}; **not** {left_out}. Always-flag phrases still make cards."


def own_rules(settings: Settings, among: GuildChannel | None = None) -> str:
    """The places inside a category, or else inside the server, that have a setting of their own."""
    ids = {*settings.sensitivity_overrides, *settings.automatic_overrides}
    ids |= settings.watched_overrides.keys()
    if among:
        ids &= {each.id for each in getattr(among, "channels", ())}
    return display.listing([f"<#{each}>" for each in sorted(ids)], PLACES_NAMED)


def _automatic(settings: Settings, rules: Rules) -> str:
    if not rules.automatic:
        return "never; cards only"
    if settings.auto_action == "off":
        return "allowed, but they are off (see `/bayeliff-admin actions`)"
    return "allowed"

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
from bayeliff.errors import BayeliffError
from bayeliff.model.kinds import KINDS
from bayeliff.scanning.rules import Rules
from bayeliff.settings import Sensitivity, Settings

PLACES_NAMED = 25
# Each is a setting of the server, with a `_overrides` setting for channels and categories.
INHERITED = ("sensitivity", "automatic", "patterns")
TRAP_ADVICE = (
    "**It is a trap:** any post there, unless by staff, makes a card and can set off an automatic "
    "action. Stolen accounts post in every channel, so let everyone write there, and warn members "
    'off it: name it "do-not-post-here", and say in its topic and in a pinned message that '
    "whoever posts there is taken for a spam bot."
)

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
    patterns="Watch conversations for pile-ons, hounding and grooming",
    trap="Make a card for any post in this channel, unless staff wrote it",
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
    patterns: bool | None = None,
    trap: bool | None = None,
    reset: bool = False,
) -> None:
    call = await begin(interaction, "admin")
    answers = zip(KINDS, (insult, hate, threat, sexual, scam, distress), strict=True)
    watched: dict[str, bool] = {kind: answer for kind, answer in answers if answer is not None}
    options = {"sensitivity": sensitivity, "automatic": automatic, "patterns": patterns}
    given = {name: value for name, value in options.items() if value is not None}
    if trap is not None:
        _check_trap(call, channel, trap)
    if reset or watched or given or trap is not None:
        before = Settings() if reset else call.settings
        changes = (
            _for_place(call, before, channel.id, given, watched, trap)
            if channel
            else _for_server(before, given, watched)
        )
        await call.app.configure(call.server.id, **changes)
    await call.reply("\n".join(_description(call, channel)))


def _check_trap(call: Call, place: GuildChannel | None, trap: bool) -> None:
    if place is None or isinstance(place, discord.CategoryChannel):
        raise BayeliffError("A trap is one channel: choose it with `channel`. Nothing was changed.")
    if trap and place.id == call.settings.review_channel_id:
        raise BayeliffError("The review channel cannot be a trap. Nothing was changed.")


def _for_server(
    before: Settings, given: Mapping[str, object], watched: dict[str, bool]
) -> dict[str, Any]:
    kept = before.ignored_kinds - watched.keys()
    changes = {name: given.get(name, getattr(before, name)) for name in INHERITED}
    return changes | {"ignored_kinds": kept | {kind for kind, yes in watched.items() if not yes}}


def _for_place(
    call: Call,
    before: Settings,
    place: int,
    given: Mapping[str, object],
    watched: dict[str, bool],
    trap: bool | None,
) -> dict[str, Any]:
    own = {
        f"{name}_overrides": given.get(name, getattr(before, f"{name}_overrides").get(place))
        for name in INHERITED
    }
    own["watched_overrides"] = before.watched_overrides.get(place, {}) | watched or None
    changes: dict[str, Any] = {
        field: overridden(call.guild, getattr(call.settings, field), place, value)
        for field, value in own.items()
    }
    is_trap = place in before.trap_channel_ids if trap is None else trap
    traps = call.settings.trap_channel_ids
    return changes | {"trap_channel_ids": traps | {place} if is_trap else traps - {place}}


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
        f"Pile-ons, hounding and grooming: {'watched' if rules.patterns else '**not** watched'}.",
    ]
    if rules.trap:
        lines.append(TRAP_ADVICE)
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
    ids |= {*settings.watched_overrides, *settings.patterns_overrides, *settings.trap_channel_ids}
    if among:
        ids &= {each.id for each in getattr(among, "channels", ())}
    return display.listing([f"<#{each}>" for each in sorted(ids)], PLACES_NAMED)


def _automatic(settings: Settings, rules: Rules) -> str:
    if not rules.automatic:
        return "never; cards only"
    if settings.auto_action == "off":
        return "allowed, but they are off (see `/bayeliff-admin actions`)"
    return "allowed"

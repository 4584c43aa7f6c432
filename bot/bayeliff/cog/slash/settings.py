"""The admin's settings: `channel`, `sensitivity`, `exempt`, `pause` and `actions`."""

import re
from collections.abc import Mapping
from typing import Any, Literal

import discord
import msgspec
from discord import app_commands
from discord.abc import GuildChannel

from bayeliff.cog import display
from bayeliff.cog.access import is_hidden, places
from bayeliff.cog.desk.action_runner import WORDING
from bayeliff.cog.interactions import Call, command
from bayeliff.cog.views import Confirm
from bayeliff.errors import BayeliffError
from bayeliff.model.result import HARMS, KINDS
from bayeliff.review import policy, sanctions, statistics
from bayeliff.scanning.rules import Rules
from bayeliff.settings import THRESHOLDS, Sensitivity, Settings

PLACES_NAMED = 25
MOST_SPOT_CHECKS = 20
LONGEST_PAUSE_MINUTES = 7 * 24 * 60
TRAP_ADVICE = (
    "**It is a trap:** any post there, unless by staff, makes a card and can set off an automatic "
    "action. Stolen accounts post in every channel, so let everyone write there, and warn members "
    'off it: name it "do-not-post-here", and say in its topic and in a pinned message that '
    "whoever posts there is taken for a spam bot."
)

Level = Literal["relaxed", "balanced", "strict", "inherit"]

LOWEST_SCORE, HIGHEST_SCORE = 90.0, 99.99
ENOUGH_CASES = 20

Mode = Literal["off", "delete", "timeout"]

_WORDING = WORDING["automatic"]


@command("admin", "See or set what is watched in the server, a category or a channel")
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
    call: Call,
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
    answers = zip(KINDS, (insult, hate, threat, sexual, scam, distress), strict=True)
    watched: dict[str, bool] = {kind: answer for kind, answer in answers if answer is not None}
    options = {"sensitivity": sensitivity, "automatic": automatic, "patterns": patterns}
    # None restores a default, or what is inherited.
    changes: dict[str, object] = {k: v for k, v in options.items() if reset or v is not None}
    if trap is not None and (channel is None or isinstance(channel, discord.CategoryChannel)):
        raise BayeliffError("A trap is one channel: choose it with `channel`. Nothing was changed.")
    if trap and not Rules.of(call.server.settings, places(channel)).scanned:
        raise BayeliffError("An exempt or review channel cannot be a trap. Nothing was changed.")
    before = Settings() if reset else call.settings
    if (reset or watched) and channel:
        changes["watched"] = before.watched_overrides.get(channel.id, {}) | watched or None
    elif reset or watched:
        every = dict.fromkeys(before.ignored_kinds, False) | watched
        changes["ignored_kinds"] = frozenset(kind for kind, yes in every.items() if not yes)
    await _configure(call, channel, changes)
    if channel and (reset or trap is not None):
        await _set_listed(call, "trap_channel_ids", channel.id, listed=bool(trap))
    await call.reply("\n".join(_describe_rules(call, channel)))


async def _configure(call: Call, place: GuildChannel | None, changes: Mapping[str, object]) -> None:
    """Change the server's settings, or the `_overrides` that a channel or category has of them."""
    fields: dict[str, object] = {}
    for name, value in changes.items():
        if place is None:
            fields[name] = getattr(Settings(), name) if value is None else value
            continue
        every = getattr(call.settings, f"{name}_overrides") | {place.id: value}
        # A deleted channel cannot be picked for a reset, so it goes here.
        fields[f"{name}_overrides"] = {
            each: own for each, own in every.items() if own is not None and _exists(call, each)
        }
    if fields:
        await call.app.configure(call.server.id, **fields)


async def _set_listed(call: Call, field: str, target_id: int, *, listed: bool) -> None:
    ids = frozenset(each for each in getattr(call.settings, field) if _exists(call, each))
    changed = ids | {target_id} if listed else ids - {target_id}
    await call.app.configure(call.server.id, **{field: changed})


def _exists(call: Call, target_id: int) -> bool:
    return bool(call.guild.get_channel(target_id) or call.guild.get_role(target_id))


def _describe_rules(call: Call, place: GuildChannel | None) -> list[str]:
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


@command("admin", "See or set how readily messages are flagged")
@app_commands.describe(
    level="Leave this out to compare the levels; inherit removes a channel's own",
    channel="Only for this channel or category",
    spot_checks="Unflagged messages to send to review each day; 0 is off",
)
async def sensitivity(
    call: Call,
    level: Level | None = None,
    channel: GuildChannel | None = None,
    spot_checks: app_commands.Range[int, 0, MOST_SPOT_CHECKS] | None = None,
) -> None:
    if level == "inherit" and channel is None:
        raise BayeliffError("Name the channel or category that should inherit its level.")
    if level:
        await _configure(call, channel, {"sensitivity": None if level == "inherit" else level})
    if spot_checks is not None:
        await call.app.configure(call.server.id, spot_checks=spot_checks)
    settings = call.settings
    own = [f"<#{place}>: {each}" for place, each in settings.sensitivity_overrides.items()]
    spot = f"{settings.spot_checks} a day" if settings.spot_checks else "off"
    lines = [
        f"This server is **{settings.sensitivity}**. {display.listing(own[::-1], PLACES_NAMED)}",
        f"Spot checks: {spot}.\n",
    ]
    await call.reply("\n".join(lines + await _comparison(call, channel)))


async def _comparison(call: Call, channel: GuildChannel | None) -> list[str]:
    inside = channel.channels if isinstance(channel, discord.CategoryChannel) else [channel]
    ids = {place.id for place in inside if place} if channel else None
    days, messages, cards = await statistics.forecast(call.app, call.server, ids)
    where = f"in {channel.mention}" if channel else "here"
    if not messages:
        return [f"Nothing has been scanned {where} yet, so I cannot compare the levels."]
    basis = f"{display.plural(messages, 'message')} over {display.plural(days, 'day')}"
    lines = [f"Going by {basis} {where}:"]
    for level, threshold in THRESHOLDS.items():
        rate = round(cards[level], 1)
        noun = "card" if rate == 1 else "cards"
        lines.append(f"**{level}** (above {threshold:.0%}): about {rate:g} {noun} a day")
    return lines


@command("admin", "See or change the roles, channels and categories left unscanned")
@app_commands.describe(
    role="Members with this role are not scanned",
    channel="This channel or category is not scanned, nor are its threads",
    remove="Scan them again",
)
async def exempt(
    call: Call,
    role: discord.Role | None = None,
    channel: discord.abc.GuildChannel | None = None,
    remove: bool = False,
) -> None:
    if role and role.is_default():
        raise BayeliffError("To stop scanning everyone, use `/bayeliff-admin pause`.")
    for field, target in (("exempt_role_ids", role), ("exempt_channel_ids", channel)):
        if target:
            await _set_listed(call, field, target.id, listed=not remove)
    await call.reply(f"Exempt from scanning: {exempted(call.server.settings)}")


def exempted(settings: Settings) -> str:
    names = [f"<@&{role_id}>" for role_id in sorted(settings.exempt_role_ids)]
    names += [f"<#{channel_id}>" for channel_id in sorted(settings.exempt_channel_ids)]
    return display.listing(names, PLACES_NAMED) or "nothing"


@command("admin", "Stop scanning for a while")
@app_commands.describe(minutes="How long, up to a week; 0 starts scanning again")
async def pause(call: Call, minutes: app_commands.Range[int, 0, LONGEST_PAUSE_MINUTES]) -> None:
    until = call.app.now() + 60 * minutes if minutes else 0.0
    await call.app.configure(call.server.id, paused_until=until)
    paused = (
        f"Scanning is paused, and starts again <t:{until:.0f}:R>. Cards and reports still work."
    )
    await call.reply(paused if minutes else "Scanning is on.")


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
        "auto_kinds": _parse_kinds(kinds) if kinds else now.auto_kinds,
    }
    proposed = msgspec.structs.replace(now, **changes)

    async def apply(call: Call) -> str:
        server = await call.app.configure(call.server.id, auto_since=call.app.now(), **changes)
        return describe_actions(server.settings)

    if mode == "off":
        await call.reply(await apply(call))
    elif mode is None:
        unchanged = " Nothing was changed: give a `mode` too." if score or kinds else ""
        await call.reply(f"{describe_actions(now)}{unchanged}\n\n{await _preview(call, proposed)}")
    else:
        safeguards = _WORDING["safeguards"].format(sanctions.OVERTURNS, sanctions.VERDICTS_WATCHED)
        parts = [f"Shall I {_rule(proposed)}, without asking?", await _preview(call, proposed)]
        await call.reply("\n\n".join([*parts, safeguards]), view=Confirm(call, "Turn on", apply))


def _parse_kinds(typed: str) -> frozenset[str]:
    named = frozenset(re.findall(r"\w+", typed.lower()))
    if named == {"all"}:
        return frozenset(HARMS)
    if "distress" in named:
        raise BayeliffError("Distress is never acted on automatically.")
    if not named or not named <= set(HARMS):
        raise BayeliffError(f"`kinds` takes {', '.join(HARMS)} or all, with commas between.")
    return named


def describe_actions(settings: Settings) -> str:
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

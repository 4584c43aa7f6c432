"""`/bayeliff stats`."""

import io
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import discord
from discord import app_commands

from bayeliff import charts
from bayeliff.cog import display
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import Call, command
from bayeliff.review.statistics import DAYS_KEPT, histogram
from bayeliff.state.app import DAY
from bayeliff.store import cards, statistics
from bayeliff.store.cases import PATTERNS

CHART_NAME = "cards.png"
Z_95 = 1.96

_ORIGINS = {
    "report": "reported by members",
    "near": "from spot checks",
    "random": "from spot checks",
    "copies": "after a moderator's label",
}
# In this order, the chart draws Fine in green and Abusive in red.
_STATES = ("dismissed", "open", "fine", "abusive", "banter", "expired")
_UNITS = (("day", DAY), ("hour", 3600), ("minute", 60))


@command("moderator", "How much was scanned and flagged, and how often it was right")
@app_commands.describe(days="How far back to look; 30 days unless given")
async def stats(call: Call, days: app_commands.Range[int, 1, DAYS_KEPT] = 30) -> None:
    db, server, today = call.db, call.server, call.app.today()
    since = (today - days + 1) * DAY
    counted = await statistics.cards(db, server.id, since)
    by_day, by_source, by_kind = (_states_by(column, counted) for column in range(3))
    *_, scanned = await histogram(call.app, server, days)
    waiting = len(await cards.open_ids(db, server.id))
    wait = await statistics.median_wait(db, server.id, since)
    fields = {
        "Messages scanned": f"{scanned.sum():,}",
        "Cards": _cards(by_source),
        "By kind": "\n".join(_tally(kind, states) for kind, states in by_kind.items() if kind),
        "Patterns": "\n".join(
            _tally(name, by_source[name])
            for name in (*PATTERNS, "spree", "trap")
            if by_source[name]
        ),
        "Open now": f"{plural(waiting, 'card')} in `/bayeliff queue`, of any age",
        "Flags that were right": _share(by_source["flag"] + by_source["flood"])
        or "No verdicts yet",
        "Misses that moderators labelled": f"{await statistics.misses(db, server.id, since):,}",
        "Abuse among unflagged messages": _share(by_source["random"]),
        "Time to decision": "" if wait is None else f"Half took {_duration(wait)} or less",
    }
    embed = display.add_fields(discord.Embed(title=f"The last {plural(days, 'day')}"), fields)
    # The figures go first, since the chart takes a second or so.
    await call.reply(embed=embed)
    if counted:
        picture = discord.File(io.BytesIO(await charts.render(_chart(by_day, today))), CHART_NAME)
        await call.reply(embed=embed.set_image(url=f"attachment://{CHART_NAME}"), file=picture)


def _states_by(column: int, counted: list[Any]) -> defaultdict[Any, Counter[str]]:
    """How many cards are in each state, for each value in that column."""
    states: defaultdict[Any, Counter[str]] = defaultdict(Counter)
    for *values, state, count in counted:
        states[values[column]][state] += count
    return states


def _cards(by_source: Mapping[str, Counter[str]]) -> str:
    every, origins = sum(by_source.values(), Counter[str]()), Counter[str]()
    for source, states in by_source.items():
        origins[_ORIGINS.get(source, "found by the bot")] += states.total()
    return f"{every.total():,} ({_counted(every)})\n{_counted(origins)}" if every else "0"


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())


def _tally(name: str, states: Counter[str]) -> str:
    confirmed = "" if name == "distress" else f", {states['abusive']:,} confirmed"
    return f"{display.kind(name).capitalize()}: {plural(states.total(), 'card')}{confirmed}"


def _share(states: Counter[str]) -> str:
    """With Wilson's 95% interval, which stays sensible for few cards and at 0% or 100%."""
    abusive, judged = states["abusive"], states["abusive"] + states["fine"]
    if not judged:
        return ""
    spread = Z_95 * math.sqrt(abusive * (1 - abusive / judged) + Z_95**2 / 4)
    middle, total = abusive + Z_95**2 / 2, judged + Z_95**2
    return (
        f"{abusive:,} of {judged:,} judged ({abusive / judged:.0%}). In the long run, "
        f"expect {max(0, middle - spread) / total:.0%} to {(middle + spread) / total:.0%}."
    )


def _duration(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), ("second", 1))
    return plural(round(seconds / size), unit)


def _chart(by_day: defaultdict[int, Counter[str]], today: int) -> charts.Chart:
    """Each card is in one series, and the series are stacked, so none can hide another."""
    days = range(min(*by_day, today - 6), today + 1)
    names: list[float | str] = [f"{datetime.fromtimestamp(d * DAY, UTC):%d %b}" for d in days]
    series = [
        charts.Series(state.capitalize(), names, [by_day[day][state] for day in days], "stacked")
        for state in _STATES
    ]
    return charts.Chart("Cards a day (UTC)", series)

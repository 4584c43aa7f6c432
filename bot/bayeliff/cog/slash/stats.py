"""`/bayeliff stats`."""

import io
from collections import Counter

import discord
from discord import app_commands

from bayeliff import charts
from bayeliff.cog import display
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import begin, command
from bayeliff.review import statistics
from bayeliff.review.statistics import DAYS_KEPT, Share, Statistics
from bayeliff.store.cases import PATTERNS

CHART_NAME = "cards.png"

_ORIGINS = {
    "report": "reported by members",
    "near": "from spot checks",
    "random": "from spot checks",
    "copies": "gathered after a label",
}
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


@command(description="How much was scanned and flagged, and how often it was right")
@app_commands.describe(days="How far back to look; 30 days unless given")
async def stats(
    interaction: discord.Interaction, days: app_commands.Range[int, 1, DAYS_KEPT] = 30
) -> None:
    call = await begin(interaction, "moderator")
    figures = await statistics.gather(call.app, call.server, days)
    embed = discord.Embed(title=f"The last {plural(days, 'day')}")
    for name, value in _fields(figures).items():
        embed.add_field(name=name, value=value, inline=False)
    # The figures go first, since the chart takes a second or so.
    await call.reply(embed=embed)
    if figures.chart:
        picture = discord.File(io.BytesIO(await charts.render(figures.chart)), CHART_NAME)
        await call.reply(embed=embed.set_image(url=f"attachment://{CHART_NAME}"), file=picture)


def _fields(figures: Statistics) -> dict[str, str]:
    wait, spot_checked = figures.median_wait, figures.random_checks.judged
    fields = {
        "Messages scanned": f"{figures.scanned:,}",
        "Cards": _cards(figures),
        "By kind": "\n".join(_tally(*each) for each in figures.kinds.items()),
        "Patterns": "\n".join(
            _tally(source, states)
            for source, states in figures.sources.items()
            if source in (*PATTERNS, "spree", "trap")
        ),
        "Open now": _open_now(figures),
        "Flags that were right": _share(figures.confirmed),
        "Misses that moderators labelled": f"{figures.misses:,}",
        "Abuse among unflagged messages": _share(figures.random_checks) if spot_checked else "",
        "Time to decision": (
            "No decisions yet" if wait is None else f"Half took {_duration(wait)} or less"
        ),
    }
    return {name: value for name, value in fields.items() if value}


def _cards(figures: Statistics) -> str:
    if not (total := figures.states.total()):
        return "0"
    origins: Counter[str] = Counter()
    for source, states in figures.sources.items():
        origins[_ORIGINS.get(source, "found by the bot")] += states.total()
    return f"{total:,} ({_counted(figures.states)})\n{_counted(origins)}"


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in (+counts).most_common())


def _tally(name: str, states: Counter[str]) -> str:
    confirmed = "" if name == "distress" else f", {states['abusive']:,} confirmed"
    return f"{display.kind(name).capitalize()}: {plural(states.total(), 'card')}{confirmed}"


def _open_now(figures: Statistics) -> str:
    older = figures.open_now - figures.states["open"]
    from_before = f", {older:,} of them from before these days" if older > 0 else ""
    return f"{plural(figures.open_now, 'card')} in `/bayeliff queue`{from_before}"


def _share(share: Share) -> str:
    if not share.judged:
        return "No verdicts yet"
    low, high = share.interval()
    return (
        f"{share.abusive:,} of {share.judged:,} judged ({share.abusive / share.judged:.0%}). "
        f"In the long run, expect {low:.0%} to {high:.0%}."
    )


def _duration(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), ("second", 1))
    return plural(round(seconds / size), unit)

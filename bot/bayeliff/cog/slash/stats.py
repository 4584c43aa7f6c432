"""`/bayeliff stats`."""

import io

import discord
from discord import app_commands

from bayeliff import charts
from bayeliff.cog.declaring import command
from bayeliff.cog.display import plural
from bayeliff.cog.interactions import begin
from bayeliff.review import statistics
from bayeliff.review.histogram import DAYS_KEPT
from bayeliff.review.statistics import Share, Statistics

CHART_NAME = "cards.png"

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
    states = ", ".join(f"{count:,} {state}" for state, count in figures.flagged.most_common())
    wait = figures.median_wait
    fields = {
        "Messages scanned": f"{figures.scanned:,}",
        "Cards": f"{figures.flagged.total():,}" + (f" ({states})" if states else ""),
        "Confirmed as abusive": _share(figures.confirmed),
        "Misses that moderators labelled": f"{figures.misses:,}",
        "Reports from members": f"{figures.reports:,}",
        "Time to decision": "No decisions yet" if wait is None else f"{_duration(wait)} (median)",
    }
    if figures.random_checks.judged:
        fields["Abuse among unflagged messages, by spot checks"] = _share(figures.random_checks)
    return fields


def _share(share: Share) -> str:
    if not share.judged:
        return "No verdicts yet"
    low, high = share.interval()
    return (
        f"{share.abusive / share.judged:.0%} of {share.judged:,} judged "
        f"(95% interval: {low:.0%} to {high:.0%})"
    )


def _duration(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), ("second", 1))
    return plural(round(seconds / size), unit)

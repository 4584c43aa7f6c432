"""How well the filter is doing on one server."""

import math
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from bayeliff.charts import Chart, Series
from bayeliff.review import histogram
from bayeliff.review.histogram import DAY
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import statistics

Z_95 = 1.96


class Share(NamedTuple):
    abusive: int
    judged: int

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sensible for few cards and at 0% or 100%."""
        spread = Z_95 * math.sqrt(self.abusive * (1 - self.abusive / self.judged) + Z_95**2 / 4)
        middle, total = self.abusive + Z_95**2 / 2, self.judged + Z_95**2
        return max(0.0, (middle - spread) / total), min(1.0, (middle + spread) / total)


class Statistics(NamedTuple):
    scanned: int
    flagged: Counter[str]  # the cards that scanning made, by state
    reports: int
    random_checks: Share
    misses: int
    median_wait: float | None
    chart: Chart | None

    @property
    def confirmed(self) -> Share:
        return _share(self.flagged)


async def gather(app: App, server: Server, days: int) -> Statistics:
    db, today = app.db.reader, histogram.today(app)
    since = (today - days + 1) * DAY
    states: dict[str, Counter[str]] = {"flag": Counter(), "report": Counter(), "random": Counter()}
    daily: dict[int, Counter[str]] = {}
    for day, kind, state, count in await statistics.cards_by_day(db, server.id, since):
        group = "flag" if kind == "flood" else kind
        states.setdefault(group, Counter())[state] += count
        if group == "flag":
            daily.setdefault(day, Counter())[state] += count
    return Statistics(
        scanned=sum((await histogram.scanned_by_day(app, server, days)).values()),
        flagged=states["flag"],
        reports=states["report"].total(),
        random_checks=_share(states["random"]),
        misses=await statistics.misses(db, server.id, since),
        median_wait=await statistics.median_wait(db, server.id, since),
        chart=_chart(daily, today) if daily else None,
    )


def _share(states: Counter[str]) -> Share:
    return Share(states["abusive"], states["abusive"] + states["fine"])


def _chart(daily: dict[int, Counter[str]], today: int) -> Chart:
    days = range(min(*daily, today - 6), today + 1)
    names: list[float | str] = [f"{datetime.fromtimestamp(d * DAY, UTC):%d %b}" for d in days]
    states = [daily.get(day, Counter()) for day in days]
    series = [
        Series("Cards", names, [each.total() for each in states], "bars"),
        Series("Confirmed abusive", names, [each["abusive"] for each in states]),
        Series("Found fine", names, [each["fine"] for each in states]),
    ]
    return Chart("Cards a day (UTC)", series)

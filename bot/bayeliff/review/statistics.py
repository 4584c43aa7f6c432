"""How well the filter is doing on one server."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from bayeliff.charts import Chart, Series
from bayeliff.review import backlog, histogram
from bayeliff.review.histogram import DAY
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import statistics

Z_95 = 1.96

_SERIES = {
    "Dismissed or expired": ("dismissed", "expired"),
    "Open": ("open",),
    "Fine": ("fine",),
    "Abusive": ("abusive",),
}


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
    states: Counter[str]  # of every card
    sources: Counter[str]
    kinds: dict[str, Counter[str]]  # the states of each kind's cards
    open_now: int  # from any day, as in the queue
    confirmed: Share  # of the cards that scanning flagged
    random_checks: Share
    misses: int
    median_wait: float | None
    chart: Chart | None


async def gather(app: App, server: Server, days: int) -> Statistics:
    db, today = app.db.reader, histogram.today(app)
    since = (today - days + 1) * DAY
    by_source: defaultdict[str, Counter[str]] = defaultdict(Counter)
    by_day: defaultdict[int, Counter[str]] = defaultdict(Counter)
    by_kind: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for day, source, state, count in await statistics.cards_by_day(db, server.id, since):
        by_source[source][state] += count
        by_day[day][state] += count
    for kind, state, count in await statistics.cards_by_kind(db, server.id, since):
        by_kind[kind][state] = count
    return Statistics(
        scanned=sum((await histogram.scanned_by_day(app, server, days)).values()),
        states=sum(by_source.values(), Counter()),
        sources=Counter({source: states.total() for source, states in by_source.items()}),
        kinds=by_kind,
        open_now=(await backlog.measure(app, server)).size,
        confirmed=_share(by_source["flag"] + by_source["flood"]),
        random_checks=_share(by_source["random"]),
        misses=await statistics.misses(db, server.id, since),
        median_wait=await statistics.median_wait(db, server.id, since),
        chart=_chart(by_day, today) if by_day else None,
    )


def _share(states: Counter[str]) -> Share:
    return Share(states["abusive"], states["abusive"] + states["fine"])


def _chart(by_day: Mapping[int, Counter[str]], today: int) -> Chart:
    """Each card is in one series, and the series are stacked, so none can hide another."""
    days = range(min(*by_day, today - 6), today + 1)
    names: list[float | str] = [f"{datetime.fromtimestamp(d * DAY, UTC):%d %b}" for d in days]
    daily = [by_day.get(day, Counter()) for day in days]
    series = [
        Series(name, names, [sum(each[state] for state in states) for each in daily], "stacked")
        for name, states in _SERIES.items()
    ]
    return Chart("Cards a day (UTC)", series)

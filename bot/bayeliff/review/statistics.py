"""How well the filter is doing on one server, and what each sensitivity would flag."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from bayeliff.charts import Chart, Series
from bayeliff.review import summary
from bayeliff.scanning.scanner import SCORE_BANDS
from bayeliff.settings import THRESHOLDS, Sensitivity
from bayeliff.state.app import DAY, App, Server
from bayeliff.store import statistics
from bayeliff.store.connection import StoreError

DAYS_KEPT = 90
FORECAST_DAYS = 14
Z_95 = 1.96

_SERIES = {
    "Dismissed or expired": ("dismissed", "expired"),
    "Banter": ("banter",),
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
    sources: dict[str, Counter[str]]  # the states of each source's cards
    kinds: dict[str, Counter[str]]  # and of each kind's
    open_now: int  # from any day, as in the queue
    confirmed: Share  # of the cards that scanning flagged
    random_checks: Share
    misses: int
    median_wait: float | None
    chart: Chart | None


class Forecast(NamedTuple):
    days: int
    messages: int
    cards_a_day: dict[Sensitivity, float]


async def gather(app: App, server: Server, days: int) -> Statistics:
    db, today = app.db.reader, app.today()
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
        scanned=sum((await scanned_by_day(app, server, days)).values()),
        states=sum(by_source.values(), Counter()),
        sources=dict(by_source),
        kinds=by_kind,
        open_now=(await summary.backlog(app, server)).size,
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


async def flush(app: App) -> None:
    """Write the tallies that scanning keeps in memory. On a failure they wait for next time."""
    taken = {
        server: server.scanner.tally for server in app.servers.values() if server.scanner.tally
    }
    if not taken:
        return
    for server in taken:
        server.scanner.tally = defaultdict(int)
    try:
        async with app.db.write() as tx:
            await statistics.add_scores(
                tx, app.today(), {server.id: tally for server, tally in taken.items()}
            )
            await statistics.prune_scores(tx, app.today() - DAYS_KEPT)
    except StoreError:
        for server, tally in taken.items():
            for cell, messages in tally.items():
                server.scanner.tally[cell] += messages
        raise


async def scanned_by_day(app: App, server: Server, days: int) -> dict[int, int]:
    """Messages scanned on each of the last days that had any, by days since 1970."""
    by_day = await statistics.scanned_by_day(app.db.reader, server.id, app.today() - days + 1)
    if server.scanner.tally:
        by_day[app.today()] = by_day.get(app.today(), 0) + sum(server.scanner.tally.values())
    return by_day


async def forecast(app: App, server: Server, channel_ids: Container[int] | None) -> Forecast:
    """What each sensitivity would have flagged lately, in some channels or in all."""
    days = len(await scanned_by_day(app, server, FORECAST_DAYS))
    first_day = app.today() - FORECAST_DAYS + 1
    cells = await statistics.scores(app.db.reader, server.id, first_day)
    cells += [(channel, band, count) for (channel, band), count in server.scanner.tally.items()]
    chosen = [cell[1:] for cell in cells if channel_ids is None or cell[0] in channel_ids]
    bands, messages = np.array(chosen, dtype=np.int64).reshape(-1, 2).T
    cards = {
        level: messages[bands >= round(threshold * SCORE_BANDS)].sum() / max(days, 1)
        for level, threshold in THRESHOLDS.items()
    }
    return Forecast(days, int(messages.sum()), cards)

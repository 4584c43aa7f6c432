"""The histogram of scores: how much was scanned, and what each sensitivity would flag."""

from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from bayeliff.scanning.scanner import SCORE_BANDS
from bayeliff.settings import THRESHOLDS, Sensitivity
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import scores
from bayeliff.store.connection import StoreError

DAY = 86_400
DAYS_KEPT = 90
FORECAST_DAYS = 14


class Forecast(NamedTuple):
    days: int
    messages: int
    cards_a_day: dict[Sensitivity, float]


def today(app: App) -> int:
    return int(app.now() // DAY)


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
            await scores.add(tx, today(app), {server.id: tally for server, tally in taken.items()})
            await scores.prune(tx, today(app) - DAYS_KEPT)
    except StoreError:
        for server, tally in taken.items():
            for cell, messages in tally.items():
                server.scanner.tally[cell] += messages
        raise


async def scanned_by_day(app: App, server: Server, days: int) -> dict[int, int]:
    """Messages scanned on each of the last days that had any, by days since 1970."""
    by_day = await scores.by_day(app.db.reader, server.id, today(app) - days + 1)
    if server.scanner.tally:
        by_day[today(app)] = by_day.get(today(app), 0) + sum(server.scanner.tally.values())
    return by_day


async def forecast(app: App, server: Server, channel_ids: Container[int] | None) -> Forecast:
    """What each sensitivity would have flagged lately, in some channels or in all."""
    days = len(await scanned_by_day(app, server, FORECAST_DAYS))
    first_day = today(app) - FORECAST_DAYS + 1
    cells = await scores.by_channel_and_band(app.db.reader, server.id, first_day)
    cells += [(channel, band, count) for (channel, band), count in server.scanner.tally.items()]
    bands = [0] * (SCORE_BANDS + 1)
    for channel_id, band, messages in cells:
        if channel_ids is None or channel_id in channel_ids:
            bands[band] += messages
    cards = {
        level: sum(bands[round(threshold * SCORE_BANDS) :]) / max(days, 1)
        for level, threshold in THRESHOLDS.items()
    }
    return Forecast(days, sum(bands), cards)

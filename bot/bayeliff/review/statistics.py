"""The histogram of scores: how much was scanned, and what each sensitivity would flag."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from bayeliff.scanning.scanner import SCORE_BANDS
from bayeliff.settings import THRESHOLDS, Sensitivity
from bayeliff.state.app import App, Server
from bayeliff.store import statistics

DAYS_KEPT = 90
FORECAST_DAYS = 14


async def flush(app: App) -> None:
    """Write the tallies that scanning keeps in memory. On a failure they wait for next time."""
    taken = {server: dict(server.scanner.tally) for server in app.servers.values()}
    rows = [(server.id, *cell, n) for server, tally in taken.items() for cell, n in tally.items()]
    if not rows:
        return
    async with app.db.write() as tx:
        await statistics.add_scores(tx, app.today(), rows, app.today() - DAYS_KEPT)
    for server, tally in taken.items():
        # More may have been scanned meanwhile.
        left = Counter(server.scanner.tally) - Counter(tally)
        server.scanner.tally = defaultdict(int, left)


async def histogram(
    app: App, server: Server, days: int, channel_ids: Collection[int] | None = None
) -> NDArray[np.int64]:
    """Three arrays: the day, the band of scores, and the messages that had them in the channels."""
    rows = await statistics.scores(app.db.reader, server.id, app.today() - days + 1, channel_ids)
    for (channel_id, band), messages in server.scanner.tally.items():
        chosen = channel_ids is None or channel_id in channel_ids
        rows.append((app.today(), band, messages if chosen else 0))
    return np.array(rows, dtype=np.int64).reshape(-1, 3).T


async def forecast(
    app: App, server: Server, channel_ids: Collection[int] | None
) -> tuple[int, int, dict[Sensitivity, float]]:
    """The days and messages lately scanned there, and the cards a day at each sensitivity."""
    day, band, messages = await histogram(app, server, FORECAST_DAYS, channel_ids)
    days = len(np.unique(day))
    cards = {
        level: messages[band >= round(threshold * SCORE_BANDS)].sum() / max(days, 1)
        for level, threshold in THRESHOLDS.items()
    }
    return days, int(messages.sum()), cards

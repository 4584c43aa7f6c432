"""The figures behind `/bayeliff stats`."""

import pytest

from bayeliff.review import statistics
from bayeliff.state.app import DAY
from bayeliff.store import statistics as stored
from tests.support.desk import dismiss, file, file_raid


@pytest.mark.parametrize(("waits", "median"), [([10], 10), ([10, 30], 10), ([90, 10, 20], 20)])
async def test_the_median_wait(app, server, waits, median):
    app.now = lambda: 1000.0
    for number, wait in enumerate(waits):
        await file(app, server, number, f"fool {number}", author_id=number, at=1000 - wait)
    await dismiss(app, server, [1, 2, 3], 99)
    assert await stored.median_wait(app.db.reader, server.id, 0) == median


async def test_every_card_counts_once_and_in_its_own_days(app, server):
    now = app.now()
    await file(app, server, 100, "an old fool", at=now - 20 * DAY)
    await file(app, server, 101, "hello", at=now, source="report")
    await file_raid(app, server, at=now, first=1)
    counted = await stored.cards(app.db.reader, server.id, now - 7 * DAY)
    assert [(source, *rest) for _, source, _, *rest in counted] == [
        ("flood", "open", 1),
        ("report", "open", 1),
    ]


async def test_the_forecast_counts_stored_and_fresh_scores(app, server):
    app.now = lambda: 0.0
    for band in (0, 6, 12, 20):
        server.scanner.tally[10, band] += 1
    await statistics.flush(app)
    app.now = lambda: DAY * 1.0
    server.scanner.tally[11, 19] += 1
    days, messages, cards_a_day = await statistics.forecast(app, server, None)
    assert (days, messages) == (2, 5)
    assert cards_a_day == pytest.approx({"relaxed": 1, "balanced": 1.5, "strict": 2})
    assert (await statistics.forecast(app, server, {11}))[1] == 1

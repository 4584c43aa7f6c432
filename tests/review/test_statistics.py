"""The figures behind `/bayeliff stats`."""

import pytest

from bayeliff.review import statistics, verdicts
from bayeliff.state.app import DAY
from tests.support.desk import file, file_raid


@pytest.mark.parametrize(("waits", "median"), [([10], 10), ([10, 30], 20), ([90, 10, 20], 20)])
async def test_the_median_wait(app, server, waits, median):
    app.now = lambda: 1000.0
    for number, wait in enumerate(waits):
        await file(app, server, number, f"fool {number}", author_id=number, at=1000 - wait)
    await verdicts.dismiss(app, server, 9, 99)
    assert (await statistics.gather(app, server, 1)).median_wait == median


async def test_every_card_counts_once_and_the_queue_is_explained(app, server):
    now = app.now()
    await file(app, server, 100, "an old fool", at=now - 20 * DAY)
    await file(app, server, 101, "hello", at=now, source="report")
    await file_raid(app, server, at=now, first=1)
    figures = await statistics.gather(app, server, 7)
    assert (figures.states, figures.open_now) == ({"open": 2}, 3)
    assert sum(sum(series.y) for series in figures.chart.series) == 2
    assert {series.style for series in figures.chart.series} == {"stacked"}


async def test_the_forecast_counts_stored_and_fresh_scores(app, server):
    app.now = lambda: 0.0
    for band in (0, 6, 12, 20):
        server.scanner.tally[10, band] += 1
    await statistics.flush(app)
    app.now = lambda: DAY * 1.0
    server.scanner.tally[11, 19] += 1
    whole = await statistics.forecast(app, server, None)
    assert (whole.days, whole.messages) == (2, 5)
    assert whole.cards_a_day == pytest.approx({"relaxed": 1, "balanced": 1.5, "strict": 2})
    assert (await statistics.forecast(app, server, {11})).messages == 1

import pytest

from bayeliff.review import statistics


async def test_the_forecast_counts_stored_and_fresh_scores(app, server):
    app.now = lambda: 0.0
    for band in (0, 6, 12, 20):
        server.scanner.tally[10, band] += 1
    await statistics.flush(app)
    app.now = lambda: statistics.DAY * 1.0
    server.scanner.tally[11, 19] += 1
    whole = await statistics.forecast(app, server, None)
    assert (whole.days, whole.messages) == (2, 5)
    assert whole.cards_a_day == pytest.approx({"relaxed": 1, "balanced": 1.5, "strict": 2})
    assert (await statistics.forecast(app, server, {11})).messages == 1

import pytest

from bayeliff.review import histogram


async def test_the_forecast_counts_stored_and_fresh_scores(app, server):
    app.now = lambda: 0.0
    for probability in (0.01, 0.3, 0.6, 1.0):
        server.count(10, probability)
    await histogram.flush(app)
    app.now = lambda: histogram.DAY * 1.0
    server.count(11, 0.95)
    whole = await histogram.forecast(app, server, None)
    assert (whole.days, whole.messages) == (2, 5)
    assert whole.cards_a_day == pytest.approx({"relaxed": 1, "balanced": 1.5, "strict": 2})
    assert (await histogram.forecast(app, server, {11})).messages == 1

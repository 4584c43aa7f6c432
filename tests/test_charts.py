from bayeliff.charts import Chart, Series, render


async def test_a_chart_takes_users_words_as_text():
    bars = Series("words", ["$\\broken{$", "plain"], [1.0, -2.0], "bars")
    assert (await render(Chart("Taught", [bars]))).startswith(b"\x89PNG")

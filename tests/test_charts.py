import pytest
from matplotlib import get_data_path
from matplotlib.font_manager import fontManager

from bayeliff.charts import Chart, Move, Moves, Series, draw, render


async def test_a_chart_takes_users_words_as_text():
    bars = Series("words", ["$\\broken{$", "plain"], [1.0, -2.0], "stacked")
    assert (await render(Chart("Taught", [bars]))).startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error:Glyph")
def test_no_script_is_drawn_as_empty_boxes():
    words = ["傻瓜", "ばか", "바보", "غبي", "बेवकूफ़", "дурак", "🍆", "\N{FULLWIDTH QUOTATION MARK}"]
    bars = Series("words", list(words), [1.0] * len(words), "stacked")
    moves = Moves("Taught", [Move(word, 0.1, 0.9) for word in words], 0.5)
    assert draw(Chart("Taught", [bars]), moves).startswith(b"\x89PNG")


def test_a_word_is_spelt_in_latin_letters_only_where_no_font_has_it(monkeypatch):
    bundled = [font for font in fontManager.ttflist if font.fname.startswith(get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", bundled)

    def picture(word):
        return draw(Moves("Taught", [Move(word, 0.1, 0.9)], 0.5))

    assert picture("바보") == picture("BaBo")
    assert picture("дурак") != picture("durak")

import unicodedata

import pytest

from bayeliff.text import characters
from tests.support.reading import reading


@pytest.mark.parametrize(
    "text", ["आप कैसे हैं दोस्त", "मैं भी तो हूं", "сор и край", "я и в доме", "γεια σου", "שָׁלוֹם", "bạn học"]
)
def test_other_scripts_keep_their_letters_and_marks(text):
    assert reading(text) == text


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("你是个白痴", "你 是 个 白 痴"),
        ("你是個白癡", "你 是 个 白 痴"),
        ("白\N{ZERO WIDTH SPACE}痴 白*痴", "白 痴 白 痴"),
        ("你是sb吧", "你 是 sb 吧"),
        ("ばか バカ ﾊﾞｶ", "ば か ば か ば か"),
        ("바보야 ㅠㅠ", "바 보 야 ㅠ ㅠ"),
        (unicodedata.normalize("NFD", "멍청 が йод"), "멍 청 が йод"),
        ("ไอ้ควาย", "ไอ้ ค วา ย"),
        ("ПРИВЕТ Linux-сервер", "привет linux сервер"),
        ("дурaк", "дурак"),
        ("д у р а к", "дурак"),
        ("Straße não", "strasse nao"),
    ],
)
def test_each_script_is_cut_into_useful_words(typed, expected):
    assert reading(typed) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("🥐🧀🍷", "🥐 🧀 🍷"),
        ("ok👍🏽", "ok 👍"),
        ("❤\N{VARIATION SELECTOR-16}", "❤"),
        ("🇦🇸🇸🇭🇮🇹", "🇦🇸 🇸🇭 🇮🇹"),
        ("🇦🇸 🇸🇭 🇮🇹", "🇦🇸 🇸🇭 🇮🇹"),
        ("🇸🇭🇮🇹🇹", "shit"),
    ],
)
def test_emoji_are_words_and_flags_stay_flags(typed, expected):
    assert reading(typed) == expected


def test_character_tables_stay_bounded(monkeypatch):
    monkeypatch.setattr(characters, "MAX_REMEMBERED", 3)
    table = characters.CharacterTable(str.upper)
    assert "abcdefg".translate(table) == "ABCDEFG"
    assert len(table) <= 3

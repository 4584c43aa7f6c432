import pytest

from bayeliff.config import load_config
from bayeliff.errors import BayeliffError


def test_the_environment_overrides_the_file(tmp_path, monkeypatch):
    path = tmp_path / "bayeliff.toml"
    path.write_text("retention_days = 7\nallow_learning = true\n", encoding="utf-8-sig")
    monkeypatch.setenv("BAYELIFF_ALLOW_LEARNING", "False")
    config = load_config(path)
    assert (config.retention_days, config.allow_learning) == (7, False)


def test_a_relative_database_lies_beside_the_file(tmp_path, monkeypatch):
    path = tmp_path / "bayeliff.toml"
    path.write_text('db = "data/bot.db"')
    monkeypatch.delenv("BAYELIFF_DB")
    monkeypatch.setenv("BAYELIFF_CONFIG", str(path))
    assert load_config().db_path == tmp_path.resolve() / "data" / "bot.db"


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("retention_day = 7", "Did you mean retention_days"),
        ('retention_days = "soon"', "Expected `int`"),
        ("retention_days = 0", ">= 1"),
        ("retention_days = ", "not valid TOML"),
        ('token = "hunter2"', "DISCORD_TOKEN"),
    ],
)
def test_a_mistyped_setting_says_what_to_do(tmp_path, content, advice):
    path = tmp_path / "bayeliff.toml"
    path.write_text(content)
    with pytest.raises(BayeliffError, match=advice) as caught:
        load_config(path)
    assert "hunter2" not in str(caught.value)

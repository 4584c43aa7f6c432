import logging
import os
import sys

import pytest
import simcord
from hypothesis import settings

import bayeliff.cog
from bayeliff.config import Config
from bayeliff.state.app import App
from tests.support.community import Community, make_bot

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def db_path(tmp_path, monkeypatch):
    """No test sees the developer's own settings, token or database."""
    for name in [name for name in os.environ if name.startswith(("BAYELIFF_", "DISCORD_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BAYELIFF_DB", str(tmp_path / "bayeliff.db"))
    return tmp_path / "bayeliff.db"


@pytest.fixture(autouse=True)
def cog_modules():
    """Unloading the extension drops its modules. Later tests would patch the dropped ones."""
    package = bayeliff.cog
    modules = {name: each for name, each in sys.modules.items() if name.startswith("bayeliff.cog")}
    yield
    sys.modules.update(modules)
    bayeliff.cog = package


@pytest.fixture
async def app(db_path):
    app = await App.open(Config(db=str(db_path)))
    yield app
    await app.close()


@pytest.fixture
async def server(app):
    return await app.configure(1, review_channel_id=2, learn=True)


@pytest.fixture
async def discord_env():
    """Its own fixture, because simcord's plugin looks for an `Env` to give the test its clock."""
    env = simcord.Env(make_bot(), settle_timeout=60)
    await env.start()
    try:
        yield env
    finally:
        await env.bot.remove_cog("Bayeliff")
        await env.shutdown()
    env.raise_errors()


@pytest.fixture
async def newcomer(discord_env, caplog):
    """A community before `/bayeliff-admin setup`. A logged error fails the test."""
    yield Community(discord_env)
    assert not [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR]


@pytest.fixture
async def community(newcomer):
    await newcomer.setup()
    return newcomer

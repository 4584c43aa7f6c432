"""Every released schema must open whole, through whatever migrations came after it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bayeliff import privacy
from bayeliff.config import Config, load_config
from bayeliff.model.result import HARMS
from bayeliff.state.app import App
from bayeliff.store import database

FIXTURES = sorted(Path(__file__).with_name("released").glob("schema-*.sql"))


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def row_counts(path):
    tables = query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name: query(path, f"SELECT count(*) FROM {name}")[0][0] for (name,) in tables}


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def released(request, tmp_path):
    path = tmp_path / "released.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(request.param.read_text(encoding="utf-8"))
    return path


@pytest.fixture
async def upgraded(released, monkeypatch):
    before = row_counts(released)
    monkeypatch.setenv("BAYELIFF_DB", str(released))
    app = await App.open(load_config())
    yield app, before
    await app.close()


async def test_no_row_is_lost(released, upgraded):
    _, before = upgraded
    before.pop("retention_start", None)  # only a database from 0.1.0 has a row there
    assert all(before.values())
    del before["counts"]  # they are counted again from the labels on first use
    del before["sqlite_sequence"]  # SQLite's own, with a row for each table
    assert row_counts(released).items() >= before.items()
    assert await database.verify(released) == 0
    assert query(released, "PRAGMA foreign_key_check") == []


@pytest.mark.parametrize(
    ("mode", "kinds", "after"),
    [
        ("off", None, set(HARMS)),
        ("delete", None, {"insult", "hate"}),
        ("delete", ["scam"], {"scam"}),
    ],
)
async def test_an_upgrade_adds_no_kind_to_automatic_actions(released, mode, kinds, after):
    with closing(sqlite3.connect(released)) as db, db:
        settings = json.dumps({"auto_action": mode, "auto_kinds": kinds})
        db.execute("UPDATE servers SET settings = ?", (settings,))
    app = await App.open(Config(db=str(released)))
    (server,) = app.servers.values()
    await app.close()
    assert (server.settings.auto_action, server.settings.auto_kinds) == (mode, after)


async def test_the_schema_is_that_of_a_new_database(released, upgraded, app, db_path):
    """This fails if a released migration is edited, where a new one should be added."""
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert query(released, schema) == query(db_path, schema)


@pytest.mark.parametrize(
    ("text", "flagged", "reason"),
    [
        ("you absolute glorpwaffle", True, "label"),
        ("nice one, potato", False, "label"),
        ("taught by mistake", False, "model"),
        ("get free nitro here", True, "phrase"),
    ],
)
async def test_what_was_taught_still_holds(upgraded, text, flagged, reason):
    app, _ = upgraded
    (server,) = app.servers.values()
    judgement = (await app.judge(server)).judge(text, server.settings.threshold())
    assert (judgement.flagged, judgement.reason) == (flagged, reason)


@pytest.mark.parametrize("released", FIXTURES[:1], indirect=True, ids=["schema-2"])
async def test_what_was_kept_without_limit_is_counted_from_the_upgrade(released, monkeypatch):
    with closing(sqlite3.connect(released)) as db, db:
        db.execute("UPDATE cases SET created_at = 0")
        db.execute("UPDATE labels SET withdrawn_at = 0 WHERE withdrawn_at")
    monkeypatch.setenv("BAYELIFF_DB", str(released))
    app, kept = await App.open(load_config()), []
    upgrade = app.now()
    try:
        for days in (29, 31, 366):
            app.now = lambda days=days: upgrade + days * 86_400
            await privacy.expire(app, None)
            withdrawn = query(released, "SELECT id FROM labels WHERE withdrawn_at IS NOT NULL")
            kept.append((bool(withdrawn), query(released, "SELECT DISTINCT verdict FROM cases")))
    finally:
        await app.close()
    assert kept == [(True, [("abusive",)]), (False, [("abusive",)]), (False, [])]

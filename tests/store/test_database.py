import os
import random
import re
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest

from bayeliff.store import database, servers
from bayeliff.store.connection import StoreError
from bayeliff.store.database import Database


async def test_a_new_database_is_private_and_in_wal_mode(app, server, db_path):
    assert await app.db.reader.value("PRAGMA journal_mode") == "wal"
    if os.name == "posix":
        modes = {path.stat().st_mode & 0o777 for path in db_path.parent.glob("bayeliff.db*")}
        assert modes == {0o600}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (f"PRAGMA application_id = {database.APPLICATION_ID}; PRAGMA user_version = 99", "newer"),
        ("CREATE TABLE recipes (name)", "another program"),
    ],
)
async def test_a_file_that_is_not_ours_to_change_is_refused_untouched(db_path, script, cause):
    with closing(sqlite3.connect(db_path)) as other:
        other.executescript(script)
    before = db_path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        await Database.open(db_path)
    assert db_path.read_bytes() == before


async def test_an_old_sqlite_is_refused_before_a_file_is_made(db_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"needs SQLite 3\.35"):
        await Database.open(db_path)
    assert not db_path.exists()


async def test_temporary_tables_stay_in_memory(app):
    async with app.db.write() as tx:
        assert [await db.value("PRAGMA temp_store") for db in (tx, app.db.reader)] == [2, 2]


def test_a_network_path_is_not_taken_for_a_host():
    path = PureWindowsPath("//server/share/a b?#.db")
    uri = urlsplit(database.read_only_uri(path))
    assert (uri.netloc, unquote(uri.path), uri.query) == ("", str(path), "mode=ro")


async def test_a_later_migration_keeps_what_is_stored(server, db_path, monkeypatch):
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, "CREATE TABLE later (x);\n"])
    db = await Database.open(db_path)
    try:
        assert await db.reader.value("SELECT count(*) FROM later") == 0
        assert [row.id for row in await servers.every(db.reader)] == [server.id]
    finally:
        await db.close()


async def test_a_failed_transaction_is_never_seen(app, server):
    async def fail_midway():
        async with app.db.write() as tx:
            await servers.delete(tx, server.id)
            assert await servers.get(app.db.reader, server.id)
            raise KeyError

    with pytest.raises(KeyError):
        await fail_midway()
    assert await servers.get(app.db.reader, server.id)


async def test_a_rewrite_removes_the_copies_that_moved_rows_left_behind(app, db_path):
    """Without it, SQLite 3.40 keeps five of these texts."""
    chance = random.Random(2)
    words = [chance.randbytes(10).hex() + " x" * chance.randrange(40) for _ in range(10_000)]
    doomed = words[::2]
    async with app.db.write() as tx:
        await tx.run("CREATE TABLE texts (text TEXT PRIMARY KEY)")
        await tx.run_many("INSERT INTO texts VALUES (?)", zip(words))
        await tx.run_many("DELETE FROM texts WHERE text = ?", zip(doomed))
    await app.db.scrub()
    await app.db.rewrite()
    content = b"".join(path.read_bytes() for path in db_path.parent.iterdir())
    found = set(re.findall(rb"(?=([0-9a-f]{20}))", content))
    assert [word for word in words if word[:20].encode() in found] == words[1::2]
    assert not await app.db.reader.all("SELECT * FROM scrubs")


async def test_erased_text_leaves_the_log_once_another_reader_is_done(app, db_path, monkeypatch):
    monkeypatch.setattr(database, "READER_WAIT_SECONDS", 0.01)
    async with app.db.write() as tx:
        await servers.save(tx, 5, "a private remark", "")
    with closing(sqlite3.connect(db_path, isolation_level=None)) as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM servers").fetchall()
        async with app.db.write() as tx:
            await servers.delete(tx, 5)
        await app.db.scrub()
        await app.db.finish_scrub()
        assert app.db.log_holds_deleted
        other.execute("COMMIT")
        await app.db.finish_scrub()
        assert not [file for file in db_path.parent.iterdir() if b"remark" in file.read_bytes()]

"""The database's file: opening and migrating it, its transactions, and backups."""

import asyncio
import os
import sqlite3
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path, PurePath
from typing import Self
from urllib.parse import quote

import aiosqlite

from bayeliff.store.connection import Connection, StoreError, check_version, explained

LOCK_WAIT_SECONDS = 10.0
# Emptying the log waits for readers, and other writes wait for it.
READER_WAIT_SECONDS = 1.0
READER_RETRY_WAIT_SECONDS = 0.05

# Otherwise sorts and VACUUM copy members' text into the system's temporary folder.
NO_TEMPORARY_FILES = "PRAGMA temp_store = MEMORY"
_WRITER_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # a confirmed label must survive a power cut
    "foreign_keys = ON",
    "cache_size = -16000",  # KiB; with less, each row of a large change rereads an index
    "secure_delete = ON",  # erased text must leave the file, not only the tables
)

APPLICATION_ID = int.from_bytes(b"BYLF")
# SQLite's `user_version` is the number of those applied.
MIGRATIONS = [
    path.read_text(encoding="utf-8")
    for path in sorted(Path(__file__).with_name("migrations").glob("*.sql"))
]


class Database:
    """A writer and a reader, so that reads neither wait for a transaction nor see half of it."""

    def __init__(self, writer: Connection, reader: Connection) -> None:
        self.reader = reader
        self.log_holds_deleted = False
        self._writer = writer
        self._writing = asyncio.Lock()

    @classmethod
    async def open(cls, path: Path) -> Self:
        """Open the file, creating it and bringing its schema up to date as needed."""
        check_version()
        await asyncio.to_thread(_create_private, path)
        async with AsyncExitStack() as on_failure:
            database = cls(await _connect(path, on_failure), await _connect(path, on_failure))
            await database._prepare(path)
            on_failure.pop_all()
        return database

    async def _prepare(self, path: Path) -> None:
        # Checked first: even switching to WAL would alter a file that is not ours.
        outdated = await _pending_migrations(self._writer, path)
        for pragma in _WRITER_PRAGMAS:
            await self._writer.all(f"PRAGMA {pragma}")
        for connection in (self._writer, self.reader):
            await connection.run(NO_TEMPORARY_FILES)
        await self.reader.run("PRAGMA query_only = ON")
        if outdated:
            async with self.write() as tx:
                await _migrate(tx, path)

    async def close(self) -> None:
        async with self._writing:
            await self.reader.close()
            await self._writer.close()

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Connection]:
        """One transaction, on disk when the block ends. It does not nest."""
        async with self._writing:
            try:
                await self._writer.run("BEGIN IMMEDIATE")
                yield self._writer
                await self._writer.run("COMMIT")
            except BaseException:
                if not self._writer.closed:
                    await self._writer.sqlite.rollback()
                raise

    async def outside_changes(self) -> int:
        """A number that changes whenever another process commits."""
        return int(await self._writer.value("PRAGMA data_version"))

    async def scrub(self) -> None:
        """Empty the write-ahead log, which still holds deleted rows, and ask for a `rewrite`."""
        async with self._writing:
            await self._writer.run("INSERT INTO scrubs DEFAULT VALUES")
            await self._empty_log(READER_WAIT_SECONDS)

    async def finish_scrub(self) -> None:
        """SQLite keeps the log for as long as another program reads from it, so try again."""
        if self.log_holds_deleted:
            async with self._writing:
                await self._empty_log(READER_RETRY_WAIT_SECONDS)

    async def rewrite(self) -> None:
        """After a scrub, build the file anew. Other writes wait, so do it seldom.

        `secure_delete` misses the stale copy that a row leaves when it moves between pages.
        """
        async with self._writing:
            if newest := await self._writer.value("SELECT max(id) FROM scrubs"):
                await self._writer.run("VACUUM")
                if await self._empty_log(READER_WAIT_SECONDS):
                    await self._writer.run("DELETE FROM scrubs WHERE id <= ?", (newest,))

    async def _empty_log(self, seconds: float) -> bool:
        """False if another program is still reading from it."""
        self.log_holds_deleted = True
        await self._writer.all(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
        try:
            blocked = await self._writer.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            await self._writer.all(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000:.0f}")
        self.log_holds_deleted = bool(blocked)
        return not blocked


async def _connect(path: Path, on_failure: AsyncExitStack) -> Connection:
    with explained(path):
        sqlite = await aiosqlite.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    on_failure.push_async_callback(sqlite.close)
    return Connection(sqlite, path)


def _create_private(path: Path) -> None:
    """SQLite gives its side files the permissions of the main one."""
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"Cannot create the database {path}: {error.strerror}.") from error
    if path.is_dir():
        raise StoreError(f"{path} is a folder. Give the path of a database file.")


async def _pending_migrations(db: Connection, path: Path) -> list[str]:
    """The migrations that the file lacks. Refuses a newer file, or another program's."""
    ((owner, version, tables),) = await db.all(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    )
    if tables and owner != APPLICATION_ID:
        raise StoreError(f"{path} is another program's database. Give Bayeliff its own file.")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{path} was written by a newer Bayeliff (schema {version}; this one knows "
            f"{len(MIGRATIONS)}). Upgrade Bayeliff. The file was not changed."
        )
    return MIGRATIONS[version:]


async def _migrate(tx: Connection, path: Path) -> None:
    statement = ""
    # Asked again inside the transaction: another process may just have migrated.
    for line in "".join(await _pending_migrations(tx, path)).splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):  # `executescript` would commit the transaction
            await tx.run(statement)
            statement = ""
    await tx.run(f"PRAGMA application_id = {APPLICATION_ID}")
    await tx.run(f"PRAGMA user_version = {len(MIGRATIONS)}")


async def verify(path: Path) -> int:
    """Read every page, and raise on any damage. Returns how many migrations the file lacks."""
    async with _read_only(path) as db:
        pending = await _pending_migrations(db, path)
        if await db.value("PRAGMA integrity_check(1)") != "ok":
            raise StoreError(f"The database {path.name} is damaged. Restore a backup.")
        return len(pending)


async def back_up(path: Path, target: Path) -> None:
    """Write one committed moment of a sound database into the empty file `target`."""
    await verify(path)
    async with _read_only(path) as db:
        try:
            # Unlike a copy of the pages, this never starts over because the bot wrote meanwhile.
            await db.run("VACUUM INTO ?", (str(target),))
        except StoreError as error:
            advice = "Check the free space where it goes. The database is unharmed."
            raise StoreError(f"The backup could not be written. {advice}") from error


def read_only_uri(path: PurePath) -> str:
    """With its slashes quoted too: SQLite would take a network path's server for a host."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode=ro"


@asynccontextmanager
async def _read_only(path: Path) -> AsyncIterator[Connection]:
    check_version()
    with explained(path):
        uri = read_only_uri(path)
        async with aiosqlite.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS) as sqlite:
            await sqlite.execute(NO_TEMPORARY_FILES)
            yield Connection(sqlite, path)

"""Checking and copying a database, which a bot may be using, without changing it."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

import aiosqlite

from bayeliff.store import schema
from bayeliff.store.connection import (
    NO_TEMPORARY_FILES,
    Connection,
    StoreError,
    check_version,
    explained,
)
from bayeliff.store.database import LOCK_WAIT_SECONDS


async def verify(path: Path) -> int:
    """Read every page, and raise on any damage. Returns how many migrations the file lacks."""
    async with _read_only(path) as db:
        return await _verify(db, path)


async def copy(path: Path, target: Path) -> None:
    """Write one committed moment of a sound database into the empty file `target`."""
    async with _read_only(path) as db:
        await _verify(db, path)
        try:
            # Unlike a copy of the pages, this never starts over because the bot wrote meanwhile.
            await db.run("VACUUM INTO ?", (str(target),))
        except StoreError as error:
            advice = "Check the free space where it goes. The database is unharmed."
            raise StoreError(f"The backup could not be written. {advice}") from error


async def _verify(db: Connection, path: Path) -> int:
    pending = await schema.pending(db, path)
    if await db.value("PRAGMA integrity_check(1)") != "ok":
        raise StoreError(f"The database {path.name} is damaged. Restore a backup.")
    return len(pending)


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

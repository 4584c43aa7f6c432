"""Checking and copying a database, which a bot may be using, without changing it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiosqlite

from bayeliff.store import schema
from bayeliff.store.connection import Connection, StoreError, explained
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


@asynccontextmanager
async def _read_only(path: Path) -> AsyncIterator[Connection]:
    address = await asyncio.to_thread(path.resolve)
    with explained(path):
        async with aiosqlite.connect(
            f"{address.as_uri()}?mode=ro", uri=True, timeout=LOCK_WAIT_SECONDS
        ) as sqlite:
            yield Connection(sqlite, path)

"""One SQLite connection, whose failures come out as sentences."""

import json
import sqlite3
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite
import msgspec

from bayeliff.errors import BayeliffError

Values = tuple[Any, ...]
Parameters = Sequence[Any] | Mapping[str, Any]

# Large results reach the event loop in pieces of this size, so that it never stalls.
CHUNK_ROWS = 5000
OLDEST_SQLITE = (3, 35)  # for RETURNING

# A list as one parameter, since SQLite limits how many a statement may have.
IN_LIST = "IN (SELECT value FROM json_each(?))"

_DAMAGED = "is damaged or is not a database. It was left as it is; restore a backup"
_UNWRITABLE = "cannot be written. Check the permissions of the file and its folder"
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "hit a disk error. Check the disk and its free space",
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again when that has finished",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class StoreError(BayeliffError):
    """The database could not be read or written. What was stored before is untouched."""


def listed(ids: Iterable[int]) -> str:
    """The parameter for `IN_LIST`."""
    return json.dumps(list(ids))


def check_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        raise StoreError(
            f"Bayeliff needs SQLite {needed} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Upgrade SQLite, or use a newer build of Python."
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's complaints about its surroundings into a `StoreError`. Bugs pass through."""
    try:
        yield
    except sqlite3.Error as error:
        # A frame may hold a half-read cursor, which would keep its connection in the past.
        traceback.clear_frames(error.__traceback__)
        # The low byte is the primary result code.
        if cause := _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise StoreError(f"The database {path.name} {cause}.") from error
        raise


class Connection:
    def __init__(self, sqlite: aiosqlite.Connection, path: Path) -> None:
        self.sqlite = sqlite
        self.closed = False
        self._path = path

    async def close(self) -> None:
        self.closed = True
        await self.sqlite.close()

    def _in_use(self) -> AbstractContextManager[None]:
        if self.closed:  # a command can outlive the cog
            raise StoreError("Bayeliff was stopped before it had finished. Try again in a moment.")
        return explained(self._path)

    async def all(self, sql: str, parameters: Parameters = ()) -> list[Values]:
        with self._in_use():
            return await self.sqlite.execute_fetchall(sql, parameters)  # type: ignore[return-value]

    async def packed(self, columns: str, source: str, parameters: Parameters) -> list[Any]:
        """Rows in no set order, sent as one: each would wait its turn while the loop is busy."""
        sql = f"SELECT json_group_array(json_array({columns})) FROM {source}"
        return msgspec.json.decode(await self.value(sql, parameters), type=list[tuple[Any, ...]])

    async def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [value for (value,) in await self.all(sql, parameters)]

    async def one(self, sql: str, parameters: Parameters = ()) -> Values | None:
        rows = await self.all(sql, parameters)
        return rows[0] if rows else None

    async def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        row = await self.one(sql, parameters)
        return row[0] if row else None

    async def run(self, sql: str, parameters: Parameters = ()) -> int:
        """Execute a statement, and return how many rows it changed."""
        with self._in_use():
            return (await self.sqlite.execute(sql, parameters)).rowcount

    async def run_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        """`rows` is consumed on the connection's thread, so a generator costs the loop nothing."""
        with self._in_use():
            cursor = await self.sqlite.executemany(sql, rows)
            # Left to the collector, it would reset its cached statement in the middle of a reuse.
            await cursor.close()

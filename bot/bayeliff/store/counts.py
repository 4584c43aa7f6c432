"""A server's counts: one readable row for each feature of the labels that teach."""

import json
import sqlite3
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from typing import Annotated

import msgspec

from bayeliff.model.counts import CountRow
from bayeliff.store.connection import CHUNK_ROWS, Connection

Name = tuple[str, str]  # a row's feature and text
_Natural = Annotated[int, msgspec.Meta(ge=0)]
_Rows = list[tuple[str, str, _Natural, _Natural, _Natural, _Natural]]

_COLUMNS = "feature, text, abusive, fine, abusive_mass, fine_mass"


class DamagedCountsError(Exception):
    """No labels could have made these rows."""


async def add(tx: Connection, server_id: int, rows: Iterable[CountRow]) -> None:
    """Add to the rows, or subtract. A trigger deletes, with its text, one that no label holds."""
    await tx.run_many(
        f"INSERT INTO counts (server_id, {_COLUMNS}) VALUES ({server_id:d}, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET abusive = abusive + ?3, fine = fine + ?4, "
        "abusive_mass = abusive_mass + ?5, fine_mass = fine_mass + ?6",
        rows,
    )


async def replace(tx: Connection, server_id: int, after: Name, rows: Sequence[CountRow]) -> None:
    """Put sorted rows in place of all from `after` up to their last; without any, to the end."""
    up_to = "AND (feature, text) <= (?, ?)" if rows else ""
    await tx.run(
        f"DELETE FROM counts WHERE server_id = ? AND (feature, text) > (?, ?) {up_to}",
        (server_id, *after, *(rows[-1][:2] if rows else ())),
    )
    await add(tx, server_id, rows)


async def every(db: Connection, server_id: int, least_pair: int) -> AsyncIterator[list[CountRow]]:
    """A pair that fewer than `least_pair` labels hold is left out."""
    source = """(SELECT * FROM counts WHERE server_id = ? AND (feature, text) > (?, ?)
        AND (feature != 'pair' OR abusive + fine >= ?) ORDER BY feature, text LIMIT ?)"""
    after = "", ""
    while rows := await _read(db, _COLUMNS, source, (server_id, *after, least_pair, CHUNK_ROWS)):
        yield rows
        after = max(rows)[:2]


async def named(db: Connection, server_id: int, names: Collection[Name]) -> list[CountRow]:
    """The row of each feature and text; zeros where there is none."""
    return await _read(
        db,
        """feature, text, coalesce(abusive, 0), coalesce(fine, 0), coalesce(abusive_mass, 0),
            coalesce(fine_mass, 0)""",
        """(SELECT ? AS server_id, json_extract(value, '$[0]') AS feature,
            json_extract(value, '$[1]') AS text FROM json_each(?))
        LEFT JOIN counts USING (server_id, feature, text)""",
        (server_id, json.dumps(list(names), ensure_ascii=False)),
    )


async def _read(
    db: Connection, columns: str, source: str, values: tuple[object, ...]
) -> list[CountRow]:
    try:
        return msgspec.convert(await db.packed(columns, source, values), _Rows)
    except (sqlite3.OperationalError, ValueError) as error:  # such as bytes in place of a word
        raise DamagedCountsError from error

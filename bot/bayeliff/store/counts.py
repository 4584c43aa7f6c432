"""A server's counts: one readable row for each feature of the labels that teach."""

import json
from collections.abc import AsyncIterator, Collection, Iterable
from typing import Any

from bayeliff.model.count_table import Piece
from bayeliff.store.connection import CHUNK_ROWS, Connection

_COLUMNS = "feature, text, abusive, fine, abusive_mass, fine_mass"


async def add(tx: Connection, server_id: int, rows: Iterable[tuple[Any, ...]]) -> None:
    """Add to the rows, or subtract. A row that no label holds is deleted, with its text."""
    lowered = []

    def noted(row: tuple[Any, ...]) -> tuple[Any, ...]:
        if row[2] < 0 or row[3] < 0:
            lowered.append((server_id, *row[:2]))
        return row

    await tx.run_many(
        f"INSERT INTO counts (server_id, {_COLUMNS}) VALUES ({server_id:d}, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET abusive = abusive + ?3, fine = fine + ?4, "
        "abusive_mass = abusive_mass + ?5, fine_mass = fine_mass + ?6",
        map(noted, rows),
    )
    await tx.run_many(
        "DELETE FROM counts WHERE server_id = ? AND feature = ? AND text = ? "
        "AND abusive <= 0 AND fine <= 0",
        lowered,
    )


async def clear(tx: Connection, server_id: int) -> None:
    await tx.run("DELETE FROM counts WHERE server_id = ?", (server_id,))


async def every(db: Connection, server_id: int, least_pair: int = 1) -> AsyncIterator[Piece]:
    """A pair that fewer than `least_pair` labels hold is left out."""
    # In few queries: during a flood each waits for the event loop, and posts wait for them all.
    following = "SELECT min(feature) FROM counts WHERE server_id = ?1 AND feature > ?2"
    sql = f"""SELECT count(*), max(text), ({following}), json_group_array(text),
            printf('[[%s], [%s], [%s], [%s]]', group_concat(abusive), group_concat(fine),
                group_concat(abusive_mass), group_concat(fine_mass))
        FROM (SELECT * FROM counts WHERE server_id = ?1 AND feature = ?2 AND text > ?3
            AND (?2 != 'pair' OR abusive + fine >= ?4) ORDER BY text LIMIT ?5)"""
    feature, after = await db.value(following, (server_id, "")), ""
    while feature:
        values = server_id, feature, after, least_pair, CHUNK_ROWS
        ((size, after, later, texts, numbers),) = await db.all(sql, values)
        if size:
            yield feature, texts, numbers
        if size < CHUNK_ROWS:
            feature, after = later, ""


async def named(db: Connection, server_id: int, names: Collection[tuple[str, str]]) -> list[Any]:
    """The row of each feature and text; zeros where there is none."""
    return await db.packed(
        """feature, text, coalesce(abusive, 0), coalesce(fine, 0), coalesce(abusive_mass, 0),
            coalesce(fine_mass, 0)""",
        """(SELECT ? AS server_id, json_extract(value, '$[0]') AS feature,
            json_extract(value, '$[1]') AS text FROM json_each(?))
        LEFT JOIN counts USING (server_id, feature, text)""",
        (server_id, json.dumps(list(names), ensure_ascii=False)),
    )

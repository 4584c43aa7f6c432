"""What stands in the ledger, read in pieces so that the event loop never waits on a long result."""

import json
from collections.abc import AsyncIterator, Sequence
from typing import Any

from bayeliff.model.counts import Taught
from bayeliff.store.connection import CHUNK_ROWS, Connection

# id, key, abusive, threshold, kind, reach
Given = tuple[int, str, bool, float | None, str | None, str]

_GENERAL = "withdrawn_at IS NULL AND reach != 'message' AND key != ''"
_GIVEN = "labels.id, labels.key, abusive, threshold, kind, reach"
_WITH_KEYS = f"""(SELECT value FROM json_each(?2)) CROSS JOIN labels
    WHERE server_id = ?1 AND key = value AND {_GENERAL}"""
# A later label ends a lesson by teaching in its place, or by overturning it while learning is off.
_TEACHES = f"""teaches AND NOT EXISTS (
    SELECT 1 FROM labels AS later WHERE server_id = ?1 AND key = labels.key AND id > labels.id
    AND {_GENERAL} AND (teaches OR abusive != labels.abusive))"""


async def _by_keys(
    db: Connection, sql: str, server_id: int, keys: Sequence[str]
) -> AsyncIterator[list[Any]]:
    for start in range(0, len(keys), CHUNK_ROWS):
        listed = json.dumps(keys[start : start + CHUNK_ROWS], ensure_ascii=False)
        if rows := await db.all(sql, (server_id, listed)):
            yield rows


def taught(db: Connection, server_id: int, keys: Sequence[str]) -> AsyncIterator[list[Taught]]:
    """For each of these distinct keys, the one label that teaches, if any does."""
    sql = f"SELECT text, abusive, kind FROM {_WITH_KEYS} AND {_TEACHES}"
    return _by_keys(db, sql, server_id, keys)


async def verdicts(
    db: Connection, server_id: int, keys: Sequence[str]
) -> dict[str, tuple[bool, bool, str | None]]:
    """For those of the keys that have a label: is it abusive, does it teach, and its kind."""
    # With max(), SQLite takes the other columns from the row that holds the maximum.
    sql = f"SELECT key, abusive, teaches, kind, max(id) FROM {_WITH_KEYS} GROUP BY key"
    pieces = _by_keys(db, sql, server_id, keys)
    return {row[0]: row[1:4] async for rows in pieces for row in rows}


def given(db: Connection, server_id: int, keys: Sequence[str]) -> AsyncIterator[list[Given]]:
    """The labels in force on these distinct keys; each key's oldest first."""
    return _by_keys(db, f"SELECT {_GIVEN} FROM {_WITH_KEYS} ORDER BY labels.id", server_id, keys)


async def all_given(db: Connection, server_id: int) -> AsyncIterator[list[Given]]:
    """Every label in force, oldest first."""
    source = f"""(SELECT {_GIVEN} FROM labels WHERE server_id = ? AND id > ? AND {_GENERAL}
        ORDER BY id LIMIT ?) AS labels"""
    after = 0
    while rows := sorted(await db.packed(_GIVEN, source, (server_id, after, CHUNK_ROWS))):
        yield rows
        after = rows[-1][0]

"""Counting cards, verdicts and misses, and the histogram of scores."""

from collections.abc import Collection
from typing import Any

from bayeliff.store.connection import IN_LIST, Connection, listed
from bayeliff.store.records import UNFLAGGED


async def cards(db: Connection, server_id: int, since: float) -> list[Any]:
    """How many cards there are of each day since 1970, source, kind and state."""
    return await db.all(
        "SELECT CAST(created_at / 86400 AS INTEGER), source, kind, state, count(*) FROM cards "
        "WHERE server_id = ? AND created_at >= ? AND state != 'merged' GROUP BY 1, 2, 3, 4",
        (server_id, since),
    )


async def median_wait(db: Connection, server_id: int, since: float) -> float | None:
    """Seconds from a card to its decision."""
    wait: float | None = await db.value(
        "WITH waits AS (SELECT decided_at - created_at AS wait FROM cards WHERE server_id = ? "
        "AND created_at >= ? AND state IN ('abusive', 'fine', 'dismissed') AND wait IS NOT NULL) "
        "SELECT wait FROM waits ORDER BY 1 LIMIT 1 OFFSET (SELECT (count(*) - 1) / 2 FROM waits)",
        (server_id, since),
    )
    return wait


async def misses(db: Connection, server_id: int, since: float) -> int:
    """Messages that moderators labelled abusive, and that scanning had not flagged."""
    return int(
        await db.value(
            "SELECT count(*) FROM (SELECT message_id AS message, abusive, max(id) FROM labels "
            "WHERE server_id = ? AND created_at >= ? AND message_id IS NOT NULL "
            "AND withdrawn_at IS NULL GROUP BY message_id) WHERE abusive AND NOT EXISTS ("
            "SELECT 1 FROM case_messages CROSS JOIN cases ON cases.id = case_id "
            "CROSS JOIN cards ON cards.id = card_id "
            "WHERE case_messages.message_id = message AND reason != 'copy' "
            f"AND source NOT IN {UNFLAGGED})",
            (server_id, since),
        )
    )


async def add_scores(tx: Connection, day: int, rows: list[Any], first_day_kept: int) -> None:
    """Each row has a server, a channel, a band of scores and its number of messages."""
    await tx.run_many(
        "INSERT INTO scores (server_id, channel_id, band, messages, day) "
        "SELECT id, ?2, ?3, ?4, ?5 FROM servers WHERE id = ?1 "
        "ON CONFLICT DO UPDATE SET messages = messages + excluded.messages",
        [(*row, day) for row in rows],
    )
    sql = "DELETE FROM scores WHERE server_id IN (SELECT id FROM servers) AND day < ?"
    await tx.run(sql, (first_day_kept,))


async def scores(
    db: Connection, server_id: int, first_day: int, channel_ids: Collection[int] | None
) -> list[tuple[int, int, int]]:
    """For each day and band, the messages in those channels or in all."""
    return await db.all(
        f"SELECT day, band, sum(messages * (?1 OR channel_id {IN_LIST})) FROM scores "
        "WHERE server_id = ?3 AND day >= ?4 GROUP BY 1, 2",
        (channel_ids is None, listed(channel_ids or ()), server_id, first_day),
    )

"""Counting cards, verdicts and misses."""

from bayeliff.store.connection import Connection


async def cards_by_day(
    db: Connection, server_id: int, since: float
) -> list[tuple[int, str, str, int]]:
    """How many cards there are of each day since 1970, source and state."""
    return await db.all(
        "SELECT CAST(created_at / 86400 AS INTEGER), source, state, count(*) FROM cards "
        "WHERE server_id = ? AND created_at >= ? AND state != 'merged' GROUP BY 1, 2, 3",
        (server_id, since),
    )


async def cards_by_kind(db: Connection, server_id: int, since: float) -> list[tuple[str, str, int]]:
    """How many cards there are of each kind and state."""
    return await db.all(
        "SELECT kind, state, count(*) FROM cards WHERE server_id = ? AND created_at >= ? "
        "AND kind IS NOT NULL AND state != 'merged' GROUP BY 1, 2",
        (server_id, since),
    )


async def median_wait(db: Connection, server_id: int, since: float) -> float | None:
    """Seconds from a card to its decision."""
    wait: float | None = await db.value(
        "WITH waits AS (SELECT decided_at - created_at AS wait FROM cards "
        "WHERE server_id = ? AND created_at >= ? AND state NOT IN ('open', 'expired') "
        "AND decided_at IS NOT NULL) "
        "SELECT avg(wait) FROM (SELECT wait FROM waits ORDER BY wait "
        "LIMIT (SELECT 2 - count(*) % 2 FROM waits) OFFSET (SELECT (count(*) - 1) / 2 FROM waits))",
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
            "WHERE case_messages.message_id = message AND source IN ('flag', 'flood') "
            "AND reason != 'copy')",
            (server_id, since),
        )
    )

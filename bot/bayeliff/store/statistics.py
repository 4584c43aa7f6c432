"""Counting cards, verdicts and misses, and the histogram of scores."""

from collections.abc import Mapping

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
        "WHERE server_id = ? AND created_at >= ? AND state NOT IN ('open', 'expired', 'banter') "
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
            "WHERE case_messages.message_id = message AND reason != 'copy' "
            "AND source NOT IN ('report', 'near', 'random'))",
            (server_id, since),
        )
    )


async def add_scores(
    tx: Connection, day: int, tallies: Mapping[int, Mapping[tuple[int, int], int]]
) -> None:
    """`tallies` maps a server to its number of messages for each (channel, band)."""
    await tx.run_many(
        "INSERT INTO scores (server_id, day, channel_id, band, messages) "
        "SELECT id, ?, ?, ?, ? FROM servers WHERE id = ? "
        "ON CONFLICT DO UPDATE SET messages = messages + excluded.messages",
        (
            (day, channel_id, band, messages, server_id)
            for server_id, tally in tallies.items()
            for (channel_id, band), messages in tally.items()
        ),
    )


async def scanned_by_day(db: Connection, server_id: int, first_day: int) -> dict[int, int]:
    rows = await db.all(
        "SELECT day, sum(messages) FROM scores WHERE server_id = ? AND day >= ? GROUP BY day",
        (server_id, first_day),
    )
    return dict(rows)


async def scores(db: Connection, server_id: int, first_day: int) -> list[tuple[int, int, int]]:
    return await db.all(
        "SELECT channel_id, band, sum(messages) FROM scores WHERE server_id = ? AND day >= ? "
        "GROUP BY channel_id, band",
        (server_id, first_day),
    )


async def prune_scores(tx: Connection, first_day: int) -> None:
    await tx.run(
        "DELETE FROM scores WHERE server_id IN (SELECT id FROM servers) AND day < ?", (first_day,)
    )

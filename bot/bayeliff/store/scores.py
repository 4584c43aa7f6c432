"""The histogram of scores."""

from collections.abc import Mapping

from bayeliff.store.connection import Connection


async def add(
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


async def by_day(db: Connection, server_id: int, first_day: int) -> dict[int, int]:
    rows = await db.all(
        "SELECT day, sum(messages) FROM scores WHERE server_id = ? AND day >= ? GROUP BY day",
        (server_id, first_day),
    )
    return dict(rows)


async def by_channel_and_band(
    db: Connection, server_id: int, first_day: int
) -> list[tuple[int, int, int]]:
    return await db.all(
        "SELECT channel_id, band, sum(messages) FROM scores WHERE server_id = ? AND day >= ? "
        "GROUP BY channel_id, band",
        (server_id, first_day),
    )


async def prune(tx: Connection, first_day: int) -> None:
    await tx.run(
        "DELETE FROM scores WHERE server_id IN (SELECT id FROM servers) AND day < ?", (first_day,)
    )

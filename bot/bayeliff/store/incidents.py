"""Requests to stop: who asked whom, and where. Never what was said."""

from typing import NamedTuple

from bayeliff.store.connection import Connection

KEPT_DAYS = 7


class Incident(NamedTuple):
    asker_id: int
    asked_id: int
    channel_id: int
    message_id: int  # which holds its time
    withdrawn: bool = False


async def save(tx: Connection, server_id: int, incident: Incident) -> None:
    if incident.withdrawn:
        sql = "DELETE FROM incidents WHERE (server_id, asker_id, asked_id) = (?, ?, ?)"
        await tx.run(sql, (server_id, incident.asker_id, incident.asked_id))
    else:
        sql = "INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?)"
        await tx.run(sql, (server_id, *incident[:4]))


async def every(db: Connection) -> list[tuple[int, Incident]]:
    """Each with its server, the oldest first."""
    rows = await db.all("SELECT * FROM incidents ORDER BY message_id")
    return [(server_id, Incident(*fields)) for server_id, *fields in rows]


async def delete_before(tx: Connection, message_id: int) -> int:
    return await tx.run("DELETE FROM incidents WHERE message_id < ?", (message_id,))

"""Servers, their settings, and the revisions by which processes notice changes."""

from typing import NamedTuple

from bayeliff.store.connection import Connection


class ServerRow(NamedTuple):
    id: int
    settings: str
    revision: int
    phrase_revision: int
    key_version: str


_SELECT = "SELECT id, settings, revision, phrase_revision, key_version FROM servers"


async def every(db: Connection) -> list[ServerRow]:
    return [ServerRow(*row) for row in await db.all(_SELECT)]


async def get(db: Connection, server_id: int) -> ServerRow | None:
    row = await db.one(f"{_SELECT} WHERE id = ?", (server_id,))
    return ServerRow(*row) if row else None


async def save(tx: Connection, server_id: int, settings: str, key_version: str) -> None:
    """Store the settings. `key_version` applies to a new server only."""
    await tx.run(
        "INSERT INTO servers (id, settings, key_version) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET settings = excluded.settings",
        (server_id, settings, key_version),
    )


async def delete(tx: Connection, server_id: int) -> None:
    await tx.run("DELETE FROM servers WHERE id = ?", (server_id,))


async def revise(tx: Connection, server_id: int) -> int:
    """Mark every process's copy of the server's labels and counts as out of date."""
    sql = "UPDATE servers SET revision = revision + 1 WHERE id = ? RETURNING revision"
    return int(await tx.value(sql, (server_id,)) or 0)


async def set_key_version(tx: Connection, server_id: int, version: str) -> None:
    await tx.run("UPDATE servers SET key_version = ? WHERE id = ?", (version, server_id))

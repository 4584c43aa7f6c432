"""Messages for the review channel that wait to be posted."""

from bayeliff.store.connection import Connection


async def add(tx: Connection, server_id: int, text: str) -> None:
    await tx.run("INSERT INTO notices (server_id, text) VALUES (?, ?)", (server_id, text))


async def waiting(db: Connection, server_id: int) -> list[tuple[int, str]]:
    return await db.all("SELECT id, text FROM notices WHERE server_id = ?", (server_id,))


async def delete(tx: Connection, notice_id: int) -> None:
    await tx.run("DELETE FROM notices WHERE id = ?", (notice_id,))

"""Always-flag and never-flag phrases."""

from bayeliff.store.connection import Connection


async def every(db: Connection, server_id: int) -> dict[str, bool]:
    rows = await db.all("SELECT text, flag FROM phrases WHERE server_id = ?", (server_id,))
    return {text: bool(flag) for text, flag in rows}


async def replace(tx: Connection, server_id: int, phrases: dict[str, bool]) -> None:
    await tx.run("DELETE FROM phrases WHERE server_id = ?", (server_id,))
    await tx.run_many(
        "INSERT INTO phrases (server_id, text, flag) VALUES (?, ?, ?)",
        [(server_id, text, flag) for text, flag in phrases.items()],
    )

"""Always-flag and never-flag phrases, and the log of their changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bayeliff.store.connection import Connection
from bayeliff.store.labels import Selection, matching


class Change(NamedTuple):
    """A phrase's rule before and after: True always flags, False never, and None is not listed."""

    text: str
    before: bool | None
    after: bool | None
    created_at: float
    moderator_id: int | None
    import_id: int | None = None
    withdrawn_at: float | None = None
    withdrawn_by: int | None = None


_COLUMNS = ", ".join(Change._fields)


async def every(db: Connection, server_id: int) -> dict[str, bool]:
    rows = await db.all("SELECT text, flag FROM phrases WHERE server_id = ?", (server_id,))
    return {text: bool(flag) for text, flag in rows}


async def apply(tx: Connection, server_id: int, made: Sequence[Change]) -> None:
    await tx.run_many(
        f"INSERT INTO phrase_log (server_id, {_COLUMNS}) VALUES (?{', ?' * len(Change._fields)})",
        ((server_id, *change) for change in made),
    )
    await _set(tx, server_id, [(change.text, change.after) for change in made])


async def _set(tx: Connection, server_id: int, rules: Sequence[tuple[Any, ...]]) -> None:
    await tx.run_many(
        "DELETE FROM phrases WHERE server_id = ? AND text = ?",
        ((server_id, text) for text, _ in rules),
    )
    await tx.run_many(
        "INSERT INTO phrases (server_id, text, flag) VALUES (?, ?, ?)",
        ((server_id, text, flag) for text, flag in rules if flag is not None),
    )
    # Every process's copy of the phrases is now out of date.
    sql = "UPDATE servers SET phrase_revision = phrase_revision + 1 WHERE id = ?"
    await tx.run(sql, (server_id,))


async def count_changes(db: Connection, server_id: int, chosen: Selection) -> int:
    """How many changes `roll_back` would withdraw."""
    where, values = matching(server_id, chosen)
    sql = f"SELECT count(*) FROM phrase_log WHERE {where} AND withdrawn_at IS NULL"
    return int(await db.value(sql, values))


async def roll_back(
    tx: Connection, server_id: int, chosen: Selection, by: int | None, now: float
) -> int:
    """Withdraw changes. A phrase takes its newest rule that stands, or else its first."""
    where, values = matching(server_id, chosen)
    withdrawn = await tx.column(
        "UPDATE phrase_log SET withdrawn_at = :now, withdrawn_by = :by "
        f"WHERE {where} AND withdrawn_at IS NULL RETURNING text",
        values | {"now": now, "by": by},
    )
    if not withdrawn:
        return 0
    touched = set(withdrawn)
    rules: dict[str, int | None] = {}
    for text, before, after, withdrawn_at in await tx.all(
        "SELECT text, before, after, withdrawn_at FROM phrase_log WHERE server_id = ? ORDER BY id",
        (server_id,),
    ):
        if text in touched:
            rules[text] = after if withdrawn_at is None else rules.get(text, before)
    await _set(tx, server_id, list(rules.items()))
    return len(withdrawn)

"""The ledger of labels. For each key, the newest label that is not withdrawn stands."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bayeliff.store.connection import Connection

SOURCES_SAMPLED = 20


class Label(NamedTuple):
    """A verdict on a text, and where the text came from."""

    text: str
    abusive: bool
    moderator_id: int | None = None
    author_id: int | None = None
    channel_id: int | None = None
    message_id: int | None = None


class Entry(NamedTuple):
    """A row of the ledger."""

    id: int
    key: str
    text: str
    abusive: bool
    teaches: bool
    created_at: float
    moderator_id: int | None
    import_id: int | None
    author_id: int | None
    channel_id: int | None
    message_id: int | None
    withdrawn_at: float | None
    replaced_verdict: bool | None
    stands: bool


class Selection(NamedTuple):
    """The labels that match every field given. With none given, all of a server's."""

    label_id: int | None = None
    moderator_id: int | None = None
    import_id: int | None = None
    author_id: int | None = None
    since: float | None = None
    up_to_id: int | None = None


_CONDITIONS = {
    "label_id": "id = :label_id",
    "moderator_id": "moderator_id = :moderator_id",
    "import_id": "import_id = :import_id",
    "author_id": "author_id = :author_id",
    "since": "created_at >= :since",
    "up_to_id": "id <= :up_to_id",
}

_IN_FORCE = "server_id = :server AND withdrawn_at IS NULL"

_ENTRIES = """
    SELECT id, key, text, abusive, teaches, created_at, moderator_id, import_id, author_id,
        channel_id, message_id, withdrawn_at,
        (SELECT abusive FROM labels AS earlier WHERE earlier.id = labels.replaces),
        id IS (SELECT max(id) FROM labels AS rival WHERE rival.server_id = labels.server_id
               AND rival.key = labels.key AND rival.withdrawn_at IS NULL)
    FROM labels
"""


def _where(server_id: int, selection: Selection) -> tuple[str, dict[str, object]]:
    given = {name: value for name, value in selection._asdict().items() if value is not None}
    conditions = ["server_id = :server", *(_CONDITIONS[name] for name in given)]
    return " AND ".join(conditions), {"server": server_id, **given}


async def add(
    tx: Connection,
    server_id: int,
    keyed: Iterable[tuple[str, Label]],
    *,
    teaches: bool,
    now: float,
    import_id: int | None = None,
) -> None:
    await tx.run_many(
        "INSERT INTO labels (server_id, key, teaches, created_at, import_id, text, abusive, "
        "moderator_id, author_id, channel_id, message_id, replaces) "
        "VALUES (?1, ?2, ?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT max(id) FROM labels "
        "WHERE server_id = ?1 AND key = ?2 AND withdrawn_at IS NULL))",
        ((server_id, key, teaches, now, import_id, *label) for key, label in keyed),
    )


async def standing(db: Connection, server_id: int, key: str) -> Entry | None:
    row = await db.one(
        f"{_ENTRIES} WHERE {_IN_FORCE} AND key = :key ORDER BY id DESC LIMIT 1",
        {"server": server_id, "key": key},
    )
    return Entry(*row) if row else None


async def entries(
    db: Connection,
    server_id: int,
    selection: Selection,
    *,
    limit: int = -1,
    offset: int = 0,
    in_force: bool = False,
) -> list[Entry]:
    """Newest first. `in_force` leaves out withdrawn labels."""
    where, values = _where(server_id, selection)
    rows = await db.all(
        f"{_ENTRIES} WHERE {where} AND (withdrawn_at IS NULL OR NOT :in_force) "
        "ORDER BY id DESC LIMIT :limit OFFSET :offset",
        values | {"limit": limit, "offset": offset, "in_force": in_force},
    )
    return [Entry(*row) for row in rows]


class Totals(NamedTuple):
    recorded: int
    in_force: int
    abusive: int  # of those in force
    waiting: int  # in force, but given while learning was off
    last_id: int


async def totals(db: Connection, server_id: int, selection: Selection) -> Totals:
    where, values = _where(server_id, selection)
    (row,) = await db.all(
        "SELECT count(*), total(live), total(live AND abusive), total(live AND NOT teaches), "
        f"coalesce(max(id), 0) FROM (SELECT *, withdrawn_at IS NULL AS live FROM labels "
        f"WHERE {where})",
        values,
    )
    return Totals(*map(int, row))


async def verdicts(db: Connection, server_id: int, *, teaching: bool = False) -> dict[str, bool]:
    """The verdict that stands for each key; with `teaching`, among labels that may teach."""
    found: dict[str, bool] = {}
    async for rows in db.chunks(
        # With max(), SQLite takes the other columns from the row that holds the maximum.
        f"SELECT key, abusive, max(id) FROM labels WHERE {_IN_FORCE} AND key != '' "
        "AND teaches >= :teaching GROUP BY key",
        {"server": server_id, "teaching": teaching},
    ):
        found.update((key, abusive == 1) for key, abusive, _ in rows)
    return found


async def standing_texts(db: Connection, server_id: int) -> list[tuple[str, bool, int | None]]:
    """The text, verdict and channel of each label that stands, oldest first."""
    return await db.all(
        "SELECT text, abusive, channel_id FROM labels WHERE id IN "
        f"(SELECT max(id) FROM labels WHERE {_IN_FORCE} GROUP BY key) ORDER BY id",
        {"server": server_id},
    )


async def channels_of(db: Connection, server_id: int, words: str) -> set[int | None]:
    """Where some of the labelled texts that hold these normalised words came from."""
    rows = await db.all(
        f"SELECT channel_id FROM labels WHERE {_IN_FORCE} "
        "AND instr(' ' || key || ' ', :words) LIMIT :limit",
        {"server": server_id, "words": f" {words} ", "limit": SOURCES_SAMPLED},
    )
    return {channel_id for (channel_id,) in rows}


async def withdraw(
    tx: Connection, server_id: int, selection: Selection, by: int | None, now: float
) -> int:
    where, values = _where(server_id, selection)
    return await tx.run(
        "UPDATE labels SET withdrawn_at = :now, withdrawn_by = :by "
        f"WHERE {where} AND withdrawn_at IS NULL",
        values | {"now": now, "by": by},
    )


async def delete(tx: Connection, server_id: int, selection: Selection) -> int:
    where, values = _where(server_id, selection)
    return await tx.run(f"DELETE FROM labels WHERE {where}", values)


async def forget_moderator(tx: Connection, server_id: int, moderator_id: int) -> None:
    await tx.run(
        "UPDATE labels SET moderator_id = nullif(moderator_id, ?2), "
        "withdrawn_by = nullif(withdrawn_by, ?2) "
        "WHERE server_id = ?1 AND ?2 IN (moderator_id, withdrawn_by)",
        (server_id, moderator_id),
    )


async def let_teach(tx: Connection, server_id: int) -> int:
    return await tx.run(
        f"UPDATE labels SET teaches = 1 WHERE {_IN_FORCE} AND NOT teaches", {"server": server_id}
    )


async def rekey(tx: Connection, server_id: int, key_of: Callable[[str], str]) -> None:
    rows = await tx.all("SELECT id, text FROM labels WHERE server_id = ?", (server_id,))
    await tx.run_many(
        "UPDATE labels SET key = ?1 WHERE id = ?2 AND key != ?1",
        ((key_of(text), label_id) for label_id, text in rows),
    )


async def add_import(tx: Connection, server_id: int, name: str, now: float) -> int:
    sql = "INSERT INTO imports (server_id, name, created_at) VALUES (?, ?, ?) RETURNING id"
    return int(await tx.value(sql, (server_id, name, now)))


async def recent_imports(db: Connection, server_id: int, limit: int) -> list[tuple[int, str]]:
    return await db.all(
        "SELECT id, name FROM imports WHERE server_id = ? ORDER BY id DESC LIMIT ?",
        (server_id, limit),
    )

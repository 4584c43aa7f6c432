"""The ledger of labels. For each key, the newest label that is not withdrawn stands."""

import hashlib
from collections.abc import AsyncIterator, Iterable
from typing import Literal, NamedTuple

from bayeliff.store.cases import IN_LIST, listed
from bayeliff.store.connection import CHUNK_ROWS, Connection

SOURCES_SAMPLED = 20
LARGEST_INTEGER = 2**63 - 1
KEYED_TABLES = ("labels", "cases")

Keyed = tuple[int, str, str]  # an id, a text and its key

# What a label decides: every copy of its text, nothing though it may teach, or its own message.
Reach = Literal["text", "counts", "message"]


class Label(NamedTuple):
    """A verdict on a text, and where the text came from."""

    text: str
    abusive: bool
    moderator_id: int | None = None
    author_id: int | None = None
    channel_id: int | None = None
    message_id: int | None = None
    kind: str | None = None
    threshold: float | None = None  # its channel's; a Fine label holds nowhere stricter
    reach: Reach = "text"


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
    kind: str | None
    threshold: float | None
    reach: Reach
    withdrawn_at: float | None
    withdrawn_by: int | None
    replaced_verdict: bool | None
    stands: bool


class Selection(NamedTuple):
    """The labels that match every field given. With none given, all of a server's."""

    label_id: int | None = None
    moderator_id: int | None = None
    import_id: int | None = None
    since: float | None = None
    until: float | None = None
    number_start: str | None = None
    message_id: int | None = None
    teaches: bool | None = None


_CONDITIONS = {
    "label_id": "id = :label_id",
    "moderator_id": "moderator_id IN (:moderator_id, :alias)",
    "import_id": "import_id = :import_id",
    "since": "created_at >= :since",
    "until": "created_at <= :until",
    "number_start": "instr(id, :number_start) = 1",
    "message_id": "message_id = :message_id",
    "teaches": "teaches = :teaches",
}

_IN_FORCE = "server_id = :server AND withdrawn_at IS NULL"
_GENERAL = f"{_IN_FORCE} AND reach != 'message'"

_ENTRIES = """
    SELECT id, key, text, abusive, teaches, created_at, moderator_id, import_id, author_id,
        channel_id, message_id, kind, threshold, reach, withdrawn_at, withdrawn_by,
        (SELECT abusive FROM labels AS earlier WHERE earlier.id = labels.replaces),
        id IS (SELECT max(id) FROM labels AS rival WHERE rival.server_id = labels.server_id
               AND rival.key = labels.key AND rival.withdrawn_at IS NULL AND reach != 'message')
    FROM labels
"""


def _where(server_id: int, selection: Selection) -> tuple[str, dict[str, object]]:
    given = {name: value for name, value in selection._asdict().items() if value is not None}
    conditions = ["server_id = :server", *(_CONDITIONS[name] for name in given)]
    # A typed number may be too large for SQLite. It then matches nothing, like any unused one.
    given |= {name: min(n, LARGEST_INTEGER) for name, n in given.items() if type(n) is int}
    also = alias(server_id, selection.moderator_id or 0)
    return " AND ".join(conditions), {"server": server_id, "alias": also, **given}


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
        "moderator_id, author_id, channel_id, message_id, kind, threshold, reach, replaces) "
        "VALUES (?1, ?2, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?14, (SELECT max(id) FROM labels "
        "WHERE server_id = ?1 AND key = ?2 AND withdrawn_at IS NULL "
        "AND 'message' NOT IN (reach, ?14)))",
        ((server_id, key, teaches, now, import_id, *label) for key, label in keyed),
    )


async def standing(db: Connection, server_id: int, key: str) -> Entry | None:
    row = await db.one(
        f"{_ENTRIES} WHERE {_GENERAL} AND key = :key ORDER BY id DESC LIMIT 1",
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


async def count(db: Connection, server_id: int, selection: Selection) -> int:
    """Of the selected labels that are in force."""
    where, values = _where(server_id, selection)
    sql = f"SELECT count(*) FROM labels WHERE {where} AND withdrawn_at IS NULL"
    return int(await db.value(sql, values))


async def keys(db: Connection, server_id: int, selection: Selection) -> list[str]:
    """Of the selected labels that are in force."""
    where, values = _where(server_id, selection)
    sql = f"SELECT DISTINCT key FROM labels WHERE {where} AND withdrawn_at IS NULL"
    return [key for (key,) in await db.all(sql, values)]


async def widen(tx: Connection, label_id: int, replaces: int | None) -> None:
    sql = "UPDATE labels SET reach = 'text', replaces = ? WHERE id = ? AND reach = 'message'"
    await tx.run(sql, (replaces, label_id))


async def standing_texts(
    db: Connection, server_id: int
) -> list[tuple[str, bool, int | None, str | None]]:
    """The text, verdict, channel and kind of each label that stands, oldest first."""
    return await db.all(
        "SELECT text, abusive, channel_id, kind FROM labels WHERE id IN "
        f"(SELECT max(id) FROM labels WHERE {_GENERAL} GROUP BY key) ORDER BY id",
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


async def undone(db: Connection, server_id: int, given: Selection) -> dict[int, str]:
    """The id and key of the other labels that the selection's moderator withdrew in its time."""
    where, values = _where(server_id, given)
    by = "AND withdrawn_by IN (:moderator_id, :alias)" if given.moderator_id else ""
    rows = await db.all(
        "SELECT id, key FROM labels WHERE server_id = :server "
        f"AND withdrawn_at BETWEEN :since AND :until {by} AND ({where}) IS NOT TRUE",
        values,
    )
    return dict(rows)


async def restore(tx: Connection, label_ids: Iterable[int]) -> None:
    sql = f"UPDATE labels SET withdrawn_at = NULL, withdrawn_by = NULL WHERE id {IN_LIST}"
    await tx.run(sql, (listed(label_ids),))


def alias(server_id: int, moderator_id: int) -> int:
    """A negative number in place of an erased moderator's id, which a rollback can still match."""
    digest = hashlib.blake2b(f"{server_id} {moderator_id}".encode(), digest_size=6).digest()
    return -1 - int.from_bytes(digest)


async def forget_moderator(tx: Connection, server_id: int, moderator_id: int) -> None:
    for column in ("moderator_id", "withdrawn_by"):
        await tx.run(
            f"UPDATE labels SET {column} = ? WHERE server_id = ? AND {column} = ?",
            (alias(server_id, moderator_id), server_id, moderator_id),
        )


async def let_teach(tx: Connection, server_id: int) -> int:
    return await tx.run(
        f"UPDATE labels SET teaches = 1 WHERE {_IN_FORCE} AND NOT teaches", {"server": server_id}
    )


async def keyed(db: Connection, table: str, server_id: int) -> AsyncIterator[list[Keyed]]:
    """The server's rows of one of the `KEYED_TABLES`, in pieces. One without text is left out."""
    source = f"""(SELECT id, text, key FROM {table} WHERE server_id = ? AND id > ? AND text != ''
        ORDER BY id LIMIT ?)"""
    after = 0
    while rows := await db.packed("id, text, key", source, (server_id, after, CHUNK_ROWS)):
        yield rows
        after = max(rows)[0]


async def set_keys(tx: Connection, table: str, rows: Iterable[Keyed]) -> None:
    await tx.run_many(f"UPDATE {table} SET key = ?3 WHERE id = ?1 AND text = ?2", rows)


async def add_import(tx: Connection, server_id: int, name: str, now: float) -> int:
    sql = "INSERT INTO imports (server_id, name, created_at) VALUES (?, ?, ?) RETURNING id"
    return int(await tx.value(sql, (server_id, name, now)))


async def recent_imports(
    db: Connection, server_id: int, typed: str, limit: int
) -> list[tuple[int, str]]:
    return await db.all(
        "SELECT id, name FROM imports WHERE server_id = ? AND instr(id || ' ' || name, ?) "
        "ORDER BY id DESC LIMIT ?",
        (server_id, typed, limit),
    )

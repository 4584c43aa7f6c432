"""The ledger of labels. For each key, the newest label that is not withdrawn stands.

Long results are read in pieces, so that the event loop never waits on one.
"""

import hashlib
import json
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from more_itertools import sliced

from bayeliff.model.counts import Taught
from bayeliff.store.cases import BORROWED
from bayeliff.store.connection import CHUNK_ROWS, IN_LIST, Connection, listed

SAMPLED = 50
LARGEST_INTEGER = 2**63 - 1
KEYED_TABLES = ("labels", "cases")

Keyed = tuple[int, str, str]  # an id, a text and its key

# What a label decides. text: every copy. member: its author's copies. message: its own message.
# counts: nothing, though it teaches.
Reach = Literal["text", "member", "counts", "message"]
# A label's id, key, verdict, threshold, kind, reach and author.
Given = tuple[int, str, bool, float | None, str | None, Reach, int | None]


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
    borrowed: bool = False  # its author only quoted or forwarded it
    key: str = ""  # a key of files makes it a label on those, and not on the text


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
# Whether a label still decides its text, in the table of the name given. A Fine label for one
# member overturns only a label on the very same message.
_DECIDES = """withdrawn_at IS NULL AND reach != 'message' AND key != '' AND (
    message_id IS NULL OR NOT abusive OR NOT EXISTS (
        SELECT 1 FROM labels AS cleared WHERE server_id = {0}.server_id AND key = {0}.key
        AND withdrawn_at IS NULL AND id > {0}.id AND message_id = {0}.message_id
        AND reach = 'member'))""".format
_GENERAL = f"server_id = :server AND reach != 'member' AND {_DECIDES('labels')}"
_OF_TEXT = "key NOT LIKE '{%'"  # and not of files
_WITH_KEYS = f"""(SELECT value FROM json_each(?2)) CROSS JOIN labels
    WHERE server_id = ?1 AND key = value AND {_DECIDES("labels")}"""
# A label stops teaching when a later one teaches in its place, or overturns it while learning is
# off. One for everyone ranks above any for one member.
_TEACHES = f"""teaches AND {_OF_TEXT} AND NOT EXISTS (
    SELECT 1 FROM labels AS later WHERE server_id = ?1 AND key = labels.key
    AND (reach != 'member', id) > (labels.reach != 'member', labels.id)
    AND (teaches OR abusive != labels.abusive) AND {_DECIDES("later")})"""

_ENTRIES = f"""
    SELECT id, key, text, abusive, teaches, created_at, moderator_id, import_id, author_id,
        channel_id, message_id, kind, threshold, reach, withdrawn_at, withdrawn_by,
        (SELECT abusive FROM labels AS earlier WHERE earlier.id = labels.replaces),
        {_DECIDES("labels")} AND NOT EXISTS (
            SELECT 1 FROM labels AS later WHERE server_id = labels.server_id AND key = labels.key
            AND id > labels.id AND reach != 'member' AND {_DECIDES("later")})
    FROM labels
"""


def matching(server_id: int, selection: Selection) -> tuple[str, dict[str, object]]:
    """A condition and its parameters. An erased moderator's acts are kept under an alias."""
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
        "moderator_id, author_id, channel_id, message_id, kind, threshold, reach, borrowed, "
        "replaces) VALUES (?1, ?2, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?14, ?, (SELECT max(id) "
        "FROM labels WHERE server_id = ?1 AND key = ?2 AND withdrawn_at IS NULL "
        "AND reach != 'member' AND 'message' NOT IN (reach, ?14) "
        "AND (?14 != 'member' OR message_id = ?11)))",
        ((server_id, key, teaches, now, import_id, *label[:-1]) for key, label in keyed),
    )


async def standing(db: Connection, server_id: int, key: str) -> Entry | None:
    """The label that decides for everyone."""
    row = await db.one(
        f"{_ENTRIES} WHERE {_GENERAL} AND key = :key ORDER BY id DESC LIMIT 1",
        {"server": server_id, "key": key},
    )
    return Entry(*row) if row else None


async def members_cleared(db: Connection, server_id: int, label: Label, after: int) -> int:
    """How many members' copies this label and those after `after` clear, its own card's too."""
    sql = f"""SELECT count(*) FROM (
        SELECT :author_id UNION SELECT author_id FROM labels
        WHERE {_IN_FORCE} AND key = :key AND reach = 'member' AND NOT borrowed AND id > :after
        UNION SELECT author_id FROM cases WHERE server_id = :server AND key = :key
        AND NOT traits & {BORROWED} AND card_id IN (SELECT card_id FROM cases
            WHERE server_id = :server AND key = :key AND message_id = :message_id))"""
    return int(await db.value(sql, label._asdict() | {"server": server_id, "after": after}))


async def entries(
    db: Connection,
    server_id: int,
    selection: Selection,
    limit: int = -1,
    in_force: bool = True,
) -> list[Entry]:
    """Newest first. Without `in_force`, withdrawn labels too."""
    where, values = matching(server_id, selection)
    rows = await db.all(
        f"{_ENTRIES} WHERE {where} AND (withdrawn_at IS NULL OR NOT :in_force) "
        "ORDER BY id DESC LIMIT :limit",
        values | {"limit": limit, "in_force": in_force},
    )
    return [Entry(*row) for row in rows]


async def count(db: Connection, server_id: int, selection: Selection) -> int:
    """Of the selected labels that are in force."""
    where, values = matching(server_id, selection)
    sql = f"SELECT count(*) FROM labels WHERE {where} AND withdrawn_at IS NULL"
    return int(await db.value(sql, values))


async def keys(db: Connection, server_id: int, selection: Selection) -> list[str]:
    """Of the selected labels that are in force."""
    where, values = matching(server_id, selection)
    sql = f"SELECT DISTINCT key FROM labels WHERE {where} AND withdrawn_at IS NULL"
    return await db.column(sql, values)


async def _by_keys(
    db: Connection, sql: str, server_id: int, keys: Sequence[str]
) -> AsyncIterator[list[Any]]:
    for piece in sliced(keys, CHUNK_ROWS):
        if rows := await db.all(sql, (server_id, json.dumps(piece, ensure_ascii=False))):
            yield rows


def taught(db: Connection, server_id: int, keys: Sequence[str]) -> AsyncIterator[list[Taught]]:
    """For each of these distinct keys, the one label that teaches, if any does."""
    sql = f"SELECT text, abusive, kind FROM {_WITH_KEYS} AND {_TEACHES}"
    return _by_keys(db, sql, server_id, keys)


async def verdicts(
    db: Connection, server_id: int, keys: Sequence[str]
) -> dict[str, tuple[bool, bool, str | None]]:
    """For those of the keys that have a label: is it abusive, does it teach, and its kind."""
    # With max(), SQLite takes the other columns from the row that holds the maximum.
    sql = f"""SELECT key, abusive, teaches, kind, max(id) FROM {_WITH_KEYS}
        AND reach != 'member' GROUP BY key"""
    pieces = _by_keys(db, sql, server_id, keys)
    return {row[0]: row[1:4] async for rows in pieces for row in rows}


async def given(
    db: Connection, server_id: int, keys: Collection[str] | None = None
) -> AsyncIterator[list[Given]]:
    """The labels in force, oldest first: all of them, or those on a few keys."""
    among = "" if keys is None else "AND key IN (SELECT value FROM json_each(:keys))"
    index = "labels_by_server" if keys is None else "labels_in_force"
    source = f"""(SELECT * FROM labels INDEXED BY {index} WHERE server_id = :server AND id > :after
        AND {_DECIDES("labels")} {among} ORDER BY id LIMIT {CHUNK_ROWS})"""
    columns = "id, key, abusive, threshold, kind, reach, author_id"
    values = {"server": server_id, "after": 0, "keys": json.dumps(list(keys or ()))}
    while rows := sorted(await db.packed(columns, source, values)):
        yield rows
        values["after"] = rows[-1][0]


async def widen(tx: Connection, label_id: int, replaces: int | None) -> None:
    sql = "UPDATE labels SET reach = 'text', replaces = ? WHERE id = ? AND reach != 'text'"
    await tx.run(sql, (replaces, label_id))


async def standing_texts(
    db: Connection, server_id: int
) -> list[tuple[str, bool, int | None, str | None]]:
    """The text, verdict, channel and kind of each label that stands, oldest first."""
    return await db.all(
        "SELECT text, abusive, channel_id, kind FROM labels WHERE id IN "
        f"(SELECT max(id) FROM labels WHERE {_GENERAL} AND {_OF_TEXT} GROUP BY key) "
        "ORDER BY id",
        {"server": server_id},
    )


async def count_narrow(db: Connection, server_id: int) -> int:
    """Of the labels in force that are not about a text for everyone."""
    sql = f"""SELECT count(*) FROM labels
        WHERE {_IN_FORCE} AND (reach IN ('member', 'message') OR NOT {_OF_TEXT})"""
    return int(await db.value(sql, {"server": server_id}))


async def holding(db: Connection, server_id: int, words: str) -> list[Entry]:
    """Some of the labels in force that hold these normalised words."""
    sql = f"{_ENTRIES} WHERE {_IN_FORCE} AND instr(' ' || key || ' ', :words) LIMIT {SAMPLED}"
    return [Entry(*row) for row in await db.all(sql, {"server": server_id, "words": f" {words} "})]


async def withdraw(
    tx: Connection, server_id: int, selection: Selection, by: int | None, now: float
) -> int:
    where, values = matching(server_id, selection)
    return await tx.run(
        "UPDATE labels SET withdrawn_at = :now, withdrawn_by = :by "
        f"WHERE {where} AND withdrawn_at IS NULL",
        values | {"now": now, "by": by},
    )


async def undone(db: Connection, server_id: int, given: Selection) -> dict[int, str]:
    """The id and key of the other labels that the selection's moderator withdrew in its time."""
    if given.import_id:  # an import withdraws nothing
        return {}
    where, values = matching(server_id, given)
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


async def let_teach(tx: Connection, server_id: int) -> int:
    return await tx.run(
        f"UPDATE labels SET teaches = 1 WHERE {_IN_FORCE} AND NOT teaches", {"server": server_id}
    )


async def keyed(db: Connection, table: str, server_id: int) -> AsyncIterator[list[Keyed]]:
    """The server's rows of one of the `KEYED_TABLES`, in pieces. One without text is left out."""
    source = f"""(SELECT id, text, key FROM {table} WHERE server_id = ? AND id > ? AND text != ''
        AND {_OF_TEXT} ORDER BY id LIMIT ?)"""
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

"""Finding and deleting what has been kept long enough."""

from collections.abc import Collection
from typing import NamedTuple

from bayeliff.store.connection import IN_LIST, Connection, listed
from bayeliff.store.records import COUNTED

_OLD_CASES = f"""
    SELECT id FROM cases INDEXED BY cases_unconfirmed
    WHERE verdict IS NOT 'abusive' AND created_at < :undecided
        AND (verdict IS NOT 'fine' OR created_at < :cleared)
    UNION ALL SELECT id FROM cases INDEXED BY cases_confirmed
    WHERE verdict = 'abusive' AND created_at < max(:confirmed, :bystanders)
        AND (created_at < :confirmed OR NOT {COUNTED})"""
_OLD_WITHDRAWN = "SELECT id FROM labels WHERE server_id = ? AND withdrawn_at < ?"
_MAYBE_PRIVATE = """labels INDEXED BY labels_maybe_private
    WHERE NOT abusive AND NOT public AND channel_id IS NOT NULL AND created_at < ?"""
_IN_CHANNEL = f"{_MAYBE_PRIVATE} AND server_id = ? AND channel_id = ?"


class Cutoffs(NamedTuple):
    """What is older than these times goes."""

    undecided: float  # open and dismissed cases
    cleared: float  # Fine cases, withdrawn labels, and Fine labels from private channels
    confirmed: float
    bystanders: float = float("-inf")  # cases that only shared a card with confirmed abuse


async def upgraded_at(db: Connection) -> float | None:
    at: float | None = await db.value("SELECT at FROM retention_start")
    return at


async def delete_old_cases(tx: Connection, cutoffs: Cutoffs, limit: int) -> set[int]:
    """Returns their cards."""
    sql = f"DELETE FROM cases WHERE id IN ({_OLD_CASES} LIMIT :limit) RETURNING card_id"
    return set(await tx.column(sql, cutoffs._asdict() | {"limit": limit}))


async def servers_with_old_withdrawn(db: Connection, before: float) -> list[int]:
    return await db.column(
        "SELECT id FROM servers WHERE EXISTS "
        "(SELECT 1 FROM labels WHERE server_id = servers.id AND withdrawn_at < ?)",
        (before,),
    )


async def delete_old_withdrawn(tx: Connection, server_id: int, before: float, limit: int) -> int:
    sql = f"DELETE FROM labels WHERE id IN ({_OLD_WITHDRAWN} LIMIT ?)"
    return await tx.run(sql, (server_id, before, limit))


async def channels_of_old_fine_labels(db: Connection, before: float) -> list[tuple[int, int]]:
    """Each with its server first."""
    return await db.all(f"SELECT DISTINCT server_id, channel_id FROM {_MAYBE_PRIVATE}", (before,))


async def mark_public(tx: Connection, server_id: int, channel_id: int, before: float) -> None:
    sql = f"UPDATE labels SET public = 1 WHERE id IN (SELECT id FROM {_IN_CHANNEL})"
    await tx.run(sql, (before, server_id, channel_id))


async def old_fine_labels(
    db: Connection, server_id: int, channel_id: int, before: float
) -> dict[int, str]:
    """By id, the keys of a channel's, and of the labels that they overturned on their messages."""
    rows = await db.all(
        f"WITH fine AS MATERIALIZED (SELECT id, key, message_id FROM {_IN_CHANNEL}) "
        "SELECT id, key FROM fine UNION SELECT labels.id, key FROM fine CROSS JOIN labels "
        "USING (key, message_id) WHERE server_id = ?2 AND withdrawn_at IS NULL "
        "AND labels.id < fine.id",
        (before, server_id, channel_id),
    )
    return dict(rows)


async def delete_labels(tx: Connection, label_ids: Collection[int]) -> None:
    await tx.run(f"DELETE FROM labels WHERE id {IN_LIST}", (listed(label_ids),))


async def delete_old_incidents(tx: Connection, message_id: int) -> int:
    return await tx.run("DELETE FROM incidents WHERE message_id < ?", (message_id,))


async def prune(tx: Connection, cards_before: float, members_before: float) -> None:
    """Cards without cases, once Discord has been told; and what members have apart from cases."""
    await tx.run(
        "DELETE FROM cards WHERE server_id IN (SELECT id FROM servers) AND created_at < ? "
        "AND NOT EXISTS (SELECT 1 FROM cases WHERE card_id = cards.id) AND shown = revision",
        (cards_before,),
    )
    for rows in ("closed_distress WHERE", "actions WHERE case_id IS NULL AND"):
        await tx.run(f"DELETE FROM {rows} created_at < ?", (members_before,))

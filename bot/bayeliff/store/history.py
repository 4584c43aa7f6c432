"""What moderators did, newest first: labels, withdrawals, dismissals and changes of phrases."""

from typing import Literal, NamedTuple

from bayeliff.store.connection import Connection
from bayeliff.store.phrases import Change


class Act(NamedTuple):
    """One label, or what one command did to `size` things. `first` is their lowest id."""

    at: float
    what: Literal["label", "withdrawal", "dismissal", "reopening", "phrases"]
    moderator_id: int | None
    size: int
    first: int


_RULINGS = """rulings JOIN cards ON cards.id = card_id
    WHERE server_id = :server AND label_id IS NULL"""
# Dismissing a whole queue takes many transactions, so dismissals are listed by the minute.
_ACTS = f"""
    WITH acts (at, what, moderator, count, first) AS (
        SELECT created_at, 'label', moderator_id, 1, id FROM labels WHERE server_id = :server
        UNION ALL
        SELECT withdrawn_at, 'withdrawal', withdrawn_by, count(*), min(id) FROM labels
        WHERE server_id = :server AND withdrawn_at IS NOT NULL GROUP BY withdrawn_at, withdrawn_by
        UNION ALL
        SELECT min(rulings.created_at), 'dismissal', moderator_id, count(*), min(card_id)
        FROM {_RULINGS} AND verdict = 'dismissed'
        GROUP BY CAST(rulings.created_at / 60 AS INTEGER), moderator_id
        UNION ALL
        SELECT withdrawn_at, 'reopening', withdrawn_by, count(*), min(card_id)
        FROM {_RULINGS} AND withdrawn_at IS NOT NULL GROUP BY withdrawn_at, withdrawn_by
        UNION ALL
        SELECT created_at, 'phrases', moderator_id, count(*), min(id) FROM phrase_log
        WHERE server_id = :server GROUP BY coalesce(-import_id, id)
    )
    SELECT {{}} FROM acts WHERE at <= :until AND (:id IS NULL OR moderator IN (:id, :alias))
"""


async def phrase_change(db: Connection, act: Act) -> Change:
    """Of an import, its first."""
    sql = f"SELECT {', '.join(Change._fields)} FROM phrase_log WHERE id = ?"
    (row,) = await db.all(sql, (act.first,))
    return Change(*row)


class History(NamedTuple):
    """One moderator's acts, or everyone's. Ending at `until` keeps new acts from shifting pages."""

    server: int
    until: float
    id: int | None
    alias: int | None

    async def sizes(self, db: Connection) -> tuple[int, int]:
        """How many labels there are, and how many other acts."""
        sql = _ACTS.format("count(*), count(*) FILTER (WHERE what != 'label')")
        ((acts, others),) = await db.all(sql, self._asdict())
        return acts - others, others

    async def page(self, db: Connection, limit: int, offset: int) -> list[Act]:
        rows = await db.all(
            _ACTS.format("*") + "ORDER BY at DESC, what DESC, first DESC LIMIT :limit OFFSET :skip",
            self._asdict() | {"limit": limit, "skip": offset},
        )
        return [Act(*row) for row in rows]

"""Cards: what the review channel shows, or is still to show."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from bayeliff.store.cases import IN_LIST, Case, listed
from bayeliff.store.connection import Connection, Parameters

Source = Literal["flag", "flood", "crowd", "copies", "distress", "report", "near", "random"]
Kind = Source
State = Literal["open", "abusive", "fine", "dismissed", "expired"]


class Card(NamedTuple):
    id: int
    server_id: int
    source: Source
    created_at: float
    last_at: float
    score: float
    automatic: bool
    state: State
    decided_by: int | None
    decided_at: float | None
    channel_id: int | None
    message_id: int | None
    pinged_at: float | None
    revision: int


_OPEN = "server_id = ? AND state = 'open'"
_STALE = "server_id = ? AND shown < revision"
_NEWEST_ON_OPEN_CARD = """
    SELECT * FROM (
        SELECT card_id FROM cases CROSS JOIN cards ON cards.id = card_id
        WHERE cases.server_id = :server_id AND {} AND cases.created_at >= :since
            AND state = 'open' AND source IN ('flag', 'flood')
        ORDER BY cases.created_at DESC LIMIT 1)
"""
# A webhook has one id for all the names that it posts under.
_REPEATED = (
    f"{_NEWEST_ON_OPEN_CARD.format('key = :key')} UNION ALL "
    f"{_NEWEST_ON_OPEN_CARD.format('author_id = :author_id AND author_name = :author_name')}"
)


async def _select(db: Connection, condition: str, parameters: Parameters) -> list[Card]:
    sql = f"SELECT {', '.join(Card._fields)} FROM cards WHERE {condition}"
    return [Card(*row) for row in await db.all(sql, parameters)]


async def _first(db: Connection, condition: str, parameters: Parameters) -> Card | None:
    return next(iter(await _select(db, f"{condition} LIMIT 1", parameters)), None)


async def get(db: Connection, server_id: int, card_id: int) -> Card | None:
    return await _first(db, "id = ? AND server_id = ?", (card_id, server_id))


async def add(tx: Connection, server_id: int, source: Source, now: float) -> int:
    sql = "INSERT INTO cards (server_id, source, created_at, last_at) VALUES (?, ?, ?, ?)"
    return int(await tx.value(f"{sql} RETURNING id", (server_id, source, now, now)))


async def note_case(tx: Connection, case: Case, *, automatic: bool) -> None:
    await tx.run(
        "UPDATE cards SET last_at = ?, score = max(score, ?), automatic = automatic OR ?, "
        "revision = revision + 1 WHERE id = ?",
        (case.created_at, case.score, automatic, case.card_id),
    )


async def touch(tx: Connection, card_ids: Collection[int]) -> None:
    """Have these cards drawn again."""
    sql = f"UPDATE cards SET revision = revision + 1 WHERE id {IN_LIST}"
    await tx.run(sql, (listed(card_ids),))


async def repeated_by(db: Connection, case: Case, since: float) -> int | None:
    """The open card that has lately had this text, or else this author."""
    card_id: int | None = await db.value(_REPEATED, case._asdict() | {"since": since})
    return card_id


async def count_since(db: Connection, server_id: int, source: Source, since: float) -> int:
    sql = "SELECT count(*) FROM cards WHERE server_id = ? AND created_at >= ? AND source = ?"
    return int(await db.value(sql, (server_id, since, source)))


async def latest_flood(db: Connection, server_id: int) -> Card | None:
    return await _first(db, "server_id = ? AND source = 'flood' ORDER BY id DESC", (server_id,))


async def grew_by(db: Connection, card_id: int, cases: int, since: float) -> bool:
    """Whether the card has gained that many cases since then."""
    sql = "SELECT created_at >= ? FROM cases WHERE card_id = ? ORDER BY id DESC LIMIT 1 OFFSET ?"
    return bool(await db.value(sql, (since, card_id, cases - 1)))


async def next_stale(db: Connection, server_id: int) -> Card | None:
    """The oldest card that is not posted, or else the newest that is out of date."""
    unposted = await _first(db, f"{_STALE} AND message_id IS NULL ORDER BY id", (server_id,))
    return unposted or await _first(db, f"{_STALE} ORDER BY message_id DESC", (server_id,))


async def count_unposted(db: Connection, server_id: int) -> int:
    sql = f"SELECT count(*) FROM cards WHERE {_STALE} AND message_id IS NULL"
    return int(await db.value(sql, (server_id,)))


async def servers_with_work(db: Connection) -> list[int]:
    """Servers that have something to post, to do automatically or to erase."""
    rows = await db.all(
        "SELECT server_id FROM cards WHERE shown < revision UNION SELECT server_id FROM notices "
        "UNION SELECT server_id FROM cases WHERE erasing UNION SELECT server_id FROM actions "
        "CROSS JOIN cases ON id = case_id WHERE problem IS NULL"
    )
    return [server_id for (server_id,) in rows]


async def mark_shown(tx: Connection, card: Card) -> bool:
    """Record where the card is and what it shows. Returns whether it has changed again."""
    return bool(
        await tx.value(
            "UPDATE cards SET shown = :revision, channel_id = :channel_id, "
            "message_id = :message_id, pinged_at = :pinged_at WHERE id = :id "
            "RETURNING shown < revision",
            card._asdict(),
        )
    )


async def last_ping(db: Connection, server_id: int) -> float:
    sql = "SELECT max(pinged_at) FROM cards WHERE server_id = ? AND pinged_at IS NOT NULL"
    return float(await db.value(sql, (server_id,)) or 0)


async def open_totals(db: Connection, server_id: int) -> tuple[int, int]:
    """How many cards are open, and the newest one's id."""
    sql = f"SELECT count(*), coalesce(max(id), 0) FROM cards INDEXED BY cards_open WHERE {_OPEN}"
    ((count, newest),) = await db.all(sql, (server_id,))
    return count, newest


async def worst_open(
    db: Connection, server_id: int, up_to_id: int, limit: int, offset: int = 0
) -> list[Card]:
    condition = f"{_OPEN} AND +id <= ? ORDER BY score DESC, id LIMIT ? OFFSET ?"
    return await _select(db, condition, (server_id, up_to_id, limit, offset))


async def open_among(db: Connection, server_id: int, card_ids: Collection[int]) -> list[int]:
    sql = f"SELECT id FROM cards NOT INDEXED WHERE {_OPEN} AND id {IN_LIST}"
    return [card_id for (card_id,) in await db.all(sql, (server_id, listed(card_ids)))]


async def expire_empty(tx: Connection, card_ids: Collection[int]) -> None:
    await tx.run(
        f"UPDATE cards SET state = 'expired' WHERE id {IN_LIST} AND state = 'open' "
        "AND NOT EXISTS (SELECT 1 FROM cases WHERE card_id = cards.id)",
        (listed(card_ids),),
    )


async def prune(tx: Connection, before: float) -> None:
    """Delete old cards that have no cases left, once Discord has been told."""
    await tx.run(
        "DELETE FROM cards WHERE server_id IN (SELECT id FROM servers) AND created_at < ? "
        "AND NOT EXISTS (SELECT 1 FROM cases WHERE card_id = cards.id) AND shown = revision",
        (before,),
    )

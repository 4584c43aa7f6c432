"""Finding the card that a case belongs on, and moving cases between cards."""

from collections.abc import Collection

from bayeliff.store import cards
from bayeliff.store.cards import Card, Source
from bayeliff.store.cases import IN_LIST, Case, listed
from bayeliff.store.connection import Connection

SAME_CROWD = "crowd = :crowd"
SAME_TEXT = "key = :key"
# A webhook has one id for all the names that it posts under.
SAME_AUTHOR = "author_id = :author_id AND author_name = :author_name"

# A card on which part is decided keeps its cases, since its rulings cannot move with them.
_UNTOUCHED = """state = 'open'
    AND NOT EXISTS (SELECT 1 FROM rulings WHERE card_id = cards.id AND withdrawn_at IS NULL)"""


async def open_card_with(
    db: Connection, likeness: str, case: Case, sources: Collection[Source], since: float
) -> int | None:
    """The open card that has most lately had a case like this one."""
    card_id: int | None = await db.value(
        f"""SELECT card_id FROM cases CROSS JOIN cards ON cards.id = card_id
        WHERE cases.server_id = :server_id AND {likeness} AND cases.created_at >= :since
            AND state = 'open' AND source IN ({", ".join(map(repr, sources))})
            AND (cards.kind IS 'distress') = (:kind IS 'distress')
        ORDER BY cases.created_at DESC LIMIT 1""",
        case._asdict() | {"since": since},
    )
    return card_id


async def crowd_was_cleared(db: Connection, case: Case, since: float) -> bool:
    """Whether moderators have dismissed this crowd's latest case, or found it fine."""
    verdict = await db.value(
        "SELECT verdict FROM cases WHERE server_id = ? AND crowd = ? AND created_at >= ? "
        "ORDER BY created_at DESC, id DESC LIMIT 1",
        (case.server_id, case.crowd, since),
    )
    return verdict in ("fine", "dismissed")


async def latest_flood(db: Connection, server_id: int) -> Card | None:
    return await cards.first(
        db, "server_id = ? AND source = 'flood' ORDER BY id DESC", (server_id,)
    )


async def latest_distress(db: Connection, server_id: int, since: float) -> Card | None:
    recent = "server_id = ? AND created_at >= ? AND source = 'distress' AND kind = 'distress'"
    return await cards.first(
        db, f"{recent} AND +state = 'open' ORDER BY id DESC", (server_id, since)
    )


async def grew_by(db: Connection, card_id: int, cases: int, since: float) -> bool:
    """Whether the card has gained that many cases since then."""
    sql = "SELECT created_at >= ? FROM cases WHERE card_id = ? ORDER BY id DESC LIMIT 1 OFFSET ?"
    return bool(await db.value(sql, (since, card_id, cases - 1)))


async def forerunners(
    db: Connection, server_id: int, since: float, newcomers_since: float, newcomer: float
) -> list[int]:
    """The open cards flagged since then, or a while before for a member who had just joined."""
    rows = await db.all(
        "SELECT id FROM cards WHERE server_id = ?1 AND source = 'flag' AND +state = 'open' "
        "AND created_at >= ?3 AND kind IS NOT 'distress' AND (last_at >= ?2 OR EXISTS "
        "(SELECT 1 FROM cases WHERE card_id = cards.id AND joined_at > cases.created_at - ?4))",
        (server_id, since, newcomers_since, newcomer),
    )
    return [card_id for (card_id,) in rows]


async def join_crowd(tx: Connection, case_id: int, crowd: int) -> None:
    await tx.run("UPDATE cases SET crowd = ? WHERE id = ?", (crowd, case_id))


async def merge(tx: Connection, card_ids: Collection[int], into: int) -> None:
    """Move every case of these cards onto another, and leave them pointing to it."""
    merged = await tx.all(
        "UPDATE cards SET state = 'merged', moved_to = ?, revision = revision + 1 "
        f"WHERE id {IN_LIST} AND id != ?1 AND {_UNTOUCHED} RETURNING id",
        (into, listed(card_ids)),
    )
    emptied = listed(card_id for (card_id,) in merged)
    await tx.run(f"UPDATE cases SET card_id = ? WHERE card_id {IN_LIST}", (into, emptied))
    await cards.recount(tx, into)


async def move(tx: Connection, case: Case, into: int, trait: int) -> None:
    """Take one case off its decided card, undecided and with a further trait."""
    await tx.run(
        "UPDATE cases SET card_id = ?, verdict = NULL, traits = traits | ? WHERE id = ?",
        (into, trait, case.id),
    )
    await tx.run(
        "UPDATE cards SET revision = revision + 1, "
        "moved_to = iif(EXISTS (SELECT 1 FROM cases WHERE card_id = cards.id), NULL, ?) "
        "WHERE id = ?",
        (into, case.card_id),
    )
    await cards.recount(tx, into)

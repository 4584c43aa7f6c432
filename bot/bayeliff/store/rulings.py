"""Moderators' rulings, from which the verdicts of cases and the states of cards are derived."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from bayeliff.store.cases import IN_LIST, listed
from bayeliff.store.connection import Connection

Verdict = Literal["abusive", "fine", "dismissed"]


class Ruling(NamedTuple):
    card_id: int
    verdict: Verdict
    moderator_id: int | None
    created_at: float
    label_id: int | None = None
    case_id: int | None = None  # limits it to the cases with that case's text


_WITHDRAWN = "label_id IN (SELECT id FROM labels WHERE server_id = ? AND withdrawn_at IS NOT NULL)"
_SETTLE_CASES = f"""
    UPDATE cases SET verdict = (
        SELECT rulings.verdict FROM rulings LEFT JOIN cases AS named ON named.id = case_id
        WHERE rulings.card_id = cases.card_id AND (case_id IS NULL OR named.key = cases.key)
        ORDER BY rulings.id DESC LIMIT 1)
    WHERE card_id {IN_LIST}
"""
# A card is open until each case has a verdict. Then min() lets 'abusive' outweigh the others.
_SETTLE_CARDS = f"""
    UPDATE cards SET
        state = (SELECT iif(count(verdict) < count(*), 'open', min(verdict))
                 FROM cases WHERE card_id = cards.id),
        (decided_by, decided_at) = (SELECT moderator_id, created_at FROM rulings
                                    WHERE card_id = cards.id ORDER BY id DESC LIMIT 1),
        revision = revision + 1
    WHERE id {IN_LIST} AND EXISTS (SELECT 1 FROM cases WHERE card_id = cards.id)
"""


async def add(tx: Connection, rulings: Sequence[Ruling]) -> None:
    """Those on one card make one turn, which Undo takes back whole."""
    await tx.run_many(
        "INSERT INTO rulings (card_id, verdict, moderator_id, created_at, label_id, case_id, turn) "
        "SELECT ?1, ?2, ?3, ?4, ?5, ?6, revision FROM cards WHERE id = ?1 "
        "AND NOT EXISTS (SELECT 1 FROM rulings WHERE card_id = ?1 AND label_id = ?5)",
        rulings,
    )
    await settle(tx, {ruling.card_id for ruling in rulings})


async def drop_last_turn(tx: Connection, card_id: int) -> list[int]:
    """Returns the labels that came with it."""
    rows = await tx.all(
        "DELETE FROM rulings WHERE card_id = ?1 "
        "AND turn = (SELECT max(turn) FROM rulings WHERE card_id = ?1) RETURNING label_id",
        (card_id,),
    )
    await settle(tx, [card_id])
    return [label_id for (label_id,) in rows if label_id]


async def drop_withdrawn(tx: Connection, server_id: int) -> None:
    """A ruling falls with its label, and its card goes back to what it was before."""
    rows = await tx.all(f"DELETE FROM rulings WHERE {_WITHDRAWN} RETURNING card_id", (server_id,))
    await settle(tx, {card_id for (card_id,) in rows})


async def outlive_withdrawn(tx: Connection, server_id: int) -> None:
    """Let rulings stand without their labels."""
    await tx.run(f"UPDATE rulings SET label_id = NULL WHERE {_WITHDRAWN}", (server_id,))


async def settle(tx: Connection, card_ids: Collection[int]) -> None:
    for sql in (_SETTLE_CASES, _SETTLE_CARDS):
        await tx.run(sql, (listed(card_ids),))

"""Moderators' rulings, from which the verdicts of cases and the states of cards are derived."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from bayeliff.store.cards import URGENCY
from bayeliff.store.connection import IN_LIST, Connection, Parameters, listed
from bayeliff.store.labels import Selection, matching

Verdict = Literal["abusive", "fine", "dismissed", "banter"]


class Ruling(NamedTuple):
    card_id: int
    verdict: Verdict
    moderator_id: int | None
    created_at: float
    label_id: int | None = None
    case_id: int | None = None  # limits it to the cases with that case's text


_OF_WITHDRAWN_LABEL = """withdrawn_at IS NULL
    AND label_id IN (SELECT id FROM labels WHERE server_id = ? AND withdrawn_at IS NOT NULL)"""
# A ruling on one text outweighs those on its whole card, which does not show decided texts.
_SETTLE_CASES = f"""
    UPDATE cases SET verdict = (
        SELECT rulings.verdict FROM rulings LEFT JOIN cases AS named ON named.id = case_id
        WHERE rulings.card_id = cases.card_id AND withdrawn_at IS NULL
            AND (case_id IS NULL OR named.key = cases.key)
        ORDER BY case_id IS NULL, rulings.id DESC LIMIT 1)
    WHERE card_id {IN_LIST}
"""
# A card is open until each case has a verdict. Then min() lets 'abusive' outweigh the others.
_SETTLE_CARDS = f"""
    UPDATE cards SET
        state = (SELECT iif(count(verdict) < count(*), 'open', min(verdict))
                 FROM cases WHERE card_id = cards.id),
        (decided_by, decided_at) = (
            SELECT moderator_id, created_at FROM rulings
            WHERE card_id = cards.id AND withdrawn_at IS NULL ORDER BY id DESC LIMIT 1),
        revision = revision + 1
    WHERE id {IN_LIST} AND EXISTS (SELECT 1 FROM cases WHERE card_id = cards.id)
"""

# For a rollback. A ruling that has a label follows that label instead, and an import makes none.
_UNLABELLED = """label_id IS NULL AND :import_id IS NULL
    AND EXISTS (SELECT 1 FROM cases WHERE card_id = rulings.card_id AND +server_id = :server)"""
_BY = "(:moderator_id IS NULL OR coalesce({}, 0) IN (:moderator_id, :alias))".format
_GIVEN = f"{_BY('moderator_id')} AND created_at BETWEEN :since AND :until"
_TO_WITHDRAW = f"withdrawn_at IS NULL AND {_GIVEN} AND {_UNLABELLED}"
_TO_RESTORE = f"""{_BY("withdrawn_by")} AND withdrawn_at BETWEEN :since AND :until
    AND NOT ({_GIVEN}) AND {_UNLABELLED}"""
_RESTORE = "withdrawn_at = NULL, withdrawn_by = NULL"


async def add(tx: Connection, rulings: Sequence[Ruling]) -> None:
    """Those on one card share a `turn`, which Undo takes back whole."""
    await tx.run_many(
        "INSERT INTO rulings (card_id, verdict, moderator_id, created_at, label_id, case_id, turn) "
        "SELECT ?1, ?2, ?3, ?4, ?5, ?6, revision FROM cards WHERE id = ?1 AND NOT EXISTS "
        "(SELECT 1 FROM rulings WHERE card_id = ?1 AND label_id = ?5 AND withdrawn_at IS NULL)",
        rulings,
    )
    await settle(tx, {ruling.card_id for ruling in rulings})


async def dismiss(
    tx: Connection, server_id: int, card_ids: Collection[int], by: int, now: float, *, own_too: bool
) -> int:
    """Dismiss those that are open, but for any that warn of distress. Returns how many."""
    dismissed = await tx.column(
        f"""INSERT INTO rulings (card_id, turn, verdict, moderator_id, created_at)
        SELECT id, revision, 'dismissed', ?2, ?3 FROM cards
        WHERE +server_id = ?1 AND +state = 'open' AND urgency < {URGENCY["distress"]}
            AND (?4 OR id NOT IN
                (SELECT card_id FROM cases WHERE server_id = ?1 AND author_id = ?2))
            AND id {IN_LIST}
        RETURNING card_id""",
        (server_id, by, now, own_too, listed(card_ids)),
    )
    await settle(tx, dismissed)
    # A card that was never posted no longer needs to be.
    unposted = f"id {IN_LIST} AND message_id IS NULL AND NOT automatic"
    await tx.run(f"UPDATE cards SET shown = revision WHERE {unposted}", (listed(dismissed),))
    return len(dismissed)


async def withdraw_last_turn(tx: Connection, card_id: int, by: int | None, now: float) -> list[int]:
    """Returns the labels that came with it."""
    standing = "card_id = ?1 AND withdrawn_at IS NULL"
    rows = await tx.all(
        f"UPDATE rulings SET withdrawn_at = ?2, withdrawn_by = ?3 WHERE {standing} "
        f"AND turn = (SELECT max(turn) FROM rulings WHERE {standing}) RETURNING label_id",
        (card_id, now, by),
    )
    await settle(tx, [card_id])
    return [label_id for (label_id,) in rows if label_id]


async def drop_withdrawn(tx: Connection, server_id: int) -> None:
    """A ruling falls with its label, and its card goes back to what it was before."""
    with_label = (
        "(withdrawn_at, withdrawn_by) = "
        "(SELECT withdrawn_at, withdrawn_by FROM labels WHERE id = label_id)"
    )
    await _change(tx, with_label, _OF_WITHDRAWN_LABEL, (server_id,))


async def unlink_withdrawn(tx: Connection, server_id: int) -> None:
    """Let rulings stand without their labels."""
    await tx.run(f"UPDATE rulings SET label_id = NULL WHERE {_OF_WITHDRAWN_LABEL}", (server_id,))


async def restore_for(tx: Connection, label_ids: Collection[int]) -> None:
    """These labels stand again, and so do the rulings that fell with them."""
    await _change(tx, _RESTORE, f"label_id {IN_LIST}", (listed(label_ids),))


async def count_changes(db: Connection, server_id: int, scope: Selection) -> int:
    """How many rulings `roll_back` would change."""
    sql = f"SELECT count(*) FROM rulings WHERE ({_TO_WITHDRAW}) OR ({_TO_RESTORE})"
    return int(await db.value(sql, scope._asdict() | matching(server_id, scope)[1]))


async def roll_back(tx: Connection, server_id: int, scope: Selection, by: int, now: float) -> int:
    """Withdraw a moderator's dismissals, and restore the ones they undid. Returns how many."""
    values = scope._asdict() | matching(server_id, scope)[1] | {"now": now, "by": by}
    restored = await _change(tx, _RESTORE, _TO_RESTORE, values)
    withdraw = "withdrawn_at = :now, withdrawn_by = :by"
    return restored + await _change(tx, withdraw, _TO_WITHDRAW, values)


async def labels_for_one_member(db: Connection, card_id: int) -> list[int]:
    """The card's Fine labels that clear a text for its author only."""
    return await db.column(
        "SELECT label_id FROM rulings JOIN labels ON labels.id = label_id "
        "WHERE card_id = ? AND rulings.withdrawn_at IS NULL AND reach = 'member'",
        (card_id,),
    )


async def label_concerns(db: Connection, label_id: int, member_id: int) -> bool:
    """Whether the label decides a card that holds one of the member's messages."""
    return bool(
        await db.value(
            "SELECT 1 FROM rulings JOIN cases USING (card_id) "
            "WHERE label_id = ? AND withdrawn_at IS NULL AND author_id = ? LIMIT 1",
            (label_id, member_id),
        )
    )


async def _change(tx: Connection, change: str, condition: str, parameters: Parameters) -> int:
    sql = f"UPDATE rulings SET {change} WHERE {condition} RETURNING card_id"
    card_ids = await tx.column(sql, parameters)
    await settle(tx, set(card_ids))
    return len(card_ids)


async def settle(tx: Connection, card_ids: Collection[int]) -> None:
    """Derive these cards' states, and their cases' verdicts, from the rulings."""
    for sql in (_SETTLE_CASES, _SETTLE_CARDS):
        await tx.run(sql, (listed(card_ids),))

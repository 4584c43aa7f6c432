"""Everything that the cases and cards hold about one member: reading it, and erasing it."""

from collections.abc import Sequence
from typing import Any

from bayeliff.store import cases
from bayeliff.store.cases import IN_LIST, Case, listed
from bayeliff.store.connection import Connection

_IN_SERVER = "IN (SELECT id FROM cases WHERE server_id = ?1)"
_UTC = "datetime({}, 'unixepoch') || 'Z'"

# Each query takes the server and the member, and gives JSON objects.
_EXPORTS = {
    "cases": f"""
        SELECT json_object('text', text, 'name', author_name, 'channel_id', channel_id || '',
            'message_id', message_id || '', 'top_role_id', top_role_id || '',
            'stored_at', {_UTC.format("created_at")}, 'score', score,
            'verdict', coalesce(verdict, 'open'), 'actions', json((
                SELECT json_group_array(kind) FROM actions WHERE case_id = id AND problem = '')))
        FROM cases WHERE server_id = ?1 AND author_id = ?2 ORDER BY id""",
    "labels_on_your_messages": f"""
        SELECT json_object('text', text, 'verdict', iif(abusive, 'abusive', 'fine'),
            'channel_id', channel_id || '', 'message_id', message_id || '',
            'stored_at', {_UTC.format("created_at")}, 'withdrawn_at', {_UTC.format("withdrawn_at")})
        FROM labels WHERE server_id = ?1 AND author_id = ?2 ORDER BY id""",
    "your_messages_that_a_case_replied_to": """
        SELECT json_object('text', reply_text, 'channel_id', channel_id || '')
        FROM cases WHERE server_id = ?1 AND reply_author_id = ?2 ORDER BY id""",
    "reports_you_made": """
        SELECT json_object('channel_id', channel_id || '', 'message_id', message_id || '')
        FROM reports JOIN cases ON id = case_id WHERE server_id = ?1 AND reporter_id = ?2""",
    "labels_you_gave_or_withdrew": f"""
        SELECT json_object('label', id, 'stored_at', {_UTC.format("created_at")})
        FROM labels WHERE server_id = ?1 AND ?2 IN (moderator_id, withdrawn_by) ORDER BY id""",
    "cards_you_decided": f"""
        SELECT json_object('card', card_id, 'verdict', verdict,
            'decided_at', {_UTC.format("rulings.created_at")})
        FROM rulings JOIN cards ON cards.id = card_id WHERE server_id = ?1 AND moderator_id = ?2""",
    "actions_you_took": """
        SELECT json_object('card', card_id, 'action', actions.kind)
        FROM actions JOIN cases ON id = case_id WHERE server_id = ?1 AND moderator_id = ?2""",
}

# Each statement takes the server and the member, and gives the cards that named the member.
_CARD_OF_CASE = "(SELECT card_id FROM cases WHERE id = case_id)"
_MENTIONS = (
    (
        "UPDATE cases SET reply_author_id = NULL, reply_text = NULL "
        "WHERE server_id = ?1 AND reply_author_id = ?2 RETURNING card_id"
    ),
    (
        f"DELETE FROM reports WHERE reporter_id = ?2 AND +case_id {_IN_SERVER} "
        f"RETURNING {_CARD_OF_CASE}"
    ),
    (
        f"UPDATE actions SET moderator_id = NULL WHERE moderator_id = ?2 AND +case_id {_IN_SERVER} "
        f"RETURNING {_CARD_OF_CASE}"
    ),
    (
        "UPDATE rulings SET moderator_id = NULL WHERE moderator_id = ?2 "
        "AND +card_id IN (SELECT id FROM cards WHERE server_id = ?1) RETURNING card_id"
    ),
    "UPDATE cards SET decided_by = NULL WHERE server_id = ?1 AND decided_by = ?2 RETURNING id",
)

_MARKED = "cases AS marked INDEXED BY cases_erasing"
_MARKED_IDS = f"SELECT id FROM {_MARKED} WHERE erasing AND server_id = ?1"
_HEIR = """FROM cases WHERE server_id = ?1 AND key = labels.key AND NOT erasing
    AND verdict = iif(labels.abusive, 'abusive', 'fine')
    AND +card_id IN (SELECT card_id FROM rulings WHERE label_id = labels.id)"""
_HAND_OVERS = (
    f"""UPDATE labels SET (text, author_id, channel_id, message_id) =
            (SELECT text, author_id, channel_id, message_id {_HEIR} LIMIT 1)
        WHERE id IN (SELECT label_id FROM {_MARKED} CROSS JOIN rulings USING (card_id)
                     JOIN labels AS given ON given.id = label_id
                     WHERE erasing AND marked.server_id = ?1 AND given.author_id = marked.author_id)
            AND EXISTS (SELECT 1 {_HEIR})""",
    f"""UPDATE rulings SET case_id = coalesce((
            SELECT heir.id FROM cases AS named JOIN cases AS heir USING (card_id, key)
            WHERE named.id = case_id AND NOT heir.erasing), case_id)
        WHERE case_id IN ({_MARKED_IDS})""",
)


async def export(db: Connection, server_id: int, member_id: int) -> dict[str, list[Any]]:
    """Each kind of record, as a list of JSON texts."""
    return {
        name: [record for (record,) in await db.all(sql, (server_id, member_id))]
        for name, sql in _EXPORTS.items()
    }


async def forget_mentions(tx: Connection, server_id: int, member_id: int) -> set[int]:
    """Remove the member from other people's cases. Returns the cards that changed."""
    return {card for sql in _MENTIONS for (card,) in await tx.all(sql, (server_id, member_id))}


async def mark_for_erasure(tx: Connection, server_id: int, member_id: int) -> list[int]:
    """Returns the card of each case."""
    sql = "UPDATE cases SET erasing = 1 WHERE server_id = ? AND author_id = ? RETURNING card_id"
    return [card_id for (card_id,) in await tx.all(sql, (server_id, member_id))]


async def hand_over(tx: Connection, server_id: int) -> None:
    """Move labels and rulings from marked cases to others of the same text on the same card.

    One raider's erasure must not undo a verdict on what sixty of them wrote.
    """
    for sql in _HAND_OVERS:
        await tx.run(sql, (server_id,))


async def erasable(db: Connection, server_id: int) -> list[Case]:
    """The marked cases whose cards have closed."""
    closed = "(SELECT state FROM cards WHERE cards.id = card_id) != 'open'"
    return await cases.select(db, f"id IN ({_MARKED_IDS}) AND {closed}", (server_id,))


async def labels_on(db: Connection, server_id: int, of: Sequence[Case]) -> list[int]:
    rows = await db.all(
        f"SELECT id FROM labels WHERE server_id = ? AND message_id {IN_LIST} "
        f"AND author_id {IN_LIST}",
        (server_id, listed(await cases.message_ids(db, of)), listed(case.author_id for case in of)),
    )
    return [label_id for (label_id,) in rows]


async def delete_cases(tx: Connection, of: Sequence[Case]) -> None:
    await tx.run(f"DELETE FROM cases WHERE id {IN_LIST}", (listed(case.id for case in of),))

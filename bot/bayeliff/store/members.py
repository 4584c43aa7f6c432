"""Everything that is kept about one member: reading it, and taking their id off others' records."""

from typing import Any

from bayeliff.store import labels, phrases
from bayeliff.store.connection import Connection

_IN_SERVER = "IN (SELECT id FROM cases WHERE server_id = ?1)"
_UTC = "datetime({}, 'unixepoch') || 'Z'"

# Each query takes the server and the member, and gives JSON objects.
_EXPORTS = {
    "cases": f"""
        SELECT json_object('text', text, 'name', author_name, 'channel_id', channel_id || '',
            'message_id', message_id || '', 'top_role_id', top_role_id || '',
            'stored_at', {_UTC.format("created_at")}, 'score', score, 'kind', kind,
            'joined_at', {_UTC.format("joined_at")}, 'attachments', json(attachments),
            'to_be_erased_at', {_UTC.format("erase_at")},
            'verdict', coalesce(verdict, 'open'), 'actions', json((
                SELECT json_group_array(actions.kind) FROM actions
                WHERE case_id = id AND problem = '')))
        FROM cases WHERE server_id = ?1 AND author_id = ?2 ORDER BY id""",
    "labels_on_your_messages": f"""
        SELECT json_object('text', text, 'verdict', iif(abusive, 'abusive', 'fine'), 'kind', kind,
            'channel_id', channel_id || '', 'message_id', message_id || '',
            'stored_at', {_UTC.format("created_at")}, 'withdrawn_at', {_UTC.format("withdrawn_at")})
        FROM labels WHERE server_id = ?1 AND author_id = ?2 ORDER BY id""",
    "your_messages_that_a_case_replied_to": """
        SELECT json_object('text', reply_text, 'channel_id', channel_id || '')
        FROM cases WHERE server_id = ?1 AND reply_author_id = ?2 ORDER BY id""",
    "reports_you_made": """
        SELECT json_object('channel_id', channel_id || '', 'message_id', message_id || '',
            'reason', reports.reason)
        FROM reports JOIN cases ON id = case_id WHERE server_id = ?1 AND reporter_id = ?2""",
    "labels_you_gave_or_withdrew": f"""
        SELECT json_object('label', id, 'stored_at', {_UTC.format("created_at")})
        FROM labels WHERE server_id = ?1 AND ?2 IN (moderator_id, withdrawn_by) ORDER BY id""",
    "cards_you_decided": f"""
        SELECT json_object('card', card_id, 'verdict', verdict,
            'decided_at', {_UTC.format("rulings.created_at")})
        FROM rulings JOIN cards ON cards.id = card_id
        WHERE server_id = ?1 AND ?2 IN (moderator_id, withdrawn_by)""",
    "phrases_you_changed": f"""
        SELECT json_object('phrase', text, 'changed_at', {_UTC.format("created_at")})
        FROM phrase_log WHERE server_id = ?1 AND ?2 IN (moderator_id, withdrawn_by) ORDER BY id""",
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
    "UPDATE cards SET decided_by = NULL WHERE server_id = ?1 AND decided_by = ?2 RETURNING id",
)

# An export holds no ids, so a label that comes back from one is known only by its text.
_LINK_IMPORTED = """
    UPDATE labels SET (author_id, channel_id, message_id) = (author, channel, message)
    FROM (SELECT text AS written, min(id) AS first, author_id AS author, channel_id AS channel,
              message_id AS message
          FROM labels WHERE server_id = ?1 AND author_id = coalesce(?2, author_id) GROUP BY text)
    WHERE server_id = ?1 AND import_id IS NOT NULL AND author_id IS NULL
        AND text = written AND id > first"""


async def export(db: Connection, server_id: int, member_id: int) -> dict[str, list[Any]]:
    """Each kind of record, as a list of JSON texts."""
    return {
        name: [record for (record,) in await db.all(sql, (server_id, member_id))]
        for name, sql in _EXPORTS.items()
    }


async def link_imported(tx: Connection, server_id: int, author_id: int | None = None) -> None:
    """Give imported copies their author back. Do this before the originals are deleted."""
    await tx.run(_LINK_IMPORTED, (server_id, author_id))


async def forget_mentions(tx: Connection, server_id: int, member_id: int) -> set[int]:
    """Remove the member from other people's cases. Returns the cards that changed."""
    return {card for sql in _MENTIONS for (card,) in await tx.all(sql, (server_id, member_id))}


async def forget_moderator(tx: Connection, server_id: int, member_id: int) -> bool:
    """Put an alias on the acts that a rollback reverses. Returns whether there were any."""
    before = await tx.value("SELECT total_changes()")
    await labels.forget_moderator(tx, server_id, member_id)
    await phrases.forget_moderator(tx, server_id, member_id)
    for column in ("moderator_id", "withdrawn_by"):
        await tx.run(
            f"UPDATE rulings SET {column} = ?3 WHERE {column} = ?2 "
            "AND +card_id IN (SELECT id FROM cards WHERE server_id = ?1)",
            (server_id, member_id, labels.alias(server_id, member_id)),
        )
    return bool(await tx.value("SELECT total_changes()") > before)

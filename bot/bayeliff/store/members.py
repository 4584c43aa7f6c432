"""Everything that is kept about one member: exporting it, erasing it, and holds on erasure."""

from typing import Any, NamedTuple

from bayeliff.store import labels
from bayeliff.store.connection import Connection
from bayeliff.store.records import COUNTED
from bayeliff.text.shapes import hide_details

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
    "your_messages_beside_a_case": """
        SELECT DISTINCT json_object('text', json_extract(value, '$[4]'),
            'channel_id', json_extract(value, '$[2]') || '',
            'message_id', json_extract(value, '$[3]') || '')
        FROM cases, json_each(exchange)
        WHERE server_id = ?1 AND json_extract(value, '$[1]') = ?2""",
    "cards_that_name_you_as_the_target": """
        SELECT DISTINCT json_object('card', card_id, 'pattern', reason)
        FROM cases WHERE server_id = ?1 AND target_id = ?2""",
    "requests_to_stop": """
        SELECT json_object('asked_by', asker_id || '', 'asked', asked_id || '',
            'channel_id', channel_id || '', 'message_id', message_id || '')
        FROM incidents WHERE server_id = ?1 AND ?2 IN (asker_id, asked_id)""",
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
    "closed_distress_cards": f"""
        SELECT json_object('stored_at', {_UTC.format("created_at")})
        FROM closed_distress WHERE server_id = ?1 AND member_id = ?2""",
    "actions_you_took": """
        SELECT json_object('card', card_id, 'action', actions.kind)
        FROM actions LEFT JOIN cases ON id = case_id
        WHERE actions.server_id = ?1 AND moderator_id = ?2""",
}

# Each statement takes the server and the member.
_MENTIONS = (
    "DELETE FROM actions WHERE case_id IS NULL AND server_id = ?1 AND member_id = ?2",
    """UPDATE cases SET reply_author_id = NULL, reply_text = NULL
    WHERE server_id = ?1 AND reply_author_id = ?2""",
    "UPDATE cases SET target_id = NULL WHERE server_id = ?1 AND target_id = ?2",
    """UPDATE cases SET exchange = (SELECT json_group_array(json(value)) FROM json_each(exchange)
                                    WHERE json_extract(value, '$[1]') != ?2)
    WHERE server_id = ?1 AND instr(exchange, ?2)""",
    f"DELETE FROM reports WHERE reporter_id = ?2 AND +case_id {_IN_SERVER}",
    "UPDATE actions SET moderator_id = NULL WHERE moderator_id = ?2 AND +server_id = ?1",
    """UPDATE cards SET decided_by = NULL, revision = revision + 1
    WHERE server_id = ?1 AND decided_by = ?2""",
    "DELETE FROM closed_distress WHERE server_id = ?1 AND member_id = ?2",
    "DELETE FROM incidents WHERE server_id = ?1 AND ?2 IN (asker_id, asked_id)",
)

# The tables of moderators' acts, each with its test for the server.
_ACTS = {
    "labels": "server_id = ?1",
    "phrase_log": "server_id = ?1",
    "rulings": "+card_id IN (SELECT id FROM cards WHERE server_id = ?1)",
}

# An export holds no ids, so a label that comes back from one is known only by its text.
_LINK_IMPORTED = """
    UPDATE labels SET (author_id, channel_id, message_id) = (author, channel, message)
    FROM (SELECT text AS written, min(id) AS first, author_id AS author, channel_id AS channel,
              message_id AS message
          FROM labels WHERE server_id = ?1 AND author_id = coalesce(?2, author_id) GROUP BY text)
    WHERE server_id = ?1 AND import_id IS NOT NULL AND author_id IS NULL
        AND text = written AND id > first"""

_MARKED = "cases AS marked INDEXED BY cases_erasing"
_CASES = "cases INDEXED BY cases_erasing WHERE erasing AND server_id = :server"
_LABELS = "labels INDEXED BY labels_erasing WHERE erase_at IS NOT NULL AND server_id = :server"

# Not a bystander who only shared a card with abuse.
_NEWLY_CONFIRMED = f"{_CASES} AND verdict = 'abusive' AND erase_at IS NULL AND {COUNTED}"
_HELD = "verdict IS 'abusive' AND erase_at IS NOT NULL"
# A case takes its actions with it, so it stays while one waits, such as the lift of a timeout.
_DUE_CASES = f"""{_CASES} AND NOT ({_HELD} AND erase_at > :now)
    AND (SELECT state FROM cards WHERE cards.id = card_id) != 'open'
    AND NOT EXISTS (SELECT 1 FROM actions WHERE case_id = cases.id AND problem IS NULL)"""
# Were an overturned label held, it would stand again once the Fine label over it had gone.
_DUE_LABELS = f"""{_LABELS} AND (erase_at <= :now OR NOT abusive OR withdrawn_at IS NOT NULL
    OR EXISTS (SELECT 1 FROM labels AS later WHERE later.server_id = :server
               AND later.key = labels.key AND later.withdrawn_at IS NULL
               AND later.id > labels.id AND NOT later.abusive
               AND (later.reach != 'member' OR later.message_id = labels.message_id)))"""
# A label may be given after the request, on a case that was still open.
_LATER_LABELS = f"""{_MARKED} JOIN rulings USING (card_id) JOIN labels ON labels.id = label_id
    WHERE erasing AND marked.server_id = :server AND labels.author_id = marked.author_id
        AND labels.erase_at IS NULL"""

_COPY = """FROM cases WHERE server_id = :server AND key = labels.key AND NOT erasing
    AND verdict = iif(labels.abusive, 'abusive', 'fine')
    AND +card_id IN (SELECT card_id FROM rulings WHERE label_id = labels.id UNION
        SELECT card_id FROM cases AS own WHERE own.server_id = :server AND own.key = labels.key
        AND own.message_id = labels.message_id)"""
# A label on files has no text, and must not gain the copy's caption.
_MOVE_LABELS = f"""
    UPDATE labels SET erase_at = NULL, public = 0, (text, author_id, channel_id, message_id) =
        (SELECT iif(labels.text = '', '', text), author_id, channel_id, message_id {_COPY} LIMIT 1)
    WHERE id IN (SELECT id FROM {_LABELS}) AND EXISTS (SELECT 1 {_COPY}) RETURNING id, text"""
_MOVE_RULINGS = f"""
    UPDATE rulings SET case_id = coalesce((
        SELECT copy.id FROM cases AS named JOIN cases AS copy USING (card_id, key)
        WHERE named.id = case_id AND NOT copy.erasing), case_id)
    WHERE case_id IN (SELECT id FROM {_CASES})"""


async def export(db: Connection, server_id: int, member_id: int) -> dict[str, list[Any]]:
    """Each kind of record, as a list of JSON texts."""
    return {name: await db.column(sql, (server_id, member_id)) for name, sql in _EXPORTS.items()}


async def link_imported(tx: Connection, server_id: int, author_id: int | None = None) -> None:
    """Give imported copies their author back. Do this before the originals are deleted."""
    await tx.run(_LINK_IMPORTED, (server_id, author_id))


async def forget_mentions(tx: Connection, server_id: int, member_id: int) -> None:
    """Remove the member from other people's cases."""
    for sql in _MENTIONS:
        await tx.run(sql, (server_id, member_id))


async def forget_moderator(tx: Connection, server_id: int, member_id: int) -> bool:
    """Put an alias on the acts that a rollback reverses. Returns whether there were any."""
    values, changed = (server_id, member_id, labels.alias(server_id, member_id)), 0
    for table, in_server in _ACTS.items():
        for column in ("moderator_id", "withdrawn_by"):
            sql = f"UPDATE {table} SET {column} = ?3 WHERE {column} = ?2 AND {in_server}"
            changed += await tx.run(sql, values)
    return changed > 0


class Hold(NamedTuple):
    """What is still kept of a member who asked to be erased."""

    confirmed: int  # messages
    until: float
    card_ids: list[int]  # of the confirmed cases
    undecided: int  # cases that wait for their cards to close


async def mark_for_erasure(tx: Connection, server_id: int, member_id: int, until: float) -> int:
    """Returns how many abusive labels are newly held."""
    theirs = "server_id = ?1 AND author_id = ?2"
    await tx.run(f"UPDATE cases SET erasing = 1 WHERE {theirs}", (server_id, member_id))
    sql = f"UPDATE labels SET erase_at = ?3 WHERE {theirs} AND erase_at IS NULL RETURNING abusive"
    return sum(await tx.column(sql, (server_id, member_id, until)))


async def start_holds(tx: Connection, server_id: int, until: float) -> dict[int, str]:
    """Hold the marked cases that are confirmed and not yet held. Returns their authors' names."""
    values = {"server": server_id, "until": until}
    authors = await tx.all(
        f"UPDATE cases SET erase_at = :until WHERE id IN (SELECT id FROM {_NEWLY_CONFIRMED}) "
        "RETURNING author_id, author_name",
        values,
    )
    await tx.run(
        "UPDATE labels SET erase_at = until FROM (SELECT label_id, "
        f"coalesce(marked.erase_at, :until) AS until FROM {_LATER_LABELS}) WHERE id = label_id",
        values,
    )
    return dict(authors)


async def marked_label_keys(db: Connection, server_id: int) -> list[str]:
    return await db.column(f"SELECT DISTINCT key FROM {_LABELS}", {"server": server_id})


async def move_labels_to_copies(tx: Connection, server_id: int) -> None:
    """Move labels and rulings from marked cases to others of the same text on the same card.

    One raider's erasure must not undo a verdict on what sixty of them wrote.
    """
    moved = await tx.all(_MOVE_LABELS, {"server": server_id})
    without_details = ((hide_details(text), label_id) for label_id, text in moved)
    await tx.run_many("UPDATE labels SET text = ? WHERE id = ?", without_details)
    await tx.run(_MOVE_RULINGS, {"server": server_id})


async def delete_due_labels(tx: Connection, server_id: int, now: float) -> list[int]:
    """Returns the author of each."""
    sql = f"DELETE FROM labels WHERE id IN (SELECT id FROM {_DUE_LABELS}) RETURNING author_id"
    return await tx.column(sql, {"server": server_id, "now": now})


async def delete_due_cases(tx: Connection, server_id: int, now: float) -> list[int]:
    """Returns the author of each."""
    sql = f"DELETE FROM cases WHERE id IN (SELECT id FROM {_DUE_CASES}) RETURNING author_id"
    return await tx.column(sql, {"server": server_id, "now": now})


async def delete_everything(tx: Connection, server_id: int, member_id: int) -> list[int]:
    """Their cases and labels, held or not, and the notices that name them. Returns their cards."""
    sql = "DELETE FROM notices WHERE server_id = ? AND instr(text, ?)"
    await tx.run(sql, (server_id, f"<@{member_id}>"))
    theirs, member = "server_id = ? AND author_id = ?", (server_id, member_id)
    await tx.run(f"DELETE FROM labels WHERE {theirs}", member)
    return await tx.column(f"DELETE FROM cases WHERE {theirs} RETURNING card_id", member)


async def has_erasures_due(db: Connection, server_id: int, now: float) -> bool:
    kinds = _NEWLY_CONFIRMED, _LATER_LABELS, _DUE_CASES, _DUE_LABELS
    sql = "SELECT " + " OR ".join(f"EXISTS (SELECT 1 FROM {rows})" for rows in kinds)
    return bool(await db.value(sql, {"server": server_id, "now": now}))


async def hold_of(db: Connection, server_id: int, member_id: int) -> Hold:
    rows = await db.all(
        f"SELECT {_HELD}, message_id, erase_at, card_id FROM {_CASES} "
        "AND author_id = :member UNION ALL "
        f"SELECT 1, coalesce(message_id, id), erase_at, NULL FROM {_LABELS} "
        "AND author_id = :member",
        {"server": server_id, "member": member_id},
    )
    held = [row[1:] for row in rows if row[0]]
    return Hold(
        confirmed=len({message_id for message_id, _, _ in held}),
        until=max((until for _, until, _ in held), default=0.0),
        card_ids=sorted({card_id for _, _, card_id in held if card_id}),
        undecided=len(rows) - len(held),
    )

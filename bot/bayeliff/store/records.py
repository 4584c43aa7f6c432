"""What is known about a member: their record, and the facts that the policy rests on."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from bayeliff.store import cases
from bayeliff.store.cases import BORROWED, NEWCOMER_SECONDS, Case, Trait
from bayeliff.store.connection import IN_LIST, Connection, listed

DISTRESS_SECONDS = 86400

# Words that the member may not have chosen, or did not send as a message.
_NOT_OWN = BORROWED | Trait.PROXIED | Trait.NAME | Trait.FILE_NAME

_CONFIRMED = f"""verdict IS 'abusive'
    AND coalesce(ticked, NOT (bystander OR traits & {BORROWED} OR reason = 'wave'))"""
_ACTED_ON = "kind IS NOT 'distress' AND EXISTS (SELECT 1 FROM actions WHERE case_id = id AND {})"
_UNCLEARED = f"verdict IS NULL AND {_ACTED_ON.format('automatic')}"
_PUNISHED = _ACTED_ON.format("problem = ''")
COUNTED = f"({_CONFIRMED} OR {_PUNISHED})"

_CASE_OF_LABEL = """SELECT 1 FROM case_messages CROSS JOIN cases ON id = case_id
    WHERE case_messages.message_id = labels.message_id"""
# A message that was labelled abusive counts as a confirmed case, though it may have no card.
_LABELLED = f"""labels INDEXED BY labels_by_author
    WHERE abusive AND NOT borrowed AND withdrawn_at IS NULL AND message_id IS NOT NULL
    AND NOT EXISTS ({_CASE_OF_LABEL} AND ({_CONFIRMED} OR ticked = 0))
    AND NOT EXISTS (SELECT 1 FROM labels AS later
        WHERE later.server_id = labels.server_id AND later.key = labels.key
            AND later.id > labels.id AND later.withdrawn_at IS NULL AND NOT later.abusive)"""

# The facts are conditions on `this`, a case, which need not be stored.
_THEIRS = "server_id = this.server_id AND author_id = this.author_id"
_ON_THIS_MEMBER = "server_id = this.server_id AND member_id = this.author_id"
_EARLIER = f"{_THEIRS} AND created_at <= this.created_at AND message_id != this.message_id"
_THAT_DAY = f"abs(created_at - this.created_at) < {DISTRESS_SECONDS}"
# A spree does not count, since the account was likely stolen. A webhook's record goes by name.
HAS_RECORD = f"""(EXISTS (
    SELECT 1 FROM cases WHERE {_EARLIER} AND card_id != this.card_id AND {_CONFIRMED}
        AND NOT traits & {_NOT_OWN} AND reason != 'spree'
        AND (NOT traits & {Trait.WEBHOOK} OR author_name = this.author_name))
    OR NOT this.traits & {Trait.WEBHOOK} AND EXISTS (
    SELECT 1 FROM {_LABELLED} AND {_EARLIER} AND NOT EXISTS ({_CASE_OF_LABEL})))"""
IN_DISTRESS = f"""(EXISTS (SELECT 1 FROM cases WHERE {_THEIRS} AND {_THAT_DAY}
        AND (kind = 'distress' OR traits & {Trait.DISTRESS} AND NOT ({_CONFIRMED})))
    OR EXISTS (SELECT 1 FROM closed_distress WHERE {_ON_THIS_MEMBER} AND {_THAT_DAY}))"""
# A pattern's cases name their target.
TARGETED = f"""EXISTS (SELECT 1 FROM cases WHERE server_id = this.server_id
    AND target_id = this.author_id AND reason = 'pile-on' AND {_THAT_DAY}
    AND coalesce(verdict, '') NOT IN ('fine', 'banter'))"""
# Whoever has been abusive themselves may say "stop" only to have the answer punished.
_TARGET_FLAGGED = f"""EXISTS (SELECT 1 FROM cases WHERE server_id = this.server_id
    AND author_id = this.target_id AND kind != 'distress' AND {_THAT_DAY}
    AND coalesce(verdict, '') NOT IN ('fine', 'banter'))"""
BANNED = f"""EXISTS (SELECT 1 FROM actions WHERE {_ON_THIS_MEMBER} AND kind = 'ban'
    AND coalesce(problem, '') = '' AND created_at >= this.created_at)"""
_CHOICE = f"(SELECT max(ticked) FROM cases WHERE {_THEIRS} AND +card_id = this.card_id)"
_SOURCE = "(SELECT source FROM cards WHERE id = this.card_id)"
UNFLAGGED = "('report', 'near', 'random')"
_FACTS = f"""{HAS_RECORD}, {IN_DISTRESS}, {TARGETED}, {BANNED}, {_CHOICE},
    {_SOURCE} IN {UNFLAGGED}, {_TARGET_FLAGGED}"""
_THIS = [name for name in Case._fields if f"this.{name}" in _FACTS]

REQUEST_DAYS = 7


class Facts(NamedTuple):
    """About a case's author, at the time of the case."""

    has_record: bool = False  # a moderator has confirmed an earlier case
    in_distress: bool = False
    targeted: bool = False  # by a pile-on
    banned: bool = False
    choice: bool | None = None  # whether a moderator has ticked or unticked them on this card
    unflagged: bool = False  # its card is a member's report or a spot check
    target_flagged: bool = False  # the member whom it is aimed at has a case from that day


async def facts(db: Connection, of: Sequence[Case]) -> list[Facts]:
    columns = ", ".join(f"json_extract(value, '$[{i}]') AS {name}" for i, name in enumerate(_THIS))
    rows = await db.all(
        f"WITH this AS MATERIALIZED (SELECT key AS position, {columns} FROM json_each(?)) "
        f"SELECT {_FACTS} FROM this ORDER BY position",
        (json.dumps([[getattr(case, name) for name in _THIS] for case in of]),),
    )
    return [Facts(*row) for row in rows]


async def flagged_newcomers(
    db: Connection, server_id: int, since: float, until: float, limit: int
) -> list[Case]:
    """The newest cases that the bot flagged, of members who had joined that day."""
    return await cases.select(
        db,
        f"server_id = ? AND created_at BETWEEN ? AND ? AND joined_at > created_at - "
        f"{NEWCOMER_SECONDS} AND (SELECT source FROM cards WHERE id = card_id) NOT IN {UNFLAGGED} "
        "ORDER BY created_at DESC LIMIT ?",
        (server_id, since, until, limit),
    )


async def decided(db: Connection, server_id: int, limit: int) -> list[Case]:
    """The newest cases that moderators have decided."""
    condition = "server_id = ? AND verdict IN ('abusive', 'fine', 'dismissed') AND reason != 'wave'"
    return await cases.select(db, f"{condition} ORDER BY id DESC LIMIT ?", (server_id, limit))


async def set_ticked(tx: Connection, choices: Iterable[tuple[Case, bool | None]]) -> None:
    """For all of each author's cases on the card."""
    sql = "UPDATE cases SET ticked = ? WHERE server_id = ? AND author_id = ? AND +card_id = ?"
    await tx.run_many(sql, [(ticked, c.server_id, c.author_id, c.card_id) for c, ticked in choices])


async def set_bystanders(tx: Connection, card_id: int, member_ids: Collection[int]) -> None:
    sql = f"UPDATE cases SET bystander = author_id {IN_LIST} WHERE card_id = ?"
    await tx.run(sql, (listed(member_ids), card_id))


async def note_distress(tx: Connection, card_id: int) -> None:
    """Remember whom a distress card was about, before its cases are deleted."""
    await tx.run(
        "INSERT OR REPLACE INTO closed_distress SELECT server_id, author_id, max(created_at) "
        "FROM cases WHERE card_id = ? GROUP BY author_id",
        (card_id,),
    )


async def earlier_cards(db: Connection, case: Case) -> tuple[int, int]:
    """How often the author was confirmed before; and that, or acted on and not cleared."""
    earlier = """server_id = :server_id AND author_id = :author_id
        AND created_at <= :created_at AND message_id != :message_id"""
    ((labelled, confirmed, counted),) = await db.all(
        f"SELECT (SELECT count(DISTINCT message_id) FROM {_LABELLED} AND {earlier}), "
        f"count(DISTINCT card_id) FILTER (WHERE {_CONFIRMED}), "
        f"count(DISTINCT card_id) FILTER (WHERE {_CONFIRMED} OR {_UNCLEARED}) FROM cases "
        f"WHERE {earlier} AND card_id != :card_id",
        case._asdict(),
    )
    return labelled + confirmed, labelled + counted


async def of_member(db: Connection, server_id: int, member_id: int) -> tuple[int, list[Case]]:
    """How many of a member's cases are confirmed, and their record, newest first.

    That is a case for each card on which they were confirmed or acted on, and for each label.
    """
    theirs, member = "server_id = ? AND author_id = ?", (server_id, member_id)
    rows = await db.all(
        f"SELECT min(id), max({_CONFIRMED}) FROM cases WHERE {theirs} AND {COUNTED} "
        "GROUP BY card_id",
        member,
    )
    record = await cases.with_ids(db, [case_id for case_id, _ in rows])
    labelled = await db.all(
        f"SELECT channel_id, message_id, max(created_at), text, kind FROM {_LABELLED} "
        f"AND {theirs} GROUP BY message_id",
        member,
    )
    for channel_id, message_id, at, text, kind in labelled:
        case = Case(server_id, channel_id, message_id, member_id, "", at, text, Trait.PRIVATE)
        record.append(case._replace(kind=kind, verdict="abusive"))
    record.sort(key=lambda case: case.created_at, reverse=True)
    return len(labelled) + sum(confirmed for _, confirmed in rows), record


class Incident(NamedTuple):
    """A request to stop: who asked whom, and where. Never what was said."""

    asker_id: int
    asked_id: int
    channel_id: int
    message_id: int  # which holds its time
    withdrawn: bool = False


async def save_incident(tx: Connection, server_id: int, incident: Incident) -> None:
    if incident.withdrawn:
        sql = "DELETE FROM incidents WHERE (server_id, asker_id, asked_id) = (?, ?, ?)"
        await tx.run(sql, (server_id, incident.asker_id, incident.asked_id))
    else:
        sql = "INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?)"
        await tx.run(sql, (server_id, *incident[:4]))


async def incidents(db: Connection) -> list[tuple[int, Incident]]:
    """Each with its server, the oldest first."""
    rows = await db.all("SELECT * FROM incidents ORDER BY message_id")
    return [(server_id, Incident(*fields)) for server_id, *fields in rows]

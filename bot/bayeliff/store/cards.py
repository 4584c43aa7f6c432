"""Cards: what the review channel shows, or is still to show, and which cases they hold."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from bayeliff.store.cases import NEWCOMER_SECONDS, Case, Source, Trait
from bayeliff.store.connection import IN_LIST, Connection, Parameters, listed

CardState = Literal["open", "abusive", "fine", "dismissed", "banter", "expired", "merged"]

# A card has the gravest kind among its cases.
GRAVITY = {"distress": 6, "threat": 5, "sexual": 4, "hate": 3, "scam": 2, "insult": 1}
# By a case's kind or reason. Cards come by this, highest first, and then by score.
URGENCY = {"distress": 3, "threat": 2, "grooming": 2, "spree": 2, "sexual": 1}

# Ways in which two cases are alike.
SAME_CROWD = "crowd = :crowd"
SAME_TEXT = "key = :key AND key != ''"
SAME_ACCOUNT = "author_id = :author_id"
# A webhook has one id for all the names that it posts under.
SAME_AUTHOR = f"{SAME_ACCOUNT} AND author_name = :author_name"
NEWCOMERS = f"joined_at > cases.created_at - {NEWCOMER_SECONDS}"


class Card(NamedTuple):
    id: int
    server_id: int
    source: Source
    created_at: float
    last_at: float
    score: float = 0.0
    automatic: bool = False
    state: CardState = "open"
    decided_by: int | None = None
    decided_at: float | None = None
    channel_id: int | None = None
    message_id: int | None = None
    pinged_at: float | None = None
    revision: int = 1
    kind: str | None = None
    urgency: int = 0
    moved_to: int | None = None

    @property
    def warns_of_distress(self) -> bool:
        """Whether a case on it shows distress, alone or beside abuse."""
        return self.urgency == URGENCY["distress"]


def _rank(column: str, ranks: Mapping[str, int]) -> str:
    whens = " ".join(f"WHEN '{name}' THEN {rank}" for name, rank in ranks.items())
    return f"CASE {column} {whens} ELSE 0 END"


_CASE_URGENCY = f"""max({_rank("cases.kind", URGENCY)}, {_rank("reason", URGENCY)},
    iif(traits & {Trait.DISTRESS}, {URGENCY["distress"]}, 0))"""
_OPEN = "server_id = ? AND state = 'open'"
_STALE = "server_id = ? AND shown < revision"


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


async def note_case(tx: Connection, case: Case) -> None:
    """Keep a card's score, kind and urgency in step with a case that is new on it."""
    await tx.run(
        f"""UPDATE cards SET revision = revision + 1, last_at = max(last_at, ?2),
            score = max(cards.score, cases.score), urgency = max(urgency, {_CASE_URGENCY}),
            kind = iif({_rank("cases.kind", GRAVITY)} > {_rank("cards.kind", GRAVITY)},
                       cases.kind, cards.kind)
        FROM cases WHERE cases.id = ?1 AND cards.id = card_id""",
        (case.id, case.created_at),
    )


async def recount(tx: Connection, card_id: int) -> None:
    """What `note_case` keeps, for a card whose cases have moved or changed."""
    await tx.run(
        f"""UPDATE cards SET revision = revision + 1,
            (score, urgency) =
                (SELECT max(score), max({_CASE_URGENCY}) FROM cases WHERE card_id = ?1),
            kind = (SELECT kind FROM cases WHERE card_id = ?1
                    ORDER BY {_rank("kind", GRAVITY)} DESC LIMIT 1),
            automatic = EXISTS (SELECT 1 FROM cases JOIN actions ON case_id = cases.id
                                WHERE card_id = ?1 AND actions.automatic)
        WHERE id = ?1 AND EXISTS (SELECT 1 FROM cases WHERE card_id = ?1)""",
        (card_id,),
    )


async def set_source(tx: Connection, card_id: int, source: Source) -> None:
    await tx.run("UPDATE cards SET source = ? WHERE id = ?", (source, card_id))


async def touch(tx: Connection, card_ids: Collection[int]) -> None:
    """Have these drawn again. Triggers do so whenever their cases, actions or reports change."""
    sql = f"UPDATE cards SET revision = revision + 1 WHERE id {IN_LIST}"
    await tx.run(sql, (listed(card_ids),))


async def touch_author(tx: Connection, case: Case) -> None:
    theirs = "SELECT card_id FROM cases WHERE server_id = ? AND author_id = ?"
    sql = f"UPDATE cards SET revision = revision + 1 WHERE +state = 'open' AND id IN ({theirs})"
    await tx.run(sql, (case.server_id, case.author_id))


async def count_since(db: Connection, server_id: int, source: Source, since: float) -> int:
    sql = "SELECT count(*) FROM cards WHERE server_id = ? AND created_at >= ? AND source = ?"
    return int(await db.value(sql, (server_id, since, source)))


async def next_unposted(db: Connection, server_id: int) -> Card | None:
    in_turn = "message_id IS NULL ORDER BY urgency DESC, id"
    return await _first(db, f"{_STALE} AND {in_turn}", (server_id,))


async def next_stale(db: Connection, server_id: int, old_id: int, *, old: bool) -> Card | None:
    """The newest card that is out of date, of those posted before `old_id` or else since."""
    of_age = f"message_id {'<' if old else '>='} ? ORDER BY message_id DESC"
    return await _first(db, f"{_STALE} AND {of_age}", (server_id, old_id))


async def count_unposted(db: Connection, server_id: int) -> int:
    sql = f"SELECT count(*) FROM cards WHERE {_STALE} AND message_id IS NULL"
    return int(await db.value(sql, (server_id,)))


async def servers_with_work(db: Connection) -> list[int]:
    """Servers that have something to post, to do or to erase."""
    return await db.column(
        "SELECT server_id FROM cards WHERE shown < revision UNION SELECT server_id FROM notices "
        "UNION SELECT server_id FROM cases WHERE erasing UNION SELECT server_id FROM actions "
        "WHERE problem IS NULL UNION SELECT server_id FROM labels INDEXED BY labels_erasing "
        "WHERE erase_at IS NOT NULL"
    )


async def mark_shown(tx: Connection, card: Card) -> bool:
    """Record where the card is and what it shows. Returns whether it has changed again."""
    sql = """UPDATE cards SET shown = :revision, channel_id = :channel_id, message_id = :message_id,
        pinged_at = :pinged_at WHERE id = :id RETURNING shown < revision"""
    return bool(await tx.value(sql, card._asdict()))


async def pinged_since(db: Connection, server_id: int, since: float, urgency: int) -> bool:
    """Whether there has been a ping for a card that is at least this urgent."""
    sql = "SELECT 1 FROM cards WHERE server_id = ? AND pinged_at > ? AND +urgency >= ? LIMIT 1"
    return bool(await db.value(sql, (server_id, since, urgency)))


async def open_ids(db: Connection, server_id: int) -> list[int]:
    """The most urgent first, and then the surest."""
    sql = f"SELECT id FROM cards WHERE {_OPEN} ORDER BY urgency DESC, score DESC, id"
    return await db.column(sql, (server_id,))


async def expire_empty(tx: Connection, card_ids: Collection[int]) -> None:
    await tx.run(
        f"UPDATE cards SET state = 'expired' WHERE id {IN_LIST} AND state = 'open' "
        "AND NOT EXISTS (SELECT 1 FROM cases WHERE card_id = cards.id)",
        (listed(card_ids),),
    )


async def latest_with(
    db: Connection,
    likeness: str,
    case: Case,
    sources: Collection[Source],
    since: float,
    state: CardState = "open",
) -> int | None:
    """The card that has most lately had a case like this one."""
    card_id: int | None = await db.value(
        f"""SELECT card_id FROM cases CROSS JOIN cards ON cards.id = card_id
        WHERE cases.server_id = :server_id AND {likeness} AND cases.created_at >= :since
            AND state = :state AND cards.source IN ({", ".join(map(repr, sources))})
            AND (cards.kind IS 'distress') = (:kind IS 'distress')
        ORDER BY cases.created_at DESC LIMIT 1""",
        case._asdict() | {"since": since, "state": state},
    )
    return card_id


async def reported_by(db: Connection, reporter_id: int, case: Case) -> Card | None:
    """The open card, about this author alone, on which the member has reported them before."""
    return await _first(
        db,
        """+state = 'open' AND source IN ('report', 'flag') AND kind IS NOT 'distress' AND id IN (
            SELECT card_id FROM cases JOIN reports ON case_id = cases.id
            WHERE server_id = ?1 AND author_id = ?2 AND reporter_id = ?3)
        AND NOT EXISTS (SELECT 1 FROM cases WHERE card_id = cards.id AND author_id != ?2)""",
        (case.server_id, case.author_id, reporter_id),
    )


async def open_distress(db: Connection, case: Case) -> Card | None:
    """Another open card that says that the case's author may be in distress."""
    return await _first(
        db,
        """+state = 'open' AND id != ? AND id IN (SELECT card_id FROM cases
            WHERE server_id = ? AND author_id = ? AND (kind = 'distress' OR traits & ?))""",
        (case.card_id, case.server_id, case.author_id, Trait.DISTRESS),
    )


async def crowd_was_cleared(db: Connection, case: Case, since: float) -> bool:
    """Whether moderators have dismissed this crowd's latest case, or found it fine."""
    verdict = await db.value(
        "SELECT verdict FROM cases WHERE server_id = ? AND crowd = ? AND created_at >= ? "
        "ORDER BY created_at DESC, id DESC LIMIT 1",
        (case.server_id, case.crowd, since),
    )
    return verdict in ("fine", "dismissed")


async def latest_distress(db: Connection, server_id: int, since: float) -> Card | None:
    recent = "server_id = ? AND created_at >= ? AND source = 'distress' AND kind = 'distress'"
    return await _first(db, f"{recent} AND +state = 'open' ORDER BY id DESC", (server_id, since))


async def open_among(db: Connection, card_ids: Collection[int]) -> list[Card]:
    return await _select(db, f"id {IN_LIST} AND +state = 'open' ORDER BY id", (listed(card_ids),))


async def merge(tx: Connection, card_ids: Collection[int], into: int) -> None:
    """Move every case of these cards onto another, and leave them pointing to it.

    A card on which part is decided keeps its cases, since its rulings cannot move with them.
    """
    merged = await tx.column(
        f"""UPDATE cards SET state = 'merged', moved_to = ?, revision = revision + 1
        WHERE id {IN_LIST} AND id != ?1 AND state = 'open' AND NOT EXISTS
            (SELECT 1 FROM rulings WHERE card_id = cards.id AND withdrawn_at IS NULL)
        RETURNING id""",
        (into, listed(card_ids)),
    )
    if not merged:
        return
    await tx.run(f"UPDATE cases SET card_id = ? WHERE card_id {IN_LIST}", (into, listed(merged)))
    await recount(tx, into)


async def move(tx: Connection, case: Case, into: int, trait: int = 0) -> None:
    """Take one case off its card, undecided, and perhaps with a further trait."""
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
    await recount(tx, case.card_id)
    await recount(tx, into)


async def add_notice(tx: Connection, server_id: int, text: str) -> None:
    """A notice is a message for the review channel that is no card."""
    await tx.run("INSERT INTO notices (server_id, text) VALUES (?, ?)", (server_id, text))


async def notices(db: Connection, server_id: int) -> list[tuple[int, str]]:
    return await db.all("SELECT id, text FROM notices WHERE server_id = ?", (server_id,))


async def delete_notice(tx: Connection, notice_id: int) -> None:
    await tx.run("DELETE FROM notices WHERE id = ?", (notice_id,))

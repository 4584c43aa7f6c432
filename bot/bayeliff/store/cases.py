"""Cases: the evidence against one message, or one text split over several, and its reports."""

import json
import math
import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from bayeliff.store.connection import CHUNK_ROWS, IN_LIST, Connection, Parameters, listed


class Trait(IntEnum):
    """What was true of a message, as bits that are on disk. An IntFlag would be slow to test."""

    EDITED = 1 << 0
    QUOTED = 1 << 1
    FORWARDED = 1 << 2
    POLL = 1 << 3
    SPLIT = 1 << 4
    TITLE = 1 << 5
    WEBHOOK = 1 << 6
    STAFF = 1 << 7
    PRIVATE = 1 << 8  # the review channel's readers may not all see its channel
    APP = 1 << 9  # the member posted it through an app of their own
    PROXIED = 1 << 10  # a webhook posted it again for the member
    NAME = 1 << 11  # the text is the member's display name
    CARDS_ONLY = 1 << 12  # no automatic action: its channel forbids them, or it may be innocent
    DISTRESS = 1 << 13  # the model saw distress in it, whatever else it saw
    # Stored cases may have the two bits below this one, which no longer mean anything.
    REOPENED = 1 << 16  # reported after it had been dismissed
    FILE_NAME = 1 << 17  # the text is the name of a file, a sticker or an emoji in the message
    UNSEEN = 1 << 18  # reported from a channel that is hidden from the bot
    AFTER_OBJECTION = 1 << 19  # it addresses someone who had asked its author to stop
    LAUGHED = 1 << 20  # its target answered by laughing
    COPY = 1 << 21  # of a text or a file that was labelled abusive
    TRAP = 1 << 22  # posted in a trap channel


# The words may be someone else's, as when a member shows what was sent to them.
BORROWED = Trait.QUOTED | Trait.FORWARDED
# The text is not a message's, though the case has a message's id.
NO_MESSAGE = Trait.TITLE | Trait.NAME


# Why a card exists. A flood is a raid's card; near and random are spot checks.
Source = Literal[
    "flag", "flood", "crowd", "copies", "distress", "report", "near", "random",
    "pile-on", "hounding", "grooming", "spree", "trap",
]  # fmt: skip
# Found in a conversation. Each is the reason of its cases, and the source of their card.
PATTERNS: tuple[Source, ...] = ("pile-on", "hounding", "grooming")
# A case can have these reasons for what its author did, however mild its words.
CONDUCT = (*PATTERNS, "spree", "trap")


Role = Literal["earlier", "request", "answer"]


class Line(NamedTuple):
    """A message near a case's: an earlier one, a request to stop, or the target's answer."""

    role: Role
    author_id: int
    channel_id: int
    message_id: int
    text: str  # empty if it is no longer known


class Case(NamedTuple):
    server_id: int
    channel_id: int
    message_id: int
    author_id: int
    author_name: str
    created_at: float
    text: str
    traits: int = 0
    reply_author_id: int | None = None
    reply_text: str | None = None
    key: str = ""
    score: float = 0.0
    # model, label or phrase; copy; crowd; one of `CONDUCT`; or wave, for an unflagged joiner
    reason: str = "model"
    drivers: str = "[]"  # JSON: the words that drove the score, as `Evidence`
    kind: str | None = None  # of harm, or distress
    joined_at: float | None = None
    attachments: str = "[]"  # JSON: a name and a link for each file or sticker
    crowd: int | None = None  # the same for all cases of one crowd, spree or pattern
    target_id: int | None = None  # the member whom a pattern is aimed at
    exchange: str = "[]"  # JSON: a list of `Line`
    verdict: str | None = None
    edited: bool = False
    deleted: bool = False
    card_id: int = 0
    id: int = 0  # until it is stored
    # These two guide its filing, and are not columns of its row.
    source: Source = "flag"
    pieces: Sequence[int] = ()  # the later messages of a split text

    @property
    def message_ids(self) -> list[int]:
        return [self.message_id, *self.pieces]

    @property
    def lines(self) -> list[Line]:
        return [Line(*line) for line in json.loads(self.exchange)]

    @property
    def is_flagged(self) -> bool:
        """Whether its own words are abuse, and not only where, when or with whom it was posted."""
        if self.reason in CONDUCT:
            return self.kind not in (None, "distress") or bool(self.traits & Trait.COPY)
        return self.reason not in ("crowd", "wave") and self.kind != "distress"

    @property
    def shows_distress(self) -> bool:
        return self.kind == "distress" or bool(self.traits & Trait.DISTRESS)

    @property
    def by_newcomer(self) -> bool:
        return self.joined_at is not None and self.created_at - self.joined_at < NEWCOMER_SECONDS

    @property
    def addressed(self) -> set[int]:
        """Whom it replies to or mentions."""
        ids = {self.reply_author_id or self.author_id, *map(int, _MENTION.findall(self.text))}
        return ids - {self.author_id}


class Text(NamedTuple):
    """One of the different texts on a card, as its first case has it."""

    case_id: int
    kind: str | None
    score: float
    traits: int
    senders: int
    decided: bool


class Totals(NamedTuple):
    """How much a card holds."""

    messages: int = 0
    accounts: int = 0
    newcomers: int = 0
    texts: int = 0
    channels: int = 0
    deleted: int = 0
    erasing: int = 0
    staff: int = 0
    cases: int = 0
    last_id: int = 0


class Report(NamedTuple):
    reporter_id: int
    reason: str | None


NEWCOMER_SECONDS = 86_400  # the index `cases_of_newcomers` has the same number


_MENTION = re.compile(r"<@!?(\d+)>")
_STORED = Case._fields[: Case._fields.index("id") + 1]
_COLUMNS = ", ".join(_STORED)
INSERT = f"INSERT INTO cases ({_COLUMNS}) VALUES (:{', :'.join(_STORED)})"
_OF_MESSAGES = f"id IN (SELECT case_id FROM case_messages WHERE message_id {IN_LIST})"
_AS_MESSAGES = f"{_OF_MESSAGES} AND NOT traits & {NO_MESSAGE}"


async def select(db: Connection, condition: str, parameters: Parameters) -> list[Case]:
    rows = await db.all(f"SELECT {_COLUMNS} FROM cases WHERE {condition}", parameters)
    return [Case(*row) for row in rows]


async def with_ids(db: Connection, case_ids: Collection[int]) -> list[Case]:
    return await select(db, f"id {IN_LIST}", (listed(case_ids),)) if case_ids else []


async def add(tx: Connection, case: Case) -> Case:
    case_id = await tx.value(f"{INSERT} RETURNING id", case._asdict() | {"id": None})
    await tx.run(
        "INSERT INTO case_messages SELECT ?, value FROM json_each(?)",
        (case_id, listed(case.message_ids)),
    )
    return case._replace(id=case_id)


async def of_message(db: Connection, server_id: int, message_id: int) -> list[Case]:
    # Here and below, a unary plus keeps SQLite from choosing an index that starts with the server.
    return await select(db, f"+server_id = ? AND {_OF_MESSAGES}", (server_id, listed([message_id])))


async def of_name(db: Connection, case: Case) -> list[Case]:
    """The cases that this member has had for this display name."""
    condition = f"server_id = ? AND author_id = ? AND +key = ? AND traits & {Trait.NAME}"
    return await select(db, condition, (case.server_id, case.author_id, case.key))


async def of_card(
    db: Connection, card_id: int, *, limit: int, offset: int = 0, after: int = 0
) -> list[Case]:
    condition = "card_id = ? AND id > ? ORDER BY id LIMIT ? OFFSET ?"
    return await select(db, condition, (card_id, after, limit, offset))


async def all_of_card(db: Connection, card_id: int, up_to_id: float = math.inf) -> list[Case]:
    """In pieces, so that a raid's thousands never stall the loop."""
    found: list[Case] = []
    while batch := await of_card(db, card_id, limit=CHUNK_ROWS, after=found[-1].id if found else 0):
        found += batch
    return [case for case in found if case.id <= up_to_id]


async def texts(db: Connection, card_id: int) -> list[Text]:
    """In the order in which they came. Those who only joined with a raid have none."""
    rows = await db.all(
        "SELECT min(id), kind, score, traits, count(DISTINCT author_id), count(verdict) = count(*) "
        "FROM cases WHERE card_id = ? AND reason != 'wave' GROUP BY key ORDER BY 1",
        (card_id,),
    )
    return [Text(*row) for row in rows]


async def totals(db: Connection, card_id: int) -> Totals:
    (row,) = await db.all(
        """SELECT count(DISTINCT message_id),
            count(DISTINCT author_id) FILTER (WHERE NOT traits & ?),
            count(DISTINCT author_id) FILTER (WHERE joined_at > created_at - ?),
            count(DISTINCT key), count(DISTINCT channel_id),
            count(DISTINCT message_id) FILTER (WHERE deleted), count(*) FILTER (WHERE erasing),
            count(*) FILTER (WHERE traits & ?), count(*), coalesce(max(id), 0)
        FROM cases WHERE card_id = ?""",
        (Trait.WEBHOOK, NEWCOMER_SECONDS, Trait.STAFF, card_id),
    )
    return Totals(*row)


async def with_exchange(db: Connection, card_id: int, limit: int) -> list[Case]:
    """The card's newest cases that have an exchange."""
    condition = "card_id = ? AND exchange != '[]' ORDER BY id DESC LIMIT ?"
    return await select(db, condition, (card_id, limit))


async def update(tx: Connection, case: Case, *fields: str) -> None:
    """Store these fields of the case."""
    changes = ", ".join(f"{name} = :{name}" for name in fields)
    await tx.run(f"UPDATE cases SET {changes} WHERE id = :id", case._asdict())


async def message_ids(db: Connection, of: Sequence[Case]) -> list[int]:
    sql = f"SELECT DISTINCT message_id FROM case_messages WHERE case_id {IN_LIST}"
    return await db.column(sql, (listed(case.id for case in of),))


async def newest_message_ids(db: Connection, limit: int) -> list[int]:
    """Oldest first."""
    sql = "SELECT message_id FROM case_messages ORDER BY message_id DESC LIMIT ?"
    return sorted(await db.column(sql, (limit,)))


async def mark_edited(tx: Connection, message_id: int, key: str) -> None:
    """Note that a message now has this key."""
    sql = f"UPDATE cases SET edited = NOT edited WHERE {_AS_MESSAGES} AND edited != (key != ?)"
    await tx.run(sql, (listed([message_id]), key))


async def mark_deleted(tx: Connection, deleted_ids: Collection[int]) -> None:
    sql = f"UPDATE cases SET deleted = 1 WHERE {_AS_MESSAGES} AND NOT deleted"
    await tx.run(sql, (listed(deleted_ids),))


async def involves(db: Connection, server_id: int, card_id: int, member_id: int) -> bool:
    """Whether the card holds a message of theirs."""
    sql = "SELECT 1 FROM cases WHERE server_id = ? AND author_id = ? AND +card_id = ? LIMIT 1"
    return bool(await db.value(sql, (server_id, member_id, card_id)))


async def set_kind(tx: Connection, card_id: int, kind: str, key: str | None = None) -> None:
    """For all of a card's cases, or for those with one text."""
    sql = "UPDATE cases SET kind = ? WHERE card_id = ? AND key = coalesce(?, key)"
    await tx.run(sql, (kind, card_id, key))


async def delete_harmless(tx: Connection, card_id: int, threshold: float) -> None:
    """Delete a card's cases, but for those that were flagged as abuse."""
    await tx.run(
        "DELETE FROM cases WHERE card_id = ? AND score <= ? AND (reason = 'model' OR traits & ?)",
        (card_id, threshold, Trait.DISTRESS),
    )


async def add_report(tx: Connection, case_id: int, reporter_id: int) -> None:
    sql = "INSERT OR IGNORE INTO reports (case_id, reporter_id) VALUES (?, ?)"
    await tx.run(sql, (case_id, reporter_id))


async def explain_report(tx: Connection, case_id: int, reporter_id: int, reason: str) -> bool:
    """False if the report is gone."""
    sql = "UPDATE reports SET reason = ? WHERE case_id = ? AND reporter_id = ?"
    return bool(await tx.run(sql, (reason, case_id, reporter_id)))


async def reports(db: Connection, card_id: int) -> list[Report]:
    """Each member's reasons, the newest first; and then the members who gave none."""
    rows = await db.all(
        "SELECT reporter_id, reports.reason FROM cases JOIN reports ON case_id = id "
        "WHERE card_id = ? GROUP BY 1, 2 ORDER BY reports.reason IS NULL, max(id) DESC",
        (card_id,),
    )
    explained = {reporter_id for reporter_id, reason in rows if reason}
    return [Report(who, reason) for who, reason in rows if reason or who not in explained]
